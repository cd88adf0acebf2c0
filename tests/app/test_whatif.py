"""The what-if views and their page, without a browser."""

import io
import runpy
import zipfile
from dataclasses import replace

import panel as pn
import panel_material_ui as mui
import pytest

import saomcore as sc
from saomlab.explorers.whatif import (
    DecompositionExplorer,
    InterventionExplorer,
    ScenarioExplorer,
    StudiesExplorer,
    SweepExplorer,
)
from saomlab.explorers.whatif.scenario import INFLUENCE
from saomlab.pages.whatif import TABS, Lab
from saomlab.visitor import Visitor
from saomlab.widgets import Slider
from saomlab.workbench.desk import Desk
from saomlab.workbench.keeping import LOCKER, Key

QUICK = {
    ScenarioExplorer: {"runs": 50},
    SweepExplorer: {"runs": 24, "points": 3},
    InterventionExplorer: {"runs": 50},
    DecompositionExplorer: {"runs": 50},
    StudiesExplorer: {"studies": 10},
}
HOSTILE = "=<b>'\"x"


def shown(explorer):
    pn.panel(explorer).get_root()
    return explorer


def hurried(explorer):
    if isinstance(explorer, StudiesExplorer):
        explorer.param.studies.objects = [2]
        explorer.studies = 2
    return explorer


def complaints(explorer):
    return explorer.message.words + explorer.job.message.words


@pytest.fixture(scope="module")
def fit():
    """Of data that are not bundled, with a name that must stay text."""
    data = sc.load_example("class")
    data = sc.Data(friendship=data["friendship"], **{HOSTILE: data["alcohol"]})
    name = sc.quote(HOSTILE)
    formulas = ["friendship ~ density + recip", f"{name} ~ linear + quad + avAlt(friendship)"]
    return sc.SAOM(formulas, data).fit(seed=1, progress=False)


@pytest.mark.parametrize(("kind", "preset"), [(kind, preset) for kind in QUICK for preset in kind.presets])
def test_every_preset_draws_and_survives_its_address(kind, preset):
    explorer = kind(preset=preset)
    explorer.param.update(**QUICK[kind])
    copy = kind()
    copy.read_address(explorer.to_address())
    assert copy.request() == explorer.request()
    shown(hurried(explorer)).start()
    assert complaints(explorer) == "" and explorer.is_done() and explorer.outputs()


@pytest.mark.parametrize("kind", QUICK)
@pytest.mark.parametrize("own_fit", [False, True])
def test_the_downloaded_script_reproduces_the_downloaded_tables(kind, own_fit, fit, tmp_path, monkeypatch):
    explorer = kind(received=fit) if own_fit else kind(preset=list(kind.presets)[-1])
    if own_fit:
        explorer.param.update({} if kind is StudiesExplorer else {"uncertainty": True})
        assert explorer.to_address() == {"data": "yours"}
    explorer.param.update(**QUICK[kind])
    shown(hurried(explorer)).start()
    assert complaints(explorer) == ""
    table, bundle = (download.callback().read() for download in pn.panel(explorer).select(mui.FileDownload))
    zipfile.ZipFile(io.BytesIO(bundle)).extractall(tmp_path)
    tables = {path: path.read_bytes() for path in tmp_path.glob("*.csv")}
    assert table in tables.values()
    for path in tables:
        path.unlink()
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(next(tmp_path.glob("*.py"))))
    assert {path: path.read_bytes() for path in tmp_path.glob("*.csv")} == tables
    assert not any("<b>'" in getattr(part, "html", "") for part in pn.panel(explorer).select())


def test_a_lesson_gets_one_slider_that_drives_the_core():
    explorer = ScenarioExplorer(data="class", weights={}, outcome="reciprocity", controls=["recip"])
    (slider,) = pn.panel(explorer).select(Slider)
    assert slider.value == 1.6 and explorer.outputs()["difference"] == 0
    slider.value = 0.5
    result = sc.scenario(sc.example_model("class"), {"friendship: recip": 0.5}, seed=1)
    assert explorer.outputs()["difference"] == result.table("reciprocity")["difference"].iloc[-1]
    explorer.reset()
    assert slider.value == 1.6


def test_a_changed_rate_follows_the_wave_that_runs_start_from():
    explorer = ScenarioExplorer(data="class", weights={"friendship: rate": 8}, wave=3)
    assert explorer.request().arguments == ({"friendship: rate(2)": 8},)


def test_studies_wait_to_be_run_and_old_results_cannot_be_downloaded():
    explorer = shown(StudiesExplorer(formulas="friendship ~ density + recip", studies=10))
    downloads = pn.panel(explorer).select(mui.FileDownload)
    assert not explorer.is_done()
    explorer.start()
    result = explorer.result()
    explorer.effect = "density"
    assert explorer.result() is result and all(download.visible for download in downloads)
    explorer.seed += 1
    assert not explorer.is_done() and not any(download.visible for download in downloads)


def test_failed_fits_are_shown():
    weights = {"alcohol: rate": 0.02}
    explorer = shown(StudiesExplorer(formulas="alcohol ~ linear", effect="", weights=weights, studies=10))
    explorer.start()
    failed = int(explorer.outputs()["failed"])
    assert failed and any(
        f"Failed: {failed} of 10" in getattr(p, "html", "") for p in pn.panel(explorer).select()
    )


def test_taps_choose_actors_and_then_ties():
    explorer = shown(InterventionExplorer(preset="tap", runs=50))
    for actor in (2, 5, 7, 5):
        explorer.tap(actor)
    assert explorer.interventions()["Tapped"].actors == ["3", "8"]
    explorer.param.update(action="cut ties", tapped=[])
    sender, receiver = explorer.model.start_state().ties[0].tolist()
    for actor in (sender, receiver):
        explorer.tap(actor)
    start = explorer.result().table("mean degree").query("time == 0")
    assert start["difference"].tolist() == pytest.approx([0, -1 / 25]) and complaints(explorer) == ""


@pytest.mark.parametrize(
    ("kind", "part"),
    [
        *[(ScenarioExplorer, part) for part in ("data=yours", 'weights={"x":1}', 'weights={"recip":"1"}')],
        *[(ScenarioExplorer, part) for part in ("wave=9", "outcome=x", "uncertainty=true", 'formulas=["x"]')],
        *[(SweepExplorer, part) for part in ("x=avAlt(friendship)", "x_ends=[1,0]", 'y_ends=["a","b"]')],
        *[(InterventionExplorer, part) for part in ("tapped=[999]", 'rules=["x"]', "by=x", "behaviour=x")],
        *[(StudiesExplorer, part) for part in ("actors=[99999]", "cut=sex", 'leave_out=["x"]', "effect=x")],
    ],
)
def test_an_unusable_part_of_an_address_is_named(kind, part):
    explorer = kind()
    explorer.read_address(dict([("seed", "7"), part.split("=")]))
    assert part[:20] in explorer.message.words
    assert explorer.settings() == kind(seed=7).settings()


def test_a_fit_reaches_every_view_and_stays_out_of_the_address(fit):
    visitor = Visitor()
    visitor.open("whatif", fit)
    lab = Lab(visitor)
    for tab in TABS:
        lab.tabs.value = tab
        assert lab.explorers[tab].source() is fit and complaints(lab.explorers[tab]) == ""
        assert visitor.query == f"page=whatif&tab={tab}&data=yours"
    visitor.open("whatif", replace(fit, failure="It wandered."))
    assert "It wandered." in lab.message.words and lab.explorers["repeat"].source() is fit


def test_a_reload_finds_the_browsers_own_fit_and_nobody_elses(fit, monkeypatch):
    monkeypatch.setattr(Desk, "fit", fit)
    LOCKER.put(Key("mine", "tab"), Desk.opening())
    labs = {}
    for browser in ("mine", "other"):
        visitor = Visitor()
        visitor.follow("page=whatif&tab=repeat&data=yours")
        labs[browser] = Lab(visitor)
        assert not labs[browser].explorers
        labs[browser].recognise(Key(browser, "tab"))
    LOCKER.forget("mine")
    assert labs["mine"].explorers["repeat"].source() is fit and labs["mine"].message.words == ""
    assert labs["other"].explorers["repeat"].received is None and "no fit" in labs["other"].message.words


def test_a_pinned_scenario_is_the_baseline_and_is_in_the_address():
    explorer = shown(ScenarioExplorer(data="class", runs=50, weights={"recip": 0.5}, outcome="reciprocity"))
    before = explorer.outputs()
    explorer.control("pinned").clicks += 1
    assert explorer.outputs()["difference"] == 0
    explorer.set_weight("recip", 3.0)
    assert explorer.outputs()["baseline"] == before["scenario"] < explorer.outputs()["scenario"]
    assert "recip" in explorer.to_address()["pinned"] and complaints(explorer) == ""


def test_the_presets_of_a_fit_are_about_that_fit():
    model = sc.example_model("class")
    fit = model.replace([model.formulas[0], "alcohol ~ linear + quad + avSim(friendship)"]).fit(seed=1)
    assert sc.similarity_terms(fit.model, "alcohol")["selection"] == ["friendship: simX(alcohol)"]
    visitor = Visitor()
    visitor.follow("?page=whatif&data=class")
    lab = Lab(visitor)
    lab.explorers["scenario"].use_data("yours")
    assert "no fit of yours" in lab.message.words
    visitor.shared["fit"] = fit
    lab.explorers["scenario"].use_data("yours")
    twice = sc.scenario(fit, factors={"alcohol: avSim(friendship)": 2}, seed=1)
    assert lab.explorers["scenario"].result().table().equals(twice.table())
    for _, kind in TABS.values():
        explorer = kind(received=fit)
        for preset in explorer.presets:
            explorer.choose(preset)
            explorer.check()
            assert explorer.source() is fit
    lab.explorers["scenario"].use_data("class")
    assert lab.explorers["scenario"].source().data is model.data and "data=class" in visitor.query
    assert list(lab.explorers["scenario"].weights.values()) == [2 * model.data.true_params[INFLUENCE]]


def test_a_tapped_cell_goes_to_the_sandbox():
    visitor, parcels = Visitor(), []
    visitor.follow("?page=whatif&tab=sweep&preset=structure&points=3&runs=24")
    visitor.on_receive("coevolution", parcels.append)
    Lab(visitor).explorers["sweep"].watch(5)
    ((model, params),) = parcels
    assert visitor.page == "coevolution" and model.data.n_actors == 25
    assert params[["friendship: recip", "friendship: transTrip"]].tolist() == [1.6, 0.6]
