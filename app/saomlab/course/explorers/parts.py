"""Pieces that the lessons' explorers share."""

from collections.abc import Iterable, Sequence

import panel as pn
import param

from saomlab.explorers.base import Explorer
from saomlab.plots.graph import Graph
from saomlab.text import Text, escape
from saomlab.widgets import Pills
from saomlab.widgets.controls import bind


class LessonExplorer(Explorer):
    """Shows every choice as a row of pills, so that a learner sees all that can be tried."""

    def control(self, name: str) -> pn.viewable.Viewable:
        field = self.param[name]
        if not isinstance(field, param.Selector):
            return super().control(name)
        pills = Pills(label=field.label, options={value: title for title, value in field.get_range().items()})
        bind(pills, self, name)
        return pills


def table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """The first cell of a row names it. Every cell is escaped."""

    def cell(tag: str, words: object, at: int) -> str:
        tag = tag if str(words) else "td"
        return f'<{tag} style="text-align: {"right" if at else "left"}">{escape(str(words))}</{tag}>'

    head = "".join(cell("th", words, at) for at, words in enumerate(columns))
    body = "".join(
        f"<tr>{''.join(cell('td', words, at) for at, words in enumerate(row))}</tr>" for row in rows
    )
    return f'<table style="width: 100%; max-width: 46em"><tr>{head}</tr>{body}</table>'


def note(words: str) -> str:
    return f'<div class="muted" style="font-size: 0.92em; margin-top: 0.3em">{escape(words)}</div>'


def captioned(caption: Text, graph: Graph) -> pn.Column:
    caption.styles = {"text-align": "center"}
    return pn.Column(caption, graph, sizing_mode="stretch_both", styles={"flex": "1 1 0", "min-width": "0"})


def side_by_side(*parts: pn.viewable.Viewable) -> pn.Row:
    return pn.Row(*parts, sizing_mode="stretch_both", styles={"min-height": "0", "gap": "14px"})
