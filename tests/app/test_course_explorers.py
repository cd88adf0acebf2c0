"""The lessons' own explorers, against published figures and counts made here."""

import numpy as np
import panel as pn
import pytest

import saomcore as sc
from saomlab.course.explorers.categories import Categories
from saomlab.course.explorers.matrix import Matrix
from saomlab.course.explorers.study import Study
from saomlab.course.explorers.tables import InfluenceTable, SelectionTable
from saomlab.course.explorers.two_worlds import TwoWorlds
from saomlab.course.explorers.waves import Spacing
from saomlab.plots.graph import Graph
from saomlab.text import Text


def test_the_selection_table_is_model_2s():
    expected = [[0.041, -0.040, -0.121], [-0.072, 0.227, 0.146], [-0.185, 0.114, 0.413]]
    assert SelectionTable().grid().to_numpy() == pytest.approx(np.array(expected), abs=5e-4)
    boys = SelectionTable(attribute="sex", ego=0.159, alter=-0.154, similarity=0.912).outputs()["cell_0_0"]
    assert boys == pytest.approx(-0.434 * (0.159 - 0.154) + 0.912 * (1 - 0.5048))


def test_the_influence_table_is_the_lessons_formula():
    z = np.arange(1, 6) - 3
    table = InfluenceTable(linear=0.2, quad=-0.4, influence=0.7).grid()
    assert table.to_numpy() == pytest.approx(0.2 * z - 0.4 * z**2 + 0.7 * np.outer(z, z))


def test_the_matrix_has_the_gaps_that_its_lesson_names():
    corner = Matrix().corner()
    assert set(np.delete(corner[2], [2, 5])) == {sc.MISSING}
    assert set(np.delete(corner[5], 5)) == set(np.delete(corner[:, 5], 5)) == {sc.STRUCTURAL_ZERO}
    assert (corner[:, 2] == 1).sum() == 6


def test_every_first_tie_is_kept_or_dropped():
    outputs = Spacing(months=30).outputs()
    assert outputs["kept"] + outputs["dropped"] == pytest.approx(85)


def test_two_levels_show_those_who_cross_the_median():
    values = sc.load_example("school")["esteem"].values
    first, second = np.nanmedian(values) < values[~np.isnan(values[:, :2]).any(axis=1), :2].T
    assert Categories().outputs()["seen"] == (first != second).sum()


def test_the_two_worlds_share_a_layout_that_no_slider_moves(monkeypatch):
    placed, place = [], Graph.place
    monkeypatch.setattr(Graph, "place", lambda graph, at: (placed.append(at), place(graph, at)))
    worlds = TwoWorlds(controls=["influence"])
    pn.panel(worlds)
    worlds.influence = 5.0
    assert len(placed) == 2 and np.array_equal(*placed)


def test_a_fit_that_failed_does_not_leave_the_last_one_on_screen(monkeypatch):
    def fail(*_, **__):
        raise ValueError("It diverged.")

    study = Study(controls=["seed"])
    view = pn.panel(study)
    assert any("Converged" in text.html for text in view.select(Text))
    monkeypatch.setattr(sc.SAOM, "fit", fail)
    study.seed = 987
    shown = "".join(text.html for text in view.select(Text))
    assert "It diverged." in shown and "Converged" not in shown


def test_visitors_share_a_fit(monkeypatch):
    first = Study().outputs()
    monkeypatch.setattr(sc.SAOM, "fit", lambda *_, **__: pytest.fail("It was fitted again"))
    assert Study().outputs()["friendship: recip"] == first["friendship: recip"]


@pytest.mark.parametrize("view", ["estimates", "fit"])
def test_a_fit_that_has_not_converged_shows_no_findings(view):
    # For a covariate with two values, being the same and being similar cannot be told apart.
    study = Study(formulas=["friendship ~ density + sameX(sex) + simX(sex)"], view=view, controls=[])
    shown = "".join(text.html for text in pn.panel(study).select(Text))
    assert "Not converged" in shown and "Standard error" not in shown and "Goodness" not in shown
    assert study.outputs()["converged"] == 0 and "friendship: density" not in study.outputs()
