"""The captured transcendental rows hold to the last bit, on every engine."""

import json
import re
import unittest

from harness import Case, needs_manuals
from shared_vectors import rows_of

TRANSCENDENTAL = re.compile(r"V_(S_)?(RCP|RSQ|SQRT|EXP|LOG|SIN|COS)_")


class Lookup(Case):
    def test_a_lookup_is_its_lambda(self):
        for bits in 1, 4, 5, 7:
            table = self.write("table.qc", f"D0.i32 = lookup(S0[{bits - 1} : 0], lambda(i) (i * i - 7))")
            formula = self.write("formula.qc", f"i = 32'I(S0[{bits - 1} : 0]);\nD0.i32 = i * i - 7")
            self.assertEqual(self.records("prove", table, formula)[0]["verdict"], "equivalent")
            for engine in "native", "interp", "z3":
                (record,) = self.records("eval", table, "S0=0x1ed", "--engine", engine)
                self.assertEqual(int(record["out"]["D0"], 16), ((0x1ed % 2 ** bits) ** 2 - 7) % 2 ** 32)

    def test_a_table_is_small_and_constant(self):
        for text, message in (("lookup(S0[8 : 0], lambda(i) (i))", "past the limit of 8"),
                              ("lookup(S0[1 : 0], lambda(i) (S1.i32 + i))", "must be constants")):
            result = self.qcode("eval", self.write("bad.qc", f"D0.i32 = {text}"), status=2)
            self.assertIn(message, result.stderr)


@needs_manuals
class Captures(Case):
    def test_no_row_needs_its_allowance(self):
        rows = [{**row, "ulp": 0} for row in rows_of("cards", "silicon") if TRANSCENDENTAL.match(row["op"])]
        self.assertGreater(len(rows), 300)
        path = self.write("rows.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
        for engine in ("native", "interp", "z3"):
            with self.subTest(engine):
                records = self.records("test", path, "--engine", engine)
                self.assertEqual([record["pass"] for record in records], [True] * len(rows))

    def test_a_formula_is_the_printed_reading_alone(self):
        formula = self.write("formula.qc", "D0.f64 = 1.0 / S0.f64")
        (record,) = self.records("prove", formula, "rdna4:V_RCP_F64", "--assume", "MODE == 0x3f0", status=1)
        self.assertEqual((record["verdict"], record["corrected"]), ("equivalent", "different"))

    def test_two_generations_share_the_unit(self):
        for op in ("V_RCP_F32", "V_SIN_F32", "V_RSQ_F64", "V_EXP_F16"):
            (record,) = self.records("prove", f"rdna3:{op}", f"rdna4:{op}", status=(0, 1))
            self.assertEqual(record["corrected"], "equivalent", op)


if __name__ == "__main__":
    unittest.main()
