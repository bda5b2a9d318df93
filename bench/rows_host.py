"""Rows whose baseline is the same work compiled for the host, and rows that use those kernels in other ways."""

import ctypes
import functools
import random
import re
import statistics
import struct
import sys
import time
from array import array
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import bench_kernels
from column import SOURCES, Absent, Action, Column, Row, Times, buffer_of, require
from frame import measure
from qcode import Module

PEAK_OF_CHILD = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""


@dataclass(frozen=True)
class Work:
    name: str
    groups: tuple[int, int]
    threads: tuple[int, int]
    n: int
    reads: int  # words
    writes: int
    floats: bool
    tolerance: float = 0  # of the largest result
    file: str = "kernels.cl"


KERNELS = (
    Work("saxpy", (1 << 14, 1), (256, 1), 1 << 22, 1 << 22, 1 << 22, True),
    Work("reduction", (1 << 10, 1), (256, 1), 0, 1 << 22, 1 << 10, True),
    Work("stencil", (32, 512), (64, 4), 2048, 2050 * 2050, 1 << 22, True),
    Work("mandelbrot", (8, 512), (64, 1), 512, 1, 1 << 18, False),
    Work("n_body", (64, 1), (64, 1), 4096, 4 * 4096, 3 * 4096, True, 1e-5),
    Work("hash", (1 << 13, 1), (256, 1), 7, 1 << 21, 1 << 21, False),
    Work("histogram", (256, 1), (256, 1), 0, 1 << 22, 256, False),
    Work("bitonic_sort", (256, 1), (256, 1), 0, 1 << 17, 1 << 17, False),
    Work("tiled_product", (24, 24), (16, 16), 384, 2 * 384 * 384, 384 * 384, True),
)
OTHER_KERNELS = (
    Work("transpose", (32, 32), (32, 8), 1024, 1 << 20, 1 << 20, True, file="others.cl"),
    Work("sparse_product", (512, 1), (128, 1), 1 << 16, 33 << 16, 1 << 16, False, file="others.cl"),
    Work("scan", (1 << 11, 1), (256, 1), 0, 1 << 19, 1 << 19, False, file="others.cl"),
    Work("median", (16, 256), (64, 4), 1024, 1026 * 1026 // 4, 1 << 18, False, file="others.cl"),
    Work("checksum", (256, 1), (256, 1), 0, 1 << 20, 1 << 16, False, file="others.cl"),
)
BY_NAME = {work.name: work for work in (*KERNELS, *OTHER_KERNELS)}


def make_input(work: Work) -> Any:
    generator, period = random.Random(1), min(work.reads, 65521)
    if not work.floats:
        return buffer_of(generator.randbytes(4 * work.reads))
    block = array("f", (generator.random() for _ in range(period))).tobytes()
    return buffer_of((block * (work.reads // period + 1))[: 4 * work.reads])


def require_same(name: str, got: Any, wanted: Any, tolerance: float = 0) -> None:
    same = got.raw == wanted.raw
    if tolerance:
        ours, theirs = array("f", got.raw), array("f", wanted.raw)
        bound = tolerance * max(max(theirs), -min(theirs))
        same = all(abs(a - b) <= bound for a, b in zip(ours, theirs))
    require(same and any(wanted.raw), name)


def launcher(module: Module, work: Work, source: Any, result: Any) -> Action:
    return functools.partial(module.launch, source, result, ctypes.c_uint32(work.n), kernel=work.name,
                             groups=work.groups, threads=work.threads)


def race(column: Column, work: Work, source: Any, baseline: Any) -> Times:
    got, wanted = (buffer_of(bytes(4 * work.writes)) for _ in range(2))
    on_host: Action = functools.partial(baseline, source, wanted, work.n, *work.groups)
    with column.new_gpu() as gpu:
        launch = launcher(gpu.load(column.for_gpu(SOURCES / work.file)), work, source, got)
        times = column.race(gpu, launch, on_host)
        for action, result in ((launch, got), (on_host, wanted)):
            ctypes.memset(result, 0, len(result))
            action()
    require_same(work.name, got, wanted, work.tolerance)
    return times


def kernel(work: Work, column: Column) -> Times:
    return race(column, work, make_input(work), getattr(column.for_host(SOURCES / work.file), work.name))


@functools.cache
def paths(column: Column) -> tuple[float, float, float]:
    """The time with an empty cache, that with a warm one, and the host's. Each of qcode's includes loading."""
    source, groups = column.shared("paths.cl"), 4 if column.bench.choice.quick else 512
    code, host = column.for_gpu(source), column.for_host(source).host
    got, wanted = (buffer_of(bytes(8 * 256 * groups)) for _ in range(2))
    theirs = column.time(lambda: host(wanted, 256 * groups))
    column.require_isa(column.isa)
    column.empty_cache()
    times = []
    for _ in range(2):
        ctypes.memset(got, 0, len(got))
        with column.new_gpu() as gpu:
            start = column.clock()
            launch = functools.partial(gpu.load(code).launch, got, groups=groups, threads=256)
            launch()
            times.append(column.clock() - start)
            require_same("paths", got, wanted)
            if column.bench.choice.quick:
                ours, theirs = column.race(gpu, launch, lambda: host(wanted, 256 * groups))
                require_same("paths", got, wanted)
                return times[0], ours, theirs
    return times[0], times[1], theirs


def paths_warm(column: Column) -> Times:
    return paths(column)[1:]


def paths_cold(column: Column) -> Times:
    if column.bench.choice.quick:
        raise Absent("the whole image, which --quick leaves out")
    return paths(column)[::2]


def alu_loop(column: Column) -> Times:
    is_rdna = column.lanes == 32
    path = column.shared("alu_loop.s") if is_rdna else SOURCES / "alu_loop_cdna.s"
    got, wanted = (buffer_of(bytes(8 * column.lanes)) for _ in range(2))
    host = column.for_host(SOURCES / "alu_loop.c", f"-DLANES={column.lanes}")
    with column.new_gpu(column.isa) as gpu:
        module = gpu.load(path)
        times = column.race(gpu, lambda: module.launch(got, threads=column.lanes),
                            lambda: host.alu_loop(wanted, 100000))
    require_same(path.name, got, wanted)
    return times


def opcodes(column: Column) -> Times:
    rows = bench_kernels.time_opcodes(column.bench, column.require_isa(column.isa), column.lanes, column.cpu)
    _, ours, theirs = zip(*rows)
    return statistics.geometric_mean(ours) / 1e9, statistics.geometric_mean(theirs) / 1e9


def matrix_unit(column: Column) -> Times:
    if column.isa not in ("rdna4", "cdna4"):
        raise Absent(f"{column.isa}'s rule in C")
    generator, n = random.Random(2), 256
    source = buffer_of(b"".join(struct.pack("e", generator.uniform(-2, 2)) for _ in range(2 * n * n)))
    work = Work("matrix_unit", (n // 16, n // 16), (column.lanes, 1), n, n * n, n * n, True)
    return race(column, work, source, getattr(column.for_host(SOURCES / "matrix_rules.c"), f"{column.isa}_product"))


def threads(column: Column) -> Times:
    work = BY_NAME["n_body"]
    with column.new_gpu() as gpu:
        module = gpu.load(column.for_gpu(SOURCES / work.file))
        launch = launcher(module, work, make_input(work), buffer_of(bytes(4 * work.writes)))

        def on_two() -> None:
            gpu.set(jobs=2)
            launch()
            gpu.set(jobs=1)

        clock, column.clock = column.clock, time.perf_counter
        times = column.race(gpu, on_two, launch)
        column.clock = clock
    return times


def hash_command(column: Column, code: Path, groups: int) -> list[str | Path]:
    scratch, size = column.bench.scratch, 1024 * groups
    (scratch / "in.bin").write_bytes(b"\1" * size)
    arguments = [f"--arg=in:{scratch / 'in.bin'}", f"--arg=out:{scratch / 'out.bin'}:{size}", "--arg=u32:7"]
    options = ["--kernel=hash", f"--groups={groups}", "--threads=256", f"--cpu={column.cpu}"]
    column.require_isa(column.isa)
    return [column.bench.build / "qcode", "run", code, *options, *arguments]


def first_result(column: Column) -> Times:
    source, code = column.bench.scratch / "hash.cl", column.bench.scratch / "hash.hsaco"
    found = re.search(r"KERNEL\(hash.*?\n}\n", (SOURCES / "kernels.cl").read_text(), re.DOTALL)
    source.write_text((SOURCES / "portable.h").read_text() + (found[0] if found else ""))
    compiling, running = [], []
    for _ in range(7):
        compiling.append(measure(column.compile_command(source, code)).cpu_seconds)
        column.empty_cache()
        running.append(column.bench.run(*hash_command(column, code, 1)).cpu_seconds)
    return min(running), min(compiling)


GRIDS = (1 << 12, 10 << 12)


def growth_of_time(column: Column) -> Times:
    works = [Work("hash", (groups, 1), (256, 1), 7, 256 * groups, 256 * groups, False) for groups in GRIDS]
    with column.new_gpu() as gpu:
        module = gpu.load(column.for_gpu(SOURCES / "kernels.cl"))
        small, large = (launcher(module, work, make_input(work), buffer_of(bytes(4 * work.writes))) for work in works)
        return column.race(gpu, large, small)


def growth_of_memory(column: Column) -> Times:
    """In MiB. The first run fills the cache. A child starts with its parent's peak, so a small parent goes between."""
    code = column.for_gpu(SOURCES / "kernels.cl")
    _, small, large = (
        int(column.bench.run(sys.executable, "-c", PEAK_OF_CHILD, *hash_command(column, code, groups)).output) / 1024
        for groups in (GRIDS[1], *GRIDS)
    )
    return large - small, 2 * (GRIDS[1] - GRIDS[0]) / 1024


def row_of(work: Work, at_most: float | None) -> Row:
    name = work.name.replace("_", "-")
    return Row(name, name.replace("-", " "), SAME_SOURCE, functools.partial(kernel, work), at_most, is_kernel=True)


SAME_SOURCE = "the same source on the host"
NINE = [row_of(work, 3) for work in KERNELS]
FIVE = [row_of(work, None) for work in OTHER_KERNELS]
COMPUTING = [
    Row("paths", "`paths.cl`, warm cache", SAME_SOURCE, paths_warm, at_most=0.7, is_kernel=True),
    Row("paths-cold", "`paths.cl`, empty cache", SAME_SOURCE, paths_cold, at_most=2),
    Row("alu", "ALU loop", "the same loop in C", alu_loop, at_most=1.3, is_kernel=True),
]
OTHERS = [
    Row("opcodes", "20 opcode kernels, geometric mean", "vector C loops that blend", opcodes, at_most=1.25),
    Row("matrix-rule", "f16 matrix product, speed-up", "the same rule in C", matrix_unit, at_least=1),
    Row("threads", "2 threads, speed-up", "1 thread", threads, at_least=1.7),
    Row("first-result", "first result, empty cache, speed-up", "clang compiling it", first_result, at_least=1),
    Row("growth-time", "ten times the grid: time", "the small grid", growth_of_time, at_most=11),
    Row("growth-memory", "ten times the grid: memory added", "the buffers added", growth_of_memory, at_most=1.05),
]
