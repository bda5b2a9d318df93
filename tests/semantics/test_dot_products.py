"""Dot products with their modifiers, against exact arithmetic."""

import re
import unittest
from random import Random

from exact_floats import F32, FORMATS, check_rows, gfx11_step, gfx12_step, opcodes, packed, random_terms
from harness import Case


def float_row(random, isa, op):
    kind, *kinds = (FORMATS[name] for name in re.findall(r"_(B?F(?:32|16)|FP8|BF8)", op))
    kinds, width = (kinds * 2)[:2], kinds[0].width
    a, b, c = random_terms(random, kinds, 32 // width, kind)
    saturates = random.random() < 0.3
    inputs = {"S0": packed(a, width), "S1": packed(b, width), "D0" if "ACC" in op else "S2": c}
    inputs.update(MODE=random.getrandbits(10) | saturates << 23, CLAMP=random.getrandbits(1))
    if "ACC" not in op and kind == F32:
        low, high = (random.getrandbits(3) & (7 if width == 16 else 4) for _ in range(2))
        inputs.update(NEG=low, NEG_HI=high)
        for source, codes in enumerate((a, b)):
            codes[0] ^= (low >> source & 1) << 15
            codes[1] ^= (high >> source & 1) << 15
        c = (c % kind.sign if high & 4 else c) ^ (kind.sign if low & 4 else 0)
    want = (gfx12_step if isa == "rdna4" else gfx11_step)(kinds, a, b, kind, c, saturates)
    if kind != F32:
        inputs.update(S2=c << 16, D0=0x1234, OPSEL=12)
        want = want << 16 | 0x1234
    return isa, op, inputs, {"D0": want}


def integer_row(random, isa, op):
    count, accumulates, result, kind, width = re.fullmatch(r"V_DOT(\d)(C?)_([IU])32_(I|U|IU)(\d+)", op).groups()
    count, width, clamp = int(count), int(width), random.getrandbits(1)
    signs = random.getrandbits(2) if kind == "IU" else 3 * (kind == "I")
    a, b = ([random.getrandbits(width) - (signs >> i & 1) * 2 ** (width - 1) for _ in range(count)] for i in (0, 1))
    least = -(2**31) if result == "I" else 0
    c = random.choice((least + random.randrange(9), least + 2**32 - 1 - random.randrange(9)))
    total = c + sum(x * y for x, y in zip(a, b))
    inputs = {"S0": packed(a, width), "S1": packed(b, width), "D0" if accumulates else "S2": c % 2**32, "CLAMP": clamp}
    inputs["NEG"] = signs if kind == "IU" else 0
    return isa, op, inputs, {"D0": (min(max(total, least), least + 2**32 - 1) if clamp else total) % 2**32}


class DotProducts(Case):
    def test_rdna_float_and_all_integer_forms(self):
        random, rows = Random(1), []
        for isa in "rdna3", "rdna3.5", "rdna4", "cdna4":
            for op in opcodes(self, isa, "V_DOT", "V_DUAL_DOT"):
                if re.search("_[IU]32_", op):
                    rows += [integer_row(random, isa, op) for _ in range(16)]
                elif isa != "cdna4":
                    rows += [float_row(random, isa, op) for _ in range(10 if isa == "rdna3.5" else 100)]
        check_rows(self, rows)

    def test_cdna_rounds_to_nearest_and_keeps_denormal_factors_in_any_mode(self):
        rows = []
        for name, one, tiny, kept in ("F16", 0x3C00, 0x0400, 0x3B600000), ("BF16", 0x3F80, 0x3880, 0x38800000):
            for op, addend in (f"V_DOT2_F32_{name}", "S2"), (f"V_DOT2C_F32_{name}", "D0"):
                rows += [
                    ("cdna4", op, {"S0": tiny, "S1": tiny, addend: 0x3F800000, "MODE": 0x3F5}, {"D0": 0x3F800000}),
                    ("cdna4", op, {"S0": 1, "S1": 0x7B00, addend: 1, "MODE": 0}, {"D0": kept}),
                    ("cdna4", op, {"S0": one * 0x10001, "S1": one * 0x10001, addend: 0x3F800000}, {"D0": 0x40400000}),
                ]
        check_rows(self, rows)


if __name__ == "__main__":
    unittest.main()
