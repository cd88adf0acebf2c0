"""A table as it was read, and the user's choices about it."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from ..data.base import MAX_WAVES
from ..data.ids import Ids, as_id, listing
from .layouts import PAIR_LAYOUTS, Piece
from .missing import outlying_codes, usual_codes

ROLES = ("network", "dyadic", "ordinal", "continuous", "covariate", "categories", "presence", "ignore")
CODE_KINDS = ("tie", "no_tie", "missing", "absent", "forced")
Code = float | str

_PREVIEW = 12
_MOST_CODES = 50


@dataclass(frozen=True, eq=False)
class Table:
    """One wave of a network or dyadic covariate, or the columns of one actor variable.

    Attributes
    ----------
    file, how : str
        The file's name, and how it was read.
    role : str or None
        One of `roles`; a guess until chosen. None for a table with a `problem`.
    variable : str
        Tables with the same name make one variable.
    waves : tuple of int or None
        The wave, or the wave of each column; None if constant or from the first wave on.
    codes : mapping
        The declared codes, by kind.
    problem : str or None
        Why the table could not be read.
    """

    file: str
    how: str
    role: str | None
    variable: str
    waves: tuple[int, ...] | None = None
    codes: Mapping[str, tuple[Code, ...]] = field(default_factory=dict)
    problem: str | None = None
    piece: Piece | None = field(default=None, repr=False)

    @property
    def layout(self) -> str | None:
        return self.piece.layout if self.piece else None

    @property
    def wave(self) -> int | None:
        """The first of `waves`."""
        return self.waves[0] if self.waves else None

    @property
    def roles(self) -> tuple[str, ...]:
        """The roles that this layout can take."""
        if self.piece is None:
            return ("ignore",)
        return (*ROLES[:2], "ignore") if self.layout in PAIR_LAYOUTS else ROLES[2:]

    @property
    def notes(self) -> tuple[str, ...]:
        return self.piece.notes if self.piece else ()

    @property
    def shape(self) -> tuple[int, ...]:
        """Rows and columns of values or choices; for an edge list, its pairs and 2."""
        if self.piece is None:
            return (0, 0)
        if self.piece.choices is not None:
            return self.piece.choices[:, 1:].shape
        return self.piece.values.shape if self.piece.pairs is None else self.piece.pairs.shape

    @property
    def actors(self) -> Ids | None:
        """The ids that the table names, if any."""
        piece = self.piece
        if piece is None or piece.pairs is None:
            return piece.ids if piece else None
        return tuple(dict.fromkeys([*(piece.ids or ()), *piece.values.ids(pd.unique(piece.pairs.ravel()))]))

    @property
    def found_codes(self) -> dict[Code, int]:
        """How often each value occurs, off the diagonal; "NA" for missing. Empty if there are over 50."""
        if self.piece is None or len(used := self.piece.values.used()) > _MOST_CODES:
            return {}
        grid = self.piece.values
        found: dict[Code, int] = {}
        for cell in used[np.argsort(grid.numbers[used], kind="stable")]:
            same = grid.cells == cell
            count = np.count_nonzero(same) - (np.trace(same) if self.layout == "matrix" else 0)
            value = grid.labels[cell] if grid.text[cell] else float(grid.numbers[cell])
            code = "NA" if grid.missing[cell] else value
            if count:
                found[code] = found.get(code, 0) + int(count)
        return found

    @property
    def doubtful_codes(self) -> dict[Code, int]:
        """How often each value of an actor variable occurs that looks like a code for missing, such as 99."""
        if self.piece is None or self.layout != "attributes":
            return {}
        grid = self.piece.values
        counts = np.bincount(grid.cells.ravel(), minlength=len(grid.labels))
        usual = usual_codes(grid) & (counts > 0)
        # Among words any such number is a code, and among numbers any such word.
        if counts[grid.text].sum() <= counts[~grid.text & ~grid.missing].sum():
            outlying = np.isin(grid.numbers, outlying_codes(grid.numbers[counts > 0]))
            usual = (usual & grid.text) | (outlying & (usual | (grid.numbers == 0)) & (counts > 0))
        found: Counter[Code] = Counter()
        for cell in sorted(np.flatnonzero(usual), key=lambda cell: (grid.text[cell], grid.numbers[cell])):
            found[grid.labels[cell] if grid.text[cell] else float(grid.numbers[cell])] += int(counts[cell])
        return dict(found)

    @property
    def preview(self) -> pd.DataFrame:
        """The top left corner as text, as it was understood."""
        if (piece := self.piece) is None:
            return pd.DataFrame()
        cells = piece.values.cells[:_PREVIEW, :_PREVIEW]
        if piece.choices is not None:
            shown = piece.values.labels[piece.choices[:_PREVIEW, : _PREVIEW + 1]]
            return pd.DataFrame(
                shown[:, 1:], shown[:, 0], [f"choice {at}" for at in range(1, shown.shape[1])]
            )
        if piece.pairs is not None:
            cells = np.column_stack([piece.pairs[:_PREVIEW], cells])
            return pd.DataFrame(
                piece.values.labels[cells], columns=["sender", "receiver", "value"][: cells.shape[1]]
            )
        rows, columns = (range(1, size + 1) for size in cells.shape)
        headings = piece.ids if self.layout == "matrix" else piece.headings or self.waves
        return pd.DataFrame(
            piece.values.labels[cells],
            list(piece.ids or rows)[:_PREVIEW],
            list(headings or columns)[:_PREVIEW],
        )

    def choose(
        self,
        *,
        role: str | None = None,
        variable: str | None = None,
        wave: int | None = None,
        **codes: Iterable[Code] | Code,
    ) -> Self:
        """A copy with another role, name, (first) wave, or codes: tie, no_tie, missing, absent, forced.

        `valid` lists the `doubtful_codes` that are real values.
        """
        changes: dict[str, Any] = {}
        if role is not None:
            if role not in self.roles:
                raise ValueError(f"{self.file} can have the roles {listing(self.roles)}, not {role!r}.")
            changes["role"] = role
        if variable is not None:
            if not variable.strip():
                raise ValueError(f"The variable in {self.file} needs a name.")
            changes["variable"] = variable.strip()
        if wave is not None:
            if wave not in range(1, MAX_WAVES + 1):
                raise ValueError(f"A wave is a number from 1 to {MAX_WAVES}, not {wave!r}.")
            old = self.waves or range(1 if self.layout in PAIR_LAYOUTS else max(self.shape[1], 1))
            changes["waves"] = tuple(number - old[0] + int(wave) for number in old)
        if unknown := [kind for kind in codes if kind not in (*CODE_KINDS, "valid")]:
            raise ValueError(f"There is no choice {listing(unknown)}. Codes are for {listing(CODE_KINDS)}.")
        declared = {kind: _as_codes(values) for kind, values in codes.items()}
        return replace(self, codes={**self.codes, **declared}, **changes)

    def split(self) -> list[Self]:
        """A table per column, for columns that are different variables rather than waves."""
        piece = self.piece
        if piece is None or self.layout != "attributes" or self.shape[1] == 1:
            return [self]
        names = piece.headings or [f"{self.variable}_{at + 1}" for at in range(self.shape[1])]
        return [
            replace(
                self,
                role="categories" if self.role == "categories" else "covariate",
                variable=variable_name(name),
                waves=None,
                piece=replace(piece, values=piece.values.columns([at]), headings=(name,)),
            )
            for at, name in enumerate(names)
        ]


def piece_of(table: Table) -> Piece:
    """The cells of a table. If it could not be read, the error says why."""
    if table.piece is None:
        raise ValueError(table.problem or f"{table.file}: {table.how}.")
    return table.piece


def variable_name(text: str) -> str:
    """A name that a formula can hold without quoting."""
    name = "_".join("".join(letter if letter.isalnum() else " " for letter in text).split())
    return name if name[:1].isalpha() else f"x{name}"


def _as_codes(values: Iterable[Code] | Code) -> tuple[Code, ...]:
    codes: list[Code] = []
    for value in [values] if isinstance(values, str) or not isinstance(values, Iterable) else values:
        try:
            codes.append(float(value))
        except (TypeError, ValueError):
            codes.append(as_id(value))
    return tuple(codes)
