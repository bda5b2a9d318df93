"""Parses a text, prints its types, proves it equal to an instruction, and runs a kernel that has that instruction.

pipeline.c does the same in C.
"""

import sys
from array import array

import qcode

KERNEL = """
    s_load_b64 s[2:3], s[0:1], 0
    v_lshlrev_b32 v1, v0, 3
    v_lshlrev_b32 v0, 2, v0
    s_waitcnt lgkmcnt(0)
    global_store_b32 v0, v1, s[2:3]
    s_endpgm
"""


def main() -> None:
    isa = qcode.Isa("core-rdna3")
    mine = isa.parse("D0.u32 = S1.u32 << S0[4 : 0]", "mine.qc")
    for node in mine.tree().walk():
        if node.type and node.children:
            print(node.pseudocode(), ":", node.type)
    print(qcode.prove(mine, isa["v_lshlrev_b32"]).verdict)

    out = array("I", [0] * 4)
    qcode.Gpu(isa="gfx1100").load("shifts.s", KERNEL).launch(out, threads=4)
    print(*out)


if __name__ == "__main__":
    try:
        main()
    except qcode.Error as error:
        sys.exit(str(error))
