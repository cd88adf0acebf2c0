import threading
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import saomcore as sc
from saomcore.whatif.setting import Setting


def end(result, outcome, world="scenario"):
    return result.table(outcome).query("world == @world").iloc[-1]


@pytest.mark.parametrize("options", [{}, {"hold_degree": True}, {"wave": 3, "until": 2}])
def test_a_scenario_equal_to_its_baseline_differs_by_exactly_zero(model, options):
    same = sc.adjustable(model, wave=options.get("wave", 1))["value"]
    table = sc.scenario(model, same, runs=30, **options).table()
    assert (table.filter(like="difference") == 0).all(axis=None)
    # A rare event, such as cessation early in a period, may happen in none of so few runs.
    assert (table.query("time > 0 and outcome == 'esteem: mean'")["error"] > 0).sum() == 2 * 10


def test_the_table_summarises_the_models_own_runs(model):
    result = sc.scenario(model, {"friendship: recip": 0.5}, runs=50, seed=3, steps=2)
    ends = {}
    for world, params in result.params.items():
        states = model.project(params, times=[1], runs=50, seed=3)
        ends[world] = sc.outcomes(model, states, times=[1])["reciprocity"].to_numpy()
    row, change = end(result, "reciprocity"), ends["scenario"] - ends["baseline"]
    assert result.params.loc["friendship: recip"].tolist() == [1.6, 0.5]
    assert row[["mean", "lower", "upper", "difference", "difference error"]].tolist() == pytest.approx(
        [
            ends["scenario"].mean(),
            *np.quantile(ends["scenario"], [0.05, 0.95]),
            change.mean(),
            change.std(ddof=1) / 50**0.5,
        ]
    )


def test_shared_random_numbers_sharpen_the_difference(model):
    row = end(sc.scenario(model, factors={"alcohol: avAlt(friendship)": 1.2}, seed=1), "alcohol: mean")
    assert row["difference error"] < row["error"] / 2


@pytest.mark.parametrize("diffusion", [0, 2])
def test_diffusion_and_feedback_follow_the_exact_discrete_model(diffusion):
    model = sc.SAOM("z ~ feedback + intercept", sc.Data(z=sc.Continuous(np.linspace(0, 2, 50))))
    params = {"z: scale(1)": 0.5, "z: feedback": -1, "z: intercept": 3}
    result = sc.scenario(
        model, {"z: diffusion": diffusion, "z: feedback": -2}, params=params, runs=400, seed=1
    )
    memory = np.exp(-2 * 0.5)
    variance = memory**2 * np.linspace(0, 2, 50).var(ddof=1) + diffusion**2 * (1 - memory**2) / 4
    mean, squares = end(result, "z: mean"), result.measures[:, 1, result.outcomes.index("z: spread"), -1] ** 2
    assert mean["mean"] == pytest.approx(memory + 1.5 * (1 - memory), abs=4 * mean["error"] + 1e-6)
    assert squares.mean() == pytest.approx(variance, abs=4 * squares.std() / 20 + 1e-6)


@pytest.mark.parametrize("change", [{"friendship: recip": 0}, {"friendship: transTrip": 1.0}])
def test_the_degree_constraint_is_met(model, change):
    free = end(sc.scenario(model, change, runs=128, seed=1), "mean degree")
    result = sc.scenario(model, change, runs=128, seed=1, hold_degree=True)
    held = end(result, "mean degree")
    assert abs(held["difference"]) <= held["difference error"] < abs(free["difference"]) / 10
    fresh = sc.scenario(
        model, result.params["scenario"].filter(regex="^friendship: [^r]|recip"), runs=512, seed=2
    )
    assert abs(end(fresh, "mean degree")["difference"]) < 5 * held["difference error"]


def test_a_degree_out_of_reach_is_said_so(model):
    with pytest.raises(ValueError, match="No density weight keeps the mean degree"):
        sc.scenario(
            model, {"friendship: rate(1)": 0}, params=model.start_params + 0.5, hold_degree=True, seed=1
        )


@pytest.mark.parametrize("name", ["class", "school"])
def test_runs_can_start_from_the_last_wave(name):
    model = sc.example_model(name)
    result = sc.scenario(model, {"friendship: rate(2)": 0}, wave=3, until=2, runs=4, seed=1)
    ties, here = model.data.filled("friendship")[-1] == 1, model.data.present()[:, -1]
    degrees = result.table("mean degree").groupby("world")["mean"]
    assert degrees.get_group("scenario").tolist() == pytest.approx([ties.sum() / here.sum()] * 11)
    assert degrees.get_group("baseline").nunique() > 5
    assert result.table("esteem: mean")["mean"][0] == pytest.approx(
        model.data.filled("esteem")[here, -1].mean()
    )


def test_uncertainty_is_that_of_the_estimates_and_is_shared(fit):
    draws = pd.DataFrame(Setting(fit, uncertainty=True, runs=20_000, seed=1).thetas, columns=fit.model.labels)
    weights = [parameter.label for parameter in fit.model.parameters if parameter.term]
    errors = (draws.cov() - fit.cov_params()) / np.outer(fit.bse, fit.bse)
    assert errors.loc[weights, weights].abs().max(axis=None) < 0.05
    assert (draws.drop(columns=weights) > 0).all(axis=None)
    sure, unsure = (
        end(
            sc.scenario(fit, factors={"friendship: recip": 1}, uncertainty=flag, runs=500, seed=1),
            "mean degree",
        )
        for flag in (False, True)
    )
    assert unsure["error"] > 1.1 * sure["error"] and unsure["difference"] == 0


def test_progress_gives_the_first_runs_and_cancelling_stops(model):
    seen, cancel = [], threading.Event()
    result = sc.scenario(model, {"alcohol: quad": 0}, runs=100, seed=1, progress=seen.append)
    assert len(seen[0].measures) <= 10 and seen[-1].fraction == 1
    np.testing.assert_array_equal(seen[1].measures, result.measures[: len(seen[1].measures)])
    with pytest.raises(sc.Cancelled):
        sc.scenario(model, runs=100_000, progress=lambda _: cancel.set(), cancel=cancel)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"values": {"friendship: recipp": 1}}, "Nearest: 'friendship: recip'"),
        ({"values": {"friendship: rate(2)": 1}}, "no effect on runs that use the rates of period 1"),
        ({"values": {"esteem: diffusion": -1}}, "cannot be negative"),
        ({"factors": {"friendship: recip": np.nan}}, "finite"),
        ({"values": [1]}, "by label"),
        ({"uncertainty": True}, "Only a fit"),
        ({"wave": 4}, "`wave`"),
        ({"until": 0}, "`until`"),
        ({"runs": 1}, "`runs`"),
        ({"runs": 100_000, "steps": 200}, "the limit is"),
        ({"executor": 2}, "Executor"),
    ],
)
def test_bad_input_is_named(model, options, cause):
    with pytest.raises(ValueError, match=cause):
        sc.scenario(model, **options)


@pytest.mark.parametrize(
    "call",
    [
        sc.scenario,
        sc.decompose,
        sc.repeat_study,
        lambda fit: sc.sweep(fit, {"friendship: recip": [1]}),
        lambda fit: sc.intervene(fit, sc.Intervention("remove", [1])),
    ],
)
def test_a_fit_that_has_not_converged_is_refused(fit, call):
    with pytest.raises(ValueError, match="converged"):
        call(replace(fit, failure="It wandered."))


@pytest.mark.parametrize("hold_degree", [False, True])
def test_two_scenarios_can_be_compared_with_each_other(model, hold_degree):
    low, high = {"friendship: recip": 0.5}, {"friendship: recip": 2.5}
    options = {"runs": 30, "seed": 1, "hold_degree": hold_degree}
    both = sc.scenario(model, high, against=low, **options)
    for world, values in enumerate((low, high)):
        alone = sc.scenario(model, values, **options)
        np.testing.assert_array_equal(both.measures[:, world], alone.measures[:, 1])
        assert both.params.iloc[:, world].equals(alone.params["scenario"])
