"""A call of an instruction has all of that instruction's semantics."""

import random
import re
import unittest

from harness import EXHAUSTIVE, Case

TOY = """qcode-isa 1
name toy
like rdna4
instruction V_EIGHTH_F32 VOP1 1
  code D0.f32 = S0.f32 * 0.125F
instruction V_RCP_F32 VOP1 2
  code D0.f32 = 1.0F / S0.f32
instruction V_BY_NAME_B32 VOP1 3
  code VGPR[laneId][VDST] = VGPR[laneId][SRC0] + FIRST
instruction V_NEXT_B32 VOP1 4
  code D0.b32 = VGPR[laneId][SRC0 + M0]
instruction V_HALVE_B32 VOP1 5
  code D0.b32 = S0 >> 1U
instruction V_GROW_U32 VOP1 6
  code D0.u32 += S0.u32
instruction V_PICK_B32 VOP3 7
  code D0.b32 = OPSEL[0] ? S1.b32 : S0.b32
end
"""
CORPUS = "@define\n@op V_BY_NAME_B32\nFIRST = S0.u32 & 0xffU\n"


class Calls(Case):
    def setUp(self):
        super().setUp()
        self.use_empty_home()
        self.write("corpus/toy.qc", CORPUS)
        self.options = ("--isa", self.write("toy.isa", TOY), "--corpus", "corpus")

    def result(self, text, *inputs):
        (record,) = self.records("eval", self.write("a.qc", text), *inputs, *self.options)
        return int(record["out"]["D0"], 16)

    def test_the_callees_float_rules_hold_inside_it_alone(self):
        for argument in ("S0.f32", "S0.b32", "64'F(S0.f32)"):
            self.assertEqual(self.result(f"D0.f32 = v_rcp_f32({argument})", "S0=0x00400000"), 0x7F800000)
        self.assertEqual(self.result("D0.f32 = v_rcp_f32(S0.f32)", "S0=0x7f000000"), 0)
        self.assertEqual(self.result("D0.f32 = v_eighth_f32(S0.f32)", "S0=0x00400000"), 0x00080000)
        self.assertEqual(self.result("D0.f32 = v_rcp_f32(1.0F) / S0.f32", "S0=0x00400000"), 0x7F000000)

    def test_bindings_and_register_names_see_the_arguments(self):
        self.assertEqual(self.result("D0.b32 = v_by_name_b32(S1.b32)", "S0=1", "S1=0x120"), 0x140)

    def test_an_argument_is_a_registers_bits(self):
        self.assertEqual(self.result("D0.b32 = v_halve_b32(S0.i32)", "S0=0x80000000"), 0x40000000)

    def test_the_callers_source_modifiers_are_not_the_callees(self):
        self.assertEqual(self.result("D0.b32 = v_pick_b32(S0.b32, S1.b32)", "S0=1", "S1=2", "OPSEL=1"), 1)

    def test_what_a_call_cannot_give_is_refused(self):
        for text, reason in (("v_next_b32(S1.b32)", "needs the number of a register"),
                             ("v_grow_u32(S0.u32)", "reads D0, which its call does not give")):
            result = self.qcode("eval", self.write("a.qc", f"D0.b32 = {text}"), *self.options, status=3)
            self.assertIn(reason, result.stderr)


class AgainstTheInstruction(Case):
    # Each has bindings or float rules of its own.
    SPECIAL = ("V_RCP_F32", "V_EXP_F32", "V_CUBEMA_F32", "V_DIV_FMAS_F32", "V_DOT2_F32_F16", "V_CVT_F32_FP8",
               "V_CVT_OFF_F32_I4", "V_PK_ADD_F16", "V_ADD_CO_CI_U32")

    def call_of(self, op):
        """A text that passes each source on as bits, or None if the instruction has other inputs or results."""
        listing = self.qcode("ir", f"gfx1201:{op}").stdout
        operands = re.findall(r"(?m)^// (S[012]|D0): [a-z]+(\d+)x(\d+) in \d+ VGPR, (.*)", listing)
        if [use for name, _, _, use in operands if name == "D0" or use != "read"] != ["written"]:
            return None
        views = [f"{name}.b{int(width) * int(count)}" for name, width, count, _ in operands]
        return f"{views[-1]} = {op.lower()}({', '.join(views[:-1])})"

    def test_a_call_is_equivalent_to_its_instruction(self):
        plain = r"V_(?!CMP|DUAL|S_|WMMA|SWMMAC|MOVREL|DIV_SCALE|FMA_MIX|.*_IU[48]|.*PK_[BF]F?P?8|CVT_SR|INTERP)"
        writes_other_lanes = {"V_PERMLANE64_B32", "V_WRITELANE_B32"}  # a call of one is refused
        ops = sorted({r["op"] for r in self.records("list", "gfx1201") if re.match(plain, r["op"])
                      and r["support"] in ("exact", "approximate")} - writes_other_lanes)
        if not EXHAUSTIVE:
            ops = [*self.SPECIAL, *random.Random(1).sample(ops, 12)]
        proved = 0
        for op in ops:
            text = self.call_of(op)
            if not text:
                self.assertNotIn(op, self.SPECIAL)
                continue
            # A call has the default of each modifier that the instruction's text reads.
            options = ("--assume", "OPSEL == 0") if op.endswith(("FP8", "BF8")) else ()
            # As printed, OMOD shapes the steps of a call even where the instruction itself takes none.
            (record,) = self.records("prove", self.write("call.qc", text), f"gfx1201:{op}", "--timeout", "2", *options,
                                     status=(0, 1))
            self.assertEqual(record.get("corrected", record["verdict"]), "equivalent", text)
            proved += 1
        self.assertGreater(proved, len(ops) / 2)

    def test_a_call_is_not_the_bare_formula(self):
        call = self.write("call.qc", "D0.f32 = v_rsq_f32(S0.f32)")
        formula = self.write("formula.qc", "D0.f32 = 1.0F / sqrt(S0.f32)")
        (record,) = self.records("prove", call, formula, "--isa", "gfx1201", status=1)
        self.assertEqual((record["verdict"], record.get("corrected", "different")), ("different", "different"))
        self.assertNotIn("equal_when", record)

    def test_two_files_are_judged_by_what_their_calls_do(self):
        call = self.write("call.qc", "D0.f32 = v_rndne_f32(S0.f32)")
        rounded = self.write("rounded.qc", "D0.f32 = integral(S0.f32, NEAREST)")
        result = self.qcode("prove", call, rounded, "--isa", "gfx1201", "--smt2", "question.smt2")
        self.assertRegex(result.stdout, "^equivalent")
        self.assertIn("corrected reading", (self.folder / "question.smt2").read_text())


if __name__ == "__main__":
    unittest.main()
