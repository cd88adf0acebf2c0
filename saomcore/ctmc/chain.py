"""A chain: its exact distributions, and simulated runs."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from saomcore.ctmc.trajectory import Trajectory

MAX_JUMPS = 10_000_000


class Chain:
    """A continuous-time Markov chain. States are numbered from 0.

    Parameters
    ----------
    rates
        Shape (n,): the rate of leaving each state.
    weights
        Shape (n, n), with a zero diagonal. Each row is divided by its sum to give `jump`. A state whose rate
        or whose whole row is zero is absorbing.
    names
        The states' names, for messages.
    """

    def __init__(self, rates: ArrayLike, weights: ArrayLike, names: Sequence[str] | None = None) -> None:
        rates, weights = _not_negative(rates, "rates"), _not_negative(weights, "jump weights")
        self.size = rates.size
        if rates.ndim != 1 or not self.size or weights.shape != (self.size, self.size):
            raise ValueError(
                f"n states need n rates and n × n jump weights, not shapes {rates.shape} and {weights.shape}."
            )
        self.names = [str(state) for state in range(self.size)] if names is None else list(names)
        if len(self.names) != self.size:
            raise ValueError(f"There are {len(self.names)} names for {self.size} states.")
        if weights.diagonal().any():
            name = self.names[np.flatnonzero(weights.diagonal())[0]]
            raise ValueError(f"A jump leads to another state, so the weight from {name} to itself must be 0.")
        totals = weights.sum(axis=1, keepdims=True)
        self.jump = np.divide(weights, totals, out=np.zeros_like(weights), where=totals > 0)
        self.rates = np.where(totals[:, 0] > 0, rates, 0.0)
        self.intensity = self.rates[:, None] * self.jump - np.diag(self.rates)

    @classmethod
    def from_intensity(cls, intensity: ArrayLike, names: Sequence[str] | None = None) -> "Chain":
        """The chain with these rates from row to column. The diagonal is ignored."""
        flows = np.array(intensity, dtype=float)
        if flows.ndim != 2:
            raise ValueError(f"An intensity matrix has rows and columns, not the shape {flows.shape}.")
        np.fill_diagonal(flows, 0)
        return cls(flows.sum(axis=1), flows, names)

    @property
    def mean_holding_times(self) -> np.ndarray:
        return np.divide(1, self.rates, out=np.full(self.size, np.inf), where=self.rates > 0)

    def holding_density(self, state: int, times: ArrayLike) -> np.ndarray:
        rate = self.rates[self._known(state)]
        return rate * np.exp(-rate * np.asarray(times))

    @cached_property
    def closed_classes(self) -> list[list[int]]:
        """The sets of states that reach each other and are never left. One state alone is absorbing."""
        reach = (self.intensity > 0) | np.eye(self.size, dtype=bool)
        for state in range(self.size):
            reach |= reach[:, [state]] & reach[state]
        recurrent = (reach <= reach.T).all(axis=1)
        return [
            list(members)
            for members in sorted({tuple(np.flatnonzero(row).tolist()) for row in reach[recurrent]})
        ]

    @property
    def irreducible(self) -> bool:
        return len(self.closed_classes[0]) == self.size

    def transition(self, time: float) -> np.ndarray:
        """P(t): the probability of each state (column) this long after each state (row)."""
        return np.clip(_exponential(self.intensity, time), 0, 1)

    def distributions(self, start: int, horizon: float, steps: int) -> np.ndarray:
        """The start's row of P(t) at equal steps from 0 to `horizon`, shape (steps + 1, n)."""
        step = self.transition(horizon / steps)
        rows = [np.eye(self.size)[self._known(start)]]
        for _ in range(steps):
            rows.append(rows[-1] @ step)
        return np.array(rows)

    def stationary(self) -> np.ndarray:
        """The distribution that time leaves unchanged, if there is only one."""
        if len(self.closed_classes) > 1:
            raise ValueError(
                f"The chain has {len(self.closed_classes)} closed classes, so its long run depends on where "
                "it starts. Use long_run(start)."
            )
        return self.long_run(self.closed_classes[0][0])

    def long_run(self, start: int) -> np.ndarray:
        """The limit of the start's row of P(t), for any chain."""
        arrivals = np.eye(self.size)[self._known(start)]
        passing = np.setdiff1d(np.arange(self.size), np.concatenate(self.closed_classes))
        visits = np.linalg.solve(
            np.eye(passing.size) - self.jump[np.ix_(passing, passing)].T, arrivals[passing]
        )
        arrivals = arrivals + visits @ self.jump[passing]
        limit = np.zeros(self.size)
        for members in self.closed_classes:
            balance = self.intensity[np.ix_(members, members)].T.copy()
            balance[0] = 1  # One equation is redundant, and makes way for "the shares sum to 1".
            limit[members] = arrivals[members].sum() * np.linalg.solve(balance, np.eye(len(members))[0])
        return np.clip(limit, 0, 1)

    def expected_jumps(self, start: int, horizon: float) -> float:
        # An extra column integrates the rate of leaving over time.
        extended = np.zeros((self.size + 1, self.size + 1))
        extended[:-1] = np.column_stack([self.intensity, self.rates])
        return float(_exponential(extended, horizon)[self._known(start), -1])

    def expected_changes_seen(self, start: int, horizon: float, waves: int) -> float:
        """The mean of `Trajectory.changes_seen`."""
        if waves < 2:
            raise ValueError(f"A change takes at least two waves to see, not {waves}.")
        differs = 1 - self.transition(horizon / (waves - 1)).diagonal()
        return float((self.distributions(start, horizon, waves - 1)[:-1] @ differs).sum())

    def simulate(self, start: int, horizon: float, *, seed: int | None = None) -> Trajectory:
        """One run. A seed gives the k-th stay the same random numbers whatever the rates and the horizon."""
        self._check_run(horizon, 1)
        generator = np.random.default_rng(seed)
        means, thresholds = self.mean_holding_times.tolist(), self._thresholds().tolist()
        times, states = [0.0], [self._known(start)]
        while True:
            for wait, draw in zip(*(values.tolist() for values in _draw(generator, 256)), strict=True):
                time = times[-1] + wait * means[states[-1]]
                if not time < horizon:
                    return Trajectory(np.array(times), np.array(states), horizon, self.size)
                times.append(time)
                states.append(bisect_right(thresholds[states[-1]], draw))

    def sample_distributions(
        self, start: int, horizon: float, steps: int, *, runs: int, seed: int | None = None
    ) -> np.ndarray:
        """The share of independent runs in each state, at the times and in the shape of `distributions`."""
        self._check_run(horizon, runs)
        generator = np.random.default_rng(seed)
        means, thresholds = self.mean_holding_times, self._thresholds()
        clocks, states = np.zeros(runs), np.full(runs, self._known(start))
        changes = np.zeros((steps + 1, self.size))
        changes[0, start] = runs
        while True:
            waits, draws = _draw(generator, runs)
            clocks += waits * means[states]
            moving = np.flatnonzero(clocks < horizon)
            if not moving.size:
                return changes.cumsum(axis=0) / runs
            first_seen = np.ceil(clocks[moving] / horizon * steps).astype(int)
            np.subtract.at(changes, (first_seen, states[moving]), 1)
            states[moving] = (thresholds[states[moving]] <= draws[moving, None]).sum(axis=1)
            np.add.at(changes, (first_seen, states[moving]), 1)

    def _thresholds(self) -> np.ndarray:
        sums = self.jump.cumsum(axis=1)
        # Dividing makes each row end on exactly 1, so that no draw falls past it.
        return sums / np.where(sums[:, -1:] > 0, sums[:, -1:], 1)

    def _known(self, state: int) -> int:
        if not isinstance(state, int | np.integer) or not 0 <= state < self.size:
            raise ValueError(f"The states are numbered 0 to {self.size - 1}, so there is no state {state!r}.")
        return state

    def _check_run(self, horizon: float, runs: int) -> None:
        if not 0 < horizon < math.inf or runs < 1:
            raise ValueError(f"The horizon ({horizon}) and the number of runs ({runs}) must be positive.")
        if runs * max(1, horizon * self.rates.max()) > MAX_JUMPS:
            raise ValueError(
                f"That could take over {MAX_JUMPS:,} jumps. Use a shorter horizon or fewer runs."
            )


def _draw(generator: np.random.Generator, count: int) -> tuple[np.ndarray, np.ndarray]:
    return generator.standard_exponential(count), generator.random(count)


def _exponential(matrix: np.ndarray, time: float) -> np.ndarray:
    from scipy.linalg import expm

    if not 0 <= time < math.inf:
        raise ValueError(f"Time must be finite and not negative, but is {time}.")
    return expm(matrix * time)


def _not_negative(values: ArrayLike, what: str) -> np.ndarray:
    try:
        array = np.array(values, dtype=float)
    except (TypeError, ValueError, OverflowError):
        raise ValueError(f"The {what} must be numbers, in rows of equal length.") from None
    if not (np.isfinite(array) & (array >= 0)).all():
        raise ValueError(f"The {what} must be finite and not negative.")
    return array
