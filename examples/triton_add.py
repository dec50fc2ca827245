"""A Triton kernel, compiled by lanec for gfx942 and run in the emulator."""

import numpy as np
import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource

import lanec.triton


@triton.jit
def add(x, y, out, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(out + at, tl.load(x + at) + tl.load(y + at))


lanec.triton.enable()

# On a GPU, all the rest is `add[(2,)](x, y, out, BLOCK=256)`.
source = ASTSource(add, {"x": "*fp32", "y": "*fp32", "out": "*fp32", "BLOCK": "constexpr"}, {"BLOCK": 256})
kernel = triton.compile(source, GPUTarget("hip", "gfx942", 64), {"num_warps": 4})
x, out = np.arange(512, dtype=np.float32), np.zeros(512, np.float32)
scratch = profile = None  # Triton adds these two parameters to every kernel.
lanec.run(kernel.asm["hsaco"], "add", x, x, out, scratch, profile, grid=2 * 256, group=256)
print(out[-4:])
