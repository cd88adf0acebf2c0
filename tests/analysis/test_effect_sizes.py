import threading

import numpy as np
import pytest

import saomcore as sc
from tests.analysis.fits import MOOD, NETWORK, panel, two_variables
from tests.cases import load_panel


def random_params(model):
    weights = np.random.default_rng(1).uniform(0.2, 1, len(model.labels))
    return dict(zip(model.labels, weights, strict=True))


def test_the_chapters_smoking_table():
    data = load_panel("glasgow129", covariates=["smoking"])
    model = sc.SAOM("friendship ~ density + egoX(smoking) + altX(smoking) + simX(smoking)", data)
    params = dict(zip(model.labels[-3:], [0.077, 0.109, 0.380], strict=True))
    table = sc.selection_table(model, "smoking", params=params)
    published = [[0.041, -0.040, -0.121], [-0.072, 0.227, 0.146], [-0.185, 0.114, 0.413]]
    np.testing.assert_allclose(table.estimate, published, atol=0.001)
    assert table.lower.isna().all(axis=None)


@pytest.mark.parametrize("mutual", [False, True])
def test_the_selection_table_is_what_the_engine_weighs(mutual):
    data = panel("complete40")
    terms = [t.text for t in sc.available_terms(data, "friendship") if "(mood)" in t.text and not t.is_rate]
    model = sc.SAOM(f"friendship ~ {' + '.join(terms)} + egoX(age):simX(mood) + recip:altX(mood)", data)
    params, mood = random_params(model), data["mood"].values[:, 0]
    state = model.start_state().with_matrix(np.zeros((40, 40), int))
    state = state.with_ties(add=[(alter, 0) for alter in range(1, 40)] * mutual)
    utilities = sc.Process(model, params, start=state).options(0, "friendship").table["utility"]
    at = {"age": data["age"].values[0, 0]}
    table = sc.selection_table(model, "mood", params=params, mutual=mutual, at=at)
    np.testing.assert_allclose(table.estimate.loc[mood[0], mood[1:]], utilities.iloc[1:])


def test_every_network_effect_can_be_a_factor_in_a_selection_table():
    data = panel("complete40")
    plain = [t.text for t in sc.available_terms(data, "friendship") if "(" not in t.text and not t.is_rate]
    model = sc.SAOM(f"friendship ~ {' + '.join(f'egoX(mood):{text}' for text in plain)}", data)
    params, mood = random_params(model), data["mood"].values[0, 0]
    state = model.start_state().with_matrix(np.zeros((40, 40), int)).with_ties(add=[(1, 0)])
    utility = sc.Process(model, params, start=state).options(0, "friendship").table.loc[1, "utility"]
    table = sc.selection_table(model, "mood", params=params, mutual=True)
    assert table.estimate.loc[mood, 1] == pytest.approx(utility)


@pytest.mark.parametrize("name", ["mood", "score"])
def test_the_influence_table_is_what_the_engine_weighs(name):
    data = panel("complete40")
    terms = [
        t.text for t in sc.available_terms(data, name) if t.factors[0].effect.family in ("shape", "influence")
    ]
    formula = f"{name} ~ {' + '.join(terms)} + effFrom(age):avAlt(friendship) + avAlt(friendship):period(2)"
    model = sc.SAOM(formula, data)
    params, at = random_params(model), {"age": data["age"].values[0, 0]}
    star = np.zeros((40, 40), int)
    star[0, 1:4] = star[1:4, 0] = 1
    state = model.start_state().with_matrix(star).with_values(name, [0, 1, 2, 3], [2, 4, 4, 4])
    utilities = sc.Process(model, params, start=state, period=2).options(0, name).table["utility"]
    row = sc.influence_table(
        model, params=params, values=[1, 2, 3, 4], friends=3, at=at, period=2
    ).estimate.loc[4]
    np.testing.assert_allclose(row[[1, 2, 3]] - row[2] if name == "mood" else row[[2]], utilities, atol=1e-12)


def test_intervals_follow_from_the_covariance():
    fit = two_variables()
    own, theirs = np.array([5, 2]) - fit.model.data.constants["mood"].mean
    weights, labels = np.array([own, own**2, own * theirs]), fit.model.labels[-3:]
    error = np.sqrt(weights @ fit.cov_params().loc[labels, labels] @ weights)
    value, table = weights @ fit.params[labels], sc.influence_table(fit, level=0.9)
    assert table.cells.loc[2, 5].tolist() == pytest.approx(
        [value, error, value - 1.644854 * error, value + 1.644854 * error]
    )
    ratios = sc.odds_ratios(fit)
    np.testing.assert_allclose(ratios["ratio"], np.exp(fit.params[ratios.index]))
    np.testing.assert_allclose(ratios[["lower", "upper"]], np.exp(fit.conf_int().loc[ratios.index]))


def with_weights(data):
    model = sc.SAOM([NETWORK, MOOD], data)
    weights = [3, 5, -2.3, 2, 0.16, 0.8, 0.9, 0.85, 1, 0.15, -0.13, 0.9]
    return model, dict(zip(model.labels, weights, strict=True))


def test_importance_and_entropy_agree_with_rsiena():
    model, params = with_weights(panel("complete40"))
    shares = [
        [0.39991581, 0.25395126, 0.05073643, 0.22496825, 0.07042825, 0.2094856, 0.3003749, 0.4901396],
        [0.40578266, 0.26787208, 0.06000708, 0.20682419, 0.05951399, 0.1937808, 0.2562394, 0.5499798],
    ]
    np.testing.assert_allclose(sc.relative_importance(model, params=params).table.T, shares, atol=1e-6)
    certainty = [[0.2400261, 0.2447568], [0.08066787, 0.08346830]]
    np.testing.assert_allclose(sc.entropy(model, params=params), certainty, atol=1e-6)


def test_importance_and_entropy_agree_with_rsiena_where_ties_are_missing():
    data = panel("gaps40")
    codes = data["friendship"].codes
    network = data["friendship"].with_values(np.where(codes == sc.STRUCTURAL_ZERO, 0, codes))
    model, params = with_weights(data.replace(friendship=network, mood=sc.Ordinal(data.filled("mood"))))
    importance = sc.relative_importance(model, params=params)
    shares = [
        [0.4300031, 0.2025971, 0.0412027, 0.2465005, 0.0796966, 0.2865314, 0.3348626, 0.378606],
        [0.399995, 0.2508947, 0.0559084, 0.2176489, 0.075553, 0.218412, 0.2780855, 0.5035026],
    ]
    np.testing.assert_allclose(importance.table.T, shares, atol=1e-6)
    np.testing.assert_allclose(
        importance.entropy, [[0.2348835, 0.2342418], [0.0504748, 0.0810818]], atol=1e-6
    )


def test_importance_with_missing_behaviour_does_not_depend_on_how_levels_are_numbered():
    data = panel("gaps40")
    assert np.isnan(data["mood"].values[:, :2]).any()
    studies = data, data.replace(mood=sc.Ordinal(data["mood"].values + 10))
    low, high = (sc.relative_importance(model, params=params) for model, params in map(with_weights, studies))
    np.testing.assert_allclose(low.table, high.table)
    np.testing.assert_allclose(low.entropy, high.entropy)


def test_importance_leaves_out_who_has_no_choice_and_can_be_cancelled():
    fit, cancel = two_variables(), threading.Event()
    importance = sc.relative_importance(fit)
    absent = ~fit.model.data.present()[:, 0]
    assert importance.by_actor.loc[1, "friendship: recip"].isna().tolist() == absent.tolist()
    np.testing.assert_allclose(importance.table.sum(), 2)
    with pytest.raises(sc.Cancelled):
        sc.relative_importance(fit, cancel=cancel, progress=lambda *_: cancel.set())


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda fit: sc.selection_table(fit, "age"), "No network effect reads 'age'"),
        (lambda fit: sc.selection_table(fit.model, "mood"), "no estimates"),
        (lambda fit: sc.selection_table(fit.model, "mood", params={}), "'friendship: simX.mood.'"),
        (lambda fit: sc.selection_table(fit, "mood", params={}), "its own estimates"),
        (lambda fit: sc.selection_table(fit, "mood", values=[np.nan]), "`values`"),
        (lambda fit: sc.influence_table(fit, at={"agee": 1}), "Nearest: 'age'"),
        (lambda fit: sc.influence_table(fit, "friendship"), "not a dependent ordinal"),
        (lambda fit: sc.odds_ratios(fit, level=95), "`level`"),
        (lambda fit: sc.sde_effect_sizes(fit), "no dependent continuous"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call(two_variables())
