"""Every opcode that LLVM's disassembler knows, with random valid operands, must decode to the same name, length,
operands and modifiers, in each core model and in each manual that is at hand, and every entry must be among them.
decode_exceptions.txt lists the differences.

The words come from a random walk: one bit field changes at a time, and the change stays if the disassembler still takes
the instruction. That takes much that is invalid, so the text then goes through LLVM's assembler, whose bytes are the
case. QCODE_DECODE_SEED and QCODE_DECODE_ROUNDS make other and longer runs."""

import collections
import fnmatch
import os
import random
import re
import unittest
from pathlib import Path

from harness import HAVE_MANUALS, MANUALS, SHARED, SOURCE, Case
from llvm_assembly import NUMBER, UNMODELLED, Disassembler, assemble, read_assembly

SEED = int(os.environ.get("QCODE_DECODE_SEED", "1"))
ROUNDS = int(os.environ.get("QCODE_DECODE_ROUNDS", "3"))
EXCEPTIONS = Path(__file__).with_name("decode_exceptions.txt")
# LLVM prints some invalid operands and says so, and lets a run of VGPRs pass the last one.
# The rest is not modelled: TFE, two sources of graphics shaders, and a prefix without its instruction.
INVALID = re.compile(r"Warning|Error|/\*|(?i:invalid)|:(25[6-9]|2[6-9]\d)\]|\btfe\b|pops_exit|lds_direct\b|ld_scale")
DEFAULTS = {"OPSEL_HI": 7, "ROW_MASK": 15, "BANK_MASK": 15, "SRC0_SEL": 6, "SRC1_SEL": 6, "DST_SEL": 6, "RETURNS": 1}
OPERANDS = "D0 VCC_OUT S0 S1 S2 VCC VADDR DATA DATA2 SBASE SOFFSET SCALE_A SCALE_B".split()
APERTURES = {
    "src_shared_base": 1 << 48,
    "src_shared_limit": 1 << 48 | 0xFFFFFFFF,
    "src_private_base": 2 << 48,
    "src_private_limit": 2 << 48 | 0xFFFFFFFF,
}
SCALE_PREFIX = 0xD3AC0000


def read_fields(isa):
    """Each format's fields in a core model, as name to (low, width, fixed value)."""
    encodings = collections.defaultdict(dict)
    text = (SOURCE / "corpus/core/formats.txt").read_text()
    for forms, isas, body in re.findall(r"(?m)^fields (.*) in (.*)\n((?: .*\n)+)", text):
        for form in forms.split() if any(fnmatch.fnmatch(isa, pattern) for pattern in isas.split()) else ():
            for name, high, low, fixed in re.findall(r"(\w+) (\d+)(?::(\d+))?(?:=(\w+))?", body):
                low = int(low or high)
                encodings[form][name] = (low, int(high) - low + 1, int(fixed, 0) if fixed else None)
    return {name: fields for name, fields in encodings.items() if "ENCODING" in fields}


def features_of(isa, lanes):
    return f"+wavefrontsize{lanes}" + ",+real-true16" * (isa != "rdna2")


def put(bits, low, width, value):
    mask = (1 << width) - 1
    return bits & ~(mask << low) | (value & mask) << low


class Walker:
    def __init__(self, isa, cpu, features):
        self.random = random.Random(f"{SEED} {isa}")
        self.is_cdna = isa.startswith("cdna")
        self.extensions = [249, 250] if self.is_cdna else [233, 234, 250, 249 if isa == "rdna2" else 250]
        self.disassembler = Disassembler(cpu, features)
        self.assemble = lambda lines: assemble(cpu, features, lines)

    def accepted(self, bits):
        """The instruction's bytes and text, or None."""
        code = bits.to_bytes(20, "little")
        size, text = self.disassembler(code)
        return (code[:size], text) if size and not INVALID.search(text) else None

    def value(self, name, width):
        pick, below = self.random.choice, self.random.randrange
        if width < 7 or width > 9:
            return below(1 << width)
        kind = below(12)
        if kind < 4 and width == 9:
            return 256 + below(256)
        if kind < 6:
            return pick([below(1 << width), below(26) * 4, below(108)])
        if kind < 7:
            return pick([106, 107, 108, 112, 123, 124, 124, 126, 127, 124 if self.is_cdna else 125])
        if kind < 8:
            return pick([128 + below(81), 193 + below(16), 235 + below(4), 251 + below(3)])
        if kind < 10:
            return pick([240 + below(9), 255])
        return pick(self.extensions) if name == "SRC0" else below(1 << width)

    def next_word(self, source):
        """A literal, or a DPP or SDWA word that is likely to be valid."""
        below, word = self.random.randrange, self.random.getrandbits(32)
        if source == 249:
            word = put(put(put(put(word, 8, 3, below(7)), 11, 2, below(3)), 16, 3, below(7)), 24, 3, below(7))
            word &= self.random.choice([0xFF7FFFFF, 0x073F3FFF, 0x0F0F3FFF, 0xB7B7FFFF, 0x00B7FFFF, 0x000F1FFF])
            word &= self.random.choice([0xFFFFFFFF, 0xFFFF00FF, 0xFFFFFFFF])
        elif source == 250:
            word &= self.random.choice([0xFFFFFFFF, 0xFF3FFFFF, 0xFF0FFFFF])
        return word

    def seeds(self, base, free):
        """Texts of plain instructions with the opcode of `base`, those with the most VGPR sources first."""
        usual = {
            "SADDR": 127 if self.is_cdna else 124,
            "OPSEL_HI": 3,
            "OPSEL_HI2": 1,
            "FORMAT": 1,
            "DFMT": 1,
            "VSRCY1": 1,
            "SRCX0": 256,
            "SRCY0": 257,
            "DMASK": 1,
            "VDST": 126,
            "SSRC0": 193,
        }
        sources = [{f"SRC{i}": 256 + 32 * i for i in range(count)} for count in (3, 2, 1, 0)]
        flags = [
            {"SDST": 124},
            {"VDST": 0, "SSRC0": 0, "SADDR": 0, "VSRCY1": 0},
            {"GDS": 1},
            {"GDS": 1, "VDST": 0},
            {"SADDR": 125},
            {"SADDR": 125, "VDST": 0},
            {"LDS": 1},
            {"SDST": 125},
            {"SRC0": 0, "SRC1": 256},
            {"DMASK": 3},
            {"DMASK": 15},
            {"DIM": 6},
        ]
        flags += [{"GLC": 1, "SC0": 1, "TH": 1, "VDST": 0}, {"DMASK": 15, "UNRM": 1, "R128": 1}]
        tried = set()
        for choice in sources + flags:
            values = usual | choice
            bits = base | sum(values.get(name, 0) << low for name, low, _ in free)
            if bits not in tried and (found := self.accepted(bits)):
                yield found[1]
            tried.add(bits)

    def crashes_llvm(self, name, size, field, value):
        """Kinds of invalid source, some of which LLVM's disassembler does not survive."""
        if "f8f6f4" in name and field in ("SRC0", "SRC1"):
            return value < 256
        if self.is_cdna and (field == "SOFFSET" or (field == "VDST" and name.startswith(("v_cmp", "v_read")))):
            return value == 255
        return value == 255 and "SRC" in field and ("barrier" in name or (self.is_cdna and size > 32))

    def walk(self, start, free, size):
        """Yields an instruction after each round of changes. Few scalars may be read, so most sources stay VGPRs."""
        found = self.accepted(start)
        name = found[1].split()[0].removesuffix("_e32").removesuffix("_e64")
        source = next(((low, width) for field, low, width in free if field == "SRC0"), (0, 0))
        yield found
        for field, low, width in free:  # an inline float shows each source's type
            value = 240 + self.random.randrange(9)
            if re.fullmatch(r"S?SRC\d", field) and not self.crashes_llvm(name, size, field, value):
                yield from filter(None, [self.accepted(put(start, low, width, value))])
        for turn in range(ROUNDS):
            bits = start
            for field, low, width in free:
                value = self.value(field, width)
                if field[:3] == "SRC" and start >> low + 8 & 1 and field[-1] != str(turn % 3):
                    value = 256 + self.random.randrange(128) * 2
                elif field[0] == "V" and width == 8 and turn % 2:
                    value = self.random.randrange(128) * 2
                elif width < 5 and self.random.randrange(3) == 0:
                    continue
                if self.crashes_llvm(name, size, field, value):
                    continue
                changed = put(bits, low, width, value)
                if "SRC" in field or field == "NSA":
                    changed = put(changed, size, 32, self.next_word(changed >> source[0] & (1 << source[1]) - 1))
                if (other := self.accepted(changed)) and other[1].startswith(name):
                    bits, found = changed, other
            yield found

    def scaled(self, code):
        """The matrix instruction behind a prefix that gives it scales."""
        below = self.random.randrange
        prefix = SCALE_PREFIX | below(4) << 11 | 256 + below(256) << 32 | 256 + below(256) << 41 | below(4) << 59
        return self.accepted(prefix | put(int.from_bytes(code, "little"), 11, 4, 1) << 64)

    def starts(self, entries, encodings):
        """For each opcode, a valid instruction, the fields to change, and the size of its format in bits."""
        numbers, candidates = {(form, opcode) for _, form, opcode in entries}, {}
        for form, fields in encodings.items():
            opcode_field = {"VOPDX": "OPX", "VOPDY": "OPY"}.get(form, "OP")
            low, width, _ = fields.get(opcode_field, (0, 0, None))
            base = sum(fixed << at for at, _, fixed in fields.values() if fixed is not None)
            size = 64 if form == "MIMG" else max(at + n + 31 for at, n, _ in fields.values()) // 32 * 32
            free = [
                (name, at, n)
                for name, (at, n, fixed) in fields.items()
                if fixed is None and name not in (opcode_field, "OP_TOP") and at < size
            ]
            for opcode in range(1 << width + ("OP_TOP" in fields)):
                has_mask = {("VOP3SD", opcode), ("VOP3B", opcode)} & numbers
                if form[:4] == "VOP3" and form != "VOP3P" and bool(has_mask) != ("SDST" in fields):
                    continue
                top = opcode >> width << fields["OP_TOP"][0] if "OP_TOP" in fields else 0
                for text in self.seeds(put(base, low, width, opcode) | top, free):
                    name = re.findall(r"(?:^|:: )(\w+)", text)[form == "VOPDY"]
                    candidates.setdefault(text, ((name, size, form == "VOPDY"), free, size))
        starts = {}
        for code, (key, free, size) in zip(self.assemble(list(candidates)), candidates.values()):
            if code:
                starts.setdefault(key, (int.from_bytes(code, "little"), free, size))
        return starts.values()

    def instructions(self, entries, encodings):
        """Pairs of bytes and text."""
        texts = {}
        for bits, free, size in self.starts(entries, encodings):
            for code, text in self.walk(bits, free, size):
                texts[text] = None
                if "f8f6f4" in text and (pair := self.scaled(code)):
                    texts[pair[1]] = None
        return [(code, self.disassembler(code)[1]) for code in self.assemble(list(texts)) if code]


def in_order(part):
    """Our operands as (role, text), in the order of the assembly language."""
    ours, name, form = part["operands"], part["op"], part["format"]
    roles = [role for role in OPERANDS if role in ours]
    if form == "SMEM" or "BUF" in form:
        roles = [role for role in ("D0" if "D0" in ours else "DATA", "VADDR", "SBASE", "SOFFSET") if role in ours]
    elif form == "SOPK":
        roles = roles[:1]
    if form.startswith(("SOP", "VOPD")) or "DIV_FMAS" in name:
        roles = [role for role in roles if role != "VCC"]  # implicit
    operands = [(role, ours[role]) for role in roles]
    if re.search("(MK|AK)_|IMM32", name):
        operands.insert(2 if "MK_" in name else 3, ("SIMM32", ours.get("SIMM32", "0x0")))
    return operands


def literal_bits(name, role, number):
    """What a literal stands for, going by the types in the instruction's name."""
    if role == "S1" and re.search("LDEXP|CLASS|PREOP|^S_(ASHR|BFE)", name) or role == "S0" and "REV_" in name:
        return number
    if name.endswith("_F64"):
        return number << 32
    is_signed = name.endswith("_I64") or (name.endswith("_I64_I32") and role == "S2")
    return number | 0xFFFFFFFF << 32 if is_signed and number >> 31 else number


def same_constant(name, role, ours, theirs):
    """A float's bits are left to LLVM's assembler, since its text does not show their type."""
    value = int(ours, 16)
    if theirs in APERTURES:
        return value in (APERTURES[theirs], APERTURES[theirs] & 0xFFFFFFFF)
    if not NUMBER.fullmatch(theirs):
        return "." in theirs and value != 0
    number = int(theirs, 0)
    if "x" in theirs:
        return value == literal_bits(name, role, number)
    half, word = number & 0xFFFF, number & 0xFFFFFFFF
    if re.search("DOT2|MMA|MFMA|PK|MQSAD", name) and value in (
        half * 0x10001,
        half * 0x1000100010001,
        word << 32 | word,
    ):
        return True
    return value in (word, number & (1 << 64) - 1)


class Comparison:
    """Finds the aspects in which one operation differs: "name", "operands", an operand's role or a field's name."""

    def __init__(self, part, text, code, isa):
        self.part, self.theirs, self.code = part, read_assembly(text), code
        self.name, self.form = part["op"], part["format"]
        self.fields = {key: int(value, 16) for key, value in part["operands"].items() if key not in OPERANDS}
        self.wanted = self.theirs.fields
        self.floats = []  # (role, position among the floats, our bits)
        self.masks = {}
        self.has_halves = isa.startswith(("rdna3", "rdna4")) and self.form in ("VOP1", "VOP2", "VOPC", "VOP3", "VINTERP")

    def take_immediate(self):
        """Takes SIMM16 and a scalar offset out of LLVM's operands."""
        operands = self.theirs.operands
        if self.form in ("SOPP", "SOPK"):
            at = len(operands) - 1 if not self.name.startswith("S_SETREG") else 0
            is_number = operands and NUMBER.fullmatch(operands[at].text)
            self.wanted["SIMM16"] = (
                int(operands[at].text, 0) & 0xFFFF if is_number else int.from_bytes(self.code[:2], "little")
            )
            operands[:] = [] if self.form == "SOPP" else operands[:at] + operands[at + 1 :]
        elif self.form == "SMEM" and operands and NUMBER.fullmatch(operands[-1].text):
            self.wanted["OFFSET"] = int(operands.pop().text, 0) & 0xFFFFFFFF

    def operands(self):
        self.take_immediate()
        ours, theirs = in_order(self.part), self.theirs.operands
        if self.form == "SMEM" and len(ours) == len(theirs) + 1 and ours[-1] == ("SOFFSET", "null"):
            ours.pop()
        if len(ours) != len(theirs):
            yield "operands"
            return
        for (role, text), operand in zip(ours, theirs):
            if text != operand.text and not (
                text.startswith("0x") and same_constant(self.name, role, text, operand.text)
            ):
                yield role
            elif "." in operand.text:
                self.floats.append((role, len(self.floats), int(text, 16)))
            if (
                self.has_halves
                and re.fullmatch(r"v\d+", text)
                and operand.is_half != (role in self.part.get("halves", ()))
            ):
                yield role + ".half"
            bit = {"S0": 1, "S1": 2, "S2": 4, "D0": 8}.get(role, 0)
            for mark in operand.marks:
                self.wanted[mark] = self.wanted.get(mark, 0) | bit

    def settle_lists(self):
        """Puts the modifiers whose text depends on the instruction into qcode's terms."""
        others, wanted, ours = self.theirs.others, self.wanted, self.part["operands"]
        sources = sum(1 << i for i in range(3) if f"S{i}" in ours)
        self.masks = dict.fromkeys(("ABS", "NEG", "NEG_HI", "OPSEL_HI", "SEXT"), sources)
        self.masks["OPSEL"] = sources | 8
        if "MIX" in self.name:
            wanted["NEG_HI"] = wanted.pop("ABS", 0)
            wanted.setdefault("OPSEL_HI", 0)
        if "SCALE_A" in ours:
            wanted.setdefault("OPSEL_HI", 0)
            wanted["ABID"] = 1
            self.masks["OPSEL_HI"] = self.masks["OPSEL"] = 3
        if "bitop3" in others:
            table = int(others.pop("bitop3"), 0)
            wanted.update(NEG=table & 7, ABS=table >> 3 & 7, OMOD=table >> 6)
        if "index_key" in others:
            wanted["OPSEL"] = int(others.pop("index_key"))
        if "byte_sel" in others:
            byte = int(others.pop("byte_sel"))
            wanted["OPSEL"] = byte << 2 if "_SR_" in self.name else byte >> 1 | (byte & 1) << 1
        if re.search("PERMLANE.*SWAP", self.name):
            wanted["OPSEL"] = wanted.pop("FI", 0) | wanted.pop("BOUND_CTRL", 0) << 1
        if "_ATOMIC_" in self.name and "IMAGE" not in self.name:
            wanted["RETURNS"] = int("glc" in others or "sc0" in others or "RETURN" in others.get("th", ""))
        if "SBASE" in ours:
            wanted["HAS_SBASE"] = 1
        if "format" in others and not NUMBER.fullmatch(others["format"]):
            self.masks["FORMAT"] = 0  # by name: test_decode.py has cases
        elif self.name.startswith("TBUFFER"):
            wanted["FORMAT"] = int(others.get("format", "1"))
        if "offset" in others:  # a swizzle, by name
            wanted["OFFSET"] = int.from_bytes(self.code[:2], "little")

    def place_destination_select(self):
        """In VOP3, LLVM's op_sel list has the destination straight after the sources."""
        count = self.theirs.others.get("op_sel")
        if count and self.form != "VOP3P" and not re.search("PERMLANE|CMP", self.name):
            bits = self.wanted["OPSEL"]
            self.wanted["OPSEL"] = bits & (1 << count - 1) - 1 | (bits >> count - 1) << 3

    def aspects(self):
        if self.theirs.name.replace("MFMA_SCALE", "MFMA") != self.name:
            yield "name"
        self.place_destination_select()
        found = list(self.operands())
        yield from found
        if "operands" in found:
            return
        self.settle_lists()
        for key in self.fields.keys() | self.wanted.keys():
            default = DEFAULTS.get(key, 0)
            difference = self.fields.get(key, default) ^ self.wanted.get(key, default)
            if key != "SIMM32" and difference & (self.masks.get(key, -1) | self.wanted.get(key, 0) * (key == "OPSEL")):
                yield key
        known = UNMODELLED | {"op_sel", "op_sel_hi", "neg_lo", "neg_hi", "neg", "format", "offset"}
        yield from self.theirs.others.keys() - known


def read_exceptions():
    rows = [line.split(None, 3) for line in EXCEPTIONS.read_text().splitlines() if line and line[0] != "#"]
    return [(isa, ops.split(","), aspects.split(","), reason) for isa, ops, aspects, reason in rows]


class AgainstLlvm(Case):
    def wrong_floats(self, cpu, features, floats):
        """Yields those whose bits LLVM's assembler does not take for the same inline constant."""
        lines = []
        for text, position, bits in floats.values():
            spot = list(re.finditer(r"-?\b\d\.\d+", text))[position]
            for width in (32, 16):  # repeated through a matrix, or through a dot product's pair
                if bits >> width == bits & (1 << width) - 1 and re.search(
                    "mma|mfma|dot2|pk_fmac|pk32|pk16|mqsad_u", text
                ):
                    bits >>= width
            lines += [text, text[: spot.start()] + hex(bits) + text[spot.end() :]]
        codes = assemble(cpu, features, lines)
        for key, inline, spelt, line in zip(floats, codes[::2], codes[1::2], lines[1::2]):
            if inline != spelt:
                yield key, line

    def entries(self, name, only):
        records = self.records("list", name)
        return [(r["op"], r["format"], r["opcode"]) for r in records if not only or r["format"] in only]

    def differences(self, isa, name, cpu, lanes, features, cases, entries):
        """Maps each (opcode, aspect) that differs to an example."""
        path = self.write("code.bin", b"".join(code for code, _ in cases))
        records = {r["offset"]: r for r in self.records("decode", name, path, "--raw", "--wave", lanes, status=(0, 1))}
        found, seen, floats, offset = {}, set(), {}, 0
        for code, text in cases:
            record, offset = records.get(offset), offset + len(code)
            if not record or not record["op"] or record["size"] != len(code):
                aspect = "length" if not record or record["op"] else "unknown"
                found[read_assembly(text).name, aspect] = f"{code.hex()} {text}"
                continue
            self.assertEqual(record["text"], text)
            for part, half in zip((record, record.get("dual")), text.split(" :: ")):
                seen.add((part["op"], part["format"]))
                comparison = Comparison(part, half, code, isa)
                for aspect in comparison.aspects():
                    found[part["op"], aspect] = f"{code.hex()} {half} <> {part['operands']}"
                for role, position, bits in comparison.floats if half == text else ():
                    floats[part["op"], role + ".float"] = (text, position, bits)
        found.update(self.wrong_floats(cpu, features, floats))
        found.update({(op, "absent"): form for op, form, _ in entries if (op, form) not in seen})
        print(f"{name}, wave{lanes}: {len(cases)} instructions, {len(seen)} opcodes, {len(floats)} float constants")
        return found

    def check(self, isa, cpu, lanes, only=None):
        names = ["core-" + isa] + [isa] * (HAVE_MANUALS and isa in (*MANUALS, "cdna3"))
        if "cdna3" in names:
            self.use_empty_home()
            self.qcode("import", SHARED / "manuals/cdna3.txt")
        features = features_of(isa, lanes)
        encodings = {form: fields for form, fields in read_fields(isa).items() if not only or form in only}
        entries = {name: self.entries(name, only) for name in names}
        cases = Walker(isa, cpu, features).instructions(entries[names[0]], encodings)
        exceptions = [row for row in read_exceptions() if fnmatch.fnmatch(isa, row[0])]
        unexplained = collections.defaultdict(list)
        for name in names:
            for (op, aspect), example in self.differences(isa, name, cpu, lanes, features, cases, entries[name]).items():
                # Only a manual may lack an opcode.
                if (aspect in ("unknown", "length") and name != isa) or not any(
                    aspect in aspects and any(fnmatch.fnmatch(op, o) for o in ops) for _, ops, aspects, _ in exceptions
                ):
                    unexplained[aspect].append(f"{name} {aspect} {op}: {example}")
        if unexplained:
            self.fail("\n" + "\n".join(line for lines in unexplained.values() for line in lines))

    def test_rdna2(self):
        self.check("rdna2", "gfx1030", 32)

    def test_rdna3(self):
        self.check("rdna3", "gfx1100", 32)

    def test_rdna3_5(self):
        self.check("rdna3.5", "gfx1150", 32)

    def test_rdna4(self):
        self.check("rdna4", "gfx1201", 32)

    def test_masks_and_matrices_in_wave64(self):
        self.check("rdna2", "gfx1030", 64, only=("VOP2", "VOPC", "VOP3SD"))
        self.check("rdna3", "gfx1100", 64, only=("VOP2", "VOPC", "VOP3SD", "VOP3P"))
        self.check("rdna4", "gfx1201", 64, only=("VOP3SD", "VOP3P", "VGLOBAL"))

    def test_cdna2(self):
        self.check("cdna2", "gfx90a", 64)

    def test_cdna3(self):
        self.check("cdna3", "gfx942", 64)

    def test_cdna4(self):
        self.check("cdna4", "gfx950", 64)


if __name__ == "__main__":
    unittest.main()
