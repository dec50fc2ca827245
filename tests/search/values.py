"""Types, and random operations on them whose result is defined for every input."""

import random
import struct
from collections.abc import Callable
from dataclasses import dataclass

FLOAT_NAMES = {"half": "f16", "bfloat": "bf16", "float": "f32", "double": "f64"}
FLOAT_BITS = {"half": 16, "bfloat": 16, "float": 32, "double": 64}


@dataclass(frozen=True)
class Type:
    element: str
    lanes: int = 0

    def __str__(self) -> str:
        return f"<{self.lanes} x {self.element}>" if self.lanes else self.element

    @property
    def is_float(self) -> bool:
        return self.element in FLOAT_BITS

    @property
    def bits(self) -> int:
        return FLOAT_BITS.get(self.element) or int(self.element[1:])

    @property
    def total_bits(self) -> int:
        return self.bits * (self.lanes or 1)

    @property
    def suffix(self) -> str:
        return (f"v{self.lanes}" if self.lanes else "") + FLOAT_NAMES.get(self.element, self.element)

    def of(self, element: str) -> "Type":
        return Type(element, self.lanes)

    def splat(self, scalar: object) -> str:
        return f"splat ({self.element} {scalar})" if self.lanes else str(scalar)


I1, I32 = Type("i1"), Type("i32")
COMMON_ELEMENTS = ["i1", "i8", "i16", "i32", "i32", "i32", "i32", "i64", "i64", "half", "float", "float", "double"]
RARE_ELEMENTS = ["i5", "i24", "i33", "i48", "i65", "i128", "bfloat"]
INTEGER_PREDICATES = ["eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle"]
FLOAT_PREDICATES = ["oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq", "ugt", "uge", "ult", "ule", "une"]


def random_type(rng: random.Random) -> Type:
    if rng.random() < 0.06:
        return Type(rng.choice(RARE_ELEMENTS))
    return Type(rng.choice(COMMON_ELEMENTS), rng.choice([2, 2, 3, 4, 4, 8]) if rng.random() < 0.15 else 0)


def random_constant(rng: random.Random, kind: Type) -> str:
    if kind.lanes:
        return f"<{', '.join(f'{kind.element} {random_constant(rng, Type(kind.element))}' for _ in range(kind.lanes))}>"
    if kind.is_float:
        number = rng.choice([0.0, -0.0, 0.5, 1.0, -1.0, 2.0, 4.0, rng.randrange(-128, 128) / 8])
        return f"0x{struct.unpack('<Q', struct.pack('<d', number))[0]:016X}"
    power = 1 << rng.randrange(kind.bits)
    choices = [
        rng.randrange(-16, 65),
        power,
        power - 1,
        -power,
        0xFF << 8 * rng.randrange(4),
        rng.getrandbits(kind.bits),
    ]
    number = rng.choice(choices) % (1 << kind.bits)
    return str(bool(number)).lower() if kind.bits == 1 else str(number - (number >> (kind.bits - 1) << kind.bits))


class Expressions:
    """Writes instructions through `emit`, which names the result. `variable` gives a value and its type."""

    def __init__(self, rng: random.Random, emit: Callable[[str], str], variable: Callable[[Type], tuple[str, Type]]):
        self.rng, self.emit, self.variable = rng, emit, variable

    def call(self, name: str, kind: Type, *operands: str, extra: str = "") -> str:
        arguments = ", ".join(f"{kind} {operand}" for operand in operands)
        return self.emit(f"call {kind} @llvm.{name}.{kind.suffix}({arguments}{extra})")

    def choose(self, kind: Type, condition: str, if_true: str, if_false: str) -> str:
        return self.emit(f"select {kind.of('i1')} {condition}, {kind} {if_true}, {kind} {if_false}")

    def as_bits(self, value: str, kind: Type) -> tuple[str, Type]:
        """The bits of a value as one integer. A NaN's are not defined, so they count as zero."""
        if kind.is_float:
            is_nan, integers = self.emit(f"fcmp uno {kind} {value}, {value}"), kind.of(f"i{kind.bits}")
            value = self.choose(integers, is_nan, "zeroinitializer", self.emit(f"bitcast {kind} {value} to {integers}"))
            kind = integers
        whole = Type(f"i{kind.total_bits}")
        return (value if kind == whole else self.emit(f"bitcast {kind} {value} to {whole}")), whole

    def convert(self, value: str, old: Type, new: Type) -> str:
        rng = self.rng
        if old == new:
            return value
        if old.lanes and not new.lanes and (old.total_bits > 128 or rng.random() < 0.7):
            element = self.emit(f"extractelement {old} {value}, i32 {self.lane_index(old)}")
            return self.convert(element, Type(old.element), new)
        if old.lanes != new.lanes and (max(old.total_bits, new.total_bits) > 128 or rng.random() < 0.5) and new.lanes:
            return self.convert(self.reshape(value, old, new.lanes), Type(old.element, new.lanes), new)
        unusual = any(kind.element == "bfloat" or kind.bits > 64 for kind in (old, new))
        by_bits = old.is_float and new.is_float and old.bits == new.bits
        by_bits |= (
            (old.is_float or new.is_float)
            and (unusual or rng.random() < 0.2)
            and max(old.total_bits, new.total_bits) <= 128
        )
        if old.lanes != new.lanes or by_bits:
            whole = Type(f"i{new.total_bits}")
            value = self.convert(*self.as_bits(value, old), whole)
            return value if new == whole else self.emit(f"bitcast {whole} {value} to {new}")
        if old.is_float and not new.is_float:
            name = rng.choice(["fptosi", "fptoui"])
            return self.emit(f"call {new} @llvm.{name}.sat.{new.suffix}.{old.suffix}({old} {value})")
        if old.is_float:
            operation = "fpext" if new.bits > old.bits else "fptrunc"
        elif new.is_float:
            operation = rng.choice(["sitofp", "uitofp"])
        else:
            operation = rng.choice(["sext", "zext"]) if new.bits > old.bits else "trunc"
        return self.emit(f"{operation} {old} {value} to {new}")

    def reshape(self, value: str, old: Type, lanes: int) -> str:
        if not old.lanes:
            vector = Type(old.element, lanes)
            start = random_constant(self.rng, vector)
            return self.emit(f"insertelement {vector} {start}, {old} {value}, i32 {self.lane_index(vector)}")
        mask = ", ".join(f"i32 {self.rng.randrange(2 * old.lanes)}" for _ in range(lanes))
        return self.emit(
            f"shufflevector {old} {value}, {old} {random_constant(self.rng, old)}, <{lanes} x i32> <{mask}>"
        )

    def lane_index(self, vector: Type) -> str:
        index, kind = self.variable(I32)
        if kind != I32 or self.rng.random() < 0.7:
            return str(self.rng.randrange(vector.lanes))
        return self.emit(f"urem i32 {index}, {vector.lanes}")

    def operand(self, kind: Type, depth: int) -> str:
        if depth > 0 and self.rng.random() < 0.5:
            return self.operation(kind, depth - 1)
        return self.convert(*self.variable(kind), kind)

    def operand_or_constant(self, kind: Type, depth: int) -> str:
        return random_constant(self.rng, kind) if self.rng.random() < 0.35 else self.operand(kind, depth)

    def comparison(self, lanes: int, depth: int) -> str:
        kind = Type(self.variable(random_type(self.rng))[1].element, lanes)
        left, right = self.operand(kind, depth), self.operand_or_constant(kind, depth)
        name, predicates = ("fcmp", FLOAT_PREDICATES) if kind.is_float else ("icmp", INTEGER_PREDICATES)
        return self.emit(f"{name} {self.rng.choice(predicates)} {kind} {left}, {right}")

    def operation(self, kind: Type, depth: int) -> str:
        rng = self.rng
        if kind.bits == 1 and rng.random() < 0.7:
            return self.comparison(kind.lanes, depth - 1)
        left, right = self.operand(kind, depth), self.operand_or_constant(kind, depth)
        if rng.random() < 0.2:
            left, right = right, left
        if rng.random() < 0.1:
            return self.choose(kind, self.operand(kind.of("i1"), depth), left, right)
        if kind.is_float:
            return self.float_operation(kind, left, right)
        if kind.bits == 1 or rng.random() < 0.6:
            return self.emit(
                f"{rng.choice(['add', 'add', 'sub', 'mul', 'and', 'or', 'xor', 'xor'])} {kind} {left}, {right}"
            )
        return rng.choice([self.shift, self.shift, self.integer_intrinsic, self.integer_intrinsic, self.division])(
            kind, left, right
        )

    def shift(self, kind: Type, left: str, right: str) -> str:
        amount = kind.splat(self.rng.randrange(kind.bits))
        if self.rng.random() < 0.3:
            amount = self.emit(f"urem {kind} {right}, {kind.splat(kind.bits)}")
        return self.emit(f"{self.rng.choice(['shl', 'lshr', 'ashr'])} {kind} {left}, {amount}")

    def division(self, kind: Type, left: str, right: str) -> str:
        is_bad = self.emit(f"icmp ult {kind} {self.emit(f'add {kind} {right}, {kind.splat(1)}')}, {kind.splat(2)}")
        divisor = self.choose(kind, is_bad, kind.splat(3), right)
        return self.emit(f"{self.rng.choice(['udiv', 'sdiv', 'urem', 'srem'])} {kind} {left}, {divisor}")

    def integer_intrinsic(self, kind: Type, left: str, right: str) -> str:
        binary = ["smin", "smax", "umin", "umax", "sadd.sat", "uadd.sat", "ssub.sat", "usub.sat"]
        name = self.rng.choice(
            [*binary, "fshl", "fshr", "ctpop", "bitreverse", "bswap", "ctlz", "cttz", "abs", "overflow"]
        )
        if name in binary:
            return self.call(name, kind, left, right)
        if name.startswith("fsh"):
            return self.call(name, kind, left, right, self.operand_or_constant(kind, 0))
        if name == "overflow" and kind.bits <= 64:
            name = self.rng.choice(["sadd", "uadd", "ssub", "usub", "smul", "umul"])
            pair = f"{{{kind}, {kind.of('i1')}}}"
            both = self.emit(f"call {pair} @llvm.{name}.with.overflow.{kind.suffix}({kind} {left}, {kind} {right})")
            return self.choose(
                kind, self.emit(f"extractvalue {pair} {both}, 1"), left, self.emit(f"extractvalue {pair} {both}, 0")
            )
        if name in ("ctlz", "cttz", "abs"):
            return self.call(name, kind, left, extra=", i1 false")
        return self.call(name if name != "overflow" and kind.bits % 16 == 0 else "ctpop", kind, left)

    def float_operation(self, kind: Type, left: str, right: str) -> str:
        rng = self.rng
        if kind.element == "bfloat" or rng.random() < 0.6:
            return self.emit(f"{rng.choice(['fadd', 'fsub', 'fmul'])} {kind} {left}, {right}")
        name = rng.choice(
            ["fdiv", "fneg", "fma", "fabs", "sqrt", "floor", "ceil", "trunc", "rint", "round", "minimum", "maximum"]
        )
        if name == "fneg":
            return self.emit(f"fneg {kind} {left}")
        # The host rounds a half's fused multiply-add twice.
        if name == "fdiv" or (name == "fma" and kind.bits == 16):
            return self.emit(f"fdiv {kind} {left}, {right}")
        if name == "fma":
            return self.call(name, kind, left, right, self.operand_or_constant(kind, 0))
        return self.call(name, kind, left, right) if name.endswith("imum") else self.call(name, kind, left)
