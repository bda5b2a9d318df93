"""`qcode exec` as a command, and the HSA runtime through ctypes. Neither needs HIP."""

import shutil
import signal
import subprocess
import sys
import unittest

from harness import BUILD, Case
from hip import NAME_THE_GPU, needs_plain_build

# A handler gets its signal's value as its first argument. These two are functions of C, which outlive Python.
SLOW_HANDLERS = """
libc, signal = ctypes.CDLL(None), ctypes.c_uint64()
libc.strdup.restype = ctypes.c_int64
for function, value in (libc.usleep, 200000), (libc.mkdir, libc.strdup(b"handled")):
    assert hsa.hsa_signal_create(ctypes.c_int64(value), 0, None, ctypes.byref(signal)) == 0
    assert hsa.hsa_amd_signal_async_handler(signal, 0, ctypes.c_int64(value), function, ctypes.c_void_p(0o700)) == 0
"""


@needs_plain_build
class Exec(Case):
    def python(self, text, *options):
        return self.qcode("exec", *options, "--", sys.executable, "-c", text)

    def test_the_output_and_the_status_are_the_programs(self):
        command = ["sh", "-c", 'echo "$1"; echo to >&2; exit 42', "sh", "--isa x"]
        result = self.qcode("exec", "--isa", "core-rdna3", "--", *command, status=42)
        self.assertEqual((result.stdout, result.stderr), ("--isa x\n", "to\n"))
        self.qcode("exec", "--", "sh", "-c", "kill -XFSZ $$", status=-signal.SIGXFSZ)

    def test_under_check_the_command_stands_in_for_the_program(self):
        self.qcode("exec", "--check", "--", "true")
        self.qcode("exec", "--check", "--", "sh", "-c", "kill -ABRT $$", status=-signal.SIGABRT)
        self.qcode("exec", "--check", "--", "./absent", status=2)
        passes_on = "trap 'exit 9' TERM; kill $PPID; while sleep 0.01; do :; done"
        self.qcode("exec", "--check", "--", "sh", "-c", passes_on, status=9)

    def test_nothing_starts_after_an_error(self):
        for options, message in [(["--isa", "gfx906"], "gfx906"), (["--engine", "fast"], "not 'fast'"),
                                 (["-j", "0"], "not '0'"), (["--stack", "much"], "not 'much'")]:
            result = self.qcode("exec", *options, "--", "echo", "started", status=2)
            self.assertIn(message, result.stderr)
            self.assertEqual(result.stdout, "")
        self.assertIn("./absent: error: cannot run it", self.qcode("exec", "--", "./absent", status=2).stderr)

    def test_the_gpu_is_the_one_named(self):
        for options, name in ([], "gfx1100"), (["--isa", "gfx1151"], "gfx1151"), (["--isa", "core-cdna3"], "gfx942"):
            self.assertEqual(self.python(NAME_THE_GPU, *options).stdout, f"{name}\n")

    def test_a_process_loads_no_cpp_library_until_it_starts_the_gpu(self):
        maps = self.qcode("exec", "--", "cat", "/proc/self/maps").stdout
        self.assertIn("libqcode-hsa.so", maps)
        self.assertNotRegex(maps, r"libstdc\+\+|libLLVM")

    def test_a_missing_function_or_attribute_fails_by_name(self):
        result = self.python(NAME_THE_GPU + "print(hsa.hsa_ext_image_create(), hsa.hsa_system_get_info(0x7777, name))")
        self.assertEqual(result.stdout.split()[1:], [str(0x1000), str(0x1001)])
        self.assertRegex(result.stderr, "lacks hsa_ext_image_create\n.*lacks attribute 0x7777 of hsa_system_get_info")

    def test_handlers_that_are_due_run_before_the_exit(self):
        self.python(NAME_THE_GPU + SLOW_HANDLERS)
        self.assertTrue((self.folder / "handled").exists())

    def test_a_folder_with_a_space_or_without_the_runtime(self):
        folder = self.folder / "my tools"
        folder.mkdir()
        for name in "qcode", "qcode-full", "libqcode.so.0", "libqcode-hsa.so":
            shutil.copy(BUILD / name, folder)
        command = [folder / "qcode", "exec", "--", sys.executable, "-c", NAME_THE_GPU]
        self.assertEqual(subprocess.run(command, capture_output=True, text=True).stdout, "gfx1100\n")
        (folder / "libqcode-hsa.so").unlink()
        result = subprocess.run(command, capture_output=True, text=True)
        self.assertEqual(result.returncode, 2)
        self.assertIn("Install qcode again", result.stderr)


if __name__ == "__main__":
    unittest.main()
