"""The course's own pages as HTML: its contents, the glossary and the lecturer's guide."""

import json

from saomlab.course import markup
from saomlab.course.loader import GUIDE, Course, Term
from saomlab.course.markup import address, anchor
from saomlab.text import escape

# How the guide's links start, so that they also work where it is read as a file.
_LOCAL_SERVER = "http://localhost:5006/?"


def contents(course: Course) -> str:
    lessons = course.lessons.values()
    cards = "".join(
        f'<a class="card" href="{address(lesson.slug)}">'
        f'<span class="muted">{markup.about(lesson, course)}</span><b>{escape(lesson.title)}</b>'
        f"<span>{escape(lesson.summary)}</span>{markup.progress(lesson)}</a>"
        for lesson in lessons
    )
    faults = "".join(
        f'<p class="notice error" role="alert">{escape(fault.brief)}</p>' for fault in course.faults
    )
    outline = escape(json.dumps([[lesson.slug, lesson.title, list(lesson.exercises)] for lesson in lessons]))
    return f"""{markup.top("contents", markup.progress(*lessons))}<h1>Learn the model, one step at a time</h1>
        <div class="welcome"><p>In each lesson you predict what will happen, try it, and find out why. If you
        have met regression, you know enough to start. You will not need to program.</p>
        <lab-resume outline="{outline}"></lab-resume></div>
        {faults}<div class="cards">{cards}</div>
        <h2>Your progress</h2><p>It is kept in this browser, also when you close it, and nowhere else.
        To hand it in, download it as a text file.</p>
        <lab-record outline="{outline}"><form class="entry">
        <input type="text" name="learner" aria-label="Your name" placeholder="Your name" maxlength="80">
        <button class="primary">Download my progress</button>
        <button type="button" class="quiet">Start afresh</button></form></lab-record>"""


def glossary(course: Course) -> str:
    first_met: dict[str, str] = {}
    for lesson in course.lessons.values():
        for at, html in markup.sections(lesson).items():
            link = f'<a href="{address(lesson.slug, at)}">{markup.numbered(lesson, course)}</a>'
            for term in markup.TERM_LINK.finditer(html):
                first_met.setdefault(markup.term_of(term), link)

    def entry(slug: str, term: Term) -> str:
        return (
            f"<div><dt>{anchor(slug)}<span>{escape(term.name)}</span>{first_met.get(slug, '')}</dt>"
            f"<dd>{markup.prose(term.meaning.source, course)}</dd></div>"
        )

    entries = "".join(entry(*item) for item in sorted(course.glossary.items()))
    return f"""{markup.top("glossary")}<h1>Glossary</h1><lab-glossary><div class="entry">
        <input type="text" aria-label="Find a word" placeholder="Find a word" autocomplete="off">
        <span class="muted" role="status"></span></div><dl>{entries}</dl></lab-glossary>"""


def guide(course: Course) -> str:
    source = GUIDE.read_text(encoding="utf-8").replace(f"({_LOCAL_SERVER}", "(?")
    return markup.top("guide") + markup.prose(source, course)
