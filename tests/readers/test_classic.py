import io
import threading
import zipfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import numpy as np
import pytest

import saomcore as sc

SHARED = Path(__file__).parents[3] / "shared" / "data"
RAW = SHARED / "raw"
real = pytest.mark.skipif(not RAW.exists(), reason="the real data sets are not part of the project")


def table(path):
    return np.genfromtxt(path, delimiter=",", ndmin=2)


def waves(folder):
    return np.nan_to_num(
        [table(SHARED / folder / f"friendship_{wave}.csv") for wave in (1, 2, 3)], nan=sc.MISSING
    )


@pytest.fixture
def site(tmp_path):
    (folder := tmp_path / "site").mkdir()
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder))
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield folder, {"site": f"http://127.0.0.1:{server.server_port}", "cache": tmp_path / "cache"}
    server.shutdown()
    server.server_close()


def made_up_s50():
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name in ("network1", "network2", "network3"):
            archive.writestr(f"s50-{name}.dat", "0 1 0\n0 0 1\n1 0 0\n")
        for name in ("alcohol", "smoke"):
            archive.writestr(f"s50-{name}.dat", "1 2 3\n2 2 2\n3 1 1\n")
    return buffer.getvalue()


def test_an_archive_is_fetched_once(site):
    folder, where = site
    (folder / "s50_data.zip").write_bytes(made_up_s50())
    assert "Michell" in sc.load_classic("s50", **where).credit
    (folder / "s50_data.zip").unlink()
    assert sc.load_classic("S50", **where)["alcohol"].values[0].tolist() == [1, 2, 3]


def test_a_failed_fetch_says_what_to_do_and_is_not_kept(site):
    folder, where = site
    with pytest.raises(ValueError, match=r"404.*Download it in a browser"):
        sc.load_classic("s50", **where)
    (folder / "s50_data.zip").write_text("<html>Please log in</html>")
    with pytest.raises(ValueError, match="no zip archive"):
        sc.load_classic("s50", **where)
    assert not (where["cache"] / "s50_data.zip").exists()


def test_wrong_names_and_archives():
    archive = ("mine.zip", made_up_s50())
    assert sc.find_classics(archive) == ["s50"]
    with pytest.raises(ValueError, match="There are 'glasgow'"):
        sc.load_classic("edinburgh", archive)
    with pytest.raises(ValueError, match=r"has no klas12b-net-1\.dat"):
        sc.load_classic("knecht", archive)


@real
@pytest.mark.parametrize("name", ["glasgow129", "glasgow160"])
def test_glasgow(name, site):
    folder, where = site
    (folder / "Glasgow_data.zip").write_bytes((RAW / "Glasgow_data.zip").read_bytes())
    data = sc.load_classic(name, **where)
    np.testing.assert_array_equal(data["friendship"].codes, waves(name))
    for variable in ("alcohol", "smoking", "sex"):
        np.testing.assert_array_equal(data[variable].values, table(SHARED / name / f"{variable}.csv"))
    assert np.nanmin(sc.transform(data["money"], "log1p").values) == 0


@real
def test_glasgow_as_an_ordinary_upload():
    tables = sc.read_tables(("upload.zip", (RAW / "Glasgow_data.zip").read_bytes()))
    assert [t.variable for t in tables if t.doubtful_codes] == ["money"]
    codes = {"friendship": {"tie": (1, 2)}, "money": {"missing": -1}}
    data = sc.build_data([t.choose(**codes.get(t.variable, {})) for t in tables])
    data = data.select(actors=data["selection129"].values[:, 0] == 1)
    np.testing.assert_array_equal(data["friendship"].codes, waves("glasgow129"))


@real
def test_s50_in_its_three_formats():
    for network in (
        sc.load_classic("s50", RAW.glob("s50-*"))["friendship"],
        sc.read_network([RAW / f"s50_d{wave}.net" for wave in (1, 2, 3)]),
        sc.build_data(sc.read_tables([RAW / "arclistdata.dat", RAW / "s50-alcohol.dat"]))["arclistdata"],
    ):
        np.testing.assert_array_equal(network.codes, waves("s50"))


@real
def test_knecht_and_van_de_bunt():
    knecht = sc.load_classic("Knecht", RAW.glob("klas12b*"))
    raw = np.loadtxt(RAW / "klas12b-net-3.dat") * (1 - np.eye(26))
    np.testing.assert_array_equal(knecht["friendship"].codes[2], np.where(raw == 9, sc.MISSING, raw))
    assert knecht.present().sum(axis=0).tolist() == [26, 26, 25, 25]
    assert knecht.constants["delinquency"].minimum == 1
    freshmen = sc.load_classic("van de Bunt", RAW.glob("V*"))
    raw = np.loadtxt(RAW / "VRND32T4.DAT")
    np.testing.assert_array_equal(freshmen["friendship"].codes[4] == 1, (raw >= 1) & (raw <= 3))
