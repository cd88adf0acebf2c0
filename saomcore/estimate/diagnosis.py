"""Why a search cannot succeed, in words that name the parameter and the remedy."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from saomcore.estimate.algebra import collinear
from saomcore.estimate.progress import Progress
from saomcore.estimate.space import Space

_LARGEST_RATE = 150.0


class Stuck(Exception):
    """The search has given up."""


def _listed(labels: Sequence[str], chosen: np.ndarray) -> str:
    return ", ".join(map(repr, compress(labels, chosen)))


def refuse_runaway_rates(space: Space, last: Progress) -> None:
    rates = np.array([parameter.kind == "rate" for parameter in space.parameters], bool)
    if (runaway := rates & (last.params.to_numpy()[space.free] > _LARGEST_RATE)).any():
        raise Stuck(
            f"{_listed(space.labels, runaway)} keeps growing: the waves differ more than this model can "
            "make them. Fix that rate at a high value, or change the model."
        )


def refuse_bounds(space: Space, deviations: np.ndarray, targets: np.ndarray) -> None:
    """Most runs hit a target exactly and none passes it. The t-ratio would shrink as the weight diverges."""
    tolerance = 1e-9 * np.abs(targets) + 1e-12
    below, above = (deviations < -tolerance).sum(axis=0), (deviations > tolerance).sum(axis=0)
    if (bound := (np.minimum(below, above) == 0) & (below + above < 0.3 * len(deviations))).any():
        raise Stuck(
            f"The observed statistic of {_listed(space.labels, bound)} is as extreme as it can be, so no "
            "finite value reproduces it. Leave the effect out, or fix its value."
        )


def refuse_collinear(space: Space, covariance: np.ndarray) -> None:
    involved = collinear(covariance)
    names = _listed(space.labels, involved)
    if involved.sum() > 1:
        raise Stuck(f"{names} are collinear: these data cannot tell them apart. Leave one out.")
    if involved.any():
        raise Stuck(f"{names} never varies in these data, so it cannot be estimated. Leave it out.")


def refuse_vague(space: Space, vague: np.ndarray, runs: int) -> None:
    if vague.any():
        raise Stuck(
            f"The statistics hardly depend on {_listed(space.labels, vague)}: {runs:,} runs gave no stable "
            "standard error. These data say too little about it; fix its value or simplify the model."
        )


def unsettled(last: Progress) -> Stuck:
    worst = last.t_ratios.abs().fillna(np.inf).idxmax()
    return Stuck(
        f"The estimates did not settle in {last.runs:,} runs. {worst!r} is furthest from its target "
        f"(t-ratio {last.t_ratios[worst]:.2f}, at {last.params[worst]:.3g}). Simplify the model, or start "
        "from a simpler model's estimates."
    )
