import re

import pytest

import saomcore as sc
from tests.browser.reading import expect, fits_the_window, to_each_extreme, wait_for_column

NAMES = ["Sleep", "Eat", "Play", "Chaos"]
WEIGHTS = [[0, 2, 0.83, 0.56], [0.71, 0, 0.81, 0.20], [0.05, 0.82, 0, 0.45], [0.91, 0.46, 0.61, 0]]


def type_in(field, words):
    field.fill(words)
    field.press("Enter")


def test_the_run_and_the_shares_are_the_cores(visit):
    page = visit("markov", seed=3)
    page.get_by_role("slider", name="Sleep").fill("1")
    type_in(page.get_by_label("Sleep to Eat"), "2")
    chain = sc.ctmc.Chain([1, 3, 1.2, 1.5], WEIGHTS)
    run = chain.simulate(0, 24, seed=3)
    shares = ", ".join(f"{name} {share:.0%}" for name, share in zip(NAMES, chain.stationary(), strict=True))
    expect(page.get_by_text(shares)).to_be_visible()
    wait_for_column(page, "stays", "x0", run.times[:9])
    page.get_by_role("button", name="Step").click()
    expect(page.locator(".state.now")).to_contain_text(NAMES[run.states[9]])
    fits_the_window(page)

    page.get_by_role("button", name="Survey", exact=True).click()
    expect(page).to_have_url(re.compile("view=survey&step=9"))
    copy = visit(url=page.url)
    expect(copy.get_by_text(f"{run.jumps} jumps")).to_be_visible()
    wait_for_column(copy, "stays", "y", run.states[:10])
    wait_for_column(copy, "survey", "y", run.at([0, 8, 16, 24]))
    expect(copy.locator(".state.now")).to_contain_text(NAMES[run.states[9]])
    copy.get_by_label("Speed").select_option("64")
    copy.get_by_role("group", name="Playback").get_by_role("button", name="Play").click()
    wait_for_column(copy, "stays", "x1", [*run.times[1:], 24])


def test_states_are_edited_and_their_names_stay_text(visit):
    page = visit("markov")
    page.get_by_role("button", name="Add a state").click()
    expect(page.locator(".state")).to_have_count(5)
    type_in(page.get_by_label("Name of state 5"), "<i>$$x$$")
    page.get_by_role("slider", name="<i>$$x$$").fill("0")
    expect(page.get_by_text("<i>$$x$$ is never left, so every cat ends there")).to_be_visible()
    type_in(page.get_by_label("Sleep to Eat"), "-1")
    expect(page.get_by_role("alert")).to_contain_text("not negative")
    expect(page.get_by_label("Sleep to Eat")).to_have_value("0.7")
    page.get_by_role("button", name="Remove Eat").click()
    expect(page.locator(".state")).to_have_count(4)


def test_a_tap_chooses_whose_holding_times_show(visit):
    page = visit("markov", preset="memoryless")
    page.locator(".state[aria-label^=Eat]").click()
    expect(page.get_by_text(re.compile("stays in Eat .* Theory: 20 min"))).to_be_visible()


@pytest.mark.parametrize(("view", "sliders"), [("shares", 4), ("holding", 5), ("many", 4), ("survey", 5)])
def test_every_slider_goes_to_its_extremes(visit, view, sliders):
    page = visit("markov", view=view)
    page.get_by_role("slider", name="Chaos").wait_for()
    assert to_each_extreme(page) == sliders
    expect(page.get_by_role("alert")).to_have_count(0)


def test_the_64_networks_are_a_chain(visit):
    chain = sc.ctmc.network_chain(3, 2, {"density": -1, "recip": 1.5})
    page = visit("markov", seed=3, preset="networks")
    expect(page.locator(".state")).to_have_count(64)
    wait_for_column(page, "run", "begin", chain.simulate(0, 5, seed=3).times)
    expect(page.locator(".state.next")).to_have_count(6)
    expect(page.get_by_text(f"0 ties {chain.stationary()[0]:.0%}")).to_be_visible()
    assert to_each_extreme(page) == 3
    page.get_by_role("button", name="A cat's day").click()
    expect(page.locator(".state")).to_have_count(4)
