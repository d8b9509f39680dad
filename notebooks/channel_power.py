# %% [markdown]
# # Channel power and scanner data
#
# You manage the chilled aisle of a supermarket. This week the shelf price of orange juice
# fell, and so did the price that you paid for it. Did the supplier cut its price, and you
# pass the cut on? Or did you plan a promotion, and make the supplier pay for part of it?
#
# Your till records look much the same either way. Yet the answer bears on who holds the
# power in your trade, and who keeps the profit. Lai and Bessler (2015) argue that the
# records *can* tell, if we read them with the right method. Part I learns that method and
# tests it. This chapter sets out the question and meets the data. Throughout Part I, "the
# paper" is theirs, and so are the numbers of the sections, equations, tables and footnotes
# that we cite.
#
# > **Aims.** After this chapter you can say what channel power is and how it has been
# > measured, get a manufacturer's price out of a scanner file, describe a series by its
# > skewness and kurtosis, and explain why no regression alone says which price leads.
# >
# > **Prerequisites.** Correlation, least squares, and a little pandas.
# >
# > **Time.** About 70 minutes. **Follows** Lai and Bessler (2015), sections I and IV.A.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy.stats import linregress

import retailcausal as rc
from retailcausal.plots import style
from retailcausal.plots.graphs import draw_graph
from retailcausal.publishing.page import Page
from retailcausal.studies.lai_bessler import protocol as lb
from retailcausal.studies.lai_bessler.claims import judge, shape_cases
from retailcausal.studies.lai_bessler.figures.study import plot_description

page = Page()  # shows figures with their captions, and holds the book's seed

# %% [markdown]
# ## Three stories about two prices
#
# A *channel* is the path that a product takes from its maker to the shopper. Ours has two
# firms and three numbers a week:
#
# - **Pm**, the manufacturer's price: what the retailer pays for a pack (the wholesale
#   price);
# - **Pr**, the retail price: what the shopper pays (the shelf price);
# - **Q**, the quantity: the number of packs sold.
#
# In formulas we write the prices as $P_m$ and $P_r$. We draw an arrow from one variable to
# another if changing the first, while we hold the others still, would change the second. A
# picture of such arrows is a *causal graph*. Here are three.

# %% tags=["hide-input"]
stories = {
    "The manufacturer leads": [("Pm", "Pr"), ("Pr", "Q")],
    "The retailer leads": [("Pr", "Pm"), ("Pr", "Q")],
    "A promotion plan moves both": [("plan", "Pm"), ("plan", "Pr"), ("Pr", "Q")],
}
fig, axes = plt.subplots(1, 3, figsize=(style.WIDTH, 2.5))
for ax, (title, arrows) in zip(axes, stories.items(), strict=True):
    places = {name: style.POSITIONS[name] for name in ("Pm", "Pr", "Q")}
    places |= {"plan": (0.65, 1.6)} if "plan" in title else {}
    draw_graph(arrows, ax, positions=places, hidden=["plan"], title=title)
    ax.set(xlim=(-0.35, 1.65), ylim=(-0.3, 1.85))
page.figure(
    fig,
    "three-stories",
    data="diagram",
    caption="In all three stories the prices move together, and sales rise when they fall. "
    "The dashed outline marks a cause that is not in our records.",
    alt="Three graphs. In the first Pm points to Pr, in the second Pr points to Pm, and in "
    "the third a hidden plan points to both. In each, Pr points to Q.",
)

# %% [markdown]
# The stories disagree about what would happen if someone acted. In the first, a shelf-price
# cut comes out of the retailer's own margin. In the second, the supplier's price follows
# it down. In the third, the firms agreed both cuts months ago, and neither price causes the
# other.
#
# Lai and Bessler call the search for the leading price *price discovery*. They choose
# between the first two stories, for Coca-Cola and Pepsi at a Chicago chain, and find the
# second. Their methods assume that the third story is false: that no *hidden common cause*,
# such as the plan, moves two of the variables. Keep it in mind all the same.
#
# ## Why leading might pay
#
# *Channel power* is a firm's ability to claim the channel's profit. A small game shows its
# link with moving first. A pack costs $c = 1$ dollar to make, and shoppers buy
# $Q = 100\,(5 - P_r)$ packs. The manufacturer chooses its margin $w = P_m - c$ and the
# retailer its own, $r = P_r - P_m$. So $Q = 100\,(4 - w - r)$.
#
# Each firm earns its margin times $Q$. If the retailer takes $w$ as given, it earns
# $100\,r\,(4 - w - r)$, which is greatest at $r = (4 - w)/2$. Its best reply is to take
# half of what the other firm leaves, and the same holds for the manufacturer.
#
# Now let the manufacturer commit first, foreseeing that reply. It earns
# $100\,w\,(4 - w)/2$, which peaks at $w = 2$, and the retailer is left with $r = 1$. This
# is *Stackelberg* leadership. If the retailer commits first, the margins are swapped. If
# neither can commit, each replies to the other and $w = r = 4/3$, the *vertical Nash*
# outcome.

# %%
games = pd.DataFrame(
    {"w": [2, 4 / 3, 1], "r": [1, 4 / 3, 2]},
    index=["Manufacturer leads", "Neither leads", "Retailer leads"],
)
games["Pm"] = 1 + games.w
games["Pr"] = games.Pm + games.r
games["Q"] = 100 * (5 - games.Pr)
games["retailer's share of profit"] = games.r / (games.w + games.r)
games.round(2)

# %% [markdown]
# The leader takes two thirds of the profit. Now compare the first and last rows: the
# shopper pays the same and buys the same. Only Pm differs, and we cannot call it high or
# low without the manufacturer's cost. No supermarket's records hold that.
#
# Earlier studies, as Lai and Bessler describe them, fill the gap in different ways.
#
# | Study | Approach | Finding | What it needs |
# |---|---|---|---|
# | Gardner (1975) | Theory of the gap between farm and retail prices | The gap depends on the details of demand and supply | Knowledge of both |
# | Haines (2007) | Retailers' responses to trade discounts | Retailers buy less of strong brands on promotion | A measure of power; it does not divide the profit |
# | Kadiyali, Chintagunta and Vilcassim (2000) | A fitted pricing game, for juice and tuna | The retailer has the greater pricing power | The right equations for demand and for how the firms compete |
# | Villas-Boas (2007) | Margins implied by rival contracts, for yoghurt | Retailers push wholesale prices down to cost | The right demand and cost equations |
#
# Kadiyali et al. also tested our three games, and rejected them all: real firms deal with each
# other in more complex ways. The last two studies are *structural*: they write down the firms' problem and estimate it. One
# wrong equation can bias the whole answer (Huang, Rojas and Bass 2008).
# The paper's proposal is to write down no game at all, and to let an algorithm
# find the arrows. That swaps economic assumptions for statistical ones. Much of Part I is
# about what those are, and whether they hold.
#
# ## What a scanner file holds
#
# *Scanner data* are till records, summed by store, product and week. The paper's come from
# Dominick's Finer Foods, through the Kilts Center for Marketing at Chicago Booth. The chain
# set prices in 16 zones and four tiers, so a product's price differs between stores.
# From 88 stores the authors take four with long records: 21, 45, 78 and 101. They follow
# four products, the 12-packs and 24-packs of Coke Classic and Pepsi, for 253 weeks from
# September 1989.
#
# > **Our data are a stand-in.** The cola files cannot be shipped with this book. Apart from
# > some stored results on other soft drinks, we use refrigerated orange juice from the same chain, the same stores and some of the same
# > weeks (Montgomery 1997). Juice can show how the methods behave on real prices. It cannot
# > refute a finding about cola. If you have the cola files,
# > [the book can run the study on them](../book/building.md#the-book-command). The
# > [data page](../book/data.md) gives each column's units, and the credits.

# %%
juice = rc.data.load_juice()
product = "Tropicana Premium 64 oz"
rows = juice.query("store == 21 and product == @product")
first = rows.iloc[0]
rows[["week", "Pr", "margin", "Pm", "Q", "feature"]].head(4).round(2)

# %% [markdown]
# Week 42 is missing, as weeks often are. `feature` marks a week in which the product was
# advertised. Look at `Pm`: the chain's file has no such column. It gives the *gross
# margin*, the percentage of the shelf price that the retailer keeps, and we work backwards
# as the paper does:
#
# $$P_m = P_r \left(1 - \frac{\text{margin}}{100}\right).$$
#
# In week {eval}`int(first.week)` that is {eval}`f"{first.Pr:.2f}"` × (1 − {eval}`f"{first.margin:.2f}"`/100) = {eval}`f"{first.Pm:.2f}"` dollars.
#
# The margin is an accountant's figure. It rests on the *average acquisition cost*, the mean
# price paid for the packs now in stock, and not on this week's invoice. So Pm moves slowly
# after a change in the wholesale price, and moves faster when the old stock sells quickly.
# Our measure of one firm's decision already depends on the other's.

# %%
series = rc.data.juice_series(21, product, promotions=True)
advertised = series.feature > 0.5
lift = series.Q[advertised].median() / series.Q[~advertised].median()
best_tenth = series.Q.nlargest(series.Q.count() // 10).sum() / series.Q.sum()
usable = juice.groupby(["store", "product"]).week.agg(lambda week: (week.diff() == 1).sum())

# %% tags=["hide-input"]
fig, (top, bottom) = plt.subplots(
    2, figsize=(style.WIDTH, 4.3), sharex=True, height_ratios=(3, 2)
)
for name, label in {"Pm": "Pm, manufacturer's price", "Pr": "Pr, retail price"}.items():
    top.plot(series[name], color=style.colour(name), drawstyle="steps-mid", label=label)
bottom.bar(
    series.index, series.Q, width=0.9, color=style.colour("Q"), label="Q, packs sold"
)
for week in series.index[advertised]:
    for ax in (top, bottom):
        band = ax.axvspan(week - 0.5, week + 0.5, color="#EBEBEB", linewidth=0, zorder=0)
band.set_label("advertised week")
top.set(ylabel="Dollars a pack", xmargin=0.015)
bottom.set(
    xlabel="Week (week 1 began on 14 September 1989)", ylabel="Packs a week", xmargin=0.015
)
fig.legend(loc="outside upper center", ncols=4)
page.figure(
    fig,
    "one-series",
    data="juice",
    caption=f"{product} in store 21. The shelf price moves in steps and sudden cuts, and "
    "sales leap in some weeks of the cuts.",
    alt="Weekly retail and manufacturer prices as two stepped lines, above bars of packs "
    "sold. The tallest bars fall in advertised weeks with low retail prices.",
)

# %% [markdown]
# Three things stand out. The shelf price rests at a regular level and drops for a week or
# two. The typical advertised week sells {eval}`f"{lift:.0f}"` times as much as the typical other one,
# and the best tenth of the weeks brings {eval}`f"{best_tenth:.0%}"` of all sales. And Pm sometimes
# dives for a single week, just when Pr does.
#
# Those dives look like a supplier paying for a promotion. Most are not. The early years of
# the chain's archive, cola included, record sales below cost without their minus sign. A loss
# read as a profit puts the computed Pm below Pr when it was really above, so Pm seems to dive
# although the supplier has done nothing. We take the data as recorded for now, as the paper
# does. [The study](study.ipynb#restoring-the-signs) shows how much this
# [lost minus sign](accounts.ipynb#the-lost-minus-sign) matters.
#
# ### Sixteen series
#
# The juice file covers {eval}`juice["product"].nunique()` products in {eval}`juice.store.nunique()` stores for {eval}`juice.week.nunique()` weeks.
# A *series* is one product in one store. The file is an *unbalanced panel*, which means
# that weeks are missing here and there. Our methods compare each week with the one before,
# so a week is usable only if that one is present too. Over the whole file, a series has on
# average {eval}`f"{usable.mean():.0f}"` usable weeks. The paper's series have over 200 weeks.
#
# The paper studies two national brands in two pack sizes each. To match it, we take *every
# national brand that is sold in two sizes*, in the paper's four stores. This rule looks at
# no result, and gives four products and sixteen series. Like the paper, we analyse each
# series alone and do not pool the stores in one model (footnote 17).

# %%
panel = lb.select_series(juice, lb.juice_products(), stores=[21, 45, 78, 101])
lb.juice_products()

# %% [markdown]
# ## The shape of the data
#
# ### Skewness and kurtosis
#
# The paper describes its series by two measures of shape. *Standardise* a variable by
# taking away its mean $\bar x$ and dividing by its standard deviation $s$, which gives
# $z = (x - \bar x)/s$. Its *skewness* is the mean of $z^3$, which is positive if the long
# tail is on the right. Its *kurtosis* is the mean of $z^4$, which is large if a few values
# lie far out. A *Gaussian*, or normal, variable has skewness 0 and kurtosis 3.
#
# Take four ordinary weeks and one promotion. Sales of 50, 50, 50, 50 and 300 have mean 100
# and standard deviation 100 (dividing by five, not four), so $z$ is $-\tfrac12$ four times
# and then 2.

# %%
z = (np.array([50, 50, 50, 50, 300]) - 100) / 100
{"skewness": float(np.mean(z**3)), "kurtosis": float(np.mean(z**4))}

# %% [markdown]
# The promotion adds $2^3 = 8$ to the sum of cubes and $2^4 = 16$ to the sum of fourth
# powers, and the four other weeks add little: these measures listen to the extremes. Now we
# compute them for the sixteen series, along with the correlations.

# %%
described = lb.describe(panel)

# %% tags=["hide-input"]
page.figure(
    plot_description(described),
    "shapes",
    data="juice",
    caption="Quantity is always the most skewed variable and the longest-tailed. The prices "
    "rise together, and sales fall as they do. Each line is one series.",
    alt="Three panels of connected dots for 16 series: skewness and kurtosis of Pr, Pm and "
    "Q, and the three correlations. Dashed lines mark the Gaussian values and zero.",
)

# %% [markdown]
# Dashed lines mark what independent Gaussian variables would give. In shape, quantity is far
# from them. The prices are much nearer, and they are the pair that we care about.
#
# We find six claims about the colas in section IV.A. Throughout the book we give each claim
# a card: what was printed, the rule by which we judge it, and what came out. The paper's
# own words ("most", "in each case") set how many series must agree. These six cards each have
# two verdicts. One says whether the claim holds for our stand-in, and the other that the
# paper's own result cannot be judged without the original data. The cards are gathered in
# [the claims ledger](../book/ledger.md).

# %%
claims = [
    judge(id, stand_in=("Juice", agree)) for id, agree in shape_cases(described).items()
]
held = sum(claim.on_stand_in == "holds" for claim in claims)
weeks_by_store = described["weeks"].unstack()

# %% tags=["hide-input"]
page.table(
    weeks_by_store,
    "weeks",
    data="juice",
    caption="Weeks with data in each series, with a column for each store.",
)
for claim in claims:
    page.claim(claim, "weeks" if claim.id == "LB-complete-stores" else "shapes")

# %% [markdown]
# For juice, {eval}`held` of these {eval}`len(claims)` claims hold. In outline, then, our stand-in looks
# like the paper's data.
#
# ## Regression cannot draw an arrow
#
# How much of a change in cost is passed on to shoppers? This share is called
# *pass-through*, and the usual way to measure it is to regress Pr on Pm. But someone who
# believes in retailer power would regress Pm on Pr. Let both try.

# %%
prices = series.dropna()
fits = {
    "Pr on Pm": linregress(prices.Pm, prices.Pr),
    "Pm on Pr": linregress(prices.Pr, prices.Pm),
}
both = {k: (f.slope, f.slope / f.stderr, f.rvalue**2) for k, f in fits.items()}
pd.DataFrame(both, index=["slope", "t", "R²"]).T.round(2)

# %% [markdown]
# Each analyst finds a large and "highly significant" effect, with the *same* $t$ and the
# same $R^2$. That is no accident. Both depend only on the correlation $\rho$, through
# $R^2 = \rho^2$ and $t = \rho\sqrt{(n-2)/(1-\rho^2)}$, where $n$ is the number of weeks.
# And the correlation of Pm with Pr is that of Pr with Pm. A regression measures an arrow
# that we have already drawn. It cannot draw one.
#
# ## Which price can move alone?
#
# Is there anything else in the data? Let us build two worlds in which we know the answer.
# The simulator makes cola-like series with the leader that we ask for, and gives both
# worlds the same means, variances and correlations. Prices linger from week to week, so we
# look at each week's *innovation*: its residual in a regression on the weeks before. The
# function `fit_var` runs that regression, and [a later chapter](structural_var.ipynb)
# explains it.

# %%
worlds = {
    leader: rc.data.simulate_cola(weeks=2000, leader=leader, seed=page.seed).data
    for leader in ("manufacturer", "retailer")
}
news = {leader: rc.discovery.fit_var(x).residuals for leader, x in worlds.items()}

# %% tags=["hide-input"]
fig, axes = plt.subplots(1, 2, figsize=(style.WIDTH, 3.3), sharex=True, sharey=True)
for ax, (leader, u) in zip(axes, news.items(), strict=True):
    leads, follows = ("Pr", "Pm") if leader == "retailer" else ("Pm", "Pr")
    ax.scatter(u.Pm, u.Pr, s=5, alpha=0.3, color=style.colour(leads), linewidths=0)
    # The simulator cuts a price by about a dollar, so these bounds part the clusters.
    usual = u[["Pm", "Pr"]].median()
    moved = u[["Pm", "Pr"]] - usual
    clusters = {
        f"{follows} cut alone": (moved[leads].abs() < 0.25) & (moved[follows] < -0.5),
        f"{leads} cut: {follows} follows": moved[leads] < -0.7,
    }
    for text, inside in clusters.items():
        x, y = u.loc[inside, ["Pm", "Pr"]].median()
        ax.annotate("", (x, y), tuple(usual), arrowprops={"arrowstyle": "-|>"})
        ax.text(x, y - 0.42, text, ha="center", size=9, backgroundcolor="#FFFFFFD9")
    ax.set_title(f"The {leader} leads: correlation {u.Pm.corr(u.Pr):.2f}")
    ax.set_xlabel("Innovation in Pm (dollars)")
axes[0].set_ylabel("Innovation in Pr (dollars)")
page.figure(
    fig,
    "two-worlds",
    data="simulation",
    caption="Two worlds with almost the same correlation have different shapes. The shape "
    "shows which price can move alone. Each point is a week.",
    alt="Two scatter plots of four clusters each. On the left, a cluster lies straight "
    "below the main one. On the right, a cluster lies straight to its left.",
)

# %% [markdown]
# The cluster at the top right of each panel holds the ordinary weeks. On the left, a second
# cluster lies straight below it: weeks in which the retailer cut its price and Pm did not
# stir. But whenever the manufacturer cut, Pr came down too. (In the fourth cluster both
# firms cut at once.) On the right the roles are swapped. **The follower can move alone; the
# leader cannot**, because whenever it moves it takes the follower with it.
#
# We can see this only because price cuts are lumpy: they are rare and deep, so they form
# clusters of their own. Were the innovations Gaussian, both clouds would be the same ellipse.
# That is the paper's thesis in one picture. The [PC algorithm](pc.ipynb) uses correlations
# alone, so it cannot separate these worlds. The paper's other method,
# [LiNGAM](lingam.ipynb), uses the shape, so it can, as long as the real world is as tidy as
# this one.
#
# ## Findings
#
# - In a pricing game the leader takes more of the profit. Scanner data lack the costs
#   needed to measure that directly, so the paper looks for the direction of an arrow.
# - Pm is not observed. It is computed from Pr and an accounting margin, which in these
#   years has lost its minus sign.
# - Juice resembles the paper's colas: {eval}`held` of {eval}`len(claims)` descriptive claims hold. Its
#   series are about half as long.
# - Correlation and regression say nothing about direction. When the data are not Gaussian,
#   their shape can reveal it.
#
# ## Exercises
#
# **Exercise 1.** Suppose that the paper's finding appears in all four stores. Is that four
# pieces of evidence? Correlate one product's retail price between the stores, and then its
# manufacturer's price.

# %% tags=["solution"]
wide = pd.concat({store: panel[product, store] for store in (21, 45, 78, 101)}, axis=1)
between = {name: wide.xs(name, axis=1, level=1).corr() for name in ("Pr", "Pm")}
pd.concat(between, axis=1).round(2)

# %% [markdown] tags=["solution"]
# No correlation is below {eval}`f"{min(table.min(axis=None) for table in between.values()):.2f}"`. The chain buys and plans promotions centrally, so its
# stores are near copies of one another. Four stores that agree are closer to one piece of
# evidence than to four.

# %% [markdown]
# **Exercise 2.** Return to the game. Let the retailer lead by committing to a margin of
# $r = 2$. Each week the manufacturer's cost $c$ changes, and it replies with its best
# price. Find Pm and Pr. If a fault in the manufacturer's billing added ten cents to Pm,
# what would Pr do? Which firm has the power, and which way does the arrow point?

# %% tags=["solution"]
c = np.array([0.8, 1.0, 1.2])
w = (5 - c - 2) / 2  # half of what the retailer's margin leaves
weeks = pd.DataFrame(
    {"c": c, "Pm": c + w, "Pr": c + w + 2, "retailer's share": 2 / (2 + w)}
)
weeks.set_index("c").round(2)

# %% [markdown] tags=["solution"]
# The retailer keeps about two thirds of the profit. Yet its rule is $P_r = P_m + 2$, so ten
# cents on Pm is ten cents on Pr: the arrow is Pm → Pr. A firm can hold the power by
# committing to a *rule*, and then follow every week. The direction of an arrow and the
# division of profit are different things, and the step from one to the other needs an
# argument of its own.

# %% [markdown]
# **Exercise 3.** "The leader moves first, so just see which price changes earlier."
# Correlate this week's change in Pr with the change in Pm from two weeks before to two
# weeks after. What does the result say about that advice?

# %% tags=["solution"]
changes = [x.diff() for x in panel.values()]
timing = pd.Series(
    {k: np.mean([x.Pr.corr(x.Pm.shift(-k)) for x in changes]) for k in range(-2, 3)},
    name="mean correlation",
)
timing.rename_axis("weeks by which Pm comes later").to_frame().round(2)

# %% [markdown] tags=["solution"]
# The strongest link is within the same week, where weekly data cannot show who moved first.
# The negative values on either side come from cuts that last one week: both prices fall
# together and then rise together, so each one's fall lies next to the other's rise. Timing
# would mislead even in daily data: a retailer who knows that a discount is coming may cut
# first. [Structural VARs](structural_var.ipynb) remove what the past explains, and leave
# the same-week question to other methods.

# %% [markdown]
# **Exercise 4 (open-ended).** A chain offers you one more column of data, or one experiment,
# to settle who leads. What do you ask for? Say what each of the three stories predicts.

# %% [markdown] tags=["solution"]
# A good answer finds something that moves one price for reasons unrelated to the other. A
# frost in Florida raises the manufacturer's cost: if Pr follows, Pm affects Pr. Shelf prices
# set at random in some stores would show whether Pm follows Pr, though not if the chain buys
# at one price for all its stores. The promotion calendar would test the third story, and
# invoices would remove the accountant from Pm. A good answer also notes that both arrows may
# exist at once.

# %% [markdown]
# ## Reading
#
# - Lai and Bessler (2015), sections I and IV.A.
# - Kadiyali, Chintagunta and Vilcassim (2000) apply the structural approach to this chain's
#   juice and tuna.
# - Montgomery (1997) is the source of the juice data.
#
# Next, [Conditional independence and PC](pc.ipynb) asks how far correlations alone can go.
