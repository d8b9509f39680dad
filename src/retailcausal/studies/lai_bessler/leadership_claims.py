"""Ledger rows for Lai and Bessler's claims beyond their 16 series."""

import pandas as pd

from retailcausal.publishing.claims import Claim, outcome
from retailcausal.studies.lai_bessler.leadership import MANUFACTURER, RETAILER
from retailcausal.studies.lai_bessler.leadership_checks import brand_of
from retailcausal.studies.lai_bessler.tables import STORES

OFTEN = 0.25
FOOTNOTE_STORES = (78, 101)
KADIYALI_BRANDS = ("Tropicana", "Minute Maid")


def chain_claims(juice: pd.DataFrame, tuna: pd.DataFrame, smallest: str) -> list[Claim]:
    """Three rows, from readings under the paper's choices and the smallest brand's name."""
    brands = juice["product"].map(brand_of)
    return [
        other_stores_claim(juice[~juice["store"].isin(STORES)]),
        low_share_claim(juice[brands == smallest], smallest),
        _kadiyali(juice[brands.isin(KADIYALI_BRANDS)], tuna),
    ]


def power_claim(retailer: pd.Series, others: pd.DataFrame) -> Claim:
    """Whether Pr → Pm marks a leading retailer, from its shares in simulated designs.

    ``retailer`` holds the shares where the retailer leads. ``others`` has a row for
    each other design, with its share of Pr → Pm and of weeks ``below_cost``.
    """
    faked = others[others[RETAILER] > 0.5]
    where = f"; each sells below cost in {faked['below_cost'].min():.0%} of weeks or more"
    return Claim(
        id="LB-retailer-power",
        claim="Pr → Pm means that the retailer moves the manufacturer's price, and so has "
        "the greater pricing power.",
        printed="Sections IV.B and V, as the authors' interpretation.",
        ours=f"Where the retailer does not lead, Pr → Pm is found in most runs of "
        f"{len(faked)} of {len(others)} designs{where if len(faked) else ''}. Where it "
        f"does, Pr → Pm is found in {retailer.min():.0%} to {retailer.max():.0%} of runs.",
        data="Simulated channels, some designed to mislead, read from their accounts by the "
        "paper's protocol. They model who moves a price, and not bargaining",
        rule="Holds if Pr → Pm is found in most runs of every design in which the retailer "
        "leads, and of no other; partly if only the second is true.",
        on_stand_in=outcome(faked.empty and retailer.min() > 0.5, faked.empty),
    )


def other_stores_claim(rows: pd.DataFrame) -> Claim:
    """Whether the pattern recurs, from other stores' ``arrow`` and ``demand``."""
    forward, backward = _share(rows), _share(rows, MANUFACTURER)
    either = ((rows["arrow"] == RETAILER) | (rows["demand"] == "Pr → Q")).mean()
    return Claim(
        id="LB-other-stores",
        claim="Other stores show a similar pricing pattern.",
        printed="Section IV.B: Pr → Pm or Pr → Q is seen often, with no count.",
        ours=f"In {len(rows)} series from other stores, one arrow or the other is found in "
        f"{either:.0%}. Pr → Pm is found in {forward:.0%}, and Pm → Pr in {backward:.0%}.",
        data="Juice, by the paper's protocol",
        rule=f"Holds if Pr → Pm is found in {OFTEN:.0%} of series or more, and more often "
        f"than its reverse; partly if Pr → Pm or Pr → Q is found in {OFTEN:.0%} or more, "
        "which is all that the paper's words require.",
        on_stand_in=outcome(forward >= OFTEN and forward > backward, either >= OFTEN),
    )


def low_share_claim(rows: pd.DataFrame, brand: str) -> Claim:
    """Footnote 21, from one small brand's ``store`` and ``arrow``."""
    named = rows[rows["store"].isin(FOOTNOTE_STORES)]
    found = int((named["arrow"] == RETAILER).sum())
    return Claim(
        id="LB-low-share",
        claim="The retailer also leads a brand with a small market share.",
        printed="Footnote 21: Canada Dry 2 litre, in both store 78 and store 101.",
        ours=f"For {brand}, Pr → Pm is found in {found} of those {len(named)} stores, and "
        f"in {_share(rows):.0%} of all {len(rows)}.",
        data="The juice brand with the smallest share, by the paper's protocol",
        rule="Holds if Pr → Pm is found in both stores; partly if in one of them, or in "
        "most of all the stores.",
        on_stand_in=outcome(found == len(named) > 0, found > 0 or _share(rows) > 0.5),
    )


def _kadiyali(juice: pd.DataFrame, tuna: pd.DataFrame) -> Claim:
    most = [_share(rows) > 0.5 for rows in (juice, tuna)]
    return Claim(
        id="LB-kadiyali",
        claim="The arrow agrees with Kadiyali et al. (2000), who give this retailer the "
        "greater pricing power in juice and tuna.",
        printed="Section IV.B: the retailer's share of channel profit was 58.67% for "
        "Tropicana and 66.03% for Minute Maid. The paper does not look for the arrow there.",
        ours=f"Pr → Pm is found in {_share(juice):.0%} of {len(juice)} Tropicana and Minute "
        f"Maid series, and for {(tuna['arrow'] == RETAILER).sum()} of {len(tuna)} tunas.",
        data="Juice and tuna, by the paper's protocol, which often misses a retail lead in "
        "simulated juice",
        rule="Holds if Pr → Pm is found in most series of both categories; partly if of one.",
        on_stand_in=outcome(all(most), any(most)),
    )


def _share(rows: pd.DataFrame, arrow: str = RETAILER) -> float:
    return float((rows["arrow"] == arrow).mean())
