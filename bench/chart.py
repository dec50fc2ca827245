#!/usr/bin/env python3
"""Print an SVG chart of compile time against size, for lanec and llc-22, with a panel for each of a few shapes."""

from __future__ import annotations

import argparse
import math
import tempfile
from collections.abc import Iterator
from pathlib import Path

from common import cpu_seconds, lanec, run

# The largest size of each shape. Deeper nesting than this keeps more lane masks live than lanec's limit.
SHAPES = {"straight": 10000, "branches": 10000, "pressure": 10000, "nest": 3000}
SIZES = [10, 30, 100, 300, 1000, 3000, 10000]
LAST_SECONDS = 2.0  # a compiler that takes longer gets no larger size
COLOURS = {"llc-22": "#c2571a", "lanec": "#1f6fb2"}
TIME_LABELS = ["0.1 ms", "1 ms", "10 ms", "100 ms", "1 s", "10 s", "100 s"]
LEAST_SECONDS = 1e-4
LEFT, TOP, WIDTH, HEIGHT, GAP, BOTTOM = 60, 30, 180, 240, 35, 50

Series = list[tuple[int, float]]


def measure(command: list[object], shape: str, scratch: Path) -> Series:
    series = []
    for size in SIZES[: SIZES.index(SHAPES[shape]) + 1]:
        source = scratch / "in.ll"
        source.write_text(run([Path(__file__).with_name("shapes.py"), shape, size]).stdout)
        whole = [*command, "-O2", "-filetype=obj", source, "-o", scratch / "out.o"]
        seconds = cpu_seconds(whole)
        if seconds < LAST_SECONDS / 10:
            seconds = min(cpu_seconds(whole) for _ in range(5))
        series.append((size, seconds))
        if seconds > LAST_SECONDS:
            break
    return series


def x_of(size: int) -> float:
    return WIDTH * math.log(size / SIZES[0]) / math.log(SIZES[-1] / SIZES[0])


def y_of(seconds: float) -> float:
    return HEIGHT * (1 - math.log10(seconds / LEAST_SECONDS) / (len(TIME_LABELS) - 1))


def text(x: float, y: float, words: object, anchor: str = "middle", colour: str = "#333") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" fill="{colour}">{words}</text>'


def panel(shape: str, measured: dict[str, Series], is_first: bool) -> Iterator[str]:
    yield text(WIDTH / 2, -12, shape)
    for power, label in enumerate(TIME_LABELS):
        y = y_of(LEAST_SECONDS * 10**power)
        yield f'<path d="M0 {y:.0f}H{WIDTH}" stroke="#ddd"/>'
        if is_first:
            yield text(-8, y + 4, label, "end")
    for size in SIZES[::2]:
        yield text(x_of(size), HEIGHT + 16, f"{size:,}")
    for name, series in measured.items():
        points = " ".join(f"{x_of(size):.0f},{y_of(seconds):.0f}" for size, seconds in series)
        yield f'<polyline points="{points}" fill="none" stroke="{COLOURS[name]}" stroke-width="2"/>'
        yield text(0, y_of(series[0][1]) + 16, name, "start", COLOURS[name])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cpu")
    options = parser.parse_args()
    commands: dict[str, list[object]] = {"llc-22": ["llc-22"], "lanec": [lanec(), "compile", "-j1"]}
    width, height = LEFT + len(SHAPES) * (WIDTH + GAP), TOP + HEIGHT + BOTTOM
    print(
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" font-family="sans-serif" ', end=""
    )
    print('font-size="12">\n<rect width="100%" height="100%" fill="white"/>')
    with tempfile.TemporaryDirectory() as scratch:
        for index, shape in enumerate(SHAPES):
            measured = {
                name: measure([*command, f"-mcpu={options.cpu}"], shape, Path(scratch))
                for name, command in commands.items()
            }
            print(f'<g transform="translate({LEFT + index * (WIDTH + GAP)} {TOP})">')
            print(*panel(shape, measured, index == 0), "</g>", sep="\n")
    print(
        text(width / 2, height - 10, f"CPU time against the size of the shape, for {options.cpu}"), "</svg>", sep="\n"
    )


if __name__ == "__main__":
    main()
