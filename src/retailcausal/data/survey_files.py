"""Read the answers to a survey: one row a respondent, one column an item."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import pandas as pd

from retailcausal.checks import InputError, as_list, listed, suggestion
from retailcausal.data.reading.cells import code, empty_spellings, read_numbers, spellings
from retailcausal.data.reading.footers import computed_rows, labelled_rows
from retailcausal.data.reading.headers import find_column
from retailcausal.data.reading.tables import Source, read_table

# Scales, and the codes by which survey programs record "refused" or "don't know" on them.
WIDE_CODES = (-999, -99, 998, 999, 9999)
NON_ANSWERS = {
    range(-5, 12): (*WIDE_CODES, -98, -97, -88, -77, -9, -8, 77, 88, 97, 98, 99),
    range(101): WIDE_CODES,
}
# One column of these could be a count, so they are sought in a factor's items together.
NEAR_CODES = {range(1, 6): (8, 9), range(1, 8): (9,), range(1, 11): (-1,)}


class Answers(NamedTuple):
    """The answers as numbers, indexed by row from 1, and a count of blank rows."""

    table: pd.DataFrame
    blank: int
    notes: list[str]


def read_answers(
    source: Source,
    variables: Sequence[str],
    *,
    factors: Collection[Sequence[str]] = (),
    scale: Iterable[object] | None = None,
    decimal: str | None = None,
    empty: Iterable[object] = (),
    sheet: str | None = None,
) -> Answers:
    """Read the named columns, in whatever case the file writes their names.

    Rows with no answer at all are dropped, and so are totals, means and the questions'
    wording. On a rating scale, a code such as 99 is refused unless ``empty`` names it;
    ``factors`` lists the items that share one. The words of ``scale`` become 1, 2, ...
    The variable ``Town=Ely`` is 1 for that answer and 0 for others.

    >>> rows = pd.DataFrame({" Q1": ["4", "n/a"], "Q2": [99, 2], "Town": ["Ely", "Rye"]})
    >>> read_answers(rows, ["q1", "q2"], empty=[99]).table.to_numpy()
    array([[ 4., nan],
           [nan,  2.]])
    """
    known = [*variables, *(name.partition("=")[0] for name in variables)]
    file = read_table(source, known, partial(_positions, variables), sheet=sheet)
    blanks, headers = empty_spellings(empty), file.headers
    cells = file.cells.set_axis(pd.RangeIndex(1, len(file.cells) + 1, name="row"))
    footers, points = labelled_rows(cells).tolist(), _points(scale)
    cells = cells.drop(footers)[list(variables)]
    wording = _wording_rows(cells, points)
    cells = cells.drop(wording)
    for name in variables:
        if "=" in name and name != headers[name]:
            cells[name] = _indicator(cells[name], name, blanks)
        elif cells[name].dtype.kind not in "biuf":
            cells[name] = _rated(cells[name], points, blanks)
            _refuse_words(cells[name], blanks, any(name in items for items in factors))
    place = "row {} below the header".format
    read = read_numbers(cells, headers, lambda i: place(cells.index[i]), decimal, blanks)
    table = pd.DataFrame({name: read[name].values for name in variables}, cells.index)
    table = table.dropna(how="all")
    if table.empty:
        raise InputError("There are no answers below the header. Check the file.")
    blank, computed = len(cells) - len(table), computed_rows(table)
    table = table.drop(computed)
    for name in variables:
        _refuse_non_answers(table[[name]], NON_ANSWERS, headers)
    for items in factors:
        if table[list(items)].nunique().min() > 2:
            _refuse_non_answers(table[list(items)], NEAR_CODES, headers)
    rows = ", ".join(map(str, sorted(footers + computed)))
    notes = [f"Rows of totals, means or the like were left out: {rows}."] if rows else []
    if wording:
        notes.append("The questions' wording below the header was left out.")
    return Answers(table, blank, file.notes + notes)


def _positions(variables: Sequence[str], header: list[str]) -> dict[str, int]:
    positions: dict[str, int] = {}
    for name in variables:
        answer = "=" in name and name not in header
        column = name.partition("=")[0] if answer else name
        position = find_column(header, column)
        if position is None or (position in positions.values() and not answer):
            raise InputError(
                f"The model names {column!r}, but the file has no such column. "
                f"{suggestion(column, filter(None, header))}"
            )
        positions[name] = position
    # The first columns are where a footer has its label.
    return positions | {f"`{i}`": i for i in range(min(len(header), 2))}


def _key(answer: object) -> str:
    """An answer without its letter case, spaces or style of apostrophe."""
    text = unicodedata.normalize("NFKC", code(answer)).casefold()
    return "".join(text.replace("’", "'").split())


def _shape(text: object) -> str:
    return re.sub(r"[-+]?\d[\d.,]*", "0", str(text))


def _points(scale: Iterable[object] | None) -> dict[str, int]:
    """Each answer's place on a scale, given as a list or as one text with separators."""
    words = [str(word).strip() for word in as_list(scale)]
    if len(words) == 1 or any(word.endswith((",", ";", "|")) for word in words):
        text = " ".join(words)
        words = text.split(next((sign for sign in "|;" if sign in text), ","))
    keys = [key for key in map(_key, words) if key]
    if words and len(set(keys)) < max(len(keys), 2):
        raise InputError(
            f"--scale needs two or more answers, each once, but has {listed(words, 12)}. "
            "Put an answer of several words in quotes."
        )
    return {key: place for place, key in enumerate(keys, 1)}


def _wording_rows(cells: pd.DataFrame, points: Collection[str]) -> list[int]:
    """The one or two rows in which Qualtrics and its kin describe each question.

    Every cell of such a row has words, and is unlike any answer in its column.
    """

    def describes(row: int, name: str) -> bool:
        text, below = str(cells.loc[row, name]), spellings(cells[name].iloc[2:])[1]
        words = pd.notna(cells.loc[row, name]) and re.search(r"[^\W\d]{2}", text)
        unlike = len(cells) > 10 and _shape(text) not in map(_shape, below)
        return "ImportId" in text or bool(words and unlike and _key(text) not in points)

    found = [row for row in cells.index[:2] if all(describes(row, n) for n in cells)]
    return list(range(1, max(found, default=0) + 1))


def _rated(
    column: pd.Series, points: Mapping[str, int], blanks: Collection[str]
) -> pd.Series:
    """A column that uses the scale's words, as their places on it. Others are unchanged."""
    codes, texts = spellings(column)
    keys = [_key(text) for text in texts]
    if not any(key in points and not key.isdecimal() for key in keys):
        return column
    for i, (text, key) in enumerate(zip(texts, keys, strict=True)):
        if key not in points and key not in map(_key, blanks):
            raise InputError(
                f"{text[:40]!r} in the column {column.name!r} (row "
                f"{column.index[codes == i][0]} below the header) is not on the scale. Add "
                "it to --scale, correct it, or name it with --empty if it is no answer."
            )
    return pd.Series(keys).map(points).iloc[codes].set_axis(column.index)


def _levels(column: pd.Series, blanks: Collection[str]) -> pd.Series:
    """Each row's answer as text, or NaN. Among words, "None" is an answer."""
    codes, texts = spellings(column)
    kept = [t.lower() == "none" or code(t).lower() not in blanks for t in texts]
    levels = pd.Series(map(code, texts), dtype=object).where(kept)
    return levels.iloc[codes].set_axis(column.index)


def _indicator(column: pd.Series, name: str, blanks: Collection[str]) -> pd.Series:
    question, _, answer = map(str.strip, name.partition("="))
    levels = _levels(column, blanks).dropna()
    chosen = levels.str.casefold() == answer.casefold()
    if not chosen.any():
        raise InputError(
            f"Nobody answered {answer!r} to {question!r}. "
            f"{suggestion(answer, levels.unique())}"
        )
    return chosen.astype(float).reindex(column.index)


def _refuse_words(column: pd.Series, blanks: Collection[str], is_item: bool) -> None:
    levels, name = _levels(column, blanks).value_counts(), column.name
    # Words, bands such as 26-35, and labelled points such as "1 - Poor".
    shapes = set(map(_shape, levels.index))
    words = [
        text
        for text in levels.index
        if not re.search(r"\d", text)
        or re.search(r"\d ?[-–] ?\d", text)
        or (len(shapes) == len(levels) > 2)
    ]
    words = [text for text in words if text.lower() not in ("true", "false", "none")]
    if words and len(words) >= len(levels) / 2 and levels[words].sum() > levels.sum() / 2:
        terms = [f"`{name}={text[:40]}`" for text in levels.index[1:]]
        unordered = (
            " If they have no order, name in the model each answer but one: "
            f"{' + '.join(terms[:6])}{' + ...' * (len(terms) > 6)}"
        )
        raise InputError(
            f"The column {name!r} holds words or bands: {listed(w[:40] for w in words)}. "
            f"List them after --scale, lowest first.{'' if is_item else unordered}"
        )


def _refuse_non_answers(
    items: pd.DataFrame, known: Mapping[range, Sequence[int]], headers: Mapping[str, str]
) -> None:
    answers = items.stack().dropna()
    for scale, codes in known.items():
        coded = answers.isin(codes)
        others = answers[~coded]
        if coded.any() and len(others) and others.isin(scale).all():
            (row, name), value = coded.idxmax(), answers[coded].iloc[0]
            raise InputError(
                f"The answers to {headers[name]!r} run from {others.min():g} to "
                f"{others.max():g}, but row {row} has {value:g}. If that marks a missing "
                f"answer, pass --empty={value:g}; otherwise correct it."
            )
