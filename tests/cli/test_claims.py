"""No verdict is empty, or claims more than was proved."""

import unittest

import test_prove
from harness import needs_manuals

MOVE = "D0.u32 = S0.u32"
LANES_APART = "no lane stores to bytes that another lane loads or stores"


class Claims(test_prove.ProveCase):
    def refusal(self, *arguments):
        result = self.qcode(*arguments, status=2)
        self.assertEqual(result.stdout, "")
        return result.stderr

    def test_two_texts_that_write_nothing_are_no_claim(self):
        for pair in (("out = S0.u32 & S1.u32", "out = S0.u32 | S1.u32"), ("", "// nothing")):
            self.assertIn("writes anything", self.refusal("prove", *self.subjects(*pair)))
        (empty,) = self.subjects("out = S0.u32")
        self.assertIn("it writes nothing", self.refusal("search", empty, "--isa", "core-rdna4"))
        self.assertIn("this text writes nothing", self.qcode("check", empty).stderr)
        self.assertIn("this text writes nothing", self.qcode("prove", empty, "core-rdna4:V_MOV_B32", status=1).stderr)

    def test_a_file_is_read_in_the_other_subjects_isa(self):
        """Only RDNA4 makes a NaN quiet whatever MODE.IEEE says."""
        text, signalling = "D0.f32 = S0.f32 + S1.f32", ("--assume", "MODE == 0x1f0")
        for pair in ((text, "core-cdna4:V_ADD_F32"), ("core-cdna4:V_ADD_F32", text)):
            record = self.equivalent(*pair, *signalling)
            self.assertIn("a file is read as a VOP3 instruction of core-cdna4", record["assumes"])
            self.different(*pair, *signalling, "--isa", "core-rdna4")

    def test_a_file_takes_every_modifier(self):
        for text, op, field in (("D0.f32 = S0.f32 + S1.f32", "V_ADD_F32", "OMOD"),
                                ("D0.f32 = S0.f32 + S1.f32", "V_ADD_F32", "NEG"),
                                ("D0.u32 = S0.u32 + S1.u32", "V_ADD_NC_U32", "CLAMP")):
            record = self.equivalent(text, f"core-rdna4:{op}", "--assume", f"{field} == 1")
            self.assertIn(f"{field} acts on a file as on such an instruction", record["assumes"])

    def test_clamp_saturates_a_files_integers_unless_it_reads_the_field(self):
        for text, clamp, wanted in (("S0.u32 + 2U", 1, 0xFFFFFFFF), ("S0.u32 + 2U", 0, 1), ("S0.u32 + CLAMP", 1, 0)):
            path = self.write("sum.qc", f"D0.u32 = {text}")
            (record,) = self.records("eval", path, "S0=0xffffffff", f"CLAMP={clamp}")
            self.assertEqual(int(record["out"]["D0"], 16), wanted)
        long = self.write("long.qc", "t = S0.u32; for i in 1 : 300 do t = t * 3U endfor; D0.u32 = t")
        self.assertEqual(int(self.records("eval", long, "S0=1")[0]["out"]["D0"], 16), pow(3, 300, 2**32))

    def test_the_ieee_bit_can_be_assumed_in_either_order(self):
        pair = ("core-rdna3:V_ADD_F32", "core-rdna4:V_ADD_F32")
        for assumption in ("WAVE_MODE.IEEE == 0", "MODE == 0x1f0"):
            for order in (pair, pair[::-1]):
                record = self.different(*order, "--assume", assumption)
                self.assertEqual(int(record["counterexample"]["in"]["MODE"], 16) & 0x200, 0)
        record = self.equivalent(*pair, "--assume", "(MODE & 3) == 0")
        self.assertIn("MODE.IEEE=1, since only one side has the bit", record["assumes"])

    def test_an_assumption_that_would_prove_anything_is_refused(self):
        pair = self.subjects("D0.u32 = read_lane(S0.u32, 2)", "D0.u32 = 0U")
        self.assertIn("can never hold", self.refusal("prove", *pair, "--assume", "laneId == 3 && EXEC.u64[4]"))
        self.assertIn("must change nothing", self.refusal("prove", *pair, "--assume", "s_add_co_u32(S0, S1) == 0"))

    def test_assumptions_are_listed(self):
        store = "MEM[S0.u64].b16 = S1.b16; "
        bump = "MEM[S0.u64].u32 += 1U"
        for a, b, assumption in (
            (store + "D0.b16 = MEM[S0.u64].b16", store + "D0.b16 = S1.b16", LANES_APART),
            (store + "D0.b16 = MEM[S0.u64 + 2].b16", "D0.b16 = MEM[S0.u64 + 2].b16; " + store, LANES_APART),
            ("D0.u32 = read_lane(S0.u32, 5)", "core-rdna4:S_MOV_B32", "S0 is the same in every lane"),
            (bump, bump, "one atomic step"),
            (MOVE + "; EXEC = ~0ULL", MOVE, "active lanes write their own bits"),
            ("D0.u32 = 1U; M0 = VGPR[0][3]", "M0 = VGPR[0][3]; D0.u32 = 1U", "reached by its number"),
            ("core-rdna4:S_MOV_B32", "core-cdna4:S_MOV_B32", "wave64"),
        ):
            self.assertIn(assumption, "\n".join(self.equivalent(a, b)["assumes"]))

    @needs_manuals
    def test_assumptions_about_instructions_are_listed(self):
        for a, b, assumption in (("V_READFIRSTLANE_B32", "S_MOV_B32", "S0 is the same in every lane"),
                                 ("V_S_RCP_F32", "V_S_RCP_F32", "default modifiers"),
                                 ("S_SLEEP", "S_NOP", "S_SLEEP of rdna4 does only what qcode's model of it says")):
            self.assertIn(assumption, self.qcode("prove", f"rdna4:{a}", f"rdna4:{b}").stdout)

    @needs_manuals
    def test_an_approximation_is_not_proved_exact(self):
        root = self.write("root.qc", "D0.f64 = sqrt(S0.f64)")
        (record,) = self.records("prove", root, "rdna4:V_SQRT_F64", "--assume", "MODE == 0x3f0", status=1)
        self.assertEqual((record["verdict"], record["corrected"]), ("equivalent", "different"))

    def test_a_look_alike_of_another_kind_is_no_new_name(self):
        def toy(name, *ops):
            entries = "".join(f"instruction {op} VOP1 {i}\n  code {MOVE}\n" for i, op in enumerate(ops))
            return self.write(f"{name}.isa", f"qcode-isa 1\nname core-{name}\nlike rdna4\n{entries}end\n")

        old = toy("old", "V_DUAL_COPY", "V_CMP_T_F16")
        new = toy("new", "V_ACCVGPR_COPY", "V_CMP_T_I16", "V_CMP_TRU_F16")
        partners = {record["a"]: record["b"] for record in self.records("diff", old, new, "--no-cache", status=1)}
        self.assertEqual((partners["V_DUAL_COPY"], partners["V_CMP_T_F16"]), (None, "V_CMP_TRU_F16"))


if __name__ == "__main__":
    unittest.main()
