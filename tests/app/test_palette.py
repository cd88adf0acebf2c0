"""WCAG 2's contrast at level AA: 4.5 to 1 for words, and 3 to 1 for marks."""

import numpy as np
import pytest

from saomlab import theme

MODES = ("light", "dark")


def levels(colour):
    return np.array(list(bytes.fromhex(colour[1:]))) / 255


def contrast(*two):
    lights = [
        np.where(one <= 0.04045, one / 12.92, ((one + 0.055) / 1.055) ** 2.4) @ [0.2126, 0.7152, 0.0722]
        for one in two
    ]
    return (max(lights) + 0.05) / (min(lights) + 0.05)


def paper(mode, tint=theme.NEUTRAL, share=0.0):
    return (1 - share) * levels(theme.MATERIAL[mode]["palette"]["background"]["paper"]) + share * levels(tint)


def test_the_measure_gives_known_ratios():
    assert contrast(levels("#000000"), levels("#ffffff")) == pytest.approx(21)
    assert contrast(levels("#767676"), levels("#ffffff")) == pytest.approx(4.54, abs=0.005)


@pytest.mark.parametrize("mode", MODES)
def test_marks_show_on_the_page(mode):
    assert [one for one in {*theme.CATEGORIES, *theme.INKS} if contrast(levels(one), paper(mode)) < 3] == []


@pytest.mark.parametrize("mode", MODES)
def test_words_can_be_read_on_the_page_on_cards_and_when_selected(mode):
    plain = [paper(mode), paper(mode, share=0.11)]
    for shades in theme.INKS.values():
        for behind in [*plain, paper(mode, theme.SELECTED, 0.24)]:
            assert contrast(levels(shades[MODES.index(mode)]), behind) >= 4.5, shades
    for behind in plain:
        assert contrast(levels(theme.MATERIAL[mode]["palette"]["primary"]["main"]), behind) >= 4.5
