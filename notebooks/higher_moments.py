# %% [markdown]
# # Direction from higher moments
#
# "So your algorithm says that the supplier's price drives mine," says the store manager. "What
# did it actually *see*? Show me a number that would have come out differently if I drove
# theirs."
#
# It is a fair demand, and means, variances and correlations cannot meet it. But averages of
# cubes and fourth powers can. For two variables the argument fits on a page, and it ends in a
# test that may accept one direction, both, or neither.
#
# > **Aims.** After this chapter you can show why second moments leave direction open, read a
# > direction from third moments by hand, run section III.C's test of overall fit, and
# > say how far to trust it.
# >
# > **Prerequisites.** [ICA and LiNGAM](lingam.ipynb); expectations and the chi-square test.
# >
# > **Time.** About 80 minutes. **Follows** Lai and Bessler (2015), section III.C, equations 7
# > to 9, and footnotes 8, 14 and 15.

# %%
from itertools import combinations, permutations

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.ticker import PercentFormatter, ScalarFormatter
from scipy import stats

import retailcausal as rc
from retailcausal.data.shocks import gamma
from retailcausal.discovery import Knowledge, moment_test
from retailcausal.plots.style import BLUE, GREY, INK, ORANGE, PURPLE, VERMILION
from retailcausal.publishing.claims import Claim, verdict
from retailcausal.publishing.page import Page
from retailcausal.studies.lai_bessler.protocol import juice_products, select_series

page = Page()

# %% [markdown]
# ## Two models
#
# Let $x$ and $y$ have mean zero. The rivals are
#
# $$\begin{aligned}
# \text{Model 1:}\quad y &= \beta x + e_y, \\
# \text{Model 2:}\quad x &= \eta y + e_x,
# \end{aligned}$$
#
# and each says that its shock is *independent* of its cause. (The paper writes $\varepsilon$ for
# our $e$.) Here are data from Model 1 with skewed shocks, and what is left after each
# regression.

# %%
model_1 = {("x", "y"): 0.8}
data = rc.data.simulate_linear(model_1, 1000, "skewed", seed=page.seed).data

# %% tags=["hide-input"]
figure, axes = plt.subplots(1, 2, figsize=(4.6, 2.7), sharey=True)
panels = [("x", "y", "True direction", BLUE), ("y", "x", "Reverse", VERMILION)]
for ax, (cause, effect, title, ink) in zip(axes, panels, strict=True):
    regressor = data[cause]
    residual = data[effect] - np.polyval(np.polyfit(regressor, data[effect], 1), regressor)
    ax.scatter(regressor, residual, s=5, alpha=0.35, color=ink, linewidths=0)
    fifths = pd.qcut(regressor, 5, labels=False)
    centre, spread = regressor.groupby(fifths).mean(), residual.groupby(fifths).std()
    ax.errorbar(centre, 0 * centre, spread, fmt="none", color=INK, capsize=2)
    ax.set(title=f"{title}: {effect} on {cause}", xlabel=f"Regressor {cause}")
axes[0].set_ylabel("Residual (bars: ± 1 s.d.)")
page.figure(
    figure,
    "residuals",
    data="simulation",
    caption="Both residuals are uncorrelated with their regressor. Only in the true direction is "
    "the residual's spread the same everywhere.",
    alt="Two scatter plots of residual against regressor. On the left the band of one standard "
    "deviation has even width. On the right it opens like a funnel.",
)

# %% [markdown]
# Least squares makes the residual $r$ uncorrelated with the regressor, whichever way we run it.
# It cannot make it independent. On the right, $r^2$ grows with $y$, so the average of $y\,r^2$
# is not zero. That average is a number of the kind that the manager asked for.
#
# ## Second moments cannot choose
#
# A *moment* is an average of powers of the data. With $n$ rows, numbered by $k$, it is
#
# $$m_{ij} = \frac1n \sum_{k=1}^n x_k^i\, y_k^j .$$
#
# Its *order* is $i + j$, which has nothing to do with a causal order. There are three
# moments of order two, or *second moments*: the variances $m_{20}$ and $m_{02}$, and the
# covariance $m_{11}$. Put $y = \beta x + e_y$ into each, and take the expected value, $E$.
# Every term with $x\,e_y$ averages to zero. For example,
# $E(y^2) = \beta^2 E(x^2) + E(e_y^2)$, which is the last row of equation 7:
#
# $$\begin{aligned}
# E(m_{20}) &= E(x^2) \\
# E(m_{11}) &= \beta\,E(x^2) \\
# E(m_{02}) &= \beta^2 E(x^2) + E(e_y^2)
# \end{aligned} \tag{7}$$
#
# There are three moments, and three unknowns with which to match them: $\beta$, $E(x^2)$
# and $E(e_y^2)$. So Model 1 always fits perfectly, and so does Model 2. A contest between their
# $R^2$, or their Gaussian likelihoods, always ends in a tie.
#
# ## Third moments can
#
# Do the same for order three. Terms in $x^2 e_y$ and $x\,e_y^2$ now appear. Zero
# correlation says nothing about them, but independence does: it lets us split an average
# such as $E(x^2 e_y)$ into $E(x^2)\,E(e_y)$, which is zero. What remains is equation 8:
#
# $$\begin{aligned}
# E(m_{30}) &= E(x^3) \\
# E(m_{21}) &= \beta\,E(x^3) \\
# E(m_{12}) &= \beta^2 E(x^3) \\
# E(m_{03}) &= \beta^3 E(x^3) + E(e_y^3)
# \end{aligned} \tag{8}$$
#
# We have four more moments and only two more unknowns, so the model makes two predictions:
# $m_{21} = \beta\, m_{30}$ and $m_{12} = \beta^2 m_{30}$, with the slope $\beta$ that the second
# moments have already fixed. Model 2 starts from the other end, and predicts
# $m_{12} = \eta\, m_{03}$ and $m_{21} = \eta^2 m_{03}$.
#
# Try six weeks by hand. The cause is $-1$ in four weeks and $2$ in the other two, and
# $y = 2x + e_y$. At each value of the cause, the shock is $-1$ in half of the weeks and $1$
# in the rest, so the two are exactly independent.

# %%
x = np.array([-1, -1, -1, -1, 2, 2])
y = 2 * x + np.array([-1, 1, -1, 1, -1, 1])


def m(i, j):
    return np.mean(x**i * y**j)


powers = [(2, 0), (1, 1), (0, 2), (3, 0), (2, 1), (1, 2), (0, 3)]
pd.DataFrame({f"m{i}{j}": m(i, j) for i, j in powers}, index=["six weeks"])

# %% [markdown]
# The second moments give the slopes, $\beta = m_{11}/m_{20}$ and $\eta = m_{11}/m_{02}$.
# Here $\beta = 2$, and the third moments double from $m_{30}$ to $m_{21}$ and again to
# $m_{12}$, as Model 1 says they should. Compare the two models' predictions.

# %%
beta, eta = m(1, 1) / m(2, 0), m(1, 1) / m(0, 2)
predictions = {
    "observed": [m(2, 1), m(1, 2)],
    "Model 1, x → y": [beta * m(3, 0), beta**2 * m(3, 0)],
    "Model 2, y → x": [eta**2 * m(0, 3), eta * m(0, 3)],
}
pd.DataFrame(predictions, index=["m21", "m12"]).T.round(2)

# %% [markdown]
# Model 1 predicts both moments exactly, and Model 2 misses both. Six rows have told us the
# direction.
#
# It worked because the cause is skewed. For Gaussian variables every third moment is zero,
# and both models predict just that (footnote 8). The same goes whenever the cause and the
# shock are both symmetric. To cover that case we add the five moments of order four, which
# respond to long or short tails. The paper leaves these to the reader. With
# $c = E(x^2)\,E(e_y^2)$, they are
#
# $$\begin{aligned}
# E(m_{40}) &= E(x^4) \\
# E(m_{31}) &= \beta\,E(x^4) \\
# E(m_{22}) &= \beta^2 E(x^4) + c \\
# E(m_{13}) &= \beta^3 E(x^4) + 3\beta c \\
# E(m_{04}) &= \beta^4 E(x^4) + 6\beta^2 c \\
# &\quad + E(e_y^4).
# \end{aligned}$$
#
# ## The test of overall fit
#
# Stack the $3 + 4 + 5 = 12$ moments in a vector $m$. Call the model's predictions
# $\sigma(\tau)$, where $\tau$ holds seven parameters: $\beta$, and the second, third and
# fourth moments of both $x$ and $e_y$. That leaves $12 - 7 = 5$ *degrees of freedom*, five
# ways in which the model can be caught out. The test of *overall fit* asks whether any
# $\tau$ explains all twelve at once:
#
# $$\begin{aligned}
# H_0&: E(m) = \sigma(\tau), \\
# H_1&: E(m) \ne \sigma(\tau).
# \end{aligned} \tag{9}$$
#
# Note which way round this is. The model is the null hypothesis, so a *large* p-value is good
# news for it, and says only that the data found no fault.
#
# In a real sample no prediction is exact, and fourth moments are far noisier than second
# ones. So a miss should count for less where the moment is noisy, as in weighted least
# squares. Let $\hat V$ be $n$ times the estimated covariance matrix of the twelve moments
# (the weight matrix of footnote 15). We choose the estimate $\hat\tau$ that makes the
# weighted sum of squared misses, $F$, as small as it can be, and turn $F$ into two test
# statistics:
#
# $$\begin{aligned}
# g &= m - \sigma(\hat\tau), \\
# F &= g^\top \hat V^{-1} g, \\
# T_1 &= nF, \\
# T_2 &= T_1 / (1 + F).
# \end{aligned}$$
#
# If the model is right, both $T_1$ and $T_2$ tend to a chi-square with five degrees of freedom.
# $T_2$ is a little smaller, to offset $T_1$'s habit of rejecting too often in small samples. We
# fit both directions.

# %%
both_ways = moment_test(data)
true_score, reverse_score = both_ways.table["T2"]
both_ways

# %% [markdown]
# A chi-square with five degrees of freedom averages 5, and exceeds 11.07 one time in
# twenty, so a $T_2$ above that rejects the model. The true direction scores {eval}`f"{true_score:.1f}"`
# and its reverse {eval}`f"{reverse_score:.0f}"`. (Each `coefficient` is chosen to fit all twelve moments.
# In a rejected model it means nothing, and can be far from the least-squares slope.)
#
# ### Four outcomes
#
# The paper, following Kano and Shimizu (footnote 14), takes the model with the smaller $T_2$,
# provided that it is not rejected. But two tests have four outcomes. Let us simulate a world for
# each, and test each world many times.

# %%
worlds = {
    "x → y": (model_1, "skewed"),
    "y → x": ({("y", "x"): 0.8}, "skewed"),
    "x → y, Gaussian shocks": (model_1, "gaussian"),
    "a hidden cause of both": ({("h", "x"): 1.0, ("h", "y"): 1.0}, "skewed"),
}
rng, tests = np.random.default_rng(page.seed), {name: [] for name in worlds}
for name, (arrows, shocks) in worlds.items():
    for _ in range(page.pick(seminar=40, paper=120)):
        draw = rc.data.simulate_linear(arrows, 1000, shocks, seed=rng)
        tests[name].append(moment_test(draw.data[["x", "y"]]))

gaussian = tests["x → y, Gaussian shocks"]
named = np.mean([test.preferred is not None for test in gaussian])
decided = np.mean([not test.reason for test in gaussian])

# %% tags=["hide-input"]
figure, ax = plt.subplots(figsize=(4.6, 4.6))
looks = zip(tests.items(), (BLUE, VERMILION, PURPLE, ORANGE), "os^D", strict=True)
for (name, some), ink, marker in looks:
    points = np.array([test.table["T2"] for test in some]).T
    ax.scatter(*points, s=16, color=ink, marker=marker, alpha=0.7, linewidths=0, label=name)
for line in (ax.axvline, ax.axhline):
    line(stats.chi2.isf(0.05, 5), color=GREY, linestyle="--", linewidth=1)
corners = ["both fit", "only x → y fits", "only y → x fits", "neither fits"]
for text, (right, top) in zip(corners, np.ndindex(2, 2), strict=True):
    place = {"ha": ("left", "right")[right], "va": ("bottom", "top")[top]}
    where = 0.02 + 0.96 * right, 0.02 + 0.96 * top
    ax.text(*where, text, transform=ax.transAxes, weight="bold", **place)
ax.set(xscale="log", yscale="log", xlim=(0.1, 2000), ylim=(0.1, 2000))
ax.set(xlabel="T2 of x → y (log scale)", ylabel="T2 of y → x (log scale)")
for axis in (ax.xaxis, ax.yaxis):
    axis.set_ticks([1, 10, 100, 1000])
    axis.set_major_formatter(ScalarFormatter())
figure.legend(title="The truth", loc="outside upper center", ncols=2, markerscale=1.6)
page.figure(
    figure,
    "four-outcomes",
    data="simulation",
    caption="Each world has its own corner. A direction is found only where one model fits and "
    "the other does not. Each point is a data set of 1,000 rows.",
    alt="A scatter plot of T2 for one direction against T2 for the other, cut into quarters at "
    "the critical value. Gaussian data fall where both fit, a hidden cause where neither does, "
    "and the two causal worlds in the other two quarters.",
)

# %% [markdown]
# Where neither model fits, the paper's rule rightly names no direction. The trouble is the
# corner where both fit. One $T_2$ is always the smaller, so the rule names a direction
# for {eval}`f"{named:.0%}"` of the Gaussian data sets, which hold no information about it. The paper
# does warn that the method needs non-Gaussian data. We can build the warning in: call a
# direction *decided* only if it fits **and its reverse is rejected**. That happens in
# only {eval}`f"{decided:.0%}"` of the Gaussian data sets. It cannot be zero in the long run, since
# each of the two tests rejects by chance one time in twenty. In the package, a result's
# `.preferred` follows the paper's rule, and its `.edges` the stricter one. They use the
# last chapter's reasons: *weak evidence* if both directions fit, and *dependent shocks* if
# neither does.
#
# ### Overall fit with three variables
#
# The paper adds that LiNGAM uses these statistics to examine the fit of a whole model. Three
# variables have $6 + 10 + 15 = 31$ moments of orders two to four. A causal order has 12
# parameters: three slopes, and three moments for each shock. That leaves 19 degrees of freedom,
# and every one of them says that the shocks are independent. Fifteen concern a pair of shocks,
# five for each pair, and the other four concern all three shocks at once.
#
# We can test the fifteen with what we have. Fit the model under an order, run the test above on
# each pair of its shocks, and add up the three values of $T_2$. If the order is right, the sum is
# close to a chi-square with 15 degrees of freedom. Here is every order of the chain
# Pm → Pr → Q, and of the same chain with a hidden advertisement that cuts Pr and lifts Q.


# %%
def overall_fit(data, order):
    shocks = rc.lingam(data, prune="none", knowledge=Knowledge(tiers=order)).shocks
    pairs = [moment_test(shocks[list(pair)]) for pair in combinations(order, 2)]
    return sum(pair.table["T2"].iloc[0] for pair in pairs)


chain = {("Pm", "Pr"): 0.8, ("Pr", "Q"): -1.0}
markets = {"chain": chain, "with an advert": chain | {("ad", "Pr"): -1.0, ("ad", "Q"): 1.0}}
orders, scores = list(permutations(["Pm", "Pr", "Q"])), []
for name, arrows in markets.items():
    for _ in range(page.pick(seminar=20, paper=100)):
        weeks = rc.data.simulate_linear(arrows, 1000, "mildly skewed", seed=rng).data
        for order in orders:
            scores.append((name, ", ".join(order), overall_fit(weeks[list(order)], order)))
fits = pd.DataFrame(scores, columns=["Market", "Order", "T2"])
critical = stats.chi2.isf(0.05, 15)
rejected = pd.crosstab(fits["Order"], fits["Market"], fits["T2"] > critical, aggfunc="mean")
rejected.map("{:.0%}".format).rename_axis(columns="Share rejected")

# %% [markdown]
# A sum above {eval}`f"{critical:.0f}"` rejects an order at the 0.05 level. In the chain, the true
# order is rejected in {eval}`f"{rejected['chain'].iloc[0]:.0%}"` of the samples, and the others
# nearly always. With the advertisement, even the order that fares best is rejected in
# {eval}`f"{rejected['with an advert'].min():.0%}"`. In each sample some order still has the lowest score, and a search that only
# *ranks* orders would report it. Ranking says which model is best, and overall fit says whether
# the best is any good. The [book's decision rule](lingam.ipynb#the-decision-rule) asks the same
# second question with another test, and calls the failure *model rejected*.
#
# ## Size and power of the test
#
# A test's *size* is how often it rejects a true model, and should be the 5% that we asked
# for. Its *power* is how often it rejects a false one. The chi-square distribution is
# promised only for large samples, and $\hat V$ is the weak link: the variance of a fourth
# moment is an eighth moment, which a few rows can dominate.
#
# The paper does not say how to estimate $\hat V$. The textbook way is to take *V from the
# sample*: average each product of powers over the rows. But the model under test says that
# cause and shock are independent, so the average of such a product is a moment of the cause
# times a moment of the shock. Those are much steadier, and give *V from the model*. We try
# both on 250 rows, with the last chapter's
# [eight kinds of shock](lingam.ipynb#two-better-searches).


# %%
def trial(shocks, weights="model"):
    sample = rc.data.simulate_linear(model_1, 250, shocks, seed=rng).data
    test = moment_test(sample, weights=weights)
    size, power = test.table["pvalue"] <= 0.05  # the true direction comes first
    right = test.table["T2"].idxmin() == "x → y"
    outcome = {"size": size, "power": power, "right": right}
    return outcome | {"named": test.preferred is not None, "decided": not test.reason}


runs = page.pick(seminar=60, paper=180)
families = [name for name in rc.data.SHOCKS if name != "gaussian"]
trials = pd.DataFrame(
    {"shocks": shocks, "V from the": weights, **trial(shocks, weights)}
    for shocks in families
    for weights in ("model", "sample")
    for _ in range(runs)
)
rates = trials.pivot_table(["size", "power"], "shocks", "V from the")
overall = trials.groupby("V from the")[["size", "power"]].mean()
heavy = rates.loc["heavy-tailed", "power"]
error = np.sqrt(0.05 * 0.95 / (runs * len(families)))
overall.map("{:.1%}".format)

# %% tags=["hide-input"]
figure, axes = plt.subplots(1, 2, figsize=(4.6, 3.3), sharey=True)
ranked = rates.sort_values(("power", "sample"))
titles = {"size": "Size:\ntruth rejected", "power": "Power:\nreverse rejected"}
for ax, (measure, title) in zip(axes, titles.items(), strict=True):
    for weights, look in {"model": "oC0", "sample": "xC1"}.items():
        ax.plot(ranked[measure, weights], ranked.index, look, label=f"V from the {weights}")
    ax.set(title=title, xlabel="Data sets")
    ax.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    ax.grid(axis="y")
axes[0].axvline(0.05, color=GREY, linestyle="--", linewidth=1)
axes[0].set_ylabel("Shocks")
figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
page.figure(
    figure,
    "size-and-power",
    data="simulation",
    caption="With V from the model the power is high for every kind of shock. With V from the sample, "
    "the test is nearly blind to heavy tails, and rejects the truth more often. The size should be 5% (dashed). "
    f"{runs} data sets a point.",
    alt="Two dot plots by shock family. Sizes scatter near and above 5% for the model's weights and are mostly "
    "higher for the sample's. Power is near 100%, except for the sample's weights with Laplace and "
    "heavy-tailed shocks.",
)

# %% [markdown]
# With V from the sample the size is {eval}`f"{overall.loc['sample', 'size']:.1%}"`, and with V from the model it
# is {eval}`f"{overall.loc['model', 'size']:.1%}"`. In a simulation of this length, a
# true 5% has a standard error of {eval}`f"{100 * error:.1f}"` percentage points. That is too rough to settle the size. In the
# [benchmarks](../book/benchmarks.md), from many more data sets, V from the model keeps it near 5%
# and V from the sample does not.
#
# The larger difference is in power. With heavy tails, the few extreme rows that reveal the direction also inflate the sample's $\hat V$, and so hide
# their own evidence. The power is then {eval}`f"{heavy['sample']:.0%}"`, against {eval}`f"{heavy['model']:.0%}"` with V
# from the model, which is the package's default.
#
# ### How non-Gaussian is enough?
#
# The paper's introduction says that accuracy grows with the distance from normality. Shocks
# from a gamma distribution let us turn that distance like a dial: we can give them any
# skewness, and as it falls to 0 they become Gaussian.

# %%
curve = pd.DataFrame(
    {
        skewness: pd.DataFrame(trial(gamma(4 / skewness**2)) for _ in range(runs)).mean()
        for skewness in (0.1, 0.25, 0.5, 0.75, 1, 1.5)
    }
).T
accuracy = curve["right"]
ours = trials[trials["V from the"] == "model"]
found = (ours["right"] & ours["named"]).groupby(ours["shocks"]).mean()

# %% tags=["hide-input"]
figure, ax = plt.subplots(figsize=(4.6, 3.6))
ax.plot(curve["named"], "s--", color=GREY, ms=4, label="the paper's rule names a direction")
ax.plot(curve["right"], "o-", color=INK, label="the smaller T2 is the true direction's")
ax.plot(curve["decided"], "D-", color=ORANGE, ms=4.5, label="the stricter rule decides")
ax.set(xlabel="Skewness of the shocks (0 is Gaussian)", ylabel="Share of data sets")
ax.set(xlim=(0, None), ylim=(0, 1.04))
ax.yaxis.set_major_formatter(PercentFormatter(1))
figure.legend(loc="outside lower center")
page.figure(
    figure,
    "dial",
    data="simulation",
    caption="Accuracy climbs from a coin toss as the shocks grow skewed. The paper's rule names a "
    "direction all along; the stricter rule waits for the evidence.",
    alt="Three lines against skewness. The share in which the true direction has the smaller T2 "
    "rises from about half to all. The share named by the paper's rule stays near 100%. The share "
    "decided rises from near zero.",
)

# %% [markdown]
# At 250 rows, a skewness of about 1 is enough. Both of the paper's claims about the method
# stand, in worlds where one of the two models is true.

# %% tags=["hide-input"]
rises = accuracy.iloc[-1] - accuracy.iloc[0] >= 0.2
claims = {
    "size-and-power": Claim(
        "LB-moment-direction",
        "The model with the smaller T2, if not rejected, has the right direction.",
        "Section III.C, for non-Gaussian data.",
        f"The rule names the true direction in {found.mean():.0%} of data sets, and in "
        f"{found.min():.0%} for the hardest family ({found.idxmin()}).",
        "Simulation: y = 0.8 x + e, 250 rows, eight kinds of shock",
        "Reproduced if it does so in at least 80% over all families; partly above 50%.",
        verdict=verdict(found.mean() >= 0.8, found.mean() > 0.5),
    ),
    "dial": Claim(
        "LB-further-from-normal",
        "The further the data are from normality, the more accurate the direction.",
        "Section I, citing Shimizu and Kano (2008).",
        f"Right in {accuracy.iloc[0]:.0%} of data sets at skewness {accuracy.index[0]:g}, "
        f"and {accuracy.iloc[-1]:.0%} at {accuracy.index[-1]:g}.",
        "Simulation: the higher-moment test on gamma shocks, 250 rows",
        "Reproduced if accuracy rises by at least 20 points from the least to the most "
        "skewed shocks and never falls by more than 15 on the way; partly if it only rises.",
        verdict=verdict(rises and accuracy.diff().min() >= -0.15, rises),
    ),
}
for evidence, claim in claims.items():
    page.claim(claim, evidence=evidence)

# %% [markdown]
# ## Real prices
#
# Is one of them true for juice? We test the two prices in each of our sixteen series. The test
# needs independent rows, so we first remove what last week's prices and sales predict. The
# [next chapter](structural_var.ipynb) explains that step.
#
# We run it twice: on the file as recorded, and with the margins'
# [lost minus signs](accounts.ipynb#the-lost-minus-sign) restored. A week is *suspect* if
# the shelf price is below the product's usual cost at about that time, and yet the recorded
# margin is positive. The mending reads that margin as a loss, which raises Pm.

# %%
juice = rc.data.load_juice()
sixteen = juice["store"].isin([21, 45, 78, 101]) & juice["product"].isin(juice_products())
files = {
    "As recorded": juice[sixteen],
    "Signs restored": rc.data.mend_lost_signs(juice)[0][sixteen],
}
words = {"dependent shocks": "neither fits", "weak evidence": "both fit"}
residuals, outcomes = {}, {name: [] for name in files}
for name, table in files.items():
    for key, series in select_series(table, juice_products()).items():
        residuals[name, key] = rc.discovery.fit_var(series).residuals[["Pr", "Pm"]]
        test = moment_test(residuals[name, key])
        outcomes[name].append(words.get(test.reason, test.preferred))
recorded, restored = (pd.Series(said).value_counts() for said in outcomes.values())
mended = files["Signs restored"]["loss"].mean()

# %% tags=["hide-input"]
tally = pd.DataFrame([recorded, restored], index=list(files))
tally = tally.reindex(columns=["Pr → Pm", "Pm → Pr", "both fit", "neither fits"])
page.table(
    tally.fillna(0).astype(int),
    data="juice",
    caption="The test's outcomes in sixteen series, at level 0.05. As recorded, it favours "
    "Pm → Pr. Most of that evidence goes when a few margins are mended.",
)

# %% [markdown]
# As recorded, the stricter rule decides Pm → Pr in {eval}`int(recorded["Pm → Pr"])` series and the paper's Pr →
# Pm in {eval}`int(recorded.get("Pr → Pm", 0))`. Mending the margins changes only {eval}`f"{mended:.1%}"` of the rows. Yet Pm → Pr
# then remains in {eval}`int(restored.get("Pm → Pr", 0))` series, and in {eval}`int(restored["both fit"])` both directions
# fit.
#
# To see why, look at the series that we drew in
# [the first chapter](channel_power.ipynb#what-a-scanner-file-holds).

# %% tags=["hide-input"]
product, store = first = ("Tropicana Premium 64 oz", 21)
its_rows = files["Signs restored"].query("product == @product and store == @store")
suspect = its_rows.set_index("week")["loss"]
t2 = {name: moment_test(residuals[name, first]).table["T2"].iloc[0] for name in files}
figure, axes = plt.subplots(1, 2, figsize=(4.6, 3.2), sharex=True, sharey=True)
for ax, name in zip(axes, files, strict=True):
    u = residuals[name, first]
    ringed = u[suspect.reindex(u.index, fill_value=False)]
    ax.scatter(u["Pm"], u["Pr"], s=10, color=GREY, linewidths=0, label="a week")
    ring = {"s": 50, "facecolors": "none", "edgecolors": VERMILION}
    ax.scatter(ringed["Pm"], ringed["Pr"], label="a suspect margin", **ring)
    ax.set(title=f"{name}\nT2 of Pr → Pm: {t2[name]:.0f}", xlabel="Residual of Pm ($)")
axes[0].set_ylabel("Residual of Pr ($)")
figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
page.figure(
    figure,
    "suspect-weeks",
    data="juice",
    caption=f"{product} in store {store}. Mending {suspect.sum()} of {len(suspect)} weeks takes "
    "away the tail at the lower left, and with it the rejection of Pr → Pm.",
    alt="Two scatter plots of the residual of Pr against that of Pm. On the left, a few ringed "
    "weeks form a tail in which both prices fall. On the right that tail is gone.",
)

# %% [markdown]
# As recorded, the deepest falls in Pm come with deep falls in Pr, while Pr often falls
# alone. The follower can move alone, so that is the mark of a leading manufacturer. But
# several of those joint falls are suspect weeks, and once they are mended Pr falls alone in
# them too. (The mending is itself a guess. It can overshoot, as the rings on the far right
# of the second panel suggest.)
#
# Such is the price of cubes and fourth powers. They take their evidence from the few most extreme
# weeks, and those are the weeks in which a record is most likely to be wrong. Before you believe a
# direction, look at the rows that decide it.
#
# ## Findings
#
# - Second moments fit both directions exactly. Orders three and four add five testable
#   restrictions.
# - The test of overall fit can reject every direction, or every order. A ranking cannot.
# - Taking the smaller $T_2$ names a direction even for Gaussian data. Ask also that the reverse
#   be rejected.
# - The estimate of $\hat V$ matters. If it is taken from the sample, the test rejects true
#   models too often. With heavy tails and 250 rows its power is then {eval}`f"{heavy['sample']:.0%}"`,
#   against {eval}`f"{heavy['model']:.0%}"` if $\hat V$ is taken from the model.
# - For juice the test favours Pm → Pr, but mostly on the strength of a few suspect weeks.
#
# ## Exercises
#
# **Exercise 1.** Footnote 8 cites Dodge and Rousson. Use equation 8 to show that if the shock is
# symmetric, the skewness of $y$ is $\rho^3$ times that of $x$, where $\rho$ is their
# correlation. So "the cause is the more skewed variable". Check it, and then break it.

# %% [markdown] tags=["solution"]
# With $E(e_y^3) = 0$, the last row gives $m_{03} = \beta^3 m_{30}$. Write $s_x$ and $s_y$
# for the standard deviations, so that $\rho = \beta s_x / s_y$. Dividing by $s_y^3$ gives
# $m_{03}/s_y^3 = \rho^3\, m_{30}/s_x^3$, and those two ratios are the skewnesses. To break
# the rule, move the skewness from the cause to the shock.

# %% tags=["solution"]
cases = {"skewed cause": ["skewed", "bounded"], "skewed shock": ["bounded", "skewed"]}
rows = {}
for name, shocks in cases.items():
    d = rc.data.simulate_linear(model_1, 20_000, shocks, seed=page.seed).data
    better = moment_test(d).table["T2"].idxmin()
    rows[name] = [d.x.skew(), d.y.skew(), d.x.corr(d.y) ** 3 * d.x.skew(), better]
columns = ["skewness of x", "skewness of y", "ρ³ × skewness of x", "smaller T2"]
pd.DataFrame.from_dict(rows, orient="index", columns=columns).round(2)

# %% [markdown] tags=["solution"]
# In the second row the effect is the more skewed, so the shortcut points the wrong way. The full
# test leaves the shock's skewness free and is not fooled. Sales are far more skewed than prices,
# and nobody thinks that this makes them the cause.

# %% [markdown]
# **Exercise 2.** Suppose that we added the moments of order five. How many degrees of freedom
# would the test have? Why might it get worse?

# %% [markdown] tags=["solution"]
# Order five brings six moments and two parameters, $E(x^5)$ and $E(e_y^5)$. So there are
# $18 - 9 = 9$ degrees of freedom. But $\hat V$ would need tenth moments. See how much of a sample
# moment the single most extreme row supplies, with 250 skewed rows.

# %% tags=["solution"]
samples = np.abs(rc.data.draw_shocks("skewed", 250 * 200, page.seed).reshape(200, 250))
one_row = {
    k: np.median((samples**k).max(axis=1) / (samples**k).sum(axis=1)) for k in (2, 4, 8, 10)
}
pd.DataFrame(one_row, index=["share from one row"]).add_prefix("order ").map(
    "{:.0%}".format
)

# %% [markdown] tags=["solution"]
# A tenth moment is mostly one row. The extra restrictions would be weighed by little more than a
# guess.

# %% [markdown]
# **Exercise 3.** Let $x$ cause $y$, with no hidden cause, but along a curve:
# $y = 0.8x + 0.3x^2 + e$. What will the test say? What does that mean for reading "neither fits"?

# %% tags=["solution"]
straight = rc.data.simulate_linear(model_1, 1000, "bounded", seed=page.seed).data
curved = moment_test(straight.assign(y=straight.y + 0.3 * straight.x**2))
curved

# %% [markdown] tags=["solution"]
# Both directions are rejected, though one is causally right. The test checks a *linear* model
# with an independent shock. A curve, a hidden cause, feedback and a change of regime can all fail
# it, and it does not say which is to blame.

# %% [markdown]
# **Exercise 4 (open-ended).** Both of our prices carry errors: Pr is a week's average, and Pm
# is computed from it. Design a simulation that shows how error in the cause, in the effect, or
# in both changes the test's answer. Can you make it decide the wrong direction?

# %% [markdown] tags=["solution"]
# A good answer varies the size and the shape of the error, and counts all four outcomes.
# Error in the effect just joins its shock and does no harm. Error in the cause makes the
# true cause a hidden one, so the right direction is rejected too. If the effect has almost
# no shock of its own, it is the better measure of the true cause, and the test prefers the
# reverse. Here the recorded $x$ is noisy and $y$ is not:

# %% tags=["solution"]
arrows = {("true x", "x"): 1.0, ("true x", "y"): 0.8}
noisy = rc.data.simulate_linear(arrows, 1000, scales=[1, 0.7, 0.05], seed=page.seed)
fooled = moment_test(noisy.data[["x", "y"]])
fooled.table.round(2)

# %% [markdown]
# ## Reading
#
# - Lai and Bessler (2015), section III.C.
# - Kano and Shimizu (2003) and Shimizu and Kano (2008) are the
#   source of the test. Dodge and Rousson (2001) treat direction and
#   skewness.
#
# Next, [Structural VARs](structural_var.ipynb) deal with the fact that weeks are not independent.
