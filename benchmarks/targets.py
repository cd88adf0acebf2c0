"""How a benchmark says that a figure meets its target, in a line that `speed.py` collects."""

MARKS = ("holds:", "MISSED:")


def hold(work: str, figure: float, *, at_least: float | None = None, at_most: float | None = None) -> None:
    """A figure of NaN, for what could not be measured, is a miss."""
    met = figure >= at_least if at_most is None else figure <= at_most
    target = f"at least {at_least:g}" if at_most is None else f"at most {at_most:g}"
    print(f"{MARKS[not met]:<8}{work:<76}{figure:8.4g}  {target}", flush=True)
