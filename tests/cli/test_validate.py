"""qcode validate as a user runs it: on what llc and clang make, and on bad input."""

import json
import re
import subprocess
import unittest

from harness import LLVM_BIN, SHARED, SOURCE, Case

ADD = "define i32 @add(i32 %a, i32 %b) {\n  %r = add i32 %a, %b\n  ret i32 %r\n}\n"
MISCOMPILED = SHARED / "cases/prover/miscompiled.ll"
LLC_VERSION = subprocess.check_output([LLVM_BIN / "llc", "--version"], text=True)
needs_that_llc = unittest.skipUnless("version 22.1." in LLC_VERSION, "these miscompiles are those of LLVM 22.1")
KERNELS = """
#define ID (__builtin_amdgcn_workgroup_id_x() * __builtin_amdgcn_workgroup_size_x() + __builtin_amdgcn_workitem_id_x())
typedef struct { int a; short b; char c; double d; } record;
kernel void saxpy(float a, global const float *x, global float *y, int n) {
    int i = ID;
    if (i < n)
        y[i] = a * x[i] + y[i];
}
kernel void fields(record r, global double *out) { *out = r.a + r.b + r.c + r.d; }
int choose(int x, int y) {
    switch (x) { case 0: return y + 1; case 1: return y * 3; case 7: return y >> 2; default: return -y; }
}
"""
MIXED = """
define amdgpu_ps float @shader(float %a, i32 inreg %b) {
  %c = sitofp i32 %b to float
  %r = fmul float %a, %c
  ret float %r
}
define amdgpu_kernel void @kernel(ptr addrspace(1) %out, i8 %a, <3 x i16> %b, i1 %c) {
  %e = extractelement <3 x i16> %b, i32 2
  %z = sext i8 %a to i16
  %s = select i1 %c, i16 %e, i16 %z
  store i16 %s, ptr addrspace(1) %out
  ret void
}
"""
UNCOVERED = """
@g = external addrspace(1) global i32
declare i32 @other()
define i128 @wide(i128 %a) { ret i128 %a }
define i32 @calls() { %r = call i32 @other()  ret i32 %r }
define i32 @reads() { %r = load i32, ptr addrspace(1) @g  ret i32 %r }
define float @sine(float %a) { %r = call float @llvm.sin.f32(float %a)  ret float %r }
define i32 @adds(ptr addrspace(1) %p) { %r = atomicrmw add ptr addrspace(1) %p, i32 1 monotonic  ret i32 %r }
"""
LOOP = """
define i32 @loop(i32 %a, i32 %n) {
  br label %body
body:
  %i = phi i32 [0, %0], [%next, %body]
  %x = phi i32 [%a, %0], [%y, %body]
  %y = xor i32 %x, %i
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, LIMIT
  br i1 %more, label %body, label %end
end:
  ret i32 %y
}
"""


class Validate(Case):
    def validate(self, *arguments, status=0):
        lines = self.qcode("validate", "--json", *arguments, status=status).stdout.splitlines()
        return [json.loads(line) for line in lines]

    def verdicts(self, *arguments, status=0):
        return {each["function"]: each["verdict"] for each in self.validate(*arguments, status=status)}

    def refusal(self, *arguments):
        return self.qcode("validate", *arguments, status=2).stderr

    def test_each_isa_with_each_selector(self):
        self.write("mixed.ll", MIXED + ADD)
        for number, gpu in enumerate(("gfx1030", "gfx1100", "gfx1151", "gfx1201", "gfx90a", "gfx942", "gfx950")):
            with self.subTest(gpu):
                found = self.verdicts("mixed.ll", "--isa", gpu, "--", f"-global-isel={number % 2}")
                self.assertEqual(found, dict.fromkeys(("shader", "kernel", "add"), "correct"))

    def test_a_counterexample_has_the_arguments_and_both_results(self):
        self.write("add.ll", ADD)
        self.write("add.s", "add:\nv_or_b32 v0, v0, v1\ns_setpc_b64 s[30:31]\n")
        [record] = self.validate("add.ll", "--isa=gfx1100", "--code=add.s", status=1)
        witness = record["counterexample"]
        a, b = (int(witness["in"][name], 16) for name in ("%a", "%b"))
        self.assertEqual((record["verdict"], witness["output"]), ("miscompiled", "result"))
        self.assertEqual((int(witness["expected"], 16), int(witness["actual"], 16)), ((a + b) % 2**32, a | b))
        self.assertNotEqual(witness["expected"], witness["actual"])

    @needs_that_llc
    def test_the_miscompiles_that_the_docs_list(self):
        examples = re.findall(r"(?s)```llvm\n; (.*?)\n(.*?)```", (SOURCE / "docs/miscompiles.md").read_text())
        self.assertGreater(len(examples), 5)
        for options, text in examples:
            with self.subTest(text):
                self.assertEqual(
                    self.verdicts(self.write("f.ll", text), *options.split(), status=1)["f"], "miscompiled"
                )

    @needs_that_llc
    @unittest.skipUnless(MISCOMPILED.exists(), f"{MISCOMPILED} is absent")
    def test_known_miscompiles(self):
        wanted = dict.fromkeys(("udiv24", "mad24", "negmed", "subrevdpp"), "miscompiled")
        for name, verdict in (wanted | dict.fromkeys(("udiv8", "udiv7", "mul64"), "correct")).items():
            found = self.verdicts(MISCOMPILED, "--isa=gfx1201", "--function", name, "--timeout=60", status=(0, 1))
            self.assertEqual(found, {name: verdict})

    def test_what_clang_makes(self):
        self.write("kernels.cl", KERNELS)
        options = "-x cl -cl-std=CL2.0 -target amdgcn-amd-amdhsa -nogpulib -mcpu=gfx1100 -O2 -c -emit-llvm".split()
        subprocess.run([LLVM_BIN / "clang", *options, "kernels.cl", "-o", "kernels.bc"], cwd=self.folder, check=True)
        for name in ("saxpy", "fields", "choose"):
            self.assertEqual(self.verdicts("kernels.bc", "--function", name, "--timeout=60"), {name: "correct"})

    def test_waves_of_64_lanes(self):
        self.write("mask.ll", "define i64 @f(i1 %c) { %r = call i64 @llvm.amdgcn.ballot.i64(i1 %c)  ret i64 %r }")
        for options in (["--wave=64"], ["--", "-mattr=+wavefrontsize64"]):
            [record] = self.validate("mask.ll", "--isa=gfx1100", *options)
            self.assertEqual(record["verdict"], "correct")
            self.assertIn("64 lanes", record["assumes"][0])

    def test_a_loop_is_proved_only_if_it_ends_within_the_bound(self):
        self.write("loops.ll", LOOP.replace("LIMIT", "50").replace("@loop", "@fixed") + LOOP.replace("LIMIT", "%n"))
        fixed, free = self.validate("loops.ll", "--isa=gfx1201", status=3)
        self.assertEqual((fixed["verdict"], free["verdict"]), ("correct", "unknown"))
        self.assertIn("more than 32 times", free["reason"])

    def test_a_proof_that_says_nothing_is_marked(self):
        self.write("void.ll", ADD + "define void @f() { store i32 1, ptr addrspace(1) poison  ret void }")
        add, undefined = self.validate("void.ll", "--isa=gfx1201")
        self.assertNotIn("reason", add)
        self.assertIn("undefined on every input", undefined["reason"])

    def test_what_is_not_covered_is_named(self):
        self.write("uncovered.ll", UNCOVERED)
        records = self.validate("uncovered.ll", "--isa=gfx1201", status=3)
        self.assertEqual(len(records), 5)
        for record, name in zip(records, ("i128", "@other", "@g", "llvm.sin", "atomicrmw")):
            self.assertEqual(record["verdict"], "unsupported")
            self.assertIn(name, record["reason"])

    def test_files_as_people_save_them(self):
        self.write("windows.ll", b"\xef\xbb\xbf" + ADD.replace("\n", "\r\n").encode())
        self.assertEqual(self.verdicts("windows.ll", "--isa=GFX1201", "--function=@add"), {"add": "correct"})

    def test_bad_input(self):
        cases = {
            ADD.replace("%a, %b\n", "%a, %c\n"): "bad.ll:2: error: use of undefined value '%c'",
            "define i32 @f() { %a = add i32 %a, 1  ret i32 %a }": "not valid LLVM IR",
            f'target triple = "x86_64-pc-linux-gnu"\n{ADD}': "not for amdgcn",
            "": "defines no function",
            "@g = global " + "[1 x " * 100000: "nested more than 500 deep",
            b"BC\xc0\xde" + bytes(range(256)): "bad.ll",
            "define void @f() { call void @llvm.amdgcn.s.barrier.signal(i32 0)  ret void }": "llc crashed",
        }
        for text, message in cases.items():
            with self.subTest(message):
                self.assertIn(message, self.refusal(self.write("bad.ll", text).name, "--isa=gfx1100"))

    def test_bad_usage(self):
        self.write("add.ll", ADD)
        self.write("other.s", '.amdgcn_target "amdgcn-amd-amdhsa--gfx942"\nadd:\ns_endpgm\n')
        self.assertIn("name a GPU with --isa", self.refusal("add.ll"))
        self.assertIn("no function @sub", self.refusal("add.ll", "--isa=gfx1100", "--function=sub"))
        self.assertIn("one file", self.refusal("add.ll", "other.s", "--isa=gfx1100"))
        self.assertIn("is for gfx942", self.refusal("add.ll", "--isa=gfx1100", "--code=other.s"))
        self.assertIn("no-such-option", self.refusal("add.ll", "--isa=gfx1100", "--", "-no-such-option"))
        self.assertIn("cannot run ./absent", self.refusal("add.ll", "--isa=gfx1100", "--llc=./absent"))


if __name__ == "__main__":
    unittest.main()
