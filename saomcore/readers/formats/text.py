"""Delimited text."""

import csv
import io
import math
import re

from ..grid import Grid, Sheet

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_DELIMITERS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "blanks"}
_SAMPLE_LINES = 60
_SAMPLE_WIDTH = 200
_NUMBER = re.compile(r"\s*(-?\d+(,\d+)?|NA)\s*")


def decode(content: bytes, encoding: str | None) -> tuple[str, str]:
    """The text, with plain line ends, and the name of its encoding."""
    from charset_normalizer import from_bytes

    # Tables are not prose, so the library's ranking by language would mislead: valid Unicode goes first.
    found = from_bytes(content, cp_isolation=[encoding] if encoding else _ENCODINGS, threshold=math.inf)
    best = min(found, key=lambda match: match.encoding == "cp1252", default=None)
    if best is None or "\0" in (text := str(best)):
        raise ValueError("It is not text in a known encoding. Save it as UTF-8, or set its encoding.")
    text = io.StringIO(text.lstrip("\ufeff").rstrip("\x1a"), newline=None).read()
    return text, best.encoding.replace("_", "-").upper()


def read_text(file: str, name: str, text: str, how: str, delimiter: str | None, decimal: str | None) -> Sheet:
    lines = text.splitlines(keepends=True)
    if lines and (declared := re.fullmatch(r'"?sep=(.)"?\s*', lines[0])):
        delimiter, lines[0] = delimiter or declared[1], ""
    lines = ["" if line.startswith(("# ", "```")) else line for line in lines]
    doubt = ""
    if delimiter is None:
        sample = [line for line in lines if line.strip(" \t,;|\n")][-_SAMPLE_LINES:]
        single = decimal == "," and all(map(_NUMBER.fullmatch, sample[1:] or sample))
        delimiter = " " if single else _delimiter(sample)
        if delimiter == "," and decimal is None and (_one_column(sample) or _either_way(lines)):
            doubt = (
                "Its commas may separate two columns, or be decimal commas in one. "
                "Set the delimiter or the decimal sign to a comma."
            )
    if delimiter == " ":
        lines = [line.replace("\t", " ").strip() for line in lines]
    try:
        rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        grid = Grid.from_rows(rows, decimal=decimal, commas=delimiter == ";")
    except csv.Error as error:
        raise ValueError(f"It is not a table; a quotation mark may be left open ({error}).") from None
    separated = f", separated by {_DELIMITERS.get(delimiter, repr(delimiter))}" * (grid.shape[1] > 1)
    return Sheet(file, name, how + separated, grid, doubt=doubt, by_blanks=delimiter == " ")


def _delimiter(sample: list[str]) -> str:
    # Quoted text says nothing of the delimiter, nor does a mark that only a title holds.
    lines = [re.sub(r'"[^"]*"', "q", line.rstrip("\n"))[:_SAMPLE_WIDTH] for line in sample]
    share = {mark: sum(mark in line for line in lines) / max(len(lines), 1) for mark in "\t;|,"}
    if _blanks_and_decimal_commas(lines[len(lines) // 2 :]) or max(share[mark] for mark in "\t;|") > 0.7:
        del share[","]
    marks = [mark for mark in share if share[mark] > 0.25]
    if len(marks) < 2:
        return marks[0] if marks else " "
    try:
        return csv.Sniffer().sniff("\n".join(lines), "".join(marks)).delimiter
    except csv.Error:
        return marks[0]


def _blanks_and_decimal_commas(lines: list[str]) -> bool:
    return all(
        re.search(r"[\dAq] +[-\dN]", line) and not re.search(r"\D,|,\D", line) for line in lines
    ) and any(re.search(r"\d +-?\d", line) for line in lines)


def _one_column(sample: list[str]) -> bool:
    """Whether the lines could be single numbers with a decimal comma, rather than two columns."""
    body = sample[1:]
    if not body or not all(map(_NUMBER.fullmatch, body)):
        return False
    return any("," not in line for line in sample) or any(re.search(r",(0\d|\d{4})", line) for line in body)


def _either_way(lines: list[str]) -> bool:
    """Whether every line is like 13,5, and nothing shows that these are two whole numbers."""
    pairs = []
    for line in filter(str.strip, lines):
        if not (found := re.fullmatch(r"\s*(-?\d{1,15}),(\d{1,15})\s*", line)):
            return False
        pairs.append(found.groups())
    wholes, parts = ({int(text) for text in column} for column in zip(*pairs, strict=True))
    numbered = len(wholes) == len(pairs) == max(wholes) - min(wholes) + 1 and min(wholes) in (0, 1)
    # Decimals of varying length never end in 0.
    padded = len({len(part) for _, part in pairs}) > 1 and any(part.endswith("0") for _, part in pairs)
    # Two waves on a short scale share their levels, give or take one at an end; decimals reach 8 and 9.
    ends = {min(wholes) - 1, min(wholes), max(wholes), max(wholes) + 1}
    one_scale = wholes ^ parts <= ends and 0 <= min(wholes) <= max(wholes) < 8 and len(wholes & parts) > 1
    return not (numbered or padded or one_scale)
