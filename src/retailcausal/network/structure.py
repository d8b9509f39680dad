"""Read and check the graph, and the blocks of columns behind its nodes."""

from collections.abc import Hashable, Mapping
from typing import Any

import networkx as nx
import pandas as pd

from retailcausal.checks import InputError, as_list, listed, require_columns, suggestion
from retailcausal.graphs import as_dag

type Blocks = dict[Hashable, tuple[Hashable, ...]]


def read_graph(graph: Any) -> nx.DiGraph:
    """The acyclic graph, less any node that has no arrow."""
    dag = nx.DiGraph(list(as_dag(graph).edges))
    if not dag:
        raise InputError("The graph has no arrows, so there is nothing to predict.")
    return dag


def read_blocks(blocks: Any, graph: nx.DiGraph, data: pd.DataFrame) -> Blocks:
    """Each node's columns. Blocks of nodes that are not in the graph are ignored."""
    if not isinstance(blocks, Mapping):
        raise InputError("blocks must be a mapping from each node to its columns.")
    found: Blocks = {}
    owners: dict[Hashable, Hashable] = {}
    for node in graph:
        if node not in blocks and node not in data.columns:
            raise InputError(
                f"The data have no column {listed([node])}, and blocks gives that node no "
                f"columns. {suggestion(node, [*data.columns, *blocks])}"
            )
        found[node] = tuple(dict.fromkeys(as_list(blocks.get(node, [node]))))
        if not found[node]:
            raise InputError(f"The block of {listed([node])} is empty. Give it columns.")
        require_columns(found[node], data.columns)
        for column in found[node]:
            other = owners.setdefault(column, node)
            if other != node and (graph.in_degree(node) or graph.in_degree(other)):
                raise InputError(
                    f"The column {listed([column])} is in both {listed([other, node])}, so "
                    "it could be used to predict itself. Give it to one node."
                )
    return found
