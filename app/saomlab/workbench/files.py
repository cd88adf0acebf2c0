"""The uploaded files: what is still to be settled about them, and the button that makes them a study."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import saomcore as sc
from saomlab.jobs import Job
from saomlab.text import escape
from saomlab.workbench.cards import Cards, code_text
from saomlab.workbench.desk import Bench
from saomlab.workbench.form import Form, notice, remark, row, stack
from saomlab.workbench.step import Step, filling
from saomlab.workbench.upload import Upload


class FileChoices(Step):
    def __init__(
        self, bench: Bench, *, add: Callable[[sc.Data], object], reread: Callable[[dict[str, Any]], object]
    ) -> None:
        super().__init__(bench)
        self._add = add
        self.job = Job()
        self.cards = Cards(bench, reread)
        self.layout = filling(self.form(self._head), self.job, self.cards.layout)

    def refresh(self) -> None:
        super().refresh()
        self.cards.refresh()

    def _build(self) -> None:
        self.cards.controls.require_correct()
        upload = self.upload
        if undeclared := upload.undeclared():
            listed = "; ".join(
                f"{', '.join(map(code_text, codes[:6]))} in {upload.first(places).variable}"
                for places, codes in undeclared
            )
            raise ValueError(f"First say below what these mean: {listed}.")
        self.job.start(lambda *_: upload.build(), self._add, label="Building the data set…")

    def _doubts(self, form: Form) -> str:
        """One button for the usual answer, as a survey has the same codes in all its columns."""
        doubts = [one for one in self.upload.undeclared() if self.upload.first(one[0]).role != "network"]
        if not doubts:
            return ""

        def declare() -> None:
            upload = self.upload
            for places, codes in doubts:
                upload = upload.declaring(places, dict.fromkeys(codes, "missing"))
            self.put_upload(upload)

        found = " and ".join(dict.fromkeys(code_text(code) for _, codes in doubts for code in codes))
        names = ", ".join(self.upload.first(places).variable for places, _ in doubts)
        words = escape(f"{found} in {names} may stand for no answer.")
        return row(words, form.button("Read them all as missing", declare), look="notice warning")

    def _load_classic(self, name: str) -> None:
        files = self.upload.files
        self.job.start(lambda *_: sc.load_classic(name, files), self._add, label="Building the data set…")

    def _head(self, form: Form) -> str:
        upload = self.upload
        if not upload.files:
            return notice(
                "Drop your files on the left. You will see here how each was read, before it is used."
            )
        classics = [
            form.button(f"Load {sc.CLASSICS[name].title}", partial(self._load_classic, name), look="primary")
            for name in upload.classics
        ]
        known = stack(
            "<div>These files hold a classic data set, which can be loaded with its codes declared.</div>",
            row(*classics),
            look="card",
        )
        return stack(
            known * bool(classics),
            row(
                form.field(
                    "Name of the data set",
                    upload.title,
                    lambda title: self.put_upload(replace(self.upload, title=title.strip()[:80])),
                    label="Name",
                    width="12em",
                ),
                form.button("Clear the files", lambda: self.put_upload(Upload())),
                form.button("Use these data", self._build, look="plain" if classics else "primary"),
            ),
            remark(
                "Check each variable's role and codes first. Tables with the same name make one variable."
            ),
            self._doubts(form),
        )
