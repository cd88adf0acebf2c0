"""The layout with a row and a column per actor."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from ...data.base import check_size
from ...data.ids import as_ids, square_ids
from ..grid import Grid
from .headers import distinct
from .piece import Piece, ids_in


def cut_matrix(body: Grid, headings: list[str] | None, ids: bool | None) -> Piece:
    rows, columns = body.shape
    check_size(actors=rows)
    if ids is None:
        first = body.cells[:, 0]
        ids = distinct(first) and (
            columns == rows + 1 or body.text[first].all() or (headings or ["-"])[0] == ""
        )
    values = body.columns(slice(int(ids), None))
    if values.shape[1] != rows:
        extents = body.extents()
        odd = np.flatnonzero(extents != np.bincount(extents).argmax())
        raise ValueError(
            f"A matrix must be square, but this has {rows} rows and {values.shape[1]} columns."
            + (f" Line {body.lines[odd[0]]} has {extents[odd[0]]} cells." if odd.size else "")
        )
    if not values.blank_means_zero():
        body.refuse_short_rows()
    index = pd.Index(ids_in(body, 0)) if ids else None
    names = (
        pd.Index(as_ids(re.sub(r"^(\d+)\.0+$", r"\1", name) for name in headings[ids:])) if headings else None
    )
    actors, frame = square_ids(pd.DataFrame(values.cells, index, names, copy=False), "the matrix")
    if (
        actors is not None
        and actors == tuple(map(str, range(rows)))
        and not (ids and headings and headings[0])
    ):
        actors = None  # the positions that pandas writes
    return Piece("matrix", replace(values, cells=frame.to_numpy()), actors)
