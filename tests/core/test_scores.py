"""Scores have mean zero, and their covariance with a statistic is that statistic's derivative."""

import numpy as np
import pytest

import saomcore as sc
from tests.cases import whole_panel

RUNS = 4000
EVERY_KIND = {
    "friendship": {
        **{"rate(1)": 3, "rate(2)": 2, "density": -2, "recip": 1.5, "transTrip": 0.2, "simX(score)": 1.5},
        **{"inPop": 0.03, "egoX(mood)": 0.2, "endow(recip)": 0.5, "creation(sameX(group))": 0.4},
        **{"outRate": 0.1, "RateX(score)": 0.3, "recipRate:period(2)": 0.1},
    },
    "mood": {
        **{"rate(1)": 1, "rate(2)": 1.5, "linear": 0.1, "quad": -0.3, "avSim(friendship)": 2},
        **{"effFrom(score):avAlt(friendship)": 0.5, "endow(linear)": 0.3, "inRate": -0.1},
    },
    "score": {
        **{"scale(1)": 0.5, "scale(2)": 0.3, "feedback": -1.5, "intercept": 0.2, "avAlt(friendship)": 0.9},
        **{"effFrom(mood)": 0.4, "feedback:effFrom(group)": 0.5},
    },
}


def build(weights, data, **options):
    implicit = ("rate(", "scale(")
    formulas = [
        f"{name} ~ {' + '.join(t for t in terms if not t.startswith(implicit))}"
        for name, terms in weights.items()
    ]
    params = {f"{name}: {term}": value for name, terms in weights.items() for term, value in terms.items()}
    return sc.SAOM(formulas, data, **options), params


def with_moves(data):
    spells = [[(1, 3)]] * (data.n_actors - 4) + [[(1.3, 3)], [(1, 2.45)], [(1, 1.5), (2.2, 3)], [(1, 2)]]
    return data.replace(presence=sc.Presence(spells))


def wiener_model():
    weights = {"friendship": {"rate(1)": 3, "density": -1.5, "altX(score)": 0.5}}
    weights["score"] = {"wiener": 0.6, "feedback": 0.0, "intercept": 0.3, "maxAlt(friendship)": 0.3}
    return build(weights, whole_panel("complete40").select(waves=[1, 2]))


def bounded_model():
    data = whole_panel("complete40")
    data = sc.Data(score=sc.Continuous(np.clip(data["score"].values, -0.8, 0.8), bounds=(-0.8, 0.8)))
    return build({"score": {"scale(1)": 0.5, "scale(2)": 0.3, "feedback": -1.0, "intercept": 0.3}}, data)


MODELS = {
    "gaps": lambda: build(EVERY_KIND, whole_panel("gaps40"), max_outdegree=9),
    "joining and leaving": lambda: build(EVERY_KIND, with_moves(whole_panel("complete40"))),
    "wiener": wiener_model,
    "bounds": bounded_model,
}


def standard_errors_from_zero(samples):
    spread = samples.std(axis=0)
    return samples.mean(axis=0) / np.where(spread > 0, spread, 1) * np.sqrt(len(samples))


@pytest.mark.parametrize("name", MODELS)
def test_every_score_and_control_has_mean_zero(name):
    model, params = MODELS[name]()
    runs = model.simulate(params, runs=RUNS, seed=1)
    assert (runs.scores.std() > 0).all()
    assert np.abs(standard_errors_from_zero(runs.period_scores)).max() < 4.5
    assert np.abs(standard_errors_from_zero(runs.period_controls)).max() < 4.5


@pytest.mark.parametrize("name", ["gaps", "joining and leaving"])
def test_controls_are_uncorrelated_with_the_scores_of_clocks_and_other_variables(name):
    model, params = MODELS[name]()
    runs = model.simulate(params, runs=RUNS, seed=2)
    chooser = np.array([p.variable if p.term and not p.term.is_rate else "" for p in model.parameters])
    apart = np.array([p.variable for p in model.parameters])[:, np.newaxis] != chooser
    products = np.einsum("rmk,rml->rkl", runs.period_controls, runs.period_scores)
    assert np.abs(standard_errors_from_zero(products)[apart]).max() < 4.5
    assert np.abs(standard_errors_from_zero(products)[~apart]).max() > 20


def test_conditional_scores_have_mean_zero():
    weights = {"friendship": {"rate(1)": 3, "rate(2)": 3, "density": -2, "recip": 1.5, "outRate": 0.1}}
    model, params = build(
        weights | {"mood": {"rate(1)": 1, "rate(2)": 1, "linear": 0.2}}, whole_panel("gaps40")
    )
    runs = model.simulate(params, runs=RUNS, seed=1, conditional=True)
    assert np.abs(standard_errors_from_zero(runs.period_scores)).max() < 4.5
    assert np.abs(standard_errors_from_zero(runs.period_controls)).max() < 4.5
    rates = ["friendship: rate(1)", "friendship: rate(2)"]
    assert (runs.statistics[rates] == model.targets[rates]).all(axis=None)


@pytest.mark.parametrize(
    ("name", "labels"),
    [
        ("gaps", ["friendship: rate(2)", "friendship: outRate", "friendship: endow(recip)", "mood: inRate"]),
        ("gaps", ["score: scale(1)", "score: feedback", "score: avAlt(friendship)", "mood: quad"]),
        ("wiener", ["score: wiener", "score: feedback", "score: intercept"]),
        ("bounds", ["score: scale(1)", "score: feedback"]),
    ],
)
def test_scores_give_the_derivatives_of_all_statistics(name, labels):
    model, params = MODELS[name]()
    runs = model.simulate(params, runs=RUNS, seed=1)
    centred = runs.period_statistics - runs.period_statistics.mean(axis=0)
    for label in labels:
        step = 0.4 / runs.scores[label].std() * (2 if "scale" in label or "wiener" in label else 1)
        above, below = (
            model.simulate(params | {label: params[label] + s}, runs=1000, seed=2) for s in (step, -step)
        )
        differences = (above.statistics - below.statistics).to_numpy() / (2 * step)
        products = (centred * runs.period_scores[..., [model.labels.index(label)]]).sum(axis=1)
        error = np.sqrt(differences.var(axis=0) / len(differences) + products.var(axis=0) / RUNS)
        assert (np.abs(differences.mean(axis=0) - products.mean(axis=0)) <= 4.5 * error).all(), label
        assert products.mean(axis=0)[model.labels.index(label)] > 4.5 * error[model.labels.index(label)]


def test_the_default_grid_agrees_with_a_much_finer_one():
    model, params = MODELS["gaps"]()
    coarse = model.simulate(params, runs=RUNS, seed=1).statistics
    fine = model.replace(sde_steps=1000).simulate(params, runs=RUNS // 2, seed=2).statistics
    error = np.sqrt(coarse.var() / len(coarse) + fine.var() / len(fine))
    assert ((coarse.mean() - fine.mean()).abs() < 4.5 * error).all()
