"""A baseline that release 0.1.0 wrote still matches its findings.

The manual is invented, and has a mistake for each kind of key that an id is made from. The ids are those that
0.1.0's `qcode errata --json` gave for it. They must never be regenerated.
"""

import json
import unittest

from test_errata import SOP2, Invented, entry

MANUAL = [
    entry("V_SYNTAX VOP1 1", "D0.u32 = (S0.u32 + 1U"),
    entry("V_NAME VOP1 2", "D0.u32 = S0.u32 + step + SOME.FIELD"),
    entry("V_HELPER VOP1 3", "D0.u32 = twirl(S0.u32)"),
    entry("V_LOST VOP1 4", "D9.u32 = S0.u32"),
    entry("V_EARLY VOP1 5", "if S0.u32 > 1U then\nt = 1U;\nD0.u32 = t\nelse\nD0.u32 = t\nendif"),
    entry("V_CASE VOP1 6", "D0.u32 = S0.u32 + 32'U(laneId) + 32'U(LaneId)"),
    entry("V_UNUSED VOP1 7", "half = S0.u32 >> 1U;\nD0.u32 = S0.u32"),
    entry("V_SLICE VOP1 8", "D0.u32 = 32'U(S0.u16[19 : 12])"),
    entry("V_SHIFT VOP1 9", "D0.u32 = S0.u32 >> 32U"),
    entry("V_THIRD VOP2 1", "D0.u32 = S0.u32 * S1.u32 + S2.u32"),
    entry("V_SKIPS VOP2 2", "D0.u32 = S0.u32 * S0.u32"),
    entry("V_MASK VOP3SD 1", "D0.u32 = S0.u32;\nVCC = S0[3]"),
    entry("V_WRAPS VOP3 1", "D0.u64 = 64'U(S0.u32 * 3U)"),
    entry("V_NARROW VOP3 2", "D0.u16 = (S0.u16 + S1.u16) >> 1U"),
    entry("V_DEAD VOP1 10", "D0.u32 = S0.u32 > 9U ? 1U : S0.u32 == 12U ? 2U : 3U"),
    entry("V_GAP VOP1 11", "if S0.u32 < 5U then\nD0.u32 = 1U\nelsif S0.u32 > 5U then\nD0.u32 = 2U\nendif"),
    entry("V_DECLARED VOP1 12", "declare x : 32'U;\nif S0.u32 != 77U then\nx = 1U\nendif;\nD0.u32 = x"),
    entry("V_ONE_PATH VOP1 13", "if S0.u32 != 77U then\nx = 1U\nendif;\nD0.u32 = x"),
    entry("V_SOME_BITS VOP1 14", "x[31 : 16] = S0.u16;\nD0.u32 = x.u32"),
    entry("V_TWO VOP1 15", "D0.u32 = S0.u32 + 1U", "V_TWO(1) => 3"),
    entry("V_COPY VOP1 16", "D0.u32 = S0.u32 + 1U"),
    entry("V_COPY VOP3 400", "D0.u32 = S0.u32 + 2U"),
    entry("V_XOR_B32 VOP2 29", "D0.u32 = S0.u32 | S1.u32"),
    entry("V_CHANGED VOP1 17", "D0.u32 = S0.u32"),
    entry("V_MEASURED VOP1 18", "D0.u32 = S0.u32"),
    entry("V_MENDED VOP1 19", "D0.u32 = S0.u32"),
    entry("V_TWICE_WRONG VOP1 20", "D0.u32 = S0.u32"),
    *(entry(f"{name} SOP2 {number}", None) for name, number in
      (("S_ADD_CO_U32", 0), ("S_SUB_CO_U32", 1), ("S_ADD_CO_I32", 2), ("S_SUB_CO_I32", 9))),
    SOP2.replace("OP 29:23", "OP 28:22") + "  opcode S_ADD_CO_U32 0\n  opcode S_SUB_CO_U32 5\n  opcode S_GONE 7\n",
]
CORRECTIONS = """@correction
@op V_MENDED
@reason It inverts.
@witness S0=0 => D0=0xffffffff
@replaces *
D0.u32 = ~S0.u32
@correction
@op V_TWICE_WRONG
@replaces *
D0.u32 = (S0.u32 >> 32U) + 32'U(S0.u16[19 : 12])
"""
PRINTED = """
SOP2/fields/665976 S_SUB_CO_U32/opcode-table/cbb304 S_ADD_CO_I32/opcode-table/9c98a9 S_SUB_CO_I32/opcode-table/9c98a9
S_GONE/opcode-table/5c7c85 SOP2/llvm-field/b9620a S_SUB_CO_I32/llvm-opcode/3df33a V_SYNTAX/syntax/e3b0c4
V_NAME/undefined-name/7fdb3f V_NAME/undefined-name/d6a992 V_HELPER/undefined-name/a6fb73 V_LOST/undefined-name/db1b6c
V_EARLY/undefined-name/ec2295 V_EARLY/unassigned/ec2295 V_CASE/name-case/759271 V_UNUSED/unused-value/bb208e
V_SLICE/slice-range/5e663e V_SHIFT/shift-range/88f2ff V_THIRD/missing-operand/adfa2b V_SKIPS/unused-operand/3696ad
V_MASK/whole-mask/ea4691 V_WRAPS/overflow/97c57f V_NARROW/promotion/e3b0c4 V_DEAD/dead-branch/e480ad
V_GAP/unwritten-output/cf440f V_DECLARED/unassigned/143134 V_ONE_PATH/unassigned/8dd49d V_SOME_BITS/unassigned/6bf193
V_TWO/example/9b0e2f V_COPY/copies/e3b0c4 V_XOR_B32/law/5099a2 V_CHANGED/edition/e3b0c4 V_MEASURED/measurement/e3b0c4
V_MENDED/known/e3b0c4
""".split()
ONLY_CORRECTED = """
V_TWICE_WRONG/shift-range/cfd63a V_TWICE_WRONG/slice-range/491879
""".split()


class OldBaselines(Invented):
    def errata(self, *options, status):
        self.write("mine/corrections.qc", CORRECTIONS)
        self.write("rows.jsonl", '{"op":"V_MEASURED","in":{"S0":"0x1"},"want":{"D0":"0x2"}}\n')
        other = self.manual(entry("V_CHANGED VOP1 17", "D0.u32 = S0.u32 + 1U"), name="other")
        return self.records("errata", self.manual(*MANUAL), "--corpus", "mine", "--vectors", "rows.jsonl",
                            "--against", other, *options, status=status)

    def test_the_ids_are_those_of_the_first_release(self):
        self.assertCountEqual([finding["id"] for finding in self.errata(status=1)], PRINTED)
        self.assertLessEqual(set(ONLY_CORRECTED), {finding["id"] for finding in self.errata("--corrected", status=1)})

    def test_an_old_baseline_accepts_them_and_no_others(self):
        lines = [json.dumps({"id": name}) + "\n" for name in PRINTED]
        self.assertEqual(self.errata("--baseline", self.write("all", "".join(lines)), status=0), [])
        (new,) = self.errata("--baseline", self.write("most", "".join(lines[1:])), status=1)
        self.assertEqual(new["id"], PRINTED[0])


if __name__ == "__main__":
    unittest.main()
