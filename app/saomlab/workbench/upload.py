"""Files on their way to becoming a study, with the visitor's choices about them."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

import saomcore as sc

Files = tuple[tuple[str, bytes], ...]
Code = float | str

_USUAL_CODES: dict[Code, str] = {
    0: "no_tie",
    1: "tie",
    sc.STRUCTURAL_ZERO: "absent",
    sc.STRUCTURAL_ONE: "forced",
}


def is_project(name: str) -> bool:
    return name.lower().endswith(sc.PROJECT_SUFFIX)


class Origin(NamedTuple):
    """What a table was before any choice, to know it when it is read again."""

    file: str
    variable: str
    waves: tuple[int, ...] | None
    layout: str | None


class Entry(NamedTuple):
    table: sc.Table
    origin: Origin
    found: Mapping[Code, int]  # Counted once, as a matrix may have millions of cells.


@dataclass(frozen=True, eq=False)
class Upload:
    files: Files = ()
    entries: tuple[Entry, ...] = ()
    options: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    classics: tuple[str, ...] = ()
    presence_option: int = 1
    without_row: str | None = None
    title: str = "My data"
    doubtful_names: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # With who may be meant.
    spellings: Mapping[str, str] = field(default_factory=dict)

    def reading(self, files: Files = (), options: Mapping[str, Mapping[str, Any]] | None = None) -> Self:
        """With more files, or other options for some. Slow. A file replaces an earlier one of its name."""
        everything = tuple((dict(self.files) | dict(files)).items())
        per_file = {**self.options, **(options or {})}
        entries = []
        for table in sc.read_tables(everything, per_file=per_file):
            origin = Origin(table.file, table.variable, table.waves, table.layout)
            entries.append(Entry(table, origin, table.found_codes if "network" in table.roles else {}))
        classics = tuple(sc.find_classics(everything))
        return replace(self, files=everything, entries=tuple(entries), options=per_file, classics=classics)

    def with_choices_of(self, earlier: "Upload") -> Self:
        entries = []
        for entry in self.entries:
            before = [old.table for old in earlier.entries if old.origin == entry.origin]
            parts = entry.table.split() if len(before) > 1 else [entry.table]
            if len(parts) == len(before):
                names = ("role", "variable", "waves", "codes")
                pairs = zip(parts, before, strict=True)
                parts = [replace(new, **{name: getattr(old, name) for name in names}) for new, old in pairs]
            else:
                parts = [entry.table]
            entries += [entry._replace(table=part) for part in parts]
        choices = ("title", "presence_option", "without_row", "doubtful_names", "spellings")
        return replace(self, entries=tuple(entries), **{name: getattr(earlier, name) for name in choices})

    @property
    def groups(self) -> list[list[int]]:
        """The places of the tables that make each variable: faults first, then networks."""
        groups: dict[object, list[int]] = {}
        for at, entry in enumerate(self.entries):
            table = entry.table
            groups.setdefault((table.variable, table.roles) if table.layout else at, []).append(at)
        tables = [entry.table for entry in self.entries]
        return sorted(
            groups.values(), key=lambda at: (not tables[at[0]].problem, "network" not in tables[at[0]].roles)
        )

    def first(self, places: list[int]) -> sc.Table:
        return self.entries[places[0]].table

    def choosing(self, places: Iterable[int], **choices: Any) -> Self:
        entries = list(self.entries)
        for at in places:
            entries[at] = entries[at]._replace(table=entries[at].table.choose(**choices))
        return replace(self, entries=tuple(entries))

    def splitting(self, at: int) -> Self:
        parts = (self.entries[at]._replace(table=part) for part in self.entries[at].table.split())
        return replace(self, entries=(*self.entries[:at], *parts, *self.entries[at + 1 :]))

    def found(self, places: list[int]) -> dict[Code, int]:
        """How often each code occurs that needs a meaning: a network's, or an attribute's doubtful ones."""
        counts: Counter[Code] = Counter()
        for entry in (self.entries[at] for at in places):
            if entry.table.role == "network":
                counts.update({code: count for code, count in entry.found.items() if code != "NA"})
            elif entry.table.role not in ("ignore", "presence"):
                counts.update(entry.table.doubtful_codes)
        return dict(sorted(counts.items(), key=lambda item: (isinstance(item[0], str), item[0])))

    def meanings(self, places: list[int]) -> dict[Code, str]:
        """For each of those codes the kind that it was declared as, or "" if it was not."""
        known = (_USUAL_CODES if self.first(places).role == "network" else {}) | self._declared(places)
        return {code: known.get(code, "") for code in self.found(places)}

    def declaring(self, places: list[int], meanings: Mapping[Code, str]) -> Self:
        every = self._declared(places) | self.meanings(places) | dict(meanings)
        kinds = sc.CODE_KINDS if self.first(places).role == "network" else ("missing", "valid")
        return self.choosing(
            places, **{kind: [code for code in every if every[code] == kind] for kind in kinds}
        )

    def undeclared(self) -> list[tuple[list[int], list[Code]]]:
        """The places of each variable that has codes without a meaning, and those codes."""
        found = [(at, [code for code, kind in self.meanings(at).items() if not kind]) for at in self.groups]
        return [(places, codes) for places, codes in found if codes]

    def spelling(self, spellings: Mapping[str, str]) -> Self:
        return replace(self, spellings={**self.spellings, **spellings})

    def build(self) -> sc.Data:
        upload = self
        for places in self.groups:
            if self.meanings(places):
                # A wave that was added later takes the codes of the others.
                upload = upload.declaring(places, {})
        tables = [entry.table for entry in upload.entries]
        data = sc.build_data(
            tables,
            without_row=self.without_row,
            spellings=self.spellings,
            presence_option=self.presence_option,
        )
        return data.described(title=self.title)

    def _declared(self, places: list[int]) -> dict[Code, str]:
        kinds = (item for at in places for item in self.entries[at].table.codes.items())
        return {code: kind for kind, codes in kinds for code in codes}
