"""A saved network: one JSON document with a version number.

JSON can hold no code, and Python writes each number so that it reads back exactly.
"""

import json
from dataclasses import fields
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

from retailcausal.checks import InputError
from retailcausal.network.conditional import Conditional, Regression
from retailcausal.network.encoding import DRAWS, Encoding
from retailcausal.network.families import FAMILIES, Outcome
from retailcausal.network.weights import Posterior

FORMAT = "retailcausal network"
VERSION = 2


def write(network: dict[str, Any], path: str | PathLike[str]) -> None:
    """Write beside the target and then rename, so that a failure spoils no older file."""
    document = {
        "format": FORMAT,
        "version": VERSION,
        "inference": network["inference"],
        "history": network["history"].to_dict("list"),
        "dropout": list(network["dropout"].items()),
        "nodes": [_node(network, name) for name in network["encodings"]],
    }
    text, path = json.dumps(document, default=_plain, allow_nan=False), Path(path)
    try:
        with TemporaryDirectory(dir=path.parent, prefix=".saving-") as folder:
            draft = Path(folder, "network")
            draft.write_text(text, encoding="utf-8")
            draft.replace(path)
    except OSError as error:
        raise InputError(
            f"Cannot write {path}: {error.strerror}. Name a file in a folder that exists."
        ) from error


def _node(network: dict[str, Any], name: Any) -> dict[str, Any]:
    encoding = network["encodings"][name]
    record = {
        "name": name,
        "columns": encoding.columns,
        "levels": encoding.levels,
        "centre": encoding.centre,
        # JSON has no infinity, so a constant input's scale is written as 0.
        "scale": np.nan_to_num(encoding.scale, posinf=0),
        "pivots": encoding.pivots,
        "ranges": "unknown" if np.isnan(encoding.ranges).any() else encoding.ranges,
    }
    if name in network["stand_ins"]:
        return record | {"stand_ins": network["stand_ins"][name]}
    child = network["conditionals"][name]
    fit = {"parents": child.parents, "hidden": child.model.hidden, "rows": child.rows}
    spreads = "unknown" if child.spreads is None else child.spreads
    fit |= {"outcome": vars(child.outcome), "logs": child.logs, "spreads": spreads}
    return record | fit | child.posterior._asdict()


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    raise InputError(f"The name {value!r} cannot be saved. Use text or numbers as names.")


def read(path: str | PathLike[str]) -> dict[str, Any]:
    """The fields of the network in a file."""
    remedy = "Give the path of a file written by a network's save method."
    try:
        document = json.loads(Path(path).read_bytes())
        if document["format"] != FORMAT:
            raise ValueError("Another format.")
        if document["version"] == 1:
            return _fields(_from_version_1(document))
        if document["version"] <= VERSION:
            return _fields(document)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. {remedy}") from error
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(
            f"{path} is damaged or is not a saved network. {remedy}"
        ) from error
    raise InputError(
        f"{path} has format version {document['version']}, and this release reads up "
        f"to version {VERSION}. Upgrade retailcausal."
    )


def _from_version_1(document: dict[str, Any]) -> dict[str, Any]:
    """Every child was normal, no item was turned, and ranges and spreads were not kept."""
    widths = {}
    for record in document["nodes"]:
        widths[_tuples(record["name"])] = len(record["centre"])
        record |= {"pivots": [None] * len(record["columns"]), "ranges": "unknown"}
        if "parents" in record:
            [origin], [step], unit = record["centre"], record["scale"], record["unit"]
            outcome = Outcome("real", origin, step, unit=(unit, unit, 1.0))
            logs = np.zeros((2, sum(widths[p] for p in _tuples(record["parents"]))))
            record |= {"outcome": vars(outcome), "logs": logs, "spreads": "unknown"}
    return document


def _fields(document: dict[str, Any]) -> dict[str, Any]:
    encodings: dict[Any, Encoding] = {}
    conditionals, stand_ins = {}, {}
    for record in document["nodes"]:
        name, encoding = _tuples(record["name"]), _encoding(record)
        _require(name is not None and name not in encodings)
        if encoding.summed:
            conditionals[name] = _conditional(record, encodings)
        else:
            stand_ins[name] = _array(record["stand_ins"], DRAWS, sum(encoding.widths))
        encodings[name] = encoding
    history, dropout = document["history"], dict(_tuples(document["dropout"]))
    _array([history["epoch"], history["nll"], history["kl"]], 3, len(history["epoch"]) or 1)
    _require(
        set(dropout) == {(p, c) for c in conditionals for p in conditionals[c].parents}
    )
    _require(dropout and document["inference"] in ("flipout", "vadam", "both"))
    return {
        "inference": document["inference"],
        "history": pd.DataFrame(history),
        "dropout": {arrow: float(rate) for arrow, rate in dropout.items()},
        "encodings": encodings,
        "conditionals": conditionals,
        "stand_ins": stand_ins,
    }


def _encoding(record: dict[str, Any]) -> Encoding:
    columns, levels, pivots = (
        _tuples(record[key]) for key in ("columns", "levels", "pivots")
    )
    _require(0 < len(columns) == len(levels) == len(pivots) and None not in columns)
    summed = "parents" in record
    width = 1 if summed else sum(len(found) or 1 for found in levels)
    centre, scale = (_array(record[key], width, kind=float) for key in ("centre", "scale"))
    _require(all(isinstance(level, str) for found in levels for level in found))
    ranges = np.full((2, width), np.nan)
    if record["ranges"] != "unknown":
        ranges = _array(record["ranges"], 2, width, kind=float)
    scale = np.where(scale > 0, scale, np.inf)
    return Encoding(columns, summed, levels, centre, scale, pivots, ranges)


def _conditional(record: dict[str, Any], earlier: dict[Any, Encoding]) -> Conditional:
    parents, found = _tuples(record["parents"]), record["outcome"]
    outcome = Outcome(
        **{field.name: _tuples(found[field.name]) for field in fields(Outcome)}
    )
    _array([outcome.origin, *outcome.centre, outcome.zeros, outcome.whole], 6)
    units = _array([outcome.step, *outcome.unit], 4)
    cuts = _array(outcome.cuts, len(outcome.cuts))
    _require(outcome.family in FAMILIES and (units > 0).all())
    _require(bool(cuts.size) == (outcome.family == "rating"))
    width = sum(sum(earlier[parent].widths) for parent in parents)
    model = Regression(width, tuple(record["hidden"]), outcome.family, 2 + outcome.zeros)
    size, last = sum(d.size + d.units for d in model.layers), len(model.last_layer())
    posterior = Posterior(_array(record["mean"], size), _array(record["sd"], size))
    logs, spreads = _array(record["logs"], 2, width), None
    if record["spreads"] != "unknown":
        spreads = _array(record["spreads"], model.outputs, last, last)
    return Conditional(
        parents, model, outcome, posterior, int(record["rows"]), logs, spreads
    )


def _require(sound: Any) -> None:
    if not sound:
        raise ValueError("A field is empty, or disagrees with another.")


def _array(values: Any, *shape: int, kind: Any = np.float32) -> np.ndarray:
    """Finite numbers of the expected shape, or a ValueError."""
    return np.asarray_chkfinite(values, kind).reshape(shape)


def _tuples(value: Any) -> Any:
    return tuple(map(_tuples, value)) if isinstance(value, list) else value
