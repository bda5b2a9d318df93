"""eval, test and check as users call them, and the rules of docs/language.md. Needs no manual."""

import json
import random
import struct
import unittest

from harness import Case

ENGINES = ("native", "interp", "z3")


def f32(number):
    return struct.unpack("<I", struct.pack("<f", number))[0]


class EvalCase(Case):
    def out(self, subject, *inputs):
        (record,) = self.records("eval", subject, *inputs)
        return {name: int(value, 16) for name, value in record["out"].items()}

    def run_text(self, text, *inputs):
        return self.out(self.write("own.qc", text), *inputs)

    def refuse(self, *arguments, status=2):
        result = self.qcode(*arguments, status=status)
        self.assertEqual(result.stdout, "")
        return result.stderr


class Inputs(EvalCase):
    def test_engines_agree_with_the_host(self):
        for engine in ENGINES:
            got = self.out("core-rdna4:v_fma_f32", "S0=1.5", "S1=-2.25", "S2=0x3f800000", "--engine", engine)
            self.assertEqual(got, {"D0": f32(1.5 * -2.25 + 1)})

    def test_floats_take_the_operand_type(self):
        self.assertEqual(self.out("core-rdna4:V_ADD_F16", "S0=1.5", "S1=1e1", "D0=0xabcd0000")["D0"], 0xABCD49C0)
        self.assertEqual(self.out("core-rdna4:V_ADD_F64", "S0=0.1", "S1=0.2")["D0"], 0x3FD3333333333334)
        self.assertEqual(self.out("core-rdna4:V_MOV_B32", "S0=-inf")["D0"], 0xFF800000)

    def test_spellings(self):
        for subject in ("core-rdna4:v_add_nc_u32", "CORE-RDNA4:V_ADD_NC_U32_e32", "core-rdna4:V_Add_Nc_U32_E64"):
            self.assertEqual(self.out(subject, "s0=-1", "S1=0b11", "SCC=1"), {"D0": 2})

    def test_lanes_and_masks(self):
        got = self.out("core-rdna4:V_CMP_EQ_U32", "laneId=40", "S0=5", "S1=5", "D0=0xff")
        self.assertEqual(got, {"D0": 1 << 40})
        got = self.out("core-rdna4:V_MOV_B32", "EXEC=0x81", "S0=1", "S0[7]=2", "S0[6]=3")
        self.assertEqual(got, {"D0": 1, "D0[7]": 2})
        self.assertEqual(self.out("core-rdna4:V_READFIRSTLANE_B32", "EXEC=0x80", "S0[7]=9"), {"D0": 9})

    def test_memory(self):
        got = self.out("core-rdna4:DS_STORE_B32", "VADDR=0x100", "OFFSET=4", "DATA=7")
        self.assertEqual(got, {"MEM[0x104]": 7})
        self.assertEqual(self.out("core-rdna4:DS_LOAD_B32", "VADDR=0x100", "MEM[0x100]=8")["D0"], 8)

    def test_bad_input_is_named(self):
        for arguments, message in (
            (("core-rdna4:V_ADD_F32", "S9=1"), "'S9' is not a known name"),
            (("core-rdna4:V_ADD_F32", "S0=one"), "S0=one: it is not a hex, decimal or float number"),
            (("core-rdna4:V_ADD_F32", "S0="), "it is not a hex"),
            (("core-rdna4:V_ADD_F32", "S0"), "is not NAME=VALUE"),
            (("core-rdna4:V_ADD_F32", "OMOD=4"), "more than 2 bits"),
            (("core-rdna4:V_ADD_F32", "S0[32]=1"), "the wave has 32 lanes"),
            (("core-cdna4:V_ADD_F32", "WAVE=32"), "has 64 lanes"),
            (("core-rdna4:V_AD_F32",), "Did you mean V_ADD_F32"),
            (("rdna9:V_ADD_F32",), "'rdna9' is not an imported ISA"),
            (("missing.qc",), "missing.qc: error: cannot read"),
            (("core-rdna4:V_ADD_F32", "--engine", "gpu"), "native, interp or z3"),
        ):
            self.assertIn(message, self.refuse("eval", *arguments))

    def test_a_value_wider_than_its_operand(self):
        self.assertIn("only the low 32 bits are read", self.qcode("eval", "core-rdna4:V_MOV_B32", "S0=0x100000001").stderr)

    def test_a_core_model_never_stands_in(self):
        self.use_empty_home()
        self.assertIn("qcode fetch", self.refuse("eval", "rdna4:V_ADD_F32"))


class Language(EvalCase):
    def test_rules(self):
        rules = (
            ("D0.u32 = S0[7 : 0] + S1[7 : 0]", "S0=0xff S1=0xff", 0x1FE),
            ("D0.u32 = { ~S0[0], S0[3 : 0] }", "S0=6", 0x16),
            ("D0.i32 = S0.i8 * 8'2", "S0=0x80", 0xFFFFFF00),
            ("D0.u32 = S0.i32 < S1.u32", "S0=-1 S1=1", 0),
            ("D0.u32 = S0.i32 < 64'I(S1.u32)", "S0=-1 S1=1", 1),
            ("D0.u32 = (1U << S0.u32) - 1U", "S0=40", 0xFFFFFFFF),
            ("D0.i32 = S0.i32 >> 99", "S0=-5", 0xFFFFFFFF),
            ("D0.i32 = S0.i32 / S1.i32 * 100 + S0.i32 % S1.i32", "S0=-7 S1=2", -301 & 0xFFFFFFFF),
            ("D0.u32 = S0.u32 / S1.u32", "S0=7", 0xFFFFFFFF),
            ("D0.u32 = S0.u32[0 : 31]", "S0=6", 0x60000000),
            ("D0.u32 = S0.u64[S1.u32 +: 8]", "S0=0xab00000000000000 S1=60", 0xA),
            ("D0.u32 = (200'U(S0.u64) * 200'U(S0.u64) << 50 >> S1.u32)[31 : 0]", "S0=-1 S1=114", 0xFFFFFFFE),
            ("D0.f32 = 32'F(64'F(S0.f32))", "S0=0x7f800001", 0x7F800001),
            ("D0.u32 = isSignalNAN(64'F(S0.f16))", "S0=0x7c01", 1),
            ("D0.f32 = S0.f32 * 2", "S0=1.5", f32(3)),
            ("D0.f32 = S0.f32 + S1.f32", "S0=1.0 S1=1e-30 MODE=0x3f1", f32(1) + 1),
            ("D0.f32 = S0.f32 + S1.f32", "S0=1 S1=1 MODE=0x3c0", 0),
            ("D0.u32 = S0.f32 <> S1.f32", "S0=nan", 0),
            ("D0.u32 = S0.f32 == DENORM.f32", "S0=0x80000002", 1),
            ("n = -1; for i in 0 : 31 do if S0[i] then n = i; break endif endfor; D0.i32 = n", "S0=0x30", 4),
            ("n = 0; for i in 1 : S0[3 : 0] do n += i endfor; D0.i32 = n", "S0=4", 10),
            ("f = lambda(x) (if x > 9 then return 9 endif; x + 1); D0.i32 = f(S0.i32) * 16 + f(S1.i32)", "S0=20 S1=2", 0x93),
            ("declare t : 8'U[3]; t[0] = 1; t[1] = 2; t[2] = 3; t[S0.u32] = 0x1ff; D0.u32 = t[S1.u32]", "S0=1 S1=1", 0xFF),
            ("t[15 : 0] = 16'1; t[31 : 16] = 16'2; D0 = t", "", 0x20001),
            ("{ a.u8, D0.u32 } = 40'0x1200000034; D0.u32 += a", "", 0x46),
            ("D0.i32 = v_max_i32(S0.i32, -3)", "S0=-9", -3 & 0xFFFFFFFF),
            ("d0.u32 = s0.u32 + 1U", "S0=1", 2),
        )
        for text, inputs, wanted in rules:
            with self.subTest(text):
                self.assertEqual(self.run_text(text, *inputs.split(), "--engine", "interp")["D0"], wanted)

    def test_bit_loops_that_become_one_operation(self):
        """Loops over part of a word, in both directions, for set and for clear bits."""
        chance = random.Random(1)
        for _ in range(24):
            low, count, start, wanted = chance.randrange(20), chance.randrange(8, 40), chance.randrange(3), chance.randrange(2)
            order = list(range(low, low + count))[:: chance.choice((1, -1))]
            bit = f"S0.u64[{order[0]} + {order[1] - order[0]} * i] == 1'{wanted}U"
            text = f"""n = S1.i32; m = S1.i32;
                for i in 0 : {count - 1} do m += {bit} ? 1 : 0 endfor;
                for i in 0 : {count - 1} do if {bit} then n = i + {start}; break endif endfor;
                D0 = {{ m, n }}"""
            values = [0, 2**64 - 1] + [(chance.getrandbits(64) & chance.getrandbits(64) & chance.getrandbits(64)) ^ (wanted - 1) % 2**64 for _ in range(30)]
            got = self.run_text(text, "EXEC=-1", "S1[*]=100", *(f"S0[{i}]={v}" for i, v in enumerate(values)), "--engine", "interp")
            for lane, value in enumerate(values):
                hits = [i for i, index in enumerate(order) if value >> index & 1 == wanted]
                self.assertEqual(got[f"D0[{lane}]" if lane else "D0"], (100 + len(hits)) << 32 | (hits[0] + start if hits else 100), text)

    def test_a_lane_reads_its_own_stores(self):
        text = 'store("LDS", S0.u32, S1.b32); D0.b32 = load("LDS", S2.u32, 32)'
        got = self.run_text(text, "S0=2", "S1=0xaabbccdd", "MEM[0]=0x11223344")
        self.assertEqual(got["D0"], 0xCCDD3344)

    def test_undefined_results_are_never_numbers(self):
        path = self.write("own.qc", "if S0.u32 > 3U then x = 1U endif;\nD0.u32 = x")
        self.assertEqual(self.out(path, "S0=4"), {"D0": 1})
        self.assertIn("'x' is not assigned on every path", self.refuse("eval", path, "S0=3", status=3))
        path = self.write("own.qc", "D0.u32 = typo * 0x10000U")
        self.assertIn("'typo' is never defined", self.refuse("eval", path, status=3))
        path = self.write("own.qc", "D.u32 = S0.u32")
        self.assertIn("'D', which is no known place", self.refuse("eval", path, status=3))

    def test_errors_and_limits(self):
        for text, message in (
            ("D0.u32 = S0.f32 & 1", "own.qc:1:10: error: '&' needs integers"),
            ("D0.u32 = S0.u32[S1.u32 : 0]", "the width of a slice must not depend"),
            ("D0.u32 = S0.u33x", "'.u33x' is not a type"),
            ("while S0.u32 > 0U do D0.u32 += 1U endwhile", "a while loop can only wait"),
            ("for i in 0 : S0.u32 do D0.u32 += 1U endfor", "limit of 4096 times"),
            ("f = lambda(x) (f(x)); D0.u32 = f(1)", "limit of 64"),
            ("x = 4096'0; D0.u32 = { x, x }", "limits of 1 and 4096"),
            ("for i in 0 : 4000 do for j in 0 : 4000 do D0.u32 ^= 1U endfor endfor", "limit of 2000000 steps"),
        ):
            with self.subTest(text):
                self.assertIn(message, self.refuse("eval", self.write("own.qc", text)))


class Check(EvalCase):
    def test_files(self):
        good = self.write("good.qc", b"\xef\xbb\xbf// note\r\n\r\nD0.u32 = S0.u32 + nothing\r\n")
        bad = self.write("bad.qc", "D0.u32 = 1;\nD0.u32 = (S0.u32")
        first, second = self.records("check", good, bad, status=1)
        self.assertEqual((first["op"], first["status"], first["parsed"], first["roundtrip"]), (str(good), "ok", True, True))
        self.assertEqual([(d["severity"], d["line"], d["column"]) for d in first["diagnostics"]], [("warning", 3, 19)])
        self.assertEqual((second["status"], second["parsed"], second["diagnostics"][0]["line"]), ("error", False, 2))

    def test_one_bad_entry_stops_no_other(self):
        entries = "".join(f"instruction V_{i} VOP1 {i}\n  code {code}\n" for i, code in enumerate(("D0.u32 = = 1", "D0.u32 = 2")))
        path = self.write("toy.isa", f"qcode-isa 1\nname toy\nlike rdna4\n{entries}instruction V_2 VOP1 2\nend\n")
        self.assertEqual([record["status"] for record in self.records("check", path, status=1)], ["error", "ok", "no-code"])
        self.assertEqual([record["support"] for record in self.records("list", path)], ["none", "exact", "none"])

    def test_core_models(self):
        for isa in ("core-rdna3", "core-rdna4", "core-cdna4"):
            records = self.records("check", isa)
            self.assertGreaterEqual(len(records), 80)
            self.assertEqual([r for r in records if r["status"] != "ok" or r["diagnostics"]], [])


class Vectors(EvalCase):
    def rows(self, *rows):
        return self.write("rows.jsonl", "\r\n\r\n".join(json.dumps({"isa": "core-rdna4", "op": "v_add_f32", **row}) for row in rows))

    def test_masks_and_distances(self):
        inputs = {"S0": "1.0", "S1": 2.0}
        path = self.rows(
            {"in": inputs, "want": {"D0": "0x40400000"}, "other": 1},
            {"in": inputs, "want": {"D0": "0x40400001"}},
            {"in": inputs, "want": {"D0": "0x40400001"}, "ulp": 1.0},
            {"in": inputs, "want": {"D0": "0x40400002"}, "ulp": 1},
            {"in": inputs, "want": {"D0": "0x404000ff"}, "mask": {"D0": "0xffffff00"}},
            {"in": {"S0": "inf"}, "want": {"D0": "0x7f800001"}, "ulp": 1},
        )
        records = self.records("test", path, status=1)
        self.assertEqual([(r["line"], r["pass"]) for r in records], list(zip(range(1, 12, 2), (True, False) * 3)))
        self.assertEqual(records[1]["out"], {"D0": "0x40400000"})

    def test_bad_files(self):
        self.assertIn("rows.jsonl:1: error: \"want\" is empty", self.refuse("test", self.rows({"want": {}})))
        self.assertIn("x.jsonl:2: error: not JSON", self.refuse("test", self.write("x.jsonl", "\n{")))
        self.assertIn("holds no vectors", self.refuse("test", self.write("x.jsonl", "")))
        result = self.qcode("test", self.rows({"want": {"D7": "0"}}), status=2)
        self.assertIn("rows.jsonl:1: error: 'D7' is not a known name", result.stderr)


class OwnCorpus(EvalCase):
    def setUp(self):
        super().setUp()
        self.isa = self.manual("double_it(S0.u32)")
        self.write("mine/helpers.qc", "@define\n@isa toy\ndouble_it = lambda(x) (x * 2U)\n")

    def manual(self, value):
        return self.write("toy.isa", f"qcode-isa 1\nname toy\nlike rdna4\ninstruction V_TOY VOP1 1\n  code D0.u32 = {value}\nend\n")

    def test_helpers_and_corrections(self):
        subject, own = f"{self.isa}:V_TOY", ("--corpus", self.folder / "mine")
        self.assertIn("'double_it' is never defined", self.refuse("eval", subject, status=3))
        self.assertEqual(self.out(subject, "S0=4", *own), {"D0": 8})
        fix = self.write("mine/deep/fix.qc", "@correction\r\n@isa toy\r\n@op V_TOY\r\n@reason Off by one.\r\nD0.u32 = double_it(S0.u32) + 1U\r\n")
        self.assertIn("stale", self.qcode("eval", subject, *own).stderr)
        self.qcode("pin", fix, "--isa", self.isa)
        self.assertEqual(self.out(subject, "S0=4", *own), {"D0": 9})
        self.assertEqual(self.out(subject, "S0=4", "--printed", *own), {"D0": 8})
        self.manual("double_it( S0.u32 ) // respaced")
        self.assertEqual(self.out(subject, "S0=4", *own), {"D0": 9})
        self.manual("double_it(S0.u32) + 5U")
        self.assertEqual(self.out(subject, "S0=4", *own), {"D0": 13})
        self.assertEqual(self.records("check", self.isa, *own)[0]["diagnostics"][0]["kind"], "stale-correction")

    def test_faulty_corpus(self):
        self.write("mine/z.qc", "@define\n@ops V_TOY\nx = 1")
        self.assertIn("z.qc:2: error: a @define section has no @ops", self.refuse("list", self.isa, "--corpus", self.folder / "mine"))
        self.assertIn("nowhere: error: cannot read", self.refuse("list", self.isa, "--corpus", "nowhere"))

    def test_an_isa_of_no_known_family(self):
        self.assertIn("--like", self.refuse("list", self.write("x.isa", "qcode-isa 1\nname other\nend\n")))


if __name__ == "__main__":
    unittest.main()
