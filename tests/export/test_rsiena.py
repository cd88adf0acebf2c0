"""The R export. Where R has RSiena, its targets for the exported model must equal ours."""

import shutil
import subprocess
from functools import cache

import numpy as np
import pandas as pd
import pytest

import saomcore as sc

TARGETS = """
effects$initialValue[effects$basicRate & !effects$fix] <- 0.05
short <- sienaAlgorithmCreate(projname = NULL, nsub = 0, n3 = 2, simOnly = TRUE, cond = FALSE, seed = 1)
runs <- siena07(short, data = data, effects = effects, batch = TRUE, silent = TRUE)
targets <- data.frame(label = runs$requestedEffects$label, target = runs$targets)
write.csv(targets, "out.csv", row.names = FALSE)
"""
BASICS = {"friendship": "density", "mood": "linear", "score": "feedback + intercept"}


@cache
def has_rsiena():
    check = ["Rscript", "-e", "quit(status = !nzchar(system.file(package = 'RSiena')))"]
    return bool(shutil.which("Rscript")) and subprocess.run(check, capture_output=True).returncode == 0


@pytest.fixture
def run(tmp_path):
    if not has_rsiena():
        pytest.skip("R with RSiena is not installed")

    def result(script, file="out.csv"):
        path = script.unpack(tmp_path)
        done = subprocess.run(["Rscript", path.name], cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return pd.read_csv(tmp_path / file, index_col=0)

    return result


def assert_same_targets(run, model):
    theirs = run(sc.r_model_script(model).then(TARGETS))["target"].drop("none", errors="ignore")
    data = model.data
    centred = {
        equation.variable: data[equation.variable].with_values(
            data[equation.variable].values - data.constants[equation.variable].mean
        )
        for equation in model.equations
        if equation.kind == "continuous"
    }
    ours = model.replace(data=data.replace(**centred)).targets
    pd.testing.assert_series_equal(
        theirs[ours.index], ours, check_names=False, check_dtype=False, atol=1e-6, rtol=0
    )
    assert len(theirs) == len(ours)


def with_term(data, variable, text):
    formulas = BASICS | {variable: text}
    return sc.SAOM([f"{name} ~ {terms}" for name, terms in formulas.items()], data)


def test_every_term_that_rsiena_has(run, study):
    data = study.replace(group=None, score=sc.Continuous(study["score"].values + 5))
    formulas = []
    for variable in BASICS:
        texts = [term.text for term in sc.available_terms(data, variable)]
        kept = [text for text in texts if not sc.rsiena_lacks(with_term(data, variable, text))]
        assert len(kept) > len(texts) / 2
        formulas.append(f"{variable} ~ {' + '.join(kept)}")
    assert_same_targets(run, sc.SAOM(formulas, data))


def test_interactions_turnover_periods_and_internal_parameters(run, study):
    formulas = [
        "score ~ feedback + intercept + avAlt(friendship):effFrom(age) + indeg(friendship):period(2)",
        "mood ~ linear + endow(linear) + creation(effFrom(age)) + linear:period(2) + RateX(money):period(1)"
        " + effFrom(age):avSim(friendship)",
        "friendship ~ density + endow(recip) + creation(transTrip:egoX(age)) + density:period(2)"
        " + endow(inPop) + endow(inInAss) + endow(outInAss) + RateX(age):period(2) + outPop(p=0)"
        " + inActSqrt(p=-1) + outTrunc(p=3) + gwespFF(p=40):recip:period(2) + outPopSqrt",
    ]
    assert_same_targets(run, sc.SAOM(formulas, study.replace(group=None)))


def test_given_constants_and_behaviours_without_a_formula(run, study):
    distance = study["distance"].values[0]
    gaps = np.where(np.eye(40, k=3), np.nan, distance)
    data = study.replace(
        friendship=sc.Network(study["friendship"].codes, missing=sc.MISSING, balance_mean=0.3),
        age=sc.Covariate(study["age"].values, mean=3, range=20, similarity_mean=0.4),
        money=sc.Covariate(study["money"].values, centre=False, imputed=7),
        distance=sc.DyadicCovariate([gaps, 2 * distance], mean=0.2),
        near=sc.DyadicCovariate(gaps),
        mood=sc.Ordinal(study["mood"].values, similarity_mean=0.5, imputed=2),
    )
    formulas = [
        "friendship ~ density + balance + egoX(age) + simX(age) + altX(money) + RateX(money)"
        " + X(distance) + X(near) + simX(mood) + simX(score) + altX(score)",
        "mood ~ linear + avSim(friendship) + effFrom(score) + RateX(score) + effFrom(money)",
    ]
    assert_same_targets(run, sc.SAOM(formulas, data))


def test_two_waves_with_wiener_and_a_network_without_a_formula(run, study):
    formula = "score ~ wiener + feedback + intercept + avAlt(friendship) + effFrom(mood) + effFrom(money)"
    assert_same_targets(run, sc.SAOM(formula, study.select(waves=[1, 2])))


@pytest.mark.parametrize("option", [1, 2, 3])
def test_joining_and_leaving(run, study, option):
    spells = [[1.4, 3], [1, 2.5], [2, 3], [1, 2], [1, 1.3, 2.6, 3], [2.2, 3]]
    presence = sc.Presence(spells + [[1, 3]] * 34, option=option)
    codes, mood = study["friendship"].codes.copy(), study["mood"].values.copy()
    for wave in range(3):
        away = ~presence.at(wave + 1)
        codes[wave, away], codes[wave, :, away], mood[away, wave] = sc.MISSING, sc.MISSING, np.nan
    data = sc.Data(friendship=sc.Network(codes, missing=sc.MISSING), mood=sc.Ordinal(mood), presence=presence)
    formulas = [
        "friendship ~ density + recip + balance + inPop + outRate + simX(mood)",
        "mood ~ linear + avAlt(friendship)",
    ]
    assert_same_targets(run, sc.SAOM(formulas, data))


def test_a_script_runs_to_our_estimates_whatever_the_names(run, odd_fit):
    small = odd_fit.model.data.select(actors=odd_fit.model.data.actors[:25], waves=[1, 2])
    ours = odd_fit.model.replace(data=small, max_outdegree=12).fit(seed=1, fixed=odd_fit.fixed)
    script = sc.r_script(ours)
    assert script.text.isascii() and all(name.isascii() and "/" not in name for name in script.files)
    table = run(script, "rsiena-results.csv")
    assert table["converged"].all() and len(table) == len(ours.params)
    assert table.index[0] == "'=1+1: rate(1)"
    margin = 0.3 * ours.bse.fillna(1e-9).to_numpy()
    assert (np.abs(table["estimate"].to_numpy() - ours.params.to_numpy()) < margin).all(), table
    np.testing.assert_allclose(table["se"], ours.bse, rtol=0.4)


def test_the_intercept_is_translated(run, study):
    data = study.replace(score=sc.Continuous(study["score"].values + 5))
    ours = sc.SAOM("score ~ feedback + intercept", data).fit(seed=1, fixed={"score: scale(1)": 0.5})
    table = run(sc.r_script(ours), "rsiena-results.csv")
    assert table["converged"].all()
    assert ((table["estimate"] - ours.params).abs() < 0.3 * ours.bse.fillna(1e-9)).all(), table


@pytest.mark.parametrize(
    ("variable", "text", "message"),
    [
        ("mood", "effFrom(score)", "ordinal variable cannot depend on a continuous"),
        ("friendship", "RateX(score)", "rate cannot depend on a continuous"),
        ("score", "isolate(friendship)", "no isolate for a continuous"),
        ("score", "feedback:effFrom(age)", "feedback cannot be part"),
        ("friendship", "outRate:period(2)", "differ by period"),
        ("friendship", "egoX(age):altX(age):recip:period(2)", "at most three"),
        ("friendship", "outTrunc(p=2) + outTrunc(p=4)", "one value of p"),
    ],
)
def test_a_term_that_rsiena_lacks_is_named(study, variable, text, message):
    with pytest.raises(ValueError, match=message) as error:
        sc.r_script(with_term(study, variable, text))
    assert text.split()[-1] in str(error.value)


def test_a_reason_is_given_once_for_all_its_terms(study):
    formulas = ["mood ~ linear + effFrom(score) + effFrom(score):avAlt(friendship)", "score ~ feedback"]
    (reason,) = sc.rsiena_lacks(sc.SAOM(formulas, study))
    assert reason.startswith("mood: effFrom(score), mood: effFrom(score):avAlt(friendship): in RSiena")


def test_options_that_rsiena_lacks(study):
    def lacks(formulas, data, **options):
        return " ".join(sc.rsiena_lacks(sc.SAOM(formulas, data), **options))

    ties, values = study["friendship"].codes == 1, study["score"].values
    assert not lacks("score ~ feedback", study)
    assert "conditional" in lacks(["friendship ~ density", "score ~ feedback"], study, conditional=True)
    assert "conditional" in lacks(
        "friendship ~ density", study.replace(p=sc.Presence([[1, 3]] * 40)), conditional=True
    )
    assert "bounds" in lacks("y ~ feedback", sc.Data(y=sc.Continuous(values, bounds=(-50, np.inf))))
    assert "needs a network" in lacks("y ~ feedback", sc.Data(y=sc.Continuous(values)))
    assert "has 2" in lacks(["score ~ feedback", "y ~ feedback"], study.replace(y=study["score"]))
    assert "two waves" in lacks("friendship ~ density", study.select(waves=[1]))
    assert "undirected" in lacks("x ~ density", sc.Data(x=sc.Network(ties | ties.transpose(0, 2, 1))))


def test_what_will_differ_is_said(study, fit, failed):
    assert sc.r_script(fit).notes == ()
    assert "saomlab_estimate" in sc.r_script(fit).text and "saomlab_estimate" not in sc.r_script(failed).text
    data = study.replace(mood=sc.Ordinal(study["mood"].values, mean=1.25, limits=(-3, 9)))
    script = sc.r_script(sc.SAOM("mood ~ linear + totSim(friendship) + creation(quad)", data))
    for note, words in zip(script.notes, ("1.25", "-3 to 9", "totSim", "creation statistic"), strict=True):
        assert words in note
    assert "Where RSiena will differ" in script.text
