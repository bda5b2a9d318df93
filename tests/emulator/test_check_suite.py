"""`check` on the kernel suite: it is silent on the kernels as they are, and not once they lack a wait or a barrier.

A seeded sample of the builds and of the mutants runs by default. QCODE_EXHAUSTIVE=1 takes every build.
"""

import random
import unittest
import warnings

import check_mutants
import kernel_suite
import random_kernel
from harness import EXHAUSTIVE, Case
from kernel_suite import KERNELS, TARGETS, Gpu, build_for_gpu, build_for_host, difference, read_cases

BUILDS = [(gpu, wave, level) for gpu, wave in TARGETS for level in ("-O0", "-O2")]
SAMPLE = [("gfx1030", 32, "-O2"), ("gfx1100", 64, "-O0"), ("gfx1201", 32, "-O2"), ("gfx942", 64, "-O2")]
IN_REGIONS = {"reduction", "bitonic_sort", "histogram", "early_leavers"}
WAITS_OF_BUILD = 20 if EXHAUSTIVE else 12


class Suite(Case):
    def setUp(self):
        super().setUp()
        warnings.filterwarnings("ignore", "no manual is imported")
        self.text = "".join(path.read_text() for path in sorted(KERNELS.glob("*.cl")))
        self.source = self.write("suite.cl", self.text)

    def run_silently(self, gpu, code, host, cases, build):
        module = gpu.load(code)
        for case in cases:
            with self.subTest(kernel=case.name, build=build):
                before = len(gpu.bugs())
                self.assertIsNone(difference(gpu, module, host, case, build[1]))
                self.assertEqual([bug.message for bug in gpu.bugs()[before:]], [])
        return module

    def try_mutants(self, gpu, module, elf, build):
        """Whether each was found, by what it lacks."""
        generator = random.Random(str(build))
        cases = [case for case in read_cases(self.text, 256) if case.n <= 1024]
        if not EXHAUSTIVE:
            cases = [case for case in cases if case.name in IN_REGIONS] + generator.sample(cases, 3)
        mutants = [mutant for case in cases for mutant in check_mutants.candidates(module, case)]
        waits = [mutant for mutant in mutants if mutant.what == "wait"]
        chosen = generator.sample(waits, WAITS_OF_BUILD) + [mutant for mutant in mutants if mutant.what == "barrier"]
        return {(build, mutant): check_mutants.is_found(gpu, f"{build} {mutant}", elf, mutant) for mutant in chosen}

    def test_the_suite_and_its_mutants(self):
        host = build_for_host(self.source, self.folder / "suite.so")
        cases, results = read_cases(self.text, 1024), {}
        for build in BUILDS if EXHAUSTIVE else SAMPLE:
            code = build_for_gpu(self.source, self.folder / "suite", *build)
            with Gpu(check=True) as gpu:
                module = self.run_silently(gpu, code, host, cases, build)
                results |= self.try_mutants(gpu, module, code.read_bytes(), build)
            if build[2] == "-O2" and (EXHAUSTIVE or build[0] == "gfx1201"):
                with Gpu(check=True, engine="regions") as gpu:
                    self.run_silently(gpu, code, host, [case for case in cases if case.name in IN_REGIONS], build)
        needed = {key: is_found for key, is_found in results.items() if is_found is not None}
        missed = [key for key, is_found in needed.items() if not is_found]
        barriers = sum(mutant.what == "barrier" for _, mutant in needed)
        print(f"{len(needed)} mutants, of which {barriers} lack a barrier; missed: {missed}")
        self.assertGreaterEqual(len(needed), 200 if EXHAUSTIVE else 50)
        self.assertGreaterEqual(barriers, 8)
        self.assertLessEqual(len(missed), len(needed) // 20)

    def test_random_kernels(self):
        builds = BUILDS if EXHAUSTIVE else SAMPLE[:2]
        count = (10 if EXHAUSTIVE else 3) * len(builds)
        host = build_for_host(self.write("all.cl", random_kernel.source(range(count))), self.folder / "random.so")
        for first, build in enumerate(builds):
            text = random_kernel.source(range(first, count, len(builds)))
            code = build_for_gpu(self.write("random.cl", text), self.folder / "random.o", *build, "-c")
            with Gpu(check=True) as gpu:
                self.run_silently(gpu, code, host, read_cases(text, 0), build)


if __name__ == "__main__":
    kernel_suite.allow_loading_library()
    unittest.main()
