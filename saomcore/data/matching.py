"""Putting the variables of a study in one order of actors, and checking their waves."""

from collections.abc import Mapping

import numpy as np

from ..errors import with_hint
from .attributes import ActorVariable, Continuous, Covariate, Ordinal
from .base import Variable
from .dyadic import DyadicCovariate
from .ids import Ids, listing, mismatch, numbered, positions
from .network import Network
from .presence import Presence


def match_actors(variables: Mapping[str, Variable]) -> tuple[Ids, dict[str, Variable], list[str]]:
    """The actors, the variables in their order, and notes on what was assumed."""
    source, actors, notes = _roster(variables)
    labelled = any(variable.actors is not None for variable in variables.values())
    matched = {}
    for name, variable in variables.items():
        if variable.actors is None and variable.n_actors != len(actors):
            raise ValueError(
                f"{name!r} has {variable.n_actors} actors, but {source!r} has {len(actors)}. "
                "Every variable needs a row for each actor."
            )
        if variable.actors in (None, actors):
            variable = variable._with(actors=actors if labelled else None)
        elif _is_open(variable):
            place = {actor: at for at, actor in enumerate(variable.actors or ())}
            if not place.keys() <= set(actors):
                raise mismatch(actors, variable.actors or (), repr(source), repr(name))
            if added := [actor for actor in actors if actor not in place]:
                notes.append(f"{name}: no wave mentions {listing(added)}; they are kept, without ties.")
            variable = variable._take_actors(np.array([place.get(actor, -1) for actor in actors]), actors)
        else:
            rows = positions(actors, variable.actors or (), repr(source), repr(name))
            variable = variable._take_actors(rows, actors)
        if isinstance(variable, Network):
            variable = variable._with(_open_roster=False, _ordered=True)
        matched[name] = variable
    return actors, matched, notes


def _is_open(variable: Variable) -> bool:
    return isinstance(variable, Network) and variable._open_roster


def _roster(variables: Mapping[str, Variable]) -> tuple[str, Ids, list[str]]:
    """The variable that fixes the actors, their ids in order, and notes."""
    names = sorted(variables, key=lambda name: not isinstance(variables[name], Network))
    ids = {name: own for name in names if (own := variables[name].actors) is not None}
    bare = [name for name in names if name not in ids]
    if not ids:
        return bare[0], numbered(variables[bare[0]].n_actors), []
    source = next(iter(ids))
    lead = variables[source]
    ordered = not isinstance(lead, Network) or lead._ordered
    if _is_open(lead) and len(ids) > 1:
        other = list(ids)[1]
        if not ordered or len(ids[other]) != len(ids[source]):
            source, ordered = other, True
    actors = ids[source]
    if not bare:
        return source, actors, _skipped_numbers(source, actors) if _is_open(variables[source]) else []
    size = variables[bare[0]].n_actors
    by_position = f"{listing(bare)} came without actor ids; the rows were taken to be"
    if not isinstance(variables[source], Network) or _is_open(variables[source]):
        first = int("0" not in actors)
        counted = numbered(size, first)
        if set(actors) == set(counted) or (_is_open(variables[source]) and set(actors) < set(counted)):
            same = actors == counted
            return bare[0], counted, [] if same else [f"{by_position} actors {first} to {counted[-1]}."]
    others = [name for name, own in ids.items() if own != actors and not _is_open(variables[name])]
    if not ordered or (others and not isinstance(variables[source], Network)):
        raise with_hint(
            f"{listing(bare)} came without actor ids, and {listing([source, *others])} did not fix one order "
            "of actors, so the rows cannot be matched. Give every variable ids.",
            "or pass `actors`",
        )
    return source, actors, [f"{by_position} in the order of {source!r}."] if others else []


def _skipped_numbers(name: str, actors: Ids) -> list[str]:
    """Ids that count up with a few gaps suggest isolates that no list names."""
    if not all(actor.isdecimal() for actor in actors) or (last := max(map(int, actors))) > 2 * len(actors):
        return []
    skipped = sorted(set(range(1, last)) - set(map(int, actors)))
    advice = "If they are actors without ties, add a variable that lists everyone."
    return [f"{name}: no wave mentions {listing(skipped)}. {advice}"] if skipped else []


def count_waves(variables: Mapping[str, Variable]) -> int:
    """The number of waves, with which every variable must agree."""
    waves = {
        name: variable.n_waves if isinstance(variable, Network) else variable.values.shape[1]
        for name, variable in variables.items()
        if isinstance(variable, Network | Ordinal | Continuous)
    }
    if len(set(waves.values())) > 1:
        found = ", ".join(f"{name!r} has {count}" for name, count in waves.items())
        raise ValueError(
            f"The variables differ in their number of waves: {found}. "
            "Give a behaviour a column of missing values for a wave at which it was not measured."
        )
    n_waves = next(iter(waves.values()))
    for name, variable in variables.items():
        if isinstance(variable, Covariate | DyadicCovariate):
            columns = variable.values.shape[1 if isinstance(variable, Covariate) else 0]
            if n_waves > 1 and columns not in (1, n_waves - 1, n_waves):
                raise ValueError(
                    f"{name!r} has {columns} sets of values, but with {n_waves} waves a covariate needs one, "
                    f"one per period ({n_waves - 1}) or one per wave ({n_waves})."
                )
        elif isinstance(variable, Presence):
            latest = max((own[-1][1] for own in variable.intervals if own), default=1)
            if 1 < n_waves < latest:
                raise ValueError(f"{name!r} runs to time {latest:g}, but the last wave is {n_waves}.")
        elif isinstance(variable, ActorVariable) and np.isnan(variable.values).all():
            raise ValueError(f"{name!r} has no observed value, so it cannot be a dependent variable.")
    return n_waves
