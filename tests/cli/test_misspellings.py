"""Mutation tests with misspelt names and with calls, and the warnings that keep a slip from passing as a proof."""

import sys
import unittest
from pathlib import Path

from harness import QCODE, SOURCE, Case, needs_manuals
from model_sample import sample_of_rdna4

sys.path.append(str(SOURCE / "bench"))
import mutants  # noqa: E402

TEXTS = (
    "low = S0.u32; if S1.u32 == 0x51deU then low = 0U endif; D0.u32 = low",
    "declare sum : 32'U; sum = 0U; for bit in 0 : 3 do sum += S0[bit] endfor; D0.u32 = sum",
    "top = S0.u32; lower = lambda(by) (top = top - by;); if S1[0] then lower(3U) endif; D0.u32 = top",
    "pair[15 : 0] = S0.u16; pair[31 : 16] = S1.u16; D0.b32 = pair; SCC = pair == 0U",
)


class Slips(Case):
    def test_every_misspelt_name_in_a_file_is_named(self):
        for text in TEXTS:
            original = self.write("original.qc", text)
            self.assertEqual(self.qcode("prove", original, original).stderr, "")
            paths = {}
            for token in mutants.TOKEN.finditer(text):
                for slip in mutants.misspellings(token[0]):
                    mutant = text[: token.start()] + slip + text[token.end():]
                    paths[str(self.write(f"{len(paths)}.qc", mutant))] = mutant
            self.assertGreater(len(paths), 10)
            for record in self.records("check", *paths, status=(0, 1)):
                self.assertRegex(str(record["diagnostics"]), "never read|never defined|no known place|not a number",
                                 paths[record["op"]])

    def test_each_command_warns_of_a_name_that_is_never_read(self):
        path = self.write("slip.qc", "low = S0.u32;\nif S1.u32 == 9U then lwo = 0U endif;\nD0.u32 = low")
        for command in (("check", path), ("eval", path), ("prove", path, "core-rdna4:V_MOV_B32"),
                        ("prove", "core-rdna4:V_MOV_B32", path), ("search", path, "--isa", "core-rdna4")):
            self.assertEqual(self.qcode(*command).stderr.count("slip.qc:2:22: warning: 'lwo' is never read"), 1)

    def test_other_text_with_no_effect(self):
        for text, warning in (
            ("S1.u32 == 3U", "this value is never used"),
            ("v_add_f32(S0, S1)", "this value is never used"),
            ("D0.f32 = v_add_f32(S0, S1, S2)", "V_ADD_F32 never reads argument 3"),
            ("twice = lambda(x) (x + x)", "'twice' is never read"),
            ("for i in 3 : 0 do D0[i] = 1 endfor", "this loop never runs"),
            ("D0.u32[40] = 1", "this writes past the end"),
        ):
            self.assertIn(warning, self.qcode("check", self.write("a.qc", f"D0.u32 = S0.u32; {text}")).stderr)
        quiet = self.write("a.qc", "D0.u32 = 0U; for i in 0 : 3 do D0.u32 += S0.u32 endfor")
        self.assertEqual(self.qcode("check", quiet).stderr, "")

    def test_findings_keep_the_ids_of_the_first_release(self):
        """Users' baselines hold these ids, which release 0.1.0 gave."""
        self.use_empty_home()
        isa = self.write("toy.isa", "qcode-isa 1\nname toy\nlike rdna4\ninstruction V_SLIP VOP1 1\n  code "
                         "spare = S0.u32; LOST = 1; for i in 0 : 1 do D0.u32 = typo + laneID endfor\nend\n")
        checks = ("--check", "unused-value", "--check", "undefined-name")
        ids = {record["id"] for record in self.records("errata", isa, *checks, status=1)}
        self.assertEqual(ids, {"V_SLIP/undefined-name/817006",
                               "V_SLIP/undefined-name/a1af1e",
                               "V_SLIP/unused-value/567c4b"})


class Mutants(Case):
    def round(self, text, share, mutator):
        verdicts, false_proofs = mutants.Mutation(Path(QCODE), self.folder, self.environment).round(
            text, 1, share, mutator)
        self.assertEqual(false_proofs, set())
        return verdicts

    def test_misspelt_names(self):
        verdicts = self.round(sample_of_rdna4(QCODE), 0.2, mutants.misspellings)
        self.assertGreater(verdicts["unsupported"], 10)
        self.assertLess(verdicts["equivalent"], verdicts.total() / 10)

    @needs_manuals
    def test_calls_of_another_instruction(self):
        text = (Path(self.environment["QCODE_HOME"]) / "isa/rdna4.isa").read_text()
        verdicts = self.round(text, 0.3, mutants.other_callees(text))
        self.assertGreater(verdicts["different"], 4)


if __name__ == "__main__":
    unittest.main()
