"""An actor's options as labelled tables, read from the engine's own table."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from saomcore.engine import layout as rows
from saomcore.engine.choice import DOWN, STAY, UP
from saomcore.engine.layout import NONE, Work
from saomcore.plan.design import Design


@dataclass(frozen=True, eq=False)
class Options:
    """The options that an actor is permitted, a row each.

    The index is the choice: for the network the alter, with ego itself for no change; for an ordinal
    behaviour the step. A continuous variable has the one row "drift", whose utility is the drift before its
    scale.

    Attributes
    ----------
    table : `alter` (-1 if no tie changes), `move` ("keep", "add", "drop", "down", "up" or "drift"),
        `returned` (whether the alter has a tie to ego), `utility` (against no change) and `probability`
    changes : by label, what each option changes in that term's statistic
    contributions : the changes times their weights; they add up to the utility
    """

    actor: int
    variable: str
    table: pd.DataFrame
    changes: pd.DataFrame
    contributions: pd.DataFrame

    def draw(self, times: int, *, seed: int) -> pd.Series:
        """How often each option is taken when this one choice is made so many times."""
        chances = self.table["probability"].to_numpy()
        taken = np.random.default_rng(seed).choice(len(chances), times, p=chances)
        return pd.Series(np.bincount(taken, minlength=len(chances)), self.table.index, name="taken")


def read_options(
    design: Design, work: Work, theta: np.ndarray, index: int, actor: int, listing: np.ndarray
) -> Options:
    """Just after the engine has listed the options of `actor` in the variable with that index."""
    table, origin, variable = work.options.table, work.options.origin, design.plan.model.variables[index]
    numbers = np.arange(variable["first_term"], variable["end_objective"])
    terms = design.plan.model.terms[numbers]
    if variable["kind"] == rows.CONTINUOUS:
        choices, changes, weights = np.zeros(1, int), work.inputs[numbers, actor][np.newaxis], np.ones(1)
        kinds = {"alter": NONE, "move": "drift", "returned": False}
    else:
        if variable["kind"] == rows.NETWORK:
            choices = np.flatnonzero(listing != NONE)
            columns, keeping = listing[choices], choices == actor
            moves = np.where(
                keeping, "keep", np.where(work.options.counts[rows.TIE, columns] > 0, "drop", "add")
            )
            kinds = {
                "alter": np.where(keeping, NONE, choices),
                "move": moves,
                "returned": work.options.counts[rows.BACK, columns] > 0,
            }
        else:
            columns = origin + np.array([DOWN, STAY, UP])
            permitted = work.options.counts[rows.MULTIPLICITY, columns] > 0
            choices, columns = np.array([-1, 0, 1])[permitted], columns[permitted]
            kinds = {"alter": NONE, "move": np.array(["down", "keep", "up"])[permitted], "returned": False}
        # A term that is the same for all far alters stands only in the last of their columns.
        cells = np.where(
            numbers < variable["end_far"],
            columns[:, np.newaxis],
            np.maximum(columns, origin - 1)[:, np.newaxis],
        )
        changes, weights = table[terms["table_row"], cells] + 0.0, table[rows.WEIGHT, columns]
    # Adding zero turns -0.0 into 0.0.
    contributions = changes * theta[terms["parameter"]] + 0.0
    in_order = np.argsort(terms["parameter"])
    labels = [design.parameters[parameter].label for parameter in terms["parameter"][in_order]]
    choice = pd.Index(choices, name="choice")
    outcome = {"utility": contributions.sum(axis=1), "probability": weights / weights.sum()}
    return Options(
        actor,
        design.order.equations[index].variable,
        pd.DataFrame(kinds | outcome, index=choice),
        pd.DataFrame(changes[:, in_order], index=choice, columns=labels),
        pd.DataFrame(contributions[:, in_order], index=choice, columns=labels),
    )
