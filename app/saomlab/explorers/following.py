"""Controls that follow an explorer's settings."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from saomlab.explorers.base import Explorer


def watch(explorer: Explorer, follow: Callable[[], object]) -> None:
    """Call `follow` now, and after each change of a setting."""

    def quietly(*_: object) -> None:
        with suppress(ValueError):  # The explorer says what is wrong.
            follow()

    quietly()
    explorer.param.watch(quietly, [*explorer.setting_names(), *explorer.private])


def following(
    explorer: Explorer,
    widget: Any,
    state: Callable[[], Mapping[str, Any]],
    choose: Callable[[Any], object],
) -> Any:
    """Keep a widget's fields as `state()` gives them, and pass what the user picks to `choose`."""
    updating = False

    def follow() -> None:
        nonlocal updating
        fields, updating = state(), True
        try:
            widget.param.update(**fields)
        finally:
            updating = False

    def picked(event: Any) -> None:
        if not updating:
            choose(event.new)
            with suppress(ValueError):  # A choice that was refused springs back.
                follow()

    watch(explorer, follow)
    widget.param.watch(picked, "value")
    return widget
