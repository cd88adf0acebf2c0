"""What the data say about each period: masks, structural cells, values, joining and leaving."""

from collections.abc import Sequence

import numpy as np

from saomcore.data import MISSING, STRUCTURAL_ONE, STRUCTURAL_ZERO, Covariate, Data
from saomcore.data.codes import is_tie, pairs_of
from saomcore.engine import layout as rows
from saomcore.engine.layout import FIRST_ATTRIBUTE, Lists, Waves
from saomcore.plan.terms import Arrangement, records
from saomcore.primitives.graph import (
    FIXED,
    FIXED_AT_END,
    FIXED_AT_START,
    FIXED_TIE,
    MISSING_AT_END,
    MISSING_AT_START,
    START_TIE,
    UNOBSERVED,
)


def column(values: np.ndarray, index: int) -> np.ndarray:
    """A wave's or period's values along the last axis; the last ones hold from then on."""
    return values[..., min(index, values.shape[-1] - 1)]


def as_lists(pairs_by_period: Sequence[np.ndarray], actors: int) -> Lists:
    counts = np.array([np.bincount(pairs[:, 0], minlength=actors) for pairs in pairs_by_period])
    ends = counts.cumsum().reshape(counts.shape)
    offsets = np.column_stack([ends[:, 0] - counts[:, 0], ends]).astype(np.int64)
    return Lists(offsets, np.concatenate([pairs[:, 1] for pairs in pairs_by_period]).astype(np.uint16))


def present_at(data: Data, wave: int) -> np.ndarray:
    """By the intervals of presence. Absence coded as structural zeros leaves an actor's behaviour running."""
    return (
        np.ones(data.n_actors, bool)
        if data.presence is None
        else data.presence.at(min(wave + 1, data.n_waves))
    )


def _cells(data: Data, period: int) -> np.ndarray:
    cells = np.zeros((data.n_actors, data.n_actors), np.uint8)
    for name in data.networks:
        start, end = (min(wave, data.n_waves - 1) for wave in (period, period + 1))
        codes, filled = data.tie_codes(name), data.filled(name)
        fixed_at_start, fixed_at_end = filled[start] >= STRUCTURAL_ZERO, filled[end] >= STRUCTURAL_ZERO
        fixed_at_end &= ~fixed_at_start
        for flag, where in (
            (START_TIE, is_tie(filled[start])),
            (MISSING_AT_START, codes[start] == MISSING),
            (MISSING_AT_END, codes[end] == MISSING),
            (FIXED_AT_START, fixed_at_start),
            (FIXED_AT_END, fixed_at_end),
            (FIXED_TIE, (filled[start] == STRUCTURAL_ONE) | (fixed_at_end & (filled[end] == STRUCTURAL_ONE))),
        ):
            cells |= where.view(np.uint8) * np.uint8(flag)
    # Whoever is absent at the end is put back, which is to fix their observed cells at the start's values.
    absent = ~present_at(data, period + 1)
    for lines in (cells, cells.T):
        block = lines[absent]
        block[block == 0] = FIXED_AT_END
        block[block == START_TIE] = START_TIE | FIXED_AT_END | FIXED_TIE
        lines[absent] = block
    return cells


def attribute_values(
    data: Data, order: Arrangement, wave: int, *, observed_at: Sequence[int] = ()
) -> np.ndarray:
    """The rows of values at a wave, centred and filled in; NaN unless observed at the waves given."""
    values = np.zeros((order.value_rows, data.n_actors))
    for row, name in enumerate(order.attributes, FIRST_ATTRIBUTE):
        if isinstance(name, int):
            values[row] = name == wave + 1
            continue
        values[row] = column(data.filled(name), wave) - data.constants[name].mean
        # A covariate's value belongs to the period, so the next wave's is not needed.
        for needed in observed_at[:1] if isinstance(data[name], Covariate) else observed_at:
            values[row, np.isnan(column(data[name].values, needed))] = np.nan
    return values


def _versions(data: Data, order: Arrangement, period: int, ties: np.ndarray) -> np.ndarray:
    versions = np.zeros((4, order.value_rows, data.n_actors))
    versions[rows.IN_BOTH_WAVES] = attribute_values(data, order, period, observed_at=(period, period + 1))
    versions[rows.AT_START] = attribute_values(data, order, period, observed_at=(period,))
    versions[rows.IMPUTED] = attribute_values(data, order, period)
    for side, row in enumerate((rows.START_OUTDEGREE, rows.START_INDEGREE)):
        versions[rows.AT_START, row] = np.bincount(ties[:, side], minlength=data.n_actors)
    return versions.reshape(-1, data.n_actors)


def describe_waves(data: Data, order: Arrangement, periods: int) -> Waves:
    actors = data.n_actors
    cells = np.empty((periods, actors, actors), np.uint8)
    sends, receives = np.empty((2, periods, actors), np.uint8)
    ties, fixed_ties, blocked, any_fixed = [], [], [], False
    for period in range(periods):
        cells[period] = _cells(data, period)
        fixed = cells[period] & FIXED_AT_START > 0
        any_fixed |= bool(fixed.any())
        sends[period], receives[period] = (fixed.sum(axis=axis) < actors - 1 for axis in (1, 0))
        ties.append(pairs_of(cells[period] & START_TIE > 0))
        fixed_ties.append(pairs_of(cells[period] & FIXED_TIE > 0))
        blocked.append(pairs_of(fixed & (receives[period] > 0)))
    return Waves(
        cells=cells,
        ties=as_lists(ties, actors),
        fixed_ties=as_lists(fixed_ties, actors),
        blocked=as_lists(blocked, actors),
        sends=sends,
        receives=receives,
        absent_at_end=np.array([~present_at(data, period + 1) for period in range(periods)], np.uint8),
        values=np.array([_versions(data, order, period, ties[period]) for period in range(periods)]),
        any_fixed=int(any_fixed),
    )


def list_moves(data: Data, periods: int) -> tuple[np.ndarray, np.ndarray]:
    """Each period's joining and leaving in order of time, and where each period's list begins."""
    intervals = () if data.presence is None else data.presence.intervals
    entries: list[dict[str, float]] = []
    first = []
    for wave in range(1, periods + 1):
        first.append(len(entries))
        moves = [
            (time - wave, not joins, actor)
            for actor, spells in enumerate(intervals)
            for spell in spells
            for time, joins in zip(spell, (True, False), strict=True)
            # Someone whose presence ends at a wave was there for it, and leaves as the next period starts.
            if wave < data.n_waves and (wave < time < wave + 1 or (time == wave and not joins))
        ]
        entries += [
            {"time": time, "actor": actor, "joins": not leaves} for time, leaves, actor in sorted(moves)
        ]
        entries.append({"time": np.inf})
    return records(rows.MOVE, entries), np.array(first, np.int64)


def observed_changes(data: Data, name: str, period: int, cells: np.ndarray) -> np.ndarray:
    """End less start, for the cells or actors that can count as a change."""
    if name in data.networks:
        end = data.tie_codes(name)[period + 1]
        return (end - (cells & START_TIE).view(np.int8))[cells & (UNOBSERVED | FIXED) == 0]
    changes = np.diff(data[name].values[:, period : period + 2])[:, 0]
    return changes[~np.isnan(changes)]


def dyadic_arrays(
    data: Data, names: Sequence[str], periods: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The centred matrices, which one each period and covariate uses, and the value of missing cells."""
    counts = [min(len(data[name].values), periods) for name in names]
    matrices = np.empty((sum(counts), data.n_actors, data.n_actors))
    chosen, imputed = np.zeros((periods, len(names)), np.int64), np.zeros((periods, len(names)))
    for slot, (name, count) in enumerate(zip(names, counts, strict=True)):
        first = sum(counts[:slot])
        np.subtract(data[name].values[:count], data.constants[name].mean, out=matrices[first : first + count])
        chosen[:, slot] = first + np.minimum(np.arange(periods), count - 1)
        for period, matrix in enumerate(matrices[index] for index in chosen[:, slot]):
            np.fill_diagonal(matrix, np.nan)
            observed = ~np.isnan(matrix)
            if len(data[name].values) > 1 and observed.any():
                imputed[period, slot] = matrix.mean(where=observed)
    return matrices, chosen, imputed
