"""A bar chart as SVG."""

from collections.abc import Mapping, Sequence
from html import escape

_COLOURS = ("#b8bec8", "#3a6eb5", "#8fb3e3", "#4f9d78")
_LEFT, _TOP, _BAR, _GAP, _WIDTH = 80, 44, 15, 14, 720


def bars(groups: Sequence[str], series: Mapping[str, Sequence[float]], unit: str) -> str:
    """For each group, one horizontal bar of each series."""
    scale = (_WIDTH - _LEFT - 70) / max(map(max, series.values()))
    group_height = len(series) * _BAR + _GAP
    shapes, legend_x = [], _LEFT
    for row, (name, values) in enumerate(series.items()):
        shapes += [_box(legend_x, 14, 12, row), _text(legend_x + 17, 25, name)]
        legend_x += 40 + 7 * len(name)
        for place, value in enumerate(values):
            y = _TOP + place * group_height + row * _BAR
            shapes += [
                _box(_LEFT, y, value * scale, row),
                _text(_LEFT + value * scale + 6, y + 11, f"{value:.0f} {unit}"),
            ]
    shapes += [_text(12, _TOP + (place + 0.5) * group_height - 3, name) for place, name in enumerate(groups)]
    size = f'width="{_WIDTH}" height="{_TOP + len(groups) * group_height}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12">'
    return "\n".join([opening, f'<rect {size} fill="white"/>', *shapes, "</svg>\n"])


def _box(x: float, y: float, width: float, row: int) -> str:
    return f'<rect x="{x:.0f}" y="{y:.0f}" width="{width:.0f}" height="{_BAR - 2}" fill="{_COLOURS[row]}"/>'


def _text(x: float, y: float, text: str) -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}">{escape(text)}</text>'
