"""The causes of a diff's differences, its summary, and what its labels and counterexamples claim."""

import re
import shlex
import sys
import unittest

from harness import BUILD, EXHAUSTIVE, Case, at_hand, needs_manuals
from kernel_suite import allow_loading_library

FACTORS = "64'U(x) * 64'U(S1.u32) == 0x7fffffd9d9a076e1ULL && x > 1U && S1.u32 > 1U"
HELPERS = {  # in the old ISA, and in the new one
    "scaled": ("x * 2U", "x * 3U"),
    "trimmed": ("x == 0x12345U ? 0U : x", "x"),
    "doubled": ("x * 2U", "(x | 1U) + (x & ~1U) + (x & 1U) * 2U - 1U"),
    "outer": ("inner(x) + 1U", "x"),
    "inner": ("x * 5U", "x * 7U"),
    "hard": (f"{FACTORS} ? 0U : x", "x"),
}
TEXTS = {  # likewise, and the causes. One text stands for both
    "V_HELPER": ("D0.u32 = scaled(S0.u32)", None, ["scaled"]),
    "V_HIDDEN": ("D0.u32 = scaled(S0.u32) + trimmed(S1.u32)", None, ["scaled", "trimmed"]),
    "V_RESPELT": ("D0.u32 = scaled(doubled(S0.u32))", None, ["scaled"]),
    "V_MASKED": ("D0.u32 = scaled(trimmed(S0.u32 & 0xffU))", None, ["scaled"]),
    "V_NESTED": ("D0.u32 = outer(S0.u32)", None, ["outer"]),
    "V_REWORDED": ("D0.u32 = scaled(S0.u32) + S0.u32",
                   "D0.u32 = (scaled(S0.u32) ^ S0.u32) + (scaled(S0.u32) & S0.u32) * 2U", ["scaled"]),
    "V_BOTH": ("D0.u32 = scaled(S0.u32)", "D0.u32 = S0.u32 == 0xabcdefU ? 1U : scaled(S0.u32)", ["scaled", "text"]),
    "V_WAVE64": ("D0.u32 = scaled(S0.u32)", "D0.u32 = laneId == 40 ? 1U : scaled(S0.u32)", ["scaled", "text"]),
    "V_CARRY": ("D0.u32 = scaled(S0.u32)", "D0.u32 = scaled(S0.u32); VCC[laneId] = S0[0]", ["extra-VCC", "scaled"]),
    "V_TURNED": ("D0.u32 = scaled(S0.u32) - S1.u32", "D0.u32 = scaled(S1.u32) - S0.u32",
                 ["exchanged-sources", "scaled"]),
    "V_PAYLOAD": ("D0.f32 = S0.f32 + S1.f32", "D0.f32 = S1.f32 + S0.f32", ["text-nan"]),
}
SAMPLE = ("V_MAX?(_NUM)_F16,V_CMPX_LT_F32,V_CVT_F16_F32,DS_CMPST?(ORE)_B32,DS_@(STORE|WRITE)_B32,S_GETREG_B32,"
          "@(BUFFER|FLAT)_LOAD_@(B32|DWORD),TBUFFER_LOAD_FORMAT_X,DS_PK_ADD_F16,V_CVT_F32_FP8")
CHOSEN = () if EXHAUSTIVE else ("--op", SAMPLE)


class Toys(Case):
    def setUp(self):
        super().setUp()
        self.use_empty_home()
        for side, isa in enumerate(("old", "new")):
            helpers = ";\n".join(f"{name} = lambda(x) ({bodies[side]})" for name, bodies in HELPERS.items())
            self.write(f"corpus/{isa}.qc", f"@define\n@isa {isa}\n{helpers}\n")

    def toys(self, texts):
        for side, isa in enumerate(("old", "new")):
            entries = (f"instruction {op} VOP2 {i}\n  code {row[side] or row[0]}\n"
                       for i, (op, row) in enumerate(texts.items()))
            self.write(f"{isa}.isa", f"qcode-isa 1\nname {isa}\nlike rdna4\n{''.join(entries)}end\n")

    def diff(self, *options, isas=("old.isa", "new.isa"), status=1):
        return self.qcode("diff", *isas, "--corpus", "corpus", *options, status=status)

    def causes(self, *options, isas=("old.isa", "new.isa")):
        return {record["a"]: record for record in self.records("diff", *isas, "--corpus", "corpus", *options, status=1)}

    def test_each_pair_has_all_its_causes_and_no_others_in_either_direction(self):
        self.toys(TEXTS)
        for isas in (("old.isa", "new.isa"), ("new.isa", "old.isa")):
            found = {op: (sorted(record["causes"]), record["causes_complete"])
                     for op, record in self.causes(isas=isas).items()}
            self.assertEqual(found, {op: (row[2], True) for op, row in TEXTS.items()})

    def test_a_helper_that_only_suits_one_sides_text_is_no_cause(self):
        self.toys({"V_SPELT": ("D0.u32 = trimmed(S0.u32 & 0xffU)", "D0.u32 = trimmed(S0.u32)"),
                   "V_TURNED": ("D0.u32 = trimmed(S0.u32)", "D0.u32 = trimmed(S0.u32 & 0xffU)")})
        forth, back = self.causes(), self.causes(isas=("new.isa", "old.isa"))
        self.assertEqual([record["causes"] for record in (*forth.values(), *back.values())], [["text"]] * 4)

    def test_each_of_several_causes_has_a_counterexample(self):
        self.toys({"V_HIDDEN": TEXTS["V_HIDDEN"]})
        scaled, trimmed = (cause["counterexample"] for cause in self.causes()["V_HIDDEN"]["cause_details"])
        self.assertEqual((list(scaled["in"]), trimmed["in"]), (["S0"], {"S1": "0x00012345"}))
        self.assertEqual((trimmed["a_out"], trimmed["b_out"]), ({"D0": "0x00000000"}, {"D0": "0x00012345"}))
        listed = self.diff("--cause", "trimmed").stdout
        self.assertIn("V_HIDDEN (scaled, trimmed): S1=0x00012345 gives D0 = 0x00000000 against 0x00012345", listed)

    def test_ordinary_causes_come_first(self):
        self.toys({"V_HIDDEN": TEXTS["V_HIDDEN"]})
        details = self.causes()["V_HIDDEN"]["cause_details"]
        self.assertEqual([(cause["name"], cause["ordinary"]) for cause in details],
                         [("scaled", True), ("trimmed", False)])
        self.assertRegex(self.diff().stdout, r"ordinary results:\n +1 scaled .*\n.*corner cases:\n +1 trimmed ")

    def test_a_question_that_stays_open_leaves_the_list_incomplete(self):
        self.toys({"V_RULE": ("D0.u32 = scaled(hard(S0.u32))", None),
                   "V_TEXT": ("D0.u32 = scaled(S0.u32)", f"x = S0.u32; D0.u32 = scaled({FACTORS} ? 0U : x)")})
        for record in self.causes("--timeout", "0.05").values():
            self.assertEqual((record["causes"], record["causes_complete"]), (["scaled"], False))
        self.assertIn("All but 2 are proved", self.diff("--timeout", "0.05").stdout)

    def test_a_corpus_names_its_own_causes(self):
        self.toys({op: TEXTS[op] for op in ("V_HELPER", "V_HIDDEN", "V_PAYLOAD")})
        self.write("corpus/causes.qc", "@cause scale\n@names scaled trim*\n@about the scale\n\n"
                   "@cause scale\n@isa old\n@says doubles\n\n@cause scale\n@isa new\n@says triples\n")
        self.assertRegex(self.diff().stdout, r"2 scale +the scale: old doubles, new triples\n")
        self.assertRegex(self.diff(isas=("new.isa", "old.isa")).stdout,
                         r"^From new to old(?s:.*)new triples, old doubles\n")
        self.assertEqual(list(self.causes("--cause", "SCALE")), ["V_HELPER", "V_HIDDEN"])
        self.assertIn("There are: scale, text-nan", self.diff("--cause", "scales", status=2).stderr)

    def test_the_site_has_both_directions(self):
        self.toys(TEXTS)
        self.qcode("site", "old.isa", "new.isa", "--corpus", "corpus", "-o", "site")
        for a, b in (("old", "new"), ("new", "old")):
            self.diff("--html", "page.html", isas=(f"{a}.isa", f"{b}.isa"))
            alone, linked = ((self.folder / path).read_text() for path in ("page.html", f"site/diff/{a}+{b}.html"))
            top = re.compile(r'<div id="causes">.*?</div>', re.DOTALL)
            self.assertEqual(top.search(alone)[0], top.search(linked)[0])
            self.assertIn(f'href="../diff/{b}+{a}.html"', linked)
            self.assertEqual(re.search(r"<kbd>qcode eval (\w+)", linked)[1], a)

    def correct(self, isa, op, evidence, text):
        section = f"@correction\n@isa {isa}\n@op {op}\n@reason A test.\n@evidence {evidence}\n{text}\n"
        self.qcode("pin", self.write(f"corpus/{isa}-{op}.qc", section))

    def test_labels_claim_no_more_than_is_known(self):
        one, two, three = (f"D0.u32 = {value}U" for value in (1, 2, 3))
        self.toys({"V_SLIP": (one, two), "V_SLIPS": (one, two), "V_CARDS": (one, None), "V_CARD": (one, None)})
        self.write("corpus/isas.qc", "@declare old\n@gpu gfx1298 0x7e\n\n@declare new\n@gpu gfx1299 0x7f\n")
        for isa in ("old", "new"):
            self.write(f"home/isa/{isa}.isa", (self.folder / f"{isa}.isa").read_text())
        for row in (("old", "V_SLIP", "inferred", two),
                    ("old", "V_SLIPS", "inferred", three), ("new", "V_SLIPS", "inferred", three),
                    ("old", "V_CARDS", "measured: gfx1298", two), ("new", "V_CARDS", "measured: gfx1299", three),
                    ("new", "V_CARD", "measured: gfx1299", three)):
            self.correct(*row)
        for op, sentence in (("V_SLIP", "The manuals differ, but one is an erratum."),
                             ("V_SLIPS", "The manuals differ, but agree once qcode has corrected both."),
                             ("V_CARDS", "The manuals agree, but the cards differ."),
                             ("V_CARD", "The manuals agree, but qcode's corrected readings differ.")):
            result = self.qcode("prove", f"old:{op}", f"new:{op}", "--corpus", "corpus", status=1)
            self.assertEqual(result.stdout.splitlines()[0], sentence)
        self.assertIn("cause: their own pseudocode as qcode corrects it", result.stdout)


class RealIsas(Case):
    def setUp(self):
        super().setUp()
        self.isas = at_hand("rdna4"), at_hand("cdna4")

    def test_one_cause_does_not_hide_another(self):
        (record,) = self.records("prove", f"{self.isas[0]}:V_MAX_NUM_F16", f"{self.isas[1]}:V_MAX_F16", status=1)
        self.assertEqual((record["causes"], record["causes_complete"]), (["other-half", "text-nan"], True))
        self.assertEqual([record["cause_details"][0][side] for side in "ab"], ["keeps it", "clears it"])
        self.assertIn("NaN", str(record["cause_details"][1]["counterexample"]["floats"]))

    def test_the_python_module_has_the_causes(self):
        sys.path.insert(0, str(BUILD / "python"))
        import qcode
        proof = qcode.prove(qcode.Isa("core-rdna4")["V_CMPX_LT_F32"], qcode.Isa("core-cdna4")["V_CMPX_LT_F32"])
        self.assertEqual((proof.causes, proof.basis.causes_complete), (("extra-D0",), True))
        self.assertEqual(proof.basis.causes[0][2:], ("leaves it alone", "writes it", True))

    def test_each_command_gives_its_outputs_on_native_code(self):
        commands = []
        for record in self.records("diff", *self.isas, *CHOSEN, status=1):
            for part in (record, record.get("corrected_reading", {}), *record.get("cause_details", ())):
                example = part.get("counterexample")
                commands += zip(example["commands"], (example["a_out"], example["b_out"])) if example else []
        self.assertGreater(len(commands), 20)
        for command, outputs in commands:
            self.assertEqual(self.records(*shlex.split(command)[1:])[0]["out"], outputs, command)

    def test_the_summary_fits_a_screen_and_counts_what_the_records_have(self):
        records = self.records("diff", *self.isas, *CHOSEN, status=1)
        output = self.qcode("diff", *self.isas, *CHOSEN, status=1).stdout
        summary = output[output.index(f"From {self.isas[0]} to {self.isas[1]}:"):]
        self.assertLessEqual(len(summary.splitlines()), 24)
        changed = [record for record in records if record.get("corrected", record["verdict"]) == "different"]
        renamed = [record for record in records if record["a"] and record["b"] and record["a"] != record["b"]]
        self.assertIn(f" {len(changed)} changed in behaviour", summary)
        self.assertIn(f" {len(renamed)} renamed", summary)
        self.assertIn(f" {sum('other-half' in record['causes'] for record in changed)} other-half ", summary)

    def test_a_buffer_resource_is_shown_by_its_fields(self):
        arguments = "prove", "core-rdna4:BUFFER_LOAD_B32", "core-cdna4:BUFFER_LOAD_DWORD"
        example = self.records(*arguments, status=1)[0]["counterexample"]
        bits = int(example["in"]["SBASE"], 16)
        for key, field, low, width in (("a", "records", 64, 32), ("b", "base", 0, 48),
                                       ("a", "format", 108, 6), ("b", "data_format", 111, 4)):
            self.assertEqual(int(example[f"{key}_resource"].get(field, "0"), 16), bits >> low & (1 << width) - 1)
        self.assertRegex(self.qcode(*arguments, status=1).stdout,
                         r"SBASE in core-cdna4:\w+: \w+=.*\n +Unlisted inputs are 0")

    @needs_manuals
    def test_opcode_numbers_are_those_of_the_instructions_pages(self):
        records = self.records("diff", *self.isas, *CHOSEN, status=1)
        for record in records:
            for side, isa in zip("ab", self.isas):
                if record[side]:
                    (page,) = self.records("show", f"{isa}:{record[side]}")
                    shown = [{"format": each["format"], "opcode": each["opcode"]} for each in page["encodings"]]
                    self.assertEqual(record[f"{side}_encodings"], shown, record[side])
        # The manual misprints it as 394. LLVM's assembler gives 330.
        (record,) = (record for record in records if record["b"] == "V_CVT_F16_F32")
        self.assertIn({"format": "VOP3A", "opcode": 330}, record["b_encodings"])


if __name__ == "__main__":
    allow_loading_library()
    unittest.main()
