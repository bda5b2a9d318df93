"""What the emulator's rows share. A column of the table is one GPU, emulated with one width of host vector."""

import ctypes
import os
import shutil
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from frame import HERE, Bench, measure
from qcode import Gpu

SOURCES = HERE / "emulator"
TARGETS = {"gfx1100": ("rdna3", 32), "gfx1150": ("rdna3.5", 32), "gfx1201": ("rdna4", 32), "gfx950": ("cdna4", 64)}
CPUS = {"avx2": ("x86-64-v3", "AVX2, 256 bits"), "avx512": ("native", "AVX-512, 512 bits")}
HOST_FLAGS = ["-O3", "-mprefer-vector-width=512", "-fno-math-errno", "-ffp-contract=off", "-Wno-pass-failed"]
GPU_FLAGS = ["-x", "cl", "-cl-std=CL2.0", "-cl-no-stdinc", "-target", "amdgcn-amd-amdhsa", "-nogpulib", "-O2", "-w"]
WARM_UP_SECONDS = 4

Action = Callable[[], Any]
Times = tuple[float, float]  # qcode's and the baseline's


class Absent(Exception):
    """A row cannot be measured, for want of what the message names."""


class Column:
    def __init__(self, bench: Bench, target: str, cpu: str) -> None:
        self.bench, self.target = bench, target
        self.isa, self.lanes = TARGETS[target]
        self.cpu, self.width = CPUS[cpu]
        self.clang = bench.clang()
        self.clock = time.thread_time if bench.choice.cpu_time else time.perf_counter
        os.environ["QCODE_HOME"] = str(bench.scratch / "home")

    def require_isa(self, isa: str) -> str:
        if not self.bench.isa(isa):
            raise Absent(f"the manual of {isa}")
        return isa

    def shared(self, name: str) -> Path:
        path = self.bench.shared / "bench" / name
        if not path.exists():
            raise Absent(str(path))
        return path

    def new_gpu(self, isa: str | None = None) -> Gpu:
        self.require_isa(isa or self.isa)
        return Gpu(jobs="1", cpu=self.cpu, isa=isa)

    def empty_cache(self) -> None:
        shutil.rmtree(self.bench.scratch / "home" / "cache", ignore_errors=True)

    def compile_command(self, source: Path, output: Path) -> list[str | Path]:
        return [self.clang, *GPU_FLAGS, "-ffp-contract=off", f"-mcpu={self.target}", source, "-o", output]

    def for_gpu(self, source: Path) -> Path:
        code = self.bench.scratch / f"{source.stem}-{self.target}.hsaco"
        if not code.exists():
            measure(self.compile_command(source, code))
        return code

    def for_host(self, source: Path, *flags: str) -> ctypes.CDLL:
        library = self.bench.scratch / f"{source.stem}-{self.cpu}{''.join(flags)}.so"
        if not library.exists():
            measure([self.clang, "-x", "c", *HOST_FLAGS, f"-march={self.cpu}", *flags, "-shared", "-fPIC", source,
                     "-o", library])
        return ctypes.CDLL(str(library))

    def time(self, action: Action) -> float:
        start = self.clock()
        action()
        return self.clock() - start

    def warm_up(self, gpu: Gpu, launch: Action) -> None:
        """Launches until regions run nearly all of one, or for some seconds. It rests while the compiler works."""
        end = time.process_time() + WARM_UP_SECONDS
        while time.process_time() < end:
            before = gpu.statistics()
            launch()
            added = {name: count - before[name] for name, count in gpu.statistics().items()}
            while gpu.statistics()["compiling"]:
                time.sleep(0.01)
            if 10000 * (added["interpreted"] + added["in_handlers"]) < added["in_regions"]:
                return

    def least_times(self, actions: Sequence[Action]) -> list[float]:
        """The actions take turns."""
        rounds, seconds = (3, 0.1) if self.bench.choice.quick else (5, 0.6)
        times: list[list[float]] = [[] for _ in actions]
        while len(times[0]) < rounds or sum(sum(taken) for taken in times) < seconds:
            for action, taken in zip(actions, times):
                taken.append(self.time(action))
        return [min(taken) for taken in times]

    def race(self, gpu: Gpu, launch: Action, baseline: Action) -> Times:
        self.warm_up(gpu, launch)
        ours, theirs = self.least_times([launch, baseline])
        return ours, theirs


@dataclass(frozen=True)
class Row:
    name: str  # for --rows
    work: str
    baseline: str
    measure: Callable[[Column], Times]
    at_most: float | None = None
    at_least: float | None = None  # such a row is a speed-up: the baseline's time over qcode's
    is_kernel: bool = False  # it is the time of a compiled kernel, and so in the chart

    def figure(self, times: Times) -> float:
        return times[1] / times[0] if self.at_least else times[0] / times[1]


def buffer_of(data: bytes) -> Any:
    """It starts a cache line, as a GPU's buffers do."""
    room = ctypes.create_string_buffer(len(data) + 64)
    buffer = (ctypes.c_char * len(data)).from_buffer(room, -ctypes.addressof(room) % 64)
    buffer.raw = data
    return buffer


def require(agree: bool, name: str) -> None:
    if not agree:
        sys.exit(f"{name}: the emulator and the baseline disagree")
