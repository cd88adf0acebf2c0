import numpy as np
import pytest

import saomcore as sc
from tests.browser.reading import column, expect
from tests.cases import REAL_DATA
from tests.uploads import class_files

RAW = REAL_DATA / "raw"
real = pytest.mark.skipif(not RAW.exists(), reason="the real data sets are not part of the project")


@pytest.fixture(scope="module", autouse=True)
def compiled():
    sc.compile_engine()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def choose(page, name, value):
    page.get_by_role("combobox", name=name, exact=True).select_option(value)


def fill(page, name, text):
    box = page.get_by_role("textbox", name=name, exact=True)
    box.fill(text)
    page.keyboard.press("Tab")


def upload(page, paths):
    press(page, "1 Data")
    page.get_by_label("Drop your files here").set_input_files(paths)


def download(page, name, folder):
    with page.expect_download() as arriving:
        press(page, name)
    arriving.value.save_as(path := folder / arriving.value.suggested_filename)
    return path


def estimate(page, button="Estimate"):
    press(page, button)
    expect(page.get_by_role("button", name="Read and check this fit")).to_be_visible(timeout=180_000)


def fit_checks(page):
    press(page, "Goodness of fit")
    table = page.get_by_role("table", name="Goodness of fit")
    expect(table).to_contain_text("triad census", timeout=120_000)
    last_plot = page.locator("[role=img][aria-label^=Chart]:visible").last.bounding_box()
    assert last_plot["y"] + last_plot["height"] <= table.bounding_box()["y"]
    return table.inner_text()


def shown_estimates(page):
    rows = page.locator("table[aria-label=Estimates]:visible tbody tr:not(.section)").all()
    return [float(row.locator("td").first.inner_text().replace("−", "-")) for row in rows]


def test_one_button_gives_a_converged_fit(visit):
    page = visit("estimate")
    expect(page.get_by_role("combobox", name="Data")).to_have_value("school")
    expect(page.get_by_role("combobox", name="Model")).to_have_value("model2")
    expect(page.get_by_role("button", name="Estimate", exact=True)).to_be_in_viewport()
    estimate(page)

    preset = sc.MODEL_PRESETS["model2"]
    fit = preset.model(sc.load_example("school")).fit(seed=1, conditional=preset.conditional)
    expect(page.get_by_text("Converged.", exact=True)).to_be_in_viewport()
    expect(page.get_by_text("The data are simulated.")).to_be_visible()
    assert shown_estimates(page) == pytest.approx(fit.params.tolist(), abs=6e-4)
    assert column(page, "traces", "label").tolist() == fit.free


def test_a_search_shows_its_progress_and_can_be_cancelled(visit):
    page = visit("estimate", model="coevolution")
    press(page, "Estimate")
    expect(page.get_by_role("status").filter(has_text=" runs")).to_be_in_viewport(ratio=0.9)
    expect(page.get_by_text("These values are still moving.")).to_be_visible()
    press(page, "Cancel")
    expect(page.get_by_text("Cancelled.")).to_be_in_viewport(ratio=0.9)
    expect(page.get_by_text("Press Estimate.")).to_be_visible()


def test_from_files_to_a_project_that_reopens_in_another_browser(visit, browser, server, tmp_path):
    page = visit("estimate")
    upload(page, class_files(tmp_path))
    press(page, "Use these data")
    expect(page.get_by_role("alert")).to_contain_text("9")
    choose(page, "Code 9 in friends", "missing")
    press(page, "Use these data")
    expect(page.get_by_text("25 actors, 3 waves.", exact=True)).to_be_visible()
    page.wait_for_function(
        "[...Bokeh.documents[0].all_models].some((m) => m.name === 'wave3-nodes' && m.data.x.length === 25)"
    )

    press(page, "2 Specify")
    page.get_by_role("textbox", name="Search the effects").fill("same value")
    expect(page.locator('[data-name="About recip"]')).to_be_hidden()
    page.get_by_role("button", name="+ sex sameX(sex)").click()
    expect(page.get_by_role("textbox", name="Formulas")).to_have_value(
        "friends ~ density + recip + sameX(sex)"
    )
    estimate(page, "Estimate this model")
    estimates = shown_estimates(page)
    press(page, "Read and check this fit")
    checks = fit_checks(page)
    assert "friends" not in page.url

    press(page, "5 Keep")
    saved = download(page, "Save the project", tmp_path)
    assert sc.open_project(saved).fits["Fit 1"].params.tolist() == pytest.approx(estimates, abs=6e-4)
    assert "Goodness of fit" in download(page, "HTML report", tmp_path).read_text(encoding="utf-8")

    page.reload()
    expect(page.get_by_text("Converged.", exact=True)).to_be_visible()
    assert shown_estimates(page) == estimates

    with browser.new_context() as stranger:
        other = stranger.new_page()
        other.goto(page.url, timeout=90_000)
        press(other, "4 Read")
        expect(other.get_by_text("There is no fit to read yet.")).to_be_visible()
        upload(other, [saved])
        expect(other.locator("table[aria-label=Estimates]:visible")).to_contain_text("sameX(sex)")
        assert shown_estimates(other) == estimates
        assert fit_checks(other) == checks


def test_names_stay_text_and_mistakes_cost_nothing(visit, tmp_path):
    markup = "<img src=x onerror=window.ran=1><script>window.ran=1</script>"
    page = visit("estimate", data="class", seed=markup, colour="red")
    expect(page.get_by_text("The address's “seed” was left out.")).to_contain_text("“colour” was left out")
    expect(page.get_by_role("combobox", name="Data")).to_have_value("class")

    damaged = tmp_path / "damaged.saomlab"
    damaged.write_bytes(sc.Project(sc.load_example("class")).to_bytes()[:-200])
    upload(page, [damaged])
    expect(page.get_by_role("alert")).to_contain_text("project")

    upload(page, class_files(tmp_path, first_id=markup))
    choose(page, "Code 9 in friends", "missing")
    fill(page, "Name of the data set", markup)
    fill(page, "Name of sex", markup)
    expect(page.get_by_role("combobox", name=f"Role of {markup}")).to_be_visible()
    press(page, "Use these data")
    expect(page.get_by_text("25 actors, 3 waves.", exact=True)).to_be_visible()

    press(page, "2 Specify")
    formulas = page.get_by_role("textbox", name="Formulas")
    fill(page, "Formulas", "friends ~ density + recipp")
    expect(page.get_by_role("alert")).to_contain_text("'recip'")
    press(page, "Estimate this model")
    expect(page.get_by_text("First correct “Formulas”")).to_be_visible()
    expect(formulas).to_have_value("friends ~ density + recipp")
    fill(page, "Formulas", f"friends ~ density + recip + sameX({sc.quote(markup)})")
    estimate(page, "Estimate this model")
    press(page, "Read and check this fit")
    press(page, "In words")
    expect(page.get_by_role("table", name="In words")).to_contain_text(markup)
    press(page, "Selection and influence")
    expect(page.get_by_text(f"Selection on {markup}").first).to_be_visible()
    assert page.evaluate("window.ran") is None
    assert page.locator("img[src=x]").count() == 0


def test_a_file_past_the_limit_is_refused_before_it_is_sent(visit, tmp_path):
    with (large := tmp_path / "large.csv").open("wb") as file:
        file.truncate(sc.MAX_UPLOAD_BYTES + 2**20)
    page = visit("estimate")
    upload(page, [large])
    expect(page.get_by_role("alert")).to_contain_text("large.csv is 101.0 MB, and the limit is 100 MB.")


@real
def test_glasgow_gives_the_published_estimates_and_money_runs(visit):
    page = visit("estimate")
    upload(page, [RAW / "Glasgow_data.zip"])
    press(page, f"Load {sc.CLASSICS['glasgow'].title}")
    expect(page.get_by_text("129 actors, 3 waves")).to_contain_text("Lynn Michell and Patrick West")
    press(page, "3 Estimate")
    choose(page, "Model", "model2")
    estimate(page)
    published = [10.761, 8.981, -2.859, 1.991, 0.448, 0.159, -0.154, 0.912, 0.077, 0.109, 0.380]
    errors = [1.054, 0.850, 0.053, 0.089, 0.026, 0.103, 0.097, 0.093, 0.063, 0.061, 0.117]
    assert np.abs((np.array(shown_estimates(page)) - published) / errors).max() < 0.25

    press(page, "1 Data")
    press(page, "Select and transform")
    choose(page, "Variable to transform", "money")
    choose(page, "Transform", "log1p")
    press(page, "Apply")
    expect(page.get_by_text("Applied to money")).to_be_visible()
    press(page, "2 Specify")
    fill(page, "Formulas", "friendship ~ density + recip + simX(money)\nmoney ~ feedback + intercept")
    estimate(page, "Estimate this model")
    expect(page.get_by_role("table", name="Estimates")).to_contain_text("feedback")
    assert shown_estimates(page)[-2] < 0


@real
@pytest.mark.parametrize(("name", "files"), [("knecht", "klas12b*"), ("vandebunt", "V*")])
def test_classic_sets_load_from_their_raw_files_and_fit(visit, name, files):
    page = visit("estimate")
    upload(page, sorted(RAW.glob(files)))
    press(page, f"Load {sc.CLASSICS[name].title}")
    expect(page.get_by_text(f"{sc.CLASSICS[name].credit} Distributed")).to_be_visible()
    press(page, "3 Estimate")
    estimate(page)
    expect(page.get_by_text("Converged.", exact=True)).to_be_visible()
