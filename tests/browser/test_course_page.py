"""The course in Chromium."""

import re

import pytest

from saomlab.course.loader import BUILT_IN, GUIDE, load_course
from tests.browser.conftest import serving
from tests.browser.reading import expect

COURSE = load_course(BUILT_IN)
PAGE_LINKS = dict.fromkeys(
    re.findall(r"\(http://localhost:5006/(\?page=(?!course)[^)]+)\)", GUIDE.read_text("utf-8"))
)


def exercise(page, name):
    return page.locator(f'lab-exercise[name="{name}"]')


def answer(page, name, *, typed=None, option=None):
    form = exercise(page, name)
    if typed is not None:
        form.get_by_role("textbox").fill(typed)
    if option is not None:
        form.get_by_role("radio", name=option).check()
    form.get_by_role("button", name="Check").click()
    return form.get_by_role("status")


def progress(page):
    return page.locator(".top lab-progress")


def test_a_lesson_is_completed_and_its_progress_kept(visit):
    page = visit("course")
    page.get_by_role("link", name="Start lesson 1").click()
    expect(answer(page, "changes", typed="many")).to_contain_text("Type just a number")
    expect(answer(page, "changes", typed="4")).to_contain_text("change in the total", use_inner_text=True)
    exercise(page, "changes").get_by_text("Hint", exact=True).click()
    expect(exercise(page, "changes").get_by_text("right-hand table")).to_be_visible()
    expect(exercise(page, "changes").get_by_text("which makes 60")).to_be_hidden()
    expect(answer(page, "changes", typed="60")).to_contain_text("Right.")
    expect(answer(page, "jaccard", typed="0,49")).to_contain_text("Right.")
    expect(answer(page, "longest-wait")).to_contain_text("should be at most 0.32")
    page.get_by_role("slider", name="Months").fill("29")
    expect(page.get_by_text("29 months later")).to_be_visible()
    expect(answer(page, "longest-wait")).to_contain_text("Right.")
    expect(answer(page, "missing", option="denser")).to_contain_text("Not yet.")
    expect(answer(page, "missing", option="sparser")).to_contain_text("Right.")
    expect(answer(page, "which-data", option="cannot separate")).to_contain_text("Right.")
    expect(progress(page)).to_have_text("5 of 5 solved")

    page.reload()
    expect(progress(page)).to_have_text("5 of 5 solved")
    expect(exercise(page, "jaccard").get_by_role("textbox")).to_have_value("0,49")
    expect(exercise(page, "missing").get_by_role("radio", name="sparser")).to_be_checked()

    page.get_by_role("link", name="Next A cat's day").click()
    expect(page.get_by_role("heading", name="A cat's day")).to_be_in_viewport()
    expect(page).to_have_url(re.compile("lesson=cat"))
    page.go_back()
    expect(page.get_by_role("heading", name="Networks over time")).to_be_visible()

    page.get_by_role("link", name="All lessons").first.click()
    page.get_by_role("textbox", name="Your name").fill("Zoë")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download my progress").click()
    report = download.value.path().read_text(encoding="utf-8")
    assert "Name: Zoë" in report and "1. Networks over time: 5 of 5 solved" in report
    assert re.search(r"\(changes\): solved on [\d-]+; attempts: 2; read a hint first; answer: 60", report)
    assert "(nap-length): not tried" in report

    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Start afresh").click()
    expect(progress(page)).to_contain_text(re.compile("^0 of"))


@pytest.mark.parametrize("slug", COURSE.lessons)
def test_a_lesson_shows_no_raw_tex_and_no_broken_view(visit, slug):
    page = visit("course", lesson=slug)
    expect(page.get_by_role("heading", level=1)).to_have_text(COURSE.lessons[slug].title)
    for name in COURSE.lessons[slug].widgets:
        page.locator(f'lab-anchor[name="{name}"]').evaluate("anchor => anchor.scrollIntoView()")
        expect(page.locator(f'lab-view[name="{name}"]')).to_have_count(0, timeout=120_000)
    expect(page.get_by_role("button", name="Reset")).to_have_count(
        len(COURSE.lessons[slug].widgets), timeout=120_000
    )
    expect(page.locator("progress:visible")).to_have_count(0, timeout=120_000)
    expect(page.locator(".math:not([role])")).to_have_count(0)
    assert page.locator(".math[role] svg").count() > 0
    # MathJax marks a syntax error as such, and shows a command that it does not know in red.
    expect(page.locator('.math [data-mml-node="merror"], .math [fill="red"], .notice.error')).to_have_count(0)


def test_views_wait_for_the_reader_and_terms_explain_themselves(visit):
    page = visit("course", lesson="cat")
    expect(page.locator('lab-view[name="day"]')).to_have_count(0, timeout=120_000)
    expect(page.locator('lab-view[name="survey"]')).to_have_count(1)
    page.get_by_role("button", name="state space").click()
    meaning = page.locator("[popover]:popover-open")
    expect(meaning).to_contain_text("All the states")
    meaning.get_by_role("link", name="Glossary").click()
    expect(page.locator("dt", has_text="State space")).to_be_in_viewport()
    page.get_by_role("textbox", name="Find a word").fill("jacc")
    expect(page.locator("dt:visible")).to_have_text([re.compile("Jaccard")])


def test_a_reader_comes_back_to_the_place_that_they_left(visit):
    page = visit("course", lesson="waves")
    word = page.get_by_role("button", name="influence", exact=True)
    word.click()
    page.locator("[popover]:popover-open").get_by_role("link", name="Glossary").click()
    expect(page.get_by_role("heading", name="Glossary")).to_be_visible()
    page.go_back()
    expect(word).to_be_in_viewport()
    page.reload()
    expect(word).to_be_in_viewport()
    page.goto(page.url.replace("lesson=waves", "lesson=contents"))
    page.get_by_role("link", name="Continue lesson 1").click()
    expect(word).to_be_in_viewport()


def test_a_link_keeps_its_place_while_the_view_above_it_is_drawn(visit):
    page = visit("course", lesson="waves", at="gaps")
    expect(page.get_by_role("slider", name="Months")).to_be_attached(timeout=120_000)
    expect(page.get_by_text("Some pupils of a simulated school")).to_be_in_viewport()
    expect(page.get_by_role("heading", name="The network as a table")).not_to_be_in_viewport()


def test_the_guide_leads_into_a_lesson(visit):
    page = visit("course", lesson="guide")
    page.get_by_role("link", name="Be the algorithm").click()
    expect(page.get_by_role("slider", name="Weight of a mutual tie")).to_be_in_viewport(timeout=120_000)


def test_the_guides_links_to_other_pages_are_understood(visit):
    page = visit("course", lesson="guide")
    for link in PAGE_LINKS:
        page.locator(f'a[href="{link}"]').first.click()
        expect(page.get_by_role("group", name="Presets")).to_be_visible(timeout=120_000)
        expect(page).to_have_url(re.compile(re.escape(link) + "$"))
        expect(page.locator(".notice.warning:visible, .notice.error:visible")).to_have_text([])
        page.get_by_role("link", name="Course", exact=True).click()


def test_a_lecturers_own_lessons_are_served(browser, tmp_path):
    example = re.search(r"~~~markdown\n(.*?)~~~", GUIDE.read_text("utf-8"), re.DOTALL)[1]
    (tmp_path / "01-mine.md").write_text(example, encoding="utf-8")
    command = ["-m", "saomlab.cli", "--no-browser", "--lessons", str(tmp_path)]
    with serving(command, tmp_path / "log.txt") as server, browser.new_context() as context:
        page = context.new_page()
        page.goto(f"{server.url}?page=course", timeout=120_000)
        page.get_by_role("link", name="Feedback").click()
        expect(answer(page, "where", typed="3")).to_contain_text("Right.")
        expect(progress(page)).to_have_text("1 of 3 solved")


def test_a_link_reproduces_a_widget_in_a_lesson(visit):
    lesson = COURSE.lessons["noise"]
    name = next(name for name, widget in lesson.widgets.items() if "feedback" in widget.controls)
    page = visit("course", lesson="noise", at=name)
    # Its neighbour has such a slider too, and may be drawn first.
    sliders = page.get_by_role("slider", name="Feedback")
    expect(sliders.nth(1)).to_be_attached()
    slider = sliders.first
    slider.fill("-0.75")
    expect(page).to_have_url(re.compile(f"at={name}&.*feedback=-0.75"))
    page.goto(page.url)
    expect(slider).to_have_value("-0.75")
    expect(slider).to_be_in_viewport()
