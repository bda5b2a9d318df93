"""A GPU's name means its imported manual, and otherwise its core model, which is said on standard error."""

import json
import re
import struct
import unittest

from harness import SOURCE, Case

NOTE = "no manual is imported for gfx1100, so it is taken from qcode's own model, core-rdna3"
KERNEL = '.amdgcn_target "amdgcn-amd-amdhsa--gfx1100"\nv_mov_b32 v1, 7\ns_endpgm\n'
TOY = "qcode-isa 1\nname rdna3\ninstruction V_MOV_B32 VOP1 1\n  code D0.u32 = 42U\nend\n"


class GpuNames(Case):
    def setUp(self):
        super().setUp()
        self.use_empty_home()
        self.write("k.s", KERNEL)
        self.write("mine.qc", "D0.u32 = S0.u32\n")
        row = {"isa": "gfx1100", "op": "V_MOV_B32", "in": {"S0": "7"}, "want": {"D0": "7"}}
        self.write("rows.jsonl", (json.dumps(row) + "\n") * 2)

    def test_every_command_says_once_that_it_uses_the_model(self):
        for command in ("eval gfx1100:V_MOV_B32 S0=7", "eval mine.qc --isa GFX1100 S0=7", "show gfx1100:v_mov_b32",
                        "ast gfx1100:V_MOV_B32", "ir gfx1100:V_MOV_B32", "test rows.jsonl --engine interp",
                        "decode gfx1100 7e020287", "annotate k.s", "run k.s --groups 1 --threads 1",
                        "prove gfx1100:V_MOV_B32 mine.qc", "search copies --isa gfx1100", "check gfx1100",
                        "build gfx1100 --op V_MOV_B32 -o out"):
            with self.subTest(command):
                result = self.qcode(*command.split(), "--json")
                self.assertEqual(result.stderr.count(NOTE), 1, result.stderr)
                self.assertNotIn("no manual", result.stdout)

    def test_each_gpu_has_its_model(self):
        text = (SOURCE / "corpus/isas.qc").read_text()
        declared = [each for each in re.findall(r"(?m)^@declare (\S+)\n((?:@.*\n)+)", text) if "@gpu" in each[1]]
        self.assertEqual(len(declared), 7)
        for isa, lines in declared:
            for gpu in re.findall(r"@gpu (\S+)", lines):
                result = self.qcode("eval", f"{gpu}:V_MOV_B32", "--engine", "interp")
                self.assertTrue(result.stderr.endswith(f"core-{isa}\n"), result.stderr)

    def test_an_imported_manual_wins_in_silence(self):
        self.write("home/isa/rdna3.isa", TOY)
        result = self.qcode("eval", "gfx1101:V_MOV_B32", "--json")
        self.assertEqual((json.loads(result.stdout)["out"]["D0"], result.stderr), ("0x0000002a", ""))
        self.assertIn("core-rdna4", self.qcode("show", "gfx1201:V_MOV_B32").stderr)

    def test_the_name_of_a_manual_or_a_model_means_only_that(self):
        self.assertIn("'rdna3' is not an imported ISA", self.qcode("decode", "rdna3", "7e020287", status=2).stderr)
        self.write("home/isa/rdna3.isa", TOY)
        self.write("code.bin", struct.pack("<I", 0x7E020287))
        result = self.qcode("decode", "core-rdna3", "code.bin")
        self.assertEqual(("v_mov_b32" in result.stdout, result.stderr), (True, ""))

    def test_a_gpu_of_another_isa_is_refused(self):
        for command in "eval gfx908:V_MOV_B32", "show gfx908:V_MOV_B32", "list gfx908", "annotate mine.qc --isa gfx908":
            error = self.qcode(*command.split(), status=2).stderr
            self.assertEqual(error.count("error:"), 1, error)
            self.assertIn("the ISA of gfx908 is not one that qcode knows", error)

    def test_an_older_manual_is_refused_with_the_model_to_use(self):
        table = "\nChapter 12. Instructions\n\n12.1. SOP2 Instructions\n\n"
        table += "Opcode   Name      Description\n0   S_TWICE   Doubles.\n"
        error = self.qcode("import", self.write("a.txt", '"RDNA 2" Instruction Set\n' + table), status=2).stderr
        self.assertTrue(error.endswith("needs no manual: core-rdna2 for gfx1030\n"), error)
        error = self.qcode("import", self.write("b.txt", "AMD Instinct MI200\n" + table), status=2).stderr
        self.assertIn("core-cdna2 for gfx90a", error)


if __name__ == "__main__":
    unittest.main()
