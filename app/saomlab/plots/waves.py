"""A network's waves side by side, on one layout."""

from collections.abc import Iterable

import numpy as np
import panel as pn

import saomcore as sc
from saomlab.plots import figures
from saomlab.plots.graph import Graph
from saomlab.text import Text


def waves_side_by_side(
    data: sc.Data,
    waves: Iterable[int] | None = None,
    *,
    positions: np.ndarray | None = None,
    colour: str = "",
    changes: bool = False,
    height: int = 340,
) -> pn.Column:
    """Waves count from 1. `colour` names an actor variable; `changes` marks the ties that came and went."""
    positions = sc.graph_layout(data) if positions is None else positions
    columns, entries = [], []
    for wave in waves or range(1, data.n_waves + 1):
        graph = Graph(name=f"wave{wave}")
        graph.place(positions, data.actors)
        if colour:
            graph.colour_by(colour, data.constants[colour].minimum, data.constants[colour].maximum)
        graph.show_wave(data, wave, changes=changes)
        entries += graph.key_entries()
        columns.append(
            pn.Column(
                Text(f"<b>Wave {wave}</b>"),
                pn.Column(graph, height=height, sizing_mode="stretch_width"),
                sizing_mode="stretch_width",
            )
        )
    return pn.Column(
        pn.Row(*columns, sizing_mode="stretch_width", styles={"gap": "18px"}),
        Text(figures.key_of(*dict.fromkeys(entries))),
        sizing_mode="stretch_width",
    )
