"""Views of what a fit says."""

from contextlib import suppress

import pandas as pd

import saomcore as sc
from saomlab import theme
from saomlab.plots import checks, estimates, figures
from saomlab.plots.diagram import diagram
from saomlab.text import escape
from saomlab.workbench import tables
from saomlab.workbench.form import notice, remark
from saomlab.workbench.sheet import Sheet


def weights(sheet: Sheet) -> None:
    fit = sheet.fit
    if fit.converged:
        table = fit.table().join(fit.conf_int()).loc[tables.weights(fit.model.parameters)]
        table = table[~table["fixed"]]
        truth = [("dot", theme.EXACT, "true value (diamond)")] * ("true value" in table)
        sheet.write(figures.key(*estimates.FOREST_KEY, *truth))
        sheet.plots(
            *(
                (
                    f"<b>{escape(str(variable))}</b>",
                    estimates.forest_plot(own.set_index("description")),
                    estimates.rows_height(len(own)),
                )
                for variable, own in table.groupby("variable", sort=False)
            )
        )
    sheet.write(tables.fit_table(fit, any_truth=True, traced=False))


def words(sheet: Sheet) -> None:
    fit, rows, variable = sheet.fit, [], None
    sentences = sc.interpret(fit)
    for parameter in fit.model.parameters:
        if parameter.variable != variable:
            variable = parameter.variable
            rows.append(tables.section(fit.model.data, variable, 3))
        picture = diagram(parameter.term.factors[0].effect, height="2.4em") if parameter.term else ""
        sentence = escape(str(sentences.loc[parameter.label, "sentence"]))
        rows.append(
            f'<tr><td>{picture}</td><th width="30%">{tables.named(parameter)}</th><td>{sentence}</td></tr>'
        )
    sheet.tables["In words"] = sentences[["sentence"]]  # The report has these already.
    sheet.write(
        remark(
            "These describe the change that was observed, given the other effects. They do not show causes."
        ),
        f'<table class="wide" aria-label="In words"><tbody>{"".join(rows)}</tbody></table>',
    )


def joint_effects(sheet: Sheet) -> None:
    fit, data = sheet.fit, sheet.fit.model.data
    found: dict[str, tuple[sc.EffectTable, str]] = {}
    for equation in fit.model.equations:
        if equation.kind == "network":
            read = (factor.argument for term in equation.terms if not term.is_rate for factor in term.factors)
            for name in dict.fromkeys(name for name in read if name and name not in data.dyadic_covariates):
                found[f"Selection on {name}"] = sc.selection_table(fit, name), "Worth of a tie"
        else:
            with suppress(ValueError):  # The behaviour has no shape or influence effect.
                worth = "Drift" if equation.kind == "continuous" else "Worth of a value"
                found[f"Influence on {equation.variable}"] = sc.influence_table(fit, equation.variable), worth
    if not found:
        sheet.write(notice("This model has no effect of an attribute on ties, and no behaviour."))
        return
    table, worth = found[chosen := sheet.pick("Table", found)]
    grid = table.estimate
    guide = {
        "Worth of a tie": "Ego chooses and the alter is chosen. Along a line, higher is likelier: "
        "differences are log odds ratios.",
        "Worth of a value": "An actor tends towards the highest point of their line.",
        "Drift": "An actor tends towards the value at which their line crosses zero.",
    }[worth]
    caption = (
        f"<b>{escape(table.title)}.</b> A line for each value of {escape(str(grid.index.name))}. {guide}"
    )
    across = (
        f"The alter's {chosen.removeprefix('Selection on ')}"
        if worth == "Worth of a tie"
        else grid.columns.name
    )
    sheet.plots((caption, estimates.effect_lines(grid.rename_axis(columns=across), worth), 290))
    sheet.record(table.title, table.cells)
    shown = grid.map(tables.figure_text) + " (" + table.standard_error.map(tables.figure_text) + ")"
    shown = shown.rename(index="{:.3g}".format, columns=lambda value: f"{grid.columns.name} {value:.3g}")
    sheet.write(
        tables.frame_table(shown, table.title),
        remark(" ".join(["Standard errors are in brackets.", *table.notes])),
    )


def continuous(sheet: Sheet) -> None:
    fit = sheet.fit
    name = sheet.pick("Behaviour", [e.variable for e in fit.model.equations if e.kind == "continuous"])
    period = int(sheet.pick("Period", map(str, range(1, fit.model.n_periods + 1))))
    residuals = sheet.once(sc.sde_residuals, name)
    columns = {
        "value at the start": residuals.table["start"],
        "expected value": residuals.table["expected"],
        **{term: values for term, values in residuals.inputs.items() if values.nunique() > 1},
    }
    against = sheet.pick("Residuals against", map(str, columns))
    sheet.write(*(notice(warning, "warning") for warning in sc.stability_warnings(fit)))
    sheet.plots(
        (
            "<b>Expected course</b> from a low, middle and high start, with 95% of the paths",
            estimates.trajectory_bands(sc.expected_trajectories(fit, name, period=period), name),
            250,
        ),
        (
            "<b>Residuals:</b> a curve or a funnel speaks against the model",
            checks.residual_plot(columns[against].rename(against), residuals.table["standardised"]),
            250,
        ),
    )
    sheet.table(
        f"Effect sizes for {name}, period {period}",
        sc.sde_effect_sizes(fit, name, period=period),
        "After one period the expected value is the memory times the start, plus each interval coefficient "
        "times its input. The equilibrium rows say the same of the long run.",
    )
    sheet.table(
        f"Explained variance of {name}",
        residuals.explained_variance,
        "R² is how much less the prediction error is than with feedback and intercept alone.",
    )


def importance(sheet: Sheet) -> None:
    fit = sheet.fit
    found = sheet.once(sc.relative_importance, seeded=False)
    period = sheet.pick("Period", map(str, found.table.columns))
    table = fit.table().join(found.table[int(period)].rename("share"), how="inner")
    sheet.write(remark("How far actors' choice probabilities would move if an effect's weight were 0."))
    sheet.plots(
        *(
            (
                f"<b>{escape(str(variable))}</b>",
                estimates.importance_bars(own.set_index("description")["share"]),
                estimates.rows_height(len(own)),
            )
            for variable, own in table.groupby("variable", sort=False)
        )
    )
    sheet.record("Relative importance", _by_period(found.table))
    sheet.table(
        "Degree of certainty",
        _by_period(found.entropy),
        "0 if all options are equally likely, and 1 if one is sure.",
    )


def _by_period(table: pd.DataFrame) -> pd.DataFrame:
    return table.rename(columns="period {}".format)


def comparison(sheet: Sheet) -> None:
    fits = {name: fit for name, fit in sheet.fits.items() if fit.converged and sheet.ticked(name)}
    if not fits:
        sheet.write(notice("Choose at least one fit that has converged."))
        return
    table, rows, last = sc.compare_fits(fits, formatted=True), [], None
    for (variable, term, description), *texts in table.itertuples(name=None):
        if variable != last:
            last = variable
            rows.append(f'<tr class="section"><th colspan="{len(texts) + 1}">{escape(variable)}</th></tr>')
        name = f'{escape(description)} <span class="muted small">{escape(term)}</span>'
        rows.append(f"<tr><th>{name}</th>{tables.cells(text.replace('-', '−') for text in texts)}</tr>")
    sheet.tables["Comparison"] = sc.compare_fits(fits)
    studies = {fit.model.data for fit in fits.values()}
    sources = "; ".join(f"{name}: {fit.model.data.title}" for name, fit in fits.items())
    left_out = [name for name, fit in sheet.fits.items() if not fit.converged]
    sheet.write(
        notice(f"These fits are not all of the same data. {sources}.", "warning") * (len(studies) > 1),
        tables.html_table(
            ["Effect", *(part for name in fits for part in (name, "(SE)"))], rows, "Comparison"
        ),
        remark(
            "* p < 0.05, ** p < 0.001."
            + " Simulated data." * any(data.simulated for data in studies)
            + f" Not converged, and so left out: {', '.join(left_out)}." * bool(left_out)
            + " Estimate another model to see it beside this one." * (len(sheet.fits) == 1)
        ),
    )
