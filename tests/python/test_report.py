"""The report on register pressure."""

import html
import os
import re
import subprocess

import pytest

import lanec

LOADS = 40


@pytest.fixture
def module(tmp_path):
    """A kernel that loads so many words, each on its own line of a source file, before it stores any."""
    (tmp_path / "hold.c").write_text("".join(f"  load({index}); // <script>\n" for index in range(LOADS)))
    lines = [
        'target triple = "amdgcn-amd-amdhsa"',
        'define amdgpu_kernel void @"hold<b>"(ptr addrspace(3) %p) !dbg !1 {',
        *(f"%v{index} = load volatile i32, ptr addrspace(3) %p, !dbg !{10 + index}" for index in range(LOADS)),
        *(f"store volatile i32 %v{index}, ptr addrspace(3) %p" for index in range(LOADS)),
        "ret void\n}",
        f'!0 = !DIFile(filename: "hold.c", directory: "{tmp_path}")',
        '!1 = distinct !DISubprogram(name: "hold", file: !0)',
        *(f"!{10 + index} = !DILocation(line: {index + 1}, scope: !1)" for index in range(LOADS)),
    ]
    path = tmp_path / "hold.ll"
    path.write_text("\n".join(lines))
    return path


def report(module, **options):
    path = module.with_suffix(".html")
    program = lanec.compile(module, cpu="gfx900", report=path, **options)
    assert program == lanec.compile(module, cpu="gfx900", **options)
    return path.read_text(), lanec.stats(program)["kernels"][0]


def table(page, title):
    """The rows of the table under a title, as lists of cells without markup."""
    rows = page.split(title)[1].split("</table>")[0].split("<tr>")[2:]
    return [[html.unescape(re.sub("<[^>]*>", "", cell)) for cell in re.split("<td[^>]*>", row)[1:]] for row in rows]


def test_the_peak_lists_each_value_with_its_lines(module):
    page, _ = report(module)
    places = [place for _, _, place in table(page, "Live at the peak of <span class=VGPRs>")]
    for index in range(LOADS):
        start = f"hold.c:{index + 1} load({index}); // <script> hold.ll:{index + 3} %v{index} = load"
        assert sum(place.startswith(start) for place in places) == 1
    assert "Spilled values" not in page and "<script" not in page and "hold<b>" not in page


def test_each_spill_is_listed(module):
    page, stats = report(module, vgpr_limit=24)
    spills = table(page, "Spilled values")
    assert len(spills) == stats["vgpr_spills"] >= LOADS - 24
    assert all(row[:3] == ["1\N{NO-BREAK SPACE}VGPR", "1", "0"] and "hold.c:" in row[4] for row in spills)
    assert "<rect class=spill" in page and "<rect class=reload" in page


def test_without_the_source_there_are_still_line_numbers(module):
    module.with_suffix(".c").unlink()
    assert "hold.c:7<" in report(module)[0]


def test_the_program_writes_the_same_page(module):
    path = module.with_name("program.html")
    subprocess.run([os.environ["LANEC"], "compile", "-mcpu=gfx900", f"--report={path}", module], check=True)
    assert path.read_text() == report(module)[0]


def test_r600_is_refused(tmp_path):
    with pytest.raises(lanec.Error, match="not supported for R600"):
        lanec.compile("", triple="r600--", filetype="obj", report=tmp_path / "page.html")
    assert not (tmp_path / "page.html").exists()
