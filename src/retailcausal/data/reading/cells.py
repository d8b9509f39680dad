"""Read numbers and codes from cells, however they are spelt."""

import math
import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from decimal import Decimal
from typing import NamedTuple

import numpy as np
import pandas as pd

from retailcausal.checks import InputError, as_list, listed, require_choice

EMPTY = frozenset(
    {"", ".", "..", "-", "--", "---", "–", "—", "?", "\\n", "$-", "$ -", "<na>", "n.a."}
    | {"na", "n/a", "nan", "nat", "null", "none", "nil", "missing", "(blank)", "(null)"}
    | {"#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"}
)
BOOLEANS = {"true": 1.0, "false": 0.0}
MARKS = ("point", "comma")

_PARTS = re.compile(r"(\D*?)((?:(?<![^\W\d])[.,])?\d[\d.,'’ ]*?(?:[eE][-+]?\d+)?)(\D*)")
_WITH_POINT = re.compile(
    r"(\d*|[1-9]\d{0,2}(?:[,'’ ]\d{2,3})*[,'’ ]\d{3})(\.\d*)?([eE][-+]?\d+)?"
)
_SWAP = str.maketrans(".,", ",.")

type Place = Callable[[int], str]
"""Says where a row is, for a message."""


class Numbers(NamedTuple):
    """A column's values, the sign or unit written with them, and its decimal mark."""

    values: np.ndarray
    unit: str = ""
    mark: str = "point"


def spellings(column: pd.Series) -> tuple[np.ndarray, list[str]]:
    """Each row's position in the list of distinct texts, whose last is the empty one."""
    try:
        codes, distinct = pd.factorize(column)
    except TypeError:  # The cells hold lists.
        codes, distinct = pd.factorize(column.map(lambda _: "(a list)"))
    codes[codes < 0] = len(distinct)
    return codes.astype(np.int32), [*(str(v).strip() for v in distinct.tolist()), ""]


def empty_spellings(extra: Iterable[object]) -> frozenset[str]:
    """The usual spellings of an empty cell and the user's own, in lower case."""
    return EMPTY | {str(text).strip().lower() for text in as_list(extra)}


def read_numbers(
    cells: pd.DataFrame,
    headers: Mapping[str, str],
    place: Place,
    decimal: str | None = None,
    empty: Collection[str] = EMPTY,
) -> dict[str, Numbers]:
    """Each column as numbers, with NaN for an empty cell.

    A column shows its decimal mark by any value that can be read one way only, such
    as ``2,49``. A column with nothing but the likes of ``1,234`` follows the others.

    >>> cells = pd.DataFrame({"price": ["2,49 €", "n/a"], "sold": ["1.234", "980"]})
    >>> read = read_numbers(cells, {"price": "Preis", "sold": "Menge"}, str)
    >>> read["price"].values, read["sold"].values
    (array([2.49,  nan]), array([1234.,  980.]))
    """
    require_choice("decimal", decimal, (None, *MARKS))
    texts = {n: spellings(cells[n]) for n in cells if cells[n].dtype.kind not in "biuf"}
    shown = {name: _shown_mark(distinct) for name, (_, distinct) in texts.items()}
    agreed = {mark for mark, _ in shown.values() if mark}
    read = {}
    for name in cells:
        if name in texts:
            mark, doubtful = shown[name]
            mark = decimal or mark or (min(agreed) if len(agreed) == 1 else None)
            if doubtful and not mark:
                raise InputError(
                    f"{doubtful!r} in the column {headers[name]!r} could have decimals or "
                    "thousands. Say which mark begins the decimals: --decimal point or "
                    "--decimal comma."
                )
            read[name] = _parse(
                *texts.pop(name), mark or "point", empty, headers[name], place
            )
        else:
            read[name] = Numbers(cells[name].to_numpy(float, na_value=np.nan, copy=True))
        values = read[name].values
        marks = [_value(text, "point") for text in empty]
        values[np.isin(values, [mark for mark in marks if not math.isnan(mark)])] = np.nan
        if np.isinf(values).any():
            raise _unreadable("inf", headers[name], place(int(np.isinf(values).argmax())))
    return read


def _split(text: str) -> tuple[str, str, int]:
    """The digits of a cell, what is written around them, and their sign."""
    text = unicodedata.normalize("NFKC", text).replace("−", "-").replace("–", "-")
    # In "2,-" the dash stands for no cents.
    parts = _PARTS.fullmatch(re.sub(r"(?<=\d)[.,](-+|$)", "", text))
    if parts is None:
        return "?", "", 1
    # The dash in "5-star" is a hyphen, and not the trailing minus of an accounts system.
    around = parts[1] + re.sub(r"^ ?- ?(?=[^\W\d]{4})", "", parts[3])
    negative = "-" in around or ("(" in parts[1] and ")" in parts[3])
    return parts[2], re.sub(r"[-+()\s\0]", "", around), -1 if negative else 1


def _value(digits: str, mark: str) -> float:
    """The number that the digits spell with this decimal mark, or NaN."""
    text = digits if mark == "point" else digits.translate(_SWAP)
    if not _WITH_POINT.fullmatch(text.removeprefix("-")) or not re.search(r"\d", text):
        return math.nan
    try:
        return float(re.sub(r"[,'’ ]", "", text))
    except ValueError:
        return math.nan


def _shown_mark(texts: Sequence[str]) -> tuple[str | None, str | None]:
    """The decimal mark that the texts prove, or else a text that depends on it."""
    doubtful = None
    for text in texts:
        if "." in text or "," in text:
            digits = _split(text)[0]
            values = {mark: _value(digits, mark) for mark in MARKS}
            possible = [mark for mark in MARKS if not math.isnan(values[mark])]
            if len(possible) == 1:
                return possible[0], None
            if possible and values["point"] != values["comma"]:
                doubtful = doubtful or text
    return None, doubtful


def _parse(
    codes: np.ndarray,
    texts: list[str],
    mark: str,
    empty: Collection[str],
    header: str,
    place: Place,
) -> Numbers:
    def refuse(i: int) -> InputError:
        return _unreadable(texts[i], header, place(int(np.argmax(codes == i))))

    values = np.full(len(texts), np.nan)
    units = np.full(len(texts), "", dtype=object)
    for i, text in enumerate(texts):
        if mark == "point" and text.replace(".", "", 1).isdecimal():
            values[i] = float(text)
        elif text.lower() in BOOLEANS:
            values[i] = BOOLEANS[text.lower()]
        elif text.lower() not in empty:
            digits, units[i], sign = _split(text)
            values[i] = sign * _value(digits, mark)
            if math.isnan(values[i]):
                raise refuse(i)
    # "99p" beside "1.29", or "0.2" beside "25%", is on another scale. Only a currency
    # sign may be left off some cells.
    used = pd.Series(units[codes][np.abs(values[codes]) > 0] if units.any() else [])
    counts = used.value_counts()
    if any(map(_is_currency, counts.index)):
        counts = counts.drop("", errors="ignore")
    if len(counts) > 1:
        raise refuse(int(np.argmax((units == counts.index[-1]) & (np.abs(values) > 0))))
    return Numbers(values[codes], counts.index[0] if len(counts) else "", mark)


def currency_in(header: str) -> str:
    """The sign or code of a currency in a column's name, as in ``Margin ($)``."""
    words = re.findall(r"[^\W_]+|\S", header.upper())
    return next((w for w in words if _is_currency(w) or w in ("USD", "EUR", "GBP")), "")


def _is_currency(unit: str) -> bool:
    return unit != "¢" and any(unicodedata.category(sign) == "Sc" for sign in unit)


def _unreadable(text: str, header: str, where: str) -> InputError:
    return InputError(
        f"{text[:40]!r} in the column {header!r} ({where}) is not a number written like "
        "the rest. Correct it, or name it with --empty if it marks a missing value."
    )


def code(value: object) -> str:
    """A code as text, without what cannot be seen. Leading zeros stay, and 12.0 is 12."""
    text = unicodedata.normalize("NFC", str(value)).replace("\0", "")
    if not text.isascii():
        text = "".join(sign for sign in text if unicodedata.category(sign) != "Cf")
    return re.sub(r"^(\d+)\.0$", r"\1", " ".join(text.split()))


def read_codes(column: pd.Series, header: str) -> pd.Categorical:
    """A column of codes, whose categories sort numbers by size. An empty code is ''.

    Codes that differ only in letter case are one code, spelt as it first is.
    """
    positions, texts = spellings(column)
    first: dict[str, str] = {}
    codes = [first.setdefault(c.lower(), _whole_code(c, header)) for c in map(code, texts)]
    ordered = sorted(set(codes), key=lambda c: (c.zfill(40) if c.isdecimal() else c, c))
    ranks = pd.Index(ordered).get_indexer(codes).astype(np.int32)
    return pd.Categorical.from_codes(ranks[positions], ordered)


def _whole_code(text: str, header: str) -> str:
    if not re.fullmatch(r"\d([.,]\d+)?[eE]\+\d\d?", text):
        return text
    number = Decimal(text.replace(",", "."))
    if int(number.as_tuple().exponent) > 0:
        raise InputError(
            f"A spreadsheet has shortened the codes in {header!r} to {listed([text])}, so "
            "different ones may look alike. Export them again, formatted as text."
        )
    return str(int(number))
