"""A number that is given to eval or in a vector file means what its writer meant, or is refused."""

import json
import struct
import unittest

from harness import Case


def f32(number):
    return struct.unpack("<I", struct.pack("<f", number))[0]


class Eval(Case):
    def d0(self, subject, *inputs):
        (record,) = self.records("eval", subject, *inputs, "--engine", "interp")
        return int(record["out"]["D0"], 16)

    def messages(self, subject, *inputs, status=0):
        return self.qcode("eval", subject, *inputs, "--engine", "interp", status=status).stderr

    def test_an_integer_takes_the_value_of_any_notation(self):
        self.assertEqual(self.d0("core-rdna4:v_add_nc_u32", "S0=2e4", "S1=-3.0"), 19997)
        self.assertEqual(self.d0("core-rdna4:v_cvt_f32_u32", "S0=7.0"), f32(7))
        self.assertEqual(self.d0("core-rdna4:ds_load_b32", "VADDR=1e2", "OFFSET=4.0", "MEM[104]=9"), 9)
        self.assertEqual(self.d0(self.write("own.qc", "D0.i32 = S0.i32 + 1"), "S0=1e2"), 101)

    def test_plain_bits_take_a_float(self):
        self.assertEqual(self.d0("core-rdna4:v_mov_b32", "S0=3.0"), f32(3))
        self.assertEqual(self.d0("core-rdna4:v_and_b32", "S0=-3.0", "S1=0x7fffffff"), f32(3))
        self.assertEqual(self.d0("core-rdna4:ds_load_b32", "MEM[0]=3.0"), f32(3))

    def test_each_operand_has_its_own_type(self):
        for isa in "core-rdna3", "core-rdna4", "core-cdna4":
            self.assertEqual(self.d0(f"{isa}:v_ldexp_f32", "S0=3.0", "S1=2.0"), f32(12))
            self.assertEqual(self.d0(f"{isa}:v_cndmask_b32", "S0=3.0", "S1=2.0", "VCC=1"), f32(2))
            self.assertEqual(self.d0(f"{isa}:s_mul_i32", "S0=1e3", "S1=3"), 3000)

    def test_no_float_stands_for_packed_bits(self):
        for subject, value in (
            ("core-rdna4:v_cvt_f32_fp8", "S0=1.0"),
            ("core-cdna4:v_cvt_scalef32_pk_f32_fp4", "S0=1.0"),
            ("core-rdna4:v_dot4_f32_fp8_bf8", "S1=2.0"),
            ("core-rdna3:v_cmp_class_f32", "S1=256.0"),
            ("core-rdna3:v_wmma_f32_16x16x16_f16", "S0=1.0"),
        ):
            with self.subTest(subject):
                self.assertIn(f"{value}: the operand holds packed values", self.messages(subject, value, status=2))
        self.assertEqual(self.d0("core-cdna4:v_cvt_scalef32_f32_fp8", "S0=0x38", "S1=4.0"), f32(4))
        self.assertEqual(self.d0("core-rdna4:v_dot4_u32_u8", "S0=3.0", "S1=2"), 6)
        self.assertIn("the number of a register", self.messages("core-rdna4:v_add_f32", "SRC0=1.0", status=2))

    def test_a_mixed_source_has_the_type_that_opsel_hi_gives(self):
        for subject in "core-rdna3:v_fma_mix_f32", "core-cdna4:v_mad_mix_f32":
            for halves in 0, 1, 6, 7:
                self.assertEqual(self.d0(subject, "S0=1.5", "S1=2.0", "S2=0.25", f"OPSEL_HI={halves}"), f32(3.25))

    def test_what_an_operand_cannot_hold_is_refused(self):
        for op, value, message in (
            ("v_add_nc_u32", "S0=2.5", "it is an integer here"),
            ("v_add_nc_u32", "S0=nan", "it is an integer here"),
            ("v_add_nc_u32", "S0=5000000000", "does not fit in the operand's 32 bits"),
            ("v_add_nc_u32", "S0=1e10", "does not fit in the operand's 32 bits"),
            ("v_add_nc_u32", "S0=1f", "not a hex, decimal or float number"),
            ("v_mul_f32", "S0=-2", "Add .0 for the float"),
            ("v_mul_f32", "S0=-0", "Write -0.0"),
            ("v_mul_f32", "S0=4e38", "too large"),
            ("v_mul_f32", "S0=1e-60", "would become zero"),
            ("v_add_f16", "S0=65520.0", "too large"),
            ("v_mul_f32", "OMOD=0.5", "it is an integer here"),
        ):
            with self.subTest(value):
                self.assertRegex(self.messages("core-rdna4:" + op, value, status=2), f"{value}: .*{message}")

    def test_a_whole_number_is_still_the_bits_of_a_float(self):
        self.assertEqual(self.d0("core-rdna4:v_add_f32", f"S0={f32(1)}", f"S1={f32(-3) - 2**32}"), f32(-2))
        self.assertEqual(self.d0("core-rdna4:v_add_f32", "S0=2", "S1=3"), 5)
        self.assertIn("For the float, write 2.0", self.messages("core-rdna4:v_add_f32", "S0=2"))
        self.assertEqual(self.messages("core-rdna4:v_add_f32", "S0=0x2", "S1=0"), "")

    def test_a_source_that_is_not_read_is_reported(self):
        said = self.messages("core-rdna4:v_add_f32", "S0=1.0", "S2=3.0")
        self.assertIn("S2=3.0 is ignored", said)
        self.assertNotIn("D0", said)
        own = self.write("own.qc", "D0.f32 = fma(S0.f32, S1.f32, D0.f32)")
        self.assertRegex(self.messages(own, "S0=1.0", "S2=3.0"), "S2=3.0 is ignored.*adds to D0")
        self.assertEqual(self.messages(own, "S0=1.0", "D0=3.0"), "")


class Vectors(Case):
    def check(self, op, inputs, wanted, status):
        row = {"isa": "core-rdna4", "op": op, "in": inputs, "want": {"D0": wanted}}
        result = self.qcode("test", self.write("rows.jsonl", json.dumps(row)), "--engine", "interp", status=status)
        return result.stdout + result.stderr

    def test_an_integer_may_be_written_with_a_point(self):
        self.check("V_ADD_NC_U32", {"S0": 5.0, "S1": 6, "WAVE": 64.0, "laneId": 3.0}, 11.0, 0)
        self.assertIn("D0 is 0x0000000b, not 12.0", self.check("V_ADD_NC_U32", {"S0": 5.0, "S1": 6}, 12.0, 1))

    def test_a_number_with_two_meanings_never_fails_a_row(self):
        self.check("V_MUL_F32", {"S0": 4.0, "S1": 0.25}, 1.0, 0)
        said = self.check("V_MUL_F32", {"S0": 4, "S1": 0.25}, 1.0, 2)
        self.assertIn("rows.jsonl:1: error: the JSON number 4 is ambiguous for S0", said)
        self.assertIn("1 is ambiguous for D0", self.check("V_MUL_F32", {"S0": 4.0, "S1": 0.25}, 1, 2))
        self.assertIn("6.0 is ambiguous for S0", self.check("V_AND_B32", {"S0": 6.0, "S1": 3}, 2, 2))
        said = self.check("V_MUL_F32", {"S0": 10**8, "S1": 0.5}, 5e7, 1)
        self.assertIn("S0=100000000 was read as bits", said)

    def test_rows_of_bits_in_decimal_keep_their_meaning(self):
        self.check("V_MUL_F32", {"S0": f32(3), "S1": f32(2)}, f32(6), 0)
        self.check("V_ADD_F32", {"S0": 1, "S1": f32(0)}, 1, 0)


if __name__ == "__main__":
    unittest.main()
