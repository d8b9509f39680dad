# %% [markdown]
# # Removing nodes
#
# "The SEM says that our buyers' backgrounds hardly matter. If we leave them out, will the forecasts
# get better, or at least come sooner?" Rogers (2020) answers with his headline result: removing the
# node with the weakest paths improved his network's convergence by 62.5%. A network has
# *converged* when its loss has stopped falling, and the sooner that happens, the less training it
# needs.
#
# We now run his experiment from start to finish. Much of what he reports appears again. Then we ask
# the question that the manager cares about and that a loss curve cannot answer: is the forecast any
# good?
#
# > **Aims.** After this chapter you can run a repeated cross-validation, split a Bayesian network's
# > loss into its two parts, tell training loss from predictive skill, and judge a model against
# > baselines.
# >
# > **Prerequisites.** [From SEM to Bayesian network](bayesian_network.ipynb) and
# > [Architecture and tuning](architecture.ipynb).
# >
# > **Time.** About 60 minutes. **Follows** Rogers (2020), "Node Permutation", "Results", Figures 1
# > and 5, and Table 2.

# %%
from dataclasses import replace

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

import retailcausal as rc
from retailcausal.network import INITIAL_KL, READINGS, fit_published
from retailcausal.plots import style
from retailcausal.plots.graphs import draw_graph
from retailcausal.publishing.page import Page
from retailcausal.studies.rogers import claims as rogers_claims
from retailcausal.studies.rogers import protocol as rogers
from retailcausal.studies.rogers.checks import linear_nll, paired_gap
from retailcausal.studies.rogers.figures import network as plots

page = Page()

# %% [markdown]
# ## The protocol
#
# There are four networks: the full one of Figure 4, and one without each of its input nodes. The
# paper's survey is not public, so we use [our stand-in](survey_factors.ipynb#a-stand-in-for-the-survey),
# in which BD is weak and AS is strong because we planted the published paths.

# %%
survey = rc.data.simulate_survey(seed=page.seed)
inputs, total = rogers.survey_blocks(survey.data, survey.blocks)

# %% tags=["hide-input"]
fig, axes = plt.subplots(1, 4, figsize=(style.WIDTH, 1.9))
places = {"SM": (0, 1.5), "BD": (0, 0), "AS": (0.8, 0.75), "FP": (2.2, 0.75)}
for ax, name in zip(axes, rogers.NETWORKS, strict=True):
    gone = name.removeprefix("no ")
    arrows = [edge for edge in survey.graph.edges if gone not in edge]
    draw_graph(arrows, ax, positions=places, hidden=[gone], title=name, size=8)
page.figure(
    fig,
    "four-networks",
    data="diagram",
    caption="The four networks; a dashed node is left out. Removing BD should cost little information about FP, and removing AS a great deal.",
    alt="Four graphs of SM, BD, AS and FP: the full graph, and the graph without BD, without SM and without AS.",
)

# %% [markdown]
# Each is trained in three ways: by **Flipout**, by **Vadam** on ordinary layers, and by **both**
# together. Vadam takes the form that Rogers describes: it perturbs the output layer only, with
# one *sample*, or draw of the weights, at each step, and a prior precision of 0.1. Every fit runs
# for 50 epochs, in batches of 4 rows.
#
# One fit could be a fluke, so he uses *10-fold cross-validation*. Deal the respondents into ten
# piles, or *folds*. Train on nine, score on the tenth, and let each pile take its turn. Then shuffle
# and do it all again, ten times over. Each division into training rows and a held-out fold is a
# *split*. Four networks, three ways and 100 splits make 1,200 fits. Here is one of them.

# %%
folds = rogers.held_out_rows(len(total), folds=10, seed=page.seed)
one = fit_published(inputs, total, held_out=folds[0], seed=page.seed)
one

# %% [markdown]
# *Kernel weights* are the weights that we counted in the last chapter, without the biases. The
# `loss` is the sum of two parts, each averaged over the epoch. One is `nll`, the misfit to the
# training rows. The other is `kl`, the weights' divergence from their prior, divided by the
# number of training rows, $n$. `val_loss`, the *validation loss*, is the same sum on the held-out
# fold. It is taken at the end of the epoch, which is why it starts below the training loss.
#
# The network has two distributions, and `nll` adds the misfit of both. The held-out NLL on the
# last line scores only the final one, so it is about half as large. Inputs are scaled on the
# training rows alone, so that the held-out fold stays unseen.
#
# Now we run the protocol itself.

# %%
repeats = page.pick(seminar=1, paper=10)
protocol = rogers.run_protocol(inputs, total, repeats=repeats, seed=page.seed)

# %% [markdown]
# This run has {eval}`f"{len(protocol.fits) + protocol.diverged:,}"` fits on {eval}`10 * repeats` splits. A fit *diverges* if its loss runs off to
# infinity, and {eval}`protocol.diverged` of these did. The run is {eval}`page.pick(seminar="one of the paper's ten repeats; build with `--size paper` for them all", paper="the paper's whole protocol")`.
#
# ## Figure 1: the headline

# %% tags=["hide-input"]
curves = protocol.curves
flipout = curves[curves["inference"] == "flipout"]
fig, ax = plt.subplots(figsize=(style.WIDTH, 3.2))
plots.draw_loss(ax, flipout, "full", "loss", label="full network")
plots.draw_loss(ax, flipout, "no BD", "loss", label="without BD", linewidth=2.4)
ax.set(
    xlabel="Epoch",
    ylabel="Training loss (nats a row)",
    ylim=0,
    xticks=[1, *range(10, 51, 10)],
)
ax.legend()
page.figure(
    fig,
    "figure-1",
    data="simulated survey",
    caption="The paper's Figure 1, redrawn. Without BD, Flipout's loss starts at about half the height, "
    "and the two curves soon meet. Lines are means over the splits, which differ very little.",
    alt="Two falling loss curves. The full network's starts about twice as high as the one without BD. "
    "They meet by the tenth epoch.",
)

# %% tags=["hide-input"]
drops = protocol.first_epoch_drop()
start = protocol.at_epoch(1).mean()

# %% [markdown]
# The effect is there, and it is large. Removing BD lowers the first epoch's loss from
# {eval}`f"{start['flipout', 'full']:.1f}"` to {eval}`f"{start['flipout', 'no BD']:.1f}"`, a drop of {eval}`f"{drops.loc['flipout', 'no BD']:.0%}"`. This drop is what the paper means
# by improved convergence.
#
# Its exact size depends on how the loss is added up, and there
# [the text and the script differ](architecture.ipynb#the-text-and-the-script). So we run the first
# epoch under three readings.

# %%
quick = {
    "inferences": ["flipout"],
    "networks": ["full", "no BD"],
    "repeats": 1,
    "seed": page.seed,
}
first_epochs = {
    reading: rogers.run_protocol(inputs, total, reading=reading, epochs=1, **quick)
    for reading in READINGS
}

# %% tags=["hide-input"]
readings = pd.DataFrame(
    {r: run.at_epoch(1).mean()["flipout"] for r, run in first_epochs.items()}
).T
readings["drop"] = 1 - readings["no BD"] / readings["full"]
meanings = {
    "one likelihood": "the final likelihood, and the KL once",
    "both heads": "both likelihoods, and the KL once (this chapter)",
    "script": "the final likelihood twice, the KL two or three times (the script)",
}
shown = readings.round(1).astype(str).assign(drop=readings["drop"].map("{:.1%}".format))
page.table(
    shown.rename(meanings).rename_axis(columns=None),
    data="simulated survey",
    caption="Flipout's first-epoch loss under three readings, in nats a row. The paper reports a drop of 62.5%.",
)

# %% [markdown]
# The drop runs from {eval}`f"{readings['drop'].min():.0%}"` to {eval}`f"{readings['drop'].max():.0%}"`, and is larger where the KL carries more of the
# loss. Rogers's 62.5% is of much the same size. It would be wrong to call a near match a
# reproduction, since our respondents are simulated. In fact it should make us curious. Why would
# made-up people give much the same number as real ones?
#
# ## Figure 5: every removal

# %% tags=["hide-input"]
page.figure(
    plots.draw_removals(curves),
    "figure-5",
    data="simulated survey",
    caption="The paper's Figure 5, redrawn with epochs on a log scale. Wherever Flipout is used, removing BD "
    "lowers the early loss most, SM a little and AS hardly at all. Under Vadam alone the large gain is gone. "
    "Bands hold the middle 80% of splits.",
    alt="Nine panels of training loss. In the Flipout and Both rows, the curve without BD starts far below "
    "the full network's, the curve without SM slightly below, and the curve without AS on top of it. In the "
    "Vadam row all curves start low.",
)

# %% [markdown]
# Under Flipout the drops are {eval}`f"{drops.loc['flipout', 'no BD']:.0%}"` for BD, {eval}`f"{drops.loc['flipout', 'no SM']:.0%}"` for SM and {eval}`f"{drops.loc['flipout', 'no AS']:.1%}"` for AS. It
# is tempting to conclude, in the spirit of the paper, that the weaker a node's paths are, the
# more it pays to remove it. The three drops come in exactly that order.
#
# But the nodes differ in a second way. BD has the most columns, and AS enters a layer of only three
# units. Recall that [every untrained weight pays](bayesian_network.ipynb#every-weight-pays) the same
# KL, whatever its input means. So we can predict the loss's starting point by hand, with no data
# but the number of rows: multiply the number of weights by the KL of one untrained weight,
# `INITIAL_KL`, and divide by $n$.

# %%
n = len(total) - len(folds[0])
weights = protocol.fits.groupby("network", sort=False)["weights"].first()
parts = {part: protocol.at_epoch(1, part).mean()["flipout"] for part in ("nll", "kl")}

by_hand = pd.DataFrame({"weights": weights, "KL/n at the start": weights * INITIAL_KL / n})
by_hand["mean KL/n in epoch 1"] = parts["kl"]
by_hand["ratio"] = by_hand["mean KL/n in epoch 1"] / by_hand["KL/n at the start"]
by_hand.round(2)

# %% [markdown]
# Each weight's $\sigma$ grows towards the prior's during the first epoch, so the epoch's mean KL
# is a little below the starting value. But the ratio of the two is almost the same for all four
# networks. So the number of weights alone tells us the first epoch's KL. How much of the loss is
# that?

# %% tags=["hide-input"]
page.figure(
    plots.draw_first_epoch(parts["nll"], parts["kl"], weights),
    "first-epoch-parts",
    data="simulated survey",
    caption="The first epoch's loss, in its two parts. Removing BD shrinks the KL. The fit to the data barely moves.",
    alt="Four stacked bars. The NLL part is about equally long in all of them. The KL part is long for the "
    "full network and less than a third as long without BD.",
)

# %% tags=["hide-input"]
fall = {part: values["full"] - values["no BD"] for part, values in parts.items()}

# %% [markdown]
# Removing BD changes the KL by {eval}`f"{-fall['kl']:+.1f}"` nats a row and the NLL by {eval}`f"{-fall['nll']:+.1f}"`. So the
# drop lies in the KL. This is why made-up people give much the same number as real ones: it
# hardly depends on their answers. The KL also explains why Vadam starts at {eval}`f"{start['vadam', 'full']:.1f}"` and
# Flipout at {eval}`f"{start['flipout', 'full']:.1f}"`. Vadam's loss leaves it out.
#
# Rogers himself credits the KL for both effects, and he is right. What his design cannot show is
# that the KL fell because BD is *weak*, since his weakest node is also the one with the most
# columns. [What speeds convergence](convergence.ipynb) pulls the two apart.
#
# ## Table 2: where training ends
#
# The paper's Table 2 gives the *lowest* validation loss seen in any run. We give ours, and beside it
# the mean and standard deviation of the last epoch's loss over the splits.

# %% tags=["hide-input"]
ends = protocol.validation_table()
table_2 = ends.assign(printed=rogers.TABLE_2.stack())[["printed", "lowest", "mean", "sd"]]
page.table(
    table_2.map("{:.2f}".format)
    .rename(plots.METHODS)
    .set_axis(["paper's lowest", "our lowest", "our mean", "our sd"], axis=1),
    data=["printed", "simulated survey"],
    caption="Validation loss in nats a row. The paper's data and its way of adding up the loss differ from ours, so compare the patterns and not the levels.",
)

# %% tags=["hide-input"]
final = ends["mean"]["flipout"]

# %% [markdown]
# As in the paper, removing a node makes little difference to where Flipout ends. Its four means lie
# between {eval}`f"{final.min():.2f}"` and {eval}`f"{final.max():.2f}"`. Vadam alone is far less steady, and we return to it
# below. One pattern does not carry over: in the paper Vadam's lowest losses lie well above the
# other methods', and ours do not.
#
# Be careful with the rest of the table. A minimum picks the easiest fold at its luckiest epoch, so it
# rewards the noisiest method: for the full network, Vadam's lowest loss is {eval}`f"{ends.loc[('vadam', 'full'), 'lowest']:.2f}"` and its
# mean is {eval}`f"{ends.loc[('vadam', 'full'), 'mean']:.2f}"`. Nor can the three methods be ranked by their losses, since two include a KL
# and one does not.
#
# And Flipout's sameness should itself worry us. AS has a path of 0.72 to FP. How can a forecast lose its
# best predictor and barely notice?
#
# ## Does the network predict?
#
# To compare models of any kind we need one score: the mean log density that a model gives to
# held-out firms, with no KL. This *held-out log-likelihood* is the last chapter's held-out NLL
# with its sign changed, so higher is now better. We also need baselines. The humblest is a
# **constant**, which ignores every input and forecasts the mean and spread of the training rows.
# The next is a linear regression, on all the columns or on *three scores*: the totals of SM and
# AS, and BD's single score. Last comes the package's own network, with its defaults. The
# published network is scored by its final distribution.

# %%
splits = rogers.held_out_rows(len(total), folds=10, repeats=repeats, seed=page.seed)
totals = survey.data[["BD"]].assign(
    SM=inputs["SM"].sum(axis=1), AS=inputs["AS"].sum(axis=1)
)


def regression(x):
    return pd.Series([linear_nll(x, total, rows) for rows in splits])


def default_network(rows):
    arrows = [(parent, "FP") for parent in inputs]
    network = rc.fit_network(arrows, survey.data.drop(rows), survey.blocks, seed=page.seed)
    return -network.log_likelihood(survey.data.loc[rows]).mean()


constant = regression(totals[[]])
others = {
    "rc.fit_network, all columns": pd.Series([default_network(rows) for rows in folds]),
    "Regression, all columns": regression(pd.concat(inputs, axis=1)),
    "Regression, three scores": regression(totals),
    "Regression, no BD": regression(totals.drop(columns="BD")),
    "Regression, no AS": regression(totals.drop(columns="AS")),
}

# %% tags=["hide-input"]
held_out = protocol.held_out()
everything = held_out.join(pd.concat({"other": pd.DataFrame(others)}, axis=1))
gains = everything.rsub(constant, axis=0)
page.figure(
    plots.draw_held_out(gains),
    "held-out",
    data="simulated survey",
    caption="Large dots are means, and small ones are splits. Under Flipout the published network does no better "
    "than a constant. A regression on three scores beats all twelve of its versions.",
    alt="A dot plot of held-out log-likelihood relative to a constant. The twelve versions of the published "
    "network lie near or left of zero. The regressions that include AS, and the package's default network, lie to the right.",
)

# %% tags=["hide-input"]
gain = gains.mean()
other = gain["other"]
behind = paired_gap(others["Regression, three scores"], held_out["flipout", "full"])

# %% [markdown]
# We measure each model by its gain on the constant, so that zero means no skill at all. The full
# Flipout network's gain is {eval}`f"{gain['flipout', 'full']:+.2f}"` nats a row. A regression on three scores gains
# {eval}`f"{other['Regression, three scores']:+.2f}"`, which puts it {eval}`f"{-behind['gap']:.2f}"` ahead (standard error {eval}`f"{behind['se']:.2f}"`). The fault
# does not lie with Bayesian networks as such: `rc.fit_network` gains {eval}`f"{other['rc.fit_network, all columns']:+.2f}"` from the
# same columns. We should not expect it to beat the regression, because our simulated truth is
# linear.
#
# A model that has learnt something shows which nodes matter. The regression's score changes by
# {eval}`f"{other['Regression, no BD'] - other['Regression, three scores']:+.3f}"` without BD, and by {eval}`f"{other['Regression, no AS'] - other['Regression, three scores']:+.2f}"` without AS. The published network's changes by
# {eval}`f"{gain['flipout', 'no AS'] - gain['flipout', 'full']:+.2f}"` without AS. To see why, look at what it forecasts.

# %%
forecasts = protocol.forecasts.query("network == 'full'")
by_fit = forecasts.groupby(["inference", "split"])["forecast"]
stuck = (by_fit.mean() < 25.5).groupby("inference").sum()
spread = by_fit.std().groupby("inference").mean()
line = np.polyval(np.polyfit(totals["AS"], total, 1), totals["AS"])

# %% tags=["hide-input"]
shown = forecasts.query("inference == 'flipout' and split < 10")
fig, ax = plt.subplots(figsize=(style.WIDTH, 3.5))
ax.plot(totals["AS"], total, "o", color=style.PALE, markersize=4, label="a firm")
ax.plot(
    totals["AS"], line, color=style.INK, linewidth=1.2, label="regression on the AS total"
)
ax.plot(
    totals["AS"][shown["row"]],
    shown["forecast"],
    ".",
    color=style.BLUE,
    label="the network's forecast",
)
ax.set(xlabel="AS total (points)", ylabel="FP total (points)")
fig.legend(loc="outside upper center", ncols=3)
page.figure(
    fig,
    "flat-forecast",
    data="simulated survey",
    caption="Each firm's forecast from the full Flipout network that held it out. The forecasts barely follow AS, and those at 25 are stuck on the output's floor.",
    alt="FP rises with AS in a cloud of firms, and a regression line follows it. The network's forecasts lie in a nearly flat band.",
)

# %% tags=["hide-input"]
last_kl = protocol.at_epoch(50, "kl")["flipout", "full"].mean()

# %% [markdown]
# Within one fit, the forecasts vary from firm to firm by {eval}`f"{spread['flipout']:.2f}"` points (a standard
# deviation). The regression's vary by {eval}`f"{line.std():.1f}"`. Two things have gone wrong.
#
# First, only {eval}`f"{last_kl / by_hand.loc['full', 'KL/n at the start']:.0%}"` of the starting KL is left. So the steep fall in Figure 1 was mostly
# the weights spreading out to match their prior, and not the network learning about firms. With
# many more weights than firms, and a prior as wide as $N(0, 1)$, the KL charges more for pinning
# the weights down than a better fit would repay.
#
# Second, in {eval}`int(stuck["flipout"])` of {eval}`10 * repeats` fits the forecast is stuck at
# [the output's floor](architecture.ipynb#what-the-output-can-say) of 25, though the mean total is
# {eval}`f"{total.mean():.0f}"`. The unit that should raise it is a ReLU. Once its input is negative for every firm,
# its output is zero, and a small change in its weights leaves it zero. The gradient then gives no
# hint of how to improve, and the unit is called *dead*. That is how a network can do worse than a
# constant. How often it happens depends on the simulated survey. With some seeds nearly every
# fit sticks. With others only a few do, and the network then draws level with the constant, still
# far behind the regression.
#
# The curve *converged*, then, but to a model that has learnt little. A model that ignores its
# inputs loses nothing when one of them is taken away.
#
# The same network written in TensorFlow Probability's own layers can end on the same floor (see the
# [benchmarks](../book/benchmarks.md)). Still, this is a finding about our stand-in.
# The paper reports no baseline, so we cannot tell whether its
# network did better on the real survey. But its Table 2, in which losing AS does no harm, is what
# this failure would look like.
#
# ## Vadam's rising loss
#
# Rogers reports that under Vadam alone the loss falls quickly and then climbs. He suggests that
# it perturbs the weights too little, since it reaches only the output layer and draws only one
# sample, and that many more samples are needed. We try more samples. We also try Vadam as its
# authors define it, perturbing every layer.

# %%
samples = page.pick(seminar=4, paper=10)
alone = {"inferences": ["vadam"], "networks": ["full"], "repeats": 1, "seed": page.seed}
vadams = {
    "As published": replace(protocol, curves=curves.query("split < 10")),
    f"{samples} samples a step": rogers.run_protocol(
        inputs, total, samples=samples, **alone
    ),
    "Every layer perturbed": rogers.run_protocol(inputs, total, perturb="all", **alone),
}

# %% tags=["hide-input"]
fig, axes = plt.subplots(1, 3, figsize=(style.WIDTH, 3.1), sharey=True)
for ax, (title, run) in zip(axes, vadams.items(), strict=True):
    own = run.curves.query("inference == 'vadam'")
    plots.draw_loss(ax, own, "full", "loss", color=style.GREY, label="training")
    plots.draw_loss(ax, own, "full", "val_loss", color=style.GREEN, label="validation")
    ax.set(title=title, xlabel="Epoch", ylim=(4, 11))
axes[0].set_ylabel("Loss (nats a row)")
axes[2].legend()
page.figure(
    fig,
    "vadam",
    data="simulated survey",
    caption="The full network under Vadam alone, on ten splits. With only the output perturbed, the training and "
    "validation losses part company. Perturbing every layer keeps them together.",
    alt="Three panels of training and validation loss. In the first two, training loss keeps falling while "
    "validation loss lies above it. In the third, the two curves fall together and level off.",
)

# %% tags=["hide-input"]
rises = protocol.rise()
overfit = [
    (run.at_epoch(50, "val_loss") - run.at_epoch(50))["vadam", "full"].mean()
    for run in vadams.values()
]

# %% [markdown]
# The rise is real, and it is in the *validation* loss. Averaged over the four networks, Vadam's
# validation loss ends {eval}`f"{rises['vadam'].mean():.1f}"` nats a row above its lowest point, against {eval}`f"{rises['flipout'].mean():.2f}"`
# for Flipout. A model that fits its training rows ever better while it fits new rows worse is
# *overfitting*. Here the three unperturbed layers are free to memorise the training rows.
#
# More samples do not cure it. The validation loss ends {eval}`f"{overfit[0]:.1f}"` above the training loss with one
# sample, and {eval}`f"{overfit[1]:.1f}"` above it with {eval}`samples`. Averaging over samples makes the gradient *less*
# noisy, and leaves the same weights unperturbed. Perturbing every layer leaves a gap of {eval}`f"{overfit[2]:.1f}"`.
# So Rogers is right that there is too little perturbation. Of his two reasons, the one that
# matters here is that it reaches only one layer. (A closed gap is not yet a good forecast: a
# network that learns nothing has no gap either.)
#
# ### Does Vadam regularise Flipout?
#
# To *regularise* a model is to restrain it, so that it does better on new rows. Rogers suggests
# that Vadam does this for Flipout, and the two together, the row called Both, do have the lowest
# losses in his Table 2. We compare held-out scores, split by split.

# %%
benefit = pd.DataFrame(
    {
        name: paired_gap(held_out["flipout", name], held_out["both", name])
        for name in rogers.NETWORKS
    }
).T
benefit["Both, against a constant"] = gain["both"]
benefit.rename(columns={"gap": "Both's gain on Flipout"}).round(2)

# %% [markdown]
# On average, adding Vadam changes the held-out log-likelihood by {eval}`f"{benefit['gap'].mean():+.2f}"` nats a row, a figure
# that varies with the seed. A gain supports the paper. But it need not be regularisation, for Flipout had
# no overfitting to restrain. Noise in the output layer can also revive a dead unit: the full network is
# stuck at 25 in {eval}`int(stuck["both"])` fits under Both, against {eval}`int(stuck["flipout"])` under Flipout. In any case the
# result stands at {eval}`f"{gain['both'].mean():+.2f}"` against the constant, so it is still no useful forecast.
#
# ## The claims
#
# Here are the chapter's rows for the [claims ledger](../book/ledger.md). A stand-in can show that
# a result is plausible, or that an argument has a gap. It cannot overturn a result about the real
# survey.

# %% tags=["hide-input"]
for claim in rogers_claims.judge(
    protocol, vadams[f"{samples} samples a step"], samples, constant
):
    page.claim(claim)

# %% [markdown]
# ## Findings
#
# - Removing BD lowers Flipout's first-epoch loss by {eval}`f"{drops.loc['flipout', 'no BD']:.0%}"` here, and by {eval}`f"{readings['drop'].min():.0%}"` to
#   {eval}`f"{readings['drop'].max():.0%}"` over three readings of the loss. The paper reports 62.5%.
# - The drop lies in the KL, which follows the number of weights. The fit to the data barely moves.
# - Flipout's final losses are alike with and without each node, as in the paper. Here the reason is that the
#   network forecasts no better than a constant. A regression beats it by {eval}`f"{-behind['gap']:.2f}"` nats a row.
# - Vadam's validation loss rises because its unperturbed layers overfit. More samples do not mend that.
# - For the manager: leaving out the buyer's background costs the forecast almost nothing. The evidence
#   is the held-out score of a model that works, and not the height of a loss curve.
#
# ## Exercises
#
# **Exercise 1.** Table 2 reports minima. Using the curves that we already have, show how the lowest
# validation loss of the full Vadam network changes as more splits are searched. What would happen with
# a thousand?

# %% [markdown] tags=["solution"]
# A minimum can only fall as runs are added, so it measures the size of the experiment as well as the
# model. With a thousand splits it would be lower still. A mean does not drift in this way. The
# order of the splits is arbitrary, so we average over many shuffles of it.

# %% tags=["solution"]
vadam_full = curves.query("inference == 'vadam' and network == 'full'")
each = vadam_full.groupby("split")["val_loss"].agg(["min", "last"]).to_numpy()
rng = np.random.default_rng(page.seed)
shuffled = np.array([rng.permutation(each) for _ in range(2000)])
searched = {
    k: (shuffled[:, :k, 0].min(axis=1).mean(), shuffled[:, :k, 1].mean())
    for k in (1, 2, 5, len(each))
}
running = pd.DataFrame(searched, ["lowest", "mean at the end"]).T.rename_axis("splits")
running.round(2)

# %% [markdown]
# **Exercise 2.** Suppose that the survey had 1,000 respondents. Will the first epoch's loss still drop as
# far when BD is removed? Predict the direction, and then run it.

# %% [markdown] tags=["solution"]
# The drop shrinks, for two reasons. The KL is divided by a larger $n$. And an epoch has more steps, so
# more of the KL is gone before it ends. BD's paths are the same as before, so the size of the drop cannot
# be a measure of them.

# %% tags=["solution"]
large = rc.data.simulate_survey(1000, seed=page.seed)
larger = rogers.run_protocol(
    *rogers.survey_blocks(large.data, large.blocks), epochs=1, **quick
)
large_drop = larger.first_epoch_drop().loc["flipout", "no BD"]
print(
    f"{len(total)} respondents: {drops.loc['flipout', 'no BD']:.0%}; 1,000: {large_drop:.0%}"
)

# %% [markdown]
# **Exercise 3.** Gains in log-likelihood are hard to feel. Two Gaussian forecasts are both honest about
# their spread, and one gains $g$ nats a row on the other. Show that its intervals are narrower by the
# factor $e^{-g}$. How much narrower are the regression's than the constant's?

# %% [markdown] tags=["solution"]
# An honest Gaussian forecast with standard deviation $\sigma$ has an expected NLL of
# $\log \sigma + \tfrac12 \log(2 \pi e)$. So $g = \log \sigma_1 - \log \sigma_2$, and
# $\sigma_2 / \sigma_1 = e^{-g}$. The share of variance explained is then $1 - e^{-2g}$.

# %% tags=["solution"]
g = other["Regression, three scores"]
print(
    f"intervals {1 - np.exp(-g):.0%} narrower; {1 - np.exp(-2 * g):.0%} of the variance explained"
)

# %% [markdown]
# **Exercise 4 (open-ended).** You have the real survey and may add one table to the paper. Design it, so
# that a reader could tell whether pruning by SEM helps. Say in advance what result would count against it.

# %% [markdown] tags=["solution"]
# A good table reports held-out log-likelihood with no KL, as means with standard errors, beside a constant
# and a regression. It has a control with as many weights as the pruned network, such as BD held as one
# score. It refits the SEM inside each training fold, so that the choice of node never sees the held-out
# rows. If the pruned network is no better than that control, the gain belongs to size and not to the SEM.

# %% [markdown]
# ## Reading
#
# - Rogers (2020), "Node Permutation" and "Results".
# - Khan, M., Nielsen, D., Tangkaratt, V., Lin, W., Gal, Y. and Srivastava, A. (2018). Fast and scalable
#   Bayesian deep learning by weight-perturbation in Adam. *International Conference on Machine Learning*,
#   2611-2620. As cited by Rogers.
