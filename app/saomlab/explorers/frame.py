"""How an explorer's presets, controls and picture are laid out: on a page, or inside a lesson."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

import panel as pn
import param

from saomlab import theme
from saomlab.text import Text, escape
from saomlab.widgets import Pills, button
from saomlab.widgets.controls import Disclosure

if TYPE_CHECKING:
    from saomlab.explorers.base import Explorer

# On an upright tablet the picture takes the whole width, and the controls stand in columns below it.
_NARROW = "@media (max-width: 960px) {{ :host {{ {} }} }}"
_BODY = _NARROW.format("flex-direction: column-reverse !important; gap: 10px;")
_PICTURE = _NARROW.format("flex: 1 0 520px !important; width: 100% !important; height: auto !important;")
_SIDE = _NARROW.format(
    "display: grid !important; grid-template-columns: 1fr 1fr; gap: 0 24px; align-content: start;"
    "flex: 0 0 auto !important; width: 100% !important; max-width: none !important;"
    "height: auto !important; margin: 0 !important;"
)
# For a control that is itself a list of many.
SPREADS = _NARROW.format(
    "display: grid !important; grid-template-columns: repeat(auto-fit, minmax(15em, 1fr)); gap: 0 24px;"
    "grid-column: 1 / -1; max-height: 260px;"
)


def page(explorer: Explorer, picture: pn.viewable.Viewable) -> pn.Column:
    side = pn.Column(
        *map(explorer.control, explorer.main_controls),
        width=273,
        sizing_mode="stretch_height",
        margin=(0, 14, 0, 0),
        styles={**theme.CARD, "min-width": "calc(19.5 * var(--lab-font, 14px))", "overflow": "hidden auto"},
        stylesheets=[_SIDE],
    )
    if explorer.more_controls:
        side.append(folded("More settings", lambda: map(explorer.control, explorer.more_controls)))
    # The height comes from the window, and never from what the columns hold.
    held = pn.Column(picture, sizing_mode="stretch_both", styles=theme.SHRINKS, stylesheets=[_PICTURE])
    body = pn.Row(
        side,
        held,
        sizing_mode="stretch_both",
        styles={"min-height": "0"},
        stylesheets=[_BODY, _NARROW.format("min-height: min-content !important;")],
    )
    return pn.Column(
        *_preset_rows(explorer), explorer.message, body, sizing_mode="stretch_both", min_height=560, margin=0
    )


def embedded(explorer: Explorer, picture: pn.viewable.Viewable) -> pn.Column:
    names = explorer.controls or ()
    cell = {"flex": "1 1 210px", "max-width": "calc(27 * var(--lab-font, 14px))"}
    cells = [pn.Column(explorer.control(name), margin=0, styles=cell) for name in names if name != "preset"]
    if "preset" not in names:
        cells.append(pn.Column(_reset_button(explorer), margin=0, styles={"margin-left": "auto"}))
    return pn.Column(
        *(_preset_rows(explorer) if "preset" in names else ()),
        pn.FlexBox(*cells, gap="0 20px", align_items="center", sizing_mode="stretch_width"),
        explorer.message,
        pn.Column(picture, height=explorer.embedded_height, sizing_mode="stretch_width"),
        sizing_mode="stretch_width",
        margin=(8, 0),
        styles={
            "border": "1px solid rgb(125 133 144 / 0.32)",
            "border-radius": "10px",
            "padding": "10px 14px",
        },
    )


def folded(title: str, build: Callable[[], Iterable[pn.viewable.Viewable]]) -> pn.Column:
    """A heading that unfolds the components which `build()` gives. They are built when first wanted."""
    heading = Disclosure(label=title, margin=0)
    content = pn.Column(sizing_mode="stretch_width", visible=False)

    def follow(*_: object) -> None:
        content.param.update(objects=content.objects or list(build()), visible=heading.open)

    heading.param.watch(follow, "open")
    return pn.Column(heading, content, sizing_mode="stretch_width")


def _preset_rows(explorer: Explorer) -> list[pn.viewable.Viewable]:
    titles = {name: preset.title for name, preset in explorer.presets.items()}
    pills = Pills(label="Presets", options=titles, value=explorer.preset, align="center")
    sentence = Text(margin=(0, 0, 6, 0))

    def follow(*_: object) -> None:
        pills.value = explorer.preset
        watch = explorer.presets[explorer.preset].watch if explorer.preset in titles else ""
        sentence.html = f'<div class="aside">{escape(watch)}</div>'

    def pick(event: param.parameterized.Event) -> None:
        if event.new != explorer.preset:
            explorer.choose(event.new)

    pills.param.watch(pick, "value")
    explorer.param.watch(follow, "preset")
    follow()
    return [pn.Row(pills, _reset_button(explorer), sizing_mode="stretch_width"), sentence]


def _reset_button(explorer: Explorer) -> pn.viewable.Viewable:
    return button("Reset", explorer.reset, icon="replay", margin=(4, 0, 2, 8))
