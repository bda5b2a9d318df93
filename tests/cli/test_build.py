"""qcode build, as an emulator's author uses it: the files, the header's helpers, and the example emulator."""

import json
import math
import os
import pty
import struct
import subprocess
import unittest

from harness import LLVM_BIN, QCODE, SOURCE, Case, read_terminal

STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Werror"]

# Counts the steps of the Collatz sequence from lane + 1, then gives 0.5 * steps - |-pi|.
COLLATZ = """
    v_add_nc_u32 v1, 1, v0
    v_mov_b32 v2, 0
    s_mov_b32 s4, exec_lo
again:
    v_cmpx_lt_i32 1, v1
    s_cbranch_execz done
    v_and_b32 v3, 1, v1
    v_cmp_eq_u32_e64 s6, 0, v3
    v_lshrrev_b32 v4, 1, v1
    v_mad_u32_u24 v5, v1, 3, 1
    v_cndmask_b32_e64 v1, v5, v4, s6
    v_sub_nc_u32_e64 v2, v2, -1
    s_branch again
done:
    s_mov_b32 exec_lo, s4
    s_mov_b32 m0, 0xc0490fdb
    v_cvt_f32_u32 v2, v2
    v_fma_f32 v0, v2, 0.5, -|m0|
    s_endpgm
"""

HELPERS = r"""
#include <assert.h>
#include "qcode_core_rdna4.h"
#include "qcode_core_cdna4.h"

static qc_wave wave;

static qc_operand decoded(const qc_library *library, const char *name, uint32_t code, uint32_t literal) {
    qc_operand operand;
    assert(qc_decode_operand(library, &wave, 64, qc_find_name(library, name)->s0, code, literal, &operand));
    return operand;
}

static qc_instruction move(uint32_t to, uint32_t from) {
    qc_instruction instruction;
    qc_instruction_init(&instruction);
    instruction.d0.file = instruction.s0.file = QC_FILE_VGPR;
    instruction.d0.index = to;
    instruction.s0.index = from;
    return instruction;
}

int main(void) {
    const qc_library *rdna = &qcode_core_rdna4_library, *cdna = &qcode_core_cdna4_library;
    qc_wave_start(&wave, 64);
    for (uint32_t i = 0; i < rdna->count; i++)
        assert(qc_find_opcode(rdna, rdna->opcodes[i].format, rdna->opcodes[i].opcode) == &rdna->opcodes[i]);
    assert(!qc_find_opcode(rdna, "VOP1", 999) && !qc_find_name(rdna, "V_SUB_F32"));
    assert(!qc_find_name(cdna, "V_MOV_B32")->wave32 && qc_find_name(cdna, "V_MOV_B32")->level == QC_LEVEL_EXACT);

    assert(decoded(rdna, "V_ADD_F32", 243, 0).value == 0xbf800000);
    assert(decoded(rdna, "V_ADD_F16", 246, 0).value == 0x4400);
    assert(decoded(rdna, "V_ADD_F64", 240, 0).value == 0x3fe0000000000000);
    assert(decoded(rdna, "V_ADD_F64", 255, 0x40090000).value == 0x4009000000000000);
    assert(decoded(rdna, "V_MOV_B32", 208, 0).value == 0xfffffff0);
    assert(decoded(rdna, "V_MOV_B32", 192, 0).value == 64);
    assert(decoded(rdna, "V_MOV_B32", 251, 0).value == 1 && decoded(rdna, "V_MOV_B32", 252, 0).value == 0);
    assert(decoded(rdna, "V_MOV_B32", 125, 0).index == QC_SGPR_M0);
    assert(decoded(cdna, "V_MOV_B32", 124, 0).index == QC_SGPR_M0);
    assert(decoded(rdna, "V_MOV_B32", 124, 0).file == QC_FILE_CONSTANT);
    qc_operand reserved;
    assert(!qc_decode_operand(rdna, &wave, 64, rdna->opcodes->s0, 250, 0, &reserved));

    qc_kernel *mov = qc_find_name(rdna, "V_MOV_B32")->wave32;
    qc_instruction x = move(0, 1), y = move(1, 0), bad = move(1, QC_VGPR_COUNT);
    wave.vgpr[0][5] = 10, wave.vgpr[1][5] = 11;
    assert(qc_run_dual(&wave, mov, &x, mov, &bad) == QC_FAULT_OPERAND && wave.vgpr[0][5] == 10);
    assert(qc_run_dual(&wave, mov, &x, mov, &y) == QC_DONE && wave.vgpr[0][5] == 11 && wave.vgpr[1][5] == 10);

    wave.sgpr[QC_SGPR_M0] = 0x8007; /* the destination, by 7 */
    qc_index_vgprs(&wave, &x);
    assert(x.d0.index == 0);
    wave.mode |= 1U << 27;
    qc_index_vgprs(&wave, &x);
    assert(qc_find_name(cdna, "V_MOV_B32")->wave64(&wave, &x) == QC_DONE && wave.vgpr[7][5] == 10);
    return 0;
}
"""

ODD_ISA = """qcode-isa 1
name odd
like rdna4
title */ #error "%s"

instruction V_TWICE_B32 VOP1 1
  code D0.u32 = S0.u32 * 2U

instruction V_PROSE_B32 VOP1 2
  description It has no pseudocode.

end
"""


def collatz_steps(number):
    return 0 if number == 1 else 1 + collatz_steps(3 * number + 1 if number % 2 else number // 2)


class Build(Case):
    def tool(self, *command, status=0):
        result = subprocess.run(list(map(str, command)), cwd=self.folder, capture_output=True, text=True)
        self.assertEqual(result.returncode, status, result.stderr)
        return result

    def files(self):
        return {path.name: path.read_bytes() for path in (self.folder / "out").iterdir()}

    def assemble(self, text):
        self.write("code.s", text)
        self.tool(LLVM_BIN / "llvm-mc", "-triple=amdgcn", "-mcpu=gfx1200", "-filetype=obj", "code.s", "-o", "code.o")
        self.tool(LLVM_BIN / "llvm-objcopy", "-O", "binary", "-j", ".text", "code.o", "code.bin")

    def test_an_emulator_with_its_own_decoder_runs_a_divergent_loop(self):
        self.qcode("build", "core-rdna4", "--name", "rdna4", "-o", "out", "--op",
                   "s_mov_b32,s_nop,s_branch,s_cbranch_execz,s_endpgm,v_???_nc_u32,v_mad_u32_u24,v_cmpx_lt_i32",
                   "--op", "v_cmp_eq_u32,v_cvt_f32_u32,v_mov_b32,v_and_b32,v_lshrrev_b32,v_cndmask_b32,v_fma_f32")
        source = SOURCE / "tests/programs/own_decoder.c"
        self.tool("cc", "-std=c11", *STRICT, "-Iout", source, "out/librdna4.a", "-o", "static")
        self.tool("cc", "-Iout", source, "-Lout", "-lrdna4", "-Wl,-rpath,$ORIGIN/out", "-o", "shared")
        self.assemble(COLLATZ)
        (pi,) = struct.unpack("f", struct.pack("f", math.pi))
        want = ["0x" + struct.pack(">f", collatz_steps(lane + 1) / 2 - pi).hex() for lane in range(32)]
        self.assertEqual(self.tool("./static", "code.bin").stdout.split(), want)
        self.assertEqual(self.tool("./shared", "code.bin").stdout.split(), want)
        self.assemble("s_nop 0\nds_nop")
        self.assertIn("stopped at byte 4", self.tool("./static", "code.bin", status=1).stderr)

        needed = self.tool(LLVM_BIN / "llvm-readelf", "--needed-libs", "out/librdna4.so").stdout
        self.assertLessEqual({word for word in needed.split() if ".so" in word}, {"libc.so.6", "libm.so.6"})
        exported = self.tool(LLVM_BIN / "llvm-nm", "-DUj", "out/librdna4.so").stdout.split()
        self.assertEqual(exported, ["rdna4_library"])
        listing = self.tool(LLVM_BIN / "llvm-objdump", "-d", "out/librdna4.so").stdout
        self.assertIn("%ymm", listing)
        self.assertNotRegex(listing, r"%zmm|%k[0-7]")

    def test_two_libraries_and_the_helpers_in_c_and_cpp(self):
        for isa in ("core-rdna4", "core-cdna4"):
            self.qcode("build", isa, "--op", "v_mov_b32,V_ADD_F*", "--op", "s_e*", "-o", "out")
        source = self.write("helpers.c", HELPERS)
        archives = ["-Wl,--whole-archive", *(self.folder / "out").glob("*.a"), "-Wl,--no-whole-archive"]
        self.tool("cc", "-std=c99", *STRICT, "-Iout", source, *archives, "-o", "helpers")
        self.tool("./helpers")
        self.tool(LLVM_BIN / "clang", "-xc++", "-fsyntax-only", *STRICT, "-Iout", source)

    def test_the_manifest_and_the_llvm_text(self):
        (record,) = self.records("build", "core-rdna4", "--op", "v_add_f64,s_add_co_u32", "--llvm", "-o", "out")
        self.assertEqual((record["entries"], record["kernels"], len(record["files"])), (3, 3, 5))
        scalar, _, vector = json.loads(self.files()["qcode_core_rdna4.json"])["opcodes"]
        self.assertEqual((scalar["op"], scalar["format"], scalar["support"]), ("S_ADD_CO_U32", "SOP2", "exact"))
        self.assertEqual((set(scalar["reads"]), set(scalar["writes"])), ({"S0", "S1"}, {"D0", "SCC"}))
        operands = [(operand["name"], operand["type"], operand["words"]) for operand in vector["operands"]]
        self.assertEqual(operands, [("S0", "f64", 2), ("S1", "f64", 2), ("D0", "f64", 2)])
        self.assertEqual((vector["waves"], vector["fields"]["NEG"]), ([32, 64], 0))
        self.tool(LLVM_BIN / "llvm-as", "out/qcode_core_rdna4.ll")

    def test_an_isa_file_with_an_awkward_name_and_an_entry_without_code(self):
        path = self.write('a "b" * $(c).isa', ODD_ISA)
        (record,) = self.records("build", path, "--wave", "32", "--output=-a folder")
        self.assertEqual((record["kernels"], record["unsupported"]), (1, 1))
        header, _, _, manifest = (self.folder / name for name in record["files"])
        self.tool("cc", "-fsyntax-only", *STRICT, "-xc", header)
        twice, prose = json.loads(manifest.read_text())["opcodes"]
        self.assertEqual((twice["waves"], prose["waves"], prose["support"]), ([32], [], "none"))
        self.assertTrue(prose["reason"])

    def test_builds_repeat_and_bad_ones_change_nothing(self):
        self.qcode("build", "core-cdna4", "--op", "v_mul_*", "-o", "out", "-j", "1")
        before = self.files()
        self.assertEqual(len(before), 4)
        self.qcode("build", "core-cdna4", "--op", "v_mul_*", "-o", "out", "-j", "3")
        refusals = {
            "--cpu=pentium": "unknown CPU 'pentium'",
            "--op=v_mul_*,v_nothing": "matches 'v_nothing'",
            "--op=": "names no opcode",
            "--wave=32": "no waves of 32 lanes",
            "--name=../x": "not a C identifier",
            "--output=out/qcode_core_cdna4.h": "out/qcode_core_cdna4.h",
        }
        for option, message in refusals.items():
            self.assertIn(message, self.qcode("build", "core-cdna4", "-o", "out", option, status=2).stderr)
        self.assertIn("-o DIR", self.qcode("build", "core-cdna4", status=2).stderr)
        self.assertEqual(self.files(), before)

    def test_progress_is_drawn_only_on_a_terminal(self):
        arguments = ["build", "core-rdna4", "--op", "s_m*", "-o", "out"]
        self.assertEqual(self.qcode(*arguments).stderr, "")
        screen, terminal = pty.openpty()
        subprocess.run([QCODE, *arguments], cwd=self.folder, stdout=subprocess.DEVNULL, stderr=terminal, check=True)
        os.close(terminal)
        self.assertRegex(read_terminal(screen), rb"reading \[#+ +\] 1/")
        os.close(screen)


if __name__ == "__main__":
    unittest.main()
