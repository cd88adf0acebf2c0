"""Why tied actors are alike: the split of Steglich, Snijders and Pearson (2010)."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from saomcore.errors import nearest
from saomcore.estimate.fit import Fit
from saomcore.model import SAOM
from saomcore.specification import Term
from saomcore.whatif.degree import density_shift, target_degrees
from saomcore.whatif.executors import batches, results_of
from saomcore.whatif.setting import Setting, Source, baseline, summarise

_TREND_FAMILIES = {"basic", "shape", "rate", "time"}
_SELECTION_FAMILIES = {"ego", "alter", "pair"}
# Each world with the parts that it lacks.
_WORLDS = {
    "trend": ("controls", "selection", "influence"),
    "controls": ("selection", "influence"),
    "controls + selection": ("influence",),
    "controls + influence": ("selection",),
    "full": (),
}


@dataclass(frozen=True, eq=False, repr=False)
class Decomposition:
    """Moran's I at the end of the runs in five worlds, from the trend alone to the full model.

    Attributes
    ----------
    terms : the labels that count as trend, controls, selection and influence
    measures : (runs, worlds)
    params : the worlds' parameters, a column each
    fraction : the share of the runs that is in; below 1 in what `progress` receives
    """

    behaviour: str
    terms: dict[str, list[str]]
    measures: np.ndarray
    params: pd.DataFrame
    seed: int
    fraction: float

    def __repr__(self) -> str:
        table = self.table().to_string(index=False, float_format="{:.3f}".format)
        return f"Moran's I of {self.behaviour}, over {len(self.measures):,} runs\n{table}"

    def worlds(self) -> pd.DataFrame:
        """A row per world, with the columns of `Comparison.table`."""
        return pd.DataFrame({"world": list(_WORLDS)} | summarise(self.measures))

    def _gains(self) -> dict[str, np.ndarray]:
        """By run, over the runs in which Moran's I is defined in every world."""
        trend, controls, selecting, influencing, full = self.measures[~np.isnan(self.measures).any(axis=1)].T
        return {
            "trend": trend,
            "controls": controls - trend,
            "selection first": selecting - controls,
            "selection last": full - influencing,
            "influence first": influencing - controls,
            "influence last": full - selecting,
        }

    def orders(self) -> pd.DataFrame:
        """What selection and influence each add when switched on before the other, and after it."""
        gains = pd.DataFrame(self._gains()).iloc[:, 2:]
        return pd.DataFrame({"value": gains.mean(), "error": gains.sem()}).reset_index(names="step")

    def table(self) -> pd.DataFrame:
        """The parts, which add up to the full model's Moran's I, with their Monte Carlo errors and shares.

        Selection and influence each get the smaller of their two gains; the rest cannot be assigned.
        """
        gains = pd.DataFrame(self._gains())
        overlap = gains["selection last"] - gains["selection first"]
        order = "first" if overlap.mean() >= 0 else "last"
        parts = gains[["trend", "controls"]].assign(
            selection=gains[f"selection {order}"],
            influence=gains[f"influence {order}"],
            unassigned=overlap if order == "first" else -overlap,
        )
        values = parts.mean()
        table = {"runs": len(parts), "value": values, "error": parts.sem(), "share": values / values.sum()}
        return pd.DataFrame(table).reset_index(names="part")


def _part(term: Term, behaviour: str, network: str) -> str:
    families = {factor.effect.family for factor in term.factors}
    on_behaviour = {factor.effect.family for factor in term.factors if factor.argument == behaviour}
    if term.variable == network and on_behaviour & _SELECTION_FAMILIES:
        return "selection"
    if term.variable == behaviour and "influence" in families:
        return "influence"
    return "trend" if families <= _TREND_FAMILIES else "controls"


def _sort_terms(model: SAOM, behaviour: str | None) -> tuple[str, dict[str, list[str]]]:
    networks = [equation.variable for equation in model.equations if equation.kind == "network"]
    behaviours = [equation.variable for equation in model.equations if equation.kind != "network"]
    if not networks or not behaviours:
        raise ValueError("Telling selection from influence needs formulas for a network and a behaviour.")
    behaviour = behaviours[0] if behaviour is None else behaviour
    if behaviour not in behaviours:
        raise ValueError(
            f"{behaviour!r} is not a dependent behaviour. Nearest: {nearest(behaviour, behaviours)}."
        )
    terms: dict[str, list[str]] = {"trend": [], "controls": [], "selection": [], "influence": []}
    for parameter in model.parameters:
        part = _part(parameter.term, behaviour, networks[0]) if parameter.term else "trend"
        terms[part].append(parameter.label)
    return behaviour, terms


def similarity_terms(model: SAOM, behaviour: str) -> dict[str, list[str]]:
    """The labels that count as "trend", "controls", "selection" and "influence" for this behaviour."""
    return _sort_terms(model, behaviour)[1]


def _refitted(fit: Fit, off: dict[str, float], seed: int, cancel: threading.Event | None) -> pd.Series:
    if not off:
        return fit.params
    smaller = fit.model.fit(
        seed=seed, conditional=fit.conditional, fixed={**fit.fixed, **off}, progress=False, cancel=cancel
    )
    if not smaller.converged:
        raise ValueError(f"The model without {', '.join(off)} has not converged. {smaller.failure}")
    return smaller.params


def _measure(
    setting: Setting,
    worlds: Sequence[np.ndarray],
    at: int,
    first: int,
    count: int,
    cancel: threading.Event | None,
) -> np.ndarray:
    return np.column_stack([setting.ends(thetas, first, count, cancel)[:, at] for thetas in worlds])


def decompose(
    source: Source,
    behaviour: str | None = None,
    *,
    hold_degree: bool = True,
    refit: bool = False,
    executor: Executor | None = None,
    progress: Callable[[Decomposition], object] | None = None,
    cancel: threading.Event | None = None,
    **options: Any,
) -> Decomposition:
    """Split a behaviour's network autocorrelation into trend, controls, selection and influence.

    Selection is every effect of the behaviour on ties, influence every effect of alters' behaviour on it,
    and the trend the rates and the basic and shape effects. All other terms are controls.

    Parameters
    ----------
    behaviour : by default the first.
    hold_degree : after setting a part's weights to zero, solve for the density weight that restores the mean
        degree. Otherwise a world without closure, say, would differ by having fewer ties.
    refit : in place of that, estimate each smaller model on the data. This needs a fit.
    **options : as in `scenario`.
    """
    behaviour, terms = _sort_terms(baseline(source, options.get("params"))[0], behaviour)
    setting = Setting(source, **options)
    offs = [{label: 0.0 for part in parts for label in terms[part]} for parts in _WORLDS.values()]
    if refit:
        if not isinstance(source, Fit) or options.get("uncertainty"):
            raise ValueError("Refitting needs a fit to start from, and cannot carry its uncertainty.")
        with results_of(
            _refitted, ((source, off, setting.seed) for off in offs), executor, cancel
        ) as results:
            columns = list(results)
        worlds = [params.to_numpy()[np.newaxis] for params in columns]
    else:
        offs = [{label: 0.0 for label in off if label in setting.adjustable.index} for off in offs]
        worlds, shifts = [setting.changed(off, {}) for off in offs], [0.0] * len(offs)
        if hold_degree:
            targets = target_degrees(setting, cancel)
            tasks = ((setting, thetas, targets) for thetas in worlds[:-1])
            with results_of(density_shift, tasks, executor, cancel) as results:
                shifts[:-1] = results
        worlds = [setting.shifted(thetas, shift) for thetas, shift in zip(worlds, shifts, strict=True)]
        columns = [setting.world(off, {}, shift) for off, shift in zip(offs, shifts, strict=True)]
    params = pd.DataFrame(dict(zip(_WORLDS, columns, strict=True)))

    at, parts = setting.gauge.names.index(f"{behaviour}: Moran's I"), list(batches(setting.runs, 8, 64))
    measures = np.empty((setting.runs, len(worlds)))
    with results_of(_measure, ((setting, worlds, at, *part) for part in parts), executor, cancel) as results:
        for (first, count), batch in zip(parts, results, strict=True):
            done = first + count
            measures[first:done] = batch
            result = Decomposition(
                behaviour, terms, measures[:done], params, setting.seed, done / setting.runs
            )
            if progress is not None:
                progress(result)
    return result
