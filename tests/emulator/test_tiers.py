"""Every tier of the emulator must give the reference interpreter's very bytes and faults, for both kinds of CPU.

The kernels are shared out among the builds. QCODE_EXHAUSTIVE=1 runs all of them in every build.
"""

import ctypes
import os
import random
import re
import struct
import subprocess
import unittest
from pathlib import Path
from unittest import mock

import kernel_suite
import random_kernel
from harness import QCODE, Case, needs_manuals
from kernel_suite import EXHAUSTIVE, KERNELS, TARGETS, Gpu, build_for_gpu, read_cases

CPUS = ("native", "x86-64-v3")
BUILDS = [("gfx1201", 32, "-O2"), ("gfx950", 64, "-O2"), ("gfx1100", 64, "-O2"), ("gfx1150", 32, "-O0")]
if EXHAUSTIVE:
    BUILDS = [(gpu, wave, level) for gpu, wave in TARGETS for level in ("-O0", "-O2")]

# Bits of n choose how the lanes' indices lie, and which of them take part.
PATTERNS = """
#define PATTERN(name, type)                                                                                  \\
    KERNEL(name, type, type) {                                                                               \\
        SHARED type copy[128];                                                                               \\
        u32 x = local_id(0), at = ((x & (n & 63)) * (n >> 6 & 3) + (x >> 4) * (n >> 8 & 31) ^ n >> 13 & 7);  \\
        copy[x] = in[x], copy[x + 64] = in[x + 64];                                                          \\
        barrier();                                                                                           \\
        if (x >= (n >> 16 & 7) && x < 64 - (n >> 19 & 7)) {                                                  \\
            type sum = in[at + (n >> 22)] + copy[at] + copy[at + 5];                                         \\
            out[at + 512] = sum, out[x] = sum * sum;                                                         \\
        }                                                                                                    \\
    }
typedef VECTOR(u32, 2) pair;
typedef VECTOR(f32, 4) four;
PATTERN(bytes, u8) PATTERN(singles, f32) PATTERN(pairs, pair) PATTERN(fours, four)
"""
RUN, SAME, HALF_RUNS, HALVES, EIGHTS, STRIDED, SWAPPED = 0x7F, 0, 0x144F, 0x300, 0x47, 0xBF, 0x607F
SHAPES = (RUN, SAME, HALF_RUNS, HALVES, EIGHTS, STRIDED, SWAPPED, 0x1FFF, RUN | 3 << 16, RUN | 3 << 19)

COUNT = """s_load_b64 s[2:3], s[0:1], 0
    v_mov_b32 v1, 0
    s_mov_b32 s4, 0
    again: v_add_nc_u32 v1, v1, v0
    s_add_u32 s4, s4, 1
    s_cmp_lt_u32 s4, 200000
    s_cbranch_scc1 again
    v_lshlrev_b32 v0, 2, v0
    global_store_b32 v0, v1, s[2:3]
    s_endpgm"""
COUNTED = struct.pack("32I", *(200000 * lane for lane in range(32)))


class Loaded:
    """Code on a GPU of its own."""

    def __init__(self, case, code, **options):
        self.gpu = Gpu(jobs="1", background=False, **options)
        case.addCleanup(self.gpu.close)
        self.module = self.gpu.load(code.name, code.read_bytes())

    def run(self, name, groups, threads, n, data, size, stack=0):
        """The output, and the report of any fault."""
        buffers = [ctypes.create_string_buffer(data, len(data)), ctypes.create_string_buffer(size)]
        addresses = [ctypes.c_uint64(1 << 32), ctypes.c_uint64((2 << 32) - 64)]  # the second crosses 4 GiB
        for address, buffer in zip(addresses, buffers):
            self.gpu.map(buffer, address=address.value)
        report = b""
        try:
            self.module.launch(*addresses, ctypes.c_uint32(n), kernel=name, groups=groups, threads=threads, stack=stack)
        except RuntimeError as error:
            report = str(error).encode()
        for address in addresses:
            self.gpu.unmap(address.value)
        return buffers[1].raw, report


class Tiers(Case):
    def compare(self, code, cases, spared):
        reference = Loaded(self, code, engine="interp")
        others = {(engine, cpu): Loaded(self, code, engine=engine, cpu=cpu)
                  for engine in ("opcodes", "regions") for cpu in CPUS}
        for case in cases:
            source, result = case.buffers()
            launch = (case.name, case.groups, case.threads, case.n, source.raw, len(result), case.stack)
            wanted = reference.run(*launch)
            self.assertEqual(wanted[1], b"")
            for tier, loaded in others.items():
                if tier == ("opcodes", CPUS[spared]) and not EXHAUSTIVE:
                    continue
                with self.subTest(kernel=case.name, code=code.name, tier=tier):
                    self.assertTrue(loaded.run(*launch) == wanted)

    def test_the_suite_and_random_kernels(self):
        suite = "".join(path.read_text() for path in sorted(KERNELS.glob("*.cl")))
        count = 10 if EXHAUSTIVE else 1
        for number, build in enumerate(BUILDS):
            text = suite + random_kernel.source(range(count * number, count * (number + 1)))
            code = build_for_gpu(self.write("all.cl", text), self.folder / "".join(map(str, build)), *build)
            cases = read_cases(text, 256)
            self.compare(code, cases if EXHAUSTIVE else cases[number:-1:len(BUILDS)] + cases[-1:], number % 2)

    def test_hot_code_meets_what_it_was_not_compiled_for(self):
        """A region is made for some patterns of addresses and for numbers, and then sees all, NaNs, and faults."""
        source = self.write("patterns.cl", PATTERNS)
        plain, wild = struct.pack("f", 1.5) * 4096, random.Random(1).randbytes(16384)
        kinds = [(build, cpu) for build in (BUILDS if EXHAUSTIVE else BUILDS[:2]) for cpu in CPUS]
        for number, (build, cpu) in enumerate(kinds):
            home = self.folder / str(number)
            home.mkdir()
            (home / "isa").symlink_to(f"{os.environ['QCODE_HOME']}/isa")
            code = build_for_gpu(source, home / "patterns", *build)
            with mock.patch.dict(os.environ, QCODE_HOME=str(home)):
                reference, tiered = Loaded(self, code, engine="interp"), Loaded(self, code, cpu=cpu)
                for index, name in enumerate(("bytes", "singles", "pairs", "fours")):
                    before = sum(path.stat().st_size for path in home.glob("cache/regions/*"))
                    for shape in SHAPES[(number + index) % 2:7:2]:
                        tiered.run(name, [500], [64], shape, plain, 16384)
                    tiered.run(name, [16000], [64], shape, plain, 16384)
                    self.assertGreater(sum(path.stat().st_size for path in home.glob("cache/regions/*")), before)
                    trials = [(shape, data, 16384) for shape in SHAPES for data in (plain, wild)]
                    for trial in [*trials, (RUN | 1000 << 22, wild[:1040], 16384), (RUN, wild, 550)]:
                        with self.subTest(build=build, cpu=cpu, kernel=name, n=hex(trial[0])):
                            launch = (name, [1], [64], *trial)
                            self.assertTrue(tiered.run(*launch) == reference.run(*launch))

    def test_waves_take_the_same_turns(self):
        """Two waves race on a counter in LDS, so what each has summed depends on where its turns end."""
        code = self.write("race.s", """s_load_b64 s[2:3], s[0:1], 8
            s_mov_b32 exec_lo, 1
            v_mov_b32 v4, 1
            s_mov_b32 s4, 0
            again: ds_add_rtn_u32 v2, v1, v4
            v_add_nc_u32 v3, v3, v2
            .rept 60
            s_nop 0
            .endr
            s_add_u32 s4, s4, 1
            s_cmp_lt_u32 s4, 3000
            s_cbranch_scc1 again
            global_store_b32 v0, v3, s[2:3]
            s_endpgm""")
        results = [Loaded(self, code, isa="gfx1100", engine=engine).run(None, [1], [64], 0, b"1", 36)
                   for engine in ("interp", "opcodes", "regions", "native")]
        self.assertEqual(results, [results[0]] * 4)
        self.assertGreater(struct.unpack("9I", results[0][0])[0], sum(range(3000)))

    def test_the_step_limit_is_exact(self):
        code = self.write("count.s", COUNT.replace("s[0:1], 0", "s[0:1], 8"))
        last = 3 + 4 * 200000 + 3
        for engine in ("regions", "native"):
            for limit, place in ((last - 1, b"S_ENDPGM"), (last - 2, b"GLOBAL_STORE"), (700004, b"S_ADD_U32"),
                                 (700005, b"S_CMP_LT"), (last, b"")):
                loaded = Loaded(self, code, isa="gfx1100", engine=engine, max_steps=str(limit))
                report = loaded.run(None, [1], [32], 0, b"1", 128)[1]
                self.assertIn(place, report)
                self.assertEqual(report == b"", limit == last)


class Cache(Case):
    def setUp(self):
        super().setUp()
        self.use_empty_home()
        self.command = ["run", self.write("count.s", COUNT), "--isa", "core-rdna4", "--groups", "1", "--threads", "32"]

    def count(self, *options):
        self.qcode(*self.command, "--arg", "out:out.bin:128", *options)
        return (self.folder / "out.bin").read_bytes()

    def entries(self):
        return {path: path.stat().st_ino for path in self.folder.glob("home/cache/regions/*")}

    def test_a_second_run_compiles_nothing_and_another_cpu_has_its_own_entry(self):
        self.assertEqual(self.count(), COUNTED)
        entries = self.entries()
        self.assertEqual(len(entries), 1)
        self.assertEqual((self.count(), self.entries()), (COUNTED, entries))
        self.assertEqual((self.count("--cpu", "x86-64-v3"), len(self.entries())), (COUNTED, 2))
        self.assertIn("the CPU is", self.qcode(*self.command, "--cpu", "z80", status=2).stderr)

    def test_damage(self):
        self.count()
        for damage in (lambda data: data[:-9], lambda data: b"", lambda data: data[:300] + b"\xcc" * 300 + data[600:]):
            for path in self.folder.glob("home/cache/*/*"):
                path.write_bytes(damage(path.read_bytes()))
            self.assertEqual(self.count(), COUNTED)

    def test_runs_at_once(self):
        runs = [subprocess.Popen([QCODE, *self.command, "--arg", f"out:{i}.bin:128"], cwd=self.folder,
                                 env=self.environment) for i in range(4)]
        self.assertEqual([run.wait() for run in runs], [0] * 4)
        self.assertEqual([(self.folder / f"{i}.bin").read_bytes() for i in range(4)], [COUNTED] * 4)

    @needs_manuals
    def test_a_changed_isa_file(self):
        model = (Path(os.environ["QCODE_HOME"]) / "isa/rdna4.isa").read_text()
        changed = re.sub(r"(\bV_ADD_NC_U32\b.*?S0\.u32 )\+", r"\1^", model, count=1, flags=re.DOTALL)
        for text, wanted in ((model, COUNTED), (changed, bytes(128))):
            self.assertEqual(self.count("--isa", self.write("own.isa", text)), wanted)


if __name__ == "__main__":
    kernel_suite.allow_loading_library()
    unittest.main()
