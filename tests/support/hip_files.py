"""HIP compiled with no headers and no runtime, and bundles as older compilers compressed them."""

import hashlib
import struct
import subprocess
import zlib

PRELUDE = """#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
struct dim3 { unsigned x, y, z; };
extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, unsigned long, void *);
#line 1
"""


def compile_hip(llvm, output, source, gpus, *options):
    path = output.with_suffix(".hip")
    path.write_text(PRELUDE + source)
    architectures = [f"--offload-arch={gpu}" for gpu in gpus]
    subprocess.run([llvm / "clang", "-nogpuinc", "-nogpulib", "-O1", "-fPIC", *architectures, *options, path,
                    "-o", output], check=True)
    return output


def compressed(bundle, version, size=None):
    """By zlib, with a header of that version. `size` is what it claims to unfold to."""
    stream, number = zlib.compress(bundle), "Q" if version == 3 else "I"
    rest = struct.pack("<" + number, size or len(bundle)) + hashlib.md5(bundle).digest()[:8] + stream
    whole = struct.pack("<" + number, 8 + struct.calcsize(number) + len(rest)) if version > 1 else b""
    return b"CCOB" + struct.pack("<HH", version, 0) + whole + rest
