"""The course without a browser: the built-in lessons, and a check that fails where it should."""

import math
import re

import panel as pn
import pytest

from saomlab import cli
from saomlab.course import markup, overview
from saomlab.course.check import check_lesson
from saomlab.course.exercises import Choice, Goal, Number
from saomlab.course.fields import Place, Words
from saomlab.course.lesson_view import LessonView
from saomlab.course.loader import BUILT_IN, FOLDER_VARIABLE, GUIDE, Snippet, load_course
from saomlab.course.proofreading import check_words
from saomlab.course.typed import readings
from saomlab.course.widgets import EXPLORERS, Widget
from saomlab.jobs import Job
from saomlab.pages import course as course_page
from saomlab.text import Message, Text, markdown
from saomlab.visitor import Visitor

COURSE = load_course(BUILT_IN)
GUIDE_TEXT = GUIDE.read_text(encoding="utf-8")
EXAMPLE = re.search(r"~~~markdown\n(.*?)~~~", GUIDE_TEXT, re.DOTALL)[1]


def folder_with(tmp_path, source, name="01-mine.md"):
    (tmp_path / name).write_bytes(source.encode() if isinstance(source, str) else source)
    return tmp_path


def faults_of(folder):
    course = load_course(folder)
    return course.faults + [fault for one in course.lessons.values() for fault in check_lesson(one, course)]


def shown(view):
    return "".join(text.html for text in pn.panel(view).select(Text))


@pytest.mark.parametrize("slug", COURSE.lessons)
def test_a_built_in_lesson_passes_the_check(slug):
    assert list(map(str, check_lesson(COURSE.lessons[slug], COURSE))) == []


def test_the_built_in_course_is_whole():
    assert len(COURSE.lessons) >= 12 and COURSE.faults == []
    for lesson in COURSE.lessons.values():
        exercises = lesson.exercises.values()
        assert lesson.goals and len(exercises) >= 4 and 15 <= lesson.minutes <= 25
        assert {type(exercise) for exercise in exercises} == {Choice, Number, Goal}
        assert all(exercise.hints for exercise in exercises)
        assert all(one.claims and one.mistakes for one in exercises if isinstance(one, Number))
        assert any(isinstance(block, Snippet) and not block.hidden for block in lesson.blocks)


def test_the_glossary_and_the_guide_have_no_raw_tex_or_dead_link():
    guide = Words(GUIDE_TEXT.replace("(http://localhost:5006/?", "(?"), Place(GUIDE, 1))
    texts = [guide, *(term.meaning for term in COURSE.glossary.values())]
    assert [str(fault) for words in texts for fault in check_words(words, COURSE)] == []
    assert all(f"`{name}`" in GUIDE_TEXT for name in EXPLORERS)


def test_every_term_is_introduced_in_a_lesson():
    text = "\n\n".join(lesson.text for lesson in COURSE.lessons.values())
    assert set(map(markup.term_of, markup.TERM_LINK.finditer(markdown(text)))) == set(COURSE.glossary)


def test_the_glossary_leads_to_the_section_that_introduces_a_term():
    link = re.search(r'<span>Jaccard index</span><a href="([^"]*)">Lesson 1<', overview.glossary(COURSE))
    assert link[1] == markup.address("waves", "enough-change-but-not-too-much")


def test_code_is_folded_away():
    html = shown(LessonView(COURSE.lessons["waves"], COURSE).layout)
    assert re.findall(r"<summary>(\w+) code</summary><pre", html) == ["Python", "R"]
    assert html.count("<pre") == 2


def test_the_guides_example_passes_the_command(tmp_path, capsys):
    with pytest.raises(SystemExit) as stop:
        cli.main(["check-lessons", str(folder_with(tmp_path, EXAMPLE))])
    assert stop.value.code == 0
    assert "runs their Python" in capsys.readouterr().out.splitlines()[0]


def test_the_command_fails_with_file_and_line(tmp_path, capsys):
    with pytest.raises(SystemExit) as stop:
        cli.main(["check-lessons", str(folder_with(tmp_path, EXAMPLE.replace("answer: 3", "answer: 4")))])
    assert stop.value.code == 1
    assert re.search(r"01-mine\.md:\d+: equilibrium_mean is 3, but the answer is 4", capsys.readouterr().out)


def test_one_file_can_be_checked_alone(tmp_path, capsys):
    folder_with(tmp_path, "No heading.", "02-broken.md")
    folder_with(folder_with(tmp_path, EXAMPLE), "", "notes.txt")
    for name, code in [("01-mine.md", 0), ("02-broken.md", 1), ("notes.txt", 1)]:
        with pytest.raises(SystemExit) as stop:
            cli.main(["check-lessons", str(tmp_path / name)])
        assert stop.value.code == code
        assert ("broken" in capsys.readouterr().out) == (name == "02-broken.md")


@pytest.mark.parametrize("arguments", [["--lessons"], ["check-lessons"]])
def test_a_folder_without_lessons_is_refused(arguments, tmp_path, capsys):
    for folder, cause in [(tmp_path, "has no lessons"), (tmp_path / "typo", "no folder")]:
        with pytest.raises(SystemExit):
            cli.main([*arguments, str(folder)])
        assert cause in capsys.readouterr().err


# What to replace, with what, the words on the line that is blamed, and part of the cause.
SLIPS = [
    ("answer: 3", "answer: 2.9", "check: {widget", "but the answer is 2.9"),
    ("value: 6", "value: 3.005", "value: 3.005", "accepted as right"),
    ("moves: {intercept: 4}", "moves: {intercept: 5}", "id: lower", "do not reach"),
    ("[1.9, 2.1]", "[1.9, 3.1]", "id: lower", "met before"),
    ("moves: {intercept: 4}", "moves: {diffusion: 2}", "id: lower", "no control 'diffusion'"),
    ("moves: {intercept: 4}", "moves: {intercept: 4.01}", "id: lower", "cannot reach 4.01"),
    ("is: higher", "is: lower", "is: lower", "not lower"),
    ("is: higher", "between: [0, 1]", "between: [0, 1]", "is 4, not between"),
    ("output: equilibrium_mean, is", "output: mode, is", "output: mode", "no output 'mode'"),
    ("use: sde", "use: ode", "use: ode", "no widget 'ode'"),
    ("feedback: -2\n", "feedbak: -2\n", "id: paths", "no setting called 'feedbak'"),
    ("feedback: -2\n", "feedback: -20\n", "id: paths", "cannot be built"),
    ("tolerance: 0.01", "tolerence: 0.01", "tolerence", "no field `tolerence`"),
    ("tolerance: 0.01", "answer: 5", "answer: 5", "given twice"),
    ("answer: 3", "answer: three", "answer: three", "Expected a number"),
    ("kind: choice", "kind: essay", "kind: essay", "no kind 'essay'"),
    ("- wrong: It raises it", "- right: It raises it", "- right: Nothing", "exactly one"),
    ("id: noise", "id: where", "id: where\nkind: choice", "used twice"),
    ("widget: paths\nask", "widget: path\nask", "id: lower", "no widget 'path'"),
    ("ask: Make the", "ask: Goal: make the", "ask: Goal", "not valid YAML"),
    ("[feedback](#)", "[fedback](#)", "fedback", "Write [fedback](#feedback)"),
    (
        "[feedback](#)",
        "[it](?page=course&lesson=dog)",
        "lesson=dog",
        "no lesson 'dog'. The lessons are: mine",
    ),
    ("[feedback](#)", "[it](?page=course&lesson=mine&at=x)", "at=x", "It has: paths, where"),
    ("```exercise\nid: noise", "```Exercize\nid: noise", "```Exercize", "Write `exercise`"),
    ("$-b_0/a$", "$ -b_0/a $", "$ -b_0", "raw TeX"),
    ("$-b_0/a$", r"\frac{b}{a}", "frac", "raw TeX"),
    ("does it.\n```", "does it.\n", "```exercise\nid: lower", "not closed"),
    ("minutes: 10", "requires: [cat]", "requires", "No lesson before"),
    ("title: Feedback\n", "", "summary:", "`title` is missing"),
    ("\n```widget", "\n```python\nx = 1\nx / 0\n```\n```widget", "x / 0", "ZeroDivisionError"),
    ("\n```widget", "\n```python\nx = 1\nx = = 2\n```\n```widget", "x = = 2", "SyntaxError"),
    ("check: {widget: paths, output: equilibrium_mean}", "check: {variable: y}", "variable: y", "No snippet"),
    ("feedback: -2\n", "feedback: !!python/object/apply:os.getpid []\n", "!!python", "cannot be read"),
    ("hints: [Set the drift to zero.]", "hints: [&a Twice, *a]", "&a", "starts with *"),
]


@pytest.mark.parametrize(("before", "after", "blamed", "cause"), SLIPS, ids=[slip[3] for slip in SLIPS])
def test_a_slip_is_reported_at_its_line(before, after, blamed, cause, tmp_path):
    source = EXAMPLE.replace(before, after, 1)
    (fault,) = faults_of(folder_with(tmp_path, source))
    assert fault.place == (tmp_path / "01-mine.md", source[: source.index(blamed)].count("\n") + 1)
    assert cause in str(fault)


def test_files_as_editors_save_them(tmp_path):
    folder_with(tmp_path, b"\xef\xbb\xbf" + EXAMPLE.replace("\n", "\r\n").encode(), "10 Later one.md")
    folder_with(tmp_path, EXAMPLE.replace("right: Nothing", "right: No"), "2-früh.md")
    folder_with(tmp_path, EXAMPLE.replace("One line", "Café").encode("cp1252"), "3-old.md")
    course = load_course(folder_with(tmp_path, "Notes to myself.", "README.md"))
    assert list(course.lessons) == ["früh", "later-one"]
    assert course.lessons["früh"].exercises["noise"].options[0].source == "No"
    assert [fault.brief for fault in course.faults] == [
        "3-old.md:3: This is not UTF-8. Save the file with that encoding."
    ]


def test_serving_runs_nothing_and_keeps_markup_as_text(tmp_path, monkeypatch):
    trace = tmp_path / "ran"
    snippet = f"```python\nopen({str(trace)!r}, 'w').close()\n```\n"
    source = EXAMPLE.replace("title: Feedback", "title: <b>Bold</b>") + "<u>under</u>\n\n" + snippet
    folder_with(tmp_path, "No heading.", "02-broken.md")
    monkeypatch.setenv(FOLDER_VARIABLE, str(folder_with(tmp_path, source)))
    visitor = Visitor(page="course")
    reader = course_page.build(visitor)
    assert "02-broken.md:1:" in shown(reader) and str(tmp_path) not in shown(reader)
    visitor.follow("page=course&lesson=mine")
    assert "&lt;b&gt;Bold" in shown(reader) and "&lt;u&gt;under" in shown(reader)
    assert not trace.exists()
    faults_of(tmp_path)
    assert trace.exists()


def test_a_folders_glossary_adds_to_the_built_in_one(tmp_path):
    folder_with(tmp_path, "## Clique\nAll name all.\n", "glossary.md")
    assert faults_of(folder_with(tmp_path, EXAMPLE + "A [clique](#) has many [ties](#tie).")) == []


def test_opening_a_lesson_builds_no_widget(monkeypatch):
    monkeypatch.setattr(Widget, "build", lambda widget: pytest.fail(f"{widget.id} was built"))
    for lesson in COURSE.lessons.values():
        assert shown(LessonView(lesson, COURSE).layout).count("<lab-view") == len(lesson.widgets)


def verdict(view, name, typed=""):
    replies = []
    view.judge(name, typed, replies.append)
    (only,) = replies
    return only


def test_a_lesson_that_is_opened_again_shows_its_text_first_and_keeps_its_settings():
    visitor = Visitor(page="course")
    reader = course_page.build(visitor)
    for away in ("page=course&lesson=glossary", "page=sde"):
        visitor.follow("page=course&lesson=waves")
        view = reader._lessons["waves"]
        view.show_widget("gaps")
        assert view.explorers["gaps"].zeros == (away == "page=sde")
        view.explorers["gaps"].zeros = True
        assert shown(reader).count("<lab-view") == 2
        visitor.follow(away)
        assert shown(view.layout).count("<lab-view") == 3


def test_answers_are_judged(tmp_path):
    course = load_course(folder_with(tmp_path, EXAMPLE))
    view = LessonView(course.lessons["mine"], course)
    verdicts = [verdict(view, "where", typed) for typed in ("6", "-3", "7", "many")]
    assert [(one.right, one.feedback, one.words[:9]) for one in verdicts] == [
        (False, 0, ""),
        (False, None, "Check the"),
        (False, None, "Try again"),
        (None, None, "Type just"),
    ]
    assert [verdict(view, "noise", typed).right for typed in ("0", "1", "")] == [True, False, None]
    assert verdict(view, "lower").words == "✗ Equilibrium: 3. It should be at most 2.1."
    view.show_widget("paths")
    view.explorers["paths"].feedback = 0.0
    assert verdict(view, "lower").words == "✗ Equilibrium: there is none with these settings."
    view.explorers["paths"].feedback = -6 / 2.1003
    assert verdict(view, "lower").words == "✗ Equilibrium: 2.1003. It should be at most 2.1."
    view.explorers["paths"].feedback = -3.0
    assert verdict(view, "lower")[:2] == (True, "✓ Equilibrium: 2.")


@pytest.mark.parametrize(
    ("lesson", "name", "typed", "right", "words"),
    [
        ("micro-steps", "four-actors", "4,096", True, ""),
        ("micro-steps", "four-actors", "4.096 networks", True, ""),
        ("cat", "nap-length", "2 1/2 h", True, ""),
        ("cat", "nap-length", "2.5 minutes", None, "Type just a number"),
        ("cat", "wake-to-play", "40", False, "add the % sign"),
        ("waves", "jaccard", ".5", False, "more decimals"),
        ("choice", "odds", "e^2,705", True, ""),
    ],
)
def test_answers_as_students_give_them(lesson, name, typed, right, words):
    judged = verdict(LessonView(COURSE.lessons[lesson], COURSE), name, typed)
    assert judged.right is right and words in judged.words


def test_a_goal_is_worked_out_in_a_job_from_the_settings_when_it_was_asked(monkeypatch):
    view, jobs = LessonView(COURSE.lessons["continuous"], COURSE), []
    view.show_widget("cutting")
    view.explorers["cutting"].levels = 5
    monkeypatch.setattr(Job, "start", lambda job, work, done: jobs.append(work))
    view.judge("half-seen", "", lambda _: pytest.fail("It was judged on the event loop"))
    view.explorers["cutting"].levels = 2
    assert jobs[0](None, None).right


def test_a_goal_that_the_view_does_not_show_is_no_attempt():
    view = LessonView(COURSE.lessons["fit"], COURSE)
    view.show_widget("triads")
    view.explorers["triads"].statistic = "indegree"
    judged = verdict(view, "repair")
    assert judged.right is None and "does not show “p for the triads”" in judged.words


def test_a_widget_that_cannot_be_built_says_so_in_its_place(tmp_path):
    course = load_course(folder_with(tmp_path, EXAMPLE.replace("feedback: -2\n", "feedbak: -2\n")))
    view = LessonView(course.lessons["mine"], course)
    view.show_widget("paths")
    (message,) = view.layout.select(Message)
    assert re.match(r"01-mine\.md:\d+: .*'feedbak'", message.words)


TYPED = {
    -0.25: ["-0.25", " −0,25 ", "-.25", "-1/4", "- 1 / 4", "-25 %", "–0.250", "-0,250", "-25 per cent", "-¼"],
    2.5: ["2 1/2", "2½", "5/2", "2.5 hours", "2,5h", "= 2.5", "about 2.5 Hours"],
    4096: ["4 096", "4\u202f096", "4'096", "2^12", "2¹²", "4096."],
    math.exp(-0.4): ["e^-0.4", "exp(−0,4)", "e^(-.4)"],
}


@pytest.mark.parametrize(("typed", "value"), [(one, value) for value in TYPED for one in TYPED[value]])
def test_numbers_as_people_type_them(typed, value):
    assert readings(typed, "hours") == [pytest.approx(value)]


@pytest.mark.parametrize(
    "typed", ["", "four", "1/0", "nan", "1e999", "2**3", "9^9999", "2 5", "2 hours 30", "1-2"]
)
def test_what_is_not_one_number_is_refused(typed):
    with pytest.raises(ValueError, match="Type"):
        readings(typed, "hours")
