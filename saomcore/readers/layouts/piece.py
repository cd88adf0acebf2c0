"""What a sheet is cut into, and the checks on its columns that all layouts share."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd

from ...data.ids import Ids, as_ids, listing
from ..grid import BLANK, Grid
from ..missing import usual_codes

LAYOUTS = ("matrix", "edges", "nominations", "attributes", "presence")
PAIR_LAYOUTS = LAYOUTS[:3]
_OWNERS = ("id", "source")


@dataclass(frozen=True, eq=False)
class Piece:
    """One variable's part of a sheet.

    `values` has a row per actor or, in the layouts that list pairs, a row per pair and at most one column.
    There `pairs` holds the cells that name sender and receiver, and `ids` the actors named outside a pair.
    Nominations also keep their `choices`: the cells of each row, the sender's first.
    A long table keeps its `ids_by_wave`: those who have a row at each.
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
    choices: np.ndarray | None = None
    ids_by_wave: tuple[Ids, ...] = ()
    spelling: Mapping[str, str] = field(default_factory=dict)

    def named(self, cells: np.ndarray) -> list[str]:
        """The actors in these cells of `pairs` or `choices`."""
        return [self.spelling.get(name, name) for name in self.values.ids(cells)]

    @property
    def rosters(self) -> tuple[Ids, ...]:
        """Groups of ids that have a row side by side, and so are different actors."""
        if self.layout == "edges" and not self.ordered:
            return ()
        return self.ids_by_wave or (self.ids or (),)

    def respelt(self, spelling: Mapping[str, str]) -> Self:
        """With these ids replaced. A long table's rows that then belong to one actor are joined."""
        names = [spelling.get(name, name) for name in self.ids or ()]
        values = self.values
        if self.ids_by_wave and len(set(names)) < len(names):
            rows = pd.DataFrame(values.cells).replace(BLANK, np.nan).groupby(np.array(names), sort=False)
            if (torn := (rows.nunique() > 1).any(axis=1)).any():
                raise ValueError(f"Correct the spelling of {listing(torn.index[torn])} in the file itself.")
            cells = rows.max().fillna(BLANK).to_numpy(values.cells.dtype)
            values = replace(values, cells=cells, lines=np.zeros(len(cells), dtype=int))
        return replace(self, values=values, ids=self.ids and tuple(dict.fromkeys(names)), spelling=spelling)


def ids_in(body: Grid, column: int) -> Ids:
    require(body, column, "actor id")
    return as_ids(body.ids(body.cells[:, column]))


def owner_column(headings: list[str] | None, kinds: list[str | None]) -> int | None:
    """Of the columns whose heading says whose row it is, one with an id rather than a name."""
    named = [(at, heading.casefold()) for at, heading in enumerate(headings or ()) if kinds[at] in _OWNERS]
    ranked = sorted(named, key=lambda column: (column[1] != "id", column[1].endswith(("name", "label"))))
    return ranked[0][0] if ranked else None


def without_copied_rows(body: Grid) -> tuple[Grid, tuple[str, ...]]:
    """For a table with ids, in which a row that was pasted twice says nothing new."""
    copies = pd.DataFrame(body.cells).duplicated().to_numpy()
    if not copies.any():
        return body, ()
    return body.rows(~copies), (
        f"Copies of earlier lines were skipped: {listing(body.lines[copies].tolist())}.",
    )


def require(body: Grid, column: int, what: str) -> None:
    for line in body.lines[body.cells[:, column] == BLANK][:1]:
        raise ValueError(f"Line {line} has no {what}.")


def refuse_strays(body: Grid, columns: list[int], what: str, *, or_missing: bool = False) -> None:
    """Any text would pass for one more actor or wave, so a rare word among numbers is taken for a slip."""
    cells = body.cells[:, columns]
    odd = ((body.text & ~usual_codes(body)) | (body.missing & or_missing))[cells]
    if odd.sum() <= 0.1 * np.count_nonzero(~np.isnan(body.numbers)[cells]):
        rare = np.bincount(cells.ravel(), minlength=1)[cells] == 1
        for row, column in np.argwhere(odd & (rare | body.missing[cells]))[:1]:
            label = body.labels[cells[row, column]]
            raise ValueError(
                f"Line {body.lines[row]} has {label!r} for {what}, where the others are numbers."
            )
