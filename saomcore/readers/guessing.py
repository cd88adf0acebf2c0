"""Guessing, from all tables together, which are waves of one variable and what role each has."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd

from ..data.base import MAX_LEVELS, MAX_WAVES
from .layouts import PAIR_LAYOUTS, Piece, split_wave
from .missing import usual_codes
from .spelling import plain
from .table import Table, variable_name
from .variables import never_changes

_MOST_TIE_CODES = 12
_MOST_GUESSED_LEVELS = 12


def with_waves(found: list[tuple[Table, str]]) -> list[Table]:
    """Take the waves from names that differ only in a number, and count all waves from 1."""

    def family(table: Table, name: str) -> tuple[str, bool, str | None]:
        return (
            split_wave(name)[0].casefold(),
            table.layout in PAIR_LAYOUTS,
            table.piece.name if table.piece else None,
        )

    sizes = Counter(family(table, name) for table, name in found if split_wave(name)[1] is not None)
    tables = []
    for table, name in found:
        stem, number = split_wave(name)
        if number is not None and table.piece and sizes[family(table, name)] > 1:
            unnamed = "network" if table.layout in PAIR_LAYOUTS else "attribute"
            table = replace(
                table, variable=variable_name(table.piece.name or stem or unnamed), waves=(number,)
            )
        tables.append(table)
    numbers: dict[str, set[int]] = {}
    for table in tables:
        numbers.setdefault(table.variable, set()).update(table.waves or ())
    years = sorted({number for own in numbers.values() if own and min(own) > MAX_WAVES for number in own})

    def renumbered(table: Table) -> Table:
        if table.waves is None:
            return table
        first = min(numbers[table.variable])
        waves = (years.index(wave) + 1 if first > MAX_WAVES else wave + (first == 0) for wave in table.waves)
        return replace(table, waves=tuple(waves))

    return [renumbered(table) for table in tables]


def with_roles(tables: list[Table]) -> list[Table]:
    families: dict[tuple[str, bool], list[Piece]] = {}
    for table in tables:
        if table.piece is not None:
            families.setdefault((table.variable, table.layout in PAIR_LAYOUTS), []).append(table.piece)
    tie_like = {
        name: len(pieces) for (name, pairs), pieces in families.items() if pairs and _tie_like(pieces)
    }
    roles: dict[tuple[str, bool], str] = {}
    for (name, pairs), pieces in families.items():
        if pairs:
            roles[name, pairs] = (
                "network" if tie_like.get(name) == max(tie_like.values(), default=0) else "dyadic"
            )
        else:
            roles[name, pairs] = _actor_role(pieces)
    return [
        replace(table, role=roles[table.variable, table.layout in PAIR_LAYOUTS]) if table.piece else table
        for table in tables
    ]


def _tie_like(pieces: list[Piece]) -> bool:
    used = [piece.values.numbers[piece.values.used()] for piece in pieces]
    return all(len(numbers) <= _MOST_TIE_CODES and not (numbers % 1 > 0).any() for numbers in used)


def _actor_role(pieces: list[Piece]) -> str:
    if pieces[0].layout == "presence":
        return "presence"
    grids = [piece.values for piece in pieces]
    cells = [grid.labels[grid.cells[(grid.text & ~usual_codes(grid))[grid.cells]]] for grid in grids]
    words = {plain(label) for label in set(np.concatenate(cells))}
    numbers = np.concatenate([grid.numbers[grid.cells][~usual_codes(grid)[grid.cells]] for grid in grids])
    numbers = numbers[~np.isnan(numbers)]
    if words and not numbers.size and not all(re.fullmatch(r"\W*[\d.,\s]+\W*", word) for word in words):
        return "categories" if 1 < len(words) <= MAX_LEVELS and len(words) < grids[0].cells.size else "ignore"
    if sum(grid.shape[1] for grid in grids) == 1 or not numbers.size or _is_repeated(pieces):
        return "covariate"
    few_levels = not (numbers % 1).any() and len(np.unique(numbers)) <= _MOST_GUESSED_LEVELS
    return "ordinal" if few_levels else "continuous"


def _is_repeated(pieces: list[Piece]) -> bool:
    """Whether each wave's table gives the same values again, as it does for sex."""
    if len(pieces) == 1 or not all(piece.ids for piece in pieces):
        return False
    columns = [pd.DataFrame(piece.values.numbers[piece.values.cells], piece.ids) for piece in pieces]
    return never_changes(pd.concat(columns, axis=1))
