"""qcode errata on invented manuals, each with one mistake of a kind, beside a text that has none."""

import json
import shlex
import unittest

from harness import Case

SOP2 = """encoding SOP2
  field SSRC0 7:0
  field SSRC1 15:8
  field SDST 22:16
  field OP 29:23
  field ENCODING 31:30 = 0b10
"""


def entry(heading, code, example=None):
    def block(key, text):
        return f"  {key}\n" + "".join(f"    {line}\n" for line in text.split("\n")) if text else ""

    return f"instruction {heading}\n  section 7.1\n  page 42\n" + block("code", code) + block("example", example)


class Invented(Case):
    def setUp(self):
        super().setUp()
        self.use_empty_home()

    def manual(self, *parts, name="toy", like="rdna4"):
        return self.write(f"{name}.isa", f"qcode-isa 1\nname {name}\nlike {like}\n{''.join(parts)}end\n")

    def findings(self, *parts, options=(), like="rdna4"):
        return self.records("errata", self.manual(*parts, like=like), *options, status=(0, 1))

    def only(self, check, *parts, **settings):
        (finding,) = self.findings(*parts, **settings)
        self.assertEqual(finding["check"], check)
        return finding

    def replay(self, command):
        return self.records(*shlex.split(command)[1:], status=(0, 1))


class Text(Invented):
    def test_each_mistake_is_found_by_its_check_and_its_mending_is_clean(self):
        # Each text has the mistake and then its mending between the bars.
        cases = (
            ("syntax", "VOP1", "D0.u32 = (S0.u32 + 1U||)|"),
            ("undefined-name", "VOP1", "D0.u32 = S0.u32 + |step|2U|"),
            ("name-case", "VOP1", "D0.u32 = S0.u32 + 32'U(laneId) + 32'U(|LaneId|laneId|)"),
            ("unused-value", "VOP1", "half = S0.u32 >> 1U;\nD0.u32 = |S0.u32|half|"),
            ("slice-range", "VOP1", "D0.u32 = 32'U(S0.u16[|19|15| : 12])"),
            ("shift-range", "VOP1", "D0.u32 = S0.u32 >> |32U|31U|"),
            ("missing-operand", "VOP2", "D0.u32 = S0.u32 * S1.u32 + |S2|D0|.u32"),
            ("unused-operand", "VOP2", "D0.u32 = S0.u32 * |S0|S1|.u32"),
            ("whole-mask", "VOP3SD", "D0.u32 = S0.u32;\n|VCC|VCC.u64[laneId]| = S0[3]"),
            ("overflow", "VOP3", "D0.u64 = |64'U(S0.u32 * 3U)|64'U(S0.u32) * 3ULL|"),
            ("promotion", "VOP3", "D0.u16 = (|S0.u16|32'U(S0.u16)| + |S1.u16|32'U(S1.u16)|) >> 1U"),
            ("dead-branch", "VOP1", "if S0.u32 > 9U then\nD0.u32 = 1U\nelsif S0.u32 == |12U|7U| then\n"
             "D0.u32 = 2U\nelse\nD0.u32 = 3U\nendif"),
            ("dead-branch", "VOP1", "D0.u32 = |2.0 / 64'F(S0.f32) == DENORM.f64|2.0F / S0.f32 == DENORM.f32| ? 1U : 0U"),
            ("unwritten-output", "VOP1", "if S0.u32 < 5U then\nD0.u32 = 1U\n|elsif S0.u32 > 5U then|else|\n"
             "D0.u32 = 2U\nendif"),
            ("unassigned", "VOP1", "|declare x : 32'U|x = 0U|;\nif S0.u32 != 77U then\nx = 1U\nendif;\nD0.u32 = x"),
        )  # fmt: skip
        for check, encoding, text in cases:
            pieces = text.split("|")
            wrong, right = ("".join(p for i, p in enumerate(pieces) if i % 3 in (0, side)) for side in (1, 2))
            with self.subTest(wrong):
                self.only(check, entry(f"V_TOY {encoding} 1", wrong))
                self.assertEqual(self.findings(entry(f"V_TOY {encoding} 1", right)), [])

    def test_a_quotient_that_can_be_tiny_is_no_dead_branch(self):
        code = "D0.u32 = S0.f32 / S1.f32 == DENORM.f32 && S0.u32 == 0x20123456U ? 1U : 0U"
        self.assertEqual(self.findings(entry("V_TOY VOP2 1", code)), [])

    def test_an_unwritten_output_comes_with_its_one_input(self):
        code = "if S0.u32 < 0x12345U then\nD0.u32 = 1U\nelsif S0.u32 > 0x12345U then\nD0.u32 = 2U\nendif"
        finding = self.only("unwritten-output", entry("V_TOY VOP1 1", code))
        self.assertEqual(finding["witness"]["in"], {"S0": "0x00012345"})
        self.assertEqual([finding[key] for key in ("section", "page", "line", "lines")], ["7.1", 42, None, [1, 3]])

    def test_examples(self):
        examples = "V_TOY(0x10) => 8  // even\nv_toy v0, v1\nV_TOY(0x11) => 9"
        finding = self.only("example", entry("V_TOY VOP1 1", "D0.u32 = S0.u32 >> 1U", examples))
        self.assertEqual(finding["witness"]["want"], {"D0": "9"})
        self.assertEqual(self.replay(finding["witness"]["command"])[0]["out"], {"D0": "0x00000008"})

    def test_copies(self):
        first = entry("V_TOY VOP2 1", "D0.u32 = S0.u32 - S1.u32")
        self.assertEqual(self.findings(first, entry("V_TOY VOP3 257", "D0.u32 = ~S1.u32 + S0.u32 + 1U")), [])
        witness = self.only("copies", first, entry("V_TOY VOP3 257", "D0.u32 = S1.u32 - S0.u32"))["witness"]
        self.assertEqual(self.replay(witness["command"])[0]["out"], witness["out"])
        self.assertEqual(self.replay(witness["other_command"])[0]["out"], witness["want"])

    def test_other_manuals(self):
        text = entry("V_TOY VOP1 1", "D0.u32 = S0.u32 * 2U")
        same = self.manual(entry("V_TOY VOP1 9", "D0.u = S0.u << 1U"), name="same", like="rdna3")
        other = self.manual(entry("V_TOY VOP1 9", "D0.u = S0.u << 2U"), name="other", like="rdna3")
        self.only("edition", text, options=("--against", other))
        self.assertEqual(self.findings(text, options=("--against", other, "--against", same)), [])

    def test_measurements(self):
        rows = [{"op": "V_TOY", "in": {"S0": n}, "want": {"D0": want}} for n, want in ((1, 2), (2, 5), (3, 7))]
        rows.append({"isa": "cdna4", "op": "V_TOY", "want": {"D0": 1}})
        vectors = self.write("card.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
        finding = self.only("measurement", entry("V_TOY VOP1 1", "D0.u32 = S0.u32 * 2U"), options=("--vectors", vectors))
        self.assertIn("2 of 3 measurements", finding["message"])


class Laws(Invented):
    def test_built_in_laws(self):
        plain = entry("V_SUB_NC_U32 VOP2 1", "D0.u32 = S0.u32 + ~S1.u32 + 1U")
        sum16 = entry("V_ADD_NC_U16 VOP3 1", "D0.u16 = S1.u16 + S0.u16")
        less = entry("V_CMP_LT_I32 VOPC 1", "D0.u64[laneId] = S1.i32 > S0.i32")
        cases = (
            ("reversed", plain, "V_SUBREV_NC_U32 VOP2 2", "D0.u32 = %s", "~S1.u32 + S0.u32", "-S0.u32 + S1.u32"),
            ("cmpx", less, "V_CMPX_LT_I32 VOPC 2", "EXEC.u64[laneId] = S1.i32 %s S0.i32", ">=", ">"),
            ("packed", sum16, "V_PK_ADD_U16 VOP3P 2", "D0.u32 = S0.u32 + S1.u32%s", "",
             " - ((32'U(S0.u16) + 32'U(S1.u16)) & 0x10000U)"),
            ("atomic", "", "GLOBAL_ATOMIC_OR_B32 VGLOBAL 2",
             "old = MEM[ADDR].b32;\nMEM[ADDR].b32 = DATA.b32 %s old;\nRETURN_DATA.b32 = old", "^", "|"),
            ("rounding", "", "V_FLOOR_F16 VOP1 2", "D0.f16 = %s(S0.f16)", "trunc", "floor"),
        )  # fmt: skip
        for law, context, heading, code, wrong, right in cases:
            with self.subTest(law):
                finding = self.only("law", context, entry(heading, code % wrong))
                self.assertEqual(finding["witness"]["law"], law)
                (run,) = self.replay(finding["witness"]["command"])
                self.assertLessEqual(finding["witness"]["out"].items(), run["out"].items())
                self.assertEqual(self.findings(context, entry(heading, code % right)), [])

    def test_a_law_of_the_users(self):
        law = "@law twice\n@says it doubles\n@match V_TWICE_(U..)\n@given S0.$1 < 100U\nD0.$1 = S0.$1 * 2U\n"
        self.write("mine/laws.qc", law)
        options = ("--corpus", "mine")
        self.assertEqual(self.findings(entry("V_TWICE_U32 VOP1 1", "D0.u32 = (S0.u32 & 127U) << 1U"), options=options), [])
        finding = self.only("law", entry("V_TWICE_U32 VOP1 1", "D0.u32 = (S0.u32 & 63U) << 1U"), options=options)
        self.assertIn(int(finding["witness"]["in"]["S0"], 16), range(64, 100))

    def test_a_faulty_law_is_refused(self):
        manual = self.manual(entry("V_TOY VOP1 1", "D0.u32 = S0.u32"))
        for law, complaint in (
            ("@law a\nD0.u32 = S0.u32", "@says"),
            ("@law a\n@says b\n@match V_(\nD0.u32 = S0.u32", "regular expression"),
            ("@law a\n@says b\n@confidence total\nD0.u32 = S0.u32", "@confidence"),
            ("@law a\n@says b\nD0.u32 = S0.u32 +", "laws.qc:3"),
        ):
            self.write("mine/laws.qc", law)
            self.assertIn(complaint, self.qcode("errata", manual, "--corpus", "mine", status=2).stderr)


class Encodings(Invented):
    # LLVM has these at 0 to 3 for RDNA4.
    NAMES = ("S_ADD_CO_U32", "S_SUB_CO_U32", "S_ADD_CO_I32", "S_SUB_CO_I32")

    def messages(self, table=SOP2, headings=range(4), rows=range(4)):
        entries = [entry(f"{name} SOP2 {number}", None) for name, number in zip(self.NAMES, headings)]
        table += "".join(f"  opcode {name} {number}\n" for name, number in zip(self.NAMES, rows))
        return [f"{finding['check']}: {finding['message']}" for finding in self.findings(*entries, table)]

    def test_right_tables_are_clean(self):
        self.assertEqual(self.messages(), [])

    def test_a_row_against_its_heading(self):
        self.assertEqual(self.messages(rows=(0, 1, 2, 9)), ["opcode-table: its heading has opcode 3, but the SOP2 table has 9"])

    def test_a_number_against_llvm(self):
        self.assertEqual(
            self.messages(headings=(0, 1, 2, 9), rows=(0, 1, 2, 9)),
            ["llvm-opcode: its SOP2 opcode is 9 in the manual, but 3 in LLVM"],
        )

    def test_a_misplaced_field(self):
        self.assertEqual(
            self.messages(SOP2.replace("OP 29:23", "OP 28:22")),
            [
                "fields: the fields SDST [22:16] and OP [28:22] overlap",
                "llvm-field: the field OP is [28:22] in the manual, but [29:23] in LLVM",
            ],
        )


class Reporting(Invented):
    FIRST = entry("V_ONE VOP1 1", "D0.u32 = S0.u32 + one")
    SECOND = entry("V_TWO VOP1 2", "D0.u32 = S0.u32 + 1U", "V_TWO(1) => 3")

    def test_ids_do_not_depend_on_lines_order_or_jobs(self):
        before = self.findings(self.FIRST, self.SECOND, options=("-j", "1"))
        self.assertEqual(self.findings(self.FIRST, self.SECOND, options=("-j", "3", "--no-cache")), before)
        moved = self.findings(self.SECOND, self.FIRST.replace("    D0", "    // A remark.\n    D0"))
        self.assertEqual([finding["id"] for finding in reversed(moved)], [finding["id"] for finding in before])

    def test_a_baseline_lets_only_new_findings_fail(self):
        (old,) = self.findings(self.FIRST)
        for text in (json.dumps(old), f"\ufeff# Known.\r\n\r\n{old['id'].lower()}\r\n"):
            baseline = self.write("baseline", text)
            self.qcode("errata", self.manual(self.FIRST), "--baseline", baseline)
            new = self.records("errata", self.manual(self.FIRST, self.SECOND), "--baseline", baseline, status=1)
            self.assertEqual([finding["op"] for finding in new], ["V_TWO"])

    def test_corrections(self):
        right = entry("V_THREE VOP1 3", "D0.u32 = S0.u32")
        manual = self.manual(self.SECOND, right)
        self.write(
            "mine/c.qc",
            "@correction\n@op V_TWO\n@reason One short.\n@evidence prose\n@witness S0=1 => D0=3\n@replaces *\n"
            "D0.u32 = S0.u32 + 2U\n"
            "@correction\n@op V_THREE\n@reason It inverts.\n@evidence measured: a card\n@witness S0=-1 => D0=0\n"
            "@replaces *\nD0.u32 = ~S0.u32\n",
        )
        found = self.records("errata", manual, "--corpus", "mine", status=1)
        self.assertEqual([(f["op"], f["check"], f["corrected"]) for f in found], [("V_TWO", "example", True), ("V_THREE", "known", True)])
        self.assertEqual(found[0]["correction"], "One short.")
        self.assertEqual(self.records("errata", manual, "--corpus", "mine", "--corrected"), [])

    def test_the_terminal_has_the_evidence_and_no_escapes(self):
        output = self.qcode("errata", self.manual(self.FIRST.replace("one", "one // \x1b[2J"), self.SECOND), status=1).stdout
        for part in ("section 7.1, page 42, line 1", "expected  D0=3", "$ qcode eval", "not corrected", "2 high"):
            self.assertIn(part, output)
        self.assertNotIn("\x1b", output)

    def test_bad_usage(self):
        manual = self.manual(self.FIRST)
        self.write("baseline", "V_ONE/a/b\n{\n")
        for options, complaint in (
            (("--op", "V_NONE"), "matches no instruction"),
            (("--check", "typo"), "dead-branch"),
            (("--confidence", "sure"), "low, medium or high"),
            (("--baseline", "baseline"), "baseline:2"),
            (("--vectors", "absent"), "absent"),
            (("--alone", "--against", manual), "contradict"),
        ):
            self.assertIn(complaint, self.qcode("errata", manual, *options, status=2).stderr)


if __name__ == "__main__":
    unittest.main()
