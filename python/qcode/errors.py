"""The exceptions and warnings. Their texts are those that the command line prints."""

from collections.abc import Sequence
from typing import NamedTuple


class Message(NamedTuple):
    """An error or a warning, with its place if it has one."""

    text: str
    kind: str | None  # of a warning: a stable word such as "undefined-name"
    path: str | None
    line: int  # from 1, or 0 if it is unknown
    column: int
    is_error: bool

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.path, self.line, self.column) if part)
        return f"{place}: {self.text}" if place else self.text


class QcodeWarning(UserWarning):
    """A likely slip, such as a name that is never read."""


class Error(RuntimeError):
    """qcode has refused or stopped a call."""

    messages: Sequence[Message] = ()


class NoValue(Error):
    """The instruction has no defined result on these inputs."""


class Cancelled(Error):
    """Gpu.cancel has stopped the launch."""


class Fault(Error):
    """A kernel has faulted. What it stored before that stays stored."""

    kind: str  # "memory", "operand", "illegal", "unsupported", "jump", "trap", "halt", "barrier" or "steps"
    kernel: str
    instruction: str
    offset: int  # from the start of the module's code
    address: int  # of a memory fault or a jump
    group: tuple[int, ...]
    wave: int
    lane: int  # or -1
    file: str | None  # of the source, if the code was compiled with -g
    line: int | None
