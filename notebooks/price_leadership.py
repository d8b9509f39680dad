# %% [markdown]
# # Price leadership across the chain
#
# A category manager has read that the retailer sets the price of cola and the manufacturer
# follows. Is that true of her products, in her stores? And would a second analyst, with the
# same file and slightly different habits, tell her the same?
#
# Lai and Bessler analysed 16 series in one way. We analyse every juice of the same chain, and
# its tuna, in many ways that an analyst could defend. That cannot refute a result about cola.
# It can show whether the pattern belongs to the chain, and how far it depends on the analyst.
#
# > **Aims.** After this chapter you can draw and read a specification curve, and put honest
# > error bars on a share of near-identical series.
# >
# > **Prerequisites.** [The study](study.ipynb) and [Against known truth](known_truth.ipynb).
# >
# > **Time.** About 50 minutes. **Follows** Lai and Bessler (2015), the end of section IV.B
# > and footnotes 21 to 23.

# %%
from collections import ChainMap
from itertools import product

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy import stats

import retailcausal as rc
from retailcausal.plots import style
from retailcausal.publishing.page import Page
from retailcausal.studies.lai_bessler import protocol as lb
from retailcausal.studies.lai_bessler.claims import judge
from retailcausal.studies.lai_bessler.figures.study import MEANINGS, finding_bars

page = Page()
juice = rc.data.load_juice()
juice["restored"] = rc.data.mend_lost_signs(juice)[0]["Pm"]

# %% [markdown]
# ## The specification curve
#
# An analyst who tries a few settings and reports the one that looks sensible can report almost
# anything. The remedy is to list the settings first and report them all. A *specification*
# takes one option from each choice below, and the paper's options come first. The margins have
# [lost their signs](study.ipynb#restoring-the-signs). Demand is nearer to linear in logarithms.
# An advertisement moves price and sales together. ICA depends on units, and the other two
# methods do not. And the paper itself tries two prune factors.

# %%
choices = {
    "margins": {"margins as recorded": {}, "signs restored": {"cost": "restored"}},
    "scale": {"levels": {}, "logarithms": {"logs": True}},
    "promotions": {"promotions ignored": {}, "promotions held fixed": {"hold": True}},
    "method": {
        "ICA": {},
        "direct": {"method": "direct", "standardise": True},
        "likelihood": {"method": "likelihood", "standardise": True},
    },
    "pruning": {
        "prune factor 1": {},
        "prune factor 0.5": {"prune_factor": 0.5},
        "Wald test": {"prune": "wald"},
    },
}


def analyse(table, cost="Pm", logs=False, hold=False, **options):
    """Fit every series of a table by the paper's protocol, with some changes."""
    table = table.assign(Pm=table[cost])
    if logs:
        table = table.assign(**np.log(table[["Pr", "Pm", "Q"]]))
    exog = [name for name in ("deal", "feature", "display") if hold and name in table]
    products, stores = table["product"].unique(), table["store"].unique()
    panel = lb.select_series(table, products, stores, ["Pr", "Pm", "Q", *exog])
    return lb.fit_each(panel, exog=exog, seed=page.seed, **lb.PROTOCOL | options)


def run_curve(table, choices):
    found = {}
    for names in product(*choices.values()):
        options = ChainMap(
            *(choices[c][name] for c, name in zip(choices, names, strict=True))
        )
        found[names] = lb.findings(analyse(table, **options))["prices"]
    return pd.concat(found, names=list(choices))


def shares(found, by):
    table = found.groupby(by, sort=False).value_counts(normalize=True).unstack(fill_value=0)
    return table.reindex(columns=["Pr → Pm", "Pm → Pr", "no edge"], fill_value=0)


# %% [markdown]
# As in the paper, every arrow that survives pruning counts. A chain's stores are near copies
# of one another, so the seminar build uses only the paper's four.

# %%
stores = page.pick(seminar=[21, 45, 78, 101], paper=juice["store"].unique())
sample = juice[juice["store"].isin(stores)]
found = run_curve(sample, choices)
curve = shares(found, list(choices))
leans = curve["Pm → Pr"] > curve["Pr → Pm"]


# %% tags=["hide-input"]
def specification_curve(shares, choices):
    """A column for each row of ``shares``: its two arrows above, and its options below.

    The specification that takes the first option of every choice is the paper's.
    """
    shares = shares.iloc[np.argsort(shares["Pr → Pm"] - shares["Pm → Pr"], kind="stable")]
    x = np.arange(len(shares))
    figure, (top, bottom) = plt.subplots(
        2, figsize=(style.WIDTH, 6), sharex=True, height_ratios=[5, 4]
    )
    for sign, arrow in ((1, "Pr → Pm"), (-1, "Pm → Pr")):
        top.bar(
            x, sign * shares[arrow], 0.85, color=style.colour(arrow), label=MEANINGS[arrow]
        )
    ticks = np.linspace(-1, 1, 5)
    top.set_yticks(ticks, [f"{abs(tick):.0%}" for tick in ticks])
    top.set(ylabel="Share of series", xlim=(-1, len(x)))
    top.legend(loc="lower right")
    paper = shares.index.tolist().index(tuple(next(iter(c)) for c in choices.values()))
    top.annotate("the paper's choices", (paper, 0.6), (3, 0), textcoords="offset points")
    top.vlines(paper, shares["Pr → Pm"].iloc[paper], 0.72, color=style.INK, linewidth=0.8)
    bottom.axvline(paper, color=style.INK, linewidth=0.8)
    labels = []
    for band, (choice, options) in enumerate(choices.items()):
        if band % 2 == 0:
            first = len(labels) - 0.5
            bottom.axhspan(first, first + len(options), color="#F0F0F0", zorder=0)
        for option in options:
            used = x[shares.index.get_level_values(choice) == option]
            bottom.barh(len(labels), 0.8, 0.6, used - 0.4, color="#555555")
            labels.append(option)
    bottom.set_yticks(range(len(labels)), labels)
    bottom.set(ylim=(len(labels) - 0.5, -0.5), xticks=[])
    bottom.set_xlabel(
        f"{len(x)} specifications, from least to most in the retailer's favour"
    )
    return figure


page.figure(
    specification_curve(curve, choices),
    "specification-curve",
    data="juice",
    caption="No specification finds the retailer leading in most series. Each column is one "
    f"specification, applied to all 11 juices in {len(stores)} stores. The marks beneath show its "
    "options, and the series that its bars leave out have no edge between the prices.",
    alt="Short blue bars above zero show the share of series with Pr → Pm, and longer orange bars "
    "below zero Pm → Pr. The longest bars stand over marks for margins as recorded.",
)

# %% [markdown]
# The retailer does not lead across the chain by any of these {eval}`len(curve)` analyses. The
# manufacturer's arrow is the commoner one under {eval}`leans.sum()` of them,
# but its share runs from {eval}`f"{curve['Pm → Pr'].min():.0%}"`
# to {eval}`f"{curve['Pm → Pr'].max():.0%}"` of the series. Which choices matter? Every option
# meets every other equally often, so simple averages tell.

# %%
by_option = pd.concat({choice: shares(found, choice) for choice in choices})
by_option.rename_axis(index=[None, None], columns=None).map("{:.0%}".format)

# %% [markdown]
# Pruning and the lost signs do most to settle whether there is an edge at all. A prune factor
# of 1 is harsh, since it judges an arrow on ten pieces of about a dozen weeks each. No option
# makes Pr → Pm the commoner arrow.
#
# ## How sure are we?
#
# Now take the paper's own choices to every store. Let a series vote +1 for Pr → Pm, −1 for the
# reverse and 0 for no edge, and call the mean vote the retailer's *net share*. The textbook
# standard error of a mean assumes that each series brings fresh evidence. But stores cut prices
# in the same weeks, and a brand's products share their deals. A *clustered* standard error
# first sums the deviations $d$ from the mean within each of the $G$ brands:
#
# $$\text{se} = \frac{1}{n}\sqrt{\frac{G}{G-1}\sum_{g=1}^{G}\Big(\sum_{i \in g} d_i\Big)^2}.$$

# %%
names = ["Tropicana", "Minute Maid", "Dominick's", "Citrus Hill", "Tree Fresh"]
names += ["Florida Gold", "Florida's Natural"]
brand = {p: next(b for b in names if p.startswith(b)) for p in rc.data.JUICE_PRODUCTS}

chain, rows = {}, {}
for name, cost in {"as recorded": "Pm", "signs restored": "restored"}.items():
    chain[name] = lb.findings(analyse(juice, cost)).reset_index()
    votes = chain[name]["prices"].map({"Pr → Pm": 1, "Pm → Pr": -1, "no edge": 0})
    sums = (votes - votes.mean()).groupby(chain[name]["product"].map(brand)).sum()
    clustered = np.sqrt(len(sums) / (len(sums) - 1) * (sums**2).sum()) / len(votes)
    low, high = stats.t.interval(0.95, len(sums) - 1, votes.mean(), clustered)
    rows[name] = votes.mean(), votes.sem(), clustered, low, high
net = pd.DataFrame(rows, ["net share", "textbook se", "clustered se", "95% from", "to"]).T
wider = (net["clustered se"] / net["textbook se"]).mean()
paper = chain["as recorded"]
paper_shares = paper["prices"].value_counts(normalize=True)

# %% tags=["hide-input"]
page.table(
    net.map("{:.3f}".format),
    "net-share",
    data="juice",
    caption=f"The retailer's net share of {len(paper)} series, by the paper's protocol. The result "
    "that the paper reports for cola would be +1.",
)

# %% [markdown]
# As recorded, the protocol finds Pr → Pm in {eval}`f"{paper_shares['Pr → Pm']:.0%}"` of
# the {eval}`len(paper)` series and Pm → Pr in {eval}`f"{paper_shares['Pm → Pr']:.0%}"`. The
# clustered errors are about {eval}`f"{wider:.0f}"` times the textbook ones, so these series are worth
# only about {eval}`f"{len(paper) / wider**2:.0f}"` independent ones. Even that is generous, since all
# brands live through the same weeks. Both intervals are far from the paper's +1. With the signs
# restored, the lean towards the manufacturer is slight.
#
# ## Big brands, small brands and the retailer's own
#
# If the arrow measured power, it should vary with power. Footnote 21 reasons that a brand with a
# small share has less to bargain with, and checks Canada Dry in stores 78 and 101. We compare all
# seven brands, including the retailer's own, which has no brand owner to bargain with.

# %%
volume = (juice["Q"] * juice["ounces"]).groupby(juice["product"].map(brand)).sum()
volume = (volume / volume.sum()).sort_values(ascending=False)
by_brand = pd.crosstab(found.index.get_level_values("product").map(brand), found.to_numpy())
by_brand = by_brand.loc[volume.index]

# %% tags=["hide-input"]
labels = {name: f"{name} ({share:.0%})" for name, share in volume.items()}
page.figure(
    finding_bars({"Brands, with their shares of sales": by_brand.rename(labels)}, "fits"),
    "brands",
    data="juice",
    caption="Over all the specifications, Pr → Pm is commonest for the smallest brands, but it is "
    "a minority for every brand, the retailer's own (Dominick's) included.",
    alt="Stacked bars of the findings for seven brands, from the largest to the smallest. The blue "
    "segments for Pr → Pm are short, and longest at the bottom.",
)

# %% [markdown]
# Footnote 21 gets some support: over all the specifications, the paper's arrow is commonest for
# the three smallest brands. But it is rare for the retailer's own juice, where the retailer should be strongest. Nor does the footnote's own check, one
# analysis of two stores, find it (see the cards below). Seven brands
# are thin evidence either way, and an own label still has a packer, who may be hard to push.
#
# ## Tuna
#
# The paper sets its result beside Kadiyali et al. (2000), who found that this retailer had the
# greater pricing power in juice and tuna. Our tuna series are totals for the chain, and are longer
# than the paper's, so they also hint at whether the juice series are simply too short.

# %%
tuna = rc.data.load_tuna().assign(store="chain")
tuna["restored"] = rc.data.mend_lost_signs(tuna)[0]["Pm"]
tuna_found = run_curve(tuna, choices)
by_tuna = shares(tuna_found, "product")

tuna_paper = lb.findings(analyse(tuna))["prices"]
brands = paper["product"].map(brand)
others = paper[~paper["store"].isin([21, 45, 78, 101])]
tested = {
    "Juice, stores other than the paper's": others["prices"],
    f"{volume.index[-1]}, stores 78 and 101": paper["prices"][
        (brands == volume.index[-1]) & paper["store"].isin([78, 101])
    ],
    "Tropicana and Minute Maid": paper["prices"][brands.isin(names[:2])],
    "Tuna": tuna_paper,
}
either = ((others["prices"] == "Pr → Pm") | (others["demand"] == "Pr → Q")).mean()

# %% tags=["hide-input"]
counts = pd.DataFrame({name: x.value_counts() for name, x in tested.items()}).T
page.table(
    counts[curve.columns].fillna(0).astype(int).rename_axis(columns=None),
    "further-series",
    data="juice and tuna",
    caption="Series with each finding, by the paper's protocol on the margins as recorded. Pr → Pm "
    "is not the usual arrow in other stores, for the smallest brand, or in Kadiyali et al.'s products.",
)
agree = [(name, x == "Pr → Pm") for name, x in tested.items()]
categories = ("Juice and tuna", [x.mean() > 0.5 for _, x in agree[2:]])
literal = f"Pr → Pm or Pr → Q, as the paper words it, appears in {either:.0%}."
for claim in (
    judge("LB-other-stores", stand_in=agree[0], remark=literal),
    judge("LB-low-share", stand_in=agree[1]),
    judge(
        "LB-kadiyali",
        stand_in=categories,
        remark="The protocol often misses a retail lead.",
    ),
):
    page.claim(claim, "further-series", related=["LB-retailer-power"])

# %% [markdown]
# Tuna agrees with juice, and its longer series do not help the paper's protocol, which finds no
# edge in {eval}`int((tuna_paper == "no edge").sum())` of the {eval}`len(tuna_paper)`. Over all the specifications, Pr → Pm appears
# in {eval}`f"{by_tuna['Pr → Pm'].mean():.0%}"` of its fits and Pm → Pr
# in {eval}`f"{by_tuna['Pm → Pr'].mean():.0%}"`. This does not contradict Kadiyali et al. They
# measured power by the share of the channel's profit, and a firm can move second and still keep
# most of it. But where they found the retailer strong, the arrow does not show it.
#
# ## What the book's rule decides
#
# So far every arrow has been taken on trust, and
# [the last chapter](known_truth.ipynb) showed how often that gets even the demand arrow
# backwards. Here is the analysis that we would choose, with `decide=True`.

# %%
ours = {"method": "likelihood", "standardise": True, "prune": "wald", "decide": True}
guarded = analyse(sample, "restored", logs=True, hold=True, **ours)
lb.tally(guarded).to_frame("series").T

# %% [markdown]
# With the signs restored and promotions held fixed, few series have any edge between the prices
# left to direct. Where one remains, [the rule](lingam.ipynb#the-decision-rule) stops at tied
# values: a shelf price that rests at one
# level for weeks is not the continuous variable that LiNGAM assumes. One store's weeks cannot
# answer the manager's question.
#
# ## Findings
#
# - In the paper's own chain, no specification has the retailer leading in most juice series,
#   and tuna agrees. Pr → Pm is commonest for the smallest brands, as footnote 21 would expect.
# - That is not evidence that manufacturers lead. The lean towards Pm → Pr shrinks when the signs
#   are restored, and [accounting records can turn a retail lead round](accounts.ipynb#from-arrow-to-power).
# - Agreement among stores is not replication. They share one calendar and one set of records.
# - The specifications are our list, weighted equally, so a share of them is not a probability.
#   And the juice series are short, so "no edge" is not evidence of no link.
#
# ## Exercises
#
# **Exercise 1.** Be the analyst who takes any commission. Find a product for which one
# specification gives Pr → Pm in most stores, and another gives Pm → Pr.

# %% tags=["solution"]
cells = shares(found, ["product", *choices])
favourite = cells[["Pr → Pm", "Pm → Pr"]].groupby("product").max().min(axis=1).idxmax()
best = cells.loc[favourite].idxmax()[["Pr → Pm", "Pm → Pr"]]
cells.loc[favourite].loc[list(best)].round(2).reset_index().T

# %% [markdown] tags=["solution"]
# Either column would make a persuasive paper about {eval}`favourite`, with most stores in
# agreement. The stores agree because they are near copies, which is no guard against the search.

# %% [markdown]
# **Exercise 2.** The curve leaves out the choice of lags. Add AIC, which charges less for a lag
# than SIC does. Does it matter as much as the margins?

# %% tags=["solution"]
lags = {"SIC": {}, "AIC": {"criterion": "aic"}}
by_lags = shares(
    run_curve(sample, {"margins": choices["margins"], "lags": lags}), ["margins", "lags"]
)
by_lags.round(2)

# %% [markdown] tags=["solution"]
# It matters less. More lags change the residuals a little in every week. The repair changes them
# a great deal in the few weeks on which LiNGAM's answer rests.

# %% [markdown]
# **Exercise 3 (open-ended).** Name another defensible choice. Say beforehand what result would
# change your mind about who leads, then add it to `choices`.

# %% [markdown] tags=["solution"]
# A good answer gives a reason that does not mention the result, and a threshold. Candidates are
# rivals' prices as exogenous columns, weekly changes in place of levels, or pooling the stores, which
# footnote 17 proposes and [a later chapter](pooled_stores.ipynb) does.

# %% [markdown]
# ## Reading
#
# - Lai and Bessler (2015), section IV.B from "Figures 2 and 3 show", with footnotes 21 to 23.
# - Simonsohn, Simmons and Nelson (2020) describe specification curves.
#
# [What the accounts can fake](accounts.ipynb) asks what an arrow between the prices would mean if
# we did find one.
