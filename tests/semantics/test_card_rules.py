"""Where the cards depart from the manuals' prose: each amendment, and each rule over all that it covers."""

import json
import re
import unittest
from itertools import product
from random import Random

from exact_floats import F32, FORMATS, Format, cdna_step, check_rows, opcodes, random_terms
from harness import MANUALS, SHARED, SOURCE, Case, needs_manuals
from memory_model import MemoryCase
from shared_vectors import rows_of
from test_buffers import BASE, FORMATS as BUFFER_FORMATS, float_bits, joined, resource
from test_manuals import witness_rows
from test_matrices import SMALL_FORMATS, Product, element_row, width_of

MOST, LEAST = 2**31 - 1, -(2**31)


def amendments():
    """The directives of each built-in amendment."""
    for path in sorted((SOURCE / "corpus").rglob("*.qc")):
        for heading in re.findall(r"^@amendment .*\n(?:@.*\n)*", path.read_text(), re.M):
            directives = {}
            for line in heading.splitlines():
                key, _, value = line[1:].partition(" ")
                directives.setdefault(key, []).append(value)
            yield directives


@needs_manuals
class Amendments(Case):
    def test_the_captured_rows(self):
        rows = [row for row in rows_of("cards") if not row["group"].startswith("transcendental")]
        path = self.write("cards.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
        self.assertEqual(self.qcode("test", path, "--engine", "interp").stdout, f"{len(rows)} passed, 0 failed\n")

    def test_each_is_witnessed_and_listed_as_an_erratum(self):
        for directives in amendments():
            with self.subTest(directives["amendment"]):
                self.assertLessEqual({"op", "reason", "evidence", "witness"}, set(directives))
                isa = "rdna4" if directives.get("isa") == ["rdna"] else "cdna4"
                ops = {witness.split()[0] for witness in directives["witness"]}
                rows = [row for line in directives["witness"] for row in witness_rows(line, {(isa, op) for op in ops})]
                path = self.write("witnesses.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
                self.assertEqual(len(self.records("test", path, "--engine", "interp")), len(rows))
                printed = self.records("test", path, "--engine", "interp", "--printed", status=(1, 2, 3))
                self.assertFalse([record for record in printed if record["pass"]])
                found = self.records("errata", isa, "--alone", "--op", rows[0]["op"], status=(0, 1))
                reason = " ".join(directives["reason"])
                self.assertTrue([item for item in found if item["message"].startswith(reason)], found)


class MatrixRules(Case):
    def saturating_row(self, random, isa, op, lanes, signs):
        """Large products from a C near one end, so that the sum saturates and then comes back."""
        fields = {"MODE": 1 << 23} if isa == "cdna4" else {"CLAMP": 1, "NEG": signs}
        run = Product(isa, op, lanes, **fields)
        width, count = width_of(run.names[0]), run.depth // (2 if run.sparse else 1)
        step = 16 if isa == "cdna4" else count // 2 if isa == "rdna4" else 16 // width
        a, b = ([random.getrandbits(width) - (signs >> i & 1) * 2 ** (width - 1) for _ in range(count)] for i in (0, 1))
        for k in range(count):
            run.set_factor(0, 0, 0, k, a[k])
            run.set_factor(1, 0, 0, k // 2 * 4 + k % 2 if run.sparse else k, b[k])
        run.inputs.update({"S2[*]": 0x44444444} if run.sparse else {})
        total = c = MOST if sum(x * y for x, y in zip(a[:step], b[:step])) > 0 else LEAST
        for k in range(0, count, step):
            total = min(max(total + sum(x * y for x, y in zip(a[k:k + step], b[k:k + step])), LEAST), MOST)
        run.set_sum(0, 0, 0, c, total)
        return *run.row(), {"D0[0]": 2**32 - 1}

    def test_integer_sums_saturate_after_each_step(self):
        random, rows = Random(1), []
        for isa, sizes in ("rdna3", (32, 64)), ("rdna4", (32, 64)), ("cdna4", (64,)):
            ops = opcodes(self, isa, *(f"V_{kind}_I32" for kind in ("WMMA", "SWMMAC", "MFMA", "SMFMAC")))
            for op, lanes, signs in product(ops, sizes, (3, 3, 3) if isa == "cdna4" else (1, 2, 3, 3)):
                rows.append(self.saturating_row(random, isa, op, lanes, signs))
        check_rows(self, rows)

    def test_every_pair_of_small_formats_with_scales(self):
        random, rows = Random(2), []
        for (first, second), _ in product(product(range(5), repeat=2), range(2)):
            kinds = [FORMATS[SMALL_FORMATS[number]] for number in (first, second)]
            a, b, c = random_terms(random, kinds, 128, F32)
            scales, saturates = [[random.randint(117, 137) for _ in range(4)] for _ in (0, 1)], random.random() < 0.3
            want, step = c, 32 if min(first, second) >= 2 else 16
            for k in range(0, 128, step):
                power = scales[0][k // 32] + scales[1][k // 32] - 254
                want = cdna_step(kinds, a[k:k + step], b[k:k + step], F32, want, saturates, power)
            fields = {f"SCALE_{name}[{16 * i}]": own[i] for name, own in zip("AB", scales) for i in range(4)}
            fields.update(CBSZ=first, BLGP=second, ABID=1, MODE=saturates << 23)
            rows.append(element_row("cdna4", "V_MFMA_F32_16X16X128_F8F6F4", 64, a, b, c, want, **fields))
        check_rows(self, rows)

    def test_a_small_denormal_sets_the_grid_by_its_own_format(self):
        """Fp4's 0.5 has the exponent 0. Beside it, a product of 2^-14 is cut off; beside fp8's 0.5 it is kept."""
        op, b = "V_MFMA_F32_16X16X128_F8F6F4", [0x3C, 0x04]
        check_rows(self, [
            element_row("cdna4", op, 64, [0x1, 0x2], b, 0, 0x3F000000, CBSZ=4, BLGP=1),
            element_row("cdna4", op, 64, [0x30, 0x38], b, 0, 0x3F000400, CBSZ=0, BLGP=1),
        ])

    def test_cdna3_keeps_its_own_8_bit_sums(self):
        """A FNUZ code that is finite on CDNA4 too has half of its value there."""
        random, rows, kinds = Random(3), [], [FORMATS["FP8"], FORMATS["BF8"]]
        for _ in range(30):
            *factors, c = random_terms(random, kinds, 32, F32)
            a, b = ([code if 0 < code % 128 <= kind.largest else 0 for code in codes]
                    for codes, kind in zip(factors, kinds))
            want = c
            for k in 0, 16:
                want = cdna_step(kinds, a[k:k + 16], b[k:k + 16], F32, want, power=-2, even_and_odd=True)
            rows.append(element_row("core-cdna3", "V_MFMA_F32_16X16X32_FP8_BF8", 64, a, b, c, want))
        check_rows(self, rows)

    def test_xf32_drops_13_bits_and_takes_steps_of_four(self):
        random, rows, kinds = Random(4), [], [Format(19, 10, 0x3FBFF)] * 2
        for op, depth in [("V_MFMA_F32_16X16X8_XF32", 8), ("V_MFMA_F32_32X32X4_XF32", 4)] * 20:
            a, b, c = random_terms(random, kinds, depth, F32)
            want = c
            for k in range(0, depth, 4):
                want = cdna_step(kinds, a[k:k + 4], b[k:k + 4], F32, want)
            a, b = ([code << 13 | random.getrandbits(13) for code in codes] for codes in (a, b))
            rows.append(element_row("core-cdna3", op, 64, a, b, c, want))
        check_rows(self, rows)

    def test_fp8_wmma_ignores_the_modifiers_of_c(self):
        op, minus_two = "V_WMMA_F32_16X16X16_BF8_FP8", 0xC0000000
        check_rows(self, [element_row("rdna4", op, lanes, [0], [0], minus_two, minus_two, **{field: 4})
                          for lanes, field in product((32, 64), ("NEG", "NEG_HI"))])


class MemoryRules(MemoryCase):
    def test_16_bit_loads_clear_the_other_half_under_ecc(self):
        ops = [op for op in opcodes(self, "cdna4", "") if re.search("_(LOAD|READ)_.*_D16", op)]
        self.assertEqual(len(ops), 39)
        integers = next(entry for entry in BUFFER_FORMATS if entry[:2] == ((16,) * 4, "uint"))
        for op in ops:
            count = len(op.rpartition("_")[2]) if "FORMAT" in op else 1
            given = {"D0": 2 ** (32 * ((count + 1) // 2)) - 1, "FORMAT": integers[3]}
            address = BASE if "BUFFER" in op else 0
            given.update({f"MEM[{address}]": 0x00020001, f"MEM[{address + 4}]": 0x00040003})
            given.update({"SBASE": resource("cdna4", 8, integers)} if "BUFFER" in op else {})
            self.expect("cdna4", op, given, {"D0": joined(range(1, count + 1), [16] * count) << 16 * ("_HI" in op)})
        self.run_rows()

    def test_rdna4_stores_the_bytes_that_lds_has_room_for(self):
        ops = {"B16": 2, "B32": 4, "B64": 8, "B96": 12, "B128": 16}
        cases = [(f"{kind}_STORE_{name}", size) for kind in ("DS", "FLAT") for name, size in ops.items()]
        for op, size in [*cases, ("DS_STORE_2ADDR_B64", 8)]:
            for room in range(size + 1):
                space, data = self.space("LDS"), self.random.getrandbits(8 * size)
                space.read(0x400 - 20, 40)
                space.write(0x400 - room, room, data)
                address = 0x400 - room + (0x1_0000_0006_0000 if "FLAT" in op else 0)
                given = {"LDS_SIZE": 0x400, "ADDR": address, "DATA": data, **({"OFFSET1": 9} if "2ADDR" in op else {})}
                self.expect("rdna4", op, given, {}, space)
        self.run_rows()

    def test_cdna_buffers_check_where_an_access_ends(self):
        for (name, size), scalar in product({"UBYTE": 1, "USHORT": 2, "DWORD": 4}.items(), range(5, 12)):
            given = {f"MEM[{BASE + i}]": 2**32 - 1 for i in (4, 8, 12)}
            given.update(SBASE=resource("cdna4", 10), SOFFSET=scalar)
            self.expect("cdna4", f"BUFFER_LOAD_{name}", given, {"D0": (2 ** (8 * size) - 1) * (scalar + size <= 10)})
        wrapping = {"SBASE": resource("cdna4", 16), "OFFEN": 1, "VADDR": 2**32 - 4, f"MEM[{BASE}]": 7}
        self.expect("cdna4", "BUFFER_LOAD_DWORDX2", wrapping, {"D0": 0})
        halfway = {"SBASE": resource("cdna4", 12), "OFFSET": 8, "DATA": 1, f"MEM[{BASE + 8}]": 7}
        self.expect("cdna4", "BUFFER_ATOMIC_ADD_X2", halfway, {"D0": 0, f"MEM[{BASE + 8}]": 7})
        self.run_rows()

    def test_formatted_stores_fill_what_they_lack(self):
        for isa, (kind, one) in product(MANUALS, (("uint", 1), ("float", float_bits(1, 32)))):
            data_format = next(entry for entry in BUFFER_FORMATS if entry[:2] == ((32,) * 4, kind))
            given = {"SBASE": resource(isa, 16, data_format, (4, 5, 6, 1)), "DATA": 0x40000000_40400000}
            words = 0x40400000, 0x40000000, 0x40400000 * (isa == "rdna4"), one
            want = {f"MEM[{BASE + 4 * i}]": word for i, word in enumerate(words)}
            self.expect(isa, "BUFFER_STORE_FORMAT_XY", given, want)
        self.run_rows()


class AluRules(Case):
    def test_dpp_permutes_the_second_source_of_reversed_integer_operations(self):
        given, rows = {"EXEC": 3, "EXTENSION": 1, "DPP_CTRL": 0xB1, "S0": 1, "S0[1]": 2, "S1": 16, "S1[1]": 64}, []
        for isa in MANUALS:
            for op in opcodes(self, isa, "V_SUBREV", "V_SUBBREV", "V_LSHLREV", "V_LSHRREV", "V_ASHRREV"):
                is_reversed = "_F" not in op and (isa == "cdna4" or "SUB" in op)
                amount, value = (1, 64) if is_reversed else (2, 16)
                want = value - amount if "SUB" in op else value << amount if "SHL" in op else value >> amount
                rows += [] if op.endswith("64") else [(isa, op, given, {"D0": want})]
        check_rows(self, rows)

    def test_which_quiet_nan_cdna4_chooses(self):
        rows = []
        for op in opcodes(self, "cdna4", "V_MIN", "V_MAX", "V_MED3", "V_PK_MIN", "V_PK_MAX"):
            if re.fullmatch(r"V_(PK_)?M[A-Z]{2}3?_F(16|32)", op):
                nan = 0x7E00 if op.endswith("16") else 0x7FC00000
                chosen = 2 if op in ("V_MIN_F32", "V_MAX_F32") else 1
                rows.append(("cdna4", op, {"S0": nan + 1, "S1": nan + 2, "S2": nan + 3}, {"D0": nan + chosen}))
        self.assertEqual(len(rows), 12)
        check_rows(self, rows)

    def test_widening_with_a_scale_obeys_the_output_denormal_bit(self):
        rows = []
        for name, scale, tiny, bit in ("F32", 1, 0x400000, 5), ("F16", 113, 0x200, 7):
            for mode, want in (0x3F0, tiny), (0x3F0 ^ 1 << bit, 0):
                given = {"S0": 0x30, "S1": scale << 23, "MODE": mode}
                rows.append(("cdna4", f"V_CVT_SCALEF32_{name}_FP8", given, {"D0": want}))
        check_rows(self, rows)

    @needs_manuals
    def test_the_opcodes_that_cdna4s_manual_omits(self):
        entry = re.search("TABLE: 0x1.*", (SHARED / "manuals/markdown/cdna2.md").read_text())[0]
        table = re.findall(r"0x[0-9a-f]\b", entry)
        self.assertEqual(len(table), 256)
        op = "V_SCREEN_PARTITION_4SE_B32"
        rows = [("cdna4", op, {"S0": i | 0x500}, {"D0": int(engines, 16)}) for i, engines in enumerate(table)]
        rows.append(("cdna4", "V_EXP_LEGACY_F32", {"S0": 0x40400000}, {"D0": 0x41000000}))
        rows.append(("cdna4", "V_LOG_LEGACY_F32", {"S0": 0x41000000}, {"D0": 0x40400000}))
        check_rows(self, rows)


if __name__ == "__main__":
    unittest.main()
