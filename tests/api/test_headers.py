"""The public headers as a C or C++ programmer meets them, with libqcode.so."""

import os
import re
import subprocess
import textwrap
import unittest
from pathlib import Path

from harness import LLVM_BIN, SOURCE, Case, needs_manuals

LIBRARY = Path(os.environ["QCODE_LIBRARY"])
HEADERS = SOURCE / "include/qcode"
JOBS = re.findall(r'#include "qcode/(\w+\.h)"', (HEADERS / "qcode.h").read_text())
STRICT = ["-Wall", "-Wextra", "-Werror", f"-I{SOURCE}/include"]


def example_of(header):
    """The program in a header's first comment, and what it says that the program prints."""
    comment = re.sub(r"(?m)^ \*/? ?", "", (HEADERS / header).read_text().partition("*/")[0])
    code, output = (textwrap.dedent(block).strip("\n") + "\n"
                    for block in re.findall(r"(?m)^    .*\n(?:    .*\n|\n)*", comment))
    if "int main(" not in code:
        code = f"int main(void) {{\n{code}}}\n"
    return f"#include <qcode/{header}>\n#include <stdio.h>\n#include <string.h>\n{code}", output


class Headers(Case):
    def run_program(self, source):
        sanitizers = ["-fsanitize=address,undefined"] if "QCODE_PRELOAD" in os.environ else []
        link = [f"-L{LIBRARY.parent}", "-lqcode", f"-Wl,-rpath,{LIBRARY.parent}"]
        program = self.folder / "program"
        subprocess.run(["cc", "-std=c11", "-pedantic", *STRICT, *sanitizers, source, *link, "-o", program], check=True)
        result = subprocess.run([program], capture_output=True, text=True)
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        return result.stdout

    def test_each_example_prints_what_it_says(self):
        self.assertEqual(len(JOBS), 9)
        for header in JOBS:
            with self.subTest(header):
                code, output = example_of(header)
                self.assertEqual(self.run_program(self.write("example.c", code)), output)

    def test_the_headers_are_c99_and_cpp11(self):
        source = self.write("all.c", "#include <qcode/qcode.h>\n#include <qcode/library.h>\n")
        for language, standard in ("c", "c99"), ("c++", "c++11"):
            subprocess.run([LLVM_BIN / "clang", "-x", language, f"-std={standard}", "-pedantic", *STRICT,
                            "-fsyntax-only", source], check=True)

    @needs_manuals
    def test_a_program_for_the_first_release(self):
        self.assertEqual(self.run_program(SOURCE / "tests/api/programs/first_release.c"),
                         "launch: 0 4 9\nsteps: 5 9 4 0xf 0x3f0\nfault: 2 memory GLOBAL_STORE_B32 4 16\nraw: 0 5\n")


if __name__ == "__main__":
    unittest.main()
