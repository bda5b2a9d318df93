"""Holds machine code on the emulator against its IR on the host, on sampled inputs. The validator has no part in it.

One driver calls every function on every sample. The host's copy of a function also notes whether the IR left
anything open on that sample, such as poison or the sign of a NaN, and such samples are not compared.
"""

import ctypes
import random
import struct
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from ir_functions import BUFFER_BYTES, FLOAT_BITS, Function, Type, Value
from ir_tools import Tools

GROUPS, THREADS = 6, 16
SAMPLES = GROUPS * THREADS
SLOT = 32  # bytes, for the widest value
RECORD = SLOT + BUFFER_BYTES + SLOT  # the result, what a pointer points to, and whether the sample is open
POOLS = ("i8", "i16", "i32", "i64", *FLOAT_BITS)
POOL_SLOTS = 512
FRACTION_BITS = {"half": 10, "bfloat": 7, "float": 23, "double": 52}

# libgcc has no such function before version 13.
TO_BFLOAT = """
define hidden bfloat @__truncsfbf2(float %x) {
  %bits = bitcast float %x to i32
  %high = lshr i32 %bits, 16
  %odd = and i32 %high, 1
  %half = add i32 %odd, 32767
  %sum = add i32 %bits, %half
  %top = lshr i32 %sum, 16
  %is_nan = fcmp uno float %x, %x
  %word = select i1 %is_nan, i32 32704, i32 %top
  %short = trunc i32 %word to i16
  %result = bitcast i16 %short to bfloat
  ret bfloat %result
}
define hidden bfloat @__truncdfbf2(double %x) {
  %near = fptrunc double %x to float
  %back = fpext float %near to double
  %size = call double @llvm.fabs.f64(double %x)
  %near_size = call double @llvm.fabs.f64(double %back)
  %is_inexact = fcmp one double %x, %back
  %went_up = fcmp ogt double %near_size, %size
  %bits = bitcast float %near to i32
  %step = sext i1 %went_up to i32
  %down = add i32 %bits, %step
  %sticky = zext i1 %is_inexact to i32
  %odd = or i32 %down, %sticky
  %single = bitcast i32 %odd to float
  %result = call bfloat @__truncsfbf2(float %single)
  ret bfloat %result
}
"""


def sample(chooser: random.Random, type: Type) -> int:
    width = type.width
    if not type.is_float:
        bit = 1 << chooser.randrange(width)
        small = chooser.randint(-40, 40)
        return chooser.choice(
            (small, small, bit, bit - 1, -bit, chooser.getrandbits(width), chooser.getrandbits(width))
        ) % (1 << width)
    fraction = FRACTION_BITS[type.scalar]
    top = (1 << width - 1 - fraction) - 1
    exponent = chooser.choice((0, 1, top - 1, top, *(top // 2 + chooser.randint(-4, 9) for _ in range(8))))
    digits = chooser.choice((0, chooser.getrandbits(3) << fraction - 3, chooser.getrandbits(fraction)))
    return chooser.getrandbits(1) << width - 1 | exponent << fraction | digits


def inputs() -> bytes:
    chooser = random.Random(0)
    return b"".join(
        sample(chooser, type).to_bytes(type.width // 8, "little")
        for type in map(Type, POOLS)
        for _ in range(POOL_SLOTS * SLOT * 8 // type.width)
    )


def in_memory(type: Type) -> Type:
    return type if type.is_float else type.of(f"i{max(8, 1 << (type.width - 1).bit_length())}")


def shares_inputs(function: Function) -> bool:
    """Whether all lanes of a wave get the same ones."""
    return function.is_uniform or any("llvm.amdgcn" in each.text for each in function.statements)


def result_head(function: Function) -> str:
    return f"{function.result_attribute} {function.result.type}"


def driver_lines(number: int, function: Function, skipped_sgprs: int = 0) -> Iterator[str]:
    """They need %in, %out, %item and %group."""
    own, index = f"%{function.name}", "%group" if shares_inputs(function) else "%item"
    pointer = "ptr addrspace(1)"
    yield f"{own}.row = getelementptr [{RECORD} x i8], {pointer} %out, i32 {index}"
    yield f"{own}.record = getelementptr i8, {pointer} {own}.row, i32 {number * SAMPLES * RECORD}"
    yield f"{own}.slots = getelementptr [{SLOT} x i8], {pointer} %in, i32 {index}"
    chooser, arguments = random.Random(number), ["i32 inreg poison"] * skipped_sgprs
    for i, parameter in enumerate(function.parameters):
        name, type = f"{own}.{i}", parameter.type
        arguments.append(function.declared(parameter).removesuffix(parameter.text) + name)
        if type.is_pointer:
            yield f"{name}.global = getelementptr i8, {pointer} {own}.record, i32 {SLOT}"
            yield f"{name} = {'addrspacecast' if type.scalar == 'ptr' else 'bitcast'} {pointer} {name}.global to {type}"
            continue
        stored = in_memory(type)
        slot = POOLS.index(stored.scalar) * POOL_SLOTS + chooser.randrange(POOL_SLOTS - SAMPLES)
        yield f"{name}.at = getelementptr [{SLOT} x i8], {pointer} {own}.slots, i32 {slot}"
        yield f"{name}.whole = load {stored}, {pointer} {name}.at, align 16"
        yield f"{name} = {'bitcast' if stored == type else 'trunc'} {stored} {name}.whole to {type}"
    type, stored = function.result.type, in_memory(function.result.type)
    yield f"{own}.result = call {result_head(function)} @{function.name}({', '.join(arguments)})"
    yield f"{own}.whole = {'bitcast' if stored == type else 'zext'} {type} {own}.result to {stored}"
    yield f"store {stored} {own}.whole, {pointer} {own}.record, align 8"


def gpu_driver(functions: Sequence[Function], gpu: str) -> str:
    """Each function starts with the MODE that it was compiled for."""
    # Where s[0:3] hold the scratch resource, LLVM 22 passes arguments in them, although its callees skip them.
    skipped = 4 if gpu in ("gfx1030", "gfx90a") else 0
    lines = []
    for each in functions:
        parameters = ", ".join(["i32 inreg"] * skipped + [each.declared(parameter) for parameter in each.parameters])
        lines.append(f"declare hidden {result_head(each)} @{each.name}({parameters})")
    lines.append("define amdgpu_kernel void @driver(ptr addrspace(1) %in, ptr addrspace(1) %out) {")
    lines += ["%group = call i32 @llvm.amdgcn.workgroup.id.x()", "%thread = call i32 @llvm.amdgcn.workitem.id.x()"]
    lines += [f"%first = mul i32 %group, {THREADS}", "%item = add i32 %first, %thread"]
    float_denormals = 1 | 4 << 6 | 1 << 11  # the two bits of MODE, as S_SETREG names them
    for number, each in enumerate(functions):
        lines += [f"br label %call{number}", f"call{number}:"]
        lines.append(f"call void @llvm.amdgcn.s.setreg(i32 {float_denormals}, i32 {0 if each.flushes else 3})")
        lines += driver_lines(number, each, skipped)
    return "\n".join([*lines, "ret void", "}", ""])


def note_open(name: str, type: Type) -> Iterator[str]:
    bits = f"i{max(type.count, 1)}"
    yield f"{name}.bits = bitcast {type} {name} to {bits}"
    yield f"{name}.wide = zext {bits} {name}.bits to i32"
    yield f"{name}.old = load i32, ptr @open"
    yield f"{name}.new = or i32 {name}.old, {name}.wide"
    yield f"store i32 {name}.new, ptr @open"


def note_tiny(name: str, value: Value) -> Iterator[str]:
    """The host does not flush."""
    type = value.type
    if type.scalar in ("float", "bfloat"):
        yield f"{name}.size = call {type} @llvm.fabs.{type.suffix}({type} {value.text})"
        yield f"{name}.small = fcmp ole {type} {name}.size, {type.splat('0x3810000000000000')}"
        yield f"{name}.some = fcmp one {type} {name}.size, zeroinitializer"
        yield f"{name} = and {type.of('i1')} {name}.small, {name}.some"
        yield from note_open(name, type.of("i1"))


def host_function(function: Function) -> Iterator[str]:
    parameters = ", ".join(map(function.declared, function.parameters))
    yield f"define internal {result_head(function)} @{function.name}({parameters}) {{"
    for statement, name, text in function.lines(on_host=True):
        yield text
        if statement.openness:
            yield statement.fill(statement.openness, name)
            yield from note_open(f"{name}.open", statement.open_type)
        for i, value in enumerate((*statement.operands, statement.result) if function.flushes else ()):
            yield from note_tiny(f"{name}.tiny{i}", value) if value else ()
    yield f"ret {function.result.type} {function.result.text}\n}}"


def host_driver(functions: Sequence[Function]) -> str:
    lines = ["@open = internal global i32 0", TO_BFLOAT]
    for each in functions:
        lines += host_function(replace(each, is_uniform=False))
    lines.append("define void @driver(ptr %in, ptr %out, i32 %group, i32 %item) {")
    lines += [f"%thread = urem i32 %item, {THREADS}", "%is_first = icmp eq i32 %thread, 0"]
    for number, each in enumerate(functions):
        own = f"%{each.name}"
        # Lanes that share their inputs run at once, so one call stands for them all.
        lines.append(f"br i1 {'%is_first' if shares_inputs(each) else 'true'}, label %call{number}, label %end{number}")
        lines += [f"call{number}:", "store i32 0, ptr @open", *driver_lines(number, each)]
        lines += [
            f"{own}.open = load i32, ptr @open",
            f"{own}.note = getelementptr i8, ptr {own}.record, i32 {RECORD - SLOT}",
        ]
        lines += [f"store i32 {own}.open, ptr {own}.note", f"br label %end{number}", f"end{number}:"]
    text = "\n".join([*lines, "ret void", "}", ""])
    return text.replace(" addrspace(1)", "").replace("addrspacecast", "bitcast").replace(" inreg", "")


def run_on_host(tools: Tools, functions: Sequence[Function], given: bytes, records: bytes) -> bytes:
    source, library = tools.write("host.ll", host_driver(functions)), tools.new_path("host.so")
    tools.llvm(
        "llc",
        "-O0",
        "-fast-isel=false",
        "-mcpu=x86-64-v3",
        "-relocation-model=pic",
        "-filetype=obj",
        source,
        "-o",
        f"{source}.o",
    )
    tools.llvm("clang", "-shared", f"{source}.o", "-lm", "-o", library)
    driver = ctypes.CDLL(str(library)).driver
    pool, out = ctypes.create_string_buffer(given, len(given)), ctypes.create_string_buffer(records, len(records))
    for item in range(SAMPLES):
        driver(pool, out, item // THREADS, item)
    return out.raw


def run_on_emulator(
    tools: Tools, gpu: str, functions: Sequence[Function], code: Path, given: bytes, records: bytes
) -> bytes:
    driver = tools.compile(tools.write("driver.ll", gpu_driver(functions, gpu)), gpu, ["-O1"])
    linked, pool, out = tools.new_path("linked.hsaco"), tools.write("in", given), tools.write("out", records)
    tools.llvm("ld.lld", "-shared", driver, code, "-o", linked)
    tools.qcode(
        "run",
        linked,
        "--kernel=driver",
        f"--groups={GROUPS}",
        f"--threads={THREADS}",
        f"--arg=in:{pool}",
        f"--arg=inout:{out}",
        "--engine=interp",
        "-j1",
    )
    return out.read_bytes()


def settled(record: bytes, type: Type) -> tuple[bytes, list[int | None]]:
    """What a pointer points to, and the result's elements with None for a NaN."""
    size = in_memory(type).width // 8
    elements = [int.from_bytes(record[i * size:(i + 1) * size], "little") for i in range(max(type.count, 1))]
    sign = 1 << type.width - 1
    infinity = sign - (1 << FRACTION_BITS[type.scalar]) if type.is_float else sign
    return record[SLOT:SLOT + BUFFER_BYTES], [None if bits & sign - 1 > infinity else bits for bits in elements]


def compare_with_host(tools: Tools, gpu: str, functions: Sequence[Function], code: Path) -> tuple[int, dict[str, str]]:
    """How many samples were compared, and for each function whose code differs from the host, one difference."""
    given, records = inputs(), random.Random(1).randbytes(len(functions) * SAMPLES * RECORD)
    host = run_on_host(tools, functions, given, records)
    emulated = run_on_emulator(tools, gpu, functions, code, given, records)
    compared, differences = 0, {}
    for number, function in enumerate(functions):
        for index in range(GROUPS if shares_inputs(function) else SAMPLES):
            at = (number * SAMPLES + index) * RECORD
            if struct.unpack_from("<I", host, at + RECORD - SLOT)[0]:
                continue
            compared += 1
            want, got = (settled(each[at:at + RECORD], function.result.type) for each in (host, emulated))
            if want != got:
                differences[function.name] = f"sample {index}: the host gives {want}, and the code {got}"
    return compared, differences
