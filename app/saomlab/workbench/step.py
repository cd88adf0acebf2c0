"""What the five steps share."""

from collections.abc import Callable, Mapping
from typing import Any

import panel as pn

from saomlab.workbench.desk import Bench, Desk
from saomlab.workbench.form import Form
from saomlab.workbench.upload import Upload

_NARROW = "@media (max-width: 960px) {{ :host {{ {} }} }}"


class Step:
    """One screen. `refresh` runs when it is opened, and after each change to the desk while it is open."""

    layout: pn.Column

    def __init__(self, bench: Bench) -> None:
        self.bench = bench
        self.forms: list[Form] = []

    @property
    def desk(self) -> Desk:
        return self.bench.desk

    @property
    def upload(self) -> Upload:
        return self.desk.upload

    def put_upload(self, upload: Upload) -> None:
        self.bench.change(upload=upload)

    def form(self, draw: Any, **params: Any) -> Form:
        self.forms.append(Form(draw, **params))
        return self.forms[-1]

    def refresh(self) -> None:
        for form in self.forms:
            form.refresh()

    def data_choice(self, form: Form) -> str:
        desk = self.desk
        return form.choice(
            "Data", desk.titles, desk.chosen, lambda key: self.bench.put(self.desk.choosing(key))
        )

    def fit_choice(self, form: Form) -> str:
        titles = {
            name: f"{name}{' (not converged)' * (not fit.converged)}: {fit.model.data.title}"
            for name, fit in self.desk.fits.items()
        }
        return form.choice("Fit", titles, self.desk.shown or "", lambda name: self.bench.change(shown=name))

    def model_choice(self, form: Form) -> str:
        presets, chosen = self.desk.presets, self.desk.preset
        titles = {name: preset.title for name, preset in presets.items()}
        choice = form.choice(
            "Model",
            titles if chosen else {"": "Your own model", **titles},
            chosen or "",
            lambda name: self.bench.specify(presets[name].specification) if name else None,
        )
        return choice + form.button("Reset", self.reset)

    def reset(self) -> None:
        for form in self.forms:
            form.forget_faults()
        self.bench.put(self.desk.resetting())


def filling(*parts: Any, **params: Any) -> pn.Column:
    """A column that takes its height from the window, and scrolls if it holds more."""
    styles = {"min-height": "0", "min-width": "0", "overflow": "hidden auto", **params.pop("styles", {})}
    sizing = "stretch_height" if "width" in params else "stretch_both"
    return pn.Column(*parts, **{"sizing_mode": sizing, "margin": 0, "styles": styles, **params})


def beside(*columns: Any) -> pn.Row:
    return pn.Row(*columns, sizing_mode="stretch_both", margin=0, styles={"min-height": "0", "gap": "20px"})


def stacking(*columns: Any) -> pn.Row:
    """Columns that stand one above the other on an upright tablet."""
    for column in columns:
        column.stylesheets = [_NARROW.format("width: 100% !important; max-width: none !important;")]
    columns[0].stylesheets = [
        *columns[0].stylesheets,
        _NARROW.format("flex: none !important; height: auto !important;"),
    ]
    row = beside(*columns)
    row.stylesheets = [_NARROW.format("flex-direction: column !important; gap: 8px !important;")]
    return row


class Switch:
    """Shows one of several steps, below `above`. Each is built when it is first shown."""

    def __init__(self, builders: Mapping[str, Callable[[], Step]], *above: Any) -> None:
        self._builders = builders
        self._built: dict[str, Step] = {}
        self.layout = filling(*above)

    def __getitem__(self, name: str) -> Step:
        if name not in self._built:
            self._built[name] = self._builders[name]()
            self.layout.append(self._built[name].layout)
        return self._built[name]

    def show(self, name: str) -> None:
        self[name].refresh()
        # Hidden and not removed, so that an upload carries on behind another step.
        for other, step in self._built.items():
            step.layout.visible = other == name
