#!/usr/bin/env python3
"""Time the whole of triton.compile, with an empty cache, with Triton's own back end and with lanec.

The kernels are those of tests/triton. A time is the least processor time of a few tries, in a process that has compiled
before. "Back end" is the stages that lanec replaces. Needs the triton package, and lanec's as bench/latency.py does.
"""

import argparse
import importlib
import os
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from triton import knobs

import lanec.triton

TRIES = 3
Stage = Callable[..., Any]


class BackEndClock:
    """A stage hook. lanec's hook calls it after replacing the stages."""

    seconds = 0.0

    def __call__(self, *arguments: Any) -> tuple[str, str]:
        for name in ["amdgcn", "hsaco"] if arguments else []:
            arguments[1][name] = self.timed(arguments[1][name])
        return "", ""

    def timed(self, stage: Stage) -> Stage:
        def run_stage(*arguments: Any) -> Any:
            start = time.process_time()
            result = stage(*arguments)
            self.seconds += time.process_time() - start
            return result

        return run_stage


def milliseconds(kernel: Any, cpu: str, clock: BackEndClock) -> tuple[float, float]:
    """In all, and in the back end."""
    with tempfile.TemporaryDirectory() as cache:
        os.environ["TRITON_CACHE_DIR"] = cache
        clock.seconds, start = 0, time.process_time()
        kernel.compile(cpu)
        return 1000 * (time.process_time() - start), 1000 * clock.seconds


def print_row(name: str, figures: list[float]) -> None:
    print(f"{name:18}", *(f"{figure:14.1f}" for figure in figures))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cpu")
    cpu = parser.parse_args().cpu
    sys.path.append(str(Path(__file__).parents[1] / "tests/triton"))
    clock = knobs.runtime.add_stages_inspection_hook = BackEndClock()
    print(f"{'ms':18}", *(f"{title:>14}" for title in ["LLVM: in all", "back end", "lanec: in all", "back end"]))
    rows = []
    for name, kernel in importlib.import_module("generate").KERNELS.items():
        if kernel.only and cpu not in kernel.only:
            continue
        row: list[float] = []
        for choose in [lanec.triton.disable, lanec.triton.enable]:
            choose()
            row += min(milliseconds(kernel, cpu, clock) for _ in range(TRIES))
        print_row(name, row)
        rows.append(row)
    totals = [sum(column) for column in zip(*rows, strict=True)]
    print_row("total", totals)
    print(
        f"triton.compile is {totals[0] / totals[2]:.2f} times as fast, its back end {totals[1] / totals[3]:.1f} times"
    )


if __name__ == "__main__":
    main()
