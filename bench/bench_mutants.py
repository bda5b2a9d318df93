"""Whether the prover ever calls a mutant equivalent that an input tells from its original."""

import os
from collections import Counter

from frame import Bench
from mutants import Mutation, misspellings, other_callees, replacements


def run(bench: Bench) -> None:
    home = bench.scratch / "home"
    mutation = Mutation(bench.build / "qcode", bench.scratch, {**os.environ, "QCODE_HOME": str(home)})
    verdicts: Counter[str] = Counter()
    false_proofs: list[str] = []
    for seed, name in enumerate(("rdna4", "cdna4", "rdna3")):
        if not bench.isa(name):
            return
        text = (home / "isa" / f"{name}.isa").read_text()
        for mutator, share in ((replacements, 0.8), (misspellings, 0.05), (other_callees(text), 1)):
            counts, wrong = mutation.round(text, seed, share, mutator)
            verdicts += counts
            false_proofs += [f"{name}:{op}" for op in sorted(wrong)]
    bench.report("mutants", verdicts.total(), "", at_least=2000)
    for verdict, count in verdicts.most_common():
        bench.report(f"  called {verdict}", count, "")
    bench.report(f"called equivalent, but told apart {' '.join(false_proofs)}", len(false_proofs), "", at_most=0)
