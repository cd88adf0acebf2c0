"""The sandbox, and what it shares with the micro-step explorer, without a browser."""

import numpy as np
import panel as pn
import pytest
from bokeh.models import Plot

import saomcore as sc
from saomlab.explorers.microsteps import MicroSteps
from saomlab.explorers.sandbox import Sandbox
from saomlab.explorers.sandbox.runs import RUNS, trajectories
from saomlab.visitor import Visitor
from saomlab.widgets import Slider


def after(preset, **weights):
    return Sandbox(preset=preset, weights=weights).outputs()


def test_reciprocity_piles_up_mutual_pairs():
    without = after("reciprocity", recip=0)
    assert after("reciprocity")["reciprocity"] > 0.5
    assert without["reciprocity"] == pytest.approx(without["density"], abs=0.03)


def test_closure_clusters():
    assert after("closure")["clustering"] > 0.6 > 0.1 > after("closure", transTrip=0)["clustering"]


def test_popularity_runs_away():
    outputs = after("popularity")
    assert outputs["start_largest_indegree"] < 10 < 35 < outputs["largest_indegree"]
    assert outputs["mean_degree"] < 4


def test_homophily_splits_the_network():
    outputs = after("homophily")
    assert abs(outputs["start_segregation"]) < 0.1 < 0.85 < outputs["segregation"]


def test_influence_brings_consensus():
    outputs = after("consensus")
    assert outputs["spread"] < outputs["start_spread"] / 8


def test_polarisation_needs_selection():
    outputs = after("polarisation")
    assert outputs["spread"] > 1.8 * outputs["start_spread"]
    assert outputs["morans_i"] > 0.8
    assert after("polarisation", **{"simX(opinion)": 0})["spread"] < outputs["start_spread"] / 2


def test_selection_and_influence_end_equally_alike():
    outputs = after("versus")
    assert abs(outputs["start_morans_i"]) < 0.1 < 0.4 < outputs["morans_i"]
    # The runs differ by about 0.15, so this is three standard errors of the difference.
    assert outputs["other_morans_i"] == pytest.approx(outputs["morans_i"], abs=0.09)


def test_the_outputs_are_the_cores_and_the_drawn_run_is_the_first():
    explorer = Sandbox(data="class", horizon=1.0, colour="esteem", seed=3)
    model, params, outputs = explorer.model, explorer.params(), explorer.outputs()
    states = model.project(params, runs=RUNS, seed=3)
    means = sc.outcomes(model, states, times=[1.0]).mean()
    assert outputs["morans_i"] == pytest.approx(means["esteem: Moran's I"])
    assert outputs["clustering"] == pytest.approx(means["clustering"])
    process, end = explorer.scenarios()[0].watch()[0], states.state(0, 0)
    for variable, expected in {"": end.matrix.sum(axis=0), **end.values}.items():
        assert trajectories(process, variable, np.linspace(0, 1, 9))[-1] == pytest.approx(expected)


def test_more_runs_extend_the_first_ones():
    few, many = (Sandbox(runs=runs, horizon=0.5).scenarios()[0].outcomes() for runs in (RUNS, 200))
    assert many.index.get_level_values("run").nunique() == 200
    assert many.iloc[: len(few)].equals(few)


def test_a_pinned_baseline_shares_the_random_numbers_and_the_address():
    explorer = Sandbox(compare=True, horizon=1.0)
    slider = pn.panel(explorer).select(Slider)[2]
    assert explorer.outputs()["reciprocity"] == explorer.outputs()["other_reciprocity"]
    explorer.moving = 1
    slider.value = 0.0
    assert (explorer.weights, explorer.other_weights) == ({}, {"friendship: recip": 0})
    explorer.moving = 0
    assert slider.value == 2.2
    copy = Sandbox()
    copy.read_address(Sandbox(preset="versus").to_address() | {"weights": '{"recip":1}'})
    assert (copy.compare, copy.params()["friendship: recip"]) == (True, 1)


def test_every_preset_follows_another_on_one_page():
    explorer = Sandbox()
    pn.panel(explorer).get_root()
    for preset in [name for name in Sandbox.presets if name != "school"]:
        explorer.choose(preset)
        assert explorer.message.words == ""


@pytest.mark.parametrize("variable", ["friendship", "alcohol", "esteem"])
def test_any_effect_of_the_catalogue_can_be_added_and_taken_out(variable):
    explorer = MicroSteps(data="six")
    for term in sc.available_terms(explorer.model.data, variable):
        if term.label not in explorer.model.labels:
            explorer.toggle_term(variable, term.text)
            explorer.set_weight(term.label, 0.3)
            assert explorer.walk().process.params[term.label] == 0.3
            explorer.toggle_term(variable, term.text)
            assert term.label not in explorer.params()


@pytest.mark.parametrize("kind", [MicroSteps, Sandbox])
def test_an_exploding_behaviour_is_explained(kind):
    settings = {"data": "six", "formulas": "esteem ~ feedback + wiener", "weights": {"feedback": 500}}
    explorer = kind(**settings)
    pn.panel(explorer).get_root()
    assert "exploded" in explorer.message.words


def private_model(actors=8):
    random = np.random.default_rng(0)
    ties = sc.Network((random.random((2, actors, actors)) < 2 / actors).astype(int))
    data = sc.Data(secret=ties, hidden=sc.Continuous(random.normal(size=(actors, 2))))
    return sc.SAOM(["secret ~ density", "hidden ~ feedback + intercept"], data)


@pytest.mark.parametrize("kind", [MicroSteps, Sandbox])
def test_a_parcel_is_shown_and_stays_out_of_the_address(kind):
    visitor, model = Visitor(), private_model()
    visitor.open("page", (model, model.start_params))
    explorer = kind().on_page(visitor, "page")
    pn.panel(explorer).get_root()
    assert explorer.params() == model.start_params.to_dict()
    explorer.toggle_term("secret", "altX(hidden)")
    explorer.set_weight("density", -0.77)
    assert (explorer.message.words, visitor.query) == ("", "page=page")
    explorer.use_data("six")
    assert "data=six" in visitor.query
    assert not any(word in visitor.query for word in ("secret", "hidden", "0.77"))
    explorer.use_data("yours")
    assert explorer.model is model


@pytest.mark.parametrize("kind", [MicroSteps, Sandbox])
def test_a_fit_that_has_not_converged_says_so_and_large_data_are_refused(kind):
    visitor, model = Visitor(), private_model()
    visitor.open("page", sc.Fit(model, model.start_params.to_numpy(), None, "It was stopped.", 1))
    explorer = kind().on_page(visitor, "page")
    pn.panel(explorer).get_root()
    explorer.set_weight("density", -1)
    assert "not converged" in explorer.message.words
    large = private_model(501)
    visitor.open("page", (large, large.start_params))
    assert "501 actors, too many to draw" in explorer.message.words
    assert explorer.model is model


@pytest.mark.parametrize("kind", [MicroSteps, Sandbox])
@pytest.mark.parametrize("formula", ["esteem ~ feedback", "alcohol ~ linear"])
def test_a_model_without_a_network_draws(kind, formula):
    model = sc.SAOM(formula, sc.load_example("class").replace(friendship=None))
    explorer = kind()
    pn.panel(explorer).get_root()
    explorer.receive((model, model.start_params))
    assert (explorer.model, explorer.message.words) == (model, "")
    assert explorer.outputs()


def test_a_lesson_builds_only_its_figures_and_gives_the_means_that_goals_judge():
    explorer = Sandbox(controls=["recip"], measures=["reciprocity"], horizon=1)
    root = pn.panel(explorer).get_root()
    assert len(list(root.select({"type": Plot}))) == 3
    assert f"reciprocity <b>{explorer.outputs()['reciprocity']:.2f}</b>" in explorer._picture._key.html
    explorer.compare = True
    assert len(list(root.select({"type": Plot}))) == 5
