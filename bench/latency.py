#!/usr/bin/env python3
"""Time small kernels through the library, from IR text in memory to a code object, as a JIT would call it.

The calls go through the Python package, whose own work is counted. Name a Release build's library in LANEC_LIBRARY,
and put python/ on PYTHONPATH, unless the package is installed.
"""

import argparse
import resource
import statistics
import tarfile
import time
from pathlib import Path

import lanec

ROOT = Path(__file__).parents[1]
WARM_UP = 100


def kernels(cpu: str) -> dict[str, bytes]:
    found = {"squares": (ROOT / "examples/squares.ll").read_bytes()}
    with tarfile.open(ROOT / "tests/triton/ir.tar.xz") as archive:
        for name in ["vector_add", "softmax"]:
            member = archive.extractfile(f"{cpu}/{name}.ll")
            assert member
            found[f"Triton's {name}"] = member.read()
    return found


def milliseconds(ir: bytes, cpu: str) -> float:
    start = time.perf_counter()
    lanec.compile(ir, cpu=cpu)
    return 1000 * (time.perf_counter() - start)


def resident_kib() -> int:
    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize() // 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cpu", choices=["gfx942", "gfx950", "gfx1100", "gfx1201"])
    parser.add_argument("--count", type=int, default=10000, help="compiles of each kernel")
    options = parser.parse_args()
    print(f"{'kernel':20} {'instructions':>12} {'first ms':>9} {'median ms':>10} {'memory growth KiB':>18}")
    for name, ir in kernels(options.cpu).items():
        first, *_ = (milliseconds(ir, options.cpu) for _ in range(WARM_UP))
        times = memoryview(bytearray(8 * options.count)).cast("d")  # Its memory is taken before the count starts.
        before = resident_kib()
        for index in range(options.count):
            times[index] = milliseconds(ir, options.cpu)
        growth = resident_kib() - before
        size = lanec.stats(lanec.compile(ir, cpu=options.cpu))["kernels"][0]["instructions"]
        print(f"{name:20} {size:12} {first:9.3f} {statistics.median(times):10.3f} {growth:18}")


if __name__ == "__main__":
    main()
