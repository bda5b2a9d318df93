"""Branches, barriers, hardware registers and relative moves."""

import itertools
import unittest

from waves import WaveCase

ISAS = ("rdna3", "rdna3.5", "rdna4", "cdna4")
SIGNAL, WAIT = 3, 4
PRIVILEGED = 0x20


def field(register, offset, size):
    return (size - 1) << 11 | offset << 6 | register


class CoreBranches(WaveCase):
    def test_far_and_backward_branches(self):
        for isa, words in itertools.product(("core-rdna3", "core-rdna4", "core-cdna4"), (-32768, -1, 8192, 32767)):
            inputs = {"PC": 0x1FFFFFFF0, "SIMM16": words & 0xFFFF}
            self.expect(f"{isa}:s_branch", inputs, {"PC": 0x1FFFFFFF4 + 4 * words})
        self.check()


class Control(WaveCase):
    def test_branches_reach_128_kib_each_way(self):
        conditions = [
            ("s_branch", {}, None),
            ("s_cbranch_scc1", {"SCC": 1}, {"SCC": 0}),
            ("s_cbranch_vccz", {"WAVE": 64, "VCC": 0}, {"WAVE": 64, "VCC": 1 << 40}),
            ("s_cbranch_execnz", {"WAVE": 64, "EXEC": 1 << 40}, {"WAVE": 64, "EXEC": 0}),
        ]
        for isa, words in itertools.product(ISAS, (-32768, -8193, -1, 0, 8192, 32767)):
            inputs, target = {"PC": 0x1FFFFFFF0, "SIMM16": words & 0xFFFF}, 0x1FFFFFFF4 + 4 * words
            for op, taken, not_taken in conditions:
                self.expect(f"{isa}:{op}", inputs | taken, {"PC": target})
                if not_taken:
                    self.expect(f"{isa}:{op}", inputs | not_taken, {"PC": 0x1FFFFFFF4})
            self.expect(f"{isa}:s_call_b64", inputs, {"PC": target, "D0": 0x1FFFFFFF4})
        self.expect("rdna4:s_cbranch_execz", {"WAVE": 32, "EXEC": 1 << 40, "SIMM16": 2}, {"PC": 12})
        self.expect("rdna4:s_swappc_b64", {"PC": 8, "S0": 1 << 40}, {"PC": 1 << 40, "D0": 12})
        self.check()

    def test_a_fork_runs_the_smaller_side_first_and_a_join_the_other(self):
        stack = {"SGPR[4]": 0x0E, "SGPR[5]": 0, "SGPR[6]": 0x104, "SGPR[7]": 0}
        inputs = {"PC": 0x100, "SIMM16": 15, "EXEC": 0xF, "S0": 0x11, "MODE": 1 << 29}
        self.expect("cdna4:s_cbranch_i_fork", inputs, stack | {"PC": 0x140, "EXEC": 1, "MODE": 2 << 29})
        inputs = stack | {"PC": 0x200, "S0": 1, "MODE": 2 << 29}
        self.expect("cdna4:s_cbranch_join", inputs, {"PC": 0x104, "EXEC": 0xE, "MODE": 1 << 29})
        self.expect("cdna4:s_cbranch_join", inputs | {"MODE": 1 << 29}, {"PC": 0x204})
        self.expect("cdna4:s_set_gpr_idx_on", {"S0": 0x105, "S1": 9, "MODE": 0}, {"M0": 0x9005, "MODE": 1 << 27})
        self.expect("cdna4:s_setvskip", {"S0": 4, "S1": 2, "MODE": 0}, {"MODE": 1 << 28})
        self.check()

    def test_only_the_work_group_barrier_raises_events(self):
        for number, counts in ((-1, True), (-2, False), (0, False)):
            self.expect("rdna4:s_barrier_signal", {"S0": number & 0xFFFFFFFF}, {"EVENT": SIGNAL * counts})
            self.expect("rdna4:s_barrier_wait", {"SIMM16": number & 0xFFFF}, {"EVENT": WAIT * counts})
        for state, first in ((0x00041, 1), (0x10041, 0)):
            inputs = {"S0": 0xFFFFFFFF, "BARRIERS": state}
            self.expect("rdna4:s_barrier_signal_isfirst", inputs, {"EVENT": SIGNAL, "SCC": first})
            self.expect("rdna4:s_get_barrier_state", inputs, {"D0": state})
        self.check()

    def test_fields_of_hardware_registers(self):
        for isa in ISAS:
            get, put = f"{isa}:s_getreg_b32", f"{isa}:s_setreg_b32"
            flags, scc = (18, field(4, 9, 1)) if isa == "rdna4" else (3, field(2, 0, 1))
            self.expect(put, {"SIMM16": field(1, 23, 1), "S0": 3, "MODE": 0xF1}, {"MODE": 0x8000F1})
            self.expect(f"{isa}:s_setreg_imm32_b32", {"SIMM16": field(1, 2, 4), "SIMM32": 6}, {"MODE": 0x3D8})
            self.expect(get, {"SIMM16": field(1, 0, 32), "MODE": 0x8000F1}, {"D0": 0x8000F1})
            self.expect(put, {"SIMM16": field(flags, 1, 2), "S0": 2, "TRAPSTS": 3}, {"TRAPSTS": 5})
            self.expect(get, {"SIMM16": field(2, 9, 2), "EXEC": 1, "VCC": 0}, {"D0": 2})
            self.expect(get, {"SIMM16": scc, "SCC": 1}, {"D0": 1})
            self.expect(put, {"SIMM16": scc, "S0": 1}, {"SCC": 0, "STATUS": 0})
            self.expect(put, {"SIMM16": scc, "S0": 1, "STATUS": PRIVILEGED}, {"SCC": 1})
            self.expect(put, {"SIMM16": field(23, 0, 32), "S0": 1, "HARDWARE[23]": 8}, {"HARDWARE[23]": 8})
            self.expect(get, {"SIMM16": field(23, 4, 8), "HARDWARE[23]": 0x12345}, {"D0": 0x34})
        self.expect("rdna4:s_getreg_b32", {"SIMM16": field(30, 0, 32), "CLOCK": 5 << 32}, {"D0": 5})
        self.check()

    def test_relative_moves_and_their_bounds(self):
        for isa in ISAS:
            registers = {"SGPR[0]": 9, "SGPR[30]": 5, "SGPR[31]": 6, "S0_NUMBER": 20, "D0_NUMBER": 10}
            self.expect(f"{isa}:s_movrels_b32", registers | {"M0": 11}, {"D0": 6})
            self.expect(f"{isa}:s_movrels_b64", registers | {"M0": 10}, {"D0": 6 << 32 | 5})
            self.expect(f"{isa}:s_movrels_b32", registers | {"M0": 105}, {"D0": 9 if isa == "cdna4" else 0})
            self.expect(f"{isa}:s_movreld_b32", registers | {"M0": 30, "S0": 7}, {"SGPR[40]": 7})
            self.expect(f"{isa}:s_movreld_b32", registers | {"M0": 116, "S0": 7}, {"EXEC": 1})
        for isa in ISAS[:3]:
            inputs = {"S0_NUMBER": 3, "D0_NUMBER": 5, "M0": 10, "EXEC": 2, "VGPR[0][13]": 7, "VGPR[1][13]": 8}
            self.expect(f"{isa}:v_movrelsd_b32", inputs, {"VGPR[0][15]": 0, "VGPR[1][15]": 8})
            halves = {"S0": 0x11112222, "D0": 0x33334444, "OPSEL": 1}
            self.expect(f"{isa}:v_swap_b16", halves, {"S0": 0x44442222, "D0": 0x33331111})
        self.check()


if __name__ == "__main__":
    unittest.main()
