"""Pajek and GraphML."""

import io
import re
from typing import Any

from ...data.base import check_size
from ...data.ids import Ids, as_ids, numbered
from ..grid import Grid, Sheet, cell_text

_HEADER = ("source", "target", "value")
_UNDIRECTED = "Undirected edges were read as ties in both directions."


def is_pajek(text: str) -> bool:
    return bool(re.search(r"^\s*\*vertices\s+\d", text[:5000], re.IGNORECASE | re.MULTILINE))


def read_pajek(file: str, name: str, text: str, how: str) -> list[Sheet]:
    """A sheet per network in the file. NetworkX's reader refuses vertices without labels, and *Arcslist."""
    networks: list[tuple[list[str], list[tuple[int, int, str]]]] = []
    section, row, notes = "", 0, set()
    for number, line in enumerate(text.splitlines(), 1):
        words = [word.strip('"') for word in re.findall(r'"[^"]*"|\S+', line)]
        if not words or words[0].startswith("%"):
            continue
        try:
            if words[0].startswith("*"):
                section, row = words[0].lower(), 0
                if section == "*vertices":
                    check_size(actors=int(words[1]))
                    if len(words) > 2 and words[2].isdecimal():
                        raise ValueError("two-mode networks are not supported")
                    networks.append((list(numbered(int(words[1]))), []))
                elif section not in ("*network", "*arcs", "*edges", "*arcslist", "*edgeslist", "*matrix"):
                    raise ValueError(f"{words[0]} sections are not supported")
                elif section != "*network" and len(words) > 1 and re.match(r":(?!1$)\d", words[1]):
                    raise ValueError("it starts another relation; save each wave in a file of its own")
            elif section and section != "*network":
                row += 1
                if re.search(r"\[[\d*,\s-]+\]\s*$", line):
                    raise ValueError("time intervals are not supported; save each wave in a file of its own")
                _pajek_line(section, words, row, *networks[-1])
                notes |= {_UNDIRECTED} if section.startswith("*edges") else set()
        except (ValueError, IndexError) as error:
            reason = error if isinstance(error, ValueError) else "it is incomplete"
            raise ValueError(
                f"Line {number} ({line.strip()[:40]!r}) cannot be read as Pajek: {reason}"
            ) from None
    return [
        _edge_sheet(
            file,
            name if len(networks) == 1 else f"{name}_{number}",
            f"Pajek, {how}",
            as_ids(labels),
            [(labels[sender - 1], labels[receiver - 1], value) for sender, receiver, value in arcs],
            tuple(notes),
        )
        for number, (labels, arcs) in enumerate(networks, 1)
    ]


def _pajek_line(
    section: str, words: list[str], row: int, labels: list[str], arcs: list[tuple[int, int, str]]
) -> None:
    def vertex(word: str | int) -> int:
        if not str(word).isdecimal() or not 1 <= int(word) <= len(labels):
            raise ValueError(f"{word} is not a vertex number from 1 to {len(labels)}")
        return int(word)

    if section == "*vertices":
        labels[vertex(words[0]) - 1] = words[1] if len(words) > 1 else words[0]
        return
    if section == "*matrix":
        if len(words) != len(labels):
            raise ValueError(f"it has {len(words)} cells, not {len(labels)}")
        new = [(vertex(row), column, value) for column, value in enumerate(words, 1) if value != "0"]
    elif section.endswith("list"):
        new = [(vertex(words[0]), vertex(word), "1") for word in words[1:]]
    else:
        valued = len(words) > 2 and (words[2] == "NA" or not words[2].isalpha())
        new = [(vertex(words[0]), vertex(words[1]), words[2] if valued else "1")]
    arcs += new
    if section.startswith("*edges"):
        arcs += [(receiver, sender, value) for sender, receiver, value in new]


def read_graphml(file: str, name: str, content: bytes) -> list[Sheet]:
    """The edges, and the attributes of the nodes if they have any."""
    import networkx as nx

    try:
        graph = nx.read_graphml(io.BytesIO(content), force_multigraph=True)
    except (SyntaxError, nx.NetworkXError, KeyError, ValueError) as error:
        raise ValueError(f"It cannot be read as GraphML ({error}).") from None
    check_size(actors=len(graph))
    # igraph numbers the nodes n0, n1, ... and keeps the ids in `name`.
    renamed = all(re.fullmatch(r"n\d+", node) and "name" in facts for node, facts in graph.nodes(data=True))
    ids = {node: cell_text(facts.pop("name") if renamed else node) for node, facts in graph.nodes(data=True)}
    usual = graph.graph.get("edge_default", {})
    edges = [
        (ids[sender], ids[receiver], cell_text(_edge_value(usual | facts)))
        for sender, receiver, facts in graph.edges(data=True)
    ]
    notes = () if graph.is_directed() else (_UNDIRECTED,)
    edges += [(receiver, sender, value) for sender, receiver, value in edges if notes]
    sheets = [_edge_sheet(file, name, "GraphML", as_ids(ids.values()), edges, notes)]
    nodes = {node: graph.graph.get("node_default", {}) | facts for node, facts in graph.nodes(data=True)}
    if keys := list(dict.fromkeys(key for facts in nodes.values() for key in facts)):
        rows = [[ids[node], *(cell_text(facts.get(key)) for key in keys)] for node, facts in nodes.items()]
        grid = Grid.from_rows([["id", *keys], *rows])
        sheets.append(Sheet(file, name, "GraphML nodes", grid, header=True, ids=True, layout="attributes"))
    return sheets


def _edge_value(facts: dict[str, Any]) -> Any:
    return facts.get("weight", facts.get("value", 1))


def _edge_sheet(
    file: str, name: str, how: str, roster: Ids, edges: list[tuple[str, str, str]], notes: tuple[str, ...]
) -> Sheet:
    grid = Grid.from_rows([_HEADER, *edges])
    return Sheet(file, name, how, grid, header=True, layout="edges", roster=roster, notes=notes)
