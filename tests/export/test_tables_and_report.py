import csv
import dataclasses
import io
import re
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from markdown_it import MarkdownIt

import saomcore as sc


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.texts = [], set(), []
        self.feed(html)
        self.text = " ".join(self.texts)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes |= {name for name, _ in attributes}

    def handle_data(self, data):
        self.texts.append(data)


def rows(text, delimiter=","):
    return list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter))


@pytest.mark.parametrize(
    "text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t=1", "\r=1", "a;=1+1", 'a;"=1"', "a\n=1"]
)
def test_no_cell_is_a_formula(text):
    table = pd.DataFrame({text: [text], "kind": pd.Categorical([text])}, index=pd.Index([text], name=text))
    for delimiter in ",;\t":
        cells = [cell for row in rows(sc.to_csv(table), delimiter) for cell in row]
        assert not any(cell.strip().startswith(tuple("=+-@")) for cell in cells), cells
    assert rows(sc.to_csv(table))[1][1].replace("'", "") == text.replace("\r", "\n")


def test_numbers_stay_numbers():
    table = pd.DataFrame(
        {"x": [-0.1 - 0.2, np.nan], "n": [-3, 4], "mixed": [-1.5, "a"], "typed": ["-1e-3", None]}
    )
    assert rows(sc.to_csv(table)) == [
        list(table),
        ["-0.30000000000000004", "-3", "-1.5", "-1e-3"],
        ["", "4", "a", ""],
    ]


def test_indexes_and_headings(study):
    table = sc.describe(study).network_waves
    read = pd.read_csv(io.StringIO(sc.to_csv(table)), index_col=[0, 1])
    pd.testing.assert_frame_equal(read, table, rtol=1e-14)
    twofold = pd.DataFrame([[1, 2]], columns=pd.MultiIndex.from_product([["A"], ["estimate", "se"]]))
    assert rows(sc.to_csv(twofold)) == [["A estimate", "A se"], ["1", "2"]]
    assert rows(sc.to_csv(pd.Series({"a": 1}, name="x"))) == [["", "x"], ["a", "1"]]
    assert rows(sc.to_csv(pd.DataFrame(columns=["x"]))) == [["x"]]


def test_fits_as_csv(fit, failed):
    text = sc.fits_to_csv({"good": fit, "bad": failed})
    table = pd.read_csv(io.StringIO(text), index_col=["fit", "label"])
    np.testing.assert_allclose(table.loc["good", "estimate"], fit.params, rtol=1e-12)
    np.testing.assert_allclose(table.loc["good", "standard error"], fit.bse, rtol=1e-12)
    assert table.loc["bad", ["estimate", "standard error", "p"]].isna().all(axis=None)
    np.testing.assert_allclose(table.loc["bad", "last value"], failed.params, rtol=1e-12)
    assert table["converged"].tolist() == [True] * len(fit.params) + [False] * len(failed.params)


@pytest.mark.parametrize("write", [sc.fits_to_markdown, sc.fits_to_latex])
def test_a_papers_table_has_only_estimates_that_converged(write, fit, failed):
    text = write([fit, failed])
    (line,) = [line for line in text.splitlines() if "reciprocity" in line]
    expected = [f"{values['friendship: recip']:.3f}" for values in (fit.params, fit.bse)]
    assert re.findall(r"-?\d\.\d+|n/a", line) == [*expected, "n/a", "n/a"]
    assert "Model 2 (not converged)" in text and "simulated" in text and "By the authors." in text
    assert "not converged" in write(failed) and "not converged" not in write(fit).lower()
    with pytest.raises(ValueError, match="Give a fit"):
        write([fit.model])


def test_names_stay_text_in_markdown_and_latex(odd_fit, odd_names):
    fits = {odd_names[2]: odd_fit, "[a](b) *c*": odd_fit}
    page = Page(MarkdownIt("gfm-like").render(sc.fits_to_markdown(fits)))
    assert set(page.tags) == {"table", "thead", "tbody", "tr", "th", "td", "strong", "p"}
    assert page.tags.count("td") == 5 * (len(odd_fit.params) + 1)
    assert all(" ".join(name.split()) in page.text for name in odd_names)
    latex = sc.fits_to_latex(fits)
    assert r"\input" not in latex and not re.search(r"(?<!\\)[%#]", latex)
    assert {line.count("&") for line in latex.splitlines() if line.startswith(r"\quad")} == {4}


def test_the_report(fit, failed):
    html = sc.html_report(fit, tables={"Fit check": pd.DataFrame({"p": [0.0001]}), "Remark": "a < b"})
    page = Page(html)
    order = ["Simulated data", "Converged.", f"{fit.bse.iloc[-1]:.3f}", fit.model.formulas[0], "Fit check"]
    places = [page.text.index(words) for words in [*order, "a < b", "By the authors.", "similarity mean"]]
    assert places == sorted(places)
    assert "Network, per period" in page.text
    assert not page.attributes & {"src", "href"} and "url(" not in html

    assert "svg" not in Page(sc.html_report(failed)).tags
    both = Page(sc.html_report({"A": fit, "B": failed}))
    assert both.tags.count("svg") == 1
    assert all(
        words in both.text for words in ("NOT CONVERGED", "B (not converged)", "Data of A", "Data of B")
    )


def test_the_report_says_in_words_what_was_assumed(fit):
    network = fit.model.data["friendship"]
    codes = np.where(np.eye(network.n_actors), 1, network.codes)
    model = fit.model.replace(
        data=fit.model.data.replace(friendship=network.with_values(codes)), max_outdegree=30
    )
    text = Page(sc.html_report(dataclasses.replace(fit, model=model))).text
    assert "self-ties were dropped" in text and "Nobody can name more than 30." in text
    assert "sde_steps" not in text


def test_the_forest_plot_is_to_scale(fit):
    svg = ElementTree.fromstring(re.search("<svg.*</svg>", sc.html_report(fit))[0])
    ticks = [text for text in svg.findall("text") if text.get("text-anchor") == "middle"]
    scale = [float(tick.get("x")) for tick in ticks], [float(tick.text.replace("−", "-")) for tick in ticks]
    drawn = [
        [g.find("line").get("x1"), g.find("circle").get("cx"), g.find("line").get("x2")]
        for g in svg.findall("g")
    ]
    expected = fit.conf_int().assign(estimate=fit.params)[["lower", "estimate", "upper"]].iloc[2:]
    np.testing.assert_allclose(np.interp(np.array(drawn, float), *scale), expected, atol=0.002)


def test_names_stay_text_in_the_report(odd_fit, odd_names):
    script = odd_names[1]
    extra = pd.DataFrame({script: [script]}, index=pd.Index([script], name=script))
    page = Page(sc.html_report({script: odd_fit, "b": odd_fit}, title=script, tables={script: extra}))
    assert "script" not in page.tags and script in page.text and "Simulated" not in page.text
