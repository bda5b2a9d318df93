"""What Intel's compiler writes for the kernel suite round-trips, and its assembler makes the same binary from the
print as from the original. By default that is for tgllp, and for one file on pvc; QCODE_EXHAUSTIVE=1 does all
files for five devices."""

import re
import shutil
import subprocess
import unittest

from harness import EXHAUSTIVE, SOURCE, Case

KERNELS = SOURCE / "tests/kernels"
FILES = sorted(KERNELS.glob("*.cl"))
PLATFORMS = {"tgllp": "TGLLP", "pvc": "PVCXT", "skl": "SKL", "icllp": "ICLLP", "dg2-g10": "DG2"}


def without_blanks(text):
    return [re.sub(r"\s", "", line) for line in text.splitlines()]


@unittest.skipUnless(shutil.which("ocloc") and shutil.which("GenX_IR"),
                     "ocloc and GenX_IR are not installed: Debian has them in intel-opencl-icd and libigc-tools")
class Compiler(Case):
    def compiled(self, file, device):
        """The files of assembly. Where the device has no doubles, the compiler is told to emulate them."""
        dump = self.folder / f"{device}-{file.stem}"
        source = self.write("unit.cl", f'#include "portable.h"\n#include "{file.name}"\n')
        settings = {"IGC_ShaderDumpEnable": "1", "IGC_DumpToCustomDir": str(dump), "IGC_EnableDPEmulation": "1"}
        result = subprocess.run(
            ["ocloc", "compile", "-file", source, "-device", device, "-options", f"-cl-std=CL2.0 -w -I{KERNELS}",
             "-internal_options", "-cl-ext=+cl_khr_fp64"],
            cwd=self.folder, env={**self.environment, **settings}, capture_output=True, text=True)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        return [path.read_text() for path in sorted(dump.glob("*.visaasm"))]

    def assembled(self, text, device):
        """The vISA binary, and a kernel's machine code unless the assembler crashes on the way to it."""
        self.write("k.visaasm", text)
        result = subprocess.run(["GenX_IR", "k.visaasm", "-platform", PLATFORMS[device], "-binary"], cwd=self.folder,
                                capture_output=True, text=True)
        said = result.stdout + result.stderr
        # After a spill it writes its files, and still exits with 1.
        self.assertLessEqual(result.returncode, int("Spill memory used" in said), said)
        outputs = {}
        for path in [*self.folder.glob("*.dat"), *self.folder.glob("*.isa")]:
            outputs[path.suffix] = path.read_bytes()
            path.unlink()
        return outputs

    def check(self, file, device):
        """Returns whether machine code was compared, for each kernel that calls nothing outside its file."""
        kernels, compared = set(), []
        for text in self.compiled(file, device):
            printed = self.qcode("fmt", self.write("original.visaasm", text)).stdout
            self.assertNotEqual(printed, text)
            self.assertEqual(without_blanks(printed), without_blanks(text))
            self.qcode("fmt", self.write("printed.visaasm", printed), "--check")
            binaries = self.assembled(text, device)
            self.assertTrue(binaries[".isa"])
            self.assertEqual(self.assembled(printed, device), binaries)
            if ".funcdecl" not in text and ".global_function" not in text:
                compared.append(bool(binaries.get(".dat")))
            kernels.update(re.findall(r'(?m)^\.kernel "(\w+)"', text))
        self.assertLessEqual(set(re.findall(r"(?m)^KERNEL\((\w+)", file.read_text())) - {"indirect_calls"}, kernels)
        return compared

    def test_the_suite(self):
        builds = [(file, device) for file in FILES for device in PLATFORMS if EXHAUSTIVE or device == "tgllp"]
        compared = []
        for file, device in builds if EXHAUSTIVE else [*builds, (KERNELS / "groups.cl", "pvc")]:
            with self.subTest(file=file.name, device=device):
                compared += self.check(file, device)
        # For some devices, the assembler crashes on a few of the compiler's own files.
        print(f"{sum(compared)} of {len(compared)} kernels gave machine code")
        self.assertGreaterEqual(sum(compared), 0.95 * len(compared) if EXHAUSTIVE else len(compared))

    def test_a_changed_literal_gives_another_binary(self):
        text = self.compiled(KERNELS / "matrices.cl", "tgllp")[0]
        changed = text.replace(" 0x4c0:ud", " 0x4c1:ud")
        self.assertNotEqual(self.assembled(changed, "tgllp")[".dat"], self.assembled(text, "tgllp")[".dat"])


if __name__ == "__main__":
    unittest.main()
