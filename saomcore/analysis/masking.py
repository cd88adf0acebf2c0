"""The ends of the periods, observed and simulated, seen through one mask."""

import threading
from collections.abc import Callable, Iterator

import numpy as np

from saomcore.analysis.counts import overlay
from saomcore.data.codes import is_tie, pairs_of
from saomcore.errors import whole_number
from saomcore.estimate.fit import Fit
from saomcore.model import SAOM
from saomcore.primitives.graph import FIXED, FIXED_TIE, MISSING_AT_START, START_TIE, UNOBSERVED
from saomcore.simulate.batch import MAX_RUNS
from saomcore.simulate.state import States

Report = Callable[[int, int], None]

_BATCH_BYTES, _BATCH_RUNS = 32 * 1024**2, 500


def counted_actors(model: SAOM, name: str) -> np.ndarray:
    """(periods, actors): observed at both ends of the period, and present at its end."""
    seen = ~np.isnan(model.data[name].values.T)
    return seen[:-1] & seen[1:] & (model.design.plan.waves.absent_at_end == 0)


class Mask:
    """Takes out of a period's end whatever was not observed, and puts in whatever could not change.

    A tie that is missing at either end of the period is absent. A structural cell has its value in the data.
    A behaviour that is missing at either end is NaN. A variable without a formula stays as it started.
    """

    def __init__(self, model: SAOM) -> None:
        self.model, data = model, model.data
        self._cells = model.design.plan.waves.cells
        self._dependent = {equation.variable for equation in model.equations}
        self._ties_change = bool(self._dependent & set(data.networks))
        tie, missing = (FIXED_TIE, UNOBSERVED) if self._ties_change else (START_TIE, MISSING_AT_START)
        self._given = [pairs_of(cells & (tie | missing) == tie) for cells in self._cells]
        self._counted = {name: counted_actors(model, name) for name in (*data.ordinals, *data.continuous)}

    def __call__(self, states: States) -> States:
        runs, periods, _, room = states.ties.shape
        counts = np.zeros((runs, periods), np.int64)
        ties = np.zeros((runs, periods, 2, room + max(map(len, self._given))), np.uint16)
        free = states.tie_counts * self._ties_change
        for period, (cells, given) in enumerate(zip(self._cells, self._given, strict=True)):
            own = free[:, period].copy(), np.ascontiguousarray(states.ties[:, period])
            kept_counts, kept = counts[:, period].copy(), ties[:, period].copy()
            overlay(*own, cells, UNOBSERVED | FIXED, given, kept_counts, kept)
            counts[:, period], ties[:, period] = kept_counts, kept
        values = {}
        for name, counted in self._counted.items():
            if name in self._dependent:
                values[name] = np.where(counted, states.values[name], np.nan)
            else:
                values[name] = np.tile(self.model.data[name].values.T[:-1], (runs, 1, 1))
        return States(counts, ties, values, states.n_actors)

    def observed(self) -> States:
        """The later waves, as one run."""
        data = self.model.data
        waves = [pairs_of(is_tie(codes)) for name in data.networks for codes in data.tie_codes(name)[1:]]
        counts = np.zeros((1, data.n_waves - 1), np.int64)
        ties = np.zeros((1, data.n_waves - 1, 2, max(map(len, waves), default=0)), np.uint16)
        for period, pairs in enumerate(waves):
            counts[0, period], ties[0, period, :, : len(pairs)] = len(pairs), pairs.T
        values = {name: data[name].values.T[np.newaxis, 1:] for name in self._counted}
        return self(States(counts, ties, values, data.n_actors))


def part_of(progress: Report | None, before: int, total: int) -> Report | None:
    """Reports on one part of a longer job."""
    return None if progress is None else lambda done, _: progress(before + done, total)


def simulated_ends(
    fit: Fit,
    runs: int,
    seed: int,
    threads: int | None,
    progress: Report | None,
    cancel: threading.Event | None,
) -> Iterator[States]:
    """Runs at the estimates, a batch at a time, so that memory does not grow with their number."""
    model = fit.model
    whole_number(runs, "runs", 100, MAX_RUNS)
    values = model.data.n_actors * model.n_periods * len(model.data)
    size = int(
        np.clip(_BATCH_BYTES // (8 * (model.design.plan.waves.ties.alters.size + values)), 8, _BATCH_RUNS)
    )
    for first in range(0, runs, size):
        batch = fit.simulate(
            runs=min(size, runs - first),
            seed=seed,
            first_run=first,
            keep_states=True,
            threads=threads,
            progress=part_of(progress, first, runs),
            cancel=cancel,
        )
        assert batch.states is not None
        yield batch.states
