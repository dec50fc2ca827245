"""The way in which GPUCompiler.jl calls llc, and AMDGPU.jl lld. Julia itself is not run."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from programs import HSA, LANEC, run

import lanec

MODULE = Path(__file__).with_name("julia_style.ll")


@pytest.mark.parametrize("version", [15, 19, 22])
@pytest.mark.parametrize(
    ("cpu", "features"),
    [("gfx90a", "+sramecc,-xnack"), ("gfx1100", "+wavefrontsize32,-wavefrontsize64"), ("gfx906", "")],
)
def test_julias_command_line(version, cpu, features, tmp_path):
    if not shutil.which(f"llvm-as-{version}"):
        pytest.skip(f"needs llvm-{version}")
    bitcode, relocatable, program = tmp_path / "in.bc", tmp_path / "out.o", tmp_path / "out.hsaco"
    run(f"llvm-as-{version}", MODULE, "-o", bitcode)
    flags = [f"-mtriple={HSA}", f"-mcpu={cpu}", f"-mattr={features}", "--relocation-model=pic", "-filetype=obj"]
    assert not run(LANEC.with_name("lanec-llc"), bitcode, *flags, "-o", relocatable).stderr  # Julia would warn of it.
    run(LANEC, "link", "-flavor", "gnu", "-shared", "-o", program, relocatable)

    data = np.arange(8, dtype=np.float32)
    arguments = ["_Z6scale_14ROCDeviceArray", bytes(16), np.int64([8, 8]).tobytes(), data, np.float32(3)]
    lanec.run(program, *arguments, grid=8, group=8)
    assert list(data) == list(range(0, 24, 3))
    with pytest.raises(lanec.Error, match="trap"):
        lanec.run(program, *arguments, grid=9, group=9)
