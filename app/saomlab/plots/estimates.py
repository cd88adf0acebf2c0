"""What a fit says: its weights, their joint effects and importance, and a continuous behaviour's course."""

import numpy as np
import pandas as pd
from bokeh import plotting
from bokeh.models import ColumnDataSource, FixedTicker, HoverTool, Range1d

from saomlab import theme
from saomlab.plots import figures

FOREST_KEY = (("dot", theme.SIMULATED, "estimate, with its 95% interval (hollow if that holds 0)"),)
_TEXT = {"text_font_size": "12px", "text_baseline": "middle", "text_color": theme.NEUTRAL}


def rows_height(rows: int) -> int:
    """In pixels, for a figure with a row per effect."""
    return 58 + 22 * rows


def _by_rows(names: pd.Index, x_label: str) -> plotting.figure:
    plot = figures.figure(x_label, y_range=Range1d(len(names) - 0.4, -0.6))
    plot.yaxis.ticker = plot.ygrid.ticker = FixedTicker(ticks=list(range(len(names))))
    plot.yaxis.major_label_overrides = {at: figures.literal(name) for at, name in enumerate(names)}
    return plot


def forest_plot(table: pd.DataFrame, x_label: str = "Weight") -> plotting.figure:
    """From `estimate`, `lower`, `upper` and perhaps `true value`, indexed by the words for each row."""
    clear = (table["lower"] > 0) | (table["upper"] < 0)
    columns = {name: table[name].to_numpy() for name in ("estimate", "lower", "upper")}
    rows = np.arange(len(table))
    source = ColumnDataSource({**columns, "row": rows, "fill": clear.to_numpy(float)}, name="forest")
    plot = _by_rows(table.index, x_label)
    plot.vspan(0, color=theme.NEUTRAL)
    plot.scatter([0], [0], alpha=0)  # Keeps zero in view.
    plot.segment("lower", "row", "upper", "row", source=source, color=theme.SIMULATED, line_width=2)
    dots = plot.scatter(
        "estimate", "row", source=source, size=9, color=theme.SIMULATED, fill_alpha="fill", line_width=2
    )
    if "true value" in table:
        plot.scatter(table["true value"].to_numpy(), rows, marker="diamond", size=12, color=theme.EXACT)
    plot.add_tools(HoverTool(renderers=[dots], tooltips="@estimate{0.000} (@lower{0.000} to @upper{0.000})"))
    return plot


def effect_lines(grid: pd.DataFrame, y_label: str) -> plotting.figure:
    """A selection or influence table: a line for each row, named at its end."""
    x = grid.columns.to_numpy(float)
    reach = np.ptp(x) or 1.0
    plot = figures.figure(
        figures.literal(grid.columns.name),
        y_label,
        x_range=Range1d(x.min() - 0.04 * reach, x.max() + 0.14 * reach),
    )
    plot.xaxis.ticker = FixedTicker(ticks=x.round(2).tolist())
    plot.hspan(0, color=theme.NEUTRAL, alpha=0.5)
    ends = _apart(grid.iloc[:, -1].to_numpy(float), 0.065 * np.ptp(np.r_[grid.to_numpy().ravel(), 0]))
    for (value, line), colour, end in zip(grid.iterrows(), _ramp(len(grid)), ends, strict=True):
        plot.line(x, line.to_numpy(), color=colour, line_width=2.5)
        plot.scatter(x, line.to_numpy(), color=colour, size=7)
        plot.text([x[-1]], [end], text=[f"{value:.3g}"], x_offset=9, **_TEXT)
    return plot


def _apart(heights: np.ndarray, gap: float) -> np.ndarray:
    """The heights in their order, at least `gap` from each other, so that labels do not overlap."""
    order, steps = np.argsort(heights), gap * np.arange(len(heights))
    moved = np.empty_like(heights)
    moved[order] = np.maximum.accumulate(heights[order] - steps) + steps
    return moved - (moved - heights).mean()


def _ramp(count: int) -> list[str]:
    # The palette's pale middle suits filled marks, and would vanish as a line.
    colours = [*theme.LOW_TO_HIGH[:3], theme.NEUTRAL, *theme.LOW_TO_HIGH[4:]]
    return [colours[round(at)] for at in np.linspace(0, len(colours) - 1, count)]


def importance_bars(shares: pd.Series) -> plotting.figure:
    """From shares between 0 and 1, indexed by the words for each row."""
    plot = _by_rows(shares.index, "Share in actors' choices (%)")
    plot.x_range = Range1d(0, 118 * max(shares.max(), 0.01))
    rows, percent = np.arange(len(shares)), 100 * shares.to_numpy()
    plot.hbar(y=rows, right=percent, height=0.7, color=theme.SIMULATED)
    plot.text(percent, rows, text=[f"{one:.0f}" for one in percent], x_offset=5, **_TEXT)
    return plot


def trajectory_bands(table: pd.DataFrame, variable: str) -> plotting.figure:
    """From `sc.expected_trajectories`."""
    plot = figures.figure("Time, in periods", figures.literal(variable))
    starts = table.index.unique("start")
    for start, colour in zip(starts, _ramp(len(starts)), strict=True):
        path = table.loc[start]
        times = path.index.to_numpy()
        plot.varea(times, path["lower"].to_numpy(), path["upper"].to_numpy(), color=colour, alpha=0.16)
        plot.line(times, path["mean"].to_numpy(), color=colour, line_width=2.5)
    return plot
