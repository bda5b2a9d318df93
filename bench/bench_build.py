"""The time and memory that `qcode build` takes for a whole ISA in two workers."""

from frame import Bench

JOBS = 2


def run(bench: Bench) -> None:
    for name in ("rdna4", "cdna4"):
        isa = bench.isa(name) or f"core-{name}"
        cost = bench.qcode("build", isa, "-o", bench.scratch / "whole", "-j", str(JOBS))
        print(cost.output.splitlines()[0])
        bench.report(f"{isa}: time", cost.seconds, "s", at_most=60)
        bench.report(f"{isa}: processor time", cost.cpu_seconds, "s")
        bench.report(f"{isa}: memory, as the largest process times {JOBS + 1}", cost.megabytes * (JOBS + 1), "MB", 2048)
