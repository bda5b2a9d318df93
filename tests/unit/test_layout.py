"""The rules of docs/architecture.md that a compiler can check."""

import os
import re
import subprocess
import unittest
from pathlib import Path

SOURCE = Path(os.environ["QCODE_SOURCE"])


def documented_folders():
    """The folders of src, in the order of the architecture page's table."""
    rows = [line for line in (SOURCE / "docs/architecture.md").read_text().splitlines() if line.startswith("| `src/")]
    return [folder for row in rows for folder in re.findall(r"`src/(\w+)`", row.split("|")[1])]


def includes():
    """Each file of src, its folder, and the folder of each header of ours that it includes."""
    for path in sorted((SOURCE / "src").rglob("*.[ch]")):
        name = path.relative_to(SOURCE / "src")
        for folder in re.findall(r'^#include "(\w+)/', path.read_text(), re.M):
            yield name, name.parts[0], folder


class Layout(unittest.TestCase):
    def test_the_page_lists_every_folder(self):
        folders = [path.name for path in (SOURCE / "src").iterdir() if path.is_dir()]
        self.assertCountEqual(documented_folders(), folders)

    def test_a_folder_includes_only_those_above_it(self):
        order = ["qcode", *documented_folders()]
        found = list(includes())
        self.assertGreater(len(found), 500)
        self.assertEqual([(str(name), used) for name, own, used in found if order.index(used) > order.index(own)], [])

    def test_the_ir_includes_only_base(self):
        self.assertEqual({used for _, own, used in includes() if own == "ir"} - {"qcode"}, {"base", "ir"})

    def test_only_smt_includes_z3(self):
        users = {path.relative_to(SOURCE / "src").parts[0] for path in (SOURCE / "src").rglob("*.[ch]")
                 if "<z3.h>" in path.read_text()}
        self.assertEqual(users, {"smt"})

    def test_the_lowering_names_amds_locations_in_one_folder(self):
        users = {path.parent.name for path in (SOURCE / "src/lower").rglob("*.[ch]")
                 if re.search(r'QC_AT_|"VGPR"', path.read_text())}
        self.assertEqual(users, {"amd"})

    def test_no_name_has_two_meanings(self):
        """Two definitions of one name cannot stand in one translation unit."""
        headers = sorted([*(SOURCE / "include").rglob("*.h"), *(SOURCE / "src").rglob("*.h")])
        llvm = Path(os.environ["QCODE_LLVM_BIN"])
        result = subprocess.run(
            [llvm / "clang", "-std=c17", "-D_GNU_SOURCE", "-fsyntax-only", "-Werror", "-x", "c", "-",
             f"-I{SOURCE}/src", f"-I{SOURCE}/include", f"-I{llvm.parent}/include"],
            input="".join(f'#include "{header}"\n' for header in headers), text=True, capture_output=True)
        self.assertEqual((result.returncode, result.stderr), (0, ""))


if __name__ == "__main__":
    unittest.main()
