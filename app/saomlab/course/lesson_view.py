"""One lesson on screen: its text at once, its widgets when they are reached, and the verdicts on answers."""

import logging
from collections.abc import Callable, Mapping
from copy import deepcopy
from pathlib import Path
from typing import Any

import panel as pn

import saomcore as sc
from saomlab.course import markup
from saomlab.course.exercises import Choice, Exercise, Goal, Number, Verdict
from saomlab.course.fields import LessonError, Words
from saomlab.course.loader import Course, Lesson, Snippet
from saomlab.course.widgets import WITHOUT_ENGINE, Widget
from saomlab.explorers.base import Explorer
from saomlab.jobs import Job
from saomlab.text import Message, Text, escape

_STYLES = Path(__file__).with_name("course.css").read_text(encoding="utf-8")


def page_text(page: str, html: str) -> Text:
    """Part of the lesson, or of the course's own page, that is called `page`."""
    return Text(f'<div data-page="{escape(page)}">{html}</div>', stylesheets=[_STYLES], margin=0)


class LessonView:
    """A lesson's text, with a slot for each widget, which is filled when it nears the screen."""

    def __init__(self, lesson: Lesson, course: Course) -> None:
        self.lesson = lesson
        # Told the name and the address of a widget that has been moved.
        self.on_move: Callable[[str, dict[str, str]], object] = lambda name, settings: None
        self._linked: dict[str, Mapping[str, str]] = {}
        self.explorers: dict[str, Explorer] = {}
        self._slots: dict[str, pn.Column] = {}
        self._placeholders: dict[str, Text] = {}
        self._views: dict[str, Any] = {}
        self.layout = pn.Column(sizing_mode="stretch_width")
        html = markup.opening(lesson, course)
        for block in lesson.blocks:
            if isinstance(block, Words):
                html += markup.prose(block.source, course)
            elif isinstance(block, Snippet):
                html += markup.snippet(block)
            elif isinstance(block, Exercise):
                html += markup.exercise(block, lesson, course)
            else:
                self._placeholders[block.id] = page_text(lesson.slug, markup.placeholder(lesson, block))
                slot = pn.Column(sizing_mode="stretch_width", min_height=block.least_height, margin=(6, 0))
                self._slots[block.id] = slot
                self.layout.extend([page_text(lesson.slug, html + markup.anchor(block.id)), slot])
                html = ""
        self.layout.append(page_text(lesson.slug, html + markup.closing(lesson, course)))
        self.put_widgets_away()

    def put_widgets_away(self) -> None:
        """They keep their settings. Left in place, all would be drawn before the text on the next visit."""
        for name, slot in self._slots.items():
            slot.objects = [self._placeholders[name]]

    def follow(self, name: str, settings: Mapping[str, str]) -> None:
        """Give a widget the settings of a link, now or when it is drawn."""
        if name in self.explorers:
            self.explorers[name].read_address(settings)
        else:
            self._linked[name] = settings

    def show_widget(self, name: str) -> None:
        widget = self.lesson.widgets[name]
        if name in self._views or widget.use in WITHOUT_ENGINE:
            self._fill(widget)
            return
        # Even loading the compiled engine takes too long for the event loop.
        job = Job(cancellable=False)
        if not sc.is_compiled():
            self._slots[name].objects = [job]
        job.message.param.watch(lambda _: self._slots[name].param.update(objects=[job]), "words")
        job.start(
            lambda progress, cancel: sc.compile_engine(),
            lambda _: self._fill(widget),
            label="Compiling the simulation engine. This takes about a minute, the first time only. Read on…",
        )

    def _fill(self, widget: Widget) -> None:
        if widget.id not in self._views:
            self._views[widget.id] = self._draw(widget)
        self._slots[widget.id].objects = [self._views[widget.id]]

    def _draw(self, widget: Widget) -> Any:
        failure = Message()
        try:
            explorer = self.explorers[widget.id] = widget.build()
            if settings := self._linked.pop(widget.id, None):
                explorer.read_address(settings)
            view = pn.panel(explorer)
            explorer.param.watch(
                lambda *_: self.on_move(widget.id, explorer.to_address()),
                ["preset", *explorer.setting_names()],
            )
            return view
        except ValueError as error:
            failure.say(_brief(error), "error")
        except Exception as error:
            logging.getLogger(__name__).exception("The widget at %s could not be built", widget.place)
            failure.say(f"This view failed through a fault in SAOM Lab ({error!r}).", "error")
        return failure

    def judge(self, name: str, typed: str, reply: Callable[[Verdict], object]) -> None:
        """Call `reply` with the verdict: at once, or for a goal when its thread has worked it out."""
        exercise = self.lesson.exercises[name]
        try:
            if isinstance(exercise, Choice | Number):
                reply(exercise.judge(typed))
            elif isinstance(exercise, Goal):
                self._judge_goal(exercise, reply)
        except ValueError as error:
            reply(Verdict(None, words=_brief(error)))

    def _judge_goal(self, goal: Goal, reply: Callable[[Verdict], object]) -> None:
        # The thread gets a copy, since the learner can move the widget on screen meanwhile.
        copy = self.lesson.widgets[goal.widget].build()
        if shown := self.explorers.get(goal.widget):
            copy.param.update(preset=shown.preset, **deepcopy(shown.settings()))
        job = Job(quiet=True)
        job.message.param.watch(lambda said: reply(Verdict(None, words=said.new)), "words")
        job.start(lambda progress, cancel: goal.judge(copy.outputs()), reply)


def _brief(error: ValueError) -> str:
    return error.brief if isinstance(error, LessonError) else str(error)
