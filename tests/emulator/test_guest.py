"""libqcode.so in a host of its own: Ctrl-C, limits on memory, LLVM's options, and the cache that hosts share."""

import os
import shutil
import signal
import subprocess
import sys
import unittest
from pathlib import Path

from harness import SOURCE, Case
from kernel_suite import preloading

LIBRARY = os.environ["QCODE_LIBRARY"]
PRELOAD = os.environ.get("QCODE_PRELOAD")
START = """
import ctypes, resource, sys
from qcode import Gpu
from squares import SQUARES
gpu = Gpu(isa="core-rdna3", engine=sys.argv[1])
def squares():
    out = (ctypes.c_float * 8)()
    module.launch(out, threads=8)
    return [int(value) for value in out]
module = gpu.load("squares.s", SQUARES)
"""
SQUARES = "[0, 1, 4, 9, 16, 25, 36, 49]\n"


class Host(Case):
    def setUp(self):
        super().setUp()
        self.use_empty_home()

    def start(self, script, engine="native", library=LIBRARY):
        environment = preloading({**self.environment, "PYTHONPATH": f"{SOURCE}/examples:{Path(library).parent}/python"})
        process = subprocess.Popen([sys.executable, "-u", "-c", START + script, engine], env=environment,
                                   text=True, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                                   preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
        self.addCleanup(process.kill)
        return process

    def output(self, process):
        out, errors = process.communicate(timeout=120)
        self.assertEqual((process.returncode, errors), (0, ""))
        return out

    def test_ctrl_c_interrupts_an_endless_kernel(self):
        script = """
import os, threading, time
running = (ctypes.c_uint32 * 1)()
endless = gpu.load("endless.s", b'''
    s_load_b64 s[2:3], s[0:1], 0
    v_mov_b32 v1, 1
    global_store_b32 v0, v1, s[2:3]
    top: s_branch top''')
def announce():
    while not running[0]:
        time.sleep(0.01)
    print("running")
threading.Thread(target=announce, daemon=True).start()
try:
    endless.launch(running, groups=4, threads=1)
except KeyboardInterrupt:
    print("interrupted")
print(squares())
"""
        process = self.start(script)
        self.assertEqual(process.stdout.readline(), "running\n")
        process.send_signal(signal.SIGINT)
        self.assertEqual(self.output(process), "interrupted\n" + SQUARES)

    @unittest.skipIf(PRELOAD, "a sanitizer cannot run under a cap on memory")
    def test_a_limit_on_memory_gives_a_refusal(self):
        """The room grows until the launch runs, so it also passes through where LLVM would have run out."""
        script = """
limit, column = resource.RLIMIT_%s, %d
refusals = 0
for room in range(0, 400 << 20, 512 << 10):
    used = int(open("/proc/self/statm").read().split()[column]) * resource.getpagesize()
    resource.setrlimit(limit, (used + room, -1))
    try:
        result = squares()
        break
    except RuntimeError as error:
        assert str(error) == "qcode: error: out of memory", error
        refusals += 1
    finally:
        resource.setrlimit(limit, (-1, -1))
print(refusals > 10, result)
"""
        for engine, limit in ("opcodes", ("AS", 0)), ("regions", ("DATA", 5)):
            with self.subTest(engine):
                self.assertEqual(self.output(self.start(script % limit, engine)), "True " + SQUARES)

    def test_llvm_options_are_left_to_the_host(self):
        symbols = subprocess.run(["nm", "-Du", LIBRARY], capture_output=True, text=True, check=True).stdout
        self.assertIn("LLVMContextCreate", symbols)
        self.assertNotRegex(symbols, "LLVM(ParseCommandLineOptions|InstallFatalErrorHandler|EnablePrettyStackTrace)")

    def entries(self):
        return {path.name: path.stat().st_ino for path in self.folder.glob("home/cache/kernels/*")}

    def test_every_host_shares_the_programs_cache(self):
        code = self.output(self.start("print(SQUARES)"))
        self.qcode("run", self.write("k.s", code), "--isa", "core-rdna3", "--engine", "opcodes", "--groups", 1,
                   "--threads", 8, "--arg", "out:o:32")
        written = self.entries()
        self.assertGreaterEqual(len(written), 4)
        for more in "", "import decimal, hashlib, lzma":
            self.assertEqual(self.output(self.start(more + "\nprint(squares())", "opcodes")), SQUARES)
            self.assertEqual(self.entries(), written)

    def test_a_library_without_its_program_says_so(self):
        copy = self.folder / "lib/libqcode.so.0"
        copy.parent.mkdir()
        shutil.copy(LIBRARY, copy)
        shutil.copytree(Path(LIBRARY).parent / "python", copy.parent / "python")
        errors = self.start("", library=copy).communicate(timeout=120)[1]
        self.assertIn("qcode-full: error: cannot run this part of qcode: No such file", errors)


if __name__ == "__main__":
    unittest.main()
