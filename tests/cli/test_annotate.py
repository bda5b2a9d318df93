"""qcode annotate: what the comments say, that they change no byte of code, and --port-to."""

import re
import subprocess
import unittest
from unittest import mock

from harness import LLVM_BIN, SOURCE, Case
from test_decode_llvm import Walker, features_of, read_fields

TARGETS = {"rdna3": "gfx1100", "rdna3.5": "gfx1150", "rdna4": "gfx1201", "cdna4": "gfx950",
           "rdna2": "gfx1030", "cdna2": "gfx90a"}
KERNELS = SOURCE / "tests/kernels"
TOY = """qcode-isa 1
name {name}
like rdna4
instruction V_KEEP_U32 VOP2 1
  code D0.u32 = S0.u32 + S1.u32
instruction V_DRIFT_U32 VOP2 2
  code D0.u32 = S0.u32 {drift} S1.u32
instruction {renamed} VOP2 3
  code D0.u32 = S0.u32 ^ ~S1.u32
instruction {own} VOP1 4
  code D0.u32 = S0.u32 * {factor}U
instruction V_TWO_STEP_U32 VOP2 5
  code
    D0.u32 = S0.u32;
    D0.u32 += S1.u32
instruction V_CARRY_U32 VOP3SD 6
  code {{ D1, D0.u32 }} = 33'U(S0.u32) + 33'U(VCC[laneId])
instruction V_SCALE_F32 VOP2 7
  code D0.f32 = S0.f32 * S1.f32
instruction S_GO SOPP 8
  code PC = PC + signext(SIMM16 * 16'4) + 4LL
instruction DS_BUMP_U32 VDS 10
  code MEM[ADDR].u32 += DATA.u32
instruction S_REST SOPP 9
  description Rests /* for a while \\
end
"""
# Their operands are not the pseudocode's, so the comment names none.
UNBOUND = r"IMAGE_|EXP|S_\w*PREFETCH|(L?DS)_(PARAM|DIRECT)_LOAD|DS_GWS|DS_BVH"
UNBOUND += r"|S_ATC_|S_RFE_RESTORE|V_INTERP_(MOV|P1|P2_F16$|P2_F32$)"


def llvm(tool, *arguments):
    return subprocess.run([LLVM_BIN / tool, *arguments], capture_output=True, text=True, check=True).stdout


class Comments(Case):
    def setUp(self):
        super().setUp()
        self.use_empty_home()
        self.old = self.write("old.isa", TOY.format(name="old", drift="-", renamed="V_XN_B32", own="V_GONE", factor=3))
        self.new = self.write("new.isa", TOY.format(name="new", drift="|", renamed="V_SAME_B32", own="V_NEW", factor=5))

    def annotate(self, text, *options, status=0):
        return self.qcode("annotate", self.write("in.s", text), "--isa", self.old, *options, status=status).stdout

    def test_a_comment_is_in_the_lines_own_registers(self):
        for line, comment in (
            ("v_keep_u32_e32 v1, s2, v3", "v1.u32 = s2.u32 + v3.u32"),
            ("here: V_KEEP_U32_E64 v1, 7 , v3 clamp // why", "v1.u32 = 7 + v3.u32 (with clamp)"),
            ("v_keep_u32_e64_dpp v1, v2, v3 quad_perm:[1,0,3,2]", "v1.u32 = v2.u32 + v3.u32 (with quad_perm:[1,0,3,2])"),
            ("v_keep_u32 v1, table + 4, v3", "v1.u32 = (table + 4).u32 + v3.u32"),
            ("v_scale_f32 v1, 0x3fc00000, -|v3|", "v1.f32 = 1.5 * (-|v3|).f32"),
            ("v_two_step_u32 v1, v2, v3", "v1.u32 = v2.u32; v1.u32 += v3.u32"),
            ("v_two_step_u32 v1, v1, v1", "v1.u32 = v1.u32; v1.u32 += old(v1).u32"),
            ("v_carry_u32 v1, s4, v2, s6", "{ s4[laneId], v1.u32 } = 33'U(v2.u32) + 33'U(s6[laneId])"),
            ("ds_bump_u32 v1, v2 offset:16", "MEM[ADDR].u32 += v2.u32 [VADDR=v1 OFFSET=16]"),
            ("s_go .LBB0_2", "PC = .LBB0_2"),
            ("v_keep_u32 v0, v1, v2 :: v_drift_u32 v3, v4, v5", "v0.u32 = v1.u32 + v2.u32 :: v3.u32 = v4.u32 - v5.u32"),
            ("v_keep_u32 v1, v2", "V_KEEP_U32"),
            ("s_rest", "Rests  * for a while  "),
        ):
            with self.subTest(line):
                self.assertEqual(self.annotate(line), f"{line:56} ; qcode: {comment}")

    def test_what_is_no_instruction_is_left_alone(self):
        text = (
            '.text\nk:\nsize = 4\n# hash\n; s_rest\n/* a\ns_rest\n*/\n.ascii "/*"\n.macro twice a\n.endm\ntwice v1\n'
            "s_rest /* open\n*/\n.amdgpu_metadata\namdhsa.kernels:\n  - name: k\nword\n.end_amdgpu_metadata\n"
        )
        self.assertEqual(self.annotate(text), text)
        self.assertIn("qcode:", self.annotate(text + "s_rest\n"))

    def test_line_ends_are_kept_and_a_second_run_changes_nothing(self):
        self.annotate("\ufeffv_keep_u32 v1, v2, v3\r\n")
        run = [self.environment["QCODE"], "annotate", "-", "--isa", self.old]
        once = subprocess.run(run, input=b"\ts_go x ; mine\r\n\r\n", capture_output=True, check=True).stdout
        self.assertRegex(once, rb"^\ts_go x ; mine +; qcode: PC = x\r\n\r\n$")
        self.assertEqual(subprocess.run(run, input=once, capture_output=True, check=True).stdout, once)
        old_mac = subprocess.run(run, input=b"; mine\rs_go x\r", capture_output=True, check=True).stdout
        self.assertRegex(old_mac, rb"^; mine\rs_go x +; qcode: PC = x\r$")

    def test_an_unknown_instruction_is_a_finding(self):
        result = self.qcode("annotate", self.write("a.s", "s_rest\nv_what v0\n"), "--isa", self.old, status=1)
        self.assertIn("a.s:2: warning", result.stderr)
        self.assertIn("not recognised", result.stdout)

    def test_bad_input(self):
        self.assertIn("--isa", self.qcode("annotate", self.write("a.s", "s_rest\n"), status=2).stderr)
        self.assertIn("cut off", self.qcode("annotate", self.write("a.o", b"\x7fELF\0"), status=2).stderr)
        targeted = self.write("b.s", '.amdgcn_target "amdgcn-amd-amdhsa--gfx1201:xnack-"\ns_endpgm\n')
        self.assertIn("core-rdna4", self.qcode("annotate", targeted).stderr)

    def test_port_to(self):
        text = "v_keep_u32 v0, v1, v2\nv_drift_u32 v0, v1, v2\nv_xn_b32 v0, v1, v2\nv_gone v0, v1\n"
        records = self.records("annotate", self.write("a.s", text), "--isa", self.old, "--port-to", self.new, status=1)
        self.assertEqual(
            [(r["port"]["op"], r["port"]["outcome"]) for r in records],
            [("V_KEEP_U32", "equivalent"), ("V_DRIFT_U32", "different"), ("V_SAME_B32", "renamed, and equivalent"), (None, "missing")],
        )  # fmt: skip
        marks = [re.findall(r" \[\S*new.isa: ([^(\]]*)", line) for line in self.annotate(text, "--port-to", self.new, status=1).splitlines()]
        self.assertEqual(marks, [[], ["V_DRIFT_U32, different "], ["V_SAME_B32, renamed, and equivalent"], ["missing"]])
        self.annotate("v_keep_u32 v0, v1, v2\n", "--port-to", self.new, status=0)
        self.annotate("s_rest\n", "--port-to", self.new, status=3)


class AgainstLlvm(Case):
    def assembled(self, gpu, path):
        llvm("llvm-mc", "-triple=amdgcn-amd-amdhsa", f"-mcpu={gpu}", "-filetype=obj", path, "-o", self.folder / "k.o")
        return (self.folder / "k.o").read_bytes()

    def test_the_kernel_suite_is_recognised_and_assembles_to_the_same_bytes(self):
        whole = self.write("all.cl", "".join(f'#include "{path}"\n' for path in sorted(KERNELS.glob("*.cl"))))
        for isa, gpu in TARGETS.items():
            with self.subTest(gpu):
                path = self.folder / "k.s"
                llvm("clang", "-xcl", "-cl-std=CL2.0", "-cl-no-stdinc", "-target", "amdgcn-amd-amdhsa", f"-mcpu={gpu}",
                     "-nogpulib", f"-DWAVE={64 if isa[0] == 'c' else 32}", "-w", "-O2", "-S", "-include",
                     KERNELS / "portable.h", whole, "-o", path)  # fmt: skip
                annotated = self.qcode("annotate", path).stdout
                self.assertEqual(self.assembled(gpu, self.write("annotated.s", annotated)), self.assembled(gpu, path))
                listing = llvm("llvm-objdump", "-d", self.folder / "k.o")
                comments = self.qcode("annotate", self.write("k.dis", listing), "--isa", gpu).stdout.count("; qcode: ")
                self.assertEqual(comments, len(re.findall(r"// [0-9A-F]{12}: ", listing)))
                self.assertEqual(annotated.count("; qcode: "), len(re.findall(r"(?m)^\t[a-z]\w+(?: |$)", path.read_text())))
                self.assertGreater(comments, 5000)

    def test_every_opcodes_operands_get_the_roles_that_the_decoder_gives_them(self):
        for isa in ("rdna2", "rdna3", "rdna4", "cdna4"):
            lanes, gpu = 64 if isa == "cdna4" else 32, TARGETS[isa]
            entries = [(r["op"], r["format"], r["opcode"]) for r in self.records("list", gpu)]
            with mock.patch("test_decode_llvm.ROUNDS", 1):
                cases = Walker(isa, gpu, features_of(isa, lanes)).instructions(entries, read_fields(isa))
            code = self.write("code.bin", b"".join(code for code, _ in cases))
            decoded = [r for r in self.records("decode", gpu, code, "--raw", status=(0, 1)) if r["op"] and r["text"]]
            text = self.write("all.s", "\n".join(r["text"] for r in decoded))
            parts = [part for r in decoded for part in (r, r.get("dual")) if part]
            wrong, compared = {}, 0
            for part, line in zip(parts, self.records("annotate", text, "--isa", gpu, status=(0, 1)), strict=True):
                wanted = {role: first_register(value) for role, value in part["operands"].items()}
                given = {role: first_register(value) for role, value in line["operands"].items()}
                shared = [role for role in given if given[role] and wanted.get(role)]
                compared += len(shared)
                lost = not given and any(wanted.values()) and not re.match(UNBOUND, part["op"])
                if line["op"] != part["op"] or lost or any(given[role] != wanted[role] for role in shared):
                    wrong[part["op"]] = f"{isa}: {line['text']} | {line['op']} {line['operands']} | {part['operands']}"
            with self.subTest(isa):
                self.assertEqual(len(wrong), 0, "\n" + "\n".join(wrong.values()))
                self.assertGreater(compared, 5000)


def first_register(text):
    found = re.search(r"\b([vsa])\[?(\d+)", text)
    return found and found.groups()


if __name__ == "__main__":
    unittest.main()
