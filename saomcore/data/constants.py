"""Means, ranges and similarity means: what effects subtract and divide by."""

from dataclasses import dataclass
from math import nan

import numpy as np

from .attributes import ActorVariable, Covariate, Ordinal
from .base import Variable
from .codes import MISSING, column_counts, is_tie
from .dyadic import DyadicCovariate
from .network import Network


@dataclass(frozen=True)
class Constants:
    """The constants of one variable; NaN where one does not apply.

    `mean` is what effects subtract, so 0 for a covariate that is not centred. A variable without
    variation has a range of 1 and a similarity mean of 0.
    """

    mean: float = nan
    range: float = nan
    similarity_mean: float = nan
    minimum: float = nan
    maximum: float = nan
    balance_mean: float = nan


def starts(n_waves: int) -> slice:
    """The waves that start a period. With one wave, all that there is."""
    return slice(n_waves - 1 or None)


def constants_of(variable: Variable, n_waves: int) -> Constants:
    if isinstance(variable, Network):
        return _network_constants(variable)
    if isinstance(variable, DyadicCovariate):
        return _dyadic_constants(variable, n_waves)
    assert isinstance(variable, ActorVariable)
    return actor_constants(variable, n_waves)


def with_given(variable: Variable, constants: Constants) -> Variable:
    """The variable as if the user had given these constants."""
    if isinstance(variable, Network):
        return variable._with(balance_mean=constants.balance_mean)
    given: dict[str, object] = {"mean": constants.mean} if getattr(variable, "centre", True) else {}
    if isinstance(variable, ActorVariable):
        given["similarity_mean"] = constants.similarity_mean
        if isinstance(variable, Ordinal):
            given["limits"] = (int(constants.minimum), int(constants.maximum))
        else:
            given["range"] = constants.range
    return variable._with(**given)


def _network_constants(network: Network) -> Constants:
    if network.balance_mean is not None:
        return Constants(balance_mean=network.balance_mean)
    unlike = pairs = 0
    for wave in network.codes[starts(network.n_waves)]:
        observed = len(wave) - 1 - column_counts(wave == MISSING)
        ones = column_counts(is_tie(wave))
        unlike += 2 * int(ones @ (observed - ones))
        pairs += int(observed @ (observed - 1))
    return Constants(balance_mean=unlike / pairs if pairs else 0.0)


def covariate_mean(covariate: Covariate, n_waves: int) -> float:
    """The mean that stands in for missing values, whether or not the covariate is centred."""
    if covariate.mean is not None:
        return covariate.mean
    observed = _observed(covariate.values[:, starts(n_waves)])
    return float(observed.mean()) if observed.size else 0.0


def actor_constants(variable: ActorVariable, n_waves: int) -> Constants:
    at_starts = variable.values[:, starts(n_waves)]
    if isinstance(variable, Covariate):
        observed = _observed(at_starts)
        mean = covariate_mean(variable, n_waves) if variable.centre else 0.0
    else:
        observed = _observed(variable.values)
        wave_means = [seen.mean() for seen in map(_observed, variable.values.T) if seen.size]
        mean = float(np.mean(wave_means)) if variable.mean is None else variable.mean
    low, high = (observed.min(), observed.max()) if observed.size else (0.0, 0.0)
    if isinstance(variable, Ordinal) and variable.limits is not None:
        low, high = variable.limits
    spread = variable.range or float(high - low)
    similarity = variable.similarity_mean
    if similarity is None:
        similarity = _similarity_mean(at_starts, spread) if spread else 0.0
    return Constants(mean, spread or 1.0, similarity, float(low), float(high))


def dyad_totals(matrix: np.ndarray) -> tuple[float, int]:
    """The sum and the count of the observed cells off the diagonal, which holds zeros."""
    observed = ~np.isnan(matrix)
    return float(matrix.sum(where=observed)), int(observed.sum()) - len(matrix)


def _dyadic_constants(covariate: DyadicCovariate, n_waves: int) -> Constants:
    total, count, low, high = 0.0, 0, np.inf, -np.inf
    for matrix in covariate.values[starts(n_waves)]:
        counted = ~np.isnan(matrix)
        np.fill_diagonal(counted, False)
        total, count = np.add((total, count), dyad_totals(matrix)).tolist()
        low, high = matrix.min(where=counted, initial=low), matrix.max(where=counted, initial=high)
    if not count:
        count, low, high = 1, 0.0, 0.0
    mean = total / count if covariate.mean is None else covariate.mean
    return Constants(mean if covariate.centre else 0.0, minimum=float(low), maximum=float(high))


def _observed(values: np.ndarray) -> np.ndarray:
    return values[~np.isnan(values)]


def _similarity_mean(columns: np.ndarray, spread: float) -> float:
    distance, pairs = 0.0, 0
    for column in columns.T:
        ranked = np.sort(_observed(column))
        count = len(ranked)
        # The gap after the k-th smallest value separates k (count - k) pairs.
        below = np.arange(1, count)
        distance += float(np.diff(ranked) @ (below * (count - below)))
        pairs += count * (count - 1) // 2
    return 1 - distance / (pairs * spread) if pairs else 0.0
