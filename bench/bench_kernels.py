"""Twenty common vector opcodes from `qcode build --cpu native`, against plain masked C loops."""

import re
import statistics

from frame import HERE, Bench

SOURCE = HERE / "kernels" / "kernels.c"


def run(bench: Bench) -> None:
    folder = bench.scratch / "kernels"
    opcodes = ",".join(re.findall(r"^ *OPCODE\((V_\w+),", SOURCE.read_text(), re.MULTILINE))
    bench.qcode("build", "core-rdna4", "--cpu", "native", "--op", opcodes, "--name", "measured", "-o", folder)
    for lanes in (32, 64):
        program = folder / f"wave{lanes}"
        flags = ["-O3", "-march=native", "-fno-math-errno", "-fno-trapping-math", f"-DLANES={lanes}", f"-I{folder}"]
        bench.run("cc", *flags, SOURCE, folder / "libmeasured.a", "-lm", "-o", program)
        rows = [line.split() for line in bench.run(program).output.splitlines()]
        ratios = [float(kernel) / float(loop) for _, kernel, loop in rows]
        for (name, kernel, loop), ratio in zip(rows, ratios):
            bench.report(f"wave{lanes} {name}: {kernel} ns against {loop} ns", ratio, "x")
        bench.report(f"wave{lanes}: geometric mean", statistics.geometric_mean(ratios), "x", at_most=1.25)
