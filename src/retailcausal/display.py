"""How results show themselves, in a notebook and in a terminal."""

from html import escape
from typing import Any

import pandas as pd

MOST_ROWS = 60
PVALUES = ("pvalue", "p-value", "asymptotic", "independence_p")


def number(value: float) -> str:
    """At least two significant digits: three decimals as a rule, and fewer as it grows."""
    size = abs(value)
    if 0 < size < 0.00995:
        return f"{value:.1e}" if size < 0.000995 else f"{value:.4f}"
    return f"{value:,.{3 if size < 100 else 1 if size < 10_000 else 0}f}"


def pvalue(p: float) -> str:
    """A p-value, without the digits that nobody needs."""
    return "" if pd.isna(p) else "< 0.001" if p < 0.001 else f"{p:.3f}"


def _formats(table: pd.DataFrame) -> dict[str, Any]:
    tests = [n for n, dtype in table.dtypes.items() if n in PVALUES and dtype.kind == "f"]
    return {
        "float_format": number,
        "formatters": dict.fromkeys(tests, pvalue),
        "na_rep": "",
    }


def table_html(table: pd.DataFrame, max_rows: int | None = MOST_ROWS) -> str:
    """A table as escaped HTML. An index that only counts the rows is left out."""
    counts_rows = table.index.names == [None] and table.index.dtype.kind in "iu"
    if table.index.nlevels == table.columns.nlevels == 1 and table.index.name is not None:
        # In the corner, the index's name needs no header row of its own.
        table = table.rename_axis(index=None, columns=table.index.name)
    return table.to_html(
        index=not counts_rows, border=0, max_rows=max_rows, **_formats(table)
    )


class Summary(str):
    """A result as text, which a prompt shows unquoted and a notebook shows as ``html``."""

    html: str | None = None

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str | None:
        return self.html


class Displayed:
    """Gives a result one readable display, built from its :meth:`_summary`.

    A dataclass that inherits from this passes ``repr=False``.
    """

    def summary(self) -> Summary:
        """The result as text to print, with every row of its tables."""
        text = Summary(self._text(None))
        text.html = self._html(None)
        return text

    def _summary(self) -> tuple[str, dict[str, pd.DataFrame | str]]:
        """A headline, and tables or sentences under their titles."""
        raise NotImplementedError

    def _cautions(self) -> dict[str, str]:
        """Sentences under their titles that a reader must see before the tables."""
        return {}

    def __repr__(self) -> str:
        return self._text(MOST_ROWS)

    def _repr_html_(self) -> str:
        return self._html(MOST_ROWS)

    def _text(self, rows: int | None) -> str:
        headline, parts = self._summary()
        blocks = [headline]
        for title, part in (self._cautions() | parts).items():
            if isinstance(part, str):
                blocks.append(f"{title}: {part}")
            else:
                blocks.append(f"{title}\n{part.to_string(max_rows=rows, **_formats(part))}")
        return "\n\n".join(blocks)

    def _html(self, rows: int | None) -> str:
        headline, parts = self._summary()
        blocks = [f"<p><strong>{escape(headline)}</strong></p>"]
        for title, part in (self._cautions() | parts).items():
            if isinstance(part, str):
                blocks.append(f"<p><em>{escape(title)}:</em> {escape(part)}</p>")
            else:
                blocks.append(f"<p><em>{escape(title)}</em></p>{table_html(part, rows)}")
        return f'<div class="rc-result">{"".join(blocks)}</div>'
