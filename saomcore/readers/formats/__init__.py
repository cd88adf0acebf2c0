"""From a file's bytes to sheets, a module per format."""

from pathlib import PurePosixPath

from ..grid import Sheet
from ..options import ReadingOptions
from ..sources import Budget
from . import graphs, rfiles, workbooks
from .text import decode, read_text

_FOREIGN = (".zip", ".gz", ".7z", ".rar", ".sav", ".dta", ".json", ".gml", ".gexf", ".pkl", ".npy", ".npz")


def read_sheets(
    file: str, path: PurePosixPath, content: bytes, options: ReadingOptions, budget: Budget
) -> tuple[list[Sheet], list[str]]:
    """The sheets of a file, and the names of what else it holds."""
    suffix = path.suffix.lower()
    name = path.name if suffix[1:].isdecimal() else path.stem
    if not content.strip():
        raise ValueError("It is empty.")
    if suffix in _FOREIGN:
        raise ValueError(f"A {suffix} file cannot be read here. Unpack it, or save it as CSV.")
    if suffix in rfiles.SUFFIXES:
        return rfiles.read_r(file, name, content, budget)
    if suffix in workbooks.SUFFIXES or content.startswith(b"PK\x03\x04"):
        return workbooks.read_workbook(file, name, content, budget, options.decimal), []
    if suffix in (".graphml", ".xml"):
        return graphs.read_graphml(file, name, content), []
    text, encoding = decode(content, options.encoding)
    if graphs.is_pajek(text):
        return graphs.read_pajek(file, name, text, encoding), []
    return [read_text(file, name, text, f"Text, {encoding}", options.delimiter, options.decimal)], []
