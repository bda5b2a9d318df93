"""`qcode build` of a whole ISA in two workers: its time and memory, and with --release, how much sooner it ends than
that release's and how long its handlers take beside that release's."""

import statistics
from collections import defaultdict
from pathlib import Path

from frame import HERE, Bench, Cost

JOBS = 2
KINDS = {"S": "scalar", "VOP": "vector ALU", "VINTERP": "vector ALU"}


def build(bench: Bench, program: Path, isa: str, folder: Path) -> Cost:
    return bench.run(program, "build", isa, "--name", "measured", "-o", folder, "-j", str(JOBS))


def time_handlers(bench: Bench, folder: Path) -> dict[tuple[str, ...], float]:
    """The nanoseconds for each opcode, format, wave size and way."""
    source, program = HERE / "kernels" / "handlers.c", folder / "handlers"
    bench.run(bench.clang(), "-O2", f"-I{folder}", source, folder / "libmeasured.a", "-lm", "-o", program)
    rows = [line.split() for line in bench.run(program).output.splitlines()]
    return {tuple(row[:-1]): float(row[-1]) for row in rows}


def compare_handlers(bench: Bench, old_folder: Path, new_folder: Path) -> None:
    old, new = time_handlers(bench, old_folder), time_handlers(bench, new_folder)
    ratios = defaultdict(list)
    for key in sorted(old.keys() & new.keys()):
        _, encoding, _, way = key
        kind = next((kind for start, kind in KINDS.items() if encoding.startswith(start)), "memory")
        ratios[f"{kind}, {way}"].append(new[key] / old[key])
    for what, some in sorted(ratios.items()):
        bench.report(f"  {len(some)} handlers, {what}: geometric mean", statistics.geometric_mean(some), "x")
    every = [ratio for some in ratios.values() for ratio in some]
    bench.report("  all handlers' time, over the release's", statistics.geometric_mean(every), "x", at_most=1)


def run(bench: Bench) -> None:
    for name in ("rdna4", "cdna4"):
        isa = bench.isa(name) or f"core-{name}"
        cost = build(bench, bench.build / "qcode", isa, bench.scratch / "whole")
        print(cost.output.splitlines()[0])
        bench.report(f"{isa}: time", cost.seconds, "s", at_most=60)
        bench.report(f"{isa}: processor time", cost.cpu_seconds, "s")
        bench.report(f"{isa}: memory, as the largest process times {JOBS + 1}", cost.megabytes * (JOBS + 1), "MB", 2048)
        if bench.release and isa == "rdna4":
            old = build(bench, bench.release, isa, bench.scratch / "release")
            gain = old.cpu_seconds / cost.cpu_seconds
            bench.report("  the release's processor time, over that", gain, "x", at_least=2.5)
            compare_handlers(bench, bench.scratch / "release", bench.scratch / "whole")
