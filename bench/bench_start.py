"""How much sooner a light command is done than in release 0.1.0, which mapped LLVM and Z3 for every command."""

from frame import Bench


def run(bench: Bench) -> None:
    if not bench.release:
        print("not measured: give release 0.1.0's program with --release")
        return
    text = bench.scratch / "start.qc"
    text.write_text("D0.u32 = S0.u32 + S1.u32\n")
    for command in ("--version",), ("fmt", str(text)):
        old, new = bench.against_release(*command)
        bench.report(f"{command[0]}: {new * 1000:.1f} ms against {old * 1000:.1f} ms", old / new, "x", at_least=4)
    # This one starts in qcode and goes on in qcode-full, so it shows what the second start costs.
    old, new = bench.against_release("eval", text, "S0=1")
    bench.report(f"eval: {new * 1000:.1f} ms against {old * 1000:.1f} ms", old / new, "x")
