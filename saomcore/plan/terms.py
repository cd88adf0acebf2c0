"""The specification as arrays of variables, terms and factors."""

import zlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from saomcore.data import Continuous, Data, Ordinal
from saomcore.effects import ActorEffect, TieEffect, effects_for
from saomcore.effects.behaviour import FEEDBACK
from saomcore.effects.declaration import names_read
from saomcore.engine import dispatch
from saomcore.engine import layout as rows
from saomcore.engine.layout import FIRST_ATTRIBUTE, FIRST_VALUE, NONE, Reading
from saomcore.plan.parameters import Parameter
from saomcore.primitives.lanes import WIDTH
from saomcore.specification import Equation, Factor, Term

_KINDS = {"network": rows.NETWORK, "ordinal": rows.ORDINAL, "continuous": rows.CONTINUOUS}
_ROLES = {"evaluation": rows.EVALUATION, "endowment": rows.ENDOWMENT, "creation": rows.CREATION}
_DEGREE_ROWS = {
    "alter_out": rows.OUTDEGREE,
    "alter_in": rows.INDEGREE,
    "alter_start_out": rows.START_OUTDEGREE,
}
_NEEDS = {
    "two_paths": 1 << rows.TWO_PATHS,
    "back_paths": 1 << rows.BACK_PATHS,
    "shared_out": 1 << rows.SHARED_OUT,
    "shared_in": 1 << rows.SHARED_IN,
    "mutual_shared_out": 1 << rows.MUTUAL_SHARED_OUT,
    "mutual_paths": 1 << rows.MUTUAL_PATHS,
    "newly_closed": 1 << rows.NEWLY_CLOSED | 1 << rows.TWO_PATHS,
    "already_reached": 1 << rows.ALREADY_REACHED | 1 << rows.TWO_PATHS,
    "friends_in": rows.FRIENDS_INDEGREES,
    "friends_root_in": rows.FRIENDS_INDEGREES,
    **{name: rows.ALTER_DEGREE << row for name, row in _DEGREE_ROWS.items()},
}
# The order of a variable's terms.
_FAR, _NEAR, _FEEDBACK, _RATE = range(4)
# Segments of a period for the score of the noise's size. A reflection depends on finer detail of the noise.
_SEGMENTS, _SEGMENTS_WITH_BOUNDS = 4, 25


@dataclass(frozen=True)
class Arrangement:
    """The order in which the engine holds things."""

    equations: tuple[Equation, ...]
    terms: tuple[Term, ...]
    attributes: tuple[str | int, ...]  # dependent behaviours, what else terms read, and period dummies
    dyadic: tuple[str, ...]

    @property
    def behaviours(self) -> list[str]:
        return [equation.variable for equation in self.equations if equation.kind != "network"]

    @property
    def value_rows(self) -> int:
        return FIRST_ATTRIBUTE + len(self.attributes)

    def row(self, name: str | int | None) -> int:
        """A variable's row among the values; a dyadic covariate's comes after all of those."""
        return 0 if name is None else FIRST_ATTRIBUTE + (*self.attributes, *self.dyadic).index(name)

    def table_row(self, term: Term) -> int:
        return FIRST_VALUE + self.value_rows + len(self.dyadic) + self.terms.index(term)


def _stage(term: Term) -> int:
    on_ties = [factor.effect for factor in term.factors if isinstance(factor.effect, TieEffect)]
    if term.is_rate:
        return _RATE
    if any(_reads_alter(effect) for effect in on_ties) and not any(effect.local for effect in on_ties):
        return _FAR
    return _FEEDBACK if term.is_plain(FEEDBACK) else _NEAR


def _far_columns(term: Term) -> int:
    """For how many far classes a term is evaluated: all, one block if it is the same for all, or none."""
    if _stage(term) == _FAR:
        return np.iinfo(np.uint16).max
    local = any(isinstance(factor.effect, TieEffect) and factor.effect.local for factor in term.factors)
    return 0 if local else WIDTH


def _reads_alter(effect: TieEffect) -> bool:
    return not names_read(effect.change).isdisjoint({"alter_value", *_DEGREE_ROWS})


def arrange(equations: Iterable[Equation], data: Data) -> Arrangement:
    ordered = tuple(sorted(equations, key=lambda equation: _KINDS[equation.kind]))
    terms = tuple(term for equation in ordered for term in sorted(equation.terms, key=_stage))
    read = [factor.period or factor.argument for term in terms for factor in term.factors]
    used = dict.fromkeys([*(e.variable for e in ordered if e.kind != "network"), *read])
    dyadic = tuple(name for name in data.dyadic_covariates if name in used)
    attributes = tuple(name for name in used if name is not None and name not in dyadic)
    return Arrangement(ordered, terms, attributes, dyadic)


def records(dtype: np.dtype, entries: Sequence[dict[str, Any]]) -> np.ndarray:
    """A record array; fields that an entry leaves out are 0."""
    return np.array([tuple(entry.get(name, 0) for name in dtype.names or ()) for entry in entries], dtype)


def _tie_rule(effect: TieEffect, term: Term, measuring: bool) -> Callable[..., Any] | None:
    if not measuring:
        return effect.change
    return None if effect.walk else effect.statistic_rule(turnover=term.role != "evaluation")


def _factor(factor: Factor, term: Term, order: Arrangement, data: Data, measuring: bool) -> dict[str, Any]:
    effect, other = factor.effect, order.row(factor.period or factor.argument)
    if term.is_rate and factor.period:
        # A rate is an actor's, so it takes the dummy that is a rule on actors, not the one on ties.
        effect = effects_for("ordinal")[effect.name]
    entry: dict[str, Any] = {"p": factor.p or 0, "walk": NONE}
    if isinstance(effect, TieEffect):
        constants, rule = data.constants[factor.argument or term.variable], _tie_rule(effect, term, measuring)
        if rule is None:
            entry["walk"] = dispatch.WALK_RULES[effect.walk]  # type: ignore[index]
        else:
            entry["rule"] = (dispatch.TERM_RULES if measuring else dispatch.CHANGE_RULES)[rule]
        entry.update(other_row=other * (other < order.value_rows), table_row=FIRST_VALUE + other)
        entry["balance_mean"] = data.constants[term.variable].balance_mean
    else:
        assert isinstance(effect, ActorEffect)
        constants = data.constants[term.variable]
        own = order.row(term.variable if term.variable in order.attributes else None)
        if measuring:
            version = rows.IN_BOTH_WAVES if effect.other_in_both_waves else rows.AT_START
            other += order.value_rows * (rows.IMPUTED if term.is_rate else version)
            own += order.value_rows * (rows.AT_START if effect.own_at_start else rows.AT_END)
        entry.update(rule=dispatch.ACTOR_RULES[effect.rule], own_row=own, other_row=other)
        entry["reads_level"] = effect.reads_level
        # In an interaction the feedback is centred, so that the scale's origin affects only the intercept.
        if term.is_plain(FEEDBACK):
            entry["origin"] = constants.mean
        elif term.is_rate and factor.argument is not None and isinstance(data[factor.argument], Ordinal):
            entry["origin"] = data.constants[factor.argument].mean
    return entry | {"range": constants.range, "similarity_mean": constants.similarity_mean}


def reading(order: Arrangement, data: Data, *, measuring: bool) -> Reading:
    entries, needs, alter_rows = [], 0, set()
    for term in order.terms:
        # In the table for statistics the plain gate is 1 throughout.
        source, target = rows.GATE + (0 if measuring else _ROLES[term.role]), order.table_row(term)
        for factor in term.factors:
            place = {"source": source, "target": target, "far_columns": _far_columns(term)}
            entries.append(_factor(factor, term, order, data, measuring) | place)
            source = target
            if isinstance(factor.effect, TieEffect) and (rule := _tie_rule(factor.effect, term, measuring)):
                names = names_read(rule)
                for name in names:
                    needs |= _NEEDS.get(name, 0)
                alter_rows |= {row for name, row in _DEGREE_ROWS.items() if name in names}
                if "alter_value" in names and factor.argument not in order.dyadic:
                    alter_rows.add(order.row(factor.argument))
    return Reading(records(rows.FACTOR, entries), needs, np.array(sorted(alter_rows), np.uint16))


def term_records(order: Arrangement, data: Data, parameters: Sequence[Parameter]) -> np.ndarray:
    position = {parameter.term: index for index, parameter in enumerate(parameters)}
    entries, first_factor = [], 0
    for term in order.terms:
        effects = [factor.effect for factor in term.factors]
        on_ties = [effect for effect in effects if isinstance(effect, TieEffect)]
        # A product of two end values is centred in both, or the estimates would depend on the scale's origin.
        quadratic = any(
            e.family == "influence" and isinstance(e, ActorEffect) and not e.own_at_start for e in effects
        )
        raw = isinstance(data[term.variable], Continuous) and not quadratic
        entries.append(
            {
                "parameter": position[term],
                "role": _ROLES[term.role],
                "first_factor": first_factor,
                "end_factor": first_factor + len(effects),
                "table_row": order.table_row(term),
                "per_actor": any(effect.per_actor for effect in on_ties),
                "ego_origin": data.constants[term.variable].mean if raw else 0.0,
            }
        )
        first_factor += len(effects)
    return records(rows.TERM, entries)


def variable_records(
    order: Arrangement, data: Data, parameters: Sequence[Parameter], alter_rows: np.ndarray
) -> np.ndarray:
    entries, first_term = [], 0
    for equation in order.equations:
        name, stages = equation.variable, [_stage(term) for term in equation.terms]
        own = {index: parameter for index, parameter in enumerate(parameters) if parameter.variable == name}
        feedback = [
            index for index, parameter in own.items() if parameter.term and parameter.term.is_plain(FEEDBACK)
        ]
        entry: dict[str, Any] = {
            "kind": _KINDS[equation.kind],
            # By name, so that a variable meets the same random numbers whatever else is in the model.
            "stream": zlib.crc32(name.encode()),
            "first_term": first_term,
            "end_far": first_term + stages.count(_FAR),
            "end_drivers": first_term + stages.count(_FAR) + stages.count(_NEAR),
            "end_objective": first_term + len(stages) - stages.count(_RATE),
            "end_rates": first_term + len(stages),
            "end_tie_factors": sum(len(term.factors) for term in equation.terms if not term.is_rate),
            "first_basic": min(own),
            "wiener": min(own) if equation.wiener else NONE,
            "feedback": feedback[0] if feedback else NONE,
        }
        if equation.kind != "network":
            constants, row = data.constants[name], order.row(name)
            low, high = constants.minimum, constants.maximum
            if equation.kind == "continuous":
                low, high = data[name].bounds or (-np.inf, np.inf)
                entry["segments"] = _SEGMENTS_WITH_BOUNDS if data[name].bounds else _SEGMENTS
            entry.update(row=row, mean=constants.mean, low=low - constants.mean, high=high - constants.mean)
            entry["read_of_alters"] = row in alter_rows
        entries.append(entry)
        first_term += len(stages)
    return records(rows.VARIABLE, entries)
