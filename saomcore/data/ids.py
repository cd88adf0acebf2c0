"""Actor ids: cleaning them, finding them in pandas objects, and matching them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

Ids = tuple[str, ...]


def as_id(value: object) -> str:
    """One spelling for 7, 7.0 and " 7", and for both Unicode forms of an accent."""
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    return unicodedata.normalize("NFC", str(value)).strip()


def listing(items: Iterable[object], most: int = 8) -> str:
    items = list(items)
    rest = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(map(repr, items[:most])) + rest


def as_ids(values: Iterable[Any]) -> Ids:
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise ValueError(f"Actor ids must be a list, not {values!r}.")
    ids = tuple("" if pd.isna(value) is True else as_id(value) for value in values)
    if "" in ids:
        raise ValueError(f"The actor in position {ids.index('') + 1} has no id.")
    if repeated := [name for name, count in Counter(ids).items() if count > 1]:
        raise ValueError(f"These actor ids repeat: {listing(repeated)}. Give each actor one id.")
    return ids


def numbered(count: int, first: int = 1) -> Ids:
    return tuple(map(str, range(first, first + count)))


def only_counts(index: pd.Index) -> bool:
    """Whether an index is the default 0, 1, 2, ..., and so says nothing."""
    return index.name is None and index.equals(pd.RangeIndex(len(index)))


def index_ids(index: pd.Index) -> Ids | None:
    return None if only_counts(index) else as_ids(index)


def are_placeholders(labels: Sequence[str]) -> bool:
    """Whether these are the V1, V2, ... that R writes above a matrix without names."""
    return all(re.fullmatch(f"[VX]{at}", label) for at, label in enumerate(labels, 1))


def positions(wanted: Ids, held: Ids, wanted_in: str, held_in: str) -> np.ndarray:
    """Where each wanted id stands among those held, which must be the same set."""
    place = {name: at for at, name in enumerate(held)}
    if place.keys() != set(wanted):
        raise mismatch(wanted, held, wanted_in, held_in)
    return np.array([place[name] for name in wanted], dtype=np.intp)


def places_among(ids: Sequence[str], actors: Ids, whose: str = "These ids") -> np.ndarray:
    """Where each of some ids stands among all the actors."""
    place = {actor: at for at, actor in enumerate(actors)}
    if unknown := [name for name in ids if name not in place]:
        raise ValueError(f"{whose} are not among the actors: {listing(unknown)}.")
    return np.array([place[name] for name in ids], dtype=np.intp)


def mismatch(first: Ids, second: Ids, first_in: str, second_in: str) -> ValueError:
    message = f"The actor ids of {first_in} and {second_in} do not match."
    for ids, others, where in ((first, set(second), first_in), (second, set(first), second_in)):
        if only := [name for name in ids if name not in others]:
            message += f" Only in {where}: {listing(only)}."
    return ValueError(message)


def row_ids(values: Any, actors: Iterable[Any] | None, count: int) -> tuple[Ids | None, np.ndarray]:
    """The ids of a table with a row per actor, and the order of rows that goes with them."""
    own = index_ids(values.index) if isinstance(values, pd.Series | pd.DataFrame) else None
    if actors is None:
        return own, np.arange(count)
    given = as_ids(actors)
    if own is not None:
        return given, positions(given, own, "`actors`", "the values")
    if len(given) != count:
        raise ValueError(f"There are {len(given)} actor ids for {count} rows of values.")
    return given, np.arange(count)


def square_ids(frame: pd.DataFrame, where: str) -> tuple[Ids | None, pd.DataFrame]:
    """The ids of an actor-by-actor frame, and the frame with its columns in the order of its rows."""
    rows, columns = index_ids(frame.index), index_ids(frame.columns)
    if columns is None:
        if rows is None or set(rows) != set(numbered(len(rows), 0)):
            return rows, frame
        columns = numbered(len(rows), 0)
    if rows is None:
        if set(columns) != set(numbered(len(columns), 0)):
            return (None if are_placeholders(columns) else columns), frame
        rows = numbered(len(columns), 0)
    if set(rows) != set(columns):
        # R rewrites column names that are not valid in its language: 7 as X7, "Ann Lee" as Ann.Lee.
        in_r = tuple(re.sub(r"[^\w.]", ".", re.sub(r"^(?=\d)", "X", name)) for name in rows)
        if len(set(in_r)) == len(rows) and set(in_r) == set(columns):
            return rows, frame.iloc[:, positions(in_r, columns, "", "")]
        if are_placeholders(columns):
            return rows, frame
    if rows == columns:
        return rows, frame
    return rows, frame.iloc[:, positions(rows, columns, f"the rows of {where}", "its columns")]
