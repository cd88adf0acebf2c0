"""The layouts with values per actor: attributes, wide or long, and presence."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from ...data.base import check_size
from ...data.ids import Ids, are_placeholders, as_ids, listing
from ..grid import BLANK, Grid
from ..spelling import commonest_spellings
from .headers import counts_up, distinct
from .piece import Piece, ids_in, owner_column, require, without_copied_rows
from .waves import rows_by_wave, split_wave

_MAX_VARIABLES = 1000


def cut_per_actor(
    layout: str, body: Grid, headings: list[str] | None, kinds: list[str | None], ids: bool | None
) -> Iterator[Piece]:
    owner = _id_column(body, headings, kinds, ids)
    body, copies = (body, ()) if owner is None or not headings else without_copied_rows(body)
    wave = kinds.index("wave") if "wave" in kinds and layout == "attributes" else None
    if owner is None or (wave is not None and distinct(body.cells[:, owner])):
        wave = None
    columns = [at for at in range(body.shape[1]) if at not in (owner, wave)]
    if not 0 < len(columns) <= _MAX_VARIABLES:
        raise ValueError(
            f"It has {len(columns):,} columns of values; from 1 to {_MAX_VARIABLES:,} can be read."
        )
    if headings and wave is not None and owner is not None:
        yield from _long(body, headings, columns, owner, wave)
        return
    if layout == "presence" and owner is not None and not distinct(body.cells[:, owner]):
        yield _spells_by_actor(body, columns, owner)
        return
    check_size(actors=len(body.cells))
    actors = None if owner is None else ids_in(body, owner)
    gaps = np.flatnonzero(np.diff(body.lines) > 1)
    notes = (
        f"Empty rows, such as line {body.lines[gaps[0]] + 1}, were skipped." for _ in gaps[:1] if not actors
    )
    whole = Piece(layout, body.columns(columns), actors, notes=(*copies, *notes))
    if not headings or layout == "presence" or are_placeholders([headings[at] for at in columns]):
        yield whole
        return
    yield from _wide(whole, body, headings, columns)


def _wide(whole: Piece, body: Grid, headings: list[str], columns: list[int]) -> Iterator[Piece]:
    """Headings that differ only in a number, such as alcohol1 and alcohol2, are waves of one variable."""
    groups: dict[str, list[tuple[int, int]]] = {}
    for at in columns:
        stem, number = split_wave(headings[at])
        # A column without a wave stands alone, even if another has the same heading.
        key = stem if number is not None else f"{headings[at]}\0{at}"
        groups.setdefault(key, []).append((number or 0, at))
    for stem, members in groups.items():
        numbers, places = zip(*sorted(members), strict=True)
        names = tuple(headings[at] for at in places)
        piece = replace(whole, values=body.columns(list(places)), headings=names)
        if len(set(numbers)) < len(numbers):
            raise ValueError(f"The columns {listing(names)} give the same wave twice.")
        if len(members) > 1:
            # A letter such as the x of x1, x2 says less than the name of the sheet.
            named = len(stem) > 1 or len(groups) > 1
            yield replace(piece, name=(named and stem) or None, waves=numbers)
        elif piece.values.cells.any() or names[0]:
            yield replace(
                piece, name=None if len(columns) == 1 and names[0] in ("x", "0") else names[0] or None
            )


def _id_column(
    body: Grid, headings: list[str] | None, kinds: list[str | None], ids: bool | None
) -> int | None:
    """The column of actor ids, if a heading or the look of the first column shows one."""
    if ids is False:
        return None
    if (named := owner_column(headings, kinds)) is not None:
        return named
    first = next((at for at, kind in enumerate(kinds) if kind != "wave"), 0)
    if ids or "wave" in kinds or (headings and headings[0] == ""):
        return first
    cells, numbers = body.cells[:, 0], body.numbers[body.cells[:, 0]]
    if body.shape[1] < 2 or len(cells) < 3:
        return None
    if body.text[cells].all():
        return 0 if len(np.unique(cells)) > len(cells) / 2 else None
    if not (numbers % 1 == 0).all() or len(np.unique(cells)) < 0.9 * len(cells):
        return None
    if headings and not are_placeholders(headings):
        return (
            0 if counts_up(np.sort(numbers)) or re.search(r"id$|^id|nr$|code$", headings[0], re.I) else None
        )
    rest = body.cells[:, 1:]
    unlike = (body.numbers[rest] % 1 > 0).any() or len(np.unique(rest)) <= len(cells) / 2
    return 0 if counts_up(np.sort(numbers)) or (len(cells) >= 10 and unlike) else None


def _actor_rows(body: Grid, owner: int) -> tuple[np.ndarray, Ids]:
    require(body, owner, "actor id")
    typed = body.ids(body.cells[:, owner])
    rows, found = pd.factorize(pd.Series(typed).map(commonest_spellings(Counter(typed))))
    check_size(actors=len(found))
    return rows, as_ids(found)


def _long(body: Grid, headings: list[str], columns: list[int], owner: int, wave: int) -> Iterator[Piece]:
    """A row per actor and wave becomes, for each column, a row per actor."""
    rows, actors = _actor_rows(body, owner)
    for at in np.flatnonzero(pd.DataFrame({"actor": rows, "wave": body.cells[:, wave]}).duplicated())[:1]:
        raise ValueError(f"Line {body.lines[at]} gives actor {actors[rows[at]]!r} a second row for one wave.")
    waves, notes = rows_by_wave(body, wave)
    by_wave = tuple(tuple(actors[row] for row in rows[chosen]) for chosen in waves.values())
    for column in columns:
        cells = np.zeros((len(actors), len(waves)), dtype=body.cells.dtype)
        for at, chosen in enumerate(waves.values()):
            cells[rows[chosen], at] = body.cells[chosen, column]
        cells[body.missing[cells]] = BLANK
        values = replace(body, cells=cells, lines=np.zeros(len(actors), dtype=int))
        piece = Piece("attributes", values, actors, name=headings[column], waves=tuple(waves), notes=notes)
        one = cells.max(axis=1, keepdims=True)
        if ((cells == one) | (cells == BLANK)).all():
            note = "No actor's value changes, so it was read as constant."
            piece = replace(piece, values=replace(values, cells=one), waves=None, notes=(*notes, note))
        yield replace(piece, ids_by_wave=by_wave)


def _spells_by_actor(body: Grid, columns: list[int], owner: int) -> Piece:
    """A row per spell becomes a row per actor."""
    rows, actors = _actor_rows(body, owner)
    turn = pd.Series(rows).groupby(rows).cumcount().to_numpy()
    cells = np.zeros((len(actors), turn.max() + 1, len(columns)), dtype=body.cells.dtype)
    cells[rows, turn] = body.cells[:, columns]
    lines = np.zeros(len(actors), dtype=int)
    return Piece("presence", replace(body, cells=cells.reshape(len(actors), -1), lines=lines), actors)
