"""Python's numbers and buffers as a kernel's arguments. One that the kernel would read as other numbers is refused."""

import ctypes
import functools
import struct
from typing import Any, NamedTuple

from . import _c


class Address(int):
    """An address in the GPU's memory. As an argument it has 64 bits."""

    def __repr__(self) -> str:
        return f"Address({self:#x})"


class Local(NamedTuple):
    """An argument that points to so many bytes of LDS."""

    size: int


class _BufferInfo(ctypes.Structure):
    """Py_buffer, which is in Python's stable ABI."""

    _fields_ = [("buf", ctypes.c_void_p), ("rest", ctypes.c_void_p * 9)]


_get_buffer = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.py_object, ctypes.POINTER(_BufferInfo), ctypes.c_int)(
    ("PyObject_GetBuffer", ctypes.pythonapi))
_release_buffer = ctypes.PYFUNCTYPE(None, ctypes.POINTER(_BufferInfo))(("PyBuffer_Release", ctypes.pythonapi))


class Buffer:
    """Bytes that stay where they are while the view lives."""

    __slots__ = ("view", "start", "end")

    def __init__(self, view: memoryview, start: int, end: int) -> None:
        self.view, self.start, self.end = view, start, end


def buffer_of(view: memoryview, what: str) -> Buffer:
    if not view.c_contiguous:
        raise ValueError(f"{what} is not contiguous in C's order. NumPy's ascontiguousarray makes a copy that is")
    if view.format == "O":
        raise TypeError(f"{what} holds Python objects, not numbers")
    if view.format[0] in ">!" and view.itemsize > 1:
        raise TypeError(f"{what} is big-endian, and a GPU is not")
    if not view.nbytes:
        return Buffer(view, 0, 0)
    if view.readonly:
        info = _BufferInfo()
        _get_buffer(view, info, 0)
        start = info.buf
        _release_buffer(info)
    else:
        start = ctypes.addressof(ctypes.c_char.from_buffer(view))
    return Buffer(view, start, start + view.nbytes)


class Parameter(NamedTuple):
    """What is known of a kernel's parameter."""

    what: str  # for messages
    kind: str = ""  # as in the metadata, or "" without any
    size: int = 0
    element: str = ""  # such as "f32", or "" if the metadata names no type


def parameters_of(kernel: _c.qc_kernel_summary) -> list[Parameter]:
    parameters = []
    for number, found in enumerate(kernel.parameters[:kernel.parameter_count], 1):
        what = f"argument {number} of '{_c.decode(kernel.name)}'"
        if found.type_name:
            what += f" ({_c.decode(found.type_name)})"
        element = f"{found.element_kind.decode()}{found.element_bits}" if found.element_bits else ""
        parameters.append(Parameter(what, _c.decode(found.kind), found.size, element))
    return parameters


_LETTERS = {"i8": "b", "u8": "B", "i16": "h", "u16": "H", "i32": "i", "u32": "I", "i64": "q", "u64": "Q",
            "f16": "e", "f32": "f", "f64": "d"}
_KINDS = {**dict.fromkeys("bhilqn", "i"), **dict.fromkeys("BHILQN?c", "u"), **dict.fromkeys("efdg", "f")}


@functools.cache
def _element_of(notation: str, size: int) -> str:
    """Such as "f32", or "" for a structure. A complex number counts as its two floats."""
    letters = notation.lstrip("@=<")
    kind = _KINDS.get(letters.removeprefix("Z"))
    return f"{kind}{8 * size // len(letters)}" if kind else ""


def _check_elements(view: memoryview, parameter: Parameter) -> None:
    """As in C, bytes pass for any type, and anything for char. An integer's sign is not checked."""
    wanted = parameter.element
    if wanted in ("", "u8", "i8"):
        return
    given = _element_of(view.format, view.itemsize)
    if given in ("", "u8") or given.replace("i", "u") == wanted.replace("i", "u"):
        return
    raise TypeError(f"{parameter.what} takes {wanted}, not {given}. NumPy's astype converts, and view keeps the bits")


def _number(value: int | float, parameter: Parameter) -> bytes:
    is_address = parameter.kind == "global_buffer" or (isinstance(value, Address) and not parameter.element)
    letter = "Q" if is_address else _LETTERS.get(parameter.element)
    if not letter:
        raise TypeError(f"nothing says what type {parameter.what} has, so give it one, such as numpy.int32({value}) "
                        f"or ctypes.c_float({value})")
    try:
        return struct.pack("<" + letter, value)
    except (struct.error, OverflowError):
        raise ValueError(f"{parameter.what} cannot hold {value!r}") from None


def argument_of(value: Any, parameter: Parameter, buffers: list[Buffer]) -> tuple[bytes | None, int]:
    """The members of a qc_argument. An array that the kernel must be able to reach joins `buffers`."""
    if isinstance(value, Local):
        return None, _c.unsigned(value.size, parameter.what)
    if isinstance(value, int) or type(value) is float:  # NumPy's float64 is a subclass, and has a size of its own
        data = _number(value, parameter)
        return data, len(data)
    try:
        view = memoryview(value)
    except TypeError:
        raise TypeError(f"{parameter.what} takes a number or an array, not a {type(value).__name__}") from None
    buffer = buffer_of(view, parameter.what)
    if view.ndim and parameter.kind != "by_value":
        _check_elements(view, parameter)
        buffers.append(buffer)
        return struct.pack("Q", buffer.start), 8
    if parameter.kind != "global_buffer":
        _check_elements(view, parameter)
    elif _element_of(view.format, view.itemsize).startswith("f"):
        raise TypeError(f"{parameter.what} takes an array or an address, not a float")
    return view.tobytes(), view.nbytes
