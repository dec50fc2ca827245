#!/usr/bin/env python3
"""Compile a folder of IR with lanec and with `llc-22 -O2`, in turn, and compare the cost and the code.

Both run as whole processes on one thread. The code is read with LLVM's tools, so neither compiler
reports on itself. A kernel counts with the functions that it can call. Code ratios are lanec / llc,
geometric means over kernels: lower is better.
"""

from __future__ import annotations

import argparse
import re
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import geometric_mean

from common import cpu_seconds, lanec, reason, run

# CPU prefix: (VGPRs of a SIMD, allocation granule, most waves), at the default wave size
REGISTER_FILES = {
    "gfx90a": (512, 8, 8), "gfx94": (512, 8, 8), "gfx95": (512, 8, 8), "gfx101": (1024, 8, 20),
    "gfx103": (1024, 16, 16), "gfx11": (1536, 24, 16), "gfx12": (1536, 24, 16), "": (256, 4, 10),
}  # fmt: skip
MEMORY = re.compile(r"(global|buffer|flat|scratch|image)_(load|sample|gather|store|atomic)")
Kernels = dict[str, dict[str, float]]


def timed(command: list[object], scratch: Path) -> tuple[float, int, str | None]:
    """CPU seconds, peak KiB and the error, if any. Two runs, so that the memory meter is not timed."""
    result = run(["/usr/bin/time", "-f", "%M", "-o", scratch / "peak", *command], 600)
    if result.returncode:
        return 0, 0, reason(result)
    return cpu_seconds(command), int((scratch / "peak").read_text()), None


def reachable(ir: str) -> dict[str, set[str]]:
    """For each function that the IR defines: itself and all that it refers to, directly or not."""
    name = r'@"?([\w.$-]+)'
    refers = {
        head: set(re.findall(name, body)) for head, body in re.findall(rf"^define [^@]*{name}(.*?)^}}", ir, re.M | re.S)
    }
    closures = {}
    for function in refers:
        found = [function]
        for caller in found:
            found += [callee for callee in refers[caller] if callee in refers and callee not in found]
        closures[function] = set(found)
    return closures


def round_trips(instructions: list[str], stores_count: bool) -> int:
    """How often straight-line execution waits for a vector-memory load issued since the last such wait."""
    trips = fresh = 0
    for instruction in instructions:
        if access := MEMORY.match(instruction):
            is_load = access[2] not in ("store", "atomic")
            fresh += is_load or (stores_count and fresh > 0)
        elif wait := re.search(r"vmcnt\((\d+)\)|s_wait_(?:loadcnt|samplecnt)(_dscnt)? (\w+)", instruction):
            left = int(wait[1]) if wait[1] else int(wait[3], 0) >> (8 if wait[2] else 0)
            if left < fresh:
                trips, fresh = trips + 1, 0
    return trips


def read_kernels(obj: Path, cpu: str, calls: dict[str, set[str]]) -> Kernels:
    """Figures for each kernel of an object. Raises ValueError where LLVM cannot read it."""
    bodies: dict[str, list[str]] = defaultdict(list)
    name = ""
    for line in run(["llvm-objdump-22", "-d", obj], 600).stdout.splitlines():
        if (label := re.match(r"[0-9a-f]+ <(.*)>:", line)) and label[1] in calls:
            name = label[1]
        elif line.startswith("\t") and "//" in line:
            bodies[name].append(line.split("//")[0].strip())
    for body in bodies.values():
        while body and body[-1] in ("s_nop 0", "s_code_end"):
            body.pop()
    total, granule, most = next(file for prefix, file in REGISTER_FILES.items() if cpu.startswith(prefix))
    kernels = {}
    for entry in re.split(r"^  - ", run(["llvm-readelf-22", "--notes", obj]).stdout, flags=re.M)[1:]:
        fields = dict(re.findall(r"^(?:    )?\.(\w+): +'?([^'\n]*)", entry, re.M))
        if "symbol" not in fields:
            continue
        body = [text for function in sorted(calls[fields["name"]]) for text in bodies[function]]
        if not body or any(text.startswith((".long", "<unknown>")) or "/*" in text for text in body):
            raise ValueError(f"llvm-objdump cannot decode {fields['name']}")
        vgprs = max(int(fields["vgpr_count"]), 1)
        kernels[fields["name"]] = {
            "instructions": sum(not text.startswith(("s_delay_alu", "s_clause")) for text in body),
            "round trips": 1 + round_trips(body, stores_count=not re.match(r"gfx1\d\d\d|gfx1\d-", cpu)),
            "1/occupancy": 1 / min(most, total // (-(-vgprs // granule) * granule)),
            "vgprs": vgprs,
            "scratch": int(fields["private_segment_fixed_size"]),
        }
    return kernels


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("cpu")
    parser.add_argument("--every", type=int, default=1, help="take every Nth file")
    parser.add_argument("--speed", type=float, default=0, help="fail below this many times llc's speed")
    parser.add_argument(
        "--code", type=float, help="fail where instructions, round trips or 1/occupancy exceed this ratio"
    )
    options = parser.parse_args()

    flags = ["-mtriple=amdgcn-amd-amdhsa", f"-mcpu={options.cpu}", "-O2", "-filetype=obj"]
    files = sorted(options.folder.glob("*.ll"))[:: options.every]
    seconds, peak, failed = [0.0, 0.0], [0, 0], 0
    ratios: dict[str, list[float]] = defaultdict(list)
    scratch_bytes = [0.0, 0.0]
    for file in files:
        with tempfile.TemporaryDirectory() as name:
            scratch = Path(name)
            ours = timed([lanec(), "compile", "-j1", *flags, file, "-o", scratch / "ours.o"], scratch)
            theirs = timed(["llc-22", *flags, file, "-o", scratch / "theirs.o"], scratch)
            try:
                if ours[2] or theirs[2]:
                    raise ValueError(ours[2] or f"llc: {theirs[2]}")
                calls = reachable(file.read_text(errors="replace"))
                have, want = (read_kernels(scratch / obj, options.cpu, calls) for obj in ("ours.o", "theirs.o"))
                if have.keys() != want.keys():
                    raise ValueError(f"kernels differ: {sorted(have.keys() ^ want.keys())}")
            except ValueError as error:
                failed += 1
                print(f"{file.stem}: FAILED: {error}")
                continue
        for side, (cost, kernels) in enumerate(((ours, have), (theirs, want))):
            seconds[side] += cost[0]
            peak[side] = max(peak[side], cost[1])
            scratch_bytes[side] += sum(kernel["scratch"] for kernel in kernels.values())
        row = [f"{theirs[0] / ours[0]:.1f}x speed"]
        for figure in ("instructions", "round trips", "1/occupancy", "vgprs") if want else ():
            of_file = [have[kernel][figure] / want[kernel][figure] for kernel in want]
            ratios[figure] += of_file
            row.append(f"{figure} {geometric_mean(of_file):.2f}")
        print(f"{file.stem}: {', '.join(row)}")
    if not ratios:
        sys.exit(f"compare {options.cpu}: 0 of {len(files)} files compile")

    speed = seconds[1] / seconds[0]
    means = {figure: geometric_mean(values) for figure, values in ratios.items()}
    print(f"CPU seconds: lanec {seconds[0]:.2f}, llc {seconds[1]:.2f}; peak KiB: lanec {peak[0]}, llc {peak[1]}")
    print(
        f"compare {options.cpu}: {len(files) - failed}/{len(files)} files, {speed:.1f}x speed, "
        + f"{peak[0] / peak[1]:.2f} memory, "
        + "".join(f"{figure} {mean:.3f}, " for figure, mean in means.items())
        + f"scratch {scratch_bytes[0]:.0f}/{scratch_bytes[1]:.0f} B"
    )
    worst = max(means[figure] for figure in ("instructions", "round trips", "1/occupancy"))
    sys.exit(bool(failed or speed < options.speed or (options.code and worst > options.code)))


if __name__ == "__main__":
    main()
