#!/usr/bin/env python3
"""Check that lanec's time and memory grow with its input and no faster.

Each shape of shapes.py is compiled at a size and at ten times that size.
"""

from __future__ import annotations

import argparse
import sys
import tempfile
from pathlib import Path

from common import cpu_seconds, lanec, reason, run

SIZES = {"straight": 4000, "pressure": 400, "branches": 1000, "nest": 200, "switch": 1000, "kernels": 1000}
SIZES |= {"chain": 4000, "phis": 400, "exits": 200, "loops": 100, "calls": 500, "tile": 1000}


def cost(shape: str, size: int, cpu: str, scratch: Path) -> tuple[float, int]:
    """The least CPU seconds of three runs, and peak KiB."""
    source, peak = scratch / "in.ll", scratch / "peak"
    source.write_text(run([Path(__file__).with_name("shapes.py"), shape, size]).stdout)
    command = [lanec(), "compile", "-j1", f"-mcpu={cpu}", "-O2", "-filetype=obj", source, "-o", scratch / "out.o"]
    result = run(["/usr/bin/time", "-f", "%M", "-o", peak, "timeout", "20", *command])
    if result.returncode:
        sys.exit(f"growth: {shape} {size}: {reason(result)}")
    return min(cpu_seconds(command) for _ in range(3)), int(peak.read_text())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cpu")
    parser.add_argument("--most", type=float, default=15, help="the most that ten times the input may cost")
    options = parser.parse_args()
    worst = (0.0, "")
    with tempfile.TemporaryDirectory() as scratch:
        for shape, size in SIZES.items():
            if shape == "tile" and not options.cpu.startswith(("gfx908", "gfx90a", "gfx94", "gfx95")):
                continue
            small, large = (cost(shape, n, options.cpu, Path(scratch)) for n in (size, 10 * size))
            print(f"{shape} {size} -> {10 * size}: {small[0]:.3f} -> {large[0]:.3f} s, {small[1]} -> {large[1]} KiB")
            worst = max(worst, (large[0] / small[0], f"{shape} time"), (large[1] / small[1], f"{shape} memory"))
    print(f"growth {options.cpu}: ten times the input costs at most {worst[0]:.1f} times ({worst[1]})")
    sys.exit(worst[0] > options.most)


if __name__ == "__main__":
    main()
