"""The C API as ctypes declarations, under the names of include/qcode. A test holds each layout against C's."""

import ctypes
import operator
import os
from ctypes import POINTER, Structure, c_char, c_char_p, c_double, c_int, c_void_p
from ctypes import c_int32 as i32, c_int64 as i64, c_uint8 as u8, c_uint16 as u16, c_uint32 as u32, c_uint64 as u64
from typing import Any

from ._library import PATHS

OK, REFUSED, FAULTED, ENDED, CANCELLED, NO_VALUE = range(6)
AS_PRINTED, WITH_TEXT, WITH_CHANGES, DESPITE_ERRORS = 1, 2, 4, 8
TREE_PSEUDOCODE, TREE_TYPES = range(2)
SPACES = ("global", "lds", "scratch", "gds")

Sizes = u32 * 3
# A poll has one parameter. A hook has a second, its context, which this leaves unread.
Callback = ctypes.CFUNCTYPE(c_int, c_void_p)
NO_CALLBACK = Callback(0)


def _members(kind: Any, names: str) -> list[tuple[str, Any]]:
    return [(name, kind) for name in names.split()]


class qc_message(Structure):
    _fields_ = [*_members(c_char_p, "text kind path"), *_members(u32, "line column"), ("is_error", c_int)]


class qc_isa_entry(Structure):
    _fields_ = [*_members(c_char_p, "name format description"), ("opcode", u32)]


class qc_isa_info(Structure):
    _fields_ = [*_members(c_char_p, "name title"), ("entries", POINTER(qc_isa_entry)),
                *_members(u32, "entry_count narrowest_wave")]


class qc_tree_node(Structure):
    pass


qc_tree_node._fields_ = [*_members(c_char_p, "kind role text type read_as bits"),
                         *_members(u32, "line column child_count"), ("children", POINTER(qc_tree_node)),
                         ("internal", c_void_p)]


class qc_eval_input(Structure):
    _fields_ = [*_members(c_char_p, "name text"), ("bits", u64)]


class qc_eval_output(Structure):
    _fields_ = [*_members(c_char_p, "name hex type"), ("bits", u64)]


class qc_evaluation(Structure):
    _fields_ = [("outputs", POINTER(qc_eval_output)), ("output_count", u32),
                *_members(c_int, "status support evidence")]


class qc_support(Structure):
    _fields_ = [*_members(c_int, "level evidence"), *_members(c_char_p, "reason evidence_reason")]


class qc_machine_operand(Structure):
    _fields_ = _members(c_char_p, "name value")


class qc_machine_op(Structure):
    _fields_ = [*_members(c_char_p, "name format"), *_members(u32, "opcode operand_count"),
                ("operands", POINTER(qc_machine_operand)), ("fields", c_void_p)]


class qc_machine_instruction(Structure):
    _fields_ = [("offset", u64), *_members(u32, "size op_count"), ("ops", POINTER(qc_machine_op)),
                *_members(c_char_p, "name problem text"), ("target", i64), ("has_target", c_int)]


class qc_machine_code(Structure):
    _fields_ = [("instructions", POINTER(qc_machine_instruction)), ("count", u64)]


class qc_proof_counterexample(Structure):
    _fields_ = [("inputs", POINTER(qc_eval_input)), ("outputs", POINTER(qc_eval_output) * 2),
                ("differences", POINTER(c_char_p)), ("input_count", u32), ("output_counts", u32 * 2),
                ("difference_count", u32)]


class qc_proof_cause(Structure):
    _fields_ = [*_members(c_char_p, "name about"), ("sides", c_char_p * 2), ("is_ordinary", c_int)]


class qc_proof_reading(Structure):
    _fields_ = [("verdict", c_int), ("flags", u32), *_members(c_char_p, "method reason equal_when"),
                ("counterexample", POINTER(qc_proof_counterexample)), ("assumes", POINTER(c_char_p)),
                ("assumption_count", u32), *_members(c_char_p, "evidence evidence_reason"),
                ("causes", POINTER(qc_proof_cause)), ("cause_count", u32), ("causes_complete", c_int)]


class qc_proof(Structure):
    _fields_ = [*_members(c_char_p, "a b"), ("verdict", c_int),
                *_members(POINTER(qc_proof_reading), "basis printed corrected"), ("report", c_char_p)]


class qc_proof_options(Structure):
    _fields_ = [("assume", c_char_p), ("timeout", c_double), ("jobs", u32), *_members(c_int, "solver_only isolated")]


class qc_proof_list(Structure):
    _fields_ = [("proofs", POINTER(qc_proof)), ("count", u32)]


class qc_assembly(Structure):
    _fields_ = _members(c_char_p, "name text gpu function")


class qc_sequence_options(Structure):
    _fields_ = [*_members(c_char_p, "outputs assume mode corpus"), ("timeout", c_double),
                *_members(u32, "lanes unroll"), *_members(c_int, "any_nan solver_only")]


class qc_named_lanes(Structure):
    _fields_ = [*_members(c_char_p, "name text"), ("lanes", POINTER(u64)), ("lane_count", u32)]


class qc_sequence_counterexample(Structure):
    _fields_ = [("inputs", POINTER(qc_named_lanes)), ("outputs", POINTER(qc_named_lanes) * 2),
                *_members(u32, "input_count output_count"), ("parts_at", c_char_p * 2), ("lines", u32 * 2)]


class qc_sequence_proof(Structure):
    _fields_ = [("verdict", c_int), *_members(c_char_p, "method reason"),
                ("counterexample", POINTER(qc_sequence_counterexample)), ("assumes", POINTER(c_char_p)),
                ("assumption_count", u32), *_members(c_char_p, "evidence evidence_reason report")]


class qc_parameter(Structure):
    _fields_ = [*_members(c_char_p, "kind type_name"), *_members(u32, "offset size alignment"), ("element_bits", u16),
                ("element_kind", c_char)]


class qc_kernel_summary(Structure):
    _fields_ = [("name", c_char_p), ("parameters", POINTER(qc_parameter)), ("parameter_count", u32),
                ("has_metadata", c_int), *_members(u32, "lanes lds_size scratch_size kernarg_size")]


class qc_argument(Structure):
    _fields_ = [("value", c_char_p), ("size", u64)]


class qc_resources(Structure):
    _fields_ = [*_members(u32, "rsrc1 rsrc2"), ("user_data", POINTER(u32)), ("user_data_count", u32)]


class qc_launch(Structure):
    _fields_ = [("kernel", c_char_p), *_members(Sizes, "groups threads"), *_members(u32, "lds_size stack_size"),
                ("arguments", POINTER(qc_argument)), *_members(u64, "argument_count kernarg_address"),
                ("registers", c_void_p)]


class qc_fault(Structure):
    _fields_ = [*_members(c_char_p, "kind kernel instruction message"), *_members(u64, "offset address"),
                ("group", Sizes), ("wave", u32), ("lane", i32), ("line", u32), ("file", c_char_p)]


class qc_bug_place(Structure):
    _fields_ = [("instruction", c_char_p), ("offset", u64), ("file", c_char_p), ("line", u32), ("group", Sizes),
                ("wave", i32)]


class qc_bug(Structure):
    _fields_ = [*_members(c_char_p, "kind kernel message space"), ("address", u64),
                *_members(qc_bug_place, "at other")]


class qc_statistics(Structure):
    _fields_ = _members(u64, "interpreted in_handlers in_regions retries handlers_compiled handlers_loaded "
                             "regions_compiled regions_loaded compiling_microseconds compiling")


class qc_opcode_evidence(Structure):
    _fields_ = [*_members(c_char_p, "isa name"), ("evidence", c_int), ("reason", c_char_p)]


class qc_fidelity(Structure):
    _fields_ = [("opcodes", POINTER(qc_opcode_evidence)), ("count", u32)]


class qc_register_change(Structure):
    _fields_ = [("name", c_char_p), ("lane", i32), ("size", u32), *_members(u64, "before after")]


class qc_instruction_event(Structure):
    _fields_ = [("kernel", c_char_p), *_members(c_void_p, "instruction registers"), ("group", Sizes),
                *_members(u32, "wave lanes change_count"), ("changes", POINTER(qc_register_change))]


class qc_access_event(Structure):
    _fields_ = [("during", POINTER(qc_instruction_event)), ("space", c_int), ("lane", i32), ("size", u32),
                *_members(u8, "reads writes is_atomic"), *_members(u64, "address loaded stored")]


_handle = c_void_p
FUNCTIONS: dict[str, tuple[Any, ...]] = {  # the result, and then the parameters
    "qc_version": (c_char_p,),
    "qc_free": (None, _handle),
    "qc_session_new": (_handle,),
    "qc_session_free": (None, _handle),
    "qc_session_set_poll": (None, _handle, Callback, _handle),
    "qc_session_result": (c_int, _handle),
    "qc_session_error": (c_char_p, _handle),
    "qc_session_message": (POINTER(qc_message), _handle, u32),
    "qc_open_isa": (_handle, _handle, c_char_p, c_char_p),
    "qc_list_isa": (_handle, _handle, _handle),
    "qc_open_instruction": (_handle, _handle, _handle, c_char_p),
    "qc_open_text": (_handle, _handle, _handle, c_char_p, c_char_p),
    "qc_tree_new": (_handle, _handle, _handle, u32, u32),
    "qc_tree_print": (_handle, _handle, POINTER(qc_tree_node), c_int),
    "qc_find_support": (_handle, _handle, _handle, u32),
    "qc_evidence_name": (c_char_p, c_int),
    "qc_eval": (_handle, _handle, _handle, POINTER(qc_eval_input), u32, u32),
    "qc_decode_code": (_handle, _handle, _handle, u32, c_char_p, u64, u32),
    "qc_proof_verdict_name": (c_char_p, c_int),
    "qc_prove_pair": (_handle, _handle, _handle, _handle, POINTER(qc_proof_options)),
    "qc_prove_assembly": (_handle, _handle, POINTER(qc_assembly), POINTER(qc_assembly), POINTER(qc_sequence_options)),
    "qc_diff_isas": (_handle, _handle, _handle, _handle, POINTER(qc_proof_options)),
    "qc_gpu_new": (_handle,),
    "qc_gpu_free": (None, _handle),
    "qc_gpu_error": (c_char_p, _handle),
    "qc_gpu_message": (POINTER(qc_message), _handle, u32),
    "qc_gpu_bug": (POINTER(qc_bug), _handle, u32),
    "qc_gpu_fault": (POINTER(qc_fault), _handle),
    "qc_gpu_fidelity": (_handle, _handle),
    "qc_gpu_statistics": (POINTER(qc_statistics), _handle),
    "qc_gpu_set": (c_int, _handle, c_char_p, c_char_p),
    "qc_gpu_cancel": (None, _handle),
    "qc_gpu_set_poll": (None, _handle, Callback, _handle),
    "qc_gpu_on_instruction": (None, _handle, Callback, _handle, u32),
    "qc_gpu_on_access": (None, _handle, Callback, _handle),
    "qc_gpu_map_at": (c_int, _handle, u64, c_void_p, u64, c_int),
    "qc_gpu_unmap": (c_int, _handle, u64),
    "qc_module_load": (_handle, _handle, c_char_p, c_char_p, u64),
    "qc_module_load_raw": (_handle, _handle, c_char_p, c_void_p, u64),
    "qc_module_kernel": (POINTER(qc_kernel_summary), _handle, c_char_p),
    "qc_module_set_resources": (c_int, _handle, POINTER(qc_resources)),
    "qc_module_launch_grid": (c_int, _handle, POINTER(qc_launch), POINTER(u32)),
    "qc_module_finish": (c_int, _handle),
    "qc_module_free": (None, _handle),
    "qc_stepper_new_grid": (_handle, _handle, POINTER(qc_launch), POINTER(u32), POINTER(u32), u32),
    "qc_stepper_free": (None, _handle),
    "qc_stepper_step": (c_int, _handle),
    "qc_stepper_read": (c_int, _handle, c_char_p, u32, POINTER(u64)),
    "qc_event_read": (c_int, POINTER(qc_instruction_event), c_char_p, u32, POINTER(u64)),
}


def _load() -> ctypes.CDLL:
    folder = os.path.dirname(os.path.realpath(__file__))
    paths = [os.path.normpath(os.path.join(folder, path)) for path in PATHS]
    try:
        loaded = ctypes.CDLL(next((path for path in paths if os.path.exists(path)), paths[0]))
    except OSError as error:
        raise ImportError(f"qcode cannot load its C library: {error}") from None
    for name, (result, *parameters) in FUNCTIONS.items():
        function = getattr(loaded, name)
        function.restype, function.argtypes = result, parameters
    return loaded


library = _load()


# ---- Values. ctypes would cut a number or a string short without a word. ----

def unsigned(value: Any, what: str, bits: int = 32) -> int:
    number = operator.index(value)
    if number >> bits:
        raise ValueError(f"{what} takes a whole number from 0 to {(1 << bits) - 1}, not {number}")
    return number


def array_of(kind: Any, items: list[Any]) -> Any:
    """An item may be a tuple of a structure's members."""
    return (kind * len(items))(*items)


def encode(text: str | os.PathLike[str]) -> bytes:
    data = os.fspath(text).encode(errors="surrogateescape")
    if 0 in data:
        raise ValueError("a name or a text for qcode may not hold a NUL character")
    return data


def decode(data: bytes) -> str:
    return data.decode(errors="replace")


def decode_optional(data: bytes | None) -> str | None:
    return None if data is None else decode(data)
