#!/usr/bin/env python3
"""Measure how long lanec takes to refuse each input that is far beyond a limit, and how much memory."""

from __future__ import annotations

import runpy
import sys
import tempfile
from pathlib import Path

from common import lanec, reason, run

MOST_SECONDS, MOST_MEBIBYTES = 1, 1024


def main() -> None:
    limits = runpy.run_path(str(Path(__file__).parent / "../tests/limits/excesses.py"))["LIMITS"]
    slowest = largest = 0.0
    with tempfile.TemporaryDirectory() as name:
        source, cost = Path(name, "input"), Path(name, "cost")
        for limit in limits:
            source.write_text(limit.source(limit.excess))
            meter = ["/usr/bin/time", "--quiet", "-f", "%U %S %M", "-o", cost]
            result = run([*meter, lanec(), *limit.command, source, "-o", Path(name, "output")])
            user, system, peak = map(float, cost.read_text().split())
            print(f"{limit.name:20} {user + system:5.2f} CPU s {peak / 1024:6.0f} MiB")
            if result.returncode != 1 or limit.message not in result.stderr:
                sys.exit(f"not refused as expected: {reason(result)}")
            slowest, largest = max(slowest, user + system), max(largest, peak / 1024)
    print(f"limits: {len(limits)} refusals, within {slowest:.2f} CPU s and {largest:.0f} MiB")
    sys.exit(slowest > MOST_SECONDS or largest > MOST_MEBIBYTES)


if __name__ == "__main__":
    main()
