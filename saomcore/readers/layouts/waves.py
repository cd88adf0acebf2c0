"""Finding the wave in a name or in a column."""

import re

import numpy as np
import pandas as pd

from ...data.base import MAX_WAVES, check_size
from ...data.ids import listing
from ..grid import Grid
from ..sources import natural
from .piece import refuse_strays, require

_YEARS = range(1800, 2200)


def split_wave(name: str) -> tuple[str, int | None]:
    """alcohol_t2 -> (alcohol, 2)."""
    found = re.search(r"(?:^|(?<=[\W_]))(?:wave|time|w|t)[\W_]?(\d{1,4})(?![^\W_])", name, re.IGNORECASE)
    found = found or re.search(r"(?:[Ww]ave|(?<=[a-z\d])[TW])?(?<!\d)(\d{1,4})$", name)
    if found is None or (int(found[1]) > MAX_WAVES and int(found[1]) not in _YEARS):
        return name, None
    parts = (name[: found.start()].strip(" ._-"), name[found.end() :].strip(" ._-"))
    return "_".join(part for part in parts if part), int(found[1])


def rows_by_wave(body: Grid, column: int) -> tuple[dict[int, np.ndarray], tuple[str, ...]]:
    """The rows of each wave, by its number, and a note if the order of the waves is not evident."""
    require(body, column, "wave")
    refuse_strays(body, [column], "a wave")
    cells = body.cells[:, column]
    for line in body.lines[body.missing[cells]][:1]:
        raise ValueError(f"Line {line} has no wave.")
    found = pd.unique(cells)
    check_size(waves=len(found))
    labels = body.ids(found)
    stems, numbers = zip(*map(split_wave, labels), strict=True)
    if len(set(stems)) == 1 and None not in numbers and len(set(numbers)) == len(numbers):
        return {number: cells == cell for number, cell in sorted(zip(numbers, found, strict=True))}, ()
    order = list(range(len(found)))
    if not np.isnan(body.numbers[found]).any():
        order = np.argsort(body.numbers[found]).tolist()
    elif all(re.match(r"\d{4}-\d\d", label) for label in labels):
        order.sort(key=lambda at: natural(labels[at]))
    elif all(re.fullmatch(r"\d\d?[-./]\d\d?[-./]\d{2,4}", label) for label in labels):
        raise ValueError(
            f"The order of the dates {listing(labels)} is unclear. Number the waves, or write 2024-01-31."
        )
    note = f"The waves were taken in the order {listing([labels[at] for at in order], MAX_WAVES)}."
    return {number: cells == found[at] for number, at in enumerate(order, 1)}, (note,)
