# %% [markdown]
# # Structural VARs
#
# "You keep treating my weeks as if you had drawn them from a hat," says the store manager. "A deal runs for a month. I pass on part of a price rise now and the rest next week. And after a promotion nobody buys, because their fridges are full. Doesn't the order of the weeks matter?"
#
# It does. PC and LiNGAM take each row for a fresh experiment, and last week is a cause of nearly everything in this one. Lai and Bessler's remedy has two steps: take out what the past predicts, then search the residuals that are left. The first step is a *vector autoregression*, or VAR, which is a regression of each of this week's variables on all the variables of earlier weeks. This chapter shows why the remedy works, what can go wrong on the way, and what changes if prices never settle down.
#
# > **Aims.** After this chapter you can move between the structural and reduced forms of a VAR, run a Granger test, choose the lags, treat missing weeks properly, aim three standard tests at the right series, and say what a unit root does and does not spoil.
# >
# > **Prerequisites.** Multiple regression, matrix inverses, and [LiNGAM](lingam.ipynb).
# >
# > **Time.** About two and a half hours. **Follows** Lai and Bessler (2015), section III.D and equations 10 to 13, with the tests behind Tables 3 to 5.

# %%
from itertools import product

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

import retailcausal as rc
from retailcausal.data import draw_shocks, juice_series, simulate_svar
from retailcausal.discovery import (
    Knowledge,
    adf,
    assumptions_held,
    check_assumptions,
    fit_var,
    jarque_bera,
    kolmogorov_smirnov,
)
from retailcausal.graphs import relation
from retailcausal.plots import style
from retailcausal.plots.graphs import draw_graph
from retailcausal.plots.responses import draw_responses
from retailcausal.publishing.page import Page
from retailcausal.studies.lai_bessler.figures import dynamics as plots

page = Page()
rng = np.random.default_rng(page.seed)
runs = page.pick(seminar=60, paper=180)

# %% [markdown]
# ## A market with a memory
#
# We build the manager's market. Within a week, the manufacturer's price Pm moves the retail price Pr, which moves the quantity sold Q. Between weeks, each price carries part of its last value forward, the store passes on some more of last week's Pm, and a low price takes sales from the week after. The shocks are skewed, as LiNGAM needs. The series has the paper's 253 weeks.

# %%
now = {("Pm", "Pr"): 0.5, ("Pr", "Q"): -1.0}
last = {("Pm", "Pm"): 0.8, ("Pm", "Pr"): 0.3, ("Pr", "Pr"): 0.4, ("Pr", "Q"): 0.5}
truth = simulate_svar(now, [last], rows=253, seed=rng)
market, names = truth.data, truth.variables

# %% tags=["hide-input"]
# A space after its name tells last week's copy of a variable apart.
arrows = now | {(f"{cause} ", effect): weight for (cause, effect), weight in last.items()}
places = {f"{name} ": (0, -i) for i, name in enumerate(names)}
places |= {name: (2.2, -i) for i, name in enumerate(names)}
labels = {pair: f"{weight:g}".replace("-", "−") for pair, weight in arrows.items()}
fig, (graph, series) = plt.subplots(2, figsize=(4.6, 5), height_ratios=[2, 1])
draw_graph(list(arrows), graph, positions=places, labels=labels, size=11)
for x, title in ((0, "Last week"), (2.2, "This week")):
    graph.text(x, 0.35, title, ha="center")
for name in ("Pm", "Pr"):
    series.plot(market[name], color=style.colour(name), lw=1, label=name)
series.set(xlabel="Week", ylabel="Price (model units)")
fig.legend(loc="outside lower center", ncols=2)
page.figure(
    fig,
    "two-weeks",
    data="simulation",
    caption="Last week's Pm is a cause of both of this week's prices. The prices move in slow swings, so neighbouring weeks are far from independent.",
    alt="Above, a graph with Pm, Pr and Q for last week and this week. Four arrows cross from last week, and two run within this week from Pm to Pr to Q. Below, the two simulated prices, swinging together.",
)

# %% [markdown]
# Why not hand the three columns straight to LiNGAM? Look at the graph with the left half covered, and you can see the trouble: last week's prices have become *hidden common causes*. We try it on many such markets, beside the two-step method, `rc.var_lingam`.

# %%
markets = [simulate_svar(now, [last], 253, seed=rng).data for _ in range(runs)]
fits = {
    "LiNGAM on the raw weeks": [rc.lingam(data) for data in markets],
    "VAR, then LiNGAM": [rc.var_lingam(data) for data in markets],
}


def weights(fits, cause, effect):
    """One column for each analysis, of its estimates of one same-week weight."""
    return pd.DataFrame(
        {k: [one.instantaneous.loc[effect, cause] for one in v] for k, v in fits.items()}
    )


passed_on, demand = weights(fits, "Pm", "Pr"), weights(fits, "Pr", "Q")
found_raw, found_var = (
    sum(relation(one.edges, "Pm", "Pr") == "Pm → Pr" for one in group)
    for group in fits.values()
)

# %% tags=["hide-input"]
page.figure(
    plots.histograms(
        {"Estimated weight of Pm → Pr": passed_on, "Estimated weight of Pr → Q": demand},
        truths=list(now.values()),
    ),
    "raw-weeks",
    data="simulation",
    caption="On the raw weeks, LiNGAM overstates pass-through and understates the shoppers' response. A weight of 0 means that it dropped or reversed the arrow.",
    alt="Two pairs of histograms. With the VAR, estimates cluster on the true weights of 0.5 and minus 1. Without it they cluster near 1 and minus 0.6, with some at zero.",
)

# %% [markdown]
# Without the VAR, the median estimate of pass-through, the weight of Pm → Pr, is {eval}`f"{passed_on.median().iloc[0]:.2f}"` where the truth is 0.5, because weeks of slow adjustment are credited to a single week. The arrow Pm → Pr is decided in {eval}`found_raw` of the {eval}`runs` markets. With the VAR it is decided in {eval}`found_var`.
#
# ## Structural and reduced forms of a VAR
#
# Stack a week's variables in a vector $x_t$. The picture is then the paper's equation 10, a *structural vector autoregression* (SVAR). It looks back $p$ weeks, or *lags*, and in our market $p = 1$:
#
# $$\begin{aligned}x_t = {} & B_0 x_t + B_1 x_{t-1} + \dots \\ & + B_p x_{t-p} + e_t.\end{aligned} \tag{10}$$
#
# $B_0$ holds the arrows within a week and $B_i$ those from $i$ weeks before. As before, rows are effects and columns are causes. The *structural shocks* $e_t$ are independent of one another and of the past.
#
# We cannot fit this by regression, since $x_t$ stands on both sides and we do not know which of its parts to put on the right. So solve for $x_t$: move $B_0 x_t$ to the left, and multiply through by $(I - B_0)^{-1}$. That gives equation 11, the *reduced form*, or plain VAR:
#
# $$\begin{aligned}x_t &= \textstyle\sum_{i=1}^p M_i\, x_{t-i} + u_t, \\ M_i &= (I - B_0)^{-1} B_i.\end{aligned} \tag{11}$$
#
# Now only the past is on the right, and least squares works, one equation at a time. Its *residuals* $u_t$ are the week's forecast errors, also called *innovations*. They are not the shocks: a shock to Pm shows in the residual of Pm, and also in those of Pr and Q, which respond within the week. Each residual is a blend of shocks,
#
# $$u_t = (I - B_0)^{-1} e_t, \tag{12}$$
#
# which we can rearrange as
#
# $$u_t = B_0 u_t + e_t. \tag{13}$$
#
# The last equation is the point of the exercise. No earlier week appears in it, and its $B_0$ is the one that we started with. It is just the model that PC and LiNGAM were built for.
#
# ### VAR-LiNGAM by hand
#
# Four steps: regress this week on last week, keep the residuals, find $B_0$ in them, and recover $B_1 = (I - B_0) M_1$. The printed equations have no constant. Prices do not hover round zero, so we always include one.

# %%
past = market.shift().assign(constant=1.0)[1:]
coefficients = np.linalg.lstsq(past, market[1:])[0]
m1 = coefficients[:3].T  # equation 11
u = market[1:] - past.to_numpy() @ coefficients  # equation 12
b0 = rc.lingam(u).instantaneous.to_numpy()  # equation 13
b1 = (np.eye(3) - b0) @ m1

# %% tags=["hide-input"]
blocks = {"Reduced form, M₁": m1, "Structural, B₁": b1, "True B₁": truth.lagged[0]}
page.table(
    pd.concat({k: pd.DataFrame(v, names, names) for k, v in blocks.items()}, axis=1).map(
        lambda value: f"{value:z.2f}".replace("-", "−")
    ),
    data="simulation",
    caption="The effects of last week (columns) on this week (rows). The reduced form has a large weight from Pm to Q, where the market has no arrow.",
)

# %% [markdown]
# The weight of {eval}`f"{m1[2, 0]:.2f}".replace("-", "−")` is real enough for a forecaster: last week's invoice does predict this week's sales. But the effect runs through this week's shelf price, and in the same place in $B_1$ only noise is left. The reduced form says what comes first. The structural form says what acts on what.
#
# The package takes the same steps in one call.

# %%
fit = rc.var_lingam(market)
fit

# %% [markdown]
# `fit.residuals` is $u$, `fit.shocks` is $e$, and `fit.lagged` holds $B_1, \dots, B_p$. `rc.var_pc` runs PC on the residuals in the same way.
#
# ### Standard errors of lagged effects
#
# Is that entry of $B_1$ really only noise? Once the order is known, each row of equation 10 is an ordinary regression: a variable on its causes in the same week and on the past. Its standard errors are *robust*, which means that they allow some weeks to be wilder than others. `fit.coefficients` lists them, with those of any controls. Here is the equation for sales.

# %%
fit.coefficients.query("effect == 'Q'").round(3)

# %% [markdown]
# Last week's shelf price has a clear effect on this week's sales, as we planted. The weights of last week's Pm and Q are small beside it, and truly zero. Like the errors in the edge table, these take the graph as given. [The bootstrap](bootstrap.ipynb) does not.
#
# ### Granger causality
#
# An older way to ask who moves first needs no graph. One variable *Granger-causes* another if its past helps to predict the other, given the past of all the rest. That is a statement about the reduced form: the entries of $M_1, \dots, M_p$ that lead from the one to the other are not all zero. `fit.granger()` tests this for each ordered pair, with an F test and the same robust errors. We run it on every market, and count how often it rejects at 0.05.

# %%
granger = pd.concat([one.granger() for one in fits["VAR, then LiNGAM"]])
granger["rejects"] = granger["pvalue"] < 0.05
predicts = granger.pivot_table("rejects", "cause", "effect")

# %% tags=["hide-input"]
page.table(
    predicts.map("{:.0%}".format, na_action="ignore")
    .fillna("")
    .add_prefix("predicts ")
    .rename_axis(index="The past of", columns=None),
    data="simulation",
    caption="The share of markets in which the Granger test rejects. Pm's past predicts both Pr and Q, though it has no arrow to Q.",
)

# %% [markdown]
# The test finds that the manufacturer moves first, and seldom says the reverse. But read its name with care. Pm Granger-causes Q, which it reaches only through the shelf price. And Pr, which does cause Q, is found to predict it in just {eval}`f"{predicts.loc['Pr', 'Q']:.0%}"` of markets. A high price last week means a high price this week, which costs sales, and also empty fridges, which add to them. In the reduced form the two nearly cancel. The test is about prediction across weeks, and is blind to what happens within one.
#
# ## Impulse responses and the Cholesky order
#
# Why not just assume an order? All that the VAR knows about $B_0$ is in its residuals, and their covariances are not enough. With three variables the covariance matrix has six distinct entries. But the model has nine unknowns: six possible arrows, and the variances of three shocks. The usual way out is to *assume* a causal order, which sets three arrows to zero. This is known as a *Cholesky* ordering. Every order fits the covariances perfectly, so the fit cannot tell us that we chose badly.
#
# To see what is at stake, give Pm a shock of one unit and follow it. Its effect on the three variables in the same week is Pm's column of $(I - B_0)^{-1}$, and each further week multiplies that by $M_1$. The resulting path is the *impulse response*. We compute it under the true order and under its reverse.


# %%
def response(m, b, weeks):
    """The path of each variable after a unit shock to the first."""
    impact = np.linalg.inv(np.eye(len(b)) - b)[:, 0]
    path = [np.linalg.matrix_power(m, h) @ impact for h in range(weeks + 1)]
    return pd.DataFrame(path, columns=b.columns)


assumed = {}
for order in (["Pm", "Pr", "Q"], ["Q", "Pr", "Pm"]):
    one = rc.var_lingam(market, knowledge=Knowledge(tiers=order), prune="none")
    assumed[f"assuming {', '.join(order)}"] = response(m1, one.instantaneous, 12)

# %% tags=["hide-input"]
true_m = np.linalg.solve(np.eye(3) - truth.instantaneous, truth.lagged[0])
lines = {**assumed, "the truth": response(true_m, truth.instantaneous, 12)}
page.figure(
    plots.paths(
        {name: {k: v[name] for k, v in lines.items()} for name in ("Pr", "Q")},
        "Weeks after the shock",
        "Response (model units)",
    ),
    "assumed-order",
    data="simulation",
    caption="One VAR, two stories about a unit shock to Pm. With the wrong order, the shelf price and sales seem to wait a week before they react.",
    alt="Two panels of responses over twelve weeks, for Pr and Q. The right order follows the dashed truth. The reversed order starts at zero for Pr and Q, and catches up later.",
)

# %% [markdown]
# An analyst who puts Pm last *finds* that the shelf price does not react within the week, having assumed it. When the question is who leads, the order is the answer, and it must come from the data. That is what the graph search adds to a VAR.
#
# `fit.impulse_responses()` gives every response under the order that LiNGAM found, and `draw_responses` draws them. Here is a unit shock to the shelf price.

# %%
responses = fit.impulse_responses(horizon=8, unit=True)
page.figure(
    draw_responses(responses, shocks="Pr", variables=["Pr", "Q"]),
    "responses",
    data="simulation",
    caption="A unit shock to the shelf price costs about a unit of sales at once. A week later part of the rise remains, but the shoppers who held off come back and make up for it.",
    alt="Two panels over eight weeks. Pr starts at 1 and decays to zero. Q starts near minus 1, is back at or a little above zero after one week, and then stays near zero.",
)

# %% [markdown]
# ## Choosing the lags with an information criterion
#
# Too few lags leave some of the past in the residuals, as a hidden cause. Too many waste data: with three variables, each lag costs nine coefficients. An *information criterion* strikes the balance, by adding a charge for each coefficient to a measure of misfit. Let a VAR with $p$ lags have $k$ coefficients, and let $\hat\Sigma_p$ be the covariance matrix of its residuals over $n$ weeks. Its determinant measures how much is left unexplained. Schwarz's information criterion is
#
# $$\text{SIC}(p) = \log\det\hat\Sigma_p + \frac{k \log n}{n}.$$
#
# The paper takes the $p$ with the lowest SIC, which is also called BIC. Akaike's AIC charges 2 in place of $\log n$, and Hannan and Quinn's HQ charges $2\log\log n$. Two details are easy to miss. Each lag costs a week at the start of the series, so every choice of $p$ must be scored on the *same* weeks, those that the longest can use. And zero lags must be on the list: it wins for three of the paper's sixteen series, which is why those are used raw.

# %%
juices = product([21, 45, 78, 101], range(1, 12))  # the paper's stores, every brand
panel = [juice_series(store, brand) for store, brand in juices]
chosen = {
    name.upper(): [rc.var_lingam(data, criterion=name) for data in panel]
    for name in ("sic", "aic")
}

# %% tags=["hide-input"]
fig, axes = plt.subplots(2, figsize=(4.6, 4.6), sharex=True)
shown = {
    "Our market, which has one lag": fit,
    "Tropicana Premium 64 oz, store 21": chosen["SIC"][0],
}
for ax, (title, one) in zip(axes, shown.items(), strict=True):
    excess = one.var.criteria - one.var.criteria.min()
    for name, shade, ring in zip(excess, plots.ANALYSES, (16, 12, 8), strict=True):
        ax.plot(excess[name], "o-", ms=3, color=shade, label=name.upper())
        ax.plot(excess[name].idxmin(), 0, "o", ms=ring, mfc="none", mec=shade, mew=1.5)
    ax.set(title=title, ylabel="Excess over the lowest", ymargin=0.12)
ax.set(xlabel="Lags (weeks)", xticks=range(9))
page.figure(
    plots.legend_below(fig, 3),
    "lag-criteria",
    data=["simulation", "juice"],
    caption="The first lag buys a great deal. After that SIC rises steeply, and AIC so gently that for this juice it takes a second lag. Rings mark each criterion's choice.",
    alt="Two panels of three criteria against lags from 0 to 8. All fall sharply from zero lags to one. SIC then climbs fastest and AIC slowest.",
)

# %% [markdown]
# ### Autocorrelation and the portmanteau test
#
# A criterion picks the best of a list. It does not say that the winner is good enough. For that, ask whether the residuals can still be predicted from their own past. The *portmanteau test* correlates them with the residuals of one week before, two weeks before, and so on for about a quarter of a year, and adds up the squares. A small p-value says that such *autocorrelation*, or memory, is left. The test is one row of the package's table of assumptions, shown here for the same juice.

# %%
check_assumptions(chosen["SIC"][0]).round(3)

# %% [markdown]
# This juice passes: in the portmanteau row, `holds` is true, so one lag leaves no memory that the test can detect. It fares worse in the rows above, which test LiNGAM's assumptions about the shocks, with the test of independence from [that chapter](lingam.ipynb#the-test-of-independent-shocks) and a test of normality that we meet below. The last row asks whether shocks die away, and we [come to it](#if-prices-wander) too. `assumptions_held` boils the table down to one verdict an assumption, which suits many series.

# %%
held = pd.DataFrame([assumptions_held(one) for one in chosen["SIC"]])
one_lag = sum(one.lags == 1 for one in chosen["SIC"])
memory_left = sum(~held["no autocorrelation"])
rivals = list(zip(chosen["SIC"], chosen["AIC"], strict=True))
aic_longer = sum(aic.lags > sic.lags for sic, aic in rivals)
reordered = sum(aic.order != sic.order for sic, aic in rivals)

# %% [markdown]
# Over the {eval}`len(panel)` juice series of the paper's four stores, SIC chooses one lag for {eval}`one_lag`, and leaves detectable memory in {eval}`memory_left`. AIC takes more lags for {eval}`aic_longer`, and that changes LiNGAM's order for {eval}`reordered`. SIC is a reasonable default in a short series, but an arrow worth reporting should still be there when we add a lag.
#
# ## Missing weeks and gaps
#
# Scanner files have holes: a week without sales has no price, and some weeks were never recorded. The easy repair is to drop the empty rows and carry on. See what that does to week 5.

# %%
price = pd.Series([2.99, 2.99, 1.99, None, 2.79, 2.99], index=range(1, 7))
pd.DataFrame(
    {
        "price": price,
        "last week, gap closed": price.dropna().shift(),
        "last week, gap kept": price.shift(),
    }
).rename_axis("week").T

# %% [markdown]
# With the gap closed, week 3 poses as the week before week 5. Whatever happened in week 4 stays in the residuals, as a hidden cause again. The right course is to give up week 5 as a thing to explain, and to use it only as the past of week 6. We knock a quarter of the weeks out of each market and try both.

# %%
holed = [data.sample(frac=0.75, random_state=rng).sort_index() for data in markets]
holed = [data.reset_index(names="week") for data in holed]
repairs = {
    "gaps closed": [rc.var_lingam(data[names], lags=1) for data in holed],
    "gaps kept": [rc.var_lingam(data, time="week", lags=1) for data in holed],
}

# %% tags=["hide-input"]
gapped = weights(repairs, "Pm", "Pr")
page.table(
    pd.DataFrame(
        {
            "Weeks used": [int(np.median([f.nobs for f in v])) for v in repairs.values()],
            "Pm → Pr (truth 0.5)": gapped.median(),
            "Pr → Q (truth −1)": weights(repairs, "Pr", "Q").median(),
        }
    ),
    data="simulation",
    caption="Medians over the markets. Closing the gaps uses more weeks, and overstates pass-through.",
)

# %% [markdown]
# The package never lets a lag reach across a gap that it can see. It sees one in a row of missing values, in an index of dates or week numbers, or in the column that `time=` names. If you drop the rows *and* the dates, as we did for the first line of the table, the package has no way to know that a week is missing. A calendar's own rhythm is no gap: for a shop that shuts on Sundays, Monday follows Saturday. The paper does not say how it treated the missing weeks of store 45.
#
# ## Three tests, and where to aim them
#
# The two-step method asks two things of the data. The series should be *stationary*, with a level to return to. And the shocks should not be Gaussian. The paper checks these with three tests.
#
# ### Unit roots and the augmented Dickey-Fuller test
#
# The augmented Dickey-Fuller test (ADF) is the paper's Table 3. Does a high price tend to fall? Take one variable at a time. Regress its weekly change, $\Delta x_t = x_t - x_{t-1}$, on a constant $c$ and on last week's level. Some past changes are added to soak up short memory, which is what "augmented" means, and $v_t$ is the error:
#
# $$\begin{aligned}\Delta x_t = {} & c + \gamma\, x_{t-1} \\ & + \textstyle\sum_i \delta_i\, \Delta x_{t-i} + v_t.\end{aligned}$$
#
# If $\gamma = 0$ nothing pulls the series back. It has a *unit root*, and wanders like a *random walk*, in which each value is the last one plus a fresh shock. The ADF statistic is the t ratio of $\gamma$, and a value far below zero rejects the unit root. The p-values printed in Table 3 match those of the form without $c$, which asks whether the series returns to *zero*.
#
# ### Tests of normality: Kolmogorov-Smirnov and Jarque-Bera
#
# **Kolmogorov-Smirnov (KS, Table 4)** measures the largest gap between the data's distribution function, the share of values below each point, and a Gaussian one. The paper compares with the *standard* normal, N(0, 1), which has mean 0 and variance 1 (footnote 19). Lilliefors' form of the test compares with a Gaussian of the data's own mean and variance, and corrects the p-value for having estimated them.
#
# **Jarque-Bera (JB, Table 5)** compares the skewness $S$ and kurtosis $K$ with the Gaussian's 0 and 3, through $\tfrac n6 \left(S^2 + (K-3)^2/4\right)$. In a long series this is a chi-square with two degrees of freedom. In a short one it is not, so we take the p-value from simulated Gaussian samples of the same length. The paper's p-values are of this small-sample kind too.
#
# ### What each test can detect
#
# The way to learn what a test means is to feed it cases whose answer you know. Here are four kinds of series, in dollars, with many copies of each.


# %%
def noise(family, sd):
    copies = [draw_shocks(family, 253, rng) for _ in range(runs)]
    return sd * np.column_stack(copies)


walks = 3.5 + noise("gaussian", 0.05).cumsum(axis=0)
threes = np.array_split(walks, runs // 3, axis=1)
innovations = [fit_var(three, lags=1).residuals for three in threes]
cases = {
    "Steady Gaussian price": 3.5 + noise("gaussian", 0.5),
    "Steady price with promotions": 3.5 + noise("promotion", 0.5),
    "Gaussian random walk": walks,
    "VAR residuals of that walk": np.hstack(innovations),
}
tests = {
    ("ADF", "no constant"): lambda x: adf(x, constant=False),
    ("ADF", "constant"): adf,
    ("KS", "N(0, 1)"): lambda x: kolmogorov_smirnov(x, standardise=False),
    ("KS", "Lilliefors"): kolmogorov_smirnov,
    ("JB", ""): jarque_bera,
}
rejected = pd.DataFrame(
    {
        name: {case: (test(x)["pvalue"] < 0.05).mean() for case, x in cases.items()}
        for name, test in tests.items()
    }
)

# %% tags=["hide-input"]
page.table(
    rejected.map("{:.0%}".format),
    data="simulation",
    caption="How often each test rejects at 0.05. Of each pair of forms, the first is the paper's. ADF should reject for the steady prices and not for the walk. KS and JB should reject for the promotions alone.",
)

# %% [markdown]
# There are four lessons in this table.
#
# 1. **ADF needs its constant.** Without it, a price that sits steadily at three and a half dollars passes for a random walk. The paper meets this in its three raw retail prices, and rightly retests them with a constant.
# 2. **ADF on residuals says nothing about the series.** The last row rejects a unit root although the data had one. The VAR has already removed it.
# 3. **KS against N(0, 1) rejects everything.** All that it has found is that a price in dollars does not have mean 0 and variance 1. Lilliefors' form and JB ask the intended question.
# 4. **Tests of normality need independent rows.** They reject a perfectly Gaussian walk far too often, and behave again on its residuals.
#
# So aim ADF at the *series*, with a constant, and aim Lilliefors or JB at the *residuals* or the shocks. [The study](study.ipynb) runs every form on juice.
#
# ## If prices wander
#
# Suppose that Pm is a random walk, and that the store works its margin back towards a target. Half of a change in Pm is passed on at once, and 30% of what is left each week.

# %%
wander = {("Pm", "Pm"): 1.0, ("Pm", "Pr"): -0.2, ("Pr", "Pr"): 0.7}
worlds = [simulate_svar({("Pm", "Pr"): 0.5}, [wander], seed=rng) for _ in range(runs)]

# %% [markdown]
# ### Is the VAR stable? A check for a unit root
#
# A VAR is *stable* if shocks die away. In the long run a response is multiplied each week by the largest eigenvalue of $M_1$, called its largest *root*, so that root must be below 1 in size. Here the true root is exactly 1. But least squares nearly always puts it a little lower, so looking at the estimate settles nothing. We need a test.
#
# Write the VAR in changes, $\Delta x_t = c + \Pi x_{t-1} + u_t$ with $\Pi = M_1 - I$. It has a unit root when some blend of the variables is not pulled back at all, which makes $\Pi$ singular. The package finds the blend that is pulled back most weakly, and takes its Dickey-Fuller statistic. This is the last step of *Johansen's test*. The VAR counts as stable only if the unit root is rejected. We compare the two verdicts in the wandering markets and in our earlier ones.

# %%
groups = {
    "Wandering (true root 1)": [rc.var_lingam(world.data) for world in worlds],
    "With a memory (true root 0.8)": fits["VAR, then LiNGAM"],
}
stable = pd.DataFrame(
    {
        "Estimated root below 1": np.mean([one.var.spectral_radius < 1 for one in group]),
        "Unit root rejected": np.mean(
            [assumptions_held(one)["stable VAR"] for one in group]
        ),
    }
    for group in groups.values()
).set_axis(list(groups))

# %% tags=["hide-input"]
page.table(
    stable.map("{:.0%}".format),
    data="simulation",
    caption="The share of markets that each rule would call stable. Only the test tells the two kinds apart.",
)

# %% [markdown]
# You need not ask for this check. A result whose assumptions fail says so above its edge table. A failure means that a unit root has not been ruled out, which in a short series can happen to a stable one too. The check fails for {eval}`sum(~held["stable VAR"])` of our {eval}`len(panel)` juice series.
#
# ### Cointegration and error correction
#
# The paper mentions the *error correction* form of a VAR and passes on. What would it change? In our wandering market both prices drift, but the gap between them does not. Such series are *cointegrated*. Last week's prices then matter only through that gap, and the VAR in changes becomes
#
# $$\Delta x_t = c + \alpha\,(P_r - P_m)_{t-1} + u_t,$$
#
# where $\alpha$ has an entry for each price, which says how far that price moves to close the gap. **The residual $u_t$ is the same as before.** So there are three things that we might fit: the VAR in *levels*, the prices themselves, as the paper does; a VAR in weekly changes, the usual reflex on seeing a unit root; and error correction, which explains the changes by last week's margin. We try all three on the wandering markets, in which Pm → Pr.


# %%
def three_ways(prices, lags):
    """Fits to Pm and Pr. A VAR with p lags has p - 1 in its corrected form."""
    changes, margin = prices.diff(), (prices["Pr"] - prices["Pm"]).shift()
    return {
        "levels": rc.var_lingam(prices, lags=lags),
        "changes": rc.var_lingam(changes, lags=1),
        "error correction": rc.var_lingam(
            changes.assign(margin=margin), lags=lags - 1, exog="margin"
        ),
    }


trials = pd.DataFrame([three_ways(world.data, lags=1) for world in worlds])
ordered = trials.map(lambda one: one.order == ["Pm", "Pr"]).sum()


def retail_path(way, one, weeks=52):
    """The response of the level of Pr to a unit shock to Pm."""
    if way == "error correction":  # x = x(-1) + α (Pr - Pm)(-1)
        m = np.eye(2) + one.var.exog_effects.to_numpy() * [-1, 1]
    else:
        m = one.var.matrices[0]
    path = response(m, one.instantaneous, weeks)["Pr"]
    return path.cumsum() if way == "changes" else path


long_run = {
    way: pd.concat([retail_path(way, one) for one in trials[way]], axis=1).median(axis=1)
    for way in trials
}
long_run["the truth"] = 1 - 0.5 * 0.7 ** pd.Series(range(53))

# %% tags=["hide-input"]
page.figure(
    plots.paths(
        {"": long_run}, "Weeks after a lasting rise of one unit in Pm", "Pr (model units)"
    ),
    "long-run",
    data="simulation",
    caption="All three fits agree about the first week. Only error correction gets the long run: levels let the rise fade, and changes lose the slow part of pass-through. Lines are medians over the markets.",
    alt="Responses of Pr over 52 weeks. All start at 0.5. The truth rises to 1 and stays, with error correction close to it. The levels fit rises and then decays. The changes fit stays flat near 0.6.",
)

# %% [markdown]
# LiNGAM found the true order in {eval}`ordered["levels"]` of {eval}`runs` markets after the fit in levels, in {eval}`ordered["changes"]` after the fit in changes, and in {eval}`ordered["error correction"]` after error correction. For the paper's question, then, a unit root does little harm. A VAR in levels contains the error correction model as a special case, and recovers nearly the same residuals. What suffers is the long run. Error correction is told that the prices wander together. The levels fit must learn that, but least squares puts the largest root a little below 1. The response is multiplied by that root every week, so over a year much of it fades. With a unit root, the Granger test can also lose its usual distribution.
#
# We told error correction which gap is steady. To estimate that relation, and how many there are, use statsmodels. Its residuals can go to `rc.lingam` as before. It knows nothing of missing weeks, so give it a series without any.
#
# ```python
# from statsmodels.tsa.vector_ar.vecm import VECM, select_coint_rank
#
# prices = worlds[0].data
# print(select_coint_rank(prices, det_order=0, k_ar_diff=1).summary())  # Johansen's test
# model = VECM(prices, k_ar_diff=1, coint_rank=1, deterministic="ci").fit()
# print(model.beta, model.alpha)  # the steady relation, and who adjusts to it
# rc.lingam(pd.DataFrame(model.resid, columns=prices.columns))
# ```
#
# ### Who closes the gap?
#
# Error correction also offers a second meaning of "leader": the price that goes its own way while the other adjusts. That needs no assumption about the shape of the shocks. We fit the two prices of each juice, with the margin in dollars as the gap, and look at the two entries of $\alpha$. One lag sometimes left memory behind, so we take two.

# %%
real = pd.DataFrame([three_ways(data[["Pm", "Pr"]], lags=2) for data in panel])
alpha = pd.DataFrame([one.var.exog_effects["margin"] for one in real["error correction"]])
retail_adjusts = sum(-alpha["Pr"] > alpha["Pm"].abs())
first = real.map(lambda one: one.order[0])
agrees = first.eq(first["levels"], axis=0).sum()

# %% tags=["hide-input"]
fig, ax = plt.subplots(figsize=(4.6, 2.2))
for row, name in enumerate(alpha):
    heights = row + np.linspace(-0.22, 0.22, len(alpha))
    ax.scatter(alpha[name], heights, s=20, alpha=0.75, color=style.colour(name), lw=0)
ax.axvline(0, color=style.GREY, lw=0.8)
ax.set(yticks=[0, 1], yticklabels=list(alpha), ylim=(1.5, -0.5))
ax.set_xlabel("Change in price this week for each\ndollar of extra margin last week ($)")
page.figure(
    fig,
    "who-adjusts",
    data="juice",
    caption="After a week of unusually high margin, the retail price falls. The manufacturer's price moves much less. Each dot is one juice in one store.",
    alt="Two rows of dots. Those for Pm lie close to zero on both sides. Those for Pr all lie below zero, spread as far as minus one.",
)

# %% [markdown]
# The retail price does more of the adjusting in {eval}`retail_adjusts` of the {eval}`len(panel)` series, at a median of {eval}`f"{-100 * alpha['Pr'].median():.0f}"` cents a week for each dollar of extra margin. In this slow sense the retailer follows. Do not read channel power into that yet. A promotion that ends on schedule also "closes the gap", and Pm is a moving average of what the stock cost, which [is slow to move](accounts.ipynb). We have also left the margins as recorded, [lost minus signs](study.ipynb#restoring-the-signs) and all.
#
# The choice of fit matters more here than it did in our simulation. LiNGAM puts the same price first under levels and error correction in {eval}`agrees["error correction"]` series, and under levels and changes in {eval}`agrees["changes"]`.
#
# ## Findings
#
# - In weekly data the past is a hidden common cause. A VAR removes it, and its residuals obey the same $B_0$ as the series.
# - The reduced form predicts, and the structural form explains. A Granger test speaks of the first. An assumed order turns one into the other, but for our question it assumes the answer.
# - On juice, SIC chooses one lag in {eval}`one_lag` of {eval}`len(panel)` series, and leaves memory in the residuals of {eval}`memory_left`.
# - Closing up missing weeks biases the same-week weights. Keep the dates.
# - ADF on residuals and KS against the standard normal can hardly fail to reject. Jarque-Bera is the informative one of the paper's three tests.
# - An estimated root below 1 does not show that a VAR is stable. That takes a test.
# - In our simulation a unit root left the same-week arrow alone and spoiled the long-run response.
#
# We now have every part of the paper's method, and can run [the study](study.ipynb).
#
# ## Exercises
#
# **Exercise 1.** In another market the retailer leads within the week, Pr → Pm with weight 0.6, but also follows last week's Pm with weight 0.5. There are no other arrows. Work out $M_1$. Which price Granger-causes which? What does `rc.var_lingam` say?

# %% [markdown] tags=["solution"]
# Last week's Pm enters Pr with weight 0.5, and so enters Pm with weight $0.6 \times 0.5 = 0.3$. Last week's Pr enters nothing. A Granger test therefore says that the manufacturer leads, while the same-week arrow says that the retailer does. Both are true, at different speeds. The paper's graphs speak of the same week only.

# %% tags=["solution"]
mixed = simulate_svar({("Pr", "Pm"): 0.6}, [{("Pm", "Pr"): 0.5}], 2000, seed=page.seed)
both = rc.var_lingam(mixed.data)
print("Within the week:", relation(both.edges, "Pm", "Pr"))
print(both.granger().round(3))
both.var.reduced[0].add_suffix(", last week").round(2)

# %% [markdown]
# **Exercise 2.** Suppose that prices react *only* with a week's delay: Pm lingers with weight 0.8, and Pr is 0.8 of last week's Pm. The analyst has four-week averages. Will the residuals be correlated? What does that say about a "same-week" arrow?

# %% [markdown] tags=["solution"]
# The weekly residuals are uncorrelated. In the averages, a cause and its delayed effect fall in the same row, so a strong same-period link appears. "Instantaneous" only means faster than the data are recorded. Averaging also blends several shocks into each residual, which makes them more Gaussian and less independent, so the direction is harder to find.

# %% tags=["solution"]
delayed = {("Pm", "Pm"): 0.8, ("Pm", "Pr"): 0.8}
weekly = simulate_svar({("Pm", "Pr"): 0}, [delayed], 4000, seed=page.seed).data
monthly = weekly.groupby(weekly.index // 4).mean()
links = [fit_var(data).residuals.corr().iloc[0, 1] for data in (weekly, monthly)]
print(f"correlation of residuals: weekly {links[0]:.2f}, four-weekly {links[1]:.2f}")

# %% [markdown]
# **Exercise 3.** The ADF statistics for residuals in the paper's Table 3 run from about −15 to about −19. Show that for $n$ rows with no memory the statistic is close to $-\sqrt n$. What might a value of −19 mean?

# %% [markdown] tags=["solution"]
# If a series has correlation $\rho$ with its own last value, then $\hat\gamma \approx \rho - 1$, with standard error $\sqrt{(1-\rho^2)/n}$. The ratio is $-\sqrt{n(1-\rho)/(1+\rho)}$. At $\rho = 0$ and 252 rows that is about −16, whatever the prices did. A value of −19 corresponds to a *negative* autocorrelation of nearly 0.2, about three standard errors from zero. The paper's most negative values all belong to Pm, which hints that its VARs left some memory in that equation, if the test used no past changes.

# %% tags=["solution"]
for rho in (0, -0.18):
    x = simulate_svar([[0]], [[[rho]]], 252, "gaussian", seed=page.seed).data
    statistic = adf(x, constant=False, lags=0)["statistic"].iloc[0]
    formula = -np.sqrt(252 * (1 - rho) / (1 + rho))
    print(f"rho = {rho}: formula {formula:.1f}, one sample {statistic:.1f}")

# %% [markdown]
# **Exercise 4 (open-ended).** Promotions are planned weeks ahead, and move all three variables at once. `juice_series(21, 5, promotions=True)` adds the columns `deal` and `feature`. Pass them as `exog=`, which adds them to every equation as controls, with no equations of their own. (A column of text, such as the season, would become dummies.) What changes? Is it right to hold them fixed?

# %% [markdown] tags=["solution"]
# A good answer compares the size of the residuals and the edge tables, and then asks what a promotion *is*. If the calendar is fixed beforehand, it is a common cause, and holding it fixed removes a source of dependent shocks. If the flag merely records that the retailer cut the price, it is an effect of Pr, and holding it fixed throws away the very decisions that we wanted to study. The data alone do not say which.

# %% tags=["solution"]
flagged = juice_series(21, 5, promotions=True)
versions = {
    "plain": rc.var_lingam(flagged[names]),
    "given promotions": rc.var_lingam(flagged, exog=["deal", "feature"]),
}
pd.concat({k: v.edges.iloc[:, :5] for k, v in versions.items()}).droplevel(1).round(2)

# %% [markdown]
# ## Reading
#
# - Lai and Bessler (2015), section III.D, and section IV.B for the three tests.
# - Sims (1980), "Macroeconomics and reality", for the VAR; Swanson and Granger (1997) for ordering its residuals by a causal search; and Hyvärinen, Zhang, Shimizu and Hoyer (2010) and Moneta, Entner, Hoyer and Coad (2013) for doing so with LiNGAM.
# - Our tests compare the VAR's coefficients, lag criteria and responses with R's vars package, and ADF, the Granger test and the robust errors with statsmodels.
