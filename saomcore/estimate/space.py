"""The coordinates in which the free parameters are estimated."""

from dataclasses import dataclass

import numpy as np

from saomcore.effects.behaviour import FEEDBACK, INTERCEPT
from saomcore.plan.design import Design
from saomcore.simulate.runs import Runs


@dataclass(frozen=True, eq=False)
class Sample:
    """Runs at one point, in the space's coordinates, by run, period and free parameter."""

    deviations: np.ndarray  # simulated less observed
    predictors: np.ndarray  # the scores, and then the controls

    def __len__(self) -> int:
        return len(self.deviations)


def _reach(design: Design) -> dict[str, set[str]]:
    """For each dependent variable, those that can affect it, directly or through others."""
    reach = {}
    for equation in design.equations:
        factors = [factor for term in equation.terms for factor in term.factors]
        reach[equation.variable] = {equation.variable, *(factor.argument or "" for factor in factors)}
        if any("network" in factor.effect.arguments or factor.effect.family == "rate" for factor in factors):
            reach[equation.variable] |= set(design.data.networks)
    for through in reach:
        for sources in reach.values():
            if through in sources:
                sources |= reach[through]
    return reach


class Space:
    """Rates and scales count by their logarithm, and an intercept is taken at the variable's mean.

    The first keeps them positive. The second makes the numbers the same wherever the scale has its zero.

    Attributes
    ----------
    free : positions among all parameters
    blocks : for each free parameter, a number shared by those whose scores can be correlated
    predictor_blocks : the same for the scores and the controls, which all come from choices
    can_affect : (statistic, parameter) bool; elsewhere the derivative is known to be zero
    """

    def __init__(self, design: Design, free: np.ndarray, *, conditional: bool) -> None:
        self.free = free
        self.parameters = parameters = [design.parameters[index] for index in free]
        self.labels = [parameter.label for parameter in parameters]
        self.logged = np.array([parameter.term is None for parameter in parameters], bool)
        self._centring = np.eye(len(free))
        plain = {
            (p.variable, p.term.factors[0].effect): k
            for k, p in enumerate(parameters)
            if p.term and len(p.term.factors) == 1
        }
        for name in design.data.continuous:
            if (name, FEEDBACK) in plain and (name, INTERCEPT) in plain:
                self._centring[plain[name, FEEDBACK], plain[name, INTERCEPT]] = -design.data.constants[
                    name
                ].mean

        kinds = [
            (p.variable, p.variable not in design.data.continuous and (p.term is None or p.term.is_rate))
            for p in parameters
        ]
        kinds += [(p.variable, False) for p in parameters]
        self.predictor_blocks = np.array([kinds.index(kind) for kind in kinds], int)
        self.blocks = self.predictor_blocks[: len(free)]
        reach = _reach(design)
        self.can_affect = np.array(
            [
                [conditional or column.variable in reach[row.variable] for column in parameters]
                for row in parameters
            ],
            bool,
        ).reshape(len(free), len(free))

    def position(self, theta: np.ndarray) -> np.ndarray:
        values = theta[self.free]
        values[self.logged] = np.log(values[self.logged])
        return np.linalg.solve(self._centring.T, values)

    def theta(self, position: np.ndarray, others: np.ndarray) -> np.ndarray:
        """All parameters: the free ones at a position, the rest as in `others`."""
        values, theta = self._centring.T @ position, others.copy()
        values[self.logged] = np.exp(values[self.logged])
        theta[self.free] = values
        return theta

    def derivative(self, theta: np.ndarray) -> np.ndarray:
        """Of the free parameters (rows) by the coordinates."""
        return np.where(self.logged, theta[self.free], 1.0)[:, np.newaxis] * self._centring.T

    def sample(self, runs: Runs, period_targets: np.ndarray, theta: np.ndarray) -> Sample:
        deviations = (runs.period_statistics - period_targets)[..., self.free]
        scores = runs.period_scores[..., self.free] * np.where(self.logged, theta[self.free], 1.0)
        for row, column in np.argwhere(self._centring != np.eye(len(self.free))):
            for array in (deviations, scores):
                array[..., row] += self._centring[row, column] * array[..., column]
        return Sample(deviations, np.concatenate([scores, runs.period_controls[..., self.free]], axis=2))
