"""What the cards' bits cost: each transcendental kernel against that of --release, or else its printed reading."""

from pathlib import Path

from frame import HERE, Bench

FUNCTIONS = ("RCP", "RSQ", "SQRT", "EXP", "LOG", "SIN", "COS")
OPCODES = [f"V_{name}_F{width}" for width in (16, 32, 64) for name in FUNCTIONS[:3 if width == 64 else None]]
CPUS = {"avx2": "x86-64-v3", "avx512": "x86-64-v4"}


def run(bench: Bench) -> None:
    isa = bench.isa("rdna4")
    for name, cpu in CPUS.items() if isa else ():
        if name not in bench.choice.cpus or name not in Path("/proc/cpuinfo").read_text():
            continue
        folder = bench.scratch / f"transcendentals-{name}"
        build = ["build", str(isa), "--cpu", cpu, "--op", ",".join(OPCODES)]
        bench.qcode(*build, "--name", "now", "-o", folder / "now")
        baseline = [str(bench.release), *build] if bench.release else [str(bench.build / "qcode"), *build, "--printed"]
        bench.run(*baseline, "--name", "before", "-o", folder / "before")
        bench.run("cc", "-O2", f"-I{folder}/now", f"-I{folder}/before", HERE / "kernels" / "transcendentals.c",
                  folder / "now" / "libnow.a", folder / "before" / "libbefore.a", "-lm", "-o", folder / "program")
        for line in bench.run(folder / "program", *OPCODES).output.splitlines():
            opcode, now, before = line.split()
            bench.report(f"{name} {opcode}: {now} ns against {before} ns", float(now) / float(before), "x", at_most=1.5)
