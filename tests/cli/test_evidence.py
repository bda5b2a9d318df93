"""Levels of evidence: how they are worked out, and where they are shown."""

import json
import unittest

from harness import Case, needs_manuals

ISA = """qcode-isa 1
name {name}
like {like}
instruction V_PLAIN VOP1 1
  code D0.u32 = S0.u32 + 1U
instruction V_HELPED VOP1 2
  code D0.u32 = helper(S0.u32)
instruction V_FIXED VOP1 3
  code D0.u32 = 0U
instruction V_CALLER VOP1 4
  code D0.u32 = v_fixed(S0.u32)
end
"""


class Levels(Case):
    def levels(self, helper="@evidence prose", correction="@evidence prose", name="rdna4", like="rdna4", options=()):
        self.write("mine/a.qc", f"@define\n{helper}\nhelper = lambda(x) (x)\n\n"
                                f"@correction\n@op V_FIXED\n@replaces *\n{correction}\nD0.u32 = S0.u32\n")
        isa = self.write("toy.isa", ISA.format(name=name, like=like))
        records = self.records("list", isa, "--corpus", "mine", *options)
        for record in records:
            self.assertEqual("evidence_reason" in record, record["evidence"] in ("inferred", "assumed"), record)
        return [record["evidence"] for record in records]

    def test_only_what_an_instruction_uses_counts(self):
        self.assertEqual(self.levels(), ["printed"] * 4)
        self.assertEqual(self.levels(helper="@evidence inferred: LLVM"), ["printed", "inferred", "printed", "printed"])
        self.assertEqual(self.levels(correction="@evidence edition"), ["printed", "printed", "inferred", "inferred"])
        self.assertEqual(self.levels(correction="@evidence assumed", options=["--printed"]), ["printed"] * 4)

    def test_a_guess_lowers_and_a_condition_does_not(self):
        self.assertEqual(self.levels(helper="@evidence prose\n@assumes it is so")[1], "assumed")
        self.assertEqual(self.levels(helper="@evidence prose\n@given it is so")[1], "printed")

    def test_a_folder_with_no_evidence_opens_and_earns_nothing(self):
        self.assertEqual(self.levels("@source a guess", "@evidence hearsay"), ["printed"] + ["assumed"] * 3)

    def test_a_measurement_holds_for_its_own_family(self):
        measured = "@evidence measured: gfx1200; not gfx1100"
        self.assertEqual(self.levels(measured, measured), ["printed", "printed", "measured", "printed"])
        self.assertEqual(self.levels(measured, measured, "rdna3", "rdna3"), ["printed"] + ["assumed"] * 3)
        self.assertEqual(self.levels(measured, measured, "rdna5"), ["printed"] + ["inferred"] * 3)
        self.assertEqual(self.levels(correction="@evidence measured: a card")[2], "assumed")

    def test_a_measurement_may_name_opcodes(self):
        for pattern, level in ("V_HELP*", "measured"), ("V_OTHER", "inferred"):
            self.assertEqual(self.levels(f"@evidence inferred\n@measured gfx1201 {pattern}")[1], level)

    def test_a_measurement_must_name_a_known_gpu(self):
        for words, message in ("MI300X", "expected '@measured GPU"), ("gfx9999", "'gfx9999' is no GPU"):
            self.write("mine/a.qc", f"@define\n@measured {words}\nhelper = 1\n")
            error = self.qcode("list", "core-rdna4", "--corpus", "mine", status=2).stderr
            self.assertIn(f"a.qc:2: error: {message}", error)


@needs_manuals
class Manuals(Case):
    KNOWN = {("rdna4", "V_RCP_F32"): "measured", ("rdna3", "V_RCP_F32"): "measured", ("rdna4", "V_RCP_F64"): "measured",
             ("rdna3.5", "V_RCP_F32"): "assumed", ("cdna4", "V_RCP_F32"): "assumed",
             ("rdna4", "V_S_RCP_F32"): "assumed", ("rdna4", "V_AND_B32"): "printed", ("cdna4", "V_AND_B32"): "printed",
             ("cdna4", "V_CMP_LT_U32"): "printed", ("rdna4", "DS_APPEND"): "assumed",
             ("cdna4", "V_LSHLREV_B32"): "printed"}

    def test_show_eval_and_the_manifest_agree(self):
        for (isa, op), level in self.KNOWN.items():
            self.assertEqual(self.records("show", f"{isa}:{op}")[0]["evidence"], level, (isa, op))
        self.assertEqual(self.records("eval", "rdna4:V_RCP_F32", "--engine", "interp")[0]["evidence"], "measured")
        self.qcode("build", "cdna4", "--op", "V_RCP_F32,V_CMP_LT_U32", "-o", "out")
        (manifest,) = (self.folder / "out").glob("*.json")
        for record in json.loads(manifest.read_text())["opcodes"]:
            self.assertEqual(record["evidence"], self.KNOWN["cdna4", record["op"]])

    def test_a_verdict_has_the_weaker_side(self):
        (record,) = self.records("prove", "rdna3:V_RCP_F32", "rdna3.5:V_RCP_F32", status=(0, 1))
        self.assertEqual(record["corrected_reading"]["evidence"], "assumed")
        self.assertIn("rdna3.5:V_RCP_F32: captures", record["corrected_reading"]["evidence_reason"])
        self.assertIn("evidence: measured", self.qcode("prove", "rdna3:V_RCP_F32", "rdna4:V_RCP_F32").stdout)


if __name__ == "__main__":
    unittest.main()
