"""Kernels compiled by clang must give, in the emulator, the bytes that the same source gives on the host.

QCODE_EXHAUSTIVE=1 runs a million patterns in every build, and 1,000 random kernels.
"""

import unittest

import kernel_suite
import random_kernel
from harness import Case
from kernel_suite import EXHAUSTIVE, KERNELS, TARGETS, build_for_gpu, build_for_host, difference, read_cases, shared_gpu

BUILDS = [(gpu, wave, level) for gpu, wave in TARGETS for level in ("-O0", "-O2")]
MILLION = 1 << 20
FULL_SIZE = [("gfx1201", 32, "-O2"), ("gfx950", 64, "-O2")]
ASSEMBLED = [("gfx1100", 64, "-O2"), ("gfx1201", 32, "-O2"), ("gfx950", 64, "-O0")]
INTERPRETED = [("gfx1100", 32, "-O2"), ("gfx950", 64, "-O2")]


class Kernels(Case):
    def compare(self, engine, code, host, cases, build):
        gpu = shared_gpu(engine)
        module = gpu.load(code.name, code.read_bytes())
        for case in cases:
            with self.subTest(kernel=case.name, build=build, engine=engine):
                self.assertIsNone(difference(gpu, module, host, case, build[1]))
        module.close()

    def test_the_suite_on_every_target(self):
        text = "".join(path.read_text() for path in sorted(KERNELS.glob("*.cl")))
        self.assertEqual(len(read_cases(text, 1)), text.count("\nKERNEL("))
        self.assertGreaterEqual(len(read_cases(text, 1)), 30)
        source = self.write("suite.cl", text)
        host = build_for_host(source, self.folder / "suite.so")
        for build in BUILDS:
            flags = ["-S"] if build in ASSEMBLED else []
            code = build_for_gpu(source, self.folder / "suite", *build, *flags)
            patterns = MILLION if EXHAUSTIVE or build in FULL_SIZE else 1 << 14
            self.compare("native", code, host, read_cases(text, patterns), build)
            if EXHAUSTIVE or build in INTERPRETED:
                self.compare("interp", code, host, read_cases(text, 512), build)

    def test_random_kernels(self):
        """The kernels are shared out among the builds. They are left unlinked, so the loader links them."""
        count = 1000 if EXHAUSTIVE else 2 * len(BUILDS)
        host = build_for_host(self.write("all.cl", random_kernel.source(range(count))), self.folder / "random.so")
        for first, build in enumerate(BUILDS):
            text = random_kernel.source(range(first, count, len(BUILDS)))
            code = build_for_gpu(self.write("random.cl", text), self.folder / "random.o", *build, "-c")
            self.compare("native", code, host, read_cases(text, 0), build)


if __name__ == "__main__":
    kernel_suite.allow_loading_library()
    unittest.main()
