"""A report as one HTML file, without scripts and without anything to fetch."""

from collections.abc import Iterable, Iterator, Mapping
from html import escape
from importlib.metadata import version

import numpy as np
import pandas as pd

from saomcore.analysis.sentences import interpret
from saomcore.data import Data, describe, suitability
from saomcore.data.ids import only_counts
from saomcore.estimate.fit import Fit
from saomcore.estimate.summary import format_number, format_p
from saomcore.export.data_records import kind_name, same_data
from saomcore.export.fit_tables import STARS, Fits, PaperTable, named_fits
from saomcore.export.forest import forest_svg
from saomcore.export.tables import heading_of
from saomcore.model import SAOM

_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1f2933; background: #fff; max-width: 52rem;
  margin: 2rem auto; padding: 0 1rem; overflow-wrap: break-word }
h1 { font-size: 1.7rem; margin-bottom: .3rem }
h2 { font-size: 1.25rem; margin-top: 2.4rem; border-bottom: 1px solid #cbd2d9 }
h3 { font-size: 1rem; margin: 1.5rem 0 .4rem }
.wide { overflow-x: auto; margin-bottom: .8rem }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; font-size: .9rem }
.estimates table { width: 100% }
th, td { padding: .2rem .6rem; text-align: right; border: 0; vertical-align: top }
thead th { vertical-align: bottom }
thead tr:last-child { border-bottom: 1px solid #52606d }
tbody th, thead th:first-child, .words, .terms td:first-of-type, .terms th:nth-child(2) { text-align: left }
tbody th { font-weight: 400 }
.terms tbody th { width: 34% }
.terms td:first-of-type { color: #52606d }
.terms td:not(:first-of-type) { white-space: nowrap }
th[colspan] { text-align: center; border-bottom: 1px solid #cbd2d9 }
tbody tr { border-bottom: 1px solid #eef0f3 }
.variable th { font-weight: 700; padding-top: .6rem }
.verdict { padding: .6rem .9rem; border-left: 4px solid #1b7f4b; background: #edf8f1 }
.failed { border-color: #b42318; background: #fdf0ee }
.simulated { padding: .1rem .6rem; border-radius: 1rem; background: #fdf3d0; white-space: nowrap }
.note, footer { color: #52606d; font-size: .85rem }
footer { margin-top: 3rem }
pre { white-space: pre-wrap; background: #f5f7fa; padding: .6rem .9rem }
@media print { svg, tr { break-inside: avoid } h2, h3 { break-after: avoid } .wide { overflow: visible } }
"""
_COLUMNS_ON_A_PAGE = 9
_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
_SIMULATED = '<span class="simulated">Simulated data</span>'


def _tag(name: str, text: object, style: str = "") -> str:
    attribute = f' class="{style}"' if style else ""
    return f"<{name}{attribute}>{escape(str(text))}</{name}>"


def _list(items: Iterable[str]) -> str:
    entries = "".join(_tag("li", item) for item in items)
    return entries and f"<ul>{entries}</ul>"


def _options_in_words(model: SAOM) -> str:
    limit, continuous = model.max_outdegree, any(one.kind == "continuous" for one in model.equations)
    sentences = {
        f"Nobody can name more than {limit}.": limit is not None,
        f"Continuous behaviour is updated {model.options['sde_steps']:,} times a period.": continuous,
        "Steps may go either way, also where the data change in one direction only.": not model.options[
            "restrict"
        ],
    }
    return " ".join(sentence for sentence, holds in sentences.items() if holds)


def _cell(value: object, column: object, missing: str) -> str:
    if pd.isna(value) is True:
        return _tag("td", missing)
    if isinstance(value, bool | np.bool_):
        return _tag("td", "yes" if value else "no")
    if isinstance(value, float | np.floating):
        return _tag("td", (format_p if column == "p" else format_number)(float(value)))
    return _tag("td", value, "" if isinstance(value, int | np.integer) else "words")


def _frame(table: pd.DataFrame, missing: str = "") -> str:
    levels = [] if only_counts(table.index) else table.index.names
    head = "".join(_tag("th", heading_of(name)) for name in levels) + "".join(
        _tag("th", heading_of(name), "" if pd.api.types.is_numeric_dtype(kind) else "words")
        for name, kind in table.dtypes.items()
    )
    rows = (
        "".join(_tag("th", heading_of(key)) for key in (keys if len(levels) > 1 else [keys])[: len(levels)])
        + "".join(_cell(value, column, missing) for column, value in zip(table.columns, values, strict=True))
        for keys, *values in table.itertuples(name=None)
    )
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    return f'<div class="wide"><table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>'


def _sections(head: str, sections: Mapping[str, Iterable[Iterable[str]]]) -> str:
    rows = []
    for variable, section in sections.items():
        rows.append(f'<tr class="variable">{_tag("th", variable)}</tr>')
        for words, *cells in section:
            # An interaction may break between its factors, or its term would crowd out the words.
            values = "".join(_tag("td", cell) for cell in cells).replace(":", ":<wbr>")
            rows.append(f"<tr>{_tag('th', words)}{values}</tr>")
    body = "".join(rows)
    return f'<div class="wide estimates"><table><thead>{head}</thead><tbody>{body}</tbody></table></div>'


def _header_row(columns: Iterable[str]) -> str:
    return f"<tr>{''.join(_tag('th', column) for column in columns)}</tr>"


def _comparison(fits: dict[str, Fit]) -> str:
    table = PaperTable.of(fits)
    groups = "".join(f'<th colspan="2">{escape(group)}</th>' for group in table.groups)
    return _sections(f"<tr><th></th>{groups}</tr>{_header_row(['Effect', *table.columns])}", table.sections)


def _results(fit: Fit) -> Iterator[str]:
    summary, model = fit.summary(), fit.model
    words = {(p.variable, p.text): p.description for p in model.parameters}
    sections = {
        variable: [(words[variable, row[0]], *row) for row in rows]
        for variable, rows in summary.sections.items()
    }
    yield f'<div class="terms">{_sections(_header_row(["effect", *summary.columns]), sections)}</div>'
    yield _tag("p", " ".join(summary.notes), "note")
    if fit.converged and (plot := forest_svg(fit)):
        truth = " Diamonds are the true values." * (model.data.true_params is not None)
        yield f"<h3>Estimates with 95% intervals</h3>{plot}"
        yield _tag(
            "p",
            f"Each variable has its own axis. Rates, scales and fixed weights are left out.{truth}",
            "note",
        )
    if fit.converged:
        yield "<h3>In words</h3>" + _list(interpret(fit)["sentence"])
    yield "<h3>Model</h3>" + _tag("pre", "\n".join(model.formulas))
    if options := _options_in_words(model):
        yield _tag("p", options, "note")


def _study(data: Data) -> Iterator[str]:
    description = describe(data)
    judgement = suitability(data, description)
    size = (
        f"{data.title}{': ' * bool(data.title)}{data.n_actors:,} actors, {data.n_waves} waves. {data.credit}"
    )
    yield f"<p>{escape(size)} {_SIMULATED * data.simulated}</p>"
    yield _tag("p", judgement.headline) + _list(finding.text for finding in judgement.findings)
    if data.notes:
        yield "<h3>What was dropped or assumed</h3>" + _list(data.notes)
    constants = data.constants_table().reindex(list(data)).rename(columns=lambda name: name.replace("_", " "))
    constants.insert(0, "kind", [kind_name(variable) for variable in data.values()])
    yield "<h3>Variables and the constants that effects use</h3>" + _frame(
        constants.dropna(axis=1, how="all")
    )
    for heading, table in description.tables.items():
        yield _tag("h3", heading)
        for columns in np.array_split(table.columns.to_numpy(), 1 + (table.shape[1] > _COLUMNS_ON_A_PAGE)):
            yield _frame(table[columns], "–")
    yield _list(description.undefined)


def html_report(
    fits: Fits, *, title: str = "", tables: Mapping[str, pd.DataFrame | pd.Series | str] | None = None
) -> str:
    """The verdicts, estimates, models and data of one fit or several.

    `tables` adds a section for each heading, with a table or a paragraph of plain text.
    """
    named, extras = named_fits(fits), dict(tables or {})
    studies: list[tuple[Data, list[str]]] = []
    for name, fit in named.items():
        names = next((names for data, names in studies if same_data(data, fit.model.data)), None)
        if names is None:
            studies.append((fit.model.data, [name]))
        else:
            names.append(name)
    title = title or studies[0][0].title or "A stochastic actor-oriented model"
    parts = [_tag("h1", title), f"<p>{_SIMULATED}</p>" * any(data.simulated for data, _ in studies)]
    for name, fit in named.items():
        whose = _tag("strong", f"{name}: ") if name else ""
        parts.append(
            f'<p class="verdict{" failed" * (not fit.converged)}">{whose}{escape(fit.summary().verdict)}</p>'
        )
    if len(named) > 1:
        parts += ["<h2>The fits side by side</h2>", _comparison(named), _tag("p", STARS, "note")]
    for name, fit in named.items():
        heading = (name or "Estimates") if fit.converged else f"{name or 'Last values'} (not converged)"
        parts += [_tag("h2", heading), *_results(fit)]
    for heading, extra in extras.items():
        if not isinstance(extra, pd.DataFrame | pd.Series | str):
            raise ValueError(
                f"The section {heading!r} must be a table or text, not a {type(extra).__name__}."
            )
        parts += [
            _tag("h2", heading),
            _tag("p", extra) if isinstance(extra, str) else _frame(pd.DataFrame(extra)),
        ]
    for data, names in studies:
        parts += [_tag("h2", "Data" if len(studies) == 1 else f"Data of {', '.join(names)}"), *_study(data)]
    return "\n".join(
        [
            '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
            f"{_tag('title', title)}<style>{_STYLE}</style></head><body>",
            *parts,
            f"<footer>Made with SAOM Lab {version('saomlab')}.</footer></body></html>\n",
        ]
    )
