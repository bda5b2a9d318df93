"""Matrix instructions: layouts against a plain product of small numbers, and rounding against exact arithmetic
and the cards' own results. A layout here maps an element to its lane and item, as the manuals do; the corpus
maps the other way."""

import json
import math
import re
import unittest
from collections import defaultdict
from itertools import product
from operator import mul
from random import Random

from exact_floats import FORMATS, cdna_step, check_rows, gfx11_step, gfx12_step, opcodes, random_terms
from harness import SHARED, Case

SMALL_FORMATS = ("FP8", "BF8", "FP6", "BF6", "FP4")


def width_of(name):
    return int(re.search(r"\d+", name)[0])


def bit(number, index):
    return number >> index & 1


class Product:
    """One run of an instruction, whose operands are filled element by element."""

    def __init__(self, isa, op, lanes, **fields):
        match = re.fullmatch(r"V_([A-Z]+)_(\w+)_(\d+)X\d+X(\d+)(?:_(\d+)B)?_([A-Z0-9]+)(?:_(\w+))?", op)
        self.isa, self.op, self.lanes, self.fields = isa, op, lanes, defaultdict(int, fields)
        self.sparse, self.result = match[1] in ("SWMMAC", "SMFMAC"), match[2]
        self.size, self.depth, self.blocks = int(match[3]), int(match[4]), int(match[5] or 1)
        self.mixed, self.names = match[6] == "F8F6F4", (match[6], match[7] or match[6])
        if self.mixed:
            self.names = SMALL_FORMATS[self.fields["CBSZ"]], SMALL_FORMATS[self.fields["BLGP"]]
        self.inputs, self.outputs = defaultdict(int), defaultdict(int)

    def rdna4_place(self, width, depth, k):
        """The group of 16 lanes and the item."""
        if width == 16:
            return (bit(k, 2), bit(k, 3) * 4 + k % 4) if self.lanes == 32 else (k // 4, k % 4)
        word, item = divmod(k, 32 // width)
        if depth * width == 64:
            return word, item
        return (word // 2, k % (64 // width)) if self.lanes == 32 else (word % 2 * 2 + word // 2, item)

    def factor_places(self, source, block, line, k):
        """Where A[line][k] or B[k][line] is. A sparse A is taken packed."""
        width, depth = width_of(self.names[source]), self.depth // (2 if self.sparse and source == 0 else 1)
        if self.isa.startswith("rdna3"):
            return [(lane, k) for lane in range(line, self.lanes, 16)]
        if self.isa == "rdna4" and self.sparse and source == 1 and depth * width > 128:
            group, item = self.rdna4_place(width, depth // 2, k // 4 * 2)
            return [(line + 16 * group, item * 2 + k % 4)]
        if self.isa == "rdna4":
            group, item = self.rdna4_place(width, depth, k)
            return [(line + 16 * group, item)]
        held = depth // (64 // (self.size * self.blocks))
        if held * width == 256:
            half, k = divmod(k, depth // 2)
            return [(line + self.size * (k // (held // 2)), half * held // 2 + k % (held // 2))]
        return [(line + self.size * (block + self.blocks * (k // held)), k % held)]

    def sum_place(self, block, i, j):
        if self.isa.startswith("rdna3"):
            item, group = divmod(i, self.lanes // 16)
            return j + 16 * group, item if width_of(self.result) == 32 else item * 2 + bit(self.fields["OPSEL"], 2)
        if self.isa == "rdna4":
            return (i // 8 * 16 + j, i % 8) if self.lanes == 32 else (i // 4 % 2 * 32 + i // 8 * 16 + j, i % 4)
        if self.result == "F64" and self.size == 4:
            return 16 * i + 4 * block + j, 0
        height = 1 if self.result == "F64" else 4
        blocks = math.ceil(64 / (self.size**2 / height))
        rows = 64 // blocks // self.size
        item = i % height + height * (i // (height * rows) + self.size // (height * rows) * (block // blocks))
        return j + self.size * (i // height % rows + rows * (block % blocks)), item

    def set_factor(self, source, block, line, k, code):
        width = width_of(self.names[source])
        for lane, item in self.factor_places(source, block, line, k):
            self.inputs[f"S{source}[{lane}]"] |= code % 2**width << item * width

    def set_sum(self, block, i, j, before, after):
        (lane, item), width = self.sum_place(block, i, j), width_of(self.result)
        self.inputs[f"{'D0' if self.sparse else 'S2'}[{lane}]"] |= before % 2**width << item * width
        self.outputs[f"D0[{lane}]"] |= after % 2**width << item * width
        if self.isa.startswith("rdna3") and width == 16:
            for registers in self.inputs, self.outputs:
                registers[f"D0[{lane}]"] |= 0x1234 << (item ^ 1) * 16

    def row(self):
        return self.isa, self.op, {"WAVE": self.lanes, **self.fields, **self.inputs}, self.outputs


def encoded(name, value):
    return FORMATS[name].code(value) if name in FORMATS else value


def is_lopsided(run):
    """gfx11 loses a unit for each term whose sign is not C's, so its sums are exact only if all signs agree."""
    return run.isa.startswith("rdna3") and run.result != "I32"


def random_factor(random, run, source):
    name = run.names[source]
    if name in FORMATS:
        return random.randint(1 if is_lopsided(run) else -2, 2)
    signed = run.isa == "cdna4" or bit(run.fields["NEG"], source)
    return random.getrandbits(width_of(name)) - signed * 2 ** (width_of(name) - 1)


def random_fields(random, isa, op):
    if "F8F6F4" in op:
        return {"CBSZ": random.randrange(5), "BLGP": random.randrange(5), "ABID": 1, "OPSEL": 1, "OPSEL_HI": 2}
    if "SMFMAC" in op:
        return {"CBSZ": random.choice((0, 0, 0, 1)), "ABID": random.randrange(4)}
    if isa == "cdna4":
        size = random.randrange(Product(isa, op, 64).blocks.bit_length())
        return {"CBSZ": size, "ABID": random.randrange(2**size), "BLGP": random.randrange(8)}
    fields = {"OPSEL": random.randrange(4) if "SWMMAC" in op else 4 * (isa != "rdna4") * random.randrange(2)}
    if "_IU" in op:
        return {**fields, "NEG": random.randrange(4), "CLAMP": random.randrange(2)}
    if isa != "rdna4":
        return {**fields, **random.choice(({"NEG": 3, "NEG_HI": 7}, {"NEG": 5, "NEG_HI": 2}, {"NEG": 6, "NEG_HI": 5}))}
    allowed = 7 if op.endswith("16") else 0
    return {**fields, "NEG": random.randrange(8) & allowed, "NEG_HI": random.randrange(8) & allowed}


def lane_read(run, source, lane):
    """The lane that CDNA's broadcast fields read in place of this one."""
    if run.isa != "cdna4" or run.sparse or run.mixed or run.result == "F64":
        return lane
    if source == 0:
        size = run.size << run.fields["CBSZ"]
        return lane // size * size + run.size * run.fields["ABID"] + lane % run.size if run.blocks > 1 else lane
    return (lane, lane % 32, lane % 32 + 32, (lane + 16) % 64, *range(lane % 16, 64, 16))[run.fields["BLGP"]]


def negations(run):
    """The sources that are negated at even k, and at odd k."""
    if run.result == "F64":
        return run.fields["BLGP"], run.fields["BLGP"]
    return (0, 0) if run.result == "I32" else (run.fields["NEG"], run.fields["NEG_HI"])


def fill_factors(random, run, source):
    """Returns the lines of A or B as the product sees them, by block and line."""
    depth, held = run.depth // (2 if run.sparse and source == 0 else 1), {}
    lines = list(product(range(run.blocks), range(run.size)))
    places = {line: [run.factor_places(source, *line, k)[0] for k in range(depth)] for line in lines}
    for line, k in product(lines, range(depth)):
        value = held[places[line][k]] = random_factor(random, run, source)
        run.set_factor(source, *line, k, encoded(run.names[source], value))
    # A sparse product negates B by the factor of A that it meets.
    sources = (source,) if not run.sparse else (0, 1) if source == 0 else ()
    signs = [(-1) ** sum(bit(field, each) for each in sources) for field in negations(run)]
    seen = {
        line: [held[lane_read(run, source, lane), item] * signs[item % 2] for lane, item in places[line]]
        for line in lines
    }
    for (_, line), block in product(lines, range(depth // 32 if run.mixed else 0)):
        power = random.randint(0, 3)
        run.inputs[f"SCALE_{'AB'[source]}[{line + run.size * block}]"] = (127 + power) << 8 * (source + 1)
        seen[0, line][block * 32 : block * 32 + 32] = [x << power for x in seen[0, line][block * 32 : block * 32 + 32]]
    return seen


def expand(random, run, a):
    """Spreads each packed row over random places, and writes their indices."""
    set_bits = 2 * (1 + max(run.factor_places(0, 0, 0, k)[0][1] for k in range(run.depth // 2)))
    choice = run.fields["OPSEL"] if run.isa == "rdna4" else 0 if run.fields["CBSZ"] else run.fields["ABID"]
    for line, values in a.items():
        a[line] = [0] * run.depth
        indices = [index for _ in range(run.depth // 4) for index in sorted(random.sample(range(4), 2))]
        for k, index in enumerate(indices):
            a[line][k // 2 * 4 + index] = values[k]
            lane, item = run.factor_places(0, *line, k)[0]
            run.inputs[f"S2[{lane}]"] |= index << choice % (32 // set_bits) * set_bits + 2 * item


def layout_row(random, isa, op, lanes, **fields):
    run = Product(isa, op, lanes, **{**random_fields(random, isa, op), **fields})
    a, b = fill_factors(random, run, 0), fill_factors(random, run, 1)
    if run.sparse:
        expand(random, run, a)
    for block, i, j in product(range(run.blocks), range(run.size), range(run.size)):
        c = random.randint(1, 9) * (1 if is_lopsided(run) and not run.fields["NEG_HI"] & 4 else random.choice((1, -1)))
        if run.result == "I32":
            c = c if run.fields["CLAMP"] else random.choice((c, c % 2**32 - 2**31))
        addend = abs(c) if bit(run.fields["NEG_HI"], 2) else c
        total = sum(map(mul, a[block, i], b[block, j])) + (-addend if bit(negations(run)[0], 2) else addend)
        run.set_sum(block, i, j, encoded(run.result, c), encoded(run.result, total))
    return run.row()


def element_row(isa, op, lanes, a, b, c, want, **fields):
    """Checks the first element of the result alone."""
    run = Product(isa, op, lanes, **fields)
    for source, codes in enumerate((a, b)):
        for k, code in enumerate(codes):
            run.set_factor(source, 0, 0, k, code)
    run.set_sum(0, 0, 0, c, want)
    return *run.row(), {"D0[0]": 2 ** width_of(run.result) - 1}


def rounding_row(random, isa, op):
    run = Product(isa, op, 64)
    kinds, kind = [FORMATS[name] for name in run.names], FORMATS[run.result]
    step, words = {"rdna3": (gfx11_step, 1), "rdna4": (gfx12_step, 2), "cdna4": (cdna_step, 4)}[isa]
    a, b, c = random_terms(random, kinds, run.depth, kind)
    want, count, saturates = c, words * 32 // kinds[0].width, random.random() < 0.2
    for k in range(0, run.depth, count):
        want = step(kinds, a[k : k + count], b[k : k + count], kind, want, saturates)
    return element_row(isa, op, 64, a, b, c, want, MODE=random.getrandbits(10) | saturates << 23)


def captured_row(record):
    a, b = ([int(code, 16) for code in record["in"][name]] for name in "AB")
    isa, lanes = record["isa"].replace("cdna3", "cdna4"), record["in"]["WAVE"]
    if isa == "rdna4" and lanes == 32:
        a, b = (codes[:4] + codes[8:12] + codes[4:8] + codes[12:] for codes in (a, b))
    return element_row(isa, record["op"], lanes, a, b, int(record["in"]["C"], 16), int(record["want"]["D"], 16))


class Matrices(Case):
    @unittest.skipUnless((SHARED / "vectors").exists(), f"the vectors are not in {SHARED}")
    def test_captured_elements(self):
        lines = (SHARED / "vectors/matrix.jsonl").read_text().splitlines()
        check_rows(self, [captured_row(json.loads(line)) for line in lines])

    def test_rdna_layouts(self):
        random, rows = Random(1), []
        for isa in "rdna3", "rdna4":
            for op in opcodes(self, isa, "V_WMMA", "V_SWMMAC"):
                rows += [layout_row(random, isa, op, lanes) for lanes in (32, 64)]
        check_rows(self, rows)

    def test_cdna_layouts(self):
        random = Random(2)
        rows = [layout_row(random, "cdna4", op, 64) for op in opcodes(self, "cdna4", "V_MFMA", "V_SMFMAC")]
        rows += [layout_row(random, "cdna4", "V_MFMA_F32_16X16X4_F32", 64, BLGP=pattern) for pattern in range(8)]
        op = "V_MFMA_F32_16X16X128_F8F6F4"
        rows += [layout_row(random, "cdna4", op, 64, CBSZ=kind, BLGP=(kind + 2) % 5) for kind in range(5)]
        check_rows(self, rows)

    def test_rounding(self):
        random, rows = Random(3), []
        for isa, op, count in (
            ("rdna3", "V_WMMA_F16_16X16X16_F16", 10),
            ("rdna4", "V_WMMA_F32_16X16X16_BF16", 40),
            ("rdna4", "V_WMMA_F16_16X16X16_F16", 20),
            ("rdna4", "V_WMMA_F32_16X16X16_BF8_FP8", 20),
            ("cdna4", "V_MFMA_F32_16X16X16_F16", 100),
            ("cdna4", "V_MFMA_F32_16X16X16_BF16", 150),
            ("cdna4", "V_MFMA_F32_16X16X32_FP8_BF8", 60),
        ):
            rows += [rounding_row(random, isa, op) for _ in range(count)]
        check_rows(self, rows)

    def test_bits_that_random_sums_seldom_reach(self):
        f16, bf16, fp8 = "V_MFMA_F32_16X16X16_F16", "V_MFMA_F32_16X16X16_BF16", "V_MFMA_F32_16X16X32_FP8_FP8"
        cases = (
            # 1 + 2^-24 is a tie, which 2^-31 breaks and 2^-32 does not.
            ("cdna4", f16, [0x0C00, 0x0100], [0x0C00, 0x0200], 0x3F800000, 0x3F800001),
            ("cdna4", f16, [0x0C00, 0x0100], [0x0C00, 0x0100], 0x3F800000, 0x3F800000),
            # Likewise 2^-150, with 2^-157 and 2^-158.
            ("cdna4", bf16, [0x1A00, 0x1800], [0x1A00, 0x1880], 0, 1),
            ("cdna4", bf16, [0x1A00, 0x1800], [0x1A00, 0x1800], 0, 0),
            # 2.25 * 2^127 is infinite before C is added, and 1.5 * 2^127 is not.
            ("cdna4", bf16, [0x5FC0], [0x5F40], 0xFF000000, 0x7F800000),
            ("cdna4", bf16, [0x5FC0], [0x5F00], 0xFF000000, 0x7E800000),
            # Beside a product of 1, -2^-25 is rounded downward and -2^-26 is dropped.
            ("cdna4", fp8, [0x38], [0x38], 0xB3000000, 0x3F7FFFFF),
            ("cdna4", fp8, [0x38], [0x38], 0xB2800000, 0x3F800000),
            # -2^-149 is rounded downward beside 2^-110, and dropped beside 2^-100.
            ("rdna4", "V_WMMA_F32_16X16X16_BF16", [0x2400], [0x2400], 0x80000001, 0x087FFFFF),
            ("rdna4", "V_WMMA_F32_16X16X16_BF16", [0x2680], [0x2680], 0x80000001, 0x0D800000),
        )
        check_rows(self, [element_row(isa, op, 64, *values) for isa, op, *values in cases])

    def test_fp16_ovfl_saturates_cdna_sums(self):
        cases = (
            ("V_MFMA_I32_16X16X32_I8", 2, 0x7FFFFFFF, 0x80000003),
            ("V_MFMA_F32_16X16X4_F32", 0x5F000000, 0x7F7FFFFF, 0x7F800000),
            ("V_MFMA_F32_16X16X16_BF16", 0x5F00, 0x7F7FFFFF, 0x7F800000),
        )
        rows = []
        for op, factor, largest, overflowed in cases:
            for mode, want in (0, overflowed), (1 << 23, largest):
                rows.append(element_row("cdna4", op, 64, [factor], [factor], largest, want, MODE=mode))
        check_rows(self, rows)

    def test_a_narrow_operand_may_end_the_register_file(self):
        inputs = {"S0[*]": 0x38, "S1_NUMBER": 508, "S1[*]": 0x4, "BLGP": 4}
        check_rows(self, [("cdna4", "V_MFMA_F32_16X16X128_F8F6F4", inputs, {"D0": 0x40800000}, {"D0": 2**32 - 1})])

    def test_scales_apply_only_when_asked_and_may_be_nan(self):
        op, ones = "V_MFMA_F32_16X16X128_F8F6F4", [0x38] * 128
        cases = (0, 255, 0x43000000), (1, 255, 0xFFC00000), (1, 0, 0x03800000), (1, 254, 0x7F800000)
        scales = [({"ABID": on, "SCALE_A[*]": scale, "SCALE_B[*]": 127}, want) for on, scale, want in cases]
        check_rows(self, [element_row("cdna4", op, 64, ones, ones, 0, want, **fields) for fields, want in scales])


if __name__ == "__main__":
    unittest.main()
