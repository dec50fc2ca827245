"""examples/clang, built with an installed lanec and Debian's device libraries."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from programs import LANEC, run

import lanec

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def build(tmp_path):
    """Builds a copy of the example in a folder of that name."""
    if not (shutil.which("clang-22") and Path("/usr/include/hip/hip_runtime.h").exists()):
        pytest.skip("needs clang-22, rocm-device-libs and libamdhip64-dev")
    run("cmake", "--install", LANEC.parent, "--prefix", tmp_path / "prefix")

    def build_in(name, cpu):
        source = shutil.copytree(EXAMPLES / "clang", tmp_path / name)
        run("cmake", "-GNinja", source, "-B", source / "out", f"-DCMAKE_PREFIX_PATH={tmp_path}/prefix", f"-DGPU={cpu}")
        run("cmake", "--build", source / "out")
        return source / "out/waves.hsaco", source / "out/sums.hsaco"

    return build_in


@pytest.mark.parametrize("cpu", ["gfx803", "gfx942", "gfx1100"])
def test_opencl_and_hip_run(build, cpu):
    waves, sums = build("kernels", cpu)
    x, out, total = np.arange(512, dtype=np.float32), np.zeros(512, np.float32), np.zeros(1, np.float32)
    lanec.run(waves, "waves", out, np.float32(0.125), grid=512, group=64)
    np.testing.assert_allclose(out, np.sin(x / 8) * np.exp(-x / 80), rtol=1e-5)
    lanec.run(sums, "sums", x, total, grid=512, group=128, races=True)
    np.testing.assert_allclose(total, np.sqrt(x).sum(dtype=float), rtol=1e-6)


def test_the_output_does_not_depend_on_the_folder(build):
    for one, other in zip(build("here", "gfx1030"), build("some other place", "gfx1030"), strict=True):
        assert one.read_bytes() == other.read_bytes()


def test_a_changed_header_is_seen(build):
    _, sums = build("with a space", "gfx90a")
    source, header, total = sums.parents[1] / "sums.hip", sums.parents[1] / "root.h", np.zeros(1, np.float32)
    source.write_text(source.read_text().replace("constexpr", '#include "root.h"\nconstexpr'))
    for factor in [2, 3]:
        header.write_text(f"#define sqrtf(x) ({factor} * (x))")
        run("cmake", "--build", sums.parent)
    lanec.run(sums, "sums", np.ones(128, np.float32), total, grid=128, group=128)
    assert total[0] == 3 * 128
