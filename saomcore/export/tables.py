"""Any table as CSV."""

import csv
import io
import re

import numpy as np
import pandas as pd

from saomcore.data.ids import only_counts

_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)
_FORMULA_START = r"\s*[=+\-@＝＋－＠]"
# A spreadsheet that splits at semicolons or tabs begins a cell in the middle of ours, whatever the quotes.
_FORMULA = re.compile(rf"(?:^|(?<=[;\t\n]))(?=\"?{_FORMULA_START})")


def _as_text(cell: object) -> object:
    """An apostrophe in front makes a spreadsheet show what it would otherwise compute."""
    if cell is None or isinstance(cell, int | float | np.number | np.bool_) or cell is pd.NA:
        return cell
    text = re.sub("\r\n?", "\n", str(cell))
    return text if _NUMBER.fullmatch(text) else _FORMULA.sub("'", text)


def heading_of(name: object) -> str:
    """A column's or a level's name as one text, also if it has several parts or none."""
    parts = name if isinstance(name, tuple) else (name,)
    return " ".join(str(part) for part in parts if part not in ("", None))


def to_csv(table: pd.DataFrame | pd.Series, *, index: bool | None = None) -> str:
    """Numbers in full precision, and text that no spreadsheet takes for a formula.

    The index is written unless it only counts the rows; `index` overrides that.
    """
    if not isinstance(table, pd.DataFrame | pd.Series):
        raise ValueError(f"Expected a DataFrame or a Series, not a {type(table).__name__}.")
    frame = table.to_frame() if isinstance(table, pd.Series) else table
    if index is None:
        index = not only_counts(frame.index)
    headings = list(map(heading_of, frame.columns))
    columns = [frame.iloc[:, place].array for place in range(len(headings))]
    if index:
        headings = [*map(heading_of, frame.index.names), *headings]
        levels = map(frame.index.get_level_values, range(frame.index.nlevels))
        columns = [*(level.array for level in levels), *columns]
    safe = pd.DataFrame(dict(enumerate(columns)))
    for place in safe:
        if not pd.api.types.is_numeric_dtype(safe[place]):
            safe[place] = safe[place].astype(object).map(_as_text, na_action="ignore")
    stream = io.StringIO()
    csv.writer(stream, lineterminator="\n").writerow(map(_as_text, headings))
    safe.to_csv(stream, header=False, index=False, lineterminator="\n")
    return stream.getvalue()
