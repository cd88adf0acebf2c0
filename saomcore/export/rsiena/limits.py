"""What RSiena 1.6.2 lacks of a model, and where it runs the model but not quite as we do."""

from collections.abc import Iterable, Iterator, Mapping

import numpy as np

from saomcore.data import STRUCTURAL_ZERO, Continuous, Data, Ordinal
from saomcore.data.constants import actor_constants
from saomcore.effects.behaviour import FEEDBACK
from saomcore.effects.declaration import TieEffect, names_read
from saomcore.export.rsiena.effects import own_factors
from saomcore.export.rsiena.variables import origin, used_variables
from saomcore.model import SAOM
from saomcore.specification import Term, kind_of

# The ordinal effects whose endowment or creation statistic is the same in RSiena.
_SAME_TURNOVER = {"creation": {"linear", "indeg", "outdeg", "effFrom", "period"}}
_SAME_TURNOVER["endowment"] = _SAME_TURNOVER["creation"] | {"quad", "avAlt", "totAlt", "totInAlt"}


def _term_fault(term: Term, data: Data, explained: set[str], periods: int) -> str | None:
    factors, kind = own_factors(term), kind_of(data, term.variable)
    effects = [factor for factor in factors if not factor.period]
    dated = len(effects) < len(factors)
    for factor in effects:
        live = factor.argument in explained
        if factor.effect.rsiena is None:
            return (
                f"RSiena has no {factor.effect.name} for {'an' if kind == 'ordinal' else 'a'} {kind} variable"
            )
        if live and factor.argument in data.continuous and (term.is_rate or kind == "ordinal"):
            what = "a rate" if term.is_rate else "an ordinal variable"
            return f"in RSiena {what} cannot depend on a continuous dependent variable"
        if term.is_rate and dated and (live or factor.argument is None):
            return "in RSiena only a covariate's effect on a rate can differ by period"
        if factor.effect is FEEDBACK and len(factors) > 1:
            return "in RSiena the feedback cannot be part of an interaction"
    if dated and periods == 1:
        return "RSiena has no dummy for the only period"
    if len(factors) > 3:
        return "RSiena's interactions have at most three factors, and a period's dummy is one"
    return None


def _clashing_parameters(terms: list[Term]) -> Iterator[str]:
    first: dict[object, tuple[float | None, Term]] = {}
    for term in terms:
        for factor in term.factors:
            p, other = first.setdefault((term.variable, term.role, factor.effect.name), (factor.p, term))
            if p != factor.p:
                name = factor.effect.name
                yield f"{term.label}: RSiena gives {name} one value of p, and {other.text} has another."


def _data_faults(model: SAOM) -> Iterator[str]:
    data, used = model.data, used_variables(model)
    continuous = [equation.variable for equation in model.equations if equation.kind == "continuous"]
    if data.n_waves < 2:
        yield "RSiena needs two waves or more."
    if len(continuous) > 1:
        yield f"RSiena has one continuous dependent variable, and this model has {len(continuous)}."
    if continuous and not data.networks:
        yield "RSiena needs a network in the data beside a continuous dependent variable."
    for name in continuous:
        if np.isfinite(data[name].bounds or np.inf).any():
            yield f"{name}: RSiena has no reflecting bounds."
    for name, network in data.networks.items():
        if name in used and data.n_waves > 1 and all(map(_is_symmetric, network.codes)):
            yield f"{name}: every tie is mutual, so RSiena would take the network for an undirected one."
    if data.presence is not None and not all(data.presence.intervals):
        nobody = data.actors[data.presence.intervals.index(())]
        yield f"RSiena needs a time of presence for every actor, and {nobody!r} has none."


def _is_symmetric(codes: np.ndarray) -> bool:
    return not ((codes != codes.T) & (codes >= 0) & (codes.T >= 0)).any()


def _grouped(reasons: Iterable[tuple[Term, str]]) -> list[str]:
    """Each reason once, after the labels of the terms that it is about."""
    labels: dict[str, dict[str, None]] = {}
    for term, reason in reasons:
        labels.setdefault(reason, {})[term.label] = None
    return [f"{', '.join(own)}: {reason}" for reason, own in labels.items()]


def rsiena_lacks(model: SAOM, *, conditional: bool = False) -> list[str]:
    """A sentence for each reason why RSiena 1.6.2 cannot run a model. Empty if it can."""
    explained = {equation.variable for equation in model.equations}
    terms = [term for equation in model.equations for term in equation.terms]
    faults = ((term, _term_fault(term, model.data, explained, model.n_periods)) for term in terms)
    lacks = _grouped((term, f"{fault}.") for term, fault in faults if fault)
    lacks += [*_clashing_parameters(terms), *_data_faults(model)]
    if conditional and model.data.presence is not None:
        lacks.append("RSiena has no conditional estimation with times of joining and leaving.")
    if conditional and explained & set(model.data.continuous):
        lacks.append("RSiena has no conditional estimation with a continuous dependent variable.")
    return lacks


def _constant_differences(model: SAOM, fixed: Mapping[str, float]) -> Iterator[str]:
    for equation in model.equations:
        name, variable = equation.variable, model.data[equation.variable]
        if not isinstance(variable, Ordinal | Continuous):
            continue
        ours, theirs = (
            model.data.constants[name],
            actor_constants(type(variable)(variable.values), model.data.n_waves),
        )
        if not np.isclose(ours.mean, theirs.mean):
            yield (
                f"{name}: RSiena centres it at its observed mean, {theirs.mean:.4g}, and cannot be given "
                f"{ours.mean:.4g}. Simpler terms, such as density and linear, shift to make up for that."
            )
        if isinstance(variable, Ordinal) and (ours.minimum, ours.maximum) != (theirs.minimum, theirs.maximum):
            yield (
                f"{name}: RSiena keeps it within the observed {theirs.minimum:g} to {theirs.maximum:g}, and "
                f"cannot be given the limits {ours.minimum:g} to {ours.maximum:g}."
            )
        elif not np.isclose(ours.range, theirs.range) and _reads_similarity(model, name):
            yield f"{name}: RSiena's similarity has the range {theirs.range:.4g}, not {ours.range:.4g}."
        if isinstance(variable, Continuous) and ours.mean and not origin(model, equation, fixed):
            yield (
                f"{name}: without a free intercept it cannot be centred beforehand, so RSiena's statistics "
                "for avAlt, maxAlt and minAlt differ from ours."
            )


def _reads_similarity(model: SAOM, name: str) -> bool:
    return any(
        factor.argument == name
        and isinstance(factor.effect, TieEffect)
        and "similarity_mean" in names_read(factor.effect.change)
        for equation in model.equations
        for term in equation.terms
        for factor in term.factors
    )


def _term_differences(term: Term, data: Data) -> Iterator[str]:
    for factor in term.factors:
        name, argument = factor.effect.name, factor.argument
        if name == "totSim":
            yield "RSiena's change in totSim also holds well-connected actors back from any step."
        if name == "reciAct" and factor.p == 2:
            yield "RSiena values adding and dropping the same tie differently."
        if term.variable in data.networks and term.is_rate and argument is None and name != "inRate":
            yield "RSiena's score reads the degree after the step; compare errors with findiff = TRUE."
        if (
            term.variable in data.ordinals
            and term.role != "evaluation"
            and name not in _SAME_TURNOVER[term.role]
        ):
            yield f"RSiena estimates it from another {term.role} statistic."


def differences(model: SAOM, *, conditional: bool, fixed: Mapping[str, float]) -> list[str]:
    """Why RSiena's estimates may differ from ours by more than Monte Carlo error."""
    data, explained = model.data, {equation.variable for equation in model.equations}
    notes = list(_constant_differences(model, fixed))
    terms = [term for equation in model.equations for term in equation.terms]
    notes += _grouped((term, note) for term in terms for note in _term_differences(term, data))
    if data.presence is not None:
        notes.append(
            "RSiena lets ties to absent actors form, and an absent actor's continuous behaviour move. "
            "Its statistics also count changes that were recorded for absent actors. "
            "Absence coded as structural zeros is treated alike by both."
        )
    factors = [factor for term in model.equations[0].terms for factor in term.factors]
    if explained <= set(data.continuous) and any(factor.effect.family == "influence" for factor in factors):
        notes.append("RSiena updates the alters' values only at micro-steps, and this model has none.")
    for name in explained & set(data.networks) if conditional else ():
        structural = data.filled(name) >= STRUCTURAL_ZERO
        if (structural[1:] > structural[:-1]).any():
            notes.append(
                "RSiena's conditional runs also count changes in ties that become structural, so they stop "
                "early. Compare unconditional fits."
            )
    return list(dict.fromkeys(notes))
