"""The Python module, as its users meet it."""

import contextlib
import copy
import ctypes
import doctest
import gc
import re
import signal
import subprocess
import sys
import threading
import unittest
import weakref
from array import array

import numpy as np
from harness import LLVM_BIN, SOURCE, Case
from kernel_suite import TARGETS, allow_loading_library, build_for_gpu, preloading

allow_loading_library()
import qcode  # noqa: E402
from qcode import _c  # noqa: E402

RDNA3, RDNA4 = qcode.Isa("core-rdna3"), qcode.Isa("core-rdna4")
KERNELS = """
typedef struct { u32 a, b; } pair;
__kernel void saxpy(float a, GLOBAL const float *x, GLOBAL float *y) { y[global_id(0)] += a * x[global_id(0)]; }
__kernel void scalars(GLOBAL long *out, short a, pair b, __local u32 *room) {
    *room = b.b;
    out[0] = a, out[1] = b.a + *(volatile __local u32 *)room;
}
"""
HARD = "D0.u64 = S0.u64 * S1.u64", "D0.u64 = (S0.u64 & S2.u64) * S1.u64 + (S0.u64 & ~S2.u64) * S1.u64"


class Declarations(Case):
    def test_each_layout_and_constant_is_that_of_c(self):
        checks = [f"QC_{name} == {value}" for name, value in vars(_c).items() if name.isupper() and type(value) is int]
        checks += [f"QC_SPACE_{name.upper()} == {number}" for number, name in enumerate(_c.SPACES)]
        for name, record in vars(_c).items():
            if name.startswith("qc_"):
                checks.append(f"sizeof({name}) == {ctypes.sizeof(record)}")
                for member, kind in record._fields_:
                    checks.append(f"offsetof({name}, {member}) == {getattr(record, member).offset}")
                    checks.append(f"sizeof((({name} *)0)->{member}) == {ctypes.sizeof(kind)}")
        self.assertGreater(len(checks), 250)
        lines = ["#include <qcode/qcode.h>", "#include <stddef.h>", *(f'_Static_assert({c}, "");' for c in checks)]
        source = self.write("layouts.c", "\n".join(lines))
        subprocess.run([LLVM_BIN / "clang", f"-I{SOURCE}/include", "-fsyntax-only", source], check=True)


class Pseudocode(Case):
    def test_an_isa_lists_what_the_command_does(self):
        listed = [(record["op"], record["format"], record["opcode"]) for record in self.records("list", "core-rdna4")]
        self.assertEqual([entry[:3] for entry in RDNA4.entries], listed)
        self.assertEqual(set(RDNA4), {name for name, _, _ in listed})
        self.assertTrue("v_add_f32" in RDNA4 and "v_what" not in RDNA4)

    def test_a_tree_is_the_commands(self):
        def as_record(node):
            found = {key: getattr(node, key) for key in ("kind", "role", "text", "type", "read_as", "line", "column")}
            return {**found, "bits": node.bits, "children": [as_record(child) for child in node.children]}

        def filled(record):
            return {**dict.fromkeys(["role", "text", "type", "read_as"]), **record,
                    "bits": int(record["bits"], 16) if "bits" in record else None,
                    "children": [filled(child) for child in record["children"]]}

        text = "tmp = 0U;\nfor i in 0 : 3 do\n    tmp += 32'U(S0[i])\nendfor;\nD0.u32 = tmp\n"
        root, path = qcode.Isa("core-rdna4").parse(text).tree(), self.write("sum.qc", text)
        gc.collect()
        self.assertEqual(as_record(root), filled(self.records("ast", path)[0]["tree"]))
        self.assertEqual(root.dump(), self.qcode("ast", path).stdout)
        self.assertEqual(root.pseudocode(), text)

    def test_errors_and_warnings_have_their_places(self):
        with self.assertRaisesRegex(qcode.Error, r"mine\.qc:2:\d+: error") as caught:
            RDNA4.parse("D0.u32 =\n(", "mine.qc")
        self.assertEqual((caught.exception.messages[0].line, caught.exception.messages[0].is_error), (2, True))
        with self.assertWarnsRegex(qcode.QcodeWarning, "text:1:1: .*DO") as warned:
            RDNA4.parse("DO = S0.u32")
        self.assertEqual(warned.filename, __file__)
        self.assertRaisesRegex(ValueError, "NUL", RDNA4.parse, "D0.u32 = 1U\0 + 1U")
        self.assertRaisesRegex(qcode.Error, "Did you mean V_ADD_F32", lambda: RDNA4["v_add_f33"])
        self.assertRaises(TypeError, copy.deepcopy, RDNA4["v_add_f32"])

    def test_values_agree_with_numpy(self):
        add = RDNA4["v_add_f32"]
        for a, b in np.random.default_rng(1).normal(size=(50, 2)).astype(np.float32):
            self.assertEqual(add.eval(S0=a, S1=float(b))["D0"].floats(), (a + b,))
        self.assertEqual(RDNA4["v_add_nc_u32"].eval({"S0": -1}, S1=np.uint8(3)), {"D0": 2})
        self.assertRaisesRegex(qcode.Error, "does not fit", RDNA4["v_add_nc_u32"].eval, S0=1 << 32)
        self.assertWarnsRegex(qcode.QcodeWarning, "write 2.0", add.eval, S0=2)
        self.assertRaises(qcode.NoValue, RDNA4.parse("declare x : 32'U; D0.u32 = x").eval)

    def test_decoding(self):
        add, bad = qcode.Isa("gfx1100").decode(np.array([0x4A020002, 0xFFFFFFFF], np.uint32), text=True)
        self.assertEqual(add.text, "v_add_nc_u32_e32 v1, s2, v0")
        self.assertEqual(add.operations[0].operands, {"D0": "v1", "S0": "s2", "S1": "v0"})
        self.assertEqual((bad.offset, bad.name, bad.operations, bad.problem is None), (4, "", (), False))

    def test_a_counterexample_replays(self):
        a, b = RDNA3["v_max_f32"], RDNA4["v_max_num_f32"]
        proof = qcode.prove(a, b)
        self.assertFalse(proof)
        self.assertEqual(proof.report, self.qcode("prove", "core-rdna3:v_max_f32", "core-rdna4:v_max_num_f32",
                                                  status=1).stdout)
        example = proof.basis.counterexample
        self.assertEqual((a.eval(example.inputs), b.eval(example.inputs)), (example.a, example.b))
        self.assertNotEqual(example.a, example.b)
        self.assertTrue(qcode.prove(a, b, assume="!isNAN(64'F(S0.f32)) && !isNAN(64'F(S1.f32))"))

    def test_a_diff_is_the_commands(self):
        head = "qcode-isa 1\nname {}\nlike rdna4\n"
        entry = "instruction V_{} VOP1 {}\n  code D0.u32 = {}\n".format
        old = self.write("a.isa", head.format("a") + entry("TWICE", 1, "S0.u32 * 2U") + entry("ODD", 2, "S0.u32 | 1U")
                         + entry("GONE", 3, "7U") + "end\n")
        new = self.write("b.isa", head.format("b") + entry("TWICE", 1, "S0.u32 + S0.u32")
                         + entry("ODD", 2, "S0.u32 ^ 1U") + entry("NEW", 4, "~S0.u32") + "end\n")
        wanted = [("V_TWICE", "V_TWICE", "equivalent"), ("V_ODD", "V_ODD", "different"), ("V_GONE", None, "removed"),
                  (None, "V_NEW", "added")]
        isas = qcode.Isa(old), qcode.Isa(new)
        new.unlink()  # what counts is the ISA as it was opened
        self.assertEqual([proof[:3] for proof in qcode.diff(*isas)], wanted)

    def test_a_corpus_that_has_changed_is_not_proved_about(self):
        self.write("mine/a.qc", "@define\nSEVEN = 7U\n")
        isa = qcode.Isa("core-rdna4", corpus=self.folder / "mine")
        pair = isa.parse("D0.u32 = SEVEN"), isa.parse("D0.u32 = 8U")
        self.assertEqual(qcode.prove(*pair, isolated=True).verdict, "different")
        self.write("mine/a.qc", "@define\nSEVEN = 8U\n")
        self.assertEqual(qcode.prove(*pair).verdict, "different")
        self.assertRaisesRegex(qcode.Error, "has changed", qcode.prove, *pair, isolated=True)

    def test_ctrl_c_stops_a_proof(self):
        script = f"""
import qcode
isa = qcode.Isa("core-rdna4")
a, b = map(isa.parse, {HARD})
for isolated in False, True:
    try:
        print("proving")
        qcode.prove(a, b, timeout=None, isolated=isolated)
    except KeyboardInterrupt:
        print(qcode.prove(a, a).verdict)
"""
        with subprocess.Popen([sys.executable, "-uc", script], env=preloading(self.environment), text=True,
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                              preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as process:
            self.addCleanup(process.kill)
            for _ in range(2):
                self.assertEqual(process.stdout.readline(), "proving\n")
                self.assertRaises(subprocess.TimeoutExpired, process.wait, 0.5)
                process.send_signal(signal.SIGINT)
                self.assertEqual(process.stdout.readline(), "equivalent\n")
            self.assertEqual((process.stdout.read(), process.wait()), ("", 0))


class Kernels(Case):
    code = None

    def setUp(self):
        super().setUp()
        if not Kernels.code:
            source = self.write("k.cl", KERNELS)
            Kernels.code = build_for_gpu(source, self.folder / "k", *TARGETS[0], "-O2").read_bytes()
        self.gpu = qcode.Gpu(isa="gfx1100")
        self.addCleanup(self.gpu.close)
        self.module = self.gpu.load(self.write("k.hsaco", Kernels.code))

    def saxpy(self, a, x, y, **options):
        self.module.launch(a, x, y, kernel="saxpy", **{"threads": 8, **options})

    def test_arrays_are_used_in_place(self):
        x, y = np.arange(128, dtype=np.float32), np.ones((2, 64), np.float32)
        x.flags.writeable = False
        self.saxpy(2.5, x, y, groups=2, threads=64)
        np.testing.assert_array_equal(y.ravel(), 1 + 2.5 * x)

    def test_arguments_may_overlap_each_other_and_what_is_mapped(self):
        data = np.ones(16, np.float32)
        self.saxpy(1, data, data)
        self.saxpy(np.float32(10), data[:9], data[8:])
        address = self.gpu.map(data[4:12])
        self.saxpy(ctypes.c_float(0.5), address, data)
        self.assertEqual(data.tolist(), [3] * 4 + [12.5] * 4 + [21] * 8)
        self.gpu.unmap(address)
        self.assertRaises(qcode.Fault, self.saxpy, 1.0, address, np.zeros(8, np.float32))

    def test_scalars_structures_and_lds(self):
        out = np.zeros(2, np.int64)
        self.module.launch(out, -5, np.array([30, 12], np.uint32), qcode.Local(4), kernel="scalars", threads=1)
        self.assertEqual(out.tolist(), [-5, 42])
        for bad in 1 << 15, 1.5:
            with self.assertRaisesRegex(ValueError, "argument 2 of 'scalars'"):
                self.module.launch(out, bad, bytes(8), qcode.Local(4), kernel="scalars", threads=1)

    def test_what_a_kernel_would_misread_is_refused(self):
        good = np.zeros(16, np.float32)
        for kind, words, a, x in [
            (TypeError, r"argument 2 of 'saxpy' \(.*\) takes f32, not f64", 1.0, np.zeros(8)),
            (TypeError, "takes f32, not i32", np.int32(1), good),
            (TypeError, "takes f32, not f64", np.float64(1), good),
            (ValueError, "not contiguous", 1.0, good[::2]),
            (ValueError, "not contiguous", 1.0, good.reshape(4, 4).T),
            (TypeError, "big-endian", 1.0, good.astype(">f4")),
            (TypeError, "Python objects", 1.0, good.astype(object)),
            (TypeError, "not a list", 1.0, [0.0] * 8),
            (ValueError, "cannot hold", 1e99, good),
        ]:
            self.assertRaisesRegex(kind, words, self.saxpy, a, x, good)
        with self.assertRaisesRegex(qcode.Error, "takes 3 arguments, not 1"):
            self.module.launch(1.0, kernel="saxpy", threads=1)
        self.assertRaisesRegex(ValueError, "groups", self.saxpy, 1.0, good, good, groups=(1 << 32) + 1)
        self.assertRaisesRegex(TypeError, "give it one", self.gpu.load("k.s", "s_endpgm").launch, 2, threads=1)

    def test_faults(self):
        x = np.zeros(8, np.float32)
        with self.assertRaisesRegex(qcode.Fault, "read-only") as caught:
            self.saxpy(1.0, x, bytes(32))
        self.assertEqual((caught.exception.kind, caught.exception.instruction), ("memory", "GLOBAL_STORE_B32"))
        with self.assertRaises(qcode.Fault) as caught:
            self.saxpy(1.0, x, np.zeros(16, np.float32), groups=2)
        self.assertEqual((caught.exception.group, caught.exception.address), ((1, 0, 0), x.ctypes.data + 32))
        self.assertRaisesRegex(ValueError, "read-only", self.gpu.map, bytes(4), writable=True)

    def test_a_buffer_is_kept_only_while_it_is_mapped(self):
        data, y = array("f", [3] * 8), np.zeros(8, np.float32)
        address, alive = self.gpu.map(data, address=0x1000), weakref.ref(data)
        self.assertRaises(BufferError, data.append, 0)
        del data
        self.saxpy(1.0, address, y)
        self.assertEqual(y.tolist(), [3] * 8)
        self.gpu.unmap(address)
        argument = weakref.ref(y)
        del y
        self.assertEqual((alive(), argument()), (None, None))

    def test_hooks(self):
        x, y = np.arange(2, dtype=np.float32), np.zeros(2, np.float32)
        accesses, steps = [], []
        self.saxpy(3.0, x, y, threads=2, on_access=accesses.append, on_instruction=steps.append, changes=True)
        stores = [(each.lane, each.address - y.ctypes.data, each.stored) for each in accesses if each.loaded is None]
        self.assertEqual(stores, [(0, 0, 0), (1, 4, 0x40400000)])
        self.assertIn((1, 0x3F800000), [(each.lane, each.loaded) for each in accesses])
        self.assertIn((1, 0x40400000), [(change.lane, change.after) for step in steps for change in step.changes])
        self.assertEqual(steps[-1].instruction.name, "S_ENDPGM")
        self.assertRaisesRegex(qcode.Error, "only while", steps[0].read, "exec")
        self.saxpy(0.0, x, y, threads=2, on_instruction=lambda step: self.assertEqual(step.read("exec"), 3))

    def test_an_exception_in_a_hook_stops_the_launch(self):
        x, y = np.ones(8, np.float32), np.zeros(8, np.float32)
        self.assertRaises(ZeroDivisionError, self.saxpy, 1.0, x, y, on_access=lambda access: 1 / 0)
        self.assertRaisesRegex(qcode.Error, "may not use", self.saxpy, 1.0, x, y, on_access=lambda _: self.gpu.close())
        self.saxpy(1.0, x, y)
        self.assertEqual(y.tolist(), [1] * 8)

    def test_raw_code_with_resources(self):
        code = array("I", [0x7E020202, 0xDC6A0000, 0x00000100, 0xBFB00000])  # stores s2 at s[0:1]
        out = array("I", [0])
        address = self.gpu.map(out)
        self.gpu.set(jobs=1)
        resources = qcode.Resources(0, 2 << 1 | 1 << 7, [address & 0xFFFFFFFF, address >> 32])
        self.gpu.load_raw(code).launch(groups=7, threads=1, resources=resources)
        self.assertEqual(out[0], 6)

    def test_another_thread_cancels(self):
        endless, done = self.gpu.load("k.s", "top: s_branch top"), threading.Event()

        def cancel():
            while not done.wait(0.01):
                self.gpu.cancel()

        threading.Thread(target=cancel).start()
        self.addCleanup(done.set)
        self.assertRaises(qcode.Cancelled, endless.launch, threads=1)

    def test_what_is_closed_says_so(self):
        stepper = self.module.stepper(1.0, bytes(4), bytearray(4), kernel="saxpy", threads=1)
        self.assertTrue(stepper.step())
        self.module.close()
        self.assertRaisesRegex(qcode.Error, "module has been closed", stepper.step)
        self.gpu.close()
        self.assertRaisesRegex(qcode.Error, "GPU has been closed", stepper.read, "pc")


class Pages(Case):
    def run_examples(self, page):
        text = "\n".join(re.findall(r"(?s)```pycon\n(.*?)```", (SOURCE / page).read_text()))
        examples = doctest.DocTestParser().get_doctest(text, {}, page, None, 0)
        with contextlib.chdir(self.folder):
            result = doctest.DocTestRunner(verbose=False).run(examples)
        self.assertEqual((result.failed, result.attempted > 4), (0, True))

    def test_the_readme(self):
        self.run_examples("README.md")

    def test_the_guide(self):
        saxpy = next(line for line in KERNELS.splitlines() if "saxpy" in line)
        build_for_gpu(self.write("saxpy.cl", saxpy), self.folder / "saxpy.hsaco", *TARGETS[0], "-O2")
        self.run_examples("docs/python.md")


if __name__ == "__main__":
    unittest.main()
