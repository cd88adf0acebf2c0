"""Pieces of the what-if pictures: bands over time, and tables whose rows can be chosen."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import cycle
from typing import Any, ClassVar

import numpy as np
import pandas as pd
import panel as pn
import param
from bokeh.models import ColumnDataSource, Range1d

from saomlab import theme
from saomlab.plots import figures
from saomlab.text import escape, number
from saomlab.widgets import Component

# Monte Carlo errors to a 95% interval.
MARGIN = 1.96
# Lines differ in more than colour: the lengths of their dashes and gaps.
_DASHES: dict[str, list[int]] = {
    **dict(zip(theme.CATEGORIES, cycle([[], [9, 4], [2, 3], [9, 3, 2, 3]]), strict=False)),
    theme.NEUTRAL: [3, 3],
    theme.SELECTED: [],
}
FILL: dict[str, Any] = {"sizing_mode": "stretch_both", "styles": {"min-height": "0", "min-width": "0"}}


def hold(holder: pn.Column, pane: pn.viewable.Viewable) -> None:
    """Swap one figure for another. A hidden one would keep its room."""
    if holder.objects != [pane]:
        holder.objects = [pane]


def small(html: str) -> str:
    return f'<div class="muted" style="font-size: 0.92em">{html}</div>'


def figure_of(value: float, digits: int = 3, *, signed: bool = False) -> str:
    return "–" if pd.isna(value) else "+" * bool(signed and round(value, digits) > 0) + number(value, digits)


def with_error(value: float, error: float) -> str:
    """HTML for a difference, bold where it is clear of its Monte Carlo error."""
    digits = 4 if 0 < error < 0.001 else 3
    written = figure_of(value, digits, signed=True)
    written = f"<b>{written}</b>" if abs(round(value, digits)) > MARGIN * error else written
    return f'{written} <span class="muted">±{figure_of(error, digits)}</span>'


def percent(share: float) -> str:
    return "–" if pd.isna(share) else f"{number(100 * share, 0)}%"


def swatch(colour: str, words: str) -> str:
    return f'<span style="color: {colour}" aria-hidden="true">●</span> {escape(words)}'


def line_swatch(colour: str, words: str) -> str:
    """The words, after a piece of the line that `Bands` draws in this colour."""
    dashes = " ".join(map(str, _DASHES[colour])) or "none"
    line = f'<path d="M0 4H22" stroke="{colour}" stroke-width="2.5" stroke-dasharray="{dashes}"/>'
    return f'<svg width="22" height="8" aria-hidden="true">{line}</svg> {escape(words)}'


class Rows(Component):
    """A table of trusted HTML. With `choose`, a row can be clicked, and its key is passed on."""

    html = param.String()

    _esm = """
        export function render({model, el}) {
          const show = () => {
            const focused = el.getRootNode().activeElement?.dataset.key
            el.innerHTML = model.html
            for (const row of el.querySelectorAll("[data-key]")) if (row.dataset.key === focused) row.focus()
          }
          const choose = (event) => {
            const key = event.target.closest("tr")?.dataset.key
            if (key !== undefined) model.send_msg(key)
          }
          el.onclick = choose
          el.onkeydown = (event) => {
            if (event.key !== "Enter" && event.key !== " ") return
            event.preventDefault()
            choose(event)
          }
          model.on("html", show)
          show()
        }"""
    _stylesheets: ClassVar[list[str]] = [
        theme.STYLESHEET,
        """
        table { width: 100%; font-size: 0.9em; }
        th, td { padding: 0.14em 0.45em; text-align: right; white-space: nowrap; }
        th { color: var(--muted); font-weight: 400; }
        :is(th, td):first-child { text-align: left; white-space: normal; }
        tr[data-key] { cursor: pointer; }
        tr[data-key]:hover { background: var(--wash); }
        tr[aria-current="true"] { background: color-mix(in srgb, var(--selected) 18%, transparent); }
        """,
    ]

    def __init__(self, choose: Callable[[str], object] | None = None, **params: Any) -> None:
        super().__init__(**params)
        self._choose = choose

    def show(self, headings: Sequence[str], rows: Mapping[str, Iterable[str]], current: str = "") -> None:
        def row(key: str, cells: Iterable[str]) -> str:
            choice = f' data-key="{escape(key)}" tabindex="0" aria-current="{str(key == current).lower()}"'
            return f"<tr{choice if self._choose else ''}>{''.join(f'<td>{cell}</td>' for cell in cells)}</tr>"

        head = "".join(f"<th>{heading}</th>" if heading else "<td></td>" for heading in headings)
        self.html = f"<table><tr>{head}</tr>{''.join(row(*item) for item in rows.items())}</table>"

    def _handle_msg(self, key: str) -> None:
        if self._choose is not None:
            self._choose(str(key))


class Bands:
    """Lines, each with a band around it. The source `name` has a row per line."""

    def __init__(self, name: str, *, zero: bool = False) -> None:
        columns = ("x", "mean", "around_x", "around_y", "colour", "dash")
        self._source = ColumnDataSource({column: [] for column in columns}, name=name)
        plot = self.figure = figures.figure(x_range=(0, 1), y_range=(0, 1), min_border_left=64)
        self._zero = zero
        plot.patches("around_x", "around_y", source=self._source, color="colour", alpha=0.2, line_color=None)
        if zero:
            plot.hspan([0], color=theme.NEUTRAL, line_dash="dashed")
        plot.multi_line("x", "mean", source=self._source, color="colour", line_dash="dash", line_width=2.5)

    def show(self, lines: Iterable[tuple[Any, Any, Any, Any, str]], x_label: str, y_label: str) -> None:
        """Each line is its x, mean, lower and upper edge, and colour, which also gives it its dashes."""
        data: dict[str, list[Any]] = {column: [] for column in self._source.data}
        for *series, colour in lines:
            x, mean, lower, upper = (np.asarray(one, float) for one in series)
            known = ~np.isnan(lower + upper)
            around = np.r_[x[known], x[known][::-1]], np.r_[lower[known], upper[known][::-1]]
            dash = _DASHES[colour]
            for column, value in zip(data.values(), (x, mean, *around, colour, dash), strict=True):
                column.append(value)
        self._source.data = data
        _cover(self.figure.x_range, np.concatenate(data["x"]), 0.02)
        _cover(
            self.figure.y_range, np.concatenate([*data["around_y"], *data["mean"], [0] * self._zero]), 0.05
        )
        self.figure.xaxis.axis_label, self.figure.yaxis.axis_label = x_label, y_label


def _cover(axis: Range1d, values: np.ndarray, margin: float) -> None:
    """Bokeh's own automatic range warns of every figure that is drawn before its runs arrive."""
    if (values := values[np.isfinite(values)]).size:
        room = margin * np.ptp(values) or 1.0
        axis.update(start=values.min() - room, end=values.max() + room)


def difference_line(rows: pd.DataFrame, colour: str) -> tuple[Any, Any, Any, Any, str]:
    """From one world's rows of `Comparison.table`."""
    difference, margin = rows["difference"], MARGIN * rows["difference error"]
    return rows["time"], difference, difference - margin, difference + margin, colour
