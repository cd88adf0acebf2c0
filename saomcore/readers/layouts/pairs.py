"""The layouts that list ties: edge lists and nominations."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from ...data.ids import Ids, are_placeholders, listing
from ..grid import Grid
from ..spelling import plain
from .actors import cut_per_actor
from .guessing import wave_comes_first
from .headers import distinct
from .piece import Piece, owner_column, refuse_strays, require, without_copied_rows
from .waves import rows_by_wave


def cut_edges(
    body: Grid, headings: list[str] | None, kinds: list[str | None], roster: Ids | None
) -> Iterator[Piece]:
    columns = _edge_columns(body, headings, kinds)
    source, target = columns["source"], columns["target"]
    require(body, source, "sender")
    if roster is None:
        _refuse_slips(body, source, [target])
    parts, notes = _by_wave(body, columns.get("wave"))
    if unused := [name for at, name in enumerate(headings or ()) if at not in columns.values() and name]:
        notes += (f"The columns {listing(unused)} were not used.",)
    nobody = _naming_nobody(body, source, body.missing & (roster is None))
    for waves, part in parts:
        ties = part.rows(~nobody[part.cells[:, target]])
        yield Piece(
            "edges",
            ties.columns([columns["value"]] if "value" in columns else []),
            ids=roster or _senders(part, source),
            pairs=ties.cells[:, [source, target]],
            ordered=roster is not None,
            waves=waves,
            notes=notes,
        )


def cut_nominations(body: Grid, headings: list[str] | None, kinds: list[str | None]) -> Iterator[Piece]:
    """A piece for each wave's choices, and for each variable in the other columns."""
    wave = kinds.index("wave") if "wave" in kinds else None
    others = [at for at in range(body.shape[1]) if at != wave]
    source = owner_column(headings, kinds)
    source = others[0] if source is None else source
    targets = [at for at in others if kinds[at] in ("choice", "target")]
    targets = targets or [at for at in others if at != source]
    if not targets:
        raise ValueError("Nominations need a column of ids and at least one of choices.")
    require(body, source, "sender")
    _refuse_slips(body, source, targets)
    body, copies = without_copied_rows(body)
    # With one row for each actor, a column such as Year does not tell waves apart.
    parts, notes = _by_wave(body, None if distinct(body.cells[:, source]) else wave)
    nobody = _naming_nobody(body, source, body.missing | (body.numbers == 0))
    for waves, part in parts:
        senders = _senders(part, source)
        _refuse_second_rows(part, source)
        for own_waves, columns in _choices_by_wave(headings, targets).items():
            choices = part.cells[:, [source, *columns]]
            row, column = np.nonzero(~nobody[choices[:, 1:]])
            yield Piece(
                "nominations",
                part.columns([]),
                ids=senders,
                pairs=np.column_stack([choices[row, 0], choices[row, column + 1]]),
                ordered=len(senders) == len(choices),
                waves=own_waves or waves,
                notes=(*copies, *notes),
                choices=choices,
            )
    rest = [at for at in range(body.shape[1]) if at not in targets and (at == source or kinds[at] != "id")]
    if wave is not None and len(np.unique(body.cells[:, wave])) == 1:
        rest = [at for at in rest if at != wave]
    if headings and set(rest) - {source, wave}:
        names, meanings = [headings[at] for at in rest], [kinds[at] for at in rest]
        for piece in cut_per_actor("attributes", body.columns(rest), names, meanings, True):
            yield replace(piece, name=piece.name or "attribute")


def _senders(body: Grid, source: int) -> Ids:
    return tuple(dict.fromkeys(body.ids(pd.unique(body.cells[:, source]))))


def _naming_nobody(body: Grid, source: int, fillers: np.ndarray) -> np.ndarray:
    """Per label, whether it fills a place that names nobody. It does not if somebody has it as an id."""
    fillers = fillers.copy()
    fillers[body.cells[:, source]] = False
    return fillers


def _refuse_slips(body: Grid, source: int, targets: list[int]) -> None:
    refuse_strays(body, [source, *targets], "an actor")
    if not body.text[body.cells[:, source]].any():
        refuse_strays(body, [source], "a sender", or_missing=True)


def _refuse_second_rows(body: Grid, source: int) -> None:
    """Where most actors have one row, a second is a slip, and nothing says which of the two counts."""
    senders = pd.Series(body.ids(body.cells[:, source]), dtype=object)
    again = senders.map(lambda name: plain(name) if name.isdecimal() else name).duplicated().to_numpy()
    if 0 < again.mean() < 0.25:
        row = int(again.argmax())
        raise ValueError(
            f"Line {body.lines[row]} gives {senders[row]!r} a second row, which differs from the first. "
            "Delete one."
        )


def _by_wave(body: Grid, wave: int | None) -> tuple[list[tuple[tuple[int] | None, Grid]], tuple[str, ...]]:
    if wave is None or not len(body.cells):
        return [(None, body)], ()
    waves, notes = rows_by_wave(body, wave)
    return [((number,), body.rows(rows)) for number, rows in waves.items()], notes


def _choices_by_wave(headings: list[str] | None, targets: list[int]) -> dict[tuple[int] | None, list[int]]:
    """The columns of each wave, where headings such as friend1_w2 put all waves in one row."""
    groups: dict[tuple[int] | None, list[int]] = {}
    for at in targets:
        found = headings and re.search(r"(?<![a-z])(?:wave|time|w|t)[\W_]?(\d+)", headings[at], re.IGNORECASE)
        groups.setdefault((int(found[1]),) if found else None, []).append(at)
    return groups if len(groups) > 1 and None not in groups else {None: targets}


def _edge_columns(body: Grid, headings: list[str] | None, kinds: list[str | None]) -> dict[str, int]:
    """Which column holds the source, the target and, if any, the value and the wave."""
    columns: dict[str, int] = {
        kind: kinds.index(kind) for kind in ("source", "target", "wave", "value") if kind in kinds
    }
    if "target" in columns and (owner := owner_column(headings, kinds)) is not None:
        columns.setdefault("source", owner)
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
            "Head the column of tie values 'value', and that of waves 'wave'."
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
