"""Compiling in the background, sharing code between modules, statistics and the perf map."""

import ctypes
import json
import os
import struct
import subprocess
import sys
import time
import unittest
from pathlib import Path

import kernel_suite
from harness import QCODE
from test_launch import described
from test_regions import WithOwnCache, repeated

kernel_suite.allow_loading_library()
from qcode import Address, Cancelled, Gpu  # noqa: E402

STORE = "global_store_b32 v1, v3, s[2:3]"
COUNTING = repeated("v_add_nc_u32 v3, 3, v3", STORE)
# It is long enough that compiling it takes a while.
MIXING = repeated("v_add_nc_u32 v3, 3, v3\n" + "v_fma_f32 v4, v4, v5, v6\n v_xor_b32 v5, v5, v4\n" * 100, STORE)
HOST = """
import ctypes, os, sys, _ctypes, qcode
gpu = qcode.Gpu(isa="gfx1100", background=True, expected_launches=1000000)
module = gpu.load(sys.argv[1])
out = (ctypes.c_uint32 * 32)()

def launch():
    out[31] = 0
    module.launch(out, out, ctypes.c_uint32(10), threads=32)
    assert out[31] == 30

while not gpu.statistics()["compiling"]:
    launch()
if sys.argv[2] == "fork":
    child = os.fork()
    launch()
    assert gpu.statistics()["in_regions"]
    gpu.close()
    sys.exit(os.waitpid(child, 0)[1] if child else 0)
if sys.argv[2] == "unload":
    _ctypes.dlclose(qcode._c.library._handle)
ctypes.CDLL(None).exit(0)
"""


def launch(module, rounds, **grid):
    out = (ctypes.c_uint32 * 32)()
    module.launch(out, out, ctypes.c_uint32(rounds), threads=32, **grid)
    return set(out)


def wait_for_compiler(gpu):
    while gpu.statistics()["compiling"]:
        time.sleep(0.005)


def footprint():
    """The process's mappings, and its resident MiB."""
    pages = int(Path("/proc/self/statm").read_text().split()[1])
    return len(Path("/proc/self/maps").read_text().splitlines()), pages * os.sysconf("SC_PAGESIZE") / 2**20


class Background(WithOwnCache):
    def gpu(self, **options):
        gpu = Gpu(isa="gfx1100", jobs=1, **{"background": True, **options})
        self.addCleanup(gpu.close)
        return gpu

    def cached_regions(self):
        return list(self.folder.glob("cache/regions/*"))

    def start_compiling(self, gpu, module):
        gpu.set(expected_launches=1000000)
        for _ in range(10):
            self.assertEqual(launch(module, 10), {30})
            if gpu.statistics()["compiling"]:
                return
        self.fail("nothing is being compiled")

    def test_a_launch_does_not_wait_and_a_later_one_gains(self):
        gpu = self.gpu()
        module = gpu.load("code.s", MIXING)
        self.start_compiling(gpu, module)
        self.assertEqual(gpu.statistics()["in_regions"], 0)
        wait_for_compiler(gpu)
        before = gpu.statistics()
        self.assertEqual(launch(module, 10), {30})
        after = gpu.statistics()
        self.assertEqual([after[name] - before[name] for name in ("interpreted", "in_handlers")], [0, 0])
        self.assertGreater(after["in_regions"], 2000)
        self.assertEqual(after["regions_compiled"], 1)

    def test_a_job_compiles_handlers_that_a_launch_would_not_yet_wait_for(self):
        for background in False, True:
            gpu = self.gpu(background=background, expected_launches=1)
            module = gpu.load("code.s", repeated("s_add_u32 s5, s5, 3", "v_mov_b32 v3, s5\n" + STORE))
            self.assertEqual(launch(module, 6000), {18000})
            wait_for_compiler(gpu)
            self.assertEqual(gpu.statistics()["handlers_compiled"] > 0, background)
            self.assertEqual(launch(module, 10), {30})
            self.assertEqual(gpu.statistics()["in_handlers"] > 0, background)

    def test_a_cached_region_is_not_used_by_waves_that_lack_its_registers(self):
        code = "v_add_nc_u32 v20, 3, v20\n" * 30 + "s_endpgm"
        gpu = self.gpu(background=False)
        gpu.load("code.s", described("gfx1100", code, next_free_vgpr=24)).launch(Address(0), groups=20000, threads=32)
        self.assertEqual(len(self.cached_regions()), 1)
        with self.assertRaisesRegex(RuntimeError, "v20, but the descriptor gives 8 VGPRs"):
            self.gpu().load("code.s", described("gfx1100", code)).launch(Address(0), threads=32)

    def test_a_large_grid_is_compiled_after_its_first_groups(self):
        gpu = self.gpu(background=False)
        self.assertEqual(launch(gpu.load("code.s", COUNTING), 10, groups=20000), {30})
        found = gpu.statistics()
        self.assertLess(100 * (found["interpreted"] + found["in_handlers"]), found["in_regions"])

    def test_a_short_kernel_is_compiled_after_many_launches(self):
        gpu = self.gpu(background=False)
        module = gpu.load("code.s", COUNTING)
        launch(module, 10)
        self.assertEqual(gpu.statistics()["regions_compiled"], 0)
        for _ in range(4000):
            launch(module, 10)
        self.assertEqual(gpu.statistics()["regions_compiled"], 1)

    def test_large_code_is_compiled_for_later_launches_only_once_there_is_a_second(self):
        gpu = self.gpu()
        module = gpu.load("code.s", COUNTING + "\n.fill 4000, 4, 0")
        for compiled in 0, 1:
            self.assertEqual(launch(module, 10, groups=50), {30})
            wait_for_compiler(gpu)
            self.assertEqual(gpu.statistics()["regions_compiled"], compiled)

    def test_cancelling_and_freeing_while_it_compiles(self):
        gpu = self.gpu()
        module = gpu.load("code.s", MIXING)
        self.start_compiling(gpu, module)
        with self.assertRaises(Cancelled):
            launch(module, 1 << 31, on_instruction=lambda step: gpu.cancel())
        module.close()
        gpu.close()
        self.assertEqual(len(self.cached_regions()), 1)

    def test_a_host_that_forks_unloads_or_exits_meanwhile(self):
        for number, ending in enumerate(("fork", "unload", "exit"), 1):
            with self.subTest(ending):
                code = self.write("code.s", MIXING + "\ns_nop 0" * number)
                subprocess.run([sys.executable, "-c", HOST, code, ending], check=True, timeout=120,
                               env=kernel_suite.preloading(os.environ))
                self.assertEqual(len(self.cached_regions()), number)

    def test_modules_share_code_by_content(self):
        gpu = self.gpu(background=False)
        first = gpu.load("first.s", COUNTING)
        self.assertEqual(launch(first, 100000), {300000})
        second = gpu.load("second.s", COUNTING)
        first.close()
        before = gpu.statistics()
        self.assertEqual(launch(second, 7), {21})
        second.close()
        self.assertEqual(launch(gpu.load("third.s", COUNTING), 8), {24})
        after = gpu.statistics()
        changed = {name: after[name] - before[name] for name in after if after[name] != before[name]}
        self.assertGreater(changed.pop("in_regions"), 60)
        self.assertEqual(changed, {"interpreted": 2})  # the store, which had not run when the loop was compiled
        self.assertEqual(launch(gpu.load("other.s", COUNTING.replace("v3, 3,", "v3, 5,")), 8), {40})

    def test_raw_code_knows_its_own_address(self):
        """s_getpc_b64 s[2:3], and then s_endpgm. Two copies are loaded at once, and a third after them."""
        gpu = self.gpu()
        copies = [ctypes.create_string_buffer(struct.pack("2I", 0xBE824700, 0xBFB00000), 8) for _ in range(3)]
        for together in copies[:2], copies[2:]:
            modules = [gpu.load_raw(copy) for copy in together]
            for copy, module in [*zip(together, modules)] * 2:
                stepper = module.stepper(threads=32)
                stepper.step()
                self.assertEqual(stepper.read("s3") << 32 | stepper.read("s2"), ctypes.addressof(copy) + 4)
                del stepper
            for module in modules:
                module.close()

    @unittest.skipIf("QCODE_PRELOAD" in os.environ, "the sanitizer keeps freed memory")
    def test_memory_stays_flat(self):
        gpu = self.gpu()
        hot, sizes = gpu.load("code.s", COUNTING), []
        launch(hot, 100000)
        for number in range(10000):
            module = gpu.load_raw(struct.pack("3I", 0x7E0202FF, number, 0xBFB00000))  # v_mov_b32 v1, number
            module.launch(threads=32)
            module.close()
            launch(hot, 10)
            if number in (2000, 9999):
                wait_for_compiler(gpu)
                sizes.append(footprint())
        self.assertLessEqual(sizes[1][0], sizes[0][0] + 4)
        self.assertLess(sizes[1][1], sizes[0][1] + 2)

    def test_one_run_leaves_a_warm_cache_and_a_perf_map(self):
        command = [QCODE, "run", self.write("code.s", COUNTING), "--isa=gfx1100", "--groups=1", "--threads=32",
                   "--arg=u64:0", f"--arg=out:{self.folder}/out.bin:128", "--arg=u32:100000", "--stats", "--json"]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        with subprocess.Popen(command, stdout=subprocess.PIPE, env={**os.environ, "QCODE_PERF_MAP": "1"}) as run:
            found = {record["statistic"]: record["value"] for record in map(json.loads, run.stdout)}
        perf_map = Path(f"/tmp/perf-{run.pid}.map")
        self.addCleanup(perf_map.unlink)
        self.assertEqual((found["regions_loaded"], found["regions_compiled"]), (1, 0))
        self.assertGreater(found["in_regions"], 400000)
        self.assertRegex(perf_map.read_text(), r"(?m)^[0-9a-f]+ [0-9a-f]+ qcode region 0 from 0x0$")


if __name__ == "__main__":
    unittest.main()
