"""One run of a chain, and what a survey would see of it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike


@dataclass(frozen=True)
class Trajectory:
    """One run: `states[k]` is entered at `times[k]`, and the last is still held at `horizon`."""

    times: np.ndarray
    states: np.ndarray
    horizon: float
    size: int

    @property
    def jumps(self) -> int:
        return len(self.times) - 1

    @property
    def stays(self) -> np.ndarray:
        """The length of each stay. The horizon cuts the last one short."""
        return np.diff(self.times, append=self.horizon)

    def at(self, times: ArrayLike) -> np.ndarray:
        """The state at each time: all that a survey would see."""
        times = np.asarray(times)
        if not np.all((times >= 0) & (times <= self.horizon)):
            raise ValueError(f"The run covers only the times from 0 to {self.horizon:g}.")
        return self.states[np.searchsorted(self.times, times, side="right") - 1]

    def changes_seen(self, waves: int) -> int:
        """How often the state differs from one wave to the next, with waves spread evenly over the run."""
        return int(np.count_nonzero(np.diff(self.at(np.linspace(0, self.horizon, waves)))))

    def time_shares(self) -> np.ndarray:
        return np.bincount(self.states, weights=self.stays, minlength=self.size) / self.horizon

    def holding_times(self, state: int, *, waited: float = 0.0) -> np.ndarray:
        """The finished stays in a state; with `waited`, what remained of those that lasted so long."""
        stays = self.stays[:-1][self.states[:-1] == state]
        return stays[stays > waited] - waited
