"""Float formats and the cards' rules for sums of products, in exact arithmetic: the reference for the corpus."""

import json
import math
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from harness import at_hand


def two_to(power):
    return Fraction(2) ** power


def true_exponent(value):
    value = abs(value)
    guess = value.numerator.bit_length() - value.denominator.bit_length()
    return guess if two_to(guess) <= value else guess - 1


def onto(value, grid, rounding=math.floor):
    return rounding(value / two_to(grid)) * two_to(grid)


class Format(NamedTuple):
    width: int
    places: int
    largest: int  # the code of the largest finite number
    has_infinity: bool = True

    @property
    def bias(self):
        return 2 ** (self.width - self.places - 2) - 1

    @property
    def sign(self):
        return 1 << (self.width - 1)

    def nominal(self, code):
        return max(code % self.sign >> self.places, 1) - self.bias

    @lru_cache(maxsize=None)
    def value(self, code):
        """A Fraction, or a float if it is not finite."""
        size = code % self.sign
        if size > self.largest:
            value = math.inf if size == self.largest + 1 and self.has_infinity else math.nan
        else:
            significand = Fraction(size % 2**self.places, 2**self.places) + (size >> self.places > 0)
            value = significand * two_to(self.nominal(code))
        return -value if code & self.sign else value

    def grid(self, value):
        return max(true_exponent(value), 1 - self.bias) - self.places

    @lru_cache(maxsize=None)
    def code(self, value, saturates=False):
        """Rounds a finite value to nearest even."""
        if value == 0:
            return 0
        grid = self.grid(Fraction(value))
        size = ((grid + self.places + self.bias - 1) << self.places) + round(abs(value) / two_to(grid))
        return min(size, self.largest + (not saturates and self.width >= 8)) | (self.sign if value < 0 else 0)

    def flushed(self, code):
        return code if code % self.sign >> self.places else code & self.sign


FORMATS = {
    "F64": Format(64, 52, 0x7FEFFFFFFFFFFFFF),
    "F32": Format(32, 23, 0x7F7FFFFF),
    "F16": Format(16, 10, 0x7BFF),
    "BF16": Format(16, 7, 0x7F7F),
    "FP8": Format(8, 3, 0x7E, False),
    "BF8": Format(8, 2, 0x7B),
    "FP6": Format(6, 3, 0x1F),
    "BF6": Format(6, 2, 0x1F),
    "FP4": Format(4, 1, 0x7),
}
F32, F16, BF16 = FORMATS["F32"], FORMATS["F16"], FORMATS["BF16"]


def packed(codes, width):
    return sum(code % 2**width << i * width for i, code in enumerate(codes))


def random_code(random, kind, centre, spread):
    """Mostly a number near 2 ** centre, and sometimes a zero, a denormal or an end of the range."""
    sign = random.choice((0, kind.sign))
    if random.random() < 0.1:
        return sign | random.choice((0, 0, 1, 2**kind.places - 1, 2**kind.places))
    field = max(kind.bias + centre + random.randint(-spread, spread), 0)
    fraction = random.choice((0, 2**kind.places - 1, *[random.getrandbits(kind.places)] * 4))
    return sign | min(field << kind.places | fraction, kind.largest)


def random_terms(random, kinds, count, kind):
    """Factors of A and B, and a C, which are near enough to each other to cancel; now and then not finite."""
    centres = [random.choice((0, random.randint(-factor.bias, factor.bias), -factor.bias // 2)) for factor in kinds]
    spread = random.choice((0, 2, 8))
    a, b = ([random_code(random, factor, at, spread) for _ in range(count)] for factor, at in zip(kinds, centres))
    c = random_code(random, kind, sum(centres), random.choice((2, 12, 30)))
    if random.random() < 0.15:
        for codes, factor in zip((a, b, a), (*kinds, kinds[0])):
            if random.random() < 0.5:
                codes[random.randrange(count)] = min(factor.largest + random.choice((1, 1, 1, 2)), factor.sign - 1)
        c = random.choice((c, kind.largest + 1, kind.sign + kind.largest + 1, kind.largest + 2))
    return a, b, c


class Product(NamedTuple):
    value: Fraction
    nominal: int
    negative: bool
    nan_factor: bool


def products(kinds, a, b):
    def one(x, y):
        left, right = kinds[0].value(x), kinds[1].value(y)
        nominal = kinds[0].nominal(x) + kinds[1].nominal(y)
        return Product(left * right, nominal, bool((x ^ y) & kinds[0].sign), left != left or right != right)

    return list(map(one, a, b))


def not_finite_sum(values):
    return sum(value for value in values if isinstance(value, float))


def rdna_special(terms, kind, c, factor_width):
    marked, default = {F32: (0xFFC00A3D, 0xFFC00000), F16: (0xFE3D, 0xFE00), BF16: (0xFFFD, 0xFFC0)}[kind]
    invalid = marked if factor_width == 8 else default
    total = not_finite_sum(term.value for term in terms)
    if any(term.nan_factor for term in terms):
        return marked
    if math.isnan(total):
        return invalid
    if kind.value(c) != kind.value(c):
        return c | 1 << (kind.places - 1)
    total += not_finite_sum([kind.value(c)])
    if math.isnan(total):
        return invalid
    return (kind.largest + 1) | (kind.sign if total < 0 else 0) if total else None


def rdna_result(value, kind, saturates):
    code = F16.code(value, saturates) if kind == F16 else F32.code(value) >> (32 - kind.width)
    size = code % kind.sign if kind == F16 else F32.code(value) % F32.sign
    return code if size else 0


def group(terms, rounding):
    """The grid and the sum of some products."""
    grid = max((term.nominal - 24 for term in terms if term.value), default=-999)
    return grid, sum(onto(term.value, grid, rounding) for term in terms)


def gfx11_step(kinds, a, b, kind, c, saturates=False):
    if kinds[0] == BF16:
        a, b = map(BF16.flushed, a), map(BF16.flushed, b)
    c = c if kind == F16 else kind.flushed(c)
    terms = products(kinds, a, b)
    if (special := rdna_special(terms, kind, c, 16)) is not None:
        return special
    exponents = [true_exponent(value) for value in (kind.value(c), *(term.value for term in terms)) if value]
    if not exponents:
        return 0
    grid = max(group(terms, math.trunc)[0], max(exponents + [-14] * (kind == F16)) - 26)
    total = math.trunc(abs(kind.value(c)) / two_to(grid))
    for term in terms:
        units = math.trunc(abs(term.value) / two_to(grid))
        total += units if term.negative == bool(c & kind.sign) else -units - 1
    value = (-total if c & kind.sign else total) * two_to(grid)
    if kind != F16 and value and abs(onto(value, true_exponent(value) - 23, round)) < two_to(-126):
        return 0
    return rdna_result(value, kind, saturates)


def gfx12_step(kinds, a, b, kind, c, saturates=False):
    terms = products(kinds, a, b)
    if (special := rdna_special(terms, kind, c, kinds[0].width)) is not None:
        return special
    size, lowest, addend = 32 // kinds[0].width, 1 - kind.bias, kind.value(c)
    groups = [group(terms[i : i + size], math.floor) for i in range(0, len(terms), size)]
    grid = max(lowest - 26, true_exponent(addend) - 26 if addend else -999, *(grid for grid, _ in groups))
    addend = 0 if abs(addend) < two_to(grid) and grid > lowest else onto(addend, grid)
    return rdna_result(addend + sum(onto(total, grid) for _, total in groups), kind, saturates)


def cdna_products(terms, width, even_and_odd):
    """The grid and the sum of a step's products. CDNA3 groups the even and the odd ones of 8-bit factors."""
    if width > 8:
        return group(terms, math.trunc)
    grid, total = -999, 0
    for part in (terms[::2], terms[1::2]) if even_and_odd else (terms[i : i + 8] for i in range(0, len(terms), 8)):
        own = group(part, math.trunc)[0]
        grid = max(grid, own)
        kept = sum(onto(term.value, own + (0 if even_and_odd else 11), math.trunc) for term in part)
        total = onto(total, grid) + onto(kept, grid)
    return grid, total


def cdna_step(kinds, a, b, kind, c, saturates=False, power=0, even_and_odd=False):
    terms = products(kinds, a, b)
    huge = [math.inf if term.value > 0 else -math.inf for term in terms if abs(term.value) >= 2**128]
    special = not_finite_sum([kind.value(c), *huge, *(term.value for term in terms)])
    if math.isnan(special):
        return 0 if saturates else 0xFFC00000
    if special:
        return (0x7F800000 - saturates) | (kind.sign if special < 0 else 0)
    grid, total = cdna_products(terms, kinds[0].width, even_and_odd)
    most = max(grid + power + 24, kind.nominal(c))
    addend = 0 if kinds[0].width <= 8 and kind.nominal(c) < most - 25 else onto(kind.value(c), most - 24)
    total = addend + onto(total * two_to(power), most - 32)
    return kind.code(onto(total, max(true_exponent(total), -126) - 31), saturates) if total else 0


def check_rows(case, rows):
    """Runs rows of an ISA, an opcode, inputs, outputs and perhaps masks through the interpreter. All must pass."""
    lines = []
    for isa, op, *parts in rows:
        values = [{name: hex(value) for name, value in part.items()} for part in parts]
        lines.append(json.dumps({"isa": at_hand(isa), "op": op, **dict(zip(("in", "want", "mask"), values))}))
    results = case.records("test", case.write("rows.jsonl", "\n".join(lines)), "--engine", "interp", status=(0, 1))
    failures = [(lines[result["line"] - 1][:600], str(result["out"])[:300]) for result in results if not result["pass"]]
    case.assertTrue(rows)
    case.assertEqual(len(results), len(rows))
    case.assertFalse(failures[:4], f"{len(failures)} of {len(rows)} rows fail")


def opcodes(case, isa, *prefixes):
    return sorted({record["op"] for record in case.records("list", at_hand(isa)) if record["op"].startswith(prefixes)})
