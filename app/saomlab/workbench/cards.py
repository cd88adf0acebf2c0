"""A card for each variable in the files: its role, waves and codes, and how it was read."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import saomcore as sc
from saomlab.text import escape
from saomlab.workbench import tables
from saomlab.workbench.desk import Bench
from saomlab.workbench.form import Form, fold, notice, remark, row, stack, whole_number
from saomlab.workbench.step import Step, filling
from saomlab.workbench.upload import Code

ROLES = {
    "network": "Network",
    "dyadic": "Covariate of pairs",
    "ordinal": "Ordinal behaviour",
    "continuous": "Continuous behaviour",
    "covariate": "Covariate",
    "categories": "Categories, to dummy-code",
    "presence": "Presence intervals",
    "ignore": "Leave out",
}
_MEANINGS = {
    "no_tie": "no tie",
    "tie": "a tie",
    "missing": "missing",
    "absent": "absent",
    "forced": "a forced tie",
}
_DOUBTS = {"missing": "missing", "valid": "a real value"}
_WITHOUT_ROW = {"unobserved": "was absent or gave no answer", "no_ties": "named nobody"}
_PRESENCE = {
    "1": "count as none before entry, and keep their last value after",
    "2": "count as none before entry, and are missing after the last exit",
    "3": "are missing",
}
_YES_NO = {"yes": True, "no": False}
_READING: dict[str, tuple[str, dict[str, Any]]] = {
    "layout": ("Layout", {layout: layout for layout in sc.LAYOUTS}),
    "header": ("Header row", _YES_NO),
    "ids": ("Ids in the first column", _YES_NO),
    "delimiter": ("Delimiter", {"comma": ",", "semicolon": ";", "tab": "\t", "blank": " ", "bar": "|"}),
    "decimal": ("Decimal sign", {"point": ".", "comma": ","}),
    "encoding": ("Encoding", {"UTF-8": "utf-8-sig", "UTF-16": "utf-16", "Windows-1252": "cp1252"}),
}
_MOST_PREVIEWS = 60
_MOST_VALUES = 12


class Cards(Step):
    def __init__(self, bench: Bench, reread: Callable[[dict[str, Any]], object]) -> None:
        super().__init__(bench)
        self._reread = reread
        self.controls = self.form(self._cards)
        self.layout = filling(self.controls)

    def _cards(self, form: Form) -> str:
        return stack(*(self._card(form, places) for places in self.upload.groups))

    def _card(self, form: Form, places: list[int]) -> str:
        table = self.upload.first(places)
        twins = [g for g in self.upload.groups if self.upload.first(g).variable == table.variable]
        name = table.variable + f" ({twins.index(places) + 1})" * (len(twins) > 1)

        def choose(**choices: Any) -> None:
            self.put_upload(self.upload.choosing(places, **choices))

        if table.layout is None:
            if table.problem is None or table.role == "ignore":
                again = fold("Read it another way", self._reading(form, places[0]))
                return row(
                    remark(f"{table.file}. {table.how}."), f'<div class="small unfolding">{again}</div>'
                )
            return stack(
                notice(table.problem, "error"),
                self._reading(form, places[0]),
                row(form.button(f"Leave out {name}", lambda: choose(role="ignore"))),
                look="card",
            )
        roles = {role: ROLES[role] for role in table.roles}
        controls = row(
            form.field(
                f"Name of {name}", table.variable, lambda new: choose(variable=new), label="", width="12em"
            ),
            form.choice(
                f"Role of {name}", roles, table.role or "", lambda role: choose(role=role), label="is"
            ),
            self._codes(form, places, name),
        )
        # By the waves that were guessed, so that a row stays put while its wave is typed.
        ordered = sorted(places, key=lambda at: self.upload.entries[at].origin.waves or ())
        files = [] if table.role == "ignore" else [self._file(form, at, name, len(places)) for at in ordered]
        return stack(controls, *files, look="card")

    def _codes(self, form: Form, places: list[int], name: str) -> str:
        upload = self.upload
        table = upload.first(places)
        if table.role == "ignore":
            return remark(table.file)
        if table.role == "presence":
            return form.choice(
                "Unobserved ties of the absent",
                _PRESENCE,
                str(upload.presence_option),
                lambda option: self.put_upload(replace(self.upload, presence_option=int(option))),
            )
        is_network = table.role == "network"
        counts, kinds = upload.found(places), _MEANINGS if is_network else _DOUBTS

        def declare(code: Code, kind: str) -> None:
            self.put_upload(self.upload.declaring(places, {code: kind}))

        controls = [
            form.choice(
                f"Code {code_text(code)} in {name}",
                kinds if kind in kinds else {"": "choose…", **kinds},
                kind,
                partial(declare, code),
                label=f"{code_text(code)} ({counts[code]:,}×) is",
                wanted=not kind,
            )
            for code, kind in upload.meanings(places).items()
        ]
        if not is_network or table.layout == "nominations":
            controls.append(self._other_codes(form, places, name))
        if is_network and table.layout != "matrix":
            controls.append(
                form.choice(
                    "An actor without a row",
                    _WITHOUT_ROW,
                    upload.without_row or ("unobserved" if table.layout == "nominations" else "no_ties"),
                    lambda rule: self.put_upload(replace(self.upload, without_row=rule)),
                )
            )
        return "".join(controls)

    def _other_codes(self, form: Form, places: list[int], name: str) -> str:
        meanings, missing = self.upload.meanings(places), self.upload.first(places).codes.get("missing", ())

        def declare(text: str) -> None:
            typed = re.split(r"[;,]?\s+|;", text.replace("−", "-").strip())
            kept = [code for code in missing if code in meanings]
            self.put_upload(self.upload.choosing(places, missing=[*kept, *filter(None, typed)]))

        return form.field(
            f"Codes for missing in {name}",
            " ".join(code_text(code) for code in missing if code not in meanings),
            declare,
            label="Also missing" if meanings else "Codes for missing",
            hint="such as 0",
        )

    def _file(self, form: Form, at: int, name: str, count: int) -> str:
        table = self.upload.entries[at].table
        which = f"table {at + 1}, {table.file}"
        several = table.layout == "attributes" and table.shape[1] > 1

        def number(text: str) -> None:
            self.put_upload(self.upload.choosing([at], wave=whole_number(text, "A wave", 1, sc.MAX_WAVES)))

        line = (
            f"<span>{escape(table.file)}</span>",
            f'<span class="muted small">{escape(_contents(table))}</span>',
            form.field(
                f"Wave of {which}",
                str(table.wave or ""),
                number,
                label="First wave" if several else "Wave",
                width="3em",
            )
            if count > 1 or several
            else "",
            form.button(
                f"Split {name}",
                lambda: self.put_upload(self.upload.splitting(at)),
                html="Its columns are variables, not waves",
                look="link",
            )
            if several and count == 1
            else "",
        )
        preview = tables.frame_table(table.preview, f"Preview of {which}") if at < _MOST_PREVIEWS else ""
        rename = form.field(
            f"Variable of {which}",
            table.variable,
            lambda new: self.put_upload(self.upload.choosing([at], variable=new)),
            label="This table belongs to",
            width="12em",
        )
        details = fold(
            "How it was read" + ", with notes" * bool(table.notes),
            remark(" ".join([f"{table.how}.", *table.notes])),
            preview,
            self._reading(form, at),
            rename * (count > 1),
        )
        return row(*line, f'<div class="small unfolding">{details}</div>')

    def _reading(self, form: Form, at: int) -> str:
        file = self.upload.entries[at].table.file
        options = self.upload.options.get(file, {})

        def choose(option: str, words: str) -> None:
            self._reread({file: {**options, option: _READING[option][1].get(words)}})

        return row(
            *(
                form.choice(
                    f"{label} of table {at + 1}, {file}",
                    {"": "guess", **{words: words for words in values}},
                    next((words for words, value in values.items() if value == options.get(option)), ""),
                    partial(choose, option),
                    label=label,
                )
                for option, (label, values) in _READING.items()
            )
        )


def _contents(table: sc.Table) -> str:
    rows, columns = table.shape
    doubtful = table.doubtful_codes
    found = table.found_codes if table.layout == "attributes" else {}
    values = [code_text(code) for code in found if code != "NA" and code not in doubtful]
    return {
        "nominations": f"{rows:,} actors, up to {columns:,} choices each",
        "edges": f"{rows:,} listed ties",
        "matrix": f"a matrix of {rows:,} actors",
        "presence": f"{rows:,} actors",
        "attributes": f"{rows:,} actors"
        + f", {columns} waves" * (columns > 1)
        + f"; values {', '.join(values)}" * (0 < len(values) <= _MOST_VALUES),
    }[str(table.layout)]


def code_text(code: Code) -> str:
    return code if isinstance(code, str) else f"{code:.15g}"
