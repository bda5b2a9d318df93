"""qcode errata on AMD's manuals. With QCODE_EXHAUSTIVE=1, also on the whole of each."""

import os
import unittest

from harness import MANUALS, Case, needs_manuals

# Each is found in the printed text, as often as this, and is gone from the corrected reading.
ERRATA = {
    "rdna3": {("V_CMP_CLASS_F64", "law"): 1, ("V_SUBREV_CO_CI_U32", "law"): 1, ("V_FMAC_DX9_ZERO_F32", "missing-operand"): 1},
    "rdna3.5": {("S_SETREG_B32", "law"): 1},
    "rdna4": {
        ("V_DIV_SCALE_F32", "unwritten-output"): 1,
        ("V_DIV_SCALE_F32", "dead-branch"): 2,
        ("V_DIV_SCALE_F32", "whole-mask"): 1,
        ("V_DIV_FIXUP_F32", "dead-branch"): 1,
        ("V_MED3_NUM_F32", "law"): 1,
        ("V_SIN_F32", "example"): 1,
        ("VGLOBAL", "llvm-field"): 1,
    },
    "cdna4": {("V_MAX_F32", "law"): 1, ("V_MAX_F32", "dead-branch"): 1, ("V_NOP", "llvm-opcode"): 1},
}


@needs_manuals
class Manuals(Case):
    def test_the_checks_find_the_confirmed_errata(self):
        for isa, expected in ERRATA.items():
            filters = [word for op, check in expected for word in ("--op", op, "--check", check)]
            found = self.records("errata", isa, "--alone", "--confidence", "high", *filters, status=1)
            for (op, check), count in expected.items():
                with self.subTest(isa=isa, op=op, check=check):
                    corrected = [f["corrected"] for f in found if (f["op"], f["check"]) == (op, check)]
                    self.assertEqual(corrected, [True] * count)

    def test_every_functional_example_passes_in_the_corrected_reading(self):
        for isa in MANUALS:
            with self.subTest(isa):
                # Status 0 also says that no example was left undecided.
                self.assertEqual(self.records("errata", isa, "--alone", "--corrected", "--check", "example"), [])
                self.assertTrue(self.records("errata", isa, "--alone", "--check", "example", status=1))

    @unittest.skipUnless(os.environ.get("QCODE_EXHAUSTIVE") == "1", "whole manuals are checked only with QCODE_EXHAUSTIVE=1")
    def test_what_is_sure_to_change_a_value_is_corrected(self):
        harmless = ("name-case", "unused-value", "opcode-table", "llvm-field")
        for isa in MANUALS:
            with self.subTest(isa):
                found = self.records("errata", isa, "--confidence", "high", status=1)
                self.assertEqual([f["id"] for f in found if not f["corrected"] and f["check"] not in harmless], [])


if __name__ == "__main__":
    unittest.main()
