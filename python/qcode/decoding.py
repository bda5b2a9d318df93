"""Decoded machine code, as Isa.decode and the hooks give it."""

from typing import NamedTuple

from . import _c


class Operation(NamedTuple):
    name: str
    format: str
    opcode: int
    operands: dict[str, str]  # such as {"D0": "v[2:3]"}, with the fields that are not at their defaults


class Instruction(NamedTuple):
    offset: int
    size: int
    name: str  # of its operation, or both with " :: " between; "" if the bytes are no instruction
    operations: tuple[Operation, ...]  # two in a dual instruction
    problem: str | None  # why the bytes are no instruction, or one with no stated meaning
    text: str | None  # LLVM's assembly, if it was asked for
    target: int | None  # the offset that a branch or a call leads to


def _operation_of(op: _c.qc_machine_op) -> Operation:
    operands = {_c.decode(operand.name): _c.decode(operand.value) for operand in op.operands[:op.operand_count]}
    return Operation(_c.decode(op.name), _c.decode(op.format), op.opcode, operands)


def instruction_of(found: _c.qc_machine_instruction) -> Instruction:
    operations = tuple(map(_operation_of, found.ops[:found.op_count]))
    return Instruction(found.offset, found.size, _c.decode(found.name), operations, _c.decode_optional(found.problem),
                       _c.decode_optional(found.text), found.target if found.has_target else None)
