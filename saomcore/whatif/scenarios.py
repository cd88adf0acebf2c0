"""A world with other parameters against its baseline, on shared random numbers."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from saomcore.plan.parameters import Params
from saomcore.whatif.degree import density_shift, target_degrees
from saomcore.whatif.executors import batches, results_of
from saomcore.whatif.setting import Setting, Source, positions, summarise


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """The outcomes of several worlds, of which the first is the baseline.

    Attributes
    ----------
    measures : (runs, worlds, outcomes, times)
    params : the worlds' parameters, a column each
    fraction : the share of the runs that is in; below 1 in what `progress` receives
    """

    worlds: list[str]
    outcomes: list[str]
    times: np.ndarray
    measures: np.ndarray
    params: pd.DataFrame
    seed: int
    fraction: float

    def __repr__(self) -> str:
        table = self.table()
        ends = table[(table["time"] == self.times[-1]) & (table["world"] != self.worlds[0])]
        shown = ends.set_index(["world", "outcome"])[["mean", "difference", "difference error"]]
        heading = f"At time {self.times[-1]:g}, over {len(self.measures):,} runs"
        return f"{heading}\n{shown.to_string(float_format='{:.3f}'.format)}"

    def table(self, outcome: str | None = None) -> pd.DataFrame:
        """A row per world, outcome and time.

        `runs` counts those in which the outcome is defined, `error` is the Monte Carlo error of their
        `mean`, and the middle 90% of them lie from `lower` to `upper`. The `difference` columns say the
        same of each run less the baseline's run of the same number.
        """
        chosen = positions(self.outcomes, outcome)
        values = self.measures[:, :, chosen]
        index = pd.MultiIndex.from_product(
            [self.worlds, [self.outcomes[at] for at in chosen], self.times],
            names=["world", "outcome", "time"],
        )
        paired = summarise(values - values[:, :1])
        columns = summarise(values) | {"difference": paired["mean"]}
        columns |= {f"difference {name}": paired[name] for name in ("error", "lower", "upper")}
        return pd.DataFrame(columns, index=index).reset_index()


def _measure_worlds(
    setting: Setting, worlds: Sequence[np.ndarray], first: int, count: int, cancel: threading.Event | None
) -> np.ndarray:
    measures = [setting.gauge(setting.project(thetas, first, count, cancel)) for thetas in worlds]
    return np.stack(measures, axis=1).swapaxes(2, 3)


def scenario(
    source: Source,
    values: Params | None = None,
    *,
    factors: Params | None = None,
    against: Params | None = None,
    hold_degree: bool = False,
    executor: Executor | None = None,
    progress: Callable[[Comparison], object] | None = None,
    cancel: threading.Event | None = None,
    **options: Any,
) -> Comparison:
    """Compare a changed model with its baseline.

    Parameters
    ----------
    values, factors : by a label of `adjustable`, the new value, or what to multiply the baseline's by.
    against : the values of another scenario, to compare with in place of the unchanged model.
    hold_degree : solve for the density weight that gives the unchanged model's mean degree at the end.
    executor : where the batches of runs go; the result does not depend on it.
    progress : called with the result so far after each batch.
    cancel : setting it raises `Cancelled`.
    **options : params, wave, until, steps, runs, seed, uncertainty, group and thresholds; see `Setting`.
    """
    setting = Setting(source, **options)
    setting.require_room(2, len(setting.times))
    changes = {"baseline": (against, None), "scenario": (values, factors)}
    degrees = target_degrees(setting, cancel) if hold_degree else None
    worlds, params = [], pd.DataFrame()
    for name, given in changes.items():
        own_values, own_factors = ({} if one is None else one for one in given)
        thetas, shift = setting.changed(own_values, own_factors), 0.0
        if degrees is not None and not np.array_equal(thetas, setting.thetas):
            shift = density_shift(setting, thetas, degrees, cancel)
        worlds.append(setting.shifted(thetas, shift))
        params[name] = setting.world(own_values, own_factors, shift)
    measures = np.empty((setting.runs, 2, len(setting.gauge.names), len(setting.times)))
    parts = list(batches(setting.runs, 6, 64))
    with results_of(
        _measure_worlds, ((setting, worlds, *part) for part in parts), executor, cancel
    ) as results:
        for (first, count), batch in zip(parts, results, strict=True):
            done = first + count
            measures[first:done] = batch
            result = Comparison(
                list(params),
                setting.gauge.names,
                setting.times,
                measures[:done],
                params,
                setting.seed,
                done / setting.runs,
            )
            if progress is not None:
                progress(result)
    return result
