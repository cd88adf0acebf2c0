"""Numbers as people type them."""

import math
import re
import unicodedata

_DECIMAL = r"[-+]?(?:\d+[.,]?\d*|[.,]\d+)"
_THOUSANDS = r"[-+]?[1-9]\d{0,2}(?:[.,' ]\d{3})+"
_HOW = "Type just a number, such as 0.25, 1/4, 25% or e^1.5."


def readings(typed: str, unit: str = "") -> list[float]:
    """What the typed answer can mean, the plainest first: 4,096 is 4.096 to some and 4096 to others.

    The `unit` may follow the number, also cut short.
    """
    written = re.sub("[¼-¾⅐-⅞]", r" \g<0>", typed[:60].casefold())
    written = unicodedata.normalize("NFKC", re.sub("[⁰¹²³⁴-⁹⁻]+", r"^\g<0>", written))
    written = " ".join(written.translate(str.maketrans("−–⁄’", "--/'")).split())
    written = re.sub(r"(?<=[-+/^(]) | (?=[/^()])|^(?:about|[=≈~]) ?", "", written)
    written, percent = re.subn(r" ?(?:%|per ?cent)$", "", written)
    if (word := re.search(r" ?([^\W\d]+)$", written)) and unit.casefold().startswith(word[1]):
        written = written[: word.start()]
    try:
        values = _values(written)
    except (ArithmeticError, ValueError):
        values = []
    if not values:
        raise ValueError(_HOW)
    return [value / (100 if percent and unit != "%" else 1) for value in values]


def _values(written: str) -> list[float]:
    if parts := re.fullmatch(rf"({_DECIMAL})/({_DECIMAL})", written):
        return [_decimal(parts[1]) / _decimal(parts[2])]
    if parts := re.fullmatch(r"(-?)(\d+) (\d+)/(\d+)", written):
        return [(int(parts[2]) + int(parts[3]) / int(parts[4])) * (-1 if parts[1] else 1)]
    if parts := re.fullmatch(rf"(?:exp|e\^|(\d+[.,]?\d*)\^)\(?({_DECIMAL})\)?", written):
        return [math.pow(_decimal(parts[1]) if parts[1] else math.e, _decimal(parts[2]))]
    plain = [_decimal(written)] if re.fullmatch(_DECIMAL, written) else []
    grouped = [float(re.sub("[.,' ]", "", written))] if re.fullmatch(_THOUSANDS, written) else []
    return plain + grouped


def _decimal(written: str) -> float:
    return float(written.replace(",", "."))
