"""The classic data sets of the Siena data page. They are fetched on request, never shipped."""

import contextlib
import http.client
import os
import tempfile
import urllib.request
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np

from ..data import Continuous, Covariate, Data, Ordinal
from ..data.ids import listing
from .inspection import read_tables
from .sources import MAX_UPLOAD_BYTES, Budget, Sources, load
from .table import Table
from .variables import actor_frame, make_dyadic, make_network, make_presence

SIENA_SITE = "https://www.stats.ox.ac.uk/~snijders/siena/"
_TIMEOUT_SECONDS = 30


@dataclass(frozen=True)
class Classic:
    """A data set that `load_classic` knows, the archive that holds it, and a file that gives it away."""

    title: str
    credit: str
    archive: str
    telltale: str
    build: Callable[["_Archive"], Data] = field(repr=False)


class _Archive:
    """The files of a data set by name, whatever their folder and capitals."""

    def __init__(self, files: Sources) -> None:
        self.files = {PurePosixPath(name).name.lower(): content for name, content in load(files, Budget())}

    def __contains__(self, name: str) -> bool:
        return name.lower() in self.files

    def tables(self, name: str, **options: object) -> list[Table]:
        if name not in self:
            raise ValueError(f"The archive has no {name}. It holds {listing(self.files)}.")
        return read_tables((name, self.files[name.lower()]), per_file={name: options})

    def matrix(self, name: str) -> Table:
        return self.tables(name, layout="matrix", header=False, ids=False)[0]

    def columns(self, name: str, missing: tuple[float, ...] = ()) -> np.ndarray:
        table = self.tables(name, layout="attributes", header=False, ids=False)[0]
        return actor_frame([table.choose(missing=missing)]).to_numpy()


def _glasgow160(archive: _Archive) -> Data:
    found: dict[str, list[Table]] = {}
    for part in ("friendship", "substances", "demographic", "various", "geographic"):
        for table in archive.tables(f"Glasgow-{part}.RData"):
            found.setdefault(table.variable, []).append(table)

    def named(name: str, **codes: Any) -> list[Table]:
        if name not in found:
            raise ValueError(f"The archive's R files have no readable {name!r}.")
        return sorted((table.choose(**codes) for table in found[name]), key=lambda table: table.wave or 0)

    return Data(
        friendship=make_network(named("friendship", tie=(1, 2)), None),
        alcohol=Ordinal(actor_frame(named("alcohol"))),
        smoking=Ordinal(actor_frame(named("tobacco"))),
        cannabis=Ordinal(actor_frame(named("cannabis"))),
        money=Continuous(actor_frame(named("money", missing=(-1,)))),
        # 1 for a girl and 0 for a boy, as in the published analyses.
        sex=Covariate(actor_frame(named("sex_F")) - 1),
        age=Covariate(actor_frame(named("age"))),
        romantic=Covariate(actor_frame(named("romantic"))),
        distance=make_dyadic(named("distance"), None),
    )


def _glasgow(archive: _Archive) -> Data:
    tables = [
        table for table in archive.tables("Glasgow-selections.RData") if table.variable == "selection129"
    ]
    if not tables:
        raise ValueError("The archive's R files have no readable 'selection129'.")
    return _glasgow160(archive).select(actors=actor_frame(tables)[1] == 1)


def _s50(archive: _Archive) -> Data:
    return Data(
        friendship=make_network([archive.matrix(f"s50-network{wave}.dat") for wave in (1, 2, 3)], None),
        alcohol=Ordinal(archive.columns("s50-alcohol.dat")),
        smoking=Ordinal(archive.columns("s50-smoke.dat")),
    )


def _knecht(archive: _Archive) -> Data:
    waves = [archive.matrix(f"klas12b-net-{wave}.dat").choose(missing=9) for wave in (1, 2, 3, 4)]
    alcohol = archive.columns("klas12b-alcohol.dat", (0,))
    demographics = archive.columns("klas12b-demographics.dat", (0,))
    return Data(
        friendship=make_network(waves, None),
        delinquency=Ordinal(archive.columns("klas12b-delinquency.dat", (0,))),
        # Drinking was not asked about at the first wave.
        alcohol=Covariate(np.column_stack([np.full(len(alcohol), np.nan), alcohol])),
        **dict(zip(("sex", "age", "ethnicity", "religion"), map(Covariate, demographics.T), strict=False)),
        advice=Covariate(archive.columns("klas12b-advice.dat", (0,))),
        primary=make_dyadic([archive.matrix("klas12b-primary.dat")], None),
        presence=make_presence(archive.tables("klas12b-present.dat", layout="presence", ids=False), None, 1),
    )


def _van_de_bunt(archive: _Archive) -> Data:
    waves = [
        archive.matrix(f"VRND32T{wave}.DAT").choose(tie=(1, 2, 3), no_tie=(0, 4, 5), missing=(6, 9))
        for wave in range(7)
    ]
    columns = map(Covariate, archive.columns("VARS.DAT").T)
    return Data(
        friendship=make_network(waves, None),
        **dict(zip(("sex", "programme", "smoking"), columns, strict=False)),
    )


_GLASGOW = (
    "Teenage Friends and Lifestyle Study, by Lynn Michell and Patrick West.",
    "Glasgow_data.zip",
    "Glasgow-friendship.RData",
)
CLASSICS = {
    "glasgow": Classic("Glasgow: the 129 pupils present at all waves", *_GLASGOW, _glasgow),
    "glasgow160": Classic("Glasgow: all 160 pupils", *_GLASGOW, _glasgow160),
    "s50": Classic(
        "s50: 50 girls of the Glasgow study", _GLASGOW[0], "s50_data.zip", "s50-network1.dat", _s50
    ),
    "knecht": Classic(
        "Knecht: Dutch school class 12b",
        "Collected by Andrea Knecht.",
        "klas12b.zip",
        "klas12b-net-1.dat",
        _knecht,
    ),
    "vandebunt": Classic(
        "Van de Bunt: 32 freshmen",
        "Collected by Gerhard van de Bunt.",
        "vdBunt_data.zip",
        "VRND32T0.DAT",
        _van_de_bunt,
    ),
}


def find_classics(files: Sources) -> list[str]:
    """The names of the classic data sets that these files seem to hold."""
    archive = _Archive(files)
    return [name for name, classic in CLASSICS.items() if classic.telltale in archive]


def load_classic(
    name: str,
    archive: Sources | None = None,
    *,
    cache: str | os.PathLike[str] | None = None,
    site: str = SIENA_SITE,
) -> Data:
    """One of `CLASSICS`, with its codes declared and its credit.

    Parameters
    ----------
    archive : path, (name, bytes), or a list of these, optional
        The archive, or its files. Without it the archive is fetched from `site`, once.
    cache : path, optional
        The folder that keeps fetched archives; by default in the user's cache folder.
    """
    key = "".join(filter(str.isalnum, str(name).lower())).removesuffix("129")
    if key not in CLASSICS:
        raise ValueError(f"There is no classic data set {name!r}. There are {listing(CLASSICS)}.")
    classic = CLASSICS[key]
    if archive is not None:
        data = classic.build(_Archive(archive))
    else:
        from platformdirs import user_cache_path

        kept = (user_cache_path("saomlab") if cache is None else Path(cache)) / classic.archive
        if kept.exists():
            data = classic.build(_Archive(kept))
        else:
            content = _fetch(f"{site.rstrip('/')}/{classic.archive}")
            # Only what could be read is kept, so that an error page never passes for the archive.
            data = classic.build(_Archive((classic.archive, content)))
            _keep(kept, content)
    return data.described(title=classic.title, credit=f"{classic.credit} Distributed at {SIENA_SITE}")


def _fetch(address: str) -> bytes:
    try:
        with urllib.request.urlopen(address, timeout=_TIMEOUT_SECONDS) as response:
            return response.read(MAX_UPLOAD_BYTES + 1)
    except (OSError, http.client.HTTPException) as error:
        raise ValueError(
            f"{address} could not be fetched ({error}). Download it in a browser, and give it as the archive."
        ) from None


def _keep(path: Path, content: bytes) -> None:
    """Write under another name first, so that nobody reads half a file. A full disk costs only the copy."""
    with contextlib.suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            draft = Path(folder, path.name)
            draft.write_bytes(content)
            draft.replace(path)
