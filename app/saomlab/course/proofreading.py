"""Faults in a lesson's words: TeX that would show as typed, and links that lead nowhere."""

import re
from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from html import unescape
from urllib.parse import parse_qsl

from saomlab.course import markup
from saomlab.course.exercises import Choice, Exercise
from saomlab.course.fields import LessonError, Place, Words
from saomlab.course.loader import OWN_PAGES, Course, Lesson
from saomlab.pages import PAGES
from saomlab.text import markdown

_NOT_PROSE = re.compile(r'<(pre|code)\b.*?</\1>|<(span|div) class="math.*?</\2>', re.DOTALL)
_RAW_TEX = re.compile(r"\$(?!\d)\S*|\\[a-zA-Z]{2,}|[_^]\{")


def all_words(lesson: Lesson) -> Iterator[Words]:
    yield from lesson.goals
    for block in lesson.blocks:
        if isinstance(block, Words):
            yield block
        elif isinstance(block, Exercise):
            yield from (block.ask, block.solution, *block.hints, *block.feedback)
            yield from block.options if isinstance(block, Choice) else ()


def check_words(words: Words, course: Course) -> Iterator[LessonError]:
    def fault(written: str, cause: str) -> LessonError:
        lines = words.source.count("\n", 0, max(words.source.find(written), 0))
        return LessonError(Place(words.place.path, words.place.line + lines), cause)

    html = markdown(words.source)
    if raw := _RAW_TEX.search(unescape(re.sub("<[^>]+>", " ", _NOT_PROSE.sub(" ", html)))):
        yield fault(raw[0], f"{raw[0]!r} would show as raw TeX. Write $x$, with no blank inside the signs.")
    for link in markup.TERM_LINK.finditer(html):
        if (term := markup.term_of(link)) not in course.glossary:
            nearest = get_close_matches(term, course.glossary, 1)
            remedy = f"Write [{link[2]}](#{nearest[0]}), or add it" if nearest else "Add it"
            yield fault(f"{link[2]}](#", f"The glossary has no term {term!r}. {remedy} to glossary.md.")
    for query in map(unescape, re.findall(r'<a href="\?([^"]*)"', html)):
        if cause := _dead_end(dict(parse_qsl(query)), course):
            yield fault(query, cause)


def _dead_end(address: Mapping[str, str], course: Course) -> str:
    page, name, at = address.get("page", ""), address.get("lesson", "contents"), address.get("at")
    pages = ["home", *(known.slug for known in PAGES)]
    if page not in pages:
        return f"There is no page {page!r}. The pages are: {', '.join(pages)}."
    if page != "course" or name in OWN_PAGES:
        return ""
    if name not in course.lessons:
        return f"There is no lesson {name!r}. The lessons are: {', '.join(course.lessons)}."
    lesson = course.lessons[name]
    places = [*lesson.widgets, *lesson.exercises, *markup.sections(lesson)]
    if at and at not in places:
        return f"The lesson {name!r} has no place {at!r}. It has: {', '.join(places)}."
    return ""
