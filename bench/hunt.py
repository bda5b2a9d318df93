"""Hunts for miscompiles: generates functions, validates what llc makes of them, and reduces each that is wrong.

A batch of functions is one module, for one GPU and one instruction selector. Those follow from its first number.
"""

import argparse
import math
import os
import statistics
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from ir_functions import Function, reductions
from ir_generator import generate
from ir_host import compare_with_host
from ir_tools import Failure, Record, Tools, llvm_bin_of

GPUS = ("gfx1201", "gfx1100", "gfx950", "gfx1151", "gfx942", "gfx1030", "gfx90a")  # one for each ISA
# Where GlobalISel gives up on a function, llc falls back to the other selector.
SELECTORS: dict[str, list[str]] = {"SelectionDAG": [], "GlobalISel": ["-global-isel", "-global-isel-abort=0"]}
BATCH = 100


@dataclass(frozen=True)
class Target:
    gpu: str
    selector: str

    def __str__(self) -> str:
        return f"{self.gpu}, {self.selector}"


def target_of(turn: int) -> Target:
    """Any 14 turns in a row give each GPU with each selector."""
    return Target(GPUS[turn % len(GPUS)], list(SELECTORS)[turn % len(SELECTORS)])


@dataclass
class Hunt:
    tools: Tools
    seconds: float  # for each function
    deadline: float = math.inf  # on the monotonic clock, after which no batch starts
    verdicts: Counter[str] = field(default_factory=Counter)
    times: list[float] = field(default_factory=list)
    samples: int = 0
    disagreements: list[str] = field(default_factory=list)  # of functions that were called correct, with the host

    def compiled(
        self, functions: Sequence[Function], target: Target
    ) -> Iterator[tuple[Sequence[Function], Path, Path]]:
        """The functions with their IR and their object, in as few parts as llc takes."""
        source = self.tools.write("batch.ll", "".join(map(str, functions)))
        try:
            yield functions, source, self.tools.compile(source, target.gpu, SELECTORS[target.selector])
        except Failure as failure:
            rest = [each for each in functions if f"'@{each.name}'" not in str(failure)]
            if 0 < len(rest) < len(functions):
                yield from self.compiled(rest, target)
            elif len(functions) > 1:
                yield from self.compiled(functions[: len(functions) // 2], target)
                yield from self.compiled(functions[len(functions) // 2:], target)

    def first_miscompiled(self, forms: Sequence[Function], target: Target) -> tuple[Function, Record] | None:
        numbered = [replace(form, name=f"form{i}") for i, form in enumerate(forms)]
        for functions, source, code in self.compiled(numbered, target) if forms else ():
            for function, record in zip(functions, self.tools.validate(source, target.gpu, code, self.seconds)):
                if record["verdict"] == "miscompiled":
                    return function, record
        return None

    def reduce(self, function: Function, record: Record, target: Target) -> tuple[Function, Record]:
        name = function.name
        while smaller := self.first_miscompiled(reductions(function), target):
            function, record = smaller
        return replace(function, name=name), record

    def check_on_host(self, functions: Sequence[Function], target: Target, code: Path) -> None:
        samples, differences = compare_with_host(self.tools, target.gpu, functions, code)
        self.samples += samples
        self.disagreements += [f"@{name} ({target}): {text}" for name, text in differences.items()]

    def batch(self, first: int, count: int, on_host: bool) -> Iterator[tuple[Function, Record, Target]]:
        """Each function that llc takes, with its verdict."""
        target = target_of(first // BATCH)
        self.verdicts["refused by llc"] += count
        for functions, source, code in self.compiled([generate(first + i) for i in range(count)], target):
            records = self.tools.validate(source, target.gpu, code, self.seconds)
            self.verdicts["refused by llc"] -= len(records)
            self.verdicts.update(record["verdict"] for record in records)
            self.times += [record["seconds"] for record in records]
            correct = [each for each, record in zip(functions, records) if record["verdict"] == "correct"]
            if on_host and correct:
                self.check_on_host(correct, target, code)
            yield from ((function, record, target) for function, record in zip(functions, records))

    def run(self, first: int, count: int, on_host: bool = True) -> Iterator[tuple[Function, Record, Target]]:
        for start in range(first, first + count, BATCH):
            if time.monotonic() > self.deadline and self.times:
                return
            yield from self.batch(start, min(BATCH, first + count - start), on_host)

    @property
    def percent_decided(self) -> float:
        return 100 * (self.verdicts["correct"] + self.verdicts["miscompiled"]) / len(self.times)


def describe(function: Function, record: Record, target: Target) -> str:
    witness = record.get("counterexample")
    if not witness:
        return f"; {target}: {record['verdict']}: {record['reason']}\n{function}"
    inputs = ", ".join(f"{name} = {value}" for name, value in witness["in"].items())
    outcome = f"{witness['output']} is {witness['actual']}, not {witness['expected']}"
    return f"; {target}: on {inputs}, {outcome}\n{function}"


def main() -> int:
    parser = argparse.ArgumentParser(description="Prints each miscompiled function as LLVM IR, with a witness.")
    parser.add_argument("count", type=int, help="how many functions")
    parser.add_argument("--first", type=int, default=0, help="the number of the first, which is its seed")
    parser.add_argument("--timeout", type=float, default=1, help="seconds for each function (default 1)")
    parser.add_argument("--minutes", type=float, default=math.inf, help="stop early, after so long")
    parser.add_argument("--no-reduce", action="store_true", help="print functions as they were generated")
    parser.add_argument("--no-host", action="store_true", help="do not hold correct code against the host")
    parser.add_argument("--undecided", action="store_true", help="also print the functions that are not decided")
    parser.add_argument("--build", type=Path, default=Path(__file__).resolve().parent.parent / "build")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        tools = Tools(arguments.build / "qcode", llvm_bin_of(arguments.build), Path(scratch), os.environ)
        hunt = Hunt(tools, arguments.timeout, time.monotonic() + 60 * arguments.minutes)
        for function, record, target in hunt.run(arguments.first, arguments.count, not arguments.no_host):
            if record["verdict"] == "miscompiled" and not arguments.no_reduce:
                function, record = hunt.reduce(function, record, target)
            if record["verdict"] == "miscompiled" or (arguments.undecided and record["verdict"] != "correct"):
                print(describe(function, record, target), flush=True)
    for line in hunt.disagreements:
        print(f"; called correct, but differs from the host: {line}")
    counts = ", ".join(f"{count} {verdict}" for verdict, count in hunt.verdicts.most_common() if count)
    print(f"; {counts}. {hunt.percent_decided:.1f}% decided, in a median of {statistics.median(hunt.times):.3f} s")
    print(f"; {hunt.samples} samples compared with the host")
    return 1 if hunt.verdicts["miscompiled"] or hunt.disagreements else 0


if __name__ == "__main__":
    sys.exit(main())
