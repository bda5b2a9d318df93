"""Takes one wait or one barrier out of a compiled kernel of the suite, and asks whether `check` notices.

That a wait or a barrier is needed is decided without the checker. A wait is, if a trace shows a load before it whose
result is read after it, with no other wait between the two. A barrier is, if the kernel's output changes without it.
"""

import ctypes
import re
import struct
from dataclasses import dataclass

from kernel_suite import KernelCase

S_NOP = struct.pack("<I", 0xBF800000)
WAIT = re.compile(r"S_WAITCNT(_(VM|LGKM)CNT)?$|S_WAIT_(LOAD|DS|KM|LOADCNT_DS|STORECNT_DS)CNT$")
LOAD = re.compile(r"(S|DS|FLAT|GLOBAL|SCRATCH|BUFFER)_(LOAD|READ|\w*PERMUTE|SWIZZLE|ATOMIC|\w+_RTN)")
SOURCES = "S0", "S1", "S2", "VADDR", "SBASE", "SOFFSET", "DATA", "DATA2"
LONGEST_TRACE = 4000


@dataclass(frozen=True)
class Mutant:
    case: KernelCase
    what: str  # "wait" or "barrier"
    offsets: tuple  # of the instructions that it lacks


def launch(module, case, **hooks):
    source, result = case.buffers()
    module.launch(source, result, ctypes.c_uint32(case.n), kernel=case.name, groups=case.groups, threads=case.threads,
                  stack=case.stack, **hooks)
    return result.raw


def registers(text):
    found = re.fullmatch(r"([sva])\[?(\d+)(?::(\d+))?\]?(\.[lh])?", text)
    return {(found[1], n) for n in range(int(found[2]), int(found[3] or found[2]) + 1)} if found else set()


class Enough(Exception):
    pass


def trace(module, case):
    """The start of what the first wave runs: each instruction, and whether any lane is active."""
    steps = []

    def on_instruction(step):
        if step.wave == 0:
            steps.append((step.instruction, step.read("exec") != 0))
        if len(steps) == LONGEST_TRACE or (step.wave == 0 and step.instruction.name == "S_ENDPGM"):
            raise Enough

    try:
        launch(module, case, on_instruction=on_instruction)
    except Enough:
        pass
    return steps


def needed_waits(steps):
    loaded, covered, wait, needed = set(), set(), None, set()
    for instruction, has_lanes in steps:
        if WAIT.match(instruction.name):
            loaded, covered, wait = set(), loaded, instruction.offset
        for operation in instruction.operations if has_lanes else ():
            if any(registers(operation.operands.get(name, "")) & covered for name in SOURCES):
                needed.add(wait)
            if LOAD.match(operation.name):
                loaded |= registers(operation.operands.get("D0", ""))
    return sorted(needed)


def barriers(steps):
    """RDNA4's are a signal and a wait."""
    found, signal = set(), ()
    for instruction, _ in steps:
        if instruction.name == "S_BARRIER_SIGNAL":
            signal = (instruction.offset,)
        elif instruction.name in ("S_BARRIER", "S_BARRIER_WAIT"):
            found.add((*signal, instruction.offset))
    return sorted(found)


def candidates(module, case):
    """A barrier among them may yet prove not to be needed."""
    steps = trace(module, case)
    return ([Mutant(case, "wait", (offset,)) for offset in needed_waits(steps)]
            + [Mutant(case, "barrier", offsets) for offsets in barriers(steps)])


def start_of_code(elf):
    """The file offset of the first executable section."""
    table, = struct.unpack_from("<Q", elf, 0x28)
    size, count = struct.unpack_from("<HH", elf, 0x3A)
    sections = (struct.unpack_from("<8xQ8xQ", elf, table + i * size) for i in range(count))
    return next(offset for flags, offset in sections if flags & 4)


def is_found(gpu, name, elf, mutant):
    """On a GPU that checks, under a name that it has not seen. None if the mutant lacks nothing that is needed."""
    code = bytearray(elf)
    for offset in mutant.offsets:
        at = start_of_code(elf) + offset
        code[at:at + 4] = S_NOP
    before = len(gpu.bugs())
    result = launch(gpu.load(name, code), mutant.case)
    kinds = {bug.kind for bug in gpu.bugs()[before:]}
    if mutant.what == "barrier" and result == launch(gpu.load(f"whole {name}", elf), mutant.case):
        return None
    return ("wait" if mutant.what == "wait" else "race") in kinds
