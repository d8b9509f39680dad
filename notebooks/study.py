# %% [markdown]
# # The study
#
# A consultant brings the chain's chief buyer sixteen graphs. In every one, an arrow runs
# from the shelf price to the supplier's price. "You have more power than you think," says
# the consultant. "Press harder." Before she does, the buyer has three questions. Would the
# arrows appear for other products? Is the supplier's price in the file really what she
# paid? And how would the method behave if the opposite were true?
#
# This chapter runs Lai and Bessler's study from end to end. We call their own steps the
# *published protocol*. Beside it we set *the book's rule*: the package's defaults, which
# may answer "undecided".
#
# > **Aims.** After this chapter you can run the paper's protocol on any weekly prices, read
# > its Tables 3 to 5 critically, and find out whether a result belongs to the market, to
# > the records or to the analyst.
# >
# > **Prerequisites.** [Channel power](channel_power.ipynb), [PC](pc.ipynb),
# > [LiNGAM](lingam.ipynb) and [structural VARs](structural_var.ipynb).
# >
# > **Time.** About two hours. **Follows** Lai and Bessler (2015), sections IV.B and V, with
# > footnotes 13, 16 and 18 to 23.

# %%
from itertools import product

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.ticker import MultipleLocator

import retailcausal as rc
from retailcausal.graphs import relation
from retailcausal.plots import style
from retailcausal.publishing.page import Page
from retailcausal.studies.lai_bessler import claims, tables
from retailcausal.studies.lai_bessler import protocol as lb
from retailcausal.studies.lai_bessler.figures import study as plots

page = Page()

# %% [markdown]
# ## The protocol
#
# For each product in each store, the paper takes four steps.
#
# 1. Fit a VAR to Pr, Pm and Q (equation 11), with the number of lags that Schwarz's
#    criterion, SIC, chooses. Keep the residuals $u$. If SIC chooses no lag, keep the raw
#    data.
# 2. Test that these are stationary (Table 3) and not Gaussian (Tables 4 and 5, Figure 1).
# 3. Run PC on them at level 0.1.
# 4. Run ICA-LiNGAM on them, and prune weak arrows (Figures 2 and 3).
#
# Our [sixteen series](channel_power.ipynb#sixteen-series) are the national brands of juice
# that come in two sizes, in the paper's four stores. They can test the protocol. They cannot overturn a finding about cola. We know the paper's three
# figures only from its text, so ours are counterparts and not copies.

# %%
juice = rc.data.load_juice()
panel = lb.select_series(juice, lb.juice_products(), stores=[21, 45, 78, 101])
protocol = lb.PROTOCOL | {"seed": page.seed}
protocol

# %% [markdown]
# The paper does not say that it standardised, and its Table 4 is in dollars and packs, so
# we take it that it did not. `decide=False` reports every arrow that survives pruning.
#
# ### One series, step by step
#
# Take the first series. One call gives step 1's residuals and step 4's causal order.

# %%
fit = rc.var_lingam(panel["Tropicana Premium 64 oz", 21], **protocol)
{"lags": fit.lags, "rows": fit.nobs, "order": fit.order}

# %% [markdown]
# ### The prune factor
#
# An order allows an arrow between every pair. To drop the weak ones the paper uses the
# *prune factor* (footnote 18). Cut the rows into ten equal pieces and estimate the
# coefficient in each. Keep the arrow if the mean of the ten is larger in size than the
# factor times their standard deviation. Here it is by hand, for the slope of Pr on Pm.

# %%
length = fit.nobs // 10
pieces = np.split(fit.residuals[["Pm", "Pr"]].to_numpy()[: 10 * length], 10)
slopes = np.array([np.polyfit(*piece.T, deg=1)[0] for piece in pieces])
ratio = abs(slopes.mean()) / slopes.std(ddof=1)
slopes.round(2)

# %% [markdown]
# The mean is {eval}`f"{ratio:.2f}"` standard deviations from zero, so at the default factor
# of 1 this arrow {eval}`"stays" if ratio > 1 else "goes"`. If the ten slopes have standard
# deviation $s$, their mean has a standard error of $s/\sqrt{10}$. So a factor of 1 is like
# asking for $|t| > 3.2$, and a factor of 0.5 for $|t| > 1.6$. Each slope rests on
# only {eval}`length` rows, which is why they differ so much.
#
# The paper says that LiNGAM is "run on each group", which might suggest a fresh causal order
# in each piece. The MATLAB package that footnote 18 cites leaves no doubt: its `pruneit.m`
# holds the whole sample's order fixed and estimates only the coefficients afresh. So do we.
# Now we fit all sixteen series.

# %%
published = lb.fit_each(panel, **protocol)  # rc.var_lingam on each series
u = lb.analysed(panel, published, "residuals")
e = lb.analysed(panel, published, "shocks")
lags = pd.Series([each.lags for each in published.values()], name="lags")
lags.value_counts().to_frame("series")

# %% [markdown]
# SIC chooses one lag every time. In the paper, three of the sixteen had none.
#
# ## Are the data fit for the method?
#
# The titles of Tables 3 to 5 speak of "structural residuals", which would be the shocks
# $e$. The text works with the reduced-form residuals $u$. We show both. Like the paper's,
# each of our tables tests 48 columns: three variables in each of sixteen series. An entry is
# the test's statistic, with its p-value in brackets if that exceeds 0.001.

# %%
tests = {"residuals u": lb.diagnose(u), "shocks e": lb.diagnose(e)}
printed = tables.printed_tables()
printed_for_residuals = printed.statistic.unstack(["test", "variable"]).drop(
    list(tables.USED_RAW)
)

# %% [markdown]
# ### Table 3: unit roots
#
# The last chapter explained
# [all three tests](structural_var.ipynb#three-tests-and-where-to-aim-them). The augmented
# Dickey-Fuller (ADF) test rejects a unit root, a series that wanders, when its statistic is
# far below zero. We use the form with no constant, which matches the paper's printed
# p-values.


# %% tags=["hide-input"]
def as_printed(table, digits):
    """One test's rows as the paper sets them: a statistic, and its p-value in brackets.

    A p-value below 0.001 is left out, so that the exceptions stand out.
    """
    cells = [
        f"{statistic:,.{digits}f}" + (f" ({pvalue:.3f})" if pvalue > 0.001 else "")
        for statistic, pvalue in zip(table["statistic"], table["pvalue"], strict=True)
    ]
    wide = pd.Series(cells, table.index).unstack("variable")
    order = table.index.droplevel("variable").unique()
    return wide.loc[order, ["Q", "Pr", "Pm"]].rename_axis(columns=None)


def counterpart(test, digits):
    halves = {k: as_printed(t.loc[test], digits) for k, t in tests.items()}
    return pd.concat(halves, axis=1)


page.table(
    counterpart("ADF", 1),
    data="juice",
    caption="Our counterpart of Table 3. Every statistic rejects a unit root, and most by "
    "about the same amount.",
)

# %%
adf_ours = tests["residuals u"].loc["ADF"].statistic.median()
adf_printed = printed_for_residuals["ADF"].stack().median()
raw = lb.diagnose(panel, published=False)  # the series themselves, with a constant
wander = (raw.loc["ADF"].pvalue >= 0.05).groupby("variable").sum()

# %% tags=["hide-input"]
page.table(
    wander.rename_axis(None).to_frame("series that may wander, of 16").T,
    "unit-roots",
    data="juice",
    caption="ADF with a constant, on the raw series: a unit root is often not rejected.",
)

# %% [markdown]
# The sameness is a clue. For any series of $n$ rows without memory, this statistic is near
# $-\sqrt{n}$. For our series that is −{eval}`f"{fit.nobs**0.5:.1f}"`, and our median statistic
# is −{eval}`f"{-adf_ours:.1f}"`. For the paper's it is −{eval}`f"{252**0.5:.1f}"`, and the
# median printed for its residuals is −{eval}`f"{-adf_printed:.1f}"`. A VAR removes memory
# whether or not the prices wander, so on its residuals the test can hardly fail to reject.
#
# The informative test is on the series themselves, with a constant, which the paper reports
# for its three raw retail prices. By that test we cannot rule out a unit root
# in {eval}`wander["Pr"]` of our retail prices and {eval}`wander["Pm"]` of our manufacturer's
# prices. In [the last chapter's simulation](structural_var.ipynb#if-prices-wander), a unit
# root spoiled the long-run responses but left the same-week arrow alone.
#
# ### Table 4: Kolmogorov-Smirnov
#
# The paper's Kolmogorov-Smirnov (KS) test measures the data's distance from the *standard*
# normal, with mean 0 and variance 1 (footnote 19).

# %% tags=["hide-input"]
page.table(
    counterpart("KS", 3),
    data="juice",
    caption="Our counterpart of Table 4. Every column differs from the standard normal.",
)

# %% [markdown]
# This looks like strong evidence against normality. But give the same test a price that is
# Gaussian by construction, with a standard deviation of 25 cents.

# %%
gaussian = pd.DataFrame({"price": 0.25 * rc.data.draw_shocks("gaussian", 253, page.seed)})
ks = {
    "as published": rc.discovery.kolmogorov_smirnov(gaussian, standardise=False),
    "standardised (Lilliefors)": rc.discovery.kolmogorov_smirnov(gaussian),
}
pd.concat(ks).droplevel(1).round(3)

# %% [markdown]
# As published, it rejects, with a statistic much like those of the paper's prices. It has
# found that a price's standard deviation is not one dollar. Lilliefors' form standardises
# first, and so asks the intended question.
#
# ### Table 5 and Figure 1: Jarque-Bera
#
# The Jarque-Bera (JB) statistic grows as skewness and kurtosis depart from the Gaussian's.
# It does not depend on units, so this is the table that counts.

# %% tags=["hide-input"]
page.table(
    counterpart("JB", 0),
    data="juice",
    caption="Our counterpart of Table 5. Most columns are far from Gaussian, and quantity is "
    "usually the furthest.",
)
page.figure(
    plots.plot_histograms(u),
    "histograms",
    data="juice",
    caption="Our counterpart of Figure 1, with the four stores laid over one another. Beside "
    "the Gaussian curve, quantity has a long right tail and the prices a left one. Ticks mark "
    "weeks beyond three standard deviations.",
    alt="Twelve panels of histograms of VAR residuals, for four products and three variables, "
    "each with a Gaussian curve. Most are more peaked than the curve and lopsided.",
)

# %% [markdown]
# The shapes are those that the paper describes, and they have a plain cause: a promotion is
# a sudden fall in price and a leap in sales. Now count the rejections. The paper prints all
# of its statistics, so its claims about them can be settled without its data.

# %%
counted = {
    "The paper's tables": printed,
    "Juice, residuals u": tests["residuals u"],
    "Juice, shocks e": tests["shocks e"],
    "Juice, u, with a constant and Lilliefors' test": lb.diagnose(u, published=False),
}
rejections = {k: (t.pvalue < 0.05).groupby("test").sum() for k, t in counted.items()}

# %% tags=["hide-input"]
page.table(
    pd.DataFrame(rejections).T[["ADF", "KS", "JB"]].rename_axis(columns=None),
    "rejections",
    data=["printed", "juice"],
    caption="Rejections at 0.05 among 48 columns. Two of the paper's columns pass Jarque-Bera "
    "as normal, in different series. Table 4 marks its three series without lags: raw prices "
    "lie so far from zero that their KS statistics exceed 0.9.",
)
lagged = printed.loc["KS"].statistic.unstack()["Pr"] < 0.9
theirs = claims.table_cases(printed, lagged)
ours = claims.table_cases(tests["residuals u"], lags > 0)
remarks = {
    "LB-stationary": "A VAR's residuals can hardly fail this test.",
    "LB-kolmogorov-smirnov": "Gaussian prices in dollars are rejected too.",
    "LB-all-non-normal": "The exceptions are store 21's two 12-pack retail prices, "
    "as section IV.B itself reports.",
}
for id in theirs:
    both = {"settled_by": ("Printed tables", theirs[id]), "stand_in": ("Juice", ours[id])}
    page.claim(claims.judge(id, **both, remark=remarks.get(id, "")), "rejections")
drift, skews = claims.series_cases(panel, published).items()
page.claim(claims.judge(skews[0], stand_in=("Juice", skews[1])), "histograms")
page.claim(claims.judge(drift[0], stand_in=("Juice", drift[1])), "unit-roots")

# %% [markdown]
# The conclusion's "all of the estimated error terms rejected the normality test" is true
# only of the KS test, which would reject Gaussian prices too. Table 5 contradicts it twice.
# The slip does no harm: the authors report both exceptions, and LiNGAM can bear one Gaussian
# shock in a series. So their reading of these tables stands, for the colas and for juice.
# Notice what has *not* been tested: that the shocks are independent.
#
# ## The graphs
#
# ### PC
#
# The paper sets PC's level to 0.1, as Spirtes, Glymour and Scheines advise for 100 to 300
# rows (footnote 20), and uses Fisher's z test. We keep both, but settle colliders
# by [a vote](pc.ipynb#the-stable-skeleton-and-the-majority-rule). Where the vote ties, the
# graphs say "weak evidence", and Table 1 as printed might have drawn a collider. We run PC on the juice, and on simulated
# colas of 253 weeks whose true graph is the one that the paper reports.

# %%
runs = page.pick(seminar=50, paper=150)
rng = np.random.default_rng(page.seed)
colas = {
    ("cola", i): rc.data.simulate_cola(253, "retailer", seed=rng).data for i in range(runs)
}
pc, pc_colas = (lb.fit_each(x, rc.var_pc, **lb.PC_PROTOCOL) for x in (panel, colas))
left_open = [not each.edges["decided"].all() for each in pc_colas.values()]

# %% tags=["hide-input"]
page.figure(
    plots.plot_graph_grid(pc),
    "pc-graphs",
    data="juice",
    caption="Our counterpart of the PC half of Figures 2 and 3. PC finds which variables are "
    "linked, and directs no edge at all.",
    alt="A four-by-four grid of graphs on Pr, Pm and Q. Every edge is a dashed line with no "
    "arrowhead.",
)
claim = claims.judge(
    "LB-pc-open",
    settled_by=("Simulation of the paper's own graph", left_open),
    stand_in=("Juice", [not each.edges["decided"].all() for each in pc.values()]),
)
page.claim(claim, "pc-graphs")

# %% [markdown]
# As in the paper, PC leaves the question open. With three variables it can direct an edge
# only at a collider, and Pm ← Pr → Q has none. So if the paper's graph is right, this claim
# must be too: PC leaves an edge open in {eval}`sum(left_open)` of the {eval}`runs`
# simulations.
#
# ### LiNGAM, as published
#
# Here is the rest of the chapter's design: some data and some options for each variant. To
# try one of your own, add a line.

# %%
restored, _ = rc.data.mend_lost_signs(juice)  # explained in the next section
variants = {
    "As published": (juice, protocol),
    "Prune factor 0.5": (juice, protocol | {"prune_factor": 0.5}),
    "Signs restored": (restored, protocol),
    "Pm in cents": (juice.assign(Pm=100 * juice.Pm), protocol),
    "Standardised": (juice, protocol | {"standardise": True}),
    "The book's rule": (juice, {}),
    "The book's rule, signs restored": (restored, {}),
}
fits = {
    name: lb.fit_each(lb.select_series(table, lb.juice_products()), **options)
    for name, (table, options) in variants.items()
}
counts = pd.DataFrame({name: lb.tally(each) for name, each in fits.items()}).T
forward, back, _, pruned = counts.loc["As published"]
one, half = (lb.findings(fits[name]) for name in ("As published", "Prune factor 0.5"))
into_q = pd.DataFrame(
    {
        arrow: [(x == arrow).sum().sum() for x in (one, half)]
        for arrow in ("Pr → Q", "Pm → Q")
    },
    index=pd.Index([1, 0.5], name="prune factor"),
)

# %% tags=["hide-input"]
page.figure(
    plots.plot_graph_grid(published),
    "lingam-graphs",
    data="juice",
    caption="Our counterpart of the LiNGAM half of Figures 2 and 3, at prune factor 1. "
    f"Pm → Pr (orange) appears in {back} series, and the paper's Pr → Pm in {forward}.",
    alt="A four-by-four grid of graphs on Pr, Pm and Q with solid arrows. Most arrows between "
    "the prices point from Pm to Pr, and many graphs have an arrow from Pr to Q.",
)
page.table(into_q, "demand-arrows", data="juice", caption="Series with each arrow into Q.")

# %% [markdown]
# On juice the protocol favours the *opposite* of the paper's arrow. The manufacturer's price
# leads in {eval}`back` series and the retail price in {eval}`forward`. In the
# other {eval}`pruned` the arrow is pruned away.
#
# The demand arrow, Pr → Q, appears in {eval}`into_q["Pr → Q"].iloc[0]` series. Footnote 23 reports that the lower
# factor also brings Pm → Q, perhaps because the wholesale price decides a product's place on
# the shelf. We see it in {eval}`into_q["Pm → Q"].iloc[1]` of the sixteen. There may be nothing
# to explain, since a bar as low as $|t| > 1.6$ lets through arrows that are not there.
#
# One could now write a paper: *retailers lead in cola, manufacturers in juice*. First let us
# look at what Pm is made of.
#
# ## Restoring the signs
#
# Pm is computed from the shelf price and a recorded margin. Supermarkets sometimes sell
# below cost, and the margin is then negative. But **the early years of the Dominick's archive
# hold no negative margin: losses are recorded as profits.** A pack that cost 2.00 and sold for
# 1.60 made −25%. Read that as +25%, and its computed cost is 1.20. So Pm dives whenever a
# promotion goes below cost, though the supplier has done nothing.
# [The chapter on the accounts](accounts.ipynb#the-lost-minus-sign) gives the evidence, and
# the repair that `mend_lost_signs` makes. Here we ask what the fault does to the study.
#
# For that we have better evidence than juice: an extract of the paper's own soft-drink
# file. It has ten drinks, among them Coke and Pepsi in other packs than the paper's, in
# fifteen stores for the first 104 of the paper's 253 weeks. Its rows cannot be shipped, so we
# ran five of the same variants on it and stored the counts.

# %%
stored = pd.read_csv(page.stored("soft_drinks.csv"), dtype={"product": str})


def count(rows, by="variant"):
    table = rows.groupby([by, "prices"], sort=False)["series"].sum().unstack(fill_value=0)
    return table.reindex(columns=lb.PRICE_FINDINGS, fill_value=0).rename_axis(None)


drinks = count(stored)
as_recorded, as_restored = drinks.loc["As published"], drinks.loc["Signs restored"]
total = as_recorded.sum()
linked = total - drinks["no edge"]


# %% tags=["hide-input"]
def who_leads(weeks, groups):
    """A lost sign in one series, with its Pm ``restored``, above ``finding_bars``."""
    figure = plt.figure(figsize=(style.NARROW, 5.8))
    grid = figure.add_gridspec(2, height_ratios=(2, 3.6))
    top, bottom = (figure.add_subfigure(grid[row]).subplots() for row in (0, 1))
    top.plot(weeks["Pr"], color=style.colour("Pr"))
    top.plot(weeks["Pm"], color=style.colour("Pm"))
    week = (weeks["restored"] - weeks["Pm"]).idxmax()
    top.plot(
        weeks.loc[week - 1 : week + 1, "restored"], "--", color=style.INK, linewidth=1.2
    )
    labels = [
        ("shelf price, Pr", weeks.index[0], "Pr", (0, 4)),
        ("recorded cost, Pm", week, "Pm", (9, -2)),
    ]
    for text, at, line, offset in labels:
        place = (at, weeks.loc[at, line])
        top.annotate(
            text, place, offset, textcoords="offset points", color=style.colour(line)
        )
    mended, pointer = (week - 0.3, weeks.loc[week, "restored"]), {"arrowstyle": "->"}
    top.annotate(
        "sign restored", mended, (-110, 14), textcoords="offset points", arrowprops=pointer
    )
    top.set(xlabel="Week (one juice in one store)", ylabel="Dollars", ymargin=0.2)
    top.xaxis.set_major_locator(MultipleLocator(2))
    top.set_title(
        "A loss recorded as a profit fakes a fall in cost", weight="bold", size="medium"
    )
    plots.finding_bars(groups, "series (one product in one store)", bottom)
    return figure


readings = {"As published": "as recorded", "Signs restored": "signs restored"}
example = juice.assign(restored=restored.Pm).query(
    "store == 21 and product == 'Tropicana Premium 64 oz' and 75 <= week <= 87"
)
page.figure(
    who_leads(
        example.set_index("week"),
        {
            "The paper's colas": pd.DataFrame({"Pr → Pm": {"as reported": 16}}),
            "Its method on other soft drinks": drinks.loc[list(readings)].rename(readings),
            "Its method on juice": counts.loc[list(readings)].rename(readings),
        },
    ),
    "who-leads",
    data=["printed", "stored", "juice"],
    caption="Most of the arrows between the two prices come from lost minus signs. The "
    f"paper's method links the prices in {linked['As published']} of {total} soft-drink series "
    f"as recorded, and in {linked['Signs restored']} once the signs are restored.",
    alt="Above, a recorded cost dives with the shelf price for one week, while the restored "
    "cost stays level. Below, stacked bars. The paper's colas all have the retailer leading. "
    "Soft drinks and juice as recorded mostly have the manufacturer leading, and with signs "
    "restored mostly have no link.",
)
page.table(
    pd.concat(
        {
            "All fifteen stores": drinks,
            "The paper's stores 45, 78 and 101": count(stored[stored.papers_store]),
        }
    ).rename_axis(columns=None),
    "soft-drinks",
    data="stored",
    caption="Soft-drink series with each finding about the prices. The extract gives prices "
    "by the ounce. The script is benchmarks/soft_drinks.py, and the extract's source and "
    "checksum are stored beside its results.",
)

# %%
by_drink = count(stored.query("variant == 'As published'"), by="product")
pepper = count(stored.query("product == '5490000060'"))["Pr → Pm"]  # Dr Pepper, 2 litres
untouched = (
    count(stored[~stored.mended]).loc["Signs restored", ["Pr → Pm", "Pm → Pr"]].sum()
)

# %% [markdown]
# As recorded, the protocol decides almost every series, just as the paper's abstract says.
# It gives Pr → Pm in {eval}`as_recorded["Pr → Pm"]` and Pm → Pr
# in {eval}`as_recorded["Pm → Pr"]`. With the signs restored those counts fall
# to {eval}`as_restored["Pr → Pm"]` and {eval}`as_restored["Pm → Pr"]`,
# and {eval}`untouched` of the arrows that remain are in series with no loss to restore. Juice responds in the
# same way. Most of the link that we were trying to direct is a fault in the file.
#
# The fault can give either arrow. For most of these drinks it gives Pm → Pr, the reverse of the
# paper's. But for Dr Pepper it gives the paper's own result, Pr → Pm
# in {eval}`pepper["As published"]` of 15 stores, and restoring the signs
# leaves {eval}`pepper["Signs restored"]`. So stores can be unanimous about an artefact.
#
# ### A clue in Table 4
#
# Did the paper's own series have the fault? They start in the same week as the extract, and
# Table 4 happens to carry its mark. A price's residuals in dollars are narrower than the
# standard normal. The narrower they are, the larger their KS statistic. So of two prices, the
# one with the *smaller* statistic should have the *larger* spread. We check that reading on
# juice, where we know the spreads, and then apply it.

# %%
ks_juice = tests["residuals u"].loc["KS"].statistic.unstack()
agrees = [
    (x.Pm.std() > x.Pr.std()) == (ks_juice.Pm[k] < ks_juice.Pr[k]) for k, x in u.items()
]
cola_wider = printed_for_residuals["KS", "Pm"] < printed_for_residuals["KS", "Pr"]
wider = count(stored[stored.wider]).reindex(drinks.index, fill_value=0)  # Pm varies more

# %% [markdown]
# The reading is right for {eval}`sum(agrees)` of our 16 series. By it, Pm varies more than Pr
# in {eval}`cola_wider.sum()` of the paper's {eval}`len(cola_wider)` residual series. That is odd
# for an average cost of stock, which should be calmer than a shelf price. It is just what a
# lost sign does: below cost, each cent off Pr takes two cents off the computed Pm. In the
# extract, Pm varies more than Pr in {eval}`wider.loc["As published"].sum()` series as recorded, and
# in {eval}`wider.loc["Signs restored"].sum()` with the signs restored.

# %% tags=["hide-input"]
remarks = {
    "LB-retail-leads": f"The reverse: {back}. In {total} series of other soft drinks "
    f"(stored), Pr → Pm appears in {as_recorded['Pr → Pm']} as recorded and in "
    f"{as_restored['Pr → Pm']} with the lost signs restored.",
    "LB-lingam-decides": f"In {total} series of other soft drinks (stored): "
    f"{linked['As published']} as recorded, {linked['Signs restored']} with signs restored.",
}
for id, agree in claims.graph_cases(published, fits["Prune factor 0.5"]).items():
    claim = claims.judge(id, stand_in=("Juice", agree), remark=remarks.get(id, ""))
    if id in remarks:
        page.claim(claim, "who-leads", related=["LB-manufacturer-price"])
    else:
        page.claim(claim, "demand-arrows")

# %% [markdown]
# ## Choices that should not matter
#
# The protocol has a second weakness. Measure Pm in cents instead of dollars. Nothing about
# the world has changed, so no arrow should.

# %% tags=["hide-input"]
page.table(
    counts,
    "variants",
    data="juice",
    caption="Juice series with each finding about the prices, under every variant. A change "
    "of unit turns the protocol's answer round.",
)

# %% [markdown]
# In cents, the retailer leads in {eval}`counts.loc["Pm in cents", "Pr → Pm"]` juice series,
# and in {eval}`drinks.loc["Pm in cents", "Pr → Pm"]` of the {eval}`total` soft-drink series.
# ICA estimates an effect in each direction, and the last step of Table 2 chooses the order by
# giving up the smaller ones. Multiply Pm by 100, and the effect of Pr on Pm grows a
# hundredfold while its reverse shrinks as much.
#
# This shows that the order is loosely held, but the authors did not mix units. Might the
# smaller difference in spread that Table 4 reveals have been enough to make the steadier
# price lead? The extract says not: among its {eval}`wider.loc["As published"].sum()` series in
# which Pr is the steadier, Pm still leads in {eval}`wider.loc["As published", "Pm → Pr"]`.
#
# ## The book's rule on the same series
#
# The package's defaults score each order by its likelihood, which ignores units. They call
# an arrow *decided* only if it passes [the book's own rule](lingam.ipynb#the-decision-rule). And they prune by
# a Wald test on a least-squares coefficient. Footnote 13 also mentions a Wald test, but that
# one uses the sampling variance of ICA's estimates. Ours shares only its name.

# %%
guarded = fits["The book's rule, signs restored"]
held = pd.DataFrame(
    [rc.discovery.assumptions_held(each) for each in guarded.values()]
).sum()
reasons = pd.concat(each.edges for each in guarded.values())["reason"]
reasons.replace("", "decided").value_counts().to_frame("edges")

# %% tags=["hide-input"]
page.table(
    held.to_frame("series that pass, of 16"),
    data="juice",
    caption="LiNGAM's assumptions with the signs restored, each checked at 0.05. The one that "
    "the paper tests is met. Independence, which it does not test, seldom is.",
)

# %% [markdown]
# The book's rule names no price leader in any series, of juice or of soft drinks, with the signs or
# without. Its first objection is to *tied values*: a shelf price rests at one level for weeks, so it is
# not the continuous variable that LiNGAM assumes. That would silence the rule whoever led. The
# second table is more telling. The shocks pass as
# independent in only {eval}`held["independent shocks"]` series, as we should expect if a promotion plan
# moves everything at once, or if sales respond to price along a curve. Its last row repeats the
# doubt about unit roots.
#
# ## Is it just too little data?
#
# A juice series is half as long as the paper's. Footnote 16 cites a simulation in which about
# 80% of three-variable orders are recovered from 250 rows. We check that figure in a design
# of our own, with an arrow between every pair, and then cut the rows to 112, the average for
# juice. The last design tests the claim that one Gaussian shock does no harm.

# %%
families = {name: name for name in rc.data.SHOCKS if name != "gaussian"}
designs = [(name, shocks, rows) for name, shocks in families.items() for rows in (112, 250)]
designs.append(("one Gaussian, two bounded", ["gaussian", "bounded", "bounded"], 1000))

rng, trials = np.random.default_rng(page.seed), []
for (name, shocks, rows), _ in product(designs, range(runs)):
    truth = rc.data.simulate_linear(rc.data.random_dag(3, seed=rng), rows, shocks, seed=rng)
    trials.append((name, rows, truth.agrees(rc.lingam(truth.data, **protocol).order)))
trials = pd.DataFrame(trials, columns=["shocks", "rows", "right"])
right = trials.groupby("rows")["right"].mean()

# %% tags=["hide-input"]
by_family = trials.pivot_table("right", "shocks", "rows", sort=False)
page.table(
    by_family.map("{:.0%}".format, na_action="ignore").fillna(""),
    "recovery",
    data="simulation",
    caption=f"Causal orders that the protocol gets right, in {runs} data sets a cell. Footnote "
    "16's 80% is fair on average, but much depends on the shocks.",
)
for id, rows in {"LB-recovery-80": 250, "LB-one-gaussian": 1000}.items():
    agree = trials.right[trials.rows == rows]
    page.claim(claims.judge(id, settled_by=("Simulation", agree)), "recovery")

# %% [markdown]
# The protocol gets {eval}`f"{right[250]:.0%}"` of orders right at 250 rows,
# and {eval}`f"{right[112]:.0%}"` at 112. Some skewed shocks stay hard even at 250, since
# [FastICA does not see skewness](lingam.ipynb#scoring-orders-by-likelihood). And these figures
# flatter the protocol a little, because the design's scales hint at the order (exercise 3). The buyer's last
# question, how the method would behave if the opposite were true, needs data more like hers.
# So we *plant* each leader in turn in the cola simulator, which works in dollars and packs.

# %%
planted = {"retailer": {}, "manufacturer": {}}
for leader, weeks in product(planted, (112, 253)):
    some = [rc.data.simulate_cola(weeks, leader, seed=rng).data for _ in range(runs)]
    said = [relation(rc.var_lingam(x, **protocol).edges, "Pr", "Pm") for x in some]
    planted[leader][f"{weeks} weeks"] = pd.Series(said).value_counts()
planted = {leader: pd.DataFrame(x).T.fillna(0) for leader, x in planted.items()}
false_lead = int(planted["manufacturer"].loc["253 weeks"].get("Pr → Pm", 0))

# %% tags=["hide-input"]
page.figure(
    plots.finding_bars(
        {f"The {k} leads": x for k, x in planted.items()}, "simulated series"
    ),
    "planted",
    data="simulation",
    caption="When the model is true and Pm is measured exactly, the protocol usually finds "
    "the leader at the paper's length. In shorter series it misses more often.",
    alt="Four stacked bars. Those with the retailer planted are nearly all blue. Those with "
    "the manufacturer planted are mostly orange, and less so at 112 weeks.",
)

# %% [markdown]
# At 253 weeks the protocol names the retailer in {eval}`false_lead` of the {eval}`runs` runs in
# which the manufacturer leads. In a world as tidy as this, chance would not give sixteen wrong
# arrows. If the cola result is wrong, the cause lies in the model or in the measurement of Pm.
#
# ## From an arrow to power
#
# The paper reads Pr → Pm as the retailer's greater pricing power, and offers three supports.
#
# - **Other studies agree.** Kadiyali, Chintagunta and Vilcassim (2000) gave this
#   chain 58.67% of the channel's profit on Tropicana and 66.03% on Minute Maid, and
#   Villas-Boas (2007) found strong retailers in yoghurt. But Tropicana and Minute Maid are our
#   own two brands, and on them the protocol seldom finds Pr → Pm.
# - **Other stores show the same pattern.** But the stores of one chain share their buying,
#   their promotions and their records, as Dr Pepper showed.
# - **A small brand, Canada Dry, shows it too** (footnote 21). But a fault in the accounts
#   would appear in small brands as well as large.
#
# The authors add a caution of their own. Kadiyali et al. *rejected all three*
# [pricing games](channel_power.ipynb#why-leading-might-pay): vertical Nash, a leading
# manufacturer and a leading retailer. So the paper warns against reading its arrow as any one
# game, and claims only that the retailer is the stronger party.
#
# ### The authors' best reply
#
# They might answer us like this. "Our aim was to compare two algorithms, and there you agree
# with us: PC cannot direct these edges, and LiNGAM recovers orders as often as we said. We used
# the archive's margins as supplied. You have not analysed our packs, and your extract covers
# fewer than half of our weeks. On your drinks the lost signs mostly give the *opposite* of our arrow, so they
# do not obviously explain sixteen out of sixteen. Your repair is itself a guess. And the
# retailer's power has been found by other methods."
#
# All of that is fair. We have not shown that their arrow is wrong. We have shown that the
# variable at its head is mismeasured in their file, in a way that makes arrows of both kinds,
# so the result cannot count as evidence of power until it survives the repair. With the
# original files, [the book runs that test](../book/building.md#the-book-command).
#
# ## Findings
#
# - The paper's account of its data stands, and carries over to juice: the residuals are far
#   from Gaussian, and PC directs no edge. Footnote 16's 80% is fair.
# - Lost minus signs make most of the link between the prices. In other soft drinks from the
#   paper's file, the protocol finds an arrow in {eval}`linked["As published"]` of {eval}`total`
#   series as recorded, and in {eval}`linked["Signs restored"]` with the signs restored.
# - Table 4 suggests that the paper's own series have the same fault.
# - On neither juice nor those soft drinks is Pr → Pm the usual arrow, unless Pm is put in cents.
#   That is weak evidence against the retailer, because the protocol
#   [often misses a true retail lead](accounts.ipynb#from-arrow-to-power) in accounting records.
# - The book's rule names no leader, and the independence that LiNGAM needs mostly fails.
#
# So we can answer the buyer. The arrows do not recur for other products. The supplier's price
# in the file is not what she paid. And the method works in a tidy world, which hers is not.
#
# ## Exercises
#
# **Exercise 1.** Quantity is not one of the two prices, so its unit surely cannot affect the
# arrow between them. Count it in thousands of packs, and rerun the protocol and the likelihood
# method with its order taken on trust (`decide=False`). Explain what you see.

# %% tags=["solution"]
thousands = lb.select_series(juice.assign(Q=juice.Q / 1000), lb.juice_products())
rescaled = {
    "Protocol, packs": one,
    "Protocol, thousands": lb.findings(lb.fit_each(thousands, **protocol)),
    "Likelihood, packs": lb.findings(lb.fit_each(panel, decide=False)),
    "Likelihood, thousands": lb.findings(lb.fit_each(thousands, decide=False)),
}
arrows = ["Pr → Pm", "Pm → Pr", "Pr → Q", "Q → Pr"]
by_unit = pd.DataFrame(
    {a: {k: (x == a).sum().sum() for k, x in rescaled.items()} for a in arrows}
)
by_unit

# %% [markdown] tags=["solution"]
# The likelihood method is unmoved, though that [does not make it right](known_truth.ipynb). The protocol is not, and now sales often *cause* the shelf price.
# In packs, the effect of a price on Q is a number in the hundreds and the reverse effect a tiny
# one, so the last step of Table 2 gives up the tiny one and puts Q last. The sensible arrow
# Pr → Q was partly a gift of the units. Once Q moves up the order, the prices are regressed on
# it, and their own arrow changes too.

# %% [markdown]
# **Exercise 2.** For the raw Coke Classic 12-pack in store 45, Table 4 prints KS statistics of
# 0.988 for Pr and 0.904 for Pm. What do they say about the lowest prices in the paper's data? If
# both lows fell in one week, what was the margin, and what was the cost if its sign was lost?

# %% tags=["solution"]
from scipy.stats import norm

low_pr, low_pm = norm.ppf([0.988, 0.904])
lows = {
    "Pr": low_pr,
    "Pm": low_pm,
    "margin": 1 - low_pm / low_pr,
    "cost": 2 * low_pr - low_pm,
}
pd.DataFrame([lows], ["lowest week"]).round(2)

# %% [markdown] tags=["solution"]
# Raw prices lie far to the right of zero, so the largest gap comes near the lowest of them,
# where the data's distribution function is about 0 and the normal's equals the statistic. The
# retailer would have kept about {eval}`f"{lows['margin']:.0%}"` of the price in its deepest
# promotion. Read as a loss, that margin gives a cost of about {eval}`f"{lows['cost']:.2f}"` dollars.
# This is rough, since a few weeks may lie lower and the two lows need not coincide.

# %% [markdown]
# **Exercise 3.** Make all three shocks Gaussian in the design that tested footnote 16. Guess
# first: how often is the protocol's order right, and how often does each analysis report an arrow?

# %% tags=["solution"]
blind = []
for _ in range(runs):
    truth = rc.data.simulate_linear(
        rc.data.random_dag(3, seed=rng), 1000, "gaussian", seed=rng
    )
    for name, options in {"Protocol": protocol, "The book's rule": {}}.items():
        found = rc.lingam(truth.data, **options)
        blind.append((name, truth.agrees(found.order), found.edges["decided"].any()))
blind = (
    pd.DataFrame(blind, columns=["", "order right", "reports an arrow"]).groupby("").mean()
)
blind.round(2)

# %% [markdown] tags=["solution"]
# The shapes now say nothing about order, and a blind guess would be right one time in six. The
# protocol reports arrows all the same. It may beat the guess, because effects vary more than
# their causes in this design and it is swayed by scale. The book's rule seldom reports one.

# %% [markdown]
# **Exercise 4 (open-ended).** You are about to receive the cola files. Write down, before you
# see them, the analysis that you will run and the results that would convince you that the
# retailer leads. What would convince you that it does not?

# %% [markdown] tags=["solution"]
# A good plan fixes the products, weeks, units, lag rule and pruning in advance, and first
# reproduces Pr → Pm. It counts four products as its evidence, not sixteen series. It asks that
# the arrow survive restoring the signs, and appear in the later weeks that have them. It checks
# that the shocks are independent. And it names "the data cannot tell" as a possible result,
# distinct from "the manufacturer leads".

# %% [markdown]
# ## Reading
#
# - Lai and Bessler (2015), sections IV.B and V.
# - Shimizu, Hoyer, Hyvärinen and Kerminen (2006) describe ICA-LiNGAM and footnote 13's Wald
#   test. Their MATLAB package has the prune factor.
# - Kadiyali, Chintagunta and Vilcassim (2000), for the three pricing games in this chain.
#
# The paper closes by asking for a bootstrap, and for models with feedback. Both are
# [next](bootstrap.ipynb).
