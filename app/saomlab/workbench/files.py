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

        def work(*_: object) -> sc.Data | sc.DoubtfulNames:
            try:
                return upload.build()
            except sc.DoubtfulNames as doubt:
                return doubt

        self.job.start(work, self._built, label="Building the data set…")

    def _built(self, result: sc.Data | sc.DoubtfulNames) -> None:
        if isinstance(result, sc.Data):
            self._add(result)
        else:
            self.put_upload(
                replace(self.upload, doubtful_names={**self.upload.doubtful_names, **result.meant})
            )
            self.job.message.say("Say above who is meant, and press “Use these data” again.", "warning")

    def _names(self, form: Form) -> str:
        doubts, said = self.upload.doubtful_names, self.upload.spellings
        if not doubts:
            return ""
        unsaid = [name for name in doubts if name not in said]

        def say(spellings: dict[str, str]) -> None:
            self.put_upload(self.upload.spelling(spellings))

        def choice(name: str) -> str:
            options = {**{right: right for right in doubts[name]}, name: "somebody else"}
            return form.choice(
                f"“{name}” is",
                options if name in said else {"": f"{doubts[name][0]}? Choose…", **options},
                said.get(name, ""),
                lambda right: say({name: right} if right else {}),
                wanted=name not in said,
            )

        which = "the rest" if said else "all"
        buttons = row(
            form.button(
                f"Correct {which} to the likeliest name",
                lambda: say({name: doubts[name][0] for name in unsaid}),
            ),
            form.button(f"Keep {which} as other people", lambda: say({name: name for name in unsaid})),
        )
        return stack(
            "<b>Names that may be misspelt</b>",
            row(*map(choice, doubts)),
            buttons * (len(unsaid) > 1),
            look="card",
        )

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
            self._names(form),
        )
