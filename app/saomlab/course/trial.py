"""Working through a lesson as a learner would, to prove its answers, claims and goals."""

import contextlib
import io
import math
import traceback
from collections.abc import Mapping
from typing import Any

import panel as pn

from saomlab.course.claims import Claim
from saomlab.course.exercises import Exercise, Goal, Number
from saomlab.course.fields import LessonError, Place
from saomlab.course.loader import Lesson, Snippet
from saomlab.course.widgets import Widget
from saomlab.explorers.base import Explorer
from saomlab.text import Message
from saomlab.widgets import Slider


class Trial:
    """A lesson being worked through, with its widgets moved as a learner can move them."""

    def __init__(self, lesson: Lesson) -> None:
        self._widgets = lesson.widgets
        self._variables: dict[str, Any] = {}
        self._explorers: dict[str, Explorer] = {}
        self._opening: dict[str, dict[str, Any]] = {}
        self._outputs: dict[str, dict[str, float]] = {}

    def run(self, snippet: Snippet) -> None:
        path, first = snippet.place
        try:
            # Blank lines in front make Python's line numbers those of the file.
            code = compile("\n" * (first - 1) + snippet.source, str(path), "exec")
            with contextlib.redirect_stdout(io.StringIO()):
                exec(code, self._variables)
        except (Exception, SystemExit) as error:
            lines = [
                at.lineno for at in traceback.extract_tb(error.__traceback__) if at.filename == str(path)
            ]
            line = (lines[-1] if lines else getattr(error, "lineno", None)) or first
            raise LessonError(
                Place(path, line), f"The snippet fails. {type(error).__name__}: {error}"
            ) from None

    def draw(self, widget: Widget) -> None:
        explorer = self._explorers[widget.id] = widget.build()
        pn.panel(explorer).get_root()
        self._opening[widget.id] = {"preset": explorer.preset, **explorer.settings()}
        _require_no_error(explorer)

    def prove(self, claim: Claim, owner: Widget | Exercise) -> None:
        if claim.variable and claim.variable not in self._variables:
            raise ValueError(f"No snippet sets the variable {claim.variable!r}.")
        name = claim.variable or claim.output
        value = (
            float(self._variables[name]) if claim.variable else self._output(claim.widget, claim.moves, name)
        )
        if claim.between and not claim.between[0] <= value <= claim.between[1]:
            raise ValueError(
                f"{name} is {value:.5g}, not between {claim.between[0]:g} and {claim.between[1]:g}."
            )
        if claim.compared:
            before = self._output(claim.widget, {}, name)
            same = math.isclose(value, before, rel_tol=1e-6, abs_tol=1e-9)
            holds = {
                "same": same,
                "higher": value > before and not same,
                "lower": value < before and not same,
            }
            if not holds[claim.compared]:
                raise ValueError(
                    f"{name} goes from {before:.5g} to {value:.5g}, which is not {claim.compared}."
                )
        if isinstance(owner, Number) and not (claim.between or claim.compared or owner.accepts(value)):
            raise ValueError(
                f"{name} is {value:.5g}, but the answer is {owner.answer:g} ± {owner.tolerance:g}."
            )

    def reach(self, goal: Goal) -> None:
        before, after = (
            goal.judge(
                {target.output: self._output(goal.widget, moves, target.output) for target in goal.targets}
            )
            for moves in ({}, goal.moves)
        )
        if before.right:
            raise ValueError(f"The goal is met before anything is moved. {before.answer}")
        if not after.right:
            raise ValueError(f"The moves do not reach the goal. {after.answer}")

    def _output(self, widget: str, moves: Mapping[str, Any], name: str) -> float:
        key = repr((widget, moves))
        if key not in self._outputs:
            explorer = self._explorers[widget]
            explorer.param.update(**self._opening[widget])
            for control, value in moves.items():
                _move(explorer, control, value)
            _require_no_error(explorer)
            self._outputs[key] = explorer.outputs()
        if name not in self._outputs[key]:
            raise ValueError(
                f"There is no output {name!r}. The outputs are: {', '.join(self._outputs[key])}."
            )
        return self._outputs[key][name]


def _require_no_error(explorer: Explorer) -> None:
    for message in pn.panel(explorer).select(Message):
        if message.visible and 'role="alert"' in message.html:
            raise ValueError(f"The widget shows an error: {message.words}")


def _sliders(view: Any) -> list[Slider]:
    return [slider for slider in pn.panel(view).select(Slider) if slider.visible and not slider.disabled]


def _move(explorer: Explorer, control: str, value: Any) -> None:
    """Only as far as the controls on screen allow: one of them by its name, or a slider by its label."""
    sliders, offered = _sliders(explorer), control in (explorer.controls or ())
    if offered and control != "preset":
        matching = _sliders(explorer.control(control))
    else:
        matching = [slider for slider in sliders if slider.label == control]
    slider = matching[0] if len(matching) == 1 else None
    if slider is not None:
        steps = (value - slider.start) / slider.step
        if not slider.start <= value <= slider.end or abs(steps - round(steps)) > 1e-6:
            scale = f"from {slider.start:g} to {slider.end:g} in steps of {slider.step:g}"
            raise ValueError(f"The slider {control!r} goes {scale}, so it cannot reach {value:g}.")
        slider.value = value
    elif offered and control == "preset":
        explorer.choose(value)
    elif offered and control in explorer.param:
        setattr(explorer, control, value)
    else:
        known = dict.fromkeys([*(explorer.controls or ()), *(slider.label for slider in sliders)])
        raise ValueError(f"The learner has no control {control!r}. The controls are: {', '.join(known)}.")
