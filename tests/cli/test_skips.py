"""The suite's own runner: a skip shows as one, and hides no failure."""

import subprocess
import sys
import unittest

from harness import SOURCE, Case

PASSES = "    def test_passes(self): pass\n"
FAILS = "    def test_fails(self): self.fail()\n"
SKIPS = "    def test_skips(self): self.skipTest('a tool is missing')\n"
OPTIONAL = "    def test_long(self): self.skipTest('only with QCODE_EXHAUSTIVE=1')\n"


class Runner(Case):
    def status(self, cases, no_skips="0"):
        program = self.write("t.py", f"import unittest\nclass T(unittest.TestCase):\n{cases}unittest.main()\n")
        command = [sys.executable, SOURCE / "tests/support/run_test.py", sys.executable, program, "-v"]
        environment = {**self.environment, "QCODE_NO_SKIPS": no_skips}
        return subprocess.run(command, env=environment, capture_output=True).returncode

    def test_statuses(self):
        self.assertEqual(self.status(PASSES), 0)
        self.assertEqual(self.status(PASSES + OPTIONAL, no_skips="1"), 0)
        self.assertEqual(self.status(PASSES + SKIPS), 77)
        self.assertEqual(self.status(PASSES + SKIPS, no_skips="1"), 1)
        self.assertEqual(self.status(FAILS + SKIPS), 1)
        self.assertEqual(self.status("    pass\n"), 1)


if __name__ == "__main__":
    unittest.main()
