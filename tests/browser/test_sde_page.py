import re

import numpy as np
import pytest

import saomcore as sc
from tests.browser.reading import column, expect, fits_the_window, to_each_extreme, wait_for_column

TIMES = np.linspace(0, 3, 121)


def test_the_paths_and_readings_are_the_cores(visit):
    page = visit("sde")
    page.get_by_role("slider", name="Feedback").fill("-1.5")
    equation = sc.sde.SDE(-1.5, 6, 1)
    paths = equation.paths(0, 3, sc.sde.noise(120, 50, seed=1))
    wait_for_column(page, "heads", "y", paths[-1])
    assert column(page, "exact", "mean") == pytest.approx(equation.mean(TIMES), abs=1e-5)
    expect(page.get_by_text("mean = 4.00")).to_be_visible()
    page.get_by_role("slider", name="Position").fill("20")
    wait_for_column(page, "heads", "y", paths[20])
    row = f"Variance {equation.variance(0.5):.2f} {paths[20].var(ddof=1):.2f}"
    expect(page.get_by_role("row", name=row)).to_be_visible()
    fits_the_window(page)

    page.get_by_role("button", name="New random numbers").click()
    expect(page).to_have_url(re.compile("feedback=-1.5&step=20&seed=2"))
    wait_for_column(
        visit(url=page.url), "heads", "y", equation.paths(0, 3, sc.sde.noise(120, 50, seed=2))[20]
    )


def test_a_link_holds_the_speed_and_reset_restores_it(visit):
    page = visit("sde")
    page.get_by_role("combobox", name="Speed").select_option("0.5")
    page.get_by_role("button", name="Back").click()
    page.keyboard.press("-")
    expect(page).to_have_url(re.compile("speed=0.25"))
    again = visit(url=page.url)
    expect(again.get_by_role("combobox", name="Speed")).to_have_value("0.25")
    again.get_by_role("button", name="Reset").click()
    expect(again.get_by_role("combobox", name="Speed")).to_have_value("1")


def test_the_worked_example_shows_the_papers_figures(visit):
    page = visit("sde")
    page.get_by_role("button", name="One actor").click()
    expect(page.get_by_text(re.compile(r"0\.67\sz₀ \+ 0\.08 \+ 0\.16\sv − 0\.04\sx"))).to_be_visible()
    expect(page.get_by_text(re.compile(r"0\.25 \+ 0\.50\sv − 0\.125\sx"))).to_be_visible()


@pytest.mark.parametrize("view", ["readings", "variance", "euler"])
def test_every_slider_goes_to_its_extremes(visit, view):
    page = visit("sde", view=view)
    page.get_by_role("button", name="More settings").click()
    page.get_by_role("slider", name="Upper bound").wait_for()
    assert to_each_extreme(page) == 12
    expect(page.get_by_text("leave the picture")).to_be_visible()
    expect(page.get_by_role("alert")).to_have_count(0)


def test_a_start_outside_the_bounds_is_explained(visit):
    page = visit("sde", preset="bounds")
    page.get_by_role("slider", name="Start value").fill("5")
    expect(page.get_by_role("alert")).to_contain_text("between the bounds 0 and 4")
    page.get_by_role("slider", name="Start value").fill("2")
    expect(page.get_by_role("alert")).to_have_count(0)
