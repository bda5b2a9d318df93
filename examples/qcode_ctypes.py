"""qcode's C API from Python. Run it as: python3 qcode_ctypes.py path/to/libqcode.so

The first half mirrors include/qcode/qcode.h, and can be imported or copied. The second runs a small kernel on
Python's own memory, and then steps through it.
"""

import ctypes
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from ctypes import POINTER, Structure, byref, c_char_p, c_float, c_int, c_int32, c_uint32, c_uint64, c_void_p
from typing import Any

OK, REFUSED, FAULTED, ENDED, CANCELLED = range(5)
Sizes = c_uint32 * 3


class Argument(Structure):
    _fields_ = [("value", c_void_p), ("size", c_uint64)]


class Registers(Structure):
    _fields_ = [("user_sgprs", POINTER(c_uint32)), ("user_sgpr_count", c_uint32), ("system_sgprs", c_uint32),
                ("mode", c_uint32)]


class Launch(Structure):
    _fields_ = [("kernel", c_char_p), ("groups", Sizes), ("threads", Sizes), ("lds_size", c_uint32),
                ("stack_size", c_uint32), ("arguments", POINTER(Argument)), ("argument_count", c_uint64),
                ("kernarg_address", c_uint64), ("registers", POINTER(Registers))]


class Fault(Structure):
    _fields_ = [("kind", c_char_p), ("kernel", c_char_p), ("instruction", c_char_p), ("message", c_char_p),
                ("offset", c_uint64), ("address", c_uint64), ("group", Sizes), ("wave", c_uint32), ("lane", c_int32)]


FUNCTIONS: dict[str, tuple[Any, ...]] = {  # the result, then the parameters
    "qc_gpu_new": (c_void_p,),
    "qc_gpu_free": (None, c_void_p),
    "qc_gpu_error": (c_char_p, c_void_p),
    "qc_gpu_fault": (POINTER(Fault), c_void_p),
    "qc_gpu_set": (c_int, c_void_p, c_char_p, c_char_p),
    "qc_gpu_cancel": (None, c_void_p),
    "qc_gpu_map": (c_int, c_void_p, c_void_p, c_uint64, c_int),
    "qc_gpu_map_at": (c_int, c_void_p, c_uint64, c_void_p, c_uint64, c_int),
    "qc_gpu_unmap": (c_int, c_void_p, c_uint64),
    "qc_module_load": (c_void_p, c_void_p, c_char_p, c_void_p, c_uint64),
    "qc_module_load_raw": (c_void_p, c_void_p, c_char_p, c_void_p, c_uint64),
    "qc_module_free": (None, c_void_p),
    "qc_module_launch": (c_int, c_void_p, POINTER(Launch)),
    "qc_stepper_new": (c_void_p, c_void_p, POINTER(Launch), Sizes, c_uint32),
    "qc_stepper_free": (None, c_void_p),
    "qc_stepper_step": (c_int, c_void_p),
    "qc_stepper_wave": (c_void_p, c_void_p),
    "qc_stepper_read": (c_int, c_void_p, c_char_p, c_uint32, POINTER(c_uint64)),
}


class Gpu:
    """A qc_gpu whose failures are exceptions. `api` has the C functions and `handle` the pointer."""

    def __init__(self, library: str, **options: str) -> None:
        self.api = ctypes.CDLL(library)
        for name, (result, *parameters) in FUNCTIONS.items():
            function = getattr(self.api, name)
            function.restype, function.argtypes = result, parameters
        self.handle = self.api.qc_gpu_new()
        if not self.handle:
            raise MemoryError
        for name, value in options.items():
            self.check(self.api.qc_gpu_set(self.handle, name.replace("_", "-").encode(), value.encode()) == OK)

    def close(self) -> None:
        self.api.qc_gpu_free(self.handle)

    def interruptibly(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """Python handles Ctrl-C only between C calls, so the call runs on another thread while this one waits."""
        with ThreadPoolExecutor(1) as thread:
            call = thread.submit(function, *arguments)
            try:
                while not wait([call], 0.1).done:  # a signal that goes to another thread does not end a wait
                    pass
                return call.result()
            finally:
                while not call.done():  # a cancel that comes before the launch has started does nothing
                    with suppress(KeyboardInterrupt):
                        self.api.qc_gpu_cancel(self.handle)
                        wait([call], 0.01)

    def check(self, good: Any) -> Any:
        if not good:
            raise RuntimeError(self.api.qc_gpu_error(self.handle).decode(errors="replace"))
        return good

    def map(self, buffer: Any) -> c_uint64:
        """Lets kernels use a ctypes array, which must outlive the mapping. Returns its address."""
        self.check(self.api.qc_gpu_map(self.handle, buffer, ctypes.sizeof(buffer), 1) == OK)
        return c_uint64(ctypes.addressof(buffer))

    def unmap(self, address: c_uint64) -> None:
        self.check(self.api.qc_gpu_unmap(self.handle, address) == OK)

    def load(self, name: str, code: bytes) -> int:
        return int(self.check(self.api.qc_module_load(self.handle, name.encode(), code, len(code))))

    def run(self, module: int, launch: Launch) -> None:
        self.check(self.interruptibly(self.api.qc_module_launch, module, launch) == OK)


def make_launch(kernel: str | None, groups: Sequence[int], threads: Sequence[int], values: Sequence[Any]) -> Launch:
    """Each value is a ctypes scalar or structure."""
    arguments = [Argument(ctypes.cast(ctypes.pointer(value), c_void_p), ctypes.sizeof(value)) for value in values]
    launch = Launch(kernel.encode() if kernel else None, Sizes(*[*groups, 1, 1][:3]), Sizes(*[*threads, 1, 1][:3]),
                    arguments=(Argument * len(values))(*arguments), argument_count=len(values))
    launch.values = values  # keeps them alive
    return launch


SQUARES = b"""
    s_load_b64 s[2:3], s[0:1], 0
    v_cvt_f32_u32 v1, v0
    v_mul_f32 v1, v1, v1
    v_lshlrev_b32 v0, 2, v0
    s_waitcnt lgkmcnt(0)
    global_store_b32 v0, v1, s[2:3]
    s_endpgm
"""


def main(library: str) -> None:
    gpu = Gpu(library, isa="rdna3")
    squares = (c_float * 8)()
    module = gpu.load("squares.s", SQUARES)
    launch = make_launch(None, [1], [8], [gpu.map(squares)])
    gpu.run(module, launch)
    print(list(squares))

    stepper = gpu.check(gpu.api.qc_stepper_new(module, launch, Sizes(0, 0, 0), 0))
    value = c_uint64()
    while gpu.api.qc_stepper_step(stepper) == OK:
        gpu.api.qc_stepper_read(stepper, b"v1", 3, byref(value))
        print(f"v1 in lane 3 is {value.value:#010x}")
    gpu.api.qc_stepper_free(stepper)
    gpu.close()


if __name__ == "__main__":
    main(sys.argv[1])
