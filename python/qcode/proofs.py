"""Proofs and diffs. docs/diff.md explains the verdicts. Each call has a session of its own, so threads can prove
at once."""

from collections.abc import Sequence
from os import PathLike
from typing import Any, NamedTuple

from . import _c
from ._c import library
from ._calls import Session
from .isa import Isa, Subject, Value, value_of, values_of


class Counterexample(NamedTuple):
    inputs: dict[str, Value]  # Subject.eval takes them as they are
    a: dict[str, Value]  # the outputs of each side
    b: dict[str, Value]
    differences: tuple[str, ...]  # the names of the outputs on which the two part


class Cause(NamedTuple):
    """One reason why two instructions differ."""

    name: str  # short, and the same in all pairs that have it
    about: str  # what differs, in words
    a: str | None  # what each side does about that, such as "clears it"
    b: str | None
    is_ordinary: bool  # it was seen to change a result on ordinary inputs


class Reading(NamedTuple):
    """The verdict on the manuals' printed texts, or on the corrected ones."""

    verdict: str
    is_printed: bool
    method: str
    reason: str | None  # why it is unknown or unsupported
    equal_when: str | None  # a condition under which two that differ are proved to agree
    counterexample: Counterexample | None
    assumes: tuple[str, ...]
    evidence: str | None  # the weaker of the instructions', as in Support
    evidence_reason: str | None
    causes: tuple[Cause, ...]  # in the `basis` of two instructions that differ, unless there is an `assume`
    causes_complete: bool  # they are proved to be all


class Proof(NamedTuple):
    a: str | None  # the names; None for a side that is missing
    b: str | None
    verdict: str  # "equivalent", "different", "unknown" or "unsupported"; in a diff also "added" or "removed"
    basis: Reading  # the one of the next two that the verdict is from: a difference in either counts
    printed: Reading | None  # None if both sides are your own texts
    corrected: Reading | None  # None if it could give no other verdict than `printed`
    report: str  # as `qcode prove` prints it

    @property
    def causes(self) -> tuple[str, ...]:
        """The short names of the causes of a difference."""
        return tuple(cause.name for cause in self.basis.causes)

    def __str__(self) -> str:
        return self.report.rstrip()

    def __bool__(self) -> bool:
        """Whether the two are proved equivalent, so that `assert qcode.prove(a, b)` means what it says."""
        return self.verdict == "equivalent"


WaveValue = int | tuple[int, ...] | str  # in all lanes, or in each; "ends" has words


class SequenceCounterexample(NamedTuple):
    inputs: dict[str, WaveValue]  # all else is 0
    a: dict[str, WaveValue]  # the outputs that differ, on each side
    b: dict[str, WaveValue]
    parts_at: tuple[str | None, ...]  # the instruction at which each side parts from the other
    lines: tuple[int | None, ...]  # of those, from 1


class SequenceProof(NamedTuple):
    verdict: str
    method: str
    reason: str | None  # why it is unknown or unsupported
    counterexample: SequenceCounterexample | None
    assumes: tuple[str, ...]
    evidence: str | None  # the weakest of the instructions'
    evidence_reason: str | None
    report: str  # as `qcode prove` prints it

    def __str__(self) -> str:
        return self.report.rstrip()

    def __bool__(self) -> bool:
        return self.verdict == "equivalent"


def _strings(pointer: Any, count: int) -> tuple[str, ...]:
    return tuple(map(_c.decode, pointer[:count]))


def _counterexample_of(found: _c.qc_proof_counterexample) -> Counterexample:
    inputs = {_c.decode(each.name): value_of(each.text) for each in found.inputs[:found.input_count]}
    a, b = (values_of(outputs[:count]) for outputs, count in zip(found.outputs, found.output_counts))
    return Counterexample(inputs, a, b, _strings(found.differences, found.difference_count))


def _cause_of(found: _c.qc_proof_cause) -> Cause:
    a, b = map(_c.decode_optional, found.sides)
    return Cause(_c.decode(found.name), _c.decode(found.about), a, b, bool(found.is_ordinary))


def _reading_of(found: _c.qc_proof_reading) -> Reading:
    example = _counterexample_of(found.counterexample.contents) if found.counterexample else None
    return Reading(_c.decode(library.qc_proof_verdict_name(found.verdict)), bool(found.flags & _c.AS_PRINTED),
                   _c.decode(found.method), _c.decode_optional(found.reason), _c.decode_optional(found.equal_when),
                   example, _strings(found.assumes, found.assumption_count), _c.decode_optional(found.evidence),
                   _c.decode_optional(found.evidence_reason), tuple(map(_cause_of, found.causes[:found.cause_count])),
                   bool(found.causes_complete))


def _proof_of(found: _c.qc_proof) -> Proof:
    printed, corrected = (_reading_of(each.contents) if each else None for each in (found.printed, found.corrected))
    basis = _reading_of(found.basis.contents)
    return Proof(_c.decode_optional(found.a), _c.decode_optional(found.b), basis.verdict, basis, printed, corrected,
                 _c.decode(found.report))


def _seconds(timeout: float | None) -> float:
    if timeout is not None and not timeout > 0:
        raise ValueError(f"timeout takes a positive number of seconds, or None for no limit, not {timeout}")
    return -1 if timeout is None else timeout


def prove(a: Subject, b: Subject, *, assume: str | None = None, timeout: float | None = 20,
          solver_only: bool = False, isolated: bool = False) -> Proof:
    """Proves two subjects equivalent, or finds an input on which they differ.

    `assume` is an expression that limits the inputs, and `timeout` is in seconds for each question to the solver.
    With `isolated`, the work is done in another process, which is killed if it overruns its time or memory.
    """
    if not isinstance(a, Subject) or not isinstance(b, Subject):
        raise TypeError('prove takes two subjects, such as isa["v_add_f32"] or isa.parse(text)')
    options = _c.qc_proof_options(assume=None if assume is None else _c.encode(assume), timeout=_seconds(timeout),
                                  solver_only=solver_only, isolated=isolated)
    session = Session()
    address = session.call(library.qc_prove_pair, a._held.address, b._held.address, options)
    return _proof_of(_c.qc_proof.from_address(address))


def _wave_value(value: _c.qc_named_lanes) -> WaveValue:
    if value.text:
        return _c.decode(value.text)
    return int(value.lanes[0]) if value.lane_count == 1 else tuple(value.lanes[:value.lane_count])


def _sequence_example_of(found: _c.qc_sequence_counterexample) -> SequenceCounterexample:
    lists = found.inputs[:found.input_count], *(outputs[:found.output_count] for outputs in found.outputs)
    inputs, a, b = ({_c.decode(each.name): _wave_value(each) for each in values} for values in lists)
    return SequenceCounterexample(inputs, a, b, tuple(map(_c.decode_optional, found.parts_at)),
                                  tuple(line or None for line in found.lines))


def _optional(text: object) -> bytes | None:
    return None if text is None else _c.encode(str(text))


def prove_assembly(a: str, b: str, gpu: str | None = None, gpu_b: str | None = None, *,
                   outputs: str | Sequence[str] | None = None, assume: str | None = None,
                   mode: int | str | None = None, wave: int = 0, any_nan: bool = False, unroll: int = 0,
                   timeout: float | None = 20, solver_only: bool = False, function: str | None = None,
                   corpus: str | PathLike[str] | None = None) -> SequenceProof:
    """Proves two texts of assembly equivalent, or finds an input on which they differ.

    The options are those of `qcode prove A.s B.s`, which docs/sequences.md explains.
    """
    if not isinstance(a, str) or not isinstance(b, str):
        raise TypeError("prove_assembly takes two texts of assembly")
    listed = outputs if outputs is None or isinstance(outputs, str) else ",".join(outputs)
    options = _c.qc_sequence_options(*map(_optional, (listed, assume, mode, corpus)), _seconds(timeout),
                                     _c.unsigned(wave, "wave"), _c.unsigned(unroll, "unroll"), any_nan, solver_only)
    sides = [_c.qc_assembly(None, _c.encode(text), _optional(name), _optional(function))
             for text, name in ((a, gpu), (b, gpu_b))]
    session = Session()
    found = _c.qc_sequence_proof.from_address(session.call(library.qc_prove_assembly, *sides, options))
    example = _sequence_example_of(found.counterexample.contents) if found.counterexample else None
    return SequenceProof(_c.decode(library.qc_proof_verdict_name(found.verdict)), _c.decode(found.method),
                         _c.decode_optional(found.reason), example, _strings(found.assumes, found.assumption_count),
                         _c.decode_optional(found.evidence), _c.decode_optional(found.evidence_reason),
                         _c.decode(found.report))


def diff(a: Isa, b: Isa, *, timeout: float | None = 20, jobs: int = 0, solver_only: bool = False) -> Sequence[Proof]:
    """Pairs the instructions of two ISAs and compares each pair, in `jobs` processes: by default one for each core."""
    if not isinstance(a, Isa) or not isinstance(b, Isa):
        raise TypeError('diff takes two ISAs, such as qcode.Isa("rdna4")')
    options = _c.qc_proof_options(timeout=_seconds(timeout), jobs=_c.unsigned(jobs, "jobs"), solver_only=solver_only)
    session = Session()
    found = _c.qc_proof_list.from_address(session.call(library.qc_diff_isas, a._address, b._address, options))
    return list(map(_proof_of, found.proofs[:found.count]))
