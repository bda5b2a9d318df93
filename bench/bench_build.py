"""`qcode build` of a whole ISA in two workers: its time and memory, and with --release, how much sooner it ends than
that release's and how long its handlers take beside that release's."""

import statistics
from collections import defaultdict
from pathlib import Path

from frame import HERE, Bench, Cost

JOBS = 2
RUNS = 5
SLOWEST_SHOWN = 40
KINDS = {"S": "scalar", "VOP": "vector ALU", "VINTERP": "vector ALU"}


def build(bench: Bench, program: Path, isa: str, folder: Path, cpu: str = "x86-64-v3") -> Cost:
    return bench.run(program, "build", isa, "--name", "measured", "-o", folder, "-j", str(JOBS), "--cpu", cpu)


def time_handlers(bench: Bench, folder: Path) -> dict[tuple[str, ...], float]:
    """The least nanoseconds for each opcode, format, wave size and way."""
    source, program = HERE / "kernels" / "handlers.c", folder / "handlers"
    bench.run(bench.clang(), "-O2", f"-I{folder}", source, folder / "libmeasured.a", "-lm", "-o", program)
    times = defaultdict(list)
    for _ in range(RUNS):
        for line in bench.run(program).output.splitlines():
            *key, nanoseconds = line.split()
            times[tuple(key)].append(float(nanoseconds))
    return {key: min(some) for key, some in times.items()}


def compare_handlers(bench: Bench, old_folder: Path, new_folder: Path) -> None:
    old, new = time_handlers(bench, old_folder), time_handlers(bench, new_folder)
    ratios = defaultdict(list)
    worst: dict[str, float] = defaultdict(float)
    for key in sorted(old.keys() & new.keys()):
        opcode, encoding, _, way = key
        kind = next((kind for start, kind in KINDS.items() if encoding.startswith(start)), "memory")
        ratios[f"{kind}, {way}"].append(new[key] / old[key])
        worst[opcode] = max(worst[opcode], new[key] / old[key])
    for what, some in sorted(ratios.items()):
        bench.report(f"  {len(some)} handlers, {what}: geometric mean", statistics.geometric_mean(some), "x")
    every = [ratio for some in ratios.values() for ratio in some]
    bench.report("  all handlers' time, over the release's", statistics.geometric_mean(every), "x", at_most=1)
    slowest = sorted(worst, key=lambda opcode: -worst[opcode])[:SLOWEST_SHOWN]
    print("  slowest:", ", ".join(f"{opcode} {worst[opcode]:.1f}x" for opcode in slowest))


def compare_native_handlers(bench: Bench, release: Path, isa: str) -> None:
    print(f"{isa}, with --cpu native")
    build(bench, release, isa, bench.scratch / "release", "native")
    build(bench, bench.build / "qcode", isa, bench.scratch / "whole", "native")
    compare_handlers(bench, bench.scratch / "release", bench.scratch / "whole")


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
        if bench.release and isa == name:
            compare_native_handlers(bench, bench.release, isa)
