"""A forest plot as SVG, drawn without a plotting library so that a report needs none."""

import math
import textwrap
from html import escape

import numpy as np

from saomcore.estimate.fit import Fit
from saomcore.estimate.summary import format_number

_WIDTH, _LEFT, _RIGHT = 800, 330, 780
_ROW, _HEADING, _AXIS = 28, 30, 30
# Characters that fit left of the axis in a wide font, and the distance of a label's two lines.
_LABEL_WIDTH, _LEADING = 42, 13
_INK, _GRID, _ESTIMATE, _TRUTH = "#1f2933", "#e1e5ea", "#0b62a4", "#c2570c"


def _ticks(low: float, high: float) -> np.ndarray:
    """Round numbers that enclose both ends."""
    rough = (high - low or 1) / 6
    unit = 10.0 ** math.floor(math.log10(rough))
    step = unit * next(size for size in (1, 2, 5, 10) if size * unit >= rough)
    first = math.floor(low / step)
    return step * np.arange(first, max(math.ceil(high / step), first + 1) + 1)


def _text(x: float, y: float, text: str, attributes: str) -> str:
    lines = textwrap.wrap(text, _LABEL_WIDTH, max_lines=2, placeholder="…")
    top = y - _LEADING * (len(lines) - 1) / 2
    return "".join(
        f'<text x="{x:.1f}" y="{top + _LEADING * number:.1f}" {attributes}>{escape(line)}</text>'
        for number, line in enumerate(lines)
    )


def _line(x1: float, y1: float, x2: float, y2: float, colour: str, width: float = 1) -> str:
    ends = f'x1="{x1:.1f}" y1="{y1:.1f}" x2="{x2:.1f}" y2="{y2:.1f}"'
    return f'<line {ends} stroke="{colour}" stroke-width="{width}"/>'


def forest_svg(fit: Fit) -> str:
    """The estimated weights with 95% intervals, each variable on its own axis. Empty without any."""
    fit.require_converged()
    table = fit.table().join(fit.conf_int())
    weights = np.array([parameter.term is not None for parameter in fit.model.parameters])
    parts, top = [], 0.0
    for variable, rows in table[weights & ~table["fixed"]].groupby("variable", sort=False):
        shown = rows.filter(["lower", "upper", "true value"]).to_numpy()
        ticks = _ticks(min(np.nanmin(shown), 0), max(np.nanmax(shown), 0))
        places = np.linspace(_LEFT, _RIGHT, len(ticks))
        parts.append(_text(0, top + 20, str(variable), 'font-weight="600"'))
        top, bottom = top + _HEADING, top + _HEADING + _ROW * len(rows)
        for tick, x in zip(ticks, places, strict=True):
            parts.append(_line(x, top, x, bottom, _GRID if tick else _INK))
            parts.append(
                _text(x, bottom + 16, f"{tick:.6g}".replace("-", "−"), 'text-anchor="middle" font-size="12"')
            )
        for number, (label, row) in enumerate(rows.iterrows()):
            y = top + _ROW * (number + 0.5)
            values = [row["lower"], row["estimate"], row["upper"], row.get("true value", np.nan)]
            lower, middle, upper, truth = np.interp(values, ticks, places)
            parts += [
                f"<g><title>{escape(str(label))} = {format_number(row['estimate'])}</title>",
                _text(_LEFT - 14, y + 4, row["description"], 'text-anchor="end"'),
                _line(lower, y, upper, y, _ESTIMATE, 2),
                f'<circle cx="{middle:.1f}" cy="{y:.1f}" r="4" fill="{_ESTIMATE}"/>',
            ]
            if not np.isnan(truth):
                diamond = f"M{truth:.1f} {y - 7:.1f}l5 7-5 7-5-7z"
                parts.append(f'<path d="{diamond}" fill="none" stroke="{_TRUTH}" stroke-width="1.5"/>')
            parts.append("</g>")
        top = bottom + _AXIS
    if not parts:
        return ""
    return (
        f'<svg viewBox="0 0 {_WIDTH} {top:.0f}" role="img" aria-label="Estimates with 95% intervals" '
        f'font-size="13" fill="{_INK}">{"".join(parts)}</svg>'
    )
