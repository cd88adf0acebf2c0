"""The settings of the micro-step explorer, what taps do to them, and the numbers that follow."""

from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
import panel as pn
import param

import saomcore as sc
from saomlab import theme
from saomlab.explorers import tabs
from saomlab.explorers.microsteps.boards import Ledger, StageBoard, StageStrip
from saomlab.explorers.microsteps.presets import PRESETS
from saomlab.explorers.microsteps.walk import CHOICE, KINDS, OPTIONS, STAGES, Walk, kinds_of
from saomlab.explorers.modelled import ModelExplorer
from saomlab.explorers.modelled.limits import MOST_OPPORTUNITIES
from saomlab.plots.graph import Graph
from saomlab.text import Text

PANELS = ("stages", "graph", "matrix", "counts", "log", "options")
_MOST_MOVES = 200
_MOST_NAMED_OPTIONS = 30


class MicroSteps(ModelExplorer):
    """One period of a model, a stage at a time.

    `step` counts stages: 4 × the micro-step, from 0, plus 0 for the wait, 1 for who acts, 2 for the options
    and 3 for the choice. `actor` and `variable` give the first opportunity to an actor, by number from 0 or
    by name; `moves` can do that, and more, at any step (see `Walk`). `panels` picks among `PANELS`.
    """

    step = param.Integer(OPTIONS, bounds=(0, len(STAGES) * MOST_OPPORTUNITIES))
    moves = param.List([])
    earlier = param.List([], doc="[step, weights] for each set of weights that held up to a step.")
    inspected = param.String("", doc="A continuous variable whose drift is shown in place of the options.")
    draws = param.Selector(objects=[0, 1, 10, 1000], label="Repeat the choice")
    baseline = param.Dict({}, doc="Pinned weights, whose probabilities are marked beside the present ones.")
    panels = param.ListSelector(None, objects=list(PANELS))

    presets = PRESETS
    private: ClassVar[Sequence[str]] = ("received", "panels")
    main_controls = ("data", "weights", "formulas", "baseline", "seed")
    more_controls = ("draws", "colour")
    embedded_height = 520

    def __init__(
        self, *, actor: int | str | None = None, variable: str | None = None, **settings: Any
    ) -> None:
        self._walked: tuple[object, Walk] | None = None
        super().__init__(**settings)
        if "data" in settings and "moves" not in settings:
            self.moves = []
        if isinstance(actor, str):
            if actor not in self.model.data.actors:
                raise ValueError(f"There is no actor called {actor!r}.")
            actor = self.model.data.actors.index(actor)
        given = [
            [0, kind, who] for kind, who in [("actor", actor), ("variable", variable)] if who is not None
        ]
        self.moves = [*self.moves, *given]
        self.check()
        self._opening[1]["moves"] = list(self.moves)

    def walk(self) -> Walk:
        made_from = (self.model, self.params(), repr(self.earlier), repr(self.moves), self.seed)
        if self._walked is None or self._walked[0] != made_from:
            starts = [0, *(until for until, _ in self.earlier)]
            weights = [*(self.params(then) for _, then in self.earlier), made_from[1]]
            walk = Walk(self.model, list(zip(starts, weights, strict=True)), self.moves, self.seed)
            self._walked = (made_from, walk)
        return self._walked[1]

    def now(self) -> tuple[int, int]:
        """The micro-step on screen, and its stage."""
        return divmod(min(self.step, len(STAGES) * self.walk().count), len(STAGES))

    def options(self, variable: str = "") -> sc.Options:
        """The options at the step on screen, in its own variable or another. After the last, that one's."""
        walk = self.walk()
        for _, process, actor, drawn in walk.opportunities(max(min(self.now()[0], walk.count - 1), 0), 1):
            return process.options(actor, variable or drawn)
        return walk.process.options(0, variable or self.model.equations[0].variable)

    def outputs(self) -> dict[str, float]:
        """The probability of each of `KINDS` and of "add" and "drop", and of each tie as "option_<alter>"
        with its "utility_<alter>"; the "drift"; and "opportunities", "changes" and "net_differences" so far
        and, with "total_" in front, in the whole period. Counts are for the first variable, and
        "<variable>: changes" and so on for each.
        """
        options, walk, (step, stage) = self.options(), self.walk(), self.now()
        chances, kinds = options.table["probability"].to_numpy(), kinds_of(options)
        values = {kind: chances[kinds == kind].sum() for kind in KINDS}
        values["add"] = values["answer"] + values["add_new"]
        values["drop"] = values["drop_one_way"] + values["drop_mutual"]
        actors = self.model.data.actors
        if len(actors) <= _MOST_NAMED_OPTIONS:
            for row in options.table[options.table["alter"] >= 0].itertuples():
                values |= {f"option_{actors[row.alter]}": row.probability}
                values |= {f"utility_{actors[row.alter]}": row.utility}
        drifting = self.inspected or next(iter(self._variables(continuous=True)), "")
        values["drift"] = self.options(drifting).table["utility"].iloc[0] if drifting else 0.0
        values["time"] = walk.frames()[0][len(STAGES) * step + stage]
        for prefix, steps in [("", walk.steps[: step + (stage == CHOICE)]), ("total_", walk.steps)]:
            for number, variable in enumerate(self._variables()):
                own = steps[steps["variable"] == variable]
                changes, net = np.count_nonzero(own["change"]), own["net"].sum()
                for name, count in {
                    "opportunities": len(own),
                    "changes": changes,
                    "net_differences": net,
                }.items():
                    values[f"{variable}: {prefix}{name}"] = count
                    if number == 0:
                        values[prefix + name] = count
        return {name: float(value) for name, value in values.items()}

    def check(self) -> None:
        super().check()
        self.params(self.baseline)
        actors = range(self.model.data.n_actors)
        allowed: dict[str, list[Any]] = {
            "actor": [actors],
            "variable": [self._variables()],
            "choice": [range(-1, len(actors))],
            "tie": [actors if self.model.data.networks else (), actors],
        }
        if max(len(self.moves), len(self.earlier)) > _MOST_MOVES:
            raise ValueError(f"A run takes at most {_MOST_MOVES} changes by hand. Reset it to make more.")
        for step, kind, *what in self.moves:
            ranges = [range(MOST_OPPORTUNITIES), *allowed[kind]]
            fits = len(what) + 1 == len(ranges) and all(
                type(part) in (int, str) and part in within
                for part, within in zip([step, *what], ranges, strict=True)
            )
            if not fits or (kind == "tie" and what[0] == what[1]):
                raise ValueError(f"The move {[step, kind, *what]} does not fit these data and formulas.")
        before = 0
        for until, weights in self.earlier:
            if type(until) is not int or until <= before or not isinstance(weights, dict):
                raise ValueError("Earlier weights are pairs of a rising step and the weights up to it.")
            before = until
            self.params(weights)
        if self.inspected not in ("", *self._variables(continuous=True)):
            raise ValueError(f"{self.inspected!r} is not a continuous variable of this model.")

    def restart(self, model: sc.SAOM | None = None) -> dict[str, Any]:
        """Other formulas start the run again, from the same ties and with the same first actor."""
        kept = [move for move in self.moves if model and move[0] == 0 and move[1] in ("tie", "actor")]
        return {"moves": kept, "earlier": [], "inspected": "", "baseline": {}, "step": OPTIONS}

    def set_weight(self, name: str, value: float) -> None:
        """The steps already taken stay as they were, so only the probabilities on screen move."""
        # A lower rate can push the opportunity on screen out of the period, which is not being at its end.
        beyond = self.step - len(STAGES) * self.walk().count
        at_end = self.step > 0 and (beyond == 0 or beyond >= len(STAGES))
        step = 0 if at_end else self.now()[0]  # At the period's end the whole run answers.
        earlier = self._earlier_up_to(step)
        if step and (not earlier or earlier[-1][0] < step):
            earlier.append([step, self.weights])
        moves = [move for move in self.moves if move[0] <= step]
        with param.parameterized.batch_call_watchers(self):
            super().set_weight(name, value)
            self.param.update(earlier=earlier, moves=moves)
            if at_end:
                self.step = max(self.step, len(STAGES) * self.walk().count)

    def intervene(self, kind: str, *what: int | str) -> None:
        """Make a move at the step on screen. What was done at later steps is forgotten."""
        step, stage = self.now()
        # A choice that is on screen has been made, so anything but another choice belongs to the next step.
        step += stage == CHOICE and kind in ("tie", "actor")
        if step >= self.walk().count:
            self.message.say("The period has no more opportunities. Step back first, or raise a rate.")
            return
        if kind == "actor" and not next(self.walk().opportunities(step, 1))[1].rates.loc[what[0]].any():
            self.message.say("That actor is absent, and gets no opportunities.")
            return
        move, replaced = [step, kind, *what], ("choice", kind if kind != "tie" else "")
        moves = [one for one in self.moves if one[0] < step or (one[0] == step and one[1] not in replaced)]
        moves = [one for one in moves if one != move] if move in moves else [*moves, move]
        shown = len(STAGES) * step + (CHOICE if kind == "choice" else OPTIONS)
        inspected = self.inspected if kind in ("tie", "actor") else ""
        self.attempt(moves=moves, earlier=self._earlier_up_to(step), step=shown, inspected=inspected)

    def control(self, name: str) -> pn.viewable.Viewable:
        if name == "baseline":
            return self.pin_button(
                "Pin as a baseline", name, lambda: self.param.update(baseline=self.params())
            )
        if name == "draws":
            return tabs.pills_for(self, name)
        return super().control(name)

    def picture(self) -> pn.Column:
        panels = self.panels or (PANELS if self.controls is None else ("stages", "graph", "options"))
        self._playback = self.playback(pace=1.1, stages=len(STAGES), end=self.step)
        self._graph = Graph(self._playback)
        channels = {"playback": self._playback.channel, "graph": self._graph.channel}
        self._strip = StageStrip(self, **channels)
        self._board = StageBoard(self, **channels)
        self._ledger = Ledger(
            self, parts=[name for name in ("matrix", "counts", "log") if name in panels], **channels
        )
        self._key = Text(margin=0)
        columns = [
            ("graph" in panels, 36, pn.Column(self._graph, self._key)),
            (bool(self._ledger.parts), 22, self._ledger),
            ("options" in panels, 44, self._board),
        ]
        # A board that is not wanted is only hidden, since the others get the run through it.
        for wanted, share, column in columns:
            column.param.update(
                sizing_mode="stretch_both", margin=0, styles=theme.share(share), visible=wanted
            )
        return pn.Column(
            *[self._strip] * ("stages" in panels),
            pn.Row(
                *(column for *_, column in columns),
                sizing_mode="stretch_both",
                styles={"min-height": "0", "gap": "14px"},
            ),
            self._playback,
            sizing_mode="stretch_both",
            styles={"min-width": "0"},
        )

    def redraw(self, changed: set[str]) -> None:
        if changed == {"step"}:
            return
        walk = self.walk()
        if changed & {"data", "received", "formulas", "colour"}:
            self._fixed_values = self.dress(self._graph, self.world.positions)
        times, lines = walk.frames()
        self._graph.replay(walk.process, times, events=lines, values=self._fixed_values, afterglow=0)
        self._key.html = self._graph.key()
        self._playback.end = len(times) - 1
        self._board.show()
        if walk.fault:
            self.message.say(walk.fault, "warning")

    def _variables(self, *, continuous: bool = False) -> list[str]:
        return [one.variable for one in self.model.equations if (one.kind == "continuous") == continuous]

    def _earlier_up_to(self, step: int) -> list[list[Any]]:
        kept = [era for era in self.earlier if era[0] < step]
        return kept + [[step, weights] for _, weights in self.earlier[len(kept) :][:1] if step]

    def reseed(self) -> None:
        ties = [move for move in self.moves if move[:2] == [0, "tie"]]
        self.param.update(seed=(self.seed + 1) % 2**31, moves=ties, earlier=[], step=min(self.step, OPTIONS))
