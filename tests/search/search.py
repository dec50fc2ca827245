#!/usr/bin/env python3
"""Search for wrong code: run random programs on the host and, compiled by lanec, in the emulator.

Each seed picks a program, a target, an -O level and a size of register file. A failing program is reduced and written
to the folder for findings, with its flags on the first line. Once it is fixed, move it to tests/search/findings.
"""

import argparse
import random
import re
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

from host import INPUT, WORDS, run_c_on_host, run_on_host
from loops import HOST_PRELUDE, LoopProgram
from programs import Program

BATCH = 25
PACKED = struct.Struct(f"<{WORDS}I")
CPUS = ["gfx600", "gfx700", "gfx803", "gfx900", "gfx906", "gfx908", "gfx90a", "gfx942", "gfx950"]
CPUS += ["gfx1010", "gfx1030", "gfx1100", "gfx1151", "gfx1201"]


AnyProgram = Program | LoopProgram
KINDS: dict[str, type[AnyProgram]] = {"flow": Program, "loops": LoopProgram}


def answers(programs: list[AnyProgram]) -> list[list[int]]:
    """They are all of one kind."""
    sources = [each.source for each in programs if isinstance(each, LoopProgram)]
    return run_c_on_host(HOST_PRELUDE, sources) if sources else run_on_host([each.text for each in programs])


def flags_for(program: AnyProgram, cpus: list[str]) -> list[str]:
    rng = random.Random(f"{program.seed} flags")
    cpu = rng.choice([cpu for cpu in cpus if cpu != "gfx600" or not program.has_flat] or ["gfx700"])
    flags = [f"-mcpu={cpu}", rng.choice(["-O0", "-O1", "-O2", "-O2", "-O2", "-O3"])]
    if len(cpu) == len("gfx1010") and rng.random() < 0.35:
        flags.append("-mattr=+wavefrontsize64")
    return flags + [f"--{kind}-limit={rng.choice([8, 24, 40])}" for kind in ("sgpr", "vgpr") if rng.random() < 0.35]


def failure(lanec: str, ir: str, flags: list[str], expected: list[int]) -> str | None:
    with tempfile.TemporaryDirectory() as folder:
        source, built, given, out = (Path(folder, name) for name in ("test.ll", "test.hsaco", "in", "out"))
        source.write_text(ir)
        given.write_bytes(PACKED.pack(*INPUT))
        for command in (
            ["compile", *flags, "-j1", "-verify-machineinstrs", "-filetype=hsaco", source, "-o", built],
            ["run", built, "test", "--grid=64", "--group=64", f"out:{PACKED.size}:{out}", f"in:{given}"],
        ):
            done = subprocess.run(["timeout", "20", lanec, *command], capture_output=True, text=True, errors="replace")
            if done.returncode:
                said = re.search(r"error: (.*)", done.stderr)
                return f"{command[0]}: {said[1] if said else f'exit status {done.returncode}'}"
        for index, (have, want) in enumerate(zip(PACKED.unpack(out.read_bytes()), expected, strict=True)):
            if have != want:
                return f"wrong: word {index} is {have:08x}, expected {want:08x}"
    return None


def reduce(lanec: str, program: AnyProgram, flags: list[str], why: str) -> AnyProgram:
    """Leaves out ever smaller runs of the program's parts, as long as it fails at the same stage."""
    stage = why.partition(":")[0]
    size = len(program.parts)
    while size > 1:
        size = (size + 1) // 2
        parts = [part for part in program.parts if part not in program.left_out]
        for first in range(0, len(parts), size):
            smaller = type(program)(program.seed, program.left_out | set(parts[first : first + size]))
            expected = answers([smaller])[0] if stage == "wrong" else [0] * WORDS
            if (failure(lanec, smaller.text, flags, expected) or "").startswith(stage):
                program = smaller
    return program


def with_answers(programs: list[AnyProgram]) -> list[tuple[AnyProgram, list[int]]]:
    """Without the few programs on which the host's compiler itself fails."""
    try:
        return list(zip(programs, answers(programs), strict=True))
    except subprocess.CalledProcessError as error:
        if b"error in backend" not in error.stderr:
            sys.exit(error.stderr.decode())
        middle = len(programs) // 2
        return with_answers(programs[:middle]) + with_answers(programs[middle:]) if middle else []


def replay(lanec: str, paths: list[Path]) -> None:
    texts = [path.read_text() for path in paths]
    for path, text, expected in zip(paths, texts, run_on_host(texts), strict=True):
        if why := failure(lanec, text, text.partition("\n")[0].split()[1:], expected):
            sys.exit(f"{path}: {why}")
    print(f"search: {len(paths)} findings have not come back")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lanec", default="build/lanec")
    parser.add_argument("--kind", choices=KINDS, default="flow", help="see programs.py and loops.py")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--cpus", nargs="+", default=CPUS)
    parser.add_argument("--findings", type=Path, default=Path("build/findings"))
    parser.add_argument("--reduce", type=int, default=3, metavar="N", help="reduce only the first N findings")
    parser.add_argument("--replay", type=Path, nargs="+", metavar="FINDING", help="try only these files")
    options = parser.parse_args()
    if options.replay:
        replay(options.lanec, options.replay)
        return
    tried = found = 0
    end = options.first + options.count
    for first in range(options.first, end, BATCH):
        programs = [KINDS[options.kind](seed) for seed in range(first, min(first + BATCH, end))]
        for program, expected in with_answers(programs):
            tried += 1
            flags = flags_for(program, options.cpus)
            if why := failure(options.lanec, program.text, flags, expected):
                found += 1
                print(f"seed {program.seed}, {' '.join(flags)}: {why}", flush=True)
                kept = reduce(options.lanec, program, flags, why) if found <= options.reduce else program
                options.findings.mkdir(parents=True, exist_ok=True)
                (options.findings / f"{program.seed}.ll").write_text(f"; {' '.join(flags)}\n{kept.text}")
    print(f"search: {tried - found} passed, {found} failed, {options.count - tried} left out")
    sys.exit(found > 0 or not tried)


if __name__ == "__main__":
    main()
