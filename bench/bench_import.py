"""Importing a PDF, and parsing, typing and printing its pseudocode, against `pdftotext -layout`."""

from frame import Bench

RUNS = 5


def run(bench: Bench) -> None:
    manual = bench.manual("rdna3.5")
    if not manual:
        return
    baseline = min(bench.run("pdftotext", "-q", "-layout", manual, bench.scratch / "layout.txt").seconds for _ in range(RUNS))
    imports = [bench.qcode("import", manual) for _ in range(RUNS)]
    bench.report("pdftotext -layout", baseline, "s")
    bench.report("import, over that", min(cost.seconds for cost in imports) / baseline, "x", at_most=0.5)
    bench.report("  its memory", max(cost.megabytes for cost in imports), "MB", at_most=100)
    check = min(bench.qcode("check", "rdna3.5", "--json").seconds for _ in range(RUNS))
    bench.report("check (start, parse, print, parse again, type), over that", check / baseline, "x", at_most=0.1)
