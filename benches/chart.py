#!/usr/bin/env python3
"""Plots the F1 score of main-content extraction against throughput, and writes the SVG to standard output.

The values are read from the tables in docs/, so that the chart always matches them.
"""

import math
import re
from pathlib import Path

DOCS_DIRECTORY = Path(__file__).resolve().parent.parent / "docs"
WIDTH = 720
HEIGHT = 360
# The edges of the plot area, in pixels.
LEFT = 70
RIGHT = 700
TOP = 44
BOTTOM = 306
SPEED_TICKS = [3, 10, 30, 100, 300, 1000]
F1_TICKS = [0.75, 0.80, 0.85, 0.90]


def read_column(file_name: str, heading: str) -> dict[str, float]:
    """Returns each extractor's value from the table in `file_name` whose first columns are Extractor and `heading`."""
    _, table_header, text_after_header = (
        (DOCS_DIRECTORY / file_name).read_text(encoding="utf-8").partition(f"| Extractor | {heading} |")
    )
    if not table_header:
        raise SystemExit(f"{file_name} has no table with the columns Extractor and {heading}")
    rows = re.findall(r"^\| ([^|]+) \| ([\d.]+) \|", text_after_header.partition("\n\n")[0], re.MULTILINE)
    return {name: float(value) for name, value in rows}


def compute_x(speed: float) -> int:
    return round(LEFT + (RIGHT - LEFT) * math.log(speed / SPEED_TICKS[0], SPEED_TICKS[-1] / SPEED_TICKS[0]))


def compute_y(f1: float) -> int:
    return round(BOTTOM - (BOTTOM - TOP) * (f1 - F1_TICKS[0]) / (F1_TICKS[-1] - F1_TICKS[0]))


def render_label(x: int, y: int, text: str, anchor: str = "middle", weight: str = "normal") -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}" font-weight="{weight}">{text}</text>'


def render_axes() -> list[str]:
    elements = [
        render_label(12, 24, "Main content found, as the F1 of its words (higher is better)", "start", "bold"),
        render_label((LEFT + RIGHT) // 2, HEIGHT - 12, "MB of HTML a second, from Python on one core (logarithmic)"),
    ]
    for speed in SPEED_TICKS:
        elements += [
            f'<path d="M{compute_x(speed)} {TOP}V{BOTTOM}" stroke="#d8dee4"/>',
            render_label(compute_x(speed), BOTTOM + 18, str(speed)),
        ]
    for f1 in F1_TICKS:
        elements += [
            f'<path d="M{LEFT} {compute_y(f1)}H{RIGHT}" stroke="#d8dee4"/>',
            render_label(LEFT - 8, compute_y(f1) + 4, f"{f1:.2f}", "end"),
        ]
    return elements


def render_point(name: str, speed: float, f1: float) -> list[str]:
    colour, weight = ("#1f6feb", "bold") if name.startswith("downspout") else ("#6e7781", "normal")
    x = compute_x(speed)
    y = compute_y(f1)
    return [f'<circle cx="{x}" cy="{y}" r="6" fill="{colour}"/>', render_label(x, y - 12, name, weight=weight)]


def main() -> None:
    scores = read_column("main.md", "F1")
    speeds = read_column("performance.md", "MB/s")
    size_attributes = f'width="{WIDTH}" height="{HEIGHT}"'
    text_attributes = 'font-family="sans-serif" font-size="13" fill="#1f2328"'
    print(f'<svg xmlns="http://www.w3.org/2000/svg" {size_attributes} {text_attributes}>')
    print(f'<rect {size_attributes} fill="white"/>', *render_axes(), sep="\n")
    for name, f1 in scores.items():
        print(*render_point(name, speeds[name], f1), sep="\n")
    print("</svg>")


if __name__ == "__main__":
    main()
