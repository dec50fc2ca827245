#!/usr/bin/env python3
"""Count the instructions that the emulator executes for the Triton kernels, in lanec's code and in llc-22's.

The kernels, their inputs and the checks of their results are those of tests/triton, so NumPy and pytest are needed.
"""

from __future__ import annotations

import argparse
import re
import sys
from pathlib import Path
from statistics import geometric_mean

from common import run

TESTS = Path(__file__).parent.parent / "tests/triton"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cpu", help="gfx942, gfx950, gfx1100 or gfx1201")
    options = parser.parse_args()
    result = run([sys.executable, "-m", "pytest", "-qs", "-p", "no:cacheprovider", "-k", options.cpu, TESTS], 3600)
    if result.returncode:
        sys.exit(result.stdout + result.stderr)
    counts: dict[str, dict[str, int]] = {}
    for kernel, compiler, count in re.findall(r"/(\w+)\.ll from (\w+): (\d+) instructions", result.stdout):
        counts.setdefault(kernel, {})[compiler] = int(count)
    ratios = {kernel: both["lanec"] / both["llc"] for kernel, both in counts.items()}
    for kernel, ratio in ratios.items():
        print(f"{kernel}: lanec {counts[kernel]['lanec']}, llc {counts[kernel]['llc']}, {ratio:.2f}")
    print(f"executed {options.cpu}: {len(ratios)} kernels, {geometric_mean(ratios.values()):.3f} of llc's instructions")


if __name__ == "__main__":
    main()
