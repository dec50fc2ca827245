#!/usr/bin/env python3
"""Hold `lanec mc` against llvm-mc-22 on one GPU: same bytes, same refusals, same disassembly.

The instructions are whatever llvm-mc-22 decodes from seeded random words, so each seed brings
new ones, plus the instruction lines of any assembly files named.
"""

from __future__ import annotations

import argparse
import random
import re
import sys
from pathlib import Path

from common import in_parallel, lanec, run

ENCODED = re.compile(r"^\s*(\S.*?)\s*; encoding: \[([^\]]*)\]", re.M)
INSTRUCTION = re.compile(
    r"^\s*((?:[sv]|ds|t?buffer|flat|global|scratch|image|lds)_\w+.*?|exp(?:ort)? .*?)\s*(?://|;|$)", re.M
)
CHUNK = 500
NEIGHBOURS = ["gfx803", "gfx1010", "gfx1100"]  # their spellings test refusals, and stand in for GFX6-7


def random_word(rng: random.Random, density: int) -> int:
    word = rng.getrandbits(32)
    for _ in range(density):
        word &= rng.getrandbits(32)
    return word


def sample(flags: list[str], seed: int, count: int) -> list[str]:
    """Instruction texts decoded from random words. Sparse words get past reserved fields."""
    rng = random.Random(seed)
    rows = []
    for _ in range(count):
        first = rng.getrandbits(16) << 16 | random_word(rng, rng.randrange(3)) & 0xFFFF
        first |= rng.choice([0, 0, 0xC0000000, 0xC0000000, 0xC0000000])
        if rng.random() < 0.15:  # the scalar and one-source formats have long prefixes
            first = rng.choice([0xBE800000, 0xBF000000, 0xBF800000, 0x7E000000]) | random_word(rng, 1) & 0x7FFFFF
        if rng.random() < 0.15:  # a source that announces SDWA, DPP or a literal
            first = first & 0x7FFFFE00 | rng.choice([0xE9, 0xEA, 0xF9, 0xFA, 0xFF])
        words = [first, random_word(rng, rng.randrange(4)), random_word(rng, 2)]
        rows.append(",".join(hex(byte) for word in words for byte in word.to_bytes(4, "little")))
    chunks = ["\n".join(f"[{row}]" for row in rows[i : i + CHUNK]) for i in range(0, count, CHUNK)]
    outputs = in_parallel(
        lambda chunk: run(["llvm-mc-22", *flags, "-disassemble", "-show-encoding"], stdin=chunk), chunks
    )
    return [text for output in outputs for text, _ in ENCODED.findall(output.stdout) if "/*" not in text]


def translate(command: list[str], lines: list[str]) -> list[tuple[str, str] | None]:
    """(text, bytes) for each input line, or None where a diagnostic refuses the line."""
    if len(lines) > CHUNK:
        chunks = [lines[i : i + CHUNK] for i in range(0, len(lines), CHUNK)]
        return [
            answer for answers in in_parallel(lambda chunk: translate(command, chunk), chunks) for answer in answers
        ]
    result = run([*command, "-show-encoding"], stdin="\n".join(lines) + "\n")
    refused = {int(n) for n in re.findall(r"^<stdin>:(\d+):\d+: (?:error|warning: invalid)", result.stderr, re.M)}
    found = [(" ".join(text.split()), code) for text, code in ENCODED.findall(result.stdout)]
    accepted = [line for number, line in enumerate(lines, 1) if number not in refused]
    if len(found) == len(accepted) or 0 < len(accepted) < len(lines):
        # llvm-mc prints some instructions that it refuses: ask again without them
        answers = iter(found if len(found) == len(accepted) else translate(command, accepted))
        return [None if number in refused else next(answers) for number in range(1, len(lines) + 1)]
    if len(lines) == 1 or not (found or refused):
        return [("no clear answer", "")] * len(lines)
    return translate(command, lines[: len(lines) // 2]) + translate(command, lines[len(lines) // 2 :])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cpu")
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--mattr", default="")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--words", type=int, default=60000, help="how many random words to decode")
    parser.add_argument("--least", type=float, default=99.9, help="percent that must agree, in each part")
    options = parser.parse_intermixed_args()

    flags = ["-triple=amdgcn", f"-mcpu={options.cpu}"] + ([f"-mattr={options.mattr}"] if options.mattr else [])
    theirs, ours = ["llvm-mc-22", *flags], [lanec(), "mc", *flags]
    texts = sample(flags, options.seed, options.words)
    decodes = bool(texts)
    for cpu in NEIGHBOURS:
        texts += sample(["-triple=amdgcn", f"-mcpu={cpu}"], options.seed, options.words // (20 if decodes else 2))
    for file in options.files:
        texts += INSTRUCTION.findall(file.read_text(errors="replace"))
    texts = sorted(set(texts))

    agree: dict[str, list[bool]] = {"assemble": [], "refuse": [], "disassemble": []}

    def note(part: str, given: str, have: object, want: object) -> None:
        agree[part].append(have == want)
        if have != want and agree[part].count(False) <= 20:
            print(f"{part}: {given}\n  lanec:   {have}\n  llvm-mc: {want}")

    codes = {}
    for text, want, have in zip(texts, translate(theirs, texts), translate(ours, texts), strict=True):
        if want is None:
            note("refuse", text, have, None)
        elif re.fullmatch(r"(0x..,?)+", want[1]):  # no fix-ups
            note("assemble", text, have and have[1], want[1])
            codes[want[1]] = text
    rows = sorted(codes)
    decoded = translate([*ours, "-disassemble"], rows)
    if decodes:
        for row, want, have in zip(rows, translate([*theirs, "-disassemble"], rows), decoded, strict=True):
            if want and want[1]:
                note("disassemble", row, have and have[0], want[0])
    else:  # LLVM cannot decode GFX6-7: what lanec prints must assemble to the same bytes
        for row, again in zip(rows, translate(theirs, [have[0] if have else "?" for have in decoded]), strict=True):
            note("disassemble", row, again and again[1], row)

    mnemonics = len({text.split()[0] for text in codes.values()})
    parts = ", ".join(f"{part} {sum(results)}/{len(results)}" for part, results in agree.items())
    print(f"encodings {options.cpu}: {parts}, over {mnemonics} mnemonics")
    sys.exit(any(not results or 100 * sum(results) < options.least * len(results) for results in agree.values()))


if __name__ == "__main__":
    main()
