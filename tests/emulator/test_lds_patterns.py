"""Where addresses have a shape, a region shuffles whole vectors of LDS. The interpreter goes lane by lane."""

import random
import unittest

import kernel_suite
from harness import EXHAUSTIVE, Case
from test_tiers import Loaded

THREADS, STEPS = 128, 10
# A load, and a store of the same kind. OFFSET stands for a number of words.
ACCESSES = [
    ("ds_read_b32 v4, v1 offset:4*OFFSET", "ds_write_b32 v1, v8 offset:4*OFFSET"),
    ("ds_read_b64 v[4:5], v1 offset:4*OFFSET", "ds_write_b64 v1, v[8:9] offset:4*OFFSET"),
    ("ds_read2_b32 v[4:5], v1 offset0:OFFSET offset1:OFFSET", "ds_write2_b32 v1, v8, v9 offset0:OFFSET offset1:OFFSET"),
]


def with_offsets(generator, text):
    while "OFFSET" in text:
        text = text.replace("OFFSET", str(generator.choice((0, 0, 1, 2, 5, 8, 17))), 1)
    return text


def step(generator):
    """Lanes may share words, leave gaps, or run past the end of LDS."""
    shift = generator.randrange(1, 4)
    stride = generator.choice((0, 4, 4, 8))
    leap = generator.choice((0, 4, 4 << shift, 8 << shift))
    start = generator.choice((0, 0, 4, 40, 65536 - leap * (THREADS >> shift)))
    load, store = (with_offsets(generator, generator.choice(ACCESSES)[side]) for side in range(2))
    return f"""v_and_b32 v2, {(1 << shift) - 1}, v0
        v_lshrrev_b32 v3, {shift}, v0
        v_mov_b32 v1, {start}
        v_mad_u32_u24 v1, v2, {stride}, v1
        v_mad_u32_u24 v1, v3, {leap}, v1
        s_barrier
        {store}
        s_barrier
        {load}
        v_mad_u32_u24 v8, v8, 31, v4
        v_mad_u32_u24 v9, v9, 29, v5
        ds_read_b64 v[4:5], v10
        v_add3_u32 v8, v8, v4, v0
        v_add3_u32 v9, v9, v5, 1
        """


def kernel(seed):
    generator = random.Random(seed)
    return f"""s_load_dwordx2 s[2:3], s[0:1], 8
        v_lshlrev_b32 v10, 3, v0
        v_mul_u32_u24 v8, 1001, v0
        v_mul_u32_u24 v9, 77, v0
        {"".join(step(generator) for _ in range(STEPS))}
        global_store_dwordx2 v10, v[8:9], s[2:3]
        s_endpgm"""


class Patterns(Case):
    def test_regions_give_what_the_interpreter_does(self):
        for seed in range(60 if EXHAUSTIVE else 4):
            isa, cpu = ("gfx1100", "gfx950")[seed % 2], ("x86-64-v3", "native")[seed // 2 % 2]
            with self.subTest(seed=seed, isa=isa, cpu=cpu):
                code = self.write("code.s", kernel(seed))
                expected = Loaded(self, code, isa=isa, engine="interp").run(None, [1], [THREADS], 0, b"1", 8 * THREADS)
                loaded = Loaded(self, code, isa=isa, cpu=cpu, expected_launches=1000)
                self.assertEqual(expected[1], b"")
                self.assertEqual(loaded.run(None, [64], [THREADS], 0, b"1", 8 * THREADS), expected)
                statistics = loaded.gpu.statistics()
                self.assertGreater(statistics["in_regions"], statistics["interpreted"] + statistics["in_handlers"])


if __name__ == "__main__":
    kernel_suite.allow_loading_library()
    unittest.main()
