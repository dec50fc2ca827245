"""lanec in place of tinygrad's AMDLLVMCompiler, and its emulator as a tinygrad device.

    import lanec.tinygrad
    lanec.tinygrad.enable()

With DEV=AMD:LLVM, a GPU then runs lanec's code. With DEV=LANEC::gfx1100, the emulator does.
"""

import sys
from dataclasses import replace
from typing import Any

import numpy as np
from tinygrad.device import Compiled, CompileError, Compiler, Program, TinyELF
from tinygrad.helpers import Target
from tinygrad.renderer.llvmir import AMDLLVMRenderer
from tinygrad.runtime.ops_python import PythonAllocator
from tinygrad.runtime.support import compiler_llvm

from ._diagnostics import Error
from ._library import fingerprint
from ._operations import compile, disassemble
from ._run import run

Sides = tuple[int, int, int]


class LanecCompiler(Compiler):
    """Makes the relocatable object that tinygrad's loader takes."""

    def __init__(self, arch: str) -> None:
        self.arch = arch
        super().__init__(f"compile_lanec_{fingerprint()}_{arch}")

    def compile(self, src: str) -> bytes:
        try:
            return compile(src, cpu=self.arch, triple="amdgcn-amd-amdhsa", features="+cumode", filetype="obj")
        except Error as error:
            raise CompileError(error) from error

    def disassemble(self, lib: bytes) -> None:
        print(disassemble(lib))


class EmulatedProgram(Program):
    def __init__(self, device: Compiled, program: TinyELF) -> None:
        self.program = program

    def __call__(
        self,
        *buffers: memoryview,
        global_size: Sides = (1, 1, 1),
        local_size: Sides = (1, 1, 1),
        vals: tuple[int, ...] = (),
        **unused: Any,
    ) -> None:
        arrays = [np.frombuffer(buffer, np.uint8) for buffer in buffers]
        types = [dtype for _, _, dtype, _ in self.program.signature[len(buffers) :]]
        scalars = [np.dtype(dtype.fmt).type(value) for dtype, value in zip(types, vals, strict=True)]
        grid = [groups * side for groups, side in zip(global_size, local_size, strict=True)]
        run(self.program.lib, self.program.name, *arrays, *scalars, grid=grid, group=local_size, races=True)


class EmulatorRenderer(AMDLLVMRenderer):
    """Has tinygrad choose the same kernels as for a real GPU."""

    def __init__(self, target: Target) -> None:
        super().__init__(replace(target, device="AMD"))


class LanecDevice(Compiled):
    def __init__(self, device: str) -> None:
        super().__init__(device, PythonAllocator(self), [EmulatorRenderer], EmulatedProgram, arch="gfx1100")


def restore_renderer(kind: type[AMDLLVMRenderer], target: Target) -> AMDLLVMRenderer:
    enable()
    return kind(target)


def enable() -> None:
    """Call it before tinygrad opens the device, which is when it chooses a compiler."""
    compiler_llvm.AMDLLVMCompiler = LanecCompiler
    # tinygrad also compiles in new processes, which are sent a renderer and would otherwise pair it with LLVM.
    AMDLLVMRenderer.__reduce__ = lambda renderer: (restore_renderer, (type(renderer), renderer.target))
    # It finds a device by the name of its module.
    sys.modules["tinygrad.runtime.ops_lanec"] = sys.modules[__name__]
