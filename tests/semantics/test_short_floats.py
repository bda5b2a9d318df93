"""Conversions to and from bf16 and the small floats, against exact arithmetic."""

import math
import re
import unittest
from random import Random

from exact_floats import BF16, F32, FORMATS, check_rows, onto, opcodes, packed, random_code, two_to
from harness import Case

DEFAULT_MODE, FP16_OVFL, SDWA = 0x3F0, 1 << 23, 3


def narrowed(source, code, target, mode, power=0, seed=None, isa="cdna4"):
    value, sign = source.value(code), target.sign if code & source.sign else 0
    saturates = bool(mode & FP16_OVFL) or target.width < 8
    if value != value or power == 128:
        return {FORMATS["FP8"]: 0xFF, FORMATS["BF8"]: 0xFE}.get(target, sign | target.largest)
    if isinstance(value, float):
        return sign | target.largest + (not (saturates and isa == "cdna4" and target.width <= 8))
    value = abs(value) / two_to(power)
    if value and seed is not None:
        grid, extra = target.grid(value), 23 - target.places
        value = onto(onto(value, grid - extra) + (seed >> 32 - extra) * two_to(grid - extra), grid)
    return sign | target.code(value, saturates)


def widened(source, code, target, mode=0, power=0):
    value, sign = source.value(code), target.sign if code & source.sign else 0
    if value != value or power == 128:
        return target.sign | target.largest + 1 | 1 << (target.places - 1)
    if abs(value) == math.inf:
        return sign | target.largest + 1
    return sign | target.code(abs(value) * two_to(power), target.width == 16 and bool(mode & FP16_OVFL))


def boundaries(target):
    """As f32 codes: every number of a small format, every tie, and their neighbours."""
    values = [target.value(code) for code in range(target.largest + 1)]
    values.append(2 * values[-1] - values[-2])
    points = values[1:] + [(low + high) / 2 for low, high in zip(values, values[1:])]
    ends = [0, 1, 0x7F7FFFFF, 0x7F800000, 0x7F800001]
    return [F32.code(point) + step for point in points for step in (-1, 0, 1)] + ends


def inserted(old, value, width, place):
    return old & ~((2**width - 1) << width * place) | value << width * place


def next_seed(seed):
    return (seed << 1) % 2**32 ^ (197 if seed >> 31 else 0)


def scaled_row(random, op):
    match = re.fullmatch(r"V_CVT_SCALEF32_(SR_)?(PK_|PK32_|2XPK16_)?(\w+)_(\w+)", op)
    stochastic, many, target, source = match.groups()
    target, source, count = FORMATS[target], FORMATS[source], {None: 1, "PK_": 2}.get(many, 32)
    power = random.choice((-127, 127, 128, *(random.randint(-20, 20) for _ in range(5))))
    mode, old, scale = DEFAULT_MODE | random.choice((0, FP16_OVFL)), random.getrandbits(32), (power + 127) << 23 | 5
    inputs = {"MODE": mode, "D0": old, "OPSEL": 0}
    if source.width < target.width:
        codes = [random.getrandbits(source.width) for _ in range(count)]
        results = [widened(source, code, target, mode, power) for code in codes]
        place = random.randrange(max(32 // (count * source.width), 1))
        inputs.update(S0=packed(codes, source.width) << place * count * source.width, S1=scale, OPSEL=place)
    else:
        codes = [random_code(random, source, power, target.bias + 4) for _ in range(count)]
        codes[0] = codes[0] if random.random() < 0.8 else source.largest + random.randint(1, 2)
        seed, results = random.getrandbits(32), []
        sources = [packed(codes, source.width)] + [seed] * bool(stochastic)
        if many == "2XPK16_" or (many == "PK_" and source == F32 and not stochastic):
            sources = [packed(codes[::2], 32), packed(codes[1::2], 32)]
        inputs.update(zip(("S0", "S1", "S2"), sources + [scale]))
        for code in codes:
            results.append(narrowed(source, code, target, mode, power, seed if stochastic else None))
            seed = next_seed(seed)
    result, width = packed(results, target.width), count * target.width
    if width < 32:
        place = random.randrange(32 // width)
        inputs["OPSEL"] |= place * width // 2
        result = inserted(old, result, width, place)
    return "cdna4", op, inputs, {"D0": result}


class ShortFloats(Case):
    def test_every_byte_decodes(self):
        rows = []
        for name in "FP8", "BF8":
            for code in range(256):
                want, byte = widened(FORMATS[name], code, F32), code % 4
                source = inserted(0x12345678, code, 8, byte)
                rows.append(("rdna4", f"V_CVT_F32_{name}", {"S0": source, "OPSEL": (0, 2, 1, 3)[byte]}, {"D0": want}))
                inputs = {"S0": source, "EXTENSION": SDWA, "SRC0_SEL": byte}
                rows.append(("cdna4", f"V_CVT_F32_{name}", inputs, {"D0": want}))
            for half, codes in enumerate(((0x78, 0x56), (0x34, 0x12))):
                want = {"D0": packed([widened(FORMATS[name], code, F32) for code in codes], 32)}
                for isa, fields in ("rdna4", {"OPSEL": half}), ("cdna4", {"EXTENSION": SDWA, "SRC0_SEL": 4 + half}):
                    rows.append((isa, f"V_CVT_PK_F32_{name}", {"S0": 0x12345678, **fields}, want))
        check_rows(self, rows)

    def test_bytes_round_to_nearest_even_in_any_mode(self):
        random, rows = Random(1), []
        for isa in "rdna4", "cdna4":
            for name in "FP8", "BF8":
                codes = boundaries(FORMATS[name])
                for code in codes[isa == "cdna4" :: 2] + codes[-5:] * 6:
                    mode = DEFAULT_MODE | random.choice((0, FP16_OVFL)) | random.randrange(16)
                    half = random.randrange(2)
                    pair = packed([narrowed(F32, x, FORMATS[name], mode, isa=isa) for x in (code, code ^ F32.sign)], 8)
                    inputs = {"S0": code, "S1": code, "NEG": 2, "D0": 0x12345678, "OPSEL": half * 8, "MODE": mode}
                    rows.append((isa, f"V_CVT_PK_{name}_F32", inputs, {"D0": inserted(0x12345678, pair, 16, half)}))
        check_rows(self, rows)

    def test_bf16_rounds_to_nearest_even(self):
        rows = []
        for high in 0, 1, 0x7F, 0x3F80, 0xBF81, 0x3FFF, 0x7F7F:
            for low in 0, 0x7FFF, 0x8000, 0x8001:
                code = high << 16 | low
                want = 0xFFC1 << 16 | narrowed(F32, code, BF16, 0)
                rows.append(("cdna4", "V_CVT_PK_BF16_F32", {"S0": code, "S1": 0xFF81FFFF, "MODE": 0x3F3}, {"D0": want}))
        check_rows(self, rows)

    def test_stochastic_rounding(self):
        random, rows = Random(2), []
        for isa in "rdna4", "cdna4":
            for op in opcodes(self, isa, "V_CVT_SR_"):
                target = FORMATS[op.split("_")[3]]
                for _ in range(100):
                    code, seed = random_code(random, F32, 0, target.bias + 8), random.getrandbits(32)
                    place, mode = random.randrange(32 // target.width), DEFAULT_MODE | random.choice((0, FP16_OVFL))
                    want = inserted(0x12345678, narrowed(F32, code, target, mode, seed=seed), target.width, place)
                    inputs = {"S0": code, "S1": seed, "D0": 0x12345678, "MODE": mode}
                    inputs["OPSEL"] = place * target.width // 2
                    rows.append((isa, op, inputs, {"D0": want}))
        check_rows(self, rows)

    def test_scaled_conversions(self):
        random = Random(3)
        ops = opcodes(self, "cdna4", "V_CVT_SCALEF32_")
        check_rows(self, [scaled_row(random, op) for op in ops for _ in range(3 if re.search("PK(16|32)", op) else 16)])


if __name__ == "__main__":
    unittest.main()
