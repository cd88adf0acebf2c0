"""R data files. They are parsed; no R code runs."""

import bz2
import gzip
import io
import lzma
import warnings
import zlib
from collections.abc import Callable, Iterator
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from ...data.base import MAX_WAVES, check_size
from ..grid import Grid, Sheet, cell_text
from ..sources import Budget

SUFFIXES = (".rdata", ".rda", ".rds")
_PACKED: dict[bytes, Callable[..., Any]] = {b"\x1f\x8b": gzip.open, b"BZ": bz2.open, b"\xfd7": lzma.open}


def read_r(file: str, name: str, content: bytes, budget: Budget) -> tuple[list[Sheet], list[str]]:
    """A sheet for each vector, matrix or data frame, and the names of the other objects."""
    import rdata

    content = _unpacked(file, content, budget)
    # The library raises whatever it trips over, so its failures cannot be listed.
    try:
        with warnings.catch_warnings(action="ignore"):
            parsed = rdata.parser.parse_data(content, extension=".rda" if content[:2] == b"RD" else ".rds")
    except Exception:
        raise ValueError("It is damaged, or no R data file.") from None
    sheets, skipped = [], []
    for label, node in _objects(parsed.object) if content[:2] == b"RD" else [(name, parsed.object)]:
        try:
            value = _converted(parsed, node)
        except Exception:
            value = None
        found = list(_sheets(file, label, value))
        sheets += found
        skipped += [] if found else [label]
    return sheets, skipped


def _converted(parsed: Any, node: Any) -> Any:
    import rdata

    def convert(part: Any) -> Any:
        with warnings.catch_warnings(action="ignore"):
            single = rdata.parser.RData(parsed.versions, parsed.extra, part)
            return rdata.conversion.convert(single, default_encoding="utf_8")

    value = convert(node)
    textual = isinstance(value, pd.Categorical) or (
        isinstance(value, np.ndarray) and value.dtype.kind in "OU"
    )
    if not textual or node.attributes is None:
        return value
    # The library drops the shape and the names of text and factors.
    facts = convert(node.attributes)
    cells = np.asarray(value, dtype=object).reshape(tuple(facts.get("dim", (-1, 1))), order="F")
    return pd.DataFrame(cells, *facts.get("dimnames", [facts.get("names")]))


def _unpacked(file: str, content: bytes, budget: Budget) -> bytes:
    while content[:2] in _PACKED:
        pieces = []
        try:
            with _PACKED[content[:2]](io.BytesIO(content)) as stream:
                while piece := stream.read(2**24):
                    budget.spend(len(piece), file)
                    pieces.append(piece)
        except (OSError, EOFError, lzma.LZMAError, zlib.error):
            raise ValueError("It is damaged, or no R data file.") from None
        content = b"".join(pieces)
    return content


def _objects(node: Any) -> Iterator[tuple[str, Any]]:
    """Walk the saved list, so that a function or a fitted model in it does not cost the data."""
    while node.tag is not None:
        symbol = node.tag.referenced_object or node.tag
        yield symbol.value.value.decode(errors="replace"), node.value[0]
        node = node.value[1]


def _sheets(file: str, name: str, value: Any) -> Iterator[Sheet]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _sheets(file, str(key) if str(key)[:1].isalpha() else f"{name}_{key}", item)
    elif isinstance(value, list):
        for number, item in enumerate(value[: MAX_WAVES + 1], 1):
            yield from _sheets(file, f"{name}_{number}", item)
    elif isinstance(value, pd.DataFrame):
        counted = isinstance(value.index, pd.RangeIndex) or list(value.index) == list(
            range(1, len(value) + 1)
        )
        header = None if isinstance(value.columns, pd.RangeIndex) else value.columns
        yield from _sheet(file, name, value.to_numpy(dtype=object), None if counted else value.index, header)
    elif getattr(value, "ndim", 0) == 3:
        check_size(waves=value.shape[2])
        for wave in range(value.shape[2]):
            yield from _sheets(file, f"{name}_{wave + 1}", value[:, :, wave])
    elif getattr(value, "ndim", 0) in (1, 2) and value.size > 1:
        names = [value.indexes.get(dim) for dim in value.dims] if hasattr(value, "dims") else []
        rows, columns = [*names, None, None][:2]
        cells = value if np.ma.isMaskedArray(value) else np.asarray(value)
        yield from _sheet(file, name, cells.reshape(len(cells), -1), rows, columns)


def _sheet(file: str, name: str, cells: np.ndarray, ids: Any, header: Any) -> Iterator[Sheet]:
    if not any(cell_text(cell).strip() for cell in cells.flat):
        return
    rows: Iterator[list[str]] = ([cell_text(cell) for cell in row.tolist()] for row in cells)
    if ids is not None:
        rows = ([cell_text(label), *row] for label, row in zip(ids, rows, strict=True))
    if header is not None:
        rows = chain([[""] * (ids is not None) + [cell_text(label) for label in header]], rows)
    grid = Grid.from_rows(rows, decimal=".")
    named = True if ids is not None else None if header is not None else False
    yield Sheet(file, name, f"R object {name!r}", grid, header=header is not None, ids=named)
