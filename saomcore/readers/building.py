"""The second stage: from tables and the choices about them to a study."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from ..data import Continuous, Covariate, Data, Ordinal, dummy_code
from ..data.base import Variable
from ..data.ids import Ids, as_ids, listing
from .answers import Register
from .codes import refuse_doubtful
from .spelling import respelt
from .table import Table, piece_of
from .variables import actor_frame, make_dyadic, make_network, make_presence, naming, with_notes

_ACTOR_KINDS = {"ordinal": Ordinal, "continuous": Continuous, "covariate": Covariate}


def build_data(
    tables: Iterable[Table],
    *,
    actors: Iterable[Any] | None = None,
    without_row: str | None = None,
    spellings: Mapping[str, str] | None = None,
    presence_option: int = 1,
) -> Data:
    """Make a study of the tables that are not ignored. Tables with the same name make one variable.

    Parameters
    ----------
    actors : list, optional
        The roster of the network, for edge lists that leave some actors out.
    without_row : "unobserved" or "no_ties", optional
        What it means that an actor has no row in a wave's list of ties. By default they are absent or gave
        no answer in nominations, and name nobody in an edge list.
    spellings : dict, optional
        For a misspelt name the right one; for a name that only looks misspelt, the name itself. Until each
        such name is here, `DoubtfulNames` is raised.
    """
    roster = None if actors is None else as_ids(actors)
    used, notes = respelt([table for table in tables if table.role != "ignore"], roster, spellings)
    groups = _groups(used)
    networks = [name for name, group in groups.items() if group[0].role == "network"]
    if len(networks) > 1:
        raise ValueError(
            f"{listing(networks)} are all networks, but a study holds one. If they are its waves, give them "
            "one name and a wave each; otherwise make the others dyadic covariates, or ignore them."
        )
    for table in used:
        refuse_doubtful(table)
    n_waves = max((_last_wave(group) for group in groups.values() if _is_dependent(group)), default=1)
    frames = {
        name: actor_frame(group, n_waves if _is_dependent(group) else None)
        for name, group in groups.items()
        if group[0].layout == "attributes" and group[0].role != "presence"
    }
    register = _register(groups, frames)
    built = {
        name: make_network(_in_wave_order(groups[name]), roster, register, without_row) for name in networks
    }
    everyone = next((network.actors for network in built.values()), None) or register.ids
    variables: dict[str, Variable] = {}
    for name, group in groups.items():
        if name in built:
            variables[name] = built[name]
        elif name in frames:
            lacking = _lacking(frames[name], everyone) if group[0].actors else []
            notes += [f"{name}: {listing(lacking)} have no row, so their values are missing."] * bool(lacking)
            made = _actor_variables(group, frames[name].reindex(list(everyone)) if lacking else frames[name])
            if taken := [other for other in made if other != name and other in groups]:
                raise ValueError(f"Dummy-coding {name!r} makes {listing(taken)}, which exists. Rename one.")
            variables |= made
        elif group[0].role == "presence":
            variables[name] = make_presence(group, None, presence_option)
    data = Data(**variables)
    # A dyadic covariate that lists pairs takes its actors from the other variables.
    dyadic = {
        name: make_dyadic(
            _in_wave_order(group), data.actors if piece_of(group[0]).pairs is not None else None
        )
        for name, group in groups.items()
        if group[0].role == "dyadic"
    }
    return with_notes(data.replace(**dyadic) if dyadic else data, used, notes)


def _actor_variables(group: list[Table], frame: pd.DataFrame) -> Mapping[str, Variable]:
    name, role = group[0].variable, str(group[0].role)
    with naming(group):
        return dummy_code(frame, name) if role == "categories" else {name: _ACTOR_KINDS[role](frame)}


def _register(groups: Mapping[str, list[Table]], frames: Mapping[str, pd.DataFrame]) -> Register:
    labelled = {name: frame for name, frame in frames.items() if groups[name][0].actors}
    rest = [group[0] for name, group in groups.items() if name not in labelled and group[0].role != "network"]
    whole = [table for table in rest if piece_of(table).pairs is None]
    rosters = [*(tuple(frame.index) for frame in labelled.values()), *(table.actors or () for table in whole)]
    observed = [frame.notna() for name, frame in labelled.items() if _is_dependent(groups[name])]
    return Register(
        ids=max(rosters, key=len, default=()),
        rows=max((table.shape[0] for table in whole if not table.actors), default=0),
        answered=pd.concat(observed).fillna(False).groupby(level=0).any() if observed else None,
        timed=any(table.role == "presence" for table in rest),
    )


def _lacking(frame: pd.DataFrame, everyone: Ids) -> list[str]:
    """Those without a row. If ids are unmatched on both sides, they may be misspelt, which `Data` refuses."""
    lacking = [name for name in everyone if name not in frame.index]
    return lacking if len(lacking) + len(frame) == len(everyone) < 2 * len(frame) else []


def _groups(tables: Iterable[Table]) -> dict[str, list[Table]]:
    groups: dict[str, list[Table]] = {}
    for table in tables:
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
