"""The three kinds of exercise, and how an answer is judged."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from saomlab.course.claims import Claim, read_claims
from saomlab.course.fields import Fields, Place, Words
from saomlab.course.typed import readings


class Verdict(NamedTuple):
    right: bool | None  # None if there is nothing to judge, which does not count as an attempt.
    answer: str = ""  # As it goes in the learner's record.
    feedback: int | None = None  # Which of the exercise's `feedback` to show.
    words: str = ""


@dataclass(frozen=True)
class Exercise:
    id: str
    place: Place
    ask: Words
    hints: list[Words]
    solution: Words
    feedback: list[Words]
    claims: tuple[Claim, ...]


@dataclass(frozen=True)
class Choice(Exercise):
    """`feedback` has an entry for each option."""

    options: list[Words]
    answer: int

    def judge(self, typed: str) -> Verdict:
        if typed not in map(str, range(len(self.options))):
            raise ValueError("Pick one of the options first.")
        picked = int(typed)
        return Verdict(picked == self.answer, self.options[picked].source, picked)


@dataclass(frozen=True)
class Number(Exercise):
    """`feedback` has an entry for each of the `mistakes`, which are values with their own tolerances."""

    answer: float
    tolerance: float
    unit: str
    mistakes: list[tuple[float, float]]

    def accepts(self, value: float) -> bool:
        return _near(value, self.answer, self.tolerance)

    def judge(self, typed: str) -> Verdict:
        values = readings(typed, self.unit)
        for value in filter(self.accepts, values):
            return Verdict(True, f"{value:.10g}")
        for number, mistake in enumerate(self.mistakes):
            for value in values:
                if _near(value, *mistake):
                    return Verdict(False, f"{value:.10g}", number)
        return Verdict(False, f"{values[0]:.10g}", None, self._advice(values[0]))

    def _advice(self, value: float) -> str:
        if self.accepts(-value):
            return "Check the sign."
        if abs(self.answer) <= 1 and self.accepts(value / 100):
            return "If you mean per cent, add the % sign."
        if value and any(value == round(self.answer, digits) for digits in range(4)):
            return "Close. Give more decimals."
        return f"Try again, or open the {'hint' if self.hints else 'worked solution'}."


class Target(NamedTuple):
    output: str
    label: str
    low: float
    high: float
    say: str  # In place of the numbers, while it is not met.

    def met(self, outputs: Mapping[str, float]) -> bool:
        if self.output not in outputs:
            raise ValueError(f"With these settings the view does not show “{self.label}”.")
        return self.low <= outputs[self.output] <= self.high

    def report(self, outputs: Mapping[str, float]) -> str:
        met, value = self.met(outputs), outputs[self.output]
        if self.say:
            return f"✓ {self.label}." if met else f"✗ {self.say}"
        if math.isnan(value):
            return f"✗ {self.label}: there is none with these settings."
        if met:
            return f"✓ {self.label}: {_rounded(value)}."
        limit, side = (self.low, "at least") if value < self.low else (self.high, "at most")
        digits = next((n for n in range(2, 9) if round(value, n) != round(limit, n)), 9)
        return f"✗ {self.label}: {_rounded(value, digits)}. It should be {side} {_rounded(limit, 9)}."


@dataclass(frozen=True)
class Goal(Exercise):
    """Move a widget until every target is met. `moves` is one way to do so."""

    widget: str
    targets: list[Target]
    moves: dict[str, Any]

    def judge(self, outputs: Mapping[str, float]) -> Verdict:
        report = "\n".join(target.report(outputs) for target in self.targets)
        return Verdict(
            all(target.met(outputs) for target in self.targets), report.replace("\n", " "), None, report
        )


def _near(value: float, wanted: float, tolerance: float) -> bool:
    return abs(value - wanted) <= tolerance + 1e-9 * max(1, abs(wanted))


def _rounded(value: float, digits: int = 2) -> str:
    """To so many decimals, or to two digits if that would leave too few of a small number."""
    written = f"{value:.2g}" if 1e-4 < abs(value) < 0.1 and digits == 2 else f"{round(value, digits):z.10g}"
    return written.replace("-", "−")


_SHARED_FIELDS = ("id", "kind", "ask", "hints", "solution", "check")


def read_exercise(fields: Fields) -> Exercise:
    readers = {"choice": _choice, "number": _number, "goal": _goal}
    kind = fields.text("kind")
    if kind not in readers:
        raise fields.error("kind", f"There is no kind {kind!r}. The kinds are: {', '.join(readers)}.")
    return readers[kind](fields)


def _shared(fields: Fields, feedback: list[Words], *, answered: bool = False) -> dict[str, Any]:
    return {
        "id": fields.text("id"),
        "place": fields.place,
        "ask": fields.words("ask"),
        "hints": fields.word_list("hints"),
        "solution": fields.words("solution"),
        "feedback": feedback,
        "claims": read_claims(fields, "check", answered=answered),
    }


def _choice(fields: Fields) -> Choice:
    fields.allow([*_SHARED_FIELDS, "options"])
    options = fields.groups("options")
    for option in options:
        option.allow(("right", "say") if "right" in option else ("wrong", "say"))
    right = [number for number, option in enumerate(options) if "right" in option]
    if len(options) < 2 or len(right) != 1:
        raise fields.error("options", "A choice needs two options or more, of which exactly one is `right`.")
    texts = [option.words("right" if "right" in option else "wrong") for option in options]
    if len({text.source for text in texts}) < len(texts):
        raise fields.error("options", "Two options read the same.")
    feedback = [option.words("say") if "say" in option else Words("", option.place) for option in options]
    return Choice(**_shared(fields, feedback), options=texts, answer=right[0])


def _number(fields: Fields) -> Number:
    fields.allow([*_SHARED_FIELDS, "answer", "tolerance", "unit", "wrong"])
    tolerance, wrong = fields.number("tolerance", 0), fields.groups("wrong")
    if tolerance < 0:
        raise fields.error("tolerance", "A tolerance cannot be negative.")
    for mistake in wrong:
        mistake.allow(("value", "tolerance", "say"))
    return Number(
        **_shared(fields, [mistake.words("say") for mistake in wrong], answered=True),
        answer=fields.number("answer"),
        tolerance=tolerance,
        unit=fields.text("unit", ""),
        mistakes=[(mistake.number("value"), mistake.number("tolerance", tolerance)) for mistake in wrong],
    )


def _goal(fields: Fields) -> Goal:
    fields.allow([*_SHARED_FIELDS, "widget", "targets", "moves"])
    targets = []
    for target in fields.groups("targets"):
        target.allow(("output", "label", "between", "say"))
        output = target.text("output")
        label, say = target.text("label", output), target.text("say", "")
        targets.append(Target(output, label, *target.interval("between"), say))
    if not targets or not fields.settings("moves"):
        raise fields.error("targets", "A goal needs `targets`, and `moves` that reach them.")
    return Goal(
        **_shared(fields, []), widget=fields.text("widget"), targets=targets, moves=fields.settings("moves")
    )
