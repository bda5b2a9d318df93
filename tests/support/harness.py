"""What the command-line tests share: running qcode, scratch folders, and skipping without the manuals."""

import contextlib
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

QCODE = os.environ["QCODE"]
SHARED = Path(os.environ["QCODE_SHARED"])
SOURCE = Path(os.environ["QCODE_SOURCE"])
BUILD = Path(QCODE).parent
LLVM_BIN = Path(os.environ["QCODE_LLVM_BIN"])
EXHAUSTIVE = os.environ.get("QCODE_EXHAUSTIVE") == "1"
MANUALS = {
    "rdna3": SHARED / "manuals/rdna3.pdf",
    "rdna3.5": SHARED / "manuals/rdna3.5.pdf",
    "rdna4": SHARED / "manuals/rdna4.txt",
    "cdna4": SHARED / "manuals/cdna4.txt",
}
HAVE_MANUALS = all(path.exists() for path in MANUALS.values())
needs_manuals = unittest.skipUnless(HAVE_MANUALS, f"AMD's manuals are not in {SHARED}/manuals")
VISA_PAGES = SHARED / "manuals/visa"
needs_visa = unittest.skipUnless(VISA_PAGES.exists(), f"Intel's vISA pages are not in {VISA_PAGES}")


def at_hand(isa):
    """The name of an ISA's manual if the tests have it, and else that of its core model."""
    return isa if HAVE_MANUALS or isa not in MANUALS else "core-" + isa


def read_terminal(reader):
    """All that a terminal was sent, once its other end is closed. One read may give only a part."""
    shown = b""
    with contextlib.suppress(OSError):  # the end is EIO
        while part := os.read(reader, 1 << 16):
            shown += part
    return shown


class Case(unittest.TestCase):
    """A test with a scratch folder. QCODE_HOME holds the imported manuals unless use_empty_home is called."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.environment = dict(os.environ)

    def use_empty_home(self):
        self.environment["QCODE_HOME"] = str(self.folder / "home")

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def qcode(self, *arguments, status=0):
        """Runs qcode and checks its exit status, which may be a tuple of allowed ones."""
        result = subprocess.run(
            [QCODE, *map(str, arguments)], cwd=self.folder, env=self.environment, capture_output=True, text=True
        )
        allowed = status if isinstance(status, tuple) else (status,)
        self.assertIn(result.returncode, allowed, f"{arguments}\n{result.stdout[-2000:]}{result.stderr[-2000:]}")
        return result

    def records(self, *arguments, status=0):
        """Runs qcode with --json and returns its records."""
        return [json.loads(line) for line in self.qcode(*arguments, "--json", status=status).stdout.splitlines()]
