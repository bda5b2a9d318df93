"""Buffer addressing, bounds and data formats, against a plain model."""

import itertools
import math
import struct
import unittest

from memory_model import ISAS, MemoryCase, signed

BASE = 0x1_0000_0000
KINDS = ("unorm", "snorm", "uscaled", "sscaled", "uint", "sint", None, "float")
SIX, WORDS = KINDS[:6], ("uint", "sint", "float")
# In the order of their numbers: the bits of each channel from X on, and the kinds that RDNA has.
LAYOUTS = [
    ((8,), SIX), ((16,), (*SIX, "float")), ((8, 8), SIX), ((32,), WORDS), ((16, 16), (*SIX, "float")),
    ((11, 11, 10), ("float",)), ((10, 11, 11), ("float",)), ((2, 10, 10, 10), ("unorm", "snorm", "uint", "sint")),
    ((10, 10, 10, 2), SIX), ((8,) * 4, SIX), ((32, 32), WORDS), ((16,) * 4, (*SIX, "float")), ((32,) * 3, WORDS), ((32,) * 4, WORDS),
]
# Channels, kind, RDNA's number, CDNA's number.
FORMATS = [
    (sizes, kind, number, KINDS.index(kind) << 4 | layout)
    for number, (layout, sizes, kind) in enumerate(
        ((layout, sizes, kind) for layout, (sizes, kinds) in enumerate(LAYOUTS, 1) for kind in kinds), 1
    )
]


def resource(isa, records, data_format=FORMATS[19], selectors=(4, 5, 6, 7), stride=0, mode=3):
    bits = BASE | stride << 48 | records << 64 | sum(selector << 96 + 3 * i for i, selector in enumerate(selectors))
    if isa == "cdna4":
        return bits | data_format[3] >> 4 << 108 | (data_format[3] & 15) << 111
    return bits | data_format[2] << 108 | mode << 124


def float_bits(value, width):
    return int.from_bytes(struct.pack("<f" if width == 32 else "<e", value), "little")


def largest(size, kind):
    return 2 ** (size - kind.startswith("s")) - 1


def value_of(raw, size, kind):
    """The number that a channel stands for."""
    if kind != "float":
        number = signed(raw, size) if kind.startswith("s") else raw
        return max(number / largest(size, kind), -1.0) if kind.endswith("norm") else number
    if size >= 16:
        return struct.unpack("<f" if size == 32 else "<e", raw.to_bytes(size // 8, "little"))[0]
    exponent, fraction = divmod(raw, 2 ** (size - 5))
    return math.ldexp(fraction / 2 ** (size - 5) + (exponent > 0), max(exponent, 1) - 15)


def component_of(value, kind, width):
    return value % 2**width if kind.endswith("int") else float_bits(value, width)


def joined(values, sizes):
    return sum(value << start for value, start in zip(values, itertools.accumulate((0, *sizes))))


class Buffers(MemoryCase):
    def any_channel(self, size, kind):
        if kind != "float":
            return self.random.choice((self.random.getrandbits(size), self.random.getrandbits(size), 2 ** (size - 1)))
        if size == 32:
            return float_bits(self.random.randrange(-2048, 2048) / 16, 32)
        return self.random.randrange(31 << min(size - 5, 10)) | self.random.getrandbits(1) << 15 & 2**size - 1

    def any_addressing(self, isa):
        """Random inputs, and a function from a word's distance to its address, or to None when out of range."""
        choice = self.random.choice
        stride, records, mode, swizzle = choice((0, 16, 32)), choice((0, 3, 24, 40)), choice(range(4)), choice((0, 0, 1, 3))
        idxen, offen, adds_lane, group = choice((0, 1)), choice((0, 1)), choice((0, 0, 1)), choice(range(4))
        lane, number, variable, fixed, scalar = choice((0, 9)), choice((0, 2, 19)), choice((0, 8, 20)), choice((0, 4)), choice((0, 8))
        bits = resource(isa, records, stride=stride, mode=mode) | group << 117 | adds_lane << 119
        if isa == "cdna4":
            swizzle = min(swizzle, 1)
            bits |= swizzle << 63
            counts_lane, swizzle = adds_lane and (swizzle or not idxen), swizzle and adds_lane
            indexed = idxen and stride
            stride += (bits >> 111 & 15) * counts_lane << 14
        else:
            scale = choice((0, 1, 3)) if isa == "rdna4" else 0
            bits |= swizzle << 62 | scale << 114
            stride *= (1, 4, 8, 32)[scale]
            counts_lane, swizzle = adds_lane and not idxen, swizzle * (idxen or adds_lane)
        given = {"laneId": lane, "SBASE": bits, "SOFFSET": scalar, "OFFSET": fixed, "IDXEN": idxen, "OFFEN": offen}
        given["VADDR"] = number | variable << 32 if idxen else variable
        index = number * idxen + lane * counts_lane

        def locate(distance):
            offset = variable * offen + fixed + distance
            structured = index >= records or offset + 4 > stride
            if isa == "cdna4":
                outside = number >= records if indexed else (idxen or not adds_lane) and offset + scalar + 4 > records
            else:
                raw = structured if swizzle and stride else offset + 4 > records - scalar
                outside = (structured, index >= records, records == 0, raw)[mode]
            if outside or not swizzle:
                return None if outside else BASE + scalar + index * stride + offset
            members, element = 8 << group, 16 if swizzle == 3 else 4
            row = index // members * stride + offset // element * element
            return BASE + scalar + row * members + index % members * element + offset % element

        return given, locate

    def test_addresses_and_bounds(self):
        inside = 0
        for isa, action, _ in itertools.product(ISAS, ("LOAD", "STORE", "ATOMIC"), range(40)):
            given, locate = self.any_addressing(isa)
            space, data, loaded = self.space("GLOBAL"), self.random.getrandbits(128), 0
            for word in range(1 if action == "ATOMIC" else 4):
                address = locate(word * 4)
                space.read(BASE + word * 4, 4)  # an access out of range must leave the start of the buffer alone
                old = space.read(address, 4) if address else 0
                loaded |= old << word * 32
                inside += address is not None
                if address and action != "LOAD":
                    space.write(address, 4, (data >> word * 32) + old * (action == "ATOMIC"))
            size = ("ADD" if action == "ATOMIC" else "DWORDX4") if isa == "cdna4" else ("ADD_U32" if action == "ATOMIC" else "B128")
            self.expect(isa, f"BUFFER_{action}_{size}", {**given, "DATA": data}, {} if action == "STORE" else {"D0": loaded}, space)
        self.assertGreater(inside, len(self.rows))
        self.run_rows()

    def test_resources_that_reach_no_memory(self):
        for isa in ISAS:
            op = "BUFFER_LOAD_DWORD" if isa == "cdna4" else "BUFFER_LOAD_B32"
            given = {f"MEM[{BASE}]": 7, "D0": 9}
            self.expect(isa, op, {**given, "SBASE": resource(isa, 4)}, {"D0": 7})
            self.expect(isa, op, {**given, "SBASE": resource(isa, 4, (None, None, 0, 0))}, {"D0": 0})
            self.expect(isa, op, {**given, "SBASE": resource(isa, 4) | 2 << 126}, {"D0": 9})
            floats = resource(isa, 0, FORMATS[21], (4, 1, 0, 1))
            self.expect(isa, "BUFFER_LOAD_FORMAT_XY", {**given, "SBASE": floats}, {"D0": float_bits(1, 32) << 32})
        self.run_rows()

    def test_a_load_to_lds(self):
        given = {"SBASE": resource("cdna4", 64), "TO_LDS": 1, "laneId": 3, "M0": 0x100, "OFFSET": 8, f"GLOBAL[{BASE + 12}]": 7, "D0": 9}
        self.expect("cdna4", "BUFFER_LOAD_DWORDX4", given, {"LDS[0x13c]": 7, "D0": 9})
        self.run_rows()

    def formatted(self, isa, action, data_format, width, selectors):
        """The name and inputs of a four-component access. It is typed if there are no selectors."""
        form = "FORMAT" if width == 32 else "FORMAT_D16" if isa == "cdna4" else "D16_FORMAT"
        if selectors:
            return f"BUFFER_{action}_{form}_XYZW", {"SBASE": resource(isa, 16, data_format, selectors)}
        return f"TBUFFER_{action}_{form}_XYZW", {"SBASE": resource(isa, 16), "FORMAT": data_format[2 + (isa == "cdna4")]}

    def test_loading_every_format(self):
        self.assertEqual(len(FORMATS), 63)
        for isa, width, typed, data_format in itertools.product(("rdna3.5", "cdna4"), (32, 16), (False, True), FORMATS):
            sizes, kind = data_format[:2]
            if width == 16 and kind == "uscaled" and 16 in sizes:
                continue  # not every such number is an f16
            channels = [self.any_channel(size, kind) for size in sizes]
            values = {4 + i: value_of(raw, size, kind) for i, (raw, size) in enumerate(zip(channels, sizes))} | {0: 0, 1: 1}
            selectors = None if typed else self.random.choices(list(values), k=4)
            components = [component_of(values.get(selector, 0), kind, width) for selector in selectors or range(4, 8)]
            space = self.space("GLOBAL")
            space.preset(BASE, sum(sizes) // 8, joined(channels, sizes))
            op, given = self.formatted(isa, "LOAD", data_format, width, selectors)
            self.expect(isa, op, given, {"D0": joined(components, [width] * 4)}, space)
        self.run_rows()

    def test_storing_every_format_gives_back_the_channels(self):
        for isa, typed, data_format in itertools.product(("rdna4", "cdna4"), (False, True), FORMATS):
            sizes, kind = data_format[:2]
            channels = [self.any_channel(size, kind) for size in sizes]
            # The lowest snorm is another code for -1.
            channels = [raw + (kind in ("snorm", "sscaled") and raw == 2 ** (size - 1)) for raw, size in zip(channels, sizes)]
            stored_as = kind.replace("scaled", "norm")
            values = [component_of(value_of(raw, size, stored_as), kind, 32) for raw, size in zip(channels, sizes)] + [5] * 3
            selectors = None if typed else self.random.sample(range(4, 8), 4)
            space = self.space("GLOBAL")
            space.read(BASE, 20)
            space.write(BASE, sum(sizes) // 8, joined(channels, sizes))
            op, given = self.formatted(isa, "STORE", data_format, 32, selectors)
            data = joined([values[selector - 4] for selector in selectors or range(4, 8)], [32] * 4)
            self.expect(isa, op, {**given, "DATA": data}, {}, space)
        self.run_rows()
        # With every component given and no selectors, a channel at a time comes to the same.
        self.rows = [row for row in self.rows if row["op"].startswith("TBUFFER")]
        self.run_rows("--printed")

    def test_stores_saturate(self):
        cases = {"unorm": ((2.0, -1.0, 0.5, math.nan), 0x008000FF), "snorm": ((2.0, -2.0, 0.25, 0.0), 0x0020817F),
                 "uint": ((256, 255, 1000, 1), 0x01FFFFFF), "sint": ((128, -129, -1, 1), 0x01FF807F)}
        for (kind, (values, stored)), width in itertools.product(cases.items(), (32, 16)):
            data_format = next(entry for entry in FORMATS if entry[:2] == ((8,) * 4, kind))
            op, given = self.formatted("rdna3", "STORE", data_format, width, None)
            data = joined([component_of(value, kind, width) for value in values], [width] * 4)
            self.expect("rdna3", op, {**given, "DATA": data}, {f"MEM[{BASE}]": stored})
        self.run_rows()


if __name__ == "__main__":
    unittest.main()
