"""Builds the kernels of tests/kernels for GPUs and for the host, runs both, and compares their bytes.

A line "// case: KEY=VALUE..." stands before each kernel:
  in       how its input is made: words, f16, f32, f64, small_f32 (whole numbers) or positive_f32
  n        its third argument; "million" is scaled down where time is short
  out      the bytes of output for each of n
  reads    the bytes of input, where 32 for each of n (and some more) are too few
  compare  f16, f32 or f64, if the output is floats of which any two NaNs agree
  stack    the bytes of stack, where the compiler does not ask for one
  groups, threads
"""

import array
import ctypes
import functools
import os
import random
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from harness import LLVM_BIN, SOURCE

Sizes = ctypes.c_uint32 * 3
KERNELS = SOURCE / "tests/kernels"
LIBRARY = os.environ["QCODE_LIBRARY"]
EXHAUSTIVE = os.environ.get("QCODE_EXHAUSTIVE") == "1"
TARGETS = [(gpu, wave) for gpu in ("gfx1100", "gfx1150", "gfx1201", "gfx1030") for wave in (32, 64)]
TARGETS += [(gpu, 64) for gpu in ("gfx90a", "gfx942", "gfx950")]
COMMON_FLAGS = ["-w", "-ffp-contract=off", "-fwrapv", "-fno-strict-aliasing", "-include", KERNELS / "portable.h"]
WHOLE_NUMBERS = {"small_f32": range(-9, 10), "positive_f32": range(20)}
FLOAT_FORMATS = {"f16": ("H", 10), "f32": ("I", 23), "f64": ("Q", 52)}


def preloading(environment):
    """The environment in which Python can load the library."""
    runtime = environment.get("QCODE_PRELOAD")
    return {**environment, "LD_PRELOAD": runtime, "ASAN_OPTIONS": "detect_leaks=0"} if runtime else environment


def allow_loading_library():
    """Starts the script again if the sanitizer's runtime has to be loaded first."""
    if "QCODE_PRELOAD" in os.environ and os.environ.pop("LD_PRELOAD", None) is None:
        os.execve(sys.executable, [sys.executable, *sys.argv], preloading(os.environ))


def clang(*arguments):
    result = subprocess.run([LLVM_BIN / "clang", *map(str, arguments)], capture_output=True, text=True)
    if result.returncode:
        raise RuntimeError(result.stderr[-4000:])


def build_for_gpu(source, output, gpu, wave, *flags):
    clang("-x", "cl", "-cl-std=CL2.0", "-cl-no-stdinc", "-target", "amdgcn-amd-amdhsa", f"-mcpu={gpu}", "-nogpulib",
          "-mwavefrontsize64" if wave == 64 else "-mno-wavefrontsize64", f"-DWAVE={wave}",
          "-cl-fp32-correctly-rounded-divide-sqrt", *COMMON_FLAGS, *flags, source, "-o", output)
    return Path(output)


def build_for_host(source, output):
    clang("-x", "c", "-O1", "-shared", "-fPIC", "-Wl,-Bsymbolic", "-fno-math-errno",
          "-Xclang", "-ffloat16-excess-precision=none",
          *COMMON_FLAGS, "-include", source, KERNELS / "host.c", "-lm", "-o", output)
    library = ctypes.CDLL(str(output))
    library.host_compare.restype = ctypes.c_long
    return library


def edgy_floats(generator, kind, count):
    """Random bit patterns, of which a quarter are moved to denormals, to the extremes, or close to 1."""
    code, fraction = FLOAT_FORMATS[kind]
    values = array.array(code, generator.randbytes(count * array.array(code).itemsize))
    sign = 1 << (8 * values.itemsize - 1)
    top = (sign >> fraction) - 1
    exponents = [0, 0, 0, 1, 2, top, top - 1, top // 2, top // 2 + 1, top // 2 + 3, top // 2 + fraction // 2]
    masks = [sign | (1 << fraction) - 1] * 4 + [sign, sign | 3, sign | 7 << (fraction - 3)]
    places = generator.choices(range(count), k=count // 4)
    for at, exponent, mask in zip(places, generator.choices(exponents, k=len(places)),
                                  generator.choices(masks, k=len(places))):
        values[at] = values[at] & mask | exponent << fraction
    return values.tobytes()


@functools.cache
def make_input(kind, size):
    generator = random.Random(f"{kind} {size}")
    if kind in WHOLE_NUMBERS:
        return array.array("f", generator.choices(WHOLE_NUMBERS[kind], k=size // 4)).tobytes()
    if kind in FLOAT_FORMATS:
        return edgy_floats(generator, kind, size * 8 // int(kind[1:]))
    words = array.array("I", generator.randbytes(size))
    for at in generator.choices(range(len(words)), k=len(words) // 4):
        words[at] = generator.choice([0, 1, 2, 0xFF, 0x8000, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFE, 0xFFFFFFFF])
    return words.tobytes()


@dataclass(frozen=True)
class KernelCase:
    name: str
    kind: str = "words"
    n: int = 150
    out: int = 4
    reads: int = 0
    stack: int = 0
    compare: str = "u8"
    groups: tuple = (2, 1, 1)
    threads: tuple = (80, 1, 1)

    def buffers(self):
        data = make_input(self.kind, self.reads or 32 * self.n + 256)
        return (ctypes.c_char * len(data)).from_buffer_copy(data), ctypes.create_string_buffer(self.out * self.n)


def read_cases(text, million):
    cases = []
    for line, name in re.findall(r"^// case:(.*)\nKERNEL\((\w+)", text, re.MULTILINE):
        given = dict(word.split("=") for word in line.split())
        given["kind"] = given.pop("in", "words")
        if given.get("n") == "million":
            given.update(n=million, reads=16 * million, groups="8", threads="64")
        for key in given.keys() & {"n", "out", "reads", "stack"}:
            given[key] = int(given[key])
        for key in given.keys() & {"groups", "threads"}:
            given[key] = (*map(int, given[key].split(",")), 1, 1)[:3]
        cases.append(KernelCase(name, **given))
    return cases


@functools.cache
def run_on_host(library, case, wave):
    source, result = case.buffers()
    library.host_run(getattr(library, case.name), Sizes(*case.groups), Sizes(*case.threads), wave, source, result,
                     case.n)
    return result


def difference(gpu, module, library, case, wave):
    """Runs a case on both sides. Returns how they differ, or None."""
    source, result = case.buffers()
    try:
        module.launch(source, result, ctypes.c_uint32(case.n), kernel=case.name, groups=case.groups,
                      threads=case.threads, stack=case.stack)
    except RuntimeError as error:
        return str(error)
    wanted, width = run_on_host(library, case, wave), int(case.compare[1:]) // 8
    if not wanted.raw.strip(b"\0"):
        return "the host wrote nothing"
    at = library.host_compare(result, wanted, ctypes.c_size_t(len(result)), ctypes.c_size_t(width))
    if at < 0:
        return None
    size = max(width, 4)
    at -= at % size
    got, want = (int.from_bytes(side[at:at + size], "little") for side in (result, wanted))
    return f"item {at // case.out}, byte {at % case.out}: {got:#x}, but the host has {want:#x}"


def Gpu(**options):
    """Importing the module loads the library, which has to wait for allow_loading_library."""
    import qcode
    return qcode.Gpu(**options)


@functools.cache
def shared_gpu(engine="native"):
    """One GPU for all tests, so that no instruction is compiled twice."""
    return Gpu(engine=engine, max_steps="100000000")
