"""Each NAME.qc in a folder here is given to the command that the folder is named for, and NAME.out is what it prints.

A first line such as "// options: --json" adds options. NAME.out has standard output, then standard error, then any exit
status but 0. QCODE_UPDATE_GOLDEN=1 rewrites the .out files: read their diff before keeping it.
"""

import os
import subprocess
import unittest
from pathlib import Path

from harness import QCODE

OPTIONS = "// options:"


def output_for(path):
    first = path.read_text().partition("\n")[0]
    options = first.removeprefix(OPTIONS).split() if first.startswith(OPTIONS) else []
    result = subprocess.run(
        [QCODE, path.parent.name, path.name, *options], cwd=path.parent, capture_output=True, text=True
    )
    errors = "-- standard error\n" + result.stderr if result.stderr else ""
    status = f"-- exit status {result.returncode}\n" if result.returncode else ""
    return result.stdout + errors + status


class Golden(unittest.TestCase):
    maxDiff = None

    def compare(self, command):
        folder = Path(__file__).resolve().parent / command
        inputs = sorted(folder.glob("*.qc"))
        self.assertTrue(inputs)
        for path in inputs:
            with self.subTest(path.name):
                if os.environ.get("QCODE_UPDATE_GOLDEN") == "1":
                    path.with_suffix(".out").write_text(output_for(path))
                self.assertEqual(output_for(path), path.with_suffix(".out").read_text())
        self.assertEqual([path.stem for path in sorted(folder.glob("*.out"))], [path.stem for path in inputs])

    def test_ast(self):
        self.compare("ast")

    def test_check(self):
        self.compare("check")

    def test_fmt(self):
        self.compare("fmt")

    def test_ir(self):
        self.compare("ir")


if __name__ == "__main__":
    unittest.main()
