"""What all explorers share: settings, presets, controls, outputs and the address."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import deepcopy
from typing import Any, ClassVar, NamedTuple

import panel as pn
import panel_material_ui as mui
import param

from saomlab.explorers import address, frame
from saomlab.text import Message
from saomlab.widgets import Choice, Playback, Slider, button
from saomlab.widgets.controls import bind
from saomlab.widgets.playback import SPEEDS


class Preset(NamedTuple):
    title: str
    watch: str  # One sentence on what to watch.
    settings: Mapping[str, Any]


class Explorer(pn.viewable.Viewer):
    """A view whose `param` fields are its settings.

    A subclass declares its fields and `presets`, and writes `picture`, `redraw` and `outputs`. Nothing is
    drawn until the explorer is shown, so `outputs` needs no browser.

    Parameters
    ----------
    preset
        The preset to start from; by default the first.
    controls
        Show only these controls, above a picture of fixed height, as a lesson does. The name "preset" gives
        the row of presets. By default the explorer fills a page and has every control.
    **settings
        Values that differ from the preset's. Reset returns to them.
    """

    preset = param.String()
    speed = param.Selector(default=1, objects=list(SPEEDS), doc="Of the playback, if there is one.")

    presets: ClassVar[dict[str, Preset]] = {}
    main_controls: ClassVar[Sequence[str]] = ()
    more_controls: ClassVar[Sequence[str]] = ()  # Folded away.
    symbols: ClassVar[dict[str, str]] = {}  # Shown beside the labels of sliders.
    private: ClassVar[Sequence[str]] = ()  # Fields that never go in an address, and that presets leave alone.
    embedded_height: int | None = 440  # None is as high as the picture's content.

    def __init__(
        self, *, preset: str | None = None, controls: Sequence[str] | None = None, **settings: Any
    ) -> None:
        preset = next(iter(self.presets), "") if preset is None else preset
        _require_known("preset", [preset] if preset else [], self.presets)
        _require_known("setting", settings, [*self.setting_names(), *self.private])
        offered = ["preset", *self.setting_names(), *self.main_controls, *self.more_controls]
        _require_known("control", controls or (), dict.fromkeys(offered))
        super().__init__(preset=preset, **{**self._preset_settings(preset), **settings})
        self.controls = controls
        self.message = Message()
        self._opening = (preset, deepcopy(self.settings()))
        self._view: pn.viewable.Viewable | None = None
        self._playbacks: list[Playback] = []
        self.check()

    def picture(self) -> pn.viewable.Viewable:
        """Build the figures, once, in a layout that stretches both ways. `redraw` is called next."""
        raise NotImplementedError

    def redraw(self, changed: set[str]) -> None:
        """Update the picture in place after these settings changed. A ValueError is shown as a message."""
        raise NotImplementedError

    def outputs(self) -> dict[str, float]:
        """Named numbers that follow from the settings, for lessons to check."""
        return {}

    def check(self) -> None:
        """Raise a ValueError if settings that are each of the right type cannot be used."""

    def control(self, name: str) -> pn.viewable.Viewable:
        """The widget for a setting. Override this to supply others, under any name in the control lists."""
        field = self.param[name]
        widget: Any
        if name == "seed":
            return button("New random numbers", self.reseed, icon="casino", margin=0)
        if isinstance(field, param.Boolean):
            widget = mui.Switch(label=field.label, size="small", margin=(4, 0))
        elif isinstance(field, param.Selector):
            widget = Choice(label=field.label, options=dict(field.get_range()))
        elif isinstance(field, param.Number):
            start, end = field.get_soft_bounds()
            widget = Slider(
                label=field.label,
                symbol=self.symbols.get(name, ""),
                description=field.doc or "",
                start=start,
                end=end,
                step=field.step or (1 if isinstance(field, param.Integer) else 0.01),
            )
        else:
            raise ValueError(f"The setting {name} has no control of its own.")
        bind(widget, self, name)
        return widget

    def playback(self, name: str = "step", **params: Any) -> Playback:
        """A playback control whose position is the setting `name`."""
        playback = Playback(**params)
        bind(playback, self, name, "position")
        bind(playback, self, "speed", "speed")
        self._playbacks.append(playback)
        return playback

    def pin_button(self, label: str, setting: str, pin: Callable[[], object]) -> mui.Button:
        """Calls `pin`, which fills `setting`. While that is filled, the button empties it instead."""

        def press() -> None:
            if getattr(self, setting):
                self.param.update({setting: deepcopy(self.param[setting].default)})
            else:
                pin()

        def follow(*_: object) -> None:
            widget.label = "Unpin the baseline" if getattr(self, setting) else label

        widget = button(label, press, icon="push_pin", margin=0)
        self.param.watch(follow, setting)
        follow()
        return widget

    def reseed(self) -> None:
        self.param.update(seed=(self.seed + 1) % 2**31)

    def pause(self) -> None:
        for playback in self._playbacks:
            playback.playing = False

    @classmethod
    def setting_names(cls) -> list[str]:
        return [name for name in cls.param if name not in ("name", "preset", *cls.private)]

    def settings(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.setting_names()}

    def choose(self, preset: str) -> None:
        """Take all the settings of a preset."""
        _require_known("preset", [preset], self.presets)
        self._start_from(preset, self._preset_settings(preset))

    def reset(self) -> None:
        """Undo every change since the preset was chosen."""
        self.message.clear()
        self._start_from(self.preset, self._starting_settings(self.preset))

    def attempt(self, **settings: Any) -> None:
        """Take these settings if they pass `check`, and otherwise say why not."""
        if fault := self._fault(settings):
            self.message.say(f"That change was not made. {fault}.", "error")
        else:
            self.param.update(**settings)

    def to_address(self) -> dict[str, str]:
        """The preset, and the settings that differ from it."""
        start = self._starting_settings(self.preset)
        changed = {name: address.write(v) for name, v in self.settings().items() if v != start[name]}
        return {"preset": self.preset, **changed} if self.preset else changed

    def read_address(self, parts: Mapping[str, str]) -> None:
        """Take the settings of an address, and name in a message each part that cannot be used."""
        problems: dict[str, str] = {}
        # A link never holds what another page sent here, so it starts from a preset.
        usual = self._opening[0] or next(iter(self.presets), "")
        preset = parts.get("preset", usual)
        if preset != usual and preset not in self.presets:
            problems["preset"] = f"it must be one of {', '.join(self.presets)}"
            preset = usual
        values = {}
        for name, written in parts.items():
            if name in self.setting_names():
                try:
                    values[name] = address.read(self.param[name], written)
                except ValueError as error:
                    problems[name] = str(error)
            elif name != "preset":
                problems[name] = "this page has no such setting"
        start = self._starting_settings(preset)
        if fault := self._fault({**start, **values}):
            # Blame one part if leaving it out is enough, and otherwise all of them.
            culprits = (name for name in values if not self._fault({**start, **values, name: start[name]}))
            culprit = next(culprits, None)
            for name in [culprit] if culprit else list(values):
                problems[name] = fault
                del values[name]
        self._start_from(preset, {**start, **values})
        if problems:
            listed = "; ".join(f"{name[:30]}={parts[name][:30]} ({why})" for name, why in problems.items())
            self.message.say(f"Part of the address was left out: {listed}.", "warning")

    def __panel__(self) -> pn.viewable.Viewable:
        if self._view is None:
            self._view = (frame.page if self.controls is None else frame.embedded)(self, self.picture())
            self._redraw({*self.setting_names(), *self.private})
            drawn = [name for name in self.setting_names() if name != "speed"]
            self.param.watch(self._on_change, [*drawn, *self.private])
        return self._view

    def _start_from(self, preset: str, settings: Mapping[str, Any]) -> None:
        with pn.io.hold():
            self.param.update(preset=preset, **settings)
            for playback in self._playbacks:
                playback.rest()

    def _repr_mimebundle_(self, include: Any = None, exclude: Any = None) -> Any:
        # A notebook's cell has no height of its own to fill.
        cell = pn.Column(self, height=660 if self.controls is None else None, sizing_mode="stretch_width")
        return cell._repr_mimebundle_(include, exclude)

    def _on_change(self, *events: param.parameterized.Event) -> None:
        with pn.io.hold():
            self.message.clear()
            self._redraw({event.name for event in events})
        # A notebook is not told of changes to Bokeh's own models. On a server this does nothing.
        pn.io.push_notebook(self.message)

    def _redraw(self, changed: set[str]) -> None:
        try:
            self.check()
            self.redraw(changed)
        except ValueError as error:
            self.message.say(str(error), "error")

    def _fault(self, settings: dict[str, Any]) -> str:
        """Why these settings fail `check`, if they do. The explorer is left as it was."""
        before = self.settings()
        with param.parameterized.discard_events(self):
            try:
                self.param.update(**settings)
                self.check()
            except ValueError as error:
                return str(error).rstrip(".")
            except (TypeError, LookupError):
                return "it is incomplete or of the wrong kind"
            finally:
                self.param.update(**before)
        return ""

    @classmethod
    def _preset_settings(cls, preset: str) -> dict[str, Any]:
        defaults = {name: cls.param[name].default for name in cls.setting_names()}
        return deepcopy({**defaults, **(cls.presets[preset].settings if preset else {})})

    def _starting_settings(self, preset: str) -> dict[str, Any]:
        return deepcopy(self._opening[1]) if preset == self._opening[0] else self._preset_settings(preset)


def _require_known(kind: str, names: Iterable[str], known: Iterable[str]) -> None:
    for name in names:
        if name not in known:
            raise ValueError(f"There is no {kind} called {name!r}. The {kind}s are: {', '.join(known)}.")
