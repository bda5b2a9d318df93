"""Intel's vISA: importing pages, the meaning of their dialect, errata, and the diff with an AMD ISA."""

import shlex
import shutil
import unittest

from harness import EXHAUSTIVE, SOURCE, VISA_PAGES, Case, needs_visa
from toy_pages import EVERY_FORM, SAMPLES, each_channel, page


class WithPages(Case):
    def setUp(self):
        super().setUp()
        self.use_empty_home()

    def import_pages(self, *rows):
        shutil.rmtree(self.folder / "pages", ignore_errors=True)
        for row in rows:
            self.write(f"pages/instructions/{row[0]}.md", page(*row))
        self.qcode("import", "pages", "--replace")

    def value(self, op, *inputs, engine="interp"):
        return int(self.records("eval", f"visa:{op}", *inputs, "--engine", engine)[0]["out"]["D0"], 16)

    def findings(self, *options):
        found = self.records("errata", "visa", "-j", 1, *options, status=(0, 1))
        return {(finding["op"].split(".")[0], finding["check"]) for finding in found if finding["confidence"] == "high"}


class Import(WithPages):
    def stored(self):
        return (self.folder / "home/isa/visa.isa").read_text()

    def test_a_page_gives_an_instance_for_each_type(self):
        self.import_pages(*SAMPLES)
        support = {row["op"]: row["support"] for row in self.records("list", "visa")}
        exact = "LENGTH.ud MEAN.ud MEAN.d TWICE.ud TWICE.d TWICE.f TWICE.ub TWICE.hf".split()
        self.assertEqual(support, {"PEEK": "host", **dict.fromkeys(exact, "exact")})
        shown = self.records("show", "visa:mean.D")[0]
        self.assertEqual(shown["description"], "Does something to <src0> in each lane.")
        self.assertEqual([each.get("types") for each in shown["operands"]], [None] + [["ud", "d"]] * 3)
        self.assertIn("MEAN has .ud .d", self.qcode("eval", "visa:MEAN.f", status=2).stderr)
        self.assertIn("is read as MEAN.ud", self.qcode("eval", "visa:MEAN", "--engine", "interp").stderr)

    def test_pages_as_users_save_them_give_the_same_file(self):
        self.import_pages(*SAMPLES)
        clean = self.stored()
        for row in SAMPLES:
            text = page(*row).replace("## Opcode", "## OPCODE\n").replace("\n", "\r\n")
            self.write(f"saved/{row[0]}.MD", b"\xef\xbb\xbf" + text.encode())
        self.write("saved/._TWICE.md", b"\0\5")
        self.qcode("import", "saved/")
        self.assertEqual(*(text.partition("dialect")[2] for text in (self.stored(), clean)))

    def test_a_bad_page_is_named_and_replaces_nothing(self):
        self.import_pages(*SAMPLES)
        before, good = self.stored(), page("OTHER", "dst[0] = 1;")
        for text, cause in [
            (good[: good.index("## Description")], "no heading 'Description'"),
            (good.replace("1;\n```", "1;"), "leaves a block of code open"),
            (good.replace("0x21", "0x2g"), "expected NAME = NUMBER"),
            (good.replace("UD,D", "UD,DD"), "'DD' is not a type"),
            (good.replace("OTHER", "MEAN"), "MEAN is also described by"),
            (good + ">" * 40 + " deep", "limit of 32"),
            (good + "x" * (1 << 20), "1 MiB"),
        ]:
            with self.subTest(cause):
                self.write("pages/instructions/OTHER.md", text)
                self.assertRegex(self.qcode("import", "pages", status=2).stderr, f"OTHER.md.*{cause}")
                self.assertEqual(self.stored(), before)

    def test_a_folder_without_pages_is_refused(self):
        self.assertIn("no Markdown pages", self.qcode("import", self.folder, status=2).stderr)


class Dialect(WithPages):
    def test_every_form_round_trips_and_prose_is_no_code(self):
        self.import_pages(
            ("ALL", EVERY_FORM, "UD"),
            ("WORDS", "It sets x = 1 in time.", "UD"),
            ("BAD", "if (x) {\n y = 1;", "UD"),
            ("DEEP", "x = " + "(" * 600 + "1" + ")" * 600, "UD"),
        )
        checked = {row["op"]: row for row in self.records("check", "visa", status=1)}
        self.assertTrue(checked["ALL.ud"]["roundtrip"])
        self.assertEqual((checked["WORDS.ud"]["status"], checked["WORDS.ud"]["other_blocks"]), ("no-code", ["prose"]))
        self.assertIn("expected '}'", checked["BAD.ud"]["diagnostics"][0]["message"])
        self.assertIn("more than 500 deep", checked["DEEP.ud"]["diagnostics"][0]["message"])

    def test_types_modifiers_and_saturation(self):
        self.import_pages(*SAMPLES)
        for op, inputs, wanted in [
            ("TWICE.ub", "S0=200 D0=0x1100", 0x1190),
            ("TWICE.ub", "S0=200 SAT=1", 255),
            ("TWICE.ud", "S0=3 NEG=1 SAT=1", 0),
            ("TWICE.d", "S0=-3 ABS=1", 6),
            ("TWICE.d.ub", "S0=200", 400),
            ("TWICE.f", "S0=0.75 SAT=1", 0x3F800000),
            ("MEAN.ud", "S0=0xffffffff S1=0xfffffffd", 0xFFFFFFFE),
            ("MEAN.d", "S0=4 S1=2 NEG=1", 3),
            ("MEAN.d", "S0=4 S1=2 D0=9 EXEC=0", 9),
        ]:
            with self.subTest(op=op, inputs=inputs):
                self.assertEqual(self.value(op, *inputs.split()), wanted)

    def test_statements_mean_what_they_do_in_c(self):
        cases = [
            ("UD x = 1; if (src0[i]) { UD x = 2; x++; } dst[i] = x;", 1),
            ("F x = src0[i]; x = x / 2; dst[i] = x * 3;", 7),
            ("dst[i] = (B)(src0[i] * 50) < 0;", 1),
            ("for (k = 0; k < 9; k++) { if (k == src0[i]) break; dst[i] = k; }", 4),
            ("dst[i] = src0[i] < 0x80000000;", 1),
            ("dst[i] = src0[i + 1];", 8),
        ]
        self.import_pages(*((f"T{number}", each_channel(text), "D") for number, (text, _) in enumerate(cases)))
        for number, (text, wanted) in enumerate(cases):
            with self.subTest(text):
                self.assertEqual(self.value(f"T{number}.d", "S0=5", "S0[1]=8"), wanted)

    def test_a_loop_is_unrolled_far_enough_or_has_no_value(self):
        self.import_pages(*SAMPLES, ("SLOW", each_channel("UD n = 0; while (n != src0[i]) n++; dst[i] = n;"), "UD"))
        for engine in ("interp", "native", "z3"):
            self.assertEqual(self.value("LENGTH.ud", "S0=0x80000000", engine=engine), 32)
        self.write("length.qc", "D0.u32 = 32U - leading_zeros(S0.u32)")
        self.qcode("prove", "visa:LENGTH.ud", "length.qc")
        self.assertEqual(self.value("SLOW.ud", "S0=100"), 100)
        self.assertIn("more than 128 times", self.qcode("eval", "visa:SLOW.ud", "S0=200", status=3).stderr)
        self.write("same.qc", "D0.u32 = S0.u32")
        self.qcode("prove", "visa:SLOW.ud", "same.qc", status=3)
        self.qcode("prove", "visa:SLOW.ud", "same.qc", "--assume", "S0.u32 < 8U")

    def test_channels_that_depend_on_each_other_have_no_value(self):
        for code in (
            "UD sum = 0;\n" + each_channel("sum += src0[i]; dst[i] = sum;"),
            each_channel("dst[i + 1] = src0[i];"),
            each_channel("if (src0[i]) break; dst[i] = 1;"),
        ):
            with self.subTest(code):
                self.import_pages(("LINKED", code, "UD"))
                self.qcode("eval", "visa:LINKED.ud", "--engine", "interp", status=3)

    def test_general_checks_find_misprints_in_any_page(self):
        self.import_pages(
            *SAMPLES,
            ("STUCK", each_channel("UD x = src0[i]; while (x) x <<= 1; dst[i] = x;")),
            ("SKIPS", each_channel("dst[i] = src0[i];", "i = 0; i < exec_size; i += 4")),
            ("INDEX", each_channel("dst[j] = src0[i];")),
            ("MASK", each_channel("dst[i] = src0[i] & 7F;")),
            ("FORGETS", each_channel("dst[i] = src0[i] * src0[i];"), "UD", 2),
        )
        checks = ["constant-result", "unwritten-output", "undefined-name", "syntax", "unused-operand"]
        self.assertEqual(self.findings(), set(zip(["STUCK", "SKIPS", "INDEX", "MASK", "FORGETS"], checks)))
        (stuck,) = self.records("errata", "visa", "--op", "stuck", status=1)
        self.assertEqual(stuck["ops"], ["STUCK.ud", "STUCK.d"])


class Porting(WithPages):
    def test_pairs_are_found_whatever_their_names(self):
        self.import_pages(
            ("BACK", each_channel("dst[i] = src0[i] >> (src1[i] & 31);"), "UD", 2),
            ("NEARLY", each_channel("dst[i] = src0[i] == 0xffffffff ? 5 : ~src0[i];"), "UD"),
            ("ALONE", each_channel("dst[i] = src0[i] * 77;"), "UD"),
        )
        rows = {row["a"]: row for row in self.records("diff", "visa", "core-rdna4", "--html", "table.html", status=1)}
        back, nearly = rows["BACK.ud"], rows["NEARLY.ud"]
        self.assertEqual((back["b"], back["verdict"], back["sources"]), ("V_LSHRREV_B32", "equivalent", ["S1", "S0"]))
        self.assertIn("the sources of V_LSHRREV_B32 are S1, S0", back["assumes"])
        self.assertEqual((nearly["b"], nearly["counterexample"]["in"]), ("V_NOT_B32", {"S0": "0xffffffff"}))
        self.assertEqual(rows["ALONE.ud"]["verdict"], "removed")
        self.assertIn("V_LSHRREV_B32(S1, S0)", (self.folder / "table.html").read_text())


@needs_visa
class RealPages(WithPages):
    def setUp(self):
        super().setUp()
        self.assertEqual(self.records("import", VISA_PAGES)[0]["entries"], 127)

    def test_every_block_round_trips_or_is_reported(self):
        checked = self.records("check", "visa", status=1)
        self.assertEqual(len({row["op"].split(".")[0] for row in checked}), 127)
        broken = {row["op"].split(".")[0] for row in checked if not row["roundtrip"] and row["status"] != "no-code"}
        self.assertEqual(broken, {"CMP", "FBL", "LSC_TYPED", "MULH", "PLANE", "WAIT"})
        self.assertLessEqual({(name, "syntax") for name in broken}, self.findings("--check", "syntax"))
        for row in self.records("list", "visa"):
            self.assertIn(row["support"], ["host"] if row["format"] == "HOST" else ["exact", "approximate"], row["op"])

    def test_the_witnesses_of_the_corrections_hold(self):
        lines = (SOURCE / "corpus/corrections/visa.qc").read_text().splitlines()
        for op, *words in (line.split()[1:] for line in lines if line.startswith("@witness")):
            arrow = words.index("=>")
            out = self.records("eval", f"visa:{op}", *words[:arrow], "--engine", "interp")[0]["out"]
            for name, value in (word.split("=") for word in words[arrow + 1:]):
                self.assertEqual(int(out[name], 16), int(value, 0), op)

    def test_the_docs_list_every_high_finding(self):
        found = self.findings() if EXHAUSTIVE else self.findings("--op", "CBIT", "--op", "FBH", "--op", "SUBB")
        self.assertLessEqual({("CBIT", "constant-result"), ("FBH", "law"), ("SUBB", "unwritten-output")}, found)
        listed = (SOURCE / "docs/visa.md").read_text().split("## Misprints")[1]
        for name, _ in found:
            self.assertIn(f"`{name}`", listed)

    def test_a_law_finds_a_misprint_in_an_edited_page(self):
        shutil.copytree(VISA_PAGES / "instructions", self.folder / "edited", copy_function=shutil.copyfile)
        path = self.folder / "edited/XOR.md"
        path.write_text(path.read_text().replace("^", "|"))
        self.qcode("import", "edited")
        self.assertEqual(self.findings("--op", "XOR"), {("XOR", "law")})

    def test_the_porters_table(self):
        rows = self.records("diff", "core-rdna4", "visa", "--op", "BFE.ud,LZD.*,FBL.*,SHL.uw", status=1)
        table = {row["b"]: (row["a"], row["sources"], row["corrected"]) for row in rows}
        self.assertEqual(table["BFE.ud"], ("V_BFE_U32", ["S2", "S1", "S0"], "equivalent"))
        self.assertEqual(table["FBL.ud"], ("V_CTZ_I32_B32", ["S0"], "equivalent"))
        self.assertEqual(table["LZD.ud"], ("V_CLZ_I32_U32", ["S0"], "different"))
        example = next(row for row in rows if row["b"] == "SHL.uw")["corrected_reading"]["counterexample"]
        for command, side in zip(example["commands"], ("a_out", "b_out")):
            self.assertEqual(self.records(*shlex.split(command)[1:])[0]["out"], example[side])


if __name__ == "__main__":
    unittest.main()
