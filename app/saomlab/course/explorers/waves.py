"""A study's waves: as graphs with their change table, and nearer or further apart."""

from functools import cache, lru_cache

import numpy as np
import panel as pn
import param

import saomcore as sc
from saomlab import theme
from saomlab.course.explorers.parts import LessonExplorer, captioned, note, side_by_side, table
from saomlab.plots import figures
from saomlab.plots.graph import Graph
from saomlab.text import Text, number

_CHANGES = {"Added": "0 → 1", "Dropped": "1 → 0", "Kept": "1 → 1"}
_CHANGE_KEY = figures.key(
    ("line", theme.ADDED, "added"), ("dashed", theme.DROPPED, "dropped"), ("line", theme.NEUTRAL, "kept")
)
_RUNS = 200


@cache
def _positions() -> np.ndarray:
    return sc.graph_layout(sc.load_example("class"))


@cache
def _description() -> sc.Description:
    return sc.describe(sc.load_example("class"))


def _graphs(count: int) -> list[Graph]:
    graphs = [Graph(name=f"wave{wave}") for wave in range(1, count + 1)]
    for graph in graphs:
        graph.place(_positions())
    return graphs


class Waves(LessonExplorer):
    """The three waves of the class, in one layout."""

    changes = param.Boolean(False, label="Mark what changed")

    embedded_height = 470

    def outputs(self) -> dict[str, float]:
        waves, periods = _description().network_waves, _description().network_periods
        columns = {
            **{name: waves[name] for name in ("ties", "density", "reciprocity")},
            **{name.lower(): periods[column] for name, column in _CHANGES.items()},
            "jaccard": periods["Jaccard"],
        }
        return {f"{name}_{at}": float(v) for name, values in columns.items() for (_, at), v in values.items()}

    def picture(self) -> pn.Column:
        self._graphs, self._key = _graphs(3), Text(margin=0)
        waves, periods = _description().network_waves, _description().network_periods
        per_wave = [
            [at, int(row["ties"]), number(row["density"]), f"{row['reciprocity']:.0%}"]
            for (_, at), row in waves.iterrows()
        ]
        per_period = [
            [f"{at} → {at + 1}", *(int(row[column]) for column in _CHANGES.values())]
            for (_, at), row in periods.iterrows()
        ]
        return pn.Column(
            side_by_side(*(captioned(Text(f"<b>Wave {at}</b>"), g) for at, g in enumerate(self._graphs, 1))),
            self._key,
            pn.Row(
                Text(table(["Wave", "Ties", "Density", "Returned"], per_wave), margin=(4, 24, 0, 0)),
                Text(table(["Waves", *_CHANGES], per_period) + note(sc.load_example("class").credit)),
                sizing_mode="stretch_width",
            ),
            sizing_mode="stretch_both",
        )

    def redraw(self, changed: set[str]) -> None:
        for wave, graph in enumerate(self._graphs, 1):
            graph.show_wave(sc.load_example("class"), wave, changes=self.changes)
        mutual = figures.key(
            ("line", theme.NEUTRAL, "a heavy line with two heads is a pair of ties, one each way")
        )
        self._key.html = _CHANGE_KEY if self.changes else mutual


@lru_cache(maxsize=64)
def _later(gap: float, seed: int) -> tuple[sc.Data, np.ndarray]:
    """One pair of waves so far apart, and the mean numbers of ties added, dropped and kept in many."""
    model = sc.example_model("class")
    states = model.project(model.data.true_params, times=[gap], runs=_RUNS, seed=seed)
    first = model.start_state().matrix
    kept = np.mean([first[tuple(states.pairs(run, 0).T)].sum() for run in range(_RUNS)])
    counts = np.array([states.tie_counts.mean() - kept, first.sum() - kept, kept])
    return sc.Data(friendship=sc.Network([first, states.state(0, 0).matrix])), counts


class Spacing(LessonExplorer):
    """The class's second wave, had it been sooner or later."""

    months = param.Integer(12, bounds=(1, 60), label="Months between the waves")
    seed = param.Integer(1, bounds=(0, None))

    embedded_height = 340

    def outputs(self) -> dict[str, float]:
        counts = _later(self.months / 12, self.seed)[1]
        return dict(zip(map(str.lower, _CHANGES), counts, strict=True)) | {
            "jaccard": counts[2] / counts.sum()
        }

    def picture(self) -> pn.Row:
        self._graphs, self._caption, self._table = _graphs(2), Text(), Text(width=220, align="center")
        first, second = self._graphs
        return side_by_side(
            captioned(Text("<b>Wave 1</b>"), first), captioned(self._caption, second), self._table
        )

    def redraw(self, changed: set[str]) -> None:
        outputs = self.outputs()
        for wave, graph in enumerate(self._graphs, 1):
            graph.show_wave(_later(self.months / 12, self.seed)[0], wave, changes=True)
        self._caption.html = f"<b>{self.months} month{'s' * (self.months > 1)} later</b>"
        rows = [[name, number(outputs[name.lower()], 0)] for name in _CHANGES]
        self._table.html = (
            table(["Ties", "Mean"], [*rows, ["Jaccard index", number(outputs["jaccard"])]])
            + note(f"Averages of {_RUNS} simulated classes, of which one is drawn.")
            + _CHANGE_KEY
        )
