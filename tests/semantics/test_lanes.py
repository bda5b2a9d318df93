"""Cross-lane moves, interpolation and dual instructions, against references written from their descriptions."""

import itertools
import struct
import unittest

from harness import at_hand
from waves import WaveCase, bit, lanes

RDNA = [(isa, count) for isa in ("rdna3", "rdna3.5", "rdna4") for count in (32, 64)]
WAVES = RDNA + [("cdna4", 64)]


def float_bits(value):
    return struct.unpack("<I", struct.pack("<f", value))[0]


class Lanes(WaveCase):
    def expect_moved(self, subject, source, pattern, fields, missing=lambda old: 0):
        """Lane i gets `source` of lane pattern[i]. A disabled one gives missing(old), or its data for None."""
        count = len(pattern)
        values, old, enabled = self.words(count), self.words(count), self.some_lanes(count)
        got = [values[at] if bit(enabled, at) or not missing else missing(kept) for at, kept in zip(pattern, old)]
        want = [got[lane] if bit(enabled, lane) else old[lane] for lane in range(count)]
        inputs = {"WAVE": count, "EXEC": enabled} | fields | lanes(source, values) | lanes("D0", old)
        self.expect(subject, inputs, lanes("D0", want))

    def test_permutes_within_and_across_rows(self):
        for (isa, count), crosses, options in itertools.product(RDNA, (0, 1), range(4)):
            missing = None if options & 1 else (lambda old: 0) if options & 2 else (lambda old: old)
            name, rows = f"{isa}:v_permlane{'x' * crosses}16", [(lane // 16 ^ crosses) * 16 for lane in range(count)]
            columns = self.words(16, 4)
            low, high = (sum(column << 4 * i for i, column in enumerate(half)) for half in (columns[:8], columns[8:]))
            pattern = [row + column for row, column in zip(rows, itertools.cycle(columns))]
            self.expect_moved(name + "_b32", "S0", pattern, {"S1": low, "S2": high, "OPSEL": options}, missing)
            if isa == "rdna4":
                own = self.words(count)
                pattern = [row + column % 16 for row, column in zip(rows, own)]
                self.expect_moved(name + "_var_b32", "S0", pattern, lanes("S1", own) | {"OPSEL": options}, missing)
        self.check()

    def test_swaps_of_halves_and_rows(self):
        for isa in ("rdna3", "rdna4"):
            self.expect_moved(f"{isa}:v_permlane64_b32", "S0", [*range(32, 64), *range(32)], {}, None)
            self.expect(f"{isa}:v_permlane64_b32", {"S0[*]": 1, "D0": 2}, {"D0": 2})
        for size in (16, 32):
            source, destination = self.words(64), self.words(64)
            inputs = {"EXEC": 2**64 - 1} | lanes("S0", source) | lanes("D0", destination)
            for first in range(0, 64, 2 * size):
                even, odd = slice(first, first + size), slice(first + size, first + 2 * size)
                source[even], destination[odd] = destination[odd], source[even]
            self.expect(f"cdna4:v_permlane{size}_swap_b32", inputs, lanes("S0", source) | lanes("D0", destination))
        self.check()

    def test_single_lanes_ignore_exec(self):
        for isa, count in WAVES:
            values, last = self.words(count), count - 1
            wave = {"WAVE": count, "EXEC": 0}
            self.expect(f"{isa}:v_readlane_b32", wave | lanes("S0", values) | {"S1": 255}, {"D0": values[last]})
            for enabled, lane in ((0, 0), (0x50, 4), (1 << last, last)):
                inputs = wave | lanes("S0", values) | {"EXEC": enabled}
                self.expect(f"{isa}:v_readfirstlane_b32", inputs, {"D0": values[lane]})
            inputs = wave | lanes("D0", values) | {"S0": 7, "S1": 255}
            self.expect(f"{isa}:v_writelane_b32", inputs, lanes("D0", values[:last] + [7]))
        self.check()

    def test_permutes_through_the_data_share(self):
        for (isa, count), _ in itertools.product(WAVES, range(3)):
            group = 32 if isa.startswith("rdna3") else count
            addresses, offset = self.words(count), self.random.getrandbits(16)
            pattern = [lane // group * group + (at + offset) // 4 % group for lane, at in enumerate(addresses)]
            fields = lanes("VADDR", addresses) | {"OFFSET": offset}
            self.expect_moved(f"{isa}:ds_bpermute_b32", "DATA", pattern, fields)
            if isa == "rdna4":
                self.expect_moved("rdna4:ds_bpermute_fi_b32", "DATA", pattern, fields, None)
            values, enabled = self.words(count), self.some_lanes(count)
            sent = {pattern[lane]: values[lane] for lane in range(count) if bit(enabled, lane)}
            want = [sent.get(lane, 0) if bit(enabled, lane) else 7 for lane in range(count)]
            inputs = fields | lanes("DATA", values) | {"WAVE": count, "EXEC": enabled, "D0[*]": 7}
            self.expect(f"{isa}:ds_permute_b32", inputs, lanes("D0", want))
        self.check()

    def test_swizzles(self):
        half = list(range(32))
        patterns = {
            0x7C1F: half[::-1],
            0x401F: half[16:] + half[:16],
            0x00B8: [lane // 8 * 8 + 5 for lane in half],
            0x801B: [lane // 4 * 4 + 3 - lane % 4 for lane in half],
            0xC060: half[3:] + half[:3],
            0xC460: half[-3:] + half[:-3],
            0xC021: [(lane + 2 * (lane % 2)) % 32 for lane in half],
            0xE000: [int(f"{lane:05b}"[::-1], 2) for lane in half],
            0xE010: [lane // 16 * 16 + int(f"{lane % 16:04b}"[::-1], 2) for lane in half],
            0xE01F: half,
        }
        for (isa, count), (offset, pattern) in itertools.product(WAVES, patterns.items()):
            whole = (pattern + [lane + 32 for lane in pattern])[:count]
            self.expect_moved(f"{isa}:ds_swizzle_b32", "VADDR", whole, {"OFFSET": offset})
        self.check()

    def test_interpolation_reads_its_quad_whatever_exec_says(self):
        for isa, count in RDNA:
            a, b, c = (self.words(count, 8) for _ in range(3))
            enabled = self.some_lanes(count)
            inputs = {"WAVE": count, "EXEC": enabled, "NEG": 1}
            for name, values in (("S0", a), ("S1", b), ("S2", c)):
                inputs |= lanes(name, map(float_bits, values))
            quads = [(lane, lane - lane % 4) for lane in range(count)]
            first = [float_bits(c[quad] - a[quad + 1] * b[lane]) * bit(enabled, lane) for lane, quad in quads]
            second = [float_bits(c[lane] - a[quad + 2] * b[lane]) * bit(enabled, lane) for lane, quad in quads]
            self.expect(f"{isa}:v_interp_p10_f32", inputs, lanes("D0", first))
            self.expect(f"{isa}:v_interp_p2_f32", inputs, lanes("D0", second))
            # 1 less a little, from and to high halves.
            inputs = {"S0[2]": 0x3C000000, "S1": float_bits(-(2**-20)), "S2": float_bits(1), "OPSEL": 9, "D0": 5}
            self.expect(f"{isa}:v_interp_p2_f16_f32", inputs, {"D0": 0x3C000005})
            self.expect(f"{isa}:v_interp_p2_rtz_f16_f32", inputs, {"D0": 0x3BFF0005})
        self.check()

    def test_parameter_loads_fill_whole_quads(self):
        for subject, count in itertools.product(("rdna3:lds_param_load", "rdna4:ds_param_load"), (32, 64)):
            starts, enabled = self.random.getrandbits(15), self.random.getrandbits(count) & 0x1818181818181818
            primitives = list(itertools.accumulate([0] + [bit(starts, quad) for quad in range(count // 4 - 1)]))
            # The second attribute, by primitive, parameter and channel.
            table = [[self.words(4) for _ in range(3)] for _ in range(primitives[-1] + 1)]
            words = [word for primitive in table for parameter in primitive for word in parameter]
            inputs = {f"LDS[{0x100 + 4 * (len(words) + i)}]": word for i, word in enumerate(words)}
            inputs |= {"WAVE": count, "EXEC": enabled, "M0": starts << 16 | 0x100, "ATTR": 1, "ATTR_CHAN": 3}
            want = []
            for quad, primitive in enumerate(primitives):
                want += [row[3] for row in table[primitive]] + [0] if enabled >> 4 * quad & 15 else [7] * 4
            self.expect(subject, inputs | {"D0[*]": 7}, lanes("D0", want))
        self.check()

    def test_a_dual_half_does_what_its_instruction_does(self):
        edges = (0, 0x80000000, 1, 0x3F800001, 0xFF800000, 0x7F800001, 0xFFC00002, 0x3C01BC03, 0x007FFFFF)
        for isa in ("rdna3", "rdna3.5", "rdna4"):
            duals = {entry["op"] for entry in self.records("list", at_hand(isa)) if entry["format"] == "VOPDY"}
            self.assertGreater(len(duals), 15)
            alone = []
            for op, mode in itertools.product(sorted(duals), (0x3F0, 0x003)):
                inputs = {"EXEC": 2**32 - 1, "MODE": mode, "VCC": 0x5A5A5A5A, "SIMM32": 0x3F800001}
                first, second, old = ([self.random.choice(edges) for _ in range(32)] for _ in range(3))
                inputs |= lanes("S0", first) | lanes("S1", second) | lanes("S2", old) | lanes("D0", old)
                name = op.replace("DUAL_", "").replace("DOT2ACC", "DOT2")
                self.expect(f"{isa}:{name}", inputs, lanes("D0", old))
                alone.append((op, inputs))
            results = self.records("test", self.write_rows(len(alone)), "--engine", "interp", status=(0, 1))
            del self.rows[-len(alone) :]
            for (op, inputs), result in zip(alone, results, strict=True):
                want = lanes("D0", [inputs[f"D0[{lane}]"] for lane in range(32)])
                got = {"D0[0]" if name == "D0" else name: int(value, 16) for name, value in result["out"].items()}
                self.expect(f"{isa}:{op}", inputs, {name: got.get(name, old) for name, old in want.items()})
        self.check()

    def test_a_store_can_take_what_other_lanes_loaded_from_their_own_places(self):
        old, own = self.words(32), self.words(32)
        odd = sum((word & 1) << lane for lane, word in enumerate(old))
        store, beside = 'store("GLOBAL", place, {})'.format, "read_lane(x, 32'U(lane_number()) ^ 1U)"
        texts = {
            store(beside): [old[lane ^ 1] for lane in range(32)],
            store("32'U(ballot(x[0]))"): [odd] * 32,
            store("read_lane(S0.u32, x & 31U)"): [own[word & 31] for word in old],
            f"if {beside}[0] then {store('S0.u32')} endif": [own[i] if old[i ^ 1] & 1 else old[i] for i in range(32)],
            f"{store('S0.u32')}; {store(beside)}": [old[lane ^ 1] for lane in range(32)],
        }
        start = 'place = 64\'U(lane_number()) * 4ULL; x = load("GLOBAL", place, 32).u32;'
        places = [f"MEM[{4 * lane:#x}]" for lane in range(32)]
        before = dict(zip(places, old))
        inputs = [f"{name}={value}" for name, value in (before | lanes("S0", own) | {"EXEC": 2**32 - 1}).items()]
        for (text, want), engine in itertools.product(texts.items(), ("interp", "native", "z3")):
            with self.subTest(text=text, engine=engine):
                result, = self.records("eval", self.write("a.qc", start + text), *inputs, "--engine", engine)
                after = before | {name: int(value, 16) for name, value in result["out"].items()}
                self.assertEqual([after[place] for place in places], want)

    def test_a_loop_over_lanes_is_rolled_up_again(self):
        for subject in (at_hand("cdna4") + ":ds_bpermute_b32", at_hand("rdna4") + ":v_permlane64_b32"):
            self.assertEqual(self.qcode("ir", subject, "--wave", 64).stdout.count("read_lane"), 1)


if __name__ == "__main__":
    unittest.main()
