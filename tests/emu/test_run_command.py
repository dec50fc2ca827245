"""`lanec run` as a user calls it. LANEC names the program."""

import os
import struct
import subprocess
from pathlib import Path

import pytest

LANEC = os.environ.get("LANEC", str(Path(__file__).parent / "../../build/lanec"))

KERNELS = """
define amdgpu_kernel void @values(ptr addrspace(1) %out, i8 %a, half %b, float %c, i64 %d) {
  %ab = insertvalue <{i8, half, float, i64}> poison, i8 %a, 0
  %bc = insertvalue <{i8, half, float, i64}> %ab, half %b, 1
  %cd = insertvalue <{i8, half, float, i64}> %bc, float %c, 2
  %all = insertvalue <{i8, half, float, i64}> %cd, i64 %d, 3
  store <{i8, half, float, i64}> %all, ptr addrspace(1) %out, align 1
  ret void
}

; Adds, for each work-item, its place in its group to the word of that group.
define amdgpu_kernel void @places(ptr addrspace(1) %out) {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  %group.x = call i32 @llvm.amdgcn.workgroup.id.x()
  %group.y = call i32 @llvm.amdgcn.workgroup.id.y()
  %word = getelementptr [2 x i32], ptr addrspace(1) %out, i32 %group.y, i32 %group.x
  %high = mul i32 %y, 1000
  %place = add i32 %high, %x
  %old = atomicrmw add ptr addrspace(1) %word, i32 %place monotonic
  ret void
}
"""
VALUES = ["i8:-128", "f16:0.3", "f32:1.5", "u64:0xffffffffffffffff"]
ONE_ITEM = ["--grid", "1", "--group", "1"]


@pytest.fixture
def run(tmp_path):
    def run_kernel(*words, flags=("-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx1100", "-filetype=hsaco")):
        subprocess.run([LANEC, "compile", *flags, "-o", tmp_path / "k"], input=KERNELS, text=True, check=True)
        command = [os.path.abspath(LANEC), "run", "k", *words]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)

    return run_kernel


@pytest.mark.parametrize(
    "triple, cpu", [("amdgcn-amd-amdhsa", "gfx942"), ("amdgcn-mesa-mesa3d", "tahiti"), ("amdgcn--", "tonga")]
)
def test_values_reach_the_kernel_on_every_triple(run, tmp_path, triple, cpu):
    flags = [f"-mtriple={triple}", f"-mcpu={cpu}", "-filetype=obj"]
    result = run("values", *ONE_ITEM, "out:15:out", *VALUES, flags=flags)
    assert (result.returncode, result.stderr) == (0, "")
    assert (tmp_path / "out").read_bytes() == struct.pack("<befq", -128, 0.3, 1.5, -1)


def test_a_grid_ends_in_partial_groups(run, tmp_path):
    (tmp_path / "sums").write_bytes(struct.pack("<4I", 7, 7, 7, 7))
    result = run("places", "--grid", "25,7", "--group", "20,4", "--count", "inout:sums")
    assert result.stderr.endswith(" instructions executed\n")
    expected = [7 + sum(x + 1000 * y for x in range(w) for y in range(h)) for h in (4, 3) for w in (20, 5)]
    assert list(struct.unpack("<4I", (tmp_path / "sums").read_bytes())) == expected


@pytest.mark.parametrize(
    "words, message",
    [
        (["value", *ONE_ITEM], "did you mean 'values'"),
        (["values", *ONE_ITEM, "out:15:out"], "takes 5 arguments, not 1"),
        (["values", *ONE_ITEM, "out:14:out", *VALUES], "of argument 1, which has 14 bytes"),
        (["values", *ONE_ITEM, "null", *VALUES], "in no buffer"),
        (["values", *ONE_ITEM, "local:4", *VALUES], "argument 1 is in LDS"),
        (["values", *ONE_ITEM, "out:15:out", "u32:1", *VALUES[1:]], "argument 2 has 4 bytes, but the kernel takes 1"),
        (["places", *ONE_ITEM, "out:4:out", "local:70000"], "needs 70000 bytes of LDS"),
        (["places", *ONE_ITEM, "i8:128"], "fits its type"),
        (["places", *ONE_ITEM, "bytes:abc"], "two hexadecimal digits"),
        (["places", *ONE_ITEM, "in:missing"], "missing"),
        (["places", *ONE_ITEM, "5"], "no kernel argument"),
        (["places", "out:4:out"], "needs --grid and --group"),
        (["places", "--grid", "0", "--group", "1", "out:4:out"], "grid is empty"),
        (["places", "--grid", "1,2,3,4", "--group", "1", "out:4:out"], "one to three"),
        (["places", "--grid", "64,64", "--group", "64,64", "out:4:out"], "too large"),
    ],
)
def test_a_mistake_is_named_and_leaves_no_file(run, tmp_path, words, message):
    result = run(*words)
    assert result.returncode == 1
    assert message in result.stderr
    assert not (tmp_path / "out").exists()
