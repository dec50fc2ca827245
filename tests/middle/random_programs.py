#!/usr/bin/env python3
"""Compile random kernels, run them in the emulator, and compare with what Python makes of the same program.

A program has integer variables of several widths, held in allocas, and any control flow at all: nested and irreducible
loops, switches, early returns. Some variables stay uniform. Going back burns fuel, so every lane ends.
"""

from __future__ import annotations

import argparse
import operator
import random
import struct
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

LANES = 80
REGION_BYTES = 64
WIDTHS = (8, 16, 32, 32, 32, 64, 64)
# Where each kind of memory is, as an address space; each lane has a region of its own but for "shared".
MEMORIES = {"global": 1, "shared": 1, "local": 3, "private": 5}
VARIABLES = 7
FUEL = 9
UNIFORM_VARIABLES = 3


def signed(value: int, width: int) -> int:
    return value - (value >> (width - 1) << width)


def quotient(a: int, b: int) -> int:
    return abs(a) // b * (1 if a >= 0 else -1)


BINARY: dict[str, Callable[[int, int, int], int]] = {
    "add": lambda a, b, _: a + b,
    "sub": lambda a, b, _: a - b,
    "mul": lambda a, b, _: a * b,
    "and": lambda a, b, _: a & b,
    "or": lambda a, b, _: a | b,
    "xor": lambda a, b, _: a ^ b,
}
SHIFTS: dict[str, Callable[[int, int, int], int]] = {
    "shl": lambda a, b, _: a << b,
    "lshr": lambda a, b, _: a >> b,
    "ashr": lambda a, b, width: signed(a, width) >> b,
}
DIVISIONS: dict[str, Callable[[int, int, int], int]] = {
    "udiv": lambda a, b, _: a // b,
    "urem": lambda a, b, _: a % b,
    "sdiv": lambda a, b, width: quotient(signed(a, width), b),
}
RELATIONS = {"gt": operator.gt, "ge": operator.ge, "lt": operator.lt, "le": operator.le}


@dataclass
class Lane:
    variables: list[int]
    memories: dict[str, bytearray]
    values: dict[str, int] = field(default_factory=dict)


@dataclass
class Operand:
    text: str
    width: int
    constant: int | None = None

    def __str__(self) -> str:
        return f"i{self.width} {self.text}"

    def of(self, lane: Lane) -> int:
        return lane.values[self.text] if self.constant is None else self.constant


@dataclass
class Block:
    lines: list[str] = field(default_factory=list)
    steps: list[Callable[[Lane], None]] = field(default_factory=list)
    successor: Callable[[Lane], int] = lambda _: 0


class Program:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.widths = [self.random.choice(WIDTHS) for _ in range(VARIABLES)] + [32]
        self.count = self.random.choice((1, 2, 4, 8, 14))
        self.names = 0
        self.blocks = []
        for number in range(self.count):
            self.block = Block()
            self.blocks.append(self.block)
            self.recent: list[tuple[Operand, bool]] = []
            for _ in range(self.random.choice((0, 1, 2, 6) if self.count > 2 else (12,))):
                self.statement()
            self.terminator(number)

    def define(self, width: int, text: str, compute: Callable[[Lane], int]) -> Operand:
        self.names += 1
        name, mask = f"%t{self.names}", (1 << width) - 1
        self.block.lines.append(f"{name} = {text}")
        self.block.steps.append(lambda lane: lane.values.__setitem__(name, compute(lane) & mask))
        return Operand(name, width)

    def constant(self, width: int, value: int | None = None) -> Operand:
        if value is None:
            bit = 1 << self.random.choice((self.random.randrange(width), width // 2, width - 1))
            value = self.random.choice((0, 1, -1, bit, bit - 1, -bit, self.random.randrange(20), self.random.getrandbits(width)))
        value &= (1 << width) - 1
        return Operand(str(signed(value, width)), width, value)

    def binary(self, name: str, a: Operand, b: Operand) -> Operand:
        compute = (BINARY | SHIFTS | DIVISIONS)[name]
        return self.define(a.width, f"{name} {a}, {b.text}", lambda lane: compute(a.of(lane), b.of(lane), a.width))

    def resize(self, a: Operand, width: int, is_signed: bool) -> Operand:
        if a.width == width:
            return a
        name = "trunc" if width < a.width else "sext" if is_signed else "zext"
        return self.define(width, f"{name} {a} to i{width}", lambda lane: signed(a.of(lane), a.width) if is_signed else a.of(lane))

    def read(self, variable: int) -> Operand:
        width = self.widths[variable]
        return self.define(width, f"load i{width}, ptr addrspace(5) %v{variable}", lambda lane: lane.variables[variable])

    def write(self, variable: int, value: Operand) -> None:
        self.block.lines.append(f"store {value}, ptr addrspace(5) %v{variable}")
        self.block.steps.append(lambda lane: lane.variables.__setitem__(variable, value.of(lane)))

    def compare(self, name: str, a: Operand, b: Operand) -> Operand:
        relation = operator.eq if name == "eq" else operator.ne if name == "ne" else RELATIONS[name[1:]]
        bias = 1 << (a.width - 1) if name[0] == "s" else 0
        return self.define(1, f"icmp {name} {a}, {b.text}", lambda lane: relation(a.of(lane) ^ bias, b.of(lane) ^ bias))

    def select(self, condition: Operand, a: Operand, b: Operand) -> Operand:
        return self.define(a.width, f"select {condition}, {a}, {b}", lambda lane: (a if condition.of(lane) else b).of(lane))

    def condition(self, depth: int, is_uniform: bool) -> Operand:
        if depth > 0 and self.random.random() < 0.25:
            first = self.condition(depth - 1, is_uniform)
            second = self.constant(1, 1) if self.random.random() < 0.3 else self.condition(depth - 1, is_uniform)
            return self.binary(self.random.choice(("and", "or", "xor")), first, second)
        width = self.random.choice(WIDTHS)
        name = self.random.choice(["eq", "ne", *(sign + relation for sign in "su" for relation in RELATIONS)])
        return self.compare(name, self.expression(width, depth, is_uniform), self.expression(width, depth - 1, is_uniform))

    def address(self, memory: str, size: int, is_uniform: bool, start: int | None = None) -> tuple[str, Operand]:
        if start is None:
            index = self.binary("and", self.expression(32, 0, is_uniform), self.constant(32, REGION_BYTES // size // 2 - 1))
            index = self.binary("add", index, self.constant(32, self.random.randrange(REGION_BYTES // size // 2)))
        else:
            index = self.constant(32, start // size)
        self.names += 1
        pointer = f"ptr addrspace({MEMORIES[memory]})"
        self.block.lines.append(f"%p{self.names} = getelementptr inbounds i{8 * size}, {pointer} %{memory}, {index}")
        return f"{pointer} %p{self.names}, align {size}", index

    def load(self, memory: str, width: int, is_uniform: bool, start: int | None) -> Operand:
        size = width // 8
        text, index = self.address(memory, size, is_uniform, start)
        return self.define(width, f"load i{width}, {text}",
                           lambda lane: int.from_bytes(lane.memories[memory][index.of(lane) * size:][:size], "little"))

    def store(self, memory: str, value: Operand, start: int | None) -> None:
        size = value.width // 8
        text, index = self.address(memory, size, False, start)
        self.block.lines.append(f"store {value}, {text}")

        def step(lane: Lane) -> None:
            at = index.of(lane) * size
            lane.memories[memory][at : at + size] = value.of(lane).to_bytes(size, "little")

        self.block.steps.append(step)

    def leaf(self, width: int, is_uniform: bool) -> Operand:
        choice = self.random.random()
        recent = [value for value, is_shared in self.recent[-8:] if is_shared or not is_uniform]
        if choice < 0.15:
            return self.constant(width)
        if choice < 0.3:
            memory = "shared" if is_uniform else self.random.choice(list(MEMORIES))
            value = self.load(memory, self.random.choice(WIDTHS), is_uniform, self.random.randrange(24))
        elif choice < 0.5 and recent:
            value = self.random.choice(recent)
        else:
            value = self.read(self.random.randrange(UNIFORM_VARIABLES if is_uniform else VARIABLES))
        return self.resize(value, width, self.random.random() < 0.5)

    def compound(self, width: int, depth: int, is_uniform: bool) -> Operand:
        choice = self.random.random()
        if choice < 0.15:
            return self.resize(self.expression(self.random.choice(WIDTHS), depth, is_uniform), width, choice < 0.07)
        if choice < 0.2:
            return self.resize(self.condition(depth, is_uniform), width, choice < 0.17)
        if choice < 0.24:
            return self.load("shared" if is_uniform else self.random.choice(list(MEMORIES)), width, is_uniform, None)
        a = self.expression(width, depth, is_uniform)
        if choice < 0.26:
            return self.binary(self.random.choice(list(DIVISIONS)), a, self.constant(width, self.random.randrange(1, 20)))
        if choice < 0.45:
            amount = self.random.choice((1, 8 % width, width // 2, width - 1, self.random.randrange(width)))
            return self.binary(self.random.choice(list(SHIFTS)), a, self.constant(width, amount))
        b = self.constant(width) if self.random.random() < 0.4 else self.expression(width, depth, is_uniform)
        if choice < 0.5:
            amount_mask = self.constant(width, (width - 1) >> self.random.randrange(3))
            return self.binary(self.random.choice(list(SHIFTS)), a, self.binary("and", b, amount_mask))
        if choice < 0.6:
            condition = self.compare("slt", a, b) if choice < 0.52 else self.condition(depth, is_uniform)
            return self.select(condition, *self.random.sample((a, b), 2))
        return self.binary(self.random.choice(list(BINARY)), *self.random.sample((a, b), 2))

    def expression(self, width: int, depth: int, is_uniform: bool) -> Operand:
        value = self.leaf(width, is_uniform) if depth <= 0 else self.compound(width, depth - 1, is_uniform)
        self.recent.append((value, is_uniform))
        return value

    def statement(self) -> None:
        depth = self.random.randrange(4)
        if self.random.random() < 0.65:
            variable = self.random.randrange(VARIABLES)
            value = self.expression(self.widths[variable], depth, variable < UNIFORM_VARIABLES)
            self.write(variable, self.binary("add", value, self.read(variable)) if self.random.random() < 0.6 else value)
            return
        memory, width = self.random.choice(("global", "local", "private")), self.random.choice(WIDTHS)
        start = self.random.randrange(24)
        for part in self.random.sample(range(4), self.random.randint(1, 4)):
            self.store(memory, self.expression(width, depth - 1, False), start + part * width // 8 if start % 4 else None)

    def target(self, number: int) -> int:
        if self.random.random() < 0.25:
            return self.random.randint(0, number)
        return min(number + self.random.choice((1, 1, 2, 3, 6)), self.count)

    def terminator(self, number: int) -> None:
        targets = [self.target(number) for _ in range(self.random.choice((1, 2, 2, 2, 2, 6)))]
        is_uniform = self.random.random() < 0.5
        if len(targets) == 2:
            key = self.condition(1, is_uniform)
        else:
            key = self.binary("and", self.expression(32, 1, is_uniform), self.constant(32, 7))
        if min(targets) <= number:
            fuel = self.binary("sub", self.read(VARIABLES), self.constant(32, 1))
            self.write(VARIABLES, fuel)
            targets = [max(*targets, number + 1), *targets[2:], min(targets)]
            key = self.select(self.compare("sgt", fuel, self.constant(32, 0)), key, self.constant(key.width, 0))
        if key.width == 1:
            self.block.lines.append(f"br {key}, label %b{targets[1]}, label %b{targets[0]}")
        else:
            cases = " ".join(f"i32 {index}, label %b{target}" for index, target in enumerate(targets) if index)
            self.block.lines.append(f"switch {key}, label %b{targets[0]} [{cases}]")
        self.block.successor = lambda lane: targets[key.of(lane) if key.of(lane) < len(targets) else 0]

    def text(self) -> str:
        lines = [PROLOGUE]
        for variable, width in enumerate(self.widths):
            lines.append(f"%v{variable} = alloca i{width}, addrspace(5)")
        for variable, width in enumerate(self.widths[:VARIABLES]):
            source = "%shared" if variable < UNIFORM_VARIABLES else "%global"
            lines.append(f"%s{variable} = getelementptr i64, ptr addrspace(1) {source}, i32 {variable}")
            lines.append(f"%i{variable} = load i{width}, ptr addrspace(1) %s{variable}")
            lines.append(f"store i{width} %i{variable}, ptr addrspace(5) %v{variable}")
        lines += [f"store i32 {FUEL}, ptr addrspace(5) %v{VARIABLES}", "br label %b0"]
        for number, block in enumerate(self.blocks):
            lines += [f"b{number}:", *block.lines]
        lines.append(f"b{self.count}:")
        for variable, width in enumerate(self.widths[:VARIABLES]):
            lines.append(f"%f{variable} = load i{width}, ptr addrspace(5) %v{variable}")
            lines.append(f"%d{variable} = getelementptr i64, ptr addrspace(1) %results, i32 {variable}")
            lines.append(f"store i{width} %f{variable}, ptr addrspace(1) %d{variable}")
        return "\n".join([*lines, "ret void", "}", ""])

    def run(self, shared: bytes, own: bytes) -> bytes:
        """A lane's region of global memory, then its variables."""
        memories = {name: bytearray(shared if name == "shared" else own) for name in MEMORIES}
        variables = [
            int.from_bytes((shared if variable < UNIFORM_VARIABLES else own)[8 * variable :][: width // 8], "little")
            for variable, width in enumerate(self.widths[:VARIABLES])
        ]
        lane, number = Lane([*variables, FUEL], memories), 0
        while number < self.count:
            for step in self.blocks[number].steps:
                step(lane)
            number = self.blocks[number].successor(lane)
        return bytes(memories["global"]) + struct.pack("<8Q", *lane.variables[:VARIABLES], 0)


PROLOGUE = f"""target triple = "amdgcn-amd-amdhsa"
@regions = addrspace(3) global [{LANES} x [{REGION_BYTES} x i8]] undef, align 16
define amdgpu_kernel void @test(ptr addrspace(1) noalias %all, ptr addrspace(1) noalias %shared) {{
%id = call i32 @llvm.amdgcn.workitem.id.x()
%global = getelementptr inbounds [{2 * REGION_BYTES} x i8], ptr addrspace(1) %all, i32 %id
%results = getelementptr inbounds i8, ptr addrspace(1) %global, i32 {REGION_BYTES}
%local = getelementptr inbounds [{REGION_BYTES} x i8], ptr addrspace(3) @regions, i32 %id
%private = alloca [{REGION_BYTES} x i8], align 8, addrspace(5)
call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) align 8 %local, ptr addrspace(1) align 8 %global, i32 {REGION_BYTES}, i1 false)
call void @llvm.memcpy.p5.p1.i32(ptr addrspace(5) align 8 %private, ptr addrspace(1) align 8 %global, i32 {REGION_BYTES}, i1 false)"""


def check(options: argparse.Namespace, seed: int, folder: Path) -> str | None:
    """What went wrong, if anything did."""
    program, data = Program(seed), random.Random(seed)
    shared, regions = data.randbytes(REGION_BYTES), [data.randbytes(REGION_BYTES) for _ in range(LANES)]
    text = program.text()
    if options.filter:
        text = subprocess.run(options.filter, shell=True, input=text, capture_output=True, text=True, check=True).stdout
    (folder / "test.ll").write_text(text)
    (folder / "shared").write_bytes(shared)
    (folder / "all").write_bytes(b"".join(region + bytes(REGION_BYTES) for region in regions))
    cpu = options.cpus[seed % len(options.cpus)]
    commands = [
        ["compile", "-verify-machineinstrs", f"-mcpu={cpu}", f"-O{options.level}", "-filetype=hsaco", "test.ll", "-o", "test.hsaco"],
        ["run", "test.hsaco", "test", f"--grid={LANES}", f"--group={LANES}", "inout:all", "in:shared"],
    ]
    for command in commands:
        result = subprocess.run([options.lanec.resolve(), *command], cwd=folder, capture_output=True, text=True, timeout=60, check=False)
        if result.returncode:
            return f"{cpu}: {command[0]} ended with {result.returncode}: {result.stderr.strip()}"
    output = (folder / "all").read_bytes()
    for lane, region in enumerate(regions):
        have, want = output[2 * REGION_BYTES * lane :][: 2 * REGION_BYTES], program.run(shared, region)
        if have != want:
            return f"{cpu}: lane {lane} differs at byte {next(at for at, byte in enumerate(want) if have[at] != byte)}"
    return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lanec", type=Path)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=40)
    parser.add_argument("--cpus", nargs="+", default=["gfx1100", "gfx90a", "gfx803"], help="taken in turn")
    parser.add_argument("--level", type=int, default=2)
    parser.add_argument("--filter", help="a command that rewrites the IR first, such as an optimiser")
    parser.add_argument("--keep", type=Path, help="a folder in which to leave the last program's files")
    options = parser.parse_args()
    failures = 0
    with tempfile.TemporaryDirectory() as name:
        for seed in range(options.first, options.first + options.count):
            if failure := check(options, seed, options.keep or Path(name)):
                failures += 1
                print(f"seed {seed}: {failure}")
    sys.exit(failures > 0)


if __name__ == "__main__":
    main()
