"""Runs qcode and LLVM's programs on files in a scratch folder."""

import json
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Record = dict[str, Any]


class Failure(Exception):
    """A program ended badly."""


@dataclass
class Tools:
    program: Path  # qcode
    llvm_bin: Path
    scratch: Path
    environment: Mapping[str, str]
    files: int = 0

    def new_path(self, name: str) -> Path:
        self.files += 1
        return self.scratch / f"{self.files}-{name}"

    def write(self, name: str, content: str | bytes) -> Path:
        path = self.new_path(name)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def run(self, command: Sequence[str | Path], statuses: Sequence[int] = (0,)) -> str:
        done = subprocess.run(command, env=self.environment, capture_output=True, text=True, errors="replace")
        if done.returncode not in statuses:
            raise Failure(done.stderr)
        return done.stdout

    def llvm(self, name: str, *arguments: str | Path) -> str:
        return self.run([self.llvm_bin / name, *arguments])

    def qcode(self, *arguments: str | Path) -> str:
        return self.run([self.program, *arguments], statuses=(0, 1, 3) if arguments[0] == "validate" else (0,))

    def compile(self, source: Path, gpu: str, options: Sequence[str], kind: str = "obj") -> Path:
        code = self.new_path("code.o" if kind == "obj" else "code.s")
        target = ["-mtriple=amdgcn-amd-amdhsa", f"-mcpu={gpu}", "-disable-symbolication"]
        self.llvm("llc", *target, *options, f"-filetype={kind}", source, "-o", code)
        return code

    def validate(self, source: Path, gpu: str, code: Path, seconds: float) -> list[Record]:
        lines = self.qcode(
            "validate", source, f"--isa={gpu}", f"--code={code}", f"--timeout={seconds}", "-j1", "--json"
        )
        return [json.loads(line) for line in lines.splitlines()]


def llvm_bin_of(build: Path) -> Path:
    """That of the LLVM that a build was configured with."""
    for line in (build / "CMakeCache.txt").read_text().splitlines():
        if line.startswith("LLVM_CONFIG:"):
            return Path(subprocess.check_output([line.partition("=")[2], "--bindir"], text=True).strip())
    raise Failure(f"{build} names no LLVM")
