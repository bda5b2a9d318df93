"""Whole HIP and Triton programs under `qcode exec`, with AMD's own HIP runtime."""

import shutil
import signal
import struct
import subprocess
import tempfile
import unittest
from pathlib import Path

from harness import EXHAUSTIVE, QCODE, SHARED, SOURCE, Case
from hip import HIP, HIP_LIBRARY, TRITON_PYTHON, hipcc, needs_hip, needs_plain_build
from test_docs import blocks, commands

HERE = Path(__file__).resolve().parent
GPUS = ["gfx1100", "gfx1201", "gfx942"]
# Its grid.sync() goes through a unit outside the shader core.
OLDER_GPUS = ["gfx90a", "gfx1030"] if EXHAUSTIVE else ["gfx90a"]
ABORTED = -signal.SIGABRT
GUIDE = SOURCE / "docs/hip.md"


def line_of(text):
    return 1 + (HERE / "runtime.hip").read_text().partition(text)[0].count("\n")


@needs_hip
@needs_plain_build
class Runtime(Case):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.program = hipcc(HERE / "runtime.hip", Path(folder.name) / "runtime", GPUS + OLDER_GPUS)

    def cases(self, *names, gpu="gfx1100", options=(), status=0):
        return self.qcode("exec", "--isa", gpu, *options, "--", self.program, *names, status=status)

    def test_each_service_on_each_gpu(self):
        names = ["device", "copies", "pitched", "host_memory", "virtual_memory", "symbols", "stack_and_lds", "print",
                 "heap", "overlap", "streams", "graph", "cooperative", "backwards", "wall_clock", "lacking"]
        devices = {"gfx1100": "gfx1100 32", "gfx1201": "gfx1201 32", "gfx942": "gfx942:sramecc+:xnack- 64"}
        for gpu in GPUS:
            with self.subTest(gpu):
                result = self.cases(*names, gpu=gpu)
                greetings = [f"group {number} of three, 1.50" for number in range(3)]
                self.assertCountEqual(result.stdout.splitlines(), [f"{devices[gpu]} 65536", *greetings, *names])
                self.assertIn("qcode's HSA runtime lacks hsa_amd_ipc_memory_create", result.stderr)

    def test_groups_are_resident_on_any_number_of_threads(self):
        for gpu, jobs in ("gfx1201", 1), ("gfx942", 7), *((gpu, 3) for gpu in OLDER_GPUS):
            with self.subTest(gpu):
                result = self.cases("cooperative", "backwards", gpu=gpu, options=["-j", jobs])
                self.assertEqual(result.stdout, "cooperative\nbackwards\n")

    def test_a_fault_is_reported_and_reaches_hip(self):
        line = line_of("values[i] = values[i] * factor")
        for gpu in GPUS:
            with self.subTest(gpu):
                result = self.cases("overrun", gpu=gpu, status=ABORTED)
                self.assertRegex(result.stderr, rf"error: kernel 'scale_and_add\(int\*, int, int\)'.* group 1,0,0.*"
                                                rf"runtime.hip:{line}: it reads 4 bytes.*byte 400 of the 400-byte "
                                                r"buffer.*\n.*HSA_STATUS_ERROR_MEMORY_FAULT")
                self.assertEqual(result.stdout, "")
                self.assertRegex(self.cases("assertion", gpu=gpu, status=ABORTED).stderr,
                                 r"(?s)threadIdx.x != 5' failed.*kernel 'doubt\(\)'.*lane 5.*trap 2.*"
                                 "HSA_STATUS_ERROR_EXCEPTION")
        self.assertIn("4 bytes before the 400-byte buffer", self.cases("underrun", status=ABORTED).stderr)
        self.assertIn("in a buffer that has been freed", self.cases("freed", status=ABORTED).stderr)
        result = self.cases("wall_clock", options=["--max-steps", 1000], status=ABORTED)
        self.assertIn("limit of 1000 steps", result.stderr)

    def test_a_bug_in_any_process_fails_the_check(self):
        self.assertEqual(self.cases("race").stdout, "race\n")
        command = ["sh", "-c", '"$0" race race; exit $1', self.program]
        for status in 0, 5:
            result = self.qcode("exec", "--isa", "gfx1201", "--check", "--", *command, status, status=status or 1)
            self.assertEqual(result.stdout, "race\nrace\n")
            self.assertRegex(result.stderr, rf"error: kernel 'unsynchronised.*hip:{line_of('= staged[255 -')}\b")
            self.assertEqual(len(set(result.stderr.splitlines())), len(result.stderr.splitlines()))

    def test_the_services_have_no_bug(self):
        names = ["host_memory", "symbols", "stack_and_lds", "print", "heap", "overlap", "streams", "cooperative"]
        for gpu in GPUS if EXHAUSTIVE else ["gfx1201"]:
            self.cases(*names, gpu=gpu, options=["--check"])

    def test_idle_and_long_programs_take_nothing_more(self):
        self.assertEqual(self.cases("idle", "flat").stdout, "idle\nflat\n")

    def test_kernels_are_compiled_and_run_during_exit(self):
        self.use_empty_home()
        self.assertEqual(self.cases("after_main").stdout, "after_main\ncomputed after main\n")

    def test_child_processes(self):
        command = ["sh", "-c", 'cd / && "$0" fork_first fork_late device', self.program]
        result = self.qcode("exec", "--isa", "gfx1201", "--", *command)
        self.assertEqual(result.stdout, "fork_first\nfork_late\ngfx1201 32 65536\ndevice\n")
        self.assertIn("forked after HIP had started", result.stderr)

    def test_the_gpu_follows_the_programs_code(self):
        self.assertIn("gfx90a:sramecc+:xnack- 64", self.cases("device", gpu="core-cdna2").stdout)
        self.assertRegex(self.cases("device", gpu="gfx1101", status=2).stderr, "for gfx1101, only for .*gfx1100")


@needs_hip
@needs_plain_build
class Programs(Case):
    def setUp(self):
        super().setUp()
        self.environment["TRITON_CACHE_DIR"] = str(self.folder / "triton-cache")
        for _, name, text in blocks(GUIDE):
            if name:
                self.write(name, text)

    @unittest.skipUnless((SHARED / "cases/programs").exists(), f"the shared programs are not in {SHARED}")
    def test_the_shared_programs(self):
        gpus = GPUS if EXHAUSTIVE else ["gfx942"]
        saxpy, services = (hipcc(SHARED / f"cases/programs/{name}.hip", self.folder / name, gpus)
                           for name in ("saxpy", "services"))
        atomics = struct.unpack("<8i", struct.pack("<2i2fd2i", 64, 63, 64, -63, 32, 7, 64 % 10))
        fibonacci = [0, 1, 1, 2, 3, 5, 8, 13, 21, 34]
        for gpu in gpus:
            lanes = 64 if gpu == "gfx942" else 32
            wanted = {"printf": [1], "malloc": [sum(range(64))], "atomics": atomics, "symbol": [15],
                      "shfl": [sum(range(lanes)), 22, lanes // 2], "clock": [1, 1, 1], "grid": [128, 128],
                      "virtual": [sum(i + 1 if i % 2 else 2 * i for i in range(64)),
                                  sum(fibonacci[i % 10] for i in range(64))]}
            self.assertEqual(self.qcode("exec", "--isa", gpu, "--", saxpy).stdout, "6 6\n")
            for name, values in wanted.items():
                with self.subTest(gpu=gpu, service=name):
                    greeting = "hello 0 gpu 1.50\nhello 1 gpu 1.50\n" * (name == "printf")
                    words = " ".join(map(str, [*values, *[0] * 8][:8]))
                    result = self.qcode("exec", "--isa", gpu, "--", services, name)
                    self.assertEqual(result.stdout, f"{greeting}{name}: {words}\n")
            result = self.qcode("exec", "--isa", gpu, "--", services, "assert", status=ABORTED)
            self.assertIn("!= 5' failed", result.stderr)

    def test_a_program_with_variables_and_no_kernel(self):
        source = self.write("data.hip", "#include <hip/hip_runtime.h>\n__device__ int value = 7;\n"
                                        "int main() { int got = 0; hipMemcpyFromSymbol(&got, value, 4); return got; }")
        self.qcode("exec", "--", hipcc(source, self.folder / "data", ["gfx1101"]), status=7)

    def test_a_child_process_runs_its_own_code_or_fails(self):
        saxpy = hipcc(SOURCE / "examples/saxpy.hip", self.folder / "saxpy", ["gfx1201"], "--offload-compress")
        self.assertEqual(self.qcode("exec", "--", "env", saxpy).stdout, "y[255] = 1020\n")
        result = self.qcode("exec", "--isa", "gfx1100", "--", "env", saxpy, status=2)
        self.assertIn("it has no code for gfx1100, only for gfx1201", result.stderr)

    def test_generic_code_is_refused(self):
        saxpy = hipcc(SOURCE / "examples/saxpy.hip", self.folder / "saxpy", ["gfx11-generic"])
        for options in [], ["--isa", "gfx1100"]:
            self.assertIn("only for gfx11-generic", self.qcode("exec", *options, "--", saxpy, status=2).stderr)

    def test_two_kernels_with_a_bug_in_one_function_of_a_header(self):
        kernel = ("__global__ void {}(int *out) {{ __shared__ int count; atomicAdd(&count, 1); __syncthreads();"
                  " *out = count; }}\n")
        kernels = kernel.format("first") + kernel.format("second")
        source = self.write("two.hip", f"#include <hip/hip_runtime.h>\n{kernels}"
                            "int main() { int *out; hipMalloc(&out, 4); first<<<1, 1>>>(out); second<<<1, 1>>>(out);"
                            " return hipDeviceSynchronize(); }")
        result = self.qcode("exec", "--check", "--", hipcc(source, self.folder / "two", ["gfx1100"], "-O0"), status=1)
        self.assertRegex(result.stderr, r"kernel 'first.*two.hip:2: .*\n.*kernel 'second.*two.hip:3: ")

    def test_tritons_own_launcher(self):
        self.environment["TRITON_LIBHIP_PATH"] = str(HIP_LIBRARY)
        program = shutil.copy(HERE / "triton_program.py", self.folder)
        for gpu in GPUS:
            with self.subTest(gpu):
                self.assertEqual(self.qcode("exec", "--isa", gpu, "--", TRITON_PYTHON, program).stdout, f"{gpu} 3\n")

    def test_the_guide_and_the_readme(self):
        for name in "scripts", "examples":
            (self.folder / name).symlink_to(SOURCE / name)
        (self.folder / "build").mkdir()
        (self.folder / "build/hip").symlink_to(HIP)
        self.environment.update(QCODE_HIP=str(HIP), PATH=f"{Path(QCODE).parent}:{self.environment['PATH']}")
        steps = [step for page in (GUIDE, SOURCE / "README.md")
                 for kind, _, text in blocks(page) for step in commands(kind, text)]
        steps = dict(step for step in steps if step[0].startswith(("scripts/hipcc", "qcode exec")))
        self.assertGreaterEqual(len(steps), 3)
        for command, output in steps.items():
            result = subprocess.run(command, shell=True, cwd=self.folder, env=self.environment, capture_output=True,
                                    text=True)
            self.assertEqual((result.returncode, result.stdout), (0, output), f"{command}\n{result.stderr}")


if __name__ == "__main__":
    unittest.main()
