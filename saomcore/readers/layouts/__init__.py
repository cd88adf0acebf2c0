"""From a sheet to its pieces: finding the header, the layout, the ids and the waves."""

from .cutting import cut
from .piece import LAYOUTS, PAIR_LAYOUTS, Piece
from .waves import split_wave

__all__ = ["LAYOUTS", "PAIR_LAYOUTS", "Piece", "cut", "split_wave"]
