"""A cold diff of two whole manuals, against leaving every question to the solver."""

import json

from frame import Bench


def run(bench: Bench) -> None:
    if not bench.isa("rdna3.5") or not bench.isa("rdna4"):
        return
    arguments = "diff", "rdna3.5", "rdna4", "--json", "--no-cache"
    cold = bench.qcode(*arguments, statuses=(1,))
    alone = bench.qcode(*arguments, "--solver-only", statuses=(1,))
    bench.report("--solver-only, over the default", alone.seconds / cold.seconds, "x", at_least=10)
    default, solver = ({(r["a"], r["b"]): r for r in map(json.loads, cost.output.splitlines())}
                       for cost in (cold, alone))
    # A pair that runs out of time as a whole has one "unknown" for both readings.
    both = [
        (default[pair][key], r.get(key, "unknown"))
        for pair, r in solver.items()
        for key in ("verdict", "corrected")
        if key in default.get(pair, ())
    ]
    bench.report("  verdicts that it leaves unknown", sum(b == "unknown" for _, b in both), "")
    disagreements = sum(a != b and "unknown" not in (a, b) for a, b in both)
    bench.report("  verdicts on which it disagrees", disagreements, "", at_most=0)
