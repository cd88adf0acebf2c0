"""A lesson as HTML. `course.js` brings its `lab-…` elements to life."""

import json
import re
from html import unescape
from itertools import count
from urllib.parse import unquote, urlencode

from saomlab.course.exercises import Choice, Exercise, Goal, Number
from saomlab.course.fields import Words
from saomlab.course.loader import OWN_PAGES, Course, Lesson, Snippet, slug_of
from saomlab.course.widgets import Widget
from saomlab.text import escape, markdown

TERM_LINK = re.compile(r'<a href="#([^"]*)">(.*?)</a>', re.DOTALL)
_HEADING = re.compile("<h2>(.*?)</h2>")
_CODE = re.compile(r'<pre[^>]*><code class="language-(python|r)">.*?</pre>', re.DOTALL)
_popovers = count()


def address(lesson: str, at: str = "") -> str:
    return escape("?" + urlencode({"page": "course", "lesson": lesson, **({"at": at} if at else {})}))


def _slug(html: str) -> str:
    return slug_of(unescape(re.sub("<[^>]+>", "", html)))


def term_of(link: re.Match[str]) -> str:
    """`[ties](#tie)` names its term, and `[tie](#)` is its own."""
    return slug_of(unquote(link[1])) or _slug(link[2])


def sections(lesson: Lesson) -> dict[str, str]:
    """The HTML below each heading, by the name of its anchor."""
    first, *rest = _HEADING.split(markdown(lesson.text))
    return {"top": first} | dict(zip(map(_slug, rest[::2]), rest[1::2], strict=True))


def anchor(name: str) -> str:
    return f'<lab-anchor name="{escape(name)}"></lab-anchor>'


def _folded(code: re.Match[str]) -> str:
    return f'<details class="code"><summary>{code[1].capitalize()} code</summary>{code[0]}</details>'


def _phrase(html: str) -> str:
    """Paragraphs as a run of words, which can stand inside a label or a sentence."""
    return html.replace("</p>\n<p>", "<br>").replace("<p>", "").replace("</p>", "").strip()


def prose(source: str, course: Course) -> str:
    """Markdown whose terms open their meanings, whose headings can be linked to, and whose code is folded."""

    def explained(link: re.Match[str]) -> str:
        slug, name = term_of(link), f"term{next(_popovers)}"
        if slug not in course.glossary:
            return link[2]
        term = course.glossary[slug]
        meaning = _phrase(TERM_LINK.sub(r"\2", markdown(term.meaning.source)))
        return (
            f'<button type="button" class="term" popovertarget="{name}">{link[2]}</button>'
            f'<span popover id="{name}"><b>{escape(term.name)}.</b> {meaning} '
            f'<a href="{address("glossary", slug)}">Glossary</a></span>'
        )

    html = _HEADING.sub(lambda heading: anchor(_slug(heading[1])) + heading[0], markdown(source))
    html = html.replace("<th></th>", "<td></td>").replace("<pre>", '<pre tabindex="0">')
    return TERM_LINK.sub(explained, _CODE.sub(_folded, html))


def snippet(block: Snippet) -> str:
    code = f'<pre tabindex="0"><code class="language-python">{escape(block.source)}</code></pre>'
    return "" if block.hidden else _CODE.sub(_folded, code)


def exercise(block: Exercise, lesson: Lesson, course: Course) -> str:
    def words(text: Words) -> str:
        return prose(text.source, course)

    number = list(lesson.exercises).index(block.id) + 1
    title, entry, action = "Work it out", "", "Check"
    if isinstance(block, Choice):
        title = "Choose"
        options = "".join(
            f'<label class="option"><input type="radio" name="answer" value="{value}">'
            f"<span>{_phrase(words(option))}</span></label>"
            for value, option in enumerate(block.options)
        )
        entry = f'<div class="options" role="radiogroup" aria-labelledby="ask{number}">{options}</div>'
    elif isinstance(block, Number):
        entry = (
            '<label class="typed"><input type="text" name="answer" autocomplete="off" maxlength="40" '
            f'aria-label="Your answer" aria-describedby="ask{number}"> {escape(block.unit)}</label>'
        )
    elif isinstance(block, Goal):
        title, action = "Reach the goal", "Check my settings"
    feedback = "".join(f"<div hidden data-feedback>{words(say)}</div>" for say in block.feedback)
    hints = "".join(
        f'<details data-help="hint"><summary>Hint{f" {n}" if len(block.hints) > 1 else ""}</summary>'
        f"{words(hint)}</details>"
        for n, hint in enumerate(block.hints, 1)
    )
    return f"""{anchor(block.id)}<lab-exercise lesson="{escape(lesson.slug)}" name="{escape(block.id)}">
        <form aria-label="Exercise {number}">
        <div class="kind">Exercise {number} · {title}<span class="done"></span></div>
        <div id="ask{number}">{words(block.ask)}</div>
        <div class="entry">{entry}<button class="primary">{action}</button></div>
        <div role="status"><div hidden class="notice"><b></b> <span></span>{feedback}</div></div>
        <div class="help">{hints}<details data-help="solution"><summary>Worked solution</summary>
        {words(block.solution)}</details></div></form></lab-exercise>"""


def placeholder(lesson: Lesson, widget: Widget) -> str:
    return (
        f'<lab-view lesson="{escape(lesson.slug)}" name="{escape(widget.id)}" '
        f'style="height: {widget.least_height}px">Preparing the view…</lab-view>'
    )


def progress(*lessons: Lesson) -> str:
    exercises = [[lesson.slug, name] for lesson in lessons for name in lesson.exercises]
    return f'<lab-progress exercises="{escape(json.dumps(exercises))}"></lab-progress>'


def top(page: str, extra: str = "") -> str:
    links = "".join(
        f'<a href="{address(slug)}"{" aria-current=page" * (slug == page)}>{title}</a>'
        for slug, title in OWN_PAGES.items()
    )
    return f'{anchor("top")}<nav class="top" aria-label="Course">{links}{extra}</nav>'


def numbered(lesson: Lesson, course: Course) -> str:
    return f"Lesson {list(course.lessons).index(lesson.slug) + 1}"


def about(lesson: Lesson, course: Course) -> str:
    return numbered(lesson, course) + (f" · {lesson.minutes:g} minutes" if lesson.minutes else "")


def opening(lesson: Lesson, course: Course) -> str:
    needed = [course.lessons[name.source] for name in lesson.requires if name.source in course.lessons]
    links = ", ".join(f'<a href="{address(other.slug)}">{escape(other.title)}</a>' for other in needed)
    goals = "".join(f"<li>{_phrase(prose(goal.source, course))}</li>" for goal in lesson.goals)
    return (
        f'{top(lesson.slug, progress(lesson))}<div class="muted">{about(lesson, course)}'
        f"{links and f' · builds on {links}'}</div><h1>{escape(lesson.title)}</h1>"
        + (goals and f'<div class="goals"><b>After this lesson you can</b><ul>{goals}</ul></div>')
    )


def closing(lesson: Lesson, course: Course) -> str:
    places = [
        ("contents", OWN_PAGES["contents"]),
        *((slug, one.title) for slug, one in course.lessons.items()),
    ]
    here = list(course.lessons).index(lesson.slug) + 1
    ways = {"Previous": places[here - 1], "Next": places[(here + 1) % len(places)]}
    links = "".join(
        f'<a href="{address(slug)}"><span class="muted">{way}</span> {escape(title)}</a>'
        for way, (slug, title) in ways.items()
    )
    return (
        f'<div class="ending">{progress(lesson)}</div>'
        f'<nav class="onward" aria-label="Previous and next lesson">{links}</nav>'
    )
