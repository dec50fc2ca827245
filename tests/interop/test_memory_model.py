"""The emulator has no caches, so each atomic's cache policy, invalidations and waits are held against llc's."""

import itertools
import re

import pytest
from programs import HSA, lanec, run

TARGETS = ["gfx700", "gfx90a", "gfx90a+tgsplit", "gfx942", "gfx1030", "gfx1030+cumode", "gfx1100", "gfx1201"]
SCOPES = ["", "agent", "workgroup", "wavefront", "one-as", "workgroup-one-as"]
ORDERINGS = ["monotonic", "acquire", "release", "seq_cst"]
NO_RESULT = "\n%r = add i32 0, 0"
COUNTER = re.compile(r"(vm|lgkm|vs|load|store|ds)cnt(?=\(0|_| null, 0x0| 0x0)")
POLICY = re.compile(r"\b(?:glc|slc|dlc|sc0|sc1|nt|TH_\w+|SCOPE_\w+)")
# The stores before give each wait something to wait for. Their sizes mark the two ends in the listing.
FUNCTION = """define i32 @f{number}(ptr addrspace({space}) %p, i32 %x, ptr addrspace(1) %far, ptr addrspace(3) %lds) {{
store i16 1, ptr addrspace(1) %far
store i16 1, ptr addrspace(3) %lds
call void @llvm.amdgcn.sched.barrier(i32 0)
{body}
call void @llvm.amdgcn.sched.barrier(i32 0)
store i8 1, ptr addrspace(1) %far
ret i32 %r
}}
"""


def accesses(space):
    pointer = f"ptr addrspace({space}) %p"
    for scope, ordering in itertools.product(SCOPES, ORDERINGS):
        order = f'syncscope("{scope}") {ordering}'
        yield f"%r = atomicrmw add {pointer}, i32 %x {order}"
        yield f"atomicrmw add {pointer}, i32 %x {order}{NO_RESULT}"
        yield f"%pair = cmpxchg {pointer}, i32 %x, i32 1 {order} monotonic\n%r = extractvalue {{i32, i1}} %pair, 0"
        if ordering != "release":
            yield f"%r = load atomic i32, {pointer} {order}, align 4"
        if ordering != "acquire":
            yield f"store atomic i32 %x, {pointer} {order}, align 4{NO_RESULT}"
        if ordering != "monotonic" and space == 1:
            yield f"fence {order}{NO_RESULT}"
    for volatile, hint in itertools.product(["", "volatile"], ["", ", !nontemporal !{i32 1}"]):
        yield f"%r = load {volatile} i32, {pointer}{hint}"
        yield f"store {volatile} i32 %x, {pointer}{hint}{NO_RESULT}"


CASES = [(space, body) for space in (0, 1, 3) for body in accesses(space)]


def steps(code):
    """The memory instructions between the marks, and the counters that are awaited before each and after the last."""
    instructions, waits = [], [set()]
    marked = re.split(r"(?:store|write)_(?:short|b16)\b", code)[-1]
    for name, operands in re.findall(r"^\t(\w+)([^;\n]*)", re.split(r"\w+store_(?:byte|b8)\b", marked)[0], re.M):
        if name.startswith("s_wait"):
            waits[-1] |= set(COUNTER.findall(name + operands))
        elif re.match("flat|global|buffer|ds_", name):
            instructions.append((name if re.search("inv|wb", name) else "access", *POLICY.findall(operands)))
            waits.append(set())
    return instructions, waits


def functions(listing):
    return [steps(code) for code in re.findall(r"^f\d+:(.*?)s_setpc", listing, re.M | re.S)]


@pytest.mark.parametrize("target", TARGETS)
def test_policies_are_llcs_and_no_wait_is_missing(target):
    cpu, plus, feature = target.partition("+")
    flags = [f"-mtriple={HSA}", f"-mcpu={cpu}", f"-mattr={plus}{feature}"]
    ir = "".join(FUNCTION.format(number=number, space=space, body=body) for number, (space, body) in enumerate(CASES))
    ours, theirs = (
        functions(lanec("compile", *flags, stdin=ir).stdout),
        functions(run("llc-22", *flags, stdin=ir).stdout),
    )
    for case, (instructions, waits), (llc_instructions, llc_waits) in zip(CASES, ours, theirs, strict=True):
        if feature == "tgsplit" and case[0] == 3:
            continue  # A split work-group has no LDS.
        assert instructions == llc_instructions, case
        assert all(map(set.issuperset, waits, llc_waits)), (case, waits, llc_waits)
