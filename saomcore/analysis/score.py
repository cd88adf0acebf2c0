"""Score-type tests: do the data have more of a statistic than the fitted model produces?"""

import threading
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from saomcore.analysis.estimates import converged, equation_of
from saomcore.analysis.extending import as_list, extended, find_term, names_of_parameters, same_term
from saomcore.analysis.masking import Report, part_of
from saomcore.analysis.wald import ChiSquareTest, chi_square, two_sided
from saomcore.errors import whole_number
from saomcore.estimate.algebra import products, transformed
from saomcore.estimate.fit import Fit
from saomcore.model import SAOM
from saomcore.simulate.batch import checked_seed
from saomcore.simulate.runs import Runs
from saomcore.specification import MAX_TERMS, Term, available_terms

_EXPLAINED = 1e-12


@dataclass(frozen=True, eq=False)
class Moments:
    """Simulated less observed statistics, and scores: (runs, periods, parameters)."""

    deviations: np.ndarray
    scores: np.ndarray

    @classmethod
    def of(cls, model: SAOM, runs: Runs, labels: Sequence[str]) -> Self:
        columns = [model.labels.index(label) for label in labels]
        deviations = runs.period_statistics - model.period_targets.to_numpy()
        return cls(deviations[..., columns], runs.period_scores[..., columns])


def _accounted_for(deviations: np.ndarray, free: Moments) -> np.ndarray:
    """The combination of the free statistics that has the same derivatives by the free parameters."""
    if not free.scores.size:
        return np.zeros_like(deviations)
    # In standard units, so that solving does not depend on the units of the covariates.
    basis, scores = (array / array.sum(axis=1).std(axis=0) for array in (free.deviations, free.scores))
    scores -= scores.mean(axis=0)
    derivatives = (products(scores, array - array.mean(axis=0)) for array in (basis, deviations))
    return transformed(basis, np.linalg.solve(*derivatives))


class Adjusted:
    """The tested statistics less what estimating the free parameters accounts for.

    Attributes
    ----------
    testable : false for a statistic that never varies, or that the free ones determine
    """

    def __init__(self, free: Moments, tested: Moments) -> None:
        runs = len(tested.scores)
        left = tested.deviations - _accounted_for(tested.deviations, free)
        self.mean = left.sum(axis=1).mean(axis=0)
        left -= left.mean(axis=0)
        totals = left.sum(axis=1)
        self.covariance = products(totals, totals) / (runs - 1)
        self._derivatives = (left * tested.scores).sum(axis=(0, 1)) / runs
        sizes = (tested.deviations**2).sum(axis=1).mean(axis=0)
        self.testable = np.diag(self.covariance) > _EXPLAINED * sizes + 1e-20

    def joint(self, chosen: np.ndarray | bool = True) -> tuple[float, int]:
        used = self.testable & chosen
        return chi_square(self.mean[used], self.covariance[np.ix_(used, used)])

    def table(self, index: pd.Index, values: np.ndarray | float) -> pd.DataFrame:
        """Each alone. A positive z asks for a higher weight, and one Newton step guesses how high."""
        z = -self.mean / np.sqrt(np.where(self.testable, np.diag(self.covariance), np.nan))
        step = -self.mean / np.where(self.testable & (self._derivatives > 0), self._derivatives, np.nan)
        return pd.DataFrame({"z": z, "p": two_sided(z), "one-step estimate": values + step}, index)


def _enough_runs(fit: Fit, runs: int) -> int:
    """Allowing for the estimates takes derivatives, which need more runs the more parameters are free."""
    return max(whole_number(runs, "runs", 500, 100_000), 30 * len(fit.free))


def _adjusted(
    fit: Fit,
    labels: Sequence[str],
    terms: Sequence[Term],
    runs: int,
    seed: int,
    threads: int | None,
    progress: Report | None,
    cancel: threading.Event | None,
) -> Adjusted:
    """Terms that the model lacks are added at weight 0, which leaves the process as it was."""
    model = extended(fit.model, terms)
    simulated = model.simulate(
        dict.fromkeys(model.labels, 0.0) | dict(zip(fit.model.labels, fit.theta, strict=True)),
        runs=_enough_runs(fit, runs),
        seed=seed,
        conditional=fit.conditional,
        threads=threads,
        progress=progress,
        cancel=cancel,
    )
    return Adjusted(Moments.of(model, simulated, fit.free), Moments.of(model, simulated, labels))


def score_test(
    fit: Fit,
    terms: str | Iterable[str] | None = None,
    *,
    runs: int = 3000,
    seed: int | None = None,
    threads: int | None = None,
    progress: Report | None = None,
    cancel: threading.Event | None = None,
) -> ChiSquareTest:
    """Test parameters without estimating them: fixed ones at their value, and absent terms at 0.

    `terms` are labels, such as "friendship: cycle3"; by default all that were fixed.
    """
    model = converged(fit).model
    if terms is None and not fit.fixed:
        raise ValueError(
            "The fit has no fixed parameter. Name the terms to test, such as 'friendship: cycle3'."
        )
    known, given = names_of_parameters(model), as_list(fit.fixed if terms is None else terms, "terms")
    others = {text: find_term(model, text) for text in given if text not in known}
    labels = list(dict.fromkeys(known.get(text) or others[text].label for text in given))
    if estimated := [label for label in labels if label in model.labels and label not in fit.fixed]:
        raise ValueError(f"{estimated[0]!r} was estimated. Use `wald_test`, or fix it and fit again.")
    adjusted = _adjusted(fit, labels, [*others.values()], runs, checked_seed(seed), threads, progress, cancel)
    if not adjusted.testable.all():
        raise ValueError(
            f"{labels[adjusted.testable.argmin()]!r} cannot be tested: its statistic never varies in the "
            "runs, or follows from those that the model has."
        )
    values = np.array([fit.fixed.get(label, 0.0) for label in labels])
    table = adjusted.table(pd.Index(labels, name="label"), values)
    table.insert(0, "tested value", values)
    return ChiSquareTest("Score-type test", *adjusted.joint(), table)


def _holm(p: np.ndarray) -> np.ndarray:
    """For p-values in rising order."""
    return np.minimum(np.maximum.accumulate(p * np.arange(len(p), 0, -1)), 1)


def rank_absent_effects(
    fit: Fit,
    variable: str | None = None,
    *,
    runs: int = 1000,
    seed: int | None = None,
    threads: int | None = None,
    progress: Report | None = None,
    cancel: threading.Event | None = None,
) -> pd.DataFrame:
    """Every single effect that the model lacks, for one variable or for all, the strongest score test first.

    This is exploratory. Among many effects some have a small `p` by chance, which `adjusted p` (Holm) allows
    for, and similar effects rise and fall together. Effects that the model's own determine are not listed.
    """
    model, seed = converged(fit).model, checked_seed(seed)
    kinds = ("network", "ordinal", "continuous")
    equations = model.equations if variable is None else [equation_of(model, variable, *kinds)]
    absent = [
        term
        for equation in equations
        for term in available_terms(model.data, equation.variable)
        if term.factors[0].period is None
        and term.label not in model.design.left_out
        and not any(same_term(term, own) for own in equation.terms)
    ]
    size = max(MAX_TERMS - len(model.labels), 1)
    groups = [absent[first : first + size] for first in range(0, len(absent), size)]
    runs = _enough_runs(fit, runs)
    tables = []
    for number, group in enumerate(groups):
        labels, report = [term.label for term in group], part_of(progress, number * runs, len(groups) * runs)
        adjusted = _adjusted(fit, labels, group, runs, seed, threads, report, cancel)
        tables.append(adjusted.table(pd.Index(labels), 0.0))
    words = pd.DataFrame(
        [(term.variable, term.text, term.description) for term in absent],
        index=[term.label for term in absent],
        columns=["variable", "term", "description"],
    )
    tests = (
        pd.concat(tables) if tables else pd.DataFrame(columns=["z", "p", "one-step estimate"], dtype=float)
    )
    table = words.join(tests).dropna(subset="z").sort_values("z", key=abs, ascending=False, kind="stable")
    table.insert(5, "adjusted p", _holm(table["p"].to_numpy()))
    return table.rename_axis("absent effect (exploratory)")
