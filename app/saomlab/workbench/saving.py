"""The Keep step: the project, tables, a report and scripts."""

from collections.abc import Callable
from functools import partial

import saomcore as sc
from saomlab.jobs import Job
from saomlab.workbench.desk import Bench
from saomlab.workbench.form import Form, fold, heading, remark, row, stack
from saomlab.workbench.keeping import KEPT_HOURS, MAX_KEPT_BYTES
from saomlab.workbench.projects import open_projects, project_of
from saomlab.workbench.sheet import tables_read
from saomlab.workbench.step import Step, beside, filling
from saomlab.workbench.transfer import Download, Drop

_TABLES = {
    "CSV": ("estimates.csv", sc.fits_to_csv),
    "LaTeX": ("estimates.tex", sc.fits_to_latex),
    "Markdown": ("estimates.md", sc.fits_to_markdown),
}


class Saving(Step):
    def __init__(self, bench: Bench, forget: Callable[[], object]) -> None:
        super().__init__(bench)
        self._forget = forget
        self._all = False
        self._download = Download()
        self.jobs = jobs = {part: Job() for part in ("project", "open", "tables", "scripts")}
        drop = Drop(
            lambda files: open_projects(files, bench, jobs["open"]),
            jobs["open"].message,
            title="Open a project",
            hint=f"Drop a {sc.PROJECT_SUFFIX} file here. Its data and fits join those that you have.",
        )
        self.layout = filling(
            self._download,
            beside(
                filling(
                    self.form(self._project), jobs["project"], drop, jobs["open"], self.form(self._storage)
                ),
                filling(self.form(self._tables), jobs["tables"], self.form(self._scripts), jobs["scripts"]),
            ),
        )

    def _send(self, part: str, name: str, make: Callable[[], str | bytes]) -> None:
        self.jobs[part].start(lambda *_: make(), partial(self._download.send, name), label=f"Writing {name}…")

    def _project(self, form: Form) -> str:
        def save() -> None:
            desk = self.desk
            self._send("project", f"project{sc.PROJECT_SUFFIX}", lambda: project_of(desk).to_bytes())

        count = len(self.desk.fits)
        return stack(
            heading("The whole project"),
            f"<div>One file with your data, models, seeds and {count} fit{'s' * (count != 1)}. It reopens "
            "here, or in Python with <code>sc.open_project</code>.</div>",
            row(form.button("Save the project", save, look="primary")),
            look="card",
        )

    def _storage(self, form: Form) -> str:
        return stack(
            remark(
                f"Until you save, your work is only in this server's memory: for this browser, and for "
                f"{KEPT_HOURS} hours after your last change. It goes sooner if the server stops, or if all "
                f"visitors' work passes {MAX_KEPT_BYTES // 2**30} GB."
            ),
            fold("On a shared computer", row(form.button("Forget my data and fits now", self._forget))),
        )

    def _tables(self, form: Form) -> str:
        desk = self.desk
        if desk.fit is None:
            return stack(
                heading("Tables, report and scripts"),
                "<div>These need a fit. Estimate a model first.</div>",
                look="card",
            )
        fits = dict(desk.fits) if self._all else {desk.shown or "": desk.fit}

        def report() -> str:
            read = {
                f"{name}: " * (len(fits) > 1) + title: table
                for name, fit in fits.items()
                for title, table in tables_read(fit).items()
            }
            return sc.html_report(fits, tables=read)

        return stack(
            heading("For a paper"),
            row(
                self.fit_choice(form),
                form.checkbox("All fits, side by side", self._all, partial(setattr, self, "_all"))
                * (len(desk.fits) > 1),
            ),
            row(
                *(
                    form.button(f"Table as {kind}", partial(self._send, "tables", name, partial(write, fits)))
                    for kind, (name, write) in _TABLES.items()
                ),
                form.button("HTML report", partial(self._send, "tables", "report.html", report)),
            ),
            remark(
                "The report is one file, with the tables and checks that you have opened under Read. "
                "For Word, copy the table from the report."
            ),
            look="card",
        )

    def _scripts(self, form: Form) -> str:
        fit, job = self.desk.fit, self.jobs["scripts"]
        if fit is None:
            return ""

        def send(name: str, write: Callable[[sc.Fit], sc.Script]) -> None:
            def work(*_: object) -> tuple[sc.Script, bytes]:
                script = write(fit)
                return script, script.to_bytes() if script.files else script.text.encode()

            def done(written: tuple[sc.Script, bytes]) -> None:
                script, content = written
                self._download.send(name if script.files else script.name, content)
                job.message.say(" ".join(script.notes), "warning")

            job.start(work, done, label="Writing the script…")

        return stack(
            heading(f"To repeat “{self.desk.shown}”"),
            row(
                form.button("Python script", partial(send, "python-script.zip", sc.python_script)),
                remark("Gives exactly these estimates again."),
            ),
            row(
                form.button("R script", partial(send, "rsiena-script.zip", sc.r_script)),
                remark("Runs the same model in RSiena. The data come with it."),
            ),
            look="card",
        )
