"""A seeded sample of the mutation benchmark."""

import sys
import unittest
from pathlib import Path

from harness import QCODE, SOURCE, Case, needs_manuals
from model_sample import sample_of_rdna4

sys.path.append(str(SOURCE / "bench"))
from mutants import Mutation


class Mutants(Case):
    def check(self, path, share):
        verdicts, false_proofs = Mutation(Path(QCODE), self.folder, self.environment).round(path.read_text(), 1, share)
        self.assertEqual(false_proofs, set())
        self.assertGreater(verdicts["different"], verdicts.total() / 2)
        self.assertGreater(verdicts["equivalent"], 0)

    def test_a_core_model(self):
        self.check(self.write("sample.isa", sample_of_rdna4(QCODE)), 1)

    @needs_manuals
    def test_a_manual(self):
        self.check(Path(self.environment["QCODE_HOME"]) / "isa/rdna4.isa", 0.04)


if __name__ == "__main__":
    unittest.main()
