"""Small calls through the Python module, against the same ones in C (calls.c)."""

import os
import time
import timeit
from array import array
from collections.abc import Callable

import qcode
from frame import Bench

TEXT = "D0.u32 = S1.u32 << S0[4 : 0]"
EMPTY = """k: s_endpgm
.rodata
.p2align 6
.amdhsa_kernel k
.amdhsa_next_free_vgpr 32
.amdhsa_next_free_sgpr 8
.end_amdhsa_kernel
"""


def run(bench: Bench) -> None:
    if not bench.isa("rdna4"):
        return
    os.environ["QCODE_HOME"] = str(bench.scratch / "home")
    in_c = {name: float(taken) for name, taken in map(str.split, bench.run(bench.program("calls")).output.splitlines())}
    isa = qcode.Isa("core-rdna4")
    fma, shift, mine = isa["v_fma_f32"], isa["v_lshlrev_b32"], isa.parse(TEXT)
    module = qcode.Gpu(isa="rdna4").load("empty.s", EMPTY)
    arrays = [array("f", [0] * 64) for _ in range(3)]
    calls: dict[str, tuple[Callable[[], object], int]] = {
        "eval": (lambda: fma.eval(S0=1.5, S1=2.0, S2=0.25), 200),
        "parse": (lambda: isa.parse(TEXT).tree(), 200),
        "prove": (lambda: qcode.prove(mine, shift), 5),
        "launch": (lambda: module.launch(threads=32), 200),
        "launch_arrays": (lambda: module.launch(*arrays, threads=32), 200),
        "launch_groups": (lambda: module.launch(groups=4, threads=1024), 50),
    }
    for name, (call, count) in calls.items():
        in_python = min(timeit.repeat(call, timer=time.process_time, repeat=10, number=count)) / count
        bench.report(f"{name} in C", in_c[name] * 1e6, "us")
        bench.report(f"{name} in Python", in_python * 1e6, "us")
