"""How many generated functions the validator decides, how fast, and whether it ever calls wrong code correct."""

import os
import statistics

from frame import Bench
from hunt import Hunt, target_of
from ir_mutants import Mutation
from ir_tools import Tools, llvm_bin_of

FUNCTIONS, MUTANTS, SECONDS = 1400, 1000, 1.0


def run(bench: Bench) -> None:
    environment = {**os.environ, "QCODE_HOME": str(bench.scratch / "home")}
    tools = Tools(bench.build / "qcode", llvm_bin_of(bench.build), bench.scratch, environment)
    hunt = Hunt(tools, SECONDS)
    bench.report("generated functions that llc compiles", len(list(hunt.run(0, FUNCTIONS))), "")
    bench.report(f"  decided within {SECONDS:g} s", hunt.percent_decided, "%", at_least=90)
    bench.report("  median processor time", 1000 * statistics.median(hunt.times), "ms", at_most=1000)
    bench.report("  miscompiled", hunt.verdicts["miscompiled"], "")
    bench.report("  samples of correct ones that were run on the host", hunt.samples, "")
    mutation, seed = Mutation(hunt), 0
    while mutation.verdicts.total() < MUTANTS:
        mutation.round(seed, target_of(seed))
        seed += 1
    bench.report("mutants of correct code", mutation.verdicts.total(), "")
    for verdict, count in mutation.verdicts.most_common():
        bench.report(f"  called {verdict}", count, "")
    for line in hunt.disagreements:
        print(line)
    bench.report("called correct, but told from the host", len(hunt.disagreements), "", at_most=0)
