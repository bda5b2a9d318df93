"""What `qcode errata` says beyond a finding: its repair, the lines behind its witness, and its convention."""

import json
import shlex
import subprocess
import unittest

from harness import EXHAUSTIVE, MANUALS, Case, needs_manuals
from test_errata import SOP2, Invented, entry

LAW = "@law bent\n@says it bends\n@match V_BEND.*\n"
RIGHT = """// The larger of two, bent.
large = S0.u32 > S1.u32 ? S0.u32 : S1.u32;
small = S0.u32 - S1.u32;
if large == 511U then
    small = ~small
endif;
small = small + 9U;
D0.u32 = small ^ (large >> 3U)"""
# The words that are right, those that are printed, and the edit that undoes that.
SLIPS = (
    ("== 511U", "== 255U", "constant"),
    (">> 3U", ">> 9U", "constant"),
    ("S0.u32 > S1", "S0.u32 < S1", "operator"),
    ("small ^ (", "small + (", "operator"),
    ("= ~small", "= small", "operator"),
    ("S0.u32 - S1.u32", "S0.u32 - S0.u32", "name"),
    ("S0.u32 - S1.u32", "S1.u32 - S0.u32", "exchange"),
    ("^ (large", "^ (small", "name"),
    ("^ (large", "^ (lrge", "name"),
    ("large = S0", "larg = S0", "name"),
    ("3U)", "3U", "punctuation"),
    ("endif;", "endif", "punctuation"),
)


class Witnesses:
    def assert_replays(self, finding):
        """Each `eval` command of a finding prints the outputs that the finding gives for it. Returns their number."""
        witness, count = finding["witness"], 0
        is_correction = finding["check"] == "known" and "out" not in witness
        for command, key in (("command", "want" if is_correction else "out"), ("other_command", "want")):
            if key not in witness or not witness.get(command, "").startswith("qcode eval"):
                continue
            with self.subTest(witness[command][:200]):
                (run,) = self.records(*shlex.split(witness[command])[1:])
                printed = {name: int(value, 16) for name, value in run["out"].items() if name in witness[key]}
                self.assertEqual(printed, {name: int(value, 0) for name, value in witness[key].items()})
            count += 1
        return count


class Repairs(Invented, Witnesses):
    def applied(self, code, patch):
        path = self.write("code", code + "\n")
        subprocess.run(["patch", "--quiet", "--fuzz=0", path], input=patch, text=True, check=True)
        return path.read_text().removesuffix("\n")

    def repaired(self, *parts, options=()):
        """The findings that have a repair. They must agree on it."""
        found = [finding for finding in self.findings(*parts, options=options) if "repair" in finding]
        self.assertEqual(len({finding["repair"] for finding in found}), 1)
        return found[0]

    def test_each_slip_is_undone_on_its_own_line(self):
        other = self.manual(entry("V_BEND VOP2 1", RIGHT), name="other")
        self.write("mine/laws.qc", LAW + RIGHT)
        for right, wrong, kind in SLIPS:
            code = RIGHT.replace(right, wrong)
            with self.subTest(wrong):
                options = ("--corpus", "mine", "--against", other)
                finding = self.repaired(entry("V_BEND VOP2 1", code), options=options)
                self.assertEqual(self.applied(code, finding["repair"]), RIGHT)
                self.assertEqual(finding["edit"], {"kind": kind, "equals_model": False})
                self.assertEqual(finding["line"], RIGHT[: RIGHT.index(right)].count("\n") + 1)
                self.assertEqual(finding["text"], code.split("\n")[finding["line"] - 1].strip())
                self.assert_replays(finding)

    def test_the_core_model_chooses_among_the_names_that_would_pass_the_check(self):
        code = "both = S0.u32 ^ S1.u32;\nD0.u32 = both + %s.u32"
        finding = self.repaired(entry("V_XAD_U32 VOP3 581", code % "third"), entry("V_TOY VOP3 1", "D0 = S0 + S1 + S2"))
        self.assertEqual(finding["check"], "undefined-name")
        self.assertEqual(self.applied(code % "third", finding["repair"]), code % "S2")
        self.assertTrue(finding["edit"]["equals_model"])

    def test_a_law_guides_the_repair_of_a_text_that_could_not_be_held_against_it(self):
        self.write("mine/laws.qc", LAW + RIGHT)
        code = RIGHT.replace("^ (large", "^ (n")
        finding = self.repaired(entry("V_BEND VOP2 1", code), options=("--corpus", "mine"))
        self.assertEqual((finding["check"], self.applied(code, finding["repair"])), ("undefined-name", RIGHT))

    def test_a_line_comes_from_a_relative(self):
        self.write("mine/laws.qc", LAW + RIGHT)
        lines = RIGHT.split("\n")
        for kind, line, wrong in (
            ("added-line", 7, lines[:6] + lines[7:]),
            ("replaced-line", 7, [*lines[:6], "small = (small * small) | large;", lines[7]]),
            ("removed-line", 8, [*lines[:7], "large = small * large;", lines[7]]),
        ):
            with self.subTest(kind):
                code = "\n".join(wrong)
                both = (entry("V_BEND VOP2 1", code), entry("V_BEND_TOO VOP2 2", RIGHT))
                finding = self.repaired(*both, options=("--corpus", "mine"))
                self.assertEqual(self.applied(code, finding["repair"]), RIGHT)
                self.assertEqual((finding["edit"]["kind"], finding["line"]), (kind, line))
                self.assertEqual(finding["edit"].get("from", "").endswith(":V_BEND_TOO"), kind != "removed-line")

    def test_a_repair_passes_every_example(self):
        code = "D0.u32 = S0.u32 + 2U"
        finding = self.repaired(entry("V_TOY VOP1 1", code, "V_TOY(3) => 6\nV_TOY(5) => 10\nV_TOY(2) => 4"))
        self.assertEqual(self.applied(code, finding["repair"]), "D0.u32 = S0.u32 * 2U")

    def test_an_edit_that_only_suits_the_witness_is_no_repair(self):
        self.write("mine/laws.qc", LAW + "D0.u32 = S0.u32 == 0x12345U ? 7U : S0.u32 + 2U")
        finding = self.only("law", entry("V_BEND VOP1 1", "D0.u32 = S0.u32 + 1U"), options=("--corpus", "mine"))
        self.assertNotIn("repair", finding)

    def test_a_law_that_calls_the_instruction_sees_the_edit(self):
        # With its sources exchanged, the text would equal the law's old side, and still break the law.
        self.write("mine/laws.qc", LAW + "D0.u32 = $0(S1.u32, S0.u32)")
        finding = self.only("law", entry("V_BEND VOP2 1", "D0.u32 = S0.u32 - S1.u32"), options=("--corpus", "mine"))
        self.assertNotIn("repair", finding)

    def test_a_name_that_is_like_no_other_gets_no_guess(self):
        for name in ("stride", "src", "tmp"):
            with self.subTest(name):
                code = f"SCC = TTMP[0];\nD0.u32 = S0.u32 * S1.u32 + {name}"
                finding = self.only("undefined-name", entry("S_TOY SOP2 1", code))
                self.assertEqual(("repair" in finding, finding["line"]), (False, 2))

    def test_the_right_copy_is_not_made_like_the_wrong_one(self):
        code = "D0.u32 = S0.u32 %s S1.u32"
        found = self.findings(entry("V_XOR_B32 VOP2 29", code % "^"), entry("V_XOR_B32 VOP3 285", code % "|"))
        repaired = {finding["check"]: (finding["format"], "repair" in finding) for finding in found}
        self.assertEqual(repaired, {"copies": ("VOP2", False), "law": ("VOP3", True)})

    def test_the_terminal_and_the_page_have_the_patch(self):
        self.write("mine/laws.qc", LAW + RIGHT)
        manual = self.manual(entry("V_BEND VOP2 1", RIGHT.replace("511U", "255U")))
        output = self.qcode("errata", manual, "--corpus", "mine", "--html", "errata.html", status=1).stdout
        self.assertIn("line 4: if large == 255U then", output)
        self.assertEqual(self.applied(RIGHT.replace("511U", "255U"), output), RIGHT)
        page = (self.folder / "errata.html").read_text()
        self.assertIn("<mark>+if large == 511U then</mark>", page)


class Lines(Invented, Witnesses):
    CODE = """unrelated = S1.u32 * 3U;
base = S0.u32 & 15U;
if S0.u32 == 1U then
    base = 100U
elsif S0.u32 == 2U then
    base = base * base
elsif S0.u32 == 3U then
    base = 7U
endif;
VCC.u64[laneId] = unrelated == 0U;
D0.u32 = base"""

    def test_without_a_repair_no_single_line_is_blamed(self):
        self.write("mine/laws.qc", LAW + "text_of($0);\nif S0.u32 == 2U then\nD0.u32 = 0x5a5a5a5aU\nendif")
        manual = self.manual(entry("V_BEND VOP3SD 1", self.CODE))
        (finding,) = self.records("errata", manual, "--corpus", "mine", "--html", "errata.html", status=1)
        self.assertEqual([finding[key] for key in ("line", "text", "lines")], [None, None, [2, 3, 5, 6, 11]])
        self.assertEqual((self.folder / "errata.html").read_text().count('<span class="marked"'), 5)
        output = self.qcode("errata", manual, "--corpus", "mine", status=1).stdout
        self.assertIn("depends on lines 2, 3, 5, 6 and 11", output)

    def test_an_output_that_one_side_leaves_alone_is_not_given_for_it(self):
        other = self.manual(entry("V_TOY VOP3SD 1", "D0.u32 = S0.u32;\nVCC.u64[laneId] = S0[9]"), name="other")
        finding = self.only("edition", entry("V_TOY VOP3SD 1", "D0.u32 = S0.u32"), options=("--against", other))
        self.assertIn("VCC is unchanged", finding["message"])
        self.assertEqual(self.assert_replays(finding), 2)


class Conventions(Invented):
    # As release 0.1.0 gave them. They must never be regenerated.
    OLD_IDS = [f"V_WRAP{n}/overflow/97c57f" for n in range(4)]

    def wrapping(self, count):
        return [entry(f"V_WRAP{n} VOP3 {n}", f"D0.u64 = 64'U(S0.u32 * 3U) + {n}ULL") for n in range(count)]

    def test_three_alike_are_one_finding(self):
        self.assertEqual([finding["id"] for finding in self.findings(*self.wrapping(2))], self.OLD_IDS[:2])
        finding = self.only("overflow", *self.wrapping(4))
        self.assertEqual((finding["ids"], finding["ops"]), (self.OLD_IDS, [f"V_WRAP{n}" for n in range(4)]))
        self.assertEqual(self.only("overflow", *self.wrapping(4), options=("--op", "V_WRAP2"))["id"], self.OLD_IDS[2])

    def test_an_output_that_a_generation_adds_is_one_finding(self):
        old = [entry(f"V_TOY{n} VOP3SD {n}", f"D0.u32 = S0.u32 + {n}U") for n in range(3)]
        new = [entry(f"V_TOY{n} VOP3SD {n}", f"D0.u32 = S0.u32 + {n}U;\nVCC.u64[laneId] = S0[{n}]") for n in range(3)]
        finding = self.only("edition", *new, options=("--against", self.manual(*old, name="old")))
        self.assertIn("only this manual writes VCC", finding["message"])

    def test_a_members_page_says_whom_the_message_is_about(self):
        # LLVM has these at 0 to 4.
        numbers = {"S_ADD_CO_U32": 0, "S_SUB_CO_U32": 1, "S_ADD_CO_I32": 2, "S_SUB_CO_I32": 9, "S_ADD_CO_CI_U32": 10}
        isa = self.manual(*(entry(f"{op} SOP2 {number}", None) for op, number in numbers.items()), SOP2,
                          *(f"  opcode {op} {number}\n" for op, number in numbers.items()))
        self.qcode("errata", isa, status=1)
        page = self.qcode("show", f"{isa}:S_ADD_CO_CI_U32").stdout
        self.assertIn("as in S_SUB_CO_I32 and 1 more: its SOP2 opcode is 9", page)

    def test_sure_mistakes_stay_apart(self):
        self.assertEqual(len(self.findings(*(entry(f"V_TOY{n} VOP1 {n}", "D0.u32 = stride") for n in range(3)))), 3)

    def test_baselines_match_what_was_folded(self):
        folded = self.only("overflow", *self.wrapping(4))
        old = "".join(json.dumps({"id": name}) + "\n" for name in self.OLD_IDS)
        for text, new in ((old, ["V_WRAP4"]), (json.dumps(folded), ["V_WRAP4"]), (folded["id"], [])):
            with self.subTest(text):
                options = ("--baseline", self.write("baseline", text))
                self.assertEqual(self.findings(*self.wrapping(4), options=options), [])
                self.assertEqual([finding["op"] for finding in self.findings(*self.wrapping(5), options=options)], new)


@needs_manuals
class Manuals(Case, Witnesses):
    def test_the_confirmed_errata_of_rdna3_get_their_repairs(self):
        expected = {
            "V_CMP_CLASS_F64": (6, "constant"),
            "V_CMPX_CLASS_F64": (6, "constant"),
            "V_SUBREV_CO_CI_U32": (2, "exchange"),
            "S_SETREG_B32": (6, "added-line"),
        }
        filters = [f"--op={op}" for op in expected]
        records = self.records("errata", "rdna3", "--check", "law", "--against", "rdna4", *filters, status=1)
        found = {finding["op"]: finding for finding in records}
        self.assertEqual({op: (f["line"], f["edit"]["kind"]) for op, f in found.items()}, expected)
        self.assertTrue(all(f["edit"]["equals_model"] for f in found.values()))
        hunk = found["V_CMP_CLASS_F64"]["repair"].split("\n")[3:]
        (old,), (new,) = ([line[1:] for line in hunk if line.startswith(mark)] for mark in "-+")
        self.assertEqual(old.replace("1023", "2047"), new)

    def test_a_witness_and_a_correction_are_of_the_same_fault(self):
        records = self.records("errata", "cdna4", "--op=V_MAX_F16", "--op=V_MAX3_F32", status=1)
        found = {(finding["op"], finding["check"]): finding for finding in records}
        for key in ("V_MAX_F16", "edition"), ("V_MAX3_F32", "law"):
            self.assertIn("sign of a zero", found[key]["correction"])
            self.assertIn("-0.0", str(found[key]["witness"]["floats"]))
        self.assertIn("quiet NaNs", found["V_MAX3_F32", "known"]["correction"])

    def test_each_eval_command_gives_the_printed_outputs(self):
        sample = "V_CMPX_EQ_?32 V_COS_F32 V_DIV_*_F32 V_LERP_U8 V_LDEXP_F32 DS_CMPST_B32 DS_PK_ADD_F16".split()
        filters = [] if EXHAUSTIVE else [f"--op={pattern}" for pattern in sample]
        for isa in MANUALS if EXHAUSTIVE else ("cdna4",):
            found = self.records("errata", isa, *filters, status=1)
            self.assertGreater(sum(map(self.assert_replays, found)), 10)


if __name__ == "__main__":
    unittest.main()
