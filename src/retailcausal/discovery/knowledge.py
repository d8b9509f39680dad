"""What is known of a graph before the data are seen."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from retailcausal.checks import InputError, listed, suggestion

type Pair = tuple[Hashable, Hashable]


class Rules(NamedTuple):
    """Knowledge as Boolean matrices. As in :math:`B`, entry ``[i, j]`` is about j → i.

    ``after[i, j]`` says that i comes after j in every allowed causal order.
    ``forbidden`` includes each arrow that would run against that order.
    """

    forbidden: np.ndarray
    required: np.ndarray
    after: np.ndarray


@dataclass(frozen=True)
class Knowledge:
    """Prior knowledge for PC and LiNGAM, passed as ``knowledge=``.

    ``forbidden`` and ``required`` list direct arrows as (cause, effect). To rule
    out an edge altogether, forbid it both ways. ``tiers`` lists groups of
    variables, earliest first: nothing causes a variable of an earlier tier, even
    through others. A variable in no tier is free.

    >>> known = Knowledge(required=[("Pm", "Pr")], tiers=[["Pm", "Pr"], ["Q"]])
    >>> known.rules(["Pm", "Pr", "Q"]).forbidden.astype(int)
    array([[0, 1, 1],
           [0, 0, 1],
           [0, 0, 0]])
    """

    forbidden: Iterable[Pair] = ()
    required: Iterable[Pair] = ()
    tiers: Iterable[Any] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "forbidden", _pairs("forbidden", self.forbidden))
        object.__setattr__(self, "required", _pairs("required", self.required))
        object.__setattr__(self, "tiers", _tiers(self.tiers))
        self.rules(self._names())

    def _names(self) -> list[Hashable]:
        groups = [*self.forbidden, *self.required, *self.tiers]
        return list(dict.fromkeys(name for group in groups for name in group))

    def rules(self, variables: Sequence[Hashable]) -> Rules:
        """The knowledge as matrices over these variables, if it is consistent."""
        position = {name: i for i, name in enumerate(variables)}
        for name in self._names():
            if name not in position:
                raise InputError(
                    f"The prior knowledge names {listed([name])}, which is not a "
                    f"variable. {suggestion(name, variables)}"
                )
        forbidden = _matrix(self.forbidden, position)
        required = _matrix(self.required, position)
        tier = np.full(len(position), np.nan)
        for rank, group in enumerate(self.tiers):
            tier[[position[name] for name in group]] = rank
        after = reachable(required | (tier[:, None] > tier))

        for effect, cause in np.argwhere(forbidden & required).tolist():
            raise InputError(
                f"The arrow {variables[cause]} → {variables[effect]} is both required "
                "and forbidden. Remove it from one list."
            )
        if after.diagonal().any():
            looped = (variables[i] for i in np.flatnonzero(after.diagonal()).tolist())
            raise InputError(
                f"The required arrows and tiers contradict one another: they put "
                f"{listed(looped)} in a cycle. Remove an arrow or change the tiers."
            )
        return Rules(forbidden | after.T, required, after)


def as_rules(knowledge: Knowledge | None, variables: Sequence[Hashable]) -> Rules | None:
    """Check a ``knowledge=`` argument and give its matrices, if there is any."""
    if knowledge is None:
        return None
    if not isinstance(knowledge, Knowledge):
        raise InputError(
            "knowledge must be a Knowledge, such as Knowledge(forbidden=[('Q', 'Pr')]), "
            f"not a {type(knowledge).__name__}."
        )
    return knowledge.rules(variables)


def reachable(arrows: np.ndarray) -> np.ndarray:
    """The transitive closure of a Boolean matrix, by Warshall's algorithm."""
    closure = arrows.copy()
    for k in np.flatnonzero(arrows.any(axis=0) & arrows.any(axis=1)):
        closure[closure[:, k]] |= closure[k]
    return closure


def _matrix(pairs: Iterable[Pair], position: dict[Hashable, int]) -> np.ndarray:
    matrix = np.zeros((len(position), len(position)), dtype=bool)
    for cause, effect in pairs:
        matrix[position[effect], position[cause]] = True
    return matrix


def _is_group(value: Any) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str)


def _pairs(option: str, pairs: Any) -> tuple[Pair, ...]:
    found = []
    for pair in pairs if _is_group(pairs) else [pairs]:
        if not isinstance(pair, tuple | list) or len(pair) != 2 or pair[0] == pair[1]:
            raise InputError(
                f"{option} must list (cause, effect) pairs of two different variables, "
                f"such as [('Pm', 'Pr')]; {pair!r} is not one."
            )
        found.append((pair[0], pair[1]))
    return tuple(found)


def _tiers(tiers: Any) -> tuple[tuple[Hashable, ...], ...]:
    if not _is_group(tiers) or isinstance(tiers, set | dict):
        raise InputError(
            "tiers must be a list of groups, earliest first, such as [['Pm', 'Pr'], ['Q']]."
        )
    groups = tuple(tuple(group) if _is_group(group) else (group,) for group in tiers)
    names = [name for group in groups for name in group]
    repeated = dict.fromkeys(name for name in names if names.count(name) > 1)
    if repeated:
        raise InputError(f"The tiers repeat {listed(repeated)}. Name each variable once.")
    return groups
