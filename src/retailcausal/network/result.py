"""A fitted causal Bayesian network."""

from collections.abc import Collection, Hashable, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from os import PathLike
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
from scipy.special import ndtri

from retailcausal.checks import (
    InputError,
    as_frame,
    listed,
    numeric_values,
    require_choice,
    require_columns,
    require_count,
    require_fraction,
    suggestion,
)
from retailcausal.display import Displayed
from retailcausal.network import storage
from retailcausal.network.cleaning import without_strays
from retailcausal.network.conditional import Conditional
from retailcausal.network.effects import mean_effect
from retailcausal.network.prediction import FittedGraph, mixtures


@dataclass(frozen=True, repr=False, eq=False)
class Network(FittedGraph, Displayed):
    """What :func:`fit_network` returns.

    ``history`` has a row an epoch. Its ``nll`` is the mean negative log-likelihood of a
    row in the data's units and its ``kl`` is KL/n, both summed over the children; the loss
    is their sum. Vadam alone has no KL in its loss. ``dropout`` gives each arrow's rate.
    ``wild`` lists the cells that training took for mistakes; it is not saved.
    """

    inference: str
    history: pd.DataFrame
    dropout: dict[tuple[Hashable, Hashable], float]
    wild: pd.DataFrame = field(default_factory=pd.DataFrame)

    @property
    def graph(self) -> nx.DiGraph:
        """The causal graph."""
        fits = self.conditionals.items()
        return nx.DiGraph(
            [(parent, child) for child, fit in fits for parent in fit.parents]
        )

    @property
    def blocks(self) -> dict[Hashable, list[Hashable]]:
        """Each node's columns."""
        return {node: list(encoding.columns) for node, encoding in self.encodings.items()}

    @property
    def children(self) -> tuple[Hashable, ...]:
        """The nodes that have parents, and so can be predicted."""
        return tuple(self.conditionals)

    @property
    def families(self) -> dict[Hashable, str]:
        """Each child's distribution, under the names that :func:`fit_network` takes."""
        return {node: child.outcome.family for node, child in self.conditionals.items()}

    @property
    def weight_count(self) -> int:
        """The number of kernel weights."""
        return sum(map(_weight_count, self.conditionals.values()))

    def predict(
        self,
        data: Any,
        node: Hashable,
        do: Mapping[Any, Any] | None = None,
        level: float = 0.9,
        *,
        seed: int = 0,
    ) -> pd.DataFrame:
        """The ``mean``, ``sd`` and interval (``lower``, ``upper``) of a child, row by row.

        The prediction conditions on the ancestors that a row holds, and samples those
        that are absent, NaN or wild. The interval covers a new observation with
        probability ``level``, or more where the child has few values.

        ``do`` sets nodes by intervention: the arrows into them are cut, and everything
        downstream is sampled afresh, whatever the data say. Give one value or one for each
        row. For a child the value is its total. For a root it sets each column of the
        block; name a column instead to set that one alone. A value is refused if it lies
        more than half the training range beyond that range, or well off a rating's scale.
        """
        self._require_child(node)
        require_fraction("level", level)
        if not isinstance(do, Mapping | None):
            raise InputError("do must map nodes to values, as in do={'price': 2.5}.")
        data, fixed = self._intervene(self._table(data, node, do or {}), node, do or {})
        table = np.empty((len(data), 4))
        if node in fixed:
            table[:] = fixed[node] * [1, 0, 1, 1]
        else:
            for rows, mixture in self._mixtures(data, node, fixed, seed):
                table[rows] = mixture.summary(level)
        return pd.DataFrame(table, data.index, ["mean", "sd", "lower", "upper"])

    def effect(
        self,
        data: Any,
        node: Hashable,
        shift: Mapping[Any, float],
        level: float = 0.9,
        *,
        seed: int = 0,
    ) -> pd.Series:
        """The change in a child's mean if other nodes rose: ``estimate``, ``lower``, ``upper``.

        ``shift`` maps a node to the points added to each of its items, or a root's column
        to the amount added to it alone. Each row starts from its own values, even at the top
        of a scale, and everything downstream responds. The change is in the child's total,
        averaged over the rows. The interval is for that average and not for a new row. It
        takes the graph to be right, and the training rows to be independent.
        """
        self._require_child(node)
        require_fraction("level", level)
        require_count("seed", seed, 0)
        if not isinstance(shift, Mapping) or not shift:
            raise InputError("shift must map nodes to points, as in shift={'price': -0.1}.")
        moves: dict[Hashable, Any] = {}
        for key, points in shift.items():
            owner, names = self._named("shift", key)
            moves[owner] = moves.get(owner, 0) + self.encodings[owner].moved(names, points)
        data, wanted = self._table(data, node), {node, *nx.ancestors(self.graph, node)}
        values = {
            name: self._known(data, name) for name in self.encodings if name in wanted
        }
        estimate, se = mean_effect(self, values, node, moves, np.random.default_rng(seed))
        ends = estimate + se * ndtri((1 + level) / 2) * np.array([0, -1, 1])
        return pd.Series(ends, ["estimate", "lower", "upper"], name=node)

    def log_likelihood(
        self, data: Any, node: Hashable | None = None, *, seed: int = 0
    ) -> pd.Series:
        """The log predictive density of each row, in nats and in the data's units.

        It scores one child given its ancestors, or by default sums over all children. It
        holds no KL, so on held-out rows it can be compared with any other model's. For a
        count, a binary child or a rating in whole points it is the log probability. It is NaN
        where a child is missing, and minus infinity at a value that its family cannot take.
        """
        total = np.zeros(len(data := as_frame(data)))
        for child in self.children if node is None else [node]:
            y = self.observed(data, child).to_numpy()
            for rows, mixture in self._mixtures(self._table(data, child), child, {}, seed):
                total[rows] += mixture.log_density(y[rows])
        return pd.Series(total, data.index, name="log_likelihood")

    def observed(self, data: Any, node: Hashable) -> pd.Series:
        """A child's value in each row: the sum of its columns, turned where need be."""
        self._require_child(node)
        data, encoding = as_frame(data), self.encodings[node]
        require_columns(encoding.columns, data.columns)
        return pd.Series(encoding.raw(data)[:, 0], data.index, name=node)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the network to one file, for :func:`load_network`.

        The file holds numbers and names, and no code. Of the training data it holds
        summaries: levels of nominal columns, rounded ranges, and means of at least five rows.
        """
        storage.write(vars(self), path)

    def _require_child(self, node: Hashable) -> None:
        require_choice("node", node, self.encodings)
        if node not in self.conditionals:
            raise InputError(
                f"{listed([node])} has no parents, so the network does not predict it. "
                f"Choose from {listed(self.children)}."
            )

    def _table(self, data: Any, node: Hashable, do: Collection[Any] = ()) -> pd.DataFrame:
        """The data, checked for columns that seem to be missing by mistake."""
        data = as_frame(data)
        blocks = self.blocks.values()
        used = [block for block in blocks if any(name in data.columns for name in block)]
        if not used and len(data.columns):
            raise InputError(
                f"The data have none of the network's columns, which are "
                f"{listed(name for block in blocks for name in block)}."
            )
        if not len(data):
            raise InputError("The data have no rows. Give at least one, even if empty.")
        names = list({name: 0 for block in blocks for name in block})
        for block in used:
            require_columns(block, data.columns)
        causes = [a for a in self.encodings if a in nx.ancestors(self.graph, node)]
        read = [name for cause in causes if cause not in do for name in self.blocks[cause]]
        others = {_folded(name): name for name in data.columns if name not in names}
        nothing = not do and not data.columns.isin(read).any()
        # A column was not meant to be absent if a stranger is spelt much like it, or if
        # there are strangers and nothing to predict from.
        for name in [name for name in read if name not in do and name not in data.columns]:
            if get_close_matches(_folded(name), others, cutoff=0.7):
                require_columns([name], others.values())
        if others and nothing:
            require_columns(read, list(others.values()))
        return data.reindex(columns=names)

    def _named(self, option: str, key: Hashable) -> tuple[Hashable, list[Hashable]]:
        """The node that a key of ``do`` or ``shift`` belongs to, and the columns it means."""
        owners = {name: root for root in self.stand_ins for name in self.blocks[root]}
        if key in self.encodings:
            return key, self.blocks[key]
        if key in owners:
            return owners[key], [key]
        raise InputError(
            f"{option} names {listed([key])}, which is neither a node nor a column of a "
            f"root. {suggestion(key, [*self.encodings, *owners])}"
        )

    def _intervene(
        self, data: pd.DataFrame, node: Hashable, do: Mapping[Any, Any]
    ) -> tuple[pd.DataFrame, dict[Hashable, np.ndarray]]:
        """The data after ``do``, and the raw values of each node that it touches."""
        data, fixed = data.copy(), {}
        for key, value in do.items():
            owner, names = self._named("do", key)
            encoding = self.encodings[owner]
            ends = self.conditionals[owner].outcome.ends if encoding.summed else None
            if encoding.summed:
                total = _setting(key, value, data.index).to_frame()
                fixed[key], names = numeric_values(total, min_columns=1), [key]
            else:
                for name in names:
                    own = _setting(
                        name, value[name] if _has(value, name) else value, data.index
                    )
                    # One value for a whole node is meant in the node's direction.
                    pivot = encoding.pivots[encoding.columns.index(name)]
                    as_recorded = pivot is None or key != owner or _has(value, name)
                    data[name] = own if as_recorded else pivot - own
                fixed[owner] = encoding.raw(data)
            for name in names if nx.has_path(self.graph, owner, node) else ():
                encoding.require_learnt(name, fixed[owner], ends)
        return data, fixed

    def _known(self, data: pd.DataFrame, node: Hashable) -> np.ndarray:
        encoding = self.encodings[node]
        return without_strays(node, encoding.raw(data), encoding.ranges)

    def _mixtures(
        self, data: pd.DataFrame, node: Hashable, fixed: Mapping[Any, Any], seed: int
    ) -> Any:
        require_count("seed", seed, 0)
        graph = self.graph
        graph.remove_edges_from(list(graph.in_edges(fixed)))
        downstream = {after for cause in fixed for after in nx.descendants(graph, cause)}
        values = {}
        for name in filter(nx.ancestors(graph, node).__contains__, self.encodings):
            if name in downstream:
                values[name] = np.full((len(data), 1), np.nan)
            else:
                totalled = name in fixed and name in self.conditionals
                values[name] = fixed[name] if totalled else self._known(data, name)
        return mixtures(self, graph, values, node, seed)

    def _summary(self) -> tuple[str, dict[str, pd.DataFrame | str]]:
        table = pd.DataFrame(
            {
                "child": child,
                "distribution": c.outcome.family + " with extra zeros" * c.outcome.zeros,
                "parents": ", ".join(map(str, c.parents)),
                "inputs": c.model.width,
                "weights": _weight_count(c),
                "rows": c.rows,
            }
            for child, c in self.conditionals.items()
        )
        epochs, nll, kl = self.history.iloc[-1]
        parts: dict[str, pd.DataFrame | str] = {
            "Conditional distributions": table,
            f"Loss after {epochs:.0f} epochs": f"NLL {nll:.3f} + KL/n {kl:.3f}, in nats",
        }
        if turned := [name for e in self.encodings.values() for name in e.turned]:
            parts["Turned round"] = listed(turned, most=len(turned))
        if len(self.wild):
            parts["Wild cells, treated as missing"] = self.wild
        return f"A causal Bayesian network, trained by {self.inference!r}", parts


def load_network(path: str | PathLike[str]) -> Network:
    """Read a network that :meth:`Network.save` wrote. No code in the file is ever run."""
    return Network(**storage.read(path))


def _weight_count(child: Conditional) -> int:
    return sum(layer.size for layer in child.model.layers)


def _folded(name: Hashable) -> str:
    return "".join(filter(str.isalnum, str(name).casefold()))


def _has(value: Any, name: Hashable) -> bool:
    """Whether ``value`` gives separate settings for the columns of a block."""
    return isinstance(value, Mapping | pd.DataFrame) and name in value


def _setting(name: Hashable, value: Any, index: pd.Index) -> pd.Series:
    """One value of ``do`` for each row. A Series is matched by its labels."""
    try:
        setting = pd.Series(value, index=index, name=name)
    except TypeError, ValueError:
        setting = None
    if setting is None or setting.isna().any():
        raise InputError(
            f"do must give {listed([name])} one value, or one for each of the "
            f"{len(index):,} rows, with none missing."
        )
    return setting
