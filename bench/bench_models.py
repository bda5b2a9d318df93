"""A core model against its manual: the time to start a command, and that of the emulator's nine small kernels."""

import statistics

import rows_host
from column import TARGETS, Absent, Column
from frame import Bench
from qcode import Gpu

STARTS = 25
NOISE = 1.1  # two runs of the same thing differ by about this much


class ModelColumn(Column):
    def new_gpu(self, isa: str | None = None) -> Gpu:
        return Gpu(jobs="1", cpu=self.cpu, isa=f"core-{isa or self.isa}")


def compare_starts(bench: Bench, isa: str) -> None:
    code = bench.scratch / "empty.s"
    code.write_text("s_endpgm\n")
    for command in "eval {}:V_ADD_F32 --engine interp", f"run {code} --isa {{}} --groups 1 --threads 1":
        costs = [[bench.qcode(*command.format(name).split()).cpu_seconds for name in (isa, f"core-{isa}")]
                 for _ in range(STARTS)]
        manual, model = (min(side) for side in zip(*costs))
        what = f"  {command.split()[0]}: {model * 1e3:.1f} ms against {manual * 1e3:.1f} ms"
        bench.report(what, model / manual, "x", at_most=NOISE)


def compare_kernels(bench: Bench, target: str) -> None:
    ratios = []
    for row in rows_host.NINE:
        try:
            manual, model = (row.measure(kind(bench, target, "avx2"))[0] for kind in (Column, ModelColumn))
        except Absent as absent:
            print(f"  {row.name}: skipped, for want of {absent}")
            continue
        ratios.append(model / manual)
        bench.report(f"  {row.name}: {model * 1e3:.4g} ms against {manual * 1e3:.4g} ms", ratios[-1], "x")
    if ratios:
        bench.report("  geometric mean", statistics.geometric_mean(ratios), "x", at_most=NOISE)


def run(bench: Bench) -> None:
    for target in bench.choice.targets:
        isa = TARGETS[target][0]
        if bench.isa(isa):
            print(f"core-{isa} against {isa}", flush=True)
            compare_starts(bench, isa)
            compare_kernels(bench, target)
