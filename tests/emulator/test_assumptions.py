"""A region assumes what it has always seen. A later launch that breaks that must still get the interpreter's bytes."""

import unittest

import kernel_suite
from harness import Case
from test_tiers import Loaded

THREADS, GROUPS, LAUNCHES = 128, 64, 2
# Each stands between two uses of the address in v1. It changes nothing while s4 is 0.
BREACHES = {
    "an address loses its shape": "v_lshrrev_b32 v4, 1, v1\n v_and_b32 v4, s5, v4\n v_xor_b32 v1, v1, v4",
    "some lanes move theirs": "v_cmpx_gt_u32 s5, v0\n v_add_nc_u32 v1, 32, v1\n s_mov_b32 exec_lo, -1",
    "the last wave's is replaced": "v_lshrrev_b32 v4, 10, v1\n v_and_b32 v4, s4, v4\n v_mul_lo_u32 v4, v4, v1\n"
                                   " v_sub_nc_u32 v1, v1, v4",
    "an address leaves LDS": "s_mul_i32 s6, s4, 0xfd00\n v_add_nc_u32 v1, s6, v1",
    "an address wraps round": "s_mul_i32 s6, s4, 112\n v_subrev_nc_u32 v1, s6, v1",
    "a comparison fails": """s_mul_i32 s6, s4, -40
        s_addk_i32 s6, 128
        v_cmp_gt_u32 vcc_lo, s6, v0
        v_cndmask_b32 v1, 0, v1, vcc_lo""",
    "a buffer gets shorter": """s_mov_b64 s[8:9], s[2:3]
        s_mul_i32 s10, s4, -100
        s_addk_i32 s10, 2048
        s_mov_b32 s11, 0x31027000
        buffer_store_b32 v1, v1, s[8:11], 0 offen
        buffer_load_b32 v9, v1, s[8:11], 0 offen""",
    "a maximum meets a NaN": "s_mul_i32 s6, s4, 0x7fa00000\n v_or_b32 v4, s6, v0\n v_max_f32 v9, v4, v9",
}
WAYS = {"straight on": "", "past a branch": "s_branch on\n on:", "past a barrier": "s_barrier"}


def kernel(breach, way):
    return f"""s_load_b64 s[2:3], s[0:1], 8
        s_load_b32 s4, s[0:1], 16
        s_lshl_b32 s5, s4, 4
        v_lshlrev_b32 v1, 4, v0
        v_mov_b32 v2, v1
        v_mov_b32 v8, v0
        v_add_nc_u32 v9, 1000, v0
        v_add_nc_u32 v10, 2000, v0
        v_add_nc_u32 v11, 3000, v0
        ds_store_b128 v1, v[8:11]
        s_barrier
        {breach}
        {way}
        s_mov_b32 s7, 2
        again: ds_load_b128 v[12:15], v1 offset:16
        ds_load_b32 v16, v1 offset:200
        v_add3_u32 v8, v8, v12, v16
        v_xor3_b32 v10, v10, v13, v15
        s_barrier
        ds_store_b128 v1, v[8:11] offset:64
        s_barrier
        s_sub_u32 s7, s7, 1
        s_cbranch_scc0 again
        global_store_b128 v2, v[8:11], s[2:3]
        s_endpgm"""


def launch(loaded, n, groups=GROUPS):
    return loaded.run(None, [groups], [THREADS], n, b"1", 16 * THREADS)


class Assumptions(Case):
    def count_retries(self, loaded, n, expected):
        """Over some launches, during which regions are compiled."""
        before = loaded.gpu.statistics()["retries"]
        for _ in range(LAUNCHES):
            self.assertEqual(launch(loaded, n), expected)
        return loaded.gpu.statistics()["retries"] - before

    def test_a_later_launch_breaks_what_a_region_assumes(self):
        for number, (name, breach) in enumerate(BREACHES.items()):
            for way, text in WAYS.items():
                with self.subTest(breach=name, way=way):
                    code = self.write("code.s", kernel(breach, text))
                    reference = Loaded(self, code, isa="gfx1100", engine="interp")
                    usual, broken = (launch(reference, n, groups=1) for n in range(2))
                    self.assertEqual(usual[1], b"")
                    self.assertNotEqual(usual, broken)
                    loaded = Loaded(self, code, isa="gfx1100", cpu=("x86-64-v3", "native")[number % 2],
                                    expected_launches=1000)
                    self.assertEqual(self.count_retries(loaded, 0, usual), 0)
                    self.assertGreater(self.count_retries(loaded, 1, broken), 0)


if __name__ == "__main__":
    kernel_suite.allow_loading_library()
    unittest.main()
