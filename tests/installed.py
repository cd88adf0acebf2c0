"""Checks an installation from outside the checkout: its files, the README's example, a lesson and a fit.

python -m tests.installed FOLDER    the folder that holds its `python` and `saomlab`
"""

import re
import shutil
import subprocess
import sys
import tempfile
from ast import literal_eval
from contextlib import chdir
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from tests.browser.conftest import serving
from tests.test_docs import ROOT, examples

PLACES = """
import saomcore, saomlab
from saomlab.course.loader import BUILT_IN, GUIDE
print(ascii([*saomcore.__path__, *saomlab.__path__, str(BUILT_IN), str(GUIDE)]))
"""
# A file that our code opens without an encoding is an error, as it would be misread on Windows.
STRICT = ["-X", "warn_default_encoding", "-W", "always::EncodingWarning"]


def run(python, code):
    # What Windows gives a pipe.
    code = f"import sys; sys.stdout.reconfigure(encoding='cp1252')\n{code}"
    done = subprocess.run([python, *STRICT, "-c", code], capture_output=True)
    complaints = done.stderr.decode(errors="replace")
    assert done.returncode == 0, complaints
    assert not re.search(r"(saomcore|saomlab)[\\/][\w\\/]+\.py:\d+: EncodingWarning", complaints), complaints
    return done.stdout.decode("cp1252")


def check_files(python):
    *folders, guide = map(Path, literal_eval(run(python, PLACES)))
    assert guide.is_file()
    for source, folder in zip(("saomcore", "app/saomlab", "lessons"), folders, strict=True):
        assert not folder.is_relative_to(ROOT), f"{folder} is the checkout's own"
        wanted = [path.relative_to(ROOT / source) for path in (ROOT / source).rglob("*.*")]
        lost = [path for path in wanted if "__pycache__" not in path.parts and not (folder / path).exists()]
        assert wanted and not lost, lost


def check_example(python):
    (example,) = examples(ROOT / "README.md")
    summary = run(python, example)
    assert "avAlt" in summary and re.search(r"^Converged", summary, re.M), summary


def check_dashboard(saomlab):
    faults = []
    with (
        serving(["--no-browser"], Path("log.txt"), program=[saomlab]) as server,
        sync_playwright() as driver,
    ):
        page = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_default_timeout(300_000)
        expect.set_options(timeout=300_000)
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("response", lambda response: response.status >= 400 and faults.append(response.url))
        own = (server.url, "data:", "blob:")
        page.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
        page.goto(f"{server.url}?page=course&lesson=cat")
        expect(page.locator("lab-exercise").first).to_be_attached()
        expect(page.locator(".math svg").first).to_be_attached()
        page.get_by_role("navigation").get_by_role("link", name="Estimate", exact=True).click()
        page.get_by_role("button", name="Estimate", exact=True).click()
        expect(page.get_by_text("Converged.", exact=True)).to_be_visible()
    log = server.log.read_text(encoding="utf-8", errors="replace")
    assert not faults and "Traceback" not in log, (faults, log)


if __name__ == "__main__":
    programs = Path(sys.argv[1]).absolute()
    with tempfile.TemporaryDirectory() as elsewhere, chdir(elsewhere):
        check_files(programs / "python")
        check_example(programs / "python")
        check_dashboard(programs / "saomlab")
    print("The installation works.")
