"""Triton's own compiler and launcher, against NumPy. test_hip.py runs it with Triton's Python."""

import numpy as np
import triton
import triton.language as tl
from no_torch import Tensor


@triton.jit
def product_then_softmax(a, b, out, total, SIZE: tl.constexpr):
    rows = tl.program_id(0) * SIZE + tl.arange(0, SIZE)[:, None]
    inner, columns = tl.arange(0, SIZE)[:, None], tl.arange(0, SIZE)[None, :]
    product = tl.dot(tl.load(a + rows * SIZE + columns), tl.load(b + inner * SIZE + columns))
    powers = tl.exp(product - tl.max(product, 1)[:, None])
    tl.store(out + rows * SIZE + columns, powers / tl.sum(powers, 1)[:, None])
    tl.atomic_add(total, 1)


chance = np.random.default_rng(1)
a, b = (chance.standard_normal(shape).astype(np.float16) for shape in ((96, 32), (32, 32)))
out, total = Tensor(np.zeros((96, 32), np.float32)), Tensor(np.zeros(1, np.int32))
product_then_softmax[(3,)](Tensor(a), Tensor(b), out, total, SIZE=32)
powers = np.exp(a.astype(np.float64) @ b.astype(np.float64))
np.testing.assert_allclose(out.numpy(), powers / powers.sum(1, keepdims=True), rtol=1e-3)
print(triton.runtime.driver.active.get_current_target().arch, total.numpy()[0])
