"""Selection and influence tables, and odds ratios."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from saomcore.analysis.estimates import (
    Estimates,
    checked_period,
    equation_of,
    finite_numbers,
    whole_if_possible,
)
from saomcore.analysis.situations import Situation, centred_values, tie_change, usual_friends
from saomcore.data import Data
from saomcore.errors import nearest, whole_number
from saomcore.estimate.fit import Fit
from saomcore.estimate.summary import format_number
from saomcore.model import SAOM
from saomcore.plan.parameters import Params
from saomcore.specification import Term

_FEW_VALUES, _MOST_VALUES, _MOST_FRIENDS = 10, 100, 200


@dataclass(frozen=True, eq=False, repr=False)
class EffectTable:
    """Several terms together, for each combination of two values.

    Attributes
    ----------
    cells : a row per combination, with `estimate`, `standard error`, `lower` and `upper`. The properties of
        those names have the same as a grid. Given parameters have no errors.
    terms : the labels of the terms that were added up
    """

    title: str
    cells: pd.DataFrame
    terms: tuple[str, ...]
    notes: tuple[str, ...]

    def __repr__(self) -> str:
        return "\n".join([self.title, self.estimate.to_string(float_format=format_number), *self.notes])

    @property
    def estimate(self) -> pd.DataFrame:
        return self.cells["estimate"].unstack()

    @property
    def standard_error(self) -> pd.DataFrame:
        return self.cells["standard error"].unstack()

    @property
    def lower(self) -> pd.DataFrame:
        return self.cells["lower"].unstack()

    @property
    def upper(self) -> pd.DataFrame:
        return self.cells["upper"].unstack()


def _grid(data: Data, name: str, values: Sequence[float] | None) -> np.ndarray:
    """Those given; or all that occur if they are few, else five from the 5th to the 95th percentile."""
    seen = data[name].values[~np.isnan(data[name].values)]
    if values is not None:
        grid = np.unique(finite_numbers(values, "values", _MOST_VALUES))
    elif name in data.ordinals:
        grid = np.arange(data.constants[name].minimum, data.constants[name].maximum + 1)
    elif len(grid := np.unique(seen)) > _FEW_VALUES:
        low, high = np.quantile(seen, [0.05, 0.95])
        low, high = (low, high) if low < high else (grid[0], grid[-1])
        grid = np.linspace(low, high, 5).round(2 - int(np.floor(np.log10(high - low))))
    return whole_if_possible(grid)


def _table(
    estimates: Estimates,
    title: str,
    terms: Sequence[Term],
    statistics: np.ndarray,
    index: pd.Index,
    level: float,
    notes: list[str],
) -> EffectTable:
    labels = [term.label for term in terms]
    cells = estimates.derived(lambda weights: statistics @ weights, labels, index, level)
    return EffectTable(title, cells, tuple(labels), tuple(notes))


def _evaluation(terms: Sequence[Term], period: int) -> tuple[list[Term], list[str]]:
    """The terms that count both ways, and notes on the others."""
    notes = [
        f"{term.text} counts in one direction only, and is left out."
        for term in terms
        if term.role != "evaluation"
    ]
    if any(factor.period for term in terms for factor in term.factors):
        notes.append(f"For period {period}.")
    return [term for term in terms if term.role == "evaluation"], notes


def _others(terms: Sequence[Term], own: str, at: Mapping[str, float] | None) -> list[str]:
    names = dict.fromkeys(f.argument for term in terms for f in term.factors if f.argument not in (None, own))
    return [f"{name} is held at {at[name] if at and name in at else 'its mean'}." for name in names]


def selection_table(
    source: Fit | SAOM,
    attribute: str,
    *,
    params: Params | None = None,
    values: Sequence[float] | None = None,
    mutual: bool = False,
    at: Mapping[str, float] | None = None,
    period: int = 1,
    level: float = 0.95,
) -> EffectTable:
    """What a tie is worth by ego's value (rows) and alter's (columns): all the terms that read an attribute.

    Differences within a row are log odds ratios between two alters.

    Parameters
    ----------
    source, params : a fit; or a model, and values for the terms that the table needs
    values : on the attribute's own scale
    mutual, at, period : matter only in interactions. Whether alter has a tie to ego; the value that both have
        on other attributes, by default the mean; and the period, for dummies. The two have no other ties.
    """
    estimates = Estimates.of(source, params)
    model, data = estimates.model, estimates.model.data
    period, held = checked_period(model, period), centred_values(data, at)
    network = [term for term in equation_of(model, None, "network").terms if not term.is_rate]
    read = [str(f.argument) for term in network for f in term.factors if f.argument in held]
    if attribute not in read:
        raise ValueError(f"No network effect reads {attribute!r}. Nearest: {nearest(attribute, read)}.")
    terms, notes = _evaluation(
        [t for t in network if any(f.argument == attribute for f in t.factors)], period
    )
    grid = _grid(data, attribute, values)
    index = pd.MultiIndex.from_product([grid, grid], names=["ego", "alter"])
    ego, alter = (
        {**held, attribute: index.get_level_values(side).to_numpy() - data.constants[attribute].mean}
        for side in index.names
    )
    changes = np.zeros((len(index), len(terms)))
    for k, term in enumerate(terms):
        changes[:, k], other_way = (
            tie_change(model, term, ego, alter, mutual=back, period=period) for back in (mutual, not mutual)
        )
        if not np.allclose(changes[:, k], other_way, atol=0):
            notes.append(f"{term.text} is for an alter who has {'a' if mutual else 'no'} tie to ego.")
    notes += _others(terms, attribute, at)
    return _table(
        estimates, f"Selection on {attribute}: the worth of a tie", terms, changes, index, level, notes
    )


def influence_table(
    source: Fit | SAOM,
    variable: str | None = None,
    *,
    params: Params | None = None,
    values: Sequence[float] | None = None,
    friends: int | None = None,
    at: Mapping[str, float] | None = None,
    period: int = 1,
    level: float = 0.95,
) -> EffectTable:
    """A behaviour's shape and influence terms together, by the friends' value (rows) and ego's (columns).

    For an ordinal behaviour it is the objective function: ego tends towards the highest cell in a row. For a
    continuous one it is the drift before its scale: ego tends towards where a row crosses zero.

    Parameters
    ----------
    source, params : a fit; or a model, and values for the terms that the table needs
    friends : how many mutual friends ego has, all with the same value; by default the mean outdegree
    at : the values of other attributes, by default their means
    """
    estimates = Estimates.of(source, params)
    model = estimates.model
    equation, period = equation_of(model, variable, "ordinal", "continuous"), checked_period(model, period)
    name = equation.variable
    terms, notes = _evaluation([term for term in equation.terms if not term.is_rate], period)
    friends = usual_friends(model) if friends is None else whole_number(friends, "friends", 1, _MOST_FRIENDS)
    situation = Situation.among_friends(model, friends, centred_values(model.data, at), period)
    grid, statistics = _grid(model.data, name, values), []
    for theirs in grid:
        situation.values[name][:] = theirs - model.data.constants[name].mean
        statistics += [situation.terms(terms, 0, own) for own in grid]
    index = pd.MultiIndex.from_product([grid, grid], names=["friends", "ego"])
    notes += [f"Ego has {friends} mutual friend{'s' * (friends > 1)}.", *_others(terms, name, at)]
    title = f"Influence on {name}: {'the drift' if equation.kind == 'continuous' else 'the worth of a value'}"
    return _table(estimates, title, terms, np.array(statistics), index, level, notes)


def odds_ratios(source: Fit | SAOM, *, params: Params | None = None, level: float = 0.95) -> pd.DataFrame:
    """exp(weight) with its interval, for the terms of the network and of ordinal behaviours.

    It is the ratio of the probabilities of two options that differ by 1 in this term's change and in nothing
    else. For a rate effect it is the ratio of two actors' rates. `ratio of` says which.
    """
    estimates = Estimates.of(source, params)
    terms = [
        term
        for equation in estimates.model.equations
        for term in equation.terms
        if equation.kind != "continuous" and term.label in estimates.params
    ]
    labels = [term.label for term in terms]
    index = pd.Index(labels, name="label")
    weights = estimates.derived(lambda weights: weights, labels, index, level)
    table = pd.DataFrame({"description": [term.description for term in terms]}, index)
    table["ratio of"] = ["rates" if term.is_rate else "odds" for term in terms]
    weights.loc[weights["standard error"] == 0, ["lower", "upper"]] = np.nan
    with np.errstate(over="ignore"):
        table[["ratio", "lower", "upper"]] = np.exp(weights[["estimate", "lower", "upper"]].to_numpy())
    return table
