"""Names that may be slips of the pen for other names."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set

_SHORTEST, _LONGEST = 4, 60
# Where more than this many names are one letter apart from one name, they are codes such as AAAB.
_MOST_ALIKE = 5
# In a bare edge list, how many times as often a name must occur to be the right spelling of another.
_COMMONER = 4


def likely_slips(
    counts: Counter[str], rosters: Sequence[Set[str]], settled: Set[str]
) -> dict[str, tuple[str, ...]]:
    """For each name that may be misspelt, the names that may be meant, the most used first.

    `counts` says how often each name occurs, and a roster holds the names that have a row in one table.
    """
    listed = set().union(*rosters)
    rank = {name: at for at, name in enumerate(sorted(counts, key=lambda n: (n not in listed, -counts[n])))}

    def may_be_meant(name: str, other: str) -> bool:
        if rank[other] >= rank[name] or any(name in roster and other in roster for roster in rosters):
            return False
        if listed:
            return other in listed
        return counts[name] == 1 < counts[other] or counts[other] >= _COMMONER * counts[name]

    found = {
        name: tuple(sorted((other for other in alike if may_be_meant(name, other)), key=rank.__getitem__))
        for name, alike in _alike(counts)
        if name not in settled
    }
    return {name: found[name] for name in sorted(found) if found[name]}


def _alike(names: Iterable[str]) -> Iterator[tuple[str, set[str]]]:
    """Each name with those that differ in accents, or by a letter added, dropped, changed or moved."""
    forms = {
        name: _forms(name) for name in names if len(name) <= _LONGEST and not any(map(str.isdigit, name))
    }
    having: dict[str, set[str]] = defaultdict(set)
    for name, own in forms.items():
        for form in own:
            having[form].add(name)
    for name, own in forms.items():
        if all(len(having[form]) <= _MOST_ALIKE + 1 for form in own):
            yield name, {other for form in own for other in having[form]} - {name}


def _forms(name: str) -> set[str]:
    """The name's bare letters, and these with each left out in turn. Names that are alike share a form."""
    letters = "".join(filter(str.isalpha, unicodedata.normalize("NFKD", name.casefold())))
    shortened = range(len(letters) if len(letters) >= _SHORTEST else 0)
    return {letters, *(letters[:at] + letters[at + 1 :] for at in shortened)} - {""}
