import json
import time
import zipfile

import pytest

import saomcore as sc
from saomlab.explorers import whatif
from tests.browser.reading import column, expect, wait_for_column

CLASS = {"data": "class", "runs": 50}
AT = """([name, x, y, index]) => {
    const source = Bokeh.documents[0].get_model_by_name(name)
    const glyph = [...Bokeh.index.all_views()].find((view) => view.model.data_source === source)
    const box = glyph.plot_view.canvas_view.el.getBoundingClientRect()
    return [box.left + glyph.coordinates.x_scale.compute(source.data[x][index]),
            box.top + glyph.coordinates.y_scale.compute(source.data[y][index])]
}"""


def tap(page, source, index):
    page.mouse.click(*page.evaluate(AT, [source, "x", "y", index]))


def finished(page):
    download = page.get_by_role("button", name="CSV and script")
    expect(download).to_be_enabled(timeout=120_000)
    expect(download).to_be_in_viewport()
    expect(page.get_by_text("not causal proof")).to_be_visible()


def wait_for_line(page, source, expected):
    page.wait_for_function(
        """([source, expected]) => {
            const line = Bokeh.documents[0].get_model_by_name(source)?.data.mean.at(-1)
            return line !== undefined && expected.every((value, at) => Math.abs(value - line[at]) < 1e-9)
        }""",
        arg=[source, list(expected)],
    )


def test_a_scenario_follows_its_slider_and_downloads(visit):
    page = visit("whatif", weights=json.dumps({"recip": 1.6}), **CLASS)
    wait_for_line(page, "scenario-difference", [0] * 11)
    page.get_by_role("slider", name="friendship: reciprocity").fill("0.5")
    page.get_by_role("cell", name="reciprocity", exact=True).click()
    result = sc.scenario(sc.example_model("class"), {"friendship: recip": 0.5}, runs=50, seed=1)
    rows = result.table("reciprocity").query("world == 'scenario'")
    wait_for_line(page, "scenario-difference", rows["difference"])
    wait_for_line(page, "scenario-levels", rows["mean"])
    finished(page)
    with page.expect_download() as download:
        page.get_by_role("button", name="CSV and script").click()
    assert zipfile.ZipFile(download.value.path()).read("scenario.csv").decode() == sc.to_csv(result.table())
    page.wait_for_url(lambda url: "outcome=reciprocity" in url and "0.5" in url)
    wait_for_line(visit(url=page.url), "scenario-levels", rows["mean"])


def test_a_parameter_is_added_from_the_list(visit):
    page = visit("whatif", weights="{}", **CLASS)
    page.get_by_role("combobox", name="Parameters to change").select_option(label="esteem: diffusion")
    page.get_by_role("slider", name="esteem: diffusion").fill("2")
    explorer = whatif.ScenarioExplorer(weights={"diffusion": 2}, outcome="esteem: spread", **CLASS)
    row = page.get_by_role("row").filter(has_text="esteem: spread")
    expect(row).to_contain_text(f"+{explorer.outputs()['difference']:.3f}")


def test_a_sweep_is_a_heat_map_whose_cells_open_in_the_sandbox(visit):
    settings = {"preset": "structure", "points": 3, "runs": 24}
    page = visit("whatif", tab="sweep", **settings)
    means = whatif.SweepExplorer(**settings).result().table("clustering")["mean"]
    wait_for_column(page, "sweep-cells", "mean", means)
    finished(page)
    tap(page, "sweep-cells", 8)
    page.wait_for_url("**page=coevolution*")
    expect(page.get_by_role("slider", name="Reciprocity").first).to_have_value("3.2")


def test_a_sweep_of_one_parameter_is_a_curve(visit):
    settings = {"preset": "structure", "points": 3, "runs": 24}
    page = visit("whatif", tab="sweep", **settings)
    finished(page)
    page.get_by_role("combobox", name="Up", exact=True).press("Home")  # Nothing: draw a curve
    means = whatif.SweepExplorer(y="", **settings).result().table("clustering")["mean"]
    wait_for_column(page, "sweep-dots", "mean", means)


def test_a_tapped_actor_becomes_an_intervention(visit):
    page = visit("whatif", tab="intervene", preset="tap", runs=50)
    finished(page)
    tap(page, "intervention-nodes", 4)
    explorer = whatif.InterventionExplorer(preset="tap", runs=50, tapped=[4])
    rows = explorer.result().table("alcohol: mean").query("world == 'Tapped'")
    wait_for_line(page, "intervention-effects", rows["difference"])
    spillover = f"{abs(explorer.outputs()['spillover']):.3f}"
    expect(page.get_by_role("row").filter(has_text="Tapped")).to_contain_text(spillover)


def test_selection_alone_is_decomposed_as_such(visit):
    page = visit("whatif", **CLASS)
    page.get_by_role("button", name="Selection or influence?").click()
    page.get_by_role("button", name="Selection alone").click()
    values = whatif.DecompositionExplorer(preset="selection").result().table()["value"].tolist()
    wait_for_column(page, "decomposition-parts", "value", [*values, sum(values)])
    assert values[3:] == [0, 0]
    expect(page.get_by_text("friendship: simX(alcohol).")).to_be_in_viewport()


def test_studies_run_on_request_and_show_the_cores_intervals(visit):
    page = visit("whatif", tab="repeat", preset="power", studies=10)
    page.get_by_role("button", name="Run the studies").click()
    table = whatif.StudiesExplorer(preset="power", studies=10).result().table()
    rows = table.query("label == 'friendship: simX(alcohol)' and converged")
    finished(page)
    wait_for_column(page, "studies", "lower", rows["lower"])
    assert (column(page, "studies", "marker") == "circle").tolist() == rows["covers"].tolist()


@pytest.mark.parametrize("how", ["cancel", "close"])
def test_cancelling_or_closing_the_tab_stops_the_work(visit, server, how):
    process = pytest.importorskip("psutil").Process(server.pid)

    def work_in_a_second():
        before = sum(process.cpu_times()[:2])
        time.sleep(1)
        return sum(process.cpu_times()[:2]) - before

    # Many minutes of work.
    page = visit("whatif", tab="sweep", points=15, runs=400, until=10)
    page.wait_for_function("Bokeh.documents[0].get_model_by_name('sweep-cells')?.data.x.length > 0")
    busy = work_in_a_second()
    if how == "close":
        page.close()
    else:
        page.get_by_role("button", name="Cancel").click()
        expect(page.get_by_text("Stopped at")).to_be_visible()
        expect(page.get_by_role("button", name="CSV and script")).to_be_hidden()
        expect(page.get_by_role("button", name="Run", exact=True)).to_be_visible()
    # Well before the session of a closed tab expires.
    assert any(work_in_a_second() < busy / 5 for _ in range(10))
