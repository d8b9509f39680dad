"""What the result of every discovery method offers."""

# networkx is slow to import, and inspect.signature would evaluate the annotation.
from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import pandas as pd

from retailcausal import graphs
from retailcausal.discovery.assumptions import all_checks, cautions
from retailcausal.discovery.bootstrap import Bootstrap, bootstrap
from retailcausal.display import Displayed

if TYPE_CHECKING:
    import networkx as nx


@dataclass(frozen=True, repr=False, eq=False)
class GraphResult(Displayed):
    """A causal graph learnt from data. The results of PC and LiNGAM have these methods."""

    variables: tuple[Hashable, ...]

    @property
    def edges(self) -> pd.DataFrame:
        """A row for each adjacency, with ``cause``, ``effect``, ``decided`` and ``reason``."""
        raise NotImplementedError

    def to_networkx(self, undecided: str = "refuse") -> nx.DiGraph:
        """The graph. Undecided edges are refused, or ``"drop"``, ``"keep"``, ``"both"``."""
        return graphs.to_networkx(self.edges, self.variables, undecided)

    def bootstrap(
        self, draws: int = 1000, *, level: float = 0.9, seed: int = 0
    ) -> Bootstrap:
        """Repeat the fit on resampled data, for each arrow's share and interval."""
        return bootstrap(self, draws, level=level, seed=seed)

    def _cautions(self) -> dict[str, str]:
        return {} if getattr(self, "values", None) is None else cautions(all_checks(self))
