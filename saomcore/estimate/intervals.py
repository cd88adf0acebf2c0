"""Confidence intervals from estimates and standard errors."""

from numbers import Real

import numpy as np
from scipy.special import ndtri


def checked_level(level: float) -> float:
    if not (isinstance(level, Real) and 0 < level < 1):
        raise ValueError(f"`level` must lie between 0 and 1, such as 0.95, not {level!r}.")
    return level


def normal_quantile(level: float) -> float:
    return float(ndtri(0.5 + checked_level(level) / 2))


def wald_interval(
    estimates: np.ndarray, errors: np.ndarray, level: float, positive: bool | np.ndarray
) -> dict[str, np.ndarray]:
    """The `lower` and `upper` ends. Those of `positive` quantities are formed on the log scale."""
    margin = normal_quantile(level) * errors
    with np.errstate(all="ignore"):
        ratio = np.exp(margin / estimates)
        return {
            "lower": np.where(positive, estimates / ratio, estimates - margin),
            "upper": np.where(positive, estimates * ratio, estimates + margin),
        }
