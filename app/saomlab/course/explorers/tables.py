"""Selection and influence tables, with a slider for each weight."""

from functools import cache
from typing import ClassVar, NamedTuple

import numpy as np
import pandas as pd
import param

import saomcore as sc
from saomlab.course.explorers.parts import LessonExplorer, note
from saomlab.text import Text, number


class _Attribute(NamedTuple):
    levels: dict[int, str]
    mean: float
    similarity_mean: float


# The constants of the 129 pupils of the Teenage Friends and Lifestyle Study (West and Sweeting).
_ATTRIBUTES = {
    "smoking": _Attribute({1: "none (1)", 2: "occasional (2)", 3: "regular (3)"}, 1.310, 0.7415),
    "sex": _Attribute({0: "boy (0)", 1: "girl (1)"}, 0.434, 0.5048),
}
_ALCOHOL_MEAN = 3
_READING = "Orange is above zero and blue below. The frame marks each row's highest cell."


def _two_actors(**variables: sc.Variable) -> sc.Data:
    """A table needs only a model's constants, so the smallest data will do."""
    return sc.Data(friendship=sc.Network([[[0, 1], [1, 0]]]), **variables)


@cache
def _selection_model(name: str, centred: bool) -> sc.SAOM:
    levels, mean, similarity_mean = _ATTRIBUTES[name]
    attribute = sc.Covariate(
        [min(levels), max(levels)], mean=mean * centred, similarity_mean=similarity_mean * centred
    )
    return sc.SAOM(
        f"friendship ~ egoX({name}) + altX({name}) + simX({name})", _two_actors(**{name: attribute})
    )


@cache
def _influence_model(effect: str) -> sc.SAOM:
    alcohol = sc.Ordinal([1, 5], limits=(1, 5), mean=_ALCOHOL_MEAN, similarity_mean=0.7)
    return sc.SAOM(f"alcohol ~ linear + quad + {effect}(friendship)", _two_actors(alcohol=alcohol))


def _shaded(
    grid: pd.DataFrame, names: list[str], rows: str, columns: str, *, digits: int, reach: float
) -> str:
    """The highest cell of each row is framed, unless all are level."""

    def cell(value: float, row: np.ndarray) -> str:
        colour, share = "--exact" if value > 0 else "--simulated", 55 * min(abs(value) / reach, 1)
        best = np.ptp(row) > 1e-9 and value > row.max() - 1e-9
        frame = "font-weight: 700; outline: 2px solid var(--ink); outline-offset: -3px" * bool(best)
        shade = f"background: color-mix(in srgb, var({colour}) {share:.0f}%, transparent)"
        return (
            f'<td style="text-align: center; padding: 0.5em; {shade}; {frame}">{number(value, digits)}</td>'
        )

    head = "".join(f'<th style="text-align: center">{name}</th>' for name in names)
    body = "".join(
        f'<tr><th style="text-align: right">{name}</th>{"".join(cell(value, row) for value in row)}</tr>'
        for name, row in zip(names, grid.to_numpy(), strict=True)
    )
    return (
        '<table style="width: 90%; margin: 0 auto 0.6em; table-layout: fixed">'
        '<tr><td style="border: none"></td>'
        f'<td class="muted" colspan="{len(names)}" style="text-align: center">{columns}</td></tr>'
        f'<tr><td class="muted" style="text-align: right">{rows}</td>{head}</tr>{body}</table>'
    )


class _Table(LessonExplorer):
    embedded_height = None

    def picture(self) -> Text:
        self._table = Text()
        return self._table


def _weights(model: sc.SAOM, *values: float) -> dict[str, float]:
    return dict(zip((one.label for one in model.parameters if one.term), values, strict=True))


def _cells(grid: pd.DataFrame) -> dict[str, float]:
    return {f"cell_{row}_{column}": float(value) for (row, column), value in grid.stack().items()}


class SelectionTable(_Table):
    """Opens on the smoking estimates of the chapter's Model 2."""

    attribute = param.Selector(objects={"Smoking": "smoking", "Sex": "sex"}, label="Covariate")
    ego = param.Number(0.077, bounds=(-1, 1), step=0.001, label="Ego")
    alter = param.Number(0.109, bounds=(-1, 1), step=0.001, label="Alter")
    similarity = param.Number(0.38, bounds=(-1, 2), step=0.001, label="Similarity")
    centred = param.Boolean(True, label="Subtract the means")

    symbols: ClassVar[dict[str, str]] = {"ego": "egoX", "alter": "altX", "similarity": "simX"}

    def grid(self) -> pd.DataFrame:
        model = _selection_model(self.attribute, self.centred)
        params = _weights(model, self.ego, self.alter, self.similarity)
        values = list(_ATTRIBUTES[self.attribute].levels)
        return sc.selection_table(model, self.attribute, params=params, values=values).estimate

    def outputs(self) -> dict[str, float]:
        """`cell_1_3` is ego 1 and alter 3. `gap_1` is the last cell of ego 1's row less the first."""
        grid = self.grid()
        gaps = {f"gap_{ego}": float(row.iloc[-1] - row.iloc[0]) for ego, row in grid.iterrows()}
        return _cells(grid) | gaps | {"homophily": self.similarity}

    def redraw(self, changed: set[str]) -> None:
        levels, mean, similarity_mean = _ATTRIBUTES[self.attribute]
        constants = f"Subtracted: the mean, {mean:.3f}, and the mean similarity, {similarity_mean}."
        constants = constants if self.centred else "Nothing is subtracted."
        self._table.html = _shaded(
            self.grid(),
            [*levels.values()],
            f"Ego's {self.attribute}",
            f"Alter's {self.attribute}",
            digits=3,
            reach=1,
        ) + note(f"{_READING} {constants}")


class InfluenceTable(_Table):
    """How attractive each level of alcohol use is, by the level of ego's friends."""

    effect = param.Selector(objects={"Average alter": "avAlt", "Average similarity": "avSim"}, label="Effect")
    linear = param.Number(0.0, bounds=(-2, 2), step=0.05, label="Linear shape")
    quad = param.Number(-0.5, bounds=(-1.5, 1), step=0.01, label="Quadratic shape")
    influence = param.Number(0.0, bounds=(-2, 6), softbounds=(-2, 3), step=0.01, label="Influence")

    symbols: ClassVar[dict[str, str]] = {"linear": "linear", "quad": "quad"}

    def grid(self) -> pd.DataFrame:
        model = _influence_model(self.effect)
        params = _weights(model, self.linear, self.quad, self.influence)
        return sc.influence_table(model, params=params, friends=3).estimate

    def outputs(self) -> dict[str, float]:
        """`cell_1_3` is friends at 1 and ego at 3. `best_1` is the mean of that row's top levels."""
        grid = self.grid()
        best = {
            f"best_{at}": float(np.mean(row.index[row > row.max() - 1e-9])) for at, row in grid.iterrows()
        }
        return _cells(grid) | best

    def redraw(self, changed: set[str]) -> None:
        self._table.html = _shaded(
            self.grid(), list("12345"), "Friends' level", "A level that ego might have", digits=2, reach=4
        ) + note(f"{_READING} Levels are centred at {_ALCOHOL_MEAN}.")
