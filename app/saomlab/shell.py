"""The frame around every page."""

import logging
from importlib import import_module
from pathlib import Path
from urllib.parse import urlencode

import panel as pn
import panel_material_ui as mui

from saomlab import theme
from saomlab.pages import PAGES, home
from saomlab.text import Message, Text
from saomlab.visitor import Visitor
from saomlab.widgets.controls import bind
from saomlab.widgets.navigation import Navigation

_BAR = "46px"
_WITH_OWN_HEADING = ("home", "course")
_PREVIEW = Path(__file__).with_name("shell.html")
_DOCUMENT_STYLES = """
body { --lab-font: 14px; --bokeh-font-size: 13px;
  --bk-major-label-text-font-size: var(--bokeh-font-size);
  --bk-axis-label-text-font-size: var(--bokeh-font-size); }
.presenting { font-size: 19px; }
.presenting body { --lab-font: 17px; --bokeh-font-size: 16px; --lab-aside: none; }
.waiting { cursor: progress; }
.waiting::after { content: ""; position: fixed; z-index: 2000; top: 46px; left: 0; height: 3px;
  background: #6db3ee; animation: waiting 4s ease-out forwards; }
@keyframes waiting { from { width: 0; } to { width: 95%; } }
@media (prefers-reduced-motion: reduce) { .waiting::after { animation: none; width: 50%; } }
"""
# Material UI declares Roboto's subsets without their ranges, so a browser fetches one after another until it
# finds the letters, and lays the page out after each. It starts with the last that is declared.
_LATIN_FIRST = "".join(
    f"@font-face {{ font-family: Roboto; font-weight: {weight}; font-display: swap;"
    f" src: url(static/extensions/panel-material-ui/{font.name}); }}"
    for weight in (400, 700)
    for font in Path(mui.__file__).with_name("dist").glob(f"roboto-latin-{weight}-normal-*.woff2")
)


def build() -> mui.Page:
    """The dashboard for one visitor, on the page that the address names."""
    pn.extension(
        notifications=True,
        disconnect_notification="The connection was lost. Reload the page to carry on.",
    )
    arguments = {key: values[-1].decode(errors="replace") for key, values in pn.state.session_args.items()}
    visitor = Visitor(dark=arguments.get("theme") == "dark", presenting=arguments.get("present") == "1")
    visitor.follow(urlencode(arguments))

    navigation = Navigation(
        visitor.follow, pages=[["home", "SAOM Lab"], *([page.slug, page.title] for page in PAGES)]
    )
    frame = mui.Page(
        header=[navigation],
        main=[_stage(visitor)],
        meta_title="SAOM Lab",
        favicon=Path(__file__).parent / "pages" / "pictures" / "icon.svg",
        busy_indicator="circular",
        dark_theme=visitor.dark,
        theme_config=theme.MATERIAL,
        raw_css=[_DOCUMENT_STYLES, _LATIN_FIRST],
        sx={
            "& .MuiToolbar-root": {"minHeight": _BAR, "height": _BAR},
            "& .MuiAppBar-root": {"background": "#1b2a3d", "color": "#fff", "boxShadow": "none"},
            "& .MuiAppBar-root .MuiCircularProgress-root": {"display": "none"},
            "& .MuiAppBar-root .Mui-focusVisible": {"outlineColor": "#fff"},
            "& main": {"outline": "none"},
            "& main .MuiToolbar-root h5": {"display": "none"},  # An empty heading that only takes up room.
        },
    )
    if visitor.page == "home" and pn.state.curdoc is not None:
        frame.template = _PREVIEW
        pn.state.curdoc.template_variables.update(
            home_html=home.html(), home_styles=theme.STYLESHEET + home.STYLES, dark=visitor.dark
        )
    # A Page follows the server's one busy flag. Left so, each visitor's activity updates every
    # other's page, and no closed page is ever freed.
    with pn.util.edit_readonly(frame):
        frame.busy = False
    bind(frame, visitor, "dark", "dark_theme")
    for name in ("query", "dark", "presenting"):
        bind(navigation, visitor, name, name)
    return frame


def _stage(visitor: Visitor) -> pn.Column:
    """Holds the page on screen. Each page is built when it is first opened."""
    stage = pn.Column(
        sizing_mode="stretch_both",
        margin=0,
        styles={"min-height": "0", "overflow-y": "auto", "padding": "8px 16px"},
    )
    built: dict[str, pn.viewable.Viewable] = {}

    def page(slug: str) -> pn.viewable.Viewable:
        if slug not in built:
            try:
                built[slug] = pn.panel(import_module(f"saomlab.pages.{slug}").build(visitor))
            except Exception as error:
                logging.getLogger(__name__).exception("The page %s could not be built", slug)
                failure = Message()
                failure.say(f"This page failed through a fault in SAOM Lab ({error!r}).", "error")
                return failure
        return built[slug]

    def show(*_: object) -> None:
        slug = visitor.page
        titles = {page.slug: page.title for page in PAGES}
        if slug in _WITH_OWN_HEADING:
            stage.objects = [page(slug)]
        elif slug in titles:
            stage.objects = [Text(f'<h1 class="spoken">{titles[slug]}</h1>', margin=0), page(slug)]
        else:
            notice = Message()
            notice.say(f"There is no page called “{slug[:40]}”. Choose one below.", "warning")
            stage.objects = [notice, page("home")]

    visitor.param.watch(show, "page")
    show()
    return stage
