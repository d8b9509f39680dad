# %% [markdown]
# # Hidden causes and pooled stores
#
# A store manager has a simple question. "If I take a tenth off the price of this juice, and do nothing else, how much more will I sell?" Her records seem to answer it, since the price has been cut dozens of times. But head office never does nothing else. A cut comes with a page in the weekly flyer and a stack of cartons at the end of the aisle, all fixed months ahead in the chain's *promotion calendar*.
#
# One store's records cannot separate the price from the calendar. The records of many stores can. In footnote 17, Lai and Bessler propose pooling the stores, with an effect for each. This chapter takes that up, adds an effect for each week, and ends with our best answer to their question.
#
# > **Aims.** After this chapter you can use the back-door criterion to choose what to hold fixed, remove store and week effects, estimate an elasticity and a pass-through with honest intervals, and test which of two prices moves first.
# >
# > **Prerequisites.** [d-separation](pc.ipynb#d-separation), [structural VARs](structural_var.ipynb) and [what the accounts can fake](accounts.ipynb).
# >
# > **Time.** About 100 minutes. **Follows** Lai and Bessler (2015), footnote 17 and section V.

# %%
from dataclasses import replace

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

import retailcausal as rc
from retailcausal import panel
from retailcausal.data import Channel, simulate_channel
from retailcausal.plots import style
from retailcausal.plots.graphs import draw_graph
from retailcausal.publishing.page import Page

page = Page()
juice, _ = rc.data.mend_lost_signs(rc.data.load_juice())
juice = juice.assign(price=np.log(juice["Pr"]), sales=np.log(juice["Q"]))
products = dict(list(juice.groupby("product")))

# %% [markdown]
# ## The back-door criterion
#
# We want the arrow from the price, Pr, to sales, Q. The graph shows what stands in the way.

# %% tags=["hide-input"]
arrows = [("Pr", "Q"), ("Calendar", "Pr"), ("Calendar", "Q"), ("Area", "Pr"), ("Area", "Q")]
places = {"Pr": (0, 0.5), "Q": (1.6, 0.5), "Calendar": (0.8, 1), "Area": (0.8, 0)}
page.figure(
    draw_graph(arrows, positions=places, hidden=["Calendar", "Area"]),
    "back-doors",
    data="diagram",
    caption="Price and sales are joined by the arrow that we want and by two paths that we do not. Dashed outlines mark causes that the file does not record.",
    alt="A graph with an arrow from Pr to Q. Two hidden nodes, Calendar above and Area below, each point to both Pr and Q.",
)

# %% [markdown]
# The calendar cuts the price and, through the flyer, raises sales. The store's area matters too: a chain charges more where customers are richer or rivals fewer, and those things also change how much it sells. Each is a *confounder*, a common cause of the two variables that we study. Each opens a *back-door path*, which is a path that leaves Pr against the direction of an arrow, as Pr ← Calendar → Q does. A regression of sales on price adds up the association along every open path, and cannot say how much came along the arrow itself.
#
# Pearl's **back-door criterion** says what to hold fixed. A set of variables $Z$ will do if
#
# 1. it blocks every back-door path from the cause to the effect, in the sense of d-separation, and
# 2. it holds no descendant of the cause.
#
# The effect of *setting* the price to $p$, written $\mathrm{do}(P_r = p)$, is then an average of things that we can *see*:
#
# $$\begin{aligned} &E[Q \mid \mathrm{do}(P_r = p)] \\ &\quad = \sum_z E[Q \mid P_r = p, Z = z]\, P(z). \end{aligned}$$
#
# Here $Z$ is the calendar and the area, and we observe neither. But the calendar is the same for every store in a given week, and the area is the same in every week for a given store. **To hold the week and the store fixed is to hold them fixed**, along with every other cause, known or unknown, that belongs to a week or to a store.
#
# ## Store and week effects
#
# ### Two stores and two weeks by hand
#
# In week 2 the juice is in the flyer. Both stores cut the price, and North cuts it further.

# %%
tiny = pd.DataFrame(
    {
        "store": ["North", "North", "South", "South"],
        "week": [1, 2, 1, 2],
        "price": [1.0, 0.7, 0.9, 0.8],  # in logarithms, like sales
        "sales": [4.0, 5.4, 3.0, 4.0],
    }
)
change = tiny.set_index("store").groupby("store")[["price", "sales"]].diff().dropna()
change.assign(slope=change["sales"] / change["price"])

# %% [markdown]
# On its own records each store would report an enormous response to price, because each credits the price with the flyer's work. Now subtract South's change from North's. The flyer, which both had, drops out. North cut its log price by 0.2 more and its log sales rose by 0.4 more, so the slope is $-2$. This is a *difference in differences*.
#
# With many stores and weeks, the same idea is a regression with a constant for each store $s$ and each week $t$:
#
# $$\log Q_{st} = a_s + b_t + \beta \log P_{st} + e_{st}.$$
#
# The constants are *fixed effects*, and $\beta$ is the *elasticity*: the percentage change in sales for a 1% rise in price. We need not report the constants. Take them out of both variables, and regress what is left of one on what is left of the other.


# %%
def slope(rows):
    return np.polyfit(rows["price"], rows["sales"], 1)[0]


print(f"{slope(panel.remove_effects(tiny, ['price', 'sales'])):.1f}")

# %% [markdown]
# ### One juice in every store
#
# Here is the same step on real data. On the left we remove only each store's own mean, which is all that a study of single stores can do. On the right we remove the weeks' effects too.

# %%
maid = products["Minute Maid 64 oz"]
logs = maid[["price", "sales"]]
clouds = {
    "Store effects removed": logs - logs.groupby(maid["store"]).transform("mean"),
    "Store and week effects removed": panel.remove_effects(maid, ["price", "sales"]),
}
steep, flat = map(slope, clouds.values())
spread = [cloud["price"].std() for cloud in clouds.values()]

# %% tags=["hide-input"]
figure, axes = plt.subplots(1, 2, sharex=True, sharey=True)
advertised = maid["feature"] > 0
for ax, (title, cloud) in zip(axes, clouds.items(), strict=True):
    for rows, tint, name in [
        (cloud[~advertised], style.GREY, "not in the flyer"),
        (cloud[advertised], style.ORANGE, "in the flyer"),
    ]:
        ax.plot(rows["price"], rows["sales"], ".", ms=2, color=tint, alpha=0.4, label=name)
    ends = np.array([cloud["price"].min(), cloud["price"].max()])
    ax.plot(ends, slope(cloud) * ends, color=style.INK)
    ax.set(title=f"{title}:\nslope {slope(cloud):.1f}", xlabel="Log price")
axes[0].set_ylabel("Log sales")
figure.legend(
    *ax.get_legend_handles_labels(), loc="outside lower center", ncols=2, markerscale=6
)
page.figure(
    figure,
    "two-clouds",
    data="juice",
    caption="Minute Maid 64 oz, with a point for each store and week. Advertised weeks are both cheap and busy, which tilts the line on the left. Week effects remove them as a group, and the slope halves.",
    alt="Two scatter plots of log sales against log price. On the left, advertised weeks lie at the upper left and the fitted line is steep. On the right, advertised and other weeks overlap in a smaller cloud and the line is flatter.",
)

# %% [markdown]
# The slope goes from {eval}`f"{steep:.1f}"` to {eval}`f"{flat:.1f}"`. We have paid for it in information: the standard deviation of log price falls from {eval}`f"{spread[0]:.2f}"` to {eval}`f"{spread[1]:.2f}"`. What remains are the weeks in which some stores had a deeper cut than others. If all stores always charged one price, nothing would remain, and no amount of data would help.
#
# ## Elasticity, with zeros and honest intervals
#
# Two repairs make this fit for any product.
#
# **Weeks without sales.** Zero has no logarithm. Dropping those weeks drops the dear ones most, and flattens the slope. So we model the mean of sales and not the logarithm, by *Poisson regression*:
#
# $$E[Q_{st}] = \exp(a_s + b_t + \beta \log P_{st}).$$
#
# The estimate is right whenever this mean is right, whether or not sales follow a Poisson distribution. It gives busy weeks more weight than logarithms do, so on real data the two slopes differ a little. If a file gives no price for a week without sales, as in the Dominick's archive, the package uses a distribution of counts with its zero cut off, and the answer then does lean on that distribution.
#
# **Rows are not independent.** Stores are near copies of one another, and a week resembles the last. *Clustered standard errors* allow any dependence within a group of rows, and rely only on the groups being independent. We cluster by blocks of consecutive weeks, and by store.
#
# Before we trust `panel.elasticity`, we plant an answer. In this chain the elasticity is $-2$, and an unrecorded flyer doubles sales in the weeks of a chain-wide cut.


# %%
def planted_chain(rng, usual_sales, stores=30, weeks=120):
    rows = pd.MultiIndex.from_product(
        [range(stores), range(weeks)], names=["store", "week"]
    )
    flyer = np.tile(rng.random(weeks) < 0.2, stores)
    price = -0.25 * flyer + rng.normal(0, 0.08, len(rows))
    mean = usual_sales * 2.0**flyer * np.exp(-2 * price + rng.normal(0, 0.2, len(rows)))
    return pd.DataFrame({"Pr": np.exp(price), "Q": rng.poisson(mean)}, rows).reset_index()


def logs_without_zeros(rows):
    sold = rows[rows["Q"] > 0]
    sold = sold.assign(price=np.log(sold["Pr"]), sales=np.log(sold["Q"]))
    return slope(panel.remove_effects(sold, ["price", "sales"]))


rng, runs = np.random.default_rng(page.seed), page.pick(seminar=100, paper=1000)
trials = {}
for seller, usual_sales in {"100 a week": 100, "1 a week": 1}.items():
    chains = [planted_chain(rng, usual_sales) for _ in range(runs)]
    fits = [panel.elasticity(rows) for rows in chains]
    over_time = [panel.elasticity(rows, variation="over time").estimate for rows in chains]
    trials[seller] = {
        "No week effects": np.mean(over_time),
        "Week effects, logarithms, zeros dropped": np.mean(
            [*map(logs_without_zeros, chains)]
        ),
        "Week effects, Poisson": np.mean([fit.estimate for fit in fits]),
        "Share of its 95% intervals that hold −2": np.mean(
            [f.lower < -2 < f.upper for f in fits]
        ),
    }
trials = pd.DataFrame(trials)
page.table(
    trials.map("{:.2f}".format),
    "planted-elasticity",
    data="simulation",
    caption=f"Mean estimates of an elasticity of −2, over {runs} chains. Only Poisson regression with week effects is right for both the fast and the slow seller.",
)

# %% [markdown]
# Now for every juice. The file records some of the calendar, as `deal` and `feature`, so we can also try the obvious remedy of holding those fixed.

# %%
recorded = ["deal", "feature"]
designs = {
    "Over time": {"variation": "over time"},
    "Over time, recorded promotions fixed": {
        "variation": "over time",
        "controls": recorded,
    },
    "Among stores, within a week": {"variation": "among stores"},
}
elasticities = {
    design: {name: panel.elasticity(rows, **options) for name, rows in products.items()}
    for design, options in designs.items()
}
estimates = pd.DataFrame(elasticities).map(lambda fit: fit.estimate)
naive, adjusted, pooled = estimates.median()

# %% tags=["hide-input"]
order = estimates.iloc[:, -1].sort_values().index
figure, ax = plt.subplots(figsize=(5.6, 4.8))
best = [elasticities["Among stores, within a week"][name] for name in order]
ax.hlines(order, [fit.lower for fit in best], [fit.upper for fit in best], color=style.BLUE)
for design, mark, tint in zip(
    designs, "xso", [style.GREY, style.ORANGE, style.BLUE], strict=True
):
    ax.plot(estimates.loc[order, design], order, mark, color=tint, label=design)
ax.axvline(0, color=style.GREY, linewidth=0.8)
ax.grid(axis="y")
ax.set_xlabel("Elasticity of sales to price")
figure.legend(loc="outside lower center")
page.figure(
    figure,
    "elasticities",
    data="juice",
    caption="For most juices, variation over time overstates the response to price, and the recorded promotions explain only part of the gap. Lines are 95% intervals.",
    alt="Eleven juices, each with three estimates of its elasticity. The estimates from differences among stores lie near minus two. Those from variation over time mostly lie between minus three and minus five, with the adjusted ones in between.",
)

# %% [markdown]
# The median elasticity is {eval}`f"{naive:.1f}"` over time, {eval}`f"{adjusted:.1f}"` with the recorded promotions held fixed, and {eval}`f"{pooled:.1f}"` among stores. So the manager has her answer. For the median juice, a tenth off the price and nothing else sells about {eval}`f"{0.9**pooled - 1:.0%}"` more, where her own records promised {eval}`f"{0.9**naive - 1:.0%}"`.
#
# One back door is still open. If a store gets a deeper cut *because* of something peculiar to that store in that week, such as a rival's opening, no fixed effect removes it. And the gap between the estimates need not all be the flyer: a chain-wide cut may draw shoppers from other chains in a way that a local one does not.
#
# ### Does pooling mend LiNGAM?
#
# A price is set before the week's sales, so we know the order of these two variables. LiNGAM is told nothing of that.

# %%
pair = ["price", "sales"]
alone = [rc.lingam(rows[pair]) for _, rows in juice.groupby(["product", "store"])]
together = [rc.lingam(panel.remove_effects(rows, pair)) for rows in products.values()]
right_alone = np.mean([fit.order[0] == "price" for fit in alone])
right_together = sum(fit.order[0] == "price" for fit in together)
decided = sum(fit.edges["decided"].any() for fit in together)

# %% [markdown]
# Store by store, LiNGAM puts the price first in {eval}`f"{right_alone:.0%}"` of the series. With the stores pooled and the calendar removed, it does so for {eval}`right_together` of the {eval}`len(products)` juices. Yet it calls {eval}`decided or "none"` of those arrows decided. Thousands of rows are enough to show that the shocks are still dependent, and [the book's rule](lingam.ipynb#the-decision-rule) then declines to vouch for it.
#
# ## Pass-through of cost into price
#
# Can the same trick tell who sets the price? Unfortunately not. The chain buys for all its stores at once, so week effects remove most of the cost along with the calendar. For this question we must go back to variation over time, and accept that all our stores give us one observation a week.
#
# So we ask two smaller questions that time can answer. The first is how much of a change in cost reaches the shelf. With $p_t$ and $c_t$ the average store's log price and log cost, we fit
#
# $$\begin{aligned} p_t = {} & \theta_0 c_t + \dots + \theta_4 c_{t-4} \\ & + \phi_1 p_{t-1} + \dots + \phi_4 p_{t-4} + e_t, \end{aligned}$$
#
# with a constant and a trend. If the cost rises by 1% and stays there, the price rises by $\theta_0$ percent at once. It comes to rest where $p = \sum\theta_i \cdot c + \sum\phi_i \cdot p$, so the long-run *pass-through* is $\sum\theta_i / (1 - \sum\phi_i)$. A value of 1 means that the retailer keeps the same percentage mark-up.
#
# Dominick's cost is an accountant's average. For comparison we add a channel whose wholesale prices come from real transactions: the US Department of Agriculture's monthly values of pork and beef.

# %%
meat = rc.data.load_meat().reset_index()
channels = {name: (rows, {}) for name, rows in products.items()}
for kind in ("pork", "beef"):
    columns = {"time": "month", "price": f"{kind}_retail", "cost": f"{kind}_wholesale"}
    channels[kind.capitalize()] = (meat, columns)

passed = {name: panel.pass_through(rows, **how) for name, (rows, how) in channels.items()}
at_once = pd.DataFrame([fit.immediate for fit in passed.values()], list(passed))
long_run = pd.DataFrame([fit.long_run for fit in passed.values()], list(passed))
passed["Beef"]

# %% tags=["hide-input"]
order = [*long_run.loc[list(products), "estimate"].sort_values().index, "Pork", "Beef"]
figure, axes = plt.subplots(1, 2, sharex=True, sharey=True, figsize=(style.WIDTH, 4.6))
tints = [style.BLUE if name in products else style.VERMILION for name in order]
for ax, found, title in zip(
    axes, [at_once, long_run], ["At once", "In the long run"], strict=True
):
    found = found.loc[order]
    ax.hlines(order, found["lower"], found["upper"], colors=tints)
    ax.scatter(found["estimate"], order, color=tints, zorder=3)
    ax.axvline(0, color=style.GREY, linewidth=0.8)
    ax.axvline(1, color=style.GREY, linewidth=0.8, linestyle=":")
    ax.set_title(title)
figure.supxlabel("% rise in the retail price for a 1% rise in cost", size="medium")
page.figure(
    figure,
    "pass-through",
    data=["juice", "meat"],
    caption="Retailers pass on a small part of a rise in meat's wholesale price within the month, and most of it in time. Two years of juice are too few for precise answers. Lines are 95% intervals.",
    alt="Estimates with intervals for pork, beef and eleven juices. Pork and beef are near 0.1 and 0.2 at once, with narrow intervals, and near 0.85 in the long run. The juices' intervals are wide, and most estimates lie between 0 and 1.",
)

# %% [markdown]
# For beef, {eval}`f"{at_once.estimate['Beef']:.2f}"` of a rise arrives in the same month and {eval}`f"{long_run.estimate['Beef']:.2f}"` in the end. For the median juice the figures are {eval}`f"{at_once.estimate[list(products)].median():.2f}"` in the same week and {eval}`f"{long_run.estimate[list(products)].median():.2f}"` in the end, but the intervals are wide. Notice too that the regression *assumes* that cost moves price within the period. If the retailer's promotion earns a discount from the supplier, $\theta_0$ picks that up just the same.
#
# ## Who moves first
#
# The second question needs no such assumption, because it looks only across periods. Does last week's cost help to predict this week's price, given the price's own past? Does last week's price help to predict the cost? These are [Granger's tests](structural_var.ipynb#granger-causality), one in each direction.
#
# They have a weakness of their own. Suppose that a calendar moves both series in the same weeks, and that its promotions last a while. The series that reflects it more clearly then predicts the other, though neither came first. Such a world has a signature: it looks the same when time is run backwards, so *next* week's cost says as much about today's price as last week's does. We therefore add a second test, that $p_t$ rises with $c_{t-k} - c_{t+k}$. If it does, we call the cost *earlier*. `panel.moves_first` names one series alone only if it predicts the other and is earlier.

# %%
timing = {name: panel.moves_first(rows, **how) for name, (rows, how) in channels.items()}
first = pd.DataFrame(
    {
        "Cost predicts": found.tests.loc["cost", "pvalue"],
        "Cost is earlier": found.tests.loc["cost", "earlier"],
        "Price predicts": found.tests.loc["price", "pvalue"],
        "Price is earlier": found.tests.loc["price", "earlier"],
        "Moves first": found.verdict,
    }
    for found in timing.values()
).set_axis(list(timing))
of_juice = first.loc[list(products)]
predicts = (of_juice[["Cost predicts", "Price predicts"]] < 0.025).sum()
page.table(
    first.map(lambda cell: cell if isinstance(cell, str) else f"{cell:.3f}"),
    "moves-first",
    data=["juice", "meat"],
    caption="P-values of the four tests, and the verdict. To predict takes a p-value below 0.025, and to be earlier one below 0.05. Meat's wholesale price moves first. For nearly every juice, neither price is seen to.",
)

# %% [markdown]
# For meat the answer is plain: the wholesale price moves first, and the shelf follows. (If the shelf prices were collected earlier in the month than the wholesale ones, that would add to the effect.) For juice, the cost's past predicts the price for {eval}`predicts["Cost predicts"]` products and the price's past predicts the cost for {eval}`predicts["Price predicts"]`. But the verdict is "neither" for {eval}`(of_juice["Moves first"] == "neither").sum()` of the {eval}`len(products)`. The cost tells us where the price is heading, without being seen to get there sooner. One exception among so many tests is no more than chance would give.
#
# ## What accounting does to each measure
#
# These measures describe the *records*, and we know that Dominick's record of cost is not the price that it paid that week. How much does that matter? We take [the simulated channel](accounts.ipynb#a-channel-where-we-know-the-answer), with settings close to those fitted to juice for a manufacturer who leads, and record the same wholesale price in five ways. The shelf takes up 39% of a change at once and the rest over the following weeks, so in truth the cost moves first and the long-run pass-through is 1.

# %%
market = Channel(
    "manufacturer", link=0.39, deal_rate=0.26, deal_depth=0.10, list_step=0.09,
    promotion_rate=0.53, promotion_depth=0.17, shelf_step=0.005, margin=0.33,
    elasticity=3.7, demand_noise=0.5, cover=0, forward_buy=0,
)  # fmt: skip
records = {  # the channel, and the noise added to its recorded log cost
    "The price paid": (market, 0),
    "Average of 2 weeks' stock": (replace(market, cover=2, forward_buy=1), 0),
    "Average of 6 weeks' stock": (replace(market, cover=6, forward_buy=1), 0),
    "Entered a week late": (replace(market, booking="next week"), 0),
    "With 15% noise": (market, 0.15),
}


def measure(rows):
    through, order = panel.pass_through(rows), panel.moves_first(rows)
    return {
        "Elasticity": panel.elasticity(rows).estimate,
        "At once": through.immediate.estimate,
        "Long run": through.long_run.estimate,
        "Cost first": order.verdict == "cost",
        "Price first, or both": order.verdict in ("price", "both"),
    }


def study(design, noise):
    weeks = simulate_channel(design, weeks=150, runs=runs, seed=page.seed)
    weeks["Pm"] *= np.exp(rng.normal(0, noise, len(weeks)))
    return pd.DataFrame(measure(rows) for _, rows in weeks.groupby("run")).mean()


distortion = pd.DataFrame({name: study(*how) for name, how in records.items()}).T
shown = (
    distortion.iloc[:, :3]
    .map("{:.2f}".format)
    .join(distortion.iloc[:, 3:].map("{:.0%}".format))
)
page.table(
    shown.rename_axis("Cost recorded as"),
    "accounting",
    data="simulation",
    caption=f"Mean results over {runs} runs of 150 weeks. The true values are −3.7, 0.39 and 1, and the cost moves first. Averaging inflates the immediate pass-through, noise shrinks both, and each makes the cost's head start harder to see.",
)

# %% [markdown]
# The elasticity never uses the cost, so it is untouched. An average moves less than the price paid, so the shelf seems to respond more: with six weeks of stock the immediate pass-through reads {eval}`f"{distortion['At once'].iloc[2]:.2f}"`. The long run survives averaging better, since an average does catch up. Noise pulls both towards zero.
#
# Timing suffers most. Even with the true price, 150 weeks find this gradual leader in only {eval}`f"{distortion['Cost first'].iloc[0]:.0%}"` of runs, so "neither" is weak evidence that nobody moves first. **A late, averaged or noisy cost makes the price seem earlier than it is.** When the cost is entered a week late, the price is named, alone or with the cost, in {eval}`f"{distortion['Price first, or both'].iloc[3]:.0%}"` of runs. A record cannot run ahead of the price paid, so these faults push one way: a finding that the cost moves first is safer than the opposite.
#
# ## Who sets the price?
#
# One more fact belongs in the answer. What does the shelf price move *with*, from one week to the next? We take the weekly changes in the average store, and square their correlations.

# %%
moves = [
    panel.chain_series(
        rows.assign(cost=np.log(rows["Pm"])), ["price", "cost", *recorded]
    ).diff()
    for rows in products.values()
]
shared = pd.DataFrame(change.corr()["price"] ** 2 for change in moves).median()

# %% [markdown]
# For the median juice, going in or out of the flyer accounts for {eval}`f"{shared['feature']:.0%}"` of the variance of weekly price changes, and changes in the recorded cost for {eval}`f"{shared['cost']:.0%}"`. Putting the pieces together:
#
# - **From week to week, the shelf price moves with the promotion calendar** far more than with the recorded cost. The retailer posts those prices. Manufacturers pay for many promotions in ways that a margin need not show, so the file does not say whose idea they were.
# - **Over months, the shelf price follows the cost.** For most juices the estimate of long-run pass-through is positive, if imprecise. Where wholesale prices are real transactions, as for meat, the wholesale price moves first and most of a change reaches the shelf.
# - **We find no good evidence that the shelf price moves the manufacturer's price.** The records have several ways to make it look so. But they can also
#   [hide a true retail lead](accounts.ipynb#from-arrow-to-power), so we have not shown that there is none.
#
# None of this measures *power*. A retailer who follows every change in cost may have bargained that cost down to the bone. Lai and Bessler could fairly reply that juice is not cola, that meat is a commodity with no brand to defend, and that their question is about the same week, on which timing is silent. To settle it one needs the invoices, or a change in cost that neither firm chose.
#
# ## Findings
#
# - The promotion calendar is a hidden cause of price and sales. Week effects block it without observing it, provided that stores differ in price within a week.
# - The median juice's elasticity is {eval}`f"{pooled:.1f}"`. Variation over time alone gives {eval}`f"{naive:.1f}"`.
# - Pass-through and timing rest on variation over time, where more stores add little.
# - Wholesale meat prices move before retail ones. For juice, two years of an averaged cost show no clear order.
#
# ## Exercises
#
# **Exercise 1.** A colleague wants to hold the week's revenue fixed as well, "to be safe". Which half of the back-door criterion does that break? Predict the slope, then check it with `remove_effects` and a regression on Minute Maid.

# %% [markdown] tags=["solution"]
# Revenue is a descendant of the price. Since $\log Q = \log(\text{revenue}) - \log P$, holding it fixed forces a slope of exactly $-1$, whatever shoppers do. More controls are not safer.

# %% tags=["solution"]
with_revenue = maid.assign(revenue=maid["price"] + maid["sales"])
left = panel.remove_effects(with_revenue, ["price", "revenue", "sales"])
forced = np.linalg.lstsq(left[["price", "revenue"]], left["sales"])[0][0]
print(f"{forced:.2f}")

# %% [markdown]
# **Exercise 2.** Rival juices go on promotion too. Does Minute Maid's elasticity change when Tropicana's price is held fixed? Would you expect it to matter more with week effects or without?

# %% [markdown] tags=["solution"]
# Week effects already hold fixed the part of the rival's price that all stores share, which is most of it. Only its differences among stores are left to matter. Here the control moves neither estimate by as much as its interval's half-width, so the rival's price is not what separates the two.

# %% tags=["solution"]
rival = products["Tropicana 64 oz"][["store", "week", "price"]].rename(
    columns={"price": "rival"}
)
both = maid.merge(rival)
rivalry = {
    variation: {
        label: panel.elasticity(both, controls=controls, variation=variation)
        for label, controls in {"alone": [], "rival fixed": ["rival"]}.items()
    }
    for variation in ("over time", "among stores")
}
pd.DataFrame(rivalry).map(
    lambda fit: f"{fit.estimate:.2f} ± {fit.upper - fit.estimate:.2f}"
)

# %% [markdown]
# **Exercise 3.** The meat data also hold the farm price. Does it move before the wholesale price? How much of it is passed through within the month? What do the two answers together say about monthly data?

# %% [markdown] tags=["solution"]
# Neither is seen to move first, yet far more is passed through within the month than from wholesale to retail. The two prices adjust to each other faster than we observe them, and timing can say nothing about what happens inside a period. "Neither" can mean a very close link as well as none.

# %% tags=["solution"]
upstream = {}
for kind in ("pork", "beef"):
    columns = {"time": "month", "price": f"{kind}_wholesale", "cost": f"{kind}_farm"}
    upstream[kind] = {
        "Moves first": panel.moves_first(meat, **columns).verdict,
        "At once": round(panel.pass_through(meat, **columns).immediate.estimate, 2),
    }
pd.DataFrame(upstream)

# %% [markdown]
# **Exercise 4 (open-ended).** Change `planted_chain` so that a store's manager cuts the price when she expects a slow week. Which way is the elasticity biased? What would you ask the chain to record, or to do, in order to close that back door?

# %% [markdown] tags=["solution"]
# A good answer adds a shock, peculiar to a store and week, that lowers both the price and demand. It finds an estimate nearer zero than the truth, with intervals that stay narrow. It sees that no fixed effect can help, and asks either for the manager's forecast, to hold fixed, or for an experiment in which the stores that get a cut are drawn by lot.

# %% [markdown]
# ## Reading
#
# - Pearl (2009), *Causality*, for the back-door criterion.
# - Santos Silva and Tenreyro (2006) make the case for Poisson regression in place of logarithms, and Cameron and Miller (2015) explain clustered errors.
# - Besanko, Dubé and Gupta (2005) study retail pass-through.
