"""ISAs and their instructions, with typed trees, values and decoding."""

from __future__ import annotations

import ctypes
import functools
import numbers
import operator
import os
import struct
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from . import _c
from ._c import library
from ._calls import Result, Session
from .decoding import Instruction, instruction_of


class Entry(NamedTuple):
    """One heading of a manual. An instruction with two encodings has two."""

    name: str
    format: str
    opcode: int
    description: str


class Isa:
    """An imported manual, a core model, an ISA file, or the ISA of a GPU such as "gfx1100"."""

    def __init__(self, name: str | os.PathLike[str], *, corpus: str | os.PathLike[str] | None = None) -> None:
        self._session = Session()
        folder = None if corpus is None else _c.encode(corpus)
        self._address = self._session.call(library.qc_open_isa, _c.encode(name), folder)
        self._listing = Result(self._session, self._session.call(library.qc_list_isa, self._address))
        self._info = _c.qc_isa_info.from_address(self._listing.address)
        self.name = _c.decode(self._info.name)
        self.title = _c.decode(self._info.title)
        self.narrowest_wave: int = self._info.narrowest_wave

    def __repr__(self) -> str:
        return f"Isa({self.name!r})"

    @functools.cached_property
    def entries(self) -> tuple[Entry, ...]:
        return tuple(Entry(_c.decode(entry.name), _c.decode(entry.format), entry.opcode, _c.decode(entry.description))
                     for entry in self._info.entries[:self._info.entry_count])

    def __iter__(self) -> Iterator[str]:
        """The names of its instructions, each once."""
        return iter(dict.fromkeys(entry.name for entry in self.entries))

    def __contains__(self, name: str) -> bool:
        return any(entry.name == name.upper() for entry in self.entries)

    def __getitem__(self, name: str) -> Subject:
        """An instruction by its name, in any letter case. With _e32 it is the short encoding."""
        address = self._session.call(library.qc_open_instruction, self._address, _c.encode(name))
        return Subject(self, name.upper(), address)

    def parse(self, text: str, name: str = "text") -> Subject:
        """Pseudocode of your own, as a vector instruction of this ISA. `name` is for messages."""
        address = self._session.call(library.qc_open_text, self._address, _c.encode(name), _c.encode(text))
        return Subject(self, name, address)

    def decode(self, code: Any, *, wave: int = 0, text: bool = False) -> list[Instruction]:
        """Decodes the bytes of any buffer. With `text`, it also asks LLVM for the assembly."""
        data = memoryview(code).tobytes()
        address = self._session.call(library.qc_decode_code, self._address, _c.unsigned(wave, "wave"), data, len(data),
                                     _c.WITH_TEXT if text else 0)
        result = Result(self._session, address)
        found = _c.qc_machine_code.from_address(result.address)
        return list(map(instruction_of, found.instructions[:found.count]))


class Node:
    """A node of a typed tree. docs/trees.md lists the kinds, roles and types."""

    __slots__ = ("_tree", "_node")

    def __init__(self, tree: Result, node: _c.qc_tree_node) -> None:
        self._tree, self._node = tree, node

    @property
    def kind(self) -> str:
        return _c.decode(self._node.kind)

    @property
    def role(self) -> str | None:
        return _c.decode_optional(self._node.role)

    @property
    def text(self) -> str | None:
        """Its own name, operator, suffix or spelling."""
        return _c.decode_optional(self._node.text)

    @property
    def type(self) -> str | None:
        """Of an expression or a declaration: a type such as "u32", or a mark such as "generic"."""
        return _c.decode_optional(self._node.type)

    @property
    def read_as(self) -> str | None:
        """The name that is meant, where `text` is in the wrong letter case."""
        return _c.decode_optional(self._node.read_as)

    @property
    def bits(self) -> int | None:
        """Of a number."""
        return int(self._node.bits, 16) if self._node.bits else None

    @property
    def line(self) -> int:
        return int(self._node.line)

    @property
    def column(self) -> int:
        return int(self._node.column)

    @property
    def children(self) -> list[Node]:
        return [Node(self._tree, child) for child in self._node.children[:self._node.child_count]]

    def walk(self) -> Iterator[Node]:
        """This node and all below it, each before its children."""
        waiting = [self]
        while waiting:
            node = waiting.pop()
            yield node
            waiting += reversed(node.children)

    def _print(self, form: int) -> str:
        session = self._tree.session
        text = Result(session, session.call(library.qc_tree_print, self._node, form))
        return _c.decode(ctypes.string_at(text.address))

    def pseudocode(self) -> str:
        """As `qcode fmt` prints it. An `arm` or a `parameter` is no pseudocode by itself."""
        return self._print(_c.TREE_PSEUDOCODE)

    def dump(self) -> str:
        """A line for each node, as `qcode ast` prints it."""
        return self._print(_c.TREE_TYPES)

    def __repr__(self) -> str:
        return f"Node(kind={self.kind!r}, text={self.text!r}, type={self.type!r})"


class Value(int):
    """The bits of a register or of memory."""

    hex: str  # with a digit for every four bits
    type: str  # of its elements, such as "f32", or "b32" for any integer; or ""

    def __repr__(self) -> str:
        return self.hex

    def floats(self) -> tuple[float, ...]:
        """Its elements, the lowest first, if their type is f16, bf16, f32 or f64."""
        letter = {"f16": "e", "bf16": "f", "f32": "f", "f64": "d"}.get(self.type)
        if not letter:
            raise TypeError(f"a value of the type {self.type or 'none'} holds no such floats")
        data = self.to_bytes(len(self.hex) // 2 - 1, "little")
        if self.type == "bf16":
            data = b"".join(b"\0\0" + data[at:at + 2] for at in range(0, len(data), 2))
        return tuple(element for element, in struct.iter_unpack("<" + letter, data))


def value_of(digits: bytes, type_name: bytes = b"") -> Value:
    value = Value(digits, 16)
    value.hex, value.type = digits.decode(), type_name.decode()
    return value


def values_of(outputs: Iterable[_c.qc_eval_output]) -> dict[str, Value]:
    return {_c.decode(output.name): value_of(output.hex, output.type) for output in outputs}


def _text_of(value: int | float | str) -> bytes:
    """An input as it would be typed, so that the same checks apply."""
    if isinstance(value, Value):
        return value.hex.encode()
    if isinstance(value, str):
        return _c.encode(value)
    if isinstance(value, int):
        return b"%d" % value
    if isinstance(value, float) or (isinstance(value, numbers.Real) and not isinstance(value, numbers.Integral)):
        return repr(float(value)).encode()
    return b"%d" % operator.index(value)


class Support(NamedTuple):
    """What `qcode list` says of an instruction."""

    level: str  # "exact", "approximate", "host" or "none"
    evidence: str  # "measured", "printed", "inferred" or "assumed"
    reason: str | None  # why the level is "none"
    evidence_reason: str | None  # why the evidence is below "printed"


class Subject:
    """An instruction of an ISA, or pseudocode of your own. With `printed`, a method uses the manual's own text."""

    def __init__(self, isa: Isa, name: str, address: int) -> None:
        self.isa, self.name = isa, name
        self._held = Result(isa._session, address)

    def __repr__(self) -> str:
        return f"<Subject {self.name} of {self.isa.name}>"

    def tree(self, *, wave: int = 0, printed: bool = False, despite_errors: bool = False) -> Node:
        """The root of its typed tree. With `despite_errors`, a type error leaves the rest of it "unreached"."""
        session = self._held.session
        flags = (_c.AS_PRINTED if printed else 0) | (_c.DESPITE_ERRORS if despite_errors else 0)
        address = session.call(library.qc_tree_new, self._held.address, _c.unsigned(wave, "wave"), flags, warns=False)
        return Node(Result(session, address), _c.qc_tree_node.from_address(address))

    def support(self, *, printed: bool = False) -> Support:
        """Whether qcode can compute it, and how it knows the answer."""
        session = self._held.session
        flags = _c.AS_PRINTED if printed else 0
        result = Result(session, session.call(library.qc_find_support, self._held.address, flags))
        found = _c.qc_support.from_address(result.address)
        return Support(("none", "host", "approximate", "exact")[found.level],
                       _c.decode(library.qc_evidence_name(found.evidence)), _c.decode_optional(found.reason),
                       _c.decode_optional(found.evidence_reason))

    def eval(self, inputs: Mapping[str, int | float | str] | None = None, /, *, printed: bool = False,
             **named: int | float | str) -> dict[str, Value]:
        """Runs it in one lane. An int gives a register's bits, and a float its value. Gives all that it writes."""
        given = {**inputs, **named} if inputs else named
        array = _c.array_of(_c.qc_eval_input, [(_c.encode(name), _text_of(value)) for name, value in given.items()])
        session = self._held.session
        flags = _c.AS_PRINTED if printed else 0
        result = Result(session, session.call(library.qc_eval, self._held.address, array, len(given), flags))
        found = _c.qc_evaluation.from_address(result.address)
        return values_of(found.outputs[:found.output_count])
