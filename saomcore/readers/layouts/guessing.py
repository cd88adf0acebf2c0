"""Telling the layouts apart."""

import re

import numpy as np
import pandas as pd

from ...data.base import MAX_WAVES
from ..grid import BLANK, Grid, Sheet
from .headers import distinct


def guess_layout(
    sheet: Sheet, body: Grid, headings: list[str] | None, kinds: list[str | None], among: tuple[str, ...]
) -> str:
    """Headings decide where they can, then the cells. `kinds` is what each column's heading means."""
    rows, columns = body.shape
    only_pairs = "attributes" not in among
    owner = "source" in kinds or "id" in kinds
    if not only_pairs and (
        kinds.count("spell") > 1 or re.search("presen|composition|joiner", sheet.name, re.I)
    ):
        return "presence"
    if "source" in kinds and "target" in kinds:
        return "edges"
    if owner and ("choice" in kinds or "target" in kinds):
        a_row_per_tie = "choice" not in kinds and kinds.count("target") == 1
        return "edges" if a_row_per_tie and not distinct(body.cells[:, kinds.index("id")]) else "nominations"
    if sheet.doubt and not only_pairs and _could_be_tenths(body):
        return "attributes"
    if _is_square(body):
        return "matrix"
    if _lists_choices(body, sure=only_pairs):
        return "nominations"
    if not only_pairs and (owner or "wave" in kinds):
        return "attributes"
    if lists_pairs(body, sure=only_pairs):
        return "edges"
    return "matrix" if only_pairs or (columns > MAX_WAVES and not headings and rows > 1) else "attributes"


def _could_be_tenths(body: Grid) -> bool:
    """Single digits after the comma, in rows that would make a poor edge list."""
    first, last = body.numbers[body.cells[:, [0, -1]]].T
    repeats = len(np.unique(body.cells, axis=0)) < len(first)
    strange = (first == last).any() or (0 in last and 0 not in first)
    return bool((last < 10).all() and (repeats or strange))


def _is_square(body: Grid) -> bool:
    rows, columns = body.shape
    if rows < 2 or not (rows == columns or (rows == columns - 1 and distinct(body.cells[:, 0]))):
        return False
    cells = body.cells[:, -rows:]
    if body.text[cells[:200]].mean() > 0.5:
        return False
    # A short edge list can be square by chance, but its diagonal is not constant.
    if rows > 5 or len(set(cells.diagonal())) == 1:
        return True
    return not (body.numbers[cells] % 9 > 1).any()  # only the usual codes: 0, 1, 9 and 10


def _lists_choices(body: Grid, *, sure: bool) -> bool:
    """A row per actor, who names other actors, none of them twice."""
    owners, choices = body.cells[:, 0], body.cells[:, 1:]
    if not choices.size or len(owners) < 2 or not distinct(owners):
        return False
    named = ~body.missing[choices] & (np.isin(choices, owners) | (body.numbers[choices] != 0))
    if named.all() and choices.shape[1] < 3 and len(np.unique(choices[:, -1])) <= 2:
        return False
    ranked = np.sort(np.where(named, choices, BLANK), axis=1)
    repeats = ((ranked[:, 1:] == ranked[:, :-1]) & (ranked[:, 1:] != BLANK)).any(axis=1)
    if not named.any() or repeats.mean() > 0.1 or (choices == owners[:, None])[named].mean() > 0.5:
        return False
    known = np.isin(choices[named], owners).mean()
    return bool(known > 0.5 if sure else known > 0.8 and len(np.unique(choices[named])) > len(owners) / 2)


def lists_pairs(body: Grid, *, sure: bool = False) -> bool:
    """A row per tie, among senders who recur. `sure` says that the sheet is known to hold ties."""
    if not 2 <= body.shape[1] <= 4:
        return False
    first = int(wave_comes_first(body))
    senders, receivers = body.cells[:, first], body.cells[:, first + 1]
    if (body.numbers[body.cells[:, first : first + 2]] % 1 > 0).any():
        return False
    unique = len(pd.DataFrame(body.cells).drop_duplicates()) / len(senders)
    if len(senders) > 2 and np.isin(body.numbers[body.cells[:, first : first + 2]], (0, 1)).all():
        return False
    if sure:
        return unique > 0.5 or len(np.unique(senders)) > 5
    return bool(
        unique > 0.9
        and not distinct(senders)
        and np.mean(senders == receivers) < 0.1
        and np.isin(receivers, senders).mean() > 0.5
        and len(np.unique(receivers)) > len(np.unique(senders)) / 3
    )


def wave_comes_first(body: Grid) -> bool:
    """wave, sender, receiver: the last two share their ids, and the first has fewer values than either."""
    if body.shape[1] < 3:
        return False
    first, second, third = (set(np.unique(column)) for column in body.cells.T[:3])
    return len(first) < min(len(second), len(third), MAX_WAVES) and len(second & third) > len(first & second)
