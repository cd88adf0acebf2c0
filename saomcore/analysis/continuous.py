"""What the parameters of a continuous behaviour mean: section 4.1 of Niezink, Snijders and van Duijn (2019).

As there, an actor's inputs are held constant, which makes the equation that of `saomcore.sde.SDE`.
"""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from saomcore.analysis.estimates import Estimates, checked_period, equation_of, finite_numbers
from saomcore.analysis.extending import find_term, model_of
from saomcore.analysis.situations import Situation, centred_values, usual_friends
from saomcore.effects.behaviour import FEEDBACK
from saomcore.estimate.fit import Fit
from saomcore.estimate.intervals import normal_quantile
from saomcore.model import SAOM
from saomcore.plan.parameters import Params
from saomcore.sde import SDE
from saomcore.specification import Equation, Term


def input_terms(equation: Equation) -> list[Term]:
    """The terms that do not read ego's own value."""
    return [term for term in equation.terms if all(factor.effect is not FEEDBACK for factor in term.factors)]


def _basic(model: SAOM, variable: str, period: int) -> str:
    """The label of the period's scale, or of the size of the noise."""
    own = (p for p in model.parameters if p.variable == variable and p.term is None)
    return next(parameter.label for parameter in own if parameter.period in (None, period))


class _Actor:
    """An actor with constant inputs, whose drift is linear in their own value and in the weights."""

    def __init__(
        self, model: SAOM, variable: str | None, period: int, inputs: Mapping[str, float] | None
    ) -> None:
        self.equation = equation = equation_of(model, variable, "continuous")
        terms, situation = equation.terms, Situation.at_start(model, checked_period(model, period))
        present = np.flatnonzero(model.data.present()[:, min(period, model.data.n_waves) - 1]).tolist()
        self.at_zero, at_one = (
            np.mean([situation.terms(terms, ego, own) for ego in present], axis=0) for own in (0.0, 1.0)
        )
        self.slopes = at_one - self.at_zero
        self.labels = [_basic(model, equation.variable, period), *(term.label for term in terms)]
        if not isinstance(inputs or {}, Mapping):
            raise ValueError(f"Give `inputs` as a dict of values by term, not {inputs!r:.80}.")
        own = {term.text: term for term in terms}
        for label, value in (inputs or {}).items():
            term = own.get(label) or find_term(model, label)
            if term not in input_terms(equation):
                known = ", ".join(repr(term.text) for term in input_terms(equation)) or "none"
                raise ValueError(f"{label!r} is not an input of {equation.variable!r}. Its inputs: {known}.")
            self.at_zero[terms.index(term)] = finite_numbers(value, label, 1)[0]

    def sde(self, values: np.ndarray) -> SDE:
        """From the values of `labels`."""
        diffusion, scale = (float(values[0]), 1.0) if self.equation.wiener else (1.0, float(values[0]))
        return SDE(float(self.slopes @ values[1:]), float(self.at_zero @ values[1:]), diffusion, scale)


def fitted_sde(
    source: Fit | SAOM,
    variable: str | None = None,
    *,
    params: Params | None = None,
    period: int = 1,
    inputs: Mapping[str, float] | None = None,
) -> SDE:
    """One actor's equation in one period, without any bounds.

    `inputs` gives terms their value, as in {"indeg(friendship)": 4}; attributes are centred in them. The
    others have their mean over the actors at the period's start.
    """
    estimates = Estimates.of(source, params)
    actor = _Actor(estimates.model, variable, period, inputs)
    return actor.sde(estimates.values(actor.labels))


def sde_effect_sizes(
    source: Fit | SAOM,
    variable: str | None = None,
    *,
    params: Params | None = None,
    period: int = 1,
    interval: float = 1.0,
    inputs: Mapping[str, float] | None = None,
    level: float = 0.95,
) -> pd.DataFrame:
    """A continuous behaviour's parameters as regression coefficients, with delta-method errors.

    The index is the quantity and, for a coefficient, its term. After `interval` periods the expected value is
    `memory` times the start plus each `interval coefficient` times its input, with `interval variance` around
    it. The `equilibrium` rows are the same in the long run, and NaN if there is none. `equilibrium mean` is
    that of the actor whom `inputs` describes, as in `fitted_sde`.
    """
    estimates = Estimates.of(source, params)
    actor = _Actor(estimates.model, variable, period, inputs)
    time = float(finite_numbers(interval, "interval", 1)[0])
    if time <= 0:
        raise ValueError(f"`interval` must be above 0, a period lasting 1, not {interval!r}.")
    terms = [t for t in input_terms(actor.equation) if all(f.period in (None, period) for f in t.factors)]
    positions = [actor.labels.index(term.label) for term in terms]

    def sizes(values: np.ndarray) -> dict[tuple[str, str], float]:
        sde, weights = actor.sde(values), dict(zip((t.text for t in terms), values[positions], strict=True))
        step = sde.step(time)
        return {
            ("memory", ""): step.memory,
            **{("interval coefficient", text): step.weight * weight for text, weight in weights.items()},
            ("interval variance", ""): step.variance,
            ("half-life", ""): sde.half_life,
            **{("equilibrium coefficient", text): sde.equilibrium_weight * b for text, b in weights.items()},
            ("equilibrium mean", ""): sde.equilibrium_mean,
            ("equilibrium variance", ""): sde.equilibrium_variance,
        }

    rows = list(sizes(estimates.values(actor.labels)))
    return estimates.derived(
        lambda values: np.array(list(sizes(values).values())),
        actor.labels,
        pd.MultiIndex.from_tuples(rows, names=["quantity", "term"]),
        level,
        positive=np.array([not term and quantity != "equilibrium mean" for quantity, term in rows]),
    )


def expected_trajectories(
    source: Fit | SAOM,
    variable: str | None = None,
    *,
    params: Params | None = None,
    starts: Sequence[float] | None = None,
    times: Sequence[float] | None = None,
    period: int = 1,
    inputs: Mapping[str, float] | None = None,
    level: float = 0.95,
) -> pd.DataFrame:
    """By start and time: an actor's `mean` and `sd`, and the band that holds `level` of the paths.

    The default `starts` are the 10th, 50th and 90th percentiles at the period's start, and the default
    `times` cover one period. `inputs` are as in `fitted_sde`.
    """
    sde = fitted_sde(source, variable, params=params, period=period, inputs=inputs)
    model = model_of(source)
    wave = model.start_state(period).values[equation_of(model, variable, "continuous").variable]
    first = np.unique(
        np.quantile(wave, [0.1, 0.5, 0.9]) if starts is None else finite_numbers(starts, "starts")
    )
    moments = np.linspace(0, 1, 41) if times is None else finite_numbers(times, "times")
    mean = sde.mean(moments, first[:, np.newaxis]).ravel()
    sd = np.tile(np.sqrt(sde.variance(moments)), len(first))
    reach = normal_quantile(level) * sd
    index = pd.MultiIndex.from_product([first, moments], names=["start", "time"])
    return pd.DataFrame({"mean": mean, "sd": sd, "lower": mean - reach, "upper": mean + reach}, index)


def _responses(
    estimates: Estimates, equations: Sequence[Equation], period: int
) -> tuple[np.ndarray, np.ndarray]:
    """How each drift answers a rise of 1: in ego's own value, and (rows by columns) in everybody's values."""
    model = estimates.model
    group = Situation.among_friends(model, usual_friends(model), centred_values(model.data, None), period)
    own, common = np.zeros(len(equations)), np.zeros((len(equations),) * 2)
    for row, equation in enumerate(equations):
        terms, mean = equation.terms, model.data.constants[equation.variable].mean
        weights, before = estimates.values(term.label for term in terms), group.terms(terms, 0)
        own[row] = weights @ (group.terms(terms, 0, mean + 1) - before)
        for column, other in enumerate(equations):
            group.values[other.variable] += 1
            common[row, column] = weights @ (group.terms(terms, 0) - before)
            group.values[other.variable] -= 1
    return own.round(9), common.round(9)


def stability_warnings(source: Fit | SAOM, *, params: Params | None = None) -> list[str]:
    """A sentence for each way in which a continuous behaviour would not settle; empty if all would.

    Negative feedback is not enough: a group's common level runs away if the feedback and the influence of
    alters add up to more than 0. Effects that add over alters are taken at the mean outdegree.
    """
    estimates = Estimates.of(source, params)
    model, warnings = estimates.model, []
    equations = [equation for equation in model.equations if equation.kind == "continuous"]
    for period in range(1, model.n_periods + 1) if equations else ():
        own, common = _responses(estimates, equations, period)
        for equation, feedback, total in zip(equations, own, np.diag(common), strict=True):
            if feedback >= 0:
                warnings.append(
                    f"{equation.variable} has no equilibrium: its feedback ({feedback:.3g}) is not "
                    "negative, so values spread without limit."
                )
            elif total > 0:
                warnings.append(
                    f"{equation.variable} is unstable in groups: its feedback ({feedback:.3g}) and the "
                    f"influence of alters ({total - feedback:.3g}) add up to more than 0, so friends' common "
                    "level runs away."
                )
        if len(equations) > 1 and np.diag(common).max() <= 0:
            scales = [
                1 if e.wiener else estimates.params.get(_basic(model, e.variable, period), 1)
                for e in equations
            ]
            if np.linalg.eigvals(np.diag(scales) @ common).real.max() > 1e-12:
                names = " and ".join(equation.variable for equation in equations)
                warnings.append(
                    f"{names} drive one another more strongly than their feedback holds them back."
                )
    return list(dict.fromkeys(warnings))
