"""The layouts that list ties: edge lists and nominations."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ...data.ids import Ids, are_placeholders, listing
from ..grid import Grid
from .guessing import wave_comes_first
from .piece import Piece, refuse_strays, require
from .waves import rows_by_wave


def cut_pairs(
    layout: str, body: Grid, headings: list[str] | None, kinds: list[str | None], roster: Ids | None
) -> Iterator[Piece]:
    if layout == "edges":
        columns = _edge_columns(body, headings, kinds)
        source, targets, wave = columns["source"], [columns["target"]], columns.get("wave")
        value = [columns["value"]] if "value" in columns else []
    else:
        wave, value = kinds.index("wave") if "wave" in kinds else None, []
        others = [at for at in range(body.shape[1]) if at != wave]
        source = next((at for at in others if kinds[at] in ("id", "source")), others[0])
        targets = [at for at in others if kinds[at] in ("choice", "target")]
        targets = targets or [at for at in others if at != source]
        if not targets:
            raise ValueError("Nominations need a column of ids and at least one of choices.")
    require(body, source, "sender")
    if roster is None:
        refuse_strays(body, [source, *targets], "an actor")
        if not body.text[body.cells[:, source]].any():
            refuse_strays(body, [source], "a sender", or_missing=True)
    senders = np.zeros(len(body.labels), dtype=bool)
    senders[body.cells[:, source]] = True
    # NA, and in nominations 0, fill the places that name nobody, unless somebody has that id.
    nobody = (body.missing | ((body.numbers == 0) & (layout == "nominations"))) & ~senders
    if roster is not None:
        nobody[:] = False
    waves, notes = rows_by_wave(body, wave) if wave is not None and len(body.cells) else ({}, ())
    used = {source, wave, *targets, *value}
    if unused := [heading for at, heading in enumerate(headings or ()) if at not in used and heading]:
        notes += (f"The columns {listing(unused)} were not used.",)
    parts: dict[int | None, Grid] = {number: body.rows(rows) for number, rows in waves.items()}
    for number, part in (parts or {None: body}).items():
        row, column = np.nonzero(~nobody[part.cells[:, targets]])
        pairs = np.column_stack([part.cells[row, source], part.cells[:, targets][row, column]])
        own = roster or tuple(dict.fromkeys(part.ids(pd.unique(part.cells[:, source]))))
        ordered = roster is not None or (layout == "nominations" and len(own) == len(part.cells))
        values = part.columns(value).rows(row)
        own_wave = None if number is None else (number,)
        yield Piece(layout, values, ids=own, pairs=pairs, ordered=ordered, waves=own_wave, notes=notes)


def _edge_columns(body: Grid, headings: list[str] | None, kinds: list[str | None]) -> dict[str, int]:
    """Which column holds the source, the target and, if any, the value and the wave."""
    columns: dict[str, int] = {
        kind: kinds.index(kind) for kind in ("source", "target", "wave", "value") if kind in kinds
    }
    free = [at for at in range(body.shape[1]) if at not in columns.values()]
    if "source" not in columns or "target" not in columns:
        if not columns and wave_comes_first(body):
            columns["wave"] = free.pop(0)
        for kind in ("source", "target"):
            if kind not in columns:
                if not free:
                    raise ValueError("An edge list needs a column of senders and one of receivers.")
                columns[kind] = free.pop(0)
    if headings and not are_placeholders(headings):
        free = [at for at in free if not body.text[body.cells[:, at]].any() and kinds[at] != "id"]
        if "value" in columns or not free:
            return columns
        if len(free) == 1:
            return columns | {"value": free[0]}
        raise ValueError(
            f"It is unclear what {listing(headings[at] for at in free)} hold. "
            "Head the column of tie values `value` and that of waves `wave`."
        )
    if len(free) == 1 and "wave" not in columns:
        listed = pd.DataFrame(
            body.cells[:, [columns["source"], columns["target"], free[0]]]
        ).drop_duplicates()
        if listed.duplicated([0, 1]).mean() > 0.05:
            return columns | {"wave": free[0]}
    spare = [kind for kind in ("value", "wave") if kind not in columns]
    if len(free) > len(spare):
        raise ValueError(f"An edge list without a header has 2 to 4 columns, not {body.shape[1]}.")
    return columns | dict(zip(spare, free, strict=False))
