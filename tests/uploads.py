"""The simulated class as files that a researcher might bring."""

import io

import numpy as np
import openpyxl
import pandas as pd

import saomcore as sc


def class_files(folder, first_id="p1"):
    """A matrix per wave, in which one pupil's last answers are coded 9, and a sheet of attributes."""
    data = sc.load_example("class")
    ids = [first_id, *(f"p{number}" for number in range(2, 26))]
    waves = np.array(data["friendship"].codes)
    waves[2, 3] = 9
    tables = {f"friends{wave}.csv": pd.DataFrame(codes, ids, ids) for wave, codes in enumerate(waves, 1)}
    alcohol = {f"alcohol{wave}": values for wave, values in enumerate(data["alcohol"].values.T, 1)}
    tables["pupils.csv"] = pd.DataFrame({"sex": data["sex"].values[:, 0], **alcohol}, ids)[::-1]
    for name, table in tables.items():
        table.to_csv(folder / name, index_label="id")
    return [folder / name for name in tables]


def survey_study():
    """The class with a joiner, a leaver, a pupil who was ill at wave 2, and some unanswered questions."""
    data = sc.load_example("class")
    ties = np.array(data["friendship"].codes, dtype=float)
    alcohol, esteem = np.array(data["alcohol"].values), data["esteem"].values.round(2)
    ties[1, 2] = np.nan
    for actor, wave in [(0, 0), (1, 2)]:
        ties[wave, actor] = ties[wave, :, actor] = sc.STRUCTURAL_ZERO
    for actor, wave in [(0, 0), (1, 2), (2, 1), (3, 0), (4, 1), (5, 2)]:
        alcohol[actor, wave] = esteem[actor, wave] = np.nan
    return sc.Data(
        network=sc.Network(ties),
        Sex_girl=sc.Covariate(data["sex"].values),
        Alcohol=sc.Ordinal(alcohol),
        Self_esteem=sc.Continuous(esteem),
    )


def survey_files(pattern="{:04d}", shuffle=1):
    """`survey_study` as a workbook of nominations and a German CSV file, typed without much care."""
    study, rng = survey_study(), np.random.default_rng(shuffle)

    def typed(actor):
        name = pattern.format(actor + 1)
        return [name, name, f" {name} ", int(name) if name.isdecimal() else name.lower()][rng.integers(4)]

    book = openpyxl.Workbook()
    book.active.title, book.active["A1"] = "Read me", "-9 = absent on the day"
    for wave, ties in enumerate(study["network"].codes):
        rows = []
        for actor in rng.permutation(np.flatnonzero(study.present()[:, wave])).tolist():
            friends = np.flatnonzero(ties[actor] == 1).tolist()
            friends += {7: [actor], 8: friends[:1], 9: [70]}.get(actor, [])
            rows.append([typed(actor), *([-9] * 3 if sc.MISSING in ties[actor] else map(typed, friends))])
        header = ["Pupil ID", *(f"Friend {at}" for at in range(1, max(map(len, rows))))]
        sheet = book.create_sheet(f"Wave {wave + 1}")
        for row in [["Friendship survey"], [], header, *rows, [], ["Note: entered twice and compared"]]:
            sheet.append(row)
    book.save(workbook := io.BytesIO())

    lines = [
        "Schülerbefragung;;;;;;;",
        "Pupil ID;Sex;" + ";".join(f"{name} W{w}" for name in ("Alcohol", "Self-esteem") for w in (1, 2, 3)),
    ]
    for actor in rng.permutation(25).tolist():
        sex = ["boy", "girl"][int(study["Sex_girl"].values[actor, 0])]
        values = [*study["Alcohol"].values[actor], *study["Self_esteem"].values[actor]]
        gap = ["", "n/a", "-9", "99"][actor % 4]
        cells = [gap if np.isnan(value) else f"{value:g}".replace(".", ",") for value in values]
        lines.append(";".join([str(typed(actor)), sex.title() if actor % 5 == 0 else sex, *cells]))
    return [("survey.xlsx", workbook.getvalue()), ("pupils.csv", "\r\n".join(lines).encode("cp1252"))]
