"""Bodies are read and compiled on several threads, which must change nothing."""

import pytest
from programs import HSA, lanec

COUNT = 60
MODULE = """
%record = type {i8, [3 x i32]}
attributes #0 = {nounwind}
!llvm.module.flags = !{!0}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = !{!"root"}
!3 = !{!"exec_lo"}
"""


def kernel(number, last_line):
    """Each has types, metadata and a file of its own. Every third needs a node that only its turn may load."""
    access, tag, file, scope, place = (f"!{10 * number + 10 + offset}" for offset in range(5))
    word = "call i32 @llvm.read_register.i32(metadata !3)" if number % 3 == 0 else f"add i32 %index, {number}"
    return f"""
define amdgpu_kernel void @k{number}(ptr addrspace(1) %out, i32 %index) {{
  %place = getelementptr [{number + 1} x %record], ptr addrspace(1) %out, i32 %index, i32 0, i32 1, !dbg {place}
  %word = {word}
  %pair = call {{i32, i1}} @llvm.uadd.with.overflow.i32(i32 %word, i32 %index) #0
  %sum = extractvalue {{i32, i1}} %pair, 0
  store i32 %sum, ptr addrspace(1) %place, !tbaa {tag}, !dbg {place}
  {last_line}
}}
{access} = !{{!"type{number}", !1, i64 0}}
{tag} = !{{{access}, {access}, i64 0}}
{file} = !DIFile(filename: "file{number}.cl", directory: "/")
{scope} = distinct !DISubprogram(name: "k{number}", file: {file})
{place} = !DILocation(line: {number + 1}, column: 2, scope: {scope})
"""


@pytest.mark.parametrize("broken", [(), (17, 41)])
def test_the_output_and_the_errors_are_the_same(broken):
    source = MODULE + "".join(kernel(each, "ret i32 %sum" if each in broken else "ret void") for each in range(COUNT))
    flags = ["compile", f"-mtriple={HSA}", "-mcpu=gfx1100"]
    alone, *together = (lanec(*flags, f"-j{count}", stdin=source, status=bool(broken)) for count in (1, 2, 7))
    assert ("error: " in alone.stderr) if broken else (".debug_line" in alone.stdout)
    assert all((each.stdout, each.stderr) == (alone.stdout, alone.stderr) for each in together)
