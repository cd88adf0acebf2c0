"""The search for parameters whose simulated statistics equal the observed ones on average.

It approaches them with small batches, averages over larger ones, and then checks with fresh runs that took
no part in the estimate. A failed check improves the estimate for the next one.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from saomcore.errors import SimulationError
from saomcore.estimate import diagnosis
from saomcore.estimate.algebra import collinear
from saomcore.estimate.diagnosis import Stuck
from saomcore.estimate.newton import Batch, LocalModel
from saomcore.estimate.precision import Precision
from saomcore.estimate.progress import Progress, Stage
from saomcore.estimate.space import Space
from saomcore.simulate.runs import Control, Runs, Simulator

T_RATIO_LIMIT, OVERALL_LIMIT = 0.1, 0.25
ERROR_VARIATION_LIMIT = 0.1

_MOST_APPROACHES, _MOST_REFINEMENTS, _MOST_CHECKS, _MOST_FINAL_RUNS = 80, 40, 6, 40_000
# How much one step may change the utilities of a typical choice.
_RADIUS = 0.5
# Each is a number of runs and the number to add for each parameter: the batches of two stages, and how many
# plain runs would give a mean as precise as the estimate is to be.
_APPROACH_RUNS, _REFINEMENT_RUNS, _PLAIN_RUNS = (24, 2), (40, 3), (850, 25)
# Shares of a limit. Measured figures have errors of their own, so they are held to a little less than it.
_ENOUGH_VARIATION, _AIMED_VARIATION, _SURELY_WITHIN = 0.92, 0.88, 0.85
_RUNS_TO_COME = {"approaching": 1600, "refining": 1200, "checking": 200}


@dataclass(frozen=True, eq=False)
class Outcome:
    theta: np.ndarray
    runs: Runs | None  # at theta
    failure: str | None
    history: list[Progress]


def t_ratios(deviations: np.ndarray) -> np.ndarray:
    """From (runs, statistics). A statistic that never varies has none."""
    spread = deviations.std(axis=0, ddof=1)
    return deviations.mean(axis=0) / np.where(spread > 1e-9 * np.abs(deviations).max(axis=0), spread, np.nan)


def meets_limits(ratios: np.ndarray, overall_ratio: float) -> bool:
    return bool((np.abs(ratios) < T_RATIO_LIMIT).all()) and overall_ratio < OVERALL_LIMIT


def time_scales(simulator: Simulator, runs: Runs) -> np.ndarray:
    """The factors that make each period last 1: for a basic rate, its period's mean duration."""
    durations = runs.durations.mean(axis=0)
    return np.array([durations[p.period - 1] if p.period else 1.0 for p in simulator.design.parameters])


def _joined(first: Runs, second: Runs) -> Runs:
    return replace(
        first,
        period_statistics=np.concatenate([first.period_statistics, second.period_statistics]),
        period_scores=np.concatenate([first.period_scores, second.period_scores]),
        period_controls=np.concatenate([first.period_controls, second.period_controls]),
        durations=np.concatenate([first.durations, second.durations]),
    )


class Search:
    def __init__(
        self,
        simulator: Simulator,
        space: Space,
        *,
        seed: int,
        conditional: bool,
        control: Control,
        report: Callable[[Progress], None],
    ) -> None:
        self.simulator, self.space, self.seed, self.conditional = simulator, space, seed, conditional
        self.control, self.report = control, report
        self.size = len(space.free)
        self.labels, self.free_labels = pd.Index(simulator.design.labels), pd.Index(space.labels)
        self.theta = np.empty(0)
        self.runs: Runs | None = None
        self.batches: list[Batch] = []
        self.history: list[Progress] = []
        self.simulated = 0

    def run(self, starts: list[np.ndarray], final_runs: int) -> Outcome:
        """Search from each start in turn, until one leads to convergence."""
        for start in starts:
            self.theta, self.runs = start, None
            if (failure := self._failure_from_here(final_runs)) is None:
                break
        return Outcome(self.theta, self.runs, failure, self.history)

    def _failure_from_here(self, final_runs: int) -> str | None:
        try:
            position = self.space.position(self.theta)
            if self.size:
                self._check(self._refine(self._approach(position)), final_runs)
            else:
                self._simulate(position, final_runs, "checking")
        except Stuck as reason:
            return str(reason)
        except SimulationError as reason:
            return f"The simulations ran away. {reason}"
        return None

    def _simulate(self, position: np.ndarray, count: int, stage: Stage, *, extend: bool = False) -> Batch:
        space, theta = self.space, self.space.theta(position, self.theta)
        first_run, self.simulated = self.simulated, self.simulated + count
        runs = self.simulator.runs(
            theta, count, self.seed, self.control, first_run=first_run, conditional=self.conditional
        )
        runs = _joined(self.runs, runs) if extend and self.runs else runs
        self.theta, self.runs = theta, runs
        sample = space.sample(runs, self.simulator.period_targets, theta)
        deviations = (runs.period_statistics - self.simulator.period_targets).sum(axis=1)[:, space.free]
        fraction = self.simulated / (self.simulated + _RUNS_TO_COME[stage])
        report = Progress(
            stage,
            self.simulated,
            pd.Series(theta * time_scales(self.simulator, runs), index=self.labels),
            pd.Series(t_ratios(deviations), index=self.free_labels),
            max(fraction, self.history[-1].fraction) if self.history else fraction,
        )
        self.history.append(report)
        self.report(report)
        return Batch(position, Precision(space, sample))

    def _runs(self, rule: tuple[int, int]) -> int:
        return rule[0] + rule[1] * self.size

    def _activity(self) -> np.ndarray:
        """For each free parameter, about how many choices or moves a run makes in its variable."""
        design = self.simulator.design
        per_actor = dict.fromkeys(design.data, 0.0)
        for parameter, value in zip(design.parameters, self.history[-1].params, strict=True):
            if parameter.term is None:
                per_actor[parameter.variable] += value if parameter.kind == "rate" else 4.0
        return design.data.n_actors * np.array(
            [max(per_actor[p.variable], 0.1) for p in self.space.parameters]
        )

    def _refuse_hopeless(self) -> None:
        diagnosis.refuse_runaway_rates(self.space, self.history[-1])
        if self.runs and len(self.batches) > 5:
            free, targets = self.space.free, self.simulator.period_targets.sum(axis=0)
            deviations = self.runs.period_statistics.sum(axis=1) - targets
            diagnosis.refuse_bounds(self.space, deviations[:, free], targets[free])

    def _approach(self, position: np.ndarray) -> np.ndarray:
        count, radius, memory = self._runs(_APPROACH_RUNS), _RADIUS, 0.5
        self.batches = [self._simulate(position, count, "approaching")]
        if collinear(self.batches[0].precision.regression.information).any():
            self.batches = [self._simulate(position, 5 * count, "approaching")]
            diagnosis.refuse_collinear(self.space, self.batches[0].precision.regression.information)
        for _ in range(_MOST_APPROACHES):
            here, ages = self.batches[-1], np.arange(len(self.batches))[::-1]
            local, activity = LocalModel(self.space, [*self.batches], memory**ages), self._activity()
            deviation = local.deviation(here)
            step, cut_short = local.step(deviation, activity, radius)
            distance = local.distance(deviation)
            if distance**2 < 1 + 2 * self.size / count and not cut_short:
                return here.position + step
            # After a long step, older batches say less about the place it leads to.
            memory = 0.5 if cut_short else 0.8
            try:
                there = self._simulate(here.position + step, count, "approaching")
            except SimulationError:
                there = None
            if there is None or local.distance(there.precision.mean) > 2 * distance + 2:
                radius = local.length(step, activity) / 2
                continue
            self.batches.append(there)
            self._refuse_hopeless()
            radius = min(_RADIUS, 1.3 * radius)
        raise diagnosis.unsettled(self.history[-1])

    def _average(self, recent: int) -> tuple[np.ndarray, LocalModel]:
        """The root of the local model through the most recent batches, and that model."""
        older = np.maximum(len(self.batches) - recent - np.arange(len(self.batches)), 0)
        local, batches = LocalModel(self.space, [*self.batches], 0.6**older), self.batches[-recent:]
        sizes = [len(batch) for batch in batches]
        deviation = np.average([local.deviation(batch) for batch in batches], axis=0, weights=sizes)
        centre = np.average([batch.position for batch in batches], axis=0, weights=sizes)
        return centre + local.step(deviation, self._activity(), _RADIUS / 2)[0], local

    def _refine(self, position: np.ndarray) -> np.ndarray:
        count = least = self._runs(_REFINEMENT_RUNS)
        recent = 0
        for _ in range(_MOST_REFINEMENTS):
            self.batches.append(self._simulate(position, count, "refining"))
            self._refuse_hopeless()
            position, local = self._average(recent + 1)
            # Batches from further off would bring the curvature of the expectations into the average.
            if local.distance(local.deviation(self.batches[-1])) ** 2 > 0.25 + 2 * self.size / count:
                position, recent, count = self._average(1)[0], 0, least
                continue
            recent += 1
            averaged = sum(map(len, self.batches[-recent:]))
            lacking = local.unexplained * self._runs(_PLAIN_RUNS) - averaged
            if lacking < least / 4 and recent > 1:
                return position
            count = int(np.clip(lacking, least, 2 * averaged))
        raise diagnosis.unsettled(self.history[-1])

    def _check(self, position: np.ndarray, count: int) -> None:
        # At the exact solution the overall ratio is still about the root of parameters over runs.
        count = max(count, 30 * self.size)
        for failed in range(_MOST_CHECKS):
            batch = self._simulate(position, count, "checking")
            self._refuse_hopeless()
            diagnosis.refuse_collinear(self.space, batch.precision.covariance)
            variation = self._error_variation(batch)
            while more := self._runs_wanted(batch, count, variation.max()):
                batch = self._simulate(position, more, "checking", extend=True)
                variation = self._error_variation(batch)
            if self._converged(batch):
                return diagnosis.refuse_vague(self.space, ~(variation < ERROR_VARIATION_LIMIT), len(batch))
            self.batches.append(batch)
            position = self._average(1)[0]
            if failed:
                count = max(count, min(int(1.2 * len(batch)), _MOST_FINAL_RUNS // 4))
        raise diagnosis.unsettled(self.history[-1])

    def _converged(self, batch: Batch) -> bool:
        return meets_limits(self.history[-1].t_ratios.to_numpy(), batch.precision.overall_ratio)

    def _error_variation(self, batch: Batch) -> np.ndarray:
        return batch.precision.error_variation(self.space.derivative(self.theta))

    def _runs_wanted(self, batch: Batch, least: int, variation: float) -> int:
        """How many more runs to make here: for the standard errors, or to settle a narrow miss."""
        excess = np.nan_to_num(variation / ERROR_VARIATION_LIMIT, nan=np.inf)
        needed = min(len(batch) * (min(excess, 1.5) / _AIMED_VARIATION) ** 2, _MOST_FINAL_RUNS)
        lacking = max(int(needed) - len(batch), 0) if excess > _ENOUGH_VARIATION else 0
        if self._converged(batch):
            return lacking
        # With the scores' help the same runs say more exactly whether the estimate or the check is at fault.
        local = LocalModel(self.space, [batch], np.ones(1))
        deviation = local.deviation(batch) / _SURELY_WITHIN
        narrow = meets_limits(
            deviation / np.sqrt(np.diag(batch.precision.covariance)), local.distance(deviation)
        )
        return max(lacking, least // 3) if narrow and len(batch) < 2 * least else 0
