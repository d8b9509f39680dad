# %% [markdown]
# # Bootstrap and feedback loops
#
# The store manager has two last doubts. "You drew those arrows from one run of weeks. Would you draw the same ones from another? And why must one of us lead? When we agree a promotion, I react to the supplier and the supplier reacts to me."
#
# Lai and Bessler end on the same two doubts. They ask whether their shocks are *far enough* from Gaussian for LiNGAM to be right, and point to the bootstrap as a way to find out. Then they describe LiNG-D, a relative of LiNGAM that allows feedback loops. They run neither. We run both.
#
# > **Aims.** After this chapter you can bootstrap a structural VAR, read shares, intervals and bands, say what a high share does not prove, and pick the stable model among those that fit a feedback loop.
# >
# > **Prerequisites.** [LiNGAM](lingam.ipynb) and [structural VARs](structural_var.ipynb). The section on loops uses eigenvalues.
# >
# > **Time.** About two and a half hours. **Follows** Lai and Bessler (2015), section V.

# %%
from itertools import product

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.ticker import PercentFormatter

import retailcausal as rc
from retailcausal.data import juice_series, simulate_linear, simulate_svar
from retailcausal.data.shocks import gamma
from retailcausal.discovery import Knowledge, jarque_bera, lingd
from retailcausal.plots import style
from retailcausal.plots.graphs import draw_graph, draw_graphs
from retailcausal.plots.responses import draw_responses
from retailcausal.publishing.page import Page
from retailcausal.studies.lai_bessler.figures import dynamics as plots
from retailcausal.studies.lai_bessler.protocol import juice_products

page = Page()
rng = np.random.default_rng(page.seed)
draws = page.pick(seminar=200, paper=500)

# %% [markdown]
# ## One sample, one graph
#
# We return to [the market with a memory](structural_var.ipynb#a-market-with-a-memory), where Pm → Pr → Q within the week.

# %%
now = {("Pm", "Pr"): 0.5, ("Pr", "Q"): -1.0}
last = {("Pm", "Pm"): 0.8, ("Pm", "Pr"): 0.3, ("Pr", "Pr"): 0.4, ("Pr", "Q"): 0.5}


def new_market(shocks="skewed"):
    return simulate_svar(now, [last], 253, shocks, seed=rng).data


# %% [markdown]
# Each arrow in an edge table has a p-value, which many readers take for our confidence in the arrow. Try that where we know that no confidence is possible. We draw six markets with Gaussian shocks, and take every direction on trust, as the published method does.

# %%
blind = [rc.var_lingam(new_market("gaussian"), decide=False) for _ in range(6)]
strongest = [one.edges["pvalue"].min() for one in blind]

# %% tags=["hide-input"]
page.figure(
    draw_graphs(
        {
            f"Sample {i + 1}\nleast p: {strongest[i]:.0e}": one
            for i, one in enumerate(blind)
        },
        columns=3,
        side=1.55,
    ),
    "six-samples",
    data="simulation",
    caption="Six samples from one Gaussian market. Each has a vanishingly small p-value, and they contradict one another.",
    alt="Six graphs on Pm, Pr and Q, each titled with a tiny p-value. Their arrows point in different directions from one graph to the next.",
)

# %% [markdown]
# The p-value answers "given this order, is the weight zero?" It takes no account of the search that chose the order. What we want to know is what this figure shows: how the answer would change from one sample to the next. But a real market gives us only one sample.
#
# ## The bootstrap
#
# The *bootstrap* lets the sample stand in for the market, and draws new samples from it. For independent rows we would pick rows at random, *with replacement*, so that some appear twice or more and others not at all. Weeks are not independent, but the VAR's residuals are meant to be. So one *draw* has three steps.
#
# 1. Pick residuals at random. Take a whole week's row at a time, since the link between its three numbers is the thing we study.
# 2. Rebuild a series from them with the fitted VAR, week by week: $x^*_t = c + M_1 x^*_{t-1} + u^*_t$. A star marks a drawn value, and $c$ is the VAR's constant.
# 3. Repeat the *whole* analysis on it: VAR, order and pruning.

# %%
market = new_market()
fit = rc.var_lingam(market, lags=1)
c, m = fit.var.intercept.to_numpy(), fit.var.reduced[0].to_numpy()
u = fit.residuals.to_numpy()


def rebuilt():
    x = [market.iloc[0].to_numpy()]
    for residual in rng.choice(u, len(u)):
        x.append(c + m @ x[-1] + residual)
    return pd.DataFrame(x, columns=market.columns)


def pass_through(data):
    return rc.var_lingam(data, lags=1).instantaneous.loc["Pr", "Pm"]


# %% [markdown]
# In a simulation we can check the trick, because we can also do what it imitates, and draw fresh samples from the market itself.

# %%
estimates = pd.DataFrame(
    {
        "draws from one market": [pass_through(rebuilt()) for _ in range(150)],
        "fresh markets": [pass_through(new_market()) for _ in range(150)],
    }
)
widths = estimates.quantile(0.95) - estimates.quantile(0.05)

# %% tags=["hide-input"]
fig = plots.histograms({"Estimated weight of Pm → Pr": estimates}, truths=[0.5])
fig.axes[0].axvline(fit.instantaneous.loc["Pr", "Pm"], color=style.PURPLE, lw=2)
page.figure(
    fig,
    "draws-and-markets",
    data="simulation",
    caption="The draws from one market have roughly the spread of truly fresh markets. They centre on that market's estimate (solid line), not on the truth.",
    alt="Two overlapping histograms of similar width. The one for fresh markets is centred on the true weight of 0.5, and the bootstrap's on the one sample's estimate.",
)

# %% [markdown]
# The middle 90% of the draws spans {eval}`f"{widths.iloc[0]:.2f}"`, against {eval}`f"{widths.iloc[1]:.2f}"` for fresh markets. The bootstrap cannot tell us where the truth is, but it does estimate how far from it we are likely to be. Like any estimate, that varies from sample to sample.
#
# Every fit has a `bootstrap` method. It adds two refinements to ours. After a missing week it restarts from the observed values. And least squares tends to understate how long shocks linger, so the method measures that bias in a first round of draws, and corrects the VAR before it makes the draws that count.

# %%
spread = fit.bootstrap(draws=1000, seed=page.seed)
spread

# %% [markdown]
# `share` is the share of draws that keep the arrow in that direction: {eval}`f"{spread.share('Pm', 'Pr'):.0%}"` for Pm → Pr. (Each draw's best order is taken on trust. We do not ask whether its arrows would be `decided`.) An arrow that the market lacks can take a fair share, because the draws inherit whatever the sample leans to by chance. If the fit left an edge undecided, a line under the table says so: its tests, too, raise a false alarm now and then. `lower` and `upper` enclose the middle 90% of the weights, counting zero for a draw that drops or reverses the arrow. So the interval allows for the search, as the p-value did not.
#
# (The paper calls its [prune factor](lingam.ipynb#the-prune-factor) a simplified bootstrap. But that rule compares ten pieces of the data, each a tenth as long, and yields only a verdict on which weights to keep.)
#
# ### Coverage: does 90% mean 90%?
#
# An interval is a promise about repeated samples, so we test it on repeated samples. Its *coverage* is the share of them in which it holds the true value. For speed we use DirectLiNGAM.

# %%
found = []
for i in range(page.pick(seminar=60, paper=150)):
    edges = rc.var_lingam(new_market(), method="direct").bootstrap(199, seed=i).edges
    found.append(edges.query("cause == 'Pm' and effect == 'Pr'"))
found = pd.concat(found)
covered = (found["lower"] <= 0.5) & (found["upper"] >= 0.5)
coverage_error = np.sqrt(0.9 * 0.1 / len(covered))

# %% tags=["hide-input"]
fig, ax = plt.subplots(figsize=(4.6, 2.9))
ranked = found.assign(rank=(found["lower"] + found["upper"]).rank(method="first"))
for rows, shade, label in (
    (covered, style.SKY, "holds it"),
    (~covered, style.ORANGE, "misses it"),
):
    ax.vlines("rank", "lower", "upper", shade, lw=2, label=label, data=ranked[rows])
ax.axhline(0.5, **plots.TRUTH)
ax.set(xlabel="Markets, sorted by their interval", ylabel="90% interval for Pm → Pr")
page.figure(
    plots.legend_below(fig, 3),
    "coverage",
    data="simulation",
    caption=f"The interval holds the true weight in {covered.sum()} of {len(covered)} markets.",
    alt="Many vertical intervals, sorted from low to high, against a dashed line at 0.5. Most cross the line. A few at either end miss it.",
)

# %% [markdown]
# The coverage is {eval}`f"{covered.mean():.0%}"`. With so few markets, that figure has a standard error of {eval}`f"{100 * coverage_error:.0f}"` percentage points. The [benchmarks](../book/benchmarks.md) repeat the test on more designs.
#
# ## Far enough from Gaussian?
#
# Now the paper's question. A normality test says whether we can *detect* that a shock is not Gaussian. It does not say whether there is enough to fix a direction. We compare it with the bootstrap in five worlds of two prices and 253 independent weeks. In four, Pm → Pr, with shocks ever more skewed. In the fifth, neither price causes the other: a trade deal that we do not see moves both, and moves the shelf price more.
#
# For each sample we fit DirectLiNGAM, and ask three safeguards whether to believe its arrow. Does Jarque-Bera (JB) reject normality for both prices? Is the arrow *steady*, with a bootstrap share of 90% or more? And is it `decided`?

# %%
link, deal = {("Pm", "Pr"): 0.5}, {("Deal", "Pm"): 0.7, ("Deal", "Pr"): 1.5}
worlds = {
    "Gaussian": (link, "gaussian"),
    "Skewness 0.5": (link, gamma(16)),
    "Skewness 1": (link, gamma(4)),
    "Skewness 2": (link, gamma(1)),
    "Hidden deal": (deal, gamma(1)),
}
trials = []
for world, i in product(worlds, range(page.pick(seminar=50, paper=140))):
    weights, shocks = worlds[world]
    prices = simulate_linear(weights, 253, shocks, seed=rng).data[["Pm", "Pr"]]
    one = rc.lingam(prices, method="direct")
    drawn = one.bootstrap(100, seed=i)
    trials.append(
        {
            "world": world,
            "pm_first": one.order[0] == "Pm",
            "non_gaussian": (jarque_bera(prices)["pvalue"] < 0.05).all(),
            "share": drawn.share("Pm", "Pr"),
            "steady": drawn.share(*one.order) >= 0.9,
            "decided": one.edges["decided"].any(),
        }
    )
trials = pd.DataFrame(trials)

# %% tags=["hide-input"]
fig, ax = plt.subplots(figsize=(4.6, 3.4))
for row, world in enumerate(worlds):
    dots = trials.loc[trials["world"] == world, "share"]
    heights = row + np.linspace(-0.28, 0.28, len(dots))
    ax.scatter(dots, heights, 16, style.PURPLE, alpha=0.7, lw=0)
ax.axvline(0.5, color=style.PALE, lw=1, zorder=0)
ax.set(yticks=range(len(worlds)), yticklabels=list(worlds), yinverted=True)
ax.set_xlabel("Share of draws that find Pm → Pr")
ax.xaxis.set_major_formatter(PercentFormatter(1))
page.figure(
    fig,
    "five-worlds",
    data="simulation",
    caption="Each dot is one sample. Shares scatter widely for Gaussian shocks, and gather at the true arrow as skewness grows. A hidden deal gathers them too, at an arrow that does not exist.",
    alt="Five rows of dots between 0 and 100 per cent. The Gaussian row spans the whole range. The next three rows move ever closer to 100. The hidden deal's row is bunched near 0.",
)

# %%
rates = trials.drop(columns="share").groupby("world", sort=False).mean()
hidden = rates.loc["Hidden deal"]
right = trials.query("world != 'Hidden deal'").groupby("steady")["pm_first"].mean()
lopsided = (abs(trials.query("world == 'Gaussian'")["share"] - 0.5) >= 0.2).mean()

# %% tags=["hide-input"]
headings = ["Pm put first", "JB rejects for both", "Share of 90% or more", "Decided"]
page.table(
    rates.set_axis(headings, axis=1).rename_axis(None).map("{:.0%}".format),
    data="simulation",
    caption="How often LiNGAM puts Pm first, and how often each of three safeguards would let its arrow through.",
)

# %% [markdown]
# Where there is an arrow to find, the bootstrap is a good guide. In the first four worlds, a steady arrow was right {eval}`f"{right[True]:.0%}"` of the time, and one with a lower share {eval}`f"{right[False]:.0%}"` of the time. The share also grades the evidence, where the normality test gives only a yes or a no.
#
# But **a share is not the probability that the arrow is true**, and the figure shows two reasons.
#
# - Gaussian data hold no direction, so we might expect shares near one half. Many samples give nothing like it. Each has some accidental skewness, and its draws inherit it. In {eval}`f"{lopsided:.0%}"` of them, one direction took at least 70% of the draws. Only shares near 100% mean much.
# - A wrong model can be wrong in every draw. With the hidden deal, both prices are clearly non-Gaussian, and {eval}`f"{hidden['steady']:.0%}"` of samples give a steady arrow, almost always from retailer to manufacturer. The shelf price follows the deal more closely, so it passes for the cause.
#
# The bootstrap measures the luck of the sample, and cannot see a false assumption. The book's own [`decided` rule](lingam.ipynb#the-decision-rule) does test assumptions, among them the independence of the shocks, and it accepts the false arrow in {eval}`f"{hidden['decided']:.0%}"` of samples. That is better, and still far from safe. Use the two together.
#
# ### How steady are the arrows for juice?
#
# Here are the sixteen series of [the study](study.ipynb). We take the margins as recorded, as the paper does, so much of the
# link between the prices comes from [lost signs](study.ipynb#restoring-the-signs).
# We look at the two prices, and also at Pr and Q, where we think we know the answer: the shelf price is set before the shoppers arrive.

# %%
juice = {
    f"{name}, store {store}": rc.var_lingam(juice_series(store, name))
    for name, store in product(juice_products(), [21, 45, 78, 101])
}
spreads = {name: one.bootstrap(draws, seed=page.seed) for name, one in juice.items()}
arrows = [("Pm", "Pr"), ("Pr", "Pm"), ("Pr", "Q"), ("Q", "Pr")]
shares = pd.DataFrame(
    {f"{a} → {b}": {k: one.share(a, b) for k, one in spreads.items()} for a, b in arrows}
)
leaning = (shares > 0.5).sum()
steady = sum(shares[["Pm → Pr", "Pr → Pm"]].max(axis=1) >= 0.9)

# %% tags=["hide-input"]
fig, axes = plt.subplots(1, 2, figsize=(6.6, 4.8), sharey=True)
for ax, (a, b) in zip(axes, arrows[::2], strict=True):
    forward, back = shares[f"{a} → {b}"], shares[f"{b} → {a}"]
    ax.barh(shares.index, 1, color=style.PALE)
    ax.barh(shares.index, forward, color=style.colour(a), label=f"{a} → {b}")
    ax.barh(shares.index, back, left=1 - back, color=style.colour(b), label=f"{b} → {a}")
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), handlelength=1)
    ax.set(xlim=(0, 1), ylim=(len(shares) - 0.5, -0.5), xlabel="Share of draws")
    ax.xaxis.set_major_formatter(PercentFormatter(1))
page.figure(
    fig,
    "juice-shares",
    data="juice",
    caption="The draws lean to the manufacturer for some juices and to the retailer for others. Several also lean to sales causing the shelf price. Grey is no edge.",
    alt="Two panels of sixteen stacked bars. For the two prices, the 64 ounce packs mostly favour Pm to Pr, and the 96 ounce packs in stores 21 and 78 favour Pr to Pm. For price and quantity, both directions are common.",
)

# %% [markdown]
# A majority of the {eval}`draws` draws says Pm → Pr in {eval}`leaning["Pm → Pr"]` of the {eval}`len(juice)` series, and Pr → Pm in {eval}`leaning["Pr → Pm"]`. But the favoured direction is steady in only {eval}`steady`. More troubling, in {eval}`leaning["Q → Pr"]` series a majority says Q → Pr, which we have good reason to think false. A share takes each draw's order on trust. The `decided` rule does not, and it decides none of these arrows. A shelf price repeats the same few values for weeks on end, which LiNGAM's model does not allow, so the reason it gives is *tied values*.
#
# So how far from Gaussian is far enough? In the simulated worlds where the model was true, strong skewness was enough. The juice residuals are mostly far from Gaussian too, and yet their direction is seldom secure. If the model is false, no distance from the Gaussian will make up for it.
#
# ## Bands for impulse responses
#
# Anything that we compute from a fit, we can compute from each draw. The middle 90% of the draws' [impulse responses](structural_var.ipynb#impulse-responses-and-the-cholesky-order) make a *band*. Back in the simulated market:

# %%
responses = spread.impulse_responses(horizon=12, unit=True)
page.figure(
    draw_responses(responses, shocks="Pm"),
    "bands",
    data="simulation",
    caption="After a unit shock to Pm, the shelf price goes on rising for a week or two before it falls back. Its first move is known more sharply than its later ones. Bands are 90%, in model units.",
    alt="Three panels of responses over twelve weeks, each with a shaded band. Pm decays from 1, Pr rises to a hump and decays, and Q dips and recovers.",
)

# %% [markdown]
# A band is a 90% promise for each week on its own, not for the whole path. Errors in neighbouring weeks go together, so a band that misses tends to miss for weeks on end.
#
# ### Variance decomposition
#
# The same responses answer a question close to the paper's: *whose* shocks move the shelf price? Forecast a variable $H$ weeks ahead. The forecast will miss because of the shocks that arrive in the meantime, and its error is the sum of the responses to them. The shocks are independent, so the variance of that error is a sum too, with a part for each variable's shocks. Let $\theta_{ij,h}$ be the response of variable $i$, after $h$ weeks, to a shock of one standard deviation in variable $j$. The part of $i$'s error variance that is due to $j$ is
#
# $$\frac{\sum_{h<H} \theta_{ij,h}^2}{\sum_k \sum_{h<H} \theta_{ik,h}^2}.$$
#
# This is the *variance decomposition*.

# %%
parts = spread.variance_decomposition(horizon=12).query("response == 'Pr'")
from_pm = parts.query("shock == 'Pm'").set_index("horizon")

# %% tags=["hide-input"]
fig, ax = plt.subplots(figsize=(4.6, 3))
for shock, line in parts.groupby("shock", sort=False):
    shade = style.colour(shock)
    ax.plot("horizon", "estimate", color=shade, label=f"shocks to {shock}", data=line)
    ax.fill_between(
        line["horizon"], line["lower"], line["upper"], color=shade, alpha=0.2, lw=0
    )
ax.set(xlabel="Weeks ahead", ylabel="Share of Pr's error variance", xticks=[1, 4, 8, 12])
ax.yaxis.set_major_formatter(PercentFormatter(1))
page.figure(
    plots.legend_below(fig, 3),
    "variance",
    data="simulation",
    caption="Next week's shelf price is mostly the retailer's doing, and next quarter's mostly the manufacturer's. Bands are 90%.",
    alt="Three shares of the error variance of Pr against weeks ahead. Its own share starts near 80 per cent and is overtaken by that of Pm. The share of Q stays near zero.",
)

# %% [markdown]
# The manufacturer's shocks account for {eval}`f"{from_pm.loc[1, 'estimate']:.0%}"` of the error variance of Pr one week ahead, and {eval}`f"{from_pm.loc[12, 'estimate']:.0%}"` twelve weeks ahead (band: {eval}`f"{from_pm.loc[12, 'lower']:.0%} to {from_pm.loc[12, 'upper']:.0%}"`). An arrow says who moves whom. The decomposition says how much that matters, and over what span.
#
# ### Bands that allow for the search
#
# Bands are usually drawn with the order held fixed. Ours search again in each draw. In the simulated market that makes little difference, since the order is steady. On real data it can make a great deal. We take the first of our juices, and ask what a shock to the shelf price does to sales.

# %%
first = juice_series(21, juice_products()[0])
fixed = rc.var_lingam(first, knowledge=Knowledge(tiers=["Pm", "Pr", "Q"]))
bands = {
    "Order searched": next(iter(spreads.values())),
    "Order fixed: Pm, Pr, Q": fixed.bootstrap(draws, seed=page.seed),
}
sales = {
    name: one.impulse_responses(6, unit=True)
    .query("shock == 'Pr' and response == 'Q'")
    .set_index("horizon")
    for name, one in bands.items()
}

# %% tags=["hide-input"]
fig, axes = plt.subplots(1, 2, figsize=(4.6, 3), sharey=True)
for ax, (title, table) in zip(axes, sales.items(), strict=True):
    ax.axhline(0, color=style.GREY, lw=0.6)
    ax.fill_between(
        table.index, table["lower"], table["upper"], color=style.GREEN, alpha=0.25, lw=0
    )
    ax.plot(table["estimate"], color=style.GREEN)
    ax.set(title=title, xlabel="Weeks after the shock", xticks=range(0, 7, 2))
axes[0].set_ylabel("Packs a week for $1 on the price")
page.figure(
    fig,
    "juice-bands",
    data="juice",
    caption="Tropicana Premium 64 oz in store 21. With the order fixed, a dearer shelf price surely cuts sales at once. With the order searched, the band for that week runs from a large loss to nothing.",
    alt="Two panels of the response of sales over six weeks. In week 0 the searched order has a wide band that reaches zero, and the fixed order a narrower one well below zero.",
)

# %% [markdown]
# The search puts Q first for this juice, so its own estimate of the same-week effect on Q is zero. (The table of responses warns of this, by marking the shock as not `decided`.) Other draws put Pr first, and the band stretches to cover both answers. The fixed order looks more precise only because we told it the answer. We have good reason to put Pr before Q. Where an order is only a guess, an honest band should show the doubt.
#
# ## Feedback loops: when each price answers the other
#
# Now the manager's second doubt. Suppose that within one week
#
# $$\begin{aligned}P_r &= 0.8\,P_m + e_r, \\ P_m &= 0.5\,P_r + e_m,\end{aligned}$$
#
# where $e_r$ and $e_m$ are the two firms' own shocks. Think of rounds of haggling. The manufacturer adds a cent, the retailer adds 0.8 of a cent, the manufacturer adds half of that, and so on. Each full turn multiplies the change by $0.8 \times 0.5$, so the moves die away, and we record the prices at which they settle. That is still $x = Bx + e$, but no causal order fits it. LiNGAM must return one all the same.

# %%
loop = {("Pm", "Pr"): 0.8, ("Pr", "Pm"): 0.5, ("Pr", "Q"): -1.0}
haggling = simulate_linear(loop, rows=1000, seed=rng)
acyclic = rc.lingam(haggling.data)
acyclic

# %% [markdown]
# It names a first mover and gives a weight that matches neither reaction. The published method would report that arrow. The book's own rule leaves it undecided, because no one-way model can make the two shocks independent.
#
# ### Two models that fit equally well
#
# ICA itself has no objection to loops. It finds $W = I - B$, up to the order and scale of its rows. [LiNGAM](lingam.ipynb#from-sources-to-a-graph) then looks for the one arrangement of the rows that leaves no zero on the diagonal. With a loop there is more than one, because each price appears in the recipe for both prices' shocks. We take the true $W$, try its first two rows both ways round, and turn each arrangement into a $B$ by steps 3 and 4 of Table 2. The printed eigenvalue will tell us which to keep.

# %%
w = np.eye(3) - haggling.instantaneous
by_hand = []
for rows in (["Pm", "Pr", "Q"], ["Pr", "Pm", "Q"]):
    turned = w.loc[rows].to_numpy()
    by_hand.append(np.eye(3) - turned / turned.diagonal()[:, None])
    radius = abs(np.linalg.eigvals(by_hand[-1])).max()
    print(by_hand[-1], f"largest eigenvalue in size: {radius:.2f}\n", sep="\n")

# %% [markdown]
# The first matrix is the true $B$. The second is our two equations, each solved for the other price:
#
# $$\begin{aligned}P_m &= 1.25\,P_r - 1.25\,e_r, \\ P_r &= 2\,P_m - 2\,e_m.\end{aligned}$$
#
# Its shocks are just as independent and just as non-Gaussian, and it gives the very same data. The two models are *distribution-equivalent*. Where they differ is in the rounds of haggling, which we do not observe.

# %% tags=["hide-input"]
rounds = {}
for name, b in zip(["weights 0.8 and 0.5", "weights 2 and 1.25"], by_hand, strict=True):
    moves = [np.linalg.matrix_power(b, k)[:, 0] for k in range(7)]
    rounds[name] = pd.DataFrame(np.cumsum(moves, axis=0), columns=w.columns)
page.figure(
    plots.paths(
        {price: {k: v[price] for k, v in rounds.items()} for price in ("Pm", "Pr")},
        "Rounds of reaction",
        "Total change (model units)",
    ),
    "rounds",
    data="diagram",
    caption="After the manufacturer adds one unit, the first model settles and its twin explodes.",
    alt="Two panels, for Pm and Pr, over six rounds. With weights 0.8 and 0.5 both prices level off below 2. With weights 2 and 1.25 they climb in ever larger steps.",
)

# %% [markdown]
# Each round multiplies the last move by $B$, so after $k$ rounds the newest move is $B^k e$. It dies away if every eigenvalue of $B$ is below 1 in size. The largest of those sizes is the *spectral radius*, which we printed under each matrix, and a model is *stable* if it is below 1. This is the same test as for a stable VAR, with rounds in place of weeks. Prices that we see at rest can hardly have got there by an exploding process, so we keep the stable model.
#
# ## LiNG-D
#
# *LiNG-D* finds causal models with feedback loops by just these steps: run ICA, set the negligible entries of $W$ to zero, list every arrangement of the rows that leaves no zero on the diagonal, and report whether each of these *candidates* is stable.

# %%
candidates = lingd(haggling.data, seed=page.seed)


# %% tags=["hide-input"]
radii = candidates.table["spectral_radius"]
panels = {"The truth": haggling.edges}
for i in radii.index[:2]:
    title = f"{'Stable' if radii[i] < 1 else 'Unstable'}: radius {radii[i]:.2f}"
    panels[title] = candidates.edges_of(i)
fig, axes = plt.subplots(1, len(panels), figsize=(6.6, 2.4))
for ax, (title, edges) in zip(axes, panels.items(), strict=True):
    labels = {
        (e.cause, e.effect): f"{e.coefficient:.2f}".replace("-", "−")
        for e in edges.itertuples()
    }
    draw_graph(list(labels), ax, labels=labels, title=title, size=10.6)
page.figure(
    fig,
    "candidates",
    data="simulation",
    caption="LiNG-D finds the loop, and both models of it. The stable one has nearly the true weights.",
    alt="Three graphs, each with arrows both ways between Pm and Pr and one from Pr to Q. The truth and the stable candidate have weights near 0.8 and 0.5. The unstable one has weights near 2 and 1.25.",
)

# %% [markdown]
# The paper quotes three conditions under which only one candidate is stable.
#
# 1. The true model is stable, and we observe it at rest.
# 2. Its loops are *disjoint*: no variable lies on two of them. Turning such a loop round replaces the product of its weights by the reciprocal, so just one version is below 1.
# 3. No variable feeds back on itself. We must assume this, because data at rest cannot show it: $P_r = 0.5\,P_r + 0.4\,P_m$ settles exactly where $P_r = 0.8\,P_m$ does.
#
# LiNG-D keeps LiNGAM's other assumptions: linear effects, and independent shocks of which at most one is Gaussian. It checks the last two, and gives a `reason` if they fail.
#
# ### Is a loop what is wrong with juice?
#
# A loop makes an acyclic model's shocks look dependent, and juice has dependent shocks. If feedback is the cause, allowing for it should cure them.

# %%
loops = {name: lingd(one.residuals, seed=page.seed) for name, one in juice.items()}
with_loop = sum(len(one.models) > 1 for one in loops.values())
still_dependent = sum(one.reason == "dependent shocks" for one in loops.values())

# %% tags=["hide-input"]
verdicts = pd.DataFrame(
    {
        "LiNG-D finds": [
            "a loop" if len(v.models) > 1 else "no loop" for v in loops.values()
        ],
        "Its checks": [one.reason or "passed" for one in loops.values()],
    }
)
page.table(
    verdicts.value_counts().rename("Series").reset_index(),
    data="juice",
    caption="LiNG-D on the VAR residuals of the sixteen juices. Loop or no loop, the shocks mostly stay dependent.",
)

# %% [markdown]
# It does not. LiNG-D draws a loop in {eval}`with_loop` series, but the shocks are still dependent in {eval}`still_dependent` of the {eval}`len(juice)`. A hidden cause can pass for a loop (exercise 3), so those loops are not findings. What else could make the shocks dependent? One suspect is the promotion calendar, which sets the invoice, the shelf price and the display together, and which [pooling the stores](pooled_stores.ipynb) can remove. Another is the straight line itself: sales may answer a deep cut out of all proportion.
#
# ## Findings
#
# - An arrow's p-value takes the order as given. The bootstrap repeats the search, and its 90% intervals covered the truth in {eval}`f"{covered.mean():.0%}"` of our markets.
# - Where LiNGAM's model holds, a share near 100% marks a reliable arrow. A hidden cause gives high shares to a false one.
# - For juice, the direction between the prices reaches a share of 90% in {eval}`steady` of {eval}`len(juice)` series.
# - Bands that fix the order leave out the doubt about it, which can be the larger part.
# - A feedback loop has several models that fit equally well, and stability picks one. Allowing loops does not make the juice shocks independent.
#
# That ends Part I. [Part II](survey_factors.ipynb) turns to the second paper. To stay with prices, go on to Part III, which tries the methods [against known truth](known_truth.ipynb), takes the question to [the whole chain](price_leadership.ipynb), asks [what accounting records can fake](accounts.ipynb), and [pools the stores](pooled_stores.ipynb).
#
# ## Exercises
#
# **Exercise 1.** Bootstrap `rc.var_pc` on the simulated market. What share do you expect for Pm → Pr? Would ten times the weeks raise it?

# %% [markdown] tags=["solution"]
# Close to zero. A share counts directed arrows, and a chain has no collider to direct them. The column `undecided` shows that the edge itself is there in nearly every draw. More weeks make PC surer of the same equivalence class. The bootstrap measures sampling error, and this is not sampling error.

# %% tags=["solution"]
pc_spread = rc.var_pc(market).bootstrap(draws, seed=page.seed)
pc_spread.edges[["cause", "effect", "share", "undecided"]]

# %% [markdown]
# **Exercise 2.** A colleague resamples each column of residuals separately, "because the shocks are independent". What will the shares be? What should have been resampled in that way?

# %% [markdown] tags=["solution"]
# The *shocks* $e$ are independent, but the residuals $u$ are not. Their dependence is $B_0$, and shuffling the columns apart destroys it, so an edge appears only when the pruning test errs, about one time in twenty, and each direction takes about half of those. One could resample the columns of $e$ separately and rebuild $u$ from them. But then every draw obeys the fitted graph by construction, whether or not the data did, and the shares flatter it.

# %% tags=["solution"]
kept = []
for _ in range(100):
    apart = fit.residuals.apply(lambda column: rng.choice(column, len(column)))
    kept.append(rc.lingam(apart, method="direct").instantaneous.loc["Pr", "Pm"] != 0)
print(f"Share of Pm → Pr: {np.mean(kept):.0%}")

# %% [markdown]
# **Exercise 3.** Give LiNG-D the two prices from the world of the hidden deal, with 5,000 weeks. There is no arrow between them. What does it find, and what warns you?

# %% [markdown] tags=["solution"]
# Three sources cannot be unmixed from two columns. ICA returns the least dependent pair that it can, and each is a blend of both prices. A $W$ with no zeros reads as a loop. The warning is the `reason`: the shocks are still dependent. In a short series that test can miss, and the loop would then look real.

# %% tags=["solution"]
dealt = simulate_linear(deal, 5000, seed=page.seed).data[["Pm", "Pr"]]
mistaken = lingd(dealt, seed=page.seed)
mistaken

# %% [markdown]
# **Exercise 4 (open-ended).** Our bootstrap treats the residuals of different weeks as interchangeable. Look at the residuals of a juice. Are they? Design a bootstrap that would respect what you see, and say how you would test it.

# %% [markdown] tags=["solution"]
# A good answer looks at the *sizes* of the residuals as well as their signs: promotions may come in seasons or at regular intervals, and a large residual may foretell another. The table below shows that for the first juice's retail price it does, so its weeks are not interchangeable. Resampling blocks of consecutive weeks keeps such patterns, at the price of a block length to choose. Flipping signs at random, a common remedy for changing variance, would be a disaster here, since it erases the skewness from which LiNGAM reads direction. Test the design as we did above: simulate a market with the pattern, and count how often the intervals cover.

# %% tags=["solution"]
sizes = next(iter(juice.values())).residuals.abs()
sizes = sizes.reindex(first.index)  # put the missing weeks back
pd.DataFrame({lag: sizes.corrwith(sizes.shift(lag)) for lag in range(1, 7)}).rename_axis(
    columns="autocorrelation of sizes at lag"
).round(2)

# %% [markdown]
# ## Reading
#
# - Lai and Bessler (2015), section V.
# - Hyvärinen, Zhang, Shimizu and Hoyer (2010), "Estimation of a structural vector autoregression model using non-Gaussianity", for bootstrapping in place of normality tests; and Lacerda, Spirtes, Ramsey and Hoyer (2008), "Discovering cyclic causal models by independent components analysis", for LiNG-D and its three conditions.
