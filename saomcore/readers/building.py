"""The second stage: from tables and the choices about them to a study."""

from collections.abc import Iterable
from typing import Any

from ..data import Continuous, Covariate, Data, Ordinal, dummy_code
from ..data.base import Variable
from ..data.ids import listing
from .table import Table, piece_of
from .variables import actor_frame, make_dyadic, make_network, make_presence, naming, with_notes

_ACTOR_KINDS = {"ordinal": Ordinal, "continuous": Continuous, "covariate": Covariate}


def build_data(
    tables: Iterable[Table], *, actors: Iterable[Any] | None = None, presence_option: int = 1
) -> Data:
    """Make a study of the tables that are not ignored. Tables with the same name make one variable.

    `actors` is the roster of the network, for edge lists that leave some actors out.
    """
    groups = _groups(tables)
    networks = [name for name, group in groups.items() if group[0].role == "network"]
    if len(networks) > 1:
        raise ValueError(
            f"{listing(networks)} are all networks, but a study holds one. If they are its waves, give them "
            "one name and a wave each; otherwise make the others dyadic covariates, or ignore them."
        )
    n_waves = max((_last_wave(group) for group in groups.values() if _is_dependent(group)), default=1)
    variables: dict[str, Variable] = {}
    for name, group in groups.items():
        role = group[0].role
        if role == "network":
            made: dict[str, Any] = {name: make_network(_in_wave_order(group), actors)}
        elif role == "presence":
            made = {name: make_presence(group, None, presence_option)}
        elif role == "dyadic":
            continue
        else:
            frame = actor_frame(group, n_waves if _is_dependent(group) else None)
            with naming(group):
                made = (
                    dummy_code(frame, name)
                    if role == "categories"
                    else {name: _ACTOR_KINDS[str(role)](frame)}
                )
        if taken := [other for other in made if other != name and other in groups]:
            raise ValueError(f"Dummy-coding {name!r} makes {listing(taken)}, which exists. Rename one.")
        variables |= made
    data = Data(**variables)
    # A dyadic covariate that lists pairs takes its actors from the other variables.
    dyadic = {
        name: make_dyadic(
            _in_wave_order(group), data.actors if piece_of(group[0]).pairs is not None else None
        )
        for name, group in groups.items()
        if group[0].role == "dyadic"
    }
    return with_notes(
        data.replace(**dyadic) if dyadic else data, [t for group in groups.values() for t in group]
    )


def _groups(tables: Iterable[Table]) -> dict[str, list[Table]]:
    groups: dict[str, list[Table]] = {}
    for table in tables:
        if table.role != "ignore":
            piece_of(table)
            groups.setdefault(table.variable, []).append(table)
    for name, group in groups.items():
        if len(roles := dict.fromkeys(table.role for table in group)) > 1:
            raise ValueError(f"The tables named {name!r} have the roles {listing(roles)}. Rename some.")
    return groups


def _is_dependent(group: list[Table]) -> bool:
    return group[0].role in ("network", "ordinal", "continuous")


def _last_wave(group: list[Table]) -> int:
    if group[0].role == "network":
        return len(group)
    return max(max(table.waves) if table.waves else table.shape[1] for table in group)


def _in_wave_order(group: list[Table]) -> list[Table]:
    if all(table.wave is None for table in group):
        return group
    waves = [table.wave for table in group]
    if set(waves) != set(range(1, len(group) + 1)) and len(group) > 1:
        found = ", ".join(f"{table.file} is wave {table.wave}" for table in group)
        raise ValueError(f"{group[0].variable!r} needs one table for each wave from 1 on, but {found}.")
    return sorted(group, key=lambda table: table.wave or 0)
