"""The emulator against the same work on the host. docs/performance.md gives the method, and rows_*.py the rows."""

import fnmatch
import multiprocessing
import os
import re
import statistics
import sys
from collections.abc import Iterable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from unittest import mock

import rows_host
import rows_triton
import rows_waiting
from chart import bar_chart
from column import CPUS, TARGETS, Absent, Column, Row
from frame import HERE, Bench

ROWS = [*rows_host.COMPUTING, *rows_host.NINE, *rows_host.FIVE, *rows_triton.ROWS, *rows_waiting.ROWS,
        *rows_host.OTHERS]
GROUPS = {"nine": rows_host.NINE, "five": rows_host.FIVE, "triton": rows_triton.ROWS, "waiting": rows_waiting.ROWS}
MEAN_OF_NINE = 1.75
# NumPy and OpenBLAS choose their vector width when they are loaded. OpenBLAS takes AVX2 on a CPU that it does not
# know, and NumPy ignores the names that its version lacks.
WIDE_FEATURES = "X86_V4 AVX512F AVX512CD AVX512_SKX AVX512_CLX AVX512_CNL AVX512_ICL AVX512_SPR"
SETTINGS = {
    "avx2": {"OPENBLAS_CORETYPE": "Haswell", "NPY_DISABLE_CPU_FEATURES": WIDE_FEATURES},
    "avx512": {"OPENBLAS_CORETYPE": "SkylakeX"},
}

Figures = dict[str, float]  # by the row's name
Table = dict[str, Figures]  # by the column's heading


def chosen_rows(patterns: Iterable[str]) -> list[Row]:
    chosen: list[Row] = []
    for pattern in patterns:
        found = GROUPS.get(pattern) or [row for row in ROWS if fnmatch.fnmatchcase(row.name, pattern)]
        if not found:
            sys.exit(f"there is no row '{pattern}'; the choices are {', '.join([*GROUPS, *(r.name for r in ROWS)])}")
        chosen += found
    return [row for row in ROWS if row in chosen]


def measure_column(bench: Bench, target: str, cpu: str) -> tuple[Figures, int]:
    """Also returns how many targets have been missed."""
    column, figures = Column(bench, target, cpu), {}
    print(f"{target} on {column.width}", flush=True)
    for row in chosen_rows(bench.choice.rows):
        try:
            times = row.measure(column)
        except Absent as absent:
            print(f"  {row.name}: skipped, for want of {absent}", flush=True)
            continue
        figures[row.name] = row.figure(times)
        detail = "" if row.name == "growth-memory" else f": {times[0] * 1e3:.4g} ms against {times[1] * 1e3:.4g} ms"
        bench.report(f"  {row.name}{detail}", figures[row.name], "x", row.at_most, row.at_least)
    if all(row.name in figures for row in rows_host.NINE):
        figures["nine"] = statistics.geometric_mean(figures[row.name] for row in rows_host.NINE)
        bench.report("  geometric mean of the nine", figures["nine"], "x", MEAN_OF_NINE)
    return figures, bench.missed


def markdown(table: Table) -> str:
    def line(name: str, work: str, baseline: str) -> list[str]:
        cells = [f"{figures[name]:.2f}x" if name in figures else "" for figures in table.values()]
        return [f"| {work} | {baseline} | {' | '.join(cells)} |"] if any(cells) else []

    lines = [f"| work | baseline | {' | '.join(table)} |", "|---" * (2 + len(table)) + "|"]
    for row in ROWS:
        lines += line(row.name, row.work, row.baseline)
        if row is rows_host.NINE[-1]:
            lines += line("nine", "geometric mean of those nine", "")
    return "\n".join(lines)


def headline(table: Table) -> str:
    def spread(rows: Iterable[Row]) -> str:
        values = [figures[row.name] for row in rows if row.is_kernel for figures in table.values()]
        mean = statistics.geometric_mean(values)
        return f"{min(values):.1f} to {max(values):.1f} times as long (geometric mean {mean:.1f})"

    compiled = spread(row for row in ROWS if row not in rows_triton.ROWS)
    return (f"Once it has compiled a kernel, the emulator takes {compiled} as the same source on the host.\n"
            f"Triton's kernels take {spread(rows_triton.ROWS)} as NumPy. Both ranges cover AVX2 and AVX-512.")


def replace_marked(page: Path, text: str) -> None:
    mark = "<!-- measured -->"
    before, _, after = page.read_text().split(mark)
    page.write_text(f"{before}{mark}\n{text}\n{mark}{after}")


def write_docs(table: Table) -> None:
    if any(row.name not in figures for row in ROWS for figures in table.values()):
        sys.exit("--write-docs needs every row")
    model = re.findall(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    host = f"On {len(model)} cores of {model[0]}, with a load average of {os.getloadavg()[0]:.1f}"
    replace_marked(HERE.parent / "docs" / "performance.md", f"{host}:\n\n{markdown(table)}")
    replace_marked(HERE.parent / "README.md", headline(table))
    drawn = {row.name: [figures[row.name] for figures in table.values()] for row in ROWS if row.is_kernel}
    title = "Emulated time over the baseline's, on one core (less is better)"
    (HERE.parent / "docs" / "performance.svg").write_text(bar_chart(title, list(table), drawn))


def run(bench: Bench) -> None:
    chosen_rows(bench.choice.rows)
    for given, known in ((bench.choice.targets, list(TARGETS)), (bench.choice.cpus, list(CPUS))):
        if not set(given) <= set(known):
            sys.exit(f"the choices are {', '.join(known)}, not {','.join(given)}")
    table: Table = {}
    for cpu in bench.choice.cpus:
        if cpu == "avx512" and "avx512vl" not in Path("/proc/cpuinfo").read_text():
            print("this CPU has no AVX-512")
            continue
        with mock.patch.dict(os.environ, SETTINGS[cpu], OPENBLAS_NUM_THREADS="1"):
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
                for target in bench.choice.targets:
                    figures, bench.missed = process.submit(measure_column, bench, target, cpu).result()
                    table[f"{target}, {CPUS[cpu][1].partition(',')[0]}"] = figures
    print(f"\n{markdown(table)}")
    if bench.writes_docs:
        write_docs(table)
