"""A cold diff of two whole manuals, against leaving every question to the solver."""

import json

from frame import Bench


def run(bench: Bench) -> None:
    for older, newer in (("rdna3", "rdna3.5"), ("rdna3.5", "rdna4"), ("rdna3.5", "cdna4")):
        if not bench.isa(older) or not bench.isa(newer):
            return
        cold = bench.qcode("diff", older, newer, "--json", "--no-cache", statuses=(1,))
        bench.report(f"{older} against {newer}, cold", cold.seconds, "s", at_most=20)
        bench.report("  largest process", cold.megabytes, "MB", at_most=1000 / 3)
        if newer != "rdna4":
            continue
        alone = bench.qcode("diff", older, newer, "--json", "--no-cache", "--solver-only", statuses=(1,))
        bench.report("  --solver-only, over that", alone.seconds / cold.seconds, "x", at_least=10)
        default, solver = ({(r["a"], r["b"]): r for r in map(json.loads, cost.output.splitlines())} for cost in (cold, alone))
        # A pair that runs out of time as a whole has one "unknown" for both readings.
        both = [
            (default[pair][key], r.get(key, "unknown"))
            for pair, r in solver.items()
            for key in ("verdict", "corrected")
            if key in default.get(pair, ())
        ]
        bench.report("  verdicts that --solver-only leaves unknown", sum(b == "unknown" for _, b in both), "")
        bench.report("  verdicts on which it disagrees", sum(a != b and "unknown" not in (a, b) for a, b in both), "", at_most=0)
