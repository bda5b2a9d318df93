"""The corpus's tables: a folder adds rows to each, and a bad row is reported with its place."""

import unittest

from harness import Case

TOY = "qcode-isa 1\nname {}\nlike rdna4\ninstruction {} VOP1 1\n  code D0.u32 = S0.u32 + {}U\nend\n"


class Tables(Case):
    def annotated(self, line, *options):
        path = self.write("k.s", line + "\n")
        return self.qcode("annotate", path, "--isa", "core-rdna4", *options, status=(0, 1)).stdout

    def test_a_row_gives_another_name(self):
        self.write("mine/t.qc", "@TABLE Aliases\r\n@isa gfx12\r\n\r\nv_my_move v_mov_b32 // a remark\r\n")
        self.assertNotIn("v1 = v2", self.annotated("v_my_move_e32 v1, v2"))
        self.assertIn("v1 = v2", self.annotated("v_my_move_e32 v1, v2", "--corpus", "mine"))

    def test_a_row_for_another_isa_is_left_out(self):
        self.write("mine/t.qc", "@table aliases\n@isa cdna\nV_MY_MOVE V_MOV_B32\n")
        self.assertNotIn("v1 = v2", self.annotated("v_my_move v1, v2", "--corpus", "mine"))

    def test_a_row_wins_over_a_built_in_one(self):
        self.write("mine/t.qc", "@table operands\n@(VOP1|VOP3) V_MOV_B32 S0 D0\n")
        self.assertIn("v2 = v1", self.annotated("v_mov_b32 v1, v2", "--corpus", "mine"))

    def test_a_spelling_pairs_two_names(self):
        a = self.write("a.isa", TOY.format("a", "V_BUMP_U32", 1))
        b = self.write("b.isa", TOY.format("b", "V_STEP_U32", 2))
        self.write("mine/t.qc", "@table spellings\nBUMP STEP\n")
        for options, verdicts in ((), {"added", "removed"}), (("--corpus", "mine"), {"different"}):
            records = self.records("diff", a, b, *options, status=1)
            self.assertEqual({record["verdict"] for record in records}, verdicts)

    def test_bad_rows(self):
        for text, message in (
            ("@table alias\n", "t.qc:1: error: 'alias' is no table; there are: operands"),
            ("@table aliases\n\nV_ONE\n", "t.qc:3: error: expected 'NAME NAME...'"),
            ("@table operands\n* * D0 S9\n", "t.qc:2: error: expected 'FORMAT NAME [OPERAND...]', where 'S9'"),
            ("@table modifiers\n* clamp CLMAP=1\n", "'CLMAP=1' does not fit"),
            ("@table modifiers\n* clamp CLAMP=one\n", "'CLAMP=one' does not fit"),
            ("@table modifiers\n* +(a|b)\n", "'+(a|b)' does not fit"),
            ("@table spellings\nA B C\n", "'C' does not fit"),
            ("@table spellings\n@isa rdna\nA B\n", "t.qc:1: error: the table 'spellings' holds for every ISA"),
            ("@table manuals\nrdna9 abc file:///nowhere\n", "t.qc:2: error: expected 'ISA SHA256 ADDRESS'"),
        ):
            self.write("mine/t.qc", text)
            self.assertIn(message, self.qcode("list", "core-rdna4", "--corpus", "mine", status=2).stderr)

    def test_fmt_keeps_a_table(self):
        text = "@table operands\n@(VOP1|VOP3)   V_MOV_B32 S0 D0\n\n@define\nONE = 1\n"
        self.assertEqual(self.qcode("fmt", self.write("t.qc", text)).stdout, text)


if __name__ == "__main__":
    unittest.main()
