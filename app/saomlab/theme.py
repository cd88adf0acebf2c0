"""The palette and the look that every page shares.

The hues follow Okabe and Ito's, which colour-blind readers can tell apart. Each has a contrast of 3 to 1 on
both the light and the dark background, so a mark need not know which is on. Words need 4.5 to 1: see `INKS`.
"""

from pathlib import Path

from bokeh.palettes import interp_palette

ADDED = "#009e73"
DROPPED = "#d55e00"
OBSERVED = "#c2629b"
SIMULATED = "#3b8fd4"
EXACT = "#c98200"
SELECTED = "#8a6fdf"
NEUTRAL = "#7d8590"  # Unchanged ties, baselines, and text drawn inside a figure.

CATEGORIES = (SIMULATED, EXACT, ADDED, OBSERVED, DROPPED, SELECTED, "#2a9db0", NEUTRAL)
LOW_TO_HIGH = ("#2166ac", "#4f97c9", "#9cc5df", "#d9d4c7", "#f3bd6b", "#e08e00", "#b35806")
# Bokeh's markers with their signs, for groups that colour alone must not tell apart.
SHAPES = {"circle": "●", "square": "■", "hex": "⬢", "diamond": "◆", "triangle": "▲", "plus": "✚", "star": "★"}

_MEANINGS = {
    "added": ADDED,
    "dropped": DROPPED,
    "observed": OBSERVED,
    "simulated": SIMULATED,
    "exact": EXACT,
    "selected": SELECTED,
    "neutral": NEUTRAL,
}

# For words in a colour: its shades for the light and the dark background.
INKS = {
    colour: (interp_palette((colour, "#000000"), 4)[1], interp_palette((colour, "#ffffff"), 4)[1])
    for colour in _MEANINGS.values()
}

# Every Panel component has its own shadow root, so each takes this among its stylesheets.
STYLESHEET = (
    ":host {"
    + "".join(
        f"--{meaning}: {colour}; --{meaning}-ink: light-dark({', '.join(INKS[colour])});"
        for meaning, colour in _MEANINGS.items()
    )
    + "}"
    + Path(__file__).with_name("theme.css").read_text(encoding="utf-8")
)

MATERIAL = {
    mode: {
        "palette": {"primary": {"main": accent}, "background": {"default": paper, "paper": paper}},
        "shape": {"borderRadius": 8},
        "typography": {"button": {"textTransform": "none", "letterSpacing": 0}},
        # Material UI shows the keyboard's focus only by a faint, pulsing ripple.
        "components": {
            "MuiButton": {"styleOverrides": {"root": {"lineHeight": 1.45}}},
            "MuiFormControlLabel": {"styleOverrides": {"label": {"fontSize": "inherit"}}},
            "MuiButtonBase": {
                "defaultProps": {"disableRipple": True},
                "styleOverrides": {
                    "root": {"&.Mui-focusVisible": {"outline": f"2px solid {accent}", "outlineOffset": 1}}
                },
            },
        },
    }
    for mode, accent, paper in [("light", "#1f6fb5", "#ffffff"), ("dark", "#6db3ee", "#14181f")]
}

# `styles=` for a layout that should read as one panel.
CARD = {"background": "rgb(125 133 144 / 0.09)", "border-radius": "10px", "padding": "10px 12px"}
# For a part that takes its size from the room there is, and never from what it holds.
SHRINKS = {"min-width": "0", "min-height": "0"}


def share(parts: float) -> dict[str, str]:
    """`styles=` for so many parts of a row or column."""
    return {"flex": f"{parts} 1 0", **SHRINKS}
