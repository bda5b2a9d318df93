"""The share of seeded mistakes that `qcode errata` finds, alone and with a second manual.

Each mistake is one slip of an editor's in one instruction of RDNA3.5, or in a table. Only what is clean beforehand
is changed, and no instruction that another changed one calls. A mistake counts as found if a finding names its
instruction. A change that is not found, and that `qcode diff` proves harmless, is no mistake, and is left out.

An instruction's answer is its first finding with a repair, or else its surest one. That has the right line if it names
the line that was changed, or the place of the one that was lost. A wrong number in a table has neither a line nor a
repair, and counts against both shares. Each patch is then applied, and the result is compared with the clean manual.
"""

import json
import random
import re
from collections import Counter
from collections.abc import Callable
from os.path import commonprefix
from pathlib import Path
from textwrap import dedent, indent
from typing import Any

from frame import Bench
from mutants import TOKEN, replacements

MISTAKES, TABLE_MISTAKES, SEED = 230, 12, 1
CONFIDENCES = ("high", "medium", "low")
SUBJECT, SECOND = "rdna3.5", "rdna4"
CODE = re.compile(r"(?m)^  code\b(.*\n(?:(?:    .*)?\n)*)")
Finding = dict[str, Any]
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


def answers(bench: Bench, isa: str | Path, *options: str) -> dict[str, Finding]:
    """For each instruction that has findings, the one that a reader would act on."""
    output = bench.qcode("errata", isa, "--json", *options, statuses=(0, 1, 3)).output
    records = sorted(map(json.loads, output.splitlines()), key=lambda r: ("repair" not in r, CONFIDENCES.index(r["confidence"])))
    return {op: record for record in reversed(records) for op in record.get("ops", [record["op"]])}


def changed_lines(before: list[str], after: list[str]) -> dict[str, int]:
    """The first line of each instruction's code that differs."""
    lines = {}
    for old, new in zip(before, after, strict=True):
        code = CODE.search(old)
        if code and old != new:
            shared = commonprefix([old, new])
            lines[old.split()[1]] = shared.count("\n", code.start())
    return lines


def patched(bench: Bench, parts: list[str], found: dict[str, Finding]) -> list[str]:
    """The manual with each repair applied to its instruction's code, by the program `patch`."""
    parts, text, patch = list(parts), bench.scratch / "code", bench.scratch / "patch"
    for i, part in enumerate(parts):
        code = CODE.search(part)
        if not code or "repair" not in found.get(part.split()[1], {}):
            continue
        text.write_text(dedent(code[1].partition("\n")[2]).rstrip("\n") + "\n")
        patch.write_text(found[part.split()[1]]["repair"])
        bench.run("patch", "--quiet", "--fuzz=0", text, patch)
        parts[i] = part[: code.start(1)] + "\n" + indent(text.read_text(), "    ") + part[code.end(1) :]
    return parts


def harmless(bench: Bench, before: list[str], after: list[str], names: set[str]) -> set[str]:
    paths = (bench.scratch / "before.isa", bench.scratch / "after.isa")
    names = names | {name.upper() for name in re.findall(r"\b([sv]_\w+)\(", "".join(before))}
    for path, parts in zip(paths, (before, after), strict=True):
        path.write_text(parts[0] + "".join(p for p in parts if p.startswith("instruction ") and p.split()[1] in names) + "end\n")
    output = bench.qcode("diff", *paths, "--json", "--timeout", "2", statuses=(0, 1, 3)).output
    return {record["a"] for record in map(json.loads, output.splitlines()) if record["verdict"] == "equivalent"}


def report_share(bench: Bench, what: str, good: set[str], kinds: dict[str, str], target: int) -> None:
    bench.report(f"{what}, of {len(kinds)}", 100 * len(good & kinds.keys()) / len(kinds), "%", at_least=target)
    for kind, count in sorted(Counter(kinds.values()).items()):
        bench.report(f"  {kind}, of {count}", 100 * sum(kinds.get(name) == kind for name in good) / count, "%")
    print("  not:", *sorted(kinds.keys() - good))


def report_repairs(bench: Bench, clean: list[str], seeded: list[str], kinds: dict[str, str], found: dict[str, Finding]) -> None:
    kinds = {name: kind for name, kind in kinds.items() if name in found}
    lines = changed_lines(clean, seeded)
    report_share(bench, "the right line", {name for name in kinds if found[name]["line"] == lines.get(name, 0)}, kinds, 85)
    repaired = {name for name in kinds if "repair" in found[name]}
    report_share(bench, "a proved repair", repaired, kinds, 70)
    wrong = repaired - harmless(bench, clean, patched(bench, seeded, found), repaired)
    bench.report("repairs that are not proved equal to the clean text", len(wrong), "")
    print("  those:", *sorted(wrong))


def run(bench: Bench) -> None:
    if not bench.isa(SUBJECT) or not bench.isa(SECOND):
        return
    chance = random.Random(SEED)
    text = (bench.scratch / "home" / "isa" / f"{SUBJECT}.isa").read_text()
    clean = re.split(r"(?m)^(?=instruction |encoding |end$)", text)
    parts = list(clean)
    dirty = set(answers(bench, SUBJECT, "--against", SECOND))
    in_code = seed_code(parts, dirty, chance)
    kinds = in_code | seed_tables(parts, dirty | in_code.keys(), chance)
    seeded = bench.scratch / "seeded.isa"
    seeded.write_text("".join(parts))
    alone = answers(bench, seeded, "--alone", *(f"--op={name}" for name in kinds))
    unrepaired = (name for name in kinds if "repair" not in alone.get(name, {}))
    helped = alone | answers(bench, seeded, "--against", SECOND, *(f"--op={name}" for name in unrepaired))
    missed = in_code.keys() - helped.keys()
    for name in harmless(bench, clean, parts, missed) & missed:
        del kinds[name]
    bench.report("seeded mistakes", len(kinds), "", at_least=200)
    for title, found in (("alone", alone), (f"with {SECOND}", helped)):
        report_share(bench, f"found {title}", set(found), kinds, 95)
        report_repairs(bench, clean, parts, kinds, found)
