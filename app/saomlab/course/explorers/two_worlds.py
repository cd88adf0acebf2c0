"""Two schools that end equally sorted, one by selection and one by influence."""

from functools import cache, lru_cache
from typing import ClassVar

import numpy as np
import panel as pn
import param

import saomcore as sc
from saomlab.course.explorers.parts import LessonExplorer, captioned, note, side_by_side, table
from saomlab.jobs import Job
from saomlab.plots.graph import Graph
from saomlab.text import Text, escape, number

_ACTORS, _CIRCLE, _RUNS, _TIMES = 90, 6, 100, (0, 1, 2, 3)
_FORMULAS = (
    "friendship ~ density + recip + simX(alcohol)",
    "alcohol ~ linear + quad + avSim(friendship)",
)
_SHARED = {
    "friendship: rate(1)": 1.5,
    "friendship: density": -2.3,
    "friendship: recip": 2.6,
    "alcohol: rate(1)": 1.5,
    "alcohol: linear": 0.0,
    "alcohol: quad": 0.2,
}
_MECHANISMS = {"selection": "friendship: simX(alcohol)", "influence": "alcohol: avSim(friendship)"}


@cache
def _model() -> sc.SAOM:
    """Circles of six friends, with every level of alcohol use equally common and unrelated to them."""
    random, circle = np.random.default_rng(1), np.arange(_ACTORS) // _CIRCLE
    ties = (circle == circle[:, np.newaxis]) & (random.random((_ACTORS, _ACTORS)) < 0.7)
    np.fill_diagonal(ties, False)
    alcohol = sc.Ordinal(np.arange(_ACTORS) % 5 + 1, limits=(1, 5))
    return sc.SAOM(_FORMULAS, sc.Data(friendship=sc.Network([ties.astype(int)]), alcohol=alcohol))


def _positions() -> np.ndarray:
    """Each circle of first friends as a ring, five rings to a row."""
    circle, seat = np.divmod(np.arange(_ACTORS), _CIRCLE)
    row, column = np.divmod(circle, 5)
    angle = 2 * np.pi * seat / _CIRCLE
    return np.column_stack(
        [0.44 * (column - 2) + 0.12 * np.cos(angle), 0.8 * (1 - row) + 0.2 * np.sin(angle)]
    )


@lru_cache(maxsize=64)
def _world(mechanism: str, weight: float, seed: int) -> tuple[float, sc.Data]:
    """The mean of Moran's I at the last wave, and the waves of the run that ends nearest to it."""
    params = _SHARED | dict.fromkeys(_MECHANISMS.values(), 0.0) | {_MECHANISMS[mechanism]: weight}
    states = _model().project(params, times=_TIMES, runs=_RUNS, seed=seed)
    ends = sc.outcomes(_model(), states, times=_TIMES)["alcohol: Moran's I"].to_numpy()[
        len(_TIMES) - 1 :: len(_TIMES)
    ]
    run = int(np.nanargmin(np.abs(ends - np.nanmean(ends))))
    return float(np.nanmean(ends)), sc.Data(
        friendship=sc.Network([states.state(run, wave).matrix for wave in range(len(_TIMES))]),
        alcohol=sc.Ordinal(states.values["alcohol"][run].T, limits=(1, 5)),
    )


@lru_cache(maxsize=8)
def _fit(mechanism: str, weight: float, seed: int) -> sc.Fit:
    return sc.SAOM(_FORMULAS, _world(mechanism, weight, seed)[1]).fit(seed=seed, progress=False)


class TwoWorlds(LessonExplorer):
    """With `estimated`, the same model is fitted to both, and is not told which is which."""

    selection = param.Number(3.0, bounds=(0, 4), step=0.1, label="World A: selection")
    influence = param.Number(0.0, bounds=(0, 8), step=0.1, label="World B: influence")
    estimated = param.Boolean(False, label="Estimate both")
    seed = param.Integer(1, bounds=(0, None))

    symbols: ClassVar[dict[str, str]] = {"selection": "simX", "influence": "avSim"}
    embedded_height = None

    def recipes(self) -> list[tuple[str, float, int]]:
        return [(mechanism, getattr(self, mechanism), self.seed) for mechanism in _MECHANISMS]

    def outputs(self) -> dict[str, float]:
        """`a_selection` is that estimate in world A over its standard error."""
        first, second = (_world(*recipe)[0] for recipe in self.recipes())
        values = {"moran_a": first, "moran_b": second, "moran_gap": second - first}
        for name, recipe in zip("ab", self.recipes() * self.estimated, strict=False):
            fit = _fit(*recipe)
            values |= {f"{name}_{kind}": (fit.params / fit.bse)[label] for kind, label in _MECHANISMS.items()}
        return values

    def picture(self) -> pn.Column:
        self._graphs = [Graph(name=name) for name in _MECHANISMS]
        for graph in self._graphs:
            graph.place(_positions())
            graph.colour_by("alcohol", 1, 5)
        self._captions, self._tables = [Text(), Text()], [Text(), Text()]
        self._job = Job(cancellable=False)
        self._drawn: list[sc.Data | None] = [None, None]
        key = self._graphs[0].key() + note(
            f"Simulated. Moran's I is the mean of {_RUNS} runs, and the run nearest to it is drawn. "
            "Each ring began as a circle of friends."
        )
        worlds = side_by_side(*map(captioned, self._captions, self._graphs))
        worlds.styles = {**worlds.styles, "gap": "56px"}
        return pn.Column(
            pn.Column(worlds, height=350, sizing_mode="stretch_width"),
            Text(key, margin=0),
            self._job,
            pn.Row(*self._tables, sizing_mode="stretch_width", styles={"gap": "28px"}),
            sizing_mode="stretch_width",
        )

    def redraw(self, changed: set[str]) -> None:
        recipes = self.recipes()
        for at, (graph, recipe) in enumerate(zip(self._graphs, recipes, strict=True)):
            moran, data = _world(*recipe)
            if data is not self._drawn[at]:
                self._drawn[at] = data
                graph.show_wave(data, data.n_waves)
            self._captions[at].html = f"<b>World {'AB'[at]}</b>, last wave. Moran's I: <b>{number(moran)}</b>"
            self._tables[at].html = ""
        if self.estimated:
            self._job.start(
                lambda _, cancel: [_fit(*one) for one in recipes if not cancel.is_set()],
                self._show,
                label="Estimating…",
            )
        else:
            self._job.cancel()
            self._job.message.clear()

    def _show(self, fits: list[sc.Fit]) -> None:
        for text, fit in zip(self._tables, fits, strict=True):
            if not fit.converged:
                text.html = f'<div class="notice warning">Not converged. {escape(fit.failure or "")}</div>'
                continue
            rows = [
                [words, number(fit.params[label]), number(fit.bse[label]), sc.format_p(fit.pvalues[label])]
                for words, label in zip(
                    ("Selection (changes ties)", "Influence (changes behaviour)"),
                    _MECHANISMS.values(),
                    strict=True,
                )
            ]
            text.html = table(["Converged", "Estimate", "Std. error", "p"], rows)
