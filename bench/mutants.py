"""Mutation testing of the prover: changes one token of an instruction, and checks each "equivalent" by running.

The check shares nothing with the proof but the lowering: both texts are evaluated on edge and random inputs by
`qcode test`, and must give the same outputs.
"""

import json
import random
import re
import subprocess
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

TOKEN = re.compile(r"//.*|\"[^\"]*\"|\d+'[A-Z]+\(|\.[a-z]+\d*\b|[A-Za-z_]\w*|[\d.']+\w*|\+:|\*\*|<<|>>|[<>=!+-]=|<>|&&|\|\||\S")
OPERATORS = (("+", "-", "*"), ("&", "|", "^"), ("<", "<=", ">", ">="), ("==", "!="), ("<<", ">>"), ("&&", "||"), ("+=", "-="))
OTHERS = (("S0", "S1", "S2"), ("DATA", "DATA2"), ("OFFSET0", "OFFSET1"), (".u32", ".i32"), (".u16", ".i16"), (".u", ".i"))
EDGES = (0, 1, 2, 31, 32, 0xFF, 0x7FFF, 0x8000, 0x3C00, 0x7C01, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF, 0x3F800000, 0xBF800000,
         0x7F800000, 0x7FC00001, 0xFF800001, 0x00800000, 0x7FF00000, 0x3FF00000)  # fmt: skip
ROWS = 48
CALL = re.compile(r"\b([sv]_\w+)\(")
KEYWORDS = {"if", "then", "else", "elsif", "endif", "for", "in", "do", "endfor", "while", "endwhile", "declare", "lambda",
            "return", "break"}  # fmt: skip
Mutator = Callable[[str], list[str]]  # what a token may become


def replacements(token: str) -> list[str]:
    for group in OPERATORS + OTHERS:
        if token in group:
            return [other for other in group if other != token]
    number = re.fullmatch(r"(\d+')?(0x[0-9a-f]+|\d+)(U|LL|ULL)?", token)
    if number:  # a constant, or one end of a slice
        value = int(number[2], 0)
        return [f"{number[1] or ''}{other}{number[3] or ''}" for other in (value ^ 1, value // 2) if other != value]
    return [token.replace(".0", ".5", 1)] if re.fullmatch(r"(\d+')?\d+\.0F?", token) else []


def misspellings(token: str) -> list[str]:
    """A name with two letters exchanged, or with one doubled."""
    if not re.fullmatch(r"[A-Za-z]\w*", token) or token in KEYWORDS:
        return []
    return sorted({token[:-2] + token[:-3:-1], token + token[-1]} - {token})


def other_callees(text: str) -> Mutator:
    """Replaces an instruction that an ISA file calls by another that it calls, of the same type."""
    called = sorted(set(CALL.findall(text)))

    def others(token: str) -> list[str]:
        return [name for name in called if name != token and name[-3:] == token[-3:]] if token in called else []

    return others


def mutate(text: str, chance: random.Random, mutator: Mutator) -> tuple[str, set[str]]:
    """An ISA file with one change in the code of each entry, and the names of those that were changed."""
    parts, changed = re.split(r"(?m)^(?=instruction |encoding |end$)", text), set()
    for i, part in enumerate(parts):
        code = re.search(r"(?m)^  code\b(.*\n(?:(?:    .*)?\n)*)", part) if part.startswith("instruction ") else None
        places = [token for token in TOKEN.finditer(part, *code.span(1)) if mutator(token[0])] if code else []
        if places:
            token = chance.choice(places)
            parts[i] = part[: token.start()] + chance.choice(mutator(token[0])) + part[token.end() :]
            changed.add(part.split()[1])
    return "".join(parts), changed


def random_inputs(chance: random.Random) -> dict[str, str]:
    def word() -> int:
        return chance.choice(EDGES) if chance.random() < 0.6 else chance.getrandbits(chance.choice((6, 32)))

    def wide() -> int:
        return sum(word() << shift for shift in range(0, 128, 32))

    values = {name: wide() for name in ("S0", "S1", "S2", "D0", "DATA", "DATA2")}
    values["S1"] = values[chance.choice(("S0", "S1", "S1", "S1"))]
    lane = chance.randrange(64)
    values.update(WAVE=64, laneId=lane, EXEC=chance.getrandbits(64) | 1 << lane, VCC=chance.getrandbits(64), SCC=word() & 1)
    values.update(SIMM16=word() & 0xFFFF, SIMM32=word(), VADDR=chance.randrange(4) * 8, OFFSET=chance.choice((0, 8, 0x201)))
    values.update(MODE=chance.choice((0x3F0, chance.getrandbits(10))), M0=chance.randrange(4), PC=0x1000)
    values.update({f"MEM[{address}]": word() for address in range(0, 40, 4)})
    return {name: hex(value) for name, value in values.items()}


@dataclass
class Mutation:
    qcode: Path
    scratch: Path
    environment: Mapping[str, str]

    def records(self, *arguments: str | Path) -> list[Any]:
        result = subprocess.run([self.qcode, *arguments, "--json"], capture_output=True, text=True, env=self.environment)
        if result.returncode < 0 or not result.stdout:
            raise RuntimeError(f"qcode {arguments} failed: {result.stderr}")
        return [json.loads(line) for line in result.stdout.splitlines()]

    def told_apart(self, isas: tuple[Path, Path], ops: list[str], chance: random.Random) -> set[str]:
        """Those of the instructions that some input tells from their mutants."""
        rows = [{"op": op, "in": random_inputs(chance), "want": {"SCC": "0"}} for op in ops for _ in range(ROWS)]
        vectors = self.scratch / "inputs.jsonl"
        vectors.write_text("".join(json.dumps(row) + "\n" for row in rows))
        first, second = (self.records("test", vectors, "--printed", "--engine", "interp", "--isa", isa) for isa in isas)

        def differ(a: dict[str, str], b: dict[str, str]) -> bool:
            return any(a[name] != b[name] for name in a if name in b and len(a[name]) == len(b[name])) or any(
                (name in a) != (name in b) for name in (*a, *b) if "[" in name
            )

        return {a["op"] for a, b in zip(first, second, strict=True) if differ(a["out"], b["out"])}

    def round(self, text: str, seed: int, share: float = 1, mutator: Mutator = replacements) -> tuple[Counter[str], set[str]]:
        """Mutates a share of an ISA file's instructions. Gives the verdicts, and any that are falsely equivalent."""
        chance = random.Random(seed)
        called = {name.upper() for name in CALL.findall(text)}
        parts = re.split(r"(?m)^(?=instruction |encoding |end$)", text)
        last = {part.split()[1]: part for part in parts if part.startswith("instruction ")}
        mutable = {name for name, part in last.items() if any(map(mutator, TOKEN.findall(part)))}
        kept = [part for name, part in last.items() if name in called or (chance.random() < share and name in mutable)]
        # Under a core model's name no correction applies, so only the printed texts are compared.
        original = re.sub(r"(?m)^name .*", "name core-original", parts[0]) + "".join(kept) + "end\n"
        mutant, changed = mutate(original, chance, mutator)
        isas = (self.scratch / "original.isa", self.scratch / "mutant.isa")
        for path, content in zip(isas, (original, mutant)):
            path.write_text(content)
        records = [r for r in self.records("diff", *isas, "--no-cache", "--timeout", "2") if r["a"] in changed]
        equivalent = [r["a"] for r in records if r["verdict"] == "equivalent"]
        # The check must be able to fail, so it also runs on some that are known to differ.
        different = [r["a"] for r in records if r["verdict"] == "different"][:20]
        apart = self.told_apart(isas, equivalent + different, chance) if equivalent or different else set()
        if len(apart & set(different)) < len(different) / 2:
            raise RuntimeError("running the mutants does not show known differences")
        return Counter(r["verdict"] for r in records), apart & set(equivalent)
