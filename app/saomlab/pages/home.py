"""The home page. It stays light: no numba, no HoloViews, no figures."""

from functools import cache
from pathlib import Path

from saomlab.pages import PAGES, Page
from saomlab.text import Text
from saomlab.visitor import Visitor

_GUIDE = Page("guide", "For lecturers", "A short demo and a whole class, ready for the projector.")
STYLES = """
.home { max-width: 88em; margin: 0 auto; padding: clamp(0.3em, 100vh - 49em, 6em) 1em 0; }
h1 { margin-bottom: 0.5em; font-size: 2.1em; letter-spacing: -0.01em; }
.lead { font-size: 1.12em; max-width: 58em; margin-bottom: 1.3em; }
.cards { display: grid; grid-template-columns: repeat(auto-fill, minmax(max(250px, 22%), 1fr)); gap: 16px; }
.card { color: inherit; text-decoration: none; border: 1px solid var(--line); border-radius: 12px;
  overflow: hidden; transition: border-color 0.15s, transform 0.15s; }
.card:hover { border-color: var(--accent); transform: translateY(-2px); }
.card svg { display: block; width: 100%; background: var(--wash); }
.card h2 { font-size: 1.12em; margin: 0.65em 0.8em 0.15em; }
.card p { margin: 0 0.9em 0.8em; color: var(--muted); }
"""


def build(visitor: Visitor) -> Text:
    return Text(html(), stylesheets=[STYLES])


@cache
def html() -> str:
    cards = [
        *(_card(page, f"?page={page.slug}") for page in PAGES),
        _card(_GUIDE, "?page=course&lesson=guide"),
    ]
    return f"""<div class="home">
        <h1>See how networks and behaviour change together</h1>
        <p class="lead aside">In a stochastic actor-oriented model, people change their ties and their
        behaviour one small step at a time. Here you can watch those steps, move the weights behind them, and
        estimate the weights from your own data.</p>
        <div class="cards">{"".join(cards)}</div></div>"""


def _card(page: Page, address: str) -> str:
    picture = (Path(__file__).parent / "pictures" / f"{page.slug}.svg").read_text(encoding="utf-8")
    words = f"<h2>{page.title}</h2><p>{page.summary}</p>"
    return f'<a class="card" href="{address}">{picture}{words}</a>'
