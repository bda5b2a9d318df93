"""Every kernel's cost, as a multiple of V_AND_B32's. The whole lists go to cost-ISA.txt in the build folder.

A kernel that fell back to scalar code or to library calls stands out by its cost for each operation of its program.
"""

from frame import Bench

SHOWN = 8


def run(bench: Bench) -> None:
    for name in ("rdna4", "cdna4"):
        isa = bench.isa(name) or f"core-{name}"
        lines = [line.split() for line in bench.run(bench.program("cost"), isa).output.splitlines()]
        baseline = next(float(line[1]) for line in lines if line[0] == "V_AND_B32")
        rows = [(float(time) / baseline, op, int(size), int(accesses)) for op, time, size, accesses in lines]
        table = "".join(f"{op:<36} {cost:9.1f}x {size:7} operations\n" for cost, op, size, _ in sorted(rows, reverse=True))
        (bench.build / f"cost-{isa}.txt").write_text(table)
        bench.report(f"{isa}: median of {len(rows)} kernels, over V_AND_B32 ({baseline:.1f} ns)", sorted(rows)[len(rows) // 2][0], "x")
        dearest = sorted(((cost / size, op, cost) for cost, op, size, accesses in rows if size and not accesses), reverse=True)
        for each, op, cost in dearest[:SHOWN]:
            bench.report(f"  {op}, {cost:.1f}x in all; for each operation", each, "x", at_most=1)
