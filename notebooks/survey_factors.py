# %% [markdown]
# # The survey and its factors
#
# A chain's head of buying has money for one project. Should she train her store managers, or
# hire a different kind of buyer? Her scanners cannot say. No till records how well a store is
# run, or whether a range suited its customers. So she sends out a questionnaire, and gets back
# dozens of noisy ratings from each of a few hundred people.
#
# Before she can ask what causes what, she must ask what she has measured. That is the job of
# factor analysis, and it is where Rogers (2020) begins.
#
# > **Aims.** After this chapter you can find a factor's loadings by hand, choose the number of
# > factors, read a rotated solution, judge whether a sum of items is reliable, and say what an
# > eigenvalue does not tell you.
# >
# > **Prerequisites.** Correlation and regression, and the idea of an eigenvalue. Part I is not
# > needed.
# >
# > **Time.** About 90 minutes. **Follows** Rogers (2020), the introduction and Table 1.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.colors import LinearSegmentedColormap

import retailcausal as rc
from retailcausal.plots import style
from retailcausal.plots.graphs import draw_graph
from retailcausal.publishing.claims import Claim, outcome, verdict
from retailcausal.publishing.page import Page

page = Page()

# %% [markdown]
# ## The question of Part II
#
# A *causal graph* draws an arrow from each cause to its effect. Part I searches for a graph that
# nobody knows. In Part II the graph is given. Bahng, Kincade and Rogers (2018)
# proposed that a retailer's results arise like this.

# %% tags=["hide-input"]
fig, ax = plt.subplots(figsize=(4.6, 2.6))
draw_graph(rc.data.simulate_survey().graph, ax, size=11)
meanings = {
    "SM": ("store management", 0.3),
    "BD": ("buyer demographics", -0.34),
    "AS": ("assortment\nsuccess", 0),
    "FP": ("firm\nperformance", -0.45),
}
for node, (meaning, rise) in meanings.items():
    x, y = style.POSITIONS[node]
    ax.text(x - 0.72 * (node == "AS"), y + rise, meaning, ha="center", va="center")
page.figure(
    fig,
    "survey-graph",
    data="diagram",
    caption="The graph of the paper's equations 1 and 2. Management and the buyer's background act on performance "
    "both directly and through the success of the assortment.",
    alt="Arrows run from SM and from BD to both AS and FP, and from AS to FP.",
)

# %% [markdown]
# Each circle is a *node*, and each node stands for a *block* of survey questions. SM is store
# management. BD is buyer demographics: the background of the *buyer*, the employee who chooses
# what the store will sell. AS is the success of the *assortment*, the range of goods on offer. FP
# is the firm's performance.
#
# Rogers uses this graph twice. First he fits it as a *structural equation model* (SEM), a set of
# regressions between the nodes, which gives each arrow a strength, called its *path*. Then he
# builds a neural network, a flexible kind of regression, in the same shape to predict FP. A
# network learns by passing through the data many times, each time lowering a measure of misfit
# called the *loss*.
#
# His finding joins the two models. When the node with the weakest paths, BD, is taken out, the
# loss in the first pass is 62.5% lower. He concludes that an SEM can tell us which node to
# remove, so that a network learns sooner.
#
# His introduction places the idea among its neighbours. Others had paired an SEM with a network
# (Xu et al. 2019), used graphs of products in retail (Dong 2019), learnt the graph inside a
# network (Yu et al. 2019), or fitted an SEM with a network's optimiser (van Kesteren and Oberski
# 2019). He argues for keeping the two steps apart: check the graph
# first, then train.
#
# We follow him step by step: the factors here, then [the SEM](sem.ipynb),
# [the network](bayesian_network.ipynb), [its architecture](architecture.ipynb) and
# [the removal of nodes](removing_nodes.ipynb). In Part III we ask
# [why the loss falls](convergence.ipynb).
#
# ## A stand-in for the survey
#
# The survey is not public. So we simulate a *stand-in* for it, and we say that a value is
# *planted* when we have built it into the simulation. The paper's own figures are missing from
# our copy of it. But the author's repository holds a path diagram, which gives the paths and the
# *loadings*, which say how closely each question follows its node. His script supplies a few more
# facts. The rest we must assume.

# %% tags=["hide-input"]
sources = pd.DataFrame(rc.data.SURVEY_SOURCES.items(), columns=["value", "source"])
page.table(
    sources,
    data="printed",
    caption="What the simulated survey takes from Rogers, and what it assumes.",
)

# %%
survey = rc.data.simulate_survey(respondents=359, seed=page.seed)
survey.data[["sm1", "sm2", "as1", "as7", "fp1", "fp6", "bd1", "bd8", "bd12", "BD"]].head()

# %% [markdown]
# A row is one respondent. An *item* is one rating from 1 to 5. SM has 9 items, AS has 12 and FP
# has 10. Half of the AS and FP items compare the firm with its sales plan, and half with its
# rivals. Rogers's diagram makes nothing of that split, and neither does our stand-in: all of a
# node's items follow the node directly.
#
# ### Nominal questions and dummy variables
#
# BD is different. Its 12 questions are *nominal*: the answers are categories, such as a type of
# degree, and the letters are only labels. A model needs a *dummy*, a column of zeros and ones,
# for each possible answer.

# %%
dummies = pd.get_dummies(survey.data[survey.blocks["BD"]])
score_match = survey.data["BD"].corr(survey.latent["BD"])
dummies.shape

# %% [markdown]
# Remember that number. BD has more columns than the other three nodes together, and
# [much will turn on it](convergence.ipynb).
#
# To draw one arrow from BD, an SEM needs a single number, or *score*, for each respondent. One
# could regress FP on the dummies and use the fitted values. But a score built to predict FP will
# seem to predict FP, even if BD is pure noise (Exercise 2). Our column `BD` never sees the
# outcome. It is the first axis of a *multiple correspondence analysis*, the pattern of answers
# along which the respondents differ most. In the simulation BD acts through one true score, and
# our column has a correlation of {eval}`f"{score_match:.2f}"` with it. That is a kindness of our
# design: in a real survey, the main pattern in the answers need not be the one that matters.
#
# > **What a stand-in can show.** We planted Rogers's paths, so finding them again tests our code
# > and says nothing about retailers. What the stand-in *can* show is how a method behaves when
# > the truth is known, and whether one of his results follows from another.
#
# Now look at the answers as the head of buying would, through their correlations.

# %%
scales = {node: survey.blocks[node] for node in ("SM", "AS", "FP")}
correlations = survey.data[[*survey.items, "BD"]].corr()

# %% tags=["hide-input"]
signed = LinearSegmentedColormap.from_list("", [style.VERMILION, "white", style.BLUE])


def shade(ax, table, groups, limit):
    """A heat map whose rows are ruled and labelled by group."""
    image = ax.imshow(table, cmap=signed, vmin=-limit, vmax=limit, aspect="auto")
    edges = np.cumsum([0, *map(len, groups.values())]) - 0.5
    ax.set_yticks((edges[:-1] + edges[1:]) / 2, list(groups))
    ax.hlines(edges[1:-1], *ax.get_xlim(), color=style.INK, linewidth=0.5)
    ax.tick_params(length=0)
    ax.spines[:].set_visible(True)
    return image


fig, ax = plt.subplots(figsize=(4.6, 3.7))
image = shade(ax, correlations, scales | {"BD": ["BD"]}, limit=0.7)
ax.set_xticks(ax.get_yticks(), [*scales, "BD"])
ax.set(xlabel="Items, one a column", ylabel="Items, one a row")
fig.colorbar(image, label="Correlation", shrink=0.7, extend="both")
page.figure(
    fig,
    "item-correlations",
    data="simulated survey",
    caption="Items of one node correlate most. AS and FP items also correlate well with each "
    "other, but the BD score hardly correlates with anything.",
    alt="A heat map of correlations with a dark block for SM, two blocks for AS and FP that nearly merge, "
    "and a nearly white last row and column for BD.",
)

# %% [markdown]
# The blocks on the diagonal are what a factor looks like. Why should two ratings move together? Not because
# one causes the other, but because both reflect something that we did not observe.
#
# ## Factors, loadings and communality, by hand
#
# Call that something $f$, a *factor*. With the items and the factor scaled to variance 1, write
#
# $$x_j = \lambda_j f + \varepsilon_j ,$$
#
# where each item's noise $\varepsilon_j$ is unrelated to $f$ and to the other items' noise. The
# slope $\lambda_j$ is the item's *loading*. Its square is the item's *communality*, the share of
# its variance that the factor explains. The remainder, $\theta_j = 1 - \lambda_j^2$, is its
# *uniqueness*.
#
# We cannot regress on $f$, since nobody has seen it. But two items share only $f$, so their
# correlation is $r_{jk} = \lambda_j \lambda_k$. Three items give three such equations in three
# unknowns, and
#
# $$\frac{r_{12}\, r_{13}}{r_{23}}
#   = \frac{\lambda_1 \lambda_2 \cdot \lambda_1 \lambda_3}{\lambda_2 \lambda_3} = \lambda_1^2 .$$

# %%
three = survey.data[["sm3", "sm6", "sm9"]]
r12, r13, r23 = three.corr().to_numpy()[[0, 0, 1], [1, 2, 2]]
by_hand = np.sqrt([r12 * r13 / r23, r12 * r23 / r13, r13 * r23 / r12])

package = rc.factor_analysis(three, factors=1).loadings["F1"]
planted = survey.loadings[three.columns]
pd.DataFrame({"by hand": by_hand, "package": package, "planted": planted}).round(3)

# %% [markdown]
# Three correlations have told us how closely each item follows a variable that is not in the
# data. The package agrees with our arithmetic. Both differ somewhat from the planted values,
# because of sampling error.
#
# With $d$ items and $k$ factors, the same reasoning gives the whole correlation matrix:
#
# $$R = \Lambda \Phi \Lambda^\top + \Theta .$$
#
# Here $\Lambda$ holds the loadings, with a row for each item and a column for each factor. $\Phi$
# holds the correlations between factors, and the diagonal matrix $\Theta$ the uniquenesses. There
# are now more equations than unknowns, so we choose the closest fit. *Principal-axis factoring*,
# the package's default, minimises the squared differences between the two sides. *Maximum
# likelihood* assumes Gaussian items and in return gives a test of fit. The analysis is
# *exploratory* because every item may load on every factor.
#
# ## How many factors? Eigenvalues and parallel analysis
#
# First, is there anything to factor? *Bartlett's test* asks whether the correlations could all be
# zero. The *Kaiser-Meyer-Olkin* measure (KMO) asks whether they shrink when the other items are
# held fixed, as they should if common factors made them. It runs from 0 to 1, and unrelated items
# give about 0.5.

# %%
first = rc.factor_analysis(survey.items, factors=1)
print(f"KMO {first.kmo:.2f}")
print("Bartlett: chi-square {chisq:,.0f} on {df} df".format(**first.bartlett))

# %% [markdown]
# Both say yes, as they nearly always do. The number of factors is harder.
#
# Picture the respondents as a cloud of points, with one dimension for each standardised item. The
# cloud's first *principal axis* is the direction in which it is longest. The second is the
# longest at right angles to the first, and so on. An *eigenvalue* of $R$ is the variance along
# one of these axes. The $d$ eigenvalues sum to $d$, and each strong factor makes one of them
# large. An old rule keeps a factor for each eigenvalue above 1. Let us try it on pure noise of
# the survey's size.

# %%
noise = np.random.default_rng(page.seed).normal(size=survey.items.shape)
above_one = (np.linalg.eigvalsh(np.corrcoef(noise.T)) > 1).sum()
print(f"The rule finds {above_one} factors in noise.")

# %% [markdown]
# Sampling alone spreads the eigenvalues around 1. *Parallel analysis* mends the rule. Draw many
# samples of pure noise, and keep the first factor only if our largest eigenvalue beats the
# noise's largest in 95% of them. Then compare the second largest, and go on until a comparison
# fails. A variant uses the *reduced* matrix, whose diagonal holds estimates of the communalities
# in place of ones.

# %%
plain = rc.sem.parallel_analysis(survey.items, seed=page.seed)
reduced = rc.sem.parallel_analysis(survey.items, reduced=True, seed=page.seed)

# %% tags=["hide-input"]
fig, axes = plt.subplots(1, 2, figsize=(4.6, 3), sharey=True)
for ax, title, found in zip(axes, ["Plain", "Reduced"], [plain, reduced], strict=True):
    top = found.table.head(6)
    ax.plot(top["threshold"], "--", color=style.GREY, label="chance")
    ax.plot(top["eigenvalue"], "o-", color=style.BLUE, mfc="white", label="not kept")
    ax.plot(top.loc[top["kept"], "eigenvalue"], "o", color=style.BLUE, label="kept")
    ax.set(title=f"{title}: keep {found.factors}", xlabel="Rank", xticks=top.index)
axes[0].set(ylabel="Eigenvalue (log scale)", yscale="log")
axes[0].set_yticks([0.3, 1, 3, 10], ["0.3", "1", "3", "10"])
fig.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
page.figure(
    fig,
    "scree",
    data="simulated survey",
    caption="Three factors were planted. The third is borderline in the plain form of parallel "
    "analysis, and clear in the reduced form.",
    alt="Two plots of falling eigenvalues, each with a dashed line for chance. On the left the "
    "third eigenvalue lies near the line, and on the right well above it.",
)

# %% [markdown]
# The plain form keeps {eval}`plain.factors` factors, but the third eigenvalue is so near its
# threshold that another sample could go either way. AS and FP correlate strongly, so the first
# eigenvalue takes most of their variance and leaves little for the one that tells them apart. The
# reduced form keeps {eval}`reduced.factors`. It is the more sensitive, and on real surveys it also
# picks up trifles, such as two items that are worded alike. Neither is always right. We take three
# factors, as the graph intends, and see whether they make sense.
#
# ## Rotation
#
# The data fix $\Lambda \Phi \Lambda^\top$, but not $\Lambda$. Turn the factors' axes and the
# loadings change, while the fit stays exactly the same. A *rotation* chooses the axes that are
# easiest to read, with each item on few factors. *Varimax* keeps the factors uncorrelated.
# *Oblimin* lets them correlate.

# %%
fits = {
    rotation: rc.factor_analysis(survey.items, factors=3, rotation=rotation)
    for rotation in ("none", "varimax", "oblimin")
}

# %% tags=["hide-input"]
fig, axes = plt.subplots(1, 3, figsize=(4.6, 3.7), sharey=True)
for ax, (rotation, fit) in zip(axes, fits.items(), strict=True):
    image = shade(ax, fit.loadings, scales, limit=1)
    ax.set_xticks(range(3), fit.loadings.columns)
    ax.set(title=rotation.replace("none", "unrotated").capitalize(), xlabel="Factor")
axes[0].set_ylabel("Items, one a row")
fig.colorbar(image, ax=axes, label="Loading", shrink=0.7)
page.figure(
    fig,
    "rotations",
    data="simulated survey",
    caption="Three solutions with exactly the same fit. Oblimin shows the three nodes most cleanly.",
    alt="Three heat maps of loadings. Unrotated, every item loads on the first factor. Varimax "
    "shows three blocks on a pale blue ground, and oblimin three blocks on a white ground.",
)

# %% [markdown]
# Unrotated, the first factor is a blend of everything and the rest are *contrasts*, which set
# some groups (blue) against others (orange). Rotation finds the groups. We name each oblimin
# factor after its items, and see how the factors correlate.

# %%
found = fits["oblimin"]
names = {found.assignment[items].mode()[0]: node for node, items in scales.items()}
placed = sum(
    found.assignment[items].map(names).eq(node).sum() for node, items in scales.items()
)
between = found.factor_correlations.rename(index=names, columns=names)
between.loc[list(scales), list(scales)].round(2)

# %% [markdown]
# Oblimin puts {eval}`placed` of the 31 items with their own node, and finds that all the factors
# correlate: {eval}`f"{between.loc['AS', 'FP']:.2f}"` for AS and FP. Varimax is the habit of many
# analysts, and here it is the wrong choice. It sets these correlations to zero by decree, and
# smears them over the loadings as the pale wash in the middle panel. Yet they are the very thing
# that the arrows of the graph must explain.
#
# ## Reliability: alpha and omega
#
# Rogers's network predicts the sum of the FP items. The *reliability* of a sum is the share of
# its variance that comes from the factor. Under one factor it is McDonald's *omega*,
#
# $$\omega = \frac{(\sum_j \lambda_j)^2}{(\sum_j \lambda_j)^2 + \sum_j \theta_j} .$$
#
# The numerator is the signal. It grows with the square of the number of items, while the noise
# grows only in proportion to it, so long scales are reliable. Cronbach's *alpha* is the same
# quantity when all the loadings are equal. In a simulation we can check both against the truth:
# the squared correlation of the sum with the real node.


# %%
def reliabilities(survey):
    table = rc.sem.reliability(survey.data, scales)[["items", "alpha", "omega"]]
    totals = pd.DataFrame(
        {n: survey.data[items].sum(axis=1) for n, items in scales.items()}
    )
    return table.assign(truth=totals.corrwith(survey.latent[list(scales)]) ** 2)


table = reliabilities(survey)
table.round(2)

# %% [markdown]
# Each of these scales really is one factor, and the coefficients are close to the truth. Now
# suppose that the questions about the plan and those about rivals measure somewhat different
# things. We can plant two such *sub-factors* in each of AS and FP, which correlate 0.85 with their
# node. They are our addition, and we shall use them to see what a wrong model does.

# %%
split = rc.data.simulate_survey(subfactor_loading=0.85, seed=page.seed)
split_table = reliabilities(split)
split_table.round(2)

# %% [markdown]
# For AS and FP the coefficients now flatter, because they count what each sub-factor has to itself
# as signal. A high alpha does not show that a scale measures one thing.
#
# Even a reliable sum is part noise, and the noise weakens its correlation with everything else.
# Regressions between sums would get the paths wrong, and that is why
# [the next chapter](sem.ipynb) fits the loadings and the paths together.
#
# ## Reading Table 1
#
# Rogers reports a factor analysis in his Table 1. He takes BD's small eigenvalue and its small
# share of variance as a first sign that BD is the weak node.

# %%
printed = pd.DataFrame(
    {
        "eigenvalue": [3.24, 1.0, 0.73, 0.61, 0.23, 0.182],
        "% of variance": [22.41, 23.27, 24.21, 22.04, 8.05, 0.03],
    },
    index=["AS_plan", "AS_rivals", "FP_plan", "FP_rivals", "SM", "BD"],
)
ratio, sums = printed["% of variance"] / printed["eigenvalue"], printed.sum()

# %% tags=["hide-input"]
page.table(
    pd.concat([printed, sums.to_frame("sum").T]).assign(**{"% ÷ eigenvalue": ratio}),
    "table-one-printed",
    data="printed",
    caption="The paper's Table 1. The last row and the last column are ours.",
)

# %% [markdown]
# A factor's share of variance is its eigenvalue divided by one fixed total, so the last column
# should be the same in every row. It runs from {eval}`f"{ratio.min():.1f}"` to
# {eval}`f"{ratio.max():.0f}"`. So the two columns cannot be measuring the same thing, and we must
# work out what each one is.
#
# The paper offers two descriptions of the shares, and neither quite fits. Its text calls them
# communalities, but the shares add to 100%, which communalities have no reason to do. Its caption
# calls them shares of the variance in FP, but two of the rows *are* FP.
#
# The sums give a clue. The eigenvalues fall in order and add to
# {eval}`f"{sums['eigenvalue']:.2f}"`, just as those of the correlation matrix of *six* variables
# would. So perhaps each group was reduced to one score, and the six scores were analysed. Each
# principal axis would then be a weighted mixture of the six scores. The squares of its weights add
# to 1, so we can call each square that score's *share* of the axis. The printed shares add to
# {eval}`f"{sums['% of variance']:.2f}"`%, as they would if they were the shares of one axis.
#
# This is only a guess, for the paper does not say. But we can test it, since our stand-in was built
# from the path diagram and takes no eigenvalue or share from Table 1. To keep chance out of it, we
# use a huge survey. Each row below is one axis: its eigenvalue, then each score's share of it.


# %%
def principal_axes(**planted):
    huge = rc.data.simulate_survey(20_000, seed=page.seed, **planted)
    groups = huge.factors | {"BD": ["BD"]}
    scores = pd.DataFrame(
        {name: huge.data[groups[name]].sum(axis=1) for name in printed.index}
    )
    roots, vectors = np.linalg.eigh(scores.corr())  # smallest first
    shares = pd.DataFrame(
        vectors.T[::-1] ** 2, pd.RangeIndex(1, 7, name="rank"), printed.index
    )
    return shares.assign(eigenvalue=roots[::-1])[["eigenvalue", *printed.index]]


six, six_split = principal_axes(), principal_axes(subfactor_loading=0.85)
page.table(
    six.map("{:.2f}".format),
    "six-axes",
    data="simulated survey",
    caption="The principal axes of six scores. BD has the least share of the first axis, nearly "
    "all of the second, and none of the last.",
)

# %% tags=["hide-input"]
fig, ax = plt.subplots(figsize=(4.6, 3.1))
roots = six["eigenvalue"]
ax.bar(six.index, roots, color=style.PALE, label="from Rogers's diagram")
ax.bar(six.index, roots * six["BD"], color=style.colour("BD"), label="BD's part of it")
ax.plot(six.index, printed["eigenvalue"], "D", color=style.INK, label="printed in Table 1")
ax.set(xlabel="Rank of the axis", ylabel="Eigenvalue")
ax.legend()
page.figure(
    fig,
    "table-one",
    data=["simulated survey", "printed"],
    caption="Six scores give nearly the eigenvalues of Table 1. But BD's is the second largest, "
    "not the smallest.",
    alt="Six falling bars with the printed eigenvalues as diamonds near their tops. The second "
    "bar is almost wholly in BD's colour.",
)

# %% [markdown]
# All six eigenvalues are close to the printed ones, though we tuned nothing to them. The first row
# of our table is close to the printed shares too: just over a fifth for each half of AS and FP, less for SM
# and almost nothing for BD. So Rogers's diagram and his table agree with each other, and the column
# of shares seems to say how much each score contributes to the *first* axis.
#
# The eigenvalues, though, do not belong to the table's rows. Software prints them from the largest
# down, and each belongs to an axis that mixes all the variables. Whichever group is listed last
# gets the smallest. A variable that is unrelated to the rest keeps its own unit of variance, and so
# makes an eigenvalue near **one**. Our second eigenvalue is
# {eval}`f"{six.loc[2, 'eigenvalue']:.2f}"`, and BD makes up {eval}`f"{six.loc[2, 'BD']:.0%}"` of
# its axis. Table 1's second eigenvalue is 1.0.
#
# The last two axes are contrasts between halves that nearly repeat each other. With our sub-factors
# planted, their eigenvalues would be {eval}`f"{six_split.loc[5, 'eigenvalue']:.2f}"` and
# {eval}`f"{six_split.loc[6, 'eigenvalue']:.2f}"`, well above the printed ones. That favours
# Rogers's choice to give AS and FP one factor each.
#
# If our reading is right, Table 1 does show that BD stands apart from the other nodes, as Rogers
# says. The signs are its share and the *second* eigenvalue. Whether BD is a weak *cause* is a
# question about paths, and eigenvalues know nothing of arrows (Exercise 1).
#
# The book keeps a [ledger](../book/ledger.md) of the paper's claims. Here are this chapter's rows,
# each with the rule that judges it.

# %% tags=["hide-input"]
six_scores = "Six scores simulated from Rogers's diagram (our reading of Table 1)"
page.claim(
    Claim(
        id="R-table1-consistent",
        claim="Table 1 gives each factor's eigenvalue and its share of variance.",
        printed="Eigenvalues 3.24 to 0.182; shares 22.41% to 0.03%",
        ours=f"Share ÷ eigenvalue runs from {ratio.min():.1f} to {ratio.max():.0f}",
        data="Printed Table 1",
        rule="Share ÷ eigenvalue is the same in every row, to within 10%. Partly: the two columns rank the rows alike.",
        verdict=verdict(
            ratio.max() < 1.1 * ratio.min(),
            printed["eigenvalue"].rank().equals(printed["% of variance"].rank()),
        ),
    ),
    evidence="table-one-printed",
)
owns_last = six.loc[6, "BD"] > 0.5
page.claim(
    Claim(
        id="R-table1-bd-weak",
        claim="BD's weakness shows in its having the smallest eigenvalue.",
        printed="0.182, the least of six",
        ours=f"BD is {six.loc[6, 'BD']:.1%} of the last axis, and {six.loc[2, 'BD']:.0%} of the second",
        data=six_scores,
        rule="BD makes up more than half of the axis with the smallest eigenvalue.",
        on_stand_in=outcome(owns_last),
        verdict=verdict(owns_last),
    ),
    evidence="table-one",
    related=["R-table1-bd-share"],
)
least = {six.loc[1, printed.index].idxmin(), printed["% of variance"].idxmin()} == {"BD"}
page.claim(
    Claim(
        id="R-table1-bd-share",
        claim="BD has the smallest share of variance.",
        printed="0.03%, against 8.05% to 24.21%",
        ours=f"BD is {six.loc[1, 'BD']:.1%} of the first axis",
        data=f"Printed Table 1. {six_scores}",
        rule="BD's share is the least in the table, and the least of the first axis that the diagram implies.",
        on_stand_in=outcome(least),
        verdict=verdict(least),
    ),
    evidence="six-axes",
)
last_two = [axes["eigenvalue"].tail(2).sum() for axes in (printed, six, six_split)]
page.claim(
    Claim(
        id="R-subfactors",
        claim="AS and FP each have two factors: against the plan, and against competitors.",
        printed="Two rows each in Table 1; one factor each in the author's diagram",
        ours="The last two eigenvalues sum to {:.2f} as printed, {:.2f} without sub-factors and {:.2f} with ours".format(
            *last_two
        ),
        data=f"{six_scores}. Only the items' own correlations could rule out weaker sub-factors",
        rule="The printed sum is nearer to the one with sub-factors.",
        on_stand_in=outcome(
            abs(last_two[0] - last_two[2]) < abs(last_two[0] - last_two[1])
        ),
    ),
    evidence="table-one",
)

# %% [markdown]
# ## A real survey
#
# Simulated people are obliging. Here are real ones: advertisers who rated a Yellow Pages product
# from 1 to 10 (Rossi, Gilula and Allenby 2001, as distributed with the R package bayesm). The
# questionnaire has one overall item, three on price and six on effectiveness, so we expect two
# factors.

# %%
ratings = rc.data.load_satisfaction()
two = rc.factor_analysis(ratings, seed=page.seed)  # parallel analysis chooses the number
three_factors = rc.factor_analysis(ratings, factors=3)
test = rc.factor_analysis(ratings, factors=3, method="ml").fit

# %% tags=["hide-input"]
both = pd.concat(
    {"two factors": two.loadings, "three factors": three_factors.loadings}, axis=1
)
both = both.map(lambda loading: f"{loading:.2f}" if abs(loading) >= 0.3 else "")
page.table(
    both.rename(index=lambda q: f"{q}: {rc.data.SATISFACTION_ITEMS[q]}"),
    data="satisfaction",
    caption="Oblimin loadings, with those under 0.3 left blank. The items do not divide quite as the questionnaire does.",
)

# %% [markdown]
# Parallel analysis keeps {eval}`two.factors` factors for these {eval}`f"{two.nobs:,}"` people. They explain
# {eval}`f"{two.variance['cumulative'].iloc[-1]:.0%}"` of the variance and correlate {eval}`f"{two.factor_correlations.iloc[0, 1]:.2f}"`. But two of the effectiveness items, q5
# and q6, side with price. A third factor explains why: *does it bring me customers?* (q5 and q6,
# with the overall rating) is one question, and *is it well distributed?* (q9 and q10) is another.
# Those names are our reading, and the data do not supply them.
#
# Even three factors fail the maximum-likelihood test, with a chi-square of {eval}`f"{test['chisq']:.0f}"` on
# {eval}`test["df"]` degrees of freedom. With this many rows, the test notices small flaws. Real items load
# on several factors and real models fit only roughly. Bear that in mind whenever our simulated
# survey looks tidy.
#
# ## Findings
#
# - Correlations between items reveal how closely each follows a factor that nobody observed.
# - The number of factors and the rotation are choices. Where a graph says that factors cause one
#   another, the rotation must let them correlate.
# - The eigenvalues and the shares of variance in Table 1 do not correspond row by row.
# - Read as the sorted eigenvalues of six scores, and the scores' shares of the first axis, they
#   agree with Rogers's path diagram and show that BD stands apart. The case that it is a weak
#   *cause* must rest on the SEM.
# - BD has by far the most columns: 39, against 31 for all the other nodes together.
#
# ## Exercises
#
# **Exercise 1.** Swap the roles of SM and BD, so that BD has the strong paths and SM the weak
# ones. Predict what happens to the six eigenvalues, then look. Could a reader of the eigenvalue
# column tell the two worlds apart?

# %% [markdown] tags=["solution"]
# Hardly. There is still one score that stands apart and five that move together, so the sorted
# eigenvalues barely change. Only the eigen*vectors* show that the second axis has passed from BD
# to SM. A table that printed the smallest eigenvalue beside BD would call it weak in both worlds.

# %% tags=["solution"]
other = principal_axes(bd_as=0.49, bd_fp=0.17, sm_as=0.09, sm_fp=0.05)
columns = ["eigenvalue", "SM", "BD"]
pd.concat({"BD weak": six[columns], "BD strong": other[columns]}, axis=1).round(2)

# %% [markdown]
# **Exercise 2.** Simulate a survey in which BD is unrelated to everything. Form a BD score by
# regressing the FP total on the dummies. How strongly does it correlate with FP? Work out roughly
# what to expect before you run it.

# %% [markdown] tags=["solution"]
# The 39 dummies of 12 questions give 27 free slopes. Each explains about $1/(n-1)$ of the variance
# by chance, so the correlation is near $\sqrt{27/358} \approx 0.27$. That is five times the
# published path from BD to FP, and it comes from nothing. The blind score stays near zero.

# %% tags=["solution"]
null = rc.data.simulate_survey(bd_as=0, bd_fp=0, sm_bd=0, seed=page.seed)
design = pd.get_dummies(null.data[null.blocks["BD"]], dtype=float)
total = null.data[null.blocks["FP"]].sum(axis=1)
peeking = design @ np.linalg.lstsq(design, total)[0]
print(f"fitted to FP: {peeking.corr(total):.2f}; blind: {null.data['BD'].corr(total):.2f}")

# %% [markdown]
# **Exercise 3.** Suppose that `sm9` had been worded the other way round, so that 1 is best. What
# happens to its loading, to its communality, and to the reliability of the SM total?

# %% [markdown] tags=["solution"]
# The loading changes sign and the communality stays the same: a factor model does not care which
# way an item points. A sum does. The item now cancels part of the signal, and the reliability
# falls below SM's value in our earlier table. Turn such items round before adding them. The
# column `reversed` names them, and [the survey command](../book/survey_command.md) turns them for you.

# %% tags=["solution"]
as_asked = survey.data[survey.blocks["SM"]]
turned = as_asked.assign(sm9=6 - as_asked["sm9"])
print(rc.factor_analysis(turned, factors=1).loadings.loc["sm9"].round(2).to_dict())
rc.sem.reliability(turned).round(2)

# %% [markdown]
# **Exercise 4 (open-ended).** Some people give high marks to everything. How much of the real
# survey's first eigenvalue might be this habit, and not satisfaction? What would the same habit do
# to the paths of a survey in which one person rates the causes and the effect?

# %% [markdown] tags=["solution"]
# A good answer sees that the habit is a hidden common cause of all the items. It raises every
# correlation, and so can fake paths between nodes. These data cannot separate it from real
# overall satisfaction, since both lift all ten ratings. Dropping those who gave one mark
# throughout, as below, removes only the plainest cases. Subtracting each person's mean removes
# the habit and the satisfaction together. The cure lies in the design: items worded in both
# directions, or performance taken from the accounts.

# %% tags=["solution"]
varied = ratings[ratings.nunique(axis=1) > 1]
print(f"{1 - len(varied) / len(ratings):.1%} gave one mark throughout")
for label, rows in {"everyone": ratings, "the rest": varied}.items():
    print(f"first eigenvalue, {label}: {rc.factor_analysis(rows, 2).eigenvalues[1]:.2f}")

# %% [markdown]
# ## Reading
#
# - Rogers, F. T. (2020). *Loss convergence in a causal Bayesian neural network of retail firm
#   performance.* Read the introduction and Table 1 beside this chapter.
# - Bahng, Y., Kincade, D. H. and Rogers, F. T. (2018). Assortment planning for retail buying,
#   retail store operations, and firm performance. *The Journal of Distribution Science* 16(8),
#   15-27. The source of the survey.
# - The help pages of `fa`, `fa.parallel` and `omega` in Revelle's R package psych. Our factor
#   analysis is tested against that package.
