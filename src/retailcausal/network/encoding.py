"""Turn a node's columns into standardised numbers."""

from collections.abc import Collection, Hashable, Mapping
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri
from scipy.stats import rankdata

from retailcausal.checks import InputError, listed, numeric_values

FEW_LEVELS, MOST_LABELS = 5, 500
NEIGHBOURS = 5
DRAWS = 400
"""The number of Monte Carlo draws behind a prediction."""


@dataclass(frozen=True, eq=False)
class Encoding:
    """How a node enters the network.

    A child is the sum of its columns. A root enters column by column, and a nominal
    column as one dummy for each of its ``levels``; a numeric column has no levels.
    Each input is then ``(value - centre) / scale``. A column with a ``pivot`` runs against
    its node, and is read as ``pivot - value``. ``ranges`` has each input's lowest and
    highest value in training, rounded outwards, or NaN if they are not known.
    """

    columns: tuple[Hashable, ...]
    summed: bool
    levels: tuple[tuple[str, ...], ...]
    centre: np.ndarray
    scale: np.ndarray
    pivots: tuple[float | None, ...]
    ranges: np.ndarray

    @classmethod
    def learn(
        cls, node: Hashable, block: pd.DataFrame, summed: bool, turned: Collection[Hashable]
    ) -> Encoding:
        """The encoding of a node, from its columns in the training data."""
        levels = tuple(_levels(block[name]) for name in block)
        nominal = [name for name, found in zip(block, levels, strict=True) if found]
        if summed and nominal:
            raise InputError(
                f"{listed([node])} has parents, so it must be numeric, but {listed(nominal)} "
                "holds text or categories. Code it as numbers, or make the node a root."
            )
        one = np.ones(1)
        unscaled = cls(tuple(block), summed, levels, one, one, (None,) * len(levels), one)
        if len(levels) > 1 and any(name in turned for name in block):
            items = unscaled.items(block)
            ends = float(np.nanmin(items) + np.nanmax(items))
            pivots = tuple(ends if name in turned else None for name in block)
            unscaled = replace(unscaled, pivots=pivots)
        values = unscaled.raw(block)
        if np.isnan(values).all(axis=0).any():
            raise InputError(
                f"{listed([node])} is missing from every row. Leave out its empty columns."
            )
        centre, spread = np.nanmean(values, axis=0), np.nanstd(values, axis=0)
        varies = np.nanmax(values, axis=0) > np.nanmin(values, axis=0)
        if summed and not varies.all():
            raise InputError(
                f"{listed([node])} is constant, so there is nothing to predict. Leave it out."
            )
        if not summed:
            # Standardising a dummy would inflate the rare levels.
            dummy = np.repeat(list(map(bool, levels)), unscaled.widths)
            # A level that no row has keeps its weights, whose prior says how levels differ.
            spread[dummy], varies[dummy] = 0.5, True
        # Nothing can be learnt about a number that never varies, so it is read as zero.
        scale = np.where(varies, spread, np.inf)
        return replace(unscaled, centre=centre, scale=scale, ranges=_ranges(values))

    @property
    def widths(self) -> list[int]:
        """How many inputs each column gives, or one for a sum."""
        return [1] if self.summed else [len(levels) or 1 for levels in self.levels]

    @property
    def turned(self) -> list[Hashable]:
        """The columns that run against the node."""
        return [
            c for c, at in zip(self.columns, self.pivots, strict=True) if at is not None
        ]

    def items(self, data: pd.DataFrame) -> np.ndarray:
        """The node's columns as numbers, turned where need be, with NaN for a gap."""
        parts = zip(self.columns, self.levels, self.pivots, strict=True)
        pieces = [(_column(data[name], levels), pivot) for name, levels, pivot in parts]
        return np.hstack([x if pivot is None else pivot - x for x, pivot in pieces])

    def raw(self, data: pd.DataFrame) -> np.ndarray:
        """The node's values in the data's units, with NaN where one is missing."""
        return self.join(self.items(data))

    def join(self, items: np.ndarray) -> np.ndarray:
        """A child's total, or a root's columns as they are."""
        return items.sum(axis=1, keepdims=True) if self.summed else items

    def require_learnt(self, name: Hashable, values: np.ndarray, ends: Any = None) -> None:
        """Refuse to set a column, or a child's total, far from what training saw.

        A child on a scale of known ``ends`` may not be set more than a point off it.
        """
        place = 0 if self.summed else self.columns.index(name)
        if self.levels[place]:
            return
        first = sum(self.widths[:place])
        (low, high), values = self.ranges[:, first], values[:, first]
        reach = (high - low) / 2
        if ends:
            (low, high), reach = ends, min(1, reach)
        if np.isinf(self.scale[first]):
            if not np.allclose(values, self.centre[first], atol=0):
                raise InputError(
                    f"{listed([name])} was {self.centre[first]:g} in every training row, so "
                    "the effect of changing it is unknown. Train on rows in which it varies."
                )
        elif (far := (values < low - reach) | (values > high + reach)).any():
            several = (
                "the total of its columns" if self.summed else "the value of one column"
            )
            unit = several if len(self.columns) > 1 else "a value in the data's units"
            raise InputError(
                f"do sets {listed([name])} to {values[far][0]:g}, but the network knows it only "
                f"from {low:g} to {high:g}. Give {unit}, in or near that range."
            )

    def moved(self, names: Collection[Hashable], points: Any) -> np.ndarray:
        """The change in the node's raw values if each of these columns rose by ``points``."""
        if not isinstance(points, Real) or not np.isfinite(float(points)):
            raise InputError(f"shift must give {listed(names)} one number, not {points!r}.")
        if nominal := [name for name in names if self.levels[self.columns.index(name)]]:
            raise InputError(
                f"{listed(nominal)} holds categories, which cannot rise. Shift a numeric "
                "column, or compare predictions under do."
            )
        # A whole node rises in its own direction, and a single column as it is recorded.
        sign = -1 if len(names) == 1 and set(names) <= set(self.turned) else 1
        moves = [sign * float(points) * (name in names) for name in self.columns]
        change = self.join(
            np.repeat(moves, [len(found) or 1 for found in self.levels])[None]
        )[0]
        span = np.where(np.isinf(self.scale), 0, self.ranges[1] - self.ranges[0])
        if (far := np.abs(change) > span).any():
            most = span[far].min() / (len(names) if self.summed else 1)
            raise InputError(
                f"A shift of {points:g} is more than {listed(names)} varied in training, "
                f"which is {most:g}. Give it in points on each item."
            )
        return change

    def standardise(self, values: np.ndarray) -> np.ndarray:
        """Raw values as the network sees them."""
        return ((values - self.centre) / self.scale).astype(np.float32)


def _ranges(values: np.ndarray) -> np.ndarray:
    """Each column's ends, rounded outwards to hide the extreme rows' own values."""
    low, high = np.nanmin(values, axis=0), np.nanmax(values, axis=0)
    grain = 10 ** np.floor(np.log10(np.where(high > low, high - low, 1) / 5))
    return np.array([np.floor(low / grain + 1e-9), np.ceil(high / grain - 1e-9)]) * grain


def _levels(column: pd.Series) -> tuple[str, ...]:
    if isinstance(column.dtype, pd.CategoricalDtype):
        found = column.cat.categories
    elif pd.api.types.infer_dtype(column, skipna=True) == "string":
        found = sorted(column.dropna().unique())
        numbers = pd.to_numeric(pd.Series(found).str.replace(",", "."), errors="coerce")
        if (numbers % 1 > 0).sum() > max(FEW_LEVELS, len(found) / 2):
            raise InputError(
                f"{listed([column.name])} holds numbers as text, such as "
                f"{listed(found[:1])}. Convert it with pd.to_numeric, or make it categorical "
                "if these are labels."
            )
    else:
        return ()
    if len(found) > MOST_LABELS:
        raise InputError(
            f"{listed([column.name])} has {len(found):,} distinct texts, and the limit is "
            f"{MOST_LABELS}. Convert it to numbers, merge its levels, or leave it out."
        )
    return tuple(dict.fromkeys(map(_label, found)))


def _label(level: object) -> str:
    """A level as text. A whole number reads the same after a gap has made it a float."""
    return str(int(level) if isinstance(level, float) and level.is_integer() else level)


def _column(column: pd.Series, levels: tuple[str, ...]) -> np.ndarray:
    if column.isna().all():
        return np.full((len(column), len(levels) or 1), np.nan)
    if not levels:
        return numeric_values(column.to_frame(), min_columns=1)
    codes, found = pd.factorize(column)
    places = pd.Index(levels).get_indexer([_label(level) for level in found])
    if (places < 0).any():
        raise InputError(
            f"{listed([column.name])} holds {listed(found[places < 0])}, which training did "
            f"not see; its levels are {listed(levels)}. Mark such values as missing, or make "
            "the column categorical before splitting the data."
        )
    return np.where(codes[:, None] < 0, np.nan, np.eye(len(levels))[places[codes]])


def stand_ins(
    roots: Mapping[Hashable, Encoding], data: pd.DataFrame, rng: np.random.Generator
) -> dict[Hashable, np.ndarray]:
    """Made-up rows of the roots, for prediction to use where a root is absent.

    Each column keeps its distribution, and the columns their rank correlations (a
    Gaussian copula). Real rows would do as well, but a saved network would give them away.
    For the same reason each number is the mean of several neighbours in its column.
    """
    sample = data.iloc[rng.permutation(len(data))[:2_000]]
    blend = rng.standard_normal((DRAWS, len(sample)))

    def made_up(name: Hashable, nominal: Any) -> np.ndarray:
        codes, _ = pd.factorize(sample[name], sort=True)
        ranks = rankdata(np.where(codes < 0, np.nan, codes), nan_policy="omit")
        scores = ndtri(ranks / (np.sum(codes >= 0) + 1))
        places = (blend @ np.nan_to_num(scores)).argsort().argsort()
        known = data[name].dropna().sort_values().to_numpy(object if nominal else float)
        if not nominal:
            groups = np.arange(len(known)) * max(1, len(known) // NEIGHBOURS) // len(known)
            known = (np.bincount(groups, known) / np.bincount(groups))[groups]
        return known[((places + 0.5) / DRAWS * len(known)).astype(int)]

    columns = [
        pair for r in roots.values() for pair in zip(r.columns, r.levels, strict=True)
    ]
    table = pd.DataFrame({name: made_up(name, levels) for name, levels in columns})
    return {node: root.standardise(root.raw(table)) for node, root in roots.items()}
