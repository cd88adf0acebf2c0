"""A rectangle of cells as it stands in a file, before anything is taken for a header or an id."""

import re
import unicodedata
from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import Any, Self

import numpy as np
import pandas as pd

from ..data.base import MAX_ACTORS, check_size
from ..data.ids import Ids

BLANK = 0
MAX_CELLS = (MAX_ACTORS + 100) ** 2

NOT_AVAILABLE = [
    "",
    "NA",
    "na",
    "NaN",
    "nan",
    "NAN",
    "N/A",
    "n/a",
    "#N/A",
    "<NA>",
    "NULL",
    "null",
    ".",
    "-",
    "?",
]
_WHOLE = re.compile(r"[1-9]\d*\.00?|\d(\.\d+)?[eE]\+\d\d")
_TRUTH = {"true": "1", "false": "0"}
_GROUPED = r"[-+]?[1-9]\d{{0,2}}(?:[{0}]\d{{3}})"


@dataclass(frozen=True, eq=False)
class Grid:
    """Cells as positions in a list of distinct texts, so that each text is cleaned and parsed once.

    `numbers`, `missing` and `text` go with `labels`; `lines` and `lengths` are each row's number and its
    count of cells in the file.
    """

    cells: np.ndarray
    labels: np.ndarray
    numbers: np.ndarray
    missing: np.ndarray
    text: np.ndarray
    lines: np.ndarray
    lengths: np.ndarray
    # Labels such as 1,234 that are one number with a decimal point and another with a decimal comma.
    ambiguous: np.ndarray

    @classmethod
    def from_rows(
        cls, rows: Iterable[Sequence[Any]], *, decimal: str | None = None, commas: bool = False
    ) -> Self:
        """`commas` says that the file is of a kind that often has decimal commas."""
        place: dict[Any, int] = defaultdict(count(1).__next__, {"": BLANK})
        flat, lengths, lines, widest = array("i"), array("i"), array("i"), 0
        for line, row in enumerate(rows, 1):
            if not any(row):
                continue
            widest = max(widest, len(row))
            if widest > MAX_ACTORS + 100:
                check_size(actors=widest)
            if widest * len(lengths) > MAX_CELLS:
                raise ValueError(f"There are more than {MAX_CELLS:,} cells, which is the limit.")
            flat.fromlist(list(map(place.__getitem__, row)))
            lengths.append(len(row))
            lines.append(line)
        merged, labels = pd.factorize(np.array([_clean(text) for text in place], dtype=object))
        merged = merged.astype(np.min_scalar_type(len(labels)))
        cells = np.zeros((len(lengths), widest), dtype=merged.dtype)
        cells[np.arange(widest) < np.asarray(lengths)[:, None]] = merged[np.asarray(flat)]
        numbers, missing, ambiguous = _parse(pd.Series(labels, dtype=object), decimal, commas)
        text = np.isnan(numbers) & ~missing
        return cls(
            cells, labels, numbers, missing, text, np.asarray(lines), np.asarray(lengths), ambiguous
        ).trimmed()

    @property
    def shape(self) -> tuple[int, ...]:
        return self.cells.shape

    def rows(self, index: Any) -> Self:
        return replace(self, cells=self.cells[index], lines=self.lines[index], lengths=self.lengths[index])

    def columns(self, index: Any) -> Self:
        return replace(self, cells=self.cells[:, index])

    def trimmed(self) -> Self:
        """Without empty rows, and without empty columns at either side."""
        filled = self.cells.any(axis=1)
        used = np.flatnonzero(self.cells.any(axis=0))
        if not used.size:
            raise ValueError("It holds no data.")
        return (self if filled.all() else self.rows(filled)).columns(slice(used[0], used[-1] + 1))

    def extents(self) -> np.ndarray:
        """Per row, the number of cells up to the last one that is filled."""
        return self.shape[1] - np.argmax(self.cells[:, ::-1] != BLANK, axis=1)

    def refuse_short_rows(self) -> None:
        """A row that lacks a cell does not say which one."""
        extents = self.extents()
        full = self.lengths[extents == extents.max()]
        for row in np.flatnonzero(self.lengths < full.min())[:1]:
            raise ValueError(
                f"Line {self.lines[row]} has {self.lengths[row]} cells, but others have {full.min()}. "
                "Write NA for a missing value."
            )

    def blank_means_zero(self) -> bool:
        """People who type a matrix often fill in only the ties."""
        zeros = (self.numbers == 0)[self.cells]
        np.fill_diagonal(zeros, False)
        return not zeros.any()

    def used(self) -> np.ndarray:
        """The positions of the labels that occur."""
        seen = np.zeros(len(self.labels), dtype=bool)
        for block in np.array_split(self.cells, self.cells.size // 2**20 + 1):
            seen[block] = True
        return np.flatnonzero(seen)

    def ids(self, cells: np.ndarray) -> list[str]:
        """These cells as actor ids. A column with gaps is often saved as 1.0, 2.0, ..."""
        return [re.sub(r"^(\d+)[.,]0+$", r"\1", label) for label in self.labels[cells]]


@dataclass(frozen=True, eq=False)
class Sheet:
    """A grid and what its format says about it. None leaves a matter to be guessed."""

    file: str
    name: str
    how: str
    grid: Grid
    header: bool | None = None
    ids: bool | None = None
    layout: str | None = None
    roster: Ids | None = None
    notes: tuple[str, ...] = ()
    # Why the grid cannot be trusted as a table of attributes.
    doubt: str = ""
    # Blanks cannot mark an empty cell.
    by_blanks: bool = False


def cell_text(value: Any) -> str:
    """A cell of a typed format as the text that a CSV file would hold."""
    if isinstance(value, str):
        return value
    if value is None or value is np.ma.masked or pd.isna(value):
        return "NA"
    return str(value).removesuffix(".0")


def _clean(text: str) -> str:
    """One spelling for a whole number, so that 14, 14.0 and 1.4E+01 are the same id."""
    text = text.strip()
    if not text.isascii():
        plain = unicodedata.normalize("NFKC", text)
        text = plain if re.fullmatch(r"[-\d.,]+", plain) else unicodedata.normalize("NFC", text)
    if _WHOLE.fullmatch(text) and (number := float(text)).is_integer() and number < 1e15:
        return str(int(number))
    return text


def _parse(labels: pd.Series, decimal: str | None, commas: bool) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    missing = labels.isin(NOT_AVAILABLE).to_numpy()
    numbers = np.array(_floats(labels))
    ambiguous = np.zeros(len(labels), dtype=bool)
    odd = labels[np.isnan(numbers) & ~missing]
    if odd.empty and not commas and decimal != ",":
        return numbers, missing, ambiguous
    texts = labels if commas or decimal == "," or odd.str.contains(",").any() else odd
    texts = texts.str.lower().replace(_TRUTH).str.replace("−", "-")
    texts = texts.str.replace(r"(?<=\d)[ \u00a0\u202f'’](?=\d{3}\b)", "", regex=True)
    either = {mark: texts.str.fullmatch(_GROUPED.format(mark)) for mark in ".,"}
    if decimal is None:
        proven = [
            mark
            for mark, other in (".,", ",.")
            if (texts.str.fullmatch(rf"[-+]?[\d{other}]*[{mark}]\d+(e[-+]?\d+)?") & ~either[mark]).any()
            or texts.str.fullmatch(_GROUPED.format(other) + "{2,}").any()
        ]
        if len(proven) != 1:
            ambiguous[texts.index] = either[","] | (either["."] & (commas or bool(proven)))
        decimal = proven[0] if len(proven) == 1 else None
    if decimal is not None:
        other = "," if decimal == "." else "."
        grouped = texts.str.fullmatch(_GROUPED.format(other) + rf"+(?:[{decimal}]\d*)?")
        texts = texts.mask(grouped, texts.str.replace(other, ""))
    numbers[texts.index] = _floats(texts.str.replace(",", "."))
    return numbers, missing, ambiguous


def _floats(texts: pd.Series) -> np.ndarray:
    # to_numeric says what is a number, but can be one bit off; float() gives back what was saved.
    valid = np.isfinite(pd.to_numeric(texts, errors="coerce").to_numpy(dtype=float))
    return np.where(valid, texts.to_numpy(dtype=object), np.nan).astype(float)
