"""Twenty common vector opcodes from `qcode build --cpu native`, against vector C loops that blend."""

import re
import statistics

from frame import HERE, Bench

SOURCE = HERE / "kernels" / "kernels.c"
# What CDNA calls the opcodes that kernels.c names as RDNA4 does.
CDNA_NAMES = {"V_ADD_NC_U32": "V_ADD_U32", "V_SUB_NC_U32": "V_SUB_U32", "V_MAX_NUM_F32": "V_MAX_F32"}


def time_opcodes(bench: Bench, isa: str, lanes: int, cpu: str = "native") -> list[tuple[str, float, float]]:
    """Each opcode's name, and the nanoseconds of its kernel and of its loop."""
    folder, text = bench.scratch / f"kernels-{isa}-{lanes}-{cpu}", SOURCE.read_text()
    for name, other in CDNA_NAMES.items() if "cdna" in isa else ():
        text = text.replace(name, other)
    opcodes = ",".join(re.findall(r"^ *OPCODE\((V_\w+),", text, re.MULTILINE))
    bench.qcode("build", isa, "--cpu", cpu, "--op", opcodes, "--name", "measured", "-o", folder)
    source, program = folder / SOURCE.name, folder / "program"
    source.write_text(text)
    flags = ["-O3", f"-march={cpu}", "-mprefer-vector-width=512", f"-DLANES={lanes}", f"-I{folder}"]
    bench.run(bench.clang(), *flags, source, folder / "libmeasured.a", "-lm", "-o", program)
    rows = [line.split() for line in bench.run(program).output.splitlines()]
    return [(name, float(kernel), float(loop)) for name, kernel, loop in rows]


def run(bench: Bench) -> None:
    for lanes in (32, 64):
        rows = time_opcodes(bench, "core-rdna4", lanes)
        for name, kernel, loop in rows:
            bench.report(f"wave{lanes} {name}: {kernel} ns against {loop} ns", kernel / loop, "x")
        mean = statistics.geometric_mean(kernel / loop for _, kernel, loop in rows)
        bench.report(f"wave{lanes}: geometric mean", mean, "x", at_most=1.25)
