"""A continuous-time Markov chain: a cat's day, or the 64 networks on three actors."""

from functools import lru_cache
from typing import Any, ClassVar

import numpy as np
import panel as pn
import param

import saomcore as sc
from saomlab import theme
from saomlab.explorers import frame, markov_views, tabs
from saomlab.explorers.base import Explorer, Preset
from saomlab.explorers.markov_editor import MOST_STATES, TOP_RATE, rate_sliders, weight_table
from saomlab.explorers.markov_views import Subject
from saomlab.jobs import Job
from saomlab.plots import figures
from saomlab.plots.trajectory import TrajectoryPlot
from saomlab.text import Text, aside
from saomlab.widgets import button
from saomlab.widgets.chain import StateDiagram

_WEIGHTS = [[0, 0.70, 0.83, 0.56], [0.71, 0, 0.81, 0.20], [0.05, 0.82, 0, 0.45], [0.91, 0.46, 0.61, 0]]
_VIEW_ONLY = {"view", "runs", "waited", "waves", "baseline"}


class MarkovExplorer(Explorer):
    """A chain's diagram and one run of it, beside what theory says of many runs."""

    system = param.Selector(objects=["cat", "networks"])
    states = param.List(["Sleep", "Eat", "Play", "Chaos"], item_type=str)
    rates = param.List([0.4, 3.0, 1.2, 1.5], item_type=(int, float))
    weights = param.List(_WEIGHTS, item_type=list)
    network_rate = param.Number(2.0, bounds=(0.1, 8), step=0.1, label="Opportunities per actor")
    density = param.Number(-1.0, bounds=(-3, 3), step=0.1, label="Weight of a tie")
    recip = param.Number(1.5, bounds=(-3, 3), step=0.1, label="Weight of a mutual tie")
    start = param.Integer(0, bounds=(0, 63), doc="The state at time 0.")
    focus = param.Integer(0, bounds=(0, 63), doc="The state whose holding times are shown.")
    view = param.Selector(objects=list(markov_views.VIEWS))
    runs = param.Selector(objects=[1, 10, 100, 1000], default=10, label="Simulate")
    waited = param.Number(0.0, bounds=(0, 4), step=0.05, label="Time already spent in the state")
    waves = param.Integer(4, bounds=(2, markov_views.MOST_WAVES), label="Number of waves")
    baseline = param.List([], item_type=(int, float), doc="Pinned long-run shares.")
    step = param.Integer(8, bounds=(0, None), softbounds=(0, 50), label="Step")
    seed = param.Integer(5, bounds=(0, None))

    presets: ClassVar[dict[str, Preset]] = {
        "day": Preset(
            "A cat's day",
            "Press play. Two draws make each step: how long the cat stays, and where it goes next.",
            {},
        ),
        "memoryless": Preset(
            "No memory",
            "Drag the time already spent asleep: what is left of the nap keeps the same distribution.",
            {"view": "holding", "runs": 1000},
        ),
        "many": Preset(
            "Many cats",
            "All start asleep. No one cat can be predicted, but the share of cats in each state can.",
            {"view": "many", "runs": 100},
        ),
        "survey": Preset(
            "A survey",
            "A survey sees the cat only at its waves, and misses most of what happens between them.",
            {"view": "survey", "step": 200},
        ),
        "absorbing": Preset(
            "The last nap",
            "With a rate of zero the cat never wakes: sooner or later every cat is asleep for good.",
            {"rates": [0, 3.0, 1.2, 1.5], "start": 2, "view": "many", "runs": 100},
        ),
        "reducible": Preset(
            "Two kinds of cat",
            "After one choice at the door, a cat lives indoors or outdoors for ever.",
            {
                "states": ["Door", "Sleep", "Eat", "Roam", "Hunt"],
                "rates": [0.5, 0.4, 2.0, 0.6, 1.2],
                "weights": [
                    [0, 3, 0, 0, 2],
                    [0, 0, 1, 0, 0],
                    [0, 1, 0, 0, 0],
                    [0, 0, 0, 0, 1],
                    [0, 0, 0, 1, 0],
                ],
            },
        ),
        "networks": Preset(
            "64 networks",
            "A network model is such a chain too: each network is a state, and a jump changes one tie.",
            {"system": "networks", "runs": 100},
        ),
    }
    main_controls = ("chain", "seed", "baseline")
    more_controls = ("start",)
    symbols: ClassVar[dict[str, str]] = {"network_rate": "rate", "density": "density", "recip": "recip"}
    embedded_height = 540

    def subject(self) -> Subject:
        if self.system == "networks":
            return _networks(self.network_rate, self.density, self.recip)
        chain = sc.ctmc.Chain(self.rates, self.weights, self.states)
        return Subject(chain, np.arange(chain.size), self.states, 24, "hours", "cat")

    def run(self, spans: int = 1) -> sc.ctmc.Trajectory:
        """The run that is played, or the same one carried on for several times as long."""
        subject = self.subject()
        return subject.chain.simulate(self.start, spans * subject.horizon, seed=self.seed)

    def outputs(self) -> dict[str, float]:
        """A name that ends in a number is of that state, counted from 0; for networks, of that many ties."""
        subject, run = self.subject(), self.run()
        chain = subject.chain
        values = {
            "mean_stay": chain.mean_holding_times[self.focus],
            "jumps": run.jumps,
            "changes_seen": run.changes_seen(self.waves),
            "expected_jumps": chain.expected_jumps(self.start, subject.horizon),
            "expected_changes_seen": chain.expected_changes_seen(self.start, subject.horizon, self.waves),
            "closed_classes": len(chain.closed_classes),
            "states": chain.size,
        }
        by_state = {
            "share": chain.long_run(self.start),
            "simulated_share": self.run(self.runs).time_shares(),
            "jump_to": chain.jump[self.focus],
            "after_one": chain.transition(1)[self.start],
        }
        for name, numbers in by_state.items():
            values |= {f"{name}_{lane}": value for lane, value in enumerate(subject.by_lane(numbers))}
        return {name: float(value) for name, value in values.items()}

    def check(self) -> None:
        if not 2 <= len(self.states) <= MOST_STATES:
            raise ValueError(f"A chain here has from 2 to {MOST_STATES} states.")
        if len(set(self.states)) < len(self.states) or not all(0 < len(name) <= 12 for name in self.states):
            raise ValueError("Each state needs a name of its own, of 1 to 12 characters.")
        sc.ctmc.Chain(self.rates, self.weights, self.states)
        if max(self.rates) > TOP_RATE or any(weight > 1e6 for row in self.weights for weight in row):
            raise ValueError(f"A rate can be at most {TOP_RATE}, and a weight at most a million.")
        size = 64 if self.system == "networks" else len(self.states)
        if max(self.start, self.focus) >= size:
            raise ValueError(f"The states are numbered 0 to {size - 1}.")
        if not all(0 <= share <= 1 for share in self.baseline):
            raise ValueError("A baseline's shares lie between 0 and 1.")

    def control(self, name: str) -> pn.viewable.Viewable:
        builders = {
            "chain": self._chain_controls,
            "rates": lambda: rate_sliders(self),
            "weights": lambda: weight_table(self),
            "states": lambda: weight_table(self),
            "runs": lambda: tabs.pills_for(self, "runs"),
            "view": lambda: tabs.choice(self, markov_views.VIEWS),
            "start": lambda: button("Start in the ringed state", self._start_at_focus, icon="flag", margin=0),
            "baseline": lambda: self.pin_button("Pin the shares as a baseline", "baseline", self._pin),
        }
        control = builders[name]() if name in builders else super().control(name)
        if name == "waited":
            control.symbol = self.subject().unit
            self.param.watch(lambda _: control.param.update(symbol=self.subject().unit), "system")
        return control

    def picture(self) -> pn.Column:
        self._playback = self.playback(pace=1 / 20)
        self._trajectory = TrajectoryPlot(self._playback)
        self._diagram = StateDiagram(
            lambda state: self.param.update(focus=state),
            channel=self._playback.channel,
            sizing_mode="stretch_both",
        )
        self._structure = Text(margin=0)
        self._compiling = Job(cancellable=False)
        self._tabs = tabs.Tabs(self, markov_views.VIEWS, margin=(0, 0, 0, 16), styles=theme.share(4))
        diagram = pn.Column(self._diagram, self._structure, sizing_mode="stretch_both", styles=theme.share(3))
        run = figures.pane(self._trajectory.figure, "One run: a lane for each state, and a bar for each stay")
        return pn.Column(
            self._compiling,
            pn.Row(diagram, self._tabs, sizing_mode="stretch_both", styles=theme.share(5)),
            pn.Column(run, sizing_mode="stretch_both", styles=theme.share(2.3)),
            self._playback,
            sizing_mode="stretch_both",
        )

    def redraw(self, changed: set[str]) -> None:
        if self.system == "networks" and not sc.is_compiled():
            self._compiling.start(
                lambda progress, cancel: sc.compile_engine(),
                lambda _: self._draw({"system"}),
                label="Compiling the simulation engine. This takes about a minute, the first time only…",
            )
        elif changed != {"step"}:
            self._draw(changed)

    def _draw(self, changed: set[str]) -> None:
        subject, run = self.subject(), self.run()
        if changed - _VIEW_ONLY:
            self._trajectory.show(run, subject.lanes, subject.lane_names, f"Time, in {subject.unit}")
            self._diagram.chain = self._diagram_data(subject, run)
            self._structure.html = markov_views.structure_html(subject)
        waves = np.linspace(0, run.horizon, self.waves if self.view == "survey" else 0)
        self._trajectory.show_waves(waves, subject.lanes[run.at(waves)])
        self._tabs.redraw()

    def _diagram_data(self, subject: Subject, run: sc.ctmc.Trajectory) -> dict[str, Any]:
        chain = subject.chain
        jumps = np.argwhere(chain.intensity > 0).tolist()
        networks = sc.ctmc.networks(3) if self.system == "networks" else None
        return {
            "names": chain.names,
            "colours": [theme.CATEGORIES[lane] for lane in subject.lanes],
            "notes": [subject.duration(stay) for stay in chain.mean_holding_times],
            "jump": [[origin, target, float(chain.jump[origin, target])] for origin, target in jumps],
            "visited": run.states.tolist(),
            "focus": self.focus,
            "ties": None if networks is None else [np.argwhere(network).tolist() for network in networks],
        }

    def _chain_controls(self) -> pn.Column:
        spreading: dict[str, Any] = {"sizing_mode": "stretch_width", "stylesheets": [frame.SPREADS]}
        spreading["styles"] = {"grid-template-columns": "1fr 1fr"}
        cat = pn.Column(self.control("rates"), self.control("weights"), **spreading)
        networks = pn.Column(
            *map(self.control, ("network_rate", "density", "recip")),
            aside(
                "Three actors have six possible ties, so there are 2⁶ = 64 networks. From the one that "
                "glows, a jump can reach only the six that are outlined.\n\n"
                "The rate of each jump is an actor's rate of opportunities times the probability of choosing "
                "that change, as the simulation engine computes it."
            ),
            **spreading,
        )
        shown = pn.Column(sizing_mode="stretch_width", styles={"grid-column": "1 / -1"})

        def follow(*_: object) -> None:
            shown.objects = [cat if self.system == "cat" else networks]

        follow()
        self.param.watch(follow, "system")
        return shown

    def _start_at_focus(self) -> None:
        self.start = self.focus

    def _pin(self) -> None:
        self.param.update(view="shares", baseline=self.subject().chain.long_run(self.start).round(4).tolist())


@lru_cache(maxsize=64)
def _networks(rate: float, density: float, recip: float) -> Subject:
    chain = sc.ctmc.network_chain(3, rate, {"density": density, "recip": recip})
    ties = sc.ctmc.networks(3).sum(axis=(1, 2))
    names = ["1 tie" if count == 1 else f"{count} ties" for count in range(7)]
    return Subject(chain, ties, names, 5, "periods", "run")
