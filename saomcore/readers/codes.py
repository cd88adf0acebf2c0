"""From the labels in a table's cells to numbers, by the codes that the user declared."""

import numpy as np
import pandas as pd

from ..errors import with_hint
from .grid import BLANK
from .table import CODE_KINDS, Table, piece_of

# Stand-ins for the declared meanings while waves with different codes are brought together.
_STANDARD = {"no_tie": 0, "tie": 1, "absent": 10, "forced": 11, "missing": np.nan}


def is_declared(table: Table, kind: str) -> np.ndarray:
    """Per label of the table, whether it is one of the codes of this kind."""
    grid, codes = piece_of(table).values, table.codes.get(kind, ())
    words = [code for code in codes if isinstance(code, str)]
    found = np.isin(grid.numbers, [code for code in codes if not isinstance(code, str)])
    return found | pd.Series(grid.labels).isin(words).to_numpy() if words else found


def label_numbers(table: Table, meanings: dict[str, float]) -> np.ndarray:
    """Per label its number, with the declared codes replaced by `meanings`."""
    grid = piece_of(table).values
    numbers, unexplained = grid.numbers.copy(), grid.text.copy()
    for kind, number in meanings.items():
        declared = is_declared(table, kind)
        numbers[declared], unexplained[declared] = number, False
    _refuse(
        table, unexplained, "which is not a number. Correct it, or declare it as a code, such as for missing."
    )
    _refuse(table, grid.ambiguous, "which may have decimals or thousands. Set the decimal sign.")
    return numbers


def tie_numbers(table: Table) -> np.ndarray:
    """Per label one of the standard codes. What is not declared keeps its value, for Network to refuse."""
    piece = piece_of(table)
    declared = {kind: is_declared(table, kind) for kind in CODE_KINDS}
    for at in np.flatnonzero(sum(declared.values()) > 1)[:1]:
        kinds = " and as ".join(kind.replace("_", " ") for kind in CODE_KINDS if declared[kind][at])
        raise ValueError(f"{table.file}: the code {piece.values.labels[at]} is declared both as {kinds}.")
    numbers = label_numbers(table, _STANDARD)
    redefined = np.isin(piece.values.numbers, [_STANDARD[kind] for kind in table.codes if kind in _STANDARD])
    stray = redefined & (sum(declared.values()) == 0)
    _refuse(table, stray, "which is not a declared code. Say whether it is a tie, no tie, missing or absent.")
    if piece.layout == "matrix" and not piece.values.cells.all() and piece.values.blank_means_zero():
        numbers[BLANK] = 0
    with np.errstate(over="ignore"):
        small = numbers.astype(np.float16)
    return small if np.array_equal(small, numbers, equal_nan=True) else numbers


def refuse_doubtful(table: Table) -> None:
    """Raise for a value such as 99 that was declared neither as missing nor as valid."""
    declared = {code for codes in table.codes.values() for code in codes}
    if doubtful := [code for code in table.doubtful_codes if code not in declared]:
        codes = ", ".join(code if isinstance(code, str) else f"{code:g}" for code in doubtful)
        raise with_hint(
            f"{table.variable} ({table.file}) holds {codes}, which may stand for no answer. "
            "Declare each as missing or as valid.",
            f"missing={doubtful} or valid={doubtful}",
        )


def _refuse(table: Table, wrong: np.ndarray, advice: str) -> None:
    """Raise for the first cell with one of the `wrong` labels."""
    piece = piece_of(table)
    grid = piece.values
    if not wrong.any():
        return
    cells = wrong[grid.cells]
    if piece.layout == "matrix":
        np.fill_diagonal(cells, False)
    if cells.any():
        row, column = divmod(int(cells.argmax()), cells.shape[1])
        place = f"line {grid.lines[row]}" if grid.lines[row] else f"actor {(piece.ids or ())[row]!r}"
        if piece.pairs is None:
            place += f" (row {row + 1}, column {column + 1} of the values)"
        label = grid.labels[grid.cells[row, column]]
        raise ValueError(f"{table.variable} ({table.file}): {place} holds {label!r}, {advice}")
