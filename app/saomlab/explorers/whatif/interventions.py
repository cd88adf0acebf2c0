"""Interventions: whom to target, and how far the effect spreads."""

from typing import Any, ClassVar

import panel as pn
import param

import saomcore as sc
from saomlab import theme
from saomlab.explorers.base import Preset
from saomlab.explorers.whatif import controls as widgets
from saomlab.explorers.whatif import questions
from saomlab.explorers.whatif.parts import FILL, Bands, Rows, difference_line, line_swatch, with_error
from saomlab.explorers.whatif.projecting import BehaviourExplorer
from saomlab.explorers.whatif.request import Request
from saomlab.plots import figures
from saomlab.plots.graph import Graph
from saomlab.text import Text, escape
from saomlab.widgets import Slider, button

TAPPED = "Tapped"
_ACTIONS = {
    "Set their behaviour": "set",
    "Shift their behaviour": "shift",
    "Tie them to each other": "connect",
    "Cut all their ties": "isolate",
    "Remove them": "remove",
    "Add the ties I tap": "add ties",
    "Cut the ties I tap": "cut ties",
}
_RULES = {
    "random": "Random",
    "indegree": "Most popular",
    "outdegree": "Most active",
    "betweenness": "Brokers",
    "highest": "Highest",
    "lowest": "Lowest",
}


class InterventionExplorer(BehaviourExplorer):
    """The outputs are those of the rule in focus, on the outcome on screen at the end of the runs."""

    action = param.Selector(objects=_ACTIONS, label="What to do")
    value = param.Number(None, allow_None=True, doc="By default the lowest value, or one step down.")
    hold = param.Boolean(False, label="Hold it there")
    count = param.Integer(None, allow_None=True, bounds=(1, sc.MAX_ACTORS), doc="By default a tenth.")
    rules = param.List(["random", "indegree"], item_type=str)
    by = param.String("", doc="What `highest` and `lowest` go by; by default the behaviour.")
    tapped = param.List([], item_type=int, doc="Actors, from 0; for ties, sender and receiver in turn.")
    focus = param.String("", doc="The rule shown on the graph; by default the last.")

    presets: ClassVar[dict[str, Preset]] = {
        "leaders": Preset(
            "Opinion leaders",
            "A tenth of the pupils stop drinking for good. Compare how much each rule's tenth passes on.",
            {"hold": True, "rules": ["random", "highest", "indegree"], "until": 2.0},
        ),
        "once": Preset(
            "Once only",
            "Not held, the targets partly drift back, but by then their friends have followed.",
            {"rules": ["random", "highest", "indegree"], "until": 2.0},
        ),
        "remove": Preset(
            "Remove the heaviest drinkers",
            "The mean falls at once because they are gone. Spillover is the change among those who stay.",
            {"action": "remove", "rules": ["random", "highest"], "until": 2.0},
        ),
        "tap": Preset(
            "Choose yourself",
            "Tap pupils in the class, and try to beat the most popular three.",
            {"data": "class", "hold": True, "count": 3, "rules": ["indegree"], "until": 2.0},
        ),
    }
    questions = questions.interventions
    main_controls = ("data", "action", "value", "hold", "count", "rules", "by", "outcome", "tapped")
    more_controls = ("behaviour", "until", "wave", "runs", "uncertainty", "thresholds", "group", "seed")

    def _actions(self) -> dict[str, str]:
        kinds = {equation.kind == "network" for equation in self.model.equations}
        return {
            title: action
            for title, action in _ACTIONS.items()
            if action == "remove" or (action not in ("set", "shift")) in kinds
        }

    def _action(self) -> str:
        possible = list(self._actions().values())
        return self.action if self.action in possible else possible[0]

    def _on_ties(self) -> bool:
        return self._action().endswith(" ties")

    def _attributes(self) -> list[str]:
        data = self.model.data
        return [*data.ordinals, *data.continuous, *data.covariates]

    def _by(self) -> str:
        return self.by or self.shown_behaviour() or next(iter(self._attributes()), "")

    def _count(self) -> int:
        return self.count or max(1, self.model.data.n_actors // 10)

    def _value(self) -> dict[str, Any]:
        """The slider's range and value."""
        scale = self.value_range(self.shown_behaviour())
        default = scale["start"]
        if self.action == "shift":
            span = round(scale["end"] - scale["start"], 12)
            scale, default = scale | {"start": -span, "end": span}, -min(1, span)
        return scale | {"value": default if self.value is None else self.value}

    def _pairs(self) -> list[tuple[int, int]]:
        return list(zip(self.tapped[::2], self.tapped[1::2], strict=False))

    def interventions(self) -> dict[str, sc.Intervention]:
        ids, action = self.model.data.actors, self._action()
        if not all(0 <= actor < len(ids) for actor in self.tapped):
            raise ValueError(f"Actors are numbered from 0 to {len(ids) - 1}.")
        if not set(self.rules) <= set(_RULES) or self.by not in ("", *self._attributes()):
            raise ValueError(f"The rules are {', '.join(_RULES)}; the last two go by a variable of the data.")
        what: dict[str, Any] = {"hold": self.hold and action != "remove"}
        if self._on_ties():
            return {
                TAPPED: sc.Intervention(action, ties=[[ids[i], ids[j]] for i, j in self._pairs()], **what)
            }
        if action in ("set", "shift"):
            what |= {"variable": self.shown_behaviour(), "value": self._value()["value"]}
        arms = {}
        for rule in self.rules:
            by = self._by() if rule in ("highest", "lowest") else None
            if self.model.data.networks or by or rule == "random":
                arms[f"{_RULES[rule]} {by or ''}".strip()] = sc.Intervention(
                    action, rule, self._count(), by, **what
                )
        if self.tapped or not arms:
            arms[TAPPED] = sc.Intervention(action, [ids[actor] for actor in self.tapped], **what)
        return arms

    def request(self) -> Request:
        source, params = self.origin(changed=True)
        return Request(
            "intervene", source, (self.interventions(),), params | self.options(), ("table", "split")
        )

    def tap(self, actor: int) -> None:
        if not self.model.data.present()[actor, self.wave - 1]:
            self.message.say("That actor is absent at this wave.")
        elif not self._on_ties():
            self.param.update(tapped=sorted(set(self.tapped) ^ {actor}), focus="")
        elif len(self.tapped) % 2 and self.tapped[-1] == actor:
            self.tapped = self.tapped[:-1]
        else:
            self.tapped = [*self.tapped, actor]

    def control(self, name: str) -> pn.viewable.Viewable:
        def choose(value: Any) -> None:
            self.attempt(**{name: value})

        def on_behaviour() -> bool:
            return self._action() in ("set", "shift")

        def value_state() -> dict[str, Any]:
            label = (
                f"{self._action().title()} {self.shown_behaviour()} {'to' if self.action == 'set' else 'by'}"
            )
            return (
                {"visible": True, "label": label, **self._value()} if on_behaviour() else {"visible": False}
            )

        def count_state() -> dict[str, Any]:
            most = max(self.model.data.n_actors // 2, self._count(), 2)
            return {"visible": not self._on_ties(), "end": most, "value": self._count()}

        def act(action: str) -> None:
            same_taps = action.endswith(" ties") == self._on_ties()
            self.attempt(action=action, value=None, tapped=self.tapped if same_taps else [])

        builders = {
            "action": lambda: widgets.select(self, "What to do", self._actions, self._action, act),
            "behaviour": lambda: self.behaviour_select(
                "Behaviour", lambda one: self.attempt(behaviour=one, value=None, outcome=f"{one}: mean")
            ),
            "value": lambda: widgets.following(self, Slider(), value_state, choose),
            "count": lambda: widgets.following(
                self, Slider(label="Actors to reach", start=1, step=1), count_state, choose
            ),
            "rules": lambda: widgets.several(
                self,
                name,
                "Whom to target",
                lambda: {t: r for r, t in _RULES.items()},
                lambda: not self._on_ties(),
            ),
            "by": lambda: widgets.select(
                self,
                "Highest or lowest in",
                lambda: {one: one for one in self._attributes()},
                self._by,
                choose,
                lambda: bool({"highest", "lowest"} & set(self.rules)) and not self._on_ties(),
            ),
            "tapped": lambda: widgets.only_if(
                self,
                button("Forget my taps", lambda: choose([]), icon="backspace"),
                lambda: bool(self.tapped),
            ),
        }
        return builders[name]() if name in builders else super().control(name)

    def _focus(self, result: sc.Effects) -> str:
        return self.focus if self.focus in result.worlds[1:] else result.worlds[-1]

    def _ends(self, result: sc.Effects) -> dict[str, dict[str, float]]:
        """By rule: the total effect at the end and, where the outcome is an average, its two parts."""
        outcome = self.shown_outcome()
        if outcome in result.divisible:
            split = result.split()
            rows = split[split["outcome"] == outcome]
        else:
            rows = result.table(outcome).rename(
                columns={"difference": "total", "difference error": "total error"}
            )
        rows = rows[(rows["time"] == result.times[-1]) & (rows["world"] != "baseline")]
        return rows.set_index("world").filter(regex="^(total|direct|spillover)").to_dict("index")

    def read(self, result: sc.Effects) -> dict[str, float]:
        return {
            name.replace(" ", "_"): value for name, value in self._ends(result)[self._focus(result)].items()
        }

    def figures(self) -> pn.Row:
        self._graph = Graph(on_tap=self.tap, name="intervention")
        self._placed: sc.Data | None = None
        self._bands, self._rows = (
            Bands("intervention-effects", zero=True),
            Rows(lambda rule: self.attempt(focus=rule)),
        )
        self._heading, self._caption, self._key = Text(), Text(), Text(margin=0)
        return pn.Row(
            pn.Column(self._caption, self._graph, self._key, margin=(0, 14, 0, 0), **FILL),
            pn.Column(self._heading, figures.pane(self._bands.figure), self._rows, **FILL),
            **FILL,
        )

    def draw(self, result: sc.Effects) -> None:
        table, ends, focus = result.table(self.shown_outcome()), self._ends(result), self._focus(result)
        colours = dict(zip(ends, theme.CATEGORIES, strict=False))
        lines = [difference_line(table[table["world"] == rule], colour) for rule, colour in colours.items()]
        self._heading.html = self.meaning()
        self._bands.show(lines, self.time_label(), "Difference from doing nothing")
        parts = [part for part in ("total", "direct", "spillover") if part in ends[focus]]
        cells = {
            rule: [
                line_swatch(colours[rule], rule),
                *(with_error(row[part], row[f"{part} error"]) for part in parts),
            ]
            for rule, row in ends.items()
        }
        self._rows.show([f"End of {len(result.measures):,} runs", *map(str.title, parts)], cells, focus)
        self._draw_graph(result, focus)

    def _draw_graph(self, result: sc.Effects, focus: str) -> None:
        data, graph, behaviour = self.model.data, self._graph, self.shown_behaviour()
        if self._placed is not data:
            self._placed = data
            graph.place(
                sc.graph_layout(data) if data.networks else sc.graph_layout(result.start), data.actors
            )
        chosen, effects = result.chosen[focus].to_numpy(), None
        if behaviour:
            effects = result.actor_effects[focus, behaviour].to_numpy()
            # The scale suits the spillover, which the targets' own change would drown.
            others = result.actor_effects.loc[chosen < 0.5, (focus, behaviour)]
            reach = max(0.1, round(others.abs().quantile(0.9), 1))
            graph.colour_by(f"mean change in {behaviour}", -reach, reach)
        else:
            graph.colour_by()
        marked: dict[str, Any] = (
            {"added" if self.action == "add ties" else "dropped": self._pairs()} if self._on_ties() else {}
        )
        graph.show(result.start, values=effects, **marked)
        graph.select(self.tapped if focus == TAPPED else (chosen >= 0.5).nonzero()[0])
        self._key.html = graph.key()
        how = "Tap a sender, then a receiver." if self._on_ties() else "Tap to choose your own."
        ringed = "Ringed: targeted." if focus == TAPPED else "Ringed: targeted in most runs."
        self._caption.html = f'<b>{escape(focus)}</b> <span class="muted">{ringed} {how}</span>'
