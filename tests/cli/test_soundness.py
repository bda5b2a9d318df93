"""Texts that invite a wrong value or a false "equivalent"."""

import unittest

import test_eval
import test_prove


class Values(test_eval.EvalCase):
    def test_every_pass_of_a_loop_widens_an_operand(self):
        text = "k = 0; t = 0U; for i in 0 : 7 do t += S0[k +: 8]; k += 8 endfor; D0.u32 = t"
        self.assertEqual(self.run_text(text, "S0=0x0807060504030201"), {"D0": 36})

    def test_loops_that_start_below_zero(self):
        for bounds, passes in (("-2 : S0.u32 & 1U", 3), ("-3LL : 0LL", 4), ("-5LL : -2LL", 4)):
            text = f"D0.u32 = 0U; for i in {bounds} do D0.u32 += 1U endfor"
            self.assertEqual(self.run_text(text), {"D0": passes}, bounds)
        self.assertIn("32 bits", self.refuse("eval", self.write("long.qc", "for i in 0 : 1LL << 32 do D0 = i endfor")))

    def test_a_lambda_keeps_its_counter(self):
        text = """twice = lambda(x) (t = 0U; for i in 0 : 1 do t += x endfor; return t);
                  D0.u32 = 0U; for i in 0 : 3 do D0.u32 += twice(5U) + i endfor"""
        self.assertEqual(self.run_text(text), {"D0": 4 * 10 + 6})

    def test_a_float_view_of_a_wider_float_keeps_its_value(self):
        for start in ("t = 0.0", "declare t : 64'F"):
            got = self.run_text(f"{start}; t.f32 = S0.f32; D0.f32 = t.f32", "S0=1.5")
            self.assertEqual(got, {"D0": test_eval.f32(1.5)})

    def test_an_integer_beside_a_float_is_refused(self):
        self.assertIn("float", self.refuse("eval", self.write("mixed.qc", "D0.f32 = S1.u32 ? 1 : S0.f32")))
        self.assertEqual(self.run_text("D0.f32 = S1.u32 ? 0 : S0.f32", "S0=1.5", "S1=1"), {"D0": 0})

    def test_no_part_of_an_undefined_name_has_a_value(self):
        for value in ("table[100].u32", "table[1].u32 >> 1", "wide[95 : 64]", "wide.u128 >> 64", "look_up(1)[70]"):
            self.assertIn("never defined", self.refuse("eval", self.write("part.qc", f"D0.u32 = {value}"), status=3))

    def test_an_undefined_name_stays_so_after_a_choice(self):
        text = "x = S0.u32 ? one : other; D0.u32 = x[100]"
        self.assertIn("never defined", self.refuse("eval", self.write("choice.qc", text), status=3))

    def test_a_lambda_cannot_lose_a_result(self):
        text = "put = lambda(x) (D2.u32 = x); put(S0.u32)"
        self.assertIn("no known place", self.refuse("eval", self.write("lost.qc", text), status=3))
        self.assertEqual(self.run_text("first = lambda(A, B) (A); D0.u32 = first(1, 2)"), {"D0": 1})

    def test_an_atomic_shows_a_result_only_if_it_returns_one(self):
        self.assertEqual(self.out("core-rdna4:DS_ADD_U32", "DATA=2", "MEM[0]=5"), {"MEM[0x0]": 7})
        self.assertEqual(self.out("core-rdna4:DS_ADD_RTN_U32", "DATA=2", "MEM[0]=5")["D0"], 5)

    def test_a_file_reaches_memory(self):
        got = self.run_text("D0.u32 = MEM[S0.u32].b32; MEM[S0.u32].b32 = D0.u32 + 1U", "S0=0x100", "MEM[0x100]=5")
        self.assertEqual(got, {"D0": 5, "MEM[0x100]": 6})

    def test_state_is_written_only_if_a_lane_runs(self):
        self.assertEqual(self.run_text("SCC = 1", "EXEC=0"), {"SCC": 0})
        self.assertEqual(self.run_text("SCC = 1", "EXEC=4"), {"SCC": 1})

    def test_a_branch_needs_a_target_on_every_path(self):
        self.assertIn("some paths", self.refuse("eval", self.write("pc.qc", "if SCC then PC += 8LL endif"), status=3))


class Verdicts(test_prove.ProveCase):
    def test_an_assumed_modifier_acts_on_both_sides(self):
        self.different("D0.f32 = S0.f32", "D0.f32 = -S0.f32", "--assume", "NEG == 1")
        self.equivalent("D0.f32 = S0.f32 + S1.f32", "core-rdna4:V_ADD_F32", "--assume", "CLAMP")

    def test_an_assumption_does_not_widen_the_text(self):
        self.different("D0.u32 = S0 >> 4", "D0.u32 = S0.u64 >> 4", "--assume", "S0.u64 != 0")
        self.different("D0.u32 = S0.u32", "D0.u32 = 0U", "--assume", "S0.u64 >> 32 == 7 && S2.u32 == 9")

    def test_an_assumption_may_choose_wave64(self):
        self.different("D0.u32 = laneId", "D0.u32 = laneId & 31", "--assume", "WAVE64")
        self.equivalent("D0.u32 = laneId", "D0.u32 = laneId | 32", "--assume", "laneId >= 32")

    def test_a_branch_to_itself_is_not_going_on(self):
        self.assertNotEqual(self.verdict("PC = PC", "unused = 0", status=(1, 3))["verdict"], "equivalent")


if __name__ == "__main__":
    unittest.main()
