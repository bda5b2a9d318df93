"""Starts the tests' QCODE_HOME afresh and imports the manuals into it."""

import os
import shutil
import subprocess

from harness import HAVE_MANUALS, MANUALS, QCODE, SHARED

shutil.rmtree(os.environ["QCODE_HOME"], ignore_errors=True)
if HAVE_MANUALS:
    subprocess.run([QCODE, "import", *MANUALS.values()], check=True)
else:
    print(f"No manuals in {SHARED}/manuals: the tests that read them will be skipped.")
