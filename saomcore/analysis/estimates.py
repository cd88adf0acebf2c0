"""Parameters with their uncertainty, from a fit or as given, and intervals for functions of them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from saomcore.errors import nearest, whole_number
from saomcore.estimate.fit import Fit
from saomcore.estimate.intervals import wald_interval
from saomcore.model import SAOM
from saomcore.plan.parameters import Params, checked_values
from saomcore.specification import Equation

# In standard errors, so that a derivative does not depend on a parameter's units.
_STEP = 1e-4


def converged(fit: Fit) -> Fit:
    if not isinstance(fit, Fit):
        raise ValueError(f"This needs the result of `model.fit()`, not a {type(fit).__name__}.")
    fit.require_converged()
    return fit


def finite_numbers(values: object, name: str, most: int = 1000) -> np.ndarray:
    """One number or a list of them, as a flat array."""
    try:
        numbers = np.atleast_1d(np.array(values, float))
    except (TypeError, ValueError):
        numbers = np.array([np.nan])
    if numbers.ndim != 1 or not 0 < numbers.size <= most or not np.isfinite(numbers).all():
        wanted = "a finite number" if most == 1 else f"a list of 1 to {most:,} finite numbers"
        raise ValueError(f"`{name}` must be {wanted}, not {values!r:.80}.")
    return numbers


def whole_if_possible(values: np.ndarray) -> np.ndarray:
    """For the labels of a table, in which 3 reads better than 3.0."""
    return values.astype(int) if (values == np.rint(values)).all() and abs(values).max() < 1e15 else values


def checked_period(model: SAOM, period: int) -> int:
    return whole_number(period, "period", 1, model.n_periods)


def equation_of(model: SAOM, variable: str | None, *kinds: str) -> Equation:
    """A dependent variable of one of these kinds; its name can be left out if there is only one."""
    equations = {equation.variable: equation for equation in model.equations if equation.kind in kinds}
    what = f"dependent {' or '.join(kinds)} variable"
    if not equations:
        raise ValueError(f"The model has no {what}.")
    if variable is None and len(equations) > 1:
        raise ValueError(f"Say which variable: {', '.join(map(repr, equations))}.")
    if variable is not None and variable not in equations:
        raise ValueError(f"{variable!r} is not a {what}. Nearest: {nearest(variable, equations)}.")
    return next(iter(equations.values())) if variable is None else equations[variable]


@dataclass(frozen=True, eq=False)
class Estimates:
    """`covariance` is None for parameters that were given, which may also be only some of the model's."""

    model: SAOM
    params: dict[str, float]
    covariance: pd.DataFrame | None

    @classmethod
    def of(cls, source: Fit | SAOM, params: Params | None) -> Self:
        if isinstance(source, SAOM):
            if params is None:
                raise ValueError("A model has no estimates. Give its fit, or values as `params`.")
            return cls(source, checked_values(source.parameters, params, ignore=source.design.left_out), None)
        if params is not None:
            raise ValueError("A fit has its own estimates. To use other `params`, give `fit.model`.")
        return cls(converged(source).model, source.params.to_dict(), source.cov_params())

    def values(self, labels: Iterable[str]) -> np.ndarray:
        labels = list(labels)
        if missing := [label for label in labels if label not in self.params]:
            raise ValueError(f"No value was given for {', '.join(map(repr, missing))}.")
        return np.array([self.params[label] for label in labels], float)

    def derived(
        self,
        function: Callable[[np.ndarray], np.ndarray],
        labels: Sequence[str],
        index: pd.Index,
        level: float,
        *,
        positive: bool | np.ndarray = False,
    ) -> pd.DataFrame:
        """A function of some parameters, with errors by the delta method.

        Intervals of `positive` quantities are formed on the log scale.
        """
        point = self.values(labels)
        estimate = function(point)
        errors = np.full(len(estimate), np.nan)
        if self.covariance is not None:
            covariance = self.covariance.loc[list(labels), list(labels)].to_numpy()
            slopes = np.zeros((len(estimate), len(point)))
            for k, step in enumerate(np.diag(_STEP * np.sqrt(np.diag(covariance)))):
                if step[k]:
                    slopes[:, k] = (function(point + step) - function(point - step)) / (2 * step[k])
            variances = np.einsum("ik,kl,il->i", slopes, covariance, slopes)
            errors = np.where(np.isnan(estimate), np.nan, np.sqrt(np.maximum(variances, 0)))
        columns = {
            "estimate": estimate,
            "standard error": errors,
            **wald_interval(estimate, errors, level, positive),
        }
        return pd.DataFrame(columns, index=index)
