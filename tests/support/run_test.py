"""Runs one test program for ctest, and turns what it skipped into its exit status.

A program that passes but skips a case ends with SKIPPED, which ctest shows as a skip. With QCODE_NO_SKIPS=1 it
fails instead. A program that runs no case at all always fails.
"""

import os
import re
import subprocess
import sys

SKIPPED = 77
# The lines of unittest's verbose output, and of cmocka's.
SKIP = re.compile(r"\bskipped ['\"]|^\[  SKIPPED \] \w+$")
RAN = re.compile(r"^Ran [1-9]\d* tests? in |^\[==========\] (\w+: )?[1-9]\d* test\(s\) run")
# These cases belong to another mode of the suite, so nothing is missing.
OTHER_MODE = re.compile(r"QCODE_EXHAUSTIVE|sanitizer")


def main(command: list[str]) -> int:
    skips = set()
    ran = False
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace"
    ) as program:
        for line in program.stdout or ():
            print(line, end="", flush=True)
            ran = ran or bool(RAN.search(line))
            if SKIP.search(line) and not OTHER_MODE.search(line):
                skips.add(line.strip())
    if program.returncode:
        return 1
    if skips:
        print("Skipped:", *sorted(skips), sep="\n  ")
        return 1 if os.environ.get("QCODE_NO_SKIPS") == "1" else SKIPPED
    if not ran:
        print("No test ran.")
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
