"""Controls whose choices and ranges depend on the model, and so follow the explorer's other settings."""

import math
from collections.abc import Callable, Mapping
from typing import Any

import pandas as pd
import panel as pn

from saomlab.explorers.following import following, watch
from saomlab.explorers.whatif.origin import Origin
from saomlab.text import number
from saomlab.widgets import Slider
from saomlab.widgets.choice import Choice

_MARGIN = (4, 0, 3, 0)


def only_if(explorer: Origin, widget: Any, shown: Callable[[], bool]) -> Any:
    watch(explorer, lambda: widget.param.update(visible=shown()))
    return widget


def select(
    explorer: Origin,
    label: str,
    options: Callable[[], Mapping[str, Any]],
    value: Callable[[], Any],
    choose: Callable[[Any], object],
    shown: Callable[[], bool] = lambda: True,
) -> Choice:
    def state() -> dict[str, Any]:
        choices = dict(options())
        return {"options": choices, "value": value(), "visible": shown()} if choices else {"visible": False}

    return following(explorer, Choice(label=label, margin=_MARGIN), state, choose)


def several(
    explorer: Origin,
    name: str,
    label: str,
    options: Callable[[], Mapping[str, Any]],
    shown: Callable[[], bool] = lambda: True,
) -> Choice:
    """For a setting that is a list."""

    def state() -> dict[str, Any]:
        choices, value = dict(options()), list(getattr(explorer, name))
        choices |= {str(one): one for one in value if one not in choices.values()}
        return {"options": choices, "value": value, "visible": shown()}

    widget = Choice(label=label, value=[], several=True, margin=_MARGIN)
    return following(explorer, widget, state, lambda chosen: explorer.attempt(**{name: list(chosen)}))


def _reach(kind: str, value: float) -> tuple[float, float]:
    """The ends of a slider for a parameter whose baseline is `value`."""
    end = math.ceil(max(2.5 * abs(value), 4 if abs(value) >= 0.5 else 1))
    return (-end if kind == "weight" else 0), end


def ranges() -> Callable[..., dict[str, float]]:
    """Gives a slider's ends for a parameter. They widen to hold the values, and never shrink under a drag."""
    known: dict[tuple[str, float], tuple[float, float]] = {}

    def ends(row: pd.Series, *values: float) -> dict[str, float]:
        key = (str(row.name), row["value"])
        start, end = known.get(key) or _reach(row["kind"], row["value"])
        known[key] = min(start, *map(math.floor, values)), max(end, *map(math.ceil, values))
        return dict(zip(("start", "end"), known[key], strict=True))

    return ends


def weight_slider(explorer: Origin, name: str) -> Slider:
    ends = ranges()

    def state() -> dict[str, Any]:
        label = explorer.label_of(name)
        row = explorer.choices().loc[label]
        value = explorer.changes().get(label, row["value"])
        factor = value / row["value"] if row["value"] else 0
        before = f"{number(factor, 1)} × " if 0 < factor != 1 else "was "
        return {
            "label": explorer.title_of(label),
            "symbol": (before + number(row["value"])).replace(" ", "\N{NO-BREAK SPACE}"),
            "description": label,
            **ends(row, value),
            "value": round(float(value), 3),
        }

    return following(explorer, Slider(), state, lambda value: explorer.set_weight(name, value))


def weight_sliders(explorer: Origin) -> pn.Column:
    """A slider for each weight that is set, and a list from which to add or remove one."""
    sliders: dict[str, Slider] = {}
    column = pn.Column(sizing_mode="stretch_width", margin=0)

    def follow() -> None:
        sliders.update(
            {name: weight_slider(explorer, name) for name in explorer.weights.keys() - sliders.keys()}
        )
        if (wanted := [sliders[name] for name in explorer.weights]) != column.objects:
            column.objects = wanted

    def options() -> dict[str, str]:
        chosen = explorer.changes()
        labels = {f"{'✓ ' * (label in chosen)}{title}": label for title, label in explorer.titles().items()}
        return {"Add or remove…": "", **labels}

    watch(explorer, follow)
    picker = select(explorer, "Parameters to change", options, lambda: "", explorer.toggle_weight)
    return pn.Column(picker, column, sizing_mode="stretch_width", margin=0)
