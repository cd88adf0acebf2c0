"""How much each term moves the actors' choices, and how certain those choices are."""

import threading
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import entr, softmax

from saomcore.analysis.estimates import Estimates
from saomcore.analysis.masking import Report
from saomcore.errors import Cancelled
from saomcore.estimate.fit import Fit
from saomcore.estimate.summary import format_number
from saomcore.model import SAOM
from saomcore.plan.parameters import Params
from saomcore.primitives.graph import UNOBSERVED
from saomcore.process import Process


@dataclass(frozen=True, eq=False, repr=False)
class Importance:
    """At the start of each period. Actors who are absent or have no choice are left out.

    Attributes
    ----------
    table : by label and period, the mean share; a variable's shares add up to 1
    by_actor : the shares by period and actor, a column per label
    entropy : by variable and period, the degree of certainty: 0 for equal chances, 1 if one option is sure
    """

    table: pd.DataFrame
    by_actor: pd.DataFrame
    entropy: pd.DataFrame

    def __repr__(self) -> str:
        parts = {"Relative importance": self.table, "Degree of certainty": self.entropy}
        return "\n\n".join(
            f"{name}\n{part.to_string(float_format=format_number)}" for name, part in parts.items()
        )


def _shares_and_certainty(contributions: np.ndarray) -> tuple[np.ndarray, float]:
    """From (options, terms)."""
    utilities = contributions.sum(axis=1, keepdims=True)
    probabilities = softmax(utilities, axis=0)
    moved = np.abs(probabilities - softmax(utilities - contributions, axis=0)).sum(axis=0)
    return moved / (moved.sum() or np.nan), 1 - entr(probabilities).sum() / np.log(len(contributions))


def relative_importance(
    source: Fit | SAOM,
    *,
    params: Params | None = None,
    progress: Report | None = None,
    cancel: threading.Event | None = None,
) -> Importance:
    """Each term's share in the choices that actors make in the network and in ordinal behaviours.

    A term's importance for an actor is how far their choice probabilities move when its weight is set to 0.
    `source` is a fit, or a model with its weights as `params`. Nothing is simulated. Ties that are missing at
    either end of a period count as absent, and missing behaviour has its filled-in value.
    """
    estimates = Estimates.of(source, params)
    model, actors = estimates.model, estimates.model.data.n_actors
    labels = {
        equation.variable: [term.label for term in equation.terms if not term.is_rate]
        for equation in model.equations
        if equation.kind != "continuous"
    }
    if not labels:
        raise ValueError("Only networks and ordinal behaviours are chosen. See `explained_variance`.")
    columns = [label for own in labels.values() for label in own]
    values = dict.fromkeys(model.labels, 1.0) | dict(zip(columns, estimates.values(columns), strict=True))
    periods = pd.RangeIndex(1, model.n_periods + 1, name="period")
    shares = {name: np.full((len(periods), actors, len(own)), np.nan) for name, own in labels.items()}
    certainty = np.full((len(periods), actors, len(labels)), np.nan)
    for period, cells in enumerate(model.design.plan.waves.cells):
        start = model.start_state(period + 1)
        start = replace(start, ties=start.ties[cells[tuple(start.ties.T)] & UNOBSERVED == 0])
        process = Process(model, values, seed=0, period=period + 1, start=start)
        for actor in range(actors):
            if cancel is not None and cancel.is_set():
                raise Cancelled
            for k, name in enumerate(labels if start.present[actor] else ()):
                contributions = process.options(actor, name).contributions.to_numpy()
                if len(contributions) > 1:
                    shares[name][period, actor], certainty[period, actor, k] = _shares_and_certainty(
                        contributions
                    )
            if progress is not None:
                progress(period * actors + actor + 1, len(periods) * actors)
    index = pd.MultiIndex.from_product([periods, model.data.actors], names=["period", "actor"])
    by_actor = pd.DataFrame(np.dstack([*shares.values()]).reshape(len(index), len(columns)), index, columns)
    certain = pd.DataFrame(certainty.reshape(len(index), -1), index, list(labels))
    return Importance(
        by_actor.groupby("period").mean().T.rename_axis("label"),
        by_actor,
        certain.groupby("period").mean().T.rename_axis("variable"),
    )


def entropy(
    source: Fit | SAOM,
    *,
    params: Params | None = None,
    progress: Report | None = None,
    cancel: threading.Event | None = None,
) -> pd.DataFrame:
    """The entropy measure of explained variation, by variable and period.

    It is 1 less the entropy of an actor's choice over the largest that it could be, averaged over the actors.
    """
    return relative_importance(source, params=params, progress=progress, cancel=cancel).entropy
