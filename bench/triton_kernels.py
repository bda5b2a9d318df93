"""Kernels in Triton's language. As a program, this compiles one: triton_kernels.py NAME TARGET LANES ADDRESSING OUTPUT.

It needs no card. It runs in a process of its own, since Triton has its own LLVM.
"""
# mypy: allow-untyped-decorators

import json
import sys
from pathlib import Path

import triton  # type: ignore
import triton.language as tl  # type: ignore
from triton.backends.compiler import GPUTarget  # type: ignore
from triton.compiler import ASTSource  # type: ignore


@triton.jit
def add(x: tl.tensor, y: tl.tensor, out: tl.tensor, n: tl.tensor, BLOCK: tl.constexpr) -> None:
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    inside = at < n
    tl.store(out + at, tl.load(x + at, mask=inside) + tl.load(y + at, mask=inside), mask=inside)


@triton.jit
def softmax(x: tl.tensor, out: tl.tensor, n: tl.tensor, BLOCK: tl.constexpr) -> None:
    column = tl.arange(0, BLOCK)
    at = tl.program_id(0) * n + column
    row = tl.load(x + at, mask=column < n, other=-float("inf"))
    powers = tl.exp(row - tl.max(row, 0))
    tl.store(out + at, powers / tl.sum(powers, 0), mask=column < n)


@triton.jit
def layer_norm(x: tl.tensor, gain: tl.tensor, bias: tl.tensor, out: tl.tensor, n: tl.tensor,
               BLOCK: tl.constexpr) -> None:
    column = tl.arange(0, BLOCK)
    inside = column < n
    at = tl.program_id(0) * n + column
    row = tl.load(x + at, mask=inside, other=0.0)
    centred = tl.where(inside, row - tl.sum(row, 0) / n, 0.0)
    scale = 1 / tl.sqrt(tl.sum(centred * centred, 0) / n + 1e-5)
    result = centred * scale * tl.load(gain + column, mask=inside) + tl.load(bias + column, mask=inside)
    tl.store(out + at, result, mask=inside)


@triton.jit
def product(a: tl.tensor, b: tl.tensor, out: tl.tensor, n: tl.tensor, TILE: tl.constexpr, DEPTH: tl.constexpr) -> None:
    rows = tl.program_id(0) * TILE + tl.arange(0, TILE)
    columns = tl.program_id(1) * TILE + tl.arange(0, TILE)
    total = tl.zeros((TILE, TILE), out.dtype.element_ty)
    for start in range(0, n, DEPTH):
        inner = start + tl.arange(0, DEPTH)
        left = tl.load(a + (rows[:, None] * n + inner[None, :]), mask=inner[None, :] < n, other=0)
        right = tl.load(b + (inner[:, None] * n + columns[None, :]), mask=inner[:, None] < n, other=0)
        total = tl.dot(left, right, total, input_precision="ieee", out_dtype=out.dtype.element_ty)
    tl.store(out + (rows[:, None] * n + columns[None, :]), total, mask=(rows[:, None] < n) & (columns[None, :] < n))


@triton.jit
def attention(q: tl.tensor, k: tl.tensor, v: tl.tensor, out: tl.tensor, TILE: tl.constexpr, HEAD: tl.constexpr) -> None:
    rows = tl.program_id(0) * TILE + tl.arange(0, TILE)
    across = tl.arange(0, HEAD)
    queries = tl.load(q + (rows[:, None] * HEAD + across[None, :]))
    top = tl.full((TILE,), -float("inf"), tl.float32)
    weight = tl.zeros((TILE,), tl.float32)
    total = tl.zeros((TILE, HEAD), tl.float32)
    for start in range(0, (tl.program_id(0) + 1) * TILE, TILE):
        columns = start + tl.arange(0, TILE)
        scores = tl.dot(queries, tl.load(k + (columns[None, :] * HEAD + across[:, None]))) * HEAD**-0.5
        scores = tl.where(columns[None, :] <= rows[:, None], scores, -float("inf"))
        new_top = tl.maximum(top, tl.max(scores, 1))
        powers = tl.exp(scores - new_top[:, None])
        decay = tl.exp(top - new_top)
        values = tl.load(v + (columns[:, None] * HEAD + across[None, :]))
        total = tl.dot(powers.to(tl.float16), values, total * decay[:, None])
        weight = weight * decay + tl.sum(powers, 1)
        top = new_top
    tl.store(out + (rows[:, None] * HEAD + across[None, :]), (total / weight[:, None]).to(tl.float16))


# Each has a function, its arguments' types and its constants. As in Triton's launcher, ":16" marks a multiple of 16.
KERNELS = {
    "add": (add, "*fp32 *fp32 *fp32 i32:16", {"BLOCK": 1024}),
    "softmax": (softmax, "*fp32 *fp32 i32", {"BLOCK": 1024}),
    "layer-norm": (layer_norm, "*fp32 *fp32 *fp32 *fp32 i32", {"BLOCK": 1024}),
    "product-f16": (product, "*fp16 *fp16 *fp32 i32:16", {"TILE": 64, "DEPTH": 32}),
    "product-i8": (product, "*i8 *i8 *i32 i32:16", {"TILE": 64, "DEPTH": 32}),
    "product-f32": (product, "*fp32 *fp32 *fp32 i32:16", {"TILE": 64, "DEPTH": 32}),
    "attention": (attention, "*fp16 *fp16 *fp16 *fp16", {"TILE": 64, "HEAD": 64}),
}


def main(name: str, target: str, lanes: str, addressing: str, output: str) -> None:
    function, types, constants = KERNELS[name]
    signature = dict.fromkeys(function.arg_names, "constexpr")
    attributes = {}
    for number, kind in enumerate(types.split()):
        signature[function.arg_names[number]] = kind.removesuffix(":16")
        is_pointer = kind.startswith("*")
        known = [["tt.divisibility", 16]] if is_pointer or kind.endswith(":16") else []
        # Triton uses buffer instructions for an array that it knows to be under 2 GiB.
        if is_pointer and addressing == "buffer":
            known.append(["tt.pointer_range", 32])
        attributes[(number,)] = known
    triton.knobs.amd.use_buffer_ops = addressing == "buffer"
    triton.knobs.compilation.always_compile = True  # its cache does not know of that setting
    source = ASTSource(function, signature, constants, attributes)
    compiled = triton.compile(source, target=GPUTarget("hip", target, int(lanes)))
    if ("\tbuffer_store" in compiled.asm["amdgcn"]) != (addressing == "buffer"):
        sys.exit(f"{name}: Triton did not use {addressing} instructions")
    Path(output).write_bytes(compiled.asm["hsaco"])
    launch = {"threads": compiled.metadata.num_warps * int(lanes), "lds": compiled.metadata.shared}
    Path(output).with_suffix(".json").write_text(json.dumps(launch))


if __name__ == "__main__":
    main(*sys.argv[1:])
