#!/usr/bin/env python3
"""Compile a folder of IR, check what comes out, and compare the cost. The checker must find nothing.

Every command runs as a whole process, on one thread. A time is the least of several runs.
"""

from __future__ import annotations

import argparse
import sys
import tempfile
from pathlib import Path

from common import cpu_seconds, lanec


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("cpu")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    files = sorted(options.folder.glob("*.ll"))
    if not files:
        sys.exit(f"no .ll files in {options.folder}")
    is_slower = False
    with tempfile.TemporaryDirectory() as scratch:
        output = Path(scratch, "output")
        for filetype in ("obj", "asm"):
            costs = []
            for file in files:
                flags = ["-j1", f"-mcpu={options.cpu}", f"-filetype={filetype}", "-o", output]
                compiling = min(cpu_seconds([lanec(), "compile", *flags, file]) for _ in range(options.runs))
                checking = min(cpu_seconds([lanec(), "check", output]) for _ in range(options.runs))
                costs.append((checking / compiling, file.stem, compiling, checking))
            worst, name, _, _ = max(costs)
            compiling, checking = sum(cost[2] for cost in costs), sum(cost[3] for cost in costs)
            print(
                f"checker {options.cpu} {filetype}: {len(files)} modules, no finding; compile {compiling:.2f} CPU s, "
                f"check {checking:.2f} ({checking / compiling:.0%}; at most {worst:.0%}, on {name})"
            )
            is_slower |= worst > 1
    sys.exit(is_slower)


if __name__ == "__main__":
    main()
