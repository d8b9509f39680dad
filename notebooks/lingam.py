# %% [markdown]
# # ICA and LiNGAM
#
# "My shelf price and my supplier's price rise and fall together," says the store manager. "Either I follow them or they follow me. You have five years of both. Surely you can tell which?"
#
# The [last chapter](pc.ipynb) said no: both stories give the same correlations, and PC reads nothing else. But a cloud of points has a *shape* as well as a correlation. Prices sit still for weeks and then drop, and that lopsided shape is passed from cause to effect in a way that cannot be run backwards. LiNGAM, the linear non-Gaussian acyclic model, reads the direction from it. We shall see why that works, build the paper's algorithm by hand, and then teach it something that it lacks: to say "I cannot tell".
#
# > **Aims.** After this chapter you can explain how non-Gaussian shocks reveal a direction, carry out the five steps of ICA-LiNGAM, choose among three ways to fit the model, and state the rule by which this book decides an arrow.
# >
# > **Prerequisites.** [Conditional independence and PC](pc.ipynb); regression, matrix inverses and the idea of a likelihood.
# >
# > **Time.** About two hours. **Follows** Lai and Bessler (2015), sections III.A and III.B, equations 2 to 6, Table 2, and footnotes 7 to 13.

# %%
from itertools import permutations

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.ticker import PercentFormatter
from scipy import linalg, stats

import retailcausal as rc
from retailcausal.data import SHOCKS, juice_series, random_dag, simulate_linear
from retailcausal.discovery import Knowledge, ica
from retailcausal.graphs import relation
from retailcausal.plots.style import BLUE, GREY, INK, PALE, PURPLE, SKY, colour
from retailcausal.publishing.page import Page

page = Page()

# %% [markdown]
# ## Two stories, one correlation
#
# In one market the manufacturer leads: Pm is set first, and the retail price Pr is $0.7\,P_m$ plus a *shock* of its own, which stands for everything else that moves it. In another the retailer leads in just the same way. We simulate each market twice, with bell-shaped Gaussian shocks and with *bounded* ones, spread evenly over a range.


# %%
def market(cause, effect, shocks, rows=1500):
    sizes = [1, np.sqrt(1 - 0.7**2)]  # so that both prices have variance 1
    truth = simulate_linear(
        {(cause, effect): 0.7}, rows, shocks, scales=sizes, seed=page.seed
    )
    return truth.data[["Pm", "Pr"]]


clouds = {
    (shocks, f"{cause} → {effect}"): market(cause, effect, shocks)
    for shocks in ("gaussian", "bounded")
    for cause, effect in [("Pm", "Pr"), ("Pr", "Pm")]
}

# %% tags=["hide-input"]
DOTS = {"s": 5, "alpha": 0.45, "linewidths": 0}
figure, axes = plt.subplots(2, 2, figsize=(4.6, 4.8), sharex=True, sharey=True)
for ax, ((shocks, story), cloud) in zip(axes.flat, clouds.items(), strict=True):
    ax.scatter(cloud["Pm"], cloud["Pr"], color=colour(story), **DOTS)
    ax.set(title=f"{story}, {shocks.replace('g', 'G')}", xlim=(-3.5, 3.5), ylim=(-3.5, 3.5))
    ax.set(xlabel="Pm (s.d.)", ylabel="Pr (s.d.)", aspect=1)
    ax.label_outer()
page.figure(
    figure,
    "four-clouds",
    data="simulation",
    caption="All four markets have the same variances and correlation. With Gaussian shocks the two stories look alike. With bounded shocks they do not.",
    alt="Four scatter plots of Pr against Pm. The two Gaussian clouds are the same ellipse. The bounded clouds are parallelograms: with vertical sides when Pm leads, and with a flat top and bottom when Pr leads.",
)

# %% [markdown]
# You can read the direction from the lower pair by eye. The cause keeps its own sharp limits, so the cloud has two straight sides at right angles to the cause's axis: upright when Pm leads, and flat when Pr leads. The effect is a sum of two shocks, and is extreme only when both are, so along its axis the cloud tapers to a point.
#
# [Regression](channel_power.ipynb#regression-cannot-draw-an-arrow) misses even so plain a difference. Run it both ways on the bounded market in which Pm leads, and see which fits better.

# %%
prices = market("Pm", "Pr", "bounded")
for cause, effect in [("Pm", "Pr"), ("Pr", "Pm")]:
    line = stats.linregress(prices[cause], prices[effect])
    t = line.slope / line.stderr
    print(f"{effect} on {cause}: R² = {line.rvalue**2:.4f}, t = {t:.2f}")

# %% [markdown]
# It is a dead heat again, since both $R^2$ and $t$ depend only on the correlation. The evidence is in what each regression leaves behind, its residuals.
#
# ### Four weeks by hand
#
# The manufacturer charges \$2, or \$1 on a deal. The retailer adds \$2, or \$1 in a promotion, without regard to the deal. Four weeks cover the four cases. Regressing Pr on Pm gives the line $P_r = 1.5 + P_m$, and regressing Pm on Pr gives $P_m = 0.5\,P_r$.

# %%
weeks = pd.DataFrame({"Pm": [1, 1, 2, 2], "Pr": [2, 3, 3, 4]})
weeks["residual of Pr on Pm"] = weeks["Pr"] - (1.5 + weeks["Pm"])
weeks["residual of Pm on Pr"] = weeks["Pm"] - 0.5 * weeks["Pr"]
weeks

# %% [markdown]
# In the true direction the residual is 50 cents up or down whatever Pm is. It is *independent* of the regressor: knowing one tells us nothing of the other. In the false direction the residual is still uncorrelated with the regressor, because least squares makes it so. But it is not independent. Tell us that Pr is \$2 or \$4, and we know that the residual is zero.
#
# That is the whole idea. **Only the true direction leaves a residual that is independent of the regressor.**
#
# ### The Darmois-Skitovich theorem
#
# The four weeks are no accident. They are a case of a theorem of 1953, on which the whole method rests.
#
# > **Darmois-Skitovich theorem.** Let $s_1, \dots, s_k$ be independent. If the two weighted sums $\sum_j a_j s_j$ and $\sum_j c_j s_j$ are independent of each other, then every $s_j$ that enters both, so that $a_j c_j \ne 0$, is Gaussian.
#
# Apply it to the false regression. The truth is $y = b x + e$, with $x$ and $e$ independent. Regress $x$ on $y$, with slope $\eta$, and write out the regressor and the residual $r$:
#
# $$\begin{aligned}
# y &= b\,x + e, \\
# r &= (1 - \eta b)\,x - \eta\,e .
# \end{aligned}$$
#
# Both sums hold both $x$ and $e$, since $\eta b$ is the squared correlation and lies between 0 and 1. So they can be independent only if $x$ and $e$ are *both* Gaussian. That is the one exception, in which either direction passes (footnote 8). If even one of the two is non-Gaussian, the false regression gives itself away.
#
# The figure starts with strongly *skewed* shocks, which have one tail much longer than the other. Slide the skewness down to 0, and watch the evidence disappear.

# %%
ranks = np.random.default_rng(page.seed).uniform(size=(500, 2))
dial = {}
for skewness in (0, 0.25, 0.5, 1, 1.5, 2):
    e = stats.pearson3.ppf(ranks, skewness)
    dial[skewness] = pd.DataFrame({"Pm": e[:, 0], "Pr": e[:, 0] + e[:, 1]})


# %% tags=["hide-input"]
def draw_residuals(skewness):
    z = (dial[skewness] - dial[skewness].mean()) / dial[skewness].std()
    figure, axes = plt.subplots(1, 2, figsize=(4.6, 2.7), sharex=True, sharey=True)
    for ax, (title, x, y) in zip(
        axes, [("True", "Pm", "Pr"), ("False", "Pr", "Pm")], strict=True
    ):
        ax.scatter(z[x], z[y] - z[x].corr(z[y]) * z[x], color=colour(x), **DOTS)
        ax.set(
            title=f"{title}: {y} on {x}", xlabel=f"{x} (s.d.)", xlim=(-3.5, 5), ylim=(-3, 4)
        )
    axes[0].set_ylabel("Residual (s.d.)")
    return figure


page.slider(
    draw_residuals,
    "two-directions",
    controls={"Skewness of the shocks": list(dial)},
    start=[2],
    data="simulation",
    caption="With skewed shocks, the true regression (left) leaves residuals with a level floor and the false one (right) a fan. At skewness 0 the two look alike. Each step redraws the same 500 weeks.",
    alt="Two scatter plots of residual against regressor, with a slider for skewness. At skewness 0 both residual clouds are round. At skewness 2 the left one has a level floor and the right one is a wedge.",
)

# %% [markdown]
# ## Independent component analysis
#
# With more than two variables we need a way to find all the independent shocks at once. Signal processing has one. Suppose that what we observe, $x$, is an unknown mixture of independent *sources* $s$, as when several microphones each pick up several speakers (equation 2):
#
# $$x = A s . \tag{2}$$
#
# *Independent component analysis* (ICA) is told neither the sources nor the *mixing matrix* $A$. It looks for the *unmixing matrix* $W = A^{-1}$ that recovers $s = Wx$. It needs at least as many observed variables as sources (footnote 9). Its clue is the central limit theorem: a sum of independent things is usually more Gaussian than its parts. So, among all weighted sums of the observed variables, the least Gaussian are the sources themselves.
#
# For two variables we can search by hand. First *whiten* the data: transform them to be uncorrelated, with variance 1. The sources, suitably scaled, are also uncorrelated with variance 1, and two such pairs can differ only by a rotation or a reflection. So correlations have done all that they can, and one angle is left to find. We try every angle: project the cloud on a line in that direction, and measure how far the result is from Gaussian. Our measure is [kurtosis](channel_power.ipynb#the-shape-of-the-data), which is 3 for a Gaussian and lower for a bounded shock.


# %%
def whiten(data):
    return (data - data.mean()) @ linalg.inv(linalg.sqrtm(data.cov()))


def kurtosis_by_angle(data, angles=range(181)):
    directions = np.array([np.cos(np.radians(angles)), np.sin(np.radians(angles))])
    return ((whiten(data) @ directions) ** 4).mean()


bounded = kurtosis_by_angle(clouds["bounded", "Pm → Pr"]).to_numpy()
bell = kurtosis_by_angle(clouds["gaussian", "Pm → Pr"]).to_numpy()
angle = int((bounded[:90] + bounded[90:180]).argmin())  # and its right angle

# %% tags=["hide-input"]
figure, (cloud, ax) = plt.subplots(2, 1, figsize=(4.6, 5.4))
cloud.scatter(*whiten(prices).to_numpy().T, color=BLUE, **DOTS)
for turn in (angle, angle + 90):
    x, y = 2.7 * np.cos(np.radians(turn)), 2.7 * np.sin(np.radians(turn))
    cloud.plot([-x, x], [-y, y], color=INK, linestyle="--", linewidth=1)
    ax.axvline(turn, color=INK, linestyle="--", linewidth=1)
cloud.set(xlabel="Whitened Pm (s.d.)", ylabel="Whitened Pr (s.d.)", aspect=1)
chance = 2 * np.sqrt(24 / len(prices))  # two standard errors of a Gaussian's kurtosis
ax.axhspan(3 - chance, 3 + chance, color=PALE, alpha=0.5, linewidth=0, label="Chance")
ax.plot(bell, color=GREY, label="Gaussian shocks")
ax.plot(bounded, color=BLUE, label="Bounded shocks")
ax.set(
    xlabel="Direction (degrees)", ylabel="Kurtosis", xlim=(0, 180), xticks=range(0, 181, 45)
)
figure.legend(loc="outside lower center", ncols=3, columnspacing=1)
page.figure(
    figure,
    "ica-rotation",
    data="simulation",
    caption="Whitening turns the parallelogram into a square. The two least Gaussian directions (dashed) run along its sides, and are the shocks. Gaussian shocks favour no direction.",
    alt="Top: a tilted square of points with two dashed axes parallel to its sides. Bottom: kurtosis against angle. For bounded shocks it dips at the two dashed angles. For Gaussian shocks it stays near 3.",
)

# %% [markdown]
# For bounded shocks the curve is furthest from 3 at two angles, a right angle apart, and those are the two sources. The Gaussian curve wanders only by chance: the grey band is two standard errors either side of 3. Whitened Gaussian data form a round cloud that looks the same from every angle, so any rotation is as good as any other. ICA can therefore cope with one Gaussian source, which is whatever the others leave, but not with two. The FastICA algorithm (footnote 11) makes this search in any number of dimensions, with a measure of shape that outliers sway less than kurtosis.
#
# ## From sources to a graph
#
# LiNGAM assumes that the variables can be put in a *causal order*, a list in which causes come before their effects. Each variable is a linear function of earlier ones plus its own shock $e_i$. With $k(i)$ for the place of variable $i$ in the list, and $b_{ij}$ for the effect of $j$ on $i$, this is equation 3:
#
# $$x_i = \sum_{k(j) < k(i)} b_{ij}\, x_j + e_i . \tag{3}$$
#
# > **LiNGAM's assumptions.** The effects are linear. There is no feedback loop. The shocks are independent of one another, which rules out a hidden common cause. At most one shock is Gaussian.
#
# Collect the coefficients in a matrix $B$, with a row for each effect and a column for each cause, as in the last chapter. Once the means are taken out, the model is
#
# $$x = Bx + e . \tag{4}$$
#
# Solve it for $x$, and then for $e$:
#
# $$x = (I - B)^{-1} e = A e, \tag{5}$$
#
# $$e = (I - B)\,x = W x . \tag{6}$$
#
# This is the ICA model, with the shocks as sources. So ICA gives us $I - B$, except for one nuisance. Shuffled or rescaled sources are just as independent as the true ones, so ICA returns the rows of $W$ in any order and at any scale. The five steps of the paper's Table 2 clear that up (footnotes 10 and 12). We try them on a market where Pm → Pr → Q. Its shocks are *Laplace*, with a sharp peak and long tails, and we shuffle the columns so that their order gives nothing away. **Step 1** runs ICA.

# %%
weights = {("Pm", "Pr"): 0.8, ("Pr", "Q"): -1.2}
truth = simulate_linear(weights, rows=2000, shocks="laplace", seed=page.seed)
data = truth.data[["Q", "Pm", "Pr"]]

W = ica.unmixing(data.to_numpy(), seed=page.seed)  # step 1
W = W[abs(W[:, 0]).argsort()]  # any order of the rows is as good as another
sources = pd.DataFrame(W, ["s1", "s2", "s3"], data.columns)
sources.round(2)

# %% [markdown]
# Each row is the recipe for one shock, but whose? The shock of Pr, for example, is $P_r - 0.8\,P_m$, and one row is close to a multiple of that. A variable always appears in the recipe for its own shock, so the true $W$ has no zero on its diagonal. In an acyclic graph only one arrangement of the rows achieves that. **Step 2** finds it. Estimates are never exactly zero, so it takes the arrangement with the least $\sum_i 1/|w_{ii}|$, a sum that is huge if any diagonal entry $w_{ii}$ is near zero. **Step 3** divides each row by its diagonal entry, because $I - B$ has ones there. **Step 4** subtracts the result from $I$.
#
# **Step 5** reads off the causal order. If causes come first, every entry above the diagonal of $B$ is zero. So we take the order with the smallest sum of squares there.

# %%
arrangements = [W[list(rows)] for rows in permutations(range(3))]
W2 = min(arrangements, key=lambda w: np.sum(1 / abs(w.diagonal())))  # step 2
W3 = W2 / W2.diagonal()[:, None]  # step 3
B = pd.DataFrame(np.eye(3) - W3, data.columns, data.columns)  # step 4

orders = [list(order) for order in permutations(data.columns)]
order = min(orders, key=lambda o: np.sum(np.triu(B.loc[o, o]) ** 2))  # step 5
order

# %% tags=["hide-input"]
steps = {
    "1. Unmix": sources,
    "2. Permute rows": pd.DataFrame(W2, B.index, B.columns),
    "3. Scale rows": pd.DataFrame(W3, B.index, B.columns),
    "4. Take from I": B,
    "5. Order": B.loc[order, order],
}
figure, axes = plt.subplots(2, 3, figsize=(4.6, 3.5))
shades = LinearSegmentedColormap.from_list("size", ["white", SKY])
for ax, (title, matrix) in zip(axes.flat, steps.items(), strict=False):
    ax.imshow(matrix.abs(), cmap=shades, vmin=0, vmax=1)
    for (row, column), entry in np.ndenumerate(matrix.to_numpy()):
        text = f"{entry:z.1f}".replace("-", "−")
        ax.text(column, row, text, ha="center", va="center", fontsize=9)
    ax.set(xticks=range(3), xticklabels=matrix.columns, title=title)
    ax.set(yticks=range(3), yticklabels=matrix.index)
    ax.tick_params(length=0)
    ax.spines[:].set(visible=True, color=PALE)
axes[1, 2].set_axis_off()
page.figure(
    figure,
    "five-steps",
    data="simulation",
    caption="Table 2 at work. At the end the two true coefficients stand out, both below the diagonal. Rows are effects and columns are causes.",
    alt="Five shaded three-by-three matrices. The second has large entries all along its diagonal, the third has ones there, and the fourth zeros. The fifth has just two large entries: Pm to Pr, near 0.8, and Pr to Q, near minus 1.2.",
)

# %% [markdown]
# We have recovered a chain that PC could not have directed. The package takes the same steps, and then estimates $B$ afresh by regressing each variable on those before it. `method="ica"` asks for these five steps. The other two options switch off safeguards that the published method lacks, and that we come to below.

# %%
rc.lingam(data, method="ica", standardise=False, decide=False)

# %% [markdown]
# ### Pruning
#
# An order allows an arrow from every variable to every later one, and chance makes none of the estimates exactly zero. *Pruning* removes those that are too weak to believe. Our default is a *Wald test*: keep an arrow if its `coefficient` is about twice its standard error, `se`, or more. We drop the weakest arrow and refit until all that remain pass at the 0.05 level.
#
# The paper mentions a Wald test too (footnote 13), but ours is not that one. Theirs tests the entries of ICA's $W$, with ICA's own large-sample variance. Ours tests least-squares coefficients, given the order. Its standard errors are *robust* (the form called HC3): they stay honest when some weeks are wilder than others in every variable at once, as promotion weeks are. `robust=False` gives the classical ones.
#
# ### The prune factor
#
# The paper's own results use a cruder rule (section IV.B). Cut the rows into ten pieces and estimate $B$ in each. If an entry's ten estimates have mean $\bar b$ and standard deviation $s$, keep the arrow when
#
# $$|\bar b| \ge \text{prune factor} \times s ,$$
#
# and report $\bar b$. The factor is 1 unless stated, and a smaller one keeps more arrows. The paper's words, that LiNGAM "is run on each group", might suggest a fresh search for the order in each piece. The MATLAB code that its footnote 18 cites settles the matter: the order is found once, from all the rows, and held fixed. That is `prune="pieces"`. Exercise 2 finds the rule's level, and [the study](study.ipynb#the-prune-factor) works it by hand on juice.
#
# ### Total effects
#
# An entry of $B$ is a *direct* effect. Pm has none on Q, yet a dearer wholesale price does cost sales, by way of Pr. A *total effect* multiplies the coefficients along each path and adds up the paths. Equation 5 does that for every pair at once: the total effects are the entries of $A = (I - B)^{-1}$ off its diagonal. Here the truth for Pm on Q is $0.8 \times -1.2 = -0.96$.

# %%
totals = rc.lingam(data).total_effects
totals.round(2)

# %% [markdown]
# ### A flaw: the answer depends on the units
#
# Step 5 compares the sizes of coefficients, and coefficients have units. Quote Pm in cents and not in dollars, and its row of $B$ grows a hundredfold, noise and all, while its column shrinks a hundredfold. That should not change who leads, but does it? We repeat the fit on many samples of 250 weeks, with one column at a time multiplied by 100.

# %%
rng, runs = np.random.default_rng(page.seed), page.pick(seminar=60, paper=180)
samples = [simulate_linear(weights, 250, "laplace", seed=rng).data for _ in range(runs)]


def share_right(units, standardise):
    fits = [rc.lingam(x * units, "ica", standardise=standardise) for x in samples]
    return np.mean([fit.order == ["Pm", "Pr", "Q"] for fit in fits])


changes = {"none": [1, 1, 1], "Pm × 100": [100, 1, 1], "Pr × 100": [1, 100, 1]}
changes["Q × 100"] = [1, 1, 100]
by_units = pd.DataFrame(
    [[share_right(units, flag) for flag in (False, True)] for units in changes.values()],
    index=pd.Index(changes, name="Change of units"),
    columns=["As published", "Standardised first"],
)
published = by_units["As published"]

# %% tags=["hide-input"]
page.table(
    by_units.map("{:.0%}".format),
    data="simulation",
    caption=f"Share of {runs} samples in which ICA-LiNGAM finds the true order. As published, a change of units can ruin it.",
)

# %% [markdown]
# With "{eval}`published.idxmin()`" the share of correct orders falls from {eval}`f"{published['none']:.0%}"` to {eval}`f"{published.min():.0%}"`, on the very same weeks. Step 5 tends to put the variable with the largest numbers last, because the last row is the only one with no entry above the diagonal, and so the only place where a swollen row costs nothing. That does Q no harm, because Q belongs there. But in scanner data prices are a few dollars and sales are hundreds of packs, so the units alone favour the finding that prices cause sales. The repair is to *standardise* each column, dividing it by its standard deviation, before step 2. `rc.lingam` does so unless told otherwise.
#
# ## Two better searches
#
# ICA solves a harder problem than ours. It looks among all mixing matrices, and only afterwards asks for one that fits a causal order. Two other methods look among causal orders from the start.
#
# ### DirectLiNGAM
#
# DirectLiNGAM (footnote 7) repeats our four-week argument. The first variable in the order has no cause. So if we regress each other variable on it, all the residuals will be independent of it. Find the variable that comes closest to passing that test, and put it first. Then replace the others by their residuals, and repeat among those. Unlike FastICA, this needs no random starting point, but it never goes back on a choice.
#
# ### Scoring orders by likelihood
#
# Maximum likelihood, our default, scores whole orders. An order's *likelihood* is the probability density that its model gives to the data. Given an order, each variable is a regression on earlier ones. Let $f_i$ be the density of the shock in variable $i$'s regression. The shocks are independent, so the log likelihood is a sum over variables $i$ and rows $t$:
#
# $$\begin{aligned}
# \ell &= \sum_i \sum_t \log f_i(e_{it}), \\
# e_{it} &= x_{it} - \sum_{k(j) < k(i)} b_{ij}\, x_{jt} .
# \end{aligned}$$
#
# If each density $f_i$ were Gaussian, every order would reach the same $\ell$. So we let the data choose each $f_i$: heavy-tailed, light-tailed, skewed, or a mixture of two bells that can be spiked or two-peaked. The true order wins because its residuals are pure shocks. A false order's are blends, nearer to Gaussian, and no density can predict those as sharply. We also take a small charge off the score for each arrow, so that needless ones are left out. Here are all six orders on the first 250 weeks, with each score given as its distance below the best.

# %%
short = data.head(250)
fit = rc.lingam(short)
scores = fit.score_orders()
scores.round(1)

# %% [markdown]
# On 250 weeks the true order beats the runner-up ({eval}`scores["order"][1]`) by {eval}`f"{-scores['log_likelihood'][1]:.1f}"`. This difference is a *log likelihood ratio*, and it is a large one, since each unit makes the data about 2.7 times as probable. Two orders tie if they come to the same graph once the needless arrows are gone. Up to six variables we score every order. Beyond that we start from DirectLiNGAM's, and reverse one arrow at a time for as long as the score rises.
#
# Now a fair race. Each data set has three variables, 250 rows, and an arrow between every pair with a weight of size 0.3 to 1.2. All three methods see the same data, in standardised columns. We try eight kinds of shock, which later chapters use too:
#
# | Shocks | Shape |
# |---|---|
# | mildly skewed, skewed, lognormal | A long right tail, and ever more so |
# | promotion | Occasional deep cuts, which give a long left tail |
# | laplace, heavy-tailed | Symmetric, with both tails longer than a Gaussian's |
# | bounded, bimodal | Symmetric, with short tails: spread evenly, or in two clumps |

# %%
methods = {
    "ICA-LiNGAM": {"method": "ica"},
    "DirectLiNGAM": {"method": "direct"},
    "Likelihood": {"method": "likelihood"},
}
race_runs = page.pick(seminar=100, paper=300)
results = []
for shocks in [name for name in SHOCKS if name != "gaussian"]:
    for _ in range(race_runs):
        world = simulate_linear(random_dag(3, seed=rng), 250, shocks, seed=rng)
        for method, options in methods.items():
            found = rc.lingam(world.data, **options)
            results.append((shocks, method, not world.agrees(found.order), world, found))
race = pd.DataFrame(results, columns=["shocks", "method", "wrong", "world", "fit"])
errors = race.pivot_table("wrong", "shocks", "method")[list(methods)]
pooled = errors.mean()

# %% tags=["hide-input"]
ranked = errors.sort_values("ICA-LiNGAM", ascending=False)
ax = ranked.plot.barh(
    figsize=(4.6, 5.4), width=0.85, color=[GREY, PURPLE, INK], legend=False
)
for bars in ax.containers:
    ax.bar_label(bars, fmt="{:.0%}", padding=3, fontsize=9)
ax.set(xlabel="Data sets with a wrong order", ylabel="Shocks")
ax.invert_yaxis()
ax.margins(x=0.12)
ax.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
ax.figure.legend(loc="outside upper center", ncols=3, columnspacing=1)
page.figure(
    ax.figure,
    "three-methods",
    data="simulation",
    caption=f"Scoring orders by likelihood errs least overall, and ICA-LiNGAM most. Each bar is {race_runs} data sets.",
    alt="Grouped bars of the share of wrong orders for three methods and eight kinds of shock. ICA-LiNGAM's bars are by far the longest, above all for mildly skewed shocks. The likelihood's are at or near zero.",
)

# %% [markdown]
# Over all eight kinds of shock, ICA-LiNGAM gets {eval}`f"{pooled['ICA-LiNGAM']:.1%}"` of orders wrong, DirectLiNGAM {eval}`f"{pooled['DirectLiNGAM']:.1%}"` and the likelihood {eval}`f"{pooled['Likelihood']:.1%}"`. On mildly skewed shocks ICA-LiNGAM is wrong {eval}`f"{errors.loc['mildly skewed', 'ICA-LiNGAM']:.0%}"` of the time. FastICA's usual measure of shape treats the two tails alike, so it cannot see skewness, which is the plainest feature of retail data.
#
# Use the likelihood unless you have a reason not to. DirectLiNGAM is faster, which matters with many variables or thousands of refits. ICA-LiNGAM is for following the paper. The [benchmarks](../book/benchmarks.md) repeat the race with other shocks and other software.
#
# ## Knowing when not to answer
#
# Lai and Bessler praise LiNGAM because it is "able to decide in every case". But a procedure that always returns an order will do so whether or not the data hold one. We give the published method two markets in which it cannot know. In the first, Pm → Pr but the shocks are Gaussian. In the second neither price moves the other: both follow the cost of oranges, which we do not observe.

# %%
hidden = {("Cost", "Pm"): 1.0, ("Cost", "Pr"): 0.7}
followers = simulate_linear(hidden, 1000, "skewed", seed=page.seed).data
traps = {
    "Gaussian shocks": market("Pm", "Pr", "gaussian", rows=1000),
    "Hidden cause": followers[["Pm", "Pr"]],
}
as_published = {"method": "ica", "standardise": False, "decide": False}
for name, x in traps.items():
    edge = rc.lingam(x, **as_published).edges.iloc[0]
    print(f"{name}: {edge.cause} → {edge.effect}, p = {edge.pvalue:.0e}")

# %% [markdown]
# Each time we get an arrow with a vanishing p-value. The first is a guess and the second is false. The p-value is not lying: it says that the prices are *related*, and they are. It says nothing of direction.
#
# So `rc.lingam`, whichever method found the order, marks an arrow as `decided` only if it survives a set of rival explanations. The rule is the book's own, and its main part is a test of the model.
#
# ### The test of independent shocks
#
# The model says that the shocks are independent. Their plain correlation is no use as a check, since regression makes it zero. But if two shocks are independent, then *any* function of one is uncorrelated with any function of the other. So we correlate curved functions, which can see such patterns as the fan that the false regression left. Standardise each shock, squeeze it into a bounded range, and take six waves of rising frequency:
#
# $$\begin{aligned}
# \theta(e) &= \tfrac{\pi}{2}\,\{1 + \tanh(e / 2.5)\}, \\
# w_a(e) &= \cos\{a\,\theta(e)\}, \quad a \le 6 .
# \end{aligned}$$
#
# Rescale and combine each shock's waves so that they have mean 0, variance 1 and no correlation among themselves. For shocks $i$ and $j$, form
#
# $$\begin{aligned}
# c_{ab} &= \frac{1}{\sqrt n} \sum_t w_a(e_{it})\, w_b(e_{jt}), \\
# S &= \sum_{a + b \le 4} c_{ab}^2 .
# \end{aligned}$$
#
# Under independence each $c_{ab}$ is close to a standard normal. One combination of the six in $S$ only reflects the error of the fitted slope, so we take it out, and what remains is chi-square with five degrees of freedom. A second sum takes all 36 products, and has 35: it catches lumpy shocks. The test's p-value is the smaller of $p_5 / 0.8$ and $p_{35} / 0.2$, which shares its level between the two sums.
#
# ### The decision rule
#
# Take an arrow $x \to y$, among $d$ variables and $n$ rows. Let $G_x$ and $G_y$ be how far the fitted densities of their shocks improve on a Gaussian, in log likelihood. Let $\ell_t$ and $\ell'_t$ be row $t$'s log likelihood under our order, and under the best order that reverses the arrow. Their difference gives the *log likelihood ratio* $L$ and *Vuong's statistic* $z$, which is $L$ over its standard error:
#
# $$\begin{aligned}
# L &= \textstyle\sum_t (\ell_t - \ell'_t), \\
# z &= \frac{L}{\sqrt n\; \mathrm{sd}(\ell_t - \ell'_t)} .
# \end{aligned}$$
#
# The arrow is decided if it passes seven checks. Otherwise its `reason` names the first that it fails.
# Each line gives that reason, and then what the arrow needs in order to pass.
#
# 1. **Tied values.** Fewer than 5% of the rows repeat any one value of $x$, or of $y$.
# 2. **Dependent shocks.** The pair's shocks pass the test of independence at 0.05.
# 3. **Model rejected.** Every pair's shocks pass it at 0.001 divided by the number of pairs.
# 4. **Weak evidence.** One shock is clearly non-Gaussian, $\max(G_x, G_y) > 1 + 2 \log d$, and $L$ exceeds a margin. The margin is $(n - 50)/40$, but at least 2 and at most $0.8\sqrt n$. It grows with the rows because a faint hidden cause tilts each row a little the same way.
# 5. **Few events.** $z > 1$, and $L$ stays above 2, and above half the margin, when both orders are refitted without any *wild* row: one that lies five standard deviations out and holds a tenth of a shock's variance.
# 6. **Curved reverse.** $L_{\text{curve}} + G_y/2 > 3$. Here $L_{\text{curve}}$ is $L$ when the reversed arrow may be a cubic whose noise has a changing spread.
# 7. **Curved scale.** $L_{\text{scale}} + G_y/2 > 3$. Here $L_{\text{scale}}$ is the log likelihood ratio against two Gaussian variables that are each recorded on a curved scale (a *Gaussian copula*).
#
# A curve can make a cause look non-Gaussian, but seldom the effect's own shock, which is why $G_y$ counts in the arrow's favour in the last two. They are skipped if $L > 40$, since so strong a curve fails the second check. Nothing in the rule depends on the units or the origin of a column. Its constants were chosen by simulation and by trial on the juice, and the [benchmarks](../book/benchmarks.md) say what they cost.
#
# Our two traps need only checks 2 and 4. [Against known truth](known_truth.ipynb) shows the failure that each of the others prevents. Here is the evidence for the two traps, and for a market with a real arrow and skewed shocks.

# %%
cases = {"A real arrow": market("Pm", "Pr", "skewed", rows=1000), **traps}
evidence = pd.concat({name: rc.lingam(x).evidence for name, x in cases.items()})
columns = ["cause", "effect", "independence_p", "non_gaussianity", "log_ratio", "reason"]
evidence.droplevel(1)[columns].round(3).T

# %% [markdown]
# The traps fail in different ways. With Gaussian shocks both directions fit, and $L$ is small. With a hidden cause $L$ may be large, but neither direction fits: the cost of oranges is in the regressor and in the residual, whichever way we regress. One sample of each proves little, so we repeat all three markets many times, with mildly skewed shocks in the first and last, and weights from 0.3 to 1.2.


# %%
def verdict(data, **options):
    """The arrow between two columns, or else the reason that there is none."""
    for arrow in rc.lingam(data[["Pm", "Pr"]], **options).arrows:
        return f"{arrow.cause} → {arrow.effect}" if arrow.decided else arrow.reason
    return "no edge"


markets = {
    "Pm → Pr, skewed shocks": ([("Pm", "Pr")], "mildly skewed"),
    "Pm → Pr, Gaussian shocks": ([("Pm", "Pr")], "gaussian"),
    "A hidden cause, no arrow": (list(hidden), "mildly skewed"),
}
sizes, runs = [60, 120, 250, 1000, 4000], page.pick(seminar=100, paper=300)
verdicts = {}
for name, (arrows, shocks) in markets.items():
    rows, said = np.repeat(sizes, runs), []
    for n in rows:
        drawn = {arrow: rng.uniform(0.3, 1.2) for arrow in arrows}
        said.append(verdict(simulate_linear(drawn, n, shocks, seed=rng).data))
    verdicts[name] = pd.crosstab(rows, np.array(said), normalize="index")

real, gaussian, confounded = verdicts.values()
guesses = gaussian.filter(like="→").sum(axis=1)
false_arrows = confounded.filter(like="→").sum(axis=1)
forward = [  # for each arrow that the default decided in the race: is it the true one?
    run.world.instantaneous.at[arrow.effect, arrow.cause] != 0
    for run in race.query("method == 'Likelihood'").itertuples()
    for arrow in run.fit.arrows
    if arrow.decided
]
kept = sum(forward) / (3 * race_runs * len(errors))

# %% tags=["hide-input"]
inks = {arrow: colour(arrow) for arrow in ("Pm → Pr", "Pr → Pm")}
inks |= {
    "weak evidence": GREY,
    "dependent shocks": PURPLE,
    "other reason": INK,
    "no edge": PALE,
}
figure, axes = plt.subplots(3, 1, figsize=(4.6, 5.6), sharex=True)
for ax, (title, shares) in zip(axes, verdicts.items(), strict=True):
    shares = shares.reindex(columns=list(inks), fill_value=0.0).rename("{:,}".format)
    shares["other reason"] = 1 - shares.sum(axis=1)
    shares.clip(0).plot.barh(ax=ax, stacked=True, color=inks, width=0.8, legend=False)
    ax.set(title=title, xlabel="Data sets", ylabel="Rows", xlim=(0, 1))
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    ax.invert_yaxis()
figure.legend(*ax.get_legend_handles_labels(), loc="outside lower center", ncols=3)
page.figure(
    figure,
    "verdicts",
    data="simulation",
    caption=f"With enough rows each market gets its proper verdict. In short samples a hidden cause sometimes passes for an arrow. Each bar is {runs} data sets.",
    alt="Three panels of stacked bars by sample size. With skewed shocks the true arrow fills nearly all of each bar from 250 rows. With Gaussian shocks weak evidence does. With a hidden cause, dependent shocks grows to most of the bar while false arrows shrink to a sliver.",
)

# %% [markdown]
# At the paper's sample size of about 250, the real arrow is decided in {eval}`f"{real.loc[250, 'Pm → Pr']:.0%}"` of data sets. Gaussian shocks yield an arrow in only {eval}`f"{guesses.mean():.0%}"` over all sizes. Inside the model, caution costs little: in the race above, the default still decided {eval}`f"{kept:.0%}"` of the true arrows, and {eval}`f"{forward.count(False):,}"` of its {eval}`f"{len(forward):,}"` decided arrows pointed the wrong way. (The pink ends in the first panel are false alarms. A test of independence sometimes rejects a true model, however many rows it has.)
#
# The third panel is the warning. A hidden cause yields a false arrow in {eval}`f"{false_arrows[120]:.0%}"` of data sets at 120 rows and {eval}`f"{false_arrows[250]:.0%}"` at 250, and in {eval}`f"{false_arrows[1000]:.0%}"` at 1,000. Why? When one price follows the cost closely, it is almost the cost itself, and so almost a true cause of the other. *Decided* means that the data raised no objection. It is not a proof.
#
# ## A first look at real prices
#
# Here is the default method on one orange juice in the paper's store 21. We use logarithms, in which demand is closer to linear, and for now we ignore the order of the weeks.

# %%
juice = np.log(juice_series(21, "Minute Maid 64 oz")).dropna()
first_look = rc.lingam(juice)
usual = juice["Pr"].value_counts(normalize=True).max()
first_look

# %% [markdown]
# The method finds an order, and the published method would have reported arrows. The book's rule decides none that touches the shelf price, and stops at its first check. This store charged one and the same price in {eval}`f"{usual:.0%}"` of the weeks. A price that is a multiple of a cost, plus a smooth shock, would never repeat itself, so it cannot be such an effect. It could be a cause. But [as we shall see](known_truth.ipynb#tied-values), any variable with ties *looks* like a cause, whether it is one or not.
#
# The display also lists the assumptions that these data fail. One hidden cause is easy to name: last week's prices move both of this week's. [Structural VARs](structural_var.ipynb) remove that one, and [the study](study.ipynb) shows what remains.
#
# ## Findings
#
# - By the Darmois-Skitovich theorem, only the true direction leaves residuals that are independent of the regressors, unless the shocks are Gaussian. That directs edges which PC must leave open.
# - ICA-LiNGAM as published depends on the units of the data. In our example one change of units cut its correct orders from {eval}`f"{published['none']:.0%}"` to {eval}`f"{published.min():.0%}"`.
# - Scoring orders by likelihood got {eval}`f"{pooled['Likelihood']:.1%}"` of orders wrong, against {eval}`f"{pooled['DirectLiNGAM']:.1%}"` for DirectLiNGAM and {eval}`f"{pooled['ICA-LiNGAM']:.1%}"` for ICA-LiNGAM.
# - Deciding every case is no virtue. Gaussian shocks and hidden causes both produce arrows with tiny p-values. The book's rule stops nearly all of the first kind, but at 250 rows a hidden cause still got through {eval}`f"{false_arrows[250]:.0%}"` of the time.
#
# ## Exercises
#
# **Exercise 1.** In the paper, the retail price's shock passes for Gaussian in two series, and the authors say that one Gaussian shock does no harm. Take the chain Pm → Pr → Q. Predict which arrows can be decided when only Pm's shock is Gaussian, and when both prices' shocks are. Then check.

# %% [markdown] tags=["solution"]
# The authors are right: an arrow can be directed if either of its two shocks is non-Gaussian. With both price shocks Gaussian, any rotation of those two shocks is as independent as the true pair, so the edge between the prices stays undecided. The arrow into Q survives, because Q's shock can still be told from the rest. So a failed assumption need not spoil the whole graph.

# %% tags=["solution"]
seen = {}
for count in (1, 2):
    shocks = ["gaussian"] * count + ["skewed"] * (3 - count)
    draws = [simulate_linear(weights, 500, shocks, seed=rng).data for _ in range(40)]
    tables = [rc.lingam(x).edges for x in draws]
    seen[f"{count} Gaussian"] = {
        f"{a} → {b}": np.mean([relation(t, a, b) == f"{a} → {b}" for t in tables])
        for a, b in weights
    }
pd.DataFrame(seen).rename_axis("Share decided").map("{:.0%}".format)

# %% [markdown]
# **Exercise 2.** Show that the [prune factor](#the-prune-factor) is a t-test in disguise. What is its level at the paper's factors, 1 and 0.5? Check on the absent arrow Pm → Q, with `prune="pieces"`.

# %% [markdown] tags=["solution"]
# If the ten estimates have standard deviation $s$, their mean has standard error $s/\sqrt{10}$. So the rule keeps an arrow if $|t| \ge \text{factor} \times \sqrt{10}$, on nine degrees of freedom. The table gives the level of that test: the chance of keeping an arrow that is not there. Halving the factor makes a false arrow more than ten times as likely. Bear that in mind when the paper's footnote 23 finds Pm → Q only at 0.5.

# %% tags=["solution"]
draws = [simulate_linear(weights, 250, "skewed", seed=rng).data for _ in range(300)]
levels = {}
for factor in (1.0, 0.5):
    pruned = [rc.lingam(x, prune="pieces", prune_factor=factor) for x in draws]
    share = np.mean([one.instantaneous.loc["Q", "Pm"] != 0 for one in pruned])
    levels[factor] = {"in theory": 2 * stats.t.sf(factor * 10**0.5, 9), "simulated": share}
pd.DataFrame(levels).T.rename_axis("Factor").map("{:.1%}".format)

# %% [markdown]
# **Exercise 3.** The manager is sure that the retailer leads. Impose that belief with `Knowledge(tiers=["Pr", "Pm"])` on two markets in which the manufacturer really leads, one with skewed shocks and one with Gaussian shocks. Can the data talk back?

# %% [markdown] tags=["solution"]
# Only if they are non-Gaussian. The edge table cannot help: it marks the arrow as *assumed* in both markets. But with skewed shocks the imposed direction leaves dependent shocks, and the result's display says so. With Gaussian shocks the false direction fits perfectly, except for the one time in twenty that the test rejects by chance. Prior knowledge comes out no truer than it went in.

# %% tags=["solution"]
belief, objections = Knowledge(tiers=["Pr", "Pm"]), {}
for shocks in ("skewed", "gaussian"):
    draws = [simulate_linear({("Pm", "Pr"): 0.8}, 250, shocks, seed=rng) for _ in range(40)]
    told = [rc.lingam(x.data, knowledge=belief) for x in draws]
    objections[shocks] = np.mean([one.independence.loc["Pm", "Pr"] < 0.05 for one in told])
pd.DataFrame(objections, index=["Independence rejected"]).map("{:.0%}".format)

# %% [markdown]
# **Exercise 4 (open-ended).** We never observe the wholesale price itself, only a noisy figure worked out from the store's margin. Add measurement error to Pm in a market where Pm → Pr. Can you make LiNGAM decide the *wrong* direction? Which assumption have you broken, and would more rows help?

# %% [markdown] tags=["solution"]
# A good answer sees that the true wholesale price has become a hidden common cause of its own record and of Pr. If the record is noisy and the shelf price follows the true cost closely, then Pr is the better measure of that cost, and looks like the cause. The answer varies the noise, counts verdicts over many samples, and notes that more rows help only slowly: the closer Pr is to the true cost, the less dependence there is to find. [What the accounts can fake](accounts.ipynb) follows this thought into the real data.

# %% tags=["solution"]
tally = {}
for noise in (0.05, 0.3, 2.0):
    chain = {("True", "Pm"): 1.0, ("True", "Pr"): 1.0}
    draws = [
        simulate_linear(chain, 250, "skewed", scales=[1, noise, 0.3], seed=rng)
        for _ in range(40)
    ]
    tally[f"noise {noise}"] = pd.Series([verdict(x.data) for x in draws]).value_counts()
pd.DataFrame(tally).fillna(0).astype(int)

# %% [markdown]
# ## Reading
#
# - Lai and Bessler (2015), sections III.A and III.B. The [next chapter](higher_moments.ipynb) takes up section III.C, and [the study](study.ipynb) tests footnote 16's figure for how often the order is recovered.
# - Shimizu, Hoyer, Hyvärinen and Kerminen (2006) introduced LiNGAM, and Shimizu and others (2011) DirectLiNGAM. Hyvärinen, Karhunen and Oja (2001), *Independent Component Analysis*, is the standard text.
# - Hyvärinen and Smith (2013) compare the two directions of a pair by a likelihood ratio. Our DirectLiNGAM uses their measure, as the `lingam` package's does.
# - Darmois (1953) and Skitovich (1953) proved the theorem independently. Vuong (1989) gave the statistic for comparing two models, neither of which contains the other.
