"""Bokeh figures in the shared look."""

from pathlib import Path
from typing import Any

import panel as pn
from bokeh import plotting
from bokeh.models import CustomJS, GlyphRenderer, PlainText, Text

from saomlab import theme

FONT = "Roboto, system-ui, sans-serif"
_LETTERING = Path(__file__).with_name("lettering.js").read_text(encoding="utf-8")


def figure(x_label: str = "", y_label: str = "", **options: Any) -> plotting.figure:
    """A figure that fills its container, with no toolbar. Show it with `pane`."""
    defaults = {"tools": "", "sizing_mode": "stretch_both", "x_axis_label": x_label, "y_axis_label": y_label}
    return style(plotting.figure(**{**defaults, **options}))


def style(plot: plotting.figure) -> plotting.figure:
    """Make a figure see-through, in greys that suit any background.

    Inside the dashboard the browser then gives axes, titles and legends the colours of the theme that is on.
    Their type follows presentation mode.
    """
    plot.update(toolbar_location=None, background_fill_alpha=0, border_fill_alpha=0, outline_line_color=None)
    for axis in plot.axis:
        axis.update(
            axis_label_text_color=theme.NEUTRAL,
            axis_label_text_font_style="normal",
            major_label_text_color=theme.NEUTRAL,
            minor_tick_line_color=None,
        )
    for grid in plot.grid:
        grid.update(grid_line_color=theme.NEUTRAL, grid_line_alpha=0.15)
    return plot


def describe(plot: plotting.figure, about: str = "") -> None:
    """Give a figure its text alternative; by default one made from its title and axes."""
    if not about:
        title, *axes = (
            str(getattr(words, "text", words) or "").strip()
            for words in (plot.title, *(axis.axis_label for axis in (*plot.yaxis, *plot.xaxis)))
        )
        about = ": ".join(filter(None, ["Chart", title, " against ".join(filter(None, axes))]))
    plot.html_attributes = {"role": "img", "aria-label": about}


def pane(plot: plotting.figure, about: str = "", **params: Any) -> pn.pane.Bokeh:
    """Show a figure whose glyphs have all been added. `about` says in a sentence what it shows."""
    if about or not plot.html_attributes:
        describe(plot, about)
    glyphs = [one.glyph for one in plot.renderers if isinstance(one, GlyphRenderer)]
    texts = [glyph for glyph in glyphs if isinstance(glyph, Text)]
    for text in texts:
        text.text_font = {"value": FONT}
    if coloured := [text for text in texts if str(text.text_color) in theme.INKS]:
        parts = {"plot": plot, "glyphs": coloured, "inks": [theme.INKS[str(t.text_color)] for t in coloured]}
        plot.js_on_change("inner_width", CustomJS(args=parts, code=_LETTERING))
    return pn.pane.Bokeh(plot, **{"sizing_mode": plot.sizing_mode, "margin": 0, **params})


def key(*entries: tuple[str, str, str]) -> str:
    """HTML for a legend that sits outside a figure, where it covers nothing.

    Each entry is a mark ("line", "dashed", "area" or "dot"), its colour, and trusted words.
    """
    marks = {
        "line": "width: 1.3em; border-top: 3px solid",
        "dashed": "width: 1.3em; border-top: 3px dotted",
        "area": "width: 1em; height: 0.8em; background: currentColor; opacity: 0.5; border-radius: 2px",
        "dot": "width: 0.65em; height: 0.65em; background: currentColor; border-radius: 50%",
    }
    return key_of(*(f'<i style="color: {hue}; {marks[mark]}"></i> {words}' for mark, hue, words in entries))


def key_of(*entries: str) -> str:
    """The same from each entry's trusted HTML."""
    return f'<div class="legend">{"".join(f"<span>{entry}</span>" for entry in entries)}</div>'


def literal(words: object) -> PlainText:
    """A user's words for an axis or a tick, where Bokeh would take `$$…$$` for TeX."""
    return PlainText(text=str(words))
