"""Compiles squares.ll and runs it in the emulator."""

from pathlib import Path

import numpy as np

import lanec

code_object = lanec.compile(Path(__file__).with_name("squares.ll"), cpu="gfx1100")
out = np.zeros(16, np.uint32)
lanec.run(code_object, "squares", out, np.uint32(100), grid=16, group=8)
print(out)
