from pathlib import Path

import pytest
from programs import HSA, LANEC, lanec, run

KERNEL = f'target triple = "{HSA}"\ndefine amdgpu_kernel void @k() "target-cpu"="gfx1030" {{\n  ret void\n}}\n'


@pytest.mark.parametrize(
    ("filetype", "output"), [("asm", "k.s"), ("obj", "k.o"), ("hsaco", "k.hsaco"), ("null", "k.ll")]
)
def test_output_is_named_after_the_input(filetype, output):
    Path("k.ll").write_text(KERNEL)
    lanec("compile", "k.ll", f"-filetype={filetype}")
    assert {path.name for path in Path().iterdir()} == {"k.ll", output}


def test_every_spelling_of_a_flag():
    Path("flags").write_text("'-mcpu' \"gfx900\"\r\n-O1")
    spellings = [["-mcpu=gfx900"], ["--mcpu=gfx900", "-mattr="], ["-mcpu", "gfx900", "-", "-O3", "-j2"], ["@flags"]]
    assert all("gfx900" in lanec("compile", *flags, stdin=KERNEL).stdout for flags in spellings)
    assert (
        "gfx1030" in run(LANEC.with_name("lanec-llc"), "--relocation-model=pic", "-global-isel=0", stdin=KERNEL).stdout
    )
    assert (
        "[0x00,0x00,0x81,0xbf]"
        in run(LANEC.with_name("lanec-mc"), "-arch=amdgcn", "-show-encoding", stdin="s_endpgm").stdout
    )


def test_tuning_flags_are_ignored_with_a_warning():
    assert "warning: '-amdgpu-sdwa-peephole=0'" in lanec("compile", "-amdgpu-sdwa-peephole=0", stdin=KERNEL).stderr


@pytest.mark.parametrize(
    ("flag", "message"),
    [
        ("-mcpu=gfx10300", "did you mean 'gfx1030'"),
        ("-filetype=exe", "-filetype takes asm|obj|hsaco|null"),
        ("-jmany", "-j takes a number"),
        ("-frobnicate", "unknown flag"),
        ("-mcpu", "needs a value"),
        ("missing.ll", "cannot read 'missing.ll'"),
    ],
)
def test_refusal_leaves_the_old_output(flag, message):
    Path("out").write_text("old")
    assert message in lanec("compile", "-o", "out", flag, stdin=KERNEL, status=1).stderr
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [("out", "old")]


def test_the_flags_wave_size_overrides_the_attribute():
    source = KERNEL.replace("{", '"target-features"="+wavefrontsize32" {')
    assert "wavefront_size32 0" in lanec("compile", "-mattr=+wavefrontsize64", stdin=source).stdout


@pytest.mark.parametrize("command", ["compile", "mc", "link", "dis", "stats", "check", "run"])
def test_help_has_an_example(command):
    assert f"  lanec {command} " in lanec(command, "--help").stdout
