import contextlib
import copy
import dataclasses
import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import saomcore as sc
from saomcore.export import archive
from tests.export.same import assert_same, assert_same_data, assert_same_fit

FORMAT_1 = Path(__file__).with_name("format1.saomlab")


def every_option():
    nan = np.nan
    first = [[1, 1, nan, 0], [11, 0, 0, 10], [0, 1, 0, 1], [0, 0, 1, 0]]
    second = [[0, 0, 1, 0], [1, 0, nan, 10], [0, 1, 0, 0], [10, 10, 10, 0]]
    pairs = np.arange(32.0).reshape(2, 4, 4) / 3
    pairs[0, 1, 2] = nan
    return sc.Data(
        ties=sc.Network([first, second], actors=["Zoë", "=1+1", "7", "a"], balance_mean=0.3),
        mood=sc.Ordinal(
            [[1, 2], [nan, 2], [3, 2], [1, nan]], mean=2, limits=(0, 5), similarity_mean=0.6, imputed=4
        ),
        score=sc.Continuous(
            [[0.1, 0.2], [1 / 3, nan], [3, 2], [1, 1]],
            mean=1,
            range=9,
            similarity_mean=0.7,
            imputed=2.5,
            bounds=(0, np.inf),
        ),
        pay=sc.Covariate([5, nan, 1e-9, 8e12], centre=False, mean=3, range=2, similarity_mean=0.1, imputed=1),
        self=sc.Covariate([[1, 2], [2, 2], [3, 1], [0, 0]]),
        near=sc.DyadicCovariate(pairs, centre=False, mean=2),
        here=sc.Presence([[1, 2], [1, 1.2, 1.7, 2], [], [1, 1.5]], option=2),
    ).described(title="All", credit="Made up", simulated=True, true_params={"ties: density": -1 / 3})


def classes_with_gaps(actors, size=10):
    """Structural zeros between shuffled classes, some absent, some not answering, some both in turn."""
    rng = np.random.default_rng(actors)
    group, waves = rng.permutation(actors) // size, []
    for _ in range(2):
        wave = np.where(group[:, None] == group, rng.random((actors, actors)) < 3 / size, 10).astype(np.int8)
        silent, absent = rng.random((2, actors)) < 0.1
        wave[silent[:, None] & (wave != 10)] = sc.MISSING
        wave[absent] = wave[:, absent] = 10
        waves.append(wave)
    return sc.Data(ties=sc.Network(waves, missing=sc.MISSING))


@pytest.fixture(scope="module")
def saved(study, fit, failed):
    return sc.Project(
        study, {"first": fit.model}, {"good": fit, "bad": failed}, {"check": 2**63 - 1}
    ).to_bytes()


def members(content):
    with zipfile.ZipFile(io.BytesIO(content)) as source:
        return {name: source.read(name) for name in source.namelist()}


def packed(files, compression=zipfile.ZIP_STORED):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", compression) as target:
        for name, content in files.items():
            target.writestr(name, content)
    return stream.getvalue()


def contents_of(content):
    return json.loads(members(content)["project.json"])


def edited(content, path, value):
    files, contents = members(content), contents_of(content)
    place = contents
    for key in path[:-1]:
        place = place[key]
    place[path[-1]] = value
    return packed(files | {"project.json": json.dumps(contents)})


def test_every_option_of_every_variable_comes_back(tmp_path):
    data = every_option()
    assert data.notes
    studies = [
        data,
        data.with_fixed_constants(),
        data.select(waves=[1]),
        sc.Data(z=sc.Ordinal([[1, 2], [2, 1]])),
    ]
    for study in studies:
        sc.Project(study, title="Mine").save(tmp_path / "a.saomlab")
        project = sc.open_project(tmp_path / "a.saomlab")
        assert project.title == "Mine"
        assert_same_data(study, project.data)
    assert [path.name for path in tmp_path.iterdir()] == ["a.saomlab"]


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    st.integers(2, 7).flatmap(
        lambda n: arrays(np.int8, (2, n, n), elements=st.sampled_from([0, 1, -1, 10, 11]))
    )
)
def test_any_network_comes_back(codes):
    data = sc.Data(ties=sc.Network(codes, missing=sc.MISSING))
    assert_same_data(sc.open_project(sc.Project(data).to_bytes()).data, data)


@pytest.mark.parametrize("classes", [1, 2, 50])
def test_a_saved_network_grows_with_its_ties(classes):
    data = classes_with_gaps(1000, 1000 // classes)
    content = sc.Project(data).to_bytes()
    assert_same_data(sc.open_project(content).data, data)
    ties = np.count_nonzero(data["ties"].codes == 1)
    assert sum(map(len, members(content).values())) < 50 * ties


def test_a_band_of_open_cells_is_saved_as_a_list():
    """Every actor's open cells begin elsewhere, so a table by groups would be as large as the network."""
    distance = abs(np.subtract.outer(*[np.arange(1200)] * 2))
    data = sc.Data(ties=sc.Network([np.where(distance > 3, 10, distance == 1)]))
    content = sc.Project(data).to_bytes()
    assert_same_data(sc.open_project(content).data, data)
    assert sum(map(len, members(content).values())) < distance.size / 10


@pytest.mark.parametrize(("row", "value"), [(0, -1), (1, 40), (2, 257), (2, 5)])
def test_a_cell_that_cannot_be_is_refused(saved, row, value):
    files, path = members(saved), ["datasets", 0, "variables", 0, "waves", 0, "cells"]
    cells = np.load(io.BytesIO(files[contents_of(saved)["datasets"][0]["variables"][0]["waves"][0]["cells"]]))
    cells[row, 0] = value
    name = archive.Writer().array(cells, archive.WHOLE_NUMBERS)
    np.save(stream := io.BytesIO(), cells)
    with pytest.raises(ValueError, match=r"variable 'friendship'.*(does not exist|not a declared code)"):
        sc.open_project(edited(packed(files | {name: stream.getvalue()}), path, name))


def test_fits_come_back_with_the_data_that_they_were_made_on(saved, study, fit, failed):
    project = sc.open_project(saved)
    assert_same_data(project.data, study)
    assert list(project.fits) == ["good", "bad"] and project.seeds == {"check": 2**63 - 1}
    assert_same_fit(project.fits["good"], fit)
    assert_same_fit(project.fits["bad"], failed)
    assert project.fits["good"].model is project.models["first"]
    assert project.models["first"].data is project.data
    assert project.fits["bad"].model.data.n_waves == 2
    assert not project.fits["bad"].converged and project.fits["bad"].bse.isna().all()
    assert contents_of(project.to_bytes()) == contents_of(saved)


def test_other_kinds_of_fits_and_models(study, fit, odd_fit):
    fits = {
        "conditional": fit.model.fit(seed=2, conditional=True, start_params=fit.params, runs=1100),
        "three variables": sc.example_model("class").fit(seed=1),
        "nothing free": fit.model.fit(seed=1, fixed=fit.params),
        "no runs": dataclasses.replace(fit, runs=None, history=(), failure="It ran away."),
        "=odd": odd_fit,
    }
    model = sc.SAOM(
        "mood ~ linear", study.select(waves=[1]), periods=np.int64(4), restrict=False, sde_steps=7
    )
    project = sc.open_project(sc.Project(models={"one wave": model}, fits=fits).to_bytes())
    assert project.data is None
    assert_same(project.models["one wave"], model.replace(periods=4))
    for name, original in fits.items():
        assert_same_fit(project.fits[name], original)


def test_a_file_of_format_1_opens():
    project = sc.open_project(FORMAT_1)
    assert_same_data(project.models["every option"].data, every_option())
    codes = project.models["classes"].data["ties"].codes
    assert np.unique(codes, return_counts=True)[1].tolist() == [36, 368, 108, 1288]
    assert project.data.simulated and project.seeds == {"simulation": 7}
    assert project.fit_options == {"reciprocity": {"fixed": {"friendship: recip": 1.5}, "conditional": True}}
    verdicts = {name: fit.converged for name, fit in project.fits.items()}
    assert verdicts == {"reciprocity": True, "conditional": True, "collinear": False, "no runs": False}
    # These were stored, so they hold whatever becomes of the engine's random numbers.
    good = project.fits["reciprocity"]
    np.testing.assert_allclose(good.params, [3.681653, -1.376649, 1.69481], atol=1e-6)
    np.testing.assert_allclose(good.bse, [0.579173, 0.158805, 0.293599], atol=1e-6)
    np.testing.assert_allclose(project.fits["conditional"].params, [3.606699, -1.309399, 1.5], atol=1e-6)


def test_what_is_saved_today_is_still_format_1():
    """If this fails, raise PROJECT_FORMAT and keep reading the old file. Never write the file anew."""
    then, now = contents_of(FORMAT_1.read_bytes()), contents_of(sc.open_project(FORMAT_1).to_bytes())
    assert now | {"saved_by": then["saved_by"]} == then


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        (["format"], 2, "format 2.*Update"),
        (["format"], "1", "project.json.*whole number"),
        (["seeds", "check"], -1, "list of seeds"),
        (["models", "first"], 9, "model 'first'"),
        (["specifications", 0, "formulas"], ["friendship ~ __import__('os')"], "model 'first'.*formula"),
        (["specifications", 0, "options", "max_outdegree"], 1, "model 'first'.*most ties"),
        (["specifications", 0, "options", "sde_steps"], 0, "model 'first'.*sde_steps"),
        (
            ["specifications", 0, "formulas"],
            ["friendship ~ density + recip + simX(group)"],
            "fit 'good'.*changed",
        ),
        (["datasets", 0, "variables", 0, "kind"], "pickle", "variable 'friendship' of the dataset"),
        (["datasets", 0, "variables", 4, "options", "limits"], [0, 1], "variable 'mood'.*outside"),
        (["datasets", 0, "variables", 1, "values"], "../../x.npy", "variable 'age'.*missing"),
        (["datasets", 0, "variables", 1, "options", "mean"], 3, "fit 'good'.*changed"),
        (["datasets", 0, "variables", 0, "n_actors"], 10**6, "variable 'friendship'.*limit"),
        (["datasets", 0, "variables", 0, "n_actors"], 39, "variable 'friendship'.*shape"),
        (["datasets", 0, "actors"], ["a", "b"], "variable 'friendship'.*2 actor ids"),
        (["fits", "bad", "failure"], None, "fit 'bad'.*changed"),
        (["fits", "good", "fixed"], {"friendship: recip": 1}, "fit 'good'.*changed"),
    ],
)
def test_an_edit_is_named(saved, path, value, message):
    with pytest.raises(ValueError, match=message):
        sc.open_project(edited(saved, path, value))


def test_convergence_is_judged_again_from_the_runs(fit, failed):
    shifted = dataclasses.replace(fit.runs, period_statistics=fit.runs.period_statistics + 5)
    for claim in [{"runs": shifted}, {"runs": None}, {"least_runs": 10**5}]:
        fits = {
            "claim": dataclasses.replace(fit, **claim),
            "no failure": dataclasses.replace(failed, failure=None),
        }
        for opened in sc.open_project(sc.Project(fits=fits).to_bytes()).fits.values():
            assert "saved as converged" in opened.failure and opened.bse.isna().all()


@pytest.mark.parametrize("array", [np.full(5, 9.0), np.array([print], dtype=object), np.zeros(5, np.float32)])
def test_a_replaced_array_is_refused(saved, array):
    np.save(stream := io.BytesIO(), array, allow_pickle=True)
    files = members(saved) | {contents_of(saved)["fits"]["good"]["theta"]: stream.getvalue()}
    with pytest.raises(ValueError, match="fit 'good' is unusable"):
        sc.open_project(packed(files))


def paths(node, path=()):
    children = (
        node.items() if isinstance(node, dict) else enumerate(node[:7]) if isinstance(node, list) else ()
    )
    for key, child in children:
        yield (*path, key)
        yield from paths(child, (*path, key))


def test_no_edit_gives_anything_but_a_project_or_a_message():
    data = every_option()
    content = sc.Project(
        data, {"m": sc.SAOM(["ties ~ density + X(near) + simX(pay)", "mood ~ linear"], data)}
    ).to_bytes()
    junk = [None, True, -1, 10**30, 1e308, float("nan"), "x", [], [[]], [1, 2], {}]
    rng, opened = np.random.default_rng(1), 0
    for path in paths(contents_of(content)):
        for choice in rng.choice(len(junk), 3, replace=False):
            with contextlib.suppress(ValueError), np.errstate(all="ignore"):
                for model in sc.open_project(
                    edited(content, path, copy.deepcopy(junk[choice]))
                ).models.values():
                    model.simulate(model.start_params, runs=2, seed=1)
                opened += 1
    assert opened


def test_damaged_bytes_are_refused_or_harmless(fit):
    content, rng = sc.Project(fits={"fit": fit}).to_bytes(), np.random.default_rng(1)
    places = [*rng.integers(len(content), size=40), *range(len(content) - 400, len(content), 7)]
    for place in places:
        with pytest.raises(ValueError, match="cannot be opened"):
            sc.open_project(content[:place])
        damaged = bytearray(content)
        damaged[place] ^= 0x55
        with contextlib.suppress(ValueError):
            assert sc.open_project(damaged).fits["fit"].bse.equals(fit.bse)


def test_what_is_no_project(tmp_path, saved):
    for source, message in [
        (b"a,b\n1,2\n", "not a zip"),
        (packed({"a.csv": "1"}), "not a saved project"),
        (packed({"project.json": "[" * 100_000}), "project.json is unusable"),
        (packed(members(saved), zipfile.ZIP_BZIP2), "not packed as a project"),
        (tmp_path / "none.saomlab", "no file"),
        (3, "path or its bytes"),
    ]:
        with pytest.raises(ValueError, match=message):
            sc.open_project(source)


def test_what_is_too_large_neither_opens_nor_replaces_a_file(saved, tmp_path, monkeypatch):
    project, path = sc.open_project(saved), tmp_path / "mine.saomlab"
    path.write_bytes(b"earlier")
    monkeypatch.setattr(archive, "MAX_PROJECT_BYTES", 100_000)
    with pytest.raises(ValueError, match="limit"):
        sc.open_project(saved)
    with pytest.raises(ValueError, match="limit"):
        project.save(path)
    assert path.read_bytes() == b"earlier"


def test_the_wrong_things_are_not_saved(fit):
    with pytest.raises(ValueError, match=r"`models`.*SAOM"):
        sc.Project(models={"a": fit}).to_bytes()
    with pytest.raises(ValueError, match="`seed`"):
        sc.Project(seeds={"a": -1}).to_bytes()
