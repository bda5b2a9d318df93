"""A seeded generator of kernels in the C of tests/kernels/portable.h.

A kernel loads variables of every type, changes them by random expressions, branches, loops and a private array, and
stores them all. Nothing in it is undefined, and no result depends on the bits of a NaN.
"""

import random

INTEGERS = ["u8", "i8", "u16", "i16", "u32", "i32", "u64", "i64"]
FLOATS = ["f16", "f32", "f64"]
TYPES = INTEGERS + FLOATS
SUFFIX = {"f16": "f16", "f32": "f", "f64": ""}
VARIABLES = [(kind, f"{kind}_{number}") for kind in TYPES for number in range(2)]
OUTPUT_BYTES = 8 * len(VARIABLES)


def helpers():
    lines = []
    for kind in INTEGERS:
        unsafe = "b == 0" + (" || b == -1" if kind[0] == "i" else "")
        lines += [f"HELPER {kind} divide_{kind}({kind} a, {kind} b) {{ return {unsafe} ? a : a / b; }}",
                  f"HELPER {kind} modulo_{kind}({kind} a, {kind} b) {{ return {unsafe} ? a : a % b; }}"]
        limit = f"0x1p{int(kind[1:]) - 1}"
        lines += [f"HELPER {kind} {kind}_of_{source}({source} x) {{ return (f64)x < {limit} && "
                  f"(f64)x > {'-' + limit if kind[0] == 'i' else -1} ? ({kind})x : 1; }}" for source in FLOATS]
    for kind in FLOATS:
        word = "u" + kind[1:]
        lines += [f"HELPER {word} bits_{kind}({kind} x) {{ return x != x ? 1 : BITS({word}, x); }}",
                  f"HELPER {kind} make_{kind}({word} x) {{ return BITS({kind}, x); }}"]
        lines += [f"HELPER {kind} {name}_{kind}({kind} a, {kind} b) {{ return a != a || b != b ? 2 : "
                  f"__builtin_f{name}{SUFFIX[kind]}(a, b) + ({kind})0; }}" for name in ("min", "max")]
    return "\n".join(lines) + "\n"


class Writer:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.choice = self.random.choice
        self.types = self.random.sample(INTEGERS, 3) + self.random.sample(FLOATS, self.random.randrange(3)) + ["u32"]

    def leaf(self, kind):
        chance = self.random.random()
        if chance < 0.7:
            return f"{kind}_{self.random.randrange(2)}"
        if chance < 0.8:  # the same in every lane
            return f"({kind})((GLOBAL const {'i16' if kind in FLOATS else kind} *)in)[{self.random.randrange(16)}]"
        if kind in FLOATS:
            return f"({kind}){self.choice([0.0, 0.5, 1.0, -1.0, 2.0, -4.0, 0.1, 1e-7, 3e4, self.random.uniform(-9, 9)])}"
        value = self.choice([0, 1, 7, 64, 255, 65535, -1, -16, 1 << 31, self.random.getrandbits(64)])
        return f"({kind}){value % 2**64}UL"

    def condition(self, depth):
        kind = self.choice(self.types)
        test = f"{self.value(kind, depth)} {self.choice(['<', '<=', '==', '!=', '>', '>='])} {self.value(kind, depth)}"
        return self.choice([f"({test})", f"({test})", f"!({test})", f"({test} || u32_0 % 3 == 0)"])

    def conversion(self, kind, depth):
        source = self.choice(self.types)
        value = self.value(source, depth)
        if kind in INTEGERS and source in FLOATS:
            return self.choice([f"{kind}_of_{source}({value})", f"bits_{source}({value})"])
        return value

    def integer_forms(self, kind):
        width = int(kind[1:])
        word = "u64" if width == 64 else "u32"
        return [f"({word})@ {operator} ({word})@" for operator in "++--**&|^"] + [
            f"({word})@ << (@ & {width - 1})", f"@ >> (@ & {width - 1})", f"@ >> {self.random.randrange(width)}", "~@",
            f"divide_{kind}(@, @)", f"modulo_{kind}(@, @)", "__builtin_popcountl(@)", "__builtin_clzl(@ | 1)",
            "__builtin_elementwise_min(@, @)", "__builtin_elementwise_max(@, @)", "__builtin_elementwise_add_sat(@, @)",
            "__builtin_elementwise_sub_sat(@, @)", f"__builtin_rotateleft{width}(@, @)",
            f"__builtin_bitreverse{width}(@)", "(u64)@ * (u64)@ >> 32", "table[@ & 7]"]

    @staticmethod
    def float_forms(kind):
        calls = ["fma#(@, @, @)", "fma#(@, @, @)", "fabs#(@)", "sqrt#(@)", "floor#(@)", "trunc#(@)", "rint#(@)"]
        # LLVM 22 compiles 0 - x as -x for AMD GPUs, which has the wrong sign for x = 0. Adding a zero
        # that the compiler cannot see hides that.
        subtract = f"@ - @ + ({kind})(n >> 31)"
        return ["@ + @", "@ + @", subtract, subtract, "@ * @", "@ * @", "@ / @", "-@", f"min_{kind}(@, @)",
                f"max_{kind}(@, @)"] + ["__builtin_" + call.replace("#", SUFFIX[kind]) for call in calls]

    def value(self, kind, depth):
        chance = self.random.random()
        if depth == 0 or chance < 0.1:
            return self.leaf(kind)
        if chance < 0.25:
            return f"({kind})({self.conversion(kind, depth - 1)})"
        if chance < 0.35:
            form = f"{self.condition(depth - 1)} ? @ : @"
        else:
            form = self.choice(self.float_forms(kind) if kind in FLOATS else self.integer_forms(kind))
        first, *rest = form.split("@")
        return f"({kind})({first}{''.join(self.value(kind, depth - 1) + part for part in rest)})"

    def statement(self, depth):
        chance, kind = self.random.random(), self.choice(self.types)
        if depth and chance < 0.15:
            return f"if ({self.condition(1)}) {{\n{self.block(depth - 1, 2)}}} else {{\n{self.block(depth - 1, 1)}}}\n"
        if depth and chance < 0.25:
            return (f"for (u32 k = {self.value('u32', 1)} % 5; k; k--) {{\n{self.block(depth - 1, 2)}"
                    f"if ({self.condition(0)}) break;\n}}\n")
        if chance < 0.32:
            return f"table[{self.value('u32', 1)} & 7] = {self.value('u32', 2)};\n"
        return f"{kind}_{self.random.randrange(2)} = {self.value(kind, 3)};\n"

    def block(self, depth, count):
        return "".join(self.statement(depth) for _ in range(count))


def kernel(seed):
    writer = Writer(seed)
    used = [(at, kind, name) for at, (kind, name) in enumerate(VARIABLES) if kind in writer.types]
    text = f"// case: out={OUTPUT_BYTES} reads=16384 n=80 groups=1\nKERNEL(random_{seed}, u64, u64) {{\n"
    text += "u32 i = global_id(0), table[8] = {1, 2, 3, i, 5, 6, 7, n};\n"
    for at, kind, name in used:
        word = f"in[i * {len(VARIABLES)} + {at}]"
        tame = f"({kind})(i16){word} / ({kind})64"
        text += f"{kind} {name} = {word if kind in INTEGERS else tame if at % 2 else f'make_{kind}({word})'};\n"
    text += writer.block(2, 8)
    for at, kind, name in used:
        text += f"out[i * {len(VARIABLES)} + {at}] = {name if kind in INTEGERS else f'bits_{kind}({name})'};\n"
    return text + "}\n"


def source(seeds):
    return helpers() + "".join(map(kernel, seeds))
