"""Reads the signatures in a module that `opt -S` printed, and writes kernels that call its plain functions."""

import re
from dataclasses import dataclass

GLOBAL = "ptr addrspace(1)"
DEFINITION = re.compile(r'^define ([^@]*)@([\w.$-]+|"[^"]*")\((.*)$', re.M)
ATTRIBUTE = re.compile(r"(range|nofpclass|dereferenceable\w*)\([^)]*\) |align \d+ ")
SCALAR_TYPE = r"ptr(?: addrspace\(\d+\))?|i\d+|half|bfloat|float|double|void|%[\w.]+"
TYPE = re.compile(rf"(?<![\w-])(?:<?\{{.*\}}>?|\[.*\]|<[^>]*>|(?:{SCALAR_TYPE})(?!\w))")
CONVENTION = re.compile(r"\b(fastcc|coldcc|amdgpu_\w+|spir_\w+)\b")
MODE = re.compile(r'"(?:denormal-fp-math[^"]*|amdgpu-ieee|amdgpu-dx10-clamp|target-features)"="[^"]*"')
# Each lane reads its arguments and writes its result at a multiple of this, which suits any alignment in use.
LANE_BYTES = 256
SHARED_BYTES = 16384
POINTERS = {
    "ptr": f"addrspacecast {GLOBAL} %own.memory to ptr",
    GLOBAL: f"getelementptr i8, {GLOBAL} %own.memory, i32 0",
    "ptr addrspace(3)": "getelementptr i8, ptr addrspace(3) %lds, i32 %own",
    "ptr addrspace(4)": f"addrspacecast {GLOBAL} %own.in to ptr addrspace(4)",
    "ptr addrspace(5)": "getelementptr i8, ptr addrspace(5) %private, i32 0",
}


@dataclass(frozen=True)
class Parameter:
    kind: str
    text: str  # the type with its attributes


@dataclass(frozen=True)
class Signature:
    name: str
    convention: str
    result: str
    parameters: tuple[Parameter, ...]
    modes: str  # the attributes that a caller must share


def split_parameters(text: str) -> list[str]:
    """Of the text after an opening parenthesis, up to the one that closes it."""
    parts, depth = [""], 0
    for character in text:
        depth += (character in "([{<") - (character in ")]}>")
        if depth < 0:
            break
        if character == "," and not depth:
            parts.append("")
        else:
            parts[-1] += character
    return [part.strip().rpartition(" %")[0] for part in parts if " %" in part]


def first_type(text: str) -> str:
    found = TYPE.search(ATTRIBUTE.sub("", text + " "))
    return found[0] if found else ""


def signatures(module: str) -> list[Signature]:
    groups = dict(re.findall(r"^attributes (#\d+) = (.*)", module, re.M))
    found = []
    for head, name, tail in DEFINITION.findall(module):
        convention = CONVENTION.search(head)
        parameters = tuple(Parameter(first_type(text), text) for text in split_parameters(tail))
        modes = " ".join(mode for group in re.findall(r"#\d+", tail) for mode in MODE.findall(groups[group]))
        name = name.strip('"')
        found.append(Signature(name, convention[0] if convention else "", first_type(head), parameters, modes))
    return found


def is_callable(function: Signature) -> bool:
    """Addresses differ between compilers, so a result must have none."""
    takes = all("ptr" not in each.kind or each.kind in POINTERS for each in function.parameters)
    return takes and "ptr" not in function.result and function.convention in ("", "fastcc", "amdgpu_gfx")


def in_whole_bytes(kind: str) -> str:
    return re.sub(r"\bi(\d+)", lambda bits: f"i{-(-int(bits[1]) // 8) * 8}", kind) if kind[0] in "i<" else kind


def argument(number: int, parameter: Parameter) -> list[str]:
    name, kind, stored = f"%a{number}", parameter.kind, in_whole_bytes(parameter.kind)
    is_uniform = "inreg" in parameter.text
    if kind in POINTERS:
        pointer = POINTERS[kind]
        return [f"{name} = {pointer.replace('%own.', '%').replace('%own', '0') if is_uniform else pointer}"]
    return [
        f"{name}.at = getelementptr i8, {GLOBAL} {'%in' if is_uniform else '%own.in'}, i32 {number * 136}",
        f"{name}.stored = load {stored}, {GLOBAL} {name}.at, align 8",
        f"{name} = freeze {kind} {name}.stored"
        if kind == stored
        else f"{name} = trunc {stored} {name}.stored to {kind}",
    ]


def caller(function: Signature, is_uniform: bool) -> str:
    """A uniform caller invites inlining, and so scalar code. The other keeps the call."""
    lines = [
        "%private = alloca [512 x i8], align 16, addrspace(5)",
        "%id = call i32 @llvm.amdgcn.workitem.id.x()",
        f"%own = mul i32 %id, {0 if is_uniform else LANE_BYTES}",
        *(f"%own.{name} = getelementptr i8, {GLOBAL} %{name}, i32 %own" for name in ("out", "in", "memory")),
    ]
    for pointer, space in (("%private", 5), ("%own.lds", 3)):
        if any(each.kind == f"ptr addrspace({space})" for each in function.parameters):
            lines += [f"%own.lds = {POINTERS['ptr addrspace(3)']}"] * (space == 3)
            copied = f"ptr addrspace({space}) align 16 {pointer}, {GLOBAL} align 16 %own.in, i32 {LANE_BYTES}"
            lines.append(f"call void @llvm.memcpy.p{space}.p1.i32({copied}, i1 false)")
    for number, parameter in enumerate(function.parameters):
        lines += argument(number, parameter)
    arguments = ", ".join(f"{each.text} %a{number}" for number, each in enumerate(function.parameters))
    call = f'call {function.convention} {function.result} @"{function.name}"({arguments})'
    call += "" if is_uniform else " noinline"
    if function.result == "void":
        lines.append(call)
    else:
        kind, stored = function.result, in_whole_bytes(function.result)
        lines.append(f"%result = {call}")
        lines.append(
            f"%stored = freeze {kind} %result" if kind == stored else f"%stored = zext {kind} %result to {stored}"
        )
        lines.append(f"store {stored} %stored, {GLOBAL} %own.out, align 16")
    name = f"{'uniform' if is_uniform else 'divergent'}.{function.name}"
    parameters = f"{GLOBAL} noalias %out, {GLOBAL} noalias %in, {GLOBAL} noalias %memory, ptr addrspace(3) %lds"
    body = "".join(f"  {line}\n" for line in [*lines, "ret void"])
    return f'define amdgpu_kernel void @"{name}"({parameters}) {function.modes} {{\n{body}}}\n'


def with_callers(module: str) -> str:
    functions = filter(is_callable, signatures(module))
    return module + "".join(caller(function, is_uniform) for function in functions for is_uniform in (False, True))
