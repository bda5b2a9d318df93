"""Rows for the kernels of triton_kernels.py, against NumPy on one thread."""

import functools
import hashlib
import importlib.metadata
import importlib.util
import json
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy
from column import Absent, Action, Column, Row, Times, buffer_of, require
from frame import HERE, measure
from qcode import Address, Gpu

SOURCE = HERE / "triton_kernels.py"


@dataclass
class Problem:
    inputs: list[Any]
    result: Any
    sizes: list[int]  # the arguments after the result
    groups: tuple[int, int]
    baseline: Callable[[], Any]  # gives the right result
    tolerance: float  # of the largest result

    def check(self, name: str) -> None:
        wanted = self.baseline()
        require(bool(abs(self.result - wanted).max() <= self.tolerance * abs(wanted).max()), name)


def aligned(values: Any, kind: str) -> Any:
    return numpy.frombuffer(buffer_of(values.astype(kind).tobytes()), kind).reshape(values.shape)


def normal(seed: int, shape: tuple[int, ...], kind: str = "f4") -> Any:
    return aligned(numpy.random.default_rng(seed).standard_normal(shape), kind)


def zeros(like: Any, kind: str = "f4") -> Any:
    return aligned(numpy.zeros_like(like), kind)


def add() -> Problem:
    x, y = (normal(seed, (1 << 20,)) for seed in range(2))
    wanted = zeros(x)
    return Problem([x, y], zeros(x), [x.size], (x.size // 1024, 1), lambda: numpy.add(x, y, out=wanted), 0)


def softmax_into(out: Any, x: Any) -> Any:
    """Baselines work in arrays that exist, since making new ones can take longer than the arithmetic."""
    numpy.subtract(x, x.max(1, keepdims=True), out=out)
    numpy.exp(out, out=out)
    out /= out.sum(1, keepdims=True)
    return out


def softmax() -> Problem:
    x = normal(0, (1024, 1000))
    return Problem([x], zeros(x), [1000], (1024, 1), functools.partial(softmax_into, zeros(x), x), 1e-5)


def layer_norm() -> Problem:
    x, gain, bias = normal(0, (1024, 1000)), normal(1, (1000,)), normal(2, (1000,))
    out, squares = zeros(x), zeros(x)

    def baseline() -> Any:
        centred = numpy.subtract(x, x.mean(1, keepdims=True), out=out)
        centred *= 1 / numpy.sqrt(numpy.square(centred, out=squares).mean(1, keepdims=True) + 1e-5)
        centred *= gain
        centred += bias
        return centred

    return Problem([x, gain, bias], zeros(x), [1000], (1024, 1), baseline, 1e-5)


def product(kind: str) -> Problem:
    """Sums of 256 products of bytes are exact in f32."""
    is_exact = kind == "i1"
    a, b = (normal(seed, (256, 256), kind) for seed in range(2))
    if is_exact:
        a, b = (aligned(numpy.random.default_rng(seed).integers(-128, 128, a.shape), kind) for seed in range(2))
    baseline = functools.partial(numpy.matmul, aligned(a, "f4"), aligned(b, "f4"), out=zeros(a))
    return Problem([a, b], zeros(a, "i4" if is_exact else "f4"), [256], (4, 4), baseline, 0 if is_exact else 1e-5)


def attention() -> Problem:
    halves = [normal(seed, (512, 64), "f2") for seed in range(3)]
    q, k, v = (aligned(matrix, "f4") for matrix in halves)
    future = aligned(numpy.triu(numpy.full((512, 512), -numpy.inf), 1), "f4")
    room, out = zeros(future), zeros(q)

    def baseline() -> Any:
        scores = numpy.matmul(q * numpy.float32(0.125), k.T, out=room)
        scores += future
        return numpy.matmul(softmax_into(scores, scores), v, out=out)

    return Problem(halves, zeros(q, "f2"), [], (8, 1), baseline, 2e-3)


# Each has its words, its baseline's, its problem and its target.
KERNELS: dict[str, tuple[str, str, Callable[[], Problem], float]] = {
    "add": ("adding a million floats", "NumPy", add, 5),
    "softmax": ("softmax", "NumPy", softmax, 2.5),
    "layer-norm": ("layer norm", "NumPy", layer_norm, 2.5),
    "product-f16": ("f16 product", "NumPy's f32 product", functools.partial(product, "f2"), 25),
    "product-i8": ("i8 product", "NumPy's f32 product", functools.partial(product, "i1"), 5),
    "product-f32": ("f32 product", "NumPy's f32 product", functools.partial(product, "f4"), 8),
    "attention": ("causal attention", "NumPy", attention, 10),
}


def compiled(column: Column, name: str, addressing: str) -> tuple[Path, dict[str, int]]:
    """A code object, with the threads and the LDS to launch it with. Triton is slow, so they are kept between runs."""
    if not importlib.util.find_spec("triton"):
        raise Absent("Triton in this Python")
    version = hashlib.sha256(SOURCE.read_bytes() + importlib.metadata.version("triton").encode()).hexdigest()[:12]
    folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "qcode-bench" / version
    code = folder / f"{name}-{addressing}-{column.target}.hsaco"
    if not code.with_suffix(".json").exists():
        folder.mkdir(parents=True, exist_ok=True)
        measure([sys.executable, SOURCE, name, column.target, str(column.lanes), addressing, code])
    return code, json.loads(code.with_suffix(".json").read_text())


def launcher(column: Column, gpu: Gpu, name: str, addressing: str, problem: Problem) -> Action:
    code, shape = compiled(column, name, addressing)
    arguments = [*problem.inputs, problem.result, *map(numpy.int32, problem.sizes), Address(0), Address(0)]
    return functools.partial(gpu.load(code).launch, *arguments, groups=problem.groups, threads=shape["threads"],
                             lds=shape["lds"])


def race(name: str, addressing: str, column: Column) -> Times:
    problem = KERNELS[name][2]()
    with column.new_gpu() as gpu:
        launch = launcher(column, gpu, name, addressing, problem)
        times = column.race(gpu, launch, problem.baseline)
        problem.result.fill(0)
        launch()
    problem.check(name)
    return times


ROWS = [
    Row(name + suffix, f"Triton: {work}, {addressing} instructions", baseline,
        functools.partial(race, name, addressing), at_most=target, is_kernel=True)
    for name, (work, baseline, _, target) in KERNELS.items()
    for addressing, suffix in (("buffer", ""), ("global", "-global"))
]
