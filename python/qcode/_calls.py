"""How a C call's failure becomes an exception, and how an exception gets out of a callback."""

import sys
import threading
import warnings
from collections.abc import Callable, Generator
from typing import Any

from . import _c
from ._c import library
from .errors import Error, Message, NoValue, QcodeWarning


def _serve(handle: Callable[[int], object], errors: list[BaseException]) -> Generator[int, int, None]:
    try:
        event = yield 0
        while True:
            handle(event)
            event = yield 0
    except GeneratorExit:
        raise
    except BaseException as error:
        errors.append(error)
    while True:
        yield 1


def relay(handle: Callable[[int], object], errors: list[BaseException]) -> Any:
    """A hook or a poll. An exception in it goes to `errors`, and cancels the C call.

    Python runs its signal handlers as a function starts, where no `try` can catch what they raise, and ctypes would
    drop that. A generator is resumed inside its `try`.
    """
    server = _serve(handle, errors)
    next(server)
    return _c.Callback(server.send)


def read_messages(message: Callable[[int | None, int], Any], handle: int | None) -> list[Message]:
    """Those of the last call on a session or a GPU."""
    messages: list[Message] = []
    while pointer := message(handle, len(messages)):
        found = pointer.contents
        messages.append(Message(_c.decode(found.text), _c.decode_optional(found.kind),
                                _c.decode_optional(found.path), found.line, found.column, bool(found.is_error)))
    return messages


def warn(message: Message) -> None:
    """The warning is put down to the first caller outside this package."""
    level, frame = 1, sys._getframe()
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    warnings.warn(str(message), QcodeWarning, stacklevel=level)


class Session:
    """A qc_session that threads may share."""

    handle: int | None = None

    def __init__(self) -> None:
        self._free = library.qc_session_free  # the module's names may be gone when the interpreter ends
        self._lock = threading.RLock()
        self._errors: list[BaseException] = []
        self.handle = library.qc_session_new()
        if not self.handle:
            raise MemoryError
        self._start_poll()

    def __del__(self) -> None:
        handle, self.handle = self.handle, None
        self._free(handle)

    def __reduce__(self) -> str:
        raise TypeError("an Isa and what comes from it cannot be copied or pickled")

    def _start_poll(self) -> None:
        """The poll only gives Python the chance to run its signal handlers."""
        self._poll = relay(id, self._errors)
        library.qc_session_set_poll(self.handle, self._poll, None)

    def _messages(self) -> list[Message]:
        return read_messages(library.qc_session_message, self.handle)

    def _failure(self) -> Error:
        kind = NoValue if library.qc_session_result(self.handle) == _c.NO_VALUE else Error
        error = kind(_c.decode(library.qc_session_error(self.handle)))
        error.messages = self._messages()
        return error

    def call(self, function: Callable[..., int | None], *arguments: object, warns: bool = True) -> int:
        """The address that a function of the session gives."""
        with self._lock:
            address = function(self.handle, *arguments)
            if self._errors:
                self._start_poll()
                raise self._errors.pop()
            if not address:
                raise self._failure()
            messages = self._messages() if warns else []
        for message in messages:
            warn(message)
        return address


class Result:
    """What a call has given. It is freed when the last reference goes, which C allows on any thread."""

    __slots__ = ("session", "address", "_free")

    def __init__(self, session: Session, address: int) -> None:
        self.session, self.address, self._free = session, address, library.qc_free

    def __del__(self) -> None:
        if self.session.handle:  # the collector may have finalised the session first
            self._free(self.address)
