"""Tables as HTML. Every name and cell is escaped here."""

from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral, Real

import pandas as pd

import saomcore as sc
from saomlab.plots.traces import colour_of
from saomlab.text import escape
from saomlab.workbench.form import notice, remark, stack

_MOST_ROWS = 300


def figure_text(value: object, undefined: str = "") -> str:
    if pd.isna(value):
        return undefined
    if isinstance(value, Integral):
        return f"{value:,}".replace("-", "−")
    return sc.format_number(float(value)).replace("-", "−") if isinstance(value, Real) else str(value)


def html_table(
    columns: Sequence[str], rows: Iterable[str], name: str, *, words: int = 1, look: str = ""
) -> str:
    """`rows` are trusted `<tr>` elements, and the first `words` columns are not numbers."""
    head = "".join(
        f'<th class="{"number" * (at >= words)}">{escape(column)}</th>' if column else "<td></td>"
        for at, column in enumerate(columns)
    )
    return (
        f'<div class="scroll" tabindex="0"><table class="tight {look}" aria-label="{escape(name)}">'
        f"<thead><tr>{head}</tr></thead><tbody>{''.join(rows)}</tbody></table></div>"
    )


def cells(texts: Iterable[str], look: str = "") -> str:
    return "".join(f'<td class="number {look}">{escape(text)}</td>' for text in texts)


def frame_table(frame: pd.DataFrame, name: str, *, undefined: str = "", last: Sequence[str] = ()) -> str:
    """A DataFrame with its index. `last` is trusted HTML for a further column."""
    rows = []
    wordy = [not pd.api.types.is_numeric_dtype(kind) for kind in frame.dtypes]
    leading = wordy.index(False) if False in wordy else 0
    for at, (key, *values) in enumerate(frame.head(_MOST_ROWS).itertuples(name=None)):
        end = f"<td>{last[at]}</td>" if last else ""
        names = [*(key if isinstance(key, tuple) else [key]), *values[:leading]]
        keys = "".join(f"<th>{escape(str(part))}</th>" for part in names)
        texts = (
            sc.format_p(value)
            if column in ("p", "adjusted p") and isinstance(value, float)
            else figure_text(round(value, 3) if column == "statistic" else value, undefined)
            for column, value in zip(frame.columns[leading:], values[leading:], strict=True)
        )
        rows.append(f"<tr>{keys}{cells(texts)}{end}</tr>")
    columns = [
        *(str(level or "") for level in frame.index.names),
        *map(str, frame.columns),
        *[""] * bool(last),
    ]
    more = f"The first {_MOST_ROWS} of {len(frame):,} rows." * (len(frame) > _MOST_ROWS)
    return html_table(columns, rows, name, words=frame.index.nlevels + leading) + remark(more)


def what_changes(data: sc.Data, variable: str) -> str:
    return f'<span class="tag">changes {"ties" if variable in data.networks else "behaviour"}</span>'


def section(data: sc.Data, variable: str, width: int, extra: str = "") -> str:
    words = f"{escape(variable)} {what_changes(data, variable)} {extra}"
    return f'<tr class="section"><th colspan="{width}">{words}</th></tr>'


def named(parameter: sc.Parameter) -> str:
    short = f' <span class="muted small">{escape(parameter.text)}</span>' if parameter.term else ""
    return escape(parameter.description) + short


def weights(parameters: Iterable[sc.Parameter]) -> list[str]:
    return [parameter.label for parameter in parameters if parameter.term]


def parameter_table(
    data: sc.Data,
    parameters: Sequence[sc.Parameter],
    columns: Mapping[str, Mapping[str, str]],
    *,
    any_truth: bool = False,
    traced: bool = True,
) -> str:
    """A row per parameter, with the colour of its trace if it is `traced`.

    True values show if the model has all the effects that made the data, or with `any_truth` regardless.
    """
    if (truth := data.true_params) is not None and (any_truth or _holds_truth(data, parameters)):
        columns = {**columns, "True value": truth.map(figure_text).to_dict()}
    colours = {label: colour_of(position) for position, label in enumerate(weights(parameters))}
    rows, variable = [], None
    for parameter in parameters:
        if parameter.variable != variable:
            variable = parameter.variable
            rows.append(section(data, variable, len(columns) + 1))
        swatch = f'<i class="swatch" style="background: {colours.get(parameter.label, "none")}"></i>'
        texts = (column.get(parameter.label, "") for column in columns.values())
        rows.append(f"<tr><th>{swatch * traced}{named(parameter)}</th>{cells(texts)}</tr>")
    return html_table(["Effect", *columns], rows, "Estimates", look="wide")


def verdict(fit: sc.Fit) -> str:
    if not fit.converged:
        return notice(f"The values are not estimates. {fit.failure}", "error", lead="Not converged.")
    return notice(fit.summary().verdict.removeprefix("Converged. "), "success", lead="Converged.")


def fit_table(fit: sc.Fit, *, any_truth: bool = False, traced: bool = True) -> str:
    columns = {"Estimate" if fit.converged else "Last value": fit.params.map(figure_text).to_dict()}
    if fit.converged:
        columns["Standard error"] = fit.bse.map(figure_text).to_dict() | dict.fromkeys(fit.fixed, "fixed")
        columns["p"] = fit.pvalues.map(sc.format_p).to_dict()
    columns["Convergence t-ratio"] = fit.t_ratios.map(lambda t: figure_text(round(t, 3))).to_dict()
    data, parameters = fit.model.data, fit.model.parameters
    other_model = data.true_params is not None and not _holds_truth(data, parameters)
    caveat = "The data came from a model with other effects, so these estimates need not be near its values."
    return stack(
        parameter_table(data, parameters, columns, any_truth=any_truth, traced=traced),
        remark(" ".join([*fit.summary().notes, caveat * (other_model and any_truth)])),
    )


def _holds_truth(data: sc.Data, parameters: Iterable[sc.Parameter]) -> bool:
    truth = data.true_params
    return truth is not None and set(truth.index) <= {parameter.label for parameter in parameters}
