#!/usr/bin/env python3
"""Write NAME.expected beside each NAME.ll of tests/execute/cases that is named, by running it on the host."""

import sys
from pathlib import Path

from host import run_on_host

for path in map(Path, sys.argv[1:]):
    (words,) = run_on_host([path.read_text()])
    path.with_suffix(".expected").write_text("".join(f"{word:08x}\n" for word in words))
