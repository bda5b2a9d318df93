"""Regions replace the compilers' divisions and roots by the host's. That must never change a bit."""

import math
import random
import struct
import unittest

import kernel_suite
from harness import EXHAUSTIVE, Case
from test_tiers import Loaded

COUNT = 1 << (20 if EXHAUSTIVE else 13)
PRECISION = {"f": 24, "d": 53}

# The operands are in v[2:3] and v[4:5], and the result goes to v[6:7]. A single is in the first of its pair.
ROOT = """v_rsq_f64 v[8:9], v[2:3]
    v_mul_f64 v[6:7], v[2:3], v[8:9]
    v_mul_f64 v[8:9], 0.5, v[8:9]
    v_fma_f64 v[10:11], -v[8:9], v[6:7], 0.5
    v_fma_f64 v[6:7], v[6:7], v[10:11], v[6:7]
    v_fma_f64 v[8:9], v[8:9], v[10:11], v[8:9]
    """ + 2 * """v_fma_f64 v[10:11], -v[6:7], v[6:7], v[2:3]
    v_fma_f64 v[6:7], v[10:11], v[8:9], v[6:7]
    """
DOUBLE_QUOTIENT = """v_rcp_f64 v[8:9], v[2:3]
    """ + 2 * """v_fma_f64 v[10:11], -v[2:3], v[8:9], 1.0
    v_fma_f64 v[8:9], v[8:9], v[10:11], v[8:9]
    """ + """v_mul_f64 v[6:7], v[4:5], v[8:9]
    v_fma_f64 v[10:11], -v[2:3], v[6:7], v[4:5]
    v_fma_f64 v[6:7], v[10:11], v[8:9], v[6:7]
    """
SINGLE_QUOTIENT = """v_rcp_f32 v8, v2
    v_fma_f32 v10, -v2, v8, 1.0
    v_fmac_f32 v8, v10, v8
    v_mul_f32 v6, v4, v8
    """ + 2 * """v_fma_f32 v10, -v2, v6, v4
    v_fmac_f32 v6, v10, v8
    """


def kernel(body):
    return f"""s_load_b128 s[4:7], s[0:1], 0
        s_load_b32 s8, s[0:1], 16
        v_lshlrev_b32 v1, 4, v0
        v_lshlrev_b32 v0, 3, v0
        again: global_load_b128 v[2:5], v1, s[4:5]
        {body}
        global_store_b64 v0, v[6:7], s[6:7]
        v_add_nc_u32 v1, 512, v1
        v_add_nc_u32 v0, 256, v0
        s_sub_u32 s8, s8, 32
        s_cmp_lg_u32 s8, 0
        s_cbranch_scc1 again
        s_endpgm"""


def quotient_near_tie(generator, bits):
    """A divisor and a dividend, as integers, whose quotient misses a tie by a few parts in 2 ** (2 * bits)."""
    while True:
        divisor, miss = generator.getrandbits(bits) | 1 << bits - 1 | 1, generator.choice((-3, -1, 1, 3))
        tie = miss * pow(divisor, -1, 2 << bits) % (2 << bits)
        if tie >> bits:
            return divisor, (divisor * tie - miss) >> bits + 1


def square_near_tie(generator):
    """An integer of 53 significant bits that is nearly the square of an odd one of 54."""
    while True:
        miss, tie = 8 * generator.randrange(-2000, 2000) + 1, 1
        for bit in range(3, 56):
            tie += (tie * tie - miss & 1 << bit) >> 1
        for root in (tie % 2 ** 54, -tie % 2 ** 54):
            if root >> 53 and float(root * root - miss) == root * root - miss:
                return root * root - miss


def operands(kind, is_root):
    """Waves of ordinary numbers, of near ties, and of numbers from the whole range. None gives a NaN."""
    generator, bits, top = random.Random(5), PRECISION[kind], 126 if kind == "f" else 1022
    for number in range(COUNT):
        style = number // 32 % 4
        a, b = (1 + generator.getrandbits(bits - 1) * 2.0 ** (1 - bits) for _ in range(2))
        if style == 1:
            a, b = (square_near_tie(generator), 1) if is_root else quotient_near_tie(generator, bits)
        elif style == 2:
            a, b = 1 + generator.randrange(-9, 9) * 2.0 ** (1 - bits), 1
        elif style == 3:
            power = generator.choice((generator.randrange(-top, top - 2), generator.randrange(-top, 20 - top)))
            a = math.ldexp(a, power)
            b = math.ldexp(b, generator.randrange(max(-top, power - top - 9), min(top - 2, power + top - 2)))
        yield (a, b) if is_root else (generator.choice((a, -a)), generator.choice((b, -b)))


class Refinements(Case):
    def results(self, body, kind, pairs, engine):
        one = "f4x" if kind == "f" else "d"
        data = b"".join(struct.pack("<" + 2 * one, *pair) for pair in pairs)
        loaded = Loaded(self, self.write("code.s", kernel(body)), isa="gfx1100", engine=engine)
        output, report = loaded.run(None, [1], [32], len(pairs), data, 8 * len(pairs))
        self.assertEqual(report, b"")
        if engine == "regions":
            self.assertEqual(loaded.gpu.statistics()["retries"], 0)
        return [value for value, in struct.iter_unpack("<" + one, output)]

    def test_regions_give_what_the_instructions_do(self):
        for body, kind in ((ROOT, "d"), (DOUBLE_QUOTIENT, "d"), (SINGLE_QUOTIENT, "f")):
            with self.subTest(body=body.split()[0]):
                pairs = list(operands(kind, body is ROOT))
                expected, actual = (self.results(body, kind, pairs, engine) for engine in ("opcodes", "regions"))
                self.assertEqual([pair for pair, a, b in zip(pairs, expected, actual) if a.hex() != b.hex()], [])

    def test_estimates_are_as_near_as_the_replacement_takes_them_to_be(self):
        generator = random.Random(6)
        pairs = [(math.ldexp(1 + 3 * (i + generator.random()) / COUNT, 2 * generator.randrange(-49, 49)), 0)
                 for i in range(COUNT)]
        for body, kind, power in (("v_rsq_f64 v[6:7], v[2:3]", "d", 0.5), ("v_rcp_f64 v[6:7], v[2:3]", "d", 1),
                                  ("v_rcp_f32 v6, v2", "f", 1)):
            estimates = self.results(body, kind, pairs, "opcodes")
            errors = (abs(estimate * x ** power - 1) for estimate, (x, _) in zip(estimates, pairs))
            self.assertLess(max(errors), 2 ** -22, body)


if __name__ == "__main__":
    kernel_suite.allow_loading_library()
    unittest.main()
