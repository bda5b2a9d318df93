"""Loads, stores and atomics in scalar, global, scratch, flat and LDS memory, against a plain model."""

import itertools
import math
import struct
import unittest

from memory_model import ISAS, MemoryCase, signed

LDS_SIZE, SCRATCH_SIZE = 0x400, 0x40
LANES = (0, 3, 4, 31)
# By the RDNA name: CDNA's name for vector memory, the bytes moved, and whether they are sign-extended.
LOADS = {
    "U8": ("UBYTE", 1, False), "I8": ("SBYTE", 1, True), "U16": ("USHORT", 2, False), "I16": ("SSHORT", 2, True),
    "B32": ("DWORD", 4, False), "B64": ("DWORDX2", 8, False), "B96": ("DWORDX3", 12, False), "B128": ("DWORDX4", 16, False),
}
STORES = {"B8": ("BYTE", 1), "B16": ("SHORT", 2), "B32": ("DWORD", 4), "B64": ("DWORDX2", 8), "B128": ("DWORDX4", 16)}
# By the RDNA name without its width: CDNA's name for vector memory, and the new value.
ATOMICS = {
    "ADD_U": ("ADD", lambda old, data, bits: old + data),
    "SUB_U": ("SUB", lambda old, data, bits: old - data),
    "MIN_I": ("SMIN", lambda old, data, bits: min(signed(old, bits), signed(data, bits))),
    "MAX_I": ("SMAX", lambda old, data, bits: max(signed(old, bits), signed(data, bits))),
    "MIN_U": ("UMIN", lambda old, data, bits: min(old, data)),
    "MAX_U": ("UMAX", lambda old, data, bits: max(old, data)),
    "AND_B": ("AND", lambda old, data, bits: old & data),
    "OR_B": ("OR", lambda old, data, bits: old | data),
    "XOR_B": ("XOR", lambda old, data, bits: old ^ data),
    "INC_U": ("INC", lambda old, data, bits: old + 1 if old < data else 0),
    "DEC_U": ("DEC", lambda old, data, bits: old - 1 if 0 < old <= data else data),
}


class Memory(MemoryCase):
    def lay_out(self, family):
        """The inputs that address memory, the spaces, and each lane's space and address. Lanes 0 and 4 collide."""
        spaces = {name: self.space(name) for name in ("GLOBAL", "LDS", "SCRATCH")}
        offset = 16 if family in ("DS", "FLAT") else -16
        given = {"EXEC": sum(1 << lane for lane in LANES), "OFFSET": offset % 2**32, "SCRATCH_SIZE": SCRATCH_SIZE}
        base = {"GLOBAL": 0x7_FFFF_FFF0 * self.random.getrandbits(1), "SCRATCH": 8}.get(family, 0)
        if base:
            given.update(SBASE=base, HAS_SBASE=1)
        places = {}
        for lane, flat in zip(LANES, ("LDS", "SCRATCH", "LDS", "GLOBAL")):
            name = {"FLAT": flat, "DS": "LDS"}.get(family, family)
            start = 16 if name == "SCRATCH" else 32 + lane % 4 * 32
            high = {"LDS": 0x10000, "SCRATCH": 0x20000, "GLOBAL": 5}[name] if family in ("FLAT", "GLOBAL") else 0
            given[f"ADDR[{lane}]"] = high << 32 | start
            address = base + start + offset + {"SCRATCH": lane * SCRATCH_SIZE, "LDS": 0, "GLOBAL": 0 if base else high << 32}[name]
            places[lane] = (spaces[name], address)
        return given, spaces.values(), places

    def test_loads(self):
        for isa, family, kind in itertools.product(ISAS, ("GLOBAL", "SCRATCH", "FLAT", "DS"), LOADS):
            older, size, extends = LOADS[kind]
            given, spaces, places = self.lay_out(family)
            want = {"D0[1]": 0}
            for lane, (space, address) in places.items():
                value = space.read(address, size)
                want[f"D0[{lane}]"] = signed(value, size * 8) % 2**32 if extends else value
            name = f"LOAD_{kind}" if isa != "cdna4" else f"READ_{kind}" if family == "DS" else f"LOAD_{older}"
            self.expect(isa, f"{family}_{name}", given, want, *spaces)
        self.run_rows()

    def test_stores(self):
        for isa, family, kind in itertools.product(ISAS, ("GLOBAL", "SCRATCH", "FLAT", "DS"), STORES):
            older, size = STORES[kind]
            given, spaces, places = self.lay_out(family)
            for lane, (space, address) in places.items():
                given[f"DATA[{lane}]"] = data = self.random.getrandbits(max(32, size * 8))
                space.write(address, size, data)
                space.read(address + size, 1)
            name = f"STORE_{kind}" if isa != "cdna4" else f"WRITE_{kind}" if family == "DS" else f"STORE_{older}"
            self.expect(isa, f"{family}_{name}", given, {}, *spaces)
        self.run_rows()

    def test_atomics_of_colliding_lanes(self):
        for isa, family, kind, bits in itertools.product(ISAS, ("GLOBAL", "FLAT", "DS"), ATOMICS, (32, 64)):
            older, change = ATOMICS[kind]
            given, spaces, places = self.lay_out(family)
            returns, want = self.random.random() < 0.7, {}
            for lane, (space, address) in places.items():
                old = space.read(address, bits // 8)
                given[f"DATA[{lane}]"] = data = self.random.choice((old, self.random.getrandbits(bits)))
                given[f"D0[{lane}]"] = 99
                space.write(address, bits // 8, change(old, data, bits))
                want[f"D0[{lane}]"] = old if returns else 99
            if family == "DS":
                op = f"DS_{kind.replace('_', '_RTN_' if returns else '_')}{bits}"
            else:
                op = f"{family}_ATOMIC_" + (older + "_X2" * (bits == 64) if isa == "cdna4" else f"{kind}{bits}")
            self.expect(isa, op, {**given, "RETURNS": int(returns)}, want, *spaces)
        self.run_rows()

    def test_the_end_of_lds(self):
        for isa in ISAS:
            load, store = ("DS_READ", "DS_WRITE") if isa == "cdna4" else ("DS_LOAD", "DS_STORE")
            last, past = f"LDS[{LDS_SIZE - 4:#x}]", f"LDS[{LDS_SIZE:#x}]"
            given = {"LDS_SIZE": LDS_SIZE, last: 0x11223344, past: 5, "ADDR": LDS_SIZE - 4, "DATA": 0x7_0000_0006, "D0": 9}
            self.expect(isa, f"{load}_U8", {**given, "OFFSET": 3}, {"D0": 0x11})
            self.expect(isa, f"{load}_B32", {**given, "OFFSET": 4}, {"D0": 0})
            self.expect(isa, f"{load}_B32", {**given, "ADDR": 2**32 - 4, "OFFSET": LDS_SIZE}, {"D0": 0x11223344})
            self.expect(isa, f"{load}_B64", given, {"D0": 0 if isa.startswith("rdna3") else 0x11223344})
            self.expect(isa, f"{store}_B64", given, {last: 6, past: 5})
            self.expect(isa, "DS_ADD_RTN_U32", {**given, "OFFSET": 4}, {"D0": 0, past: 5})
        self.run_rows()

    def test_scratch_of_another_lane_is_out_of_reach(self):
        given = {"SCRATCH_SIZE": 16, "ADDR": 12, "DATA": 0x7_0000_0006}
        self.expect("rdna4", "SCRATCH_STORE_B64", given, {"SCRATCH[12]": 0, "SCRATCH[16]": 0, "SCRATCH[0x800000000000000c]": 6})
        self.run_rows()

    def test_gds_serves_one_lane(self):
        given = {"GDS": 1, "EXEC": 6, "M0": 0x100_0010, "ADDR[*]": 4, "DATA[*]": 2, "GDS[0x104]": 5}
        self.expect("rdna3", "DS_ADD_RTN_U32", given, {"GDS[0x104]": 7, "D0[1]": 5, "D0[2]": 0, "LDS[4]": 0})
        self.expect("rdna3", "DS_STORE_B32", {**given, "OFFSET": 12}, {"GDS[0x110]": 0})
        self.expect("rdna3.5", "DS_APPEND", {**given, "OFFSET": 4}, {"GDS[0x104]": 7, "D0[1]": 5, "D0[2]": 5})
        self.run_rows()

    def test_the_names_of_the_pseudocode(self):
        memory = {"MEM[0x104]": 7, "MEM[0x108]": 8}
        self.expect("rdna4", "DS_LOAD_2ADDR_B32", {"vgpr_a": 0x100, "OFFSET0": 2, "OFFSET1": 1, **memory}, {"RETURN_DATA": 0x7_0000_0008})
        self.expect("cdna4", "GLOBAL_LOAD_DWORD", {"ADDR": 4, "SADDR": 0x100, **memory}, {"VDATA": 7})
        self.expect("cdna4", "S_STORE_DWORD", {"SBASE": 0x100, "SDATA": 3}, {"MEM[0x100]": 3})
        for isa in ISAS:
            given = {"ADDR": 0x104, "OFFSET": 4, "DATA": 0x8000_0002_0000_0001, "MEM[0x108]": 5, "MEM[0x10c]": 6}
            self.expect(isa, "DS_CONDXCHG32_RTN_B64", given, {"D0": 0x6_0000_0005, "MEM[0x108]": 5, "MEM[0x10c]": 2})
        self.run_rows()

    def test_scalar_loads(self):
        for isa, words in itertools.product(ISAS, (1, 2, 16)):
            suffix = f"B{words * 32}" if isa != "cdna4" else "DWORD" + f"X{words}" * (words > 1)
            space = self.space("GLOBAL")
            want = {"D0": space.read(0x1_0000_0010, words * 4)}
            self.expect(isa, f"S_LOAD_{suffix}", {"SBASE": 0xFFFF_FFF1, "SOFFSET": 0x2A, "OFFSET": 2**32 - 8}, want, space)
            want = {"D0": space.read(0x10C, words * 4) % 2**96}
            self.expect(isa, f"S_BUFFER_LOAD_{suffix}", {"SBASE": 3 << 64 | 8 << 48 | 0x100, "SOFFSET": 8, "OFFSET": 4}, want, space)
        self.expect("rdna4", "S_LOAD_I8", {"SBASE": 0x101, "OFFSET": 2, "MEM[0x100]": 0x80000000}, {"D0": 0xFFFFFF80})
        self.expect("cdna4", "S_SCRATCH_LOAD_DWORD", {"SBASE": 0x100, "SOFFSET": 2, "GLOBAL[0x180]": 7}, {"D0": 7})
        self.expect("cdna4", "S_ATOMIC_ADD", {"SBASE": 0x100, "DATA": 2, "MEM[0x100]": 7}, {"D0": 7, "MEM[0x100]": 9})
        self.run_rows()

    def test_float_sums_round_to_nearest_whatever_the_mode(self):
        # A double has more than twice the bits of the narrower formats, so packing its sum rounds correctly.
        kinds = [("rdna3", "DS_ADD_F32", "f"), ("rdna3.5", "FLAT_ATOMIC_ADD_F32", "f"), ("rdna4", "GLOBAL_ATOMIC_ADD_F32", "f"),
                 ("cdna4", "GLOBAL_ATOMIC_ADD_F64", "d"), ("rdna4", "DS_PK_ADD_F16", "ee"), ("cdna4", "FLAT_ATOMIC_PK_ADD_F16", "ee")]
        for (isa, op, layout), rounding in itertools.product(kinds, (0, 5, 10, 15)):
            size = struct.calcsize(layout)
            given, spaces, places = self.lay_out(op.split("_")[0])

            def packed(values):
                return int.from_bytes(struct.pack("<" + layout, *values), "little")

            def unpacked(value):
                return struct.unpack("<" + layout, value.to_bytes(size, "little"))

            def any_floats():
                return packed(math.ldexp(self.random.uniform(-1, 1), self.random.randrange(8)) for _ in layout)

            for space, address in places.values():
                space.preset(address, size, any_floats())
            for lane, (space, address) in places.items():
                given[f"DATA[{lane}]"] = data = any_floats()
                space.write(address, size, packed(map(sum, zip(unpacked(space.read(address, size)), unpacked(data)))))
            self.expect(isa, op, {**given, "MODE": 0xF0 | rounding}, {}, *spaces)
        self.run_rows()

    def test_denormals_depend_on_where_a_flat_atomic_lands(self):
        given = {"EXEC": 3, "ADDR[0]": 0x10000 << 32, "ADDR[1]": 0, "DATA[*]": 2, "MEM[0]": 1}
        for isa, mode, in_lds, in_cache in (("rdna3", 0xF0, 3, 0), ("rdna3", 0, 0, 0), ("cdna4", 0xF0, 3, 0), ("rdna4", 0, 3, 3)):
            self.expect(isa, "FLAT_ATOMIC_ADD_F32", {**given, "MODE": mode}, {"LDS[0]": in_lds, "GLOBAL[0]": in_cache})
        self.run_rows()

    def test_transposing_loads_transpose_a_tile(self):
        """Each lane points at its part of a row-major tile, and must get one column of it."""
        cases = [("rdna4", "GLOBAL_LOAD_TR_B128", 16, 8, 8), ("rdna4", "GLOBAL_LOAD_TR_B64", 8, 8, 8),
                 ("cdna4", "DS_READ_B64_TR_B16", 16, 4, 16), ("cdna4", "DS_READ_B64_TR_B8", 8, 8, 16),
                 ("cdna4", "DS_READ_B64_TR_B4", 4, 16, 16), ("cdna4", "DS_READ_B96_TR_B6", 6, 16, 16)]
        for isa, op, bits, rows, columns in cases:
            lanes, space = (64, self.space("LDS")) if isa == "cdna4" else (32, self.space("GLOBAL"))
            share, want = rows * bits // 8, {}
            for lane in range(lanes):
                tile = space.read(lane // columns * columns * share, columns * share)
                column = [tile >> (row * columns + lane % columns) * bits & 2**bits - 1 for row in range(rows)]
                want[f"D0[{lane}]"] = sum(element << row * bits for row, element in enumerate(column))
            self.expect(isa, op, {"EXEC": 2**lanes - 1, **{f"ADDR[{lane}]": lane * share for lane in range(lanes)}}, want, space)
        self.run_rows()


if __name__ == "__main__":
    unittest.main()
