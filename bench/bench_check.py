"""What `--check` costs, on the kernels of the emulator's table. None of them has a bug, so a report is a failure."""

import fnmatch
import statistics
import sys
from collections.abc import Callable
from functools import partial

import rows_host
import rows_triton
from column import SOURCES, Absent, Action, Column, buffer_of
from frame import Bench
from qcode import Gpu

MOST_SLOWDOWN = 8

Launcher = Callable[[Column, Gpu], Action]


def compiled_kernel(work: rows_host.Work, column: Column, gpu: Gpu) -> Action:
    module = gpu.load(column.for_gpu(SOURCES / work.file))
    return rows_host.launcher(module, work, rows_host.make_input(work), buffer_of(bytes(4 * work.writes)))


def triton_kernel(name: str, column: Column, gpu: Gpu) -> Action:
    return rows_triton.launcher(column, gpu, name, "buffer", rows_triton.KERNELS[name][2]())


LAUNCHERS: dict[str, Launcher] = {name: partial(compiled_kernel, work) for name, work in rows_host.BY_NAME.items()}
LAUNCHERS |= {name: partial(triton_kernel, name) for name in rows_triton.KERNELS}


def times_of(column: Column, launcher: Launcher) -> list[float]:
    """With the checks, and without them."""
    with column.new_gpu() as checked, column.new_gpu() as plain:
        checked.set(check=True)
        launches = [launcher(column, gpu) for gpu in (checked, plain)]
        for gpu, launch in zip((checked, plain), launches):
            column.warm_up(gpu, launch)
        times = column.least_times(launches)
        for bug in checked.bugs():
            sys.exit(bug.message)
    return times


def run(bench: Bench) -> None:
    names = [name for name in LAUNCHERS if any(fnmatch.fnmatchcase(name, rows) for rows in bench.choice.rows)]
    for target in bench.choice.targets:
        column, ratios = Column(bench, target, "avx512"), []  # which is the host's own CPU
        for name in names:
            try:
                checked, plain = times_of(column, LAUNCHERS[name])
            except Absent as absent:
                print(f"  {name}: skipped, for want of {absent}", flush=True)
                continue
            ratios.append(checked / plain)
            bench.report(f"  {name}: {checked * 1e3:.4g} ms against {plain * 1e3:.4g} ms", ratios[-1], "x")
        if ratios:
            bench.report(f"{target}, geometric mean", statistics.geometric_mean(ratios), "x", MOST_SLOWDOWN)
