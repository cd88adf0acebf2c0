"""Finding the titles and the header of a grid, and what the header's words mean."""

import re
from dataclasses import replace

import numpy as np

from ...data.ids import listing
from ..grid import BLANK, Grid, Sheet

_ID = r"(id|name|nr|no|number|code)"
_FRIEND = r"(best)?friend"
_WAVE = r"((wave|time|w|t)\d+)"
_WORDS = {
    "source": rf"(source|sender|from|ego|tail|src|nominator|chooser|i){_ID}?",
    "target": rf"(target|receiver|recipient|to|alter|head|dst|nominee|nominated|chosen|{_FRIEND}|j){_ID}?",
    "wave": rf"(wave|time|period|t|timepoint|observation|occasion|year){_ID}?",
    "value": r"value|weight|tie|code|strength",
    "id": rf"id|ids|name|label|pid|(actor|node|vertex|pupil|student|person|respondent|subject|child){_ID}?",
    "choice": rf"{_WAVE}?({_FRIEND}|nom|nomination|nominee|choice|alter|target|name)\d+{_WAVE}?",
    "spell": r"(start|end|join|joins|joined|leave|leaves|left|entry|exit)\d*",
}
_TOP = 20


def meaning(label: str) -> str | None:
    """What a column with this heading holds, if the word is a known one."""
    word = re.sub(r"[\W_]", "", label.casefold())
    return next((kind for kind, pattern in _WORDS.items() if re.fullmatch(pattern, word)), None)


def distinct(cells: np.ndarray) -> bool:
    return len(np.unique(cells)) == len(cells)


def counts_up(numbers: np.ndarray) -> bool:
    """Whether these are 0, 1, 2, ... or 1, 2, 3, ..."""
    return len(numbers) > 1 and numbers[0] in (0, 1) and bool((np.diff(numbers) == 1).all())


def split_header(sheet: Sheet, header: bool | None) -> tuple[list[str] | None, Grid, list[str]]:
    """The header if there is one, the rows below it, and notes on what was skipped."""
    grid, notes = (sheet.grid, []) if sheet.header is not None else _without_titles(sheet.grid)
    if sheet.header is None and header is not False and _lacks_corner(grid):
        cells = grid.cells.copy()
        cells[0] = np.roll(cells[0], 1)
        grid, header = replace(grid, cells=cells), True
    if sheet.header is not None:
        header = sheet.header
    elif header is None:
        header = _has_header(grid)
    return (
        (grid.labels[grid.cells[0]].tolist(), grid.rows(slice(1, None)), notes)
        if header
        else (None, grid, notes)
    )


def _names_columns(grid: Grid, row: int) -> bool:
    """Whether a row holds known headings and no values."""
    cells = grid.cells[row][grid.cells[row] != BLANK]
    known = [meaning(label) for label in grid.labels[cells[:_TOP]]]
    fresh = not np.isin(
        cells[: len(known)][[kind is not None for kind in known]], grid.cells[row + 1 :, :2]
    ).any()
    return bool(any(known) and grid.text[cells].all() and fresh and not set(known) <= {"choice"})


def _without_titles(grid: Grid) -> tuple[Grid, list[str]]:
    """The grid without the titles above it and the remarks below, and a note for each."""
    extents = grid.extents()
    usual = int(np.bincount(extents[len(extents) // 2 :]).argmax())
    regular = np.mean(extents[len(extents) // 2 :] == usual) >= 0.75

    def is_title(row: int) -> bool:
        cells = grid.cells[row][grid.cells[row] != BLANK]
        words = cells[grid.text[cells]]
        if not words.size or np.isin(words, grid.cells[row + 1 :, : min(usual + 1, _TOP)]).any():
            return False
        if any(_names_columns(grid, below) for below in range(row + 1, min(row + 5, len(extents)))):
            return len(cells) == 1 or not _names_columns(grid, row)
        if usual == 1:
            return (
                bool(extents[row] > 1 or grid.text[grid.cells[row + 1, 0]])
                and not grid.text[grid.cells[-1, 0]]
            )
        following = grid.cells[row + 1]
        above_numbers = not grid.text[following].any()
        if len(cells) == 1:
            # One heading above two columns is how R saves a vector with names.
            return usual > 2 or above_numbers or " " in grid.labels[cells[0]] or grid.text[following].all()
        if grid.text[following[0]] and not grid.text[following[1:]].any() and not grid.text[cells[1:]].any():
            return False  # an id with fewer values than the others
        if regular and not usual - 1 <= extents[row] <= grid.shape[1] - (grid.shape[1] > usual):
            return not _names_columns(grid, row)
        return bool(
            regular and extents[row] < usual and above_numbers and not counts_up(_first(grid, row + 1))
        )

    start = 0
    while start < min(_TOP, len(extents) - 1) and is_title(start):
        start += 1
    stop = len(extents)
    while stop > max(start + 1, len(extents) - _TOP) and _is_footnote(grid, stop - 1):
        stop -= 1
    skipped = [*range(start), *range(stop, len(extents))]
    texts = [" ".join(grid.labels[grid.cells[row]]).strip() for row in skipped]
    lines = listing(grid.lines[skipped].tolist())
    which = f"Line {lines} was" if len(skipped) == 1 else f"Lines {lines} were"
    notes = [f"{which} skipped as a title or remark: {listing(texts)}."] * bool(skipped)
    return grid.rows(slice(start, stop)).trimmed() if skipped else grid, notes


def _first(grid: Grid, start: int) -> np.ndarray:
    return grid.numbers[grid.cells[start:, 0]]


def _is_footnote(grid: Grid, row: int) -> bool:
    label = grid.labels[grid.cells[row, 0]]
    if (grid.cells[:row] == grid.cells[row, 0]).any():
        return False
    if re.fullmatch(r"(grand )?(totals?|sum|mean|average)|.*:", label, re.IGNORECASE):
        return True
    return not grid.cells[row, 1:].any() and bool(re.search(r"^#|[:=]|(\S+\s+){4}", label))


def _lacks_corner(grid: Grid) -> bool:
    """R writes no heading above row names, so its header is one cell short."""
    extents = grid.extents()
    width = grid.shape[1]
    top = grid.cells[0, : width - 1]
    if len(extents) < 3 or extents[0] != width - 1 or (extents[1:] != width).any() or not top.all():
        return False
    if not distinct(grid.cells[1:, 0]):
        return False
    if set(top) == set(grid.cells[1:, 0]):
        return True
    return bool(grid.text[top].all() and not np.isin(top, grid.cells[1:]).any())


def _has_header(grid: Grid) -> bool:
    """Whether the first row names the columns. The rules run from the surest sign to the weakest."""
    rows, columns = grid.shape
    top, body = grid.cells[0], grid.cells[1:]
    if _names_columns(grid, 0):
        return True
    if rows == 1:
        return False
    sample = body[:200]
    # Words above a column of numbers.
    if (grid.text[top] & (grid.text[sample].mean(axis=0) < 0.5) & ~grid.missing[sample].all(axis=0)).any():
        # One stray word in a row of numbers is a fault to report, not a header.
        stray = grid.text[top].sum() == 1 and columns > 3 and not distinct(top)
        if not stray and not np.isin(top[grid.text[top]], sample).any():
            return True
    # A matrix whose first row and first column hold the same ids.
    if rows == columns > 2 and np.isnan(grid.numbers[top[0]]) and distinct(top[1:]):
        whole = not (grid.numbers[top[1:]] % 1 > 0).any()
        gapped = grid.missing[grid.cells.diagonal()].all() and not counts_up(grid.numbers[top[1:]])
        if whole and set(top[1:]) == set(body[:, 0]) and not (gapped and not grid.text[top[1:]].all()):
            return True
    # An empty corner above row names.
    if top[0] == BLANK and columns > 2 and body[:, 0].all() and distinct(body[:, 0]) and distinct(top):
        return counts_up(grid.numbers[top[1:]]) or (
            grid.text[top[1:]].all() or len(np.unique(sample[:, 1:])) < 6
        )
    # One row too many for a square matrix.
    if rows == columns + 1 and columns > 2 and distinct(top) and top.all():
        return grid.text[top].all() or (columns > 4 and not (grid.numbers[top] % 1 > 0).any())
    # Words that never recur, above rows of other words.
    if grid.text[top[top != BLANK]].all() and rows > 5 and not np.isin(top[top != BLANK], body).any():
        recurring = np.bincount(body.ravel())[body] > 1
        if (recurring & (body != BLANK)).any(axis=1).mean() > 0.5 and np.isin(body[:, 1:2], body[:, 0]).any():
            shown = ", ".join(grid.labels[top[:4]])
            raise ValueError(
                f"Its first row ({shown}) may be a header or ties. Set the reading option for the header."
            )
        return columns == 1 or len(np.unique(body[:, 1:])) < len(body) / 2
    return False
