"""Mutants of correct machine code: one opcode, operand or modifier is changed, or one line is dropped.

The validator judges each against the IR. Those that it calls correct are then run on the emulator, and must agree
with the IR on the host.
"""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from hunt import SELECTORS, Hunt, Target
from ir_functions import Function
from ir_generator import generate
from ir_tools import Failure

FUNCTIONS = 50  # that a round starts from
HINTS = ("s_wait", "s_delay_alu", "s_nop", "s_clause", "s_setpc", ".")  # which compute nothing
Body = list[str]


def bodies_in(assembly: str) -> dict[str, Body]:
    found = re.findall(r"(?ms)^(f\d+):.*?\n(.*?)^\.Lfunc_end", assembly)
    stripped = {name: [line.partition(";")[0].strip() for line in body.splitlines()] for name, body in found}
    return {name: [line for line in lines if line] for name, lines in stripped.items()}


def kind_of(line: str) -> tuple[str, int]:
    """Opcodes of one kind are likely to take each other's operands."""
    return line[0] + "".join(re.findall(r"_e32|_e64|_pk_|cmp|16|64", line.split()[0])), line.count(",")


class Mutator:
    def __init__(self, seed: int, bodies: Sequence[Body]) -> None:
        self.random = random.Random(seed)
        self.opcodes: dict[tuple[str, int], list[str]] = defaultdict(list)
        for line in sorted({line for body in bodies for line in body}):
            self.opcodes[kind_of(line)].append(line.split()[0])

    def opcode(self, line: str) -> str:
        return " ".join([self.random.choice(self.opcodes[kind_of(line)]), *line.split()[1:]])

    def operand(self, line: str) -> str:
        numbers = list(re.finditer(r"(?<=[ :vs-])(0x[0-9a-f]+|\d+)\b", line))
        if not numbers:
            return line
        chosen = self.random.choice(numbers)
        bit = self.random.randrange(32) if chosen[0].startswith("0x") else self.random.randrange(2)
        return f"{line[:chosen.start()]}{int(chosen[0], 0) ^ 1 << bit}{line[chosen.end():]}"

    def exchange(self, line: str) -> str:
        return re.sub(r", ([^ ,]+), ([^ ,]+)", r", \2, \1", line, count=1)

    def modifier(self, line: str) -> str:
        line = line.replace("_e32", "_e64")
        pattern, replacement = self.random.choice(
            ((r", ([vs]\d)", r", -\1"), (r", ([vs][\d.lh]+)", r", |\1|"), ("$", " clamp"), (r", -|, (?=\|)|\|", ", "))
        )
        return re.sub(pattern, replacement, line, count=1)

    def mutant(self, body: Body) -> Body | None:
        places = [i for i, line in enumerate(body) if not line.startswith(HINTS)]
        if not places:
            return None
        place = self.random.choice(places)
        change = self.random.choice(
            (self.opcode, self.opcode, self.operand, self.operand, self.exchange, self.modifier, None)
        )
        line = change(body[place]) if change else ""
        return [*body[:place], line, *body[place + 1:]] if line != body[place] else None


def assembly_of(mutants: dict[str, Body]) -> list[tuple[str, str]]:
    """Each line, with the function that it is in."""
    lines = []
    for name, body in mutants.items():
        own = [line.replace(".LBB", f".L{name}_") for line in body]
        lines += [
            (name, line) for line in (f".globl {name}", ".p2align 2", f".type {name},@function", f"{name}:", *own)
        ]
    return lines


@dataclass
class Mutation:
    hunt: Hunt
    verdicts: Counter[str] = field(default_factory=Counter)

    def assemble(self, mutants: dict[str, Body], gpu: str) -> Path:
        """Takes out those that the assembler refuses."""
        tools = self.hunt.tools
        while True:
            lines = assembly_of(mutants)
            source = tools.write("mutants.s", "".join(f"{line}\n" for _, line in lines))
            try:
                tools.llvm(
                    "llvm-mc", "-triple=amdgcn-amd-amdhsa", f"-mcpu={gpu}", "-filetype=obj", source, "-o", f"{source}.o"
                )
                return Path(f"{source}.o")
            except Failure as failure:
                refused = {lines[int(number) - 1][0] for number in re.findall(r"\.s:(\d+):\d+: error", str(failure))}
                if not refused:
                    raise
                for name in refused:
                    del mutants[name]

    def correct_code(self, first: int, target: Target) -> list[tuple[Function, Body]]:
        tools, found = self.hunt.tools, []
        for functions, source, code in self.hunt.compiled([generate(first + i) for i in range(FUNCTIONS)], target):
            bodies = bodies_in(tools.compile(source, target.gpu, SELECTORS[target.selector], "asm").read_text())
            records = tools.validate(source, target.gpu, code, self.hunt.seconds)
            found += [
                (each, bodies[each.name]) for each, record in zip(functions, records) if record["verdict"] == "correct"
            ]
        return found

    def round(self, seed: int, target: Target, tries: int = 4) -> None:
        """Any false proof is added to the hunt's disagreements."""
        originals = self.correct_code(seed * FUNCTIONS, target)
        mutator = Mutator(seed, [body for _, body in originals])
        functions, mutants = {}, {}
        for function, body in originals:
            for i in range(tries):
                name, mutant = f"{function.name}_{i}", mutator.mutant(body)
                if mutant:
                    functions[name], mutants[name] = replace(function, name=name), mutant
        code = self.assemble(mutants, target.gpu)
        source = self.hunt.tools.write("mutants.ll", "".join(str(functions[name]) for name in mutants))
        records = self.hunt.tools.validate(source, target.gpu, code, self.hunt.seconds)
        self.verdicts.update(record["verdict"] for record in records)
        proved = [functions[record["function"]] for record in records if record["verdict"] == "correct"]
        if proved:
            self.hunt.check_on_host(proved, target, code)
