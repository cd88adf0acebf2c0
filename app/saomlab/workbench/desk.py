"""Everything that a visitor has on the page. A `Desk` never changes, so tabs and threads can share one."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any, Self

import numpy as np
import param

import saomcore as sc
from saomlab.classroom import room
from saomlab.workbench.specification import Preset, Specification, presets_for
from saomlab.workbench.upload import Upload

MAX_FITS = 40
_UNDO_STEPS = 5


@dataclass(frozen=True, eq=False)
class Study:
    """A data set, the model that is being set up for it, and the study as it was before each change."""

    data: sc.Data
    specification: Specification
    before: tuple[tuple[sc.Data, Specification], ...] = ()
    start: Mapping[str, float] = field(default_factory=dict)  # Where a link says that the search began.
    last_preset: str | None = None  # The one that the model was changed from.


@dataclass(frozen=True, eq=False)
class Desk:
    """`studies` has an example under its name, and any other under a key that says nothing about it."""

    studies: Mapping[str, Study]
    chosen: str
    fits: Mapping[str, sc.Fit] = field(default_factory=dict)
    shown: str | None = None
    upload: Upload = field(default_factory=Upload)
    seed: int = 1
    warm_start: bool = True

    @classmethod
    def opening(cls) -> Self:
        data = sc.load_example("school")
        return cls({"school": Study(data, presets_for(data, "school")["model2"].specification)}, "school")

    @property
    def study(self) -> Study:
        return self.studies[self.chosen]

    @property
    def data(self) -> sc.Data:
        return self.study.data

    @property
    def specification(self) -> Specification:
        return self.study.specification

    @property
    def fit(self) -> sc.Fit | None:
        return self.fits.get(self.shown or "")

    @property
    def titles(self) -> dict[str, str]:
        titles = dict(sc.EXAMPLES)
        for key, study in self.studies.items():
            titles.setdefault(key, _unused(study.data.title or "My data", titles.values()))
        return titles

    @property
    def presets(self) -> dict[str, Preset]:
        presets = presets_for(self.data, self.chosen)
        if self.chosen in sc.EXAMPLES:
            return presets
        # A questionnaire's limit belongs to the data, whichever model is chosen.
        limit = self.specification.max_outdegree
        return {
            name: replace(one, specification=replace(one.specification, max_outdegree=limit))
            for name, one in presets.items()
        }

    @property
    def preset(self) -> str | None:
        return next((name for name, p in self.presets.items() if p.specification == self.specification), None)

    def choosing(self, key: str) -> Self:
        if key in self.studies:
            return replace(self, chosen=key)
        data = sc.load_example(key)
        presets = presets_for(data, key)
        return self._with(key, Study(data, presets.get(self.preset or "", presets["model2"]).specification))

    def specifying(self, specification: Specification) -> Self:
        study = replace(self.study, specification=specification.checked(self.data), start={})
        return self._with(self.chosen, study)

    def resetting(self) -> Self:
        """With the model and its options as the last preset had them. Data and fits stay."""
        presets = self.presets
        preset = presets.get(self._origin or "") or presets.get("basic")
        desk = self.specifying(preset.specification if preset else self.specification)
        return replace(desk, seed=Desk.seed, warm_start=Desk.warm_start)

    def starting_at(self, params: Mapping[str, float]) -> Self:
        return self._with(self.chosen, replace(self.study, start=params))

    def adding(self, data: sc.Data, specification: Specification | None = None) -> Self:
        """With a new study, which is chosen."""
        key = next(key for number in count(1) if (key := f"own{number}") not in self.studies)
        return self._with(key, Study(data, specification or Specification.basic(data)))

    def changing(self, data: sc.Data) -> Self:
        """With the chosen study's data changed. An example stays as it is, beside its changed copy."""
        old = self.specification
        kept = old.checked(data) if old.suits(data) else Specification.basic(data)
        if self.chosen in sc.EXAMPLES:
            return self.adding(data.described(title=f"{data.title.split(' (')[0]}, changed"), kept)
        before = (*self.study.before, (self.data, old))[-_UNDO_STEPS:]
        return self._with(self.chosen, Study(data, kept, before))

    def undoing(self) -> Self:
        *before, (data, specification) = self.study.before
        kept = self.specification if self.specification.suits(data) else specification
        return self._with(self.chosen, Study(data, kept.checked(data), tuple(before)))

    def without_study(self) -> Self:
        others = {key: study for key, study in self.studies.items() if key != self.chosen}
        return replace(self, studies=others, chosen=list(others)[-1])

    def fit_of(self, data: sc.Data, specification: Specification, seed: int) -> str | None:
        """The name of the fit that was made with exactly these."""
        for name, fit in reversed(list(self.fits.items())):
            if (
                fit.model.data is data
                and fit.seed == seed
                and Specification.of(fit.model, fit) == specification
            ):
                return name
        return None

    def starting_fit(self) -> str | None:
        """The last converged fit of these data, if the model has changed little since."""
        for name, fit in reversed(list(self.fits.items())):
            if fit.model.data is self.data and fit.converged:
                near = self.specification.is_near(Specification.of(fit.model, fit), self.data)
                return name if near and self.warm_start else None
        return None

    def keeping(self, fit: sc.Fit, name: str | None = None) -> Self:
        """With a fit, which is shown. One with the same data, model and seed is replaced."""
        twin = self.fit_of(fit.model.data, Specification.of(fit.model, fit), fit.seed)
        if name is not None:
            name = _unused(name, self.fits)
        name = (
            name
            or twin
            or next(name for n in count(len(self.fits) + 1) if (name := f"Fit {n}") not in self.fits)
        )
        return replace(self, fits={**self.fits, name: fit}, shown=name)

    def renaming(self, name: str) -> Self:
        name = " ".join(name.split())
        if not 0 < len(name) <= 60:
            raise ValueError("A fit needs a name, of at most 60 characters.")
        if name in self.fits and name != self.shown:
            raise ValueError(f"There is a fit called “{name}” already.")
        fits = {name if old == self.shown else old: fit for old, fit in self.fits.items()}
        return replace(self, fits=fits, shown=name)

    def without_fit(self) -> Self:
        fits = {name: fit for name, fit in self.fits.items() if name != self.shown}
        return replace(self, fits=fits, shown=next(reversed(fits), None))

    def returning_to(self, fit: sc.Fit) -> Self:
        """With the fit's data chosen, and its model and seed set up."""
        data, specification = fit.model.data, Specification.of(fit.model, fit)
        keys = [key for key, study in self.studies.items() if study.data is data]
        key = keys[0] if keys else next(k for n in count(1) if (k := f"own{n}") not in self.studies)
        study = (
            replace(self.studies[key], specification=specification, start={})
            if keys
            else Study(data, specification)
        )
        return replace(self._with(key, study), seed=fit.seed)

    def joining(self, kept: Self) -> Self:
        """With the work of an earlier visit too, for one who began before it was brought back."""
        joined = replace(kept, studies={**kept.studies, **self.studies}, chosen=self.chosen, seed=self.seed)
        for fit in self.fits.values():
            joined = joined.keeping(fit)
        return joined

    def sizes(self) -> dict[int, int]:
        """About how many bytes each large object takes, by identity, as tabs share them."""
        datasets = [
            *(data for study in self.studies.values() for data, _ in [(study.data, None), *study.before]),
            *(fit.model.data for fit in self.fits.values()),
        ]
        arrays: list[np.ndarray] = [
            *(network.codes for data in datasets for network in data.networks.values()),
            *(dyadic.values for data in datasets for dyadic in data.dyadic_covariates.values()),
            *(fit.runs.period_scores for fit in self.fits.values() if fit.runs is not None),
        ]
        return {
            # Each has a twin: filled-in values beside the observed, statistics beside the scores.
            **{id(array): 2 * array.nbytes for array in arrays},
            **{id(content): len(content) for _, content in self.upload.files},
            **{id(entry.found): int(np.prod(entry.table.shape)) for entry in self.upload.entries},
            # A model holds the waves once more, in the engine's form.
            **{id(fit): fit.model.data.n_waves * fit.model.data.n_actors**2 for fit in self.fits.values()},
        }

    @property
    def _origin(self) -> str | None:
        """The preset that the model is, or was last."""
        return self.preset or self.study.last_preset

    def _with(self, key: str, study: Study) -> Self:
        if key in self.studies:
            study = replace(study, last_preset=replace(self, chosen=key)._origin)
        return replace(self, studies={**self.studies, key: study}, chosen=key)


def _unused(name: str, taken: Any) -> str:
    return next(new for n in count(1) if (new := name if n == 1 else f"{name} ({n})") not in taken)


class Bench(param.Parameterized):
    """The one thing that the steps share: the desk as it is now, and the step on screen."""

    desk = param.ClassSelector(class_=Desk)
    step = param.String("estimate")
    estimate = param.Event(doc="Asks for the model to be estimated.")

    def put(self, desk: Desk) -> None:
        """In a class, a ValueError if the desk would pass the visitor's share of memory."""
        room.check_holding(desk.sizes())
        self.desk = desk

    @param.depends("desk", watch=True, on_init=True)
    def _count_against_visitor(self) -> None:
        room.hold(self.desk.sizes())

    def change(self, **parts: Any) -> None:
        self.put(replace(self.desk, **parts))

    def specify(self, specification: Specification | None = None, **changes: Any) -> None:
        self.desk = self.desk.specifying(replace(specification or self.desk.specification, **changes))

    def go(self, step: str) -> None:
        self.step = step

    def start_estimating(self) -> None:
        self.step = "estimate"
        self.param.trigger("estimate")
