"""Explorers in Jupyter."""

from base64 import b64encode
from pathlib import Path

import bokeh
import panel as pn
import panel_material_ui as mui

from saomlab.startup import define_components

# `Text` looks for this promise before it fetches the typesetter from a server, which a notebook lacks.
_TYPESETTER = """
window.labMathJax ??= (async () => {
  while (!window.Bokeh?.require) await new Promise((later) => setTimeout(later, 50))
  // Jupyter's own MathJax is of another version, and each expects this name to itself.
  const theirs = window.MathJax
  window.MathJax = undefined
  ;(function () { SCRIPT\n}).call(window)
  window.labTypesetter = Bokeh.require("models/text/mathjax/index")
  window.MathJax = theirs
})()
"""
_ICONS = ".material-icons { font-family: Material Icons; line-height: 1; letter-spacing: normal; }"


def enable() -> None:
    """Run this in a notebook's first cell. It puts every script in the notebook, so no network is needed."""
    from IPython.display import HTML, Javascript, display

    define_components()
    pn.extension(inline=True, raw_css=[_ICONS])
    display(Javascript(typesetter()), HTML(icon_font()))


def typesetter() -> str:
    script = Path(bokeh.__file__).with_name("server") / "static" / "js" / "bokeh-mathjax.min.js"
    return _TYPESETTER.replace("SCRIPT", script.read_text(encoding="utf-8"))


def icon_font() -> str:
    """Without it a button spells out the name of its icon."""
    fonts = Path(mui.__file__).with_name("dist").glob("material-icons-*.woff2")
    font = b64encode(next(font for font in fonts if "outlined" not in font.name).read_bytes()).decode()
    return (
        f"<style>@font-face {{ font-family: Material Icons; src: url(data:font/woff2;base64,{font}) }}"
        "</style>"
    )
