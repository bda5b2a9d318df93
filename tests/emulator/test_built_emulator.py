"""A built library decodes and steps, and examples/emulator.c runs on nothing else.

QCODE_EXHAUSTIVE=1 builds all four manuals whole, and runs every kernel of the suite on each target.
"""

import json
import struct
import subprocess
import unittest

from harness import LLVM_BIN, SOURCE, Case
from kernel_suite import EXHAUSTIVE, KERNELS, build_for_gpu, make_input, read_cases

STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Werror"]
GPUS = {"rdna3": "gfx1100", "rdna3.5": "gfx1150", "rdna4": "gfx1201", "cdna4": "gfx950", "cdna3": "gfx942"}
SAMPLES = [("rdna4", 32, "control.cl"), ("cdna4", 64, "groups.cl")]
BARE = "qcode-isa 1\nname bare\nlike rdna4\ninstruction V_MOV_B32 VOP1 1\n  code D0.b32 = S0.b32\nend\n"
NEED_MORE_WAVES = {"early_leavers"}


def f32(number):
    return struct.unpack("<I", struct.pack("<f", number))[0]


# Each program starts with the lane's number in v0. Beside it is what v0 must then hold, by the manuals' prose.
RDNA4_PROGRAMS = [
    ("v_mov_b32 v1, 2.0\nv_fmaak_f32 v0, v1, v1, 0x41200000", lambda lane: f32(14)),
    ("v_mov_b32 v1, 0x40003c00\nv_mov_b32 v0, 0\nv_add_f16 v0.h, v1.h, v1.l", lambda lane: 0x42000000),
    ("v_mov_b32 v1, 0x42004000\nv_dot2_f32_f16 v0, 1.0, v1, 0", lambda lane: f32(5)),
    ("v_mov_b32 v0, v0 row_xmask:5", lambda lane: lane ^ 5),
    ("v_mov_b32 v0, v0 dpp8:[7,6,5,4,3,2,1,0]", lambda lane: lane ^ 7),
    ("v_mov_b32 v1, 1000\nv_dual_mov_b32 v1, v0 :: v_dual_add_nc_u32 v0, 300, v1", lambda lane: 1300),
    ("s_mov_b32 ttmp3, 5\ns_wait_alu 0xfffe\nv_mov_b32 v0, ttmp3", lambda lane: 0),
    ("s_branch 1\nv_mov_b32 v0, 0", lambda lane: lane),
]
CDNA4_PROGRAMS = [
    ("v_mov_b32_sdwa v0, v0 dst_sel:BYTE_2 dst_unused:UNUSED_PRESERVE src0_sel:BYTE_0", lambda lane: lane * 0x10001),
    ("v_mov_b32 v0, v0 row_mirror", lambda lane: lane ^ 15),
    ("v_mov_b32 v7, 9\ns_set_gpr_idx_on 3, gpr_idx(SRC0)\nv_mov_b32 v1, v4\ns_set_gpr_idx_off\nv_mov_b32 v0, v1",
     lambda lane: 9),
    ("s_setvskip 1, 0\nv_mov_b32 v0, 1\ns_mov_b32 m0, 6\ns_setvskip 0, 0\nv_add_u32 v0, m0, v0", lambda lane: lane + 6),
]
# These stop at their second instruction, with QC_FAULT_OPERAND and with QC_ILLEGAL_INSTRUCTION.
CDNA4_FAULTS = [
    ("s_set_gpr_idx_on 9, gpr_idx(DST)\nv_mov_b32 v250, 0", 10),
    ("s_set_gpr_idx_on 1, gpr_idx(SRC1)\nv_fmaak_f32 v0, v1, v1, 0x41200000", 8),
]


class BuiltCase(Case):
    def tool(self, *command, status=0):
        result = subprocess.run(list(map(str, command)), cwd=self.folder, capture_output=True, text=True)
        self.assertEqual(result.returncode, status, result.stderr)
        return result

    def opcodes_in(self, isa, *paths):
        records = [record for path in paths for record in self.records("decode", GPUS[isa], path)]
        return {part["op"] for record in records for part in (record, record.get("dual", record))}

    def build_emulator(self, isa, *options):
        self.qcode("build", GPUS.get(isa, isa), "--name", "gpu", "-o", "out", *options)
        self.tool("cc", "-std=c11", *STRICT, "-include", "out/gpu.h", "-DLIBRARY=gpu_library",
                  SOURCE / "examples/emulator.c", "out/libgpu.a", "-o", "emulator")


class Programs(BuiltCase):
    def assemble(self, isa, name, text):
        self.write("code.s", text + "\ns_endpgm\n")
        halves = ["-mattr=+real-true16"] if isa == "rdna4" else []
        self.tool(LLVM_BIN / "llvm-mc", "-triple=amdgcn", f"-mcpu={GPUS[isa]}", *halves, "-filetype=obj",
                  "code.s", "-o", "code.o")
        self.tool(LLVM_BIN / "llvm-objcopy", "-O", "binary", "-j", ".text", "code.o", name)

    def check(self, isa, lanes, programs, faults=()):
        self.assemble(isa, "all.bin", "\n".join(text for text, _ in [*programs, *faults]))
        self.build_emulator(isa, "--wave", lanes, "--op", ",".join(self.opcodes_in(isa, "all.bin")))
        for text, value in programs:
            with self.subTest(text):
                self.assemble(isa, "code.bin", text)
                printed = self.tool("./emulator", "code.bin").stdout.split()
                self.assertEqual(printed, [f"{value(lane):#010x}" for lane in range(lanes)])
        for text, status in faults:
            self.assemble(isa, "code.bin", text)
            self.assertIn(f"at byte 4 with status {status}", self.tool("./emulator", "code.bin", status=1).stderr)

    def test_literals_halves_dpp_and_dual_issue(self):
        self.check("rdna4", 32, RDNA4_PROGRAMS)

    def test_sdwa_indexing_and_vskip(self):
        self.check("cdna4", 64, CDNA4_PROGRAMS, CDNA4_FAULTS)

    def test_stepping_and_the_manifest(self):
        opcodes = "v_mov_b32,s_endpgm,s_barrier_wait,v_dot2_f32_f16"
        self.qcode("build", "gfx1201", "--name", "rdna4", "--op", opcodes, "-o", "out")
        self.qcode("build", "gfx950", "--name", "cdna4", "--op", "v_mov_b32", "--llvm", "-o", "out")
        self.qcode("build", self.write("bare.isa", BARE), "--name", "model", "-o", "out")
        source = SOURCE / "tests/programs/stepping.c"
        self.tool("cc", "-std=c99", *STRICT, "-Iout", source, *(self.folder / "out").glob("*.a"), "-o", "stepping")
        self.tool("./stepping")
        self.tool(LLVM_BIN / "clang", "-xc++", "-fsyntax-only", *STRICT, "-Iout", source)
        self.tool(LLVM_BIN / "llvm-as", "out/cdna4.ll")
        self.assertEqual(self.tool(LLVM_BIN / "llvm-nm", "-DUj", "out/librdna4.so").stdout.split(), ["rdna4_library"])

        # The manifest is enough to encode an instruction, even one that the manual numbers wrongly.
        manifest = json.loads((self.folder / "out/cdna4.json").read_text())
        (move,) = (record for record in manifest["opcodes"] if record["format"] == "VOP3A")
        (layout,) = (record for record in manifest["formats"] if record["name"] == "VOP3A")
        lows = {field["name"]: field["low"] for field in layout["fields"]}
        bits = layout["value"] | move["op_field"] << lows["OP"] | 5 << lows["VDST"] | 7 << lows["SRC0"]
        self.assemble("cdna4", "code.bin", "v_mov_b32_e64 v5, s7")
        self.assertEqual(bits.to_bytes(layout["size"], "little"), (self.folder / "code.bin").read_bytes()[:-4])
        (dpp,) = (record for record in manifest["extensions"] if record["name"] == "DPP")
        self.assertIn({"name": "DPP_CTRL", "high": 16, "low": 8}, dpp["fields"])

    def test_a_corpus_gives_the_source_codes(self):
        self.write("mine/codes.qc", "@encoding\n@code 209:210 integers 100 101\n@code 253 reserved\n")
        (record,) = self.records("decode", "gfx1201", "7e0002d2", "--corpus", "mine")
        self.assertEqual(record["operands"]["S0"], hex(101))
        self.qcode("decode", "gfx1201", "7e0002fd", "--corpus", "mine", status=1)
        self.write("mine/codes.qc", "@encoding\nM0_CODE = 124\n")
        moves = self.records("decode", "gfx1201", "7e00027c", "7e00027d", "--corpus", "mine")
        self.assertEqual([record["operands"]["S0"] for record in moves], ["m0", "null"])

    def test_rules_that_do_not_fit_cost_only_the_decoder(self):
        self.write("mine/rule.qc", "@encoding\n@format VOP1\nS0 = NO_SUCH_FIELD\n")
        (record,) = self.records("build", "gfx1201", "--op", "s_nop", "--corpus", "mine", "-o", "out")
        self.assertFalse(record["decoder"])
        self.assertIn("rule.qc:3:", record["no_decoder"])


class WithoutEncodings(BuiltCase):
    def test_an_isa_without_tables_says_that_it_has_no_decoder(self):
        bare = self.write("bare.isa", BARE)
        self.assertIn("no decoder: bare has no encoding tables", self.qcode("build", bare, "-o", "out").stdout)
        manifest = json.loads((self.folder / "out/qcode_bare.json").read_text())
        self.assertEqual((manifest["decoder"], manifest["formats"]), (False, []))
        self.build_emulator(bare)
        self.assertIn("has no decoder", self.tool("./emulator", self.write("code.bin", bytes(4)), status=2).stderr)

    def test_a_bad_source_code_is_refused_by_its_line(self):
        for line in ("256 scc", "9:8 scc", "200 register", "128:129 integers 0 5", "240 float 1 2 3", "1 nothing", "1"):
            self.write("mine/codes.qc", f"@encoding\n@code {line}\n")
            result = self.qcode("build", "core-rdna4", "--op", "s_endpgm", "--corpus", "mine", "-o", "out", status=2)
            self.assertIn("codes.qc:2: error: expected '@code", result.stderr)


class Kernels(BuiltCase):
    def compare(self, code, case, lanes):
        """Runs a kernel as one workgroup of one wave on both sides."""
        self.write("in.bin", make_input(case.kind, case.reads or 32 * case.n + 256))
        arguments = ["in:in.bin", f"out:out.bin:{case.out * case.n}", f"u32:{case.n}"]
        options = [f"--arg={argument}" for argument in arguments] + ([f"--stack={case.stack}"] if case.stack else [])
        self.qcode("run", code, "--kernel", case.name, "--groups", 1, "--threads", lanes, *options)
        output = self.folder / "out.bin"
        wanted = output.read_bytes()
        output.unlink()
        self.tool("./emulator", code, case.name, lanes, *arguments)
        self.assertTrue(wanted.strip(b"\0"))
        self.assertEqual(output.read_bytes(), wanted)

    def compare_all(self, code, text, lanes):
        for case in read_cases(text, 1000):
            if case.name in NEED_MORE_WAVES:
                continue
            with self.subTest(code=code.name, kernel=case.name):
                self.compare(code, case, lanes)

    def test_some_of_the_suite_gives_the_bytes_of_qcode_run(self):
        for isa, lanes, name in SAMPLES:
            code = build_for_gpu(KERNELS / name, self.folder / f"{isa}.hsaco", GPUS[isa], lanes, "-O2")
            self.build_emulator(isa, "--wave", lanes, "--op", ",".join(self.opcodes_in(isa, code)))
            self.compare_all(code, (KERNELS / name).read_text(), lanes)

    if EXHAUSTIVE:

        def test_the_whole_suite_on_whole_libraries(self):
            text = "".join(path.read_text() for path in sorted(KERNELS.glob("*.cl")))
            source = self.write("suite.cl", text)
            for isa, gpu in GPUS.items():
                self.build_emulator(isa)
                for lanes in [64] if isa.startswith("cdna") else [32, 64]:
                    for level in ("-O0", "-O2"):
                        code = build_for_gpu(source, self.folder / f"{isa}-{lanes}{level}.hsaco", gpu, lanes, level)
                        self.compare_all(code, text, lanes)


if __name__ == "__main__":
    unittest.main()
