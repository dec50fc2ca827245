"""Each call in intrinsics.txt gives the same bits from lanec's code as from llc's, and lanec's passes its checker."""

import itertools
import re
from collections import defaultdict
from pathlib import Path

import numpy as np
import pytest
from programs import HSA, lanec, run

LANES, SLOT = 64, 128
SCALARS = {"f16": "half", "bf16": "bfloat", "f32": "float", "f64": "double"}
CHOICE = re.compile(r"\[([^]]*)\]")
POOL_SLOTS = 2 * LANES
LDS_BYTES = 32 * LANES
FIXED_OPERANDS = {
    "lane": "i32 %some_lane",
    "offset": "i32 %offset",
    "p1": "ptr addrspace(1) %own_memory",
    "p3": "ptr addrspace(3) %own_lds",
    "lds": "ptr addrspace(3) @lds",
    "p8": "ptr addrspace(8) %resource",
    "descriptor": "<4 x i32> %descriptor",
    "image": "<8 x i32> %image",
    "sampler": f"<4 x i32> <i32 0, i32 0, i32 {1 << 20}, i32 0>",
    "x": "i32 %x",
    "y": "i32 %y",
    "x16": "i16 %x16",
    "y16": "i16 %y16",
}
SYNCHRONISE = 'fence syncscope("workgroup") seq_cst\ncall void @llvm.amdgcn.s.barrier()'
PROLOGUE = f"""
@lds = addrspace(3) global [{LDS_BYTES} x i8] poison, align 16
define amdgpu_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) noalias readonly %in, ptr addrspace(1) %memory,
                                i32 %some_lane, i32 %format, i256 %shape) "amdgpu-flat-work-group-size"="64,64" {{
%lane = call i32 @llvm.amdgcn.workitem.id.x()
%row = and i32 %lane, 15
%offset = shl i32 %lane, 4
%own_memory = getelementptr i8, ptr addrspace(1) %memory, i32 %offset
%own_lds = getelementptr i8, ptr addrspace(3) @lds, i32 %offset
%resource = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc(ptr addrspace(1) %memory, i16 0, i64 2048, i32 %format)
%resource_bits = ptrtoint ptr addrspace(8) %resource to i128
%descriptor = bitcast i128 %resource_bits to <4 x i32>
%address = ptrtoint ptr addrspace(1) %memory to i256
%base = lshr i256 %address, 8
%image_bits = or i256 %base, %shape
%image = bitcast i256 %image_bits to <8 x i32>
%x = and i32 %lane, 7
%y = lshr i32 %lane, 3
%x16 = trunc i32 %x to i16
%y16 = trunc i32 %y to i16
%contents = load <4 x i32>, ptr addrspace(1) %own_memory
store <4 x i32> %contents, ptr addrspace(3) %own_lds
{SYNCHRONISE}
"""


def read_calls():
    """The calls for each GPU, with their choices made."""
    calls = defaultdict(list)
    for line in Path(__file__).with_name("intrinsics.txt").read_text().splitlines():
        if line.endswith(":") and not line.startswith("#"):
            gpus = line[:-1].split()
        elif line and not line.startswith("#"):
            for picks in itertools.product(*(choice.split("|") for choice in CHOICE.findall(line))):
                call = line
                for number, pick in enumerate(picks, 1):
                    call = CHOICE.sub(pick, call, count=1).replace(f"\\{number}", pick)
                for gpu in gpus:
                    calls[gpu].append(call)
    return calls


def make_pools():
    random = np.random.default_rng(1)
    size = POOL_SLOTS * SLOT
    reals = random.standard_normal(size // 2) * 3
    integers = random.integers(0, 256, size, np.uint8)
    pools = {
        "integer": integers,
        "factor": integers & 0xBF,
        "scale": integers % 8 + 124,
        "f16": reals.astype(np.float16),
        "bf16": (reals.astype(np.float32).view(np.uint32) >> 16).astype(np.uint16),
        "f32": reals.astype(np.float32),
        "f64": reals,
    }
    return {name: pool.tobytes()[:size] for name, pool in pools.items()}


CALLS, POOLS = read_calls(), make_pools()


def llvm_type(short):
    short = re.sub(r"\bv(\d+)(\w+)", r"<\1 x \2>", short)
    return re.sub(r"\bb?f\d+\b", lambda match: SCALARS[match[0]], short)


class Kernel:
    """Stores each call's result in a slot of its own."""

    def __init__(self, gpu):
        self.repeats_factors = gpu.startswith("gfx11")
        self.lines, self.slots = [], []

    def emit(self, instruction):
        self.lines.append(f"%v{len(self.lines)} = {instruction}")
        return f"%v{len(self.lines) - 1}"

    def place(self, base, first, index):
        start = self.emit(f"getelementptr [{SLOT} x i8], ptr addrspace(1) {base}, i32 {first}")
        return self.emit(f"getelementptr [{SLOT} x i8], ptr addrspace(1) {start}, i32 {index}")

    def operand(self, text, is_uniform):
        if text in FIXED_OPERANDS:
            return FIXED_OPERANDS[text]
        kind, _, short = ("scale i32" if text == "scale" else text).rpartition(" ")
        if kind not in ("", "uniform", "factor", "scale"):
            return llvm_type(text)
        element = re.sub(r"^v\d+", "", short)
        pool = element if element in SCALARS else kind if kind in POOLS else "integer"
        index = "%row" if kind == "factor" and self.repeats_factors else "%lane"
        first = list(POOLS).index(pool) * POOL_SLOTS + len(self.lines) % (POOL_SLOTS - LANES)
        place = self.place("%in", first, 0 if is_uniform or kind == "uniform" else index)
        if short == "i1":
            word = self.emit(f"load i32, ptr addrspace(1) {place}")
            return "i1 " + self.emit(f"icmp slt i32 {word}, 0")
        return f"{llvm_type(short)} " + self.emit(f"load {llvm_type(short)}, ptr addrspace(1) {place}, align 16")

    def add(self, call, uniform_operands):
        result, name, operands = re.fullmatch(r"(.+?) ([\w.]+)\((.*)\)", call).groups()
        listed = [self.operand(text, index in uniform_operands) for index, text in enumerate(operands.split(", "))]
        instruction = f"call {llvm_type(result)} @llvm.amdgcn.{name}({', '.join(listed)})"
        if result == "void":
            self.lines += [SYNCHRONISE, instruction, "call void @llvm.amdgcn.s.waitcnt(i32 0)", SYNCHRONISE]
            written = "ptr addrspace(3) %own_lds" if "lds" in name else "ptr addrspace(1) %own_memory"
            result, instruction = "v4i32", f"load volatile <4 x i32>, {written}"
        value = self.emit(instruction)
        place = self.place("%out", len(self.slots) * LANES, "%lane")
        self.lines.append(f"store {llvm_type(result)} {value}, ptr addrspace(1) {place}, align 16")
        if len(self.slots) % 4 == 0:
            # Without this, llc takes long over one vast region.
            self.lines.append("call void @llvm.amdgcn.sched.barrier(i32 0)")
        self.slots.append(f"{call}, with the uniform operands {list(uniform_operands)}")

    def text(self):
        return PROLOGUE + "\n".join(self.lines) + "\nret void\n}\n"


def descriptor_arguments(gpu):
    """The last word of a raw buffer of floats, and all but the address of an image of 8 by 8 texels of four bytes."""
    generation = int(gpu.partition("/")[0][3:-2])
    texel_format = {10: 56 << 52, 11: 42 << 52, 12: 42 << 49}.get(generation, 10 << 52)
    size = 7 << (64 if generation < 10 else 62) | 7 << 78
    in_order, two_dimensions = 0o7654, 9
    image = texel_format | size | in_order << 96 | two_dimensions << 124
    buffer = (0x27000 if generation < 10 else 0x31016000) | in_order
    return f"u32:{buffer}", f"bytes:{image.to_bytes(32, 'little').hex()}"


def results_of(program, gpu, slot_count):
    arguments = [
        f"out:{slot_count * LANES * SLOT}:out",
        "in:pools",
        "inout:memory",
        "u32:21",
        *descriptor_arguments(gpu),
    ]
    Path("pools").write_bytes(b"".join(POOLS.values()))
    Path("memory").write_bytes(POOLS["integer"])
    lanec("run", program, "test", f"--grid={LANES}", f"--group={LANES}", *arguments)
    return np.fromfile("out", np.uint8).reshape(slot_count, -1)


@pytest.mark.parametrize("gpu", CALLS)
def test_intrinsics_give_llcs_results(gpu):
    kernel = Kernel(gpu)
    for number, call in enumerate(CALLS[gpu]):
        kernel.add(call, [])
        kernel.add(call, [1] if number % 2 else range(9))
    Path("test.ll").write_text(kernel.text())
    cpu, _, wave = gpu.partition("/")
    flags = [f"-mtriple={HSA}", f"-mcpu={cpu}", f"-mattr={wave and '+wavefrontsize64'}", "-filetype=obj", "test.ll"]
    run("llc-22", "-O1", *flags, "-o", "llc.o")
    expected = results_of("llc.o", gpu, len(kernel.slots))
    for level in ("-O0", "-O2"):
        lanec("compile", level, "-verify-machineinstrs", *flags, "-o", "lanec.o")
        lanec("check", "lanec.o")
        differs = (results_of("lanec.o", gpu, len(kernel.slots)) != expected).any(axis=1)
        assert list(itertools.compress(kernel.slots, differs)) == [], level
