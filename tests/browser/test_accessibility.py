"""Names for screen readers, and use without a mouse: by keyboard, and by finger on a tablet."""

import re

from saomlab.explorers.microsteps import MicroSteps
from saomlab.pages import PAGES
from tests.browser.graphs import wait_for_ties
from tests.browser.reading import expect, fits_the_window

NAMED_ROLES = {
    *("button", "link", "slider", "spinbutton", "textbox", "combobox", "switch", "checkbox", "radio"),
    *("image", "application", "heading", "navigation", "dialog"),
}
UNNAMED_FIGURES = """[...Bokeh.index.all_views()]
    .filter((view) => view.model.type === "Figure" && !(view.el.role && view.el.ariaLabel)).length"""


def tab_to(page, target):
    for _ in range(80):
        page.keyboard.press("Tab")
        if target.evaluate("(element) => element.matches(':focus')"):
            return
    raise AssertionError(f"Tab never reaches {target}")


def listen(page):
    page.evaluate("addEventListener('lab-say', ({detail}) => window.said = detail)")
    return lambda words: page.wait_for_function("(words) => window.said?.includes(words)", arg=words)


def test_every_page_has_a_title_a_heading_and_names_on_its_controls_and_figures(visit):
    page = visit()
    reader = page.context.new_cdp_session(page)
    for one in PAGES:
        page.get_by_role("navigation", name="Pages").get_by_role("link", name=one.title).click()
        expect(page).to_have_title(re.compile(f"{one.title}.*SAOM Lab"))
        page.wait_for_function("!document.documentElement.classList.contains('waiting')")
        if one.slug != "course":
            expect(page.get_by_role("heading", level=1)).to_have_text(one.title)
            page.get_by_role("main").get_by_role("button").first.wait_for()
        page.wait_for_function("Bokeh.documents[0].is_idle")
        nodes = [node for node in reader.send("Accessibility.getFullAXTree")["nodes"] if not node["ignored"]]
        named = [(node["role"]["value"], node.get("name", {}).get("value", "").strip()) for node in nodes]
        assert [role for role, name in named if role in NAMED_ROLES and not name] == [], one.slug
        assert ("link", "SAOM Lab") in named
        assert page.evaluate(UNNAMED_FIGURES) == 0, one.slug


def test_the_keyboard_picks_an_actor_toggles_a_tie_and_makes_the_choice(visit):
    page, core = visit("microsteps"), MicroSteps()
    hear = listen(page)
    wait_for_ties(page, core.model.start_state())
    tab_to(page, page.get_by_role("application", name="Network of 4 actors and 4 ties"))
    page.keyboard.press("ArrowRight")
    hear("A. Names B. Named by D.")
    page.keyboard.press("Enter")
    hear("A's options")

    tab_to(page, page.get_by_role("application", name="Adjacency matrix"))
    page.keyboard.press("ArrowRight")
    hear("A to C: no tie")
    page.keyboard.press("Enter")
    wait_for_ties(page, core.model.start_state().with_ties(add=[(0, 2)]))

    option = page.get_by_role("button", name=re.compile("^→ D "))
    tab_to(page, option)
    page.keyboard.press("Enter")
    expect(page.get_by_role("log")).to_contain_text("A adds → D")
    expect(option).to_be_focused()


def test_the_keyboard_works_a_fold_a_menu_and_a_switch(visit):
    page = visit("coevolution", data="four", horizon=1)
    tab_to(page, page.get_by_role("button", name="More settings", expanded=False))
    page.keyboard.press("Enter")
    menu = page.get_by_role("combobox", name="Start from")
    menu.wait_for()
    tab_to(page, menu)
    page.keyboard.press("ArrowDown")
    expect(page).to_have_url(re.compile("data=six"))
    tab_to(page, page.get_by_label("Arrange actors"))
    page.keyboard.press("Space")
    expect(page).to_have_url(re.compile("arranged=true"))


def test_space_plays_after_a_click_and_presses_after_a_tab(visit):
    page = visit("markov")
    pause, reseed = (
        page.get_by_role("button", name=name, exact=True) for name in ("Pause", "New random numbers")
    )
    reseed.click()
    expect(page).to_have_url(re.compile("seed=6"))
    page.keyboard.press("Space")
    expect(pause).to_be_visible()
    # A preset opens paused.
    page.get_by_role("button", name="Many cats").click()
    expect(pause).to_be_hidden()
    expect(page.get_by_text("Step 8 of")).to_be_visible()
    tab_to(page, reseed)
    page.keyboard.press("Space")
    expect(page).to_have_url(re.compile("preset=many&seed=6"))

    tab_to(page, page.get_by_role("button", name="Sleep 2.5 h"))
    page.keyboard.press("ArrowRight")
    page.keyboard.press("Enter")
    expect(page).to_have_url(re.compile("focus=1"))
    expect(page.get_by_role("button", name="Eat 20 min", pressed=True)).to_be_focused()


def test_an_upright_tablet_gets_the_whole_width_and_a_first_tap_only_points(browser, server):
    tablet = {"width": 820, "height": 1180}
    with browser.new_context(viewport=tablet, has_touch=True) as context:
        page = context.new_page()
        page.goto(f"{server.url}?page=microsteps&preset=closure", timeout=90_000)
        option = page.get_by_role("button", name=re.compile("^→ D "))
        option.tap(timeout=90_000)
        expect(page.get_by_role("row", name="transitive triplets 2 × 0.80 = 1.60")).to_be_visible()
        expect(page.get_by_role("log")).to_contain_text("No step yet")
        option.tap()
        expect(page.get_by_role("log")).to_contain_text("A adds → D")
        fits_the_window(page)
        assert page.get_by_role("group", name="Playback").bounding_box()["width"] > 0.9 * tablet["width"]
        expect(page.get_by_role("button", name="Toggle theme")).to_be_in_viewport(ratio=0.99)
