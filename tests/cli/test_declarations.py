"""An ISA is what it declares: nothing is guessed from a name, and no import replaces another unasked."""

import json
import subprocess
import unittest

from harness import LLVM_BIN, MANUALS, SHARED, Case, needs_manuals

TOY = """qcode-isa 1
name {}
instruction V_WIDEN VOP1 1
  code D0.f32 = fp8_to_f32(S0.fp8)
instruction V_WIDEN_BF8 VOP1 2
  code D0.f32 = bf8_to_f32(S0.bf8)
instruction V_NARROW VOP1 3
  code D0.u32 = 32'U(bits(f32_to_fp8(S0.f32)))
instruction V_NARROW_BF8 VOP1 4
  code D0.u32 = 32'U(bits(f32_to_bf8(S0.f32)))
end
"""


def fnuz_value(code, fraction_bits, bias):
    field, fraction = divmod(code & 0x7F, 1 << fraction_bits)
    size = (fraction / (1 << fraction_bits) + (field > 0)) * 2.0 ** (max(field, 1) - bias)
    return -size if code & 0x80 else size


class Declarations(Case):
    def toy(self, name):
        return self.write("toy.isa", TOY.format(name))

    def widened(self, name, *options):
        return self.records("eval", f"{self.toy(name)}:V_WIDEN", "S0=0x40", *options)[0]["out"]["D0"]

    def test_a_name_that_only_looks_known_is_refused(self):
        for name in "cdna1", "cdna5", "cdna4-draft", "rdna3.7", "rdna44", "cdna", "gfx11":
            error = self.qcode("eval", f"{self.toy(name)}:V_WIDEN", status=2).stderr
            self.assertIn(f"'{name}' is not an ISA that qcode knows", error)

    def test_the_refusal_names_the_isa_that_is_like_an_unknown_one(self):
        error = self.qcode("list", self.toy("draft\nlike cdna5"), status=2).stderr
        self.assertIn("draft is like 'cdna5', which is not an ISA that qcode knows", error)

    def test_annotate_reads_no_code_as_another_familys(self):
        for gpu, status, message in (
            ("gfx942", 2, "k.s: error: the code is for gfx942 (cdna3), not for cdna4"),
            ("gfx908", 2, "k.s: error: the ISA of gfx908 is not one that qcode knows"),
            ("gfx950", 0, ""),
            ("gfx9999", 0, ""),
        ):
            self.write("k.s", f'.amdgcn_target "amdgcn-amd-amdhsa--{gpu}"\nv_mov_b32 v0, v1\n')
            done = self.qcode("annotate", "k.s", "--isa", "core-cdna4", status=status)
            self.assertIn(message, done.stderr)
            self.assertEqual("v0 = v1" in done.stdout, status == 0)

    def test_a_corpus_folder_declares_an_isa(self):
        self.write("mine/next.qc", "@declare cdna9\n@has cdna ieee-mode fnuz-fp8\nNARROWEST_WAVE = 64\n")
        self.assertEqual(self.widened("cdna9", "--corpus", "mine"), "0x3f800000")
        self.assertEqual(self.widened("cdna4", "--corpus", "mine"), "0x40000000")

    def test_a_folder_that_only_defines_the_wave_size_opens(self):
        self.write("mine/next.qc", "@define\n@isa other*\nNARROWEST_WAVE = 32\n")
        self.assertEqual(len(self.records("list", self.toy("other"), "--corpus", "mine")), 4)

    def test_a_folder_chooses_the_format_of_a_file(self):
        self.write("mine/scalar.qc", '@define\nFILE_FORMAT = "SOP2"\n')
        path = self.write("add.qc", "D0.u32 = S0.u32 + S1.u32")
        self.assertIn("S0: b32x1 in 1 VGPR", self.qcode("ir", path).stdout)
        self.assertIn("S0: b32x1 in 1 SGPR", self.qcode("ir", path, "--corpus", "mine").stdout)

    def test_a_folder_of_the_first_release_opens_whole(self):
        """It has patterns on names, a name in lower case, and a file that is not read."""
        self.write("mine/notes.txt", "@table nothing\n")
        self.write("mine/all.qc", (
            "@define\n@isa cdna* rdna[34]\nSEVEN = 7U\n\n"
            "@correction\n@op V_WIDEN\n@replaces *\nD0.u32 = SEVEN\n\n"
            "@encoding\n@isa cdna*\nM0_CODE = 124\n\n"
            "@instruction v_more vop1 9\nD0.u32 = S0.u32 + SEVEN\n"))
        self.assertEqual(self.widened("cdna4", "--corpus", "mine"), "0x00000007")
        listing = self.write("k.s", "v_more_e32 v1, v2\n")
        self.assertIn("SEVEN", self.qcode("annotate", listing, "--isa", self.toy("cdna4"), "--corpus", "mine").stdout)

    def test_bad_declarations(self):
        for text, message in (
            ("@declare x\n@has cdan\nNARROWEST_WAVE = 64\n", "next.qc:2: error: 'cdan' is no feature"),
            ("@declare x\n@gpu gfx1\nNARROWEST_WAVE = 64\n", "next.qc:2: error: expected '@gpu NAME MACHINE"),
            ("@declare x\nNARROWEST_WAVE = 16\n", "next.qc:2:1: error: NARROWEST_WAVE is 32 or 64"),
            ("@instruction V_MORE VOP1\n", "next.qc:1: error: expected '@instruction NAME FORMAT OPCODE'"),
            ("@declare x\nNARROWEST_WAVE = 32 + 32\n", "next.qc:2:1: error: NARROWEST_WAVE takes a plain whole number"),
        ):
            self.write("mine/next.qc", text)
            self.assertIn(message, self.qcode("list", self.toy("x"), "--corpus", "mine", status=2).stderr)

    def test_every_fnuz_code_widens_and_narrows(self):
        rows = []
        for suffix, fraction_bits, bias in ("", 3, 8), ("_BF8", 2, 16):
            def row(op, value, want, mode=0x3F0):
                rows.append({"op": op + suffix, "in": {"S0": value, "MODE": hex(mode)}, "want": {"D0": want}})

            for code in set(range(256)) - {0x80}:
                value = repr(fnuz_value(code, fraction_bits, bias))
                row("V_WIDEN", hex(code), value)
                row("V_NARROW", value, hex(code))
            row("V_WIDEN", "0x80", "0xffc00000")
            edges = ("-0.0", 0, 0), ("-1.0e-9", 0, 0), ("1.0e9", 0x80, 0x7F), ("-1.0e9", 0x80, 0xFF)
            for value, code, saturated in edges:
                row("V_NARROW", value, hex(code))
                row("V_NARROW", value, hex(saturated), mode=0x8003F0)
            row("V_NARROW", "0x7fc00000", "0x80", mode=0x8003F0)
        path = self.write("rows.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
        results = self.records("test", path, "--isa", self.toy("cdna3"))
        self.assertEqual([result["pass"] for result in results], [True] * len(rows))

    def object_for(self, gpu):
        source = self.write("k.s", "s_endpgm\n")
        target = ["-triple=amdgcn-amd-amdhsa", f"-mcpu={gpu}"]
        subprocess.run([LLVM_BIN / "llvm-mc", *target, "-filetype=obj", source, "-o", self.folder / "k.o"], check=True)
        return "k.o"

    def test_code_of_another_family_is_refused_by_name(self):
        for gpu in "gfx908", "gfx1010", "gfx1250":
            code = self.object_for(gpu)
            for options in (), ("--isa", "core-cdna4"), ("--isa", "core-rdna4"), ("--isa", gpu):
                error = self.qcode("run", code, "--groups", 1, "--threads", 1, *options, status=2).stderr
                self.assertIn(gpu, error, options)
            self.assertIn(gpu, self.qcode("decode", "core-cdna4", code, status=2).stderr)
        for gpu, other in ("gfx942", "gfx950"), ("gfx90a", "gfx942"), ("gfx1030", "gfx1100"):
            code = self.object_for(gpu)
            error = self.qcode("run", code, "--groups", 1, "--threads", 1, "--isa", other, status=2).stderr
            self.assertIn(f"the code is for {gpu}", error)

    @needs_manuals
    def test_cdna3_has_its_own_fp8(self):
        self.use_empty_home()
        self.qcode("import", SHARED / "manuals/cdna3.txt")
        self.assertEqual(self.records("eval", "cdna3:V_CVT_F32_FP8", "S0=0x40")[0]["out"]["D0"], "0x3f800000")
        product = ("eval", "cdna3:V_MFMA_F32_16X16X32_FP8_BF8", "EXEC=0xffffffffffffffff", "--engine", "interp")
        for a, want in ("0x7f", "0x43700000"), ("0x40", "0x3f800000"), ("0x80", "0xffc00000"):
            result = self.records(*product, f"S0[0]={a}", "S1[0]=0x40")[0]["out"]["D0"]
            self.assertEqual(int(result, 16) & 0xFFFFFFFF, int(want, 16))


@needs_manuals
class Replacing(Case):
    def setUp(self):
        super().setUp()
        self.use_empty_home()
        self.qcode("import", MANUALS["rdna4"])
        self.stored = self.folder / "home/isa/rdna4.isa"
        self.before = self.stored.read_bytes()

    def test_another_manual_needs_the_option(self):
        arguments = ("import", MANUALS["cdna4"], "--isa", "rdna4")
        self.assertIn("--replace", self.qcode(*arguments, status=2).stderr)
        self.assertEqual(self.stored.read_bytes(), self.before)
        self.qcode(*arguments, "--replace")
        self.assertIn("like cdna4\n", self.stored.read_text())

    def test_a_chapter_does_not_replace_the_whole(self):
        text = MANUALS["rdna4"].read_text()
        chapter = self.write("chapter.txt", text[text.rindex("Chapter 16. Instructions"):])
        self.assertIn("encodings that this one lacks", self.qcode("import", chapter, "--isa", "rdna4", status=2).stderr)
        self.assertEqual(self.stored.read_bytes(), self.before)
        self.qcode("import", chapter, "--isa", "rdna4", "--replace")
        self.qcode("import", MANUALS["rdna4"])
        self.assertEqual(self.stored.read_bytes(), self.before)

    def test_a_misspelt_like_is_refused(self):
        error = self.qcode("import", MANUALS["rdna4"], "--isa", "t", "--like", "rnda4", status=2).stderr
        self.assertIn("'rnda4' is not an ISA that qcode knows", error)
        self.assertFalse((self.folder / "home/isa/t.isa").exists())


if __name__ == "__main__":
    unittest.main()
