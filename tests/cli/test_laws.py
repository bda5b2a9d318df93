"""How a user's law is put together with the texts that it includes."""

import unittest

from test_errata import Invented, entry

HALF = entry("V_HALF VOP1 1", "D0.u32 = S0.u32 >> 1U // The text ends in a comment.")


class Laws(Invented):
    def law(self, text, *entries, status=(0, 1)):
        self.write("mine/laws.qc", "@law mine\n@says it holds\n@match V_QUARTER\n" + text)
        return self.qcode("errata", self.manual(HALF, *entries), "--corpus", "mine", "--check", "law", status=status)

    def quarter(self, count):
        return entry("V_QUARTER VOP1 2", f"D0.u32 = S0.u32 >> {count}U")

    def test_a_text_is_included_in_a_branch_a_loop_and_a_lambda(self):
        for text in ("if 1 then text_of(v_half) endif;\nD0.u32 = D0.u32 >> 1U",
                     "for i in 0 : 1 do text_of( V_HALF ) endfor;\nD0.u32 = D0.u32 >> 1U",
                     "half = lambda(S0) (text_of(v_half); D0.u32);\nD0.u32 = half(half(S0.u32))"):
            with self.subTest(text):
                self.assertEqual(self.law(text, self.quarter(2), status=0).stderr, "")
                self.assertIn("V_QUARTER/law", self.law(text, self.quarter(3), status=1).stdout)

    def test_a_comment_names_no_instruction(self):
        self.law("// Unlike v_absent(S0) and text_of(v_absent).\nD0.u32 = S0.u32 / 4U", self.quarter(3), status=1)

    def test_a_law_that_names_a_missing_instruction_does_not_apply(self):
        for text in ("D0.u32 = v_absent(S0.u32)", "text_of(ds_absent)", "@given s_absent(S0.u32) > 1U\nD0.u32 = 0U"):
            self.assertIn("applies to no instruction", self.law(text, self.quarter(2), status=0).stderr)

    def test_an_error_is_shown_where_the_user_wrote_it(self):
        for text, complaint in (("text_of(v_half);\nD0.u32 = D0.u32 +", "laws.qc:5:"),
                                ("@given S0.u32 <\nD0.u32 = 0U", "laws.qc:4:"),
                                ("D0.u32 = 1U + text_of(v_half)", "laws.qc:4:15: error: each text_of takes"),
                                ("text_of(v_half, 2)", "one instruction's name")):
            self.assertIn(complaint, self.law(text, self.quarter(2), status=2).stderr)


if __name__ == "__main__":
    unittest.main()
