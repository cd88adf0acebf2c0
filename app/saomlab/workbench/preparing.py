"""Selecting actors and waves, and making new variables from old ones."""

import operator
import re
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import saomcore as sc
from saomlab.jobs import Job
from saomlab.text import escape
from saomlab.workbench import tables
from saomlab.workbench.cards import ROLES
from saomlab.workbench.desk import Bench
from saomlab.workbench.form import Form, decimal_number, heading, remark, row, stack, whole_number
from saomlab.workbench.step import Step, filling

_KINDS = {"ordinal": sc.Ordinal, "continuous": sc.Continuous, "covariate": sc.Covariate}
_OTHER_KINDS = {"network": sc.Network, "dyadic": sc.DyadicCovariate, "presence": sc.Presence}
_ACTORS = {
    "all": "all",
    "present": "those present at every wave",
    "value": "those whose first value of",
    "listed": "only these ids",
    "unlisted": "all but these ids",
}
_COMPARISONS = {
    "is": operator.eq,
    "is not": operator.ne,
    "is at least": operator.ge,
    "is at most": operator.le,
}
_TRANSFORMS = {
    **sc.TRANSFORMS,
    "levels": "Cut into levels of equal size",
    "points": "Cut into levels at these points",
    "dummies": "Dummy-code its categories",
}
_FRESH = {"actors": "all", "comparison": "is", "how": "log1p", "levels": "4"}


class Preparing(Step):
    """The choices are a draft until their button is pressed."""

    def __init__(self, bench: Bench) -> None:
        super().__init__(bench)
        self._data: sc.Data | None = None
        self._draft: dict[str, str] = {}
        self._dropped: set[int] = set()
        self.jobs = {part: Job() for part in ("select", "transform", "variables")}
        self.layout = filling(
            self.form(self._selection),
            self.jobs["select"],
            self.form(self._transforms),
            self.jobs["transform"],
            self.form(self._variables),
            self.jobs["variables"],
        )

    def refresh(self) -> None:
        if self.desk.data is not self._data:
            self._data, self._draft, self._dropped = self.desk.data, dict(_FRESH), set()
            for job in self.jobs.values():
                job.message.clear()
        super().refresh()

    def _change(self, part: str, make: Callable[[sc.Data], sc.Data], words: str) -> None:
        data, job = self.desk.data, self.jobs[part]

        def done(changed: sc.Data) -> None:
            if self.desk.data is not data:
                raise ValueError("The data changed meanwhile, so this was not applied. Try again.")
            self.bench.put(self.desk.changing(changed))
            job.message.say(
                words.replace("{size}", f"{changed.n_actors:,} actors, {changed.n_waves} waves"), "success"
            )

        job.start(lambda *_: make(data), done)

    def _choice(
        self, form: Form, name: str, key: str, options: dict[str, str], label: str | None = None
    ) -> str:
        if self._draft.get(key) not in options:
            self._draft[key] = next(iter(options), "")
        return form.choice(
            name, options, self._draft[key], partial(self._draft.__setitem__, key), label=label
        )

    def _field(self, form: Form, name: str, key: str, **look: Any) -> str:
        return form.field(name, self._draft.get(key, ""), partial(self._draft.__setitem__, key), **look)

    def _selection(self, form: Form) -> str:
        data, rule = self.desk.data, self._draft["actors"]
        names = {name: name for name in (*data.covariates, *data.ordinals, *data.continuous)}
        rules = {key: words for key, words in _ACTORS.items() if names or key != "value"}
        actors = [self._choice(form, "Actors", "actors", rules)]
        if rule == "value":
            actors += [
                self._choice(form, "Variable to select by", "by", names, ""),
                self._choice(form, "Comparison", "comparison", {words: words for words in _COMPARISONS}, ""),
                self._field(form, "Value to compare with", "value", label=""),
            ]
        elif rule in ("listed", "unlisted"):
            actors.append(self._field(form, "Ids", "ids", label="", width="24em", hint="separated by commas"))

        def toggle(wave: int, kept: bool) -> None:
            (self._dropped.discard if kept else self._dropped.add)(wave)

        waves = [
            form.checkbox(f"Wave {wave}", wave not in self._dropped, partial(toggle, wave))
            for wave in range(1, data.n_waves + 1)
        ]
        return stack(
            heading("Select actors and waves"),
            row(*actors),
            row(*waves, form.button("Select", self._select)),
            look="card",
        )

    def _select(self) -> None:
        draft = dict(self._draft)
        waves = [wave for wave in range(1, self.desk.data.n_waves + 1) if wave not in self._dropped]
        self._change("select", lambda data: data.select(_actors(data, draft), waves), "Now {size}.")

    def _transforms(self, form: Form) -> str:
        data, how = self.desk.data, self._draft["how"]
        names = (*data.continuous, *data.ordinals, *data.covariates, *data.dyadic_covariates)
        if not names:
            return ""
        extra = {
            "levels": ("Number of levels", "levels", ""),
            "points": ("Cut points", "points", "such as 5 10"),
            "dummies": ("Reference category", "reference", "the first"),
        }.get(how)
        return stack(
            heading("Transform a variable"),
            row(
                self._choice(form, "Variable to transform", "variable", {name: name for name in names}, ""),
                self._choice(form, "Transform", "how", _TRANSFORMS, ""),
                self._field(form, extra[0], extra[1], hint=extra[2], width="7em") if extra else "",
                self._field(form, "New name", "name", hint="same name", width="9em"),
                form.button("Apply", self._transform),
            ),
            look="card",
        )

    def _transform(self) -> None:
        draft = dict(self._draft)
        words = f"Applied to {draft['variable']}: {_TRANSFORMS[draft['how']].lower()}."
        self._change("transform", lambda data: _transformed(data, draft), words)

    def _variables(self, form: Form) -> str:
        desk, rows = self.desk, []

        def convert(name: str, role: str) -> None:
            self._change(
                "variables",
                lambda data: _replaced(data, {name: _KINDS[role](data[name].values, actors=data.actors)}),
                f"Changed the role of {name}.",
            )

        def remove(name: str) -> None:
            self._change("variables", lambda data: _replaced(data, {name: None}), f"Removed {name}.")

        for name, variable in desk.data.items():
            role = next(role for role, kind in (_KINDS | _OTHER_KINDS).items() if isinstance(variable, kind))
            roles = {role: ROLES[role] for role in _KINDS}
            changeable = role in roles and variable.values.shape[1] == desk.data.n_waves
            shown = (
                form.choice(f"Role of {name}", roles, role, partial(convert, name), label="")
                if changeable
                else ROLES[role]
            )
            button = form.button(f"Remove {name}", partial(remove, name), html="Remove", look="link")
            rows.append(f"<tr><th>{escape(name)}</th><td>{shown}</td><td>{button}</td></tr>")
        own = desk.chosen not in sc.EXAMPLES
        return stack(
            row(
                heading("Variables"),
                '<span class="push"></span>',
                form.button(
                    "Undo", lambda: self.bench.put(self.desk.undoing()), disabled=not desk.study.before
                ),
                form.button("Remove this data set", lambda: self.bench.put(self.desk.without_study())) * own,
            ),
            tables.html_table(["Name", "Role", ""], rows, "Variables", words=3),
            remark(
                "Each fit keeps the data that it was made on."
                + " A bundled study is changed in a copy." * (not own)
            ),
            look="card",
        )


def _actors(data: sc.Data, draft: dict[str, str]) -> Any:
    rule = draft["actors"]
    if rule == "all":
        return None
    if rule == "present":
        return data.present().all(axis=1)
    if rule == "value":
        values = data[draft["by"]].values[:, 0]
        return _COMPARISONS[draft["comparison"]](values, decimal_number(draft.get("value", ""))) & ~np.isnan(
            values
        )
    text = draft.get("ids", "").strip()
    separated = text in data.actors or re.search("[,;]", text)
    ids = {part.strip() for part in re.split("[,;]" if separated else r"\s+", text)} - {""}
    if unknown := sorted(ids - set(data.actors)):
        raise ValueError(f"These ids are not among the actors: {', '.join(unknown[:8])}.")
    return [actor for actor in data.actors if (actor in ids) == (rule == "listed")]


def _transformed(data: sc.Data, draft: dict[str, str]) -> sc.Data:
    old, how = draft["variable"], draft["how"]
    variable, name = data[old], draft.get("name", "").strip() or old
    made: dict[str, Any]
    if how == "dummies":
        made = sc.dummy_code(variable, name, reference=draft.get("reference", "").strip() or None)
    elif how == "levels":
        levels = whole_number(draft["levels"], "The number of levels", 2, sc.MAX_LEVELS)
        made = {name: sc.cut_into_levels(variable, levels)}
    elif how == "points":
        points = re.split(r",?\s+|;\s*", draft.get("points", "").strip())
        made = {name: sc.cut_into_levels(variable, [decimal_number(point) for point in points])}
    else:
        made = {name: sc.transform(variable, how)}
    if taken := [new for new in made if new != old and new in data]:
        raise ValueError(f"There is a variable called “{taken[0]}” already. Choose another name.")
    return _replaced(data, made)


def _replaced(data: sc.Data, variables: dict[str, Any]) -> sc.Data:
    """True values go when a variable that they may be about changes."""
    changed = data.replace(**variables)
    return changed.described(true_params=None) if set(variables) & set(data) else changed
