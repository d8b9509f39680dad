# %% [markdown]
# # Discover, confirm, predict
#
# A category manager is tired of arrows. She has one question: if she takes 10% off the price of
# Minute Maid next week, what happens to her sales, her costs and her profit?
#
# Neither paper answers it alone. Lai and Bessler find a graph and stop. Rogers starts from a graph,
# tests it as a structural equation model, and turns it into a network. Here we join them end to
# end, with fresh weeks for each step. Then we rehearse the whole procedure on a simulated channel,
# where we can see whether its answer is right.
#
# > **Aims.** After this chapter you can carry a discovered graph into an SEM and a network, say which
# > parts of a graph a good fit supports and which it cannot, and tell a forecast from the effect of
# > an intervention.
# >
# > **Prerequisites.** [Structural VARs](structural_var.ipynb), [SEM](sem.ipynb),
# > [Bayesian networks](bayesian_network.ipynb) and [the accounts](accounts.ipynb).
# >
# > **Time.** About 90 minutes. **Follows** both papers' methods. The study is our own.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

import retailcausal as rc
from retailcausal.discovery import Knowledge
from retailcausal.graphs import relation
from retailcausal.plots import style
from retailcausal.plots.graphs import draw_graphs
from retailcausal.plots.paths import draw_paths
from retailcausal.publishing.page import Page

page = Page()

# %% [markdown]
# ## Sample splitting: three jobs, three periods
#
# We could find a graph, fit it to the same weeks, and admire the fit. But the graph would have
# been chosen *because* it fits those weeks. So we split the data first, and by time. A random
# split of rows would not do: stores are near copies, so every test row would have a twin among
# the training rows.
#
# We take Minute Maid 64 oz, the best-selling national product, in all stores. We
# [restore the lost signs](accounts.ipynb#the-lost-minus-sign) within each period, take logarithms,
# and give each row last week's values and its store's demographics.

# %%
series = ["Pr", "Pm", "Q"]


def log_panel(table):
    logs = table.assign(**{name: np.log(table[name]) for name in series})
    before = logs[["store", *series]].assign(week=logs["week"] + 1)
    return logs.merge(before, on=["store", "week"], suffixes=("", "_last"))


juice = rc.data.load_juice().query("product == 'Minute Maid 64 oz'")
juice = juice.assign(period=np.digitize(juice["week"], [101, 141]))
mended = rc.data.restore_losses(juice, by=["store", "period"])
panel = log_panel(mended).join(rc.data.load_stores(), on="store")

early, middle, late = (rows for _, rows in panel.groupby("period"))

# %% tags=["hide-input"]
weekly = np.exp(panel.groupby("week")[series].median())
fig, (top, bottom) = plt.subplots(2, figsize=(style.WIDTH, 3.8), sharex=True)
for name, ax in zip(series, (top, top, bottom), strict=True):
    ax.plot(weekly[name], color=style.colour(name), label=name)
    ax.axvspan(100.5, 140.5, color="#F0F0F0", zorder=0)
for job, rows in {"Discover": early, "Confirm": middle, "Predict": late}.items():
    top.text(
        rows["week"].mean(), 1.03, job, ha="center", transform=top.get_xaxis_transform()
    )
top.set_ylabel("Dollars a pack")
bottom.set(xlabel="Week", ylabel="Packs sold", yscale="log")
bottom.yaxis.set_major_formatter("{x:,.0f}")
fig.legend(loc="outside lower center", ncols=3)
page.figure(
    fig,
    "periods",
    data="juice",
    caption="Each step gets weeks that the steps before it have not seen. Lines show the median store.",
    alt="Weekly shelf price, cost and sales of Minute Maid 64 oz, divided into three periods.",
)

# %% [markdown]
# ## Discover
#
# We run VAR-LiNGAM in each store, with one lag and with promotions held fixed. We also tell it
# something that we know: prices are posted before the week's sales are made. So the data say
# whether a price and sales are linked, and the direction of that arrow is our assumption.
#
# > **Rule.** An edge is kept if most stores keep it. An edge between the prices is directed if most
# > stores decide it the same way.

# %%
sales_last = Knowledge(tiers=[["Pr", "Pm"], ["Q"]])
pairs = [("Pr", "Pm"), ("Pr", "Q"), ("Pm", "Q")]


def vote(panel, promotions):
    found = []
    for _, store in panel.groupby("store")[["week", *series, *promotions]]:
        fit = rc.var_lingam(store, "week", lags=1, exog=promotions, knowledge=sales_last)
        found += [(f"{a} and {b}", relation(fit.edges, a, b)) for a, b in pairs]
    found = pd.DataFrame(found, columns=["pair", "finding"])
    return found.groupby("pair")["finding"].value_counts(normalize=True)


promotions = ["deal", "feature"]
votes = vote(early, promotions)
votes.round(2).to_frame("share of stores")

# %% [markdown]
# One edge is kept: the shelf price moves sales. An edge from cost to sales misses a majority, with
# {eval}`f"{votes['Pm and Q', 'Pm → Q']:.0%}"` of the stores. In
# {eval}`f"{votes['Pr and Pm', 'no edge']:.0%}"` there is no edge between the two prices, and where
# there is one it is undecided. It could not be otherwise: a store's shelf price keeps returning to
# the same few values, and [the book's own rule](lingam.ipynb#the-decision-rule) decides no arrow of
# a variable with tied values.
#
# This sparse graph makes two claims that new data could refute: that the prices are unrelated
# within a week, and that cost has no effect on sales at a given price.
#
# ## Confirm
#
# We write the graph as a path model. Each variable also depends on last week, and on two *exogenous*
# variables that the model does not explain: in-store deals and advertising. A neighbourhood's income
# and education enter sales alone. Both prices get the same other regressors, so that neither
# direction is favoured.


# %%
def model(arrows, promotions=promotions, sales_only=("income", "educ")):
    of_prices = ["Pr_last", "Pm_last", "Q_last", *promotions]
    of_sales = ["Pr_last", "Q_last", *promotions, *sales_only]
    lines = [
        f"{y} ~ " + " + ".join([a for a, b in arrows if b == y] + others)
        for y, others in {"Pr": of_prices, "Pm": of_prices, "Q": of_sales}.items()
    ]
    # Errors that were free to covary would put back an edge that the graph leaves out.
    absent = [(a, b) for a, b in pairs if (a, b) not in arrows and (b, a) not in arrows]
    return "\n".join(lines + [f"{a} ~~ 0*{b}" for a, b in absent])


graphs = {
    "discovered": [("Pr", "Q")],
    "Pm → Pr": [("Pm", "Pr"), ("Pr", "Q")],
    "Pr → Pm": [("Pr", "Pm"), ("Pr", "Q")],
}
fits = {name: rc.fit_sem(model(arrows), middle) for name, arrows in graphs.items()}
print(model(graphs["discovered"]))

# %% [markdown]
# A model can fail only where it leaves something out, so count what is left out. There are two
# absent edges, written as the last two lines. Income and education are absent from both prices, which
# makes four more. Last week's cost is absent from sales. That is seven *degrees of freedom*.
#
# > **Rule.** An absent edge is *refuted* if, when we add it, its 95% interval excludes zero. The
# > interval comes from resampling blocks of four weeks, the same blocks for every store.


# %%
def paths(fit, column="est"):
    return fit.paths.set_index(["cause", "effect"])[column]


def resampled_paths(text, rows, draws, block=4):
    rng, by_week = np.random.default_rng(page.seed), rows.set_index("week")
    weeks, found = np.unique(rows["week"]), []
    for _ in range(draws):
        starts = rng.integers(len(weeks), size=(len(weeks) // block, 1))
        drawn = weeks.take(starts + np.arange(block), mode="wrap").ravel()
        found.append(paths(rc.fit_sem(text, by_week.loc[drawn])))
    return pd.DataFrame(found)


complete = model([("Pm", "Pr"), ("Pr", "Q"), ("Pm", "Q")])
whole = rc.fit_sem(complete, middle)
resampled = resampled_paths(complete, middle, page.pick(seminar=150, paper=450))
tested = pd.DataFrame(
    {
        "estimate": paths(whole),
        "rows as if independent": paths(whole, "se"),
        "blocks of weeks": resampled.std(),
    }
).loc[[("Pr", "Q"), ("Pm", "Pr"), ("Pm", "Q"), ("feature", "Q")]]
wider = tested["blocks of weeks"] / tested["rows as if independent"]

# %% tags=["hide-input"]
fig, ax = plt.subplots(figsize=(4.6, 3.1))
at, centre = np.arange(4), tested["estimate"]
for name, nudge, shade in zip(
    tested.columns[1:], (-0.12, 0.12), (style.GREY, style.INK), strict=True
):
    reach = 1.96 * tested[name]
    ax.hlines(at + nudge, centre - reach, centre + reach, shade, lw=3.5, label=name)
ax.vlines(centre, at - 0.3, at + 0.3, style.PURPLE, lw=1.5)
ax.axvline(0, color=style.GREY, lw=0.8)
ax.set_yticks(
    at,
    ["Pr → Q,\ndiscovered", "Pm and Pr,\nleft out", "Pm → Q,\nleft out", "advertising → Q"],
)
ax.invert_yaxis()
ax.set_xlabel("Path coefficient, in logarithms")
fig.legend(loc="outside upper center", ncols=2)
page.figure(
    fig,
    "paths",
    data="juice",
    caption="The later weeks support the demand edge, and refute the absence of a link between the "
    "prices. Bars are 95% intervals. The SEM's own are far too narrow.",
    alt="Four coefficients, each with a narrow and a wide interval. Only the wide interval of Pm → Q "
    "covers zero.",
)

# %% [markdown]
# The SEM believes that it has {eval}`f"{len(middle):,}"` independent rows, but it has
# {eval}`middle["week"].nunique()` weeks. Honest intervals are about
# {eval}`f"{wider.median():.0f}"` times as wide. Taken at its word, it would have "found" that a
# higher cost raises sales. The wide interval does not refute the absence of that edge, but
# neither does it show the effect to be small.
#
# Even so, the discovered graph fails. In these weeks the two prices *are* linked. The chain's
# habits may have changed. Or the two tests may simply differ: discovery looked at one store at
# a time, and the SEM takes all of them together (exercise 1). This is what fresh data are for. We must add
# the edge, and so we must give it a direction. Can the fit choose one?
#
# ### Fit cannot confirm a direction

# %%
indices = pd.DataFrame({name: fit.fit for name, fit in fits.items()}).T
indices = indices[["chisq", "df", "cfi", "rmsea", "srmr"]].astype({"df": int})
page.table(indices, data="juice", caption="The two directions agree on every index of fit.")

# %% tags=["hide-input"]
titled = {
    f"{name}\nχ² = {fit.fit['chisq']:.1f}": graphs[name] for name, fit in fits.items()
}
page.figure(
    draw_graphs(titled, variables=series),
    "three-graphs",
    data="juice",
    caption="Adding the edge improves the fit by exactly the same amount in either direction. Last "
    "week's values and the exogenous variables are not drawn.",
    alt="Three graphs: Pr → Q alone, then with Pm → Pr, then with Pr → Pm. The last two have the same "
    "chi-square.",
)

# %% [markdown]
# The tie is no coincidence. Take two standardised variables with correlation $\rho$. The model
# $y = \rho x + e$ implies unit variances and covariance $\rho$, and so does $x = \rho y + e'$.
# An SEM sees only covariances. Both our prices have the same other regressors, so the argument
# carries over: the graphs are [equivalent](pc.ipynb). An author who believed either story could
# report a CFI above 0.95, with degrees of freedom to spare, and call it confirmed. Those
# degrees of freedom test *other* parts of the model. A third story, that a shared calendar
# moves both prices and neither moves the other, would fit exactly as well.
#
# Do not lean on the chi-square's size either. It counts near copies as independent rows, so its
# p-value means little here. And the repaired graphs were chosen on these weeks, so they are no longer
# being tested. We carry both forward. Here is one, with its exogenous variables. Its solid
# and dashed lines follow the SEM's own intervals, which we now know to be too narrow.

# %% tags=["hide-input"]
page.figure(
    draw_paths(fits["Pm → Pr"], nodes=[*series, *promotions, "income", "educ"]),
    "path-model",
    data="juice",
    caption="The model with Pm → Pr, less last week's values. Advertising moves both price and "
    "sales, so it must be held fixed if we are to learn what price does.",
    alt="A path diagram in which deal and feature point to both prices and to sales, income and "
    "education point to sales, Pm points to Pr, and Pr points to Q.",
)

# %% [markdown]
# ## Predict
#
# `fit_network` takes its graph from a fitted SEM, and learns each variable from its parents
# without assuming straight lines. Our variables are already logarithms, so we ask for normal
# distributions, as the SEM has. Can the network forecast sales in the last
# {eval}`late["week"].nunique()` weeks, given each week's price and promotions and the week before?
#
# > **Rule.** The network *earns its keep* if its error in log sales is at least 5% below the linear
# > SEM's, on weeks that neither has seen.

# %%
normal = dict.fromkeys(series, "real")
networks = {
    name: rc.fit_network(fits[name], middle, families=normal, seed=page.seed)
    for name in ("Pm → Pr", "Pr → Pm")
}
forecast = networks["Pm → Pr"].predict(late, "Q", level=0.9)
covered = late["Q"].between(forecast["lower"], forecast["upper"]).mean()

slopes, usual = (
    paths(fits["Pm → Pr"]).xs("Q", level="effect"),
    middle.mean(numeric_only=True),
)
guesses = {
    "the mean of the fitted weeks": usual["Q"],
    "SEM": usual["Q"] + (late[slopes.index] - usual[slopes.index]) @ slopes,
    "network": forecast["mean"],
}
errors = pd.Series({k: np.sqrt(np.mean((late["Q"] - q) ** 2)) for k, q in guesses.items()})
errors.round(2).to_frame("root mean square error of log sales")

# %% [markdown]
# Both beat a constant, but the network does not earn its keep. Its 90% intervals cover only
# {eval}`f"{covered:.0%}"` of the new rows. One likely reason is that, like the SEM, it takes every
# row for fresh evidence, and so can mistake the quirks of a few weeks for a curve. Demand may also
# have shifted.
#
# ### A price cut
#
# A forecast asks what sales are when we *see* a price. The manager asks what they would be if she
# *set* it, and let everything downstream respond. Under Pm → Pr her cost stays where it was.
# Under Pr → Pm it follows her price down.
#
# For the SEM this is arithmetic. A 10% cut changes log price by $\log 0.9$, so sales are multiplied
# by $0.9^{\,b}$, where $b$ is the path from Pr to Q.

# %%
b = slopes["Pr"]
margin = 1 - np.exp(late["Pm"] - late["Pr"]).mean()
by_hand = {
    "elasticity": b,
    "sales multiplied by": 0.9**b,
    "average margin": margin,
    "multiple needed to break even": margin / (margin - 0.1),
}
pd.Series(by_hand).round(2).to_frame("value")

# %% [markdown]
# Sales rise handsomely. But a pack that earned a share $m$ of the old price now earns $m - 0.1$
# of it, so sales must be multiplied by $m / (m - 0.1)$ just to break even. They fall short. Now
# do it for both graphs and both models. Each gives a change in log sales and in log cost, the
# network through `effect`, and from those we work out the profit on every row.

# %%
cut = np.log(0.9)


def outcomes(sales, cost, rows):
    Pr, Pm, Q = (np.exp(rows[name]) for name in series)
    after = (Pr * np.exp(cut) - Pm * np.exp(cost)) * Q * np.exp(sales)
    profit = after.sum() / ((Pr - Pm) * Q).sum() - 1
    changes = {
        "sales": np.expm1(sales),
        "unit cost": np.expm1(cost),
        "gross profit": profit,
    }
    return 100 * pd.Series(changes) + 0


def price_cut(fit, network, rows):
    by_sem = [cut * paths(fit).get(("Pr", y), 0) for y in ("Q", "Pm")]
    by_network = [network.effect(rows, y, {"Pr": cut})["estimate"] for y in ("Q", "Pm")]
    return pd.DataFrame(
        {"SEM": outcomes(*by_sem, rows), "network": outcomes(*by_network, rows)}
    ).T


answers = pd.concat(
    {name: price_cut(fits[name], networks[name], late) for name in networks}
)
by_sem = answers.xs("SEM", level=1)
page.table(
    answers.map("{:+.1f}%".format),
    "price-cut",
    data="juice",
    caption="A 10% cut sells more and loses money. The arrow's direction decides whether the "
    "supplier can share the loss.",
)

# %% [markdown]
# By the SEM, sales rise by {eval}`f"{by_sem['sales'].iloc[0]:.0f}%"` under either graph. If the
# manufacturer leads, gross profit on this product falls by
# {eval}`f"{-by_sem.loc['Pm → Pr', 'gross profit']:.0f}%"`. If the retailer leads, cost falls by
# {eval}`f"{-by_sem.loc['Pr → Pm', 'unit cost']:.1f}%"` and profit by
# {eval}`f"{-by_sem.loc['Pr → Pm', 'gross profit']:.0f}%"`. Two models with identical fit give
# different answers. The network, which lets the response to price differ from week to week, has
# its own figures. All four give the same advice: do not cut.
#
# How sure is the rise in sales? `effect` has an interval, which takes the rows to be independent.
# We set it beside the one from blocks of weeks.

# %%
own = networks["Pm → Pr"].effect(late, "Q", {"Pr": cut})[["lower", "upper"]]
by_blocks = (cut * resampled["Pr", "Q"]).quantile([0.05, 0.95]).set_axis(own.index)
rise = pd.DataFrame(
    {"network, rows as if independent": own, "SEM, blocks of weeks": by_blocks}
)
(100 * np.expm1(rise.T)).round().astype(int).rename_axis("90% interval for the rise (%)")

# %% [markdown]
# The network's interval is too narrow for these data, for the reason that the SEM's own were.
# Quote the wider one. And the advice is safer if the manufacturer leads than if the retailer does,
# since the accounting records may show only part of a supplier's refund. The rehearsal shows how.
#
# ## A rehearsal with a known answer
#
# Nobody ran that experiment, so the juice cannot check our answer. The [simulated
# channel](accounts.ipynb) can. We simulate thirty independent stores in which the retailer leads.
# The manufacturer passes on half of each move, and half of the promotions are advertised. We check
# the steps apart. First, does discovery find the graph?

# %%
design = rc.data.Channel("retailer", link=0.5, feature_lift=0.8)
stores = rc.data.simulate_channel(design, runs=30, seed=page.seed).rename(
    columns={"run": "store"}
)
recorded, true = log_panel(stores), log_panel(stores.assign(Pm=stores["wholesale"]))

rehearsal_votes = vote(true.query("week <= 60"), ["feature"])
rehearsal_votes.round(2).to_frame("share of stores")

# %% [markdown]
# It keeps the right two edges. Sixty weeks decide the arrow between the prices the right way in
# {eval}`f"{rehearsal_votes.get(('Pr and Pm', 'Pr → Pm'), 0):.0%}"` of the stores, and leave nearly
# all the rest undecided. These simulated prices seldom repeat a value. A real shelf price does, and
# then the direction must come from outside.
#
# Second, do the models find the effect when they are *handed* the right graph? We also make three
# mistakes on purpose. To try another, add a line to `analyses`.
#
# > **Rule.** An analysis *recovers* the effect if it is within 6 points of the true change in sales,
# > and within 1.5 points of the true change in the wholesale price.

# %%
analyses = {
    "right graph": (true, "Pr → Pm", ["feature"]),
    "advertising left out": (true, "Pr → Pm", []),
    "arrow reversed": (true, "Pm → Pr", ["feature"]),
    "average cost": (recorded, "Pr → Pm", ["feature"]),
}
rehearsed = {}
for name, (table, graph, known) in analyses.items():
    fitted_on = table.query("60 < week <= 100")
    fit = rc.fit_sem(model(graphs[graph], known, sales_only=()), fitted_on)
    network = rc.fit_network(fit, fitted_on, families=normal, seed=page.seed)
    rehearsed[name] = price_cut(fit, network, table.query("week > 100"))

rehearsed = pd.concat(rehearsed)
truth = outcomes(-design.elasticity * cut, design.link * cut, true.query("week > 100"))
rehearsed_sem = rehearsed.xs("SEM", level=1)

# %% tags=["hide-input"]
fig, axes = plt.subplots(3, figsize=(4.6, 6.2))
marks = {"SEM": ("o", style.INK, -0.14), "network": ("D", style.PURPLE, 0.14)}
for ax, (outcome, values) in zip(axes, rehearsed.items(), strict=True):
    for kind, (marker, shade, nudge) in marks.items():
        at = np.arange(len(analyses)) + nudge
        ax.plot(values.xs(kind, level=1), at, marker, color=shade, ms=5, label=kind)
    ax.axvline(truth[outcome], color=style.GREEN, lw=1.3, label="truth")
    ax.set_yticks(range(len(analyses)), analyses)
    ax.set(ylim=(len(analyses) - 0.5, -0.5), xlabel=f"Change in {outcome} (%)")
    ax.grid(axis="y")
fig.legend(*axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=3)
page.figure(
    fig,
    "rehearsal",
    data="simulation",
    caption="With the right graph and true prices, both models land near the truth. A mistake that "
    "misleads the SEM misleads the network too.",
    alt="Estimated changes in sales, cost and profit under the right graph and three mistakes, "
    "beside a line for the truth.",
)

# %% [markdown]
# Given the right graph, both models recover the effect. The mistakes are the lesson.
#
# - **Advertising left out.** Advertised weeks are also cheap weeks, so price takes the credit for
#   both. The SEM promises {eval}`f"{rehearsed_sem.loc['advertising left out', 'sales']:.0f}%"` more
#   sales where the truth is {eval}`f"{truth['sales']:.0f}%"`.
# - **Arrow reversed.** Sales are still right, but the model misses the supplier's refund, and that
#   turns a profitable cut into an apparent loss. We have seen that no index of fit would warn us.
# - **Average cost.** The wholesale price falls by {eval}`f"{-truth['unit cost']:.1f}%"`, and the
#   accounting records show {eval}`f"{-rehearsed_sem.loc['average cost', 'unit cost']:.1f}%"` in that
#   week. So the cut looks less profitable than it is. The juice's Pm is just such an [average cost](accounts.ipynb#the-average-cost-of-stock).
#
# The network's flexibility cures none of these. They are mistakes about causes and measurement, and
# not about the shape of a curve.
#
# ## Findings
#
# - Fresh weeks confirmed the link between price and sales, and refuted the discovered absence of one
#   between the prices.
# - Fit tests missing edges. It cannot confirm the direction of this one: both directions fit exactly
#   alike.
# - On held-out weeks the network forecasts no better than the linear SEM, and is overconfident.
# - Under either direction, the models say that a 10% cut in this juice raises sales by about a
#   third and lowers its gross profit as recorded. If the retailer leads, the accounting records may
#   overstate that loss.
# - In simulation the procedure recovers a known effect, provided that the graph is right, promotions
#   are recorded and the cost is the true one.
#
# ## Limits
#
# - **The real estimate assumes that we have recorded every common cause of price and sales.** We
#   have not: displays, holidays and rivals' prices are missing (exercise 3). The rehearsal shows what
#   one such omission does, and our intervals do not allow for it.
#   [Comparing stores within a week](pooled_stores.ipynb), which we have not done here, removes
#   whatever they all share in that week.
# - **The juice's Pm is an average cost,** so the refund under Pr → Pm is a change in the records, and
#   need not be one in the invoice. The SEM also fits one line to all the stores, which differ in
#   more than income and education.
# - **It covers one product in one week.** The cut comes on top of whatever price each late week
#   had, promotions included. Some of the extra cartons come from other brands, or from next
#   week. Some shoppers come for the juice and fill a trolley. A loss here may be a profit for the
#   store.
# - **We split the weeks only once.** The intervals rest on ten blocks of weeks, and the contest
#   between network and SEM on {eval}`late["week"].nunique()` weeks. The network is not tuned.
# - **The rehearsal is kind.** Its stores are independent, its link is strong, and its demand is
#   exactly linear in logarithms, which suits the SEM. It is one simulation, and
#   it tests the procedure, not the juice estimate.
# - **The weeks were fresh to the models, but not to us.** Earlier chapters used them all.
#
# ## Exercises
#
# **Exercise 1.** Did discovery miss the link between the prices, or was it not there? Estimate the
# path in each period, with a standard error from blocks of weeks.

# %% tags=["solution"]
text, link = model(graphs["Pm → Pr"]), ("Pm", "Pr")
by_period = {
    name: {
        "path": paths(rc.fit_sem(text, rows))[link],
        "standard error": resampled_paths(text, rows, draws=40)[link].std(),
    }
    for name, rows in {"early": early, "middle": middle, "late": late}.items()
}
by_period = pd.DataFrame(by_period).T
by_period.round(2)

# %% [markdown] tags=["solution"]
# The path is weaker in the early weeks, but the standard errors are too large to say firmly that it
# changed. "No edge" meant only that a link could not be seen in one store's sixty weeks.

# %% [markdown]
# **Exercise 2.** Make the fit choose a direction. Remove `deal` from the equation for Pm in both
# models, and compare them again. What have you assumed?


# %% tags=["solution"]
def without_deal(arrows):
    lines = model(arrows).splitlines()
    lines[1] = lines[1].replace(" + deal", "")
    return rc.fit_sem("\n".join(lines), middle).fit["chisq"]


broken = pd.Series({name: without_deal(graphs[name]) for name in networks})
broken.round(1).to_frame("chi-square")

# %% [markdown] tags=["solution"]
# The tie is broken, because `deal` now acts as an *instrument*: something that moves Pr and has no
# path of its own to Pm. But in-store deals are often paid for by the manufacturer, so that is just
# what we cannot assume. The direction comes from the exclusion, and is no more credible than it.

# %% [markdown]
# **Exercise 3 (open-ended).** Name a common cause of price and sales that the model lacks. Say which
# way it should bias the elasticity, then add it if you can. What experiment would settle the matter?

# %% [markdown] tags=["solution"]
# One candidate is the price of rival juices. If the chain promotes brands in turn, Minute Maid is
# cheap when its rivals are dear, and its own price takes too much credit. If it promotes them
# together, the bias runs the other way. The experiment is to cut the price in stores drawn at random,
# with the same advertising everywhere.

# %% tags=["solution"]
others = rc.data.load_juice().query("product != 'Minute Maid 64 oz'")
rivals = np.log(others["Pr"]).groupby([others["store"], others["week"]]).mean()
richer = model(graphs["Pm → Pr"], [*promotions, "rivals"])
refit = rc.fit_sem(richer, middle.join(rivals.rename("rivals"), on=["store", "week"]))
elasticities = {"without rivals' prices": b, "with them": paths(refit)["Pr", "Q"]}
pd.Series(elasticities).round(2).to_frame("elasticity")

# %% [markdown]
# ## Reading
#
# - Lai and Bessler (2015), section III.D, for discovery in time series.
# - Rogers (2020), for the step from an SEM to a network.
# - Pearl (2009), for causal graphs and interventions.
