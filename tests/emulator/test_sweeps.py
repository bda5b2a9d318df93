"""A region that goes from wave to wave by itself must keep the interpreter's order of turns, wherever it hands back."""

import struct
import unittest

import kernel_suite
from harness import Case
from test_tiers import Loaded

WAVES, ROUNDS = 4, 3
BARRIERS = {"gfx1100": ["s_barrier"],
            "gfx1201": ["s_barrier_signal -1\n s_barrier_wait -1", "s_barrier_signal -1\n TICKET\n s_barrier_wait -1",
                        "s_barrier_signal -1\n s_load_b32 s4, s[0:1], 16\n v_add_f32 v8, v6, v8\n s_barrier_wait -1"]}
# Every lane takes a number from LDS, and mixes it into v3.
TICKET = "ds_add_rtn_u32 v4, v5, v2\n v_mul_lo_u32 v3, v3, 31\n v_add_nc_u32 v3, v3, v4"
# What the wave whose number is n does, and no other.
DETOURS = {
    "nothing": "s_nop 0",
    "ends": "s_cmp_eq_u32 s6, 2\n s_cbranch_scc1 done",
    "meets a NaN": "v_mov_b32 v6, 0x7fa00001",
    "waits at another barrier": "TICKET\n BARRIER\n s_branch passed",
    "outlasts its turn": "s_movk_i32 s7, 23000\n spin: s_sub_u32 s7, s7, 1\n s_nop 0\n s_cbranch_scc0 spin",
    "reads its clock": "s_getreg_b32 s7, hwreg(29, 0, 20)\n v_add_nc_u32 v3, s7, v3",
    "faults": "s_cmp_eq_u32 s6, 2\n s_cbranch_scc0 joined\n v_mov_b32 v7, 1000000\n global_store_b32 v7, v3, s[2:3]",
}


def kernel(barrier, detour):
    text = f"""s_load_b64 s[2:3], s[0:1], 8
        s_load_b32 s4, s[0:1], 16
        v_lshlrev_b32 v1, 2, v0
        v_mov_b32 v2, 1
        v_readfirstlane_b32 s5, v0
        s_lshr_b32 s5, s5, 5
        s_mov_b32 s6, {ROUNDS}
        again: s_cmp_eq_u32 s5, s4
        s_cbranch_scc0 joined
        {detour}
        joined: v_add_f32 v6, 1.0, v6
        TICKET
        BARRIER
        passed: s_sub_u32 s6, s6, 1
        s_cmp_lg_u32 s6, 0
        s_cbranch_scc1 again
        done: TICKET
        v_xor3_b32 v3, v3, v6, v8
        global_store_b32 v1, v3, s[2:3]
        s_endpgm"""
    return text.replace("BARRIER", barrier).replace("TICKET", TICKET)


class Sweeps(Case):
    def results(self, text, isa, engine):
        loaded = Loaded(self, self.write("code.s", text), isa=isa, engine=engine)
        return [loaded.run(None, [2], [32 * WAVES], odd, b"1", 128 * WAVES) for odd in (0, 2, WAVES - 1)]

    def test_waves_pass_each_barrier_in_their_order(self):
        output, report = self.results(kernel("s_barrier", "s_nop 0"), "gfx1100", "regions")[0]
        expected = [0] * (32 * WAVES)
        for stretch in range(ROUNDS + 1):
            expected = [31 * mixed + len(expected) * stretch + item for item, mixed in enumerate(expected)]
        sum_of_ones, = struct.unpack("I", struct.pack("f", ROUNDS))
        self.assertEqual(report, b"")
        self.assertEqual(list(struct.unpack(f"{32 * WAVES}I", output)), [mixed ^ sum_of_ones for mixed in expected])

    def test_one_wave_falls_out_of_step(self):
        for isa, barriers in BARRIERS.items():
            for barrier in barriers:
                for name, detour in DETOURS.items():
                    with self.subTest(isa=isa, barrier=barrier, wave=name):
                        text = kernel(barrier, detour)
                        self.assertEqual(self.results(text, isa, "regions"), self.results(text, isa, "interp"))


if __name__ == "__main__":
    kernel_suite.allow_loading_library()
    unittest.main()
