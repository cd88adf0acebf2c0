"""From the tables of one variable to that variable."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ..data import DyadicCovariate, Network, Presence
from ..data.base import check_size
from ..data.ids import Ids, as_ids, listing, places_among
from ..data.waves import EdgeList
from .answers import (
    WITHOUT_ROW,
    Register,
    members_of,
    on_one_roster,
    with_gaps,
    without_marks,
    without_outsiders,
)
from .codes import is_declared, label_numbers, tie_numbers
from .grid import BLANK
from .sources import natural
from .spelling import commonest_spellings
from .table import Table, piece_of


def make_network(
    tables: Sequence[Table],
    actors: Ids | None,
    register: Register | None = None,
    without_row: str | None = None,
) -> Network:
    """A network from a table per wave, in this order."""
    check_size(waves=len(tables))
    if without_row not in (None, *WITHOUT_ROW):
        raise ValueError(f"`without_row` is one of {listing(WITHOUT_ROW)}, not {without_row!r}.")
    without_row = without_row or ("unobserved" if tables[0].layout == "nominations" else "no_ties")
    register = register or Register()
    members = members_of(tables, replace(register, ids=actors or register.ids), without_row)
    numbers = [tie_numbers(table) for table in tables]
    unmarked, silent = zip(*(without_marks(table, members) for table in tables), strict=True)
    with naming(tables):
        tables, notes = without_outsiders(unmarked, members)
        waves = [_pair_values(*wave) for wave in zip(tables, numbers, strict=True)]
        if all(isinstance(wave, pd.DataFrame) for wave in waves):
            waves, notes = on_one_roster(waves)
        elif register.ids and not register.rows and all(isinstance(wave, EdgeList) for wave in waves):
            actors = actors or _in_order(waves, register.ids)
        network = Network(waves, actors=actors)
    return with_gaps(network._with(notes=(*network.notes, *notes)), tables, silent, register, without_row)


def _in_order(waves: Sequence[EdgeList], ids: Ids) -> Ids:
    """The order of the waves' rows if they have one, else that of the ids, which no shuffling changes."""
    if strangers := sorted({node for wave in waves for node in wave.nodes} - set(ids)):
        raise ValueError(
            f"{listing(strangers)} name others, but have no row among the attributes. Correct the ids, "
            "or give each a row there, which may be empty."
        )
    same = all(wave.ordered and wave.nodes == waves[0].nodes for wave in waves)
    return waves[0].nodes if same and len(waves[0].nodes) == len(ids) else tuple(sorted(ids, key=natural))


def make_dyadic(
    tables: Sequence[Table], actors: Iterable[Any] | None, *, centre: bool = True
) -> DyadicCovariate:
    """A dyadic covariate from a table per wave or period. Pairs that a list leaves out are 0."""
    check_size(waves=len(tables))
    waves = []
    for table in tables:
        numbers, piece = label_numbers(table, {"missing": np.nan}), piece_of(table)
        if piece.layout == "matrix" and set(table.found_codes) == {1, "NA"}:
            numbers[BLANK] = 0
        waves.append(_pair_values(without_marks(table, None)[0], numbers))
    with naming(tables):
        listed = (node for wave in waves if isinstance(wave, EdgeList) for node in wave.nodes)
        ids = as_ids(actors) if actors is not None else tuple(dict.fromkeys(listed)) or None
        matrices = [_dense(wave, ids or ()) if isinstance(wave, EdgeList) else wave for wave in waves]
        return DyadicCovariate(matrices, actors=ids, centre=centre)


def make_presence(tables: Sequence[Table], actors: Iterable[Any] | None, option: int) -> Presence:
    if len(tables) > 1:
        raise ValueError(
            f"Presence intervals go in one table, but {listing(t.file for t in tables)} hold some."
        )
    frame = _frame(tables[0])
    with naming(tables):
        return Presence(frame, actors=actors, option=option)


def actor_frame(tables: Sequence[Table], n_waves: int | None = None) -> pd.DataFrame:
    """The tables of one variable side by side, a column per wave, with NaN for waves that none has."""
    frames = [_frame(table) for table in tables]
    if tables[0].role == "categories":
        typed = Counter(
            text for frame in frames for text in frame.to_numpy().ravel() if isinstance(text, str)
        )
        spelling = commonest_spellings(typed)
        frames = [frame.map(spelling.get) for frame in frames]
    numbered = all(table.waves for table in tables)
    if len(tables) == 1 and (not numbered or (frames[0].shape[1] == 1 and n_waves is None)):
        return frames[0].set_axis(range(1, frames[0].shape[1] + 1), axis=1)
    with naming(tables):
        if not numbered:
            raise ValueError("Several tables have this name. Give each a wave, or a name of its own.")
        waves = [wave for table in tables for wave in table.waves or ()]
        check_size(waves=max(waves))
        if len(set(waves)) < len(waves):
            raise ValueError("Several tables give the same wave. Change a wave or a name.")
        if len({table.actors is None for table in tables}) > 1:
            raise ValueError("Some of its tables have actor ids and some have none.")
        if tables[0].actors is None and len(sizes := {len(frame) for frame in frames}) > 1:
            raise ValueError(
                f"Its tables have no actor ids and differ in their rows: {listing(sorted(sizes))}."
            )
    joined = pd.concat(frames, axis=1).set_axis(waves, axis=1)
    if n_waves is None and len(tables) > 1 and never_changes(joined):
        return joined.bfill(axis=1).iloc[:, :1].set_axis([1], axis=1)
    return joined.reindex(columns=range(1, max(*waves, n_waves or 0) + 1))


def never_changes(frame: pd.DataFrame) -> bool:
    """Whether each actor has one value, however many waves repeat it."""
    return bool((frame.nunique(axis=1) <= 1).all())


def with_notes(made: Any, tables: Iterable[Table], more: Iterable[str] = ()) -> Any:
    """What was assumed about actors and ties comes first, and then how each file was read."""
    reading = [f"{table.file}: {note}" for table in tables for note in table.notes]
    return made._with(notes=tuple(dict.fromkeys([*made.notes, *more, *reading])))


@contextmanager
def naming(tables: Sequence[Table]) -> Iterator[None]:
    """Say in an error which variable and which file it is about."""
    try:
        yield
    except ValueError as error:
        wave = re.match(r"Wave (\d+)", str(error))
        files = dict.fromkeys(table.file for table in ([tables[int(wave[1]) - 1]] if wave else tables))
        error.args = (f"{tables[0].variable} ({', '.join(files)}): {error}",)
        raise


def _pair_values(table: Table, numbers: np.ndarray) -> Any:
    """A matrix, a DataFrame or an EdgeList."""
    piece = piece_of(table)
    grid = piece.values
    if piece.pairs is None:
        if piece.ids is None:
            return numbers[grid.cells]
        ids = pd.Index(piece.ids)
        return pd.DataFrame(numbers[grid.cells], ids, ids, copy=False)
    ends, found = pd.factorize(piece.pairs.ravel())
    names = piece.named(found)
    nodes = tuple(dict.fromkeys([*(piece.ids or ()), *names]))
    check_size(actors=len(nodes))
    place = {node: at for at, node in enumerate(nodes)}
    ends = np.array([place[name] for name in names], dtype=np.intp)[ends]
    values = numbers[grid.cells[:, 0]].astype(float) if grid.shape[1] else None
    return EdgeList(nodes, ends[::2], ends[1::2], values, piece.ordered and nodes == piece.ids)


def _dense(edges: EdgeList, ids: Ids) -> np.ndarray:
    check_size(actors=len(ids))
    at = places_among(edges.nodes, ids)
    matrix = np.zeros((len(ids), len(ids)))
    cells = at[edges.senders], at[edges.receivers]
    values = matrix[cells] = np.ones(len(edges.senders)) if edges.values is None else edges.values
    for edge in np.flatnonzero(~np.isclose(matrix[cells], values, rtol=0, atol=0, equal_nan=True))[:1]:
        pair = f"from {ids[cells[0][edge]]!r} to {ids[cells[1][edge]]!r}"
        raise ValueError(f"The pair {pair} is listed more than once, with values that disagree.")
    return matrix


def _frame(table: Table) -> pd.DataFrame:
    piece = piece_of(table)
    grid = piece.values
    if table.role == "categories":
        labels = np.array(grid.ids(np.arange(len(grid.labels))), dtype=object)
        labels[grid.missing | is_declared(table, "missing")] = None
    else:
        labels = label_numbers(table, {"missing": np.nan})
    return pd.DataFrame(labels[grid.cells], index=piece.ids and pd.Index(piece.ids, name="actor"))
