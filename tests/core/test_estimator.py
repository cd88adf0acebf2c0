"""How the estimator behaves: its options, its invariances, and fits that cannot succeed."""

import pickle
import threading

import numpy as np
import pandas as pd
import pytest

import saomcore as sc
from tests.cases import table, whole_panel

BASIC = "friendship ~ density + recip"


@pytest.fixture(scope="module")
def data():
    return whole_panel("complete40")


@pytest.fixture(scope="module")
def fit(data):
    return sc.SAOM(f"{BASIC} + transTrip", data).fit(seed=1)


def waves():
    return [table("complete40", f"friendship_{wave}").copy() for wave in (1, 2, 3)]


def assert_not_converged(fit, *words):
    assert not fit.converged
    assert fit.bse.isna().all()
    assert fit.pvalues.isna().all()
    assert str(fit.summary()).startswith("NOT CONVERGED")
    assert "std. error" not in str(fit.summary()) + fit.summary()._repr_html_()
    assert all(word in fit.failure for word in words), fit.failure


def test_a_seed_gives_the_same_fit_on_any_number_of_threads(fit):
    alone = fit.model.fit(seed=1, threads=1)
    pd.testing.assert_frame_equal(alone.table(), fit.table(), check_exact=True)
    assert not fit.model.fit(seed=2).params.equals(fit.params)


def test_the_verdict_follows_from_the_final_runs(fit):
    deviations = fit.runs.statistics - fit.model.targets
    mean, covariance = deviations.mean(), deviations.cov()
    np.testing.assert_allclose(fit.t_ratios, mean / deviations.std())
    assert fit.max_convergence_ratio == pytest.approx(np.sqrt(mean @ np.linalg.solve(covariance, mean)))
    jacobian = np.zeros((5, 5))
    for period in range(2):
        statistics, scores, controls = (
            part[:, period] - part[:, period].mean(axis=0)
            for part in (fit.runs.period_statistics, fit.runs.period_scores, fit.runs.period_controls)
        )
        clock, choices = scores[:, [period]], np.hstack([scores[:, 2:], controls[:, [period, 2, 3, 4]]])
        slopes = (1 - 8 / len(scores)) * np.linalg.lstsq(np.hstack([clock, choices]), statistics)[0]
        jacobian[:, [period]] += (statistics - choices @ slopes[1:]).T @ clock / len(scores)
        jacobian[:, 2:] += (statistics - clock @ slopes[:1]).T @ scores[:, 2:] / len(scores)
    inverse = np.linalg.inv(jacobian)
    np.testing.assert_allclose(fit.cov_params(), inverse @ covariance @ inverse.T, rtol=1e-6)


def test_the_controls_leave_the_standard_errors_unbiased(fit):
    """Against the plain covariance of statistics and scores, from forty times the runs."""
    runs = fit.model.simulate(fit.params, runs=40_000, seed=99)
    by_period = zip(runs.period_statistics.swapaxes(0, 1), runs.period_scores.swapaxes(0, 1), strict=True)
    inverse = np.linalg.inv(sum(np.cov(s.T, j.T)[:5, 5:] for s, j in by_period))
    plain = np.sqrt(np.diag(inverse @ runs.statistics.cov().to_numpy() @ inverse.T))
    errors = np.mean([fit.model.fit(seed=seed, start_params=fit.params).bse for seed in range(20)], axis=0)
    # Each side has a Monte Carlo error of about 1.5%.
    np.testing.assert_allclose(errors, plain, rtol=0.07)


def test_a_fixed_parameter_keeps_its_value(fit):
    held = fit.model.fit(seed=1, fixed={"friendship: transTrip": 0, "friendship: rate(1)": 5})
    assert held.converged
    assert held.params[["friendship: transTrip", "friendship: rate(1)"]].tolist() == [0, 5]
    assert held.bse.isna().tolist() == [True, False, False, False, True]
    assert "fixed" in str(held.summary())
    all_fixed = fit.model.fit(seed=1, fixed=fit.params)
    assert all_fixed.params.equals(fit.params)
    assert str(all_fixed.summary()).count("fixed") == 5


def test_starting_values_are_matched_by_label(fit, data):
    other = sc.SAOM("friendship ~ recip + sameX(group) + density", data).fit(seed=1, start_params=fit.params)
    first = other.history[0].params
    assert first["friendship: recip"] == fit.params["friendship: recip"]
    assert first["friendship: sameX(group)"] == 0
    assert other.converged


@pytest.mark.parametrize("start", [{"density": 2}, {"transTrip": 2}, {"recip": -6, "rate(1)": 60}])
def test_a_poor_start_reaches_the_same_estimate(fit, start):
    other = fit.model.fit(
        seed=2, start_params={f"friendship: {term}": value for term, value in start.items()}
    )
    assert other.converged, other.failure
    assert ((other.params - fit.params) / fit.bse).abs().max() < 0.3


def test_progress_and_cancelling(fit):
    reports, cancel = [], threading.Event()

    def watch(report):
        reports.append(report)
        if len(reports) == 3:
            cancel.set()

    with pytest.raises(sc.Cancelled):
        fit.model.fit(seed=1, progress=watch, cancel=cancel)
    assert [report.runs for report in reports] == [report.runs for report in fit.history[:3]]
    fractions = [report.fraction for report in fit.history]
    assert fractions == sorted(fractions)


def test_a_terminal_gets_a_bar_and_a_log_file_does_not(fit, capsys, monkeypatch):
    fit.model.fit(seed=1)
    assert capsys.readouterr().err == ""
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    fit.model.fit(seed=1)
    assert "%|" in capsys.readouterr().err


def test_a_fit_survives_being_sent_to_another_process(fit):
    pd.testing.assert_frame_equal(pickle.loads(pickle.dumps(fit)).table(), fit.table())


def test_conditional_fit_with_a_behaviour(data):
    model = sc.SAOM([BASIC, "mood ~ linear + quad"], data)
    plain, conditional = model.fit(seed=1), model.fit(seed=1, conditional=True)
    assert conditional.converged
    assert ((conditional.params - plain.params) / plain.bse).abs().max() < 0.5
    assert conditional.simulate(runs=500, seed=2).durations.mean() == pytest.approx(1, abs=0.03)


def test_a_model_without_a_dependent_network(data):
    model = sc.SAOM(
        ["mood ~ linear + quad + avAlt(friendship) + effFrom(score)", "score ~ feedback + intercept"], data
    )
    assert model.fit(seed=1).converged
    states = model.simulate(model.start_params, runs=1, seed=1, keep_states=True).states
    assert (states.state(0, 1).matrix == data["friendship"].codes[1]).all()
    assert sc.SAOM("mood ~ linear + quad", sc.Data(mood=data["mood"])).fit(seed=1, conditional=True).converged


def test_a_huge_covariate_fits_like_its_rescaled_twin(data):
    formula = f"{BASIC} + altX(age) + egoXaltX(age) + RateX(age)"
    small = sc.SAOM(formula, data).fit(seed=1)
    large = sc.SAOM(formula, data.replace(age=sc.Covariate(data["age"].values * 2e4 + 1e5))).fit(seed=1)
    assert large.converged
    units = np.array([1, 1, 1, 1, 2e4, 4e8, 2e4])
    assert ((large.params * units - small.params) / small.bse).abs().max() < 0.2
    np.testing.assert_allclose(large.bse * units, small.bse, rtol=0.25)


@pytest.mark.parametrize(
    "terms",
    [
        "avAlt(friendship) + effFrom(age) + effFrom(age):avAlt(friendship)",
        "maxAlt(friendship) + feedback:effFrom(group) + totInAlt(friendship)",
    ],
)
@pytest.mark.parametrize("shift", [-20, 5000])
def test_shifting_a_continuous_variable_changes_only_its_intercept(terms, shift):
    data = whole_panel("gaps40")
    formulas = [f"{BASIC} + simX(score)", f"score ~ feedback + intercept + {terms}"]
    plain = sc.SAOM(formulas, data).fit(seed=1)
    shifted = sc.SAOM(formulas, data.replace(score=sc.Continuous(data["score"].values + shift))).fit(seed=1)
    assert plain.converged, plain.failure
    assert shifted.converged, shifted.failure
    expected = plain.params
    expected["score: intercept"] -= shift * plain.params["score: feedback"]
    np.testing.assert_allclose(shifted.params, expected, rtol=1e-4, atol=1e-5)
    np.testing.assert_allclose(
        shifted.bse.drop("score: intercept"), plain.bse.drop("score: intercept"), rtol=1e-3
    )


def test_collinear_effects_are_named(data):
    fit = sc.SAOM(f"{BASIC} + egoX(age) + altX(age) + diffX(age)", data).fit(seed=1)
    assert_not_converged(fit, "collinear", "egoX(age)", "altX(age)", "diffX(age)")
    assert "recip" not in fit.failure


def test_a_statistic_at_its_bound_is_named():
    one_way = [np.where(wave * wave.T == 1, np.triu(wave), wave) for wave in waves()]
    assert_not_converged(
        sc.SAOM(BASIC, sc.Data(friendship=sc.Network(one_way))).fit(seed=1), "friendship: recip"
    )


def test_waves_that_differ_too_much_are_named():
    random = np.random.default_rng(1)
    first = random.random((20, 20)) < 0.4
    second = ~first & (random.random((20, 20)) < 0.67)
    fit = sc.SAOM("net ~ density", sc.Data(net=sc.Network([first, second]))).fit(seed=1)
    assert_not_converged(fit, "net: rate(1)")


def test_identical_waves_cannot_be_fitted_but_can_be_simulated():
    model = sc.SAOM(BASIC, sc.Data(friendship=sc.Network([waves()[0]] * 2)))
    with pytest.raises(ValueError, match=r"rate\(1\)' cannot be estimated.*no change"):
        model.fit()
    assert (
        model.simulate(dict(zip(model.labels, [3, -2, 1], strict=True)), runs=5).statistics.iloc[:, 0].min()
        > 0
    )


def test_variables_that_only_rise_are_restricted(data):
    rising = sc.Data(
        friendship=sc.Network(np.maximum.accumulate(waves())),
        mood=sc.Ordinal(np.maximum.accumulate(data["mood"].values, axis=1)),
    )
    model = sc.SAOM([BASIC, "mood ~ linear + quad"], rising)
    assert not {"friendship: density", "mood: linear"} & set(model.labels)
    fit = model.fit(seed=1)
    assert fit.converged, fit.failure
    assert "friendship is only added to in period 1" in str(fit.summary())
    assert "mood: linear cannot then be told from the rate" in str(fit.summary())
    end, start = fit.simulate(runs=1, keep_states=True).states.state(0, 0), model.start_state()
    assert (end.matrix >= start.matrix).all()
    assert (end.values["mood"] >= start.values["mood"]).all()
    assert "friendship: density" in model.replace(restrict=False).labels


def test_the_summary_keeps_names_as_text(data):
    name = "<script>`=1+1"
    model = sc.SAOM(f"{BASIC} + sameX({sc.quote(name)})", data.replace(**{name: data["group"]}))
    page = model.fit(seed=1).summary()._repr_html_()
    assert "<script>" not in page
    assert "&lt;script&gt;" in page
