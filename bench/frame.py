"""What the benchmarks share: running and timing programs, the manuals, and reporting against a target."""

import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

HERE = Path(__file__).resolve().parent
MANUALS = {"rdna3": "rdna3.pdf", "rdna3.5": "rdna3.5.pdf", "rdna4": "rdna4.txt", "cdna4": "cdna4.txt"}
ALL_MANUALS = {**MANUALS, "cdna3": "cdna3.txt"}  # that text is only a stand-in for the manual


@dataclass
class Cost:
    output: str
    seconds: float
    cpu_seconds: float  # with the program's children
    megabytes: float  # resident, in its largest process


def measure(
    command: Sequence[str | Path], environment: Mapping[str, str] | None = None, statuses: Sequence[int] = (0,)
) -> Cost:
    """Runs a command, and ends the benchmarks if it fails."""
    with tempfile.TemporaryFile("w+") as output:
        start = time.perf_counter()
        with subprocess.Popen(command, stdout=output, env=environment) as process:
            _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        output.seek(0)
        cost = Cost(output.read(), seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
    if os.waitstatus_to_exitcode(status) not in statuses:
        sys.exit(f"{cost.output}failed: {' '.join(map(str, command))}")
    return cost


@dataclass
class Choice:
    """What of the emulator's table is measured, and how."""

    rows: Sequence[str] = ()
    targets: Sequence[str] = ()
    cpus: Sequence[str] = ()
    cpu_time: bool = False
    quick: bool = False


@dataclass
class Bench:
    build: Path
    shared: Path
    scratch: Path  # removed after the run
    writes_docs: bool = False  # a benchmark that has a table in docs/ rewrites it
    release: Path | None = None  # an earlier qcode to compare with
    choice: Choice = field(default_factory=Choice)
    missed: int = 0

    def run(self, *command: str | Path, statuses: Sequence[int] = (0,)) -> Cost:
        """Runs a command with a QCODE_HOME of this run's own."""
        return measure(command, {**os.environ, "QCODE_HOME": str(self.scratch / "home")}, statuses)

    def qcode(self, *arguments: str | Path, statuses: Sequence[int] = (0,)) -> Cost:
        return self.run(self.build / "qcode", *arguments, statuses=statuses)

    def against_release(self, *arguments: str | Path, runs: int = 25) -> tuple[float, float]:
        """The least processor time of a command in the earlier release, and then in this build. They take turns."""
        assert self.release
        costs = [(self.run(self.release, *arguments), self.qcode(*arguments)) for _ in range(runs)]
        return min(old.cpu_seconds for old, _ in costs), min(new.cpu_seconds for _, new in costs)

    def program(self, name: str) -> Path:
        """The program built from bench/NAME.c."""
        measure(["cmake", "--build", self.build, "--target", f"bench_{name}"])
        return self.build / "bench" / f"bench_{name}"

    def clang(self) -> Path:
        """That of the LLVM which qcode was built with."""
        found = re.search(r"^LLVM_CONFIG:\w+=(.*)", (self.build / "CMakeCache.txt").read_text(), re.MULTILINE)
        return Path(measure([found[1] if found else "llvm-config", "--bindir"]).output.strip()) / "clang"

    def manual(self, isa: str) -> Path | None:
        path = self.shared / "manuals" / ALL_MANUALS[isa]
        if not path.exists():
            print(f"{path} is absent")
        return path if path.exists() else None

    def isa(self, isa: str) -> str | None:
        """Imports a manual and returns its name, or None if it is absent."""
        path = self.manual(isa)
        if path and not (self.scratch / "home" / "isa" / f"{isa}.isa").exists():
            self.qcode("import", path)
        return isa if path else None

    def report(
        self, what: str, value: float, unit: str, at_most: float | None = None, at_least: float | None = None
    ) -> None:
        """Prints a figure beside its target. A missed target makes the run exit with 1."""
        met = (at_most is None or value <= at_most) and (at_least is None or value >= at_least)
        bounds = (("at most", at_most), ("at least", at_least))
        target = ", ".join(f"{words} {bound:g}" for words, bound in bounds if bound is not None)
        verdict = f"({target}: {'met' if met else 'MISSED'})" if target else ""
        print(f"{what:<56} {value:9.2f} {unit:<4} {verdict}".rstrip(), flush=True)
        self.missed += not met
