"""Seeded random kernels with defined behaviour, in the form of tests/execute/cases.

A function is a row of blocks that assign to typed variables, put in SSA form at the end. Every statement has a seed of
its own, and any can be left out without harm to the rest: that is how a failing program is reduced.
"""

import random
import re
from dataclasses import dataclass, field

from values import I1, I32, Expressions, Type, random_constant, random_type

GLOBAL, LOCAL, PRIVATE = "ptr addrspace(1)", "ptr addrspace(3)", "ptr addrspace(5)"
OWN_BYTES = 64  # of `out`, of LDS and of the private array, for each lane
FUEL = 0  # the variable that every backward branch uses up


@dataclass
class Variable:
    kind: Type
    is_uniform: bool


@dataclass
class Block:
    predecessors: list[int] = field(default_factory=list)
    dominators: set[int] = field(default_factory=set)
    lines: list[str] = field(default_factory=list)
    values: list[str] = field(default_factory=list)  # of the variables, as the block leaves them


@dataclass
class Callee:
    name: str
    result: Type
    parameters: list[Type]


class Function:
    def __init__(self, program: "Program", name: str, is_kernel: bool):
        self.program, self.name, self.is_kernel = program, name, is_kernel
        self.rng = rng = random.Random(f"{program.seed} {name}")
        count = rng.choice([3, 6, 12, 12, 40] if is_kernel else [2, 4, 10])
        self.variables = [Variable(I32, True), Variable(I32, True), Variable(I32, False)]
        self.variables += [Variable(random_type(rng), rng.random() < 0.35) for _ in range(count)]
        self.blocks = [Block() for _ in range(rng.choice([2, 4, 8, 12, 20] if is_kernel else [2, 3, 6]))]
        self.block = self.blocks[0]
        self.names = 0

    def emit(self, text: str) -> str:
        self.names += 1
        self.block.lines.append(f"  %t{self.names} = {text}")
        return f"%t{self.names}"

    def expressions(self, rng: random.Random, uniform_only: bool) -> Expressions:
        def variable(wanted: Type) -> tuple[str, Type]:
            allowed = [
                index
                for index, each in enumerate(self.variables)
                if index != FUEL and (each.is_uniform or not uniform_only)
            ]
            alike = [index for index in allowed if self.variables[index].kind == wanted]
            index = rng.choice(alike if alike and rng.random() < 0.75 else allowed)
            return self.block.values[index], self.variables[index].kind

        return Expressions(rng, self.emit, variable)

    def address(self, make: Expressions, pointer: str, base: str, kind: Type) -> str:
        """Somewhere in the OWN_BYTES at `base`, as the operands that follow a load's type."""
        rng, alignment = make.rng, make.rng.choice([1, 2, 4, 4, 4, 8, 16])
        slots = (OWN_BYTES - kind.total_bits // 8) // alignment + 1
        offset = str(rng.randrange(slots) * alignment)
        if rng.random() < 0.5:
            offset = self.emit(f"mul i32 {self.emit(f'urem i32 {make.operand(I32, 0)}, {slots}')}, {alignment}")
        address = self.emit(f"getelementptr inbounds i8, {pointer} {base}, i32 {offset}")
        return f"{pointer} {address}, align {alignment}"

    def access_memory(self, make: Expressions, index: int) -> None:
        kind, rng = self.variables[index].kind, make.rng
        if kind.bits % 8 or kind.total_bits > 8 * OWN_BYTES:
            return
        if self.variables[index].is_uniform:
            self.block.values[index] = self.emit(f"load {kind}, {self.address(make, GLOBAL, '%in', kind)}")
            return
        places = [(PRIVATE, "%array")] + self.is_kernel * [(GLOBAL, "%own.out"), (LOCAL, "%own.lds")]
        pointer, base = rng.choice(places)
        if self.program.has_flat and rng.random() < 0.3:
            flat = [
                self.emit(f"addrspacecast {each} {name} to ptr") for each, name in (rng.choice(places), (pointer, base))
            ]
            pointer, base = "ptr", self.emit(f"select i1 {make.operand(I1, 1)}, ptr {flat[0]}, ptr {flat[1]}")
        if rng.random() < 0.5:
            self.block.values[index] = self.emit(f"load {kind}, {self.address(make, pointer, base, kind)}")
        elif not kind.is_float:
            self.block.lines.append(
                f"  store {kind} {self.block.values[index]}, {self.address(make, pointer, base, kind)}"
            )

    def statement(self, rng: random.Random) -> None:
        index = rng.randrange(1, len(self.variables))
        variable = self.variables[index]
        make = self.expressions(rng, variable.is_uniform)
        chance = rng.random()
        if chance < 0.25:
            self.access_memory(make, index)
        elif chance < 0.32 and self.program.callees and not variable.is_uniform:
            callee = rng.choice(self.program.callees)
            arguments = "".join(f", {kind} {make.operand_or_constant(kind, 0)}" for kind in callee.parameters)
            result = self.emit(f"call {callee.result} @{callee.name}({GLOBAL} %in{arguments})")
            self.block.values[index] = make.convert(result, callee.result, variable.kind)
        elif chance < 0.42:
            self.block.values[index] = make.operand_or_constant(variable.kind, 0)
        else:
            self.block.values[index] = make.operation(variable.kind, rng.randrange(3))

    def exchange(self, rng: random.Random) -> None:
        """Reads another lane's LDS, between two barriers."""
        barrier = [
            '  fence syncscope("workgroup") release',
            "  call void @llvm.amdgcn.s.barrier()",
            '  fence syncscope("workgroup") acquire',
        ]
        self.block.lines += barrier
        other = self.emit(f"mul i32 {self.emit(f'xor i32 %id, {rng.randrange(64)}')}, {OWN_BYTES}")
        word = self.emit(f"load i32, {LOCAL} {self.emit(f'getelementptr i8, {LOCAL} @lds, i32 {other}')}")
        self.block.values[2] = self.emit(f"xor i32 {word}, {self.block.values[2]}")
        self.block.lines += barrier

    def condition(self, rng: random.Random) -> str:
        make = self.expressions(rng, rng.random() < 0.35)
        if self.is_kernel and rng.random() < 0.15:
            return self.emit(f"icmp {rng.choice(['ult', 'uge'])} i32 %id, {rng.choice([1, 32, 33, 64])}")
        if rng.random() < 0.5:
            return self.emit(f"icmp ne i32 {self.emit(f'and i32 {make.operand(I32, 1)}, {1 << rng.randrange(8)}')}, 0")
        return make.operand(I1, 1)

    def terminator(self, rng: random.Random, at: int, first: int, last: int) -> tuple[str, list[int]]:
        """Branches stay from `first` to `last`, so that all lanes pass each barrier together."""

        def forward() -> int:
            return min(at + 1 + int(rng.expovariate(0.4)), last)

        chance = rng.random()
        if chance < 0.25 and first <= at:
            heads = [index for index in self.block.dominators if index >= first]
            target = rng.choice(sorted(heads)) if heads and rng.random() < 0.8 else rng.randint(first, at)
            self.block.values[FUEL] = self.emit(f"add i32 {self.block.values[FUEL]}, -1")
            again = self.emit(f"icmp sgt i32 {self.block.values[FUEL]}, 0")
            if rng.random() < 0.7:
                again = self.emit(f"and i1 {again}, {self.condition(rng)}")
            return f"br i1 {again}, label %b{target}, label %b{at + 1}", [target, at + 1]
        if chance < 0.35:
            targets = [forward() for _ in range(rng.randint(2, 5))] + [at + 1]
            key = self.emit(f"and i32 {self.expressions(rng, rng.random() < 0.35).operand(I32, 1)}, 7")
            cases = " ".join(
                f"i32 {case}, label %b{target}"
                for case, target in zip(rng.sample(range(8), 5), targets[1:], strict=False)
            )
            return f"switch i32 {key}, label %b{targets[0]} [{cases}]", targets
        if chance < 0.55 and self.blocks[at + 1].predecessors:
            targets = [forward()]
            return f"br label %b{targets[0]}", targets
        targets = rng.sample([at + 1, forward()], 2)
        return f"br i1 {self.condition(rng)}, label %b{targets[0]}, label %b{targets[1]}", targets

    def start(self, parameters: list[Type]) -> None:
        lines = self.block.lines
        lines.append(f"  %array = alloca [{OWN_BYTES} x i8], align 16, addrspace(5)")
        lines.append(f"  call void @llvm.memset.p5.i32({PRIVATE} align 16 %array, i8 7, i32 {OWN_BYTES}, i1 false)")
        if self.is_kernel:
            lines += ["  %id = call i32 @llvm.amdgcn.workitem.id.x()", f"  %own = mul i32 %id, {OWN_BYTES}"]
            lines.append(f"  %own.out = getelementptr i8, {GLOBAL} %out, i32 %own")
            lines.append(f"  %own.lds = getelementptr i8, {LOCAL} @lds, i32 %own")
            lines.append(f"  call void @llvm.memset.p3.i32({LOCAL} align 16 %own.lds, i8 9, i32 {OWN_BYTES}, i1 false)")
        make = Expressions(self.rng, self.emit, lambda _: ("0", I1))
        self.block.values = [str(self.rng.randint(2, 12))]
        for index, variable in enumerate(self.variables[1:], 1):
            rng = make.rng = random.Random(f"{self.program.seed} {self.name} start {index}")
            if not self.program.keeps(f"{self.name} start {index}"):
                self.block.values.append(random_constant(rng, variable.kind))
                continue
            if not variable.is_uniform and not self.is_kernel:
                source = rng.randrange(len(parameters))
                self.block.values.append(make.convert(f"%p{source}", parameters[source], variable.kind))
                continue
            word = str(2 * rng.randrange(400))
            word = word if variable.is_uniform else self.emit(f"add i32 {self.emit('shl i32 %id, 1')}, {word}")
            loaded = self.emit(
                f"load i64, {GLOBAL} {self.emit(f'getelementptr i32, {GLOBAL} %in, i32 {word}')}, align 8"
            )
            self.block.values.append(make.convert(loaded, Type("i64"), variable.kind))

    def finish(self) -> str:
        """Folds each variable into a word of `out`, or into the result."""
        make = Expressions(self.rng, self.emit, lambda _: ("0", I1))
        total = "1"
        for index, (variable, value) in enumerate(zip(self.variables, self.block.values, strict=True)):
            if not self.program.keeps(f"{self.name} result {index}"):
                continue
            bits, whole = make.as_bits(value, variable.kind)
            for shift in range(0, whole.bits, 32):
                part = self.emit(f"lshr {whole} {bits}, {shift}") if shift else bits
                part = (
                    part
                    if whole == I32
                    else self.emit(f"{'trunc' if whole.bits > 32 else 'zext'} {whole} {part} to i32")
                )
                total = self.emit(f"add i32 {self.emit(f'mul i32 {total}, 31')}, {part}")
        return total

    def fill_block(self, at: int, barriers: list[int]) -> None:
        self.block = block = self.blocks[at]
        if at:
            block.values = [f"%v{index}.{at}" for index in range(len(self.variables))]
            block.dominators = {at} | set.intersection(*(self.blocks[each].dominators for each in block.predecessors))
        place = f"{self.name} {at}"
        if at in barriers and self.program.keeps(f"{place} barrier"):
            self.exchange(random.Random(f"{self.program.seed} {place} barrier"))
        for number in range(random.Random(f"{self.program.seed} {place}").choice([0, 1, 2, 4, 8])):
            if self.program.keeps(f"{place} {number}"):
                self.statement(random.Random(f"{self.program.seed} {place} {number}"))
        if at + 1 == len(self.blocks):
            return
        text, targets = f"br label %b{at + 1}", [at + 1]
        if self.program.keeps(f"{place} branch"):
            first = max(index for index in [0, *barriers] if index <= at) + 1
            last = min(index for index in [len(self.blocks) - 1, *barriers] if index > at)
            text, targets = self.terminator(random.Random(f"{self.program.seed} {place} branch"), at, first, last)
        block.lines.append(f"  {text}")
        for target in targets:
            self.blocks[target].predecessors.append(at)

    def in_ssa_form(self) -> str:
        """Every block starts with a phi for every variable; those with only one source are then taken out."""
        phis = {
            f"%v{index}.{at}": (at, variable.kind, [self.blocks[each].values[index] for each in block.predecessors])
            for at, block in enumerate(self.blocks[1:], 1)
            for index, variable in enumerate(self.variables)
        }
        same: dict[str, str] = {}

        def resolve(value: str) -> str:
            while value in same:
                value = same[value]
            return value

        for _ in range(3):
            for name, (_, _, sources) in phis.items():
                others = {resolve(source) for source in sources} - {name}
                if name not in same and len(others) == 1:
                    same[name] = others.pop()
        for name, (at, kind, sources) in phis.items():
            if name not in same:
                arms = ", ".join(
                    f"[{source}, %b{each}]" for source, each in zip(sources, self.blocks[at].predecessors, strict=True)
                )
                self.blocks[at].lines.insert(0, f"  {name} = phi {kind} {arms}")
        text = "\n".join(f"b{at}:\n" + "\n".join(block.lines) for at, block in enumerate(self.blocks))
        return re.sub(r"%v\d+\.\d+", lambda found: resolve(found[0]), text)

    def write(self, callee: Callee | None) -> str:
        barriers = [at for at in range(1, len(self.blocks)) if self.is_kernel and self.rng.random() < 0.06]
        self.start(callee.parameters if callee else [])
        for at in range(len(self.blocks)):
            self.fill_block(at, barriers)
        total = self.finish()
        if callee:
            result = Expressions(self.rng, self.emit, lambda _: ("0", I1)).convert(total, I32, callee.result)
            self.block.lines.append(f"  ret {callee.result} {result}")
            parameters = "".join(f", {kind} %p{index}" for index, kind in enumerate(callee.parameters))
            inlining = self.rng.choice(["noinline ", "noinline ", ""])
            head = f"define internal {callee.result} @{self.name}({GLOBAL} %in{parameters}) {inlining}"
        else:
            mixed = self.emit(f"xor i32 {total}, {self.emit(f'load i32, {GLOBAL} %own.out')}")
            self.block.lines += [f"  store i32 {mixed}, {GLOBAL} %own.out", "  ret void"]
            head = f"define amdgpu_kernel void @test({GLOBAL} noalias %out, {GLOBAL} noalias %in) "
        return f"{head}{{\n{self.in_ssa_form()}\n}}\n"


class Program:
    def __init__(self, seed: int, left_out: frozenset[str] = frozenset()):
        self.seed, self.left_out = seed, left_out
        self.parts: list[str] = []  # all that could be left out
        self.callees: list[Callee] = []
        rng = random.Random(seed)
        self.has_flat = rng.random() < 0.3
        functions = []
        for number in range(rng.choice([0, 0, 0, 1, 2])):
            parameters = [random_type(rng) for _ in range(rng.choice([1, 2, 4, 24]))]
            callee = Callee(f"callee{number}", random_type(rng), parameters)
            functions.append(Function(self, callee.name, False).write(callee))
            self.callees.append(callee)
        functions.append(Function(self, "test", True).write(None))
        self.text = 'target triple = "amdgcn-amd-amdhsa"\n'
        self.text += f"@lds = internal addrspace(3) global [{64 * OWN_BYTES} x i8] undef, align 16\n\n" + "\n".join(
            functions
        )

    def keeps(self, part: str) -> bool:
        self.parts.append(part)
        return part not in self.left_out
