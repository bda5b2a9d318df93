"""What qcode run is given: arrays by their contents, arguments by their types, and assembly for the preprocessor."""

import bz2
import gzip
import io
import json
import lzma
import pickle
import struct
import subprocess
import unittest
import zipfile

from harness import QCODE, Case
from kernel_suite import TARGETS, build_for_gpu

ONE = ("--groups", "1", "--threads", "1")
KERNELS = """
typedef unsigned int uint32_t;
typedef float float2 __attribute__((ext_vector_type(2)));
__kernel void scale(GLOBAL float *out, GLOBAL const float *in, float by) { out[0] = (in[0] + in[1]) * by; }
__kernel void pair(GLOBAL float *out, GLOBAL const float2 *in, float2 by) { out[0] = in->x * by.x + in->y * by.y; }
__kernel void pick(GLOBAL uint32_t *out, GLOBAL const unsigned char *in, int at) { out[0] = in[at]; }
"""


def npy(descr, letter, *values, shape=None):
    header = repr({"descr": descr, "fortran_order": False, "shape": shape or (len(values),)}).encode() + b"\n"
    return b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header + struct.pack(f"<{len(values)}{letter}", *values)


def archive(name, content):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as file:
        file.writestr(name, content)
    return data.getvalue()


FLOATS = npy("<f4", "f", 3, 4)


class Arguments(Case):
    def setUp(self):
        super().setUp()
        self.code = build_for_gpu(self.write("k.cl", KERNELS), self.folder / "k.hsaco", *TARGETS[0], "-O2")
        self.write("in.npy", FLOATS)

    def command(self, kernel, *specs):
        return ["run", self.code, "--kernel", kernel, *ONE, "--engine", "interp", *(f"--arg={spec}" for spec in specs)]

    def result(self, kernel, *specs, letter="f"):
        self.qcode(*self.command(kernel, "out:o:4", *specs))
        return struct.unpack(letter, (self.folder / "o").read_bytes())[0]

    def refusal(self, kernel, *specs):
        said = self.qcode(*self.command(kernel, *specs), status=2).stderr
        self.assertFalse((self.folder / "o").exists())
        return said

    def test_an_array_is_known_under_any_name(self):
        self.write("copy.old", FLOATS)
        self.assertEqual(self.result("scale", "in:copy.old", "f32:3"), 21)
        self.assertEqual(self.result("pair", "in:copy.old", "value:in.npy"), 25)
        self.qcode(*self.command("scale", "inout:copy.old", "in:in.npy", "f32:2"))
        self.assertEqual((self.folder / "copy.old").read_bytes(), npy("<f4", "f", 14, 4))

    def test_an_array_from_a_pipe(self):
        def piped(*specs):
            return subprocess.run([QCODE, *self.command("scale", *specs)], input=FLOATS, capture_output=True)

        done = piped("out:/dev/stdout:4", "in:/dev/stdin", "f32:3")
        self.assertEqual((done.returncode, done.stdout), (0, struct.pack("f", 21)))
        done = piped("inout:/dev/stdin", "in:/dev/null", "f32:3")
        self.assertEqual(done.returncode, 2)
        self.assertIn(b"cannot go back into a pipe", done.stderr)

    def test_other_formats_of_arrays_are_named(self):
        header = json.dumps({"x": {"dtype": "F32", "shape": [2], "data_offsets": [0, 8]}}).encode()
        for content, name in (
            (archive("arr_0.npy", FLOATS), ".npz"),
            (archive("x/data.pkl", b""), "torch.save"),
            (pickle.dumps([3.0, 4.0]), "pickle"),
            (b"\x80\x02cnumpy.core.multiarray\n_reconstruct\nq\0.", "pickle"),
            (b"\x89HDF\r\n\x1a\n" + bytes(8), "HDF5"),
            (struct.pack("<Q", len(header)) + header + bytes(8), "safetensors"),
        ):
            self.write("data", content)
            self.assertRegex(self.refusal("scale", "out:o:4", "in:data", "f32:1"), f"data: error: this is .*{name}")
        self.assertIn("not as .npz", self.refusal("scale", "out:o.npz:4", "in:in.npy", "f32:1"))

    def test_text_and_compressed_files_pass_only_for_chars(self):
        for content, name in (
            (b"3.000000e+00\n4.000000e+00\n", "numbers written as text"),
            ("\ufeffwidth;height\r\n3,5;nan\r\n".encode(), "numbers written as text"),
            (b"[3.0, 4.0]", "numbers written as text"),
            (gzip.compress(FLOATS), "compressed by gzip"),
            (lzma.compress(FLOATS), "compressed by xz"),
            (bz2.compress(FLOATS), "compressed by bzip2"),
            (archive("x.bin", bytes(8)), "a ZIP archive"),
        ):
            self.write("data", content)
            self.assertIn(f"--arg in:data: the file is {name}.", self.refusal("scale", "out:o:4", "in:data", "f32:1"))
            self.assertEqual(self.result("pick", "in:data", "i32:1", letter="I"), content[1])
            (self.folder / "o").unlink()
        self.write("data", b"1 2 3 4\n")
        bare = self.write("bare.s", "s_endpgm\n")
        said = self.qcode("run", bare, "--isa", "gfx1100", *ONE, "--arg", "in:data", status=2).stderr
        self.assertIn("numbers written as text", said)

    def test_bytes_that_only_resemble_those_are_data(self):
        for content in b"12345678", b"words, and more.", b"\x80\x02\0\0\0\0\0.":
            self.write("data", content)
            first, second = struct.unpack_from("2f", content)
            (total,) = struct.unpack("f", struct.pack("f", first + second))
            self.assertEqual(self.result("scale", "in:data", "f32:1"), total)

    def test_types_are_held_against_the_metadata(self):
        self.write("f64.npy", npy("<f8", "d", 3, 4))
        self.write("i32.npy", npy("<i4", "i", 3, 4))
        self.write("image.npy", npy("|u1", "B", *range(8), shape=(2, 4)))
        for kernel, specs, message in (
            ("scale", "out:o:4 in:f64.npy f32:1", "argument 2 of 'scale' is float*: the array holds f64"),
            ("scale", "out:o:4 in:i32.npy f32:1", "the array holds i32"),
            ("scale", "out:o:4 in:image.npy f32:1", "the array holds u8"),
            ("scale", "out:o:4 in:in.npy i32:1", "argument 3 of 'scale' is float: give f32:VALUE"),
            ("scale", "out:o:4 f64:1 f32:1", "give a buffer"),
            ("scale", "out:o.npy:4:u32 in:in.npy f32:1", "argument 1 of 'scale' is float*: the array holds u32"),
            ("pair", "out:o:4 in:f64.npy value:in.npy", "is float2*: the array holds f64"),
            ("pair", "out:o:4 in:in.npy value:i32.npy", "is float2: the array holds i32"),
            ("pair", "out:o:4 in:in.npy f64:1", "is float2: give its elements as an array"),
            ("pick", "out:o.npy:4:f32 in:in.npy i32:0", "is uint32_t*: the array holds f32"),
            ("pick", "out:o:4 in:in.npy f32:0", "give i32:VALUE"),
            ("pick", "out:o:4 in:in.npy u32:4000000000", "does not fit in i32"),
        ):
            with self.subTest(specs):
                self.assertIn(message, self.refusal(kernel, *specs.split()))

    def test_bytes_pass_for_any_type(self):
        self.write("bytes.npy", npy("|u1", "B", *struct.pack("2f", 3, 4)))
        self.assertEqual(self.result("scale", "in:bytes.npy", "f32:0x40000000"), 14)
        self.assertEqual(self.result("pick", "in:in.npy", "u32:6", letter="I"), 0x80)

    def test_a_scalar_must_fit_its_type(self):
        for spec in "f32:4e38", "f16:70000", "i32:2147483648", "i8:-129", "u32:-1", "u64:2e19", "i16:0x10000":
            self.assertIn(f"--arg {spec}: the value does not fit", self.refusal("scale", spec))
        self.assertIn("would become zero", self.refusal("scale", "f32:1e-50"))
        self.assertEqual(self.result("pick", "in:in.npy", "i32:6e0", letter="I"), 0x80)
        self.assertEqual(self.result("scale", "in:in.npy", "f32:-inf"), float("-inf"))

    def test_an_input_may_be_as_large_as_an_output(self):
        with open(self.folder / "large", "wb") as file:
            file.seek(260 << 20)
            file.write(b"\x2a")
        self.assertEqual(self.result("pick", "in:large", f"i32:{260 << 20}", letter="I"), 42)


class Atomics(Case):
    def count(self, op, offset, engine, buffer, status):
        self.write("k.s", f"""s_load_b64 s[4:5], s[0:1], 0
            v_mov_b32 v0, {offset}
            v_mov_b32 v2, 1
            s_waitcnt lgkmcnt(0)
            {op} s[4:5]
            s_endpgm""")
        grid = "--groups", 20000, "--threads", 1, "-j", 2
        return self.qcode("run", "k.s", "--isa", "gfx1100", *grid, "--engine", engine, "--arg", buffer, status=status)

    def test_an_unaligned_one_faults_in_every_tier(self):
        for engine in "interp", "opcodes", "regions":
            for op, offset in ("global_atomic_add_u32 v0, v2,", 62), ("global_atomic_add_u64 v0, v[2:3],", 4):
                said = self.count(op, offset, engine, "out:o:128", 1).stderr
                self.assertRegex(said, f"group 0,0,0.* at 0x4000000000{offset:02x}, but an atomic must be aligned")

    def test_an_array_whose_header_is_not_padded_counts_right(self):
        self.assertNotEqual(len(npy("<u4", "I", 5, 0, 0)) % 4, 0)
        counter = self.write("n.npy", npy("<u4", "I", 5, 0, 0))
        self.count("global_atomic_add_u32 v0, v2,", 0, "native", "inout:n.npy", 0)
        self.assertEqual(counter.read_bytes(), npy("<u4", "I", 20005, 0, 0))


class Preprocessor(Case):
    def run_text(self, name, text, status):
        self.write(name, text + "\ns_endpgm\n")
        return self.qcode("run", name, "--isa", "gfx1100", "--groups", 1, "--threads", 1, status=status).stderr

    def test_its_directives_are_refused(self):
        for name, text, line in (
            ("k.S", "s_nop 0\n#define A 1", 2),
            ("k.S", "  #  if 0\r\ns_trap 2\r\n  #  endif", 1),
            ("k.s", "#ifdef A\ns_trap 2\n#endif", 1),
            ("k.s", "# if 0\ns_trap 2\n# endif", 3),
            ("k.s", '# include "more.h"', 1),
        ):
            self.assertIn(f"{name}:{line}: error: this line is for the C preprocessor", self.run_text(name, text, 2))

    def test_its_directives_are_refused_in_included_files(self):
        self.write("outer.inc", '.ifndef seen\nseen = 1\n.include "inner.inc" ; next\n.endif\n')
        self.write("inner.inc", '.include "outer.inc"\n#if 0\ns_trap 2\n#endif\n')
        said = self.run_text("k.s", '.include "outer.inc"', 2)
        self.assertIn("inner.inc:2: error: this line is for the C preprocessor", said)
        self.run_text("k.s", '; .include "inner.inc"\n.if 0\n.include "missing"\n.endif', 0)

    def test_no_output_replaces_an_included_file(self):
        files = {"outer.inc": '.include "inner.inc"\n', "inner.inc": '.incbin "table"\n', "table": "abcd"}
        for name, text in files.items():
            self.write(name, text)
        self.write("k.s", 's_endpgm\n.include "outer.inc"\n')
        for name, text in files.items():
            said = self.qcode("run", "k.s", "--isa", "gfx1100", *ONE, "--arg", f"out:./{name}:4", status=2).stderr
            self.assertIn("which the assembly includes", said)
            self.assertEqual((self.folder / name).read_text(), text)

    def test_comments_and_its_output_are_run(self):
        self.run_text("k.s", "# if v0 is zero, go on\n#iffy\n; #define A", 0)
        self.run_text("k.S", '# 1 "k.S"\n# nothing to do', 0)


if __name__ == "__main__":
    unittest.main()
