#!/usr/bin/env python3
"""Compare lanec with llc-22 -O2 on a folder of R600 IR: processor time, peak memory and ALU groups.

Only files that both compile count. Groups are counted in `lanec dis` of both compilers' objects.
Exits 1 unless lanec is 10 times as fast, in a third of the memory, with at most 1.1 times the groups.
"""

from __future__ import annotations

import argparse
import re
import resource
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

LEAST_SPEED, MOST_MEMORY, MOST_GROUPS = 10, 1 / 3, 1.1
LAST_IN_GROUP = re.compile(r"^\s*[\w -]+ \* |GROUP_BARRIER", re.MULTILINE)


@dataclass
class Cost:
    seconds: float
    kilobytes: int
    groups: int


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(command: list[str], lanec: str) -> Cost | None:
    """None where the compiler fails. A child of Python inherits its peak memory, so GNU time measures that."""
    with tempfile.TemporaryDirectory() as folder:
        output, peak = Path(folder, "out.o"), Path(folder, "peak")
        command = [*command, "-o", str(output)]
        timed = ["time", "-f", "%M", "-o", str(peak), "timeout", "60", *command]
        if subprocess.run(timed, capture_output=True, check=False).returncode:
            return None
        before = children_seconds()
        subprocess.run(command, capture_output=True, check=True)
        seconds = children_seconds() - before
        listing = subprocess.run([lanec, "dis", output], capture_output=True, text=True, check=True).stdout
        return Cost(seconds, int(peak.read_text()), len(LAST_IN_GROUP.findall(listing)))


def total(costs: list[Cost]) -> Cost:
    return Cost(
        sum(cost.seconds for cost in costs), max(cost.kilobytes for cost in costs), sum(cost.groups for cost in costs)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("cpu")
    parser.add_argument("--lanec", default="build/lanec")
    parser.add_argument("--every", type=int, default=1, help="take every Nth file")
    options = parser.parse_args()

    pairs: list[tuple[Cost, Cost]] = []
    for source in sorted(path for path in options.folder.glob("*.ll") if path.stat().st_size)[:: options.every]:
        flags = ["-mtriple=r600--", f"-mcpu={options.cpu}", "-O2", "-filetype=obj", str(source)]
        ours = measure([options.lanec, "compile", *flags], options.lanec)
        theirs = ours and measure(["llc-22", *flags], options.lanec)
        if ours and theirs:
            pairs.append((ours, theirs))
    if not pairs:
        sys.exit("no file compiles with both")

    lanec, llc = total([pair[0] for pair in pairs]), total([pair[1] for pair in pairs])
    for name, cost in ("lanec", lanec), ("llc-22", llc):
        print(f"{name:7} {cost.seconds:8.2f} s {cost.kilobytes / 1024:8.1f} MiB at most {cost.groups:9} groups")
    speed, memory, groups = llc.seconds / lanec.seconds, lanec.kilobytes / llc.kilobytes, lanec.groups / llc.groups
    ratios = f"{speed:.1f}x the speed, {memory:.2f}x the memory, {groups:.2f}x the groups"
    print(f"r600 {options.cpu}: {len(pairs)} files, {ratios}")
    sys.exit(speed < LEAST_SPEED or memory > MOST_MEMORY or groups > MOST_GROUPS)


if __name__ == "__main__":
    main()
