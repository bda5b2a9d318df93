"""The fuzz targets accept their seeds, and survive them cut short and with bytes changed."""

import random
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from harness import BUILD, LLVM_BIN, QCODE, SOURCE, Case

sys.path.insert(0, str(SOURCE / "tests/fuzz"))
from seeds import write_seeds  # noqa: E402

MUTANTS = 40


class Targets(Case):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.seeds = Path(folder.name)
        write_seeds(QCODE, LLVM_BIN, cls.seeds)

    def replay(self, target, files):
        result = subprocess.run([BUILD / "tests/fuzz/fuzz_replay", target, *files], capture_output=True, text=True)
        self.assertEqual(result.returncode, 0, result.stderr[-3000:])
        return [line.split()[0] for line in result.stdout.splitlines()]

    def check(self, target):
        seeds, chooser, mutants = sorted((self.seeds / target).iterdir()), random.Random(1), []
        for number in range(MUTANTS):
            content = bytearray(chooser.choice(seeds).read_bytes())
            at = chooser.randrange(len(content))
            content[at:] = b"" if number % 2 else bytes([chooser.randrange(256)]) + content[at + 1 :]
            mutants.append(self.write(f"mutant{number}", bytes(content)))
        verdicts = self.replay(target, seeds + mutants)
        self.assertEqual(verdicts[: len(seeds)], ["accepted"] * len(seeds))
        self.assertIn("refused", verdicts)

    def test_pdf(self):
        self.check("pdf")

    def test_manual(self):
        self.check("manual")

    def test_pseudocode(self):
        self.check("pseudocode")

    def test_isa_file(self):
        self.check("isa_file")

    def test_page(self):
        self.check("page")

    def test_c_dialect(self):
        self.check("c_dialect")

    def test_loader(self):
        self.check("loader")

    def test_visa_assembly(self):
        self.check("visa_assembly")

    def test_decoder(self):
        self.check("decoder")


if __name__ == "__main__":
    unittest.main()
