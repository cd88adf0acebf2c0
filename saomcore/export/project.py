"""Data, models, fits and seeds, kept together in one file."""

import io
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from dataclasses import field as default
from importlib import metadata
from numbers import Integral
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any, TypeVar

from saomcore.data import Data, Variable
from saomcore.estimate.fit import Fit
from saomcore.export.archive import CONTENTS, Reader, Unusable, Writer, field, part
from saomcore.export.data_records import data_record, read_data
from saomcore.export.fit_records import (
    checked_fit_options,
    fit_record,
    model_bytes,
    model_record,
    read_fit,
    read_model,
)
from saomcore.model import SAOM
from saomcore.simulate.batch import checked_seed

PROJECT_FORMAT = 1
PROJECT_SUFFIX = ".saomlab"
MAX_PROJECT_ENTRIES = 500

Item = TypeVar("Item")


@dataclass(eq=False, repr=False)
class Project:
    """Work to keep. `models`, `fits` and `seeds` are ordinary dicts by name.

    Each model and fit keeps the data that it was made on, whether or not those are still `data`.
    `fit_options` holds, by a model's name, the `fixed` and `conditional` that it is to be fitted with.
    """

    data: Data | None = None
    models: dict[str, SAOM] = default(default_factory=dict)
    fits: dict[str, Fit] = default(default_factory=dict)
    seeds: dict[str, int] = default(default_factory=dict)
    title: str = ""
    fit_options: dict[str, dict[str, Any]] = default(default_factory=dict)

    def __repr__(self) -> str:
        return f"Project({self.data!r}, models={list(self.models)}, fits={list(self.fits)})"

    def to_bytes(self) -> bytes:
        stream = io.BytesIO()
        self._write(stream)
        return stream.getvalue()

    def save(self, path: str | os.PathLike[str]) -> None:
        """An earlier file of that name is replaced only once the new one is complete."""
        target = Path(path).resolve()
        with TemporaryDirectory(dir=target.parent) as folder:
            draft = Path(folder, "draft")
            with draft.open("wb") as stream:
                self._write(stream)
            if target.exists():
                draft.chmod(target.stat().st_mode)
            draft.replace(target)

    def _check(self) -> None:
        if not isinstance(self.data, Data | None) or not isinstance(self.title, str):
            raise ValueError("A project's `data` must be a saomcore.Data or None, and its `title` text.")
        for name, kind in (("models", SAOM), ("fits", Fit), ("seeds", Integral)):
            items = getattr(self, name)
            if not isinstance(items, Mapping) or not all(
                isinstance(key, str) and isinstance(item, kind) for key, item in items.items()
            ):
                words = "whole number" if kind is Integral else kind.__name__
                raise ValueError(f"A project's `{name}` must be a dict with a {words} for each name.")
        if len(self.models) + len(self.fits) > MAX_PROJECT_ENTRIES:
            raise ValueError(f"A project holds at most {MAX_PROJECT_ENTRIES} models and fits together.")

    def _write(self, stream: IO[bytes]) -> None:
        self._check()
        writer = Writer()
        models = list(dict.fromkeys([*self.models.values(), *(fit.model for fit in self.fits.values())]))
        current = [] if self.data is None else [self.data]
        studies = list(dict.fromkeys([*current, *(model.data for model in models)]))
        datasets = [data_record(data, writer) for data in studies]
        specifications = [model_record(model, studies.index(model.data)) for model in models]
        writer.spend(sum(model_bytes(model.data, model.n_periods) for model in models))
        fits = {}
        for name, fit in self.fits.items():
            place = models.index(fit.model)
            sources = specifications[place], datasets[studies.index(fit.model.data)]
            fits[name] = {"model": place} | fit_record(fit, *sources, writer)
        contents = {
            "format": PROJECT_FORMAT,
            "saved_by": f"SAOM Lab {metadata.version('saomlab')}",
            "title": self.title,
            "data": 0 if current else None,
            "models": {name: models.index(model) for name, model in self.models.items()},
            "fit_options": checked_fit_options(self.fit_options, self.models),
            "seeds": {name: checked_seed(seed) for name, seed in self.seeds.items()},
            "fits": fits,
            "specifications": specifications,
            "datasets": datasets,
        }
        writer.write(stream, contents)


def open_project(source: str | os.PathLike[str] | bytes) -> Project:
    """A saved project, from its path or its bytes. Nothing in it is executed.

    A ValueError names the part that is damaged, or says that a newer version wrote the file.
    """
    if isinstance(source, bytes | bytearray | memoryview):
        return _Opening(Reader(io.BytesIO(source))).project()
    if not isinstance(source, str | os.PathLike):
        raise ValueError(f"Give a project's path or its bytes, not a {type(source).__name__}.")
    if not Path(source).is_file():
        raise ValueError(f"There is no file {os.fspath(source)!r}.")
    with Path(source).open("rb") as stream:
        return _Opening(Reader(stream)).project()


class _Opening:
    """Builds each dataset and model when something first names it, and only once."""

    def __init__(self, reader: Reader) -> None:
        self.reader = reader
        with part(CONTENTS):
            self.contents = reader.contents()
            version = field(self.contents, "format", int)
            if version > PROJECT_FORMAT:
                raise Unusable(
                    f"The project cannot be opened: it has format {version}, and this version of SAOM Lab "
                    f"reads format {PROJECT_FORMAT}. Update SAOM Lab."
                )
            if version < 1:
                raise ValueError(f"There is no format {version}")
        self.built: dict[tuple[str, int], Any] = {}
        self.variables: dict[str, Variable] = {}

    def record(self, section: str, place: object) -> dict[str, Any]:
        records = field(self.contents, section, list)
        if type(place) is not int or not 0 <= place < len(records):
            raise ValueError(f"It refers to an entry that {section!r} does not have")
        return records[place]

    def once(self, section: str, place: Any, build: Callable[[dict[str, Any]], Item]) -> Item:
        record = self.record(section, place)
        if (section, place) not in self.built:
            self.built[section, place] = build(record)
        return self.built[section, place]

    def data(self, place: object, where: str) -> Data:
        return self.once(
            "datasets", place, lambda record: read_data(record, self.reader, where, self.variables)
        )

    def model(self, place: object, where: str) -> SAOM:
        def build(record: dict[str, Any]) -> SAOM:
            data = self.data(field(record, "data", int), f"the dataset of {where}")
            return read_model(record, data, self.reader)

        with part(where):
            return self.once("specifications", place, build)

    def fit(self, name: str, record: dict[str, Any]) -> Fit:
        with part(f"the fit {name!r}"):
            place = field(record, "model", int)
            model = self.model(place, f"the model of the fit {name!r}")
            specification = self.record("specifications", place)
            sources = specification, self.record("datasets", specification["data"])
            return read_fit(record, model, sources, self.reader)

    def project(self) -> Project:
        with part(CONTENTS):
            models, fits, seeds = (field(self.contents, key, dict) for key in ("models", "fits", "seeds"))
            if len(models) + len(fits) > MAX_PROJECT_ENTRIES:
                raise ValueError(f"It lists more than {MAX_PROJECT_ENTRIES} models and fits")
            with part("the list of seeds"):
                seeds = {name: checked_seed(field(seeds, name, int)) for name in seeds}
            place = field(self.contents, "data", object)
            project = Project(
                None if place is None else self.data(place, "the dataset"),
                {name: self.model(place, f"the model {name!r}") for name, place in models.items()},
                {name: self.fit(name, record) for name, record in fits.items()},
                seeds,
                field(self.contents, "title", str),
            )
        with part("the list of options for fits"):
            project.fit_options = checked_fit_options(
                field(self.contents, "fit_options", dict), project.models
            )
        return project
