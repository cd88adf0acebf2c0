"""Every speed benchmark in turn, and then each target with its figure. Run it on an idle machine.

    python benchmarks/speed.py [PART ...]

All parts take about 45 minutes, most of it RSiena's. The exit status is 1 if a target is missed or a part
fails. Each part's script has further options.
"""

import argparse
import subprocess
import sys
from pathlib import Path

from targets import MARKS

PARTS = {
    "fits": ["rsiena.py", "fits", "all"],
    "runs": ["rsiena.py", "runs", "all"],
    "scale": ["scale.py"],
    "chores": ["chores.py", "--cold"],
    "opening": ["opening.py"],
    "checks": ["fit_checks.py"],
    "pages": ["pages.py"],
    "whatif": ["whatif.py"],
    "class": ["classroom.py"],
}


def verdicts(part: str) -> list[str]:
    script, *arguments = PARTS[part]
    command, found = [sys.executable, "-u", str(Path(__file__).parent / script), *arguments], []
    print(f"\n== {part}", flush=True)
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        for line in process.stdout:
            if line.startswith(MARKS):
                found.append(line)
            else:
                print(line, end="", flush=True)
    return [*found, f"{MARKS[1]} the part {part!r} failed\n"] if process.returncode else found


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}; by default all")
    parts = parser.parse_args().parts or list(PARTS)
    if unknown := set(parts) - set(PARTS):
        parser.error(f"there is no part {min(unknown)}; there are {', '.join(PARTS)}")
    lines = [line for part in parts for line in verdicts(part)]
    print("\n== Targets\n" + "".join(lines), end="")
    sys.exit(any(line.startswith(MARKS[1]) for line in lines))


if __name__ == "__main__":
    main()
