"""The first stage: from files to tables, with a guess at what each is."""

import re
from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath
from typing import Any

from .formats import read_sheets
from .grid import Sheet
from .guessing import with_roles, with_waves
from .layouts import LAYOUTS, PAIR_LAYOUTS, cut
from .options import ReadingOptions
from .sources import Budget, Sources, listed, load
from .table import Table, variable_name

_DOCUMENTS = re.compile(r"read_?-?me|codebook|licen[cs]e|\.(pdf|docx?|html?|md|rtf|r|py|png|jpe?g)$", re.I)
_REMARKS = re.compile(r"read[ _-]?me|code ?book|notes|legend|about|instructions", re.I)


def read_tables(
    files: Sources, *, per_file: Mapping[str, Mapping[str, Any]] | None = None, **options: Any
) -> list[Table]:
    """Read files into tables to inspect, adjust with `Table.choose` and pass to `build_data`.

    A file that cannot be read gives a table with a `problem`, and does not cost the others.

    Parameters
    ----------
    files : path, (name, bytes), or a list of these
    per_file : mapping, optional
        Options for single files, by `Table.file`.
    **options
        `layout`, `header`, `ids`, `delimiter`, `decimal` and `encoding`, where a guess is wrong.
    """
    return inspect(files, LAYOUTS, options, per_file or {})


def inspect(
    files: Sources,
    among: tuple[str, ...],
    options: Mapping[str, Any],
    per_file: Mapping[str, Mapping[str, Any]],
) -> list[Table]:
    """`among` holds the layouts that the caller expects in a file with a single table."""
    general, budget = ReadingOptions().updated(options), Budget()
    sources = listed(files)
    loaded = load(sources, budget)
    found: list[tuple[Table, str]] = []
    for file, content in loaded:
        own = general.updated(per_file.get(file, {}))
        path = PurePosixPath(file.replace("\\", "/"))
        stem = variable_name(path.stem)
        if len(loaded) > 1 and _DOCUMENTS.search(path.name) and file not in per_file:
            found.append((Table(file, "Not read: it looks like a document", "ignore", stem), ""))
            continue
        try:
            sheets, skipped = read_sheets(file, path, content, own, budget)
        except ValueError as error:
            found.append((Table(file, "Not read", None, stem, problem=f"{file}: {error}"), ""))
            continue
        for name in skipped:
            how = f"Not read: R object {name!r} is no plain vector, matrix or data frame"
            found.append((Table(file, how, "ignore", variable_name(name)), ""))
        mixed = len(sheets) > 1 or (len(loaded) > 1 and len(loaded) != len(sources))
        for sheet in sheets:
            if len(sheets) > 1 and _REMARKS.fullmatch(sheet.name):
                how = f"Not read: the sheet {sheet.name!r} looks like notes"
                found.append((Table(file, how, "ignore", variable_name(sheet.name)), ""))
                continue
            found += _tables(sheet, own, LAYOUTS if mixed else among, several=len(sheets) > 1)
    return with_roles(with_waves(found))


def _tables(
    sheet: Sheet, options: ReadingOptions, among: tuple[str, ...], *, several: bool
) -> Iterator[tuple[Table, str]]:
    """Each table with the name that may tell its wave."""
    try:
        pieces, how = cut(sheet, options.layout, options.header, options.ids, among)
    except ValueError as error:
        where = f"{sheet.file}, {sheet.name}" if several else sheet.file
        yield Table(sheet.file, sheet.how, None, variable_name(sheet.name), problem=f"{where}: {error}"), ""
        return
    for piece in pieces:
        table = Table(
            sheet.file, how, None, variable_name(piece.name or sheet.name), piece.waves, piece=piece
        )
        single = piece.waves is None and (piece.layout in PAIR_LAYOUTS or piece.values.shape[1] == 1)
        yield table, sheet.name if single else ""
