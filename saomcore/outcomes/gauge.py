"""Measuring the outcomes of simulated states, over the actors who are present."""

from collections.abc import Mapping, Sequence
from typing import Literal

import numpy as np
import pandas as pd

from saomcore.data import MAX_LEVELS, Data
from saomcore.data.codes import barred_cells, shut_out
from saomcore.errors import nearest, whole_number
from saomcore.measures import measure_states
from saomcore.model import SAOM
from saomcore.outcomes.names import (
    OF_BEHAVIOUR,
    OF_NETWORK,
    checked_thresholds,
    grouping_covariates,
    outcome_names,
)
from saomcore.plan.waves import column
from saomcore.simulate.state import State, States

# Somebody who joins exactly at the next wave takes no part in the period.
_PERIOD_END = 1 - 1e-9


def _barred(data: Data, period: int) -> np.ndarray:
    (network,) = data.networks.values()
    return barred_cells(network.codes[min(period, data.n_waves) - 1])


def _presence_at(model: SAOM, start: State, period: int, times: Sequence[float] | np.ndarray) -> np.ndarray:
    """(times, actors) bool: who takes part, by the start, structural zeros, and joining and leaving."""
    data = model.data
    present = np.tile(start.present, (len(times), 1))
    if data.presence is not None and period < data.n_waves:
        at_first = data.presence.at(period)
        for row, time in zip(present, times, strict=True):
            now = data.presence.at(period + min(time, _PERIOD_END))
            np.copyto(row, now, where=now != at_first)
    if data.networks:
        present &= ~shut_out(_barred(data, period))
    return present


def _pairs(barred: np.ndarray, here: np.ndarray, groups: np.ndarray) -> tuple[float, float]:
    """The number of possible ties, and the share of them that join two groups."""
    possible = ~barred & here & here[:, np.newaxis]
    known = possible & (groups >= 0) & (groups >= 0)[:, np.newaxis]
    across = int(np.count_nonzero(known & (groups != groups[:, np.newaxis])))
    return int(np.count_nonzero(possible)), across / max(int(np.count_nonzero(known)), 1)


class Gauge:
    """The part of `outcomes` that does not depend on the runs, for measuring many batches of them."""

    def __init__(
        self,
        model: SAOM,
        times: Sequence[float] | np.ndarray | Literal["waves"],
        *,
        period: int = 1,
        start: State | None = None,
        group: str | None = None,
        thresholds: Mapping[str, float] | None = None,
    ) -> None:
        data, choices = model.data, grouping_covariates(model.data)
        if group is not None and group not in choices:
            raise ValueError(
                f"`group` must be a covariate with 2 to {MAX_LEVELS} values, not {group!r}. "
                f"Nearest: {nearest(group, choices)}."
            )
        self.group = group or next(iter(choices), None)
        self.thresholds = checked_thresholds(model, thresholds or {})
        self.names = outcome_names(model)
        every = [*OF_NETWORK, *(f"{own}: {name}" for own in self.thresholds for name in OF_BEHAVIOUR)]
        self._columns = [every.index(name) for name in self.names]
        if not isinstance(times, str):
            period = whole_number(period, "period", 1, model.n_periods)
            stretches = [(period, start or model.start_state(period), np.array(times, float, ndmin=1))]
        elif times == "waves":
            stretches = [(m, model.start_state(m), np.ones(1)) for m in range(1, model.n_periods + 1)]
        else:
            raise ValueError(f"`times` is the list given to `project`, or 'waves', not {times!r}.")

        present, groups, pairs, began = [], [], [], []
        for number, state, moments in stretches:
            values = column(data[self.group].values, number - 1) if self.group else np.zeros(data.n_actors)
            codes = pd.factorize(values)[0].astype(np.int8)
            high = [np.where(state.present, state.values[n] >= t, -1) for n, t in self.thresholds.items()]
            counted: dict[bytes, tuple[float, float]] = {}
            for here in _presence_at(model, state, number, moments):
                if (key := here.tobytes()) not in counted:
                    counted[key] = _pairs(_barred(data, number), here, codes) if data.networks else (0, 0)
                present.append(here)
                groups.append(codes)
                pairs.append(counted[key])
                began.append(np.reshape(high, (-1, data.n_actors)))
        self.present = np.array(present)
        self._constants = (
            np.array(groups),
            np.array(pairs, float),
            np.ascontiguousarray(np.stack(began, axis=1), np.int8),
            np.array(list(self.thresholds.values()), float),
        )

    def __call__(self, states: States) -> np.ndarray:
        """(runs, moments, names)."""
        runs, moments = states.tie_counts.shape
        if (moments, states.n_actors) != self.present.shape or set(states.values) != set(self.thresholds):
            raise ValueError(
                f"The states have {moments} moments, {states.n_actors} actors and the behaviours "
                f"{list(states.values)}, but the model and `times` have {len(self.present)}, "
                f"{self.present.shape[1]} and {list(self.thresholds)}."
            )
        values = np.array([states.values[name] for name in self.thresholds], float)
        measures = measure_states(
            np.ascontiguousarray(states.tie_counts, np.int64),
            np.ascontiguousarray(states.ties, np.uint16),
            values.reshape(-1, runs, moments, states.n_actors),
            self.present,
            *self._constants,
        )
        return measures.reshape(runs, moments, -1)[..., self._columns]


def outcomes(
    model: SAOM,
    states: States,
    *,
    times: Sequence[float] | np.ndarray | Literal["waves"],
    period: int = 1,
    start: State | None = None,
    group: str | None = None,
    thresholds: Mapping[str, float] | None = None,
) -> pd.DataFrame:
    """A row per run and moment, and a column per outcome, over the actors who are present then.

    Parameters
    ----------
    times, period, start : as given to `model.project`. For the states of `model.simulate`, which are the
        ends of the periods, `times="waves"`.
    group : the covariate for segregation; by default the first of `grouping_covariates`.
    thresholds : by behaviour, in place of `default_thresholds`.

    Returns
    -------
    Indexed by run and time, or by run and wave (from 2). The columns are `outcome_names(model)`, explained in
    `OUTCOME_MEANINGS`. NaN marks an undefined value, such as reciprocity without ties.
    """
    if not isinstance(states, States):
        raise ValueError("`states` come from `project`, or from `simulate(keep_states=True).states`.")
    gauge = Gauge(model, times, period=period, start=start, group=group, thresholds=thresholds)
    measures = gauge(states)
    moments = (
        pd.RangeIndex(2, model.n_periods + 2, name="wave")
        if isinstance(times, str)
        else pd.Index(np.array(times, float, ndmin=1), name="time")
    )
    index = pd.MultiIndex.from_product([pd.RangeIndex(len(measures), name="run"), moments])
    return pd.DataFrame(measures.reshape(len(index), -1), index=index, columns=gauge.names)
