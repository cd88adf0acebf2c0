"""The values that surveys write for a missing answer."""

import numpy as np
import pandas as pd

from .grid import NOT_AVAILABLE, Grid

NOBODY = ("-", "none", "nobody", "no one")
_NINES = (9, 77, 88, 97, 98, 99, 888, 997, 998, 999, 9999, 99999)
_NUMBERS = (*_NINES, *(-code for code in (1, 2, 3, 7, 8, *_NINES)))
_WORDS = [
    typed(word)
    for word in ("absent", "missing", "refused", "no answer", "unknown")
    for typed in (str.lower, str.capitalize, str.upper)
]
_NO_NAMES = {word.casefold() for word in (*NOBODY, *_WORDS, *NOT_AVAILABLE)}
_SHORT_SCALE = 12


def usual_codes(grid: Grid) -> np.ndarray:
    """Per label, whether it is such a code. 0099 is an id."""
    usual = np.isin(grid.numbers, _NUMBERS)
    usual[usual] = [not label.startswith("0") for label in grid.labels[usual]]
    usual[grid.text] = pd.Index(grid.labels[grid.text], dtype=object).isin(_WORDS)
    return usual


def is_word_for_nobody(text: str) -> bool:
    """Whether it stands in a name's place, for no friend or no answer."""
    return text.casefold() in _NO_NAMES


def outlying_codes(values: np.ndarray) -> list[float]:
    """The usual codes that lie apart from the other values, as 9 does from a scale of 1 to 5."""
    found = np.unique(values[~np.isnan(values)])
    is_code = np.isin(found, _NUMBERS)
    # 0 is a value of many scales, but not of ages from 12 to 14.
    others = found[~is_code & (found != 0)]
    if others.size > 1 and others[0] > max(np.ptp(others), 2):
        is_code |= found == 0
    ordinary, codes = found[~is_code], found[is_code].tolist()
    if not ordinary.size:
        return []
    low, high = ordinary[[0, -1]].tolist()
    short = high - low < _SHORT_SCALE and not (ordinary % 1).any()
    # A scale from -3 to 3, or from 1 to 9, runs on through its codes.
    for code in sorted(codes, key=lambda code: max(low - code, code - high)):
        near = max(low - code, code - high) <= (1 if short else max((high - low) / 2, 1))
        if near and not (code < 0 <= low and -code < high and code - 1 not in codes):
            low, high = min(low, code), max(high, code)
    return [code for code in codes if not low <= code <= high]
