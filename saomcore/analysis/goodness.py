"""Goodness of fit: do the simulated periods end like the observed ones, in what was not fitted?"""

import threading
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from saomcore.analysis.auxiliary import Auxiliary, OwnStatistic, built_in, users_own
from saomcore.analysis.estimates import checked_period, converged, finite_numbers
from saomcore.analysis.masking import Mask, Report, simulated_ends
from saomcore.errors import nearest, whole_number
from saomcore.estimate.algebra import products, transformed, whitener
from saomcore.estimate.fit import Fit
from saomcore.estimate.intervals import checked_level
from saomcore.estimate.summary import format_number
from saomcore.model import SAOM
from saomcore.simulate.batch import checked_seed
from saomcore.simulate.state import States

# No run can be further away than the number of runs. Beyond this the data differ where no run does.
_OUTSIDE = 1e8
_RUNS_PER_ENTRY = 5


@dataclass(frozen=True, eq=False, repr=False)
class GoodnessOfFit:
    """One statistic, observed and simulated, with the Mahalanobis test. A small `p` means a poor fit.

    Attributes
    ----------
    entries : the statistic's entries; the index's name says what they are, and `unit` what is counted
    period_observed, period_simulated : (periods, entries) and (runs, periods, entries)
    period : the period that `observed`, `simulated`, `distance`, `p` and `table` are for; None pools them all
    summed : whether periods are pooled by their sum or by their mean
    """

    name: str
    entries: pd.Index
    unit: str
    period_observed: np.ndarray
    period_simulated: np.ndarray
    seed: int
    summed: bool = True
    period: int | None = None

    def __repr__(self) -> str:
        when = "all periods" if self.period is None else f"period {self.period}"
        runs = len(self.period_simulated)
        p = f"p = {self.p:.3f}" if self.p else f"p < {1 / runs:.2g}"
        head = f"Fit of {self.name}, {when}: distance {format_number(self.distance)}, {p} ({runs:,} runs)"
        return f"{head}\n{self.table().to_string(float_format='{:.2f}'.format)}"

    def in_period(self, period: int | None) -> Self:
        """The same check for one period alone, from the same runs; None pools them again."""
        periods = len(self.period_observed)
        return replace(self, period=None if period is None else whole_number(period, "period", 1, periods))

    def _pooled(self, values: np.ndarray) -> np.ndarray:
        if self.period is not None:
            return values[..., self.period - 1, :]
        return values.sum(axis=-2) if self.summed else values.mean(axis=-2)

    @property
    def observed(self) -> pd.Series:
        return pd.Series(self._pooled(self.period_observed), self.entries, name="observed", copy=True)

    @property
    def simulated(self) -> pd.DataFrame:
        """A row per run and a column per entry: what a violin shows."""
        return pd.DataFrame(self._pooled(self.period_simulated), columns=self.entries, copy=True)

    @cached_property
    def _distances(self) -> np.ndarray:
        """The observed one, then each run's."""
        values = np.vstack([self._pooled(self.period_observed), self._pooled(self.period_simulated)])
        # Taking a run as the origin first makes an entry that never varies exactly zero.
        values = values - values[1]
        values -= values[1:].mean(axis=0)
        covariance = products(values[1:], values[1:]) / (len(values) - 2)
        distances = (transformed(values, whitener(covariance).T) ** 2).sum(axis=1)
        return np.where(distances > _OUTSIDE, np.inf, distances)

    @property
    def distance(self) -> float:
        """Squared Mahalanobis distance from the runs' mean; infinite if the data differ where no run does."""
        return float(self._distances[0])

    @property
    def p(self) -> float:
        """The share of runs that lie at least as far out as the data."""
        return float(np.mean(self._distances[1:] >= self.distance * (1 - 1e-9)))

    def table(self, level: float = 0.95) -> pd.DataFrame:
        """By entry: observed, the runs' mean, sd, median and central band, and if the data lie outside."""
        checked_level(level)
        runs, observed = self.simulated, self.observed
        lower, median, upper = np.quantile(runs, [0.5 - level / 2, 0.5, 0.5 + level / 2], axis=0)
        spread = {"mean": runs.mean(), "sd": runs.std(), "lower": lower, "median": median, "upper": upper}
        return pd.DataFrame({"observed": observed, **spread, "outside": ~observed.between(lower, upper)})

    def tests(self) -> pd.DataFrame:
        """`distance` and `p` for "all" periods together and for each alone."""
        parts = {m or "all": self.in_period(m) for m in (None, *range(1, len(self.period_observed) + 1))}
        rows = [(part.distance, part.p) for part in parts.values()]
        return pd.DataFrame(rows, pd.Index(list(parts), name="period"), ["distance", "p"])


def available_checks(source: Fit | SAOM) -> list[str]:
    """The names of the built-in checks that apply to a model."""
    return list(built_in(source if isinstance(source, SAOM) else converged(source).model))


def _name(statistic: str | OwnStatistic) -> str:
    return statistic if isinstance(statistic, str) else getattr(statistic, "__name__", "own statistic")


def _auxiliary(
    model: SAOM, statistic: str | OwnStatistic, observed: States, levels: Sequence[float] | None
) -> Auxiliary:
    chosen = None if levels is None else np.unique(finite_numbers(levels, "levels"))
    if callable(statistic):
        return users_own(statistic, observed, chosen)
    makers = built_in(model)
    if not isinstance(statistic, str) or statistic not in makers:
        raise ValueError(f"This model has no check {statistic!r}. Nearest: {nearest(statistic, makers)}.")
    return makers[statistic](observed, chosen)


def fit_checks(
    fit: Fit,
    statistics: Iterable[str | OwnStatistic] | Mapping[str, str | OwnStatistic] | None = None,
    *,
    levels: Mapping[str, Sequence[float]] | None = None,
    runs: int = 1000,
    seed: int | None = None,
    threads: int | None = None,
    progress: Report | None = None,
    cancel: threading.Event | None = None,
) -> dict[str, GoodnessOfFit]:
    """Several checks on one set of runs, by name; by default all of `available_checks`.

    `statistics` are as for `goodness_of_fit`; a dict names them. `levels` are by name.
    """
    model, seed, levels = converged(fit).model, checked_seed(seed), levels or {}
    if not isinstance(statistics, Mapping):
        given = available_checks(model) if statistics is None else statistics
        listed = [given] if isinstance(given, str) or callable(given) else list(given)
        statistics = {_name(statistic): statistic for statistic in listed}
        if len(statistics) < len(listed):
            raise ValueError("Two of the statistics have the same name. Give them as a dict, by name.")
    if not isinstance(levels, Mapping) or set(levels) - set(statistics):
        raise ValueError(f"Give `levels` as a dict by the checks' names: {', '.join(map(repr, statistics))}.")
    mask = Mask(model)
    observed = mask.observed()
    checks = {name: _auxiliary(model, one, observed, levels.get(name)) for name, one in statistics.items()}
    for name, check in checks.items():
        if whole_number(runs, "runs", 100, 1_000_000) < (least := _RUNS_PER_ENTRY * len(check.entries)):
            raise ValueError(
                f"{name!r} has {len(check.entries):,} entries, which need {least:,} runs or more."
            )
    targets = {name: check.measure(observed)[0] for name, check in checks.items()}
    found: dict[str, list[np.ndarray]] = {name: [] for name in checks}
    for states in map(mask, simulated_ends(fit, runs, seed, threads, progress, cancel)):
        for name, check in checks.items():
            found[name].append(check.measure(states))
    return {
        name: GoodnessOfFit(
            name, check.entries, check.unit, targets[name], np.concatenate(found[name]), seed, check.summed
        )
        for name, check in checks.items()
    }


def goodness_of_fit(
    fit: Fit,
    statistic: str | OwnStatistic = "indegree",
    *,
    period: int | None = None,
    levels: Sequence[float] | None = None,
    runs: int = 1000,
    seed: int | None = None,
    threads: int | None = None,
    progress: Report | None = None,
    cancel: threading.Event | None = None,
) -> GoodnessOfFit:
    """Compare a statistic at the ends of the periods with runs at the estimates.

    Parameters
    ----------
    statistic : "indegree", "outdegree", "triad census", "geodesic distances", "distribution of NAME",
        "autocorrelation of NAME", or a function from a `State` to a number, an array or a dict of numbers.
        In that state unobserved ties are absent and unobserved behaviour is NaN.
    period : test this period alone, in place of all together.
    levels : where a cumulative distribution is compared.
    progress : called with the runs done and the runs wanted.
    """
    if period is not None:
        checked_period(converged(fit).model, period)
    name = _name(statistic)
    checks = fit_checks(
        fit,
        {name: statistic},
        levels=None if levels is None else {name: levels},
        runs=runs,
        seed=seed,
        threads=threads,
        progress=progress,
        cancel=cancel,
    )
    return checks[name].in_period(period)
