# %% [markdown]
# # Architecture and tuning
#
# "Should we add questions to next year's survey?" asks the head of buying. Her analyst says no. He
# let a computer choose the size of each layer of his network, and it chose small ones. That, he
# says, shows that nothing important is missing from the data.
#
# It would be a remarkable thing to learn so cheaply, and it is one of the claims of Rogers (2020).
# To judge it we need to know what his network is, how it was tuned, and what a layer's width can
# and cannot respond to.
#
# > **Aims.** After this chapter you can read a network's diagram and count its weights, spot
# > limits that are built into an output layer, run a hyperparameter search and discount its
# > winner, and say why no search can reveal a missing cause.
# >
# > **Prerequisites.** [From SEM to Bayesian network](bayesian_network.ipynb).
# >
# > **Time.** About 45 minutes. **Follows** Rogers (2020), "Neural network", Figure 4 and the first
# > paragraph of "Node Permutation".

# %%
from itertools import product

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy import stats

import retailcausal as rc
from retailcausal.network import Published, fit_published, tune_published, width_grid
from retailcausal.plots import style
from retailcausal.publishing.claims import Claim, outcome, verdict
from retailcausal.publishing.page import Page
from retailcausal.studies.rogers.checks import linear_nll, widths_with_a_cause_hidden
from retailcausal.studies.rogers.figures import network as plots
from retailcausal.studies.rogers.protocol import (
    held_out_rows,
    run_protocol,
    survey_blocks,
)

page = Page()

# %% [markdown]
# ## Figure 4, from the model itself
#
# A network's *architecture* is the list of its layers and how they are joined. We rebuild
# Rogers's, and feed it the [simulated survey](survey_factors.ipynb#a-stand-in-for-the-survey),
# since his own is not public. Each rated item is one column. BD's twelve questions enter as
# dummies, one for each possible answer. The *target*, the number to be predicted, is the total of
# FP's ten items.

# %%
survey = rc.data.simulate_survey(seed=page.seed)
inputs, total = survey_blocks(survey.data, survey.blocks)
network = Published.for_blocks(inputs)

# %% tags=["hide-input"]
page.figure(
    plots.draw_architecture(network, inputs),
    "figure-4",
    data="diagram",
    caption="The paper's Figure 4, with every size read from our model. Most weights lie in the two "
    "layers that receive BD. AS reaches the final distribution only through one random number.",
    alt="SM and BD feed a first layer of 48 units. AS joins it at a second layer of 3 units, which "
    "gives an early distribution. A draw from that joins SM and BD in a third layer of 37 units, "
    "then a fourth of 10 units gives the final distribution.",
)

# %% [markdown]
# Follow one firm through the diagram. Its answers on SM and BD enter the first layer. That
# layer's outputs and the answers on AS enter the second, which gives a first forecast of FP in
# the form of a distribution. One number is drawn from that distribution. It enters the third
# layer, along with SM and BD once more, and the fourth layer gives the final forecast. Where
# arrows meet, their columns are *concatenated*, that is, laid side by side. All four layers are
# Flipout layers of ReLUs.
#
# The paper calls each row of the diagram a V-structure, since it stands for several causes
# meeting at one effect. The upper row is meant for the SEM's equation 1, and the lower for
# equation 2.
#
# A layer has one weight for each pair of an input and a unit. (We do not count the biases, which
# have no prior and add nothing to the KL.) So we can count by hand how many weights each node
# brings with it. A column of SM or BD goes to every unit of the first layer and of the third. A
# column of AS goes to the second layer alone.

# %%
first, second, third, fourth = network.hidden
cost = pd.DataFrame({"columns": {node: table.shape[1] for node, table in inputs.items()}})
cost["weights a column"] = [first + third, first + third, second]
cost["weights"] = cost["columns"] * cost["weights a column"]
cost["share of the network"] = (cost["weights"] / network.weight_count).map("{:.0%}".format)
cost

# %% [markdown]
# BD, the weakest cause of FP, owns {eval}`cost.loc["BD", "share of the network"]` of the {eval}`f"{network.weight_count:,}"` weights. AS, by far the
# strongest, owns {eval}`cost.loc["AS", "share of the network"]`. That comes from how the answers are coded and where they enter,
# and has nothing to do with the strength of the causes. Remember it, for it will matter in
# [the next chapter](removing_nodes.ipynb).
#
# ### The text and the script
#
# The author has published his script, and it settles points that the text leaves open. In places
# the two differ, as a paper and its code often do, and we have had to choose. The loss has two
# likelihoods in it, because the network has two distributions.
#
# | | The text | The script | This book |
# |---|---|---|---|
# | AS | the effect in equation 1 | an input, never predicted | an input |
# | The two likelihoods | one for each V-structure | both score the final distribution on FP | each distribution scores FP |
# | Optimisers | one for each V-structure | one does all the training | one |
# | The KL | added once, over $n$ | added two or three times | once |
# | A distribution's spread | one number | one for each spare unit of the layer | one number |
# | Validation rows | a held-out fold | the last 5% of the training fold | the held-out fold |
#
# The first row matters most. A network that never predicts AS lacks equation 6's term
# $P(\mathrm{AS} \mid \mathrm{SM}, \mathrm{BD})$, so it cannot say what better management would do
# *through* the assortment. It is a regression of FP on all three nodes, in an unusual shape. For
# interventions, use `rc.fit_network`, which has such a term for each child.
#
# ## What the output can say
#
# Each distribution reads two units, $t_0$ and $t_1$, of the layer before it:
#
# $$\mathrm{FP} \sim N\big(\text{mean} = 25 + t_0,\ \ \text{sd} = 2 + \mathrm{softplus}(0.01\, t_1)\big) ,$$
#
# where $\mathrm{softplus}(z) = \log(1 + e^z)$ is a smoothed ReLU, which is always positive. The
# layer's other units are *spare*, and go unused. The paper gives the 25 as the middle of FP's
# scale, and the other constants come from the script. We call the 0.01 the *gain*.
#
# Before training anything, it pays to ask what such a layer is able to say. The two units are
# ReLUs, so neither can be negative. And we can solve for the $t_1$ that would give the spread of
# the data.

# %%
lowest_mean = 25 + 0
lowest_sd = 2 + np.log(1 + np.exp(0.01 * 0))
needed_t1 = np.log(np.exp(total.std() - 2) - 1) / 0.01
print(f"lowest mean {lowest_mean}, lowest sd {lowest_sd:.2f}")
print(f"FP has sd {total.std():.1f}, which needs t1 = {needed_t1:.0f}")

# %% tags=["hide-input"]
grid = np.linspace(8, 52, 300)
shapes = {
    "Gaussian": stats.norm(*stats.norm.fit(total)),
    "Weibull": stats.weibull_min(*stats.weibull_min.fit(total, floc=0)),
}
fig, ax = plt.subplots(figsize=(style.WIDTH, 3.1))
ax.hist(total, np.arange(9.5, 52, 2), density=True, color=style.PALE, edgecolor="white")
ax.plot(grid, shapes["Gaussian"].pdf(grid), color=style.BLUE, label="best Gaussian")
ax.plot(grid, shapes["Weibull"].pdf(grid), "--", color=style.GREEN, label="best Weibull")
ax.plot(
    grid,
    stats.norm.pdf(grid, lowest_mean, lowest_sd),
    color=style.VERMILION,
    label="the output at $t_0 = t_1 = 0$",
)
ax.set(xlabel="FP total (points)", ylabel="Share of firms, per point")
ax.legend()
page.figure(
    fig,
    "output-shapes",
    data="simulated survey",
    caption="Both families describe the totals tolerably. The network's output starts far too "
    "narrow, and can move only to the right.",
    alt="A bell-shaped histogram centred near 30, with similar Gaussian and Weibull curves over it, "
    "and a much taller, narrower curve centred at 25.",
)

# %% tags=["hide-input"]
misfit = {name: -shape.logpdf(total).mean() for name, shape in shapes.items()}

# %% [markdown]
# Two limits are built in. The network can never expect a firm to score below 25, though
# {eval}`f"{(total < lowest_mean).mean():.0%}"` of our firms do (Exercise 3 asks how much that matters). And to be as unsure as the
# data require, it must drive $t_1$ to about {eval}`f"{needed_t1:.0f}"`, from inputs that are scaled to lie
# between 0 and 1 and weights whose prior is $N(0, 1)$. It starts overconfident, and the way out
# is long.
#
# ### Weibull or Gaussian?
#
# Rogers says that FP roughly follows a *Weibull* distribution, a family for positive values that
# can lean either way, but that a Gaussian output did better in practice. On our totals the two
# curves differ by only {eval}`f"{abs(misfit['Weibull'] - misfit['Gaussian']):.3f}"` nats a row. A histogram could not decide the matter in any
# case. The output describes FP *given the inputs*, and the histogram mixes all inputs together.
#
# So we try both in the network. The paper gives no formula for its Weibull; ours takes the same two
# numbers as its scale and its shape. To score a network fairly we *hold out* some rows, and train
# it on the others. Its *held-out NLL* is minus the mean log density that it gives to the rows
# that it never saw. Lower is better, and no KL is included. Here each fifth of the rows is held
# out in turn, which is called five-fold *cross-validation*.
#
# It is tempting to swap the family, compare two scores and stop. We also change the gain, a
# constant that says nothing about the shape of FP. To save time, fits in this chapter run for 20
# epochs, not the paper's 50, and the fits in this comparison leave BD out.

# %%
EPOCHS = 20
options = {"inferences": ["flipout"], "networks": ["no BD"], "epochs": EPOCHS, "folds": 5}
options |= {"repeats": page.pick(seminar=1, paper=3), "seed": page.seed}
outputs = {
    (family, gain): run_protocol(inputs, total, family=family, gain=gain, **options)
    for family, gain in product(["normal", "weibull"], [0.01, 1.0])
}
scores = pd.Series({key: run.fits["held_out_nll"].mean() for key, run in outputs.items()})

# %% tags=["hide-input"]
page.table(
    scores.unstack()
    .set_axis(["Gaussian", "Weibull"])
    .set_axis(["gain 0.01 (as published)", "gain 1"], axis=1),
    data="simulated survey",
    caption="Held-out NLL in nats a row, by five-fold cross-validation. Lower is better.",
)

# %% tags=["hide-input"]
lead = scores["weibull"] - scores["normal"]

# %% [markdown]
# Subtract the Gaussian's NLL from the Weibull's, so that a positive number favours the Gaussian.
# The difference is {eval}`f"{lead[0.01]:+.3f}"` with the published gain, and {eval}`f"{lead[1.0]:+.3f}"` with a gain
# of 1. These margins vary with the seed. The safer lesson is in the first row: changing the gain
# alone improves the Gaussian by {eval}`f"{scores['normal', 0.01] - scores['normal', 1.0]:.2f}"` nats a row. That is more than the
# {eval}`f"{abs(misfit['Weibull'] - misfit['Gaussian']):.3f}"` between the two families on the histogram. A contest between outputs tests how
# easily each can be trained, as well as its shape.
#
# ## Tuning
#
# Weights are learnt by gradient descent. *Hyperparameters* are the settings that we fix beforehand,
# such as a layer's width and the learning rate. To *tune* them is to train once for each
# candidate and keep the one that scores best on held-out rows.
#
# Rogers tunes the layer that opens each V-structure. The candidates are the width of its input,
# two widths above and two below. He does not give their spacing. We use an eighth of the input,
# which puts both of Figure 4's widths on the grid.

# %%
for layer in network.layers[0], network.layers[2]:
    width = layer.shape[0]
    print(
        f"{layer.name}: {width} inputs, grid {width_grid(width)}, Figure 4 has {layer.units}"
    )

# %% [markdown]
# With seven learning rates from 0.01 to 0.1, that makes $5 \times 5 \times 7$ candidates. Like
# Rogers, we let the library Hyperopt choose which to try. (He calls it through a wrapper,
# Hyperas.) Each attempt is a *trial*. Hyperopt's method, the *tree-structured Parzen estimator*,
# starts with random trials. It then splits them into the best few and the rest, and favours
# values that are common among the best and rare among the rest.

# %%
held_out = held_out_rows(len(total), folds=5, seed=page.seed)[0]
trials = page.pick(seminar=16, paper=40)
found = tune_published(
    inputs, total, held_out, trials=trials, epochs=EPOCHS, seed=page.seed
)
found

# %% [markdown]
# It is tempting to read the top row as a discovery. But every fit is random: in its starting
# weights, in the order of its rows and in Flipout's noise. Before we explain why these widths won,
# we should see how much the score moves when *nothing* changes but the seed. We should also see
# what simple models, or *baselines*, score on the same rows. One is a *constant*, which gives
# every firm the mean and spread of the training rows. The other is a regression on the totals of
# SM and AS.

# %%
best = found.best
widest = max(found.grid["first"]), second, max(found.grid["third"]), fourth
winner = {
    "hidden": (best["first"], second, best["third"], fourth),
    "learning_rate": best["learning_rate"],
    "room": Published(hidden=widest),  # reuses the search's compiled program
}
reruns = pd.Series(
    fit_published(inputs, total, held_out, epochs=EPOCHS, seed=seed, **winner).held_out_nll
    for seed in range(page.seed + 1, page.seed + 1 + page.pick(seminar=6, paper=16))
)
totals = pd.DataFrame({node: inputs[node].sum(axis=1) for node in ("SM", "AS")})
baselines = {
    "a constant": linear_nll(totals[[]], total, held_out),
    "regression on two totals": linear_nll(totals, total, held_out),
}

# %% tags=["hide-input"]
page.figure(
    plots.draw_search(found.trials, reruns, baselines),
    "search",
    data="simulated survey",
    caption="The same trials, plotted against each setting. On the right, the winning settings are "
    "trained again with other seeds. Every fit is worse than a regression on the SM and AS totals.",
    alt="Four panels of held-out NLL. Three show the trials against the learning rate and two widths, "
    "with a star on the lowest. The fourth shows reruns of the winner, which scatter. All points lie "
    "above a dotted line for linear regression.",
)

# %% tags=["hide-input"]
ranked = found.trials.drop_duplicates()["score"].sort_values().to_numpy()

# %% [markdown]
# Of {eval}`trials` trials, the winner has {eval}`int(best["first"])` and {eval}`int(best["third"])` units and a learning
# rate of {eval}`f"{best['learning_rate']:g}"`. It scored {eval}`f"{ranked[0]:.2f}"`, and beat the runner-up by {eval}`f"{ranked[1] - ranked[0]:.3f}"`. Trained
# again, the very same settings score from {eval}`f"{reruns.min():.2f}"` to {eval}`f"{reruns.max():.2f}"`, with a mean of
# {eval}`f"{reruns.mean():.2f}"`. The seed moves the score by more than the margin of victory, so another seed
# could well crown other widths.
#
# The lowest of many noisy scores also tends to be a lucky one. That is the *winner's curse*, and
# it is why a tuned model must be judged afresh. Even with luck on its side, no trial matches the
# {eval}`f"{baselines['regression on two totals']:.2f}"` of a regression with two slopes. A search finds the best of what it is offered.
# Only a baseline says whether that is any good.
# [The next chapter](removing_nodes.ipynb#does-the-network-predict) finds out why this network
# does so poorly.
#
# ## Does width reveal a missing cause?
#
# Now for the analyst's argument. Rogers reasons that a tuned layer *wider* than its input signals
# more aleatoric uncertainty, the noise that more rows would not remove, and so perhaps a cause
# that the survey did not measure. He reports that both layers came out narrower, and concludes
# that no more features are needed. He offers this as a remedy for
# [factor indeterminacy](sem.ipynb#factor-indeterminacy), by which he means that an SEM can fit
# equally well with and without some *features*, or input columns.
#
# One small point first: by Figure 4's own numbers the third layer is narrower than its input, but
# the first is exactly as wide. The larger question is whether width could carry such news at all.
#
# ### What width is for
#
# A ReLU unit is a hinge: flat, and then a straight line. A layer of $k$ units can draw a line with
# $k$ pieces. So we can build a one-input network by hand. Fix the hinges at even steps, and fit the
# output weights by least squares.
#
# We simulate $y = f(x) + z + \text{a little noise}$, where $z$ is a second, strong cause. Then we
# vary two things: whether $f$ is straight or curved, and whether the model is shown $z$.


# %%
def held_out_by_width(f, sees_z, rng, widths=(1, 2, 3, 4, 6, 8, 12, 16, 24)):
    x, z = rng.uniform(0, 1, 700), rng.normal(0, 1, 700)
    y = f(x) + z + rng.normal(0, 0.1, 700)
    nll = {}
    for k in widths:
        units = np.maximum(x[:, None] - np.arange(k) / k, 0)  # k ReLUs
        columns = np.column_stack([units, z]) if sees_z else units
        nll[k] = linear_nll(columns, y, held_out=np.arange(200, 700))
    return nll


rng = np.random.default_rng(page.seed)
truths = {"straight": lambda x: 2 * x, "curved": lambda x: np.sin(8 * x)}
by_width = pd.DataFrame(
    {
        (name, sees_z): pd.DataFrame(
            held_out_by_width(f, sees_z, rng) for _ in range(30)
        ).mean()
        for (name, f), sees_z in product(truths.items(), [True, False])
    }
)

# %% tags=["hide-input"]
fig, axes = plt.subplots(1, 2, figsize=(style.WIDTH, 3.2), sharey=True)
for ax, name in zip(axes, truths, strict=True):
    for sees_z, label, shade in (
        (False, "z hidden", style.VERMILION),
        (True, "z seen", style.BLUE),
    ):
        curve = by_width[name, sees_z]
        ax.plot(curve, "o-", color=shade, markersize=3.5, label=label)
        ax.plot(curve.idxmin(), curve.min(), "*", color=shade, markersize=15)
    ax.set(title=f"A {name} truth", xscale="log", xlabel="Width: ReLU units (log scale)")
    ax.set_xticks(by_width.index, by_width.index)
    ax.minorticks_off()
axes[0].set_ylabel("Held-out NLL (nats a row)")
axes[0].legend(loc="center right")
page.figure(
    fig,
    "width-and-curvature",
    data="simulation",
    caption="Stars mark the best width. Curvature calls for more units. A hidden cause raises the "
    "whole curve, and calls for no more, or for fewer.",
    alt="Two panels of held-out NLL against width. With a straight truth, one unit is best whether z "
    "is seen or hidden. With a curved truth, many units are best when z is seen, and fewer when it "
    "is hidden. The hidden curves lie far above the others.",
)

# %% tags=["hide-input"]
chosen = by_width.idxmin()

# %% [markdown]
# Width buys bends. When the truth is straight, the narrowest layers do best, however much is
# hidden. When it is curved, hiding $z$ *lowers* the best width, from {eval}`int(chosen["curved", True])` units to
# {eval}`int(chosen["curved", False])`. The hidden cause acts as noise, and in more noise fewer bends can be learnt.
# This is the reverse of the paper's rule.
#
# No cleverer search would help. Imagine one world in which $z$ is a real cause that nobody thought
# to ask about, and another in which it is pure chance. They give the same data on $x$ and $y$, so no
# calculation on those data can tell them apart.
#
# ### The test on the paper's network
#
# In a simulation we can hide a cause on purpose. We draw several fresh surveys and tune on each
# twice: once with SM and AS, and once with SM alone. (BD is left out of both, to save time.) The
# second search lacks the strongest cause of FP. AS joins after the first layer, so the tuned
# layers have the same inputs both times. If the paper's rule works, they should come out narrow
# with AS and wide without it.

# %%
surveys = page.pick(seminar=10, paper=24)
searches = widths_with_a_cause_hidden(surveys, trials=8, epochs=EPOCHS, seed=page.seed)

# %% tags=["hide-input"]
fig, axes = plt.subplots(1, 2, figsize=(style.WIDTH, 3.1))
panels = {
    "extra_units": ("The paper's signal", "Tuned units beyond the inputs"),
    "linear_nll": ("A plain regression", "Held-out NLL (nats a row)"),
}
for ax, (column, (title, label)) in zip(axes, panels.items(), strict=True):
    pairs = searches.pivot(index="case", columns="survey", values=column).iloc[::-1]
    for nudge, number in zip(np.linspace(-0.06, 0.06, surveys), pairs, strict=True):
        ax.plot([nudge, 1 + nudge], pairs[number], "o-", color=style.BLUE, alpha=0.55, lw=1)
    ax.set(title=title, ylabel=label, xlim=(-0.35, 1.35))
    ax.set_xticks([0, 1], pairs.index)
axes[0].axhline(0, color=style.GREY, linestyle="--", linewidth=1)
page.figure(
    fig,
    "width-and-hidden-cause",
    data="simulated survey",
    caption="Each line is one survey. The tuned width does not reliably sort the complete surveys from those "
    "that lack AS. The held-out likelihood does notice the loss.",
    alt="Left: lines from AS seen to AS hidden run in no common direction. Right: lines for the "
    "regression's held-out NLL mostly rise when AS is hidden.",
)

# %% tags=["hide-input"]
wider = (searches["extra_units"] > 0).groupby(searches["case"]).sum()
units = searches.pivot(index="survey", columns="case", values="extra_units")
shifts = units["AS hidden"] - units["AS seen"]
linear = searches.groupby("case")["linear_nll"].mean()

# %% [markdown]
# With AS hidden, the two layers together came out wider than their inputs in {eval}`int(wider["AS hidden"])`
# of {eval}`surveys` searches. With AS seen, they did in {eval}`int(wider["AS seen"])`. Hiding AS changed the two
# widths together by {eval}`f"{shifts.mean():+.1f}"` units on average, with a standard error of {eval}`f"{shifts.sem():.1f}"`. The
# counts vary with the seed, but an analyst gets one search, and one search does not tell the
# cases apart. (Our searches are short, and this network learns little. The argument above does
# not depend on either.)
#
# The right-hand panel shows what does work. Collect the candidate variable, and see whether held-out
# rows are predicted better with it: here by {eval}`f"{linear['AS hidden'] - linear['AS seen']:.2f}"` nats a row. The head of buying
# cannot learn the value of a question without asking it, though a small pilot may be enough.
#
# Here are the chapter's rows for the [claims ledger](../book/ledger.md).

# %% tags=["hide-input"]
narrower = [layer.units < layer.shape[0] for layer in network.layers[::2]]
claims = [
    Claim(
        id="R-fp-weibull",
        claim="FP roughly follows a Weibull distribution.",
        printed="Stated in words",
        ours=f"NLL of the totals: Weibull {misfit['Weibull']:.3f}, Gaussian {misfit['Gaussian']:.3f}",
        data="Simulated survey, whose FP is nearly Gaussian by construction",
        rule="The best Weibull fits the totals better than the best Gaussian. Our simulation chose the shape, so it cannot test this.",
        on_stand_in="planted",
    ),
    Claim(
        id="R-gaussian-output",
        claim="A Gaussian output performs better than a Weibull.",
        printed="Stated in words",
        ours=f"Weibull's held-out NLL less the Gaussian's: {lead[0.01]:+.3f} at the published gain, {lead[1.0]:+.3f} at gain 1",
        data="Simulated survey without BD; our own form of the Weibull output",
        rule="The Gaussian has the lower held-out NLL at both gains. Partly: at one.",
        on_stand_in=outcome((lead > 0).all(), (lead > 0).any()),
    ),
    Claim(
        id="R-learning-rate",
        claim="Tuning chooses a learning rate at the bottom of its range.",
        printed="Just above 0.01, from 0.01 to 0.1",
        ours=f"{best['learning_rate']:g}, in one search of {trials} trials; it varies with the seed",
        data="Simulated survey",
        rule="The winning rate is at most 0.015. Partly: at most 0.03.",
        on_stand_in=outcome(best["learning_rate"] <= 0.015, best["learning_rate"] <= 0.03),
    ),
    Claim(
        id="R-narrower",
        claim="Both tuned layers of Figure 4 are narrower than their inputs.",
        printed="Stated in words, of Figure 4",
        ours=" and ".join(
            f"{d.units} units on {d.shape[0]} inputs" for d in network.layers[::2]
        ),
        data="The sizes in Figure 4 and in the author's script",
        rule="Each has fewer units than inputs. Partly: one has.",
        verdict=verdict(all(narrower), any(narrower)),
    ),
    Claim(
        id="R-width-diagnostic",
        claim="A tuned layer wider than its input signals a missing variable; narrow ones show that no more features are needed.",
        printed="Argued, and applied to Figure 4",
        ours=f"Wider in {wider['AS hidden']} of {surveys} searches with the strongest cause hidden, and {wider['AS seen']} of {surveys} with it seen",
        data="Simulated surveys without BD",
        rule="Wider in at least 80% of searches with AS hidden, and in at most 20% with AS seen.",
        on_stand_in=outcome(
            wider["AS hidden"] >= 0.8 * surveys and wider["AS seen"] <= 0.2 * surveys
        ),
    ),
]
for claim in claims:
    page.claim(claim)

# %% [markdown]
# ## Findings
#
# - The published network is a regression of FP on SM, BD and AS. BD's dummies bring {eval}`cost.loc["BD", "share of the network"]`
#   of its weights, and AS brings {eval}`cost.loc["AS", "share of the network"]`.
# - Its output cannot expect a total below 25, and is slow to widen. The gain of 0.01 alone costs
#   it {eval}`f"{scores['normal', 0.01] - scores['normal', 1.0]:.2f}"` nats a row.
# - The search's margin of victory is smaller than the effect of the seed, and its winner predicts
#   worse than a regression with two slopes.
# - Width responds to curvature. It does not reveal a missing cause, and narrow layers do not show
#   that a survey is complete.
#
# ## Exercises
#
# **Exercise 1.** Replace BD's dummies with the single score in `survey.data["BD"]`. Work out by
# hand how many weights the network then has, and check with `Published.for_blocks`. Has the graph
# changed?

# %% [markdown] tags=["solution"]
# All but one of BD's columns go, and each takes one weight from every unit of the first and third
# layers. The graph is the same, so most of the network's size was a choice about coding.

# %% tags=["solution"]
by_hand = network.weight_count - (inputs["BD"].shape[1] - 1) * (first + third)
scored = Published.for_blocks({**inputs, "BD": survey.data[["BD"]]})
print(f"by hand: {by_hand:,}; from the model: {scored.weight_count:,}")

# %% [markdown]
# **Exercise 2.** Suppose that all candidates in a search are equally good, and that a score has a
# standard deviation of 0.05 from seed to seed. By how much will the winner of 10 trials seem to
# beat its own true score? And the winner of 1,000?

# %% [markdown] tags=["solution"]
# The gap is the expected minimum of that many Gaussian errors. It grows with the number of trials,
# roughly in proportion to $\sqrt{\log m}$ for $m$ trials. A longer search reports a better score
# even when there is nothing to find.

# %% tags=["solution"]
luck = np.random.default_rng(page.seed).normal(0, 0.05, (2000, 1000))
curse = {m: -luck[:, :m].min(axis=1).mean() for m in (1, 10, 100, 1000)}
pd.Series(curse, name="apparent gain").rename_axis("trials").round(3).to_frame()

# %% [markdown]
# **Exercise 3.** What does the floor at 25 cost a network that is otherwise perfect? Take the fitted
# values of a regression on the two totals, and raise those below 25 to 25. Then repeat for a gloomier
# survey, in which every total is 8 points lower.

# %% [markdown] tags=["solution"]
# On our survey the floor costs little, because few *expected* totals lie below it, even though many
# observed ones do. On the gloomier survey it costs a great deal. (Lowering every total by 8 is
# the same as raising the floor by 8, which is what the code does.) A constant that is harmless on
# one data set can ruin a model on the next, which is why `rc.fit_network` learns its centre and
# scale.

# %% tags=["solution"]
design = np.column_stack([np.ones(len(total)), totals])
fitted = design @ np.linalg.lstsq(design, total)[0]
floor_cost = {
    shift: np.log(
        np.mean((total - np.maximum(fitted, 25 + shift)) ** 2) / np.var(total - fitted)
    )
    / 2
    for shift in (0, 8)
}
print(
    f"nats a row lost: {floor_cost[0]:.3f} here, {floor_cost[8]:.3f} on the gloomier survey"
)

# %% [markdown]
# **Exercise 4 (open-ended).** Data cannot reveal an unmeasured cause that acts on FP alone. Can they
# reveal one that acts on *two* measured variables? Propose a check for this survey, and say what it
# must assume.

# %% [markdown] tags=["solution"]
# Sometimes. A hidden common cause leaves a dependence that the graph does not explain. In an SEM it
# shows as misfit, such as correlated residuals between two items. In [LiNGAM](lingam.ipynb) it
# shows as dependence between the equations' errors, provided that they are not Gaussian. Both
# checks need the model to forbid something. Once SM and BD may correlate, the paper's graph joins
# every pair of its four nodes. So among the nodes it forbids nothing, and a hidden cause of AS
# and FP would be absorbed into the path between them. A good answer notices this, and asks for an
# instrument or an experiment.

# %% [markdown]
# ## Reading
#
# - Rogers (2020), "Neural network" and the first paragraph of "Node Permutation". His script is
#   `model.py` in the GitHub repository `tr7200/CBNN_SEM_loss_convergence`.
# - Bergstra, J., Yamins, D. and Cox, D. (2013). Making a science of model search: hyperparameter
#   optimization in hundreds of dimensions for vision architectures. *International Conference on
#   Machine Learning*, 115-123. As cited by Rogers.
