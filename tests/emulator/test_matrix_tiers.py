"""A matrix instruction in a hot loop gives the interpreter's bytes, whichever handler runs it."""

import struct
import unittest
from random import Random

from test_launch import LaunchCase

CHAIN = """
typedef _Float16 halves __attribute__((ext_vector_type(HALVES)));
typedef float sums __attribute__((ext_vector_type(SUMS)));
kernel void k(global sums *out, global halves *in, int rounds) {
    int lane = __builtin_amdgcn_workitem_id_x();
    sums total = 0;
    for (int i = 0; i < rounds; i++)
        total = PRODUCT(in[lane], in[lane + 64 + i % 7], total MODIFIERS);
    out[lane] = total;
}"""
TARGETS = {
    ("gfx1201", 32): (8, 8, "wmma_f32_16x16x16_f16_w32_gfx12", ""),
    ("gfx950", 64): (4, 4, "mfma_f32_16x16x16f16", ",0,0,0"),
}


class MatrixTiers(LaunchCase):
    def test_cold_from_the_cache_and_with_an_infinity(self):
        random = Random(1)
        for target, (halves, sums, builtin, modifiers) in TARGETS.items():
            names = f"-DHALVES={halves}", f"-DSUMS={sums}", f"-DPRODUCT=__builtin_amdgcn_{builtin}"
            code = self.build(CHAIN, target, *names, f"-DMODIFIERS={modifiers}")
            values = [random.gauss(0, 1) for _ in range(136 * halves)]
            count, options = sums * target[1], ("--groups", 1, "--threads", target[1], "--arg", "in:in", "--arg")
            for first in values[0], float("inf"):
                self.write("in", struct.pack(f"<{len(values)}e", first, *values[1:]))
                self.output(code, count, *options, "i32:3", engines=("interp", "regions"))
                self.output(code, count, *options, "i32:20000", engines=("opcodes", "native", "native"))


if __name__ == "__main__":
    unittest.main()
