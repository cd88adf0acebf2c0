"""A wave of a network as a record whose size follows its ties, and back.

Actors fall into classes as senders and as receivers, and a small table gives the usual code from each class
to each. Only the cells that differ from it are listed. So a missing row, an absent actor, or the structural
zeros between school classes cost no more than the empty cells do.
"""

from functools import partial
from typing import Any

import numpy as np

from saomcore.data import MISSING, STRUCTURAL_ZERO
from saomcore.data.base import check_size
from saomcore.data.codes import column_counts, pairs_of
from saomcore.export.archive import WHOLE_NUMBERS, Reader, Writer, field

_USUAL_CODES = np.array([0, MISSING, STRUCTURAL_ZERO], np.int8)
# More groups than this are small ones, whose cells take less room in a list than the table would.
_MOST_GROUPS = 1000


def _classes(missing: np.ndarray, barred: np.ndarray) -> np.ndarray:
    """Per row, a number for its group of open cells and for whether most of those are missing."""
    others = len(barred) - 1 - column_counts(barred.T)
    # The diagonal is open, so all members of a group find the same first member.
    group = np.where(others > 0, barred.argmin(axis=1), -1)
    if len(np.unique(group)) > _MOST_GROUPS:
        group = np.minimum(group, 0)
    unobserved = 2 * column_counts(missing.T) > others
    return np.unique(2 * group + unobserved, return_inverse=True)[1]


def _block_counts(cells: np.ndarray, senders: np.ndarray, receivers: np.ndarray) -> np.ndarray:
    """How many cells are true, from each class to each."""
    rows = (column_counts(cells[senders == one]) for one in range(senders.max() + 1))
    return np.array([np.bincount(receivers, row) for row in rows])


def _expected(usual: np.ndarray, senders: np.ndarray, receivers: np.ndarray) -> np.ndarray:
    codes = usual[:, receivers].take(senders, axis=0)
    np.fill_diagonal(codes, 0)
    return codes


def wave_record(codes: np.ndarray, writer: Writer) -> dict[str, str]:
    if codes.min() == MISSING or codes.max() >= STRUCTURAL_ZERO:
        missing, barred = codes == MISSING, codes == STRUCTURAL_ZERO
        senders, receivers = _classes(missing, barred), _classes(missing.T, barred.T)
        counts = [_block_counts(cells, senders, receivers) for cells in (missing, barred)]
        rest = np.outer(np.bincount(senders), np.bincount(receivers)) - sum(counts)
        usual = _USUAL_CODES[np.argmax([rest, *counts], axis=0)]
        pairs = pairs_of(codes != _expected(usual, senders, receivers))
    else:
        senders = receivers = np.zeros(len(codes), int)
        usual, pairs = np.zeros((1, 1), np.int8), pairs_of(codes != 0)
    cells = np.vstack([pairs.T, codes[tuple(pairs.T)]])
    arrays = {"sender_classes": senders, "receiver_classes": receivers, "usual": usual, "cells": cells}
    return {key: writer.array(array, WHOLE_NUMBERS) for key, array in arrays.items()}


def _read_wave(record: object, actors: int, reader: Reader) -> np.ndarray:
    read = partial(reader.array, record, dtype=WHOLE_NUMBERS)
    senders, receivers = read("sender_classes", actors), read("receiver_classes", actors)
    usual, cells = read("usual", None, None), read("cells", 3, None)
    places = [(senders, usual.shape[0]), (receivers, usual.shape[1]), (cells[:2], actors)]
    if max(usual.shape) > actors or any(((own < 0) | (own >= end)).any() for own, end in places):
        raise ValueError("One of its waves names an actor or a class that does not exist")
    if any((own != own.astype(np.int8)).any() for own in (usual, cells[2])):
        raise ValueError("One of its waves has a code that does not exist")
    codes = _expected(usual.astype(np.int8), senders, receivers)
    codes[cells[0], cells[1]] = cells[2]
    return codes


def read_waves(record: dict[str, Any], reader: Reader) -> list[np.ndarray]:
    """The codes of each wave. A small file can describe a huge network, so the limits are checked first."""
    waves, actors = field(record, "waves", list), field(record, "n_actors", int)
    check_size(actors=actors, waves=len(waves))
    reader.check(len(waves) * actors**2)
    return [_read_wave(wave, actors, reader) for wave in waves]
