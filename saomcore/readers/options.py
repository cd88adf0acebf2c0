"""What the user may say about how to read a file."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, Self

from ..data.ids import listing
from .layouts import LAYOUTS


@dataclass(frozen=True)
class ReadingOptions:
    """How to read a file; None leaves a matter to be guessed."""

    layout: str | None = None
    header: bool | None = None
    ids: bool | None = None
    delimiter: str | None = None
    decimal: str | None = None
    encoding: str | None = None

    def updated(self, changes: Mapping[str, Any]) -> Self:
        known = [item.name for item in fields(self)]
        if unknown := [name for name in changes if name not in known]:
            raise ValueError(f"There is no reading option {listing(unknown)}. There are {listing(known)}.")
        new = replace(self, **changes)
        if new.layout not in (None, *LAYOUTS):
            raise ValueError(f"There is no layout {new.layout!r}. There are {listing(LAYOUTS)}.")
        if new.decimal not in (None, ".", ","):
            raise ValueError(f'`decimal` is "." or ",", not {new.decimal!r}.')
        if new.delimiter is not None and (len(new.delimiter) != 1 or new.delimiter in '"\r\n'):
            raise ValueError(f"`delimiter` is one character, not {new.delimiter!r}.")
        return new
