"""The Specify step: the picker, beside the model as a list and as formulas."""

from contextlib import suppress
from functools import partial

import saomcore as sc
from saomlab.workbench import tables
from saomlab.workbench.desk import Bench
from saomlab.workbench.form import Form, decimal_number, fold, remark, row, stack, whole_number
from saomlab.workbench.picker import Picker
from saomlab.workbench.specification import MAX_SEED
from saomlab.workbench.step import Step, beside, filling

_ROLES = {"creation": "only for new ties or steps up", "endow": "only for keeping ties or levels"}


class Specifying(Step):
    def __init__(self, bench: Bench) -> None:
        super().__init__(bench)
        self.picker = Picker(bench, on_variable=super().refresh)
        self._first = ""
        self._measured: sc.Data | None = None
        self._largest: set[int] = set()
        self.head, self.model = self.form(self._head), self.form(self._model)
        self.layout = filling(beside(self.picker.layout, filling(self.head, filling(self.model))))

    def refresh(self) -> None:
        self.picker.refresh()
        super().refresh()

    def _head(self, form: Form) -> str:
        def estimate() -> None:
            self.model.require_correct()
            self.bench.start_estimating()

        return row(
            self.model_choice(form),
            '<span class="push"></span>',
            form.button("Estimate this model", estimate, look="primary"),
        )

    def _model(self, form: Form) -> str:
        return stack(
            form.area("Formulas", "\n".join(self.desk.specification.formulas), self._retype),
            self._ceiling(form),
            self._combinations(form),
            self._options(form),
            self._terms(form),
        )

    def _ceiling(self, form: Form) -> str:
        """A questionnaire with five lines for friends shows as the same largest outdegree at every wave."""
        desk = self.desk
        if desk.chosen in sc.EXAMPLES or desk.specification.max_outdegree:
            return ""
        if self._measured is not desk.data:
            waves = (wave for network in desk.data.networks.values() for wave in network.codes)
            self._measured, self._largest = desk.data, {int((wave == 1).sum(axis=1).max()) for wave in waves}
        if len(self._largest) != 1 or not (most := max(self._largest)):
            return ""
        return row(
            remark(f"Nobody names more than {most}. Was that the questionnaire's limit?"),
            form.button(f"Allow at most {most}", lambda: self.bench.specify(max_outdegree=most), look="link"),
        )

    def _retype(self, text: str) -> None:
        formulas: list[str] = []
        for line in filter(None, map(str.strip, text.splitlines())):
            if formulas and "~" not in line:
                formulas[-1] += f" {line}"
            else:
                formulas.append(line)
        self.bench.specify(formulas=tuple(formulas))

    def _terms(self, form: Form) -> str:
        data, specification = self.desk.data, self.desk.specification
        rows, variable = [], None
        for parameter in specification.parameters(data):
            if parameter.variable != variable:
                variable = parameter.variable
                rows.append(tables.section(data, variable, 3))
            remove = (
                form.button(
                    f"Remove {parameter.label}", partial(self._remove, parameter), html="✕", look="link"
                )
                if parameter.term
                else ""
            )
            rows.append(
                f"<tr><th>{tables.named(parameter)} {self._internal(form, parameter)}</th>"
                f'<td class="small">{self._fixing(form, parameter)}</td><td class="number">{remove}</td></tr>'
            )
        table = f'<table class="tight wide" aria-label="The model"><tbody>{"".join(rows)}</tbody></table>'
        return table + remark("A fixed weight is not estimated. It is tested against its value, under Read.")

    def _remove(self, parameter: sc.Parameter) -> None:
        self.bench.specify(
            self.desk.specification.removing(self.desk.data, parameter.variable, parameter.text)
        )

    def _fixing(self, form: Form, parameter: sc.Parameter) -> str:
        label, fixed = parameter.label, self.desk.specification.fixed

        def toggle(on: bool) -> None:
            others = {name: value for name, value in fixed.items() if name != label}
            self.bench.specify(fixed=others | ({label: 0.0 if parameter.term else 1.0} if on else {}))

        box = form.checkbox(f"Fix {label}", label in fixed, toggle, label="Fix")
        if label not in fixed:
            return row(box)
        value = form.field(
            f"Value of {label}",
            f"{fixed[label]:.10g}",
            lambda text: self.bench.specify(fixed={**fixed, label: decimal_number(text)}),
            label="at",
            width="4.5em",
        )
        return row(box, value)

    def _internal(self, form: Form, parameter: sc.Parameter) -> str:
        term = parameter.term
        if term is None or not term.is_plain(effect := term.factors[0].effect) or effect.p is None:
            return ""

        def change(text: str) -> None:
            data, specification = self.desk.data, self.desk.specification
            new = f"{effect.name}(p={decimal_number(text):.10g})"
            texts = [new if old == term.text else old for old in specification.terms(data)[term.variable]]
            self.bench.specify(specification.with_terms(data, term.variable, texts))

        return form.field(f"p of {term.label}", f"{term.factors[0].p:g}", change, label="p =", width="3.5em")

    def _combinations(self, form: Form) -> str:
        data, variable = self.desk.data, self.picker.variable
        equations = self.desk.specification.equations(data)
        own = [term for equation in equations if equation.variable == variable for term in equation.terms]
        firsts = {term.text: term.description for term in own if term.role == "evaluation"}
        if not firsts:
            return ""
        if self._first not in firsts:
            self._first = list(firsts)[-1]
        candidates = {
            **{f"{role}({self._first})": words for role, words in _ROLES.items()},
            **{f"{self._first}:{term.text}": f"× {term.description}" for term in self.picker.offered},
        }
        options = {"": "choose…"}
        for text, words in candidates.items():
            with suppress(ValueError):
                if sc.read_term(data, variable, text) not in own:
                    options[text] = words

        def add(text: str) -> None:
            if text:
                self.bench.specify(self.desk.specification.adding(data, variable, text))

        return fold(
            f"Add an interaction for {variable}",
            row(
                form.choice("First effect", firsts, self._first, partial(setattr, self, "_first"), label=""),
                form.choice("Combined with", options, "", add, label=""),
            ),
        )

    def _options(self, form: Form) -> str:
        desk, bench = self.desk, self.bench
        specification = desk.specification

        def limit(text: str) -> None:
            bench.specify(
                max_outdegree=whole_number(text, "The limit", 1, sc.MAX_ACTORS) if text.strip() else None
            )

        return fold(
            "Options",
            row(
                form.field(
                    "Most ties an actor could name",
                    str(specification.max_outdegree or ""),
                    limit,
                    hint="no limit",
                )
            ),
            form.checkbox(
                "Condition on the observed amount of change",
                specification.conditional,
                lambda on: bench.specify(conditional=on),
            )
            if specification.can_condition(desk.data)
            else remark(
                "A continuous behaviour, a fixed rate or presence times make estimation unconditional."
            ),
            form.checkbox(
                "After a small change, start from the last fit",
                desk.warm_start,
                lambda on: bench.change(warm_start=on),
            ),
            row(
                form.field(
                    "Seed",
                    str(desk.seed),
                    lambda text: bench.change(seed=whole_number(text, "A seed", 0, MAX_SEED)),
                    width="8em",
                )
            ),
        )
