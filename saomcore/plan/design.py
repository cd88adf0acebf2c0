"""A model, complete: its equations, parameters and restrictions, and the engine's plan for it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from saomcore.data import Data
from saomcore.data.codes import is_tie
from saomcore.effects.behaviour import LINEAR
from saomcore.effects.closure import DENSITY
from saomcore.engine.layout import CONTINUOUS, Model, Plan, Start, Waves
from saomcore.errors import with_hint
from saomcore.plan import terms, waves
from saomcore.plan.parameters import Parameter, Params, checked_values, list_parameters
from saomcore.plan.terms import Arrangement
from saomcore.specification import Equation, specify


@dataclass(frozen=True)
class Design:
    data: Data
    periods: int
    equations: tuple[Equation, ...]
    parameters: tuple[Parameter, ...]
    left_out: tuple[str, ...]  # the labels of terms that a restriction makes unidentified
    notes: tuple[str, ...]
    order: Arrangement
    plan: Plan

    @property
    def labels(self) -> list[str]:
        return [parameter.label for parameter in self.parameters]

    def theta(self, params: Params) -> np.ndarray:
        """All parameters in the engine's order."""
        values = checked_values(self.parameters, params, ignore=self.left_out)
        if missing := [label for label in self.labels if label not in values]:
            raise ValueError(f"No value was given for {', '.join(map(repr, missing))}.")
        return np.array([values[label] for label in self.labels])


def _check_outdegrees(data: Data, limit: int) -> None:
    for name in data.networks:
        for wave, codes in enumerate(data.tie_codes(name), 1):
            outdegrees = is_tie(codes).sum(axis=1)
            if outdegrees.max() > limit:
                raise with_hint(
                    f"Actor {data.actors[outdegrees.argmax()]!r} has {outdegrees.max()} ties in {name!r} "
                    f"at wave {wave}, but the most ties an actor could name is set to {limit}. "
                    "Raise that limit or leave it out.",
                    "the model's `max_outdegree`",
                )


def _directions(data: Data, equation: Equation, observed: Waves) -> np.ndarray:
    """By period: 1 if the variable only rises, -1 if it only falls, else 0."""
    directions = np.zeros(len(observed.cells), np.int64)
    for period in range(data.n_waves - 1 if equation.kind != "continuous" else 0):
        changes = waves.observed_changes(data, equation.variable, period, observed.cells[period])
        directions[period] = int((changes > 0).any()) - int((changes < 0).any())
    return directions


def _restricted(equation: Equation, directions: np.ndarray) -> tuple[Equation, list[str]]:
    words = (
        ("is only added to", "only loses ties")
        if equation.kind == "network"
        else ("only rises", "only falls")
    )
    notes = [
        f"{equation.variable} {words[int(direction < 0)]} in period {period}, so no step may go the other "
        "way."
        for period, direction in enumerate(directions, 1)
        if direction
    ]
    if abs(directions.sum()) < len(directions):
        return equation, notes
    kept = tuple(term for term in equation.terms if not (term.is_plain(DENSITY) or term.is_plain(LINEAR)))
    lost = [term.label for term in equation.terms if term not in kept]
    notes += [f"{label} cannot then be told from the rate, and is left out." for label in lost]
    return replace(equation, terms=kept), notes


def make_design(
    formulas: Iterable[str],
    data: Data,
    *,
    periods: int,
    max_outdegree: int | None,
    restrict: bool,
    ticks: int,
) -> Design:
    given = specify(formulas, data, periods)
    if max_outdegree is not None:
        _check_outdegrees(data, max_outdegree)
    observed = waves.describe_waves(data, terms.arrange(given, data), periods)
    directions = {
        equation.variable: _directions(data, equation, observed) if restrict else np.zeros(periods, np.int64)
        for equation in given
    }
    restricted = [_restricted(equation, directions[equation.variable]) for equation in given]
    equations = tuple(equation for equation, _ in restricted)
    parameters = tuple(list_parameters(equations, periods))
    order = terms.arrange(equations, data)

    stepping = terms.reading(order, data, measuring=False)
    variables = terms.variable_records(order, data, parameters, stepping.alter_rows)
    values = np.array([waves.attribute_values(data, order, period) for period in range(periods)])
    continuous = variables["kind"] == CONTINUOUS
    classes = np.unique(values[0, stepping.alter_rows], axis=1).shape[1] if stepping.alter_rows.size else 1
    distinct = order.dyadic or variables["read_of_alters"][continuous].any() or classes > data.n_actors / 2
    model = Model(
        variables,
        terms.term_records(order, data, parameters),
        stepping,
        terms.reading(order, data, measuring=True),
        *waves.dyadic_arrays(data, order.dyadic, periods),
        discrete=int((~continuous).sum()),
        max_outdegree=max_outdegree or data.n_actors,
        ticks=ticks,
        distinct=int(bool(distinct)),
    )
    start = Start(
        observed.ties,
        values,
        np.array([waves.present_at(data, period) for period in range(periods)], np.uint8),
        np.zeros((len(equations), data.n_actors), np.uint8),
        *waves.list_moves(data, periods),
        direction=np.column_stack([directions[equation.variable] for equation in order.equations]),
    )
    labels = {parameter.label for parameter in parameters}
    left_out = tuple(term.label for equation in given for term in equation.terms if term.label not in labels)
    notes = tuple(note for _, own in restricted for note in own)
    return Design(data, periods, equations, parameters, left_out, notes, order, Plan(model, start, observed))
