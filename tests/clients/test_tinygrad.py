"""tinygrad's kernels, compiled by lanec and run in the emulator, against NumPy."""

import runpy
from pathlib import Path

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

import lanec

pytest.importorskip("tinygrad", reason="scripts/test-clients installs it")

from tinygrad import Context, Device, Tensor, Variable, dtypes
from tinygrad.device import CompileError
from tinygrad.runtime.support.elf import elf_loader

import lanec.tinygrad

CPUS = ["gfx942", "gfx950", "gfx1100", "gfx1201"]
R_AMDGPU_REL64 = 5


@pytest.fixture(params=CPUS)
def programs(request, monkeypatch):
    """The objects that the test has run. Each must be free of hazards, and one that tinygrad's loader takes."""
    lanec.tinygrad.enable()
    ran, run = [], lanec.tinygrad.run
    monkeypatch.setattr(lanec.tinygrad, "run", lambda *words, **keys: ran.append(words[0]) or run(*words, **keys))
    with Context(DEV=f"LANEC::{request.param}"):
        yield ran
    assert ran
    for program in set(ran):
        _, sections, relocations = elf_loader(program)
        assert [section.header.sh_size for section in sections if section.name == ".rodata"] == [64]
        assert [kind for _, _, kind, _ in relocations] == [R_AMDGPU_REL64]
        assert request.param in lanec.disassemble(program)
        lanec.check(program)


def random(*shape, dtype=np.float32):
    return np.random.default_rng(shape).standard_normal(shape).astype(dtype)


def softmax(x):
    return np.exp(x) / np.exp(x).sum(-1, keepdims=True)


def assert_close(tensor, expected, tolerance=1e-4):
    np.testing.assert_allclose(tensor.numpy(), expected, rtol=tolerance, atol=tolerance)


def test_reductions(programs):
    x = random(37, 256)
    assert_close(Tensor(x).sum(), x.sum(dtype=float))
    assert_close(Tensor(x).max(0), x.max(0))
    assert_close(Tensor(x).argmax(1), x.argmax(1))
    assert_close(Tensor(x[0]).cumsum(), x[0].cumsum(dtype=float))


def test_softmax_and_normalisation(programs):
    """Each is several kernels, which tinygrad compiles in other processes."""
    x = random(16, 100)
    assert_close(Tensor(x).softmax(), softmax(x))
    assert_close(Tensor(x).layernorm(), (x - x.mean(1, keepdims=True)) / np.sqrt(x.var(1, keepdims=True) + 1e-5))


def test_convolution(programs):
    image, weights = random(2, 4, 12, 12), random(8, 4, 3, 3)
    windows = sliding_window_view(np.pad(image, [(0, 0), (0, 0), (1, 1), (1, 1)]), (3, 3), (2, 3))
    expected = np.einsum("nchwij,ocij->nohw", windows, weights).clip(0).reshape(2, 8, 6, 2, 6, 2).max((3, 5))
    assert_close(Tensor(image).conv2d(Tensor(weights), padding=1).relu().max_pool2d(), expected)


@pytest.mark.parametrize("dtype", [dtypes.half, dtypes.bfloat16], ids=str)
def test_matrix_multiply_on_tensor_cores(programs, dtype):
    a, b = (random(64, 128) * 8).round(), (random(128, 64) * 8).round()
    left, right = Tensor(a).cast(dtype).realize(), Tensor(b).cast(dtype).realize()
    assert_close(left.matmul(right, dtype=dtypes.float), a @ b, 0)
    assert any(name in lanec.disassemble(programs[-1]) for name in ["v_mfma", "v_wmma"])


def test_attention(programs):
    q, k, v = random(3, 2, 32, 16)
    expected = softmax(q @ k.transpose(0, 2, 1) / 4) @ v
    assert_close(Tensor(q).scaled_dot_product_attention(Tensor(k), Tensor(v)), expected)


def test_elementwise(programs):
    x, n = random(203), (random(203) * 1e6).astype(np.int64)
    assert_close(Tensor(x).sin() + Tensor(x).abs().log() * Tensor(x).tanh(), np.sin(x) + np.log(abs(x)) * np.tanh(x))
    assert_close(Tensor(n) // (Tensor(n).abs() % 97 + 1), n // (abs(n) % 97 + 1), 0)
    assert_close(Tensor(x)[Tensor(n % 203)], x[n % 203], 0)


def test_a_size_that_is_given_at_the_launch(programs):
    x = random(64)
    assert_close(Tensor(x)[: Variable("size", 1, 64).bind(41)].sum(), x[:41].sum())


@pytest.mark.parametrize("programs", ["gfx950"], indirect=True)
def test_fp8(programs):
    """tinygrad converts through a function, and its loader cannot relocate a call."""
    x = np.float32([0.5, -3, 448, 1e4, 0.3])
    assert_close(Tensor(x).cast(dtypes.fp8e4m3).realize().float(), [0.5, -3, 448, 448, 0.3125], 0)


def test_an_error_is_tinygrads():
    lanec.tinygrad.enable()
    with Context(DEV="LANEC::gfx1100"), pytest.raises(CompileError, match=":1:1: error"):
        Device["LANEC"].compiler.compile("nonsense")


def test_example(capsys):
    runpy.run_path(Path(__file__).parents[2] / "examples/tinygrad_layer.py")
    assert capsys.readouterr().out == "[45. 54. 81. 90.]\n"
