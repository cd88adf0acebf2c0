"""Wald tests of linear hypotheses, which are parsed and never evaluated."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import chdtrc, ndtr

from saomcore.analysis.estimates import converged
from saomcore.analysis.extending import as_list, names_of_parameters
from saomcore.errors import nearest
from saomcore.estimate.algebra import standardised
from saomcore.estimate.fit import Fit
from saomcore.estimate.summary import format_number, format_p
from saomcore.model import SAOM

_NUMBER = r"(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,2})?"
_DEPENDENT = 1e-9


@dataclass(frozen=True, eq=False, repr=False)
class ChiSquareTest:
    """A joint test, and in `table` each of its parts alone."""

    name: str
    statistic: float
    df: int
    table: pd.DataFrame

    @property
    def p(self) -> float:
        return float(chdtrc(self.df, self.statistic))

    def __repr__(self) -> str:
        p = format_p(self.p)
        head = f"{self.name}: χ² = {self.statistic:.2f}, df = {self.df}, p {'= ' * (p[:1] != '<')}{p}"
        return f"{head}\n{self.table.to_string(float_format=format_number)}"


def chi_square(deviations: np.ndarray, covariance: np.ndarray) -> tuple[float, int]:
    """The quadratic form and its degrees of freedom, which parts that repeat others do not add to."""
    correlations, spread = standardised(covariance)
    sizes, directions = np.linalg.eigh(correlations)
    kept = sizes > _DEPENDENT
    return float((((deviations / spread) @ directions[:, kept]) ** 2 / sizes[kept]).sum()), int(kept.sum())


def two_sided(z: np.ndarray) -> np.ndarray:
    return 2 * ndtr(-np.abs(z))


def _parse(hypothesis: str, model: SAOM) -> tuple[np.ndarray, float]:
    """The multipliers of the parameters, and the value that their sum is said to have."""
    names = names_of_parameters(model)
    ordered = sorted(names, key=len, reverse=True)
    spelt = "|".join("(" + r"\s*".join(map(re.escape, "".join(name.split()))) + ")" for name in ordered)
    summand = re.compile(
        rf"([-+]?)\s*(?:({_NUMBER})\s*(?:\*(?!\s*(?:[-+=]|$)))?)??\s*(?:{spelt})?\s*(?=[-+=]|$)"
    )
    text = " ".join(hypothesis.replace("−", "-").split())
    row, value, side, position, opening = np.zeros(len(model.labels)), 0.0, 1, 0, True
    while opening or position < len(text):
        match = summand.match(text, position)
        if not match or not any(match.groups()[1:]) or not (opening or match[1]):
            rest = re.split(r" [-+] |=", text[position:].lstrip("+- "))[0].strip()
            raise ValueError(
                f"Cannot read {rest[:80]!r} in the hypothesis {hypothesis[:200]!r}. Write sums of labels, "
                f"as in '2 * a - b = 0.5'. The nearest labels: {nearest(rest, names)}."
            )
        multiplier = side * float(match[1] + (match[2] or "1"))
        if name := next((name for name, hit in zip(ordered, match.groups()[2:], strict=True) if hit), None):
            row[model.labels.index(names[name])] += multiplier
        else:
            value -= multiplier
        position, opening = match.end(), False
        if side == 1 and (equals := re.match(r"==? ?", text[position:])):
            side, position, opening = -1, position + equals.end(), True
    if not row.any():
        raise ValueError(f"The hypothesis {hypothesis[:200]!r} says nothing about a parameter.")
    return row, value


def wald_test(fit: Fit, hypotheses: str | Iterable[str]) -> ChiSquareTest:
    """Test that linear hypotheses about the estimates all hold.

    A label alone says that the parameter is 0. Others are written as in "egoX(sex) = altX(sex)" or
    "friendship: recip + 2 * friendship: density = -1". The variable may be left out where it is clear.
    The table's `estimate` is the left side less the right.
    """
    model, texts = converged(fit).model, as_list(hypotheses, "hypotheses")
    rows, values = map(np.array, zip(*(_parse(text, model) for text in texts), strict=True))
    for row, value in zip(rows, values, strict=True):
        used = [model.parameters[k] for k in np.flatnonzero(row)]
        if fixed := [parameter.label for parameter in used if parameter.label in fit.fixed]:
            raise ValueError(f"{fixed[0]!r} was fixed, so it has no standard error. Use `score_test`.")
        if len(used) == 1 and used[0].term is None and value == 0:
            raise ValueError(f"{used[0].label!r} cannot be 0 if anything changed, so that is not tested.")
    differences, covariance = (
        rows @ fit.params.to_numpy() - values,
        rows @ fit.cov_params().to_numpy() @ rows.T,
    )
    statistic, df = chi_square(differences, covariance)
    if df < len(texts):
        raise ValueError("One of the hypotheses follows from the others or contradicts them. Leave it out.")
    errors = np.sqrt(np.diag(covariance))
    z = differences / errors
    columns = {"estimate": differences, "standard error": errors, "z": z, "p": two_sided(z)}
    return ChiSquareTest(
        "Wald test", statistic, df, pd.DataFrame(columns, pd.Index(texts, name="hypothesis"))
    )
