"""Lai and Bessler's empirical claims, each with the one rule that judges it.

A claim is about a share of cases, and the paper's own word sets the share needed. The
same rules judge the juice, as a stand-in, and the colas, when a reader supplies them.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from operator import ge, gt

import numpy as np
import pandas as pd

from retailcausal import discovery
from retailcausal.publishing.claims import Claim, outcome, verdict
from retailcausal.studies.lai_bessler.protocol import Study, diagnose

LEVEL = 0.05

# For each word: the comparison and share for "holds", then the share to pass for "partly".
WORDS = {
    "every": (ge, 1.0, 0.5, "Holds if true of all; partly if of more than half."),
    "almost all": (ge, 0.9, 0.5, "Holds at 90% or more; partly above 50%."),
    "generally": (ge, 0.75, 0.5, "Holds at 75% or more; partly above 50%."),
    "most": (gt, 0.5, 0.25, "Holds above 50%; partly above 25%."),
    "often": (ge, 0.25, 0.0, "Holds at 25% or more; partly if it occurs at all."),
}


@dataclass(frozen=True)
class Rule:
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
        "PC at level 0.1 leaves edges undirected.",
        "Figures 2 and 3: often.",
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
}


@dataclass(frozen=True)
class Judge:
    """Turns results into ledger rows. ``original`` says that the data are the paper's."""

    data: str
    original: bool = False

    def claim(self, id: str, cases: Iterable[bool], remark: str = "") -> Claim:
        """The row for one rule, given whether each case agrees with the claim.

        >>> Judge("juice").claim("LB-retail-leads", [True, True, False]).on_stand_in
        'partly'
        """
        rule, agree = RULES[id], list(cases)
        passes, full, part, wording = WORDS[rule.word]
        share = float(np.mean(agree))
        result = passes(share, full), share > part
        return Claim(
            id,
            rule.claim,
            rule.printed,
            ours=f"{sum(agree)} of {len(agree)}. {remark}".strip(),
            data=self.data,
            rule=f"Count the {rule.cases}. {wording}",
            on_stand_in="" if self.original else outcome(*result),
            verdict=verdict(*result) if self.original else "needs original data",
        )

    def adopt(self, claim: Claim) -> Claim:
        """A row that was written for a stand-in, as a row about this judge's data."""
        if not self.original:
            return replace(claim, data=self.data)
        result = verdict(claim.on_stand_in == "holds", claim.on_stand_in == "partly")
        return replace(claim, data=self.data, on_stand_in="", verdict=result)

    def description(self, table: pd.DataFrame) -> list[Claim]:
        """Section IV.A's claims, from the table that ``describe`` gives."""
        r, weeks = table["correlation"], table["weeks"].unstack()
        cases = {
            "LB-quantity-kurtosis": _is_top(table["kurtosis"], "Q"),
            "LB-retail-kurtosis": _is_top(-table["kurtosis"], "Pr"),
            "LB-quantity-skewness": _is_top(table["skewness"], "Q"),
            "LB-correlation-signs": (r * [1, -1, -1] > 0).all(axis=1),
            "LB-correlation-ranks": _is_top(r, "Pr, Pm") & _is_top(-r, "Pr, Q"),
        }
        if 45 in weeks and weeks.shape[1] > 1:
            surplus = weeks.drop(columns=45).sub(weeks[45], axis=0).stack().dropna()
            cases["LB-complete-stores"] = surplus > 0
        return [self.claim(id, agree) for id, agree in cases.items() if len(agree)]

    def diagnostics(self, study: Study) -> list[Claim]:
        """The claims of Tables 3 to 5 and Figure 1, judged on the residuals u."""
        analysed, lags = study.analysed(), study.findings()["lags"]
        rejects = diagnose(analysed)["pvalue"] < LEVEL
        sound = diagnose(analysed, published=False)["pvalue"] < LEVEL
        raw = lags.index[lags == 0] if (lags == 0).any() else lags.index
        drift = [
            discovery.adf(study.series[key]).loc["Pr", "pvalue"] < LEVEL for key in raw
        ]
        per_series = rejects["JB"].groupby(["product", "store"]).sum()
        signs = [
            (u[["Q", "Pr", "Pm"]].skew() * [1, -1, -1] > 0).all() for u in analysed.values()
        ]
        return [
            self.claim("LB-lags", lags > 0),
            self.claim(
                "LB-stationary", rejects["ADF"], f"With a constant: {sound['ADF'].sum()}."
            ),
            self.claim("LB-drift", drift),
            self.claim(
                "LB-kolmogorov-smirnov",
                rejects["KS"],
                f"Lilliefors' test: {sound['KS'].sum()}.",
            ),
            self.claim("LB-jarque-bera", rejects["JB"]),
            self.claim("LB-lingam-applies", per_series >= 2),
            self.claim("LB-skew-signs", signs),
        ]

    def graphs(self, pc: Study, published: Study, half: Study, sound: Study) -> list[Claim]:
        """The claims of Figures 2 and 3. ``half`` is the protocol at prune factor 0.5."""
        one, low = published.findings(), half.findings()
        demand = (one["Pr and Q"] == "Pr → Q") | (low["Pr and Q"] == "Pr → Q")
        collider = (low["Pr and Q"] == "Pr → Q") & (low["Pm and Q"] == "Pm → Q")
        forward, back = sound.count("Pr → Pm"), sound.count("Pm → Pr")
        return [
            self.claim(
                "LB-pc-open", [not fit.edges["decided"].all() for fit in pc.fits.values()]
            ),
            self.claim(
                "LB-lingam-decides",
                one["Pr and Pm"] != "no edge",
                f"The sound analysis decides {forward + back}.",
            ),
            self.claim(
                "LB-retail-leads",
                one["Pr and Pm"] == "Pr → Pm",
                f"The reverse: {published.count('Pm → Pr')}. The sound analysis decides "
                f"Pr → Pm in {forward} and the reverse in {back}.",
            ),
            self.claim("LB-price-moves-quantity", demand),
            self.claim("LB-prune-half", collider),
        ]


def recovery_claim(right: pd.Series) -> Claim:
    """Footnote 16's row, from ICA-LiNGAM's share of right orders in each shock family."""
    return Claim(
        "LB-recovery-80",
        "With 250 observations, about 80% of causal orders of three variables are recovered.",
        "Footnote 16, citing a simulation by Shimizu, Hyvärinen et al. (2006).",
        f"{right.mean():.0%} over {len(right)} shock families, from {right.min():.0%} "
        f"({right.idxmin()}) to {right.max():.0%} ({right.idxmax()}).",
        "Our own simulation, not the cited one: complete graphs, weights of size 0.3 to 1.2",
        "Reproduced if ICA-LiNGAM recovers at least 70% of orders over all families; "
        "partly above 50%.",
        verdict=verdict(right.mean() >= 0.7, right.mean() > 0.5),
    )


def one_gaussian_claim(right: pd.Series) -> Claim:
    """The row on one Gaussian shock, from the share of right orders with 1 and with 3."""
    return Claim(
        "LB-one-gaussian",
        "LiNGAM is reliable when at most one shock is Gaussian.",
        "Section IV.B, citing Shimizu, Hoyer et al. (2006).",
        f"{right[1]:.0%} of orders are right with one Gaussian shock, "
        f"and {right[3]:.0%} with three.",
        "Simulation: three variables, 1,000 rows, the other shocks uniform",
        "Reproduced if ICA-LiNGAM recovers at least 80% of orders with one Gaussian shock; "
        "partly above 50%.",
        verdict=verdict(right[1] >= 0.8, right[1] > 0.5),
    )


def moment_claims(found: pd.Series, right_by_skewness: pd.Series) -> list[Claim]:
    """Section III.C's rows.

    ``found`` is how often the paper's rule names the true direction, in each non-Gaussian
    family. ``right_by_skewness`` is how often the smaller T2 is the true direction's.
    """
    gains, right = right_by_skewness.diff().dropna(), right_by_skewness.to_numpy()
    rises = right[-1] - right[0] >= 0.2
    return [
        Claim(
            "LB-moment-direction",
            "The model with the smaller T2, if not rejected, has the right direction.",
            "Section III.C, for non-Gaussian data.",
            f"The rule names the true direction in {found.mean():.0%} of data sets, and in "
            f"{found.min():.0%} for the hardest family ({found.idxmin()}).",
            "Simulation: y = 0.8 x + e, 250 rows",
            "Reproduced if it does so in at least 80% over all families; partly above 50%.",
            verdict=verdict(found.mean() >= 0.8, found.mean() > 0.5),
        ),
        Claim(
            "LB-further-from-normal",
            "The further the data are from normality, the more accurate the direction.",
            "Section I, citing Shimizu and Kano (2008).",
            f"Right in {right[0]:.0%} of data sets at skewness {right_by_skewness.index[0]:g}, "
            f"and {right[-1]:.0%} at {right_by_skewness.index[-1]:g}.",
            "Simulation: the higher-moment test on gamma shocks, 250 rows",
            "Reproduced if accuracy rises by at least 20 points from the least to the most "
            "skewed shocks and never falls by more than 15 on the way; partly if it only rises.",
            verdict=verdict(rises and gains.min() >= -0.15, rises),
        ),
    ]


def _is_top(table: pd.DataFrame, column: str) -> pd.Series:
    return table[column] >= table.max(axis=1)
