"""Families, as a user's corpus folder has them; diff --op; and the model as a witness for errata."""

import unittest

from harness import Case
from test_errata import Invented, entry

TOY = """qcode-isa 1
name core-toy
like rdna4
instruction V_TWICE_U16 VOP1 1
instruction V_THRICE_U32 VOP1 2
instruction V_THRICE_U32 VOP3 386
instruction V_FRACT_F32 VOP1 3
instruction V_OWN_U32 VOP1 4
  code D0.u32 = 9U
instruction V_NAMELESS VOP1 5
end
"""
MULTIPLES = """@words multiple factor value
TWICE,OWN ; 2 ; S0.$2 * ${factor}U
// A comment among the rows.
thrice    ; 3 ; S0.$2 * ${factor}U

@family V_{multiple}_{U16,U32}
@says $0 multiplies a $2 by ${factor}.
D0.$2 = ${value}
"""


class Families(Case):
    def setUp(self):
        super().setUp()
        self.use_empty_home()
        self.write("toy.isa", TOY)

    def value(self, subject, *inputs):
        (record,) = self.records("eval", subject, *inputs, "--engine", "interp", "--corpus", "mine")
        return int(record["out"]["D0"], 16)

    def test_one_text_serves_each_name(self):
        for text in (MULTIPLES, "\ufeff" + MULTIPLES.replace("\n", "\r\n")):
            self.write("mine/a.qc", text)
            self.assertEqual(self.value("toy.isa:V_TWICE_U16", "S0=0x18001"), 2)
            self.assertEqual(self.value("toy.isa:V_THRICE_U32_e32", "S0=5"), 15)
            self.assertEqual(self.value("toy.isa:V_OWN_U32", "S0=5"), 9)
        (shown,) = self.records("show", "toy.isa:V_THRICE_U32", "--corpus", "mine")
        self.assertEqual(shown["description"], "v_thrice_u32 multiplies a u32 by 3.")
        self.assertEqual(shown["pseudocode"], "D0.u32 = S0.u32 * 3U")
        listed = {record["op"]: record["support"] for record in self.records("list", "toy.isa", "--corpus", "mine")}
        self.assertEqual(listed["V_NAMELESS"], "none")

    def test_a_family_with_no_text_takes_the_correction(self):
        self.write("mine/a.qc", MULTIPLES)
        self.assertEqual(self.value("toy.isa:V_FRACT_F32", "S0=0xb0000000"), 0x3F7FFFFF)

    def test_yours_wins_in_a_model_of_its_isa_and_in_no_manual(self):
        self.write("mine/a.qc", "@family V_NOT_*\n@isa cdna\n@says Gives 7.\nD0.b32 = 7U\n")
        self.assertEqual(self.value("core-cdna2:V_NOT_B32", "S0=0"), 7)
        self.assertEqual(self.value("core-rdna2:V_NOT_B32", "S0=0"), 0xFFFFFFFF)
        self.write("manual.isa", "qcode-isa 1\nname manual\nlike cdna4\ninstruction V_NOT_B32 VOP1 1\nend\n")
        self.assertEqual(self.records("list", "manual.isa", "--corpus", "mine")[0]["support"], "none")

    def test_mistakes_are_refused_by_their_line(self):
        family = "@family %s\n@says It does.\nD0.u32 = %s\n"
        cases = (
            ("1: error: a family needs a pattern after @family, and a @says", "@family V_TWICE_U16\nD0 = 1\n"),
            ("1: error: there is no list '@words absent'", family % ("V_{absent}", "1")),
            ("1: error: 'V_{A,' is no pattern", family % ("V_{A, B}", "1")),
            ("1: error: 'V_A,' is no pattern", family % ("V_A, V_B", "1")),
            ("1: error: the text has $2, but the pattern for V_TWICE_U16 has 1", family % ("V_TWICE_{U16}", "$2")),
            ("1: error: '${size}' is no choice", family % ("V_TWICE_{U16}", "${size}")),
            ("1: error: the family is over the limit", family % ("V_" + "{A,B,C,D}" * 9, "1")),
            ("2: error: a row of 'w' has a word and 2 more", "@words w a b\nX ; 1\n"),
            ("3: error: for V_TWICE_U16, columns refer", "@words w a\nTWICE ; ${a}\n" + family % ("V_{w}_U16", "${a}")),
        )
        for message, text in cases:
            with self.subTest(message):
                self.write("mine/a.qc", text)
                self.assertIn(f"a.qc:{message}", self.qcode("list", "toy.isa", "--corpus", "mine", status=2).stderr)

    def test_an_error_in_a_text_names_its_line(self):
        self.write("mine/a.qc", "@family V_TWICE_{U16}\n@says It does.\nx = 1;\nD0.$1 = absent\n")
        result = self.qcode("eval", "toy.isa:V_TWICE_U16", "--engine", "interp", "--corpus", "mine", status=2)
        self.assertRegex(result.stderr, r"a\.qc:4:\d+: error: 'absent' is never defined")

    def test_fmt_keeps_families(self):
        self.qcode("fmt", self.write("a.qc", MULTIPLES), "--check")


class OlderIsas(Case):
    """No manual of RDNA2 or CDNA2 can be imported, so these values are worked out from their prose."""

    def check(self, subject, inputs, **wanted):
        (record,) = self.records("eval", subject, *inputs.split(), "--engine", "interp")
        self.assertEqual({name: int(record["out"][name], 16) for name in wanted}, wanted, inputs)

    def test_a_subvector_loop_runs_each_half_that_has_a_lane(self):
        begin, end = "core-rdna2:S_SUBVECTOR_LOOP_BEGIN", "core-rdna2:S_SUBVECTOR_LOOP_END"
        forward, back = "WAVE=64 PC=0x100 SIMM16=4", "WAVE=64 PC=0x110 SIMM16=0xfffc"
        self.check(begin, f"{forward} EXEC=0 D0=9", PC=0x114, D0=9, EXEC=0)
        self.check(begin, f"{forward} EXEC=0x500000003", PC=0x104, D0=5, EXEC=3)
        self.check(end, f"{back} EXEC=3 D0=5", PC=0x104, D0=3, EXEC=0x500000000)
        self.check(end, f"{back} EXEC=0x500000000 D0=3", PC=0x114, EXEC=0x500000003)
        self.check(begin, f"{forward} EXEC=0x500000000 D0=9", PC=0x104, D0=0, EXEC=0x500000000)
        self.check(end, f"{back} EXEC=3 D0=0", PC=0x114, EXEC=3)

    def test_the_old_multiply_adds_round_twice_and_flush(self):
        near_one = "S0=0x3f800001 S1=0x3f7ffffe S2=-1.0"
        self.check("core-cdna2:V_MAD_F32", near_one, D0=0)
        self.check("core-cdna2:V_FMA_F32", near_one, D0=0xA8800000)
        self.check("core-cdna2:V_MAC_F32", "S0=0x1 S1=0x7e800000 D0=1.0", D0=0x3F800000)
        self.check("core-cdna2:V_MADMK_F32", "S0=2.0 S1=3.0 SIMM32=5.0", D0=0x41500000)
        self.check("core-cdna2:V_MADAK_F32", "S0=2.0 S1=3.0 SIMM32=5.0", D0=0x41300000)

    def test_legacy_products_of_zero_are_zero(self):
        for subject in ("core-cdna2:V_MAD_LEGACY_F32", "core-rdna2:V_FMA_LEGACY_F32"):
            self.check(subject, "S0=0 S1=0x7f800000 S2=2.0", D0=0x40000000)
        self.check("core-rdna2:V_FMA_LEGACY_F32", "S0=0x3f800001 S1=0x3f7ffffe S2=-1.0", D0=0xA8800000)
        self.check("core-rdna2:V_FMAC_LEGACY_F32", "S0=0 S1=0x7fc00000 D0=2.0", D0=0x40000000)

    def test_equal_names_with_other_meanings(self):
        self.check("core-rdna2:S_MAX_U32", "S0=4 S1=4", SCC=0)
        self.check("core-rdna2:V_MAX_F32", "S0=0x7fc00001 S1=0x7fc00002", D0=0x7FC00002)
        self.check("core-rdna3:V_MAX_F32", "S0=0x7fc00001 S1=0x7fc00002", D0=0x7FC00001)
        self.check("core-rdna2:V_SAT_PK_U8_I16", "S0=0x0100ffff D0=0x12345678", D0=0xFF00)
        self.check("core-rdna2:V_INTERP_P2_F32", "S0=3.0 D0=1.0 LDS[0x20]=0x40000000", D0=0x40E00000)
        self.check("core-rdna2:V_INTERP_P2_F16", "S0=3.0 S2=1.0 OPSEL=9 LDS[0x20]=0x40000000 D0=7", D0=0x47000007)
        self.check("core-rdna2:V_INTERP_MOV_F32", "S0=0 LDS[0x10]=5", D0=5)


class PartOfADiff(Case):
    def test_only_the_chosen_are_compared(self):
        records = self.records("diff", "core-rdna3", "core-rdna4", "--op", "s_max_i32, V_NOT_B32", status=1)
        self.assertEqual({r["a"]: r["verdict"] for r in records}, {"S_MAX_I32": "different", "V_NOT_B32": "equivalent"})

    def test_a_pattern_that_fits_nothing_is_refused(self):
        result = self.qcode("diff", "core-rdna3", "core-rdna4", "--op", "V_NOT_B32,V_ABSENT*", status=2)
        self.assertIn("'V_ABSENT*' matches no instruction", result.stderr)

    def test_waits_are_not_called_equivalent(self):
        records = self.records("diff", "core-rdna3", "core-cdna4", "--op", "S_WAITCNT,S_NOP", status=(0, 3))
        self.assertEqual({r["a"]: r["verdict"] for r in records}, {"S_WAITCNT": "unsupported", "S_NOP": "equivalent"})


class Witness(Invented):
    XAD = "D0.u32 = S2.u32 + (S1.u32 %s S0.u32)"

    def test_one_manual_is_enough(self):
        self.assertEqual(self.findings(entry("V_XAD_U32 VOP3 581", self.XAD % "^")), [])
        witness = self.only("model", entry("V_XAD_U32 VOP3 581", self.XAD % "|"))["witness"]
        self.assertEqual(self.replay(witness["command"])[0]["out"], witness["out"])
        self.assertEqual(self.replay(witness["other_command"])[0]["out"], witness["want"])

    def test_a_text_that_has_lost_its_statements(self):
        for heading in ("V_XAD_U32 VOP3 581", "BUFFER_LOAD_B32 VBUFFER 20"):
            self.only("model", entry(heading, "// Only this is left."))
        self.assertEqual(self.findings(entry("V_XAD_U32 VOP3 581", None)), [])

    def test_an_image_atomic_is_held_to_the_global_one(self):
        text = "was = MEM[ADDR].b32;\nMEM[ADDR].b32 = was %s DATA.b32;\nRETURN_DATA.b32 = was"
        plain = entry("GLOBAL_ATOMIC_XOR_B32 VGLOBAL 62", text % "^")
        self.assertEqual(self.findings(plain, entry("IMAGE_ATOMIC_XOR VIMAGE 20", text % "^")), [])
        self.only("law", plain, entry("IMAGE_ATOMIC_XOR VIMAGE 20", text % "|"))

    def test_a_text_is_not_blamed_for_an_amendment(self):
        text = "was = MEM[ADDR].b32;\nMEM[ADDR].b32 = was ^ DATA.b32;\nRETURN_DATA.b32 = was"
        self.assertEqual(self.findings(entry("BUFFER_ATOMIC_XOR_B32 VBUFFER 62", text), options=("--check", "law")), [])

    def test_what_another_check_finds_is_not_doubled(self):
        wrong = entry("V_XOR_B32 VOP2 29", "D0.u32 = S1.u32 | S0.u32")
        self.only("law", wrong)
        self.only("model", wrong, options=("--check", "model"))

    def test_a_caller_is_not_blamed_for_its_callee(self):
        callee = entry("V_SAD_U8 VOP3 546", "D0.u32 = S0.u32 + S1.u32 + S2.u32")
        caller = "D0.u32 = S2.u32 + v_sad_u8(S0, S1, 0U) * %s"
        findings = self.findings(callee, entry("V_SAD_HI_U8 VOP3 547", caller % "65536U"))
        self.assertEqual([finding["op"] for finding in findings], ["V_SAD_U8"])
        findings = self.findings(callee, entry("V_SAD_HI_U8 VOP3 547", caller % "256U"))
        self.assertEqual([finding["op"] for finding in findings], ["V_SAD_U8", "V_SAD_HI_U8"])

    def test_a_law_with_no_text_takes_the_familys(self):
        self.write("mine/a.qc", "@law mine\n@says XAD is as modelled\n@match V_XAD_U32\n")
        finding = self.only("law", entry("V_XAD_U32 VOP3 581", self.XAD % "|"), options=("--corpus", "mine"))
        self.assertEqual(finding["witness"]["law"], "mine")


if __name__ == "__main__":
    unittest.main()
