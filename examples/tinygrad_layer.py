"""A tinygrad convolution, compiled by lanec for gfx1100 and run in the emulator."""

import numpy as np
from tinygrad import Context, Tensor

import lanec.tinygrad

lanec.tinygrad.enable()

with Context(DEV="LANEC::gfx1100"):  # On a GPU: DEV="AMD:LLVM"
    image = Tensor(np.arange(16, dtype=np.float32).reshape(1, 1, 4, 4))
    print(image.conv2d(Tensor.ones(1, 1, 3, 3)).relu().numpy().ravel())
