"""seeds.py QCODE LLVM_BIN FOLDER: writes valid inputs for each fuzz target to FOLDER/TARGET/, and words for
the fuzzer to try to FOLDER/TARGET.dict. All come from the project's own models and the tests' invented manual."""

import os
import re
import subprocess
import sys
import tempfile
import zlib
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(SOURCE / "tests/support"))
import hip_files
import toy_manual
import toy_pages
from model_sample import sample_of_rdna4
from visa_sample import SAMPLE

KERNEL = """
__constant int table[4] = {1, 2, 3, 4};
__global int counter = 5;
__global int *__global pointer = &counter;
__kernel void kernel_(__global int *out, __local int *shared, int n) { out[n] = table[n & 3] + *pointer + shared[1]; }
"""
HIP = "namespace n { template <class T> __global__ void kernel(T *p) { *p = 1; } void *used = (void *)kernel<int>; }"
ASSEMBLY = """
s_add_co_u32 s0, s1, 0x12345
s_cbranch_scc1 2
s_load_b64 s[0:1], s[2:3], 0x10
v_add_f32 v0, 1.0, v1
v_fma_f64 v[0:1], -v[2:3], |v[4:5]|, s[0:1] clamp
v_mov_b32 v0, v1 row_shl:1
v_mov_b32 v0, v1 dpp8:[1,0,3,2,5,4,7,6]
v_pk_add_f16 v0, v1, v2 op_sel:[1,0]
v_dual_mov_b32 v0, v1 :: v_dual_add_f32 v1, v2, v3
v_cmp_lt_i32 vcc_lo, v0, v1
ds_load_b32 v0, v1 offset:4
global_store_b32 v0, v1, s[0:1]
buffer_load_b32 v0, v1, s[0:3], null offen
"""
SOURCES_OF_WORDS = {
    "pdf": "src/import/pdf*.c",
    "manual": "src/import/[!p]*.c",
    "pseudocode": "src/lower/*.c",
    "isa_file": "src/isa/manual_*.c",
    "page": "src/import/page.c",
    "c_dialect": "gen/lexer_c.re",
    "loader": "src/emu/loader/*.c",
    "visa_assembly": "src/asm/visa/parse*.c",
}


def output(*command, text="", **options):
    return subprocess.run(command, input=text.encode(), stdout=subprocess.PIPE, check=True, **options).stdout


def pdfs():
    """Mutation gets nowhere inside compressed streams, so most are plain."""
    packed = toy_manual.as_pdf(toy_manual.pages())
    streams = [zlib.decompress(data) for data in re.findall(rb"stream\n(.*?)\nendstream", packed, re.S)]
    plain = [b"<< /Length %d >>\nstream\n%s\nendstream" % (len(data), data) for data in streams]
    whole = toy_manual.pdf_of(plain)
    with tempfile.NamedTemporaryFile() as file:
        Path(file.name).write_bytes(whole)
        resaved = output("qpdf", "--object-streams=generate", "--compress-streams=n", file.name, "-")
        embedded = output("pdftocairo", "-pdf", file.name, "-")
        Path(file.name).write_bytes(embedded)
        return [packed, whole, resaved, output("qpdf", "--stream-data=uncompress", file.name, "-")]


def bodies(qcode):
    text = sample_of_rdna4(qcode)
    return [body.encode() for body in re.findall(r"^  code\s(.*\n(?:    .*\n)*)", text, re.M)]


def isa_files(qcode, manual):
    with tempfile.TemporaryDirectory() as home:
        Path(home, "toy.txt").write_bytes(manual)
        output(qcode, "import", f"{home}/toy.txt", "--like", "rdna4", env={**os.environ, "QCODE_HOME": home})
        return [Path(home, "isa/rdna9.isa").read_bytes()]


def machine_code(llvm):
    listing = output(llvm / "llvm-mc", "-triple=amdgcn", "-mcpu=gfx1201", "-show-encoding", text=ASSEMBLY).decode()
    return [bytes(int(byte, 16) for byte in row.split(",")) for row in re.findall(r"encoding: \[(.*)\]", listing)]


def code_objects(llvm):
    command = [llvm / "clang", "-xcl", "-cl-std=CL2.0", "--target=amdgcn-amd-amdhsa", "-mcpu=gfx1201", "-nogpulib", "-O1"]
    with tempfile.TemporaryDirectory() as folder:
        output(*command, "-g", "-c", "-", "-o", "k.o", text=KERNEL, cwd=folder)
        output(llvm / "ld.lld", "-shared", "k.o", "-o", "k.so", cwd=folder)
        return [Path(folder, name).read_bytes() for name in ("k.o", "k.so")]


def bundles(llvm):
    """Mutation gets nowhere inside compressed streams, so most are plain."""
    with tempfile.TemporaryDirectory() as folder:
        host = hip_files.compile_hip(llvm, Path(folder, "k.o"), HIP, ["gfx1201"], "-c", "-g")
        bundle = hip_files.compile_hip(llvm, Path(folder, "k.co"), HIP, ["gfx1201"], "-c", "--cuda-device-only")
        output(llvm / "llvm-ar", "rc", "k.a", "k.o", cwd=folder)
        files = [host, bundle, Path(folder, "k.a")]
        return [*(file.read_bytes() for file in files), hip_files.compressed(bundle.read_bytes(), 1)]


def write_seeds(qcode, llvm, folder):
    manual = toy_manual.as_text(toy_manual.pages()).encode()
    seeds = {
        "pdf": pdfs(),
        "manual": [manual, manual.replace(b"\f", b"")],
        "pseudocode": bodies(qcode),
        "isa_file": isa_files(qcode, manual),
        "page": [toy_pages.page(*row).encode() for row in toy_pages.SAMPLES],
        "c_dialect": [text.encode() for text in (toy_pages.EVERY_FORM, *(row[1] for row in toy_pages.SAMPLES))],
        "decoder": machine_code(llvm),
        "loader": code_objects(llvm) + bundles(llvm),
        "visa_assembly": [SAMPLE.encode()],
    }
    for target, inputs in seeds.items():
        (folder / target).mkdir(parents=True, exist_ok=True)
        for number, content in enumerate(inputs):
            (folder / target / f"seed{number}").write_bytes(content)
        files = [*SOURCE.glob(SOURCES_OF_WORDS.get(target, "src/asm/hex.c"))]
        files += [SOURCE / "gen/lexer.re"] * (target == "pseudocode")
        words = {word for file in files for word in re.findall(r'"[^"\\\s%/]{1,24}"', file.read_text("ascii", "ignore"))}
        (folder / f"{target}.dict").write_text("".join(f"{word}\n" for word in sorted(words)))


if __name__ == "__main__":
    write_seeds(os.path.abspath(sys.argv[1]), Path(sys.argv[2]), Path(sys.argv[3]))
