"""Whether `show` and `search` by words feel instant: their processor time as a multiple of release 0.1.0's."""

from frame import MANUALS, Bench

RUNS = 15
COMMANDS = [("show", "v_fma_f32"), ("show", "s_mov_b32"), ("search", "fused", "multiply", "add", "--json")]
WITH_MANUALS = [("show", "ds_read_b32"), ("show", "v_wmma_f32_16x16x16_f16")]


def run(bench: Bench) -> None:
    if not bench.release:
        print("not measured: give release 0.1.0's program with --release")
        return
    imported = [bench.isa(name) for name in MANUALS]
    for command in COMMANDS + (WITH_MANUALS if all(imported) else []):
        whole = (*command, "--limit", "0") if command[0] == "search" else command
        old, new = bench.against_release(*whole, runs=RUNS)
        bench.report(f"{' '.join(command)}: {new * 1000:.0f} ms", new / old, "x", at_most=1)
