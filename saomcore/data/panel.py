"""A study: named variables on the same actors and waves."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict
from typing import Any, Self, TypeVar

import numpy as np
import pandas as pd

from ..errors import nearest
from .attributes import Continuous, Covariate, Ordinal
from .base import Frozen, Variable, read_only
from .codes import barred_cells, shut_out
from .constants import (
    Constants,
    constants_of,
    with_given,
)
from .dyadic import DyadicCovariate
from .filling import fill_ties, fill_values, recode_absent
from .ids import listing
from .matching import count_waves, match_actors
from .network import Network
from .presence import Presence
from .selection import actor_positions, wave_positions

Kind = TypeVar("Kind", bound=Variable)
_KEEP: Any = object()


class UnknownVariable(KeyError, ValueError):
    """A KeyError for the Mapping protocol, and a ValueError like all bad input."""

    __str__ = ValueError.__str__


class Data(Frozen, Mapping[str, Any]):
    """A read-only mapping from names to variables, matched by id and in one order of actors.

    It holds at most one network and one Presence, and at least one network or behaviour.

    Attributes
    ----------
    actors : tuple of str
        The ids; "1" to "n" if no variable has any.
    notes : tuple of str
        What was dropped or assumed on the way in.
    """

    actors: tuple[str, ...]
    n_waves: int
    notes: tuple[str, ...]
    title: str = ""
    credit: str = ""
    simulated: bool = False
    _true_params: pd.Series | None = None
    _variables: dict[str, Variable]
    _constants: dict[str, Constants]
    _tie_codes: dict[str, np.ndarray]
    _filled: dict[str, np.ndarray]

    __eq__ = object.__eq__
    __hash__ = object.__hash__

    def __init__(self, /, **variables: Variable) -> None:
        _check_kinds(variables)
        actors, matched, assumed = match_actors(variables)
        n_waves = count_waves(matched)
        notes = [f"{name}: {note}" for name, variable in matched.items() for note in variable.notes]
        self._set(actors=actors, n_waves=n_waves, notes=(*notes, *assumed), _variables=matched, _filled={})
        presence = self.presence
        codes = {
            name: network.codes if presence is None else read_only(recode_absent(network.codes, presence))
            for name, network in self.networks.items()
        }
        constants = {
            name: constants_of(variable, n_waves)
            for name, variable in matched.items()
            if variable is not presence
        }
        self._set(_tie_codes=codes, _constants=constants)

    def __getitem__(self, name: str) -> Any:
        if name not in self._variables:
            raise self._unknown(name)
        return self._variables[name]

    def _unknown(self, name: str) -> UnknownVariable:
        return UnknownVariable(
            f"There is no variable {name!r}. Did you mean {nearest(name, self._variables)}?"
        )

    def __iter__(self) -> Iterator[str]:
        return iter(self._variables)

    def __len__(self) -> int:
        return len(self._variables)

    def __repr__(self) -> str:
        kinds = ", ".join(f"{name}: {type(variable).__name__}" for name, variable in self.items())
        return f"Data({'simulated, ' * self.simulated}{self.n_actors} actors, {self.n_waves} waves; {kinds})"

    def _of_kind(self, kind: type[Kind]) -> dict[str, Kind]:
        return {name: variable for name, variable in self._variables.items() if isinstance(variable, kind)}

    @property
    def n_actors(self) -> int:
        return len(self.actors)

    @property
    def networks(self) -> dict[str, Network]:
        return self._of_kind(Network)

    @property
    def ordinals(self) -> dict[str, Ordinal]:
        return self._of_kind(Ordinal)

    @property
    def continuous(self) -> dict[str, Continuous]:
        return self._of_kind(Continuous)

    @property
    def covariates(self) -> dict[str, Covariate]:
        return self._of_kind(Covariate)

    @property
    def dyadic_covariates(self) -> dict[str, DyadicCovariate]:
        return self._of_kind(DyadicCovariate)

    @property
    def presence(self) -> Presence | None:
        return next(iter(self._of_kind(Presence).values()), None)

    @property
    def true_params(self) -> pd.Series | None:
        """The parameters that simulated data were made with, by label."""
        return None if self._true_params is None else self._true_params.copy()

    @property
    def constants(self) -> dict[str, Constants]:
        return dict(self._constants)

    def constants_table(self) -> pd.DataFrame:
        """The constants in force, a row per variable."""
        rows = {name: asdict(constants) for name, constants in self._constants.items()}
        return pd.DataFrame.from_dict(rows, orient="index").rename_axis("variable")

    def described(
        self,
        *,
        title: str = _KEEP,
        credit: str = _KEEP,
        simulated: bool = _KEEP,
        true_params: Mapping[str, float] | pd.Series | None = _KEEP,
    ) -> Self:
        """A copy with these parts of the description changed."""
        if true_params is not _KEEP and true_params is not None:
            true_params = pd.Series(true_params, dtype=float, copy=True)
        parts = {"title": title, "credit": credit, "simulated": simulated, "_true_params": true_params}
        return self._with(**{name: part for name, part in parts.items() if part is not _KEEP})

    def replace(self, /, **variables: Variable | None) -> Self:
        """A copy with variables added or replaced; None removes one."""
        merged = dict(self._variables)
        for name, variable in variables.items():
            if variable is not None:
                merged[name] = variable
            elif merged.pop(name, None) is None:
                raise self._unknown(name)
        fresh = type(self)(**merged)
        replaced = tuple(f"{name}: " for name in variables)
        kept = [note for note in self.notes if not note.startswith(replaced)]
        return fresh._with(notes=tuple(dict.fromkeys([*kept, *fresh.notes]))).described(
            title=self.title, credit=self.credit, simulated=self.simulated, true_params=self._true_params
        )

    def select(self, actors: Iterable[Any] | None = None, waves: Iterable[int] | None = None) -> Self:
        """A copy with some actors (ids, or a bool for each) and waves (numbered from 1).

        Constants that were not given are computed afresh. True parameters are kept only where they still
        hold: for all actors and the first waves.
        """
        variables = self._variables
        still_true = True
        if waves is not None:
            kept = wave_positions(waves, self.n_waves)
            variables = {name: item._take_waves(kept, self.n_waves) for name, item in variables.items()}
            still_true = kept == list(range(len(kept)))
        if actors is not None:
            rows = actor_positions(actors, self.actors)
            ids = tuple(self.actors[row] for row in rows)
            variables = {name: item._take_actors(rows, ids) for name, item in variables.items()}
            still_true &= len(rows) == self.n_actors
        selected = self.replace(**variables)
        return selected if still_true else selected.described(true_params=None)

    def with_fixed_constants(self) -> Self:
        """A copy whose variables carry the constants now in force as given ones."""
        fixed = {name: with_given(self[name], constants) for name, constants in self._constants.items()}
        return self._with(_variables={**self._variables, **fixed})

    def tie_codes(self, name: str) -> np.ndarray:
        """A network's codes, int8 (waves, n, n), with absent actors' ties read as the Presence says."""
        if not isinstance(self[name], Network):
            raise ValueError(f"{name!r} is not a network.")
        return self._tie_codes[name]

    def filled(self, name: str) -> np.ndarray:
        """A variable's raw values or tie codes, in their own shape, with the missing ones filled in."""
        if name not in self._filled:
            self._filled[name] = read_only(self._fill(name))
        return self._filled[name]

    def _fill(self, name: str) -> np.ndarray:
        variable = self[name]
        if isinstance(variable, Network):
            return fill_ties(self._tie_codes[name])
        if isinstance(variable, Presence):
            raise ValueError(f"{name!r} holds presence intervals, which have no missing values to fill.")
        return fill_values(variable, self.n_waves)

    def present(self) -> np.ndarray:
        """Bool (n, waves): false where intervals, or a row and column of structural zeros, say absent."""
        present = np.ones((self.n_actors, self.n_waves), dtype=bool)
        presence = self.presence
        for wave in range(self.n_waves):
            if presence is not None:
                present[:, wave] = presence.at(wave + 1)
            for network in self.networks.values():
                present[:, wave] &= ~shut_out(barred_cells(network.codes[wave]))
        return read_only(present)


def _check_kinds(variables: Mapping[str, object]) -> None:
    for name, variable in variables.items():
        if not isinstance(variable, Variable):
            raise ValueError(
                f"{name!r} is a {type(variable).__name__}. Say what it is by wrapping it in Network, "
                "Ordinal, Continuous, Covariate, DyadicCovariate or Presence."
            )
    if not any(isinstance(variable, Network | Ordinal | Continuous) for variable in variables.values()):
        raise ValueError("The data need a variable that changes: a network, or an ordinal or continuous one.")
    for kind, remedy in ((Network, " Enter the others as dyadic covariates."), (Presence, "")):
        names = [name for name, variable in variables.items() if isinstance(variable, kind)]
        if len(names) > 1:
            raise ValueError(f"The data can hold one {kind.__name__}, but got {listing(names)}.{remedy}")
