"""One spelling for each actor, however their id was typed in each file."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from ..data.ids import Ids, listing
from ..errors import DoubtfulNames, with_hint
from .lookalikes import likely_slips
from .missing import is_word_for_nobody

if TYPE_CHECKING:
    from .table import Table

_MOST_NAMED = 4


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


def respelt(
    tables: Sequence["Table"], actors: Ids | None, spellings: Mapping[str, str] | None
) -> tuple[list["Table"], list[str]]:
    """The tables with one id for each actor, and a note on what changed.

    Spellings stay apart if `actors`, or a table with a row per actor, has both.
    """
    pieces = [table.piece for table in tables if table.piece is not None]
    counts = Counter(name for ids in dict.fromkeys(piece.ids for piece in pieces) for name in ids or ())
    for piece in pieces:
        if piece.pairs is not None:
            cells, times = np.unique(piece.pairs, return_counts=True)
            for name, count in zip(piece.values.ids(cells), times.tolist(), strict=True):
                counts[name] += count
    rosters = {piece.ids for piece in pieces if piece.pairs is None or piece.ordered} | {actors}
    apart = {key for ids in rosters for key, rows in Counter(map(plain, ids or ())).items() if rows > 1}
    given = {plain(name): name for name in actors or ()}
    usual = {
        name: name if plain(name) in apart else given.get(plain(name), commonest)
        for name, commonest in commonest_spellings(counts).items()
    }
    corrections = _corrections(tables, actors or (), counts, usual, spellings or {})
    spelling = {name: right for name, one in usual.items() if (right := corrections.get(one, one)) != name}
    twins = sorted((name for name in counts if plain(name) in apart), key=plain)
    notes = [f"{listing(twins)} each have a row, so they were read as different actors."] * bool(twins)
    if not spelling:
        return list(tables), notes
    mended = [replace(table, piece=table.piece and table.piece.respelt(spelling)) for table in tables]
    # A correction changes more than a capital does, so it is named first.
    first, *rest = sorted(spelling, key=lambda name: (plain(name) == plain(spelling[name]), name))
    others = "".join(f", {name!r} as {spelling[name]!r}" for name in rest[:_MOST_NAMED])
    others += f", and likewise {len(rest) - _MOST_NAMED:,} more" * (len(rest) > _MOST_NAMED)
    return mended, [*notes, f"The id {first!r} was read as {spelling[first]!r}{others}."]


def _corrections(
    tables: Sequence["Table"],
    actors: Ids,
    typed: Counter[str],
    usual: Mapping[str, str],
    spellings: Mapping[str, str],
) -> dict[str, str]:
    """`spellings`, between the `usual` forms of names. Raises while another name may be misspelt too."""
    counts = Counter(dict.fromkeys(actors, 0))
    for name, count in typed.items():
        counts[usual[name]] += count
    rows = {ids for table in tables if table.piece is not None for ids in table.piece.rosters}
    rosters = [{usual.get(name, name) for name in ids} for ids in {actors, *rows}]
    said = {usual.get(name, name): usual.get(right, right) for name, right in spellings.items()}
    # The same spellings may serve for several calls, each with some of a study's files.
    said = {name: right for name, right in said.items() if name in counts}
    corrections = {name: _final(name, said) for name in said}
    for roster in rosters:
        for right, times in Counter(corrections.get(name, name) for name in roster).items():
            if times > 1:
                both = listing(sorted(name for name in roster if corrections.get(name, name) == right))
                raise ValueError(f"{both} each have a row in one table, so they cannot be one actor.")
    codes = {code for table in tables for code in table.codes.get("missing", ()) if isinstance(code, str)}
    marks = {name for name in counts if name in codes or is_word_for_nobody(name)}
    if meant := likely_slips(counts, rosters, {*said, *marks}):
        name, (right, *_) = next(iter(meant.items()))
        more = f", and likewise {listing(list(meant)[1:], 5)}" * (len(meant) > 1)
        error = DoubtfulNames(f"{name!r} may be a slip for {right!r}{more}. Say who is meant.", meant)
        raise with_hint(error, f"spellings={ {name: right} }, or { {name: name} } for somebody else")
    return corrections


def _final(name: str, said: Mapping[str, str]) -> str:
    """A slip may have been taken for another slip."""
    passed = {name}
    while (right := said.get(name, name)) != name:
        if right in passed:
            raise ValueError(f"The spellings of {listing(sorted(passed))} lead to one another. Choose one.")
        passed.add(name := right)
    return name
