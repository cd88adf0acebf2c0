"""Install SAOM Lab into .venv, if that has not been done, and start it.

python run.py          open the dashboard; options are passed on to `saomlab`
python run.py test     run the tests; options are passed on to pytest
python run.py lint     run ruff, mypy and the import rules
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")


def call(program: str, *arguments: str) -> None:
    if status := subprocess.call([str(PROGRAMS / program), *arguments], cwd=ROOT):
        sys.exit(status)


def install(extras: str = "") -> None:
    # An environment's programs hold its path, so a folder that was moved needs them made again.
    recipe = (ROOT / "pyproject.toml").read_bytes() + bytes(ROOT) + extras.encode()
    done = ENVIRONMENT / f"installed-{hashlib.sha256(recipe).hexdigest()[:16]}"
    if not done.exists():
        print("Installing into .venv. This takes a minute or two, once.", flush=True)
        try:
            venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
        except OSError as error:
            sys.exit(f"{error}. Copy this folder to a place of your own, or run `pip install` on it.")
        call("python", "-m", "pip", "install", "--quiet", "--editable", f".{extras}")
        # Python 3.11 reads these paths in the system's code page, and on Windows would garble an accent.
        for paths in ENVIRONMENT.glob("**/site-packages/*saomlab.pth"):
            folders = (os.path.relpath(folder, paths.parent) for folder in (ROOT, ROOT / "app"))
            paths.write_text("\n".join(folders), encoding="ascii")
        done.touch()


def main(arguments: list[str]) -> None:
    if arguments[:1] == ["test"]:
        install("[test]")
        call("python", "-m", "pytest", *arguments[1:])
    elif arguments == ["lint"]:
        install("[test,lint]")
        call("ruff", "check")
        call("ruff", "format", "--check")
        call("mypy")
        call("lint-imports")
    else:
        install()
        # From the caller's folder, so that paths among the options mean what was typed.
        sys.exit(subprocess.call([str(PROGRAMS / "saomlab"), *arguments]))


if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("SAOM Lab needs Python 3.11 or later.")
    try:
        main(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
