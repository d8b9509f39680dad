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
# > **Time.** About 45 minutes. **Follows** Rogers (2020), the introduction and Table 1.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

import retailcausal as rc
from retailcausal.plots import style
from retailcausal.plots.graphs import draw_graph
from retailcausal.publishing.claims import Claim, outcome, verdict
from retailcausal.publishing.page import Page
from retailcausal.studies.rogers import factor_table
from retailcausal.studies.rogers.figures import factors as plots

page = Page()

# %% [markdown]
# ## The question of Part II
#
# A *causal graph* draws an arrow from each cause to its effect. Part I searches for a graph that
# nobody knows. In Part II the graph is given. Bahng, Kincade and Rogers (2018), as cited by
# Rogers, proposed that a retailer's results arise like this.

# %% tags=["hide-input"]
survey = rc.data.simulate_survey(seed=page.seed)
fig, ax = plt.subplots(figsize=(5.6, 2.9))
draw_graph(survey.graph, ax, size=12)
meanings = {
    "SM": ("store management", 0.24),
    "BD": ("buyer demographics", -0.3),
    "AS": ("assortment\nsuccess", 0),
    "FP": ("firm performance", -0.36),
}
for node, (meaning, rise) in meanings.items():
    x, y = style.POSITIONS[node]
    ax.text(x - 0.62 * (node == "AS"), y + rise, meaning, ha="center", va="center")
page.figure(
    fig,
    "survey-graph",
    data="diagram",
    caption="The paper's Figure 2. Management and the buyer's background act on performance "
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
# 2019), all as cited by Rogers. He argues for keeping the two steps apart: check the graph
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
# *planted* when we have built it into the simulation. The paper's Figure 3 supplies the paths,
# and the *loadings*, which say how closely each question follows its node. The script that the
# author published with the paper supplies a few more facts. The rest we must assume.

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
# rivals, so each of those nodes has two *sub-factors*. That makes five groups of items in all:
# `SM`, `AS_plan`, `AS_rivals`, `FP_plan` and `FP_rivals`.
#
# BD is different. Its 12 questions are *nominal*: the answers are categories, such as a type of
# degree, and the letters are only labels. A model needs a *dummy*, a column of zeros and ones,
# for each possible answer.

# %%
dummies = pd.get_dummies(survey.data[survey.blocks["BD"]])
dummies.shape

# %% [markdown]
# Remember that width. BD has more columns than the other three nodes together, and
# [much will turn on it](convergence.ipynb).
#
# To draw one arrow from BD, an SEM needs a single number, or *score*, for each respondent. It
# would be tempting to regress FP on the dummies and use the fitted values. But a score built to
# predict FP will seem to predict FP, even if BD is pure noise (Exercise 2). Our column `BD` never
# sees the outcome. It is the first axis of a *multiple correspondence analysis*, the pattern of
# answers along which the respondents differ most. In the simulation BD acts through one true
# score, and our column has a correlation of {eval}`f"{survey.data['BD'].corr(survey.latent['BD']):.2f}"` with it. That is a kindness of our
# design: in a real survey, the main pattern in the answers need not be the one that matters.
#
# > **What a stand-in can show.** We planted the paper's paths, so finding them again tests our
# > code and says nothing about retailers. The planted values hold before the items are rounded
# > to whole numbers; rounding weakens the loadings a little. What the stand-in *can* show is how
# > a method behaves when the truth is known.

# %% [markdown]
# Now look at the answers as the head of buying would, through their correlations.

# %% tags=["hide-input"]
page.figure(
    plots.draw_correlations(survey.data, {**survey.factors, "BD": ["BD"]}),
    "item-correlations",
    data="simulated survey",
    caption="Items of one group correlate most. Groups correlate with one another too, "
    "but the BD score hardly correlates with anything.",
    alt="A heat map of correlations with five dark blocks on the diagonal, paler blocks off it, "
    "and a nearly white last row and column for BD.",
)

# %% [markdown]
# The dark blocks are what a factor looks like. Why should two ratings move together? Not because
# one causes the other, but because both reflect something that we did not observe.
#
# ## One factor, by hand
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
# because of sampling error and the rounding of the answers.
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
# ## How many factors?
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
page.figure(
    plots.draw_scree({"Correlation matrix": plain.table, "Reduced matrix": reduced.table}),
    "scree",
    data="simulated survey",
    caption=f"Five factors were planted. One eigenvalue towers over the rest; the two forms of "
    f"parallel analysis keep {plain.factors} and {reduced.factors}.",
    alt="Two plots of falling eigenvalues, each with a dashed line for chance that crosses "
    "them near the fourth or fifth.",
)

# %% [markdown]
# The plain form keeps {eval}`plain.factors` factors, too few. Our factors correlate strongly, so the first
# eigenvalue takes most of their variance and leaves little for the fifth. The reduced form keeps
# {eval}`reduced.factors`. It is the more sensitive, and on real surveys it also picks up trifles, such as
# two items that are worded alike. Neither is always right. We take five factors, as the
# questionnaire intended, and see whether they make sense.
#
# ## Rotation
#
# The data fix $\Lambda \Phi \Lambda^\top$, but not $\Lambda$. Turn the factors' axes and the
# loadings change, while the fit stays exactly the same. A *rotation* chooses the axes that are
# easiest to read, with each item on few factors. *Varimax* keeps the factors uncorrelated.
# *Oblimin* lets them correlate.

# %%
fits = {
    rotation: rc.factor_analysis(survey.items, factors=5, rotation=rotation)
    for rotation in ("none", "varimax", "oblimin")
}

# %% tags=["hide-input"]
titles = {"none": "Unrotated", "varimax": "Varimax", "oblimin": "Oblimin"}
page.figure(
    plots.draw_loadings(
        {titles[r]: fit.loadings for r, fit in fits.items()}, survey.factors
    ),
    "rotations",
    data="simulated survey",
    caption="Three solutions with exactly the same fit. Oblimin shows the five groups most cleanly.",
    alt="Three heat maps of loadings. Unrotated, every item loads on the first factor. Varimax "
    "shows five blocks on a pale blue ground, and oblimin five blocks on a white ground.",
)

# %% [markdown]
# Unrotated, the first factor is a blend of everything and the rest are *contrasts*, which set
# some groups (blue) against others (orange). Rotation finds the groups. We name each oblimin
# factor after its items, and see how the factors correlate.

# %%
found = fits["oblimin"]
names = {found.assignment[items].mode()[0]: name for name, items in survey.factors.items()}
between = found.factor_correlations.rename(index=names, columns=names)
between.loc[list(survey.factors), list(survey.factors)].round(2)

# %% tags=["hide-input"]
home = pd.Series({item: name for name, items in survey.factors.items() for item in items})
placed = int((found.assignment.map(names) == home).sum())

# %% [markdown]
# Oblimin puts {eval}`placed` of the 31 items in their planted groups, and finds that all the factors
# correlate: {eval}`f"{between.loc['AS_plan', 'AS_rivals']:.2f}"` for the two halves of AS. Varimax is the habit of many analysts,
# and here it is the wrong choice. It sets these correlations to zero by decree, and smears them
# over the loadings as the pale wash in the middle panel. Yet they are the very thing that the
# arrows of the graph must explain.
#
# ## Can we add the items up?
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
scales = {node: survey.blocks[node] for node in ("SM", "AS", "FP")}
totals = pd.DataFrame(
    {node: survey.data[items].sum(axis=1) for node, items in scales.items()}
)

table = rc.sem.reliability(survey.data, scales)[["items", "alpha", "omega"]]
table["truth"] = totals.corrwith(survey.latent[list(scales)]) ** 2
table.round(2)

# %% tags=["hide-input"]
sums_r, nodes_r = (t["AS"].corr(t["FP"]) for t in (totals, survey.latent))

# %% [markdown]
# For SM, which really is one factor, the coefficients are right. For AS and FP they flatter,
# because they count what each sub-factor has to itself as signal. A high alpha does not show that
# a scale measures one thing.
#
# The noise has a price. The sums of AS and FP correlate {eval}`f"{sums_r:.2f}"`, while the nodes themselves
# correlate {eval}`f"{nodes_r:.2f}"`. Regressions between sums would get the paths wrong, and that is why
# [the next chapter](sem.ipynb) fits the loadings and the paths together.
#
# ## Reading Table 1
#
# Rogers reports a factor analysis in his Table 1. He takes BD's small eigenvalue and its small
# share of variance as a first sign that BD is the weak node.

# %% tags=["hide-input"]
printed = factor_table.printed_table()
ratio = printed["% of variance"] / printed["eigenvalue"]
shown = pd.concat([printed, printed.sum().to_frame("sum").T]).astype({"features": int})
page.table(
    shown.assign(**{"% ÷ eigenvalue": ratio}),
    data="printed",
    caption="The paper's Table 1. The last row and the last column are ours.",
)

# %% [markdown]
# A factor's share of variance is its eigenvalue divided by one fixed total, so the last column
# should be the same in every row. It runs from {eval}`f"{ratio.min():.1f}"` to {eval}`f"{ratio.max():.0f}"`. So the two
# columns cannot be measuring the same thing, and we must work out what each one is.
#
# The paper offers two descriptions of the shares, and neither quite fits. Its text calls them
# communalities, but the shares add to 100%, which communalities have no reason to do. Its caption
# calls them shares of the variance in FP, but two of the rows *are* FP.
#
# The sums give a clue. The eigenvalues fall in order and add to {eval}`f"{printed['eigenvalue'].sum():.2f}"`, just as those of
# the correlation matrix of *six* variables would. So perhaps each group was reduced to one score,
# and the six scores were analysed. Each principal axis would then be a weighted mixture of the
# six scores. The squares of its weights add to 1, so we can call each square that score's *share*
# of the axis. The printed shares add to {eval}`f"{printed['% of variance'].sum():.2f}"`%, as they would if they were the shares
# of one axis.
#
# This is only a guess, for the paper does not say, but we can try it. Each row below is one axis:
# its eigenvalue, then each score's share of it.

# %%
scores = factor_table.group_scores(survey)
axes = factor_table.principal_axes(scores)
axes.round(2)

# %% tags=["hide-input"]
page.figure(
    plots.draw_table_one(axes, printed),
    "table-one",
    data=["simulated survey", "printed"],
    caption="Six group scores give numbers much like both columns of Table 1. BD has the least "
    "share, as printed. But its eigenvalue is the second largest, not the smallest.",
    alt="Left: six falling bars with the printed eigenvalues as diamonds near their tops. The "
    "second bar is almost wholly in BD's colour. Right: each score's share of the first axis, with "
    "the printed shares near them: four tall bars, a shorter one for SM and almost none for BD.",
)

# %% [markdown]
# Both patterns are close, though we tuned nothing to them. On this reading, the column of shares
# says how much each score contributes to the *first* axis, the one that they have in common. BD
# contributes {eval}`f"{axes.loc[1, 'BD']:.1%}"` in our survey, and least of all in the paper's too.
#
# The eigenvalues, though, do not belong to the table's rows. Software prints them from the largest
# down, and each belongs to an axis that mixes all the variables. Whichever group is listed last
# gets the smallest. (The last two printed values are smaller than ours, as they would be if the
# real sub-factors were more alike.)
#
# In fact a variable that is unrelated to the rest keeps its own unit of variance, and so makes an
# eigenvalue near **one**. Our second eigenvalue is {eval}`f"{axes.loc[2, 'eigenvalue']:.2f}"`, and BD makes up
# {eval}`f"{axes.loc[2, 'BD']:.0%}"` of its axis. Table 1's second eigenvalue is 1.0. BD makes up {eval}`f"{axes.loc[6, 'BD']:.1%}"` of the
# last axis, which is a contrast between scores that nearly repeat one another.
#
# If our reading is right, Table 1 does show that BD stands apart from the other nodes, as Rogers
# says. The signs are its share and the *second* eigenvalue. Whether BD is a weak *cause* is a
# question about paths, and eigenvalues know nothing of arrows (Exercise 1).
#
# The book keeps a [ledger](../book/ledger.md) of the paper's claims. Here are this chapter's
# rows, each with the rule that judges it. What happens on our stand-in is recorded apart from the
# verdict on the paper's own result, which often needs the original data.

# %% tags=["hide-input"]
page.claim(
    Claim(
        id="R-table1-consistent",
        claim="Table 1 gives each factor's eigenvalue and its share of variance.",
        printed="Eigenvalues 3.24 to 0.182; shares 22.41% to 0.03%",
        ours=f"Share ÷ eigenvalue runs from {ratio.min():.1f} to {ratio.max():.0f}",
        data="Values printed in the paper",
        rule="Share ÷ eigenvalue is the same in every row, to within 10%. Partly: the two columns rank the rows alike.",
        verdict=verdict(
            ratio.max() < 1.1 * ratio.min(),
            printed["eigenvalue"].rank().equals(printed["% of variance"].rank()),
        ),
    )
)
page.claim(
    Claim(
        id="R-table1-bd-weak",
        claim="BD's weakness shows in its having the smallest eigenvalue.",
        printed="0.182, the least of six",
        ours=f"BD is {axes.loc[6, 'BD']:.1%} of the last axis, and {axes.loc[2, 'BD']:.0%} of the second",
        data="Simulated survey with a weak BD, as six group scores (our reading of Table 1)",
        rule="BD makes up more than half of the axis with the smallest eigenvalue.",
        on_stand_in=outcome(axes.loc[6, "BD"] > 0.5),
    )
)
page.claim(
    Claim(
        id="R-table1-bd-share",
        claim="BD has the smallest share of variance.",
        printed="0.03%, against 8.05% to 24.21%",
        ours=f"BD is {axes.loc[1, 'BD']:.1%} of the first axis",
        data="Simulated survey with a weak BD, as six group scores (our reading of Table 1)",
        rule="BD makes up less of the first axis than any other score.",
        on_stand_in="planted" if axes.loc[1, printed.index].idxmin() == "BD" else "fails",
    )
)
page.claim(
    Claim(
        id="R-subfactors",
        claim="AS and FP each split in two: against the plan, and against competitors.",
        printed="6 + 6 and 5 + 5 items",
        ours=f"{placed} of 31 items load most on their planted factor",
        data="Simulated survey",
        rule="Five oblimin factors put at least 90% of the items in their groups.",
        on_stand_in="planted" if placed >= 0.9 * 31 else "fails",
    )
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

# %% tags=["hide-input"]
test = rc.factor_analysis(ratings, factors=3, method="ml").fit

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
# - They look like the sorted eigenvalues of six scores, and the scores' shares of the first axis.
#   Read so, they show that BD stands apart. The case that it is a weak *cause* must rest on the SEM.
# - BD is by far the widest node: 39 columns, against 31 for all the others.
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
swapped = rc.data.simulate_survey(
    bd_as=0.49, bd_fp=0.17, sm_as=0.09, sm_fp=0.05, seed=page.seed
)
other = factor_table.principal_axes(factor_table.group_scores(swapped))
columns = ["eigenvalue", "SM", "BD"]
pd.concat({"BD weak": axes[columns], "BD strong": other[columns]}, axis=1).round(2)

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
# column `reversed` names them.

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
#   15-27, as cited by Rogers. The source of the survey.
# - The help pages of `fa`, `fa.parallel` and `omega` in Revelle's R package psych. Our factor
#   analysis is tested against that package.
