"""How sure the chain-wide shares are, and how often LiNGAM's assumptions hold."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from retailcausal.checks import require_count
from retailcausal.discovery import check_assumptions, var_lingam
from retailcausal.discovery.var import least_squares
from retailcausal.graphs import relation
from retailcausal.studies.lai_bessler.leadership import (
    MANUFACTURER,
    OPTIONS,
    PM,
    PR,
    RETAILER,
    Residuals,
    Specification,
    arrow,
    specified_data,
    specified_var,
)
from retailcausal.sweep import sweep

Panel = Mapping[tuple[Any, Any], pd.DataFrame]
VOTES = {RETAILER: 1.0, MANUFACTURER: -1.0, "no edge": 0.0}


def brand_of(product: str) -> str:
    """A juice's brand: its name without the size, and with Tropicana's lines as one.

    >>> brand_of("Tropicana Premium 96 oz"), brand_of("Minute Maid 64 oz")
    ('Tropicana', 'Minute Maid')
    """
    return product.removesuffix(" oz").rstrip(" 0123456789").removesuffix(" Premium")


def draw_weeks(first: int, last: int, block: int, rng: np.random.Generator) -> np.ndarray:
    """As many weeks as there are, in blocks of consecutive weeks that wrap round the end.

    >>> weeks = draw_weeks(40, 160, 8, np.random.default_rng(0))
    >>> len(weeks), np.diff(weeks[:8]).tolist()
    (121, [1, 1, 1, 1, 1, 1, 1])
    """
    count = last - first + 1
    starts = rng.integers(count, size=-(-count // block))
    return first + (starts[:, None] + np.arange(block)).ravel()[:count] % count


def resample_weeks(
    series: Panel,
    choice: Specification,
    *,
    draws: int = 100,
    block: int = 8,
    stores: int | None = None,
    seed: int = 0,
) -> pd.DataFrame:
    """A row for each bootstrap ``draw`` and series, with its ``product`` and ``vote``.

    A vote is 1 for Pr → Pm, -1 for its reverse and 0 for no edge.

    A draw takes the same blocks of weeks for every store and product. A week keeps
    its own lags, and the VAR is refitted at its first lag order. ``stores`` saves
    time by refitting only so many stores a product, drawn afresh each time. Arrows are
    read at face value, because a week that is drawn twice would mislead the test of
    independence.
    """
    require_count("draws", draws, least=2, most=100_000)
    require_count("block", block)
    if stores is not None:
        require_count("stores", stores, least=2)
    rng = np.random.default_rng(seed)
    first = min(rows.index.min() for rows in series.values())
    last = max(rows.index.max() for rows in series.values())
    products: dict[Any, list[tuple[np.ndarray, np.ndarray]]] = {}
    fitted = sweep(partial(specified_var, choice=choice), series, jobs=1)
    for (product, _), var in fitted.results.items():
        row_of_week = np.full(last - first + 1, -1)
        row_of_week[var.residuals.index - first] = np.arange(var.nobs)
        products.setdefault(product, []).append((var.series.design(var.lags), row_of_week))

    def vote(design: np.ndarray, row_of_week: np.ndarray, weeks: np.ndarray) -> float:
        rows = row_of_week[weeks - first]
        try:
            weights, u, dependent = least_squares(design[rows[rows >= 0]], 3)
            b = Residuals(u, len(weights) - 1, seed).coefficients(
                choice.method, choice.pruning
            )
        except np.linalg.LinAlgError:
            return np.nan
        return np.nan if dependent.any() else VOTES[arrow(b, PR, PM)]

    votes = [
        (draw, product, vote(design, row_of_week, weeks))
        for draw in range(draws)
        for weeks in [draw_weeks(first, last, block, rng)]
        for product, designs in products.items()
        for store in rng.permutation(len(designs))[:stores]
        for design, row_of_week in [designs[store]]
    ]
    return pd.DataFrame(votes, columns=["draw", "product", "vote"]).dropna()


def standard_errors(
    readings: pd.DataFrame, by_week: pd.DataFrame, seed: int = 0
) -> pd.Series:
    """The lead of one specification, and its standard error by four accounts.

    ``readings`` come from :meth:`Curve.under` and ``by_week`` from
    :func:`resample_weeks`. Resampling brands draws each with all its products. The
    variance that comes from refitting only some stores is estimated and taken out.
    """
    votes = readings["arrow"].map(VOTES)
    leads = votes.groupby(readings["product"]).mean()
    cells = by_week.groupby(["draw", "product"])["vote"]
    draws = cells.mean().unstack().reindex(columns=leads.index).fillna(leads)
    unsampled = 1 / cells.size().unstack() - 1 / readings["product"].value_counts()
    noise = (cells.var().unstack() * unsampled).mean().reindex(leads.index).fillna(0)
    brands, names = pd.factorize(leads.index.map(brand_of))
    times_drawn = np.random.default_rng(seed).multinomial(
        len(names), np.full(len(names), 1 / len(names)), size=2000
    )[:, brands]
    weights = times_drawn / times_drawn.sum(axis=1, keepdims=True)
    weeks = draws.mean(axis=1).var() - noise.sum() / len(noise) ** 2
    both = (weights @ draws.to_numpy().T).var() - (weights**2 @ noise.to_numpy()).mean()
    return pd.Series(
        {
            "lead": votes.mean(),
            "series as if independent": votes.sem(),
            "weeks": max(weeks, 0) ** 0.5,
            "brands": (weights @ leads.to_numpy()).std(),
            "weeks and brands": max(both, 0) ** 0.5,
        }
    )


def assumptions(series: Panel, choice: Specification, seed: int = 0) -> pd.DataFrame:
    """For each series, whether each of LiNGAM's assumptions passes its test at 0.05."""
    done = sweep(partial(_assumptions, choice=choice, seed=seed), series, jobs=1)
    table = pd.DataFrame.from_dict(done.results, orient="index")
    return table.assign(**{"all four": table.all(axis=1)})


def demand_findings(series: Panel, choice: Specification, seed: int = 0) -> pd.Series:
    """The share of series with each finding on Pr and Q, under the evidence rule."""
    done = sweep(lambda s: relation(_fit(s, choice, seed).edges, "Pr", "Q"), series, jobs=1)
    found = pd.Series(done.results.values()).value_counts(normalize=True)
    return found.reindex(["Pr → Q", "Q → Pr", "undecided", "no edge"], fill_value=0.0)


def _fit(series: pd.DataFrame, choice: Specification, seed: int) -> Any:
    data = specified_data(series, choice)
    options = OPTIONS["method"][choice.method] | OPTIONS["lags"][choice.lags]
    return var_lingam(data, "week", exog=data.columns.tolist()[3:], seed=seed, **options)


def _assumptions(series: pd.DataFrame, choice: Specification, seed: int) -> dict[str, bool]:
    table = check_assumptions(_fit(series, choice, seed))
    names, holds = table["assumption"].to_numpy(), table["holds"].to_numpy(bool)
    return {
        "at most one Gaussian shock": (~holds[names == "non-Gaussian shock"]).sum() <= 1,
        **{
            name: holds[names == name].all()
            for name in ("independent shocks", "no autocorrelation", "stable VAR")
        },
    }
