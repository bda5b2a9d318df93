"""qcode fmt."""

import unittest

from harness import Case

UNTIDY = "// halves\nif S0[3:0]==2 then D0={S1[7:0],8'0U} endif"
TIDY = "// halves\nif S0[3 : 0] == 2 then\n    D0 = { S1[7 : 0], 8'0U }\nendif\n"


class Fmt(Case):
    def test_prints_and_leaves_the_file_alone(self):
        path = self.write("a.qc", UNTIDY)
        self.assertEqual(self.qcode("fmt", path).stdout, TIDY)
        self.assertEqual(path.read_text(), UNTIDY)

    def test_check_names_the_first_difference(self):
        self.write("a.qc", UNTIDY)
        result = self.qcode("fmt", "a.qc", "--check", status=1)
        self.assertEqual(result.stdout, "")
        self.assertIn("a.qc:2:8: error: not in the standard layout", result.stderr)

    def test_check_accepts_the_layout_however_it_is_saved(self):
        for text in (TIDY, "\ufeff" + TIDY.replace("\n", "\r\n"), ""):
            result = self.qcode("fmt", self.write("a.qc", text), "--check")
            self.assertEqual(result.stdout + result.stderr, "")

    def test_corpus_sections(self):
        layout = "// top\n\n@define\n@isa  x*\n{}\n@define\n\n@define\n{}"
        self.write("a.qc", layout.format(UNTIDY + "\n\n", UNTIDY))
        self.assertEqual(self.qcode("fmt", "a.qc").stdout, layout.format(TIDY, TIDY))
        self.write("a.qc", layout.format("a = ;\n", "b = ;\n"))
        errors = self.qcode("fmt", "a.qc", status=2).stderr
        self.assertRegex(errors, r"(?s)a\.qc:5:5: error.*a\.qc:10:5: error")

    def test_a_law_is_kept_as_it_is(self):
        layout = "@law x\n@match V_(.*)\nD0.$1  =  1\n\n@define\n{}"
        self.write("a.qc", layout.format(UNTIDY))
        self.assertEqual(self.qcode("fmt", "a.qc").stdout, layout.format(TIDY))

    def test_json(self):
        self.write("a.qc", UNTIDY)
        self.assertEqual(self.records("fmt", "a.qc"), [{"path": "a.qc", "formatted": False, "text": TIDY}])

    def test_bad_input_prints_no_text(self):
        self.write("a.qc", "a = 1;\nb = (a + ;\n")
        result = self.qcode("fmt", "a.qc", status=2)
        self.assertEqual(result.stdout, "")
        self.assertIn("a.qc:2:10: error: expected a value after '+', found ';'\n    b = (a + ;\n", result.stderr)
        self.assertIn("absent.qc", self.qcode("fmt", "absent.qc", status=2).stderr)


if __name__ == "__main__":
    unittest.main()
