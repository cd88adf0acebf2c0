"""The statistics that a fit is checked on, each a function of masked states."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from saomcore.analysis import counts
from saomcore.analysis.estimates import whole_if_possible
from saomcore.measures import morans_i
from saomcore.model import SAOM
from saomcore.simulate.state import State, States

OwnStatistic = Callable[[State], Any]

_USUAL_DEGREE, _USUAL_DISTANCE, _LONGEST = 8, 5, 100
_DECILES = np.arange(1, 10) / 10


@dataclass(frozen=True, eq=False)
class Auxiliary:
    """`measure` gives (runs, periods, entries). Periods are pooled by their sum, or else by their mean."""

    entries: pd.Index
    unit: str
    measure: Callable[[States], np.ndarray]
    summed: bool = True


Maker = Callable[[States, np.ndarray | None], Auxiliary]


def _on_ties(kernel: Callable[..., np.ndarray], states: States, *arguments: int) -> np.ndarray:
    shape = states.tie_counts.shape
    ties = states.ties.reshape(states.tie_counts.size, *states.ties.shape[2:])
    return kernel(states.tie_counts.ravel(), ties, states.n_actors, *arguments).reshape(*shape, -1)


def _distribution(values: Callable[[States], np.ndarray], levels: np.ndarray, what: str) -> Auxiliary:
    def measure(states: States) -> np.ndarray:
        found = values(states)
        rows = np.ascontiguousarray(found.reshape(-1, states.n_actors))
        return counts.at_most(rows, levels.astype(float)).reshape(*found.shape[:2], -1)

    return Auxiliary(pd.Index(whole_if_possible(levels), name=f"{what} at most"), "actors", measure)


def _degrees(side: int, observed: States, levels: np.ndarray | None) -> Auxiliary:
    def values(states: States) -> np.ndarray:
        return _on_ties(counts.degrees, states, side)

    if levels is None:
        # The usual levels would see only the tail of a dense network.
        deciles = np.unique(np.quantile(values(observed), _DECILES, method="lower"))
        levels = np.arange(_USUAL_DEGREE + 1) if deciles[-1] <= _USUAL_DEGREE else deciles
    return _distribution(values, levels, ("outdegree", "indegree")[side])


def _behaviour(model: SAOM, name: str, observed: States, levels: np.ndarray | None) -> Auxiliary:
    if levels is None and name in model.data.ordinals:
        levels = np.arange(model.data.constants[name].minimum, model.data.constants[name].maximum + 1)
    elif levels is None:
        levels = np.unique(np.nanquantile(observed.values[name], _DECILES))
    return _distribution(lambda states: states.values[name], levels, name)


def _refuse_levels(levels: np.ndarray | None) -> None:
    if levels is not None:
        raise ValueError("`levels` are for the distributions of degrees, distances and behaviours only.")


def _triads(observed: States, levels: np.ndarray | None) -> Auxiliary:
    _refuse_levels(levels)
    return Auxiliary(pd.Index(counts.TRIADS, name="triad"), "triads", partial(_on_ties, counts.triad_census))


def _geodesics(observed: States, levels: np.ndarray | None) -> Auxiliary:
    if levels is not None and not np.isin(levels, np.arange(1, _LONGEST + 1)).all():
        raise ValueError(f"The `levels` of distances are whole numbers from 1 to {_LONGEST}.")
    lengths = np.arange(1, _USUAL_DISTANCE + 1) if levels is None else levels.astype(int)
    return Auxiliary(
        pd.Index(lengths, name="distance at most"),
        "ordered pairs",
        lambda states: _on_ties(counts.pairs_within, states, int(lengths[-1]))[..., lengths - 1],
    )


def _autocorrelation(name: str, observed: States, levels: np.ndarray | None) -> Auxiliary:
    def measure(states: States) -> np.ndarray:
        found = np.empty(states.tie_counts.shape)
        for run, period in np.ndindex(found.shape):
            found[run, period] = morans_i(states.values[name][run, period], *states.pairs(run, period).T)
        # Without ties or without variation nothing is correlated.
        return np.nan_to_num(found)[..., np.newaxis]

    _refuse_levels(levels)
    return Auxiliary(pd.Index(["Moran's I"], name=name), "correlation", measure, summed=False)


def built_in(model: SAOM) -> dict[str, Maker]:
    """By name, the checks whose statistic this model can change."""
    data, dependent = model.data, {equation.variable for equation in model.equations}
    makers: dict[str, Maker] = {}
    if ties_change := bool(dependent & set(data.networks)):
        makers["indegree"], makers["outdegree"] = partial(_degrees, 1), partial(_degrees, 0)
        makers["triad census"], makers["geodesic distances"] = _triads, _geodesics
    for name in (*data.ordinals, *data.continuous):
        if name in dependent:
            makers[f"distribution of {name}"] = partial(_behaviour, model, name)
        if data.networks and (ties_change or name in dependent):
            makers[f"autocorrelation of {name}"] = partial(_autocorrelation, name)
    return makers


def users_own(function: OwnStatistic, observed: States, levels: np.ndarray | None) -> Auxiliary:
    _refuse_levels(levels)
    first = function(observed.state(0, 0))
    named = isinstance(first, Mapping | pd.Series)
    entries = pd.Index(list(first.keys()) if named else range(np.size(first)), name="entry")

    def numbers(result: Any) -> np.ndarray:
        try:
            fits = not named or len(result) == len(entries)
            values = np.array([result[key] for key in entries] if named else result, float).ravel()
        except (KeyError, IndexError, TypeError, ValueError):
            fits = False
        if not (fits and 0 < len(values) == len(entries) and np.isfinite(values).all()):
            raise ValueError(
                "Your statistic must return finite numbers, the same entries for every state, but gave "
                f"{result!r:.200}. Behaviours that were not observed are NaN in the states."
            )
        return values

    def measure(states: States) -> np.ndarray:
        shape = states.tie_counts.shape
        return np.reshape([numbers(function(states.state(*at))) for at in np.ndindex(shape)], (*shape, -1))

    return Auxiliary(entries, "value", measure)
