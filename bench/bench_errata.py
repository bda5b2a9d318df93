"""The share of seeded mistakes that `qcode errata` finds, alone and with a second manual.

Each mistake is one slip of an editor's in one instruction of RDNA3.5, or in a table. Only what is clean beforehand
is changed, and no instruction that another changed one calls. A mistake counts as found if a finding names its
instruction. A change that is not found, and that `qcode diff` proves harmless, is no mistake, and is left out.
"""

import json
import random
import re
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from frame import Bench
from mutants import TOKEN, replacements

MISTAKES, TABLE_MISTAKES, SEED = 230, 12, 1
SUBJECT, SECOND = "rdna3.5", "rdna4"
CODE = re.compile(r"(?m)^  code\b(.*\n(?:(?:    .*)?\n)*)")
Slip = Callable[[str, random.Random], str | None]


def one_token(choices: Callable[[str], list[str]]) -> Slip:
    def slip(code: str, chance: random.Random) -> str | None:
        places = [token for token in TOKEN.finditer(code) if choices(token[0])]
        token = chance.choice(places) if places else None
        return code[: token.start()] + chance.choice(choices(token[0])) + code[token.end() :] if token else None

    return slip


def one_of(pattern: str) -> Slip:
    return one_token(lambda token: replacements(token) if re.match(pattern, token) else [])


def misspellings(token: str) -> list[str]:
    is_name = re.fullmatch(r"[A-Za-z_]{3,}", token) and not re.fullmatch("then|els.*|end.*|for|declare|lambda|break", token)
    return [token[:-1], token.swapcase()] if is_name else []


def lose_line(code: str, chance: random.Random) -> str | None:
    lines = list(re.finditer(r"(?m)^ +[\w.\[\] :]+ [-+]?= .*;\n", code))
    line = chance.choice(lines) if lines else None
    return code[: line.start()] + code[line.end() :] if line else None


SLIPS: dict[str, Slip] = {
    "wrong operator": one_of(r"[-+*&|^<>=!]"),
    "wrong operand": one_of(r"[A-Z]"),
    "wrong constant or slice": one_of(r"\d"),
    "wrong signedness": one_of(r"\."),
    "misspelt name": one_token(misspellings),
    "lost line": lose_line,
}


def seed_code(parts: list[str], dirty: set[str], chance: random.Random) -> dict[str, str]:
    """Changes every copy of an instruction alike, so that comparing the copies does not give it away."""
    copies: dict[str, list[int]] = {}
    for i, part in enumerate(parts):
        if part.startswith("instruction ") and CODE.search(part):
            copies.setdefault(part.split()[1], []).append(i)
    called = {name.upper() for name in re.findall(r"\b([sv]_\w+)\(", "".join(parts))}
    names = sorted(copies.keys() - dirty - called)
    kinds: dict[str, str] = {}
    for name in chance.sample(names, len(names)):
        # Laws tie an instruction to its other forms, so a second mistake there would give this one away.
        family = re.sub(r"^(V_(DUAL|PK|S)|[SV]|FLAT|GLOBAL|SCRATCH|BUFFER)_|(?<=CMP)X|REV|_RTN|_NC", "", name)
        code = CODE.search(parts[copies[name][0]])
        assert code
        kind = chance.choice(sorted(SLIPS))
        changed = SLIPS[kind](code[1], chance)
        if changed is None or family in called or len(kinds) == MISTAKES:
            continue
        called.add(family)
        kinds[name] = kind
        for i in copies[name]:
            parts[i] = parts[i].replace(code[1], changed, 1)
    return kinds


def seed_tables(parts: list[str], taken: set[str], chance: random.Random) -> dict[str, str]:
    """Changes the number in a row of an opcode table."""
    kinds = {}
    tables = [i for i, part in enumerate(parts) if part.startswith("encoding ") and "  opcode " in part]
    for i in chance.sample(tables, TABLE_MISTAKES):
        row = chance.choice(list(re.finditer(r"(?m)^  opcode (\w+) (\d+)$", parts[i])))
        if row[1] not in taken:
            parts[i] = parts[i][: row.start(2)] + str(int(row[2]) + 10) + parts[i][row.end(2) :]
            kinds[row[1]] = "wrong opcode in a table"
    return kinds


def flagged(bench: Bench, isa: str | Path, *options: str) -> set[str]:
    output = bench.qcode("errata", isa, "--json", *options, statuses=(0, 1, 3)).output
    return {op for record in map(json.loads, output.splitlines()) for op in record.get("ops", [record["op"]])}


def harmless(bench: Bench, before: list[str], after: list[str], names: set[str]) -> set[str]:
    paths = (bench.scratch / "before.isa", bench.scratch / "after.isa")
    names = names | {name.upper() for name in re.findall(r"\b([sv]_\w+)\(", "".join(before))}
    for path, parts in zip(paths, (before, after), strict=True):
        path.write_text(parts[0] + "".join(p for p in parts if p.startswith("instruction ") and p.split()[1] in names) + "end\n")
    output = bench.qcode("diff", *paths, "--json", "--timeout", "2", statuses=(0, 1, 3)).output
    return {record["a"] for record in map(json.loads, output.splitlines()) if record["verdict"] == "equivalent"}


def run(bench: Bench) -> None:
    if not bench.isa(SUBJECT) or not bench.isa(SECOND):
        return
    chance = random.Random(SEED)
    text = (bench.scratch / "home" / "isa" / f"{SUBJECT}.isa").read_text()
    clean = re.split(r"(?m)^(?=instruction |encoding |end$)", text)
    parts = list(clean)
    dirty = flagged(bench, SUBJECT, "--against", SECOND)
    in_code = seed_code(parts, dirty, chance)
    kinds = in_code | seed_tables(parts, dirty | in_code.keys(), chance)
    seeded = bench.scratch / "seeded.isa"
    seeded.write_text("".join(parts))
    alone = flagged(bench, seeded, "--alone", *(f"--op={name}" for name in kinds))
    helped = alone | flagged(bench, seeded, "--against", SECOND, *(f"--op={name}" for name in kinds.keys() - alone))
    for name in harmless(bench, clean, parts, in_code.keys() - helped) & (in_code.keys() - helped):
        del kinds[name]
    bench.report("seeded mistakes", len(kinds), "", at_least=200)
    for title, found, target in (("alone", alone, 95), (f"with {SECOND}", helped, 95)):
        bench.report(f"found {title}", 100 * len(found & kinds.keys()) / len(kinds), "%", at_least=target)
        for kind, count in sorted(Counter(kinds.values()).items()):
            bench.report(f"  {kind}, of {count}", 100 * sum(kinds.get(name) == kind for name in found) / count, "%")
    print("missed:", *sorted(kinds.keys() - helped))
