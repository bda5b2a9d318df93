"""DPP and SDWA on the core models, against references that rearrange Python lists and bytes."""

import itertools
import unittest

from waves import WORD, WaveCase, bit, lanes

DPP16, DPP8, SDWA = 1, 2, 3
WAVES = (("core-rdna3", 32), ("core-rdna4", 64), ("core-cdna4", 64))


def in_groups(size, count, change):
    return [lane for first in range(0, count, size) for lane in change(list(range(first, first + size)))]


def dpp16_patterns(isa, count):
    """For each control word, the lane that each lane reads, or None."""
    patterns = {0x140: in_groups(16, count, reversed), 0x141: in_groups(8, count, reversed)}
    for a, b, c, d in ((0, 1, 2, 3), (3, 2, 1, 0), (1, 1, 3, 0), (2, 0, 0, 3)):
        patterns[a | b << 2 | c << 4 | d << 6] = in_groups(4, count, lambda quad: [quad[i] for i in (a, b, c, d)])
    for n in (1, 6, 15):
        patterns[0x100 + n] = in_groups(16, count, lambda row: row[n:] + [None] * n)
        patterns[0x110 + n] = in_groups(16, count, lambda row: [None] * n + row[:-n])
        patterns[0x120 + n] = in_groups(16, count, lambda row: row[-n:] + row[:-n])
        patterns[0x150 + n] = in_groups(16, count, lambda row: [row[n]] * 16)
        if "rdna" in isa:
            patterns[0x160 + n] = in_groups(16, count, lambda row: [row[i ^ n] for i in range(16)])
    if "cdna" in isa:
        wave = list(range(64))
        patterns[0x130], patterns[0x134] = wave[1:] + [None], wave[1:] + [0]
        patterns[0x138], patterns[0x13C] = [None] + wave[:-1], [63] + wave[:-1]
        patterns[0x142] = [None] * 16 + [15] * 16 + [31] * 16 + [47] * 16
        patterns[0x143] = [None] * 32 + [31] * 32
    return patterns


def dpp16_sources(pattern, values, fields):
    """What each lane gets as its first source, or None where it does not write."""
    sources = []
    for lane, source in enumerate(pattern):
        writes = bit(fields["EXEC"], lane) and bit(fields["ROW_MASK"], lane // 16)
        if not (writes and bit(fields["BANK_MASK"], lane % 16 // 4)):
            sources.append(None)
        elif source is not None and (fields["FI"] or bit(fields["EXEC"], source)):
            sources.append(values[source])
        else:
            sources.append(0 if fields["BOUND_CTRL"] else None)
    return sources


class Dpp(WaveCase):
    def cases(self):
        for isa, count in WAVES:
            options = itertools.product(dpp16_patterns(isa, count).items(), (0, 1), range(1 + ("rdna" in isa)))
            for (control, pattern), bound, fetch in options:
                fields = {"WAVE": count, "EXTENSION": DPP16, "DPP_CTRL": control, "BOUND_CTRL": bound, "FI": fetch}
                fields.update(EXEC=self.some_lanes(count), ROW_MASK=self.some_lanes(4), BANK_MASK=self.some_lanes(4))
                yield isa, count, pattern, fields

    def test_dpp16_moves_only_the_first_source(self):
        for isa, count, pattern, fields in self.cases():
            first, second, old = (self.words(count) for _ in range(3))
            sources = dpp16_sources(pattern, first, fields)
            want = [kept if a is None else a ^ b for a, b, kept in zip(sources, second, old)]
            inputs = fields | lanes("S0", first) | lanes("S1", second) | lanes("D0", old)
            self.expect(f"{isa}:v_xor_b32", inputs, lanes("D0", want))
        self.check()

    def test_a_compare_clears_the_lanes_that_do_not_write(self):
        for isa, count, pattern, fields in self.cases():
            first, second = self.words(count, 2), self.words(count, 2)
            sources = dpp16_sources(pattern, first, fields)
            want = sum(1 << lane for lane, a in enumerate(sources) if a is not None and a < second[lane])
            inputs = fields | lanes("S0", first) | lanes("S1", second)
            self.expect(f"{isa}:v_cmp_lt_i32", inputs | {"D0": (1 << count) - 1}, {"D0": want})
            self.expect(f"{isa}:v_cmpx_lt_i32", inputs, {"EXEC": want})
        self.check()

    def test_dpp8_reads_zero_from_a_disabled_lane_unless_it_fetches(self):
        for (isa, count), fetch, _ in itertools.product(WAVES[:2], (0, 1), range(4)):
            selectors, values, enabled = self.words(8, 3), self.words(count), self.some_lanes(count)
            pattern = in_groups(8, count, lambda group: [group[i] for i in selectors])
            want = [values[source] if fetch or bit(enabled, source) else 0 for source in pattern]
            inputs = {"WAVE": count, "EXTENSION": DPP8, "FI": fetch, "EXEC": enabled, "D0[*]": 7, "ROW_MASK": 0}
            inputs["DPP_CTRL"] = sum(selector << 3 * i for i, selector in enumerate(selectors))
            want = [value if bit(enabled, lane) else 7 for lane, value in enumerate(want)]
            self.expect(f"{isa}:v_mov_b32", inputs | lanes("S0", values), lanes("D0", want))
        self.check()

    def test_modifiers_follow_the_move(self):
        mirror = {"EXTENSION": DPP16, "DPP_CTRL": 0x140}
        # The zero that stands for a disabled lane is negated too.
        self.expect("core-rdna4:v_mov_b32", mirror | {"BOUND_CTRL": 1, "NEG": 1, "S0[15]": 5}, {"D0": 0x80000000})
        halves = {"FI": 1, "OPSEL": 9, "S0[15]": 0x40000000, "S1": 0x3C00, "D0": 0x1234}
        self.expect("core-rdna4:v_add_f16", mirror | halves, {"D0": 0x42001234})
        share = {"EXTENSION": DPP16, "DPP_CTRL": 0x153, "EXEC": 9, "S0[3]": 0x4000000000000001}
        self.expect("core-cdna4:v_add_f64", share, {"D0": 0x4000000000000001})
        self.check()

    def test_nothing_is_left_of_an_unused_extension(self):
        listing = self.qcode("ir", "core-cdna4:v_xor_b32").stdout
        for word in ("read_lane", "select", "call"):
            self.assertNotIn(word, listing)


PARTS = (slice(0, 1), slice(1, 2), slice(2, 3), slice(3, 4), slice(0, 2), slice(2, 4), slice(0, 4))


def part_of(word, selector, signed):
    return int.from_bytes(word.to_bytes(4, "little")[PARTS[selector]], "little", signed=bool(signed))


def with_part(old, result, selector, unused):
    part = PARTS[selector]
    piece = result.to_bytes(4, "little")[: part.stop - part.start]
    word = bytearray(old.to_bytes(4, "little") if unused == 2 else 4)
    word[part] = piece
    if unused == 1 and piece[-1] >= 0x80:
        word[part.stop :] = b"\xff" * (4 - part.stop)
    return int.from_bytes(word, "little")


class Sdwa(WaveCase):
    def test_parts_of_sources_and_results(self):
        for first, second, result, unused in itertools.product(range(7), range(7), range(7), range(3)):
            (a, b, old), signs = self.words(3), self.random.getrandbits(2)
            inputs = {"EXTENSION": SDWA, "SRC0_SEL": first, "SRC1_SEL": second, "SEXT": signs, "S0": a, "S1": b}
            a, b = part_of(a, first, signs & 1), part_of(b, second, signs & 2)
            placed = {"DST_SEL": result, "DST_UNUSED": unused, "D0": old}
            self.expect("core-cdna4:v_sub_u32", inputs | placed, {"D0": with_part(old, a - b & WORD, result, unused)})
            if result == unused == 0:
                less = (a + 2**31 & WORD) < (b + 2**31 & WORD)
                self.expect("core-cdna4:v_cmp_lt_i32", inputs | {"DST_SEL": 1}, {"D0": int(less)})
        self.check()

    def test_float_modifiers_act_on_the_part(self):
        inputs = {"EXTENSION": SDWA, "SRC0_SEL": 5, "SRC1_SEL": 4, "S0": 0x40001111, "S1": 0x22224400, "NEG": 1}
        inputs.update(DST_SEL=5, DST_UNUSED=2, D0=0x33334444)
        self.expect("core-cdna4:v_add_f16", inputs, {"D0": 0x40004444})
        self.expect("core-cdna4:v_add_f16", inputs | {"CLAMP": 1}, {"D0": 0x3C004444})
        self.check()


if __name__ == "__main__":
    unittest.main()
