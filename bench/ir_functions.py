"""Small functions of LLVM IR, as lists of statements that can be printed for a GPU or for the host, and cut down.

A statement's text has `@R` for its own name, and `@0`, `@1`... for its operands.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

FLOAT_BITS = {"half": 16, "bfloat": 16, "float": 32, "double": 64}
FLAGS = re.compile(r" (nsw|nuw|exact|disjoint|nneg|samesign|nnan|ninf|nsz|contract|inbounds)\b")
PLACES = re.compile(r"@(R|\d)")
BUFFER_BYTES = 32  # that a pointer argument points to


@dataclass(frozen=True)
class Type:
    scalar: str
    count: int = 0  # of a vector's elements

    def __str__(self) -> str:
        return f"<{self.count} x {self.scalar}>" if self.count else self.scalar

    @property
    def is_float(self) -> bool:
        return self.scalar in FLOAT_BITS

    @property
    def is_pointer(self) -> bool:
        return self.scalar.startswith("ptr")

    @property
    def width(self) -> int:
        """Of one element."""
        return 64 if self.is_pointer else FLOAT_BITS.get(self.scalar) or int(self.scalar[1:])

    @property
    def bits(self) -> int:
        return self.width * max(self.count, 1)

    @property
    def suffix(self) -> str:
        """As in the name of an intrinsic."""
        scalar = "bf16" if self.scalar == "bfloat" else f"f{self.width}" if self.is_float else self.scalar
        return f"v{self.count}{scalar}" if self.count else scalar

    def of(self, scalar: str) -> "Type":
        return Type(scalar, self.count)

    def splat(self, element: str | int) -> str:
        return f"splat ({self.scalar} {element})" if self.count else str(element)


@dataclass(frozen=True)
class Value:
    type: Type
    text: str  # a name or a constant


@dataclass(frozen=True)
class Statement:
    result: Value | None
    text: str
    operands: tuple[Value, ...]
    on_host: str | None = None  # where the host needs another text
    # Lines for the host, after the text, that compute `@R.open`: whether the IR leaves the result open. It is
    # one bit, or a bit for each element of `open_type`.
    openness: str = ""
    open_type: Type = Type("i1")

    @property
    def name(self) -> str:
        return self.result.text if self.result else ""

    def fill(self, text: str, name: str) -> str:
        return PLACES.sub(lambda place: name if place[1] == "R" else self.operands[int(place[1])].text, text)


@dataclass(frozen=True)
class Function:
    name: str
    parameters: tuple[Value, ...]
    statements: tuple[Statement, ...]
    result: Value
    attributes: dict[Value, str] = field(default_factory=dict)  # of parameters
    result_attribute: str = ""
    is_uniform: bool = False  # its arguments are in SGPRs
    flushes: bool = False  # float denormals

    def lines(self, on_host: bool = False) -> Iterator[tuple[Statement, str, str]]:
        """Each statement with a name for its own values, and its text."""
        for number, statement in enumerate(self.statements):
            name = statement.name or f"%s{number}"
            text = FLAGS.sub("", statement.on_host or statement.text) if on_host else statement.text
            filled = statement.fill(text, name)
            yield statement, name, re.sub(r"^%(\S+:)$", r"\1", filled, flags=re.MULTILINE)

    def declared(self, value: Value) -> str:
        words = [str(value.type), self.attributes.get(value, ""), "inreg" if self.is_uniform else "", value.text]
        return " ".join(word for word in words if word)

    def __str__(self) -> str:
        mode = ' "denormal-fp-math-f32"="preserve-sign"' if self.flushes else ""
        head = f"{self.result_attribute} {self.result.type}".strip()
        body = [line for _, _, text in self.lines() for line in text.splitlines()]
        body.append(f"ret {self.result.type} {self.result.text}")
        indented = "".join(line + "\n" if line.endswith(":") else f"  {line}\n" for line in body)
        return f"define {head} @{self.name}({', '.join(map(self.declared, self.parameters))}){mode} {{\n{indented}}}\n"


# ---- Reducing ----


def without_dead_code(function: Function) -> Function:
    needed = {function.result}
    kept: list[Statement] = []
    for statement in reversed(function.statements):
        if statement.result is None or statement.result in needed:
            kept.insert(0, statement)
            needed.update(statement.operands)
    return replace(function, statements=tuple(kept), parameters=tuple(p for p in function.parameters if p in needed))


def substituted(function: Function, old: Value, new: Value) -> Function:
    statements = tuple(
        replace(each, operands=tuple(new if operand == old else operand for operand in each.operands))
        for each in function.statements
        if each.result != old
    )
    return replace(function, statements=statements, result=new if function.result == old else function.result)


def simpler_forms(function: Function) -> Iterator[Function]:
    """Each has fewer statements, or as many and fewer flags or attributes. The boldest come first."""
    for number, statement in enumerate(function.statements):
        others = function.statements[:number] + function.statements[number + 1:]
        if statement.result is None:
            yield replace(function, statements=others)
            continue
        if statement.result != function.result:
            yield replace(function, result=statement.result, result_attribute="")
        for operand in statement.operands:
            if operand.type == statement.result.type:
                yield substituted(function, statement.result, operand)
        yield replace(function, statements=others, parameters=(*function.parameters, statement.result))
    for number, statement in enumerate(function.statements):
        if FLAGS.search(statement.text):
            plain = replace(statement, text=FLAGS.sub("", statement.text, count=1))
            yield replace(
                function, statements=(*function.statements[:number], plain, *function.statements[number + 1:])
            )
    if function.attributes or function.result_attribute:
        yield replace(function, attributes={}, result_attribute="")
    if function.is_uniform:
        yield replace(function, is_uniform=False)
    if function.flushes:
        yield replace(function, flushes=False)


def reductions(function: Function) -> list[Function]:
    forms = map(without_dead_code, simpler_forms(function))
    return sorted((form for form in forms if str(form) != str(function)), key=lambda form: len(form.statements))
