"""Views that put a fit to the test."""

from collections.abc import Callable
from functools import partial

import pandas as pd

import saomcore as sc
from saomlab.plots import checks
from saomlab.text import escape
from saomlab.workbench import tables
from saomlab.workbench.form import Form, heading, notice, remark
from saomlab.workbench.sheet import Sheet

_LEVEL = 0.05
_MOST_RANKED = 20


def _p(value: float) -> str:
    text = sc.format_p(value)
    return f"p < {text[1:]}" if text.startswith("<") else f"p = {text}"


def _joint(test: sc.ChiSquareTest) -> str:
    return f"χ² = {test.statistic:.2f}, df = {test.df}, {_p(test.p)}."


def goodness(sheet: Sheet) -> None:
    periods = range(1, sheet.fit.model.n_periods + 1)
    chosen = sheet.pick("Periods", ["all", *map(str, periods)] if len(periods) > 1 else ["all"])
    pooled = sheet.once(sc.fit_checks)
    found = {
        name: check.in_period(None if chosen == "all" else int(chosen)) for name, check in pooled.items()
    }
    poor = [name for name, check in found.items() if check.p < _LEVEL]
    sheet.write(
        notice(
            f"{', '.join(poor)}. Absent effects may suggest what the model lacks.",
            "warning",
            lead="Poor fit:",
        )
        if poor
        else notice("No check has p under 0.05.", "success", lead="The data resemble the model's runs."),
        checks.FIT_KEY,
    )
    sheet.plots(
        *(
            (
                f"<b>{escape(name[0].upper() + name[1:])}</b> "
                f'<span class="muted">({escape(check.unit)})</span> &ensp;{escape(_p(check.p))}',
                checks.fit_plot(check.table()),
                240,
            )
            for name, check in found.items()
        )
    )
    tests = pd.concat({name: check.tests() for name, check in pooled.items()}, names=["check"])
    sheet.table(
        "Goodness of fit",
        tests,
        "The Mahalanobis distance of the data from the runs. A small p is a poor fit.",
    )


def _with_buttons(
    sheet: Sheet, title: str, table: pd.DataFrame, words: str, model: Callable[[str], sc.SAOM]
) -> None:
    """A table by label, with a button in each row that estimates `model(label)`."""

    def draw(form: Form) -> str:
        buttons = [
            form.button(
                f"{words}: {label}", partial(sheet.extend, partial(model, label)), html=words, look="link"
            )
            for label in table.index
        ]
        return tables.frame_table(table, title, last=buttons)

    sheet.parts.append(draw)


def time(sheet: Sheet) -> None:
    test = sc.time_test(sheet.fit)
    differs = test.p < _LEVEL
    lead = (
        "Some weights differ between periods." if differs else "No sign that weights differ between periods."
    )
    sheet.write(
        notice(_joint(test), "warning" if differs else "success", lead=lead),
        remark("A small p marks a weight that may differ. “Let it differ” estimates it for each period."),
    )
    sheet.record("Time test", test.table)
    _with_buttons(
        sheet,
        "Time test",
        sheet.fit.table()[["description"]].join(test.table, how="right").rename_axis("effect"),
        "Let it differ",
        partial(sc.with_period_dummies, sheet.fit),
    )
    sheet.table("Time test by period", test.by_period, "Each period against the first.")


def tests(sheet: Sheet) -> None:
    fit = sheet.fit
    terms = [parameter.label for parameter in fit.model.parameters if parameter.term]
    free = [label for label in terms if label not in fit.fixed]
    typed = sheet.typed("Hypotheses", f"such as {free[-1]} = 0" if free else "")
    sheet.write(
        remark(
            "For a Wald test, name a weight to test that it is 0, or write an equation, and press Enter. "
            "Semicolons join several in one test."
        )
    )
    if typed:
        try:
            wald = sc.wald_test(fit, [part.strip() for part in typed.split(";") if part.strip()])
            sheet.table("Wald test", wald.table, _joint(wald))
        except ValueError as error:
            sheet.write(notice(str(error), "error"))
    if fixed := tuple(label for label in terms if label in fit.fixed):
        score = sheet.once(sc.score_test, fixed)
        sheet.table("Score test of the fixed weights", score.table, _joint(score))
    else:
        sheet.write(
            heading("Score test"),
            remark("To test an effect without estimating it, add it under Specify and fix it."),
        )


def absent_effects(sheet: Sheet) -> None:
    fit = sheet.fit
    variable = sheet.pick("Effects on", [equation.variable for equation in fit.model.equations])
    ranked = sheet.once(sc.rank_absent_effects, variable)
    sheet.write(
        notice(
            "Among many effects some have a small p by chance, which the adjusted p allows for. Add one at a "
            "time, for a reason, and report that you searched.",
            "warning",
            lead="Exploratory.",
        )
    )
    sheet.record(f"Absent effects on {variable} (exploratory)", ranked)
    shown = ranked.head(_MOST_RANKED)[["description", "z", "p", "adjusted p"]].rename_axis("effect")
    _with_buttons(sheet, "Absent effects", shown, "Add and estimate", partial(sc.with_terms, fit))
    sheet.write(
        remark(f"The {len(shown)} strongest of {len(ranked)}. A positive z asks for a positive weight.")
    )
