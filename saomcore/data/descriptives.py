"""Descriptive tables per wave and per period."""

from dataclasses import dataclass
from html import escape
from math import nan
from typing import Any

import numpy as np
import pandas as pd

from ..measures import mean_and_sd, morans_i, ratio
from .codes import MISSING, STRUCTURAL_ZERO, is_tie, pairs_of
from .panel import Data

_ROWS_AT_ONCE = 512
# Above this density a dense matrix product beats a sparse one.
_DENSE = 0.03
_WHY_UNDEFINED = {
    "density": "no pair of actors is observed",
    "mean degree": "nobody is present",
    "reciprocity": "there is no tie whose reverse is observed",
    "transitivity": "there is no two-path whose closing tie is observed",
    "Jaccard": "there is no tie among the pairs observed at both waves",
    "mean": "no value is observed",
    "sd": "fewer than two values are observed",
    "Moran's I": "the values do not vary, or no tie joins two observed actors",
    "correlation": "the values observed at both waves do not vary",
}


@dataclass(frozen=True, eq=False, repr=False)
class Description:
    """Tables indexed by variable and by wave or period, counted from 1. NaN marks an undefined value.

    `degrees` counts the actors with each outdegree and indegree. `transitions` has, per ordinal variable,
    the number of actors who go from each level (rows, by period) to each level (columns).
    """

    network_waves: pd.DataFrame
    network_periods: pd.DataFrame
    behaviour_waves: pd.DataFrame
    behaviour_periods: pd.DataFrame
    covariates: pd.DataFrame
    degrees: pd.DataFrame
    transitions: dict[str, pd.DataFrame]

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """The main tables that these data have, by heading."""
        tables = {
            "Network, per wave": self.network_waves,
            "Network, per period": self.network_periods,
            "Behaviour, per wave": self.behaviour_waves,
            "Behaviour, per period": self.behaviour_periods,
            "Covariates": self.covariates,
        }
        return {heading: table for heading, table in tables.items() if len(table)}

    @property
    def undefined(self) -> tuple[str, ...]:
        """A sentence for each undefined value, with the reason."""
        return tuple(
            f"{name}, {table.index.names[1]} {number}: {column} is undefined, as {_WHY_UNDEFINED[column]}."
            for table in self.tables.values()
            for column in table.columns.intersection(list(_WHY_UNDEFINED))
            for name, number in table.index[table[column].isna()]
        )

    def __repr__(self) -> str:
        parts = [
            f"{heading}\n{table.to_string(na_rep='undefined', float_format='{:.3f}'.format)}"
            for heading, table in self.tables.items()
        ]
        return "\n\n".join([*parts, *self.undefined])

    def _repr_html_(self) -> str:
        parts = [
            f"<h4>{heading}</h4>{table.to_html(na_rep='undefined', float_format='{:.3f}'.format)}"
            for heading, table in self.tables.items()
        ]
        return "".join([*parts, *(f"<p>{escape(sentence)}</p>" for sentence in self.undefined)])


def describe(data: Data) -> Description:
    """Describe the observed values of a study; nothing that was filled in is counted."""
    present = data.present()
    behaviours = {**data.ordinals, **data.continuous}
    network_waves, network_periods, degrees = {}, {}, {}
    ties = []
    for name, network in data.networks.items():
        for wave, codes in enumerate(network.codes):
            here = present[:, wave]
            network_waves[name, wave + 1], senders, receivers = _network_wave(codes, here)
            ties.append((senders, receivers))
            for kind, ends in (("outdegree", senders), ("indegree", receivers)):
                degree = np.bincount(ends, minlength=data.n_actors)[here]
                degrees[name, wave + 1, kind] = dict(enumerate(np.bincount(degree)))
        codes = data.tie_codes(name)
        for period in range(1, data.n_waves):
            network_periods[name, period] = {
                **_network_period(codes[period - 1], codes[period]),
                "joiners": int((~present[:, period - 1] & present[:, period]).sum()),
                "leavers": int((present[:, period - 1] & ~present[:, period]).sum()),
            }
    behaviour_waves, behaviour_periods = {}, {}
    for name, behaviour in behaviours.items():
        for wave, values in enumerate(behaviour.values.T):
            row = behaviour_waves[name, wave + 1] = _summary(values)
            row["missing among present"] = ratio(
                np.isnan(values[present[:, wave]]).sum(), present[:, wave].sum()
            )
            if ties:
                row["Moran's I"] = morans_i(values, *ties[wave])
            if wave:
                behaviour_periods[name, wave] = _behaviour_period(behaviour.values[:, wave - 1], values)
    covariates = {
        (name, column): _summary(values)
        for name, covariate in data.covariates.items()
        for column, values in enumerate(covariate.values.T, 1)
    }
    for name, dyadic in data.dyadic_covariates.items():
        for column, matrix in enumerate(dyadic.values, 1):
            covariates[name, column] = _summary(matrix[~np.eye(len(matrix), dtype=bool)])
    return Description(
        _table(network_waves, "wave"),
        _table(network_periods, "period"),
        _table(behaviour_waves, "wave"),
        _table(behaviour_periods, "period"),
        _table(covariates, "column"),
        _table(degrees, "wave", "kind").fillna(0).astype(int).rename_axis(columns="degree"),
        {name: _transitions(data, name) for name in data.ordinals if data.n_waves > 1},
    )


def _table(rows: dict[Any, dict[Any, Any]], *levels: str) -> pd.DataFrame:
    index = pd.MultiIndex.from_tuples(list(rows), names=["variable", *levels])
    return pd.DataFrame(list(rows.values()), index=index)


def _network_wave(codes: np.ndarray, here: np.ndarray) -> tuple[dict[str, float], np.ndarray, np.ndarray]:
    codes = codes.copy()
    codes[~here, :] = codes[:, ~here] = STRUCTURAL_ZERO
    np.fill_diagonal(codes, STRUCTURAL_ZERO)
    senders, receivers = pairs_of(is_tie(codes)).T
    possible = int(np.count_nonzero(codes != STRUCTURAL_ZERO))
    missing = int(np.count_nonzero(codes == MISSING))
    outdegree, indegree = (np.bincount(ends, minlength=len(codes)) for ends in (senders, receivers))
    reverse = codes[receivers, senders]
    returned = int(is_tie(reverse).sum())
    row = {
        "present": int(here.sum()),
        "ties": len(senders),
        "density": ratio(len(senders), possible - missing),
        "mean degree": ratio(len(senders), here.sum()),
        "max outdegree": int(outdegree.max()),
        "max indegree": int(indegree.max()),
        "isolates": int((here & (outdegree + indegree == 0)).sum()),
        "mutual pairs": returned // 2,
        "reciprocity": ratio(returned, (reverse != MISSING).sum()),
        "transitivity": _transitivity(codes, senders, receivers),
        "missing": missing / possible if possible else 0.0,
    }
    return row, senders, receivers


def _transitivity(codes: np.ndarray, senders: np.ndarray, receivers: np.ndarray) -> float:
    """The share of two-paths i -> h -> j that i -> j closes, among those where that cell is observed.

    A matrix product, since the loop that measures simulated states would be slow without the compiler.
    """
    from scipy import sparse

    size = len(codes)
    ties = sparse.csr_array((np.ones(len(senders), np.float32), (senders, receivers)), shape=codes.shape)
    if len(senders) > _DENSE * size * size:
        ties = ties.toarray()
    closed = paths = 0.0
    for start in range(0, size, _ROWS_AT_ONCE):
        counts = sparse.coo_array(ties[start : start + _ROWS_AT_ONCE] @ ties)
        closing = codes[counts.row + start, counts.col]
        paths += counts.data[(closing != MISSING) & (counts.row + start != counts.col)].sum(dtype=float)
        closed += counts.data[is_tie(closing)].sum(dtype=float)
    return ratio(closed, paths)


def _network_period(before: np.ndarray, after: np.ndarray) -> dict[str, float]:
    absent, created, dropped, kept = (
        int(np.count_nonzero((before == start) & (after == end))) for start in (0, 1) for end in (0, 1)
    )
    return {
        "0 → 0": absent - len(before),
        "0 → 1": created,
        "1 → 0": dropped,
        "1 → 1": kept,
        "left out": before.size - absent - created - dropped - kept,
        "changes": created + dropped,
        "Jaccard": ratio(kept, created + dropped + kept),
    }


def _summary(values: np.ndarray) -> dict[str, float]:
    seen = values[~np.isnan(values)]
    mean, sd = mean_and_sd(seen)
    return {
        "observed": seen.size,
        "missing": 1 - seen.size / values.size if values.size else 0.0,
        "mean": mean,
        "sd": sd,
        "minimum": seen.min() if seen.size else nan,
        "maximum": seen.max() if seen.size else nan,
    }


def _behaviour_period(before: np.ndarray, after: np.ndarray) -> dict[str, float]:
    both = ~np.isnan(before + after)
    before, after = before[both], after[both]
    change = after - before
    varies = both.any() and np.ptp(before) > 0 and np.ptp(after) > 0
    return {
        "down": int((change < 0).sum()),
        "same": int((change == 0).sum()),
        "up": int((change > 0).sum()),
        "left out": int((~both).sum()),
        "total change": float(np.abs(change).sum()),
        "correlation": float(np.corrcoef(before, after)[0, 1]) if varies else nan,
    }


def _transitions(data: Data, name: str) -> pd.DataFrame:
    constants = data.constants[name]
    levels = range(int(constants.minimum), int(constants.maximum) + 1)
    steps = data[name].values - levels[0]
    counts = np.zeros((data.n_waves - 1, len(levels), len(levels)), dtype=int)
    actor, period = np.nonzero(~np.isnan(steps[:, :-1] + steps[:, 1:]))
    np.add.at(counts, (period, steps[actor, period].astype(int), steps[actor, period + 1].astype(int)), 1)
    index = pd.MultiIndex.from_product([range(1, data.n_waves), levels], names=["period", "from"])
    return pd.DataFrame(counts.reshape(len(index), -1), index=index, columns=pd.Index(levels, name="to"))
