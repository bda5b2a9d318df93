"""Faults name their source file and line, and their kernel as C++ spells it."""

import subprocess
import unittest

from harness import LLVM_BIN, Case

HEADER = """static inline __attribute__((device, always_inline)) void put(int *p, int v) {
    *p = v;
}
"""
SOURCE = """#include "put.h"
__attribute__((global)) void first(int *p) { p[1] = 1; }
namespace outer {
template <int N> __attribute__((global)) void store(int *p) {
    p[0] = 1, __builtin_amdgcn_s_sleep(1);
    put(p + N, 2);
}
template __attribute__((global)) void store<100>(int *);
}
"""
STORE = "_ZN5outer5storeILi100EEEvPi"


class Lines(Case):
    def fault(self, *options, folder="own"):
        self.write(f"{folder}/put.h", HEADER)
        self.write("k.hip", SOURCE)
        subprocess.run([LLVM_BIN / "clang", "-xhip", "-nogpuinc", "-nogpulib", "--offload-arch=gfx1100", "-O2",
                        "--cuda-device-only", "--no-gpu-bundle-output", f"-I{folder}", *options, "k.hip", "-o", "k"],
                       cwd=self.folder, check=True)
        if "-S" in options:
            subprocess.run([LLVM_BIN / "llvm-mc", "-triple=amdgcn-amd-amdhsa", "-mcpu=gfx1100", "-filetype=obj",
                            "--compress-debug-sections=zlib", "k", "-o", "k.o"], cwd=self.folder, check=True)
        [record] = self.records("run", "k.o" if "-S" in options else "k", "--kernel", STORE, "--groups", 1,
                                "--threads", 1, "--arg", "out:p:16", status=1)
        return record

    def test_the_line_and_where_it_was_inlined(self):
        builds = [["-g"], ["-gdwarf-4"], ["-gline-tables-only"], ["-g", "-O0"], ["-g", "-S", "-ffunction-sections"]]
        for options in builds:
            with self.subTest(options):
                record = self.fault(*options)
                self.assertEqual(record["line"], 2)
                self.assertRegex(record["file"], r"own/put\.h$")
                self.assertRegex(record["message"], r", at \S*own/put\.h:2, inlined at \S*k\.hip:6: it writes")

    def test_a_library_header_gives_the_line_that_called_it(self):
        record = self.fault("-g", folder="rocm/include/hip")
        self.assertEqual((record["file"][-5:], record["line"]), ("k.hip", 6))
        self.assertNotIn("put.h", record["message"])

    def test_without_debugging_information(self):
        record = self.fault()
        self.assertEqual((record["kernel"], record["file"], record["line"]), ("outer::store<100>(int*)", None, None))
        self.assertNotIn("_Z", record["message"])


if __name__ == "__main__":
    unittest.main()
