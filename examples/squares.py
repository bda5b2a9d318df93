"""Runs a small kernel on Python's own memory, and then steps through it."""

from array import array

import qcode

SQUARES = """
    s_load_b64 s[2:3], s[0:1], 0
    v_cvt_f32_u32 v1, v0
    v_mul_f32 v1, v1, v1
    v_lshlrev_b32 v0, 2, v0
    s_waitcnt lgkmcnt(0)
    global_store_b32 v0, v1, s[2:3]
    s_endpgm
"""


def main() -> None:
    squares = array("f", [0] * 8)  # or numpy.zeros(8, numpy.float32)
    with qcode.Gpu(isa="gfx1100") as gpu:
        module = gpu.load("squares.s", SQUARES)
        module.launch(squares, threads=8)
        print(squares.tolist())

        stepper = module.stepper(squares, threads=8)
        while stepper.step():
            print(f"v1 in lane 3 is {stepper.read('v1', 3):#010x}")


if __name__ == "__main__":
    main()
