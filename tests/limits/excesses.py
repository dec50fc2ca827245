"""Inputs that go beyond a limit of docs/limits.md. The tests check the refusals, and bench/limits.py times them."""

from collections.abc import Callable
from dataclasses import dataclass

COMPILE = ("compile", "-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx900", "-filetype=hsaco")
ASSEMBLE = ("mc", "-mcpu=gfx900", "-filetype=hsaco")
MEBIBYTE = 1 << 20
MILLION = 1_000_000


@dataclass(frozen=True)
class Limit:
    name: str
    command: tuple[str, ...]
    source: Callable[[int], str]  # of a size
    most: int | None  # the largest size that is taken; None where that would be slow to try
    excess: int  # a size far beyond
    message: str


def nested(opening: str, middle: str, closing: str, depth: int) -> str:
    return opening * depth + middle + closing * depth


def variable(initialiser: str, space: int = 1, name: str = "v") -> str:
    return f"@{name} = addrspace({space}) global {initialiser}\n"


def copying(kind: str) -> str:
    return f"define void @f(ptr %p, ptr %q) {{\n%v = load {kind}, ptr %p\nstore {kind} %v, ptr %q\nret void\n}}"


def named_types(depth: int, uses: int) -> str:
    types = "".join(f"%t{level + 1} = type {{{', '.join([f'%t{level}'] * uses)}}}\n" for level in range(depth))
    return "%t0 = type {i8}\n" + types


def aliases(count: int) -> str:
    chain = "".join(f"@a{link + 1} = alias i8, ptr addrspace(1) @a{link}\n" for link in reversed(range(count)))
    return variable("i8 1", name="a0") + chain


def sum_of_addresses(depth: int) -> str:
    return variable("ptr addrspace(1) " + nested("getelementptr (i8, ptr addrspace(1) ", "@v", ", i64 1)", depth))


def sparse(size: int, name: str = "v") -> str:
    return variable(f"{{i8, [{size} x i8]}} {{i8 1, [{size} x i8] zeroinitializer}}", name=name)


def macro_tree(depth: int, leaf: str) -> str:
    levels = "".join(f".macro m{level + 1}\nm{level}\nm{level}\n.endm\n" for level in range(depth))
    return f".macro m0\n{leaf}\n.endm\n{levels}m{depth}"


def doubling_argument(depth: int) -> str:
    return f".macro m text, n\n.if \\n\nm \\text\\text, (\\n-1)\n.endif\n.endm\nm x, {depth}"


def symbol_chain(length: int) -> str:
    return "".join(f"s{link} = s{link + 1} + 1\n" for link in range(length)) + f".long s0\ns{length} = 0"


def metadata(depth: int) -> str:
    fields = f"amdhsa.version: [1, 2]\namdhsa.kernels: []\nextra: {nested('[', '1', ']', depth)}"
    return f".amdgpu_metadata\n{fields}\n.end_amdgpu_metadata"


def sections(count: int, contents: str) -> str:
    return "".join(f'.section s{number},"a"\n{contents}\n' for number in range(count))


NESTING, FILLER, EXPANSION = "more than 256 deep", "more than 256 MiB", "more than 16 MiB"
# fmt: off
LIMITS = [
    Limit("array types", COMPILE, lambda n: variable(nested("[1 x ", "i8", "]", n) + " undef"), 250, MILLION, NESTING),
    Limit("named types", COMPILE, lambda n: named_types(n, 1) + variable(f"%t{n} undef"), 100, 50_000, NESTING),
    Limit("constants", COMPILE, sum_of_addresses, 250, 100_000, NESTING),
    Limit("metadata", COMPILE, lambda n: f"!llvm.module.flags = !{{!0}}\n!0 = {nested('!{', '', '}', n)}", 250, MILLION,
          NESTING),
    Limit("aliases", COMPILE, aliases, 250, 50_000, "256"),
    Limit("vectors", COMPILE, lambda n: variable(f"<{n} x i8> undef"), 4096, 1 << 40, "4096 elements"),
    Limit("integers", COMPILE, lambda n: variable(f"i{n} -1"), 4096, 1 << 22, "4096 bits"),
    Limit("array values", COMPILE, lambda n: copying(f"[{n} x i8]"), None, 1 << 30, "65536 scalars"),
    Limit("struct values", COMPILE, lambda n: named_types(n, 2) + copying(f"%t{n}"), 8, 30, "65536 scalars"),
    Limit("one variable", COMPILE, sparse, MEBIBYTE, 3 << 30, "which is the limit"),
    Limit("many variables", COMPILE, lambda n: "".join(sparse(MEBIBYTE, f"v{k}") for k in range(n)), 4, 5000,
          "which is the limit"),
    Limit("constant zeros", COMPILE, lambda n: f"@v = addrspace(4) constant [{n} x i8] zeroinitializer", MEBIBYTE,
          3 << 30, FILLER),
    Limit("zeroed variable", COMPILE, lambda n: variable(f"[{n} x i8] zeroinitializer"), 3 << 30, 1 << 40, "4 GiB"),
    Limit("alignment", COMPILE, lambda n: variable(f"i8 1, align {n}"), MEBIBYTE, 1 << 31, FILLER),
    Limit("macro depth", ASSEMBLE, lambda n: f".macro m n\n.if \\n\nm (\\n-1)\n.endif\n.endm\nm {n}", 190, 1000,
          "more than 200 deep"),
    Limit("macro uses", ASSEMBLE, lambda n: macro_tree(n, ""), 10, 100, EXPANSION),
    Limit("macro code", ASSEMBLE, lambda n: macro_tree(n, "v_add_f32 v0, v1, v2"), 10, 100, EXPANSION),
    Limit("macro arguments", ASSEMBLE, doubling_argument, 10, 100, EXPANSION),
    Limit("repetition", ASSEMBLE, lambda n: f".rept {n}\ns_nop 0\n.endr", 1000, 4_000_000_000, EXPANSION),
    Limit("nested repetition", ASSEMBLE, lambda n: nested(".rept 10\n", "s_nop 0\n", ".endr\n", n), 3, 20, EXPANSION),
    Limit("repeated warnings", ASSEMBLE, lambda n: f".rept {n}\n.warning\n.endr", 900, MILLION, "1000 diagnostics"),
    Limit("repeated errors", ASSEMBLE, lambda n: f".rept {n}\nv_ad\n.endr", 0, MILLION, "1000 diagnostics"),
    Limit("parentheses", ASSEMBLE, lambda n: ".long " + nested("(", "1", ")", n), 190, MILLION, "more than 200 deep"),
    Limit("chain of symbols", ASSEMBLE, symbol_chain, 500, 50_000, "more than 2000 deep"),
    Limit("YAML", ASSEMBLE, metadata, 25, MILLION, "nested too deeply"),
    Limit("fill", ASSEMBLE, lambda n: f".fill {n}, 8, 1", 1000, 500 * MILLION, FILLER),
    Limit("many fills", ASSEMBLE, lambda n: f".rept {n}\n.fill {MEBIBYTE}, 1, 1\n.endr", 4, 5000, FILLER),
    Limit("filled sections", ASSEMBLE, lambda n: sections(n, f".zero {MEBIBYTE}"), 4, 5000, FILLER),
    Limit("aligned sections", ASSEMBLE, lambda n: sections(n, ".p2align 20\n.byte 1"), 4, 3000, FILLER),
    Limit("sections", ASSEMBLE, lambda n: sections(n, ".byte 1"), 1000, 70_000, "sections"),
]
# fmt: on
