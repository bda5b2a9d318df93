"""What the hooks of Module.launch are told."""

import ctypes
from collections.abc import Callable
from typing import Any, NamedTuple

from . import _c
from ._c import library
from .decoding import Instruction, instruction_of
from .errors import Error


class Change(NamedTuple):
    name: str
    lane: int | None  # of a vector register
    before: int
    after: int


class Step:
    """An instruction that a wave has just run."""

    __slots__ = ("instruction", "group", "wave", "changes", "_event")

    def __init__(self, event: _c.qc_instruction_event, instruction: Instruction) -> None:
        self.instruction = instruction
        self.group: tuple[int, ...] = tuple(event.group[:])
        self.wave: int = event.wave
        self.changes = [Change(_c.decode(each.name), None if each.lane < 0 else each.lane, each.before, each.after)
                        for each in event.changes[:event.change_count]]
        self._event: _c.qc_instruction_event | None = event

    def read(self, name: str, lane: int = 0) -> int:
        """A register such as "s5", "v3" or "exec", as the instruction has left it."""
        if self._event is None:
            raise Error("a step's registers can be read only while its hook runs")
        value = ctypes.c_uint64()
        if library.qc_event_read(self._event, _c.encode(name), _c.unsigned(lane, "lane"), value) != _c.OK:
            raise Error(f"there is no register '{name}' in lane {lane}")
        return value.value


class Access(NamedTuple):
    """An access of 1 to 8 bytes. A wider load or store gives several."""

    instruction: Instruction
    group: tuple[int, ...]
    wave: int
    lane: int | None  # None where the wave makes it once, as for a scalar load
    space: str  # "global", "lds", "scratch" or "gds"
    address: int
    size: int
    loaded: int | None  # None if it does not read
    stored: int | None  # None if it does not write
    is_atomic: bool


class Watcher:
    """Turns the events of one launch into Python's objects."""

    def __init__(self) -> None:
        self._instructions: dict[int, Instruction] = {}

    def _instruction(self, event: _c.qc_instruction_event) -> Instruction:
        address = event.instruction
        if address not in self._instructions:
            self._instructions[address] = instruction_of(_c.qc_machine_instruction.from_address(address))
        return self._instructions[address]

    def tell_step(self, hook: Callable[[Step], Any], address: int) -> None:
        event = _c.qc_instruction_event.from_address(address)
        step = Step(event, self._instruction(event))
        try:
            hook(step)
        finally:
            step._event = None

    def tell_access(self, hook: Callable[[Access], Any], address: int) -> None:
        event = _c.qc_access_event.from_address(address)
        during = event.during.contents
        hook(Access(self._instruction(during), tuple(during.group[:]), during.wave,
                    None if event.lane < 0 else event.lane, _c.SPACES[event.space], event.address, event.size,
                    event.loaded if event.reads else None, event.stored if event.writes else None,
                    bool(event.is_atomic)))
