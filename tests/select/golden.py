#!/usr/bin/env python3
"""Check the listings at the end of each file in golden/, or rewrite them.

After a file's IR come its `; compile:` lines. Each is followed by what those flags give: an `; expect:` line for each
function and instruction, or one `; error:` line.
"""

import argparse
import difflib
import re
import subprocess
import sys
from pathlib import Path

COMPILE = "; compile: "


def listing(lanec: Path, path: Path, flags: str) -> list[str]:
    command = [str(lanec), "compile", "-verify-machineinstrs", *flags.split(), str(path), "-o", "-"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode:
        return ["; error: " + result.stderr.partition("error: ")[2].partition("\n")[0]]
    code = result.stdout.partition(".amdgpu_metadata")[0]
    lines = re.findall(r"^(?:\t[a-z].*|[a-z_]\w*:|\.LBB\w+:)$", code, re.MULTILINE)
    return [f"; expect: {line.strip()}" for line in lines]


def with_listings(lanec: Path, path: Path) -> str:
    ir, *runs = path.read_text().split(COMPILE)
    all_flags = [run.partition("\n")[0] for run in runs]
    return ir + "\n".join("\n".join([COMPILE + flags, *listing(lanec, path, flags), ""]) for flags in all_flags)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lanec", type=Path, default=Path("build/lanec"))
    parser.add_argument("--rewrite", action="store_true", help="replace the listings; read the diff afterwards")
    options = parser.parse_args()
    differences: list[str] = []
    for path in sorted(Path(__file__).with_name("golden").glob("*.ll")):
        wanted, found = path.read_text(), with_listings(options.lanec, path)
        if options.rewrite:
            path.write_text(found)
        else:
            differences += difflib.unified_diff(wanted.splitlines(), found.splitlines(), path.name, "now", lineterm="")
    print(*differences, sep="\n")
    sys.exit(bool(differences))


main()
