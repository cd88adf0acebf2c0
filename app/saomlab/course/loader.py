"""Lessons and the glossary, from a folder of Markdown files. Nothing in them is run."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt

from saomlab.course.exercises import Exercise, Goal, read_exercise
from saomlab.course.fields import Fields, LessonError, Place, Words
from saomlab.course.widgets import Widget, read_widget

FOLDER_VARIABLE = "SAOMLAB_LESSONS"
MAX_LESSON_BYTES = 1_000_000
OWN_PAGES = {"contents": "All lessons", "glossary": "Glossary", "guide": "For lecturers"}

_PACKAGE = Path(__file__).resolve().parents[1]
_KINDS = ("widget", "exercise", "python", "python hidden")
_BLOCKS = MarkdownIt("commonmark", {"html": False}).disable("inline")


def _shipped(in_wheel: str, in_checkout: str) -> Path:
    return _PACKAGE / in_wheel if (_PACKAGE / in_wheel).exists() else _PACKAGE.parents[1] / in_checkout


BUILT_IN = _shipped("lessons", "lessons")
GUIDE = _shipped("teaching.md", "docs/teaching.md")


class Snippet(NamedTuple):
    """Python, which only the check runs. A hidden one computes what an exercise is checked against."""

    source: str
    place: Place
    hidden: bool


Block = Words | Snippet | Widget | Exercise


@dataclass(frozen=True)
class Lesson:
    slug: str
    place: Place
    title: str
    summary: str
    minutes: float
    requires: list[Words]
    goals: list[Words]
    blocks: list[Block]

    @property
    def text(self) -> str:
        """The Markdown around the widgets, exercises and snippets."""
        return "\n\n".join(block.source for block in self.blocks if isinstance(block, Words))

    @property
    def widgets(self) -> dict[str, Widget]:
        return {block.id: block for block in self.blocks if isinstance(block, Widget)}

    @property
    def exercises(self) -> dict[str, Exercise]:
        return {block.id: block for block in self.blocks if isinstance(block, Exercise)}


class Term(NamedTuple):
    name: str
    meaning: Words


@dataclass(frozen=True)
class Course:
    """`faults` has the files that could not be read; the other lessons can still be used."""

    folder: Path
    lessons: dict[str, Lesson]
    glossary: dict[str, Term]
    faults: list[LessonError]


def slug_of(words: str) -> str:
    return re.sub(r"\W+", "-", words.casefold()).strip("-")


def served_folder() -> Path:
    return Path(os.environ.get(FOLDER_VARIABLE) or BUILT_IN)


def lesson_files(folder: Path) -> list[Path]:
    """In the order of their leading numbers, and then of their names."""
    if not folder.is_dir():
        raise ValueError(f"There is no folder {folder}.")
    files = [
        path
        for path in folder.glob("*.md")
        if path.stem.casefold() not in ("glossary", "readme") and not path.name.startswith(".")
    ]
    if not files:
        raise ValueError(f"The folder {folder} has no lessons, which are files such as 01-first-steps.md.")
    return sorted(files, key=lambda path: (float(re.split(r"\D", path.name)[0] or "inf"), path.name))


def load_course(folder: Path) -> Course:
    """The lessons of a folder. Its glossary, if it has one, adds to the built-in one."""
    lessons: dict[str, Lesson] = {}
    faults, glossary = [], _glossary(BUILT_IN / "glossary.md")
    for path in lesson_files(folder):
        try:
            lesson = _lesson(path, _read(path))
            if lesson.slug in (*lessons, *OWN_PAGES):
                raise LessonError(lesson.place, f"The name {lesson.slug!r} is taken. Rename this file.")
            lessons[lesson.slug] = lesson
        except LessonError as fault:
            faults.append(fault)
    if (folder / "glossary.md").exists():
        try:
            glossary |= _glossary(folder / "glossary.md")
        except LessonError as fault:
            faults.append(fault)
    return Course(folder, lessons, glossary, faults)


def _read(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_LESSON_BYTES:
            raise LessonError(Place(path, 1), f"A lesson can have at most {MAX_LESSON_BYTES:,} bytes.")
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise LessonError(Place(path, line), "This is not UTF-8. Save the file with that encoding.") from None
    except OSError as error:
        raise LessonError(Place(path, 1), f"The file cannot be read: {error.strerror}.") from None


def _glossary(path: Path) -> dict[str, Term]:
    source = _read(path)
    terms = {}
    for entry in re.finditer(r"^## +(.+)\n((?:(?!## ).*\n?)*)", source, re.MULTILINE):
        place = Place(path, source.count("\n", 0, entry.start(2)) + 1)
        terms[slug_of(entry[1])] = Term(entry[1].strip(), Words(entry[2].rstrip(), place))
    return terms


@lru_cache(maxsize=128)
def _lesson(path: Path, source: str) -> Lesson:
    front = re.match(r"---[ \t]*\n(.*?\n)---[ \t]*(?:\n|$)", source, re.DOTALL)
    if not front:
        raise LessonError(Place(path, 1), "A lesson starts with its `title`, between two lines of ---.")
    head = Fields.read(front[1], Place(path, 2))
    head.allow(("title", "summary", "minutes", "requires", "goals"))
    lesson = Lesson(
        slug_of(re.sub(r"^\d+[-_ .]+", "", path.stem)),
        Place(path, 1),
        head.text("title"),
        head.text("summary", ""),
        head.number("minutes", 0),
        head.word_list("requires"),
        head.word_list("goals"),
        list(_blocks(source[front.end() :], Place(path, front[0].count("\n") + 1))),
    )
    _check_names(lesson)
    return lesson


def _blocks(source: str, start: Place) -> Iterator[Block]:
    lines, done = source.split("\n"), 0

    def place(line: int) -> Place:
        return Place(start.path, start.line + line)

    for token in _BLOCKS.parse(source):
        kind = token.info.strip()
        if token.map is None:
            continue
        first, end = token.map
        if kind not in _KINDS:
            # It would be shown as code, with its answers.
            if meant := get_close_matches(kind.casefold(), _KINDS, 1, cutoff=0.8):
                raise LessonError(place(first), f"There is no block `{kind}`. Write `{meant[0]}`.")
            continue
        if token.level:
            raise LessonError(place(first), f"Take this {kind} block out of the list or quotation around it.")
        if end - first != token.content.count("\n") + 2 or f"\n{token.markup}" in token.content:
            raise LessonError(place(first), f"This {kind} block is not closed with {token.markup}.")
        yield Words("\n".join(lines[done:first]), place(done))
        done = end
        if kind.startswith("python"):
            yield Snippet(token.content, place(first + 1), kind != "python")
        else:
            fields = Fields.read(token.content, place(first + 1))
            yield read_widget(fields) if kind == "widget" else read_exercise(fields)
    yield Words("\n".join(lines[done:]), place(done))


def _check_names(lesson: Lesson) -> None:
    seen, widgets = set(), lesson.widgets
    for block in lesson.blocks:
        if not isinstance(block, Widget | Exercise):
            continue
        if block.id in seen:
            raise LessonError(block.place, f"The id {block.id!r} is used twice in this lesson.")
        seen.add(block.id)
        named = [(claim.widget, claim.place) for claim in block.claims if not claim.variable]
        for name, place in [*named, *([(block.widget, block.place)] if isinstance(block, Goal) else [])]:
            if name not in widgets:
                known = ", ".join(widgets) or "none"
                raise LessonError(place, f"This lesson has no widget {name!r}. It has: {known}.")
