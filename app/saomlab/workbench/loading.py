"""The Data step: where a study comes from, beside what it looks like."""

from collections.abc import Callable
from typing import Any

import panel as pn

import saomcore as sc
from saomlab.jobs import Job
from saomlab.widgets import Pills
from saomlab.workbench.desk import Bench
from saomlab.workbench.files import FileChoices
from saomlab.workbench.form import Form, fold, remark, row, stack
from saomlab.workbench.keeping import KEPT_HOURS
from saomlab.workbench.looking import Looking
from saomlab.workbench.preparing import Preparing
from saomlab.workbench.projects import open_projects
from saomlab.workbench.step import Step, Switch, filling, stacking
from saomlab.workbench.transfer import MEGABYTE, Drop
from saomlab.workbench.upload import Files, Upload, is_project

LIMITS = (
    f"Limits: {sc.MAX_ACTORS:,} actors, {sc.MAX_WAVES} waves, {sc.MAX_UPLOAD_BYTES // MEGABYTE} MB a "
    f"file, and {sc.MAX_UNPACKED_BYTES // MEGABYTE:,} MB for all files unpacked."
)


class Loading(Step):
    def __init__(self, bench: Bench) -> None:
        super().__init__(bench)
        self.job, self._fetching = Job(), Job()
        self._classic = next(iter(sc.CLASSICS))
        self._waiting: Files = ()
        builders: dict[str, Callable[[], Step]] = {
            "look": lambda: Looking(bench),
            "prepare": lambda: Preparing(bench),
            "files": lambda: FileChoices(
                bench, add=self._add, reread=lambda options: self._read((), options)
            ),
        }
        titles = {"look": "Overview", "prepare": "Select and transform", "files": "Your files"}
        self.tabs = Pills(label="Views of the data", options=titles, value="look")
        self.views = Switch(builders, self.tabs)
        self.tabs.param.watch(lambda _: self.refresh(), "value")
        drop = Drop(
            self.receive,
            self.job.message,
            title="Drop your files here, or choose them",
            hint="Matrices, edge lists, nominations and attributes, as text, Excel, R, Pajek, GraphML or "
            "zip; or a saved project",
        )
        side = filling(
            self.form(self.data_choice), drop, self.job, self.form(self._sources), self._fetching, width=290
        )
        self.layout = filling(stacking(side, self.views.layout))

    def refresh(self) -> None:
        super().refresh()
        self.views.show(self.tabs.value)

    def receive(self, files: Files) -> None:
        if any(is_project(name) for name, _ in files):
            open_projects(files, self.bench, self.job)
        else:
            self._read(files)

    def _read(self, files: Files, options: dict[str, Any] | None = None) -> None:
        # Files that arrive while others are being read join them.
        waiting = self._waiting = (*(self._waiting if self.job.running else ()), *files)
        upload = self.desk.upload

        def done(read: Upload) -> None:
            self._waiting = ()
            self.bench.change(upload=read.with_choices_of(self.desk.upload))
            self.tabs.value = "files"

        self.job.start(lambda *_: upload.reading(waiting, options), done, label="Reading the files…")

    def _add(self, data: sc.Data) -> None:
        with pn.io.hold():
            self.bench.put(self.desk.adding(data))
            self.tabs.value = "look"

    def _fetch(self) -> None:
        name = self._classic
        self._fetching.start(lambda *_: sc.load_classic(name), self._add, label="Fetching the archive…")

    def _sources(self, form: Form) -> str:
        classic = sc.CLASSICS[self._classic]
        titles = {name: each.title for name, each in sc.CLASSICS.items()}
        return stack(
            remark(LIMITS),
            remark(
                f"Your data and fits stay in this server's memory for {KEPT_HOURS} hours after your last "
                "change, for this browser only."
            ),
            fold(
                "Classic data sets",
                form.choice(
                    "Classic data set",
                    titles,
                    self._classic,
                    lambda name: setattr(self, "_classic", name),
                    label="",
                ),
                remark(f"{classic.credit} Without internet, drop {classic.archive} above."),
                row(form.button("Fetch from the Siena site", self._fetch)),
            ),
        )
