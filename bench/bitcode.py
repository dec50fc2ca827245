#!/usr/bin/env python3
"""Compile a folder of IR from text and from bitcode, and compare the cost. Bitcode should be at least as fast.

Each compilation is a whole process, and the least of a few runs counts. Both forms must give the same object.
"""

from __future__ import annotations

import argparse
import sys
import tempfile
from pathlib import Path

from common import cpu_seconds, lanec, run


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("cpu")
    parser.add_argument("--every", type=int, default=1, help="take every Nth file")
    parser.add_argument("--runs", type=int, default=3, help="of each file in each form")
    options = parser.parse_args()
    files = sorted(options.folder.glob("*.ll"))[:: options.every]
    if not files:
        sys.exit(f"no .ll files in {options.folder}")
    compile_command: list[object] = [lanec(), "compile", f"-mcpu={options.cpu}", "-j1", "-filetype=obj"]
    text_seconds = bitcode_seconds = 0.0
    with tempfile.TemporaryDirectory() as scratch:
        bitcode, from_text, from_bitcode = (Path(scratch, name) for name in ("module.bc", "text.o", "bitcode.o"))
        for file in files:
            run(["llvm-as-22", file, "-o", bitcode]).check_returncode()
            # The two forms take turns, so that a busy moment costs both alike.
            commands = [*compile_command, file, "-o", from_text], [*compile_command, bitcode, "-o", from_bitcode]
            runs = [[cpu_seconds(command) for command in commands] for _ in range(options.runs)]
            text_seconds += min(pair[0] for pair in runs)
            bitcode_seconds += min(pair[1] for pair in runs)
            if from_text.read_bytes() != from_bitcode.read_bytes():
                sys.exit(f"{file}: text and bitcode give different objects")
    print(
        f"{len(files)} modules for {options.cpu}: text {text_seconds:.3f} CPU s, bitcode {bitcode_seconds:.3f} CPU s; "
        f"bitcode is {text_seconds / bitcode_seconds:.2f} times as fast"
    )
    sys.exit(bitcode_seconds > text_seconds)


if __name__ == "__main__":
    main()
