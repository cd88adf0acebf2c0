import gzip
import io
import zipfile

import numpy as np
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import saomcore as sc
from saomcore.readers import sources

RING = b"0,1,0\n0,0,1\n1,0,0\n"
WAVES = [("net1.csv", RING), ("net2.csv", RING)]


def test_a_table_shows_how_it_was_read():
    (table,) = sc.read_tables(
        ("net.csv", "Titel\n;Zoë;Bo;Cy\nZoë;9;2;0\nBo;1;9;\nCy;0;9;9\n".encode("cp1252"))
    )
    assert table.how == "Text, CP1252, separated by semicolons; with a header; with actor ids"
    assert (table.layout, table.role, table.actors) == ("matrix", "network", ("Zoë", "Bo", "Cy"))
    assert table.found_codes == {0: 2, 1: 1, 2: 1, 9: 1, "NA": 1}
    assert table.preview.loc["Zoë", "Bo"] == "2"
    assert "Line 1 was skipped" in table.notes[0]
    with pytest.raises(ValueError, match=r"(?s)net\.csv.*Wave 1, row 1, column 2.*holds 2.*tie=\(1, 2\)"):
        sc.build_data([table])
    data = sc.build_data([table.choose(variable="friends", tie=(1, 2), absent=9)])
    assert data["friends"].codes.tolist() == [[[0, 1, 0], [1, 0, sc.MISSING], [0, 10, 0]]]


def test_codes_may_be_words_and_differ_by_wave():
    first, second = sc.read_tables([("w1.csv", b"0,x,0\n0,0,x\nx,0,0"), ("w2.csv", b"0,2,1\n1,0,2\n2,1,0")])
    data = sc.build_data([second.choose(tie=2, no_tie=(0, 1)), first.choose(tie="x")])
    np.testing.assert_array_equal(data["network"].codes, sc.read_network(WAVES).codes)


def test_missing_absent_and_no_tie_stay_distinct_in_an_edge_list():
    file = ("e.csv", b"source,target,value\na,b,1\nb,a,NA\na,c,10\nc,a,11\nb,c,0\n")
    assert sc.read_network(file).codes.tolist() == [[[0, 1, 10], [-1, 0, 0], [11, 0, 0]]]


def test_roles_columns_and_waves_can_be_chosen():
    files = [*WAVES, ("facts.dat", b"1 12\n2 0\n1 13\n"), ("late.dat", b"1\n3\n2\n")]
    files.append(("pupils.csv", b"id,track\n1,arts\n2,science\n3,arts\n"))
    *network, facts, late, track = sc.read_tables(files)
    sex, age = facts.split()
    chosen = [
        sex.choose(variable="sex"),
        age.choose(variable="age", missing=0),
        late.choose(role="ordinal", wave=2),
    ]
    data = sc.build_data([*network, *chosen, track])
    np.testing.assert_array_equal(data.covariates["age"].values[:, 0], [12, np.nan, 13])
    np.testing.assert_array_equal(data.ordinals["late"].values, [[np.nan, 1], [np.nan, 3], [np.nan, 2]])
    assert data.covariates["track_science"].values[:, 0].tolist() == [0, 1, 0]


def test_one_bad_file_does_not_cost_the_others():
    tables = sc.read_tables([*WAVES, ("broken.xlsx", b"PK\x03\x04 not really")])
    assert [bool(table.problem) for table in tables] == [False, False, True]
    with pytest.raises(ValueError, match=r"broken\.xlsx"):
        sc.build_data(tables)
    assert sc.build_data([*tables[:2], tables[2].choose(role="ignore")]).n_waves == 2


def test_dyadic_covariates_and_presence():
    listed = ("km.csv", b"from,to,km\n3,1,2.5\n1,2,NA\n")
    expected = [[[0, np.nan, 0], [0, 0, 0], [2.5, 0, 0]]]
    np.testing.assert_array_equal(sc.read_dyadic_covariate(listed, actors=[1, 2, 3]).values, expected)
    spells = ("spells.csv", b"id,start,end\n2,1,2\n1,1,1.2\n3,1.5,2\n1,1.7,2\n")
    data = sc.build_data(sc.read_tables([*WAVES, listed, spells]))
    np.testing.assert_array_equal(data["km"].values, expected)
    assert data.presence.intervals == (((1, 1.2), (1.7, 2)), ((1, 2),), ((1.5, 2),))
    assert sc.read_presence(("p.dat", b"1 1.2 1.7 2\n1 2\n1.5 2\n")).intervals == data.presence.intervals


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        (b'id,pay\na,"1,234.5"\nb,"12,000"\n', {}, [1234.5, 12000]),
        (b"id;pay\na;1.234,5\nb;12.000\n", {}, [1234.5, 12000]),
        (b"id;pay\na;1,234\nb;2,500\n", {"decimal": ","}, [1.234, 2.5]),
        (b"id;pay\na;1,234\nb;2,500\n", {"decimal": "."}, [1234, 2500]),
        (b"pay\n1,5\n2\n", {"decimal": ","}, [1.5, 2]),
        ("id,pay\na,−1.5\nb,TRUE\n".encode(), {}, [-1.5, 1]),
        (b"id,pay\na,0.30000000000000004\nb,1e3\n", {}, [0.1 + 0.2, 1000]),
    ],
)
def test_spellings_of_numbers(content, options, expected):
    assert sc.read_attributes(("a.csv", content), **options)["pay"][1].tolist() == expected


def test_a_column_of_decimal_commas_is_never_taken_for_two():
    ages = ("age.csv", b"13,5\n12,8\n14,5\n13,1\n")
    assert sc.read_attributes(ages, decimal=",")["age"].to_numpy().ravel().tolist() == [
        13.5,
        12.8,
        14.5,
        13.1,
    ]
    assert sc.read_attributes(ages, delimiter=",")["age"].shape == (4, 2)
    assert sc.read_attributes(("mood.csv", b"2,2\n1,3\n3,4\n2,1\n"))["mood"].shape == (4, 2)
    rng = np.random.default_rng(1)
    for mean, spread, places in [(13, 1, 1), (3, 1, 1), (5, 2, 1), (3, 1, 2), (0, 1, 1), (40, 20, 1)] * 10:
        lines = "".join(f"{value:.{places}f}\n" for value in rng.normal(mean, spread, 25))
        (table,) = sc.read_tables(("age.csv", lines.replace(".", ",").encode()))
        assert "decimal commas" in (table.problem or ""), table.layout


@pytest.mark.parametrize(
    ("read", "name", "content", "message"),
    [
        (sc.read_network, "n.csv", b"", "empty"),
        (sc.read_network, "n.csv", b"0,1,0,0,1\n1,0,0,0,1\n0,0,0,1,1\n", "3 rows and 5 columns"),
        (sc.read_network, "n.csv", b"0,1,0\n1,0,0\n0,0,0\n0,1,1\n", "4 rows and 3 columns"),
        (
            sc.read_network,
            "n.csv",
            b"0 1 0 1 1\n1 0 0 0\n0 0 0 1 1\n0 0 0 0 1\n1 1 0 0 0",
            "Line 2 has 4 cells",
        ),
        (sc.read_network, "n.csv", b"0,1,0\n1,0,yes\n0,0,0\n", "line 2.*'yes'"),
        (sc.read_network, "n.csv", b"id,a,b,c\na,0,1,0\nB,1,0,0\nc,0,0,0\n", "'B'.*'b'"),
        (sc.read_network, "n.csv", b"from,to,value\na,b,1\na,b,0\n", "more than once"),
        (sc.read_network, "n.csv", b"kid,pal\na,b\nb,c\nc,a\na,c\nb,a\n", "may be a header"),
        (sc.read_network, "n.csv", b"from,to\n" + b"1,2\n2,3\n" * 4 + b"3,#REF!\n", "Line 10 has '#REF!'"),
        (sc.read_network, "n.csv", b"wave,from,to\n1,a,b\nNA,b,a\n2,a,b\n", "Line 3 has no wave"),
        (sc.read_network, "n.csv", b"wave,from,to\n1/2/2024,a,b\n2/1/2024,b,a\n", "order of the dates"),
        (sc.read_attributes, "a.dat", b"1 2 3\n2 2\n3 1 1\n2 2 2\n", "Line 2 has 2 cells"),
        (sc.read_network, "n.net", b"*Vertices 2\n*Arcs\n1 3\n", "Line 3.*1 to 2"),
        (sc.read_network, "n.net", b"*Vertices 999999999\n", "limit is 10,000"),
        (sc.read_network, "n.graphml", b"<graphml", "GraphML"),
        (sc.read_network, "n.RData", b"RDX3\nX\n\0\0", "damaged"),
        (sc.read_network, "n.zip", b"PK\x03\x04", "damaged"),
        (sc.read_network, "n.sav", b"$FL2", "save it as CSV"),
        (sc.read_attributes, "a.csv", b"id,age\na,1\nb,2\na,3\n", "repeat: 'a'"),
        (sc.read_attributes, "a.csv", b"id,age\na,1\nb,twelve\n", "line 3.*'twelve'"),
        (sc.read_attributes, "a.csv", b"id;pay\na;1,234\nb;2,500\n", "'1,234'.*decimal"),
        (sc.read_attributes, "a.csv", b"age\n13,5\n12\n14,5\n", "decimal commas"),
        (sc.read_attributes, "a.csv", b"13,5\n12,8\n14,5\n13,1\n", "decimal commas"),
        (sc.read_attributes, "a.csv", b"1,5\n2,0\n3,5\n2,5\n4,0\n", "decimal commas"),
        (sc.read_attributes, "a.csv", b"0,25\n-1,50\n0,75\n", "decimal commas"),
        (sc.read_attributes, "a.csv", b"wave,id,x\n1,a,1\n2,a,2\n1,a,3\n", "Line 4.*second row"),
    ],
)
def test_faults_name_their_cause(read, name, content, message):
    with pytest.raises(ValueError, match=message) as error:
        read((name, content))
    assert name in str(error.value)


@pytest.mark.parametrize(
    "content",
    [
        "from,to\n1.0,2\n2.0,3.0E+00\n３,1\n",
        "id,friend1\n1,2\n2,3\n3,1\nTotal,6\n",
        "1,id,2,3\n0,1,1,0\n0,2,0,1\n1,3,0,0",
    ],
)
def test_other_spellings_of_a_ring(content):
    assert sc.read_network(("n.csv", content.encode())).codes.tolist() == [[[0, 1, 0], [0, 0, 1], [1, 0, 0]]]


def test_a_path_that_does_not_exist(tmp_path):
    with pytest.raises(ValueError, match=r"nothing\.csv cannot be opened"):
        sc.read_network([tmp_path / "nothing.csv"])


def test_limits_on_size(monkeypatch):
    with pytest.raises(ValueError, match="may have 100 MB"):
        sc.read_tables(("big.csv", bytes(sc.MAX_UPLOAD_BYTES + 1)))
    with pytest.raises(ValueError, match="limit is 10,000"):
        sc.read_network(("wide.csv", b"0," * 20_000))
    monkeypatch.setattr(sources, "MAX_UNPACKED_BYTES", 100_000)
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("net.csv", bytes(200_000))
    for file in [
        ("a.zip", buffer.getvalue()),
        ("a.xlsx", buffer.getvalue()),
        ("a.rds", gzip.compress(bytes(200_000))),
    ]:
        with pytest.raises(ValueError, match="unpack to more than"):
            sc.read_network(file)


def test_a_stray_cell_far_out_in_a_workbook_is_refused():
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save(buffer := io.BytesIO())
    with pytest.raises(ValueError, match="stray cells"):
        sc.read_network(("far.xlsx", buffer.getvalue()))


CELLS = st.sampled_from(
    ["0", "1", "2", "3", "", "NA", "a", "b", "1.5", "id", "wave", "from", "to", "x1", "x2", "start"]
)


@settings(max_examples=400, deadline=None, derandomize=True, database=None)
@given(st.lists(st.lists(CELLS, min_size=1, max_size=5), min_size=1, max_size=7), st.sampled_from(",; "))
def test_any_small_table_is_read_or_refused_clearly(rows, delimiter):
    file = ("some.csv", "\n".join(map(delimiter.join, rows)).encode())
    for table in sc.read_tables(file):
        assert table.problem or table.preview.shape[0] == min(table.shape[0], 12)
    for read in (sc.read_network, sc.read_attributes, sc.read_dyadic_covariate, sc.read_presence):
        try:
            read(file)
        except ValueError as error:
            assert "some.csv" in str(error)
