"""Each actor's trajectory, and bands over many runs. Both grow with the playback, in the browser."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from bokeh.models import ColumnDataSource, FixedTicker, LinearColorMapper, Range1d
from bokeh.palettes import interp_palette

from saomlab import theme
from saomlab.explorers.modelled.weights import capital
from saomlab.explorers.sandbox.runs import FRAMES, MOMENTS
from saomlab.plots import figures
from saomlab.widgets import Playback

WORLD_COLOURS = (theme.SIMULATED, theme.EXACT)
_FARTHEST = 1e6
_ALIKENESS = ("segregation", "Moran's I")
_SHARES = ("reciprocity", "clustering", "prevalence", "initiation", "cessation")
_GROW_TRAJECTORIES, _GROW_LINES = (
    Path(__file__).with_name(name).read_text(encoding="utf-8") for name in ("trajectories.js", "band.js")
)


def _rounded(low: float, high: float) -> tuple[float, float]:
    """Limits that move in jumps, so that a slider moves the curves and not the axis."""
    least = max(high - low, 0.01) / 4
    decade = 10.0 ** math.floor(math.log10(least))
    grain = next(step * decade for step in (1, 2, 5, 10) if step * decade >= least)
    return grain * math.floor(low / grain), grain * math.ceil(high / grain + 1e-9)


class Trajectories:
    def __init__(self, playback: Playback, name: str) -> None:
        self._whole = ColumnDataSource({"values": [], "times": [], "first": [], "chosen": []})
        drawn = ColumnDataSource(
            {key: [] for key in ("xs", "ys", "first", "x", "y")}, syncable=False, name=name
        )
        picked = ColumnDataSource({"x": [], "y": []}, syncable=False)
        # The palette's pale middle would vanish on white.
        ramp = (*theme.LOW_TO_HIGH[:2], theme.NEUTRAL, *theme.LOW_TO_HIGH[-2:])
        self._scale = LinearColorMapper(palette=interp_palette(ramp, 33))
        colour = {"field": "first", "transform": self._scale}
        plot = self.figure = figures.figure(
            "Time, in periods", " ", x_range=Range1d(0, 1), y_range=Range1d(0, 1)
        )
        plot.xgrid.visible = False
        plot.yaxis.ticker.desired_num_ticks = 4
        plot.min_border_top = 12
        self._lines = plot.multi_line("xs", "ys", source=drawn, line_color=colour, line_width=1.3).glyph
        plot.scatter("x", "y", source=drawn, fill_color=colour, line_color=None, size=5)
        plot.line("x", "y", source=picked, color=theme.SELECTED, line_width=3.5)
        playback.on_frame(_GROW_TRAJECTORIES, whole=self._whole, drawn=drawn, picked=picked)

    def show(
        self,
        times: np.ndarray,
        values: np.ndarray,
        label: str,
        limits: tuple[float, float],
        chosen: int,
        reached: float,
    ) -> None:
        """Lines take the colour of their start. Whole numbers are spread a little, so that all show.

        Lines end at the time that the run `reached`.
        """
        values, actors = np.nan_to_num(values).clip(-_FARTHEST, _FARTHEST), values.shape[1]
        low, high = limits
        if values.min() < low - 1e-6 or values.max() > high + 1e-6:
            low, high = _rounded(min(low, values.min()), max(high, values.max()))
        whole = (values % 1 == 0).all()
        spread = whole * np.linspace(-0.25, 0.25, actors)
        self._whole.data = {
            "values": [(values + spread).astype(np.float32).ravel()],
            "times": [times.clip(max=reached).astype(np.float32)],
            "first": [values[0].astype(np.float32)],
            "chosen": [chosen],
        }
        room = 0.4 if whole else (high - low) / 25
        self._scale.update(low=values[0].min() - 1e-6, high=values[0].max() + 1e-6)
        self._lines.line_alpha = 0.7 if actors <= 50 else 0.35
        self.figure.y_range.update(start=low - room, end=high + room)
        self.figure.x_range.end = 1.02 * times[-1]
        self.figure.yaxis.axis_label = label
        figures.describe(self.figure, f"{label} over time, with a line for each actor")


class Band:
    """One measure: for each world the middle 90% of the runs, and the line of the run that is watched."""

    def __init__(self, playback: Playback, name: str) -> None:
        plot = self.figure = figures.figure(
            "Time, in periods", title=" ", x_range=Range1d(0, 1), y_range=Range1d(0, 1), min_border_top=0
        )
        plot.update(min_border_left=46, min_border_bottom=4)
        plot.title.update(text_color=theme.NEUTRAL, text_font_size="1em", standoff=4)
        plot.min_border_right = 48  # For the value now.
        plot.xgrid.visible = False
        self._levels = FixedTicker()
        plot.yaxis.ticker = plot.ygrid.ticker = self._levels
        plot.xaxis.ticker.desired_num_ticks = 3
        for axis in plot.axis:
            axis.update(major_tick_out=2, major_tick_in=0, major_label_standoff=2)
        self._wholes, lines = [], []
        for world, colour in enumerate(WORLD_COLOURS):
            whole = ColumnDataSource({"t": [], "low": [], "high": [], "first": []}, name=f"{name}-{world}")
            line = ColumnDataSource({"t": [], "y": []}, syncable=False)
            plot.varea("t", "low", "high", source=whole, color=colour, alpha=0.25)
            plot.line("t", "y", source=line, color=colour, line_width=2, line_dash=("solid", [5, 2])[world])
            self._wholes.append(whole)
            lines.append(line)
        columns = ("t", "y", "text", "colour", "baseline")
        heads = ColumnDataSource({column: [] for column in columns}, syncable=False, name=f"{name}-now")
        lettering = {"text_baseline": "baseline", "text_font_size": "0.9em", "text_font_style": "bold"}
        plot.text("t", "y", source=heads, color="colour", x_offset=3, level="overlay", **lettering)
        parts = {
            "wholes": self._wholes,
            "lines": lines,
            "heads": heads,
            "inks": [theme.INKS[c] for c in WORLD_COLOURS],
        }
        playback.on_frame(_GROW_LINES, per_frame=MOMENTS / FRAMES, **parts)
        self.pane = figures.pane(plot, styles=theme.SHRINKS)

    def show(self, measure: str, worlds: Sequence[pd.DataFrame], horizon: float) -> None:
        """`worlds` have a row per run and a column per moment."""
        ends, told = [0.0], []
        for number, whole in enumerate(self._wholes):
            if number >= len(worlds):
                if len(whole.data["t"]):
                    whole.data = {column: [] for column in whole.data}
                continue
            runs = worlds[number].clip(-_FARTHEST, _FARTHEST)
            low, high = runs.quantile([0.05, 0.95]).ffill(axis=1).fillna(0).to_numpy()
            first = runs.iloc[0].to_numpy()
            whole.data = {"t": runs.columns.to_numpy(), "low": low, "high": high, "first": first}
            ends += [low.min(), high.max(), *first[np.isfinite(first)]]
            told.append(
                f"This run ends at {first[-1]:.2f}, and 90% of runs from {low[-1]:.2f} to {high[-1]:.2f}."
            )
        kind = measure.rpartition(": ")[2]
        if kind in _SHARES:
            low, high = 0.0, 1.0
        elif kind in _ALIKENESS:
            low, high = min(-0.25, *ends), max(1.0, *ends)
        else:
            low, high = _rounded(min(ends), max(ends))
        self.figure.title.text = capital(kind)
        figures.describe(self.figure, f"{capital(kind)} over time. " + " Second world: ".join(told))
        self.figure.y_range.update(start=low - 0.08 * (high - low), end=high + 0.2 * (high - low))
        top = 1.0 if kind in _ALIKENESS else high
        self._levels.ticks = [0.0, top] if low == 0 or kind in _ALIKENESS else [low, high]
        self.figure.x_range.end = 1.001 * horizon
