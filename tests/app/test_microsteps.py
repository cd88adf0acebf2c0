"""The micro-step explorer, without a browser."""

import math

import numpy as np
import panel as pn
import pytest

import saomcore as sc
from saomlab.explorers.microsteps import MicroSteps
from saomlab.explorers.microsteps.walk import CHOICE, KINDS, OPTIONS
from saomlab.widgets import Slider


def shown(**settings):
    explorer = MicroSteps(**settings)
    pn.panel(explorer).get_root()
    return explorer


def linked_copy(explorer):
    copy = MicroSteps()
    copy.read_address(explorer.to_address())
    assert copy.message.words == ""
    return copy


@pytest.mark.parametrize("preset", MicroSteps.presets)
def test_every_preset_draws_and_survives_its_address(preset):
    explorer = shown(preset=preset)
    assert explorer.message.words == ""
    assert sum(explorer.outputs()[kind] for kind in KINDS if kind != "drift") == pytest.approx(1)
    assert linked_copy(explorer).outputs() == explorer.outputs()


def test_model_1_gives_the_whole_choice_set():
    explorer = MicroSteps(preset="model1")
    outputs = explorer.outputs()
    assert [round(outputs[kind], 3) for kind in ("answer", "add_new", "drop_one_way")] == [
        0.051,
        0.426,
        0.427,
    ]
    table = explorer.options().table
    assert ((table["move"] == "add") & ~table["returned"]).sum() == 124


def test_the_presets_show_what_they_say():
    assert MicroSteps(weights={"recip": 3}).outputs()["answer"] > MicroSteps().outputs()["answer"] > 0
    assert MicroSteps(preset="closure").options().changes.loc[3, "friendship: transTrip"] == 2
    options = MicroSteps(preset="selection").options()
    assert (options.actor, options.table.query("move == 'add'")["probability"].idxmax()) == (5, 3)
    outputs = MicroSteps(preset="influence").outputs()
    assert outputs["up"] > 5 * outputs["down"]
    outputs = MicroSteps(preset="school").outputs()
    assert outputs["total_opportunities"] > outputs["total_changes"] > outputs["total_net_differences"]


def test_a_lesson_gets_one_slider_and_the_logit():
    explorer = MicroSteps(data="six", actor="A", weights={"density": -2}, controls=["recip"])
    (slider,) = pn.panel(explorer).select(Slider)
    slider.value = 2.0
    outputs = explorer.outputs()
    assert outputs["option_E"] / outputs["option_F"] == pytest.approx(math.exp(2))
    assert outputs["keep"] == pytest.approx(1 / (3 + 2 * math.exp(-2) + math.exp(2)))
    explorer.reset()
    assert (slider.value, explorer.options().actor) == (1.5, 0)
    with pytest.raises(ValueError, match="no weight called 'cycle3'"):
        MicroSteps(controls=["cycle3"])


def test_left_alone_it_is_the_simulations_run_and_counts_it():
    explorer = MicroSteps(data="class", seed=4)
    model, outputs = explorer.model, explorer.outputs()
    start, end = model.start_state(), model.project(explorer.params(), runs=1, seed=4).state(0, 0)
    process = explorer.walk().process
    assert (process.state_after(len(process.log)).matrix == end.matrix).all()
    assert outputs["total_net_differences"] == (start.matrix != end.matrix).sum()
    assert (
        outputs["alcohol: total_net_differences"]
        == abs(end.values["alcohol"] - start.values["alcohol"]).sum()
    )


def test_the_options_at_each_step_hold_the_probability_that_was_logged():
    explorer = shown(data="class", step=42)
    explorer.intervene("tie", 3, 9)
    explorer.step = 82
    explorer.set_weight("rate", 9)
    explorer.intervene("actor", 7)
    steps = explorer.walk().steps
    for step, process, actor, variable in explorer.walk().opportunities(5, 25):
        line = steps.iloc[step]
        choice = line.change if variable == "alcohol" else line.alter if line.change else actor
        assert process.time == line.time
        assert process.options(actor, variable).table["probability"][choice] == pytest.approx(
            line.probability
        )


def test_a_weight_moves_the_probabilities_and_leaves_the_past():
    explorer = shown()
    explorer.use_data("class")
    explorer.step = 4 * 20 + OPTIONS
    explorer.intervene("variable", "friendship")
    past, before = explorer.walk().steps[:20], explorer.options()
    for value in (0.0, 4.0):
        explorer.set_weight("density", value)
    after = explorer.options()
    assert explorer.walk().steps[:20].equals(past)
    assert after.changes.equals(before.changes)
    assert after.table["probability"][after.actor] < before.table["probability"][after.actor]
    assert len(explorer.earlier) == 1
    assert linked_copy(explorer).walk().steps.equals(explorer.walk().steps)


def test_at_the_end_a_weight_changes_the_whole_run():
    explorer = shown(step=4 * MicroSteps().walk().count)
    for rate in (20, 0, 1, 10):
        explorer.set_weight("rate", rate)
        whole_run = MicroSteps(weights={"rate": rate}).outputs()["total_opportunities"]
        assert explorer.outputs()["opportunities"] == whole_run


def test_taps_choose_the_actor_toggle_ties_and_make_the_choice():
    explorer = shown()
    explorer.intervene("actor", 2)
    explorer.intervene("tie", 0, 2)
    assert explorer.options().table.loc[0, "returned"]
    explorer.intervene("choice", 3)
    assert explorer.step == CHOICE
    first = linked_copy(explorer).walk().steps.iloc[0]
    assert (first.actor, first.alter, first.change, first.cause) == (2, 3, 1, "forced")
    explorer.step = OPTIONS
    explorer.intervene("tie", 0, 2)
    assert explorer.moves == [[0, "actor", 2]]


@pytest.mark.parametrize(
    "parts",
    [
        {"moves": '[[0,"tie",1,1]]'},
        {"moves": '[[0,"actor",4]]'},
        {"moves": '[[0,"actor",1.0]]'},
        {"moves": '[[0,"jump",1]]'},
        {"moves": "[7]"},
        {"earlier": '[[2,{"recip":"x"}]]'},
        {"weights": '{"rate":-1}'},
        {"formulas": '["friendship ~ nonsense"]'},
        {"inspected": "sex"},
        {"data": "yours"},
    ],
)
def test_a_faulty_address_is_named_and_left_out(parts):
    explorer = shown()
    explorer.read_address(parts)
    assert next(iter(parts)) in explorer.message.words
    assert explorer.settings() == MicroSteps().settings()


def test_a_runaway_rate_is_capped_and_explained():
    explorer = shown(
        data="class", formulas="friendship ~ density + outRate", weights={"density": 3, "outRate": 3}
    )
    assert "stopped after 20,000 opportunities" in explorer.message.words


def test_a_period_without_opportunities_still_draws():
    explorer = shown(weights={"rate": 0})
    assert explorer.outputs()["total_opportunities"] == 0
    explorer.intervene("actor", 1)
    assert "no more opportunities" in explorer.message.words


def test_an_absent_actor_gets_no_opportunity():
    ties = np.array([[0, 1, 10], [0, 0, 10], [10, 10, 0]])
    model = sc.SAOM("net ~ density", sc.Data(net=sc.Network([ties])))
    explorer = shown()
    explorer.receive((model, model.start_params))
    explorer.intervene("actor", 2)
    assert "absent" in explorer.message.words
    assert set(explorer.walk().steps["actor"]) <= {0, 1}


def test_a_pinned_baseline_and_repeats_stand_beside_the_probabilities():
    explorer = MicroSteps(draws=1000)
    pn.panel(explorer)
    before = explorer.options().table["probability"]
    pin = explorer.control("baseline")
    pin.clicks += 1
    explorer.set_weight("recip", 0)
    shown, now = explorer._board.run["details"][0], explorer.options().table["probability"]
    np.testing.assert_allclose(shown["baseline"], before)
    np.testing.assert_allclose(shown["probability"], now)
    assert sum(shown["taken"]) == 1000
    assert (abs(shown["taken"] - 1000 * now) < 4 * np.sqrt(1000 * now * (1 - now))).all()
    assert pin.label == "Unpin the baseline"
    pin.clicks += 1
    assert "baseline" not in explorer._board.run["details"][0]


def test_a_typed_weight_may_pass_the_sliders_end_but_not_the_models():
    explorer = MicroSteps()
    rate, _, recip = explorer.control("weights").select(Slider)
    recip.value = 40
    assert (explorer.params()["friendship: recip"], recip.end) == (40, 40)
    rate.value = -1
    assert rate.value == 3
    assert "not made" in explorer.message.words
