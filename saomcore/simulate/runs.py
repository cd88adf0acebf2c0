"""Simulating a model's periods, and what the runs give."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from saomcore.data.codes import is_tie, pairs_of
from saomcore.engine.layout import CONTINUOUS, Job, Plan, Results
from saomcore.errors import whole_number
from saomcore.plan import waves
from saomcore.plan.design import Design
from saomcore.plan.workspace import new_results
from saomcore.simulate.batch import MAX_RUNS, MAX_TIME, Runner, step_limit
from saomcore.simulate.state import State, States, raw_values, starting_from

MAX_KEPT_BYTES = 2 * 1024**3


@dataclass(frozen=True, eq=False)
class Runs:
    """Runs of all periods, each period from its own observed start.

    Attributes
    ----------
    period_statistics, period_scores : (runs, periods, parameters)
    period_controls : likewise; further quantities with mean zero, by which estimation reduces its noise
    durations : (runs, periods); 1 unless the simulation was conditional
    states : the state at the end of each period, if it was kept
    """

    labels: Sequence[str]
    period_statistics: np.ndarray
    period_scores: np.ndarray
    period_controls: np.ndarray
    durations: np.ndarray
    seed: int
    states: States | None = None

    def __len__(self) -> int:
        return len(self.durations)

    def __repr__(self) -> str:
        return f"Runs({len(self):,} runs, {len(self.labels)} statistics, seed {self.seed})"

    def _summed(self, by_period: np.ndarray) -> pd.DataFrame:
        return pd.DataFrame(by_period.sum(axis=1), columns=list(self.labels)).rename_axis("run")

    @cached_property
    def statistics(self) -> pd.DataFrame:
        """A row per run and a column per label, comparable with the model's targets."""
        return self._summed(self.period_statistics)

    @cached_property
    def scores(self) -> pd.DataFrame:
        """The derivative of each run's log-probability by each parameter."""
        return self._summed(self.period_scores)


@dataclass(frozen=True)
class Control:
    """How long work is run and watched. `progress` gets the runs done and the runs wanted."""

    threads: int | None = None
    progress: Callable[[int, int], None] | None = None
    cancel: threading.Event | None = None


class Simulator:
    """A design with the means to run it."""

    def __init__(self, design: Design) -> None:
        self.design = design
        self._runner = Runner(design.plan)

    def _run(
        self, plan: Plan, job: Job, runs: int, periods: int, control: Control, *, statistics: bool, keep: bool
    ) -> Results:
        design, moments = self.design, periods * len(job.stops)
        whole_number(runs, "runs", 1, MAX_RUNS)

        def allocate(room: int) -> Results:
            shape = (runs, moments, len(design.order.behaviours), design.data.n_actors)
            size = 24 * runs * periods * len(design.parameters) + keep * (
                8 * np.prod(shape, dtype=float) + 4 * runs * moments * room
            )
            if size > MAX_KEPT_BYTES:
                raise ValueError(
                    f"The results of {runs:,} runs would take {size / 1024**3:.1f} GB; the limit is "
                    f"{MAX_KEPT_BYTES / 1024**3:g} GB. Ask for fewer runs at a time, with `first_run`."
                )
            results = new_results(runs, periods, len(design.parameters), statistics=statistics)
            if not keep:
                return results
            ties = np.zeros((runs, moments, 2, room), np.uint16)
            return results._replace(
                tie_counts=np.zeros((runs, moments), np.int64), ties=ties, values=np.zeros(shape)
            )

        return self._runner.run(plan, job, allocate, **vars(control))

    def _states(self, results: Results) -> States:
        values = raw_values(self.design, results.values)
        return States(results.tie_counts, results.ties, values, self.design.data.n_actors)

    @cached_property
    def period_targets(self) -> np.ndarray:
        """(periods, parameters): the statistics of each next wave, as if it were a run's end."""
        design, data = self.design, self.design.data
        if data.n_waves < 2:
            raise ValueError(
                f"The data have one wave ({data.n_actors} actors), which can start a simulation. "
                "Observed statistics and estimates need two or more."
            )
        ends = range(1, data.n_waves)
        pairs = [pairs_of(is_tie(data.tie_codes(name)[wave])) for name in data.networks for wave in ends]
        start = design.plan.start._replace(
            ties=waves.as_lists(pairs, data.n_actors) if pairs else design.plan.start.ties,
            values=np.array([waves.attribute_values(data, design.order, wave) for wave in ends]),
            present=np.ones_like(design.plan.start.present),
        )
        job = Job(np.zeros((1, len(design.parameters))), stops=np.zeros(1))
        plan = design.plan._replace(start=start)
        return self._run(plan, job, 1, design.periods, Control(), statistics=True, keep=False).statistics[0]

    def conditioning_rates(self) -> np.ndarray:
        """The positions of the rates that a conditional simulation leaves to the stopping rule."""
        design = self.design
        if (design.plan.model.variables["kind"] == CONTINUOUS).any():
            raise ValueError(
                "A model with a continuous variable cannot be conditional. Use conditional=False."
            )
        if design.data.presence is not None:
            raise ValueError(
                "Joining and leaving at given times cannot be conditional. Use conditional=False."
            )
        return design.plan.model.variables[0]["first_basic"] + np.arange(design.periods)

    def runs(
        self,
        theta: np.ndarray,
        runs: int,
        seed: int,
        control: Control,
        *,
        first_run: int = 0,
        conditional: bool = False,
        keep_states: bool = False,
    ) -> Runs:
        design = self.design
        job = Job(theta[np.newaxis], np.ones(1), step_limit(design.plan, 1), seed, first_run)
        if conditional:
            rates = self.conditioning_rates()
            distances = self.period_targets.sum(axis=0)[rates].astype(np.int64)
            if not (distances.all() and theta[rates].all()):
                raise ValueError(
                    "A conditional simulation needs a positive rate and some change in every period."
                )
            job = job._replace(condition=0, distances=distances, stops=np.array([np.inf]))
        results = self._run(
            design.plan, job, runs, design.periods, control, statistics=True, keep=keep_states
        )
        states = self._states(results) if keep_states else None
        return Runs(
            design.labels,
            results.statistics,
            results.scores,
            results.controls,
            results.durations,
            seed,
            states,
        )

    def project(
        self,
        thetas: np.ndarray,
        times: Sequence[float] | np.ndarray,
        runs: int,
        seed: int,
        control: Control,
        *,
        period: int,
        start: State | None,
        first_run: int = 0,
    ) -> States:
        """States at given times, in one period (from 0) that lasts as long as those need."""
        stops = np.array(times, float)
        if stops.ndim != 1 or not stops.size or not (np.diff(stops, prepend=0, append=MAX_TIME) >= 0).all():
            raise ValueError(
                f"`times` must be a list of rising times from 0 to {MAX_TIME:g}, a period lasting 1."
            )
        if len(thetas) not in (1, runs):
            raise ValueError(
                f"Give one set of parameters, or one for each of the {runs} runs, not {len(thetas)}."
            )
        plan = self.design.plan if start is None else starting_from(self.design, start)
        job = Job(thetas, stops, step_limit(plan, stops[-1]), seed, first_run, first_period=period)
        return self._states(self._run(plan, job, runs, 1, control, statistics=False, keep=True))
