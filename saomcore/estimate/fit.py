"""A fitted model."""

import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd
from scipy.special import ndtr

from saomcore.estimate.intervals import wald_interval
from saomcore.estimate.precision import Precision
from saomcore.estimate.progress import Progress, reporter
from saomcore.estimate.search import Search, t_ratios, time_scales
from saomcore.estimate.space import Space
from saomcore.estimate.start import starting_values
from saomcore.estimate.summary import Summary
from saomcore.plan.parameters import Params, checked_values
from saomcore.simulate.runs import Control, Runs

if TYPE_CHECKING:
    from saomcore.model import SAOM


@dataclass(frozen=True, eq=False, repr=False)
class Fit:
    """Estimates, with the runs that back them. A fit that has not converged has no standard errors.

    Attributes
    ----------
    theta : the parameters at which `runs` were simulated. For a conditional fit the rates in `params` differ
        from them by the periods' mean durations.
    runs : the runs at the final estimate; None if not even the first could be simulated
    failure : why the fit has not converged, or None
    history : a `Progress` for each batch of the search
    """

    model: "SAOM"
    theta: np.ndarray
    runs: Runs | None
    failure: str | None
    seed: int
    conditional: bool = False
    fixed: Mapping[str, float] = field(default_factory=dict)
    start_params: Mapping[str, float] = field(default_factory=dict)
    least_runs: int = 1000
    history: tuple[Progress, ...] = ()

    def __repr__(self) -> str:
        return str(self.summary())

    def _repr_html_(self) -> str:
        return self.summary()._repr_html_()

    @property
    def converged(self) -> bool:
        return self.failure is None

    @property
    def total_runs(self) -> int:
        return self.history[-1].runs if self.history else len(self.runs or ())

    @cached_property
    def _space(self) -> Space:
        return _space(self.model, self.fixed, self.conditional)

    @property
    def free(self) -> list[str]:
        """The labels that the moment equations solve for: not the fixed, nor the rates conditioned on."""
        return list(self._space.labels)

    @cached_property
    def _precision(self) -> Precision | None:
        if self.runs is None:
            return None
        targets = self.model.simulator.period_targets
        return Precision(self._space, self._space.sample(self.runs, targets, self.theta))

    @cached_property
    def _scales(self) -> np.ndarray:
        return np.ones(len(self.theta)) if self.runs is None else time_scales(self.model.simulator, self.runs)

    def _by_label(self, values: np.ndarray, name: str) -> pd.Series:
        return pd.Series(values, index=self.model.labels, name=name, copy=True)

    @property
    def params(self) -> pd.Series:
        return self._by_label(self.theta * self._scales, "estimate")

    def cov_params(self) -> pd.DataFrame:
        """The covariance of the estimates: 0 for fixed parameters, and NaN throughout if not converged."""
        covariance = np.full((len(self.theta),) * 2, 0.0 if self.converged else np.nan)
        if self.converged and self._precision and self.runs:
            free = self._space.free
            derivative = self._scales[free, np.newaxis] * self._space.derivative(self.theta)
            covariance[np.ix_(free, free)] = self._precision.estimate_covariance(derivative)
            if self.conditional:
                rates = self.model.simulator.conditioning_rates()
                covariance[rates, rates] = (self.theta[rates] * self.runs.durations).var(axis=0, ddof=1)
        return pd.DataFrame(covariance, index=self.model.labels, columns=self.model.labels)

    @property
    def bse(self) -> pd.Series:
        """Standard errors; NaN for fixed parameters."""
        errors = self._by_label(np.sqrt(np.diag(self.cov_params())), "standard error")
        return errors.mask(errors.index.isin(list(self.fixed)))

    @property
    def t_ratios(self) -> pd.Series:
        """For convergence, not significance: simulated less observed statistics, in standard deviations."""
        ratios, free = np.full(len(self.theta), np.nan), self._space.free
        if self.runs is not None:
            ratios[free] = t_ratios((self.runs.statistics - self.model.targets).to_numpy()[:, free])
        return self._by_label(ratios, "convergence t-ratio")

    @property
    def max_convergence_ratio(self) -> float:
        """The largest t-ratio of any linear combination of the free statistics."""
        return self._precision.overall_ratio if self._precision else np.nan

    @property
    def pvalues(self) -> pd.Series:
        """Two-sided, against zero. Rates and scales cannot be zero, so they are not tested."""
        tested = [parameter.term is not None for parameter in self.model.parameters]
        return (2 * ndtr(-(self.params / self.bse).abs())).where(tested).rename("p")

    def conf_int(self, level: float = 0.95) -> pd.DataFrame:
        """Wald intervals. For rates and scales they are formed on the log scale, and so stay positive."""
        positive = np.array([parameter.term is None for parameter in self.model.parameters])
        ends = wald_interval(self.params.to_numpy(), self.bse.to_numpy(), level, positive)
        return pd.DataFrame(ends, index=self.model.labels)

    def table(self) -> pd.DataFrame:
        """A row per label, with the true value beside the estimate if the data were simulated."""
        parameters = self.model.parameters
        words = {name: [getattr(p, name) for p in parameters] for name in ("variable", "text", "description")}
        described = pd.DataFrame(words, index=self.model.labels).rename(columns={"text": "term"})
        table = pd.concat([described, self.params, self.bse, self.pvalues, self.t_ratios], axis=1)
        table["fixed"] = table.index.isin(list(self.fixed))
        if self.model.data.true_params is not None:
            table["true value"] = self.model.data.true_params
        return table

    def summary(self) -> Summary:
        """The verdict on convergence and the table, for a terminal or a notebook."""
        return Summary.of(self)

    def require_converged(self) -> None:
        """For whatever would present the estimates as findings."""
        if not self.converged:
            raise ValueError(f"This needs a fit that has converged, and this one has not. {self.failure}")

    def simulate(self, *, cancel: threading.Event | None = None, **options: Any) -> Runs:
        """Runs at the estimates, conditional if the fit was. Takes the options of `SAOM.simulate`."""
        return self.model.simulate(self.params, conditional=self.conditional, cancel=cancel, **options)


def _space(model: "SAOM", fixed: Mapping[str, float], conditional: bool) -> Space:
    free = np.array([label not in fixed for label in model.labels])
    if conditional:
        free[model.simulator.conditioning_rates()] = False
    return Space(model.design, np.flatnonzero(free), conditional=conditional)


def _check_estimable(model: "SAOM", fixed: Mapping[str, float], conditional: bool, theta: np.ndarray) -> None:
    targets = model.simulator.period_targets.sum(axis=0)
    for parameter, target, value in zip(model.parameters, targets, theta, strict=True):
        if parameter.term is not None:
            continue
        if parameter.label in fixed:
            if conditional:
                raise ValueError(
                    f"A conditional fit rescales time, so {parameter.label!r} cannot be fixed in it."
                )
        elif target == 0:
            period = parameter.period or 1
            raise ValueError(
                f"{parameter.label!r} cannot be estimated: {parameter.variable!r} shows no change from wave "
                f"{period} to wave {period + 1}. Leave out one of those waves, or fix it at 0."
            )
        elif value == 0:
            raise ValueError(f"The starting value of {parameter.label!r} must be above 0.")


def estimate(
    model: "SAOM",
    *,
    seed: int,
    conditional: bool,
    start_params: Params,
    fixed: Params,
    runs: int,
    progress: Callable[[Progress], None] | Literal[False] | None,
    control: Control,
) -> Fit:
    design = model.design
    held = checked_values(design.parameters, fixed, ignore=design.left_out)
    given = checked_values(design.parameters, start_params, ignore=getattr(start_params, "keys", list)())
    defaults = dict(zip(design.labels, starting_values(design), strict=True))
    # Starting values are a hint: if they lead nowhere, the default ones get their turn.
    starts = [design.theta(defaults | hint | held) for hint in ([given, {}] if given else [{}])]
    space = _space(model, held, conditional)
    _check_estimable(model, held, conditional, starts[0])
    with reporter(progress) as report:
        search = Search(
            model.simulator, space, seed=seed, conditional=conditional, control=control, report=report
        )
        outcome = search.run(starts, runs)
    return Fit(
        model,
        outcome.theta,
        outcome.runs,
        outcome.failure,
        seed,
        conditional,
        held,
        given,
        runs,
        tuple(outcome.history),
    )
