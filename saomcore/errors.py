"""The library's own exceptions, and the wording that its error messages share."""

from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from numbers import Integral


class Cancelled(Exception):
    """The caller set the `cancel` event."""


class SimulationError(ValueError):
    """The parameters make the process run away."""


class DoubtfulNames(ValueError):
    """Files hold names that may be misspelt. `meant` gives for each the names that it may stand for."""

    def __init__(self, message: str, meant: Mapping[str, tuple[str, ...]]) -> None:
        super().__init__(message)
        self.meant = meant


def with_hint(fault: str | ValueError, python: str) -> ValueError:
    """An error whose words suit the dashboard too. What to type in Python shows only in a traceback."""
    error = ValueError(fault) if isinstance(fault, str) else fault
    error.add_note(f"In Python: {python}")
    return error


def nearest(name: object, choices: Iterable[str]) -> str:
    """The choices most like a misspelt name, or the first few, as a list for a message."""
    by_lower_case = {choice.lower(): choice for choice in choices}
    close = get_close_matches(str(name).lower()[:200], by_lower_case, n=3, cutoff=0.5)
    return ", ".join(repr(by_lower_case[match]) for match in close or list(by_lower_case)[:6]) or "none"


def whole_number(value: object, name: str, lowest: int, highest: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or not lowest <= int(value) <= highest:
        raise ValueError(f"`{name}` must be a whole number from {lowest:,} to {highest:,}, not {value!r}.")
    return int(value)
