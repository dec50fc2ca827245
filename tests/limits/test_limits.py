import re
from pathlib import Path

import pytest
from excesses import ASSEMBLE, COMPILE, LIMITS, MEBIBYTE, copying, variable
from programs import lanec


@pytest.mark.parametrize("limit", LIMITS, ids=lambda limit: limit.name)
def test_beyond_a_limit_is_refused_by_name(limit):
    errors = lanec(*limit.command, stdin=limit.source(limit.excess), status=1).stderr
    assert re.search(f"^<stdin>:.* error: .*{limit.message}", errors, re.M)


@pytest.mark.parametrize("limit", [limit for limit in LIMITS if limit.most], ids=lambda limit: limit.name)
def test_within_a_limit_is_taken(limit):
    lanec(*limit.command, "-o", "out", stdin=limit.source(limit.most))
    assert Path("out").read_bytes().startswith(b"\x7fELF")


@pytest.mark.parametrize("source", [variable("<4097 x i8> undef"), variable("i4097 0"), copying("[65537 x i8]")])
def test_one_past_a_limit_is_refused(source):
    assert "which is the limit" in lanec(*COMPILE, stdin=source, status=1).stderr


def test_an_included_file_counts_as_source_once():
    Path("large.s").write_text(";" + "x" * 17 * MEBIBYTE)
    lanec(*ASSEMBLE, "-o", "out", stdin='.include "large.s"')
    Path("small.bin").write_bytes(bytes(MEBIBYTE))
    assert "more than 16 MiB" in lanec(*ASSEMBLE, stdin='.rept 9999\n.incbin "small.bin"\n.endr', status=1).stderr


def test_the_emulator_refuses_to_load_gigabytes_of_zeros():
    source = variable(f"[{3 << 30} x i8] zeroinitializer") + "define amdgpu_kernel void @k() {\nret void\n}"
    lanec(*COMPILE, "-o", "k", stdin=source)
    assert "more than 256 MiB" in lanec("run", "k", "k", "--grid=1", "--group=1", status=1).stderr


def test_each_of_many_diagnostics_on_one_line_has_its_column():
    warnings = lanec("mc", "-mcpu=gfx900", "-disassemble", stdin="\n" + "0xff " * 4000 + "\r\n").stderr
    assert re.findall(r"^<stdin>:2:(\d+): warning", warnings, re.M) == [str(1 + 20 * word) for word in range(1000)]
