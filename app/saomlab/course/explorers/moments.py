"""The method of moments by hand: three sliders, and three targets to hit."""

from functools import cache, lru_cache
from typing import ClassVar

import numpy as np
import pandas as pd
import panel as pn
import param
from bokeh.models import ColumnDataSource, Range1d

import saomcore as sc
from saomlab import theme
from saomlab.course.explorers.parts import LessonExplorer, side_by_side
from saomlab.plots import figures
from saomlab.text import Text, number

_RUNS = 1000
_STATISTICS = {
    "changes": "Ties that changed",
    "ties": "Ties at wave 2",
    "returned": "Returned ties at wave 2",
}


@cache
def _model() -> sc.SAOM:
    data = sc.load_example("class").select(waves=[1, 2])
    return sc.SAOM("friendship ~ density + recip", data, max_outdegree=6)


@lru_cache(maxsize=32)
def _simulated(values: tuple[float, ...], seed: int) -> pd.DataFrame:
    params = dict(zip(_model().labels, values, strict=True))
    return _model().simulate(params, runs=_RUNS, seed=seed).statistics


class Moments(LessonExplorer):
    """The class's first period, simulated many times, against what was observed."""

    rate = param.Number(2.0, bounds=(0.5, 8), step=0.1, label="Rate")
    density = param.Number(-0.5, bounds=(-3, 0.5), step=0.05, label="Weight of a tie")
    recip = param.Number(0.0, bounds=(-1, 4), step=0.05, label="Weight of a mutual tie")
    seed = param.Integer(1, bounds=(0, None))

    symbols: ClassVar[dict[str, str]] = {"rate": "λ", "density": "density", "recip": "recip"}
    embedded_height = 310

    def statistics(self) -> pd.DataFrame:
        return _simulated((self.rate, self.density, self.recip), self.seed)

    def outputs(self) -> dict[str, float]:
        runs = self.statistics()
        values: dict[str, float] = {}
        for name, (label, target) in zip(_STATISTICS, _model().targets.items(), strict=True):
            mean, spread = runs[label].mean(), runs[label].std()
            values |= {f"target_{name}": target, f"mean_{name}": mean, f"t_{name}": (mean - target) / spread}
        return values

    def picture(self) -> pn.Column:
        self._parts = []
        columns: list[pn.Column] = []
        for title, target in zip(_STATISTICS.values(), _model().targets, strict=True):
            source, words = ColumnDataSource({"x": [], "runs": []}), Text(styles={"text-align": "center"})
            plot = figures.figure(title, "" if columns else "Runs", x_range=Range1d(0, 160))
            plot.y_range.start = 0
            plot.xaxis.ticker.desired_num_ticks = plot.yaxis.ticker.desired_num_ticks = 3
            plot.vbar("x", top="runs", width=2, source=source, color=theme.SIMULATED, alpha=0.7, line_alpha=0)
            plot.vspan(target, color=theme.OBSERVED, line_width=3)
            self._parts.append((source, words))
            columns.append(
                pn.Column(
                    words,
                    figures.pane(plot, f"{title}: a histogram of the runs, and the target"),
                    sizing_mode="stretch_both",
                )
            )
        key = figures.key(
            ("area", theme.SIMULATED, f"{_RUNS:,} simulated runs"),
            ("line", theme.OBSERVED, "the target: the count in our made-up class"),
        )
        return pn.Column(side_by_side(*columns), Text(key, margin=0), sizing_mode="stretch_both")

    def redraw(self, changed: set[str]) -> None:
        outputs, runs = self.outputs(), self.statistics().to_numpy(int).T
        for name, values, (source, words) in zip(_STATISTICS, runs, self._parts, strict=True):
            # Returned ties come in pairs, so narrower bars would leave every other one empty.
            counts = np.bincount(values // 2)
            source.data = {"x": 2 * np.arange(len(counts)) + 0.5, "runs": counts}
            words.html = (
                f"Simulated {number(outputs[f'mean_{name}'], 1)}, "
                f"observed {outputs[f'target_{name}']:.0f}<br>"
                f"t-ratio <b>{number(outputs[f't_{name}'])}</b>"
            )
