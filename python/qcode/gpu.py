"""Running kernels on Python's own memory."""

from __future__ import annotations

import ctypes
import functools
import operator
import os
import threading
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from . import _c
from ._c import library
from ._calls import read_messages, relay, warn
from .arguments import Address, Buffer, Parameter, argument_of, buffer_of, parameters_of
from .errors import Cancelled, Error, Fault
from .hooks import Access, Step, Watcher

Shape = int | Sequence[int]
_is_read_only = operator.attrgetter("view.readonly")


class Resources(NamedTuple):
    """The registers that a driver writes before a dispatch."""

    rsrc1: int
    rsrc2: int
    user_data: Sequence[int] = ()


def _fault_of(found: _c.qc_fault) -> Fault:
    fault = Fault(_c.decode(found.message))
    fault.kind, fault.kernel, fault.instruction = map(_c.decode, (found.kind, found.kernel, found.instruction))
    fault.offset, fault.address, fault.group = found.offset, found.address, tuple(found.group)
    fault.wave, fault.lane = found.wave, found.lane
    fault.file, fault.line = (_c.decode(found.file), found.line) if found.file else (None, None)
    return fault


def _gaps(start: int, end: int, covered: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """The parts of a range that lie in none of the others."""
    gaps = [(start, end)] if start < end else []
    for low, high in covered:
        if low < end and high > start:
            parts = [part for first, last in gaps for part in ((first, min(last, low)), (max(first, high), last))]
            gaps = [(first, last) for first, last in parts if first < last]
    return gaps


class Evidence(NamedTuple):
    """How qcode knows an opcode that has run."""

    isa: str
    name: str
    evidence: str  # "measured", "printed", "inferred" or "assumed"
    reason: str | None  # why it is below "printed"


class Place(NamedTuple):
    """An instruction of a bug, and the wave that ran it."""

    instruction: str
    offset: int
    file: str | None
    line: int | None
    group: tuple[int, ...]
    wave: int | None


class Bug(NamedTuple):
    """What the option `check=True` has found. docs/check.md has the kinds."""

    kind: str
    kernel: str
    message: str
    space: str | None
    address: int
    at: Place
    other: Place | None


def _place_of(found: _c.qc_bug_place) -> Place:
    return Place(_c.decode(found.instruction), found.offset, _c.decode_optional(found.file), found.line or None,
                 tuple(found.group), None if found.wave < 0 else found.wave)


def _bug_of(found: _c.qc_bug) -> Bug:
    return Bug(_c.decode(found.kind), _c.decode(found.kernel), _c.decode(found.message),
               _c.decode_optional(found.space), found.address, _place_of(found.at),
               _place_of(found.other) if found.other.instruction else None)


class Gpu:
    """An emulated GPU, which keeps what it has compiled. Its options are those of `qcode run`: isa, wave, engine,
    jobs, max_steps, cpu, corpus, printed and check; and background and expected_launches.
    Threads may share it, and take turns."""

    _handle: int | None = None

    def __init__(self, **options: str | int | os.PathLike[str] | None) -> None:
        self._free = library.qc_gpu_free  # the module's names may be gone when the interpreter ends
        self._lock = threading.RLock()
        self._cancel_lock = threading.RLock()  # keeps the handle alive for a cancel, which cannot wait its turn
        self._is_running = False
        self._errors: list[BaseException] = []
        self._mapped: dict[int, Buffer] = {}
        self._lent: dict[int, Buffer] = {}  # by the start of each range that is mapped for one call
        self._garbage: list[tuple[Callable[[int], None], int]] = []  # left by finalisers, which cannot wait either
        self._handle = library.qc_gpu_new()
        if not self._handle:
            raise MemoryError
        self._start_poll()
        self.set(**options)

    def __del__(self) -> None:
        handle, self._handle = self._handle, None
        self._free(handle)

    def __reduce__(self) -> str:
        raise TypeError("a Gpu cannot be copied or pickled")

    def __enter__(self) -> Gpu:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Frees it with its modules, and lets go of its buffers."""
        with self._lock:
            if not self._handle:
                return
            self._begin()
            with self._cancel_lock:
                handle, self._handle = self._handle, None
            self._free(handle)
            self._mapped.clear()

    def cancel(self) -> None:
        """From another thread: makes the launch that is under way raise Cancelled."""
        with self._cancel_lock:
            if self._handle:
                library.qc_gpu_cancel(self._handle)

    def set(self, **options: str | int | os.PathLike[str] | None) -> None:
        """Changes options. None restores the default."""
        with self._lock:
            self._begin()
            for name, value in options.items():
                text = None if value is None else _c.encode(str(int(value) if isinstance(value, bool) else value))
                self._check(library.qc_gpu_set(self._handle, _c.encode(name.replace("_", "-")), text))

    def statistics(self) -> dict[str, int]:
        """How much has run in each tier, and what has been compiled: the members of qc_statistics."""
        with self._lock:
            self._begin()
            found = library.qc_gpu_statistics(self._handle).contents
            return {name: getattr(found, name) for name, _ in found._fields_}

    def bugs(self) -> list[Bug]:
        """All that its launches have found so far, each once. It needs the option `check=True`."""
        with self._lock:
            self._begin()
            bugs: list[Bug] = []
            while found := library.qc_gpu_bug(self._handle, len(bugs)):
                bugs.append(_bug_of(found.contents))
            return bugs

    def fidelity(self) -> list[Evidence]:
        """Every opcode that has run, with the weakest evidence first. It needs the option `fidelity=True`."""
        with self._lock:
            self._begin()
            address = self._require(library.qc_gpu_fidelity(self._handle))
            try:
                found = _c.qc_fidelity.from_address(address)
                return [Evidence(_c.decode(each.isa), _c.decode(each.name),
                                 _c.decode(library.qc_evidence_name(each.evidence)), _c.decode_optional(each.reason))
                        for each in found.opcodes[:found.count]]
            finally:
                library.qc_free(address)

    def map(self, buffer: Any, *, address: int | None = None, writable: bool | None = None) -> Address:
        """Lets kernels reach a buffer, at its host address or at one of your choice, and keeps it alive until it is
        unmapped. Only one that is no argument of a launch needs this. It is writable if the buffer is."""
        held = buffer_of(memoryview(buffer), "the buffer")
        if writable and held.view.readonly:
            raise ValueError("the buffer is read-only")
        place = held.start if address is None else _c.unsigned(address, "address", 64)
        may_write = not held.view.readonly if writable is None else writable
        with self._lock:
            self._begin()
            self._check(library.qc_gpu_map_at(self._handle, place, held.start, held.view.nbytes, may_write))
            self._mapped[place] = held
        return Address(place)

    def unmap(self, address: int) -> None:
        with self._lock:
            self._begin()
            self._check(library.qc_gpu_unmap(self._handle, _c.unsigned(address, "address", 64)))
            del self._mapped[address]

    def load(self, path: str | os.PathLike[str], code: bytes | str | None = None) -> Module:
        """Loads a compiled file or assembly text: from a file, or from `code`, and the path then only names it."""
        if code is None:
            with open(path, "rb") as file:
                code = file.read()
        data = code.encode() if isinstance(code, str) else memoryview(code).tobytes()
        with self._lock:
            self._begin()
            return self._loaded(library.qc_module_load(self._handle, _c.encode(path), data, len(data)))

    def load_raw(self, code: Any, name: str = "code") -> Module:
        """Loads a copy of machine code for the option `isa`. It runs from its first byte, at its host address."""
        held = buffer_of(memoryview(code), "the code")
        with self._lock:
            self._begin()
            address = library.qc_module_load_raw(self._handle, _c.encode(name), held.start, held.view.nbytes)
            return self._loaded(address, held)

    # ---- For modules and steppers, which hold the lock ----

    def _loaded(self, address: int | None, held: Buffer | None = None) -> Module:
        module = Module(self, self._require(address), held)
        for message in read_messages(library.qc_gpu_message, self._handle):
            warn(message)
        return module

    def _start_poll(self) -> None:
        """The poll only gives Python the chance to run its signal handlers."""
        self._poll = relay(id, self._errors)
        library.qc_gpu_set_poll(self._handle, self._poll, None)

    def _begin(self) -> None:
        if not self._handle:
            raise Error("the GPU has been closed")
        if self._is_running:
            raise Error("a hook or a signal handler may not use the GPU that runs it")
        self._take_back()
        while self._garbage:
            free, address = self._garbage.pop(0)
            free(address)

    def _check(self, result: int) -> int:
        if self._errors:
            self._start_poll()
            raise self._errors.pop()
        if result in (_c.OK, _c.ENDED):
            return result
        if fault := library.qc_gpu_fault(self._handle):
            raise _fault_of(fault.contents)
        raise (Cancelled if result == _c.CANCELLED else Error)(_c.decode(library.qc_gpu_error(self._handle)))

    def _require(self, address: int | None) -> int:
        self._check(_c.OK if address else _c.REFUSED)
        return address or 0

    def _lend(self, buffers: list[Buffer]) -> None:
        """Maps what is not yet mapped of some buffers, which may overlap. The writable ones go first."""
        covered = [(held.start, held.end) for place, held in self._mapped.items() if place == held.start]
        for held in sorted(buffers, key=_is_read_only):
            for start, end in _gaps(held.start, held.end, covered):
                self._lent[start] = held
                if result := library.qc_gpu_map_at(self._handle, start, start, end - start, not held.view.readonly):
                    self._check(result)
            covered.append((held.start, held.end))

    def _take_back(self) -> None:
        for start in self._lent:
            if start not in self._mapped:
                library.qc_gpu_unmap(self._handle, start)
        self._lent.clear()

    def _run(self, buffers: list[Buffer], check: Callable[[Any], int], function: Any, *arguments: object) -> int:
        """A call that runs kernels."""
        try:
            if buffers:
                self._lend(buffers)
            self._is_running = True
            return check(function(*arguments))
        finally:
            self._is_running = False
            self._take_back()


def _sizes(shape: Shape, what: str, missing: int = 1) -> tuple[int, ...]:
    if isinstance(shape, int) or not hasattr(shape, "__len__"):  # NumPy's integers are no ints
        return _c.unsigned(shape, what), missing, missing
    if not 1 <= len(shape) <= 3:
        raise ValueError(f"{what} takes one to three numbers, not {shape!r}")
    return (*[_c.unsigned(size, what) for size in shape], missing, missing)[:3]


class _Plan(NamedTuple):
    launch: _c.qc_launch
    grid: Any  # a C array, or None
    buffers: list[Buffer]


class Module:
    """Loaded code. Its global variables keep their values from one launch to the next."""

    def __init__(self, gpu: Gpu, address: int, code: Buffer | None = None) -> None:
        self.gpu = gpu
        self._address: int | None = address
        self._free = library.qc_module_free
        self._code = code  # raw code, whose addresses no other buffer may come to have
        self._kernels: dict[bytes | None, list[Parameter]] = {}
        self._has_resources = False

    def __del__(self) -> None:
        if self._address:
            self.gpu._garbage.append((self._free, self._address))

    def __reduce__(self) -> str:
        raise TypeError("a Module cannot be copied or pickled")

    def close(self) -> None:
        """Runs its fini kernels, if it has any, and frees it."""
        with self.gpu._lock:
            if not self._address or not self.gpu._handle:
                return
            self.gpu._begin()
            address, self._address = self._address, None
            try:
                self.gpu._run([], self.gpu._check, library.qc_module_finish, address)
            finally:
                self._free(address)

    def _begin(self) -> None:
        self.gpu._begin()
        if not self._address:
            raise Error("the module has been closed")

    def _parameters(self, name: bytes | None, count: int) -> list[Parameter]:
        """If the count is wrong, the launch says so."""
        if name not in self._kernels:
            kernel = library.qc_module_kernel(self._address, name)
            self.gpu._check(_c.OK if kernel else _c.REFUSED)
            self._kernels[name] = parameters_of(kernel.contents)
        known = self._kernels[name]
        while len(known) < count:
            known.append(Parameter(f"argument {len(known) + 1}"))
        return known

    def _set_resources(self, resources: Resources | None) -> None:
        given = None
        if resources:
            words = _c.array_of(ctypes.c_uint32, [_c.unsigned(word, "user_data") for word in resources.user_data])
            given = _c.qc_resources(_c.unsigned(resources.rsrc1, "rsrc1"), _c.unsigned(resources.rsrc2, "rsrc2"),
                                    words, len(words))
        self._has_resources = True
        self.gpu._check(library.qc_module_set_resources(self._address, given))
        self._has_resources = given is not None

    def _plan(self, values: Sequence[Any], kernel: str | None, groups: Shape | None, grid: Shape | None,
              threads: Shape, lds: int, stack: int, kernarg: int, resources: Resources | None) -> _Plan:
        self._begin()
        if groups is not None and grid is not None:
            raise ValueError("give either groups or grid")
        name = None if kernel is None else _c.encode(kernel)
        launch = _c.qc_launch(name, _sizes(1 if groups is None else groups, "groups"), _sizes(threads, "threads"),
                              _c.unsigned(lds, "lds"), _c.unsigned(stack, "stack"))
        launch.kernarg_address = _c.unsigned(kernarg, "kernarg", 64)
        buffers: list[Buffer] = []
        if values:
            pairs = zip(values, self._parameters(name, len(values)))
            launch.arguments = _c.array_of(_c.qc_argument, [argument_of(*pair, buffers) for pair in pairs])
            launch.argument_count = len(values)
        if resources or self._has_resources:
            self._set_resources(resources)
        return _Plan(launch, None if grid is None else _c.Sizes(*_sizes(grid, "grid")), buffers)

    def launch(self, *arguments: Any, kernel: str | None = None, groups: Shape | None = None,
               grid: Shape | None = None, threads: Shape, lds: int = 0, stack: int = 0, kernarg: int = 0,
               resources: Resources | None = None, on_instruction: Callable[[Step], Any] | None = None,
               on_access: Callable[[Access], Any] | None = None, changes: bool = False) -> None:
        """Runs a grid to its end. Arrays among the arguments are used in place. docs/python.md has the rest."""
        gpu = self.gpu
        with gpu._lock:
            plan = self._plan(arguments, kernel, groups, grid, threads, lds, stack, kernarg, resources)
            call = (library.qc_module_launch_grid, self._address, plan.launch, plan.grid)
            if not on_instruction and not on_access:
                gpu._run(plan.buffers, gpu._check, *call)
                return
            watcher, steps, accesses = Watcher(), _c.NO_CALLBACK, _c.NO_CALLBACK
            if on_instruction:
                steps = relay(functools.partial(watcher.tell_step, on_instruction), gpu._errors)
            if on_access:
                accesses = relay(functools.partial(watcher.tell_access, on_access), gpu._errors)
            try:
                library.qc_gpu_on_instruction(gpu._handle, steps, None, _c.WITH_CHANGES if changes else 0)
                library.qc_gpu_on_access(gpu._handle, accesses, None)
                gpu._run(plan.buffers, gpu._check, *call)
            finally:
                library.qc_gpu_on_instruction(gpu._handle, _c.NO_CALLBACK, None, 0)
                library.qc_gpu_on_access(gpu._handle, _c.NO_CALLBACK, None)

    def stepper(self, *arguments: Any, kernel: str | None = None, groups: Shape | None = None,
                grid: Shape | None = None, threads: Shape, lds: int = 0, stack: int = 0, kernarg: int = 0,
                resources: Resources | None = None, group: Shape = 0, wave: int = 0) -> Stepper:
        """Starts one workgroup of a launch, stopped before the first instruction of one of its waves."""
        gpu = self.gpu
        with gpu._lock:
            plan = self._plan(arguments, kernel, groups, grid, threads, lds, stack, kernarg, resources)
            address = gpu._run(plan.buffers, gpu._require, library.qc_stepper_new_grid, self._address, plan.launch,
                               plan.grid, _c.Sizes(*_sizes(group, "group", 0)), _c.unsigned(wave, "wave"))
            return Stepper(self, address, plan.buffers)


class Stepper:
    """One wave, which moves an instruction at a time. The others of its group run while it waits at a barrier."""

    def __init__(self, module: Module, address: int, buffers: list[Buffer]) -> None:
        self._module, self._address, self._buffers = module, address, buffers
        self._free = library.qc_stepper_free

    def __del__(self) -> None:
        self._module.gpu._garbage.append((self._free, self._address))

    def __reduce__(self) -> str:
        raise TypeError("a Stepper cannot be copied or pickled")

    def step(self) -> bool:
        """Runs one instruction, and says whether the wave goes on."""
        gpu = self._module.gpu
        with gpu._lock:
            self._module._begin()
            return gpu._run(self._buffers, gpu._check, library.qc_stepper_step, self._address) == _c.OK

    def read(self, name: str, lane: int = 0) -> int:
        """A register such as "s5", "v3", "exec" or "pc"."""
        gpu, value = self._module.gpu, ctypes.c_uint64()
        with gpu._lock:
            self._module._begin()
            gpu._check(library.qc_stepper_read(self._address, _c.encode(name), _c.unsigned(lane, "lane"), value))
        return value.value
