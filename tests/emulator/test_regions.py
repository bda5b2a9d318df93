"""Hot code must do each effect once, and must not be compiled again and again."""

import os
import struct
import unittest
from pathlib import Path
from unittest import mock

import kernel_suite
from harness import Case
from test_tiers import Loaded


def kernel(body):
    """s[2:3] is the output, s4 the number n, and v1 is 4 times the lane."""
    return f"""s_load_b64 s[2:3], s[0:1], 8
        s_load_b32 s4, s[0:1], 16
        v_lshlrev_b32 v1, 2, v0
        v_mov_b32 v2, 1
        {body}
        s_endpgm"""


def repeated(body, after=""):
    """A kernel that runs the body n times."""
    return kernel(f"""again: {body}
        s_sub_u32 s4, s4, 1
        s_cmp_lg_u32 s4, 0
        s_cbranch_scc1 again
        {after}""")


def generated_code():
    """The bytes of this process that are executable and come from no file."""
    mappings = [line.split() for line in Path("/proc/self/maps").read_text().splitlines()]
    spans = [words[0].split("-") for words in mappings if "x" in words[1] and len(words) == 5]
    return sum(int(end, 16) - int(start, 16) for start, end in spans)


class WithOwnCache(Case):
    def setUp(self):
        super().setUp()
        (self.folder / "isa").symlink_to(f"{os.environ['QCODE_HOME']}/isa")
        environment = mock.patch.dict(os.environ, QCODE_HOME=str(self.folder))
        environment.start()
        self.addCleanup(environment.stop)


class Regions(WithOwnCache):
    def load(self, text, isa="gfx1100", **options):
        return Loaded(self, self.write("code.s", text), isa=isa, **options)

    def launch(self, loaded, n, threads=32):
        output, report = loaded.run(None, [1], [threads], n, b"1", 128)
        self.assertEqual(report, b"")
        return struct.unpack("32I", output)

    def compiles(self, loaded, counts):
        """For each launch, whether it compiled a region, which rewrites the cache's entry."""
        def entries():
            return {path: path.read_bytes() for path in self.folder.glob("cache/regions/*")}

        found = []
        for n in counts:
            before = entries()
            self.launch(loaded, n)
            found.append(entries() != before)
        return found

    # A constant settles each one's rare case, or an empty row mask hides it.
    FOLDED = ("v_frexp_exp_i32_f32 v5, 7", "v_sqrt_f32 v5, -1.0", "v_add_f32_e64 v5, 0x7fc00001, 1.0",
              "v_mul_f32_dpp v5, v6, v6 row_shr:1 row_mask:0")

    def test_an_atomic_happens_once(self):
        for instruction in self.FOLDED:
            text = repeated(f"v_mov_b32 v6, -1\n global_atomic_add_u32 v1, v2, s[2:3]\n {instruction}")
            for engine, rounds in (("regions", 10), ("native", 50000)):
                with self.subTest(instruction=instruction, engine=engine):
                    self.assertEqual(self.launch(self.load(text, engine=engine), rounds), (rounds,) * 32)

    def test_a_store_is_not_seen_by_the_load_before_it(self):
        for instruction in self.FOLDED:
            text = repeated(f"""global_load_b32 v3, v1, s[2:3]
                v_mov_b32 v6, -1
                v_add_nc_u32 v3, 3, v3
                global_store_b32 v1, v3, s[2:3]
                {instruction}""")
            with self.subTest(instruction=instruction):
                self.assertEqual(self.launch(self.load(text, engine="regions"), 10), (30,) * 32)

    def test_a_barrier_signal_is_not_lost(self):
        for instruction in self.FOLDED:
            text = repeated(f"s_barrier_signal -1\n v_mov_b32 v6, -1\n {instruction}\n s_barrier_wait -1")
            with self.subTest(instruction=instruction):
                self.launch(self.load(text, "gfx1201", engine="regions"), 10, threads=64)

    def test_a_loop_around_an_indexed_register_is_compiled_once(self):
        text = repeated("s_and_b32 m0, s4, 1\n v_movrels_b32 v3, v1\n v_add_nc_u32 v4, v4, v3",
                        "global_store_b32 v1, v4, s[2:3]")
        loaded = self.load(text)
        self.assertEqual(self.compiles(loaded, [200000] * 4), [True, False, False, False])
        self.assertEqual(self.launch(loaded, 1000), tuple(500 * (4 * lane + 1) for lane in range(32)))

    def test_a_loop_is_compiled_once_for_each_mode(self):
        text = repeated("""s_and_b32 s5, s4, 3
            s_setreg_b32 hwreg(HW_REG_MODE, 0, 2), s5
            s_movk_i32 s6, 200
            inner: v_add_f32 v3, 0x3eaaaaab, v3
            s_sub_u32 s6, s6, 1
            s_cbranch_scc0 inner""", "global_store_b32 v1, v3, s[2:3]")
        loaded = self.load(text)
        self.assertEqual(self.compiles(loaded, [8000] * 3), [True, False, False])
        self.assertEqual(self.launch(loaded, 8), self.launch(self.load(text, engine="interp"), 8))

    def test_compiling_ends_and_replaced_regions_are_freed(self):
        """A computed jump goes to the middle of a loop, where no region can be entered."""
        text = repeated("""s_getpc_b64 s[6:7]
            here: s_add_u32 s6, s6, middle - here
            s_addc_u32 s7, s7, 0
            s_mov_b32 s8, 0
            s_bitcmp1_b32 s4, 6
            s_cbranch_scc1 inner
            s_setpc_b64 s[6:7]
            inner: s_add_u32 s9, s9, 1
            middle: v_add_nc_u32 v3, v3, v1
            s_sub_u32 s8, s8, 1
            s_cbranch_scc0 inner""")
        # The GPU first gets the native code of every opcode, so that only regions come later.
        loaded = self.load(text, engine="opcodes")
        self.launch(loaded, 200)
        loaded.gpu.set(engine="native")
        loaded.module = loaded.gpu.load("code.s", text.encode())
        # The first region keeps the kernel's start. Each later one replaces the one before.
        self.assertEqual(self.compiles(loaded, [40000] * 2), [True, True])
        size = generated_code()
        compiled = self.compiles(loaded, [40000] * 30)
        self.assertGreater(sum(compiled), 2)
        self.assertEqual(compiled[-10:], [False] * 10)
        self.assertEqual(generated_code(), size)


if __name__ == "__main__":
    kernel_suite.allow_loading_library()
    unittest.main()
