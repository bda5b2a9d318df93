"""LLVM's disassembler through ctypes, and its AMDGPU assembly text as operands and qcode's fields."""

import ctypes
import re
import subprocess
from dataclasses import dataclass, field

from harness import LLVM_BIN

SELECTS = ["BYTE_0", "BYTE_1", "BYTE_2", "BYTE_3", "WORD_0", "WORD_1", "DWORD"]
UNUSED = ["UNUSED_PAD", "UNUSED_SEXT", "UNUSED_PRESERVE"]
DPP_BASES = {
    "row_shl": 0x100,
    "row_shr": 0x110,
    "row_ror": 0x120,
    "wave_shl": 0x12F,
    "wave_rol": 0x133,
    "wave_shr": 0x137,
    "wave_ror": 0x13B,
    "row_share": 0x150,
    "row_newbcast": 0x150,
    "row_xmask": 0x160,
}
NUMBERS = {
    "offset": "OFFSET",
    "row_mask": "ROW_MASK",
    "bank_mask": "BANK_MASK",
    "fi": "FI",
    "cbsz": "CBSZ",
    "abid": "ABID",
    "blgp": "BLGP",
    "bound_ctrl": "BOUND_CTRL",
}
FLAGS = {"clamp": "CLAMP", "offen": "OFFEN", "idxen": "IDXEN", "gds": "GDS", "lds": "TO_LDS", "high": "OPSEL"}
BIT_LISTS = {"op_sel": "OPSEL", "op_sel_hi": "OPSEL_HI", "neg_lo": "NEG", "neg_hi": "NEG_HI", "neg": "BLGP"}
# What only caches, counters, images and exports see. qc_instruction has no place for it.
UNMODELLED = {
    "glc",
    "slc",
    "dlc",
    "sc0",
    "sc1",
    "nt",
    "nv",
    "th",
    "scope",
    "wait_exp",
    "wait_vdst",
    "wait_va_vdst",
    "wait_vm_vsrc",
    "dmask",
    "dim",
    "unorm",
    "r128",
    "a16",
    "d16",
    "lwe",
    "done",
    "row_en",
}
ALIASES = {
    "flat_scratch": "s[102:103]",
    "flat_scratch_lo": "s102",
    "flat_scratch_hi": "s103",
    "xnack_mask": "s[104:105]",
    "xnack_mask_lo": "s104",
    "xnack_mask_hi": "s105",
}
TOKEN = re.compile(r"(?:\[[^\]]*\]|\((?:[^()]|\([^()]*\))*\)|[^\s,\[(])+")
MODIFIER = re.compile(r"([a-z][a-z_0-9]*):(.*)")
NUMBER = re.compile(r"-?(0x[0-9a-f]+|\d+)")


class Disassembler:
    def __init__(self, cpu, features):
        self.library = library = ctypes.CDLL(str(LLVM_BIN.parent / "lib/libLLVM.so"))
        for part in ("TargetInfo", "TargetMC", "Disassembler"):
            getattr(library, "LLVMInitializeAMDGPU" + part)()
        library.LLVMCreateDisasmCPUFeatures.restype = ctypes.c_void_p
        self.context = ctypes.c_void_p(
            library.LLVMCreateDisasmCPUFeatures(
                b"amdgcn-amd-amdhsa", cpu.encode(), features.encode(), None, 0, None, None
            )
        )
        library.LLVMDisasmInstruction.argtypes = [
            ctypes.c_void_p,
            ctypes.c_char_p,
            ctypes.c_uint64,
            ctypes.c_uint64,
            ctypes.c_char_p,
            ctypes.c_size_t,
        ]
        self.buffer = ctypes.create_string_buffer(512)

    def __call__(self, code):
        """The size and text of the instruction that the bytes start with; the size is 0 if there is none."""
        size = self.library.LLVMDisasmInstruction(self.context, code, len(code), 0, self.buffer, 512)
        return size, self.buffer.value.decode(errors="replace").strip()


def assemble(cpu, features, lines):
    """The bytes of each line, or None where LLVM's assembler refuses it."""
    command = [LLVM_BIN / "llvm-mc", "-triple=amdgcn", "-mcpu=" + cpu, "-mattr=" + features, "-show-encoding"]
    source = "".join(f"L{i}:\n{line}\n" for i, line in enumerate(lines))
    output = subprocess.run(command, input=source, capture_output=True, text=True, check=False).stdout
    assert f"L{len(lines) - 1}:" in output, "llvm-mc stopped early"
    found = dict(re.findall(r"L(\d+):\n.*encoding: \[(.*)\]", output))
    return [bytes.fromhex(re.sub("0x|,", "", found.get(str(i), ""))) or None for i in range(len(lines))]


@dataclass
class Operand:
    text: str
    marks: set  # of NEG, ABS, SEXT and OPSEL
    is_half: bool


@dataclass
class Assembly:
    name: str
    operands: list = field(default_factory=list)
    fields: dict = field(default_factory=dict)
    others: dict = field(default_factory=dict)  # modifiers whose meaning depends on the instruction


def read_operand(text):
    marks = set()
    for pattern, mark in (
        (r"-([a-z|].*)", "NEG"),
        (r"neg\((.*)\)", "NEG"),
        (r"\|(.*)\|", "ABS"),
        (r"sext\((.*)\)", "SEXT"),
        (r"(.*)\.h", "OPSEL"),
        (r"(.*)\.l", "low"),
        (r"lit\((.*)\)", "literal"),
    ):
        if match := re.fullmatch(pattern, text):
            text = match[1]
            marks.add(mark)
    return Operand(ALIASES.get(text, text), marks - {"low", "literal"}, bool(marks & {"low", "OPSEL"}))


def packed(text, width):
    return sum(int(item) << width * i for i, item in enumerate(text[1:-1].split(",")))


def read_modifier(assembly, key, value):
    fields = assembly.fields
    if key in NUMBERS and NUMBER.fullmatch(value):
        fields[NUMBERS[key]] = int(value, 0) & 0xFFFFFFFF
    elif key in BIT_LISTS:
        fields[BIT_LISTS[key]] = packed(value, 1)
        assembly.others[key] = value.count(",") + 1
    elif key in ("offset0", "offset1"):
        fields["OFFSET"] = fields.get("OFFSET", 0) | int(value) << 8 * (key == "offset1")
    elif key in ("mul", "div"):
        fields["OMOD"] = {"mul2": 1, "mul4": 2, "div2": 3}[key + value]
    elif key in ("dst_sel", "src0_sel", "src1_sel"):
        fields.update({key.upper(): SELECTS.index(value), "EXTENSION": 3})
    elif key == "dst_unused":
        fields["DST_UNUSED"] = UNUSED.index(value)
    elif key == "dpp8":
        fields.update(DPP_CTRL=packed(value, 3), EXTENSION=2)
    elif key == "quad_perm":
        fields.update(DPP_CTRL=packed(value, 2), EXTENSION=1)
    elif key in DPP_BASES:
        fields.update(DPP_CTRL=DPP_BASES[key] + int(value), EXTENSION=1)
    elif key == "row_bcast":
        fields.update(DPP_CTRL=0x142 + (value == "31"), EXTENSION=1)
    else:
        assembly.others[key] = value


def read_assembly(text):
    name, *tokens = TOKEN.findall(text)
    assembly = Assembly(re.sub(r"(_e32|_e64)?(_dpp|_sdwa)?$", "", name).upper())
    for token in tokens:
        if match := MODIFIER.fullmatch(token):
            read_modifier(assembly, *match.groups())
        elif token in FLAGS:
            assembly.fields[FLAGS[token]] = 1
        elif token in ("row_mirror", "row_half_mirror"):
            assembly.fields.update(DPP_CTRL=0x140 + ("half" in token), EXTENSION=1)
        elif token in UNMODELLED and (token != "a16" or name.startswith("image")):
            assembly.others[token] = ""
        elif match := re.fullmatch(r"attr(\d+)\.([xyzw])", token):
            assembly.fields.update(ATTR=int(match[1]), ATTR_CHAN="xyzw".index(match[2]))
        elif token != "off":
            assembly.operands.append(read_operand(token))
    return assembly
