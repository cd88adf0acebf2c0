"""What a list of ties leaves unsaid: who belongs to the study, who gave no answer, and who was absent."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..data import MISSING, STRUCTURAL_ZERO, Network
from ..data.ids import Ids, listing, numbered
from .codes import is_declared
from .grid import BLANK
from .missing import NOBODY, usual_codes
from .table import Table, piece_of

WITHOUT_ROW = ("unobserved", "no_ties")


@dataclass(frozen=True)
class Register:
    """What a study's other tables say of its actors.

    `rows` is the length of those that have no ids. `answered` is true, by id and wave, where a behaviour
    was observed. `timed` says that there are presence intervals, which then decide who is absent.
    """

    ids: Ids = ()
    rows: int = 0
    answered: pd.DataFrame | None = None
    timed: bool = False


def members_of(tables: Sequence[Table], register: Register, without_row: str) -> set[str] | None:
    """Who can be named; None for a bare edge list, where to be named is to belong."""
    if not register.ids and (register.rows or without_row == "no_ties" or tables[0].layout == "edges"):
        return None
    own = (name for table in tables for name in piece_of(table).ids or ())
    return {*own, *register.ids, *numbered(register.rows)}


def without_marks(table: Table, members: set[str] | None) -> tuple[Table, set[str]]:
    """A list of ties without the codes that stand where ids would, and who gave no answer.

    A row with a code and no name is no answer, unless that code is what fills up the other rows.
    """
    piece = piece_of(table)
    # An edge list with values has its codes there, and a graph's nodes are all actors.
    rows = (
        piece.choices if piece.values.shape[1] or piece.ordered or piece.choices is not None else piece.pairs
    )
    if rows is None:
        return table, set()
    grid, senders, choices = piece.values, rows[:, 0], rows[:, 1:]
    names = pd.Series(piece.named(np.arange(len(grid.labels))))
    is_actor = names.isin(members or piece.ids or ()).to_numpy()
    usual = usual_codes(grid)
    # Without a roster, 99 may be somebody who names nobody.
    codes = usual if members is not None else usual & ~(grid.numbers > 0)
    nobody = (names.str.casefold().isin(NOBODY).to_numpy() | (grid.numbers == 0)) & ~is_actor
    nobody &= piece.layout == "nominations"
    marks = is_declared(table, "missing") | ((grid.missing | codes) & ~is_actor & ~nobody)
    marks[BLANK] = False
    marked = marks[choices]
    # Nobody names pupil 99 twice in one row.
    for cell in np.flatnonzero(usual & ~marks):
        same = choices == cell
        repeated = same.sum(axis=1) > 1
        alone = (same | (choices == BLANK)).all(axis=1)
        if (repeated & ~alone).sum() > 2:
            raise ValueError(
                f"{table.file}: {grid.labels[cell]} is an actor's id, but also fills up rows, as a code for "
                "missing would. Empty those cells, or give the actor another id."
            )
        marked |= same & (repeated & alone)[:, None]
    named = ~marked & (choices != BLANK) & ~nobody[choices]
    filler = np.bincount(choices[named.any(axis=1)[:, None] & ~named], minlength=1).argmax()
    silent = ~named.any(axis=1) & (marked & (choices != filler)).any(axis=1)
    row, column = np.nonzero(named)
    pairs = np.column_stack([senders[row], choices[row, column]])
    return replace(table, piece=replace(piece, pairs=pairs)), set(piece.named(senders[silent])) - set(
        piece.named(np.unique(pairs[:, 0]))
    )


def without_outsiders(tables: Sequence[Table], members: set[str] | None) -> tuple[list[Table], list[str]]:
    """The tables without the ties to people who have no row anywhere, and a note on them."""
    kept: list[Table] = []
    outsiders: list[str] = []
    ties = 0
    for table in tables:
        piece = piece_of(table)
        if members is not None and piece.pairs is not None:
            at, cells = pd.factorize(piece.pairs[:, 1])
            names = pd.Series(piece.named(cells), dtype=object)
            inside = names.isin(members).to_numpy()[at]
            outsiders += names.to_numpy()[at[~inside]].tolist()
            ties += len(inside)
            values = piece.values.rows(inside) if piece.values.shape[1] else piece.values
            table = replace(table, piece=replace(piece, pairs=piece.pairs[inside], values=values))
        kept.append(table)
    for cell in outsiders:
        if len(parts := re.split(r"\s*[,;/]\s*", cell)) > 1 and set(parts) <= (members or set()):
            raise ValueError(f"{cell!r} names several actors in one cell. Give each a cell of its own.")
    who = listing(sorted(set(outsiders)))
    if len(outsiders) > ties / 2:
        raise ValueError(
            f"Most ties go to people who have no row in any table, such as {who}. Check the ids."
        )
    went = "1 tie went" if len(outsiders) == 1 else f"{len(outsiders):,} ties went"
    return kept, [f"{went} outside the study, to {who}, and did not count."] * bool(outsiders)


def with_gaps(
    network: Network,
    tables: Sequence[Table],
    silent: Sequence[set[str]],
    register: Register,
    without_row: str,
) -> Network:
    """With the ties of those who gave no answer missing, and those of the absent structurally zero.

    An actor without a row is absent before the first sign of them and after the last: a row, a tie, a value.
    """
    pieces = [piece_of(table) for table in tables]
    if all(piece.pairs is None for piece in pieces):
        return network
    actors = pd.Index(network.actors)
    has_row = np.array([actors.isin(piece.ids or ()) | (piece.pairs is None) for piece in pieces])
    answered = np.zeros_like(has_row)
    if register.answered is not None:
        waves = range(1, len(pieces) + 1)
        answered = register.answered.reindex(index=actors, columns=waves, fill_value=False).to_numpy(bool).T
    sign = has_row | answered | np.array([(wave == 1).any(axis=0) for wave in network.codes])
    inside = np.maximum.accumulate(sign) & np.maximum.accumulate(sign[::-1])[::-1]
    # In an edge list, somebody who answered and named nobody has no row either.
    unseen = ~has_row & ~(answered & (tables[0].layout == "edges"))
    absent = unseen & ~inside & (not register.timed)
    missing = np.array([actors.isin(own) for own in silent])
    if without_row == "no_ties":
        doubted = absent & answered.any(axis=1, keepdims=True)
        notes = _by_wave(actors, doubted, "Without ties or values, yet read as present")
        notes += _by_wave(actors, ~sign.any(axis=0, keepdims=True), "Kept without ties, as no wave has them")
        absent = np.zeros_like(absent)
    else:
        notes = _by_wave(actors, absent, "Read as absent, having no row and no other trace")
        missing |= unseen & ~absent
    notes += _by_wave(actors, missing, "No answer, so their own ties are missing")
    codes = network.codes.copy() if missing.any() or absent.any() else network.codes
    for wave in np.flatnonzero((missing | absent).any(axis=1)):
        codes[wave, missing[wave]] = MISSING
        codes[wave, absent[wave]] = codes[wave][:, absent[wave]] = STRUCTURAL_ZERO
        np.fill_diagonal(codes[wave], 0)
    return network._with(codes=codes, notes=(*network.notes, *notes))


def on_one_roster(waves: Sequence[pd.DataFrame]) -> tuple[list[pd.DataFrame], list[str]]:
    """Matrices that each hold those who were there, with the others added as absent; and a note."""
    actors = pd.Index(list(dict.fromkeys(name for wave in waves for name in wave.index)))
    absent = np.array([~actors.isin(wave.index) for wave in waves])
    # Waves that share few ids are more likely numbered in different ways.
    if not absent.any() or absent.mean(axis=1).max() >= 0.5:
        return list(waves), []
    whole = [wave.reindex(index=actors, columns=actors, fill_value=STRUCTURAL_ZERO) for wave in waves]
    return whole, _by_wave(actors, absent, "Read as absent, not being in the matrix")


def _by_wave(actors: pd.Index, chosen: np.ndarray, words: str) -> list[str]:
    """A note on the actors that are `chosen` (waves, n), if there are any."""
    parts = [
        listing(actors[own], 5) + f" at wave {wave}" * (len(chosen) > 1)
        for wave, own in enumerate(chosen, 1)
        if own.any()
    ]
    return [f"{words}: {'; '.join(parts)}."] * bool(parts)
