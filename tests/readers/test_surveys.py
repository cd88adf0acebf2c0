"""A school survey as people keep it gives the same study as clean arrays."""

import numpy as np
import pytest

import saomcore as sc
from tests.uploads import survey_files, survey_study


def build(files, **options):
    tables = sc.read_tables([(name, text.encode()) for name, text in files.items()])
    return sc.build_data(tables, **options)


def codes(files, **options):
    (network,) = build(files, **options).networks.values()
    return network.codes.tolist()


@pytest.mark.parametrize("pattern", ["{:04d}", "P{:02d}"])
@pytest.mark.parametrize("shuffle", [1, 2])
def test_an_untidy_survey_equals_the_clean_study(pattern, shuffle):
    tables = sc.read_tables(survey_files(pattern, shuffle))
    with pytest.raises(ValueError, match=r"Alcohol \(pupils.csv\) holds -9, 99"):
        sc.build_data(tables)
    data, clean = sc.build_data([t.choose(missing=t.doubtful_codes) for t in tables]), survey_study()
    assert list(data) == ["network", "Sex_girl", "Alcohol", "Self_esteem"]
    assert [name.upper() for name in data.actors] == [pattern.format(at) for at in range(1, 26)]
    np.testing.assert_array_equal(data["network"].codes, clean["network"].codes)
    for name in list(data)[1:]:
        np.testing.assert_array_equal(data[name].values, clean[name].values)
    for words in ("outside the study", "Read as absent", "No answer", "self-tie", "was read as"):
        assert any(words in note for note in data.notes), words


HEAD = "id,friend1,friend2\n"


@pytest.mark.parametrize(
    ("rows", "last"),
    [
        ("1,2,\n2,1,3\n3,,", [0, 0, 0]),
        ("1,2,\n2,1,3\n3,n/a,", [-1, -1, 0]),
        ("1,2,\n2,1,3\n3,99,99", [-1, -1, 0]),
        ("1,2,\n2,1,3\n3,absent,", [-1, -1, 0]),
        ("1,2,NA\n2,1,3\n3,NA,NA", [0, 0, 0]),
        ("1,2,-9\n2,1,3\n3,-9,-9", [0, 0, 0]),
        ("1,2,0\n2,1,3\n3,-9,-9", [-1, -1, 0]),
        ("1,2,\n2,1,3\n3,57,", [0, 0, 0]),
        ("1,2,\n2,1,3\n3,-,", [0, 0, 0]),
        ("1,2,\n2,1,3\n3,1,1\n3,1,1", [1, 0, 0]),
    ],
)
def test_no_answer_differs_from_naming_nobody(rows, last):
    assert codes({"n.csv": HEAD + rows}) == [[[0, 1, 0], [1, 0, 1], last]]


def test_99_as_a_pupil_and_as_a_code():
    rows = "97,99,\n98,99,99\n99,97,98\n"
    assert codes({"n.csv": HEAD + rows}) == [[[0, 0, 1], [-1, 0, -1], [1, 1, 0]]]
    padded = "id,friend1,friend2,friend3\n1,2,99,99\n2,3,99,99\n3,1,99,99\n99,1,2,3\n"
    with pytest.raises(ValueError, match="99 is an actor's id, but also fills up rows"):
        build({"n.csv": padded})


def test_what_a_missing_row_means():
    everyone, without = HEAD + "a,b,\nb,a,c\nc,a,", HEAD + "a,b,\nb,a,"
    left = {"w1.csv": everyone, "w2.csv": without}
    assert codes(left)[1] == [[0, 1, 10], [1, 0, 10], [10, 10, 0]]
    assert codes(left, without_row="no_ties")[1] == [[0, 1, 0], [1, 0, 0], [0, 0, 0]]
    traces = [
        {"w3.csv": everyone},
        {"w2.csv": HEAD + "a,b,\nb,a,c"},
        {"p.csv": "id,mood1,mood2\na,1,2\nb,2,1\nc,1,1"},
        {"p.csv": "id,start,end\na,1,2\nb,1,2\nc,1,2"},
    ]
    for trace in traces:
        assert codes(left | trace)[1][2] == [-1, -1, 0]


def test_an_edge_list_with_a_wave_column():
    files = {
        "ties.csv": "Wave,Pupil,Friend\nT1,a,b\nT1, A,b\nT1,b,c\nT1,b,zed\nT2,B,a\nT2,a,a",
        "p.csv": "Name,Pupil ID,mood1,mood2\nCy,c,1,\nAnn,a,1,2\nBo,b,2,1",
    }
    assert codes(files) == [[[0, 1, 0], [0, 0, 1], [0, 0, 0]], [[0, 0, 0], [1, 0, 0], [0, 0, 0]]]
    assert "ties: Without ties or values, yet read as present: 'c' at wave 2." in build(files).notes
    assert build(files, without_row="unobserved").present().tolist() == [[1, 1], [1, 1], [1, 0]]


def test_one_sheet_a_wave_with_everything_on_it():
    head = "id,sex,mood,friend 1,friend 2\n"
    data = build({"w1.csv": head + "a,1,3,b,\nb,2,1,a,c\nc,2,2,,", "w2.csv": head + "c,2,3,b,\nb,2,2,c,"})
    assert data.present().tolist() == [[1, 0], [1, 1], [1, 1]]
    assert data.covariates["sex"].values.tolist() == [[1], [2], [2]]
    np.testing.assert_array_equal(data.ordinals["mood"].values, [[3, np.nan], [1, 2], [2, 3]])


def test_all_waves_in_one_row():
    text = "id,friend1_w1,friend2_w1,friend1_w2,friend2_w2\na,b,c,b,\nb,a,,-9,-9\nc,,,a,"
    assert codes({"s.csv": text}) == [[[0, 1, 1], [1, 0, 0], [0, 0, 0]], [[0, 1, 0], [-1, 0, -1], [1, 0, 0]]]


def test_matrices_that_hold_only_those_who_were_there():
    files = {"w1.csv": ",a,b,c\na,0,1,0\nb,1,0,1\nc,0,0,0", "w2.csv": ",d,B,a\nd,0,1,0\nB,0,0,1\na,1,0,0"}
    data = build(files | {"p.csv": "id,age\na,12\nb,13\nc,12"})
    assert data.present().tolist() == [[1, 1], [1, 1], [1, 0], [0, 1]]
    assert data["network"].codes[1].tolist() == [[0, 0, 10, 1], [1, 0, 10, 0], [10, 10, 0, 10], [0, 1, 10, 0]]
    np.testing.assert_array_equal(data["age"].values[:, 0], [12, 13, 12, np.nan])


def test_spellings_stay_apart_if_both_have_a_row():
    data = build({"n.csv": HEAD + "a,A,\nA,b,\nb,a,A"})
    assert data.actors == ("a", "A", "b") and "different actors" in data.notes[0]


def test_a_code_in_an_edge_list_is_no_actor():
    assert codes({"e.csv": "from,to\n1,2\n1,-9\n2,-9\n3,1"}) == [[[0, 1, 0], [-1, 0, -1], [1, 0, 0]]]


def test_a_school_year_is_no_wave():
    head = "id,Year,friend1\n"
    waves = {"w1.csv": head + "a,7,b\nb,8,a", "w2.csv": head + "a,8,b\nb,9,"}
    assert codes(waves) == [[[0, 1], [1, 0]], [[0, 1], [0, 0]]]


def test_ids_typed_two_ways_in_a_long_table():
    mood = sc.read_attributes(("p.csv", b"wave,id,mood\n1,007,1\n2,7,2\n1,8,3\n2,8,1"))["mood"]
    assert mood.loc["007"].tolist() == [1, 2] and len(mood) == 2


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"n.csv": HEAD + "a,b,\nb,a,\nc,a,\nd,a,\na,c,"}, "Line 6 gives 'a' a second row"),
        ({"n.csv": HEAD + "a,b,\nb,a,\nx,a,", "p.csv": "id,age\na,1\nb,2\nc,3"}, "'x' name others, but"),
        ({"n.csv": HEAD + "a,b/c,\nb,a,c\nc,a,"}, "several actors in one cell"),
        ({"n.csv": HEAD + "a,p2,\nb,p1,p3\nc,a,"}, "Most ties go to people who have no row"),
    ],
)
def test_what_cannot_be_settled_is_refused(files, message):
    with pytest.raises(ValueError, match=message):
        build(files)


@pytest.mark.parametrize(
    ("values", "doubtful"),
    [
        ([1, 2, 3, 4, 5, 9], [9]),
        ([0, 1, 99, -9], [-9, 99]),
        ([0, 2.5, 40, -1], [-1]),
        ([1.2, 2.7, 99], [99]),
        (["boy", "girl", "boy", 99], [99]),
        ([12, 13, 0, 14, 99], [0, 99]),
        ([151.5, 0, 188], [0]),
        ([0, 5, 10], []),
        ([0, 2, 3], []),
        ([0, 100], []),
        (range(1, 10), []),
        (range(-3, 4), []),
        ([20, 55, 85, 99], []),
        ([-1.5, -1, 0.3, 2], []),
    ],
)
def test_a_value_that_looks_like_a_code_must_be_declared(values, doubtful):
    file = ("p.csv", ("id,score\n" + "".join(f"p{at},{value}\n" for at, value in enumerate(values))).encode())
    assert sorted(sc.read_tables(file)[0].doubtful_codes) == doubtful
    assert sc.read_attributes(file, missing=doubtful)["score"][1].isna().sum() == len(doubtful)
    assert sc.read_attributes(file, valid=doubtful)["score"][1].notna().all()
    if doubtful:
        with pytest.raises(ValueError, match="missing or as valid"):
            sc.read_attributes(file)
