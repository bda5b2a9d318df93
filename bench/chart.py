"""Draws ratios as bars on a logarithmic scale, in SVG."""

import math
from collections.abc import Mapping, Sequence
from html import escape

LEFT, WIDTH, BAR, TOP = 130, 560, 11, 56
COLOURS = ("#2a78d6", "#e08a1e", "#17457d", "#8a5210")


def bar_chart(title: str, series: Sequence[str], rows: Mapping[str, Sequence[float]]) -> str:
    """Each row has a ratio for each series. Bars start from 1."""
    powers = [math.log2(value) for values in rows.values() for value in values]
    low, high = min(math.floor(min(powers)), 0), max(math.ceil(max(powers)), 1)
    pitch = BAR * len(series) + 10
    bottom = TOP + pitch * len(rows)

    def place(ratio: float) -> float:
        return LEFT + WIDTH * (math.log2(ratio) - low) / (high - low)

    def text(x: float, y: float, words: str, anchor: str = "start") -> str:
        return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{escape(words)}</text>'

    def box(x: float, y: float, width: float, height: float, colour: str) -> str:
        return f'<rect x="{x:.0f}" y="{y:.0f}" width="{width:.0f}" height="{height:.0f}" fill="{colour}"/>'

    width, height = LEFT + WIDTH + 50, bottom + 24
    parts = [box(0, 0, width, height, "white"), text(LEFT, 18, title)]
    for number, name in enumerate(series):
        x = LEFT + 140 * number
        parts += [box(x, 28, BAR, BAR, COLOURS[number % len(COLOURS)]), text(x + 16, 38, name)]
    for ratio in (2.0**power for power in range(low, high + 1)):
        parts.append(box(place(ratio), TOP - 6, 1, bottom - TOP + 6, "#555" if ratio == 1 else "#ddd"))
        parts.append(text(place(ratio), bottom + 16, f"{ratio:g}x", "middle"))
    for row, (name, values) in enumerate(rows.items()):
        parts.append(text(LEFT - 8, TOP + pitch * row + BAR + 4, name, "end"))
        for number, value in enumerate(values):
            start, end = sorted((place(1), place(value)))
            y = TOP + pitch * row + BAR * number
            parts += [box(start, y, end - start, BAR - 1, COLOURS[number % len(COLOURS)])]
            parts += [text(end + 4, y + BAR - 1, f"{value:.1f}")]
    head = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}"'
    return "\n".join([f'{head} font-family="sans-serif" font-size="11">', *parts, "</svg>\n"])
