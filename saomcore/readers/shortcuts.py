"""One call from files to one variable."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from ..data import DyadicCovariate, Network, Presence
from ..data.ids import as_ids, listing
from .codes import refuse_doubtful
from .inspection import inspect
from .layouts import PAIR_LAYOUTS
from .sources import Sources, listed
from .spelling import respelt
from .table import CODE_KINDS, Code, Table
from .variables import actor_frame, make_dyadic, make_network, make_presence, with_notes


def read_network(
    files: Sources,
    *,
    actors: Iterable[Any] | None = None,
    variable: str | None = None,
    without_row: str | None = None,
    spellings: Mapping[str, str] | None = None,
    **options: Any,
) -> Network:
    """A network from a file per wave, in the order given, or from one file that holds all waves.

    Parameters
    ----------
    files : path, (name, bytes), or a list of these
    actors : list, optional
        All ids, in the order wanted; needed only for actors whom no file names.
    variable : str, optional
        Which network to take from files that hold several.
    without_row, spellings : optional
        As for `build_data`.
    **options
        The codes `tie`, `no_tie`, `missing`, `absent` and `forced`, as for `Network`, and the reading
        options of `read_tables`.
    """
    codes = {kind: options.pop(kind) for kind in CODE_KINDS if kind in options}
    tables = [table.choose(**codes) for table in _waves(files, variable, options, "network")]
    roster = None if actors is None else as_ids(actors)
    tables, notes = respelt(tables, roster, spellings)
    return with_notes(make_network(tables, roster, without_row=without_row), tables, notes)


def read_dyadic_covariate(
    files: Sources,
    *,
    actors: Iterable[Any] | None = None,
    variable: str | None = None,
    missing: Iterable[Code] | Code = (),
    centre: bool = True,
    spellings: Mapping[str, str] | None = None,
    **options: Any,
) -> DyadicCovariate:
    """A dyadic covariate from one file, or one per wave or period. Pairs that a list leaves out are 0."""
    tables = [table.choose(missing=missing) for table in _waves(files, variable, options, "dyadic")]
    roster = None if actors is None else as_ids(actors)
    tables, notes = respelt(tables, roster, spellings)
    return with_notes(make_dyadic(tables, roster, centre=centre), tables, notes)


def read_attributes(
    files: Sources,
    *,
    missing: Iterable[Code] | Code = (),
    valid: Iterable[Code] | Code = (),
    spellings: Mapping[str, str] | None = None,
    **options: Any,
) -> dict[str, pd.DataFrame]:
    """The actor variables in the files, by name: actors by waves, to wrap in `Ordinal` and the like.

    A table without a header takes its name from its file. Columns of text stay text, for `dummy_code`.
    A value that looks like a code for missing, such as 99, must be listed as `missing` or as `valid`.
    """
    groups: dict[str, list[Table]] = {}
    for table in respelt(_tables(files, ("attributes",), options), None, spellings)[0]:
        role = "categories" if table.role == "ignore" else None
        chosen = table.choose(role=role, missing=missing, valid=valid)
        refuse_doubtful(chosen)
        groups.setdefault(table.variable, []).append(chosen)
    return {name: actor_frame(group) for name, group in groups.items()}


def read_presence(
    file: Sources, *, actors: Iterable[Any] | None = None, option: int = 1, **options: Any
) -> Presence:
    """Presence intervals from a row per actor (start, end, start, end, ...) or per spell (id, start, end)."""
    return make_presence(_tables(file, ("presence",), options), actors, option)


def _tables(files: Sources, layouts: tuple[str, ...], options: dict[str, Any]) -> list[Table]:
    tables = inspect(files, layouts, options, {})
    for table in tables:
        if table.problem:
            raise ValueError(table.problem)
    if not (wanted := [table for table in tables if table.layout in layouts]):
        found = "; ".join(dict.fromkeys(f"{table.file}: {table.layout or table.how}" for table in tables))
        raise ValueError(f"No table has the layout {listing(layouts)} ({found}). Pass `layout` if one does.")
    return wanted


def _waves(files: Sources, variable: str | None, options: dict[str, Any], role: str) -> list[Table]:
    sources = listed(files)
    per_source = [_tables([source], PAIR_LAYOUTS, options) for source in sources]
    if variable is None and all(len(tables) == 1 for tables in per_source):
        return [replace(tables[0], variable=role) for tables in per_source]
    waves = []
    for tables in per_source:
        names = list(dict.fromkeys(table.variable for table in tables))
        likely = list(dict.fromkeys(table.variable for table in tables if table.role == role)) or names
        if (variable is None and len(likely) > 1) or (variable is not None and variable not in names):
            raise ValueError(f"The tables found are {listing(names)}. Pass `variable` to choose one of them.")
        chosen = [table for table in tables if table.variable == (variable or likely[0])]
        waves += sorted(chosen, key=lambda table: table.wave or 0)
    return waves
