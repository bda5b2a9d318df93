"""The matrix products of CDNA2 and CDNA3, with the layouts of test_matrices.py."""

import math
import re
import struct
import unittest
from random import Random

from exact_floats import FORMATS, check_rows, opcodes, random_terms
from harness import SHARED, Case, needs_manuals
from shared_vectors import needs_vectors, rows_of
from test_matrices import captured_row, element_row, layout_row

SMALLEST_NORMAL = {"F16": 2.0**-14, "BF16": 2.0**-126, "F32": 2.0**-126}
FP8_CHANGES = re.compile(r"V_.*_(FP8|BF8)(_|$)")


def later_name(op):
    """A name of CDNA2 as CDNA3 would spell it. The wave holds one operand in 64 lanes, which gives the blocks."""
    result, size, depth, factor, wide = re.fullmatch(r"V_MFMA_(\w+)_(\d+)X\d+X(\d+)([A-Z]+\d+)(_1K)?", op).groups()
    in_lane = {"F64": 1, "F32": 1, "F16": 4, "I8": 4, "BF16": 4 if wide else 2}[factor]
    blocks = 64 * in_lane // (int(size) * int(depth))
    return f"V_MFMA_{result}_{size}X{size}X{depth}{f'_{blocks}B' * (blocks > 1)}_{factor}"


def on(isa, row, op=None):
    return (isa, op or row[1], *row[2:])


def flushed_f32(value):
    """A double holds a product or a sum of two f32 closely enough for this to be the only rounding that shows."""
    if abs(value) >= 2.0**128 - 2.0**103:
        return math.copysign(math.inf, value)
    value = struct.unpack("<f", struct.pack("<f", value))[0]
    return math.copysign(0, value) if abs(value) < SMALLEST_NORMAL["F32"] else value


def cdna2_sum(kind, a, b, c, run):
    """In the host's floats: `run` products are added in pairs, and then to the sum so far."""
    def value(name, code):
        number = float(FORMATS[name].value(code))
        return 0.0 if abs(number) < SMALLEST_NORMAL[name] else number

    total = value("F32", c)
    for first in range(0, len(a), run):
        terms = [flushed_f32(value(kind, x) * value(kind, y)) for x, y in zip(a[first:first + run], b[first:])]
        while len(terms) > 1:
            terms = [flushed_f32(x + y) for x, y in zip(terms[::2], terms[1::2])]
        total = flushed_f32(total + terms[0])
    return 0xFFC00000 if math.isnan(total) else struct.unpack("<I", struct.pack("<f", total))[0]


class Cdna2(Case):
    def test_layouts(self):
        random, names = Random(1), opcodes(self, "core-cdna2", "V_MFMA")
        self.assertEqual(len(names), 27)
        fields = [{"BLGP": 0} if "F64" in op else {} for op in names]
        check_rows(self, [on("core-cdna2", layout_row(random, "cdna4", later_name(op), 64, **given), op)
                          for op, given in zip(names, fields)])

    def test_sums(self):
        random, rows = Random(2), []
        for op, kind, depth, run in (("V_MFMA_F32_16X16X16F16", "F16", 16, 4), ("V_MFMA_F32_16X16X8BF16", "BF16", 8, 2),
                                     ("V_MFMA_F32_16X16X16BF16_1K", "BF16", 16, 4)):
            for _ in range(40):
                a, b, c = random_terms(random, [FORMATS[kind]] * 2, depth, FORMATS["F32"])
                row = element_row("cdna4", later_name(op), 64, a, b, c, cdna2_sum(kind, a, b, c, run))
                rows.append(on("core-cdna2", row, op))
        check_rows(self, rows)


class Cdna3(Case):
    def check_captures(self, isa):
        check_rows(self, [on(isa, captured_row(record)) for record in rows_of("matrix") if record["isa"] == "cdna3"])

    @needs_vectors
    def test_captured_elements(self):
        self.check_captures("core-cdna3")

    @needs_manuals
    def test_the_manual_gives_the_captures_and_differs_from_cdna4_in_all_of_fp8(self):
        self.use_empty_home()
        self.qcode("import", SHARED / "manuals/cdna3.txt", SHARED / "manuals/cdna4.txt")
        self.check_captures("cdna3")
        for isa in "cdna3", "cdna4":
            path = self.folder / f"home/isa/{isa}.isa"
            parts = re.split(r"(?m)^(?=instruction |encoding |end$)", path.read_text())
            kept = [part for part in parts if not part.startswith("instruction ") or FP8_CHANGES.match(part.split()[1])]
            path.write_text("".join(kept))
        records = [record for record in self.records("diff", "cdna3", "cdna4", status=1) if record["a"]]
        self.assertEqual(len(records), 24)
        self.assertEqual([r["a"] for r in records if r.get("corrected", r["verdict"]) != "different"], [])


if __name__ == "__main__":
    unittest.main()
