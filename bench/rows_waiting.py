"""Rows for code that is new to the emulator. They use only the C functions that release 0.1.0 had, in either build."""

import ctypes
import functools
import itertools
import struct
from pathlib import Path
from typing import Any

import rows_triton
from column import Absent, Action, Column, Row, Times, require
from qcode import _c

NEW_KERNELS = ("softmax", "product-i8", "attention")
POINTER = ctypes.c_void_p
FUNCTIONS: dict[str, Any] = {
    **{name: _c.FUNCTIONS[name] for name in
       ("qc_gpu_new", "qc_gpu_free", "qc_gpu_set", "qc_module_load", "qc_module_load_raw", "qc_module_free")},
    "qc_gpu_map": (ctypes.c_int, POINTER, POINTER, ctypes.c_uint64, ctypes.c_int),
    "qc_module_launch": (ctypes.c_int, POINTER, ctypes.POINTER(_c.qc_launch)),
}
MODULES, EMPTY_GROUPS = 200, 1 << 15
END_PROGRAM = {32: 0xBFB00000, 64: 0xBF810000}


class PlainGpu:
    def __init__(self, column: Column, build: Path) -> None:
        self.column, self.library = column, ctypes.CDLL(str(build / "libqcode.so"))
        for name, (result, *parameters) in FUNCTIONS.items():
            function = getattr(self.library, name)
            function.restype, function.argtypes = result, parameters
        self.handle = self.library.qc_gpu_new()
        for option, value in (("jobs", "1"), ("cpu", column.cpu), ("isa", column.require_isa(column.isa))):
            self.library.qc_gpu_set(self.handle, option.encode(), value.encode())

    def __enter__(self) -> "PlainGpu":
        return self

    def __exit__(self, *exception: object) -> None:
        self.library.qc_gpu_free(self.handle)

    def launch(self, module: Any, launch: _c.qc_launch) -> None:
        require(self.library.qc_module_launch(module, launch) == _c.OK, "a launch")

    def launcher(self, name: str, problem: rows_triton.Problem) -> Action:
        code, shape = rows_triton.compiled(self.column, name, "buffer")
        values = []
        for array in (*problem.inputs, problem.result):
            self.library.qc_gpu_map(self.handle, array.ctypes.data, array.nbytes, 1)
            values.append(struct.pack("Q", array.ctypes.data))
        values += [*(struct.pack("i", size) for size in problem.sizes), bytes(8), bytes(8)]
        launch = _c.qc_launch(None, (*problem.groups, 1), (shape["threads"], 1, 1), shape["lds"])
        launch.arguments = _c.array_of(_c.qc_argument, [(value, len(value)) for value in values])
        launch.argument_count = len(values)
        module = self.library.qc_module_load(self.handle, name.encode(), code.read_bytes(), code.stat().st_size)
        return functools.partial(self.launch, module, launch)

    def empty_launcher(self) -> Action:
        code = struct.pack("I", END_PROGRAM[self.column.lanes])
        module = self.library.qc_module_load_raw(self.handle, b"empty", code, len(code))
        return functools.partial(self.launch, module, _c.qc_launch(None, (EMPTY_GROUPS, 1, 1), (256, 1, 1)))

    def use_small_modules(self, literals: "itertools.count[int]") -> None:
        """Each is a v_mov_b32 of a new literal, another of a register, and s_endpgm."""
        launch = _c.qc_launch(None, (1, 1, 1), (self.column.lanes, 1, 1))
        for literal in itertools.islice(literals, MODULES):
            code = struct.pack("4I", 0x7E0202FF, literal, 0x7E040301, END_PROGRAM[self.column.lanes])
            module = self.library.qc_module_load_raw(self.handle, b"small", code, len(code))
            self.launch(module, launch)
            self.library.qc_module_free(module)


def release_of(column: Column) -> Path:
    if not column.bench.release:
        raise Absent("--release")
    return column.bench.release.parent


def small_module(column: Column) -> Times:
    literals = itertools.count(1000)
    with PlainGpu(column, release_of(column)) as old, PlainGpu(column, column.bench.build) as new:
        ours, theirs = column.least_times([functools.partial(gpu.use_small_modules, literals) for gpu in (new, old)])
    return ours / MODULES, theirs / MODULES


def empty_grid(column: Column) -> Times:
    with PlainGpu(column, release_of(column)) as old, PlainGpu(column, column.bench.build) as new:
        ours, theirs = column.least_times([gpu.empty_launcher() for gpu in (new, old)])
    return ours, theirs


def first_launches(column: Column, build: Path, name: str, count: int) -> list[float]:
    problem = rows_triton.KERNELS[name][2]()
    column.empty_cache()
    with PlainGpu(column, build) as gpu:
        launch = gpu.launcher(name, problem)
        times = [column.time(launch) for _ in range(count)]
    problem.check(name)
    return times


def slowest_launch(column: Column) -> Times:
    """That of the kernel with the worst ratio."""
    release = release_of(column)
    pairs = [(max(first_launches(column, column.bench.build, name, 20)), first_launches(column, release, name, 1)[0])
             for name in NEW_KERNELS]
    return max(pairs, key=lambda pair: pair[0] / pair[1])


def fourteenth_launch(column: Column) -> Times:
    early = first_launches(column, column.bench.build, "product-i8", 14)[-1]
    return early, rows_triton.race("product-i8", "buffer", column)[0]


ROWS = [
    Row("small-module", "loading, launching and freeing a three-instruction module, speed-up", "release 0.1.0",
        small_module, at_least=20),
    Row("empty-grid", "32,768 groups of an empty kernel", "release 0.1.0", empty_grid, at_most=1),
    Row("slowest-launch", "the slowest of 20 launches of a new kernel", "the first in release 0.1.0", slowest_launch,
        at_most=1),
    Row("14th-launch", "the 14th launch of the i8 product", "its time when fully compiled", fourteenth_launch,
        at_most=1.25),
]
