"""Lai and Bessler's empirical claims, each with the one rule that judges it.

A claim is about a share of cases, and the paper's own word sets the share needed. The
same rules judge its printed tables, our stand-ins, and the colas if a reader has them.
"""

from collections.abc import Iterable
from operator import ge, gt
from typing import NamedTuple

import numpy as np
import pandas as pd

from retailcausal import discovery
from retailcausal.publishing.claims import Claim, outcome, verdict
from retailcausal.studies.lai_bessler import protocol as lb

ALPHA = 0.05
type Cases = dict[str, Iterable[bool]]
"""For each claim, whether each case agrees with it."""
type Counted = tuple[str, Iterable[bool]]
"""The name of some data, and whether each of their cases agrees with a claim."""

# For each word: the comparison and share for "holds", then the share to pass for "partly".
WORDS = {
    "every": (ge, 1.0, 0.5, "Holds if true of all; partly if of more than half."),
    "both": (ge, 1.0, 0.0, "Holds if true of both; partly if of one."),
    "almost all": (ge, 0.9, 0.5, "Holds at 90% or more; partly above 50%."),
    "reliably": (ge, 0.8, 0.5, "Holds at 80% or more; partly above 50%."),
    "generally": (ge, 0.75, 0.5, "Holds at 75% or more; partly above 50%."),
    "about 80%": (ge, 0.7, 0.5, "Holds at 70% or more; partly above 50%."),
    "most": (gt, 0.5, 0.25, "Holds above 50%; partly above 25%."),
    "often": (ge, 0.25, 0.0, "Holds at 25% or more; partly if it occurs at all."),
}


class Rule(NamedTuple):
    """A claim, what the paper prints, the ``cases`` that we count, and the paper's word."""

    claim: str
    printed: str
    cases: str
    word: str


RULES = {
    "LB-complete-stores": Rule(
        "Stores 21, 78 and 101 have more complete records than store 45.",
        "Section IV.A: they have the most complete data; store 45 still has over 200 weeks.",
        "series from stores 21, 78 and 101 that have more weeks than store 45's",
        "generally",
    ),
    "LB-quantity-kurtosis": Rule(
        "Quantity has the highest kurtosis of the three variables.",
        "Section IV.A: generally, for each store and product.",
        "series in which Q has the highest kurtosis",
        "generally",
    ),
    "LB-retail-kurtosis": Rule(
        "The retail price has the lowest kurtosis.",
        "Section IV.A: in most cases.",
        "series in which Pr has the lowest kurtosis",
        "most",
    ),
    "LB-quantity-skewness": Rule(
        "Quantity has the highest skewness.",
        "Section IV.A, with no count.",
        "series in which Q has the highest skewness",
        "generally",
    ),
    "LB-correlation-signs": Rule(
        "The prices correlate positively with each other and negatively with quantity.",
        "Section IV.A, with no exception named.",
        "series with all three signs as claimed",
        "every",
    ),
    "LB-correlation-ranks": Rule(
        "The highest correlation is between the prices, and the lowest between Pr and Q.",
        "Section IV.A: in each case.",
        "series whose signed correlations rank in that way",
        "every",
    ),
    "LB-lags": Rule(
        "Most series have lagged effects.",
        "Section IV.B: SIC finds lags in 13 of 16 series.",
        "series for which SIC chooses at least one lag",
        "most",
    ),
    "LB-stationary": Rule(
        "The analysed series are stationary.",
        "Table 3: almost all reject a unit root (45 of 48 at 0.05).",
        "columns that reject a unit root at 0.05 in the paper's ADF test",
        "almost all",
    ),
    "LB-drift": Rule(
        "Retail prices used raw reject a unit root once the test has a constant.",
        "Section IV.B: all three, at 0.05.",
        "raw retail prices that reject at 0.05 (those with no lag or, failing any, all)",
        "every",
    ),
    "LB-kolmogorov-smirnov": Rule(
        "The Kolmogorov-Smirnov test rejects normality for every variable.",
        "Table 4: all 48 p-values are printed as 0.001.",
        "columns that reject N(0, 1) at 0.05, unstandardised as in the paper",
        "every",
    ),
    "LB-jarque-bera": Rule(
        "The Jarque-Bera test rejects normality for almost every variable.",
        "Table 5: 46 of 48 at 0.05.",
        "columns that reject at 0.05",
        "almost all",
    ),
    "LB-all-non-normal": Rule(
        "All of the estimated residuals reject normality.",
        "Section V; section I says the same of all the data.",
        "columns that Jarque-Bera, the one test that ignores units, rejects at 0.05",
        "every",
    ),
    "LB-lingam-applies": Rule(
        "No series has more than one Gaussian variable, as LiNGAM requires.",
        "Table 5: the two exceptions are in different series.",
        "series in which Jarque-Bera rejects for at least two of the three columns",
        "every",
    ),
    "LB-skew-signs": Rule(
        "Quantity residuals are skewed to the right, and both prices' to the left.",
        "Figure 1: in most cases.",
        "series with all three signs as claimed",
        "most",
    ),
    "LB-pc-open": Rule(
        "PC cannot direct the edges among the two prices and quantity.",
        "Abstract. Figures 2 and 3: at level 0.1 it often leaves edges undirected.",
        "series in which PC leaves an edge undirected",
        "often",
    ),
    "LB-lingam-decides": Rule(
        "LiNGAM decides the direction between the prices.",
        "Abstract: in every case.",
        "series in which the published protocol keeps an arrow between them, either way",
        "every",
    ),
    "LB-retail-leads": Rule(
        "The retail price leads the manufacturer's price: Pr → Pm.",
        "Abstract, Figures 2 and 3: in every case.",
        "series in which the published protocol, at prune factor 1, gives Pr → Pm",
        "every",
    ),
    "LB-price-moves-quantity": Rule(
        "The retail price leads the quantity sold: Pr → Q.",
        "Abstract; section IV.B and footnote 23 say often, and many.",
        "series in which the published protocol gives Pr → Q at prune factor 1 or 0.5",
        "most",
    ),
    "LB-prune-half": Rule(
        "At prune factor 0.5, Pm → Q ← Pr appears.",
        "Footnote 23: among many patterns.",
        "series with both arrows at prune factor 0.5",
        "often",
    ),
    "LB-recovery-80": Rule(
        "With 250 observations, about 80% of causal orders of three variables are recovered.",
        "Footnote 16, citing a simulation by Shimizu, Hyvärinen et al. (2006).",
        "data sets, in our own design, whose order ICA-LiNGAM gets right",
        "about 80%",
    ),
    "LB-one-gaussian": Rule(
        "LiNGAM is reliable when at most one shock is Gaussian.",
        "Section IV.B, citing Shimizu, Hoyer et al. (2006).",
        "data sets of 1,000 rows, with one Gaussian shock, whose order it gets right",
        "reliably",
    ),
    "LB-other-stores": Rule(
        "Other stores show a similar pricing pattern.",
        "Section IV.B: Pr → Pm or Pr → Q is seen often, with no count.",
        "series from other stores with Pr → Pm, since Pr → Q says nothing of who leads",
        "often",
    ),
    "LB-low-share": Rule(
        "The retailer also leads a brand with a small market share.",
        "Footnote 21: Canada Dry 2 litre, in both store 78 and store 101.",
        "stores, of those two, in which the published protocol gives Pr → Pm",
        "both",
    ),
    "LB-kadiyali": Rule(
        "The arrow agrees with Kadiyali et al. (2000), who give this retailer the greater "
        "pricing power in juice and tuna.",
        "Section IV.B: the retailer's share of channel profit was 58.67% for Tropicana and "
        "66.03% for Minute Maid. The paper does not look for the arrow there.",
        "categories, of their two, in which most series give Pr → Pm",
        "both",
    ),
    "LB-manufacturer-price": Rule(
        "The manufacturer's selling price can be computed from the recorded gross margin.",
        "Section IV.A, for weeks 1 to 253.",
        "extracts of the archive that record any sale at a loss in the first half of those "
        "weeks, when all have shelf prices below the usual cost",
        "every",
    ),
    "LB-retailer-power": Rule(
        "Pr → Pm means that the retailer moves the manufacturer's price, and so has the "
        "greater pricing power.",
        "Sections IV.B and V, with the caution that it need not stand for one pricing game.",
        "conditions met, of two: the protocol gives Pr → Pm in most runs of every design in "
        "which the retailer leads; and it does so in no other design",
        "both",
    ),
}


def judge(
    id: str,
    *,
    settled_by: Counted | None = None,
    stand_in: Counted | None = None,
    remark: str = "",
) -> Claim:
    """A claim's row in the ledger. Only ``settled_by`` gives a verdict on the paper.

    >>> judge("LB-retail-leads", stand_in=("Juice", [True, True, False])).ours
    'Juice: 2 of 3.'
    """
    rule = RULES[id]
    passes, full, part, wording = WORDS[rule.word]
    counts, results = {}, {}
    for field, counted, word in (
        ("verdict", settled_by, verdict),
        ("on_stand_in", stand_in, outcome),
    ):
        if counted is not None:
            data, agree = counted[0], np.fromiter(counted[1], bool)
            counts[data] = f"{data}: {agree.sum():,} of {len(agree):,}."
            share = float(agree.mean())
            results[field] = word(passes(share, full), share > part)
    return Claim(
        id,
        rule.claim,
        rule.printed,
        ours=" ".join([*counts.values(), remark]).strip(),
        data="; ".join(counts),
        rule=f"Count the {rule.cases}. {wording}",
        **results,
    )


def shape_cases(described: pd.DataFrame) -> Cases:
    """Section IV.A's claims, from the table that ``describe`` gives."""
    r, weeks = described["correlation"], described["weeks"].unstack()
    cases: Cases = {
        "LB-quantity-kurtosis": _is_top(described["kurtosis"], "Q"),
        "LB-retail-kurtosis": _is_top(-described["kurtosis"], "Pr"),
        "LB-quantity-skewness": _is_top(described["skewness"], "Q"),
        "LB-correlation-signs": (r * [1, -1, -1] > 0).all(axis=1),
        "LB-correlation-ranks": _is_top(r, "Pr, Pm") & _is_top(-r, "Pr, Q"),
    }
    if 45 in weeks:
        surplus = weeks.drop(columns=45).sub(weeks[45], axis=0).stack().dropna()
        cases |= {"LB-complete-stores": surplus > 0} if len(surplus) else {}
    return cases


def table_cases(tables: pd.DataFrame, lagged: Iterable[bool]) -> Cases:
    """The claims that Tables 3 to 5 settle, from those tables or from ``diagnose``."""
    rejects = tables["pvalue"] < ALPHA
    return {
        "LB-lags": lagged,
        "LB-stationary": rejects["ADF"],
        "LB-kolmogorov-smirnov": rejects["KS"],
        "LB-jarque-bera": rejects["JB"],
        "LB-all-non-normal": rejects["JB"],
        "LB-lingam-applies": rejects["JB"].groupby(["product", "store"]).sum() >= 2,
    }


def series_cases(panel: lb.Panel, fits: lb.Fits) -> Cases:
    """The claims of section IV.B about the data for which the paper prints no number."""
    raw = [key for key, fit in fits.items() if not fit.lags] or list(fits)
    skews = (u[["Q", "Pr", "Pm"]].skew() for u in lb.analysed(panel, fits).values())
    return {
        "LB-drift": [discovery.adf(panel[key]).loc["Pr", "pvalue"] < ALPHA for key in raw],
        "LB-skew-signs": [(skew * [1, -1, -1] > 0).all() for skew in skews],
    }


def graph_cases(published: lb.Fits, half: lb.Fits) -> Cases:
    """The claims of Figures 2 and 3, from the protocol at prune factors 1 and 0.5."""
    one, low = lb.findings(published), lb.findings(half)
    return {
        "LB-lingam-decides": one["prices"] != "no edge",
        "LB-retail-leads": one["prices"] == "Pr → Pm",
        "LB-price-moves-quantity": (one["demand"] == "Pr → Q")
        | (low["demand"] == "Pr → Q"),
        "LB-prune-half": (low["demand"] == "Pr → Q") & (low["Pm and Q"] == "Pm → Q"),
    }


def _is_top(table: pd.DataFrame, column: str) -> pd.Series:
    return table[column] >= table.max(axis=1)
