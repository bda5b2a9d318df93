"""run, decode and annotate on files as compilers write them, and kernels by their names in C++."""

import struct
import subprocess
import tempfile
import unittest
from pathlib import Path

from harness import LLVM_BIN, QCODE, Case
from hip_files import compile_hip, compressed
from kernel_suite import Gpu, allow_loading_library

# Each GPU's code stores a number of its own.
FIRST = """
#if defined __gfx1100__
#define GPU 1100
#elif defined __gfx1101__
#define GPU 1101
#elif defined __gfx942__
#define GPU 942
#else
#define GPU 11
#endif
__global__ void saxpy(int *p) { *p = GPU; }
"""
SHARED = """
template <class T> __global__ void fill(T *p) { *p = sizeof(T); }
static __global__ void own(int *p) { *p = UNIT; }
static void *volatile used[] __attribute__((used)) = {(void *)fill<int>, (void *)own};
"""
SECOND = """
namespace outer { namespace inner { __global__ void scale(int *p) { *p = 20; } } }
__global__ void twice(int *p) { *p = 21; }
__global__ void twice(unsigned *p) { *p = 22; }
template __global__ void fill<short>(short *);
static __device__ volatile int table[2] = {23, 24};
extern "C" __global__ void plain(int *p) { *p = table[1]; }
"""
ONE = ("--groups", 1, "--threads", 1, "--arg", "out:out:4")


class Files(Case):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.built = built = Path(folder.name)
        units = [
            compile_hip(LLVM_BIN, built / "first.o", FIRST + SHARED, ["gfx1100", "gfx1101", "gfx942"], "-c",
                        "-DUNIT=1"),
            compile_hip(LLVM_BIN, built / "data.o", "__device__ int alone; int main() {}", ["gfx1100"], "-c"),
            compile_hip(LLVM_BIN, built / "second.o", SHARED + SECOND, ["gfx1100"], "-c", "-DUNIT=2",
                        "--offload-compress"),
        ]
        link = [LLVM_BIN / "clang", "-Wl,--unresolved-symbols=ignore-all", *units, "-o"]
        subprocess.run([*link, built / "app"], check=True)
        subprocess.run([*link, built / "lib.so", "-shared", "-s"], check=True)
        subprocess.run([LLVM_BIN / "llvm-ar", "rc", built / "lib.a", *units], check=True)
        cls.app = built / "app"
        cls.bundle = compile_hip(LLVM_BIN, built / "k.co", FIRST, ["gfx1100"], "-c", "--cuda-device-only").read_bytes()

    def result(self, file, *options):
        self.qcode("run", file, *ONE, *options)
        return struct.unpack("<i", (self.folder / "out").read_bytes())[0]

    def refusal(self, file, *options):
        return self.qcode("run", file, *ONE, *options, status=2).stderr

    def test_each_kind_of_host_file_has_all_its_units(self):
        for name in ("app", "lib.so", "lib.a"):
            found = [self.result(self.built / name, "--isa", "gfx1100", "--kernel", k) for k in ("saxpy", "plain")]
            self.assertEqual(found, [1100, 24], name)
        self.assertEqual(self.result(self.built / "second.o", "--kernel", "scale"), 20)

    def test_each_version_of_compression(self):
        self.assertEqual(self.result(self.write("k.co", self.bundle)), 1100)
        for version in (1, 2, 3):
            joined = compressed(self.bundle, version) + bytes(5) + compressed(self.bundle, version)
            self.assertEqual(self.result(self.write("k.co", joined), "--kernel", "saxpy@2"), 1100)
        self.write("host", b"")
        code = self.bundle[self.bundle.index(b"\x7fELF"):]
        subprocess.run([LLVM_BIN / "clang-offload-bundler", "-type=o", "-compress", "-input=host",
                        f"-input={self.write('code', code)}", "-output=two",
                        "-targets=host-x86_64-unknown-linux-gnu,hipv4-amdgcn-amd-amdhsa--gfx1100"],
                       cwd=self.folder, env={"COMPRESSED_BUNDLE_FORMAT_VERSION": "2"}, check=True)
        self.assertEqual((self.folder / "two").read_bytes()[:6], b"CCOB\2\0")
        self.assertEqual(self.result("two"), 1100)

    def test_an_offload_binary(self):
        self.write("code.o", self.bundle[self.bundle.index(b"\x7fELF"):])
        subprocess.run([LLVM_BIN / "llvm-offload-binary", "-o", "packed",
                        "--image=file=code.o,triple=amdgcn-amd-amdhsa,arch=gfx1100,kind=openmp"],
                       cwd=self.folder, check=True)
        self.assertEqual(self.result("packed"), 1100)

    def test_the_gpu_is_chosen(self):
        for isa, number in [("gfx1101", 1101), ("gfx942", 942), ("gfx942:sramecc+:xnack-", 942), ("core-cdna3", 942)]:
            self.assertEqual(self.result(self.app, "--kernel", "saxpy", "--isa", isa), number)
        self.assertIn("several GPUs: with --isa, name one of gfx1100, gfx1101, gfx942", self.refusal(self.app))
        self.assertIn("in place of gfx1102, name one of gfx1100, gfx1101\n", self.refusal(self.app, "--isa", "gfx1102"))
        self.assertIn("no code for gfx1201, only for gfx1100, gfx1101, gfx942",
                      self.refusal(self.app, "--isa", "gfx1201"))

    def test_generic_code_and_features(self):
        gpus = ["gfx1100", "gfx11-generic", "gfx942:xnack+", "gfx942:xnack-"]
        file = compile_hip(LLVM_BIN, self.folder / "k.co", FIRST, gpus, "-c", "--cuda-device-only")
        for isa, number in [("gfx1100", 1100), ("gfx1102", 11), ("gfx1151", 11)]:
            self.assertEqual(self.result(file, "--isa", isa), number)
        # Only the code for XNACK is spoilt, by a type of ELF file that nothing loads.
        content = bytearray(file.read_bytes())
        starts = [at for at in range(0, len(content), 4096) if content[at:at + 4] == b"\x7fELF"]
        [start] = [at for at in starts if content[at + 49] & 3 == 3]
        content[start + 16] = 9
        file.write_bytes(content)
        for isa in ("gfx942", "gfx942:xnack-"):
            self.assertEqual(self.result(file, "--isa", isa), 942)
        self.assertIn("ELF type 9", self.refusal(file, "--isa", "gfx942:xnack+"))

    def test_names(self):
        for name, number in [("_Z5saxpyPi", 1100), ("saxpy(int *)", 1100), ("inner::scale", 20), ("own@1", 1),
                             ("outer::inner::scale", 20), ("twice(unsigned int*)", 22), ("fill<int>", 4),
                             ("fill<short>", 2), ("own(int*)@2", 2)]:
            self.assertEqual(self.result(self.app, "--isa", "gfx1100", "--kernel", name), number, name)

    def test_ambiguous_and_absent_names(self):
        for name, message in [
            ("twice", "'twice' is ambiguous: name one of twice(int*), twice(unsigned int*)\n"),
            ("fill", "name one of fill<int>(int*), fill<short>(short*)\n"),
            ("own", "name one of own(int*)@1, own(int*)@2\n"),
            ("axpy", "there is no kernel 'axpy'; the file has saxpy(int*), "),
            ("saxpy@2", "there is no kernel 'saxpy@2'"),
        ]:
            self.assertIn(message, self.refusal(self.app, "--isa", "gfx1100", "--kernel", name))

    def test_a_name_that_unfolds_without_end_stays_mangled(self):
        digits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"
        name = "_Z1f1aIiiE" + "".join(f"S_IS{digit}_S{digit}_E" for digit in digits)
        code = self.write("k.s", f"{name}: s_trap 2\n")
        [record] = self.records("run", code, "--isa", "gfx1100", "--kernel", name, *ONE, status=1)
        self.assertEqual(record["kernel"], name)

    def test_the_python_module(self):
        out = bytearray(4)
        module = Gpu(isa="gfx1100").load(self.app)
        for name, number in [("own@2", 2), ("saxpy", 1100), ("own@1", 1)]:
            module.launch(out, kernel=name, threads=1)
            self.assertEqual(struct.unpack("<i", out), (number,))

    def test_decode(self):
        records = self.records("decode", "gfx1100", self.app)
        labels = {(record["unit"], record["demangled"]) for record in records if "label" in record}
        self.assertLessEqual({(1, "saxpy(int*)"), (1, "own(int*)"), (2, "own(int*)"), (2, "plain")}, labels)
        text = self.qcode("decode", "gfx942", self.app, "--kernel", "saxpy").stdout
        self.assertRegex(text, r"(?s)^saxpy\(int\*\):\n[^:]*s_load.*0x3ae.*S_ENDPGM[^\n]*\n\Z")

    def test_annotate(self):
        text = self.qcode("annotate", self.built / "second.o", "--kernel", "scale").stdout
        self.assertIn("; outer::inner::scale(int*):\n", text)
        self.assertRegex(text, r"global_store_b32 v0, v1, s\[0:1\] +; qcode: MEM\[s\[0:1\] \+ v0\] = v1\n")
        self.assertEqual(self.qcode("annotate", self.write("again.s", text)).stdout, text)
        self.assertIn("several GPUs", self.qcode("annotate", self.app, status=2).stderr)
        piped = subprocess.run([QCODE, "annotate", "-"], input=self.bundle, capture_output=True)
        self.assertIn(b"cannot come through a pipe", piped.stderr)

    def test_files_without_machine_code(self):
        relocatable = compile_hip(LLVM_BIN, self.folder / "k.o", FIRST, ["gfx1100"], "-c", "-fgpu-rdc")
        self.assertIn("LLVM bitcode", self.refusal(relocatable))
        self.assertIn("holds no code for one", self.refusal(QCODE))
        self.assertIn("holds no code for the GPU", self.refusal(self.built / "data.o"))

    def test_damage_and_limits(self):
        packed = compressed(self.bundle, 3)
        empty_entries = b"__CLANG_OFFLOAD_BUNDLE__" + struct.pack("<Q", 1 << 40) + bytes(24 * 1000001)
        for content, message in [
            (self.bundle[:-1], "cut off"),
            (self.bundle[:28], "cut off"),
            (self.app.read_bytes()[:9000], "cut off"),
            (packed[:-1], "cut off"),
            (packed[:24] + b"changed!" + packed[32:], "does not unfold"),
            (compressed(packed, 3), "does not unfold"),
            (packed[:4] + b"\4" + packed[5:], "version 4 of compressed bundles"),
            (packed[:6] + b"\2" + packed[7:], "neither zlib nor zstd"),
            (packed + b"more", "other bytes"),
            (compressed(self.bundle, 3, size=3 << 30), "limit of 2 GiB"),
            (empty_entries, "limit of 1000000"),
        ]:
            self.assertIn(message, self.refusal(self.write("bad", content)))


if __name__ == "__main__":
    allow_loading_library()
    unittest.main()
