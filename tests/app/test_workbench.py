import io
import time
import zipfile
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import saomcore as sc
from saomlab.plots.diagram import diagram
from saomlab.visitor import Visitor
from saomlab.workbench import address, page
from saomlab.workbench.desk import Desk
from saomlab.workbench.form import Form
from saomlab.workbench.keeping import Key, Locker
from saomlab.workbench.reading import VIEWS
from saomlab.workbench.transfer import Download
from tests.uploads import class_files, survey_files, survey_study


class User:
    """Works the page by the names of its controls."""

    def __init__(self, query="data=class&model=model1"):
        self.visitor = Visitor()
        self.visitor.follow(f"page=estimate&{query}")
        self.page = page.Workbench(self.visitor)

    @property
    def desk(self):
        return self.page.bench.desk

    def go(self, step, view=None):
        self.page.bench.go(step)
        if view:
            self.page.steps[step].tabs.value = view
        return self

    def _parts(self):
        return self.page.steps[self.page.bench.step].layout.select(lambda part: hasattr(part, "html"))

    def use(self, name, value=""):
        next(part for part in self._parts() if isinstance(part, Form) and name in part._actions).use(
            name, value
        )
        return self

    def sees(self, words):
        return any(words in part.html for part in self._parts())

    def upload(self, files):
        self.go("data").page.steps["data"].receive(tuple(files))
        return self

    def fit(self, formulas=None):
        if formulas:
            self.go("specify").use("Formulas", formulas)
        return self.go("estimate").use("Estimate").desk.fit


@pytest.fixture
def files(tmp_path):
    return [(path.name, path.read_bytes()) for path in class_files(tmp_path)]


@pytest.fixture
def own(files):
    return User().upload(files).use("Code 9 in friends", "missing").use("Use these data")


@pytest.fixture
def downloads(monkeypatch):
    sent = {}
    monkeypatch.setattr(Download, "_send_msg", lambda _, file: sent.update({file["name"]: file["content"]}))
    return sent


@pytest.mark.parametrize("effect", sc.CATALOGUE, ids=lambda effect: f"{effect.applies_to}-{effect.name}")
def test_a_diagram_has_an_arrow_for_each_tie(effect):
    for at, pattern in enumerate(effect.patterns):
        ties = [part for part in pattern.split() if part[0] != "*"]
        own_tie = effect.applies_to == "network" and effect.family != "rate"
        assert len(ElementTree.fromstring(diagram(effect, pattern=at)).findall("g")) == len(ties) + own_tie


def test_uploaded_files_are_matched_by_id_with_their_codes(own):
    data, original = own.desk.data, sc.load_example("class")
    np.testing.assert_array_equal(data["alcohol"].values, original["alcohol"].values)
    np.testing.assert_array_equal(data["friends"].codes[:2], original["friendship"].codes[:2])
    assert (data["friends"].codes[2, 3] == sc.MISSING).sum() == 24
    assert own.visitor.query == "page=estimate"


def test_choices_outlast_more_files_and_a_file_that_cannot_be_read(files):
    user = User().upload(files[:3]).use("Use these data")
    assert user.sees("what these mean: 9 in friends.")
    assert user.desk.chosen == "class"
    user.use("Code 9 in friends", "missing").upload([files[3], ("notes.sav", b"x")])
    assert user.sees("cannot be read here")
    user.use("Leave out notes").use("Use these data")
    assert list(user.desk.data) == ["friends", "sex", "alcohol"]


def test_an_untidy_survey_gives_the_estimates_of_the_clean_one():
    user = User().upload(survey_files()).use("Use these data")
    assert user.sees("what these mean: -9, 99 in Alcohol; -9, 99 in Self_esteem.")
    user.use("Read them all as missing").use("Use these data")
    assert user.sees("Jaccard") and user.sees("outside the study")
    fit = user.go("specify").use("Model", "joint Alcohol").fit()
    assert fit.params.equals(sc.SAOM(fit.model.formulas, survey_study()).fit(seed=1).params)


def test_a_doubtful_value_can_be_real_and_other_codes_can_be_typed(files):
    ages = "id,age\np1,99\np2,0\n" + "".join(f"p{at},{12 + at % 2}\n" for at in range(3, 26))
    user = User().upload([*files[:2], ("ages.csv", ages.encode())]).use("Codes for missing in age", "0")
    user.use("Code 99 in age", "valid").use("Use these data")
    np.testing.assert_array_equal(user.desk.data["age"].values[:2, 0], [99, np.nan])


def test_misspelt_names_are_settled_on_the_page():
    rows = "id,friend1,friend2\nJohn,Mary,Petre\nMary,Jonh,Joan\nPeter,Mary,John"
    user = User().upload([("w1.csv", rows.encode()), ("w2.csv", rows.encode())]).use("Use these data")
    assert user.sees("Names that may be misspelt") and user.desk.chosen == "class"
    user.use("“Joan” is", "Joan").use("Correct the rest to the likeliest name").use("Use these data")
    (network,) = user.desk.data.networks.values()
    assert network.codes[0].tolist() == [[0, 1, 1], [1, 0, 0], [1, 1, 0]]


def test_reset_returns_to_the_last_preset_and_keeps_the_fits():
    user = User("data=class&model=model2&seed=5").go("specify").use("Model", "model1")
    fit = user.fit("friendship ~ density + recip + transTrip")
    user.go("specify").use("Formulas", "friendship ~ density + cycle3").use("Formulas", "friendship ~ typo")
    assert user.sees("friendship ~ typo")
    user.use("Reset")
    assert user.visitor.query == "page=estimate&data=class&model=model1&seed=1"
    assert user.desk.fit is fit and not user.sees("typo")


def test_reset_after_returning_to_a_fit():
    user = User()
    fit = user.fit("friendship ~ density + recip + transTrip")
    desk = user.use("Model", "model2").desk
    assert desk.returning_to(fit).resetting().preset == "model2"


def test_reset_without_a_preset_keeps_the_questionnaires_limit(own):
    desk = own.desk
    typed = replace(desk.specification, formulas=("friends ~ density + cycle3",), max_outdegree=20)
    reset = desk.adding(desk.data, typed).resetting()
    assert (reset.preset, reset.specification.max_outdegree) == ("basic", 20)


def test_a_questionnaires_limit_is_offered_and_presence_rules_out_conditioning():
    waves = [
        ("w1.csv", b"id,friend1,friend2\na,b,c\nb,a,\nc,,"),
        ("w2.csv", b"id,friend1,friend2\na,b,\nb,a,c\nc,,"),
    ]
    user = User().upload([*waves, ("p.csv", b"id,start,end\na,1,2\nb,1,2\nc,1,2")]).use("Use these data")
    assert user.go("specify").use("Allow at most 2").desk.specification.max_outdegree == 2
    assert user.use("Model", "structure").desk.specification.max_outdegree == 2
    assert not user.sees("Condition on the observed")


def test_a_wrong_guess_can_be_overruled(files):
    user = User().upload([*files[:2], ("age.txt", b"13,5\n12,1\n" * 12 + b"14,2\n")])
    user.use("Decimal sign of table 3, age.txt", "comma").use("Use these data")
    assert user.desk.data["age"].values[:2].tolist() == [[13.5], [12.1]]


def test_a_classic_set_is_fetched_only_on_request(monkeypatch):
    def offline(name):
        raise ValueError(f"{name} could not be fetched")

    monkeypatch.setattr(sc, "load_classic", offline)
    user = User().go("data").use("Classic data set", "knecht")
    assert not user.sees("could not be fetched")
    assert user.use("Fetch from the Siena site").sees("knecht could not be fetched")
    assert user.desk.chosen == "class"


def test_selecting_transforming_and_undoing(own):
    before = own.desk.data
    own.go("data", "prepare").use("Actors", "value").use("Value to compare with", "1").use("Wave 3", "")
    own.use("Select")
    assert (own.desk.data.n_actors, own.desk.data.n_waves) == (before["sex"].values.sum(), 2)
    own.use("Undo").use("Variable to transform", "alcohol").use("New name", "sex").use("Apply")
    assert own.sees("There is a variable called “sex” already")
    assert own.desk.data is before
    own.use("New name", "logged").use("Apply")
    np.testing.assert_allclose(own.desk.data["logged"].values, np.log1p(before["alcohol"].values))
    own.use("Variable to transform", "alcohol").use("Transform", "points").use("Cut points", "2, 3").use(
        "Apply"
    )
    assert np.unique(own.desk.data["alcohol"].values).tolist() == [1, 2, 3]
    own.use("Variable to transform", "alcohol").use("Transform", "dummies").use("Apply")
    assert {"alcohol_2", "alcohol_3"} < set(own.desk.data)


def test_a_changed_example_is_a_copy_without_true_values():
    user = User().go("data", "prepare").use("Apply")
    assert user.desk.data.simulated
    assert user.desk.data.true_params is None
    assert user.desk.studies["class"].data is sc.load_example("class")


def test_the_picker_and_the_formulas_stay_in_step():
    user = User().go("specify").use("gwespFF").use("p of friendship: gwespFF", "40").use("recip")
    user.use("Effects on alcohol").use("avAlt(friendship)")
    user.use("Combined with", "avAlt(friendship):effFrom(esteem)")
    assert user.desk.specification.formulas == (
        "friendship ~ density + gwespFF(p=40)",
        "alcohol ~ linear + quad + avAlt(friendship) + avAlt(friendship):effFrom(esteem)",
    )
    assert not user.sees("avAlt(friendship):linear")
    user.use("Formulas", "alcohol ~ linear +\n  avSim(friendship)")
    assert user.sees('data-name="avSim(friendship)" aria-pressed="true"')


@pytest.mark.parametrize(
    ("control", "typed", "words"),
    [
        ("Formulas", "friendship ~ density + sameX(sx)", "Nearest: &#x27;sex&#x27;"),
        ("Formulas", "friendship ~ density + avAlt(friendship)", "is an effect on ordinal"),
        ("Formulas", "friendship ~ transTies:balance", "has no meaning"),
        ("Formulas", "", "at least one formula"),
        ("Value of friendship: recip", "1,5", "is not a number"),
        ("Value of friendship: recip", "nan", "finite number"),
        ("Seed", "-1", "whole number"),
    ],
)
def test_a_mistake_shows_beside_its_control_and_stays_typed(control, typed, words):
    user = User().go("specify").use("Fix friendship: recip", "on")
    before = user.desk
    user.use(control, typed).use("Estimate this model")
    assert user.sees(words)
    assert user.sees(f">{typed}</textarea>" if control == "Formulas" else f'value="{typed}"')
    assert user.desk is before


@pytest.mark.parametrize("steps", [["Effects on esteem", "feedback"], ["Fix friendship: rate(1)"]])
def test_a_presets_conditioning_gives_way_to_what_rules_it_out(steps):
    user = User().go("specify")
    assert user.desk.specification.conditional
    for name in steps:
        user.use(name, "on")
    assert not user.fit().conditional


def test_data_that_cannot_be_fitted_say_why(files):
    user = User().go("specify").use("Most ties an actor could name", "2")
    assert user.fit() is None
    assert user.sees("the most ties an actor could name is set to 2") and not user.sees("max_outdegree")
    for waves, words in [(["a1.csv"], "one wave"), (["a1.csv", "a2.csv"], "shows no change")]:
        user = User().upload((name, files[0][1]) for name in waves).use("Use these data")
        assert user.sees("cannot be fitted as they are")
        assert user.fit() is None
        assert user.sees(words)


def test_a_fit_that_has_not_converged_is_not_read_as_one():
    user = User()
    assert not user.fit("friendship ~ density + sameX(sex) + simX(sex)").converged
    for step in ("estimate", "read"):
        user.go(step)
        assert user.sees("Not converged.")
        assert user.sees("collinear")
        assert not any(map(user.sees, ("Standard error", "Goodness of fit", "Ask what if")))


def test_a_small_change_starts_from_the_last_fit_and_the_same_model_repeats():
    user = User()
    first = user.fit()
    second = user.go("specify").use("transTrip").fit()
    assert second.start_params == first.params.to_dict()
    assert user.fit().params.equals(second.params)
    assert list(user.desk.fits) == ["Fit 1", "Fit 2"]
    assert User(user.visitor.query.removeprefix("page=estimate&")).fit().params.equals(second.params)


def test_every_view_export_and_destination(downloads):
    user = User("data=class&model=true").go("specify").use("cycle3").use("Fix friendship: cycle3", "on")
    fit = user.fit()
    user.go("read")
    shown = ["True value", "Other things being equal", "Triad census", "Let it differ", "Selection on sex"]
    shown += ["Explained variance", "Degree of certainty", "Score test of the fixed", "Exploratory", "(SE)"]
    for view, words in zip(VIEWS, shown, strict=True):
        assert user.use(view.title).sees(words), view.title
    assert user.use("Tests").use("Hypotheses", "recipp = 1").sees('role="alert"')
    assert user.use("Hypotheses", "recip = 1").sees(f"{sc.wald_test(fit, 'recip = 1').statistic:.2f}")

    received = []
    user.visitor.on_receive("whatif", received.append)
    user.use("Ask what if")
    assert received == [fit]

    user.go("keep")
    for name in (
        "Table as CSV",
        "Table as LaTeX",
        "Table as Markdown",
        "HTML report",
        "Python script",
        "R script",
    ):
        user.use(name)
    table = pd.read_csv(io.BytesIO(downloads["estimates.csv"]))
    assert table["estimate"].tolist() == pytest.approx(fit.params.tolist())
    assert b"tabular" in downloads["estimates.tex"]
    assert b"reciprocity" in downloads["estimates.md"]
    assert b"Time test" in downloads["report.html"]
    assert "fit.R" in zipfile.ZipFile(io.BytesIO(downloads["rsiena-script.zip"])).namelist()
    script = {}
    exec(downloads["fit.py"], script)
    assert script["fit"].params.equals(fit.params)

    user.go("read").use("Change over time").use("Let it differ: friendship: recip")
    assert "friendship: recip:period(2)" in user.desk.fit.params
    assert user.desk.fit.fixed == fit.fixed


def test_a_project_reopens_whole_beside_what_is_there(own, downloads):
    own.go("specify").use("Fix friends: recip", "on").use("Value of friends: recip", "1.5").use("Seed", "7")
    fit = own.fit()
    own.go("read").use("Name of the fit", "Mine").go("keep").use("Save the project")
    other = User()
    other.fit()
    other.upload([("cut.saomlab", downloads["project.saomlab"][:-100])])
    assert other.sees('role="alert"')
    other.upload(downloads.items())
    assert list(other.desk.fits) == ["Fit 1", "Mine"]
    assert (other.desk.specification, other.desk.seed) == (own.desk.specification, 7)
    assert other.desk.fit.table().equals(fit.table())
    assert other.go("estimate").sees("Kept as “Mine”")


@pytest.mark.parametrize("label", ["friendship: recip", "friendship: rate(1)"])
def test_a_project_keeps_the_settings_of_a_model_that_was_never_estimated(label, downloads):
    user, other = User().go("specify").use(f"Fix {label}", "on").use(f"Value of {label}", "1.5"), User()
    user.go("keep").use("Save the project")
    other.upload(downloads.items())
    assert other.desk.specification == user.desk.specification
    assert other.desk.specification.fixed == {label: 1.5}


def test_the_address_reproduces_a_model():
    user = User().go("specify").use("sameX(sex)").use("Fix friendship: recip", "on").use("Seed", "5")
    user.use("Most ties an actor could name", "8")
    again = User(user.visitor.query).desk
    assert (again.chosen, again.specification, again.seed) == ("class", user.desk.specification, 5)


@pytest.mark.parametrize(
    "part",
    [
        {"data": "own1"},
        {"model": "best"},
        {"formulas": "friendship ~ __import__('os')"},
        {"fixed": "[" * 5000},
        {"fixed": '{"friendship: recip": [1]}'},
        {"fixed": '{"friendship: cycle3": 1}'},
        {"max_outdegree": "²"},
        {"conditional": "maybe"},
    ],
)
def test_an_unusable_part_of_an_address_is_named_and_the_rest_is_used(part):
    desk, (fault,) = address.read(Desk.opening(), {**part, "seed": "3"})
    assert f"“{next(iter(part))}”" in fault
    assert (desk.seed, desk.preset) == (3, "model2")


def test_work_returns_to_its_own_tab_and_browser_only(own, monkeypatch):
    monkeypatch.setattr(page, "LOCKER", Locker())
    own.page.recognise(Key("mine", "first"))
    fit = own.fit()

    def arriving(*key):
        user = User("")
        user.page.recognise(Key(*key))
        return user

    assert not arriving("theirs", "first").desk.fits
    second = arriving("mine", "second")
    assert second.desk.fit is fit
    second.go("read").use("Remove this fit")
    assert arriving("mine", "first").desk.fit is fit
    second.go("keep").use("Forget my data and fits now")
    assert list(arriving("mine", "first").desk.studies) == ["school"]


def test_kept_work_expires_unvisited_and_is_capped():
    desk = Desk.opening()
    brief = Locker(seconds=0.05)
    brief.put(Key("a", "a"), desk)
    deadline = time.monotonic() + 30
    while len(brief) and time.monotonic() < deadline:
        time.sleep(0.01)
    assert not len(brief)

    small = Locker(most_bytes=2_500_000)
    for name in "abc":
        small.put(Key(name, name), replace(desk, upload=replace(desk.upload, files=((name, bytes(10**6)),))))
    assert [small.get(Key(name, name)) is not None for name in "abc"] == [False, True, True]
