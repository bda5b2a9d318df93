"""What RDNA2, CDNA2 and CDNA3 do otherwise than their successors. LLVM's assembler makes all the code."""

import struct
import unittest

from harness import Case
from kernel_suite import build_for_gpu

DESCRIPTOR = """
.rodata
.p2align 6
.amdhsa_kernel k
    .amdhsa_user_sgpr_private_segment_buffer 1
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_user_sgpr_flat_scratch_init 1
    .amdhsa_system_sgpr_private_segment_wavefront_offset 1
    .amdhsa_private_segment_fixed_size 32
    .amdhsa_next_free_vgpr 16
    .amdhsa_next_free_sgpr 24
    {last}
.end_amdhsa_kernel
"""
# A lane stores its id at byte 20 of its scratch, of which the wave's offset gives 16, and reads it back three ways.
SCRATCH = """
.text
.p2align 8
k:  s_load_dwordx2 s[12:13], s[4:5], 0
    s_add_u32 s0, s0, s9
    s_addc_u32 s1, s1, 0
    s_movk_i32 s10, 16 * {lanes}
    buffer_store_dword v0, off, s[0:3], s10 offset:{offset}
    v_mov_b32 v2, 20
    s_mov_b64 s[14:15], src_private_base
    v_mov_b32 v3, s15
    flat_load_dword v4, v[2:3]
    scratch_load_dword v5, v2, off
    buffer_load_dword v6, v2, s[0:3], 0 offen
    v_mul_u32_u24 v1, 12, v0
    s_waitcnt 0
    global_store_dwordx3 v1, v[4:6], s[12:13]
    s_endpgm
"""
SCRATCH_TARGETS = [("gfx1030", 32, ".amdhsa_wavefront_size32 1"), ("gfx1030", 64, ".amdhsa_wavefront_size32 0"),
                   ("gfx90a", 64, ".amdhsa_accum_offset 16")]
FORMATS = """8_SNORM 16_16_FLOAT 10_11_11_FLOAT 11_11_10_FLOAT 10_10_10_2_UNORM 10_10_10_2_SNORM 10_10_10_2_UINT
    10_10_10_2_SINT 2_10_10_10_UNORM 8_8_8_8_SSCALED 32_32_UINT 16_16_16_16_SINT 32_32_32_32_FLOAT""".split()


class MachineCase(Case):
    def output(self):
        data = (self.folder / "out").read_bytes()
        return list(struct.unpack(f"<{len(data) // 4}I", data))

    def changes(self, gpu, text, *options, threads=1):
        """Traces bare code, and returns the last value that each register was given."""
        code = self.write("k.s", text + "\ns_endpgm\n")
        records = self.records("run", code, "--isa", gpu, "--groups", 1, "--threads", threads, "--trace", *options)
        return {name: int(value, 16) for record in records for name, value in record["changes"].items()}

    def evaluate(self, subject, *inputs):
        out = self.records("eval", subject, *inputs, "--engine", "interp")[0]["out"]
        return {name: int(value, 16) for name, value in out.items()}


class Rdna2(MachineCase):
    def test_each_id_has_its_own_register(self):
        text = "v_add_nc_u32 v3, 9, v0\nv_add_nc_u32 v4, 9, v1\nv_add_nc_u32 v5, 9, v2"
        found = self.changes("gfx1030", text, threads="2,3,4")
        self.assertEqual([found[f"v{n}[23]"] - 9 for n in (3, 4, 5)], [1, 2, 3])

    def test_ids_start_afresh_in_each_group(self):
        code = self.write("k.s", """
            s_load_dwordx2 s[6:7], s[0:1], 0
            v_lshl_add_u32 v3, s2, 1, v1
            v_lshlrev_b32 v3, 3, v3
            s_waitcnt 0
            global_store_dwordx2 v3, v[1:2], s[6:7]
            v_mov_b32 v1, 77
            v_mov_b32 v2, 77
            s_endpgm""")
        self.qcode("run", code, "--isa", "gfx1030", "--groups", 3, "--threads", "1,2", "-j", 1, "--arg", "out:out:48")
        self.assertEqual(self.output(), [0, 0, 1, 0] * 3)

    def test_m0_and_null_have_each_others_later_codes(self):
        found = self.changes("gfx1030", "s_mov_b32 m0, 5\ns_mov_b32 null, 9\ns_add_u32 s8, m0, null")
        self.assertEqual((found["m0"], found["s8"]), (5, 5))

    def test_halves_come_from_sdwa_and_not_from_the_top_bit_of_a_number(self):
        found = self.changes("gfx1030", """
            v_mov_b32 v1, 0x11228344
            v_mov_b32 v200, 0x77773c00
            v_mov_b32_sdwa v1, sext(v1) dst_sel:WORD_1 dst_unused:UNUSED_PRESERVE src0_sel:BYTE_1
            v_add_f16 v200, v200, v200""")
        self.assertEqual((found["v1[0]"], found["v200[0]"]), (0xFF838344, 0x77774000))

    def test_a_long_instruction_takes_no_dpp(self):
        records = self.records("decode", "gfx1030", "d5030001", "000204fa", "ff00e402", status=1)
        self.assertIsNone(records[0]["op"])

    def test_buffer_formats_have_other_numbers_than_on_rdna3(self):
        """LLVM numbers the names, and the two GPUs must then load the same components."""
        self.write("in", bytes.fromhex("9a3bc7e1 05f47d38 6cb2d940 8e17aa53"))
        text = "s_load_dwordx2 s[8:9], s[0:1], 0\ns_mov_b32 s10, 16\ns_mov_b32 s11, 0x31014fac\n"
        for i, name in enumerate(FORMATS):
            text += f"tbuffer_load_format_xyzw v[{4 * i + 4}:{4 * i + 7}], off, s[8:11], 0 format:[BUF_FMT_{name}]\n"
        old, new = (self.changes(gpu, text, "--arg", "in:in") for gpu in ("gfx1030", "gfx1100"))
        self.assertEqual(old, new)
        loaded = {tuple(old.get(f"v{4 * i + 4 + n}[0]") for n in range(4)) for i in range(len(FORMATS))}
        self.assertEqual(len(loaded), len(FORMATS))

    def test_float_atomics_with_older_names(self):
        found = self.evaluate("gfx1030:GLOBAL_ATOMIC_FMIN", "MEM[0]=0x7fc00000", "DATA=2.0")
        self.assertEqual((found["MEM[0x0]"], found["D0"]), (0x40000000, 0x7FC00000))
        found = self.evaluate("gfx1030:GLOBAL_ATOMIC_FMAX_X2", "MEM[4]=0xbff00000", "DATA=2.0")
        self.assertEqual((found["MEM[0x4]"], found["D0"]), (0x40000000, 0xBFF00000 << 32))
        # -0 in memory equals the +0 in the high half of DATA.
        found = self.evaluate("gfx1030:GLOBAL_ATOMIC_FCMPSWAP_X2", "MEM[4]=0x80000000", "DATA=0x4000000000000000")
        self.assertEqual(found["MEM[0x4]"], 0x40000000)

    def test_a_wave64_permutes_within_its_halves(self):
        text = "v_add_nc_u32 v3, 100, v0\nv_mov_b32 v4, 4\nds_bpermute_b32 v5, v4, v3"
        found = self.changes("gfx1030", text, "--wave", 64, threads=64)
        self.assertEqual((found["v5[0]"], found["v5[40]"]), (101, 133))


class Rdna2AndCdna2(MachineCase):
    def scratch(self, gpu, lanes, last, offset, *options, status=0):
        code = self.write("k.s", SCRATCH.format(lanes=lanes, offset=offset) + DESCRIPTOR.format(last=last))
        return self.qcode("run", code, "--isa", gpu, "--groups", 1, "--threads", 100, "--arg", "out:out:1200", *options,
                          status=status)

    def test_buffer_flat_and_scratch_instructions_reach_the_same_scratch(self):
        for target in SCRATCH_TARGETS:
            for engine in "interp", "opcodes", "regions":
                with self.subTest(target=target, engine=engine):
                    self.scratch(*target, 4, "--engine", engine)
                    self.assertEqual(self.output(), [item for item in range(100) for _ in range(3)])

    def test_a_lane_cannot_leave_its_scratch(self):
        for target in SCRATCH_TARGETS:
            self.assertIn("scratch", self.scratch(*target, 16, status=1).stderr)

    def test_another_swizzled_resource_is_in_global_memory(self):
        for gpu, flags in ("gfx1030", "21e14fac"), ("gfx90a", "00e24fac"):
            found = self.evaluate(f"{gpu}:BUFFER_STORE_DWORD", f"SBASE=0x{flags}ffffffff8000000000001000", "WAVE=64",
                                  "laneId=3", "OFFSET=8", "DATA=7")
            self.assertEqual(found[f"MEM[{0x1000 + 8 * 64 + 3 * 4:#x}]"], 7)

    def test_a_bit_sends_a_global_load_to_lds(self):
        self.write("in", struct.pack("<2I", 5, 6))
        for gpu in "gfx1030", "gfx90a":
            found = self.changes(gpu, """
                s_load_dwordx2 s[8:9], s[0:1], 0
                s_mov_b32 m0, 0x40
                v_lshlrev_b32 v4, 2, v0
                global_load_dword v4, s[8:9] lds
                s_waitcnt vmcnt(0)
                ds_read_b32 v5, v4 offset:0x40""", "--arg", "in:in", threads=2)
            self.assertEqual((found["v5[0]"], found["v5[1]"], "v0[0]" in found), (5, 6, False))

    def test_no_other_load_takes_that_bit(self):
        for gpu, plain, to_lds in ("gfx1030", "dc348000", "dc34a000"), ("gfx90a", "e0540000", "e0550000"):
            self.assertIn("LOAD_DWORDX2", self.records("decode", gpu, plain, "00080004")[0]["op"])
            self.assertIsNone(self.records("decode", gpu, to_lds, "00080004", status=1)[0]["op"])

    def test_nothing_is_called_measured_or_printed(self):
        for isa in "core-rdna2", "core-cdna2":
            self.assertEqual({record["evidence"] for record in self.records("list", isa)}, {"inferred", "assumed"})


class Cdna3(MachineCase):
    def test_its_fp8_is_not_that_of_its_successor(self):
        text = "__kernel void k(GLOBAL f32 *o, int x) { *o = __builtin_amdgcn_cvt_f32_fp8(x, 0); }"
        source = self.write("k.cl", text)
        for gpu, wanted in ("gfx942", 0x3F800000), ("gfx950", 0x40000000):
            code = build_for_gpu(source, self.folder / "k", gpu, 64, "-O2")
            self.qcode("run", code, "--groups", 1, "--threads", 1, "--arg", "out:out:4", "--arg", "u32:0x40")
            self.assertEqual(self.output(), [wanted])

    def test_barriers_between_workgroups_are_left_to_the_host(self):
        record = self.records("decode", "gfx942", "d93b0000", "00000002")[0]
        self.assertEqual((record["op"], record["operands"]["DATA"]), ("DS_GWS_BARRIER", "v2"))
        code = self.write("k.s", "ds_gws_barrier v2 gds\ns_endpgm\n")
        error = self.qcode("run", code, "--isa", "gfx942", "--groups", 1, "--threads", 1, status=3).stderr
        self.assertIn("DS_GWS_BARRIER", error)


if __name__ == "__main__":
    unittest.main()
