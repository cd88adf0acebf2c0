import re

from saomlab.explorers.microsteps import MicroSteps
from tests.browser.graphs import tap_actor, wait_for_ties
from tests.browser.reading import expect, fits_the_window, to_each_extreme, wait_for_column


def option(page, alter):
    return page.get_by_role("button", name=re.compile(f"^→ {alter} "))


def expect_probabilities(page, options, names):
    for row in options.table[options.table["alter"] >= 0].itertuples():
        expect(option(page, names[row.alter])).to_contain_text(f"{row.probability:.3f}")


def test_a_step_unfolds_with_the_engines_numbers(visit):
    page, core = visit("microsteps", step=0), MicroSteps(weights={"recip": 3})
    first = core.walk().steps.iloc[0]
    expect(page.get_by_text("add up to 12.0 opportunities")).to_be_visible()
    expect(page.get_by_text(f"{first.time:.3f} periods")).to_be_visible()
    page.keyboard.press("ArrowRight")
    expect(page.get_by_role("heading", name=f"{'ABCD'[first.actor]} gets an opportunity")).to_be_visible()
    page.keyboard.press("ArrowRight")
    page.get_by_role("slider", name="Reciprocity").fill("3")
    expect_probabilities(page, core.options(), "ABCD")
    fits_the_window(page)

    page.get_by_role("button", name="To the end").click()
    wait_for_ties(page, core.walk().process.state)
    outputs = core.outputs()
    for name in ("Opportunities", "Changes", "Net differences"):
        count = outputs[f"total_{name.lower().replace(' ', '_')}"]
        expect(page.get_by_role("row", name=f"{name} {count:.0f}", exact=True)).to_be_visible()
    expect(page.get_by_role("log").get_by_role("button")).to_have_count(core.walk().count)


def test_pointing_at_an_option_shows_its_triangles(visit):
    page = visit("microsteps", preset="closure")
    option(page, "D").hover()
    expect(page.get_by_role("row", name="transitive triplets 2 × 0.80 = 1.60")).to_be_visible()
    # The two-paths through B and C are ringed, and so is A.
    nodes = page.evaluate("Bokeh.documents[0].get_model_by_name('graph-nodes').data.x")
    wait_for_column(page, "graph-rings", "x", [nodes[1], nodes[2], nodes[0]])


def test_taps_steer_the_run_and_a_link_repeats_them(visit):
    page, core = visit("microsteps"), MicroSteps()
    for actor in (3, 2):
        tap_actor(page, actor)
        expect(page.get_by_role("heading", name=f"{'ABCD'[actor]}'s options")).to_be_visible()
    matrix = page.get_by_role("application", name="Adjacency matrix")
    cell = matrix.bounding_box()["width"] / 5
    matrix.click(position={"x": 3.5 * cell, "y": 1.5 * cell})
    expect(matrix).to_have_attribute("aria-label", re.compile("5 ties"))
    option(page, "D").click()
    expect(page.get_by_role("log")).to_contain_text("C adds → D")
    page.get_by_role("slider", name="Position").fill("6")
    expect(page).to_have_url(re.compile("step=6"))
    page.get_by_role("slider", name="Outdegree").fill("1")
    expect(page).to_have_url(re.compile("earlier="))

    for move in [("actor", 2), ("tie", 0, 2), ("choice", 3)]:
        core.intervene(*move)
    core.step = 6
    core.set_weight("density", 1)
    copy = visit(url=page.url)
    expect_probabilities(copy, core.options(), "ABCD")
    wait_for_ties(copy, core.model.start_state().with_ties(add=[(0, 2), (2, 3)]))

    # The page is drawn afresh when it is opened again.
    copy.get_by_role("link", name="SAOM Lab").click()
    expect(copy.get_by_role("log")).to_have_count(0)
    copy.get_by_role("link", name="Micro-steps", exact=True).click()
    expect_probabilities(copy, core.options(), "ABCD")
    copy.get_by_role("button", name="To the start").click()
    wait_for_ties(copy, core.model.start_state().with_ties(add=[(0, 2)]))
    expect(copy.get_by_role("application", name="Adjacency matrix, 5 ties")).to_be_visible()


def test_model_1_and_the_behaviours(visit):
    page = visit("microsteps", preset="model1")
    for kind in ("Return a tie 0.051", "Add a one-way tie 0.426", "Drop a one-way tie 0.427"):
        expect(page.get_by_role("heading", name=kind)).to_be_visible()
    page.get_by_role("button", name="Influence").click()
    chance = MicroSteps(preset="influence").outputs()["up"]
    expect(page.get_by_role("button", name="Step up to 3")).to_contain_text(f"{chance:.3f}")
    page.get_by_role("button", name="Drift", exact=True).click()
    core = MicroSteps(preset="drift")
    expect(page.get_by_role("row", name=f"Drift {core.outputs()['drift']:.2f}")).to_be_visible()
    page.get_by_role("button", name="To the end").click()
    wait_for_column(page, "graph-nodes", "value", core.walk().process.state.values["esteem"])


def test_every_slider_goes_to_its_extremes(visit):
    page = visit("microsteps", preset="drift", inspected="")
    page.get_by_role("slider", name="Average alter").wait_for()
    assert to_each_extreme(page) == 7
    expect(page.get_by_role("heading", name="A's options")).to_be_visible()
    expect(page.get_by_role("alert")).to_have_count(0)
    assert not any(word in page.locator(".board").inner_text() for word in ("NaN", "undefined"))
