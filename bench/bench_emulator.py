"""The emulator against the same work compiled for the host. docs/performance.md gives the method."""

import ctypes
import functools
import os
import random
import re
import shutil
import statistics
import struct
import sys
import time
from array import array
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import bench_kernels
from chart import bar_chart
from frame import HERE, Bench, measure
from qcode import Gpu

SOURCES = HERE / "emulator"
DOCS = HERE.parent / "docs"
TARGETS = (("gfx1201", "rdna4", 32), ("gfx950", "cdna4", 64))
WARM_UP_SECONDS, TIMED_SECONDS = 1.5, 0.6
HOST_FLAGS = ["-O3", "-march=native", "-mprefer-vector-width=512", "-fno-math-errno", "-ffp-contract=off"]
PEAK_OF_CHILD = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""

Action = Callable[[], Any]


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
BY_NAME = {work.name: work for work in KERNELS}


@dataclass
class Row:
    baseline: str
    at_most: float | None
    values: list[float] = field(default_factory=list)  # one for each target


def least_times(actions: Sequence[Action], clock: Callable[[], float] = time.process_time) -> list[float]:
    """Repeats the first action until the tiers have settled, and then runs all in turn."""
    end = time.process_time() + WARM_UP_SECONDS
    while time.process_time() < end:
        actions[0]()
    times: list[list[float]] = [[] for _ in actions]
    while len(times[0]) < 5 or sum(sum(taken) for taken in times) < TIMED_SECONDS:
        for action, taken in zip(actions, times):
            start = clock()
            action()
            taken.append(clock() - start)
    return [min(taken) for taken in times]


def buffer_of(data: bytes) -> Any:
    """It starts a cache line, as a GPU's buffers do."""
    room = ctypes.create_string_buffer(len(data) + 64)
    buffer = (ctypes.c_char * len(data)).from_buffer(room, -ctypes.addressof(room) % 64)
    buffer.raw = data
    return buffer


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
    if not same or not wanted.raw.strip(b"\0"):
        sys.exit(f"{name}: the emulator and the baseline disagree")


class Target:
    """The measurements for one GPU."""

    def __init__(self, bench: Bench, rows: dict[str, Row], name: str, isa: str, lanes: int) -> None:
        self.bench, self.rows, self.name, self.isa, self.lanes = bench, rows, name, isa, lanes
        found = re.search(r"^LLVM_CONFIG:\w+=(.*)", (bench.build / "CMakeCache.txt").read_text(), re.MULTILINE)
        self.clang = Path(measure([found[1] if found else "llvm-config", "--bindir"]).output.strip()) / "clang"
        self.code = bench.scratch / f"{name}.hsaco"
        measure(self.compile_command(SOURCES / "kernels.cl", self.code))
        self.host = self.for_host(SOURCES / "kernels.cl")
        self.gpu = self.new_gpu()
        self.module = self.gpu.load(self.code.name, self.code.read_bytes())

    def new_gpu(self, **options: str) -> Gpu:
        return Gpu(jobs="1", **options)

    def compile_command(self, source: Path, output: Path) -> list[str | Path]:
        flags = ["-x", "cl", "-cl-std=CL2.0", "-cl-no-stdinc", "-target", "amdgcn-amd-amdhsa", "-nogpulib", "-O2", "-w"]
        return [self.clang, *flags, "-ffp-contract=off", f"-mcpu={self.name}", source, "-o", output]

    def for_host(self, source: Path, *flags: str) -> ctypes.CDLL:
        library = self.bench.scratch / f"{source.stem}-{self.name}.so"
        measure([self.clang, "-x", "c", *HOST_FLAGS, *flags, "-Wno-pass-failed", "-shared", "-fPIC", source, "-o", library])
        return ctypes.CDLL(str(library))

    def add(
        self, what: str, baseline: str, value: float, at_most: float | None = None, at_least: float | None = None
    ) -> None:
        self.rows.setdefault(what, Row(baseline, at_most)).values.append(value)
        self.bench.report(f"{self.name} {what}", value, "x", at_most, at_least)

    def launcher(self, work: Work, source: Any, result: Any) -> Action:
        def run_once() -> None:
            self.module.launch(source, result, ctypes.c_uint32(work.n), kernel=work.name, groups=work.groups,
                               threads=work.threads)

        return run_once

    def race(self, work: Work, source: Any, baseline: Any) -> float:
        """The emulator's time over the baseline's, once they are seen to agree."""
        got, wanted = (buffer_of(bytes(4 * work.writes)) for _ in range(2))
        on_host = functools.partial(baseline, source, wanted, work.n, *work.groups)
        actions: list[Action] = [self.launcher(work, source, got), on_host]
        ours, theirs = least_times(actions)
        for action, result in zip(actions, (got, wanted)):
            ctypes.memset(result, 0, len(result))
            action()
        require_same(work.name, got, wanted, work.tolerance)
        print(f"  {work.name}: {ours * 1e3:.2f} ms against {theirs * 1e3:.2f} ms")
        return ours / theirs

    def alu_loop(self) -> None:
        is_rdna = self.lanes == 32
        path = self.bench.shared / "bench" / "alu_loop.s" if is_rdna else SOURCES / "alu_loop_cdna.s"
        gpu = self.new_gpu(isa="gfx1150" if is_rdna else self.name)
        got, wanted = (buffer_of(bytes(8 * self.lanes)) for _ in range(2))
        module = gpu.load(path)
        host = self.for_host(SOURCES / "alu_loop.c", f"-DLANES={self.lanes}")
        ours, theirs = least_times([lambda: module.launch(got, threads=self.lanes),
                                    lambda: host.alu_loop(wanted, 100000)])
        require_same(path.name, got, wanted)
        gpu.close()
        self.add("ALU loop", "the same loop in C", ours / theirs, at_most=2)

    def kernels(self) -> None:
        ratios = []
        for work in KERNELS:
            ratios.append(self.race(work, make_input(work), getattr(self.host, work.name)))
            self.add(work.name.replace("_", " "), "the same source on the host", ratios[-1], at_most=10)
        self.add("geometric mean of those nine", "", statistics.geometric_mean(ratios), at_most=3)

    def opcodes(self) -> None:
        ratios = [kernel / loop for _, kernel, loop in bench_kernels.time_opcodes(self.bench, self.isa, self.lanes)]
        self.add("20 opcode kernels, geometric mean", "masked C loops", statistics.geometric_mean(ratios), 1.25)

    def matrix_unit(self) -> None:
        generator, n = random.Random(2), 256
        source = buffer_of(b"".join(struct.pack("e", generator.uniform(-2, 2)) for _ in range(2 * n * n)))
        rules = self.for_host(SOURCES / "matrix_rules.c", "-fno-vectorize", "-fno-slp-vectorize")
        work = Work("matrix_unit", (n // 16, n // 16), (self.lanes, 1), n, n * n, n * n, True)
        ratio = self.race(work, source, getattr(rules, f"{self.isa}_product"))
        self.add("f16 matrix product, speed-up", "the same rule in scalar C", 1 / ratio, at_least=8)

    def threads(self) -> None:
        work = BY_NAME["n_body"]
        launch = self.launcher(work, make_input(work), buffer_of(bytes(4 * work.writes)))

        def on_two() -> None:
            self.gpu.set(jobs=2)
            launch()
            self.gpu.set(jobs=1)

        two, one = least_times([on_two, launch], time.perf_counter)
        self.add("2 threads, speed-up", "1 thread", one / two, at_least=1.7)

    def hash_command(self, code: Path, groups: int) -> list[str | Path]:
        source, size = self.bench.scratch / "in.bin", 1024 * groups
        source.write_bytes(b"\1" * size)
        arguments = [f"--arg=in:{source}", f"--arg=out:{self.bench.scratch / 'out.bin'}:{size}", "--arg=u32:7"]
        grid = [f"--groups={groups}", "--threads=256"]
        return [self.bench.build / "qcode", "run", code, "--kernel=hash", *grid, *arguments]

    def first_result(self) -> None:
        source, code = self.bench.scratch / "hash.cl", self.bench.scratch / "hash.hsaco"
        kernel = re.search(r"KERNEL\(hash.*?\n}\n", (SOURCES / "kernels.cl").read_text(), re.DOTALL)
        source.write_text((SOURCES / "portable.h").read_text() + (kernel[0] if kernel else ""))
        compiling, cold, warm = [], [], []
        for _ in range(7):
            compiling.append(measure(self.compile_command(source, code)).cpu_seconds)
            shutil.rmtree(self.bench.scratch / "home" / "cache", ignore_errors=True)
            cold.append(self.bench.run(*self.hash_command(code, 1)).cpu_seconds)
            warm.append(self.bench.run(*self.hash_command(code, 1)).cpu_seconds)
        idle = min(self.bench.qcode("--version").cpu_seconds for _ in range(7))
        print(f"  clang {min(compiling) * 1e3:.0f} ms; cold {min(cold) * 1e3:.0f} ms; warm {min(warm) * 1e3:.0f} ms;"
              f" qcode --version {idle * 1e3:.0f} ms")
        self.add("first result, empty cache, speed-up", "clang compiling it", min(compiling) / min(cold), at_least=1)
        self.add("first result, warm cache, speed-up", "clang compiling it", min(compiling) / min(warm), at_least=5)

    def growth(self) -> None:
        sizes = (1 << 12, 10 << 12)
        works = [Work("hash", (groups, 1), (256, 1), 7, 256 * groups, 256 * groups, False) for groups in sizes]
        small, large = least_times([self.launcher(w, make_input(w), buffer_of(bytes(4 * w.writes))) for w in works])
        self.add("ten times the grid: time", "the small grid", large / small, at_most=11)
        # The first run fills the cache. A child starts with its parent's peak, so a small parent goes between.
        _, small, large = (
            int(self.bench.run(sys.executable, "-c", PEAK_OF_CHILD, *self.hash_command(self.code, groups)).output) / 1024
            for groups in (sizes[1], *sizes)
        )
        buffers = 2 * (sizes[1] - sizes[0]) / 1024
        self.add("ten times the grid: memory added", "the buffers added", (large - small) / buffers, at_most=1.05)


def table(rows: dict[str, Row]) -> str:
    lines = [f"| work | baseline | {' | '.join(name for name, _, _ in TARGETS)} |", "|---" * 4 + "|"]
    for what, row in rows.items():
        cells = [f"{value:.2f}x" for value in row.values]
        lines.append(f"| {what} | {row.baseline} | {' | '.join(cells)} |")
    return "\n".join(lines)


def write_docs(rows: dict[str, Row]) -> None:
    page, mark = DOCS / "performance.md", "<!-- measured -->"
    model = re.findall(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    before, _, after = page.read_text().split(mark)
    host = f"On {len(model)} cores of {model[0]}, with a load average of {os.getloadavg()[0]:.1f}"
    page.write_text(f"{before}{mark}\n{host}:\n\n{table(rows)}\n{mark}{after}")
    drawn = {what: row.values for what, row in rows.items() if row.baseline.startswith("the same") and row.at_most}
    title = "Emulated time over native time, on one core (less is better)"
    (DOCS / "performance.svg").write_text(bar_chart(title, [name for name, _, _ in TARGETS], drawn))


def run(bench: Bench) -> None:
    if not all(bench.isa(isa) for isa in ("rdna3.5", "rdna4", "cdna4")):
        return
    os.environ["QCODE_HOME"] = str(bench.scratch / "home")
    rows: dict[str, Row] = {}
    for name, isa, lanes in TARGETS:
        target = Target(bench, rows, name, isa, lanes)
        target.alu_loop()
        target.kernels()
        target.opcodes()
        target.matrix_unit()
        target.threads()
        target.first_result()
        target.growth()
        target.gpu.close()
    if bench.writes_docs:
        write_docs(rows)
