"""A cold diff of each pair of manuals: its time, against release 0.1.0's, and how well its causes explain it."""

import collections
import itertools
import json
from typing import Any

from frame import ALL_MANUALS, Bench

Record = dict[str, Any]


def records_of(output: str) -> list[Record]:
    return [json.loads(line) for line in output.splitlines()]


def report_coverage(bench: Bench, records: list[Record]) -> None:
    """A pair is covered if all its causes are among the eight. Its own pseudocode is no cause that it shares."""
    changed = [r for r in records if r.get("corrected", r["verdict"]) == "different"]
    counts = collections.Counter(cause for r in changed for cause in r["causes"] if cause != "text")
    eight = {cause for cause, _ in counts.most_common(8)}
    covered = sum(r["causes_complete"] and eight.issuperset(r["causes"]) for r in changed)
    bench.report("  changes of behaviour that eight causes cover", 100 * covered / len(changed), "%", at_least=85)


def measure_pair(bench: Bench, older: str, newer: str) -> None:
    arguments = "diff", older, newer, "--json", "--no-cache"
    cold = bench.qcode(*arguments, statuses=(1,))
    bench.report(f"{older} against {newer}, cold", cold.cpu_seconds, "s", at_most=20)
    bench.report("  by the clock", cold.seconds, "s")
    bench.report("  largest process", cold.megabytes, "MB", at_most=1000 / 3)
    # That release has no rules for CDNA3.
    if bench.release and "cdna3" not in arguments:
        old = bench.run(bench.release, *arguments, statuses=(1,))
        bench.report("  release 0.1.0, over that", old.cpu_seconds / cold.cpu_seconds, "x", at_least=2.5)
    records = records_of(cold.output)
    differences = [r for r in records if "different" in (r["verdict"], r.get("corrected"))]
    complete = sum(r["causes_complete"] for r in differences)
    bench.report(f"  of {len(differences)} differences, with all their causes", 100 * complete / len(differences), "%", at_least=95)
    if (older, newer) == ("rdna4", "cdna4"):
        report_coverage(bench, records)


def run(bench: Bench) -> None:
    if all(bench.isa(isa) for isa in ALL_MANUALS):
        for older, newer in itertools.combinations(ALL_MANUALS, 2):
            measure_pair(bench, older, newer)
