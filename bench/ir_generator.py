"""A seeded generator of small functions of LLVM IR. A function depends on nothing but its number.

It grows an expression from the result down. Besides single instructions, it has the shapes that LLVM matches
to special instructions: masks, fields, clamps, narrow products, and modifiers.
"""

import random
import struct
from collections.abc import Callable

from ir_functions import BUFFER_BYTES, FLOAT_BITS, Function, Statement, Type, Value, without_dead_code

I1, I8, I16, I32, I64 = (Type(f"i{width}") for width in (1, 8, 16, 32, 64))
HALF, BFLOAT, FLOAT, DOUBLE = map(Type, FLOAT_BITS)
INTEGERS = {I32: 36, I16: 14, I64: 14, I8: 8, Type("i16", 2): 8, Type("i8", 4): 2, Type("i32", 2): 2, Type("i24"): 1}
FLOATS = {FLOAT: 22, HALF: 10, DOUBLE: 7, Type("half", 2): 5, BFLOAT: 2, Type("float", 2): 2}
FLOAT_CONSTANTS = (0.0, -0.0, 1.0, -1.0, 0.5, 2.0, 4.0, -4.0, 3.0, 0.25, 255.0, float("inf"), float("nan"))
INTEGER_PREDICATES = "eq ne ugt uge ult ule sgt sge slt sle".split()
FLOAT_PREDICATES = "oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno".split()
DPP_CONTROLS = (0xB1, 0x4E, 0x1B, 0x121, 0x128, 0x140, 0x141)  # those in which every lane has a source


def any_nan(type: Type, value: str, name: str = "@R.open") -> str:
    return f"{name} = fcmp uno {type} {value}, {value}"


def call(type: Type, name: str, *operands: Value, flags: str = "") -> str:
    arguments = ", ".join(f"{operand.type} @{i}" for i, operand in enumerate(operands))
    return f"@R = call{flags} {type} @llvm.{name}({arguments})"


class Generator:
    def __init__(self, number: int) -> None:
        self.random = random.Random(number)
        self.parameters: list[Value] = []
        self.statements: list[Statement] = []
        self.budget = self.random.randint(1, 5)  # of shapes
        self.pointer: Value | None = None

    def pick(self, weights: dict[Type, int]) -> Type:
        return self.random.choices(list(weights), list(weights.values()))[0]

    def chance(self, share: float) -> bool:
        return self.random.random() < share

    def add(
        self,
        type: Type,
        text: str,
        *operands: Value,
        on_host: str | None = None,
        openness: str = "",
        open_type: Type | None = None,
    ) -> Value:
        result = Value(type, f"%v{len(self.statements)}")
        self.statements.append(Statement(result, text, operands, on_host, openness, (open_type or type).of("i1")))
        return result

    def binary(self, operation: str, a: Value, b: Value) -> Value:
        return self.add(a.type, f"@R = {operation} {a.type} @0, @1", a, b)

    def cast(self, operation: str, a: Value, type: Type) -> Value:
        return self.add(type, f"@R = {operation} {a.type} @0 to {type}", a)

    def intrinsic(self, name: str, *operands: Value) -> Value:
        type = operands[0].type
        return self.add(type, call(type, f"{name}.{type.suffix}", *operands), *operands)

    # ---- Leaves ----

    def number(self, type: Type, number: int) -> Value:
        half = 1 << type.width - 1
        return Value(
            type, type.splat((number + half) % (2 * half) - half if type.width > 1 else ("false", "true")[number & 1])
        )

    def constant(self, type: Type) -> Value:
        if type.is_float:
            bits = struct.unpack("<Q", struct.pack("<d", self.random.choice(FLOAT_CONSTANTS)))[0]
            return Value(type, type.splat(f"0x{bits:016X}"))
        bit = 1 << self.random.randrange(type.width)
        byte = 0xFF << 8 * self.random.randrange(max(type.width // 8, 1))
        choices = (self.random.randint(-17, 65), bit, bit - 1, -bit, byte, ~byte, self.random.getrandbits(type.width))
        return self.number(type, self.random.choice(choices))

    def variable(self, type: Type) -> Value:
        """An earlier value, a new parameter or a new shape."""
        if self.budget > 0 and self.chance(0.7):
            return self.shape(type)
        known = [value for value in (*self.parameters, *(each.result for each in self.statements)) if value]
        known = [value for value in known if value.type == type]
        registers = sum(max(each.type.count, 1) * (1 + (each.type.width > 32)) for each in self.parameters)
        if known and (registers > 8 or self.chance(0.35)):
            return self.random.choice(known)
        self.parameters.append(Value(type, f"%a{len(self.parameters)}"))
        return self.parameters[-1]

    def operand(self, type: Type) -> Value:
        return self.constant(type) if self.chance(0.3) else self.variable(type)

    def shape(self, type: Type) -> Value:
        self.budget -= 1
        makers: dict[Callable[[Type], Value], int] = {self.select: 6, self.branch: 3, self.elements: 4}
        if type.is_float:
            makers |= {self.float_arithmetic: 30, self.float_unary: 20, self.float_extreme: 12, self.to_float: 10}
        elif type.width == 1:
            makers |= {self.compare: 50, self.float_compare: 25, self.logic: 15, self.overflow: 6}
        else:
            makers |= {self.arithmetic: 22, self.logic: 18, self.shift: 16, self.resize: 14, self.integer_intrinsic: 16}
            makers |= {self.field: 6, self.clamp: 3, self.from_float: 4, self.divide: 1, self.loop: 1}
        if type.bits in (16, 32, 64):
            makers |= {self.bit_cast: 4, self.memory: 4}
        if type == I32:
            makers |= {self.product_24: 3, self.across_lanes: 3}
        return self.random.choices(list(makers), list(makers.values()))[0](type)

    # ---- Integers ----

    def arithmetic(self, type: Type) -> Value:
        operation = self.random.choice(("add", "add", "sub", "sub", "mul"))
        a, b = self.variable(type), self.operand(type)
        if operation == "sub" and self.chance(0.3):
            a, b = b, a
        return self.wrapping(operation, a, b)

    def wrapping(self, operation: str, a: Value, b: Value) -> Value:
        if self.chance(0.8):
            return self.binary(operation, a, b)
        flag, extend = self.random.choice((("nsw", "sext"), ("nuw", "zext")))
        type, wide = a.type, a.type.of(f"i{2 * a.type.width}")
        lines = [f"@R.{name} = {extend} {type} @{name} to {wide}" for name in "01R"]
        lines += [f"@R.wide = {operation} {wide} @R.0, @R.1", f"@R.open = icmp ne {wide} @R.wide, @R.R"]
        return self.add(type, f"@R = {operation} {flag} {type} @0, @1", a, b, openness="\n".join(lines))

    def logic(self, type: Type) -> Value:
        a, b = self.variable(type), self.operand(type)
        if self.chance(0.15):
            a = self.binary("xor", a, self.number(type, -1))
        if self.chance(0.95):
            return self.binary(self.random.choice(("and", "or", "xor")), a, b)
        common = f"@R.both = and {type} @0, @1\n@R.open = icmp ne {type} @R.both, zeroinitializer"
        return self.add(type, f"@R = or disjoint {type} @0, @1", a, b, openness=common)

    def shift(self, type: Type) -> Value:
        operation, a = self.random.choice(("shl", "lshr", "ashr")), self.variable(type)
        if self.chance(0.65):
            amount = self.number(
                type, self.random.choice((1, type.width // 2, type.width - 1, self.random.randrange(type.width)))
            )
            return self.wrapping(operation, a, amount) if operation == "shl" else self.binary(operation, a, amount)
        amount = self.variable(type)
        if self.chance(0.6):
            amount = self.binary("and", amount, self.number(type, self.random.choice((type.width - 1, 7, 3))))
        too_far = f"@R.open = icmp uge {type} @1, {type.splat(type.width)}"
        return self.add(type, f"@R = {operation} {type} @0, @1", a, amount, openness=too_far)

    def divide(self, type: Type) -> Value:
        operation, a = self.random.choice(("udiv", "urem", "sdiv", "srem")), self.variable(type)
        if type.width > 8 or self.chance(0.5):
            return self.binary(operation, a, self.number(type, self.random.choice((2, 3, 4, 5, 7, 10, 16, 24, 100))))
        is_unsafe = f"@R.next = add {type} @1, {type.splat(1)}\n@R.open = icmp ule {type} @R.next, {type.splat(1)}"
        safely = f"@R.by = select {type.of('i1')} @R.open, {type} {type.splat(1)}, {type} @1\n"
        safely += f"@R = {operation} {type} @0, @R.by"
        return self.add(
            type,
            f"@R = {operation} {type} @0, @1",
            a,
            self.variable(type),
            on_host=f"{is_unsafe}\n{safely}",
            openness=" ",
        )

    def resize(self, type: Type) -> Value:
        width = self.random.choice([width for width in (1, 8, 8, 16, 16, 32, 32, 64) if width != type.width])
        operation = "trunc" if width > type.width else self.random.choice(("zext", "sext"))
        return self.cast(operation, self.variable(type.of(f"i{width}")), type)

    def field(self, type: Type) -> Value:
        low = self.random.randrange(type.width)
        width = self.random.randint(1, type.width - low)
        if self.chance(0.5):
            shifted = self.binary("lshr", self.variable(type), self.number(type, low))
            return self.binary("and", shifted, self.number(type, (1 << width) - 1))
        raised = self.binary("shl", self.variable(type), self.number(type, type.width - low - width))
        return self.binary("ashr", raised, self.number(type, type.width - width))

    def clamp(self, type: Type) -> Value:
        sign = self.random.choice("su")
        first, second = self.random.sample(("min", "max"), 2)
        return self.intrinsic(
            sign + second, self.intrinsic(sign + first, self.variable(type), self.constant(type)), self.operand(type)
        )

    def product_24(self, type: Type) -> Value:
        def narrow() -> Value:
            spare = self.number(type, self.random.choice((8, 8, 9, 16, 24)))
            return self.binary(back, self.binary("shl", self.variable(type), spare), spare)

        back = self.random.choice(("lshr", "ashr"))
        a, b = narrow(), narrow()
        if self.chance(0.7):
            return self.binary("mul", a, b)
        extend = "zext" if back == "lshr" else "sext"
        wide = self.binary("mul", self.cast(extend, a, I64), self.cast(extend, b, I64))
        if self.chance(0.5):
            wide = self.binary("add", wide, self.variable(I64))
        return self.cast("trunc", self.binary("lshr", wide, self.number(I64, 32)), type)

    def integer_intrinsic(self, type: Type) -> Value:
        binary = "smin smax umin umax uadd.sat usub.sat sadd.sat ssub.sat".split()
        name = self.random.choice(binary + "ctpop bitreverse bswap ctlz cttz abs fshl fshr".split())
        a = self.variable(type)
        if name in binary:
            return self.intrinsic(name, a, self.operand(type))
        if name in ("fshl", "fshr"):
            return self.intrinsic(name, a, a if self.chance(0.4) else self.variable(type), self.operand(type))
        if name in ("ctlz", "cttz", "abs"):
            return self.intrinsic(name, a, self.number(I1, 0))
        return self.intrinsic("ctpop" if name == "bswap" and type.width % 16 else name, a)

    def compare(self, type: Type) -> Value:
        compared = type.of(self.pick(INTEGERS).scalar)
        text = f"@R = icmp {self.random.choice(INTEGER_PREDICATES)} {compared} @0, @1"
        return self.add(type, text, self.variable(compared), self.operand(compared))

    def overflow(self, type: Type) -> Value:
        added = type.of(self.random.choice(("i32", "i32", "i64", "i16")))
        name = f"{self.random.choice(('uadd', 'usub', 'sadd', 'ssub'))}.with.overflow.{added.suffix}"
        text = f"@R.pair = call {{{added}, {type}}} @llvm.{name}({added} @0, {added} @1)\n"
        return self.add(
            type, text + f"@R = extractvalue {{{added}, {type}}} @R.pair, 1", self.variable(added), self.operand(added)
        )

    def across_lanes(self, type: Type) -> Value:
        """All lanes then get the same inputs when the code is held against the host."""
        text = call(type, "amdgcn.readfirstlane.i32", Value(type, ""))
        if self.chance(0.8):
            control = (
                f"i32 {self.random.choice(DPP_CONTROLS)}, i32 15, i32 15, i1 {self.random.choice(('true', 'false'))}"
            )
            text = f"@R = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 @0, {control})"
        return self.add(type, text, self.variable(type), on_host="@R = add i32 @0, 0")

    # ---- Floats ----

    def modified(self, type: Type) -> Value:
        value = self.variable(type)
        if self.chance(0.12):
            value = self.intrinsic("fabs", value)
        return self.add(type, f"@R = fneg {type} @0", value) if self.chance(0.12) else value

    def float_operand(self, type: Type) -> Value:
        return self.constant(type) if self.chance(0.3) else self.modified(type)

    def flagged(self, type: Type, make: Callable[[str], str], *operands: Value, openness: str = "") -> Value:
        """A float operation, sometimes with flags that make some of its operands and results poison or open."""
        flags = self.random.choice(("nnan", "ninf", "nsz", "nnan nsz", "nnan ninf")) if self.chance(0.2) else ""
        classes = 0x3 * ("nnan" in flags) | 0x204 * ("ninf" in flags) | 0x60 * ("nsz" in flags)
        lines = [openness.replace("@R.open", "@R.0") or f"@R.0 = and {type.of('i1')} zeroinitializer, zeroinitializer"]
        places = ["@R", *(f"@{i}" for i in range(len(operands)))]
        for i, place in enumerate(places):
            lines.append(
                f"@R.is{i} = call {type.of('i1')} @llvm.is.fpclass.{type.suffix}({type} {place}, i32 {classes})"
            )
            lines.append(f"@R.{'open' if place == places[-1] else i + 1} = or {type.of('i1')} @R.{i}, @R.is{i}")
        return self.add(type, make(f" {flags}".rstrip()), *operands, openness="\n".join(lines))

    def float_arithmetic(self, type: Type) -> Value:
        operation = self.random.choices(
            ("fadd", "fsub", "fmul", "fma", "fmuladd", "contract", "fdiv"), (20, 14, 20, 10, 5, 5, 1)
        )[0]
        a, b = self.modified(type), self.float_operand(type)
        if operation in ("fadd", "fsub", "fmul", "fdiv"):
            return self.flagged(type, lambda flags: f"@R = {operation}{flags} {type} @0, @1", a, b)
        c = self.float_operand(type)
        if operation == "fma":
            return self.flagged(type, lambda flags: call(type, f"fma.{type.suffix}", a, b, c, flags=flags), a, b, c)
        split = f"@R.product = fmul contract {type} @0, @1\n@R = fadd contract {type} @R.product, @2"
        fused = call(type, f"fma.{type.suffix}", a, b, c).replace("@R", "@R.fused")
        bits = type.of(f"i{type.width}")
        differ = [fused, *(f"@R.{i} = bitcast {type} {name} to {bits}" for i, name in enumerate(("@R", "@R.fused")))]
        differ.append(f"@R.open = icmp ne {bits} @R.0, @R.1")
        text = split if operation == "contract" else call(type, f"fmuladd.{type.suffix}", a, b, c)
        return self.add(type, text, a, b, c, on_host=split, openness="\n".join(differ))

    def float_unary(self, type: Type) -> Value:
        name = self.random.choice(
            "fneg fneg fneg fabs fabs copysign canonicalize floor ceil trunc rint round ldexp".split()
        )
        a = self.variable(type) if name in ("fneg", "fabs") else self.modified(type)
        if name == "fneg":
            return self.add(type, f"@R = fneg {type} @0", a)
        if name == "copysign":
            b = self.float_operand(type)
            return self.add(type, call(type, f"copysign.{type.suffix}", a, b), a, b, openness=any_nan(type, "@1"))
        if name == "ldexp" and not type.count:
            power = self.operand(I32)
            return self.add(type, call(type, f"ldexp.{type.suffix}.i32", a, power), a, power)
        if name in ("canonicalize", "ldexp"):
            text = call(type, f"canonicalize.{type.suffix}", a)
            return self.add(type, text, a, on_host=f"@R = fmul {type} @0, {type.splat('1.0')}")
        return self.intrinsic(name, a)

    def float_extreme(self, type: Type) -> Value:
        family = self.random.choice(("num", "num", "num", "imum", "imumnum"))

        def extreme(kind: str, a: Value, b: Value) -> Value:
            bits, mask = type.of(f"i{type.width}"), type.of("i1")
            lines = [f"@R.s{i} = call {mask} @llvm.is.fpclass.{type.suffix}({type} @{i}, i32 1)" for i in (0, 1)]
            lines += [f"@R.b{i} = bitcast {type} @{i} to {bits}" for i in (0, 1)]
            lines += [f"@R.equal = fcmp oeq {type} @0, @1", f"@R.apart = icmp ne {bits} @R.b0, @R.b1"]
            lines += [f"@R.zeros = and {mask} @R.equal, @R.apart", f"@R.signals = or {mask} @R.s0, @R.s1"]
            openness = "\n".join([*lines, f"@R.open = or {mask} @R.zeros, @R.signals"]) if family == "num" else ""
            name = f"{kind}{family}.{type.suffix}"
            return self.flagged(type, lambda flags: call(type, name, a, b, flags=flags), a, b, openness=openness)

        first, second = self.random.sample(("min", "max"), 2)
        value = extreme(first, self.modified(type), self.float_operand(type))
        if self.chance(0.6):
            return value
        return extreme(self.random.choice((first, second, second)), value, self.float_operand(type))

    def to_float(self, type: Type) -> Value:
        if self.chance(0.5):
            source = type.of(self.random.choice(("i32", "i32", "i32", "i16", "i16", "i8", "i8", "i1", "i64")))
            return self.cast(self.random.choice(("sitofp", "uitofp")), self.variable(source), type)
        source = type.of(
            self.random.choice(
                [name for name in ("float", "float", "half", "double") if FLOAT_BITS[name] != type.width]
            )
        )
        return self.cast("fptrunc" if source.width > type.width else "fpext", self.modified(source), type)

    def from_float(self, type: Type) -> Value:
        source, name = type.of(self.pick(FLOATS).scalar), self.random.choice(("fptosi", "fptoui"))
        a = self.modified(source)
        saturated = call(type, f"{name}.sat.{type.suffix}.{source.suffix}", a)
        if self.chance(0.3):
            return self.add(type, saturated, a)
        wide, back = type.of("double"), "sitofp" if name == "fptosi" else "uitofp"
        widened = f"fpext {source} @0 to {wide}" if source != wide else f"freeze {wide} @0"
        lines = [f"@R.wide = {widened}", f"@R.whole = call {wide} @llvm.trunc.{wide.suffix}({wide} @R.wide)"]
        lines += [f"@R.back = {back} {type} @R to {wide}", f"@R.moved = fcmp une {wide} @R.whole, @R.back"]
        most = self.number(type, -1 if name == "fptoui" else (1 << type.width - 1) - 1)
        lines += [f"@R.most = icmp eq {type} @R, {most.text}"]
        lines += [f"@R.open = or {type.of('i1')} @R.moved, @R.most"]
        return self.add(type, f"@R = {name} {source} @0 to {type}", a, on_host=saturated, openness="\n".join(lines))

    def float_compare(self, type: Type) -> Value:
        compared = type.of(self.pick(FLOATS).scalar)
        a = self.modified(compared)
        if self.chance(0.8):
            return self.add(
                type,
                f"@R = fcmp {self.random.choice(FLOAT_PREDICATES)} {compared} @0, @1",
                a,
                self.float_operand(compared),
            )
        text = call(type, f"is.fpclass.{compared.suffix}", a, Value(I32, ""))
        return self.add(type, text.replace("@1", str(self.random.getrandbits(10))), a, openness=any_nan(compared, "@0"))

    # ---- Any type ----

    def select(self, type: Type) -> Value:
        condition = self.variable(type.of("i1") if self.chance(0.5) else I1)
        return self.add(
            type,
            f"@R = select {condition.type} @0, {type} @1, {type} @2",
            condition,
            self.operand(type),
            self.operand(type),
        )

    def bit_cast(self, type: Type) -> Value:
        source = self.pick(
            {each: weight for each, weight in (INTEGERS | FLOATS).items() if each.bits == type.bits and each != type}
        )
        openness = any_nan(source, "@0") if source.is_float else ""
        return self.add(
            type, f"@R = bitcast {source} @0 to {type}", self.variable(source), openness=openness, open_type=source
        )

    def elements(self, type: Type) -> Value:
        if not type.count:
            vector = Type(type.scalar, self.random.choice((2, 2, 4)) if type.width < 32 else 2)
            return self.add(
                type,
                f"@R = extractelement {vector} @0, i32 {self.random.randrange(vector.count)}",
                self.variable(vector),
            )
        if self.chance(0.5):
            text = f"@R = insertelement {type} @0, {type.scalar} @1, i32 {self.random.randrange(type.count)}"
            return self.add(type, text, self.variable(type), self.operand(Type(type.scalar)))
        mask = ", ".join(f"i32 {self.random.randrange(2 * type.count)}" for _ in range(type.count))
        return self.add(
            type,
            f"@R = shufflevector {type} @0, {type} @1, <{type.count} x i32> <{mask}>",
            self.variable(type),
            self.operand(type),
        )

    def combination(self, type: Type) -> str:
        return self.random.choice(("fadd", "fmul", "fsub") if type.is_float else ("add", "xor", "sub", "and"))

    def branch(self, type: Type) -> Value:
        lines = [
            "br i1 @0, label @R.then, label @R.else",
            "@R.then:",
            f"@R.a = {self.combination(type)} {type} @1, @2",
            "br label @R.end",
        ]
        lines += ["@R.else:", "br label @R.end", "@R.end:", f"@R = phi {type} [@R.a, @R.then], [@3, @R.else]"]
        return self.add(
            type, "\n".join(lines), self.variable(I1), self.variable(type), self.operand(type), self.operand(type)
        )

    def loop(self, type: Type) -> Value:
        lines = ["br label @R.start", "@R.start:", "br label @R.loop", "@R.loop:"]
        lines += [
            "@R.turn = phi i32 [0, @R.start], [@R.next, @R.loop]",
            f"@R.old = phi {type} [@0, @R.start], [@R, @R.loop]",
        ]
        lines += [f"@R = {self.combination(type)} {type} @R.old, @1", "@R.next = add i32 @R.turn, 1"]
        lines += [
            f"@R.more = icmp ult i32 @R.next, {self.random.randint(2, 4)}",
            "br i1 @R.more, label @R.loop, label @R.end",
            "@R.end:",
        ]
        return self.add(type, "\n".join(lines), self.variable(type), self.operand(type))

    def address(self, type: Type) -> Value:
        if not self.pointer:
            self.pointer = Value(Type(self.random.choice(("ptr addrspace(1)",) * 5 + ("ptr",))), "%p")
            self.parameters.append(self.pointer)
        count = BUFFER_BYTES * 8 // type.bits
        index = self.number(I32, self.random.randrange(count))
        if self.chance(0.25):
            index = self.binary("and", self.variable(I32), self.number(I32, count - 1))
        return self.add(
            self.pointer.type,
            f"@R = getelementptr inbounds {type}, {self.pointer.type} @0, i32 @1",
            self.pointer,
            index,
        )

    def memory(self, type: Type) -> Value:
        if self.chance(0.6):
            stored = self.random.choice((type, type, I32, I16, I8))
            value, address = self.operand(stored), self.address(stored)
            openness = any_nan(stored, "@0") if stored.is_float else ""
            self.statements.append(
                Statement(
                    None, f"store {stored} @0, {address.type} @1", (value, address), None, openness, stored.of("i1")
                )
            )
        address = self.address(type)
        return self.add(type, f"@R = load {type}, {address.type} @0", address)

    def function(self, name: str) -> Function:
        result = self.shape(self.pick(INTEGERS | FLOATS | {I1: 5}))
        extensions = ("", "", "zeroext", "signext")

        def extension(type: Type) -> str:
            return self.random.choice(extensions) if type in (I1, I8, I16) else ""

        attributes = {each: extension(each.type) for each in self.parameters}
        return without_dead_code(
            Function(
                name,
                tuple(self.parameters),
                tuple(self.statements),
                result,
                {key: text for key, text in attributes.items() if text},
                extension(result.type),
                is_uniform=self.chance(0.2) and self.fits_sgprs(),
                flushes=self.chance(0.1),
            )
        )

    def fits_sgprs(self) -> bool:
        return sum(max(each.type.count, 1) * (1 + (each.type.width > 32)) for each in self.parameters) <= 14


def generate(number: int) -> Function:
    return Generator(number).function(f"f{number}")
