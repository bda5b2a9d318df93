"""qcode decode: its kinds of input, bad input, and what the comparison with LLVM cannot see."""

import random
import subprocess
import unittest

from harness import LLVM_BIN, SOURCE, Case

PROGRAM = "start:\nv_add_f32 v0, 1.5, v2\ns_cbranch_scc0 start\ns_endpgm\n"
WORDS = ["060004ff", "3fc00000", "bfa1fffd", "bfb00000"]
CODE = b"".join(int(word, 16).to_bytes(4, "little") for word in WORDS)
KERNEL = "kernel void pick(global int *p) { int i = __builtin_amdgcn_workitem_id_x(); p[i] = p[i] > 3 ? i : 7; }"
# An ISA of our own invention, with the corpus that decodes it.
TOY_ISA = """qcode-isa 1
name toy
like rdna4
instruction V_TWICE_U32 VTOY 7
  code
    D0.u32 = S0.u32 + S0.u32
encoding VTOY
  field FROM 8:0
  field OP 16:9
  field TO 24:17
  field ENCODING 31:25 = 0b0111111
end
"""
TOY_RULE = "@encoding\n@format VTOY\nS0 = FROM;\nD0 = VGPR + TO\n"


def llvm(tool, *arguments, text=None):
    return subprocess.run([LLVM_BIN / tool, *arguments], input=text, capture_output=True, text=True, check=True).stdout


class Assembling(Case):
    def assemble(self, cpu, text):
        path = self.folder / "code.o"
        llvm("llvm-mc", "-triple=amdgcn-amd-amdhsa", "-mcpu=" + cpu, "-filetype=obj", "-o", path, text=text)
        return path

    def operands(self, cpu, text):
        return self.records("decode", cpu, self.assemble(cpu, text))[0]["operands"]


class Input(Assembling):
    def assert_program(self, *arguments):
        records = self.records("decode", "gfx1201", *arguments)
        self.assertEqual(
            [(r["offset"], r["size"], r["op"], r["format"]) for r in records],
            [(0, 8, "V_ADD_F32", "VOP2"), (8, 4, "S_CBRANCH_SCC0", "SOPP"), (12, 4, "S_ENDPGM", "SOPP")],
        )
        self.assertEqual(records[0]["operands"], {"D0": "v0", "S0": "0x3fc00000", "S1": "v2"})
        self.assertEqual(records[0]["text"], "v_add_f32_e32 v0, 0x3fc00000, v2")
        self.assertEqual(records[1]["target"], 0)
        return records

    def test_hex_as_people_paste_it(self):
        for arguments in (
            WORDS,
            [", ".join("0x" + word.upper() for word in WORDS)],
            ["0x60004ff 0x3fc00000 0xbfb00000bfa1fffd"],
            [CODE.hex(" ")],
            ["[" + ",".join(hex(byte) for byte in CODE) + "]"],
            ["".join(f"\\x{byte:02x}" for byte in CODE)],
            [CODE.hex(" ", 4), "--bytes"],
            ["".join(WORDS), "--words"],
        ):
            with self.subTest(arguments):
                self.assert_program(*arguments)

    def test_a_long_run_is_bytes_and_says_so(self):
        self.assert_program(CODE.hex())
        self.assertIn("ambiguous", self.qcode("decode", "gfx1201", CODE.hex()).stderr)
        self.assertEqual(self.qcode("decode", "core-rdna4", CODE.hex(), "--bytes").stderr, "")

    def test_files(self):
        code_object = self.assemble("gfx1201", PROGRAM)
        self.assertEqual(self.assert_program(code_object)[0]["label"], "start")
        self.assert_program(self.write("raw", CODE))
        self.assert_program(self.write("dump.txt", llvm("llvm-objdump", "-d", code_object)))
        saved = f"\ufeff# a program\r\n\r\n0: {WORDS[0]} {WORDS[1]} // add\r\n8: {WORDS[2]}\r\n{WORDS[3]}"
        self.assert_program(self.write("saved.hex", saved))
        listing = llvm(
            "llvm-mc", "-triple=amdgcn", "-mcpu=gfx1201", "-show-encoding", text=PROGRAM.replace("0 start", "0 -3")
        )
        self.assert_program(self.write("listing.s", listing))
        self.assert_program(listing)

    def test_the_text_has_both_views(self):
        lines = self.qcode("decode", "gfx1200", *WORDS).stdout.splitlines()
        self.assertRegex(lines[0], r"0  v_add_f32_e32 v0, 0x3fc00000, v2 +; V_ADD_F32 D0=v0 S0=0x3fc00000 S1=v2$")
        self.assertTrue(lines[1].endswith("-> 0"))

    def test_a_code_object_gives_the_wave_size_and_must_fit_the_isa(self):
        for flag, mask in (("-mwavefrontsize64", "vcc"), ("-mno-wavefrontsize64", "vcc_lo")):
            path = self.folder / "kernel.o"
            llvm(
                "clang",
                "-xcl",
                "-target",
                "amdgcn-amd-amdhsa",
                "-mcpu=gfx1101",
                flag,
                "-nogpulib",
                "-O2",
                "-c",
                "-o",
                path,
                "-",
                text=KERNEL,
            )
            compares = [r for r in self.records("decode", "gfx1100", path) if r["format"] == "VOPC"]
            self.assertEqual(compares[0]["operands"]["D0"], mask)
        self.assertIn("gfx1101, whose ISA is rdna3", self.qcode("decode", "gfx1201", path, status=2).stderr)

    def test_every_target_has_llvms_machine_number(self):
        for line in (SOURCE / "corpus/isas.qc").read_text().splitlines():
            if line.startswith("@gpu"):
                cpu, machine = line.split()[1:3]
                self.assertEqual(self.assemble(cpu, "s_endpgm").read_bytes()[48], int(machine, 16), cpu)

    def test_bad_input(self):
        for arguments, message in (
            (["bfb0000"], "ambiguous"),
            (["00 bfb00000"], "ambiguous"),
            (["0xbfb0"], "ambiguous"),
            (["s_endpgm"], "not hex"),
            ([""], "no hex"),
            (["missing.bin"], "missing.bin"),
            ([self.write("empty", "")], "no hex"),
            ([self.write("words.txt", "bfb00000\nbfb0000g\n")], "words.txt:2:1"),
            ([self.write("short.o", b"\x7fELF\2\1\1" + bytes(70))], "short.o"),
            (["bfb00000", "--wave", "48"], "48"),
            (["bfb00000", "--words", "--bytes"], "only one"),
        ):
            with self.subTest(arguments):
                self.assertIn(message, self.qcode("decode", "gfx1201", *arguments, status=2).stderr)


class Decoding(Assembling):
    def test_unknown_and_cut_off_words_give_offset_and_value(self):
        records = self.records("decode", "gfx1201", "bfb00000 bfff0000 bfb00000 060004ff", status=1)
        self.assertEqual([r["op"] for r in records], ["S_ENDPGM", None, "S_ENDPGM", None])
        self.assertEqual(records[1]["error"], "unknown instruction 0xbfff0000 at offset 0x4")
        self.assertEqual(records[3]["error"], "cut-off instruction 0x060004ff at offset 0xc")
        self.assertEqual(
            self.records("decode", "gfx1201", "01 02", status=1)[0]["error"], "cut-off instruction 0x0201 at offset 0x0"
        )

    def test_invalid_operands_are_unknown(self):
        for why, *arguments in (
            ("v[255:256]", "gfx1201", "7e002fff"),
            ("a reserved source", "gfx1201", "be8000d1"),
            ("a VGPR as a lane mask", "gfx1201", "d5010000 04120501"),
            ("a literal where DPP is", "gfx1201", "d5030000 0001fefa ff00e401"),
            ("VOPD in wave64", "gfx1201", "ca100101 00000102", "--wave", "64"),
            ("scales for no product", "gfx950", "d3ac0000 00020501 bf810000"),
        ):
            with self.subTest(why):
                self.assertIn("unknown", self.records("decode", *arguments, status=1)[0]["error"])

    def test_unused_fields_are_ignored(self):
        # The third source of an addition names a literal, and a load has a data register.
        for clean, noisy in (("d5030000 00020501", "d5030000 03fe0501"), ("d8d80000 01000002", "d8d80000 01ffff02")):
            first, second = (self.records("decode", "gfx1201", words) for words in (clean, noisy))
            self.assertEqual([(r["size"], r["operands"]) for r in first], [(r["size"], r["operands"]) for r in second])

    def test_constants_have_the_operands_type(self):
        for cpu, text, role, bits in (
            ("gfx1201", "v_trunc_f64 v[0:1], 1.5", "S0", "0x3ff8000000000000"),
            ("gfx1201", "s_mov_b64 s[0:1], 0x80000001", "S0", "0x80000001"),
            ("gfx1201", "s_ashr_i64 s[0:1], 0x80000001, 1", "S0", "0xffffffff80000001"),
            ("gfx1201", "s_mov_b64 s[0:1], -2", "S0", "0xfffffffffffffffe"),
            ("gfx1201", "s_add_f16 s0, 1.0, s1", "S0", "0x3c00"),
            ("gfx1201", "v_pk_add_f16 v0, 1.0, v1", "S0", "0x3c00"),
            ("gfx1201", "v_pk_add_u16 v0, 1.0, v1", "S0", "0x3f800000"),
            ("gfx1201", "v_dot2_f32_bf16 v0, 1.0, v1, v2", "S0", "0x3f803f80"),
            ("gfx1201", "v_fma_mix_f32 v0, v1, 1.0, 1.0 op_sel_hi:[0,1,0]", "S1", "0x3c00"),
            ("gfx1201", "v_fma_mix_f32 v0, v1, 1.0, 1.0 op_sel_hi:[0,1,0]", "S2", "0x3f800000"),
            ("gfx1201", "v_wmma_f16_16x16x16_f16 v[0:3], v[4:7], v[8:11], 1.0", "S2", "0x3c003c003c003c00"),
            ("gfx950", "v_mfma_f32_4x4x1_16b_f32 a[0:3], v0, v1, 1.0", "S2", "0x3f8000003f800000"),
            ("gfx950", "s_mov_b64 s[0:1], src_shared_base", "S0", "0x1000000000000"),
        ):
            with self.subTest(text):
                self.assertEqual(self.operands(cpu, text)[role], bits)

    def test_buffer_formats(self):
        text = "tbuffer_load_format_x v0, off, s[0:3], s4 format:"
        for cpu, number in (("gfx1100", 22), ("gfx1201", 63), ("gfx950", 7 << 4 | 11)):
            self.assertEqual(self.operands(cpu, f"{text}{number}")["FORMAT"], hex(number))

    def test_random_bytes_are_listed_to_the_end(self):
        # These two crash LLVM 22's disassembler.
        crashes = {"gfx1201": "ff4fcdbe4141b342", "gfx950": "0008acd32ad30318f809add30071fe9b89d0ba95"}
        for isa in ("gfx1100", "gfx1201", "gfx950"):
            code = bytes.fromhex(crashes.get(isa, "")) + random.Random(isa).randbytes(8001)
            records = self.records("decode", isa, self.write("random", code), "--raw", status=1)
            self.assertEqual(sum(record["size"] for record in records), len(code))
            self.assertGreater(sum(record["text"] is not None for record in records), len(records) / 4)


class OwnRules(Case):
    def decode(self, rules, status=0):
        self.write("corpus/toy.qc", rules)
        return self.qcode("decode", self.write("toy.isa", TOY_ISA), "7e060f05", "--corpus", "corpus", status=status)

    def test_a_new_format_needs_only_data(self):
        self.assertIn("V_TWICE_U32 D0=v3 S0=v5", self.decode(TOY_RULE).stdout)

    def test_an_entry_without_pseudocode_keeps_its_literal(self):
        self.write("corpus/toy.qc", TOY_RULE)
        isa = self.write("toy.isa", TOY_ISA.replace("  code\n    D0.u32 = S0.u32 + S0.u32\n", ""))
        self.assertEqual(
            [r["size"] for r in self.records("decode", isa, "7e060eff 12345678", "--corpus", "corpus")], [8]
        )

    def test_fields_and_entries_can_be_added(self):
        added = "@encoding\n@format VTOY\n@field OP 16:10\n@instruction V_SAME_B32 VTOY 3\nD0.b32 = S0.b32\n"
        self.assertIn("V_SAME_B32 D0=v3 S0=v5", self.decode(TOY_RULE + added).stdout)

    def test_a_bad_rule_is_refused_with_its_place(self):
        for rule in ("S1 = NOWHERE", "NOWHERE = 1", "S1 = FROM[9]", "S1 = FROM / 2", "S1 = f(TO)", "@field OP 3:9"):
            with self.subTest(rule):
                self.assertIn("toy.qc:3", self.decode("@encoding\n@format VTOY\n" + rule, status=2).stderr)

    def test_an_isa_file_may_have_no_tables(self):
        bare = self.write("bare.isa", "qcode-isa 1\nname bare\nlike rdna4\ninstruction S_NOP SOPP 0\nend\n")
        self.assertIn("no encoding tables", self.qcode("decode", bare, "bfb00000", status=2).stderr)


if __name__ == "__main__":
    unittest.main()
