"""Proving a course right: its text, its widgets, its snippets, and every answer, claim and goal."""

import contextlib
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from saomlab.course.exercises import Exercise, Goal, Number
from saomlab.course.fields import LessonError, Place
from saomlab.course.loader import Course, Lesson, Snippet
from saomlab.course.proofreading import all_words, check_words
from saomlab.course.trial import Trial
from saomlab.course.widgets import Widget


def check_course(
    course: Course, report: Callable[[str], object] = print, *, only: Path | None = None
) -> list[LessonError]:
    """Every fault that can be found, in all files or `only` one. This runs the lessons' Python.

    `report` gets a line for each lesson.
    """
    faults = [fault for fault in course.faults if only in (None, fault.place.path)]
    if only and not faults and only not in (lesson.place.path for lesson in course.lessons.values()):
        return [LessonError(Place(only, 1), "This is not a lesson. Name a lesson's file, or its folder.")]
    for term in course.glossary.values():
        faults += check_words(term.meaning, course)
    for lesson in course.lessons.values():
        if only not in (None, lesson.place.path):
            continue
        found = check_lesson(lesson, course)
        faults += found
        counts = f"{len(lesson.widgets)} widgets, {len(lesson.exercises)} exercises"
        report(f"{'FAILED' if found else 'ok':6} {lesson.place.path.name} ({counts})")
    return faults


def check_lesson(lesson: Lesson, course: Course) -> list[LessonError]:
    faults = [fault for words in all_words(lesson) for fault in check_words(words, course)]
    earlier = list(course.lessons)[: list(course.lessons).index(lesson.slug)]
    for name, place in lesson.requires:
        if name not in earlier:
            cause = f"No lesson before this one is called {name!r}. They are: {', '.join(earlier) or 'none'}."
            faults.append(LessonError(place, cause))

    def passes(place: Place, step: Callable[[], object]) -> bool:
        try:
            step()
        except LessonError as fault:
            faults.append(fault)
        except Exception as error:
            cause = str(error) if isinstance(error, ValueError) else repr(error)
            faults.append(LessonError(place, cause))
        else:
            return True
        return False

    trial = Trial(lesson)
    snippets = [block for block in lesson.blocks if isinstance(block, Snippet)]
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        ran = all(passes(snippet.place, partial(trial.run, snippet)) for snippet in snippets)
    # What rests on a broken snippet or widget is not reported a second time.
    sound = {name for name, one in lesson.widgets.items() if passes(one.place, partial(trial.draw, one))}
    for block in lesson.blocks:
        if isinstance(block, Widget | Exercise):
            for claim in block.claims:
                if ran if claim.variable else claim.widget in sound:
                    passes(claim.place, partial(trial.prove, claim, block))
        if isinstance(block, Number):
            passes(block.place, partial(_check_mistakes, block))
        if isinstance(block, Goal) and block.widget in sound:
            passes(block.place, partial(trial.reach, block))
    return sorted(faults, key=lambda fault: fault.place.line)


def _check_mistakes(exercise: Number) -> None:
    for number, ((value, _), say) in enumerate(zip(exercise.mistakes, exercise.feedback, strict=True)):
        verdict = exercise.judge(f"{value:.12f}")
        if verdict.right:
            raise LessonError(say.place, f"The mistake {value:g} is accepted as right.")
        if verdict.feedback != number:
            raise LessonError(say.place, f"The mistake {value:g} gets the feedback of an earlier one.")
