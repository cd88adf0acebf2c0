"""The playback control. It runs in the browser, and the server hears of it only when it comes to rest."""

from typing import Any, ClassVar
from uuid import uuid4

import param
from bokeh.models import CustomJS

from saomlab import theme
from saomlab.widgets.base import Component

SPEEDS = (0.25, 0.5, 1, 2, 4, 16, 64)


class Playback(Component):
    """Play, step, back, scrub and speed, over the positions 0 to `end`."""

    position = param.Integer(0, bounds=(0, None), doc="Follows the browser whenever playback rests.")
    end = param.Integer(100, bounds=(0, None))
    playing = param.Boolean(False)
    pace = param.Number(10.0, doc="Positions per second at normal speed.")
    speed = param.Number(1)
    speeds = param.List(list(SPEEDS))
    durations = param.List([], doc="How long each position lasts, in units of 1 / pace; by default 1.")
    caption = param.String("Step", doc="The word before the position.")
    unit = param.Number(1.0, doc="The caption shows the position times this.")
    digits = param.Integer(0, doc="Decimals in the caption.")
    stages = param.Integer(1, doc="Positions in each step. Above 1, the caption counts steps and stages.")
    channel = param.String(doc="The name of the window event that is sent at every frame.")
    revision = param.Integer(0)

    _esm = Component.script("playback.js")
    _stylesheets: ClassVar[list[str]] = [
        theme.STYLESHEET,
        """
        .bar { display: flex; align-items: center; gap: 0.3em; }
        button { width: 2.1em; height: 2.1em; flex: none; border-radius: 50%;
          display: grid; place-items: center; }
        button:hover:enabled { background: var(--wash); }
        @media (pointer: coarse) { button { width: 2.7em; height: 2.7em; } }
        svg { width: 1.4em; fill: currentColor; }
        .play, .play:hover:enabled { width: 2.7em; height: 2.7em;
          background: var(--accent); color: var(--paper); }
        input { flex: 1; width: 3em; margin: 0 0.5em !important; }
        output { white-space: nowrap; font-variant-numeric: tabular-nums; text-align: right; }
        select { background: var(--paper); border: 1px solid var(--line); border-radius: 6px;
          margin-left: 0.5em; }
        """,
    ]

    def __init__(self, **params: Any) -> None:
        super().__init__(channel=f"frame-{uuid4().hex}", **params)
        self._frame_scripts: list[CustomJS] = []

    def on_frame(self, code: str, **models: Any) -> None:
        """Run JavaScript at every frame.

        The code sees `models` by name, `position`, `playing`, and `fraction`, the part of the way to the
        next position. Make any Bokeh model that it changes with `syncable=False`, or every frame goes to
        the server.
        """
        preamble = "const {position, fraction, playing} = cb_data;\n"
        self._frame_scripts.append(CustomJS(args=models, code=preamble + code))
        for model, _ in self._models.values():
            self._attach_scripts(model)

    def rest(self) -> None:
        """Stop at `position`, wherever the browser has played to since it last rested."""
        if self.playing:
            self._send_msg(self.position)

    def redraw(self) -> None:
        """Draw the current frame again, after the data behind it has changed."""
        self.revision += 1

    def _get_model(self, *args: Any, **kwargs: Any) -> Any:
        self.playing = False  # A page that was left while it played comes back paused.
        model = super()._get_model(*args, **kwargs)
        self._attach_scripts(model)
        return model

    def _attach_scripts(self, model: Any) -> None:
        model.js_event_callbacks = {**model.js_event_callbacks, "frame": list(self._frame_scripts)}
