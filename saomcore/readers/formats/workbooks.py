"""Excel and OpenDocument workbooks."""

import io
import re
import warnings
import zipfile
from functools import reduce

from ..grid import MAX_CELLS, Grid, Sheet, cell_text
from ..sources import Budget, read_member

SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


def read_workbook(file: str, name: str, content: bytes, budget: Budget, decimal: str | None) -> list[Sheet]:
    """A sheet for each visible worksheet that holds anything. Formulas give their saved results."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        if content.startswith(b"PK"):
            _check_unpacked(file, content, budget)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        titles = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        # Newer versions warn of a change to merged cells, which are not used here.
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            pages = {name: book.get_sheet_by_name(name).to_python(skip_empty_area=False) for name in titles}
    except (CalamineError, zipfile.BadZipFile) as error:
        raise ValueError(f"It is damaged, protected by a password, or no workbook ({error}).") from None
    pages = {title: rows for title, rows in pages.items() if any(cell != "" for row in rows for cell in row)}
    if not pages:
        raise ValueError("It holds no data.")
    return [
        Sheet(
            file,
            name if len(pages) == 1 else title,
            f"Workbook, sheet {title!r}",
            Grid.from_rows(([cell_text(cell) for cell in row] for row in rows), decimal=decimal),
        )
        for title, rows in pages.items()
    ]


def _check_unpacked(file: str, content: bytes, budget: Budget) -> None:
    """A worksheet is loaded as a full rectangle, so one stray cell far out could exhaust the memory."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        budget.spend(sum(member.file_size for member in archive.infolist()), file)
        for member in archive.infolist():
            if member.filename.startswith("xl/worksheets/"):
                xml = read_member(archive, member)
                rows = max(map(int, re.findall(rb'row r="(\d+)"', xml)), default=0)
                letters = {found[1] for found in re.finditer(rb'c r="([A-Z]+)\d', xml)}
                columns = max((reduce(lambda n, c: 26 * n + c - 64, word, 0) for word in letters), default=0)
                if rows * columns > MAX_CELLS // 4:
                    raise ValueError(
                        f"A worksheet spans {rows:,} rows and {columns:,} columns, which is too large. "
                        "Delete stray cells, or save it as CSV."
                    )
