"""What is lost when a continuous behaviour is cut into levels."""

import numpy as np
import panel as pn
import param
from bokeh.models import ColumnDataSource

import saomcore as sc
from saomlab import theme
from saomlab.course.explorers.parts import LessonExplorer, note, side_by_side, table
from saomlab.plots import figures
from saomlab.text import Text, number


def _esteem() -> sc.Continuous:
    return sc.load_example("school")["esteem"]


class Categories(LessonExplorer):
    """The school's self-esteem at the first two waves, with the cuts drawn over it."""

    levels = param.Integer(2, bounds=(2, 10), label="Number of levels")

    embedded_height = 360

    def waves(self) -> tuple[np.ndarray, np.ndarray]:
        """The values, and their levels: (pupils seen at both waves, 2) each."""
        values, cut = _esteem().values[:, :2], sc.cut_into_levels(_esteem(), self.levels).values[:, :2]
        seen = ~np.isnan(values).any(axis=1)
        return values[seen], cut[seen]

    def outputs(self) -> dict[str, float]:
        values, cut = self.waves()
        change, moved = np.abs(values[:, 1] - values[:, 0]), cut[:, 0] != cut[:, 1]
        return {
            "levels": self.levels,
            "changed": float((change > 0).sum()),
            "seen": float(moved.sum()),
            "share_seen": moved.sum() / (change > 0).sum(),
            "largest_hidden": change[~moved].max(),
            "smallest_seen": change[moved].min(),
        }

    def picture(self) -> pn.Row:
        self._pupils = ColumnDataSource({"x": [], "y": [], "colour": [], "marker": []})
        self._cuts, self._words = ColumnDataSource({"at": []}), Text(width=330, align="center")
        plot = figures.figure(
            "Self-esteem at wave 1", "Self-esteem at wave 2", x_range=(0, 3), y_range=(0, 3)
        )
        plot.grid.visible = False
        for lines in (plot.hspan, plot.vspan):
            lines("at", source=self._cuts, color=theme.NEUTRAL, alpha=0.7)
        plot.scatter("x", "y", source=self._pupils, color="colour", marker="marker", size=8, alpha=0.75)
        return side_by_side(
            figures.pane(plot, "Each pupil's self-esteem at two waves, and the cuts"), self._words
        )

    def redraw(self, changed: set[str]) -> None:
        (values, cut), outputs = self.waves(), self.outputs()
        moved = cut[:, 0] != cut[:, 1]
        self._pupils.data = {
            "x": values[:, 0],
            "y": values[:, 1],
            "colour": np.where(moved, theme.OBSERVED, theme.NEUTRAL).tolist(),
            "marker": np.where(moved, "circle", "x").tolist(),
        }
        self._cuts.data = {"at": [values[cut == level].max() for level in range(1, self.levels)]}
        rows = [
            ["Pupils whose score changed", f"{outputs['changed']:.0f}"],
            ["● Of these, changed level", f"{outputs['seen']:.0f} ({outputs['share_seen']:.0%})"],
            ["Largest change that is hidden", number(outputs["largest_hidden"])],
            ["Smallest change that shows", number(outputs["smallest_seen"])],
        ]
        self._words.html = table(["After cutting", ""], rows) + note(
            "A simulated school. The lines cut the scores into levels of about equal size. "
            "A cross is a pupil who stayed in the same level."
        )
