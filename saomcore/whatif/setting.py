"""What all what-ifs share: the baseline's parameters, where runs start, and how they are measured."""

import threading
from collections.abc import Mapping
from typing import TypeAlias

import numpy as np
import pandas as pd

from saomcore.data.codes import is_tie, pairs_of
from saomcore.effects.closure import DENSITY
from saomcore.errors import nearest, whole_number, with_hint
from saomcore.estimate.fit import Fit
from saomcore.model import SAOM
from saomcore.outcomes import Gauge
from saomcore.plan.parameters import Parameter, Params
from saomcore.plan.waves import present_at
from saomcore.simulate.batch import MAX_TIME, checked_seed
from saomcore.simulate.state import State, States

Source: TypeAlias = Fit | SAOM

MAX_RUNS = 100_000
MAX_MEASURES = 200_000_000
# The engine's noise has size 1 on its own clock, so none at all is only a limit.
_LEAST_DIFFUSION = 1e-6


def baseline(source: Source, params: Params | None) -> tuple[SAOM, pd.Series]:
    """The model and its parameters: those given, else a fit's estimates or simulated data's true values."""
    if isinstance(source, Fit):
        source.require_converged()
        if params is not None:
            raise ValueError("A fit has its own parameters. For others, start from `fit.model`.")
        return source.model, source.params
    if not isinstance(source, SAOM):
        raise ValueError(f"Start from a Fit or a SAOM, not from a {type(source).__name__}.")
    params = source.data.true_params if params is None else params
    if params is None:
        raise ValueError("These data have no true parameters. Give `params`, or start from a fit.")
    return source, pd.Series(source.design.theta(params), index=source.labels)


def require_unrestricted(model: SAOM, wish: str) -> None:
    """The limit to one direction is read from a period's two waves, so a single wave would lose it."""
    if model.design.plan.start.direction.any():
        raise with_hint(
            f"{wish} is not possible for a variable that changed in one direction only. {model.notes[0]}",
            "a model with restrict=False allows both directions",
        )


def periods_of(parameter: Parameter) -> set[int]:
    """The period that a parameter is limited to, if any."""
    factors = parameter.term.factors if parameter.term else ()
    return {period for period in (parameter.period, *(factor.period for factor in factors)) if period}


def _period(model: SAOM, wave: int) -> int:
    return min(whole_number(wave, "wave", 1, model.data.n_waves), model.n_periods)


def adjustable(source: Source, *, params: Params | None = None, wave: int = 1) -> pd.DataFrame:
    """What a what-if from this wave can change: by label, the variable, kind, description and value.

    Beside the parameters in force there is each continuous behaviour's "diffusion", the size of its noise
    with the drift left as it is, which is 1 in the baseline.
    """
    model, values = baseline(source, params)
    period, rows = _period(model, wave), dict[str, tuple[str, str, str, float]]()
    for equation in model.equations:
        name = equation.variable
        for parameter, value in zip(model.parameters, values, strict=True):
            if parameter.variable == name and periods_of(parameter) <= {period}:
                rows[parameter.label] = (name, parameter.kind, parameter.description, value)
        if equation.kind == "continuous" and not equation.wiener:
            rows[f"{name}: diffusion"] = (name, "diffusion", "size of the noise", 1.0)
    return pd.DataFrame.from_dict(rows, orient="index", columns=["variable", "kind", "description", "value"])


def _from_last_wave(model: SAOM) -> tuple[SAOM, State]:
    require_unrestricted(model, "Starting from the last wave")
    data = model.data
    ties = [pairs_of(is_tie(data.filled(name)[-1])) for name in data.networks] or [np.zeros((0, 2))]
    values = {name: data.filled(name)[:, -1] for name in model.start_state().values}
    state = State(ties[0].astype(np.int64), values, np.ones(data.n_actors, bool))
    last = data.with_fixed_constants().select(waves=[data.n_waves])
    absent = np.flatnonzero(~present_at(data, data.n_waves - 1))
    return model.replace(data=last, periods=model.n_periods), state.without(absent)


def _draws(fit: Fit, runs: int, seed: int) -> np.ndarray:
    """From the estimates' normal distribution; rates and scales on the log scale, like their intervals."""
    centre = fit.params.to_numpy()
    variances, axes = np.linalg.eigh(fit.cov_params().to_numpy())
    root = axes * np.sqrt(variances.clip(0)) @ axes.T
    errors = np.random.default_rng(seed).standard_normal((runs, len(centre))) @ root
    errors[:, [label in fit.fixed for label in fit.model.labels]] = 0
    positive = np.array([parameter.term is None for parameter in fit.model.parameters]) & (centre > 0)
    draws = centre + errors
    draws[:, positive] = centre[positive] * np.exp(errors[:, positive] / centre[positive])
    return draws


class Setting:
    """The options of `scenario`, `sweep`, `intervene` and `decompose`.

    Parameters
    ----------
    source : a fit that has converged, or a model with `params`, by default its data's true ones.
    wave : the observed wave that runs start from. The rates of the period that starts there hold throughout;
        from the last wave, those of the last period.
    until : how many periods the runs last, which may take them past the last wave.
    steps : the outcomes are measured at the start and at this many equal steps.
    runs, seed : every world meets the same random numbers in the run of the same number.
    uncertainty : each run draws its own parameters from the distribution of a fit's estimates.
    group, thresholds : as in `outcomes`.
    """

    def __init__(
        self,
        source: Source,
        *,
        params: Params | None = None,
        wave: int = 1,
        until: float = 1.0,
        steps: int = 10,
        runs: int = 200,
        seed: int | None = None,
        uncertainty: bool = False,
        group: str | None = None,
        thresholds: Mapping[str, float] | None = None,
    ) -> None:
        self.model, self.params = baseline(source, params)
        self.period = _period(self.model, wave)
        self.adjustable = adjustable(self.model, params=self.params, wave=wave)
        if not isinstance(until, int | float | np.number) or not 0 < until <= MAX_TIME:
            raise ValueError(f"`until` must be above 0 and at most {MAX_TIME:g} periods, not {until!r}.")
        self.times = np.linspace(0, until, whole_number(steps, "steps", 1, 200) + 1).round(12)
        self.runs, self.seed = whole_number(runs, "runs", 2, MAX_RUNS), checked_seed(seed)
        self._start = None
        if wave > self.period:
            self.model, self._start = _from_last_wave(self.model)
        self.start = self._start or self.model.start_state(self.period)
        self._measuring = {"group": group, "thresholds": thresholds}
        self.gauge = self.gauge_for(self.start, self.times)
        self.end_gauge = self.gauge_for(self.start, self.times[-1:])
        # A row for all runs, or one for each.
        self.thetas = self.params.to_numpy()[np.newaxis]
        if uncertainty:
            if not isinstance(source, Fit):
                raise ValueError("Only a fit has uncertainty to carry. Start from one, or leave it out.")
            self.thetas = _draws(source, self.runs, self.seed)

    def gauge_for(self, start: State, times: np.ndarray) -> Gauge:
        return Gauge(self.model, times, period=self.period, start=start, **self._measuring)  # type: ignore[arg-type]

    def require_room(self, worlds: int, moments: int) -> None:
        if (wanted := worlds * self.runs * moments * len(self.gauge.names)) > MAX_MEASURES:
            raise ValueError(
                f"That makes {wanted:,} measurements; the limit is {MAX_MEASURES:,}. Ask for fewer runs."
            )

    def _kind(self, label: str) -> str:
        if label in self.adjustable.index:
            return str(self.adjustable.at[label, "kind"])
        if label in self.model.labels:
            raise ValueError(f"{label!r} has no effect on runs that use the rates of period {self.period}.")
        raise ValueError(
            f"There is no parameter {label!r}. Nearest: {nearest(label, self.adjustable.index)}."
        )

    def changed(self, values: Params, factors: Params, thetas: np.ndarray | None = None) -> np.ndarray:
        """The parameters with some set to `values` and some multiplied by `factors`."""
        thetas = (self.thetas if thetas is None else thetas).copy()
        parameters, diffusions = self.model.parameters, dict[str, float]()
        for given in (values, factors):
            if not isinstance(given, Mapping | pd.Series):
                raise ValueError(f"Give changes by label, as a dict, not as a {type(given).__name__}.")
            for label, value in given.items():
                if self._kind(label) == "diffusion":
                    name = self.adjustable.at[label, "variable"]
                    size = Parameter(name, "diffusion", "wiener").checked(value)
                    diffusions[name] = diffusions.get(name, 1.0) * max(size, _LEAST_DIFFUSION)
                else:
                    at = self.model.labels.index(label)
                    number = parameters[at].checked(value)
                    thetas[:, at] = number if given is values else number * thetas[:, at]
        for at, parameter in enumerate(parameters):
            if parameter.variable in diffusions:
                # A faster clock with weaker weights has the same drift and more noise.
                thetas[:, at] *= diffusions[parameter.variable] ** (-2 if parameter.term else 2)
        return thetas

    def density(self) -> int:
        """The position of the weight that `hold_degree` solves for."""
        for at, parameter in enumerate(self.model.parameters):
            if parameter.term and parameter.term.is_plain(DENSITY):
                return at
        raise ValueError("Holding the mean degree needs a network whose formula has the density effect.")

    def shifted(self, thetas: np.ndarray, shift: float) -> np.ndarray:
        """With `shift` added to the density weight."""
        return thetas + shift * (np.arange(thetas.shape[1]) == self.density()) if shift else thetas

    def world(self, values: Params, factors: Params, shift: float) -> pd.Series:
        """A world's parameters by label, without the uncertainty."""
        thetas = self.changed(values, factors, self.params.to_numpy()[np.newaxis])
        return pd.Series(self.shifted(thetas, shift)[0], index=self.params.index)

    def project(
        self,
        thetas: np.ndarray,
        first: int,
        count: int,
        cancel: threading.Event | None,
        *,
        start: State | None = None,
        end_only: bool = False,
    ) -> States:
        labels = self.model.labels
        return self.model.project(
            pd.DataFrame(thetas[first : first + count], columns=labels)
            if len(thetas) > 1
            else dict(zip(labels, thetas[0].tolist(), strict=True)),
            times=self.times[-1:] if end_only else self.times,
            runs=count,
            seed=self.seed,
            first_run=first,
            period=self.period,
            start=start or self._start,
            cancel=cancel,
        )

    def ends(self, thetas: np.ndarray, first: int, count: int, cancel: threading.Event | None) -> np.ndarray:
        """(runs, outcomes) at the last moment."""
        return self.end_gauge(self.project(thetas, first, count, cancel, end_only=True))[:, 0]


def summarise(values: np.ndarray) -> dict[str, np.ndarray]:
    """Over the first axis, flattened: the runs with a value, their mean, its error, and the middle 90%."""
    frame = pd.DataFrame(values.reshape(len(values), -1))
    lower, upper = frame.quantile([0.05, 0.95]).to_numpy()
    columns = {"runs": frame.count(), "mean": frame.mean(), "error": frame.sem()}
    return {name: column.to_numpy() for name, column in columns.items()} | {"lower": lower, "upper": upper}


def positions(names: list[str], wanted: str | None) -> list[int]:
    """The position of one outcome, or of all."""
    if wanted is not None and wanted not in names:
        raise ValueError(f"There is no outcome {wanted!r}. Nearest: {nearest(wanted, names)}.")
    return list(range(len(names))) if wanted is None else [names.index(wanted)]
