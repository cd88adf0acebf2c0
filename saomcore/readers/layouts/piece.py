"""What a sheet is cut into, and the checks on its columns that all layouts share."""

from dataclasses import dataclass

import numpy as np

from ...data.ids import Ids, as_ids
from ..grid import BLANK, Grid

LAYOUTS = ("matrix", "edges", "nominations", "attributes", "presence")
PAIR_LAYOUTS = LAYOUTS[:3]


@dataclass(frozen=True, eq=False)
class Piece:
    """One variable's part of a sheet.

    `values` has a row per actor or, in the layouts that list pairs, a row per pair and at most one column.
    There `pairs` holds the cells that name sender and receiver, and `ids` the actors named outside a pair.
    `name` is None where the sheet's name serves, and `waves` where the sheet does not number them.
    """

    layout: str
    values: Grid
    ids: Ids | None = None
    pairs: np.ndarray | None = None
    ordered: bool = False
    name: str | None = None
    waves: tuple[int, ...] | None = None
    headings: tuple[str, ...] | None = None
    notes: tuple[str, ...] = ()


def ids_in(body: Grid, column: int) -> Ids:
    require(body, column, "actor id")
    return as_ids(body.ids(body.cells[:, column]))


def require(body: Grid, column: int, what: str) -> None:
    for line in body.lines[body.cells[:, column] == BLANK][:1]:
        raise ValueError(f"Line {line} has no {what}.")


def refuse_strays(body: Grid, columns: list[int], what: str, *, or_missing: bool = False) -> None:
    """Any text would pass for one more actor or wave, so a rare word among numbers is taken for a slip."""
    cells = body.cells[:, columns]
    odd = (body.text | (body.missing & or_missing))[cells]
    if odd.sum() <= 0.1 * np.count_nonzero(~np.isnan(body.numbers)[cells]):
        rare = np.bincount(cells.ravel(), minlength=1)[cells] == 1
        for row, column in np.argwhere(odd & (rare | body.missing[cells]))[:1]:
            label = body.labels[cells[row, column]]
            raise ValueError(
                f"Line {body.lines[row]} has {label!r} for {what}, where the others are numbers."
            )
