"""One spelling for each actor, however their id was typed in each file."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from ..data.ids import Ids, listing

if TYPE_CHECKING:
    from .table import Table


def plain(text: str) -> str:
    """Without what typing and spreadsheets vary: capitals, spaces, a stray stop, and leading zeros."""
    text = " ".join(unicodedata.normalize("NFKC", text).casefold().split()).strip(".,;")
    return re.sub(r"^0+(?=\d+$)", "", text)


def commonest_spellings(counts: Counter[str]) -> dict[str, str]:
    """For each text, the most used of those with its `plain` form; of a number, the one with its zeros."""
    best: dict[str, str] = {}
    for text in sorted(counts, key=lambda text: (-len(text) * text.isdecimal(), -counts[text], text)):
        best.setdefault(plain(text), text)
    return {text: best[plain(text)] for text in counts}


def respelt(tables: Sequence["Table"], actors: Ids | None) -> tuple[list["Table"], list[str]]:
    """The tables with one id for each actor, and a note on what changed.

    Spellings stay apart if `actors`, or a table with a row per actor, has both.
    """
    pieces = [table.piece for table in tables if table.piece is not None]
    counts = Counter(name for ids in {piece.ids for piece in pieces} for name in ids or ())
    for piece in pieces:
        if piece.pairs is not None:
            cells, times = np.unique(piece.pairs, return_counts=True)
            for name, count in zip(piece.values.ids(cells), times.tolist(), strict=True):
                counts[name] += count
    rosters = {piece.ids for piece in pieces if piece.pairs is None or piece.ordered} | {actors}
    apart = {key for ids in rosters for key, rows in Counter(map(plain, ids or ())).items() if rows > 1}
    given = {plain(name): name for name in actors or ()}
    spelling = {
        name: right
        for name, commonest in commonest_spellings(counts).items()
        if plain(name) not in apart and (right := given.get(plain(name), commonest)) != name
    }
    twins = sorted((name for name in counts if plain(name) in apart), key=plain)
    notes = [f"{listing(twins)} each have a row, so they were read as different actors."] * bool(twins)
    if not spelling:
        return list(tables), notes

    def mended(table: "Table") -> "Table":
        if (piece := table.piece) is None:
            return table
        ids = piece.ids and tuple(dict.fromkeys(spelling.get(name, name) for name in piece.ids))
        return replace(table, piece=replace(piece, ids=ids, spelling=spelling))

    first = min(spelling)
    others = f"; likewise {listing(sorted(spelling)[1:], 3)}" * (len(spelling) > 1)
    return list(map(mended, tables)), [*notes, f"The id {first!r} was read as {spelling[first]!r}{others}."]
