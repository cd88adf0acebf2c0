"""Measures of a network and the values on it, for observed waves and for batches of simulated states.

The `register_jitable` functions run as NumPy in `describe`, which so never waits for the compiler, and
compiled in `measure_states`. They share a file because numba's cache sees edits to a kernel's own file only.
"""

import math

import numpy as np
from numba import njit
from numba.extending import register_jitable

_kernel = njit(cache=True, nogil=True, error_model="numpy")


@register_jitable
def ratio(part: float, whole: float) -> float:
    return part / whole if whole else math.nan


@register_jitable
def mean_and_sd(values: np.ndarray) -> tuple[float, float]:
    """Of values without NaN. Equal values have an sd of exactly 0, whatever the rounding of their mean."""
    if values.size < 2:
        return ratio(values.sum(), values.size), math.nan
    shifted = values - values[0]
    total = shifted.sum()
    squares = (shifted**2).sum() - total**2 / values.size
    return values[0] + total / values.size, math.sqrt(squares / (values.size - 1))


@register_jitable
def _morans_i(centred: np.ndarray, sd: float, size: int, senders: np.ndarray, receivers: np.ndarray) -> float:
    """The mean product over ties, as a share of the variance of `size` values."""
    products = (centred[senders] * centred[receivers]).sum()
    return ratio(products * size, len(senders) * sd**2 * (size - 1))


def morans_i(values: np.ndarray, senders: np.ndarray, receivers: np.ndarray) -> float:
    """Network autocorrelation among the actors whose value is not NaN; NaN if undefined."""
    seen = ~np.isnan(values)
    usable = seen[senders] & seen[receivers]
    mean, sd = mean_and_sd(values[seen])
    return float(_morans_i(values - mean, sd, int(seen.sum()), senders[usable], receivers[usable]))


@_kernel
def _closure(senders: np.ndarray, receivers: np.ndarray, actors: int) -> tuple[float, float]:
    """The shares of ties that are returned and of two-paths that are closed. Ties are sorted by sender."""
    offsets, named = np.zeros(actors + 1, np.uint32), np.zeros(actors, np.uint8)
    for sender in senders:
        offsets[sender + 1] += 1
    for ego in range(actors):
        offsets[ego + 1] += offsets[ego]
    returned = closed = walks = 0
    for ego in range(actors):
        first, end = offsets[ego], offsets[ego + 1]
        for tie in range(first, end):
            named[receivers[tie]] = 1
        for tie in range(first, end):
            middle = receivers[tie]
            for onward in range(offsets[middle], offsets[middle + 1]):
                closed += named[receivers[onward]]
                returned += receivers[onward] == ego
                walks += 1
        for tie in range(first, end):
            named[receivers[tie]] = 0
    return ratio(returned, len(senders)), ratio(closed, walks - returned)


@_kernel
def _shares_above(
    values: np.ndarray, here: np.ndarray, began: np.ndarray, threshold: float
) -> tuple[float, float, float]:
    """Prevalence, initiation and cessation."""
    size = above = could_rise = rose = could_fall = fell = 0
    for ego in range(len(values)):
        if here[ego]:
            high = values[ego] >= threshold
            size += 1
            above += high
            could_rise += began[ego] == 0
            rose += (began[ego] == 0) & high
            could_fall += began[ego] == 1
            fell += (began[ego] == 1) & (not high)
    return ratio(above, size), ratio(rose, could_rise), ratio(fell, could_fall)


@_kernel
def measure_states(
    tie_counts: np.ndarray,
    ties: np.ndarray,
    values: np.ndarray,
    present: np.ndarray,
    groups: np.ndarray,
    pairs: np.ndarray,
    began: np.ndarray,
    thresholds: np.ndarray,
) -> np.ndarray:
    """(runs, moments, 1 + behaviours, 6), in the order of `OUTCOME_MEANINGS`.

    By moment, `pairs` has the possible ties and the share of them that join two groups, and `began` is 1
    for an actor who started at or above a threshold, 0 below it, and -1 for one who was absent.
    """
    behaviours, runs, moments, actors = values.shape
    measures = np.full((runs, moments, 1 + behaviours, 6), np.nan)
    kept, indegree = np.empty((2, ties.shape[3]), np.uint32), np.empty(actors, np.int64)
    for run in range(runs):
        for moment in range(moments):
            here, group, row = present[moment], groups[moment], measures[run, moment, 0]
            indegree[:] = 0
            count = grouped = across = 0
            for tie in range(tie_counts[run, moment]):
                sender, receiver = ties[run, moment, 0, tie], ties[run, moment, 1, tie]
                if here[sender] and here[receiver]:
                    kept[0, count], kept[1, count] = sender, receiver
                    count += 1
                    indegree[receiver] += 1
                    known = (group[sender] >= 0) & (group[receiver] >= 0)
                    grouped += known
                    across += known & (group[sender] != group[receiver])
            senders, receivers, size = kept[0, :count], kept[1, :count], np.count_nonzero(here)
            row[0], row[1] = ratio(count, pairs[moment, 0]), ratio(count, size)
            row[2], row[3] = _closure(senders, receivers, actors)
            row[4], row[5] = indegree.max(), 1 - ratio(across, grouped * pairs[moment, 1])
            for index in range(behaviours):
                own, row = values[index, run, moment], measures[run, moment, 1 + index]
                row[0], row[1] = mean_and_sd(own if size == actors else own[here])
                row[2], row[3], row[4] = _shares_above(own, here, began[index, moment], thresholds[index])
                row[5] = _morans_i(own - row[0], row[1], size, senders, receivers)
    return measures
