"""A course on screen: its contents, one lesson at a time, the glossary and the lecturer's guide."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import panel as pn
import param

from saomlab.course import overview
from saomlab.course.lesson_view import LessonView, page_text
from saomlab.course.loader import OWN_PAGES, Course
from saomlab.text import Message
from saomlab.widgets import Component


class Line(Component):
    """Carries requests from a lesson's elements to the server, and verdicts back. It shows nothing."""

    course = param.String(doc="The name under which the browser keeps the progress.")
    target = param.List(["", ""], doc="The page, and any anchor on it to scroll to.")

    _esm = Path(__file__).with_name("course.js")

    def __init__(self, hear: Callable[[dict[str, str]], None], **params: Any) -> None:
        super().__init__(margin=0, **params)
        self._hear = hear

    def reply(self, message: dict[str, Any]) -> None:
        self._send_msg(message)

    def _handle_msg(self, message: dict[str, str]) -> None:
        self._hear(message)


class Reader(pn.viewable.Viewer):
    def __init__(self, course: Course, write_address: Callable[[dict[str, str]], object]) -> None:
        super().__init__()
        self._course, self._write_address = course, write_address
        self._lessons: dict[str, LessonView] = {}
        self._line = Line(self._hear, course=course.folder.resolve().name)
        self._notice = Message()
        self._holder = pn.Column(sizing_mode="stretch_width")

    def __panel__(self) -> pn.Column:
        # Bokeh would hold the column, and each long text in it, to the height of the window.
        box = {"max-width": "calc(66 * var(--lab-font, 14px))", "max-height": "none", "margin": "0 auto"}
        return pn.Column(self._line, self._notice, self._holder, sizing_mode="stretch_width", styles=box)

    def open(self, address: Mapping[str, str]) -> None:
        """`lesson` names a lesson or a page of the course's own, and `at` a heading, widget or exercise.

        Any other parts are settings of that widget.
        """
        settings = dict(address)
        name, at = settings.pop("lesson", "contents"), settings.pop("at", "")
        self._notice.clear()
        if name not in (*self._course.lessons, *OWN_PAGES):
            self._notice.say(f"There is no lesson called “{name[:40]}”. Choose one below.", "warning")
            name = "contents"
        with pn.io.hold():
            if name != self._line.target[0]:
                self._holder.objects = [self._page(name)]
                self.leave()
            self._line.target = [name, at]
            if settings and name in self._lessons:
                self._lessons[name].follow(at, settings)

    def leave(self) -> None:
        """Make the lesson that was on screen quick to come back to."""
        if view := self._lessons.get(self._line.target[0]):
            view.put_widgets_away()

    def _page(self, name: str) -> pn.viewable.Viewable:
        if name in OWN_PAGES:
            return page_text(name, getattr(overview, name)(self._course))
        if name not in self._lessons:
            view = self._lessons[name] = LessonView(self._course.lessons[name], self._course)
            view.on_move = lambda at, settings: self._write_address({"lesson": name, "at": at, **settings})
        return self._lessons[name].layout

    def _hear(self, message: dict[str, str]) -> None:
        view, name = self._lessons[message["lesson"]], message["name"]
        if message["want"] == "view":
            view.show_widget(name)
        else:
            view.judge(name, message["typed"], lambda verdict: self._line.reply(message | verdict._asdict()))
