"""The run that is watched, and the many runs behind the bands."""

import threading
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

import saomcore as sc
from saomlab.explorers.modelled.limits import run_capped

FRAMES = 120
MOMENTS = 24
RUNS = 50  # By default; larger numbers of runs are multiples of it.
_SMALL_WORLD, _LARGE_RUNS_AT_ONCE = 200, 10


@dataclass(frozen=True)
class Scenario:
    model: sc.SAOM
    params: Mapping[str, float]
    horizon: float
    seed: int
    runs: int

    def watch(self) -> tuple[sc.Process, str]:
        """The first of the runs, and why it was cut short, if it was."""
        process = sc.Process(self.model, self.params, seed=self.seed)
        return process, run_capped(
            process, self.horizon, lambda steps: process.run(self.horizon, steps=steps)
        )

    def outcomes(self, cancel: threading.Event | None = None) -> pd.DataFrame:
        """`sc.outcomes` of all the runs, a few at a time if a dense network's states would be large."""
        times, batches = np.linspace(0, self.horizon, MOMENTS + 1), {}
        at_once = RUNS if self.model.data.n_actors <= _SMALL_WORLD else _LARGE_RUNS_AT_ONCE
        for first in range(0, self.runs, at_once):
            states = self.model.project(
                self.params, times=times, runs=at_once, first_run=first, seed=self.seed, cancel=cancel
            )
            batches[first] = sc.outcomes(self.model, states, times=times).rename(first.__add__, level="run")
        return pd.concat(batches.values())


def trajectories(process: sc.Process, variable: str, times: np.ndarray) -> np.ndarray:
    """(times, actors): a behaviour's values along a run, or without one the indegrees."""
    drift, start = process.drift, process.start
    if variable in drift.values:
        return drift.values[variable][np.searchsorted(drift.times, times, "right") - 1]
    log, actors = process.log, start.present.size
    if variable:
        first, lines, who = start.values[variable], log[log["variable"] == variable], "actor"
    else:
        first, lines, who = np.bincount(start.ties[:, 1], minlength=actors), log[log["alter"] >= 0], "alter"
    changes = np.zeros((len(times) + 1, actors))
    np.add.at(changes, (np.searchsorted(times, lines["time"]), lines[who]), lines["change"])
    return first + changes.cumsum(axis=0)[:-1]
