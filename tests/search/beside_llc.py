#!/usr/bin/env python3
"""Run every kernel and function of some IR on seeded data, from lanec's code and from llc-22's, and compare memory.

A run counts only if llc's code gets through it. A difference is reported if llc gives one answer at -O0 and at -O2.
Real IR has undefined results too, so each report is a place to look, and not yet a fault.
"""

import argparse
import random
import re
import subprocess
import sys
import warnings
from collections import Counter
from functools import cache
from pathlib import Path

import numpy as np
from callers import SHARED_BYTES, Parameter, Signature, signatures, with_callers

import lanec

WORDS = 1 << 14
EDGES = [0, 1, 2, 7, 31, 0x7F, 0x80, 0xFF, 0x7FFF, 0x8000, 0xFFFF, 0xFFFFFF, 0x7C00FC00, 0x7F800000, 0x3F800000]
EDGES += [0x7FFFFFFF, 0x80000000, 0xFFFF0000, 0xFFFFFFFE, 0xFFFFFFFF]
RELAXED = re.compile(r"\b(fast|nnan|ninf|afn|arcp|reassoc|nofpclass)\b|-fp-math\"=\"true")
FLOAT_TYPES = {"half": np.float16, "float": np.float32, "double": np.float64}
SHADER = re.compile(r"^define (.*)amdgpu_(ps|vs|gs|cs|hs|es|ls) ", re.M)
INSTRUCTION = re.compile(r"^  .*", re.M)


@cache
def data(profile: str, seed: int) -> np.ndarray:
    rng = np.random.default_rng(seed)
    if profile == "small":
        return rng.integers(0, 8, WORDS, np.uint32)
    if profile == "small pairs":
        return rng.integers(0, 8, WORDS // 2, np.uint64).view(np.uint32)
    if profile == "floats":
        return rng.uniform(-4, 4, WORDS).astype(np.float32).view(np.uint32)
    if profile == "halves":
        return rng.uniform(-4, 4, 2 * WORDS).astype(np.float16).view(np.uint32)
    if profile == "edges":
        return rng.choice(np.array(EDGES, np.uint32), WORDS)
    return rng.integers(0, 1 << 32, WORDS, np.uint32)


def without_undefined_operands(instruction: re.Match[str]) -> str:
    return re.sub(r"(?<= )(undef|poison)\b(?!\.)", "zeroinitializer", instruction[0])


def argument(parameter: Parameter, size: int, profile: str, number: int) -> object:
    if parameter.kind == "ptr addrspace(3)":
        return lanec.Local(SHARED_BYTES if number == 3 else 4096)
    if parameter.kind.startswith("ptr") and "byref" not in parameter.text:
        return data(profile, number).copy()
    rng = random.Random(f"{profile} {number}")
    if parameter.kind in FLOAT_TYPES:
        return FLOAT_TYPES[parameter.kind](rng.uniform(0, 4))
    if parameter.kind == "i1":
        return bytes([rng.randrange(2)])
    if re.fullmatch(r"i\d+", parameter.kind) and profile not in ("edges", "bits"):
        return rng.randrange(1, 16).to_bytes(size, "little")
    return data(profile, number).tobytes()[:size]


def outcome(code: bytes, kernel: Signature, layout: tuple[list[int], list[int]], profile: str) -> np.ndarray | str:
    """All the buffers after a run, or why it stopped."""
    sizes, group = layout
    arguments = [argument(each, sizes[at], profile, at) for at, each in enumerate(kernel.parameters)]
    try:
        lanec.run(code, kernel.name, *arguments, grid=group, group=group, instruction_limit=200_000)
    except lanec.Error as error:
        return error.message
    return np.concatenate([np.zeros(0, np.uint32), *(each for each in arguments if isinstance(each, np.ndarray))])


def are_close(have: np.ndarray, want: np.ndarray, tolerance: float) -> np.ndarray:
    with np.errstate(all="ignore"):
        is_normal = np.abs(want) >= np.finfo(want.dtype).tiny
        is_near = is_normal & (np.abs(have - want) <= tolerance * np.abs(want))
        return (have == want) | is_near | (np.isnan(have) & np.isnan(want))


def difference(have: np.ndarray | str, want: np.ndarray, body: str) -> str | None:
    """Where the code has floats, rounding and the bits of a NaN may differ."""
    if isinstance(have, str):
        return have
    differs = have != want
    if not differs.any():
        return None
    if "float" in body:
        differs &= ~are_close(have.view(np.float32), want.view(np.float32), 1e-4)
    if "double" in body:
        differs &= ~are_close(have.view(np.float64), want.view(np.float64), 1e-7).repeat(2)
    if "half" in body:
        differs &= ~are_close(have.view(np.float16), want.view(np.float16), 4e-3).reshape(-1, 2).all(axis=1)
    if "bfloat" in body:
        widened = [(each.view(np.uint16).astype(np.uint32) << 16).view(np.float32) for each in (have, want)]
        differs &= ~are_close(*widened, 2e-2).reshape(-1, 2).all(axis=1)
    places = np.flatnonzero(differs)
    if not len(places):
        return None
    at = places[0]
    return f"{len(places)} words; word {at % WORDS} of buffer {at // WORDS} is {have[at]:08x}, not {want[at]:08x}"


def output_of(*command: str, stdin: bytes) -> bytes:
    return subprocess.run(command, input=stdin, capture_output=True, check=True, timeout=120).stdout


def layouts(code: bytes) -> dict[str, tuple[list[int], list[int]]]:
    """For each kernel, the sizes of its arguments and a work-group that it takes."""
    notes = output_of("llvm-readelf-22", "--notes", "-", stdin=code).decode(errors="replace")
    found = {}
    for entry in re.split(r"^  - ", notes, flags=re.M):
        if name := re.search(r"^    \.name: +'?([^'\n]*)", entry, re.M):
            required = re.search(r"\.reqd_workgroup_size:\s+- (\d+)\s+- (\d+)\s+- (\d+)", entry)
            most = min(int(size) for size in re.findall(r"\.(?:max_flat_workgroup|wavefront)_size: +(\d+)", entry))
            sizes = [int(size) for size in re.findall(r"\.size: +(\d+)", entry)]
            found[name[1]] = sizes, [int(side) for side in required.groups()] if required else [most]
    return found


def compare(path: Path, options: argparse.Namespace, tally: Counter[str]) -> None:
    flags = ["-mtriple=amdgcn-amd-amdhsa", f"-mcpu={options.cpu}", f"-mattr={options.mattr}"]
    printed = output_of("opt-22", "-S", flags[0], stdin=path.read_bytes()).decode(errors="replace")
    module = with_callers(SHADER.sub(r"define \1", INSTRUCTION.sub(without_undefined_operands, printed)))

    @cache
    def theirs(level: int) -> bytes:
        return output_of("llc-22", *flags, f"-O{level}", "-filetype=obj", stdin=module.encode())

    known = layouts(theirs(2))
    ours = lanec.compile(module, cpu=options.cpu, features=options.mattr, level=options.level, filetype="obj")
    bodies = {name.strip('"'): body for name, body in re.findall(r"^define [^@]*@([^(]+)(.*?^})", module, re.M | re.S)}
    for kernel in signatures(module):
        if kernel.name not in known or len(known[kernel.name][0]) < len(kernel.parameters):
            continue
        body = bodies[kernel.name] + bodies.get(kernel.name.partition(".")[2], "")
        for profile in ["small", "small pairs", "floats", "halves", *["edges", "bits"] * (not RELAXED.search(body))]:
            want = outcome(theirs(2), kernel, known[kernel.name], profile)
            if isinstance(want, str):
                continue
            tally["runs"] += 1
            why = difference(outcome(ours, kernel, known[kernel.name], profile), want, body)
            if why and not difference(outcome(theirs(0), kernel, known[kernel.name], profile), want, body):
                print(f"{path.name} {options.cpu} {kernel.name}, on {profile}: {why}", flush=True)
                tally["differences"] += 1
                break


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cpu")
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--mattr", default="")
    parser.add_argument("--level", type=int, default=2, help="lanec's")
    options = parser.parse_args()
    warnings.simplefilter("ignore", lanec.LanecWarning)
    tally: Counter[str] = Counter()
    for path in options.files:
        try:
            compare(path, options, tally)
        except subprocess.SubprocessError:
            tally["left out"] += 1
        except lanec.Error as error:
            print(f"{path.name} {options.cpu}: refused: {error.message}", flush=True)
            tally["refused"] += 1
    print(
        f"beside llc, {options.cpu}: {tally['runs']} runs, {tally['differences']} differences; "
        f"lanec refused {tally['refused']} files, and LLVM {tally['left out']}"
    )
    sys.exit(bool(tally["differences"] or not tally["runs"]))


if __name__ == "__main__":
    main()
