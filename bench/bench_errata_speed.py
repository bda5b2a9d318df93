"""A cold `qcode errata` of a whole manual, with the other three imported, against release 0.1.0 if it is given."""

from frame import MANUALS, Bench

TARGETS = {"rdna4": 2.5}


def run(bench: Bench) -> None:
    if not all(bench.isa(isa) for isa in MANUALS):
        return
    for isa in ("rdna4", "cdna4"):
        arguments = ("errata", isa, "--json", "--no-cache")
        new = bench.qcode(*arguments, statuses=(1,))
        bench.report(f"errata {isa}, by the clock", new.seconds, "s")
        bench.report("  processor time", new.cpu_seconds, "s")
        if bench.release:
            old = bench.run(bench.release, *arguments, statuses=(1,))
            bench.report("  the release's over that", old.cpu_seconds / new.cpu_seconds, "x", at_least=TARGETS.get(isa))
