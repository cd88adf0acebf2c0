"""The codes of a network's cells, and how the user's codes become them."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from ..errors import with_hint
from .base import as_numbers
from .ids import Ids, as_id, places_among
from .waves import EdgeList, is_sparse

MISSING = -1
STRUCTURAL_ZERO = 10
STRUCTURAL_ONE = 11

_UNDECLARED = -2
_CELLS_AT_ONCE = 1 << 20
_MEANINGS = {
    "tie": (1, {1}),
    "no_tie": (0, {0}),
    "missing": (MISSING, set()),
    "absent": (STRUCTURAL_ZERO, {10}),
    "forced": (STRUCTURAL_ONE, {11}),
}


def is_tie(codes: np.ndarray) -> np.ndarray:
    return (codes == 1) | (codes == STRUCTURAL_ONE)


def pairs_of(cells: np.ndarray) -> np.ndarray:
    """(pairs, 2): the sender and receiver of each true cell, in rising order. Far quicker than `argwhere`."""
    return np.column_stack(np.divmod(np.flatnonzero(cells), len(cells)))


def column_counts(cells: np.ndarray) -> np.ndarray:
    """The true cells in each column. Adding in 16 bits, which hold any count of actors, is the quick way."""
    return cells.sum(axis=0, dtype=np.uint16).astype(np.int64)


def barred_cells(codes: np.ndarray) -> np.ndarray:
    """The cells of a wave that cannot hold a tie, the diagonal among them."""
    barred = codes == STRUCTURAL_ZERO
    np.fill_diagonal(barred, True)
    return barred


def shut_out(barred: np.ndarray) -> np.ndarray:
    """The actors whose whole row and column are barred, which marks them as absent."""
    return np.logical_and(barred.all(axis=0), barred.all(axis=1))


def make_coding(**declared: Any) -> dict[float, int]:
    """User's code -> ours. A declared code wins over a default one."""
    lists = {
        name: set(as_numbers(list(codes) if isinstance(codes, Iterable) else [codes], f"`{name}`").tolist())
        for name, codes in declared.items()
    }
    defaults = [name for name in lists if lists[name] == _MEANINGS[name][1]]
    owner = {code: name for name in defaults for code in lists[name]}
    for name in (name for name in lists if name not in defaults):
        for code in lists[name]:
            if code in owner and owner[code] not in defaults:
                raise ValueError(f"The code {code:g} is declared both as `{owner[code]}` and as `{name}`.")
            owner[code] = name
    return {code: _MEANINGS[name][0] for code, name in owner.items()}


def _recode(values: np.ndarray, coding: dict[float, int]) -> np.ndarray:
    codes = np.full(values.shape, coding.get(0, _UNDECLARED), dtype=np.int8)
    # Nearly all cells are 0, so only the others are looked at for each code.
    places = np.flatnonzero(values != 0)
    others = values.ravel()[places]
    own = np.full(len(places), _UNDECLARED, dtype=np.int8)
    for value, code in coding.items():
        own[others == value] = code
    own[np.isnan(others)] = MISSING
    codes.ravel()[places] = own
    return codes


def _undeclared(value: float, number: int, row: int, column: int, ids: Ids | None) -> ValueError:
    pair = f" (from {ids[row]!r} to {ids[column]!r})" if ids else ""
    code = as_id(value)
    return with_hint(
        f"Wave {number}, row {row + 1}, column {column + 1}{pair} holds {code}, which is not a declared "
        "code. Declare it as a tie, no tie, missing or absent.",
        f"tie=(1, {code}), no_tie=(0, {code}), missing=({code},) or absent=({code},)",
    )


def write_matrix(out: np.ndarray, wave: Any, ids: Ids | None, coding: dict[float, int], number: int) -> None:
    size = len(out)
    step = max(1, _CELLS_AT_ONCE // size)
    rows_of = wave.tocsr() if is_sparse(wave) else wave.iloc if isinstance(wave, pd.DataFrame) else wave
    for start in range(0, size, step):
        block = rows_of[start : start + step]
        what = f"wave {number}" + (f" (counting from row {start + 1})" if start else "")
        values = block.toarray() if is_sparse(block) else block
        if type(values) is not np.ndarray or values.dtype.kind not in "iuf":
            values = as_numbers(values, what)
        codes = out[start : start + step] = _recode(values, coding)
        np.fill_diagonal(codes[:, start:], 0)
        if codes.min() == _UNDECLARED:
            row, column = divmod(int(codes.argmin()), size)
            raise _undeclared(values[row, column], number, start + row, column, ids)


def write_edges(out: np.ndarray, wave: EdgeList, ids: Ids, coding: dict[float, int], number: int) -> None:
    at = places_among(wave.nodes, ids, f"Wave {number} names ids that")
    rows, columns = at[wave.senders], at[wave.receivers]
    if wave.values is None:
        out[rows, columns] = 1
        return
    codes = out[rows, columns] = _recode(wave.values, coding)
    for edge in np.flatnonzero((codes == _UNDECLARED) & (rows != columns))[:1]:
        raise _undeclared(wave.values[edge], number, rows[edge], columns[edge], ids)
    for edge in np.flatnonzero((out[rows, columns] != codes) & (rows != columns))[:1]:
        raise ValueError(
            f"Wave {number} lists the pair from {ids[rows[edge]]!r} to {ids[columns[edge]]!r} "
            "more than once, with values that disagree."
        )
