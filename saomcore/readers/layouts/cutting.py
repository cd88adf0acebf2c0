"""Cutting a sheet into one piece per variable and wave, by its layout."""

from dataclasses import replace

import numpy as np

from ..grid import Grid, Sheet
from .actors import cut_per_actor
from .guessing import guess_layout, lists_pairs
from .headers import counts_up, meaning, split_header
from .matrix import cut_matrix
from .pairs import cut_edges, cut_nominations
from .piece import Piece


def cut(
    sheet: Sheet, layout: str | None, header: bool | None, ids: bool | None, among: tuple[str, ...]
) -> tuple[list[Piece], str]:
    """The pieces of a sheet, and how it was read. A guessed layout is one of `among`."""
    layout, ids = sheet.layout or layout, sheet.ids if ids is None else ids
    headings, body, notes = split_header(sheet, header)
    headings, body = _without_row_numbers(headings, body)
    headings, body = _with_ids_first(headings, body)
    kinds = [meaning(heading) for heading in headings or [""] * body.shape[1]]
    if not len(body.cells) and not {"source", "target"} <= set(kinds):
        raise ValueError("It has a header but no rows.")
    layout = layout or (among[0] if len(among) == 1 else guess_layout(sheet, body, headings, kinds, among))
    if layout == "matrix":
        pieces = [cut_matrix(body, headings, ids)]
    elif layout == "edges":
        pieces = list(cut_edges(body, headings, kinds, sheet.roster))
    elif layout == "nominations":
        pieces = list(cut_nominations(body, headings, kinds))
    elif sheet.doubt and layout == "attributes":
        raise ValueError(sheet.doubt)
    else:
        if sheet.by_blanks and layout == "attributes":
            body.refuse_short_rows()
        pieces = list(cut_per_actor(layout, body, headings, kinds, ids))
    how = sheet.how
    if sheet.roster is None:
        how += "; with a header" if headings else "; no header"
        if pieces[0].pairs is None:
            how += "; with actor ids" if pieces[0].ids else "; no actor ids"
    return [replace(piece, notes=(*sheet.notes, *notes, *piece.notes)) for piece in pieces], how


def _without_row_numbers(headings: list[str] | None, body: Grid) -> tuple[list[str] | None, Grid]:
    """R and pandas save their row numbers in a first column without a heading."""
    if not headings or headings[0] not in ("", "Unnamed: 0") or len(headings) < 2 or not len(body.cells):
        return headings, body
    rest = body.columns(slice(1, None))
    numbers = body.numbers[body.cells[:, 0]]
    square = rest.shape[0] == rest.shape[1]
    named = {"id", "source"} & set(map(meaning, headings[1:4]))
    default = counts_up(numbers) and numbers[0] == 0
    if named or (not square and (default or (not np.isnan(numbers).any() and lists_pairs(rest)))):
        return headings[1:], rest
    return headings, body


def _with_ids_first(headings: list[str] | None, body: Grid) -> tuple[list[str] | None, Grid]:
    """In a matrix, the column of ids is the one whose cells are the other headings."""
    if headings and len(headings) == len(body.cells) + 1 > 3:
        for at in (at for at, heading in enumerate(headings) if at and meaning(heading or "id") == "id"):
            order = [at, *range(at), *range(at + 1, len(headings))]
            if set(body.labels[body.cells[:, at]]) == set(headings) - {headings[at]}:
                return [headings[column] for column in order], body.columns(order)
    return headings, body
