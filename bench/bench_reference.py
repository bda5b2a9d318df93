"""Whether `show` and `search` by words feel instant: their time as a multiple of that of `qcode --version`."""

from frame import MANUALS, Bench

RUNS = 15
COMMANDS = [("show", "v_fma_f32"), ("show", "s_mov_b32"), ("search", "fused", "multiply", "add", "--json")]
WITH_MANUALS = [("show", "ds_read_b32"), ("show", "v_wmma_f32_16x16x16_f16")]


def run(bench: Bench) -> None:
    imported = [bench.isa(name) for name in MANUALS]
    for command in COMMANDS + (WITH_MANUALS if all(imported) else []):
        whole = (*command, "--limit", "0") if command[0] == "search" else command
        pairs = [(bench.qcode("--version").seconds, bench.qcode(*whole).seconds) for _ in range(RUNS)]
        baseline, best = (min(pair[side] for pair in pairs) for side in (0, 1))
        bench.report(f"{' '.join(command)}: {best * 1000:.0f} ms", best / baseline, "x", at_most=5)
