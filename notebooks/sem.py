# %% [markdown]
# # The structural equation model
#
# The head of buying has her questionnaires back. Firms with well-run stores report better
# assortments and better results. She wants a number on each arrow. How much would better
# management add? How much of that comes through the assortment? And does the buyer's background
# matter enough to keep asking about?
#
# Rogers (2020) answers with a *structural equation model* (SEM), and then gives the model two
# more jobs: to validate the graph, and to name the node that his network can do without. We shall
# fit it, and see which of the three jobs it can do.
#
# > **Aims.** After this chapter you can derive the covariances that a model implies, fit it and
# > read its paths and its test, say what a good fit does not prove, check that its factors can be
# > told apart, and explain why a factor score is not the factor.
# >
# > **Prerequisites.** [The survey and its factors](survey_factors.ipynb), regression, and matrix
# > multiplication.
# >
# > **Time.** About two hours. **Follows** Rogers (2020), equations 1 to 4 and his path diagram.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy.optimize import minimize

import retailcausal as rc
from retailcausal.plots import style
from retailcausal.plots.graphs import draw_graph, draw_graphs
from retailcausal.plots.paths import draw_paths
from retailcausal.publishing.claims import Claim, outcome, verdict
from retailcausal.publishing.page import Page

page = Page()
survey = rc.data.simulate_survey(seed=page.seed)

# %% [markdown]
# ## Two equations and five paths
#
# Store management (SM) and buyer demographics (BD) act on assortment success (AS), and all three
# act on firm performance (FP). The paper's Figure 3 puts a number on each arrow. We have not
# seen that figure. Our numbers come from the path diagram in the author's repository, which fits the
# paper's description but may not be the same picture.

# %% tags=["hide-input"]
inferred = [("SM", "FP"), ("BD", "AS")]
labels = {
    arrow: f"({path})" if arrow in inferred else str(path)
    for arrow, path in survey.paths.items()
}
fig, ax = plt.subplots(figsize=(4.6, 2.7))
page.figure(
    draw_graph(survey.graph, ax, labels=labels, size=12),
    "published-paths",
    data="printed",
    caption="The paths of Rogers's diagram. BD's two are the weakest. The values in brackets "
    "are overprinted there, and we infer them from its residual variances.",
    alt="Arrows from SM to AS (0.49) and FP (0.17), from BD to AS (0.09) and FP (0.05), and from "
    "AS to FP (0.72).",
)

# %% [markdown]
# Two labels cannot be read, because one is printed over the other. But the diagram also gives the
# share of each node's variance that is left unexplained, and from those shares we have worked out
# the values in brackets.
#
# Each node with arrows into it has an equation:
#
# $$AS = a_1\, SM + a_2\, BD + e_1 \tag{1}$$
#
# $$\begin{aligned}
# FP = {} & b\, AS + c_1\, SM \\
#         & + c_2\, BD + e_2
# \end{aligned} \tag{2}$$
#
# The paper prints the second without $b$, but the diagram estimates it, and so shall we. The
# coefficients are *paths*. They are *standardised*: every node has variance 1, so a path is the
# change in the effect, in standard deviations, when its cause rises by one.
#
# To read them as causal we must assume that the errors $e_1$ and $e_2$ are unrelated to each
# other and to SM and BD. Then effects multiply along a route and add across routes. SM has the
# *direct* effect $c_1$ on FP and the *indirect* effect $a_1 b$, through the assortment.

# %%
planted = pd.Series({f"{a} → {b}": path for (a, b), path in survey.paths.items()})
for cause in ("SM", "BD"):
    direct = planted[f"{cause} → FP"]
    indirect = planted[f"{cause} → AS"] * planted["AS → FP"]
    print(f"{cause}: {direct:.2f} + {indirect:.2f} indirect = {direct + indirect:.2f}")

# %% [markdown]
# By the published figures, most of what management does for a firm it does through the
# assortment. We planted these five paths in our simulated survey. Can we get them back?
#
# ## Attenuation: regressing the totals
#
# These are two regressions. Why not add up each node's items and run them? To keep chance out of
# it, take a huge survey. And to make the test sharp, let management have *no* direct effect.
#
# In the model's text, `~` reads "is regressed on". The syntax is that of lavaan, the R package
# that Rogers used. So is the name `std_all`, for the column of standardised paths.

# %%
huge = rc.data.simulate_survey(50_000, sm_fp=0.0, seed=page.seed)
totals = pd.DataFrame(
    {n: huge.data[huge.blocks[n]].sum(axis=1) for n in ("SM", "AS", "FP")}
)
on_totals = rc.fit_sem("AS ~ SM + BD; FP ~ AS + SM + BD", totals.assign(BD=huge.data["BD"]))


def paths_of(fit, column="std_all"):
    return fit.paths.set_index(fit.paths["cause"] + " → " + fit.paths["effect"])[column]


truth = pd.Series(list(huge.paths.values()), planted.index)
naive = pd.DataFrame({"truth": truth, "from totals": paths_of(on_totals)}).loc[
    planted.index
]
shrunk, phantom = naive.loc[["AS → FP", "SM → FP"], "from totals"]
naive.round(2)

# %% [markdown]
# The strong path has shrunk to {eval}`f"{shrunk:.2f}"`, and a path that does not exist has appeared,
# at {eval}`f"{phantom:.2f}"`. That is about the size of the real one from BD.
#
# A total is its node plus noise. Noise in a cause pulls its slope towards zero, which is called
# *attenuation*. Worse, holding a noisy total of AS fixed does not hold AS fixed. Among firms with
# the same total, the better managed still tend to have the better true assortment. The regression
# gives SM the credit for that difference. More respondents cannot help. We need a model that
# knows that its measures are noisy.
#
# ## The implied covariance, by hand
#
# Shrink the problem to one arrow, $AS = a\,SM + e$, with two items for each node.

# %% tags=["hide-input"]
places = {"x₁": (0, 0.7), "x₂": (0, 0), "SM": (0.9, 0.35), "AS": (2, 0.35)}
places |= {"x₃": (2.9, 0.7), "x₄": (2.9, 0)}
arrows = {("SM", "x₁"): "λ₁", ("SM", "x₂"): "λ₂", ("SM", "AS"): "a"}
arrows |= {("AS", "x₃"): "λ₃", ("AS", "x₄"): "λ₄"}
fig, ax = plt.subplots(figsize=(4.6, 2.0))
page.figure(
    draw_graph(
        list(arrows), ax, positions=places, labels=arrows, hidden=["SM", "AS"], size=12
    ),
    "tiny-model",
    data="diagram",
    caption="A tiny SEM. The dashed nodes are never observed, yet the path between them can be "
    "found. Each item also has noise of its own.",
    alt="SM points to the items x1 and x2 and to AS. AS points to the items x3 and x4.",
)

# %% [markdown]
# Give every variable variance 1. As in the last chapter, each item is its loading $\lambda$ times
# its node, plus noise, and $r_{jk}$ is the correlation of items $j$ and $k$. Two items of one
# node share only that node, so $r_{12} = \lambda_1\lambda_2$. For items of different nodes,
# substitute and drop the noise terms, which are unrelated to everything else:
#
# $$\begin{aligned}
# r_{13} &= \operatorname{cov}(\lambda_1 SM,\ \lambda_3\, a\, SM) \\
#        &= \lambda_1\, a\, \lambda_3 .
# \end{aligned}$$
#
# Each correlation is the product of the coefficients on the route between two items. So the model
# *implies* this matrix, $\Sigma$:
#
# $$\begin{pmatrix}
# 1 \\
# \lambda_1\lambda_2 & 1 \\
# \lambda_1 a \lambda_3 & \lambda_2 a \lambda_3 & 1 \\
# \lambda_1 a \lambda_4 & \lambda_2 a \lambda_4 & \lambda_3\lambda_4 & 1
# \end{pmatrix}$$
#
# It is symmetric, so we show only its lower half.
#
# ### Identification and degrees of freedom
#
# The matrix has six correlations, and there are
# five unknowns: four loadings and the path. A model is *identified* if the correlations fix its
# unknowns. Here they do, up to their signs, for the loadings cancel from a ratio, and in two
# ways:
#
# $$a^2 = \frac{r_{13}\, r_{24}}{r_{12}\, r_{34}} = \frac{r_{14}\, r_{23}}{r_{12}\, r_{34}} .$$

# %%
four = survey.data[["sm8", "sm9", "as4", "as10"]]
S = four.corr().to_numpy()
r12, r13, r14, r23, r24, r34 = S[np.triu_indices(4, 1)]
two_ways = np.sqrt(np.array([r13 * r24, r14 * r23]) / (r12 * r34))
print(f"correlations across the nodes: {S[:2, 2:].ravel().round(2)}")
print(f"the path, two ways: {two_ways.round(2)}")

# %% [markdown]
# Both answers are larger than any correlation across the nodes: dividing by $r_{12}\, r_{34}$ has
# undone the attenuation. And having two answers is useful. If the model is right they differ only
# by chance, so the spare equation, one *degree of freedom*, is a test.
#
# ### The measurement model and the structural model
#
# Matrices do the same for any model. Put the nodes in a vector $\eta$ and the items in $y$:
#
# $$y = \Lambda\eta + \varepsilon \tag{3}$$
#
# $$\eta = B\eta + \xi \tag{4}$$
#
# The paper writes $X$ for $\Lambda$, and $\beta_0$ for $B$.
# The first is the *measurement model*, a factor analysis in which we say which loadings are zero;
# $\varepsilon$ is the items' noise. The second is the *structural model*. $B$ holds the paths,
# with a row for each effect and a column for each cause. The vector $\xi$ holds the part of each
# node that the other nodes do not explain: $e$ for AS, and the whole of SM.
#
# The paper calls these equations the observed and the implied covariance matrix. They lead to the
# implied one in a further step. Solve the second for $\eta = (I - B)^{-1}\xi$ and put it in the
# first. With $\Psi$ the covariance matrix of $\xi$, and $\Theta$ that of the items' noise (the
# uniquenesses of the last chapter), the implied covariance is
#
# $$\begin{aligned}
# \Sigma &= \Lambda\, T\, \Psi\, T^\top \Lambda^\top + \Theta , \\
# T &= (I - B)^{-1} .
# \end{aligned}$$
#
# To fit the model is to bring $\Sigma$ close to the observed covariance matrix $S$. For $d$
# Gaussian items, maximum likelihood measures the distance by
#
# $$\begin{aligned}
# F = {} & \log|\Sigma| - \log|S| \\
#        & + \operatorname{tr}(S\,\Sigma^{-1}) - d ,
# \end{aligned}$$
#
# where $|\cdot|$ is the determinant and tr the sum of the diagonal. $F$ is zero when the two
# matrices are equal. If the model is right, the least $F$ times the number of respondents, $n$,
# has a chi-square distribution in large samples. Its degrees of freedom are the number of spare
# equations. That is all there is to it, so let us write it out for the tiny model.


# %%
def distance(theta):
    l1, l2, l3, l4, a, *noise = theta
    Lambda = np.array([[l1, 0], [l2, 0], [0, l3], [0, l4]])
    B, Psi = np.array([[0, 0], [a, 0]]), np.diag([1, 1 - a**2])
    reach = Lambda @ np.linalg.inv(np.eye(2) - B)
    ratio = S @ np.linalg.inv(reach @ Psi @ reach.T + np.diag(noise))
    return np.trace(ratio) - np.linalg.slogdet(ratio)[1] - len(S)


best = minimize(distance, np.full(9, 0.5), bounds=[(0.01, 0.999)] * 9, tol=1e-12)
tiny = rc.fit_sem("SM =~ sm8 + sm9; AS =~ as4 + as10; AS ~ SM", four)
print(f"by hand: path {best.x[4]:.3f}, chi-square {len(four) * best.fun:.3f}")
print(f"package: path {paths_of(tiny).item():.3f}, chi-square {tiny.fit['chisq']:.3f}")

# %% [markdown]
# The package agrees with our own few lines. In the model's text, `=~` reads "is measured by". The
# package gives a factor the units of its first item and standardises afterwards, which changes
# neither the fit nor the standardised path.
#
# ## Fitting the model: chi-square and fit indices
#
# Here is the model in the shape of Rogers's diagram, with all of a node's items on one factor. We
# call it the *flat* model. BD enters as one score, where his diagram makes it a factor of its
# dummies, and `~~` lets it correlate with SM.

# %%
print(survey.model)
fit = rc.fit_sem(survey.model, survey.data)

# %% tags=["hide-input"]
page.figure(
    draw_paths(fit),
    "fitted-model",
    data="simulated survey",
    caption="The flat model, fitted to 359 respondents. The strong route runs from SM through AS "
    "to FP. Ovals are factors, boxes are columns of the data, and R² is the share of a node's "
    "variance that its causes explain.",
    alt="A path diagram. Nine items fan out from SM on the left, and twelve and ten from AS and FP "
    "on the right. Thick arrows run from SM to AS and from AS to FP.",
)

# %% [markdown]
# The two strong paths are plain to see. The three weak ones need not match their planted values in
# a sample of this size, and we shall return to them. `fit.summary()` prints every estimate, in the
# layout of lavaan's summary.
#
# Before trusting any path, we ask how well the model fits. To see what a failure looks like, we also
# fit it to a survey for which it is wrong: the last chapter's, in which AS and FP each have two
# sub-factors. The right model for that survey lets each node be measured by its pair of sub-factors.
# Such a node is a *second-order factor*.

# %%
split = rc.data.simulate_survey(subfactor_loading=0.85, seed=page.seed)
wrong = rc.fit_sem(split.flat_model, split.data)
fitted = {
    "flat model, flat survey": fit,
    "flat model, sub-factors": wrong,
    "second-order model, sub-factors": rc.fit_sem(split.model, split.data),
}
indices = ["chisq", "df", "pvalue", "cfi", "tli", "rmsea", "srmr"]
fits = pd.DataFrame([one.fit for one in fitted.values()], list(fitted))[indices]
fits.round(3)

# %% [markdown]
# | Measure | What it asks | A common guide |
# |---|---|---|
# | Chi-square | Could the misfit be chance alone? | Near `df`. A *small* p-value rejects the model |
# | CFI and TLI, the comparative fit and Tucker-Lewis indices | Start from a model in which nothing is related. What share of its misfit is gone? | 0.95 or more (TLI can pass 1) |
# | RMSEA, the root mean square error of approximation | How much misfit beyond chance is there, for each respondent and degree of freedom? | 0.06 or less |
# | SRMR, the standardised root mean square residual | By how much is a typical correlation missed? | 0.08 or less |
#
# Both right models have a chi-square near their degrees of freedom. The chi-square rejects the wrong
# one, although its RMSEA is near the guide and its SRMR meets it.
# The guides are habits, not tests.
#
# ### Modification indices
#
# Where is the misfit? A *modification index* estimates how far
# the chi-square would fall (`mi`) if one absent parameter were freed, and what value it would
# take (`epc`, the expected parameter change).

# %%
wrong.modification_indices.head(4)[["lhs", "op", "rhs", "mi", "epc"]].round(2)

# %% [markdown]
# Each row asks to let two items' noise correlate. Items of one sub-factor, such as `as1` to `as6`,
# are more alike than the flat model allows. The indices show the
# symptoms, pair by pair; it takes a person to see the one cause.
#
# Has modelling the noise mended the bias of the totals? Go back to the huge survey with no direct
# effect of SM, and make a second one with sub-factors.

# %%
huge_split = rc.data.simulate_survey(
    50_000, sm_fp=0.0, subfactor_loading=0.85, seed=page.seed
)
mended = naive.assign(
    **{
        "right SEM": paths_of(rc.fit_sem(huge.model, huge.data)),
        "sub-factors ignored": paths_of(rc.fit_sem(huge.model, huge_split.data)),
    }
)
mended.map("{:z.2f}".format)

# %% [markdown]
# With the right model the truth comes back, and the phantom path is gone. A model that ignores
# sub-factors has both faults again, since it mistakes what each sub-factor has to itself for the
# node. An SEM corrects only for the noise that you tell it about.
#
# ## Is BD really the weakest?
#
# Everything that follows in the paper rests on this ranking. Could the unreadable label on BD → AS
# hide a strong path? The diagram leaves 0.74 of the variance of AS unexplained, so with $r$ the
# correlation of SM and BD,
#
# $$0.49^2 + 2\,(0.49)\, a_2\, r + a_2^2 = 0.26 .$$

# %%
bd_as = {r: np.roots([1, 2 * 0.49 * r, 0.49**2 - 0.26]) for r in (-0.3, 0, 0.1, 0.3)}
largest = np.abs(list(bd_as.values())).max()
pd.DataFrame(bd_as, ["a₂, one solution", "a₂, the other"]).rename_axis(columns="r").round(2)

# %% [markdown]
# For any such modest correlation, neither solution is larger in size than
# {eval}`f"{largest:.2f}"`, which is still below SM's 0.49. So the diagram does make BD the weakest
# node. But it comes from one sample. We can do what no field researcher can: run the survey again,
# many times.

# %%
repeats = page.pick(seminar=100, paper=300)
random = np.random.default_rng([page.seed, 1])
again = [
    rc.fit_sem(survey.model, rc.data.simulate_survey(seed=random).data)
    for _ in range(repeats)
]
estimates = pd.DataFrame([paths_of(one) for one in again])
detected = pd.DataFrame([paths_of(one, "pvalue") < 0.05 for one in again]).mean()
bd_weakest = np.mean([one.weakest_node() == "BD" for one in again])
bd_paths = ["BD → AS", "BD → FP"]
two_least = (estimates[bd_paths].abs().max(axis=1) < estimates["SM → FP"].abs()).mean()
bias, spread = (estimates.mean() - planted).abs().max(), estimates.std().mean()

# %% tags=["hide-input"]
order = planted.sort_values().index
fig, ax = plt.subplots(figsize=(4.6, 3.1))
for row, name in enumerate(order):
    heights = row + np.linspace(-0.22, 0.22, repeats)
    ax.plot(estimates[name], heights, ".", ms=4, alpha=0.7, color=style.colour(name[:2]))
ax.plot(planted[order], range(5), "|", ms=24, mew=2, color=style.INK, label="planted")
ax.axvline(0, color=style.GREY, lw=0.8)
ax.set_yticks(range(5), order)
ax.set(xlabel="Standardised path, one dot a survey", ylabel="Path", ylim=(-0.5, 4.5))
right = ax.secondary_yaxis("right")
right.set_yticks(range(5), [f"{share:.0%}" for share in detected[order]])
right.set_ylabel("Surveys with p < 0.05")
ax.legend(loc="lower right", markerscale=0.5)
page.figure(
    fig,
    "path-spread",
    data="simulated survey",
    caption=f"Estimates from {repeats} surveys of 359 respondents. They centre on the truth. The "
    "two strong paths stand clear, but the three weak ones overlap.",
    alt="Five rows of dots, each centred on its planted value. The rows for BD to FP, BD to AS "
    "and SM to FP overlap one another, and the first two reach below zero.",
)

# %% [markdown]
# An estimate typically misses by {eval}`f"{spread:.2f}"`, about the size of BD's paths. So BD's two *paths*
# both come out below SM → FP, as they should, in only {eval}`f"{two_least:.0%}"` of the surveys. The ranking
# of *nodes* is much safer. Judge each node by its largest path, in or out, as `weakest_node`
# does, and BD comes last in {eval}`f"{bd_weakest:.0%}"` of them. If the published values are near the truth,
# the paper's sample was large enough to pick its node.
#
# Weak is not the same as absent. BD → FP is real in every one of these surveys, yet it is
# significant in only {eval}`f"{detected['BD → FP']:.0%}"` of them. So report a path's confidence interval, and
# not just whether it passed a test.
#
# ### Indirect effects, the bootstrap and improper solutions
#
# The head of buying also asked about whole routes. To estimate those, we give the paths labels,
# as in `a1*SM`, and define new quantities from them with `:=`. A product of estimates has a
# skewed distribution, so we take the interval from a *bootstrap*, which draws respondents at
# random, with replacement, refits the model to each such sample, and sees how far the estimates
# spread.

# %%
measurement = "\n".join(line for line in survey.model.splitlines() if "=~" in line)
labelled = """
AS ~ a1*SM + a2*BD
FP ~ b*AS + c1*SM + c2*BD
SM ~~ BD
SM_indirect := a1*b
SM_total := c1 + a1*b
BD_total := c2 + a2*b
"""
routes = rc.fit_sem(measurement + labelled, survey.data)
drawn = routes.bootstrap(draws=page.pick(seminar=400, paper=1000), seed=page.seed)
effects = drawn.estimates.query("op == ':='").set_index("label").rename_axis(None)
print(f"{drawn.draws} draws: {drawn.failed} failed, {drawn.inadmissible} inadmissible")
effects[["est", "ci_lower", "ci_upper"]].round(2)

# %% [markdown]
# These effects are not standardised. They are in points of FP's first item, for a point of SM's
# first item or a standard deviation of the BD score. (An *inadmissible* or *improper* solution has
# an impossible estimate, such as a negative variance.) The head of buying has her answer:
# management matters, and it works mostly through the assortment. That is, *if the graph is right*.
#
# ## Colliders, and what a good fit proves
#
# The paper says that the SEM validates the graph, and points to its *colliders*: nodes where two
# arrows meet, as in SM → AS ← BD and SM → FP ← BD. When no arrow joins the two causes, the
# pattern is called a *V-structure*, or an *immorality*. It leaves a mark in the data. To see it
# plainly, make SM and BD independent and both strong, and then look only at firms with good
# assortments.

# %%
nodes = rc.data.simulate_survey(
    2000, sm_as=0.6, bd_as=0.6, sm_bd=0, sm_fp=0, seed=page.seed
)
everyone = nodes.latent
successful = everyone[everyone["AS"] > everyone["AS"].quantile(0.75)]
r_all, r_top = (firms["SM"].corr(firms["BD"]) for firms in (everyone, successful))

# %% tags=["hide-input"]
fig, ax = plt.subplots(figsize=(4.6, 3.7))
for firms, colour, label in [
    (everyone, style.PALE, f"all firms: r = {r_all:.2f}"),
    (successful, style.colour("AS"), f"top quarter on AS: r = {r_top:.2f}"),
]:
    ax.plot(firms["SM"], firms["BD"], ".", ms=3.5, color=colour, label=label)
    span = firms["SM"].quantile([0.005, 0.995])
    trend = np.polyval(np.polyfit(firms["SM"], firms["BD"], 1), span)
    ax.plot(span, trend, color=style.GREY if firms is everyone else style.INK, zorder=3)
ax.set(xlabel="SM (standard deviations)", ylabel="BD (standard deviations)")
fig.legend(loc="outside upper center", markerscale=3)
page.figure(
    fig,
    "collider",
    data="simulation",
    caption="Independent causes become related once we select on their common effect. "
    "The grey line is fitted to all firms, and the black line to the successful ones.",
    alt="A round grey cloud of points. Its upper right part is coloured, and slopes downwards.",
)

# %% [markdown]
# A firm that succeeds with poor management has probably had the right buyer. So two causes that
# are independent become related once we hold their effect fixed. A chain, SM → AS → BD, or a
# common cause, SM ← AS → BD, does the opposite: SM and BD are related until AS is held fixed.
# That difference lets data reveal the direction of some arrows, and [the PC algorithm](pc.ipynb)
# of Part I is built on it.
#
# ### Equivalent models
#
# But the mark depends on the *missing* arrow between SM and BD, and a graph is tested only
# through what it leaves out. Four nodes make six pairs, and this graph has arrows on five. Its
# one claim is that SM and BD are unrelated. Let them correlate, as the published figures suggest,
# and it claims nothing. Five paths and one correlation can then reproduce whatever six
# correlations the nodes have, and so could other arrows between the same pairs. So let us turn
# some arrows round.

# %%
stories = {
    "The paper's graph": "AS ~ SM + BD; FP ~ AS + SM + BD; SM ~~ BD",
    "Results shape the range": "FP ~ SM + BD; AS ~ FP + SM + BD; SM ~~ BD",
    "Every arrow reversed": "AS ~ FP; SM ~ AS + FP; BD ~ AS + FP; SM ~~ BD",
}
rivals = {
    name: rc.fit_sem(f"{measurement}\n{text}", survey.data)
    for name, text in stories.items()
}
chisq = pd.Series({name: rival.fit["chisq"] for name, rival in rivals.items()})

# %% tags=["hide-input"]
panels = {
    f"{name}\nχ² = {chisq[name]:.3f}, df = {rival.fit['df']}": rival.graph
    for name, rival in rivals.items()
}
fig = draw_graphs(panels, columns=2, size=9)
fig.set_size_inches(4.6, 3.8)
page.figure(
    fig,
    "equivalent-models",
    data="simulated survey",
    caption="Three causal stories with exactly the same fit. In each, SM and BD may also "
    "correlate.",
    alt="The paper's graph, the same with the arrow between AS and FP reversed, and the same with "
    "all five arrows reversed. One chi-square is printed above all three.",
)

# %% [markdown]
# These are *equivalent models*, and the tie is a matter of algebra: it would hold on Rogers's own
# survey too. All {eval}`fit.fit["df"]` degrees of freedom test the measurement model, and none
# tests the graph. If we insisted that SM and BD are unrelated, the third story would differ, but
# the first two would still tie. The second is not absurd, either. A firm that has done well can
# afford a wider range, and its buyer may remember the range more fondly.
#
# The SEM measures the arrows that it is given. Their directions must come from elsewhere: from
# theory, from time, from an experiment, or from the shape of errors that are not Gaussian, as in
# Part I's method, [LiNGAM](lingam.ipynb).
#
# ## Composite reliability, AVE and HTMT
#
# A path from AS to FP means little if the two scales ask the same thing in other words. So a
# referee will ask two questions about *validity*. First, does each factor capture its own items?
# With standardised items, its *composite reliability* is the last chapter's omega, computed from the
# SEM's loadings. Its *average variance extracted* (AVE) is the mean of their squares, the factor's
# share in a typical item. The usual guides are 0.7 and 0.5.

# %%
fit.validity.factors.round(2)

# %% [markdown]
# The sums are reliable, because the scales are long. But the AVE of SM is borderline, and those
# of AS and FP fall short: in a typical item there is more noise than factor. We planted Rogers's own loadings, so the same is true
# of his diagram.
#
# Second, can the factors be told apart? This is *discriminant validity*. The *heterotrait-monotrait
# ratio* (HTMT) compares the mean correlation across two factors' items, $\bar r_{AB}$, with the means
# within each:
#
# $$\text{HTMT} = \frac{\bar r_{AB}}{\sqrt{\bar r_{AA}\, \bar r_{BB}}} .$$
#
# This is the ratio that gave us $a$ in the tiny model, with means in place of single correlations.
# It estimates the factors' correlation without fitting anything. Above 0.85, two factors are
# commonly taken to be one.


# %%
def mean_r(rows, columns):
    r = survey.items.corr().loc[survey.blocks[rows], survey.blocks[columns]]
    return r[r < 1].stack().mean()


htmt = mean_r("AS", "FP") / np.sqrt(mean_r("AS", "AS") * mean_r("FP", "FP"))
print(f"HTMT of AS and FP, by hand: {htmt:.2f}")
fit.validity.pairs.drop(columns="htmt2").round(2)

# %% [markdown]
# AS and FP come near the line. They fail the older *Fornell-Larcker criterion*, which asks that
# each factor share more variance with its own items (its AVE) than with the other factor (their
# squared correlation). That does not show that they are one thing: in our survey they are two, by
# construction. It shows that items of this quality give only modest evidence of it. On Rogers's own
# survey, part of the path of 0.72 could be one respondent saying twice that business is good.
#
# ## Factor indeterminacy
#
# The head of buying would also like to rank the firms. A *factor score* is our best guess at one
# respondent's value of a node, given all the answers. Its correlation $\rho$ with the node is the
# node's *determinacy*. The model predicts $\rho$, and in a simulation we can check.

# %%
scores = fit.scores()[["SM", "AS", "FP"]]
actual = scores.corrwith(survey.latent[scores.columns])
pd.DataFrame({"predicted": fit.determinacy[scores.columns], "actual": actual}).round(2)

# %% [markdown]
# The two columns agree, so the model knows how good its scores are. But the part of the node that
# the score misses is not merely unknown: the model does not say what it is. Take the standardised
# score $z$, and *any* variable $u$ of variance 1 that is uncorrelated with the answers. Then the
# two variables
#
# $$\eta_\pm = \rho\, z \pm \sqrt{1 - \rho^2}\; u$$
#
# both have variance 1, and each has just the correlation with every item that the model asks of
# the node. Either could be FP. Yet they correlate only $2\rho^2 - 1$ with each other. This is
# *factor indeterminacy*.

# %%
answers = survey.data[list(fit.observed)].assign(constant=1.0)
u = np.random.default_rng([page.seed, 2]).normal(size=len(answers))
u = u - answers @ np.linalg.lstsq(answers, u)[0]  # keep what the answers cannot predict

rho, z = fit.determinacy["FP"], scores["FP"] / scores["FP"].std()
plus, minus = (rho * z + sign * np.sqrt(1 - rho**2) * u / u.std() for sign in (1, -1))
in_both = len(plus.nlargest(36).index.intersection(minus.nlargest(36).index))
print(f"Correlation {plus.corr(minus):.2f}; {in_both} firms in the top 36 of both")

# %% [markdown]
# A determinacy of {eval}`f"{rho:.2f}"` sounds high, yet it allows two versions of FP that correlate
# {eval}`f"{plus.corr(minus):.2f}"` and disagree about many of the top tenth of firms. The paths are untouched, since
# they depend on covariances alone. The ranking of individuals is what suffers, and the cure is
# more or better measures, not more respondents.
#
# Rogers uses the term in another sense: that a model does equally well with and without some of a
# node's features. He suggests that tuning a network's width can resolve it, and we
# [test that later](architecture.ipynb#does-width-reveal-a-missing-cause). No network can resolve
# the kind shown here, because $\eta_+$ and $\eta_-$ come with the very same data.
#
# Here are the chapter's rows for the [claims ledger](../book/ledger.md). The first two are marked
# *planted* on the stand-in: we put the answer in, so finding it tests our code and not the paper.

# %% tags=["hide-input"]
means = estimates.mean()[["SM → AS", "AS → FP", "BD → FP"]]
surveys = f"{repeats} simulated surveys of 359, with the published paths planted"
page.claim(
    Claim(
        id="R-sem-paths",
        claim="The SEM has strong paths from SM to AS and from AS to FP.",
        printed="SM → AS 0.49, AS → FP 0.72, BD → FP 0.05, in the author's diagram",
        ours="Means: " + ", ".join(f"{name} {mean:.2f}" for name, mean in means.items()),
        data=surveys,
        rule="The mean estimate of every path is within 0.05 of the planted value.",
        on_stand_in="planted" if bias < 0.05 else "fails",
    ),
    evidence="path-spread",
)
page.claim(
    Claim(
        id="R-sem-bd-weakest",
        claim="BD is the node with the weakest paths.",
        printed="BD → AS and BD → FP are the weakest in Figure 3",
        ours=f"BD's paths are at most {largest:.2f} in the diagram. It is the weakest node in {bd_weakest:.0%} of surveys, and has the two smallest paths in {two_least:.0%}",
        data=f"Arithmetic on the author's diagram, and {surveys}",
        rule="The diagram leaves BD's paths below SM → AS, and BD's largest path is the least of any node's in at least 90% of surveys.",
        on_stand_in="planted" if bd_weakest >= 0.9 else "fails",
        verdict=verdict(largest < 0.49 and bd_weakest >= 0.9),
    ),
    evidence="path-spread",
)
preferred = chisq.iloc[1:].min() - chisq.iloc[0] > 2
page.claim(
    Claim(
        id="R-sem-validates-graph",
        claim="The SEM validates the causal relationships of the graph.",
        printed="Stated in the introduction; no test of fit is printed",
        ours=f"Chi-square {chisq.iloc[0]:.1f}; with AS → FP reversed {chisq.iloc[1]:.1f}; with all reversed {chisq.iloc[2]:.1f}",
        data="Simulated survey; the models are equivalent, so they tie on any data",
        rule="The paper's graph beats both reversed graphs by more than 2 in chi-square.",
        on_stand_in=outcome(preferred),
        verdict=verdict(preferred),
    ),
    evidence="equivalent-models",
)

# %% [markdown]
# ## A real survey, by robust maximum likelihood (MLR)
#
# Which matters more to the advertisers of the last chapter, price or effectiveness? We regress
# their overall satisfaction, `q1`, on the factors. One model groups the items as the questionnaire
# does. The other splits effectiveness into *results* and *reach*, as the factor analysis
# suggested. Ratings from 1 to 10 are not Gaussian, so we use `"MLR"`, robust maximum likelihood,
# which keeps the estimates and corrects the standard errors and the test.

# %%
ratings = rc.data.load_satisfaction().rename(columns={"q1": "overall"})
as_designed = """
price =~ q2 + q3 + q4
effect =~ q5 + q6 + q7 + q8 + q9 + q10
overall ~ price + effect
"""
in_three = """
price =~ q2 + q3 + q4
results =~ q5 + q6
reach =~ q7 + q8 + q9 + q10
overall ~ price + results + reach
"""
designed, revised = (rc.fit_sem(text, ratings, "MLR") for text in (as_designed, in_three))
robust = ["chisq.scaled", "df", "cfi.robust", "rmsea.robust", "srmr"]
pd.DataFrame([designed.fit, revised.fit], ["as designed", "split"])[robust].round(3)

# %% [markdown]
# Neither model meets the guides for CFI and RMSEA, though the split helps. Here are the paths to
# overall satisfaction, with their 95% intervals.

# %%
columns = ["cause", "std_all", "std_lower", "std_upper"]
both = {"as designed": designed.paths[columns], "split": revised.paths[columns]}
results_reach = revised.implied_correlations.loc["results", "reach"]
pd.concat({name: table.set_index("cause") for name, table in both.items()}).round(2)

# %% tags=["hide-input"]
page.figure(
    draw_paths(revised),
    "satisfaction-model",
    data="satisfaction",
    caption="Once effectiveness is split, results have the strongest path, and reach has no clear path of its own.",
    alt="The factors price, results and reach, all strongly correlated, point to overall "
    "satisfaction. The arrow from results is the thickest, and that from reach is dashed.",
)

# %% [markdown]
# The first model says that price matters most. The second says that results do. The ratings are
# the same; only the grouping of the items has changed, and the intervals give no hint of that
# source of doubt. A ranking of nodes is no firmer than the measurement model beneath it.
#
# Nor is the weakest node, reach, unimportant. It correlates {eval}`f"{results_reach:.2f}"` with results, and
# may well be their cause. Its path says only that it adds little once results are known.
#
# The second model still fits badly, with an RMSEA of {eval}`f"{revised.fit['rmsea.robust']:.2f}"`. We could follow
# the modification indices until it passed. But we have already chosen it by looking at these
# data, and a model so repaired is a hypothesis for the next survey, not a confirmed one.
#
# ## Missing answers: listwise deletion and FIML
#
# Real respondents skip questions. *Listwise deletion*, the default here as in lavaan, drops every
# incomplete row. *Full-information maximum likelihood* (FIML) scores each person on whatever they
# answered. It is valid as long as the chance of a gap depends only on answers that we do see. Let us
# blank 3% of our simulated ratings at random, and compare the paths' standard errors.

# %%
blank = np.random.default_rng([page.seed, 3]).random(survey.items.shape) < 0.03
patchy = survey.items.mask(blank).assign(BD=survey.data["BD"])
ways = {way: rc.fit_sem(survey.model, patchy, missing=way) for way in ("listwise", "fiml")}
ways["complete"] = fit
errors = pd.DataFrame({way: paths_of(one, "se") for way, one in ways.items()})
print({way: one.nobs for way, one in ways.items()})
errors.round(3)

# %% [markdown]
# A row of 31 ratings survives with probability $0.97^{31} \approx 0.39$, so losing 3% of the answers
# costs most of the sample. FIML keeps every row, and its standard errors stay close to those of the
# complete data. For ordinal items or several groups, see [Your own data](own_data.ipynb#ordinal-items-groups-and-weights).
#
# ## Findings
#
# - Regressions between totals shrink strong paths and can invent others. An SEM mends this, as far
#   as its measurement model is right.
# - With the published paths planted, BD is the weakest node in {eval}`f"{bd_weakest:.0%}"` of surveys of the
#   paper's size. Its paths are usually too small to tell from zero.
# - The fit cannot validate this graph. With its arrows reversed it fits exactly as well.
# - With the published loadings, AS and FP have reliable sums but low AVEs, and their HTMT is near the
#   line beyond which two factors count as one.
# - Factor scores are indeterminate, and no analysis of the same answers can change that.
# - On a real survey, the strongest path changed with the grouping of the items.
#
# [Next](bayesian_network.ipynb), each equation becomes a neural network.
#
# ## Exercises
#
# **Exercise 1.** The tiny model gave SM two items. Count the equations and the unknowns of
# `SM =~ sm8 + sm9` on its own. Why does it work inside the tiny model, and for what value of $a$
# would it fail there too?

# %% [markdown] tags=["solution"]
# One correlation, $r_{12} = \lambda_1\lambda_2$, cannot give two loadings: the model is not
# *identified*. In the tiny model the items of AS supply the ratio,
# $\lambda_1/\lambda_2 = r_{13}/r_{23}$. At $a = 0$ that is zero over zero.

# %% tags=["solution"]
try:
    rc.fit_sem("SM =~ sm8 + sm9", survey.data)
except rc.InputError as error:
    print(error)

# %% [markdown]
# **Exercise 2.** One person rates both the assortment and the firm, so a cheerful mood is a hidden
# cause of both. Try adding `AS ~~ FP` to the model. Then fix that covariance at a few values, as
# in `AS ~~ 0.05*FP`, and watch the path and the chi-square.

# %% [markdown] tags=["solution"]
# Left free, it is not identified, since the nodes' six correlations are already spent on six
# other parameters. Fixed, it leaves the chi-square unchanged while the path falls. The data
# cannot say how much of the path is mood. What we can report is how strong the hidden cause must
# be to explain the path away.

# %% tags=["solution"]
moods = {
    c: rc.fit_sem(f"{survey.model}AS ~~ {c}*FP", survey.data) for c in (0, 0.02, 0.05, 0.1)
}
sensitivity = pd.DataFrame(
    [(c, paths_of(one)["AS → FP"], one.fit["chisq"]) for c, one in moods.items()],
    columns=["covariance of the errors", "AS → FP", "chi-square"],
).set_index("covariance of the errors")
sensitivity.round(2)

# %% [markdown]
# **Exercise 3.** The bundled survey of mobile-network customers asks about a company's *competence*
# (`comp_1` to `comp_3`), its *likeability* (`like_1` to `like_3`) and its *performance* (`perf_1` to
# `perf_5`). Fit the three factors. Would you report a path from performance to competence?

# %% [markdown] tags=["solution"]
# No. Their HTMT is above 0.9, and performance has a low AVE. To these customers the two sets of
# questions are nearly one, so a path between them would mostly restate the question. Merge them,
# or write items that separate them. Likeability can be told from both.

# %% tags=["solution"]
customers = rc.data.load_reputation()
constructs = """
competence =~ comp_1 + comp_2 + comp_3
likeability =~ like_1 + like_2 + like_3
performance =~ perf_1 + perf_2 + perf_3 + perf_4 + perf_5
"""
reputation = rc.fit_sem(constructs, customers).validity
reputation

# %% [markdown]
# **Exercise 4 (open-ended).** You may add one question to the next survey. What would let the data
# choose between AS → FP and FP → AS? What must you assume about it?

# %% [markdown] tags=["solution"]
# A good answer looks for an *instrument*: something that moves AS and has no other route to FP,
# such as a supplier's failure. Its missing arrow gives the model something to test. We can borrow
# SM for the part, in the huge survey where it has no direct effect. The true direction then fits
# and the reverse does not. The hard part is to defend the missing arrow, since a supplier's
# failure may raise costs too.

# %% tags=["solution"]
directions = {
    "AS → FP": "AS ~ SM + BD; FP ~ AS + BD",
    "FP → AS": "FP ~ SM + BD; AS ~ FP + BD",
}
tested = {
    name: rc.fit_sem(f"{measurement}\n{text}; SM ~~ BD", huge.data)
    for name, text in directions.items()
}
pd.DataFrame({name: one.fit for name, one in tested.items()}).loc[["chisq", "df"]].round()

# %% [markdown]
# ## Reading
#
# - Rogers, F. T. (2020). *Loss convergence in a causal Bayesian neural network of retail firm
#   performance.* Read "From SEM to neural network" beside this chapter.
# - Pearl, J. (2000). *Causality: Models, Reasoning and Inference*, for graphs as causal models.
# - Rosseel, Y. (2012). [lavaan: an R package for structural equation
#   modeling](https://doi.org/10.18637/jss.v048.i02). `fit_sem` reads its model syntax, and is tested
#   against its results.
# - Fornell, C. and Larcker, D. F. (1981). [Evaluating structural equation models with unobservable
#   variables and measurement error](https://doi.org/10.2307/3151312), for AVE.
# - Henseler, J., Ringle, C. M. and Sarstedt, M. (2015). [A new criterion for assessing discriminant
#   validity in variance-based structural equation
#   modeling](https://doi.org/10.1007/s11747-014-0403-8), for HTMT.
