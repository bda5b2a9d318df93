"""Rules of the cards that a whole launch shows: those that depend on the code object, or that compilers rely on."""

import struct
import unittest

from test_launch import ENGINES, LOAD_OUTPUT, ONE, STORE, LaunchCase

HALF_LOAD = f"""{LOAD_OUTPUT}
v_mov_b32 v2, 0
v_mov_b32 v1, 0x55556666
v_mov_b32 v3, 0x1234
ds_write_b32 v2, v3
s_waitcnt lgkmcnt(0)
ds_read_u16_d16_hi v1, v2
s_waitcnt lgkmcnt(0){STORE}"""

WINDOW = """
kernel void k(global int *out, global int *in, int first) {
    __amdgpu_buffer_rsrc_t window = __builtin_amdgcn_make_buffer_rsrc((void *)in, 0, 14, 0x20000);
    int lane = __builtin_amdgcn_workitem_id_x();
    out[lane] = __builtin_amdgcn_raw_buffer_load_b32(window, 4 * lane, first, 0);
}"""


class CardLaunches(LaunchCase):
    def test_a_16_bit_load_keeps_the_other_half_only_without_ecc(self):
        """The three share their machine code and a cache, which must tell them apart."""
        for feature, want in ("", 0x12340000), (":sramecc-", 0x12346666), (":sramecc+", 0x12340000):
            code = self.assembly(f'.amdgcn_target "amdgcn-amd-amdhsa--gfx950{feature}"\n{HALF_LOAD}')
            self.assertEqual(self.output(code, 1, *ONE, "--lds", 4, engines=ENGINES), [want], feature)

    def test_soffset_counts_toward_a_cdna_buffers_end(self):
        code = self.build(WINDOW, ("gfx950", 64))
        self.write("in", struct.pack("<4I", 1, 2, 3, 4))
        for first, want in (0, [1, 2, 3, 0]), (8, [3, 0, 0, 0]), (4096, [0, 0, 0, 0]):
            options = "--groups", 1, "--threads", 4, "--arg", "in:in", "--arg", f"i32:{first}"
            self.assertEqual(self.output(code, 4, *options, engines=ENGINES), want)


if __name__ == "__main__":
    unittest.main()
