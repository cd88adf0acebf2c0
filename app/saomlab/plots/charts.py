"""HoloViews charts in the shared look. Import HoloViews from here, so that it is set up."""

from typing import Any

import holoviews as hv
import holoviews.plotting.bokeh
import panel as pn

from saomlab.plots.figures import describe, style

__all__ = ["Chart", "hv"]

hv.Store.set_current_backend("bokeh")
# Without a graphics card WebGL is several times slower.
hv.renderer("bokeh").webgl = False


def _styled(element: Any, **options: Any) -> Any:
    """An element or overlay that fills its container, in the shared look."""
    defaults = {
        "responsive": True,
        "toolbar": None,
        "default_tools": [],
        "active_tools": [],
        "show_grid": True,
        "shared_axes": False,
        "hooks": [_style_once],
    }
    return element.opts(**{**defaults, **options})


def _style_once(plot: Any, element: Any) -> None:
    # Styling again at each update would undo the colours that the browser has given it.
    if not plot.handles.get("styled"):
        plot.handles["styled"] = style(plot.state)
        describe(plot.state)


class Chart(pn.viewable.Viewer):
    """A chart that is updated in place. Each element shown must have the layers of the first."""

    def __init__(self, element: Any, *options: Any, **layout: Any) -> None:
        """`options`, such as `hv.opts.Curve(...)`, hold for every element that is shown."""
        super().__init__()
        self._pipe = hv.streams.Pipe(data=element)
        live = hv.DynamicMap(lambda data: data, streams=[self._pipe])
        if options:
            live = live.opts(*options)
        layout = {"sizing_mode": "stretch_both", "margin": 0, **layout}
        self._pane = pn.pane.HoloViews(_styled(live, framewise=True), linked_axes=False, **layout)

    def show(self, element: Any) -> None:
        self._pipe.send(element)

    def __panel__(self) -> pn.pane.HoloViews:
        return self._pane
