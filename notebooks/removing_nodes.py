# %% [markdown]
# # Removing nodes
#
# "The SEM says that our buyers' backgrounds hardly matter. If we leave them out, will the forecasts
# get better, or at least come sooner?" Rogers (2020) answers with his headline result: removing the
# node with the weakest paths improved his network's convergence by 62.5%. A network has
# *converged* when its loss has stopped falling, and the sooner that happens, the less training it
# needs.
#
# We now run his experiment, on simulated surveys and then on a real one. Much of what he reports
# appears again, and we say which parts depend on our guesses about his data.
#
# > **Aims.** After this chapter you can run a repeated cross-validation, split a Bayesian network's
# > loss into its two parts, tell a training loss from a validation loss, and check whether a verdict
# > survives a change of data.
# >
# > **Prerequisites.** [From SEM to Bayesian network](bayesian_network.ipynb) and
# > [Architecture and tuning](architecture.ipynb).
# >
# > **Time.** About two hours. **Follows** Rogers (2020), "Node Permutation", "Results" and Table 2.
# > Our copy of the paper lacks its figures, and we have never seen Figures 1 and 5. Ours are
# > counterparts, made from what the text says of them.

# %%
from itertools import product

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

import retailcausal as rc
from retailcausal.network import INITIAL_KL, READINGS, fit_published
from retailcausal.plots import style
from retailcausal.publishing.claims import Claim, outcome, verdict
from retailcausal.publishing.page import Page
from retailcausal.studies.rogers.figures import network as plots
from retailcausal.studies.rogers.protocol import fit_all
from retailcausal.studies.rogers.splits import (
    baseline_nll,
    cross_validation,
    reputation_survey,
    simulated_splits,
    survey_blocks,
    without,
)

page = Page()

# %% [markdown]
# ## The protocol: repeated cross-validation
#
# There are four networks: the full one of Figure 4, and one without each of its input nodes. Each
# is trained in three ways: by **Flipout**, by **Vadam** on ordinary layers, and by **both**
# together. Vadam takes the form that Rogers describes: it perturbs the output layer only, with
# one *sample*, or draw of the weights, at each step, and a prior precision of 0.1. Every fit runs
# for 50 epochs, in batches of 4 rows. These are the defaults of `fit_published`.

# %%
networks = {"full": [], "no BD": ["BD"], "no SM": ["SM"], "no AS": ["AS"]}
inferences = ["flipout", "vadam", "both"]


def run(splits, counts, **options):
    """Train each (inference, network) pair on as many splits as its count says."""
    design = {
        (inference, network, i): without(split, *networks[network])
        | {"inference": inference}
        for (inference, network), count in sorted(counts.items())
        for i, split in enumerate(splits[:count])
    }
    return fit_all(design, ["inference", "network", "split"], **options)


# %% [markdown]
# One fit could be a fluke, so he uses *10-fold cross-validation*. Deal the respondents into ten
# piles, or *folds*. Train on nine, score on the tenth, and let each pile take its turn. Then shuffle
# and do it all again, ten times over. Four networks, three ways and 100 splits make 1,200 fits.
#
# A build with `--size paper` does just that, on [our stand-in](survey_factors.ipynb#a-stand-in-for-the-survey)
# for his survey. A seminar has time for only a few splits, and a few folds of 36 firms would be a
# poor test. So there each split is a fresh survey, with 150 firms held out. Here is one fit.

# %%
survey = rc.data.simulate_survey(seed=page.seed)
splits = page.pick(
    seminar=simulated_splits(6, new=150, seed=page.seed),
    paper=cross_validation(*survey_blocks(survey.data, survey.blocks), 10, page.seed),
)
fit_published(**splits[0])

# %% [markdown]
# The `loss` is the *training loss*: the sum of two parts, each averaged over the epoch. One is
# `nll`, the misfit of both distributions to the training rows. The other is `kl`, the weights'
# divergence from their prior, divided by the number of training rows, $n$. `val_loss`, the
# *validation loss*, is the same sum on the held-out rows. It is taken at the end of the epoch,
# which is why it starts lower. The held-out NLL scores only the final distribution, so it is about
# half of `nll`.
#
# Now for all of them. Flipout's losses vary little from fit to fit, and Vadam's vary a great deal.
# So a seminar gives more of its splits to the two Vadam networks that the paper discusses.

# %%
FEW, MANY = page.pick(seminar=(2, 6), paper=(100, 100))
erratic = {("vadam", "full"): MANY, ("vadam", "no BD"): MANY}
protocol = run(splits, dict.fromkeys(product(inferences, networks), FEW) | erratic)
curves = protocol.curves


def typical(curves):
    """The median over splits, since Vadam's first epoch has rare, wild values."""
    return curves.groupby(["epoch", "inference", "network"]).median()


start = typical(curves).loc[1]
drop = 1 - start.loc["flipout"] / start.loc["flipout", "full"]

# %% [markdown]
# ## Figure 1: the headline

# %% tags=["hide-input"]
fig, ax = plt.subplots(figsize=(style.NARROW, 3.2))
plots.draw_losses(ax, curves.loc[("flipout", "full"), "loss"], "full network", style.INK)
plots.draw_losses(ax, curves.loc[("flipout", "no BD"), "loss"], "without BD", style.ORANGE)
ax.set(
    ylabel="Training loss\n(nats per observation)", ylim=0, xticks=[1, 10, 20, 30, 40, 50]
)
ax.legend()
page.figure(
    fig,
    "figure-1",
    data="simulated survey",
    caption="Our counterpart to the paper's Figure 1. Without BD, Flipout's loss starts at less "
    "than half the height, and the two curves soon meet.",
    alt="Two falling loss curves. The full network's starts more than twice as high as the one "
    "without BD. They are close by the tenth epoch.",
)

# %% [markdown]
# The effect is there, and it is large. Removing BD lowers the first epoch's training loss by
# {eval}`f"{drop.loc['no BD', 'loss']:.0%}"`, and its validation loss by
# {eval}`f"{drop.loc['no BD', 'val_loss']:.0%}"`. We call this share the *drop*. It is what the paper
# means by improved convergence.
#
# Its exact size depends on how the loss is added up, and there
# [the text and the script differ](architecture.ipynb#the-text-and-the-script).
# So we run the first epoch under three
# readings. These are new fits, so our own reading's drop may differ a little from the one above.

# %%
pair = {("flipout", "full"): 4, ("flipout", "no BD"): 4}
readings = pd.DataFrame(
    {
        reading: typical(run(splits, pair, reading=reading, epochs=1).curves).loc[1, "loss"]
        for reading in READINGS
    }
).T["flipout"]
by_reading = 1 - readings["no BD"] / readings["full"]

# %% tags=["hide-input"]
meanings = {
    "one likelihood": "The final likelihood, and the KL once",
    "both heads": "Both likelihoods, and the KL once (this book)",
    "script": "The final likelihood twice, the KL two or three times (the script)",
}
shown = readings.map("{:.1f}".format).assign(drop=by_reading.map("{:.1%}".format))
page.table(
    shown.rename(meanings).rename_axis(columns=None),
    "readings",
    data="simulated survey",
    caption="Flipout's first-epoch training loss under three readings, in nats per observation. "
    "The paper reports a drop of 62.5%.",
)

# %% [markdown]
# The drop runs from {eval}`f"{by_reading.min():.0%}"` to {eval}`f"{by_reading.max():.0%}"`, and
# Rogers's 62.5% is of that size. A match to the decimal would be luck, since our respondents
# are simulated. But why should made-up people give much the same number as real ones?
#
# ## Figure 5: every removal
#
# The paper's Figure 5 gives a loss curve for each of the twelve cases. Its conclusions turn on
# where the curves start, so our counterpart shows the first epoch alone, in its two parts.

# %% tags=["hide-input"]
page.figure(
    plots.draw_parts(
        start.loc[list(product(inferences, networks))].rename(plots.METHODS), height=4.9
    ),
    "figure-5",
    data="simulated survey",
    caption="Our counterpart to the paper's Figure 5. What a removal lowers is the KL. Vadam's loss "
    "has no KL, and there the effect is gone.",
    alt="Twelve stacked bars. Under Flipout and Both, the KL part is long for the full network, "
    "less than a third as long without BD, a little shorter without SM and unchanged without AS. "
    "The four Vadam bars have no KL part.",
)

# %% [markdown]
# Under Flipout the drops are {eval}`f"{drop.loc['no BD', 'loss']:.0%}"` for BD,
# {eval}`f"{drop.loc['no SM', 'loss']:.0%}"` for SM and {eval}`f"{drop.loc['no AS', 'loss']:z.0%}"`
# for AS. The weaker a node's paths, the more it pays to remove it, just as the paper would have it.
#
# But the nodes differ in a second way. BD has the most columns, and AS enters a layer of only three
# units. Recall that [every untrained weight pays](bayesian_network.ipynb#every-weight-pays) the same
# KL, whatever its input means. So we can work out where the KL starts with no data but the number
# of rows: multiply the number of weights by the KL of one, `INITIAL_KL`, and divide by $n$.

# %%
weights = protocol.scores.loc["flipout", "weights"].groupby("network", sort=False).first()
by_hand = pd.DataFrame(
    {"weights": weights, "KL/n at the start": weights * INITIAL_KL / 323}
)
by_hand["mean in epoch 1"] = start.loc["flipout", "kl"]
by_hand["ratio"] = by_hand["mean in epoch 1"] / by_hand["KL/n at the start"]
by_hand.round(2)

# %% [markdown]
# Each weight's spread grows towards the prior's during the epoch, so the epoch's mean KL is a
# little below the starting value. But the ratio is almost the same for all four networks: the count
# of weights sets the KL's part of each bar. That is why made-up people give much the same drop as
# real ones.
#
# Rogers himself credits the KL, both for the drop and for Flipout's higher start, and he is right.
# What his design cannot show is that the KL fell because BD is *weak*, since his weakest node is
# also his widest. [What speeds convergence](convergence.ipynb) pulls the two apart.
#
# ## Table 2: where training ends
#
# The paper's Table 2 gives the *lowest* validation loss seen in any run. We give ours, and beside
# it the mean validation loss of the last ten epochs. Our minima use only the splits that all twelve
# cases share, and our means use every split that a case has.


# %%
def final(curves):
    return curves.query("epoch > 40").groupby(["inference", "network"]).mean()


def in_common(curves):
    """Only the splits on which every pair was trained: minima need equal chances."""
    last = curves.reset_index().groupby(["inference", "network"])["split"].max().min()
    return curves.query(f"split <= {last}")


def lowest(curves):
    return in_common(curves).groupby(["inference", "network"])["val_loss"].min()


# The lowest validation losses, as printed in the paper.
TABLE_2 = pd.DataFrame(
    [[8.19, 8.15, 8.03, 8.04], [10.05, 10.41, 10.20, 10.25], [7.73, 7.73, 7.72, 7.73]],
    index=pd.Index(["flipout", "vadam", "both"], name="inference"),
    columns=pd.Index(["full", "no BD", "no SM", "no AS"], name="network"),
)
ends = pd.DataFrame({"paper's lowest": TABLE_2.stack()})
ends["our lowest"], ends["our final"] = lowest(curves), final(curves)["val_loss"]

printed_change = (TABLE_2.div(TABLE_2["full"], axis=0) - 1).abs().max(axis=None)
flipout_end = ends.loc["flipout", "our final"]
our_change = (flipout_end / flipout_end["full"] - 1).abs().max()

# %% tags=["hide-input"]
page.table(
    ends.map("{:.2f}".format).rename(plots.METHODS),
    "table-2",
    data=["printed", "simulated survey"],
    caption="Validation loss in nats per observation. In the paper Vadam's minima are far above the rest; "
    "ours are not. His data and his sum differ from ours, so compare patterns and not levels.",
)

# %% [markdown]
# **Under Flipout, removals matter little, as he says.** In the paper no removal moves the lowest
# loss by more than {eval}`f"{printed_change:.1%}"`. None moves our final Flipout loss by more than
# {eval}`f"{our_change:.1%}"`. That may look odd, when AS has a path of 0.72 to FP. But most of a
# loss is noise that no input could explain. A small percentage does not show that a node is
# dispensable, nor that the network ignores it. Vadam's fits vary too much for a few splits to say
# how a removal changes them.
#
# **The order does not reproduce.** He finds Both lowest, then Flipout, and Vadam far above them.
# On average over the four networks, we find Vadam lowest. That is no triumph for Vadam: its loss leaves out the KL, and a minimum picks
# the luckiest epoch of the noisiest method. And our Vadam may differ from his. The script that we
# have seen covers only Flipout, so we built the other two methods from his text.
#
# ## Vadam's rising loss
#
# Rogers's abstract calls his results with Vadam inconclusive. He reports that under Vadam alone the
# loss falls quickly and then climbs. He suggests that it perturbs the weights too little, since it
# reaches only the output layer and draws only one sample, and that many more samples are needed. We
# try more samples. We also try Vadam as its authors define it, perturbing every layer.

# %%
samples = page.pick(seminar=4, paper=20)
variants = {f"{samples} samples": {"samples": samples}, "Every layer": {"perturb": "all"}}
vadams = {"As published": curves.loc[["vadam"], ["full"], :]} | {
    name: run(splits, {("vadam", "full"): MANY // 2}, **options).curves
    for name, options in variants.items()
}
last = pd.DataFrame({name: final(each).iloc[0] for name, each in vadams.items()})
gap = last.loc["val_loss"] - last.loc["loss"]

# %% tags=["hide-input"]
fig, axes = plt.subplots(1, 3, figsize=(style.NARROW, 3.3), sharey=True)
for ax, (title, each) in zip(axes, vadams.items(), strict=True):
    plots.draw_losses(ax, each["loss"], "training", style.GREY)
    plots.draw_losses(ax, each["val_loss"], "validation", style.GREEN)
    ax.set(title=title, ylim=(4, 11), xticks=[1, 25, 50])
axes[0].set_ylabel("Loss (nats per observation)")
fig.legend(*ax.get_legend_handles_labels(), loc="outside upper center", ncols=2)
page.figure(
    fig,
    "vadam",
    data="simulated survey",
    caption="The full network under Vadam alone. The training loss does not rise. The validation "
    "loss parts from it unless every layer is perturbed. Faint lines are single fits, and bold ones are means.",
    alt="Three panels of training and validation loss. In the first two, training loss keeps falling "
    "while validation loss turns away from it. In the third, the two curves fall together.",
)

# %% [markdown]
# We judged the headline on the training loss, and on that loss **there is no rise**. It is the
# validation loss that turns away, and ends {eval}`f"{gap.iloc[0]:.1f}"` nats above the training
# loss. A model that fits its training rows ever better while it fits new rows worse is
# *overfitting*. Here the three unperturbed layers are free to memorise the training rows.
#
# Rogers could make a good reply. The caption of his Figure 5 ties it to Table 2, which holds
# validation losses. If both of his figures show that loss, both claims can stand, for the
# headline's drop appears in it too. Without the figures we cannot tell.
#
# Going from one sample to {eval}`samples` is no cure: the gap is then {eval}`f"{gap.iloc[1]:.1f}"`.
# Averaging over samples makes the gradient *less* noisy, and leaves the same weights unperturbed.
# Perturbing every layer leaves a gap of {eval}`f"{gap.iloc[2]:z.1f}"`. So he is right that there is
# too little perturbation, and of his two reasons the one that matters here is that it reaches only
# one layer.
#
# ## The same experiment on a real survey
#
# A simulation holds only what we put in it. So we repeat the experiment on real customers of mobile
# networks, whose survey has much the shape of his. The quality of the service plays SM's part. What
# customers think of the firm (how likeable, competent and satisfying it is) plays AS's, and their
# loyalty plays FP's. Four demographic questions become dummies, as BD's did.

# %%
customers = reputation_survey()
blocks = {
    "SM": list(customers.filter(regex=r"qual_\d")),
    "BD": ["age", "education", "occupation", "nphh"],
    "AS": list(customers.filter(regex="like_|comp_|cusa")),
    "FP": list(customers.filter(like="cusl_")),
}
model = [f"{node} =~ {' + '.join(blocks[node])}" for node in ("SM", "AS", "FP")]
model += ["AS ~ SM + BD", "FP ~ AS + SM + BD", "SM ~~ BD"]
score = rc.data.nominal_score(customers[blocks["BD"]])
sem = rc.fit_sem("\n".join(model), customers.assign(BD=score))
sem.paths.set_index(["cause", "effect"])[["std_all", "std_lower", "std_upper"]].round(2)

# %% [markdown]
# We keep the {eval}`len(customers)` customers who gave every rating. Here too the demographics are
# the weakest node. Loyalty's three items run from 1 to 7, so the middle of their total is 12. Rogers
# puts the middle of his scale at the output's floor of 25, and we follow him by adding 13. We train
# the networks that his claims are about, on ten-fold splits.

# %%
inputs, loyalty = survey_blocks(customers, blocks)
real_splits = cross_validation(
    inputs, loyalty + 13, page.pick(seminar=1, paper=3), page.seed
)
pairs = [("flipout", network) for network in networks] + [("both", "full")]
every_fold = dict.fromkeys(pair, len(real_splits))
real = run(real_splits, dict.fromkeys(pairs, FEW) | erratic | every_fold)

real_start = typical(real.curves).loc[(1, "flipout"), "loss"]
real_drop = 1 - real_start / real_start["full"]
skills = real.scores["skill"]["flipout"].unstack("network")[["full", "no BD"]]
skills["regression"] = [baseline_nll(s) - baseline_nll(s, "SM", "AS") for s in real_splits]
skill = skills.median()
stuck = (real.scores["mean"]["flipout"] < 25.5).groupby("network").sum()

# %% tags=["hide-input"]
page.figure(
    plots.draw_dots(
        skills, "Skill: held-out log-likelihood above a\nconstant's (nats per observation)"
    ),
    "real-survey",
    data="reputation",
    caption="On a real survey the Flipout network beats a constant in most folds, and loses nothing "
    "without the demographics. A regression on two totals does better still. Small dots are folds, "
    "and large ones are means.",
    alt="Three rows of dots, for the full network, the network without BD and a regression. Most "
    "dots lie right of zero. The regression's lie furthest right.",
)

# %% [markdown]
# The headline appears again. Removing the {eval}`inputs['BD'].shape[1]` demographic dummies lowers
# the first epoch's loss by {eval}`f"{real_drop['no BD']:.0%}"`, against
# {eval}`f"{real_drop['no SM']:.0%}"` for SM and {eval}`f"{real_drop['no AS']:z.0%}"` for AS.
#
# The figure answers the manager's other question, by the
# [skill](architecture.ipynb#does-the-network-predict-held-out-nll-and-skill) of the forecasts. The
# full network's is {eval}`f"{skill['full']:z.2f}"` in the median fold, and without BD it is
# {eval}`f"{skill['no BD']:.2f}"`. A regression on two totals reaches
# {eval}`f"{skill['regression']:.2f}"`. The means count the fits that stuck on the floor as well:
# {eval}`int(stuck['full'])` of {eval}`len(real_splits)` for the full network, whose mean is
# {eval}`f"{skills['full'].mean():z.2f}"`, and {eval}`int(stuck['no BD'])` without BD. So on real answers
# the published network usually predicts, and Rogers's advice to prune it costs nothing.
#
# ## How each verdict varies with the scale
#
# We had to [guess the mean of FP](architecture.ipynb#what-the-output-can-say), and the guess decided
# whether the network could predict. Does it decide anything else? We rerun the experiment with the
# mean total at 25 and at 35, and take the same measures from every run. (Outside Vadam, a
# seminar can afford only one split at each new scale, so its small differences are rough.)


# %%
def at_scale(fp_mean):
    surveys = simulated_splits(min(MANY, 30), new=150, seed=page.seed, fp_mean=fp_mean)
    return run(surveys, dict.fromkeys(pairs, FEW // 2) | erratic)


worlds = {
    "mean 25": at_scale(2.5),
    "mean 30": protocol,
    "mean 35": at_scale(3.5),
    "real": real,
}


def measure(curves):
    first = typical(curves).loc[1]
    end = final(in_common(curves))["val_loss"]
    loss, kl = first["loss"]["flipout"], first["kl"]["flipout"]
    low = lowest(curves).xs("full", level="network")
    smooth = curves.loc["vadam", "full"].groupby("epoch").mean().rolling(5).mean()
    rise = smooth.iloc[-1] - smooth.min()
    midway = curves.loc["vadam", "loss"].groupby(["network", "split"]).median()
    return {
        "drop BD": 1 - loss["no BD"] / loss["full"],
        "drop other": 1 - loss[["no SM", "no AS"]].min() / loss["full"],
        "KL share": (kl["full"] - kl["no BD"]) / (loss["full"] - loss["no BD"]),
        "head start": loss["full"] - first["loss"]["vadam", "full"],
        "KL": kl["full"],
        "final change": (end["flipout"] / end["flipout", "full"] - 1).abs().max(),
        "Vadam's minimum": low["vadam"] - low["flipout"],
        "Both's minimum": low["both"] - low["flipout"],
        "Both's end": end["both", "full"] - end["flipout", "full"],
        "training rise": rise["loss"],
        "validation rise": rise["val_loss"],
        "Vadam no BD": (midway["no BD"] - midway["full"]).mean(),
    }


m = pd.DataFrame({name: measure(fits.curves) for name, fits in worlds.items()}).T

# %% tags=["hide-input"]
labels = {
    "drop BD": "Flipout's drop without BD",
    "drop other": "The larger drop without SM or AS",
    "KL share": "The KL's part in BD's drop",
    "final change": "Largest change in the final loss",
    "head start": "First loss: Flipout less Vadam",
    "KL": "Flipout's KL/n in that epoch",
    "Vadam's minimum": "Lowest loss: Vadam less Flipout",
    "Both's minimum": "Lowest loss: Both less Flipout",
    "Both's end": "Final loss: Both less Flipout",
    "training rise": "Vadam's rise, training",
    "validation rise": "Vadam's rise, validation",
    "Vadam no BD": "Vadam's training loss: no BD less full",
}
shares, nats = list(labels)[:4], list(labels)[4:]
shown = m[shares].map("{:.0%}".format).join(m[nats].map("{:z.1f}".format))
page.table(
    shown.T.rename(labels),
    "measures",
    data=["simulated survey", "reputation"],
    caption="The same measures at three scales of FP and on the real survey. Differences are in nats "
    "per observation. Lowest and final losses are validation losses.",
)

# %% [markdown]
# Each claim of the paper now becomes a rule, which we apply to every column. One claim is new: Rogers
# suggests that Vadam *regularises* Flipout, or restrains it so that it does better on new rows,
# because the two together have the lowest losses in Table 2. We ask for about half of the margin
# that he prints.

# %%
rules = {
    "Removing BD cuts the first loss": m["drop BD"] >= 0.4,
    "Other removals help less": m["drop other"] < m["drop BD"] / 2,
    "The drop lies in the KL": m["KL share"] >= 0.9,
    "The KL makes Flipout start higher": m["head start"].between(0, 2 * m["KL"]),
    "Final losses differ little": m["final change"] < 0.1,
    "Table 2's order": (m["Both's minimum"] < 0) & (m["Vadam's minimum"] > 0),
    "Vadam regularises Flipout": m["Both's end"] < -0.2,
    "Vadam's training loss rises": m["training rise"] > 0.25,
    "Vadam's validation loss rises": m["validation rise"] > 0.25,
    "Vadam suffers without BD": m["Vadam no BD"] > 0.25,
}
held = pd.DataFrame(rules)

# %% tags=["hide-input"]
page.table(
    held.T.map({True: "yes", False: "no"}.get),
    "verdicts",
    data=["simulated survey", "reputation"],
    caption="Does each claim hold? Those about Flipout's first epoch do at every scale and on real "
    "answers. Table 2's order does nowhere.",
)

# %% [markdown]
# The first four claims hold everywhere, because they follow from the count of weights. The fifth is
# judged on Flipout alone. The last two vary with the data: at a mean of 25 Vadam learns next to
# nothing, so it can neither overfit nor miss a node. Read the last row with care, since one Vadam
# fit that goes astray can move a mean of so few. Adding Vadam to Flipout does not give the margin
# of Table 2.
#
# ## Findings
#
# - Removing BD lowers Flipout's first-epoch loss by {eval}`f"{by_reading.min():.0%}"` to
#   {eval}`f"{by_reading.max():.0%}"`, over three readings of the loss. The paper reports 62.5%. On a
#   real survey the drop is {eval}`f"{real_drop['no BD']:.0%}"`.
# - The drop lies in the KL, as Rogers says, and the KL follows the number of weights.
# - Flipout's final losses are alike with and without each node, as in Table 2. That table's order of the three
#   methods does not reproduce.
# - Vadam's training loss does not rise. Its validation loss can, because the unperturbed layers
#   overfit, and {eval}`samples` samples a step do not mend that.
# - For the manager: on the real survey, leaving out the demographics cost the forecast nothing. The
#   evidence for that is a held-out score, and not the height of a loss curve.
#
# These are the chapter's rows in the [claims ledger](../book/ledger.md).


# %% tags=["hide-input"]
def span(name, form="z.1f"):
    return " to ".join(
        dict.fromkeys(f"{end:{form}}" for end in m[name].agg(["min", "max"]))
    )


def judged(name, partly=False):
    results = held[name].all(), held[name].any() or partly
    return {
        "data": "Simulated surveys at three scales, and a real survey of customers",
        "on_stand_in": outcome(*results),
        "verdict": verdict(*results),
    }


EVERYWHERE = "on all four data sets. Partly: on some."
page.claim(
    Claim(
        id="R-first-epoch-drop",
        claim="Under Flipout, removing BD cuts the first epoch's loss sharply.",
        printed="62.5%",
        ours=f"{span('drop BD', '.0%')}. The effect reproduces; its exact size depends on how the "
        "loss is summed. Whether BD's weakness causes it is a separate claim, R-weakest-path",
        rule=f"The drop is at least 40% {EVERYWHERE}",
        **judged("Removing BD cuts the first loss"),
    ),
    evidence="figure-1",
    related=["R-weakest-path"],
)
for claim, evidence in {
    Claim(
        id="R-other-removals",
        claim="Under Flipout, removing SM or AS helps less than removing BD.",
        printed="Figure 5, as the text describes it",
        ours=f"The larger of their drops is {span('drop other', '.0%')}",
        rule=f"Both drops are under half of BD's {EVERYWHERE}",
        **judged("Other removals help less"),
    ): "figure-5",
    Claim(
        id="R-kl-mechanism",
        claim="Removing BD improves the loss by reducing the KL divergence.",
        printed="Stated in words",
        ours=f"The KL falls by {span('KL share', '.0%')} of what the loss does",
        rule=f"The KL is at least 90% of the first epoch's drop {EVERYWHERE}",
        **judged("The drop lies in the KL"),
    ): "figure-5",
    Claim(
        id="R-flipout-starts-higher",
        claim="Flipout's loss starts above Vadam's, mainly because of the KL.",
        printed="Stated in words",
        ours=f"Higher by {span('head start')} nats per observation; the KL adds {span('KL')}",
        rule=f"It starts higher, and the KL is over half of the gap, {EVERYWHERE}",
        **judged("The KL makes Flipout start higher"),
    ): "figure-5",
    Claim(
        id="R-final-loss",
        claim="Removing any one node makes almost no difference to the final loss.",
        printed=f"Table 2: at most {printed_change:.1%}",
        ours=f"Flipout's final validation loss moves by at most {m['final change'].max():.0%}",
        rule=f"Each removal changes it by less than 10% {EVERYWHERE}",
        **judged("Final losses differ little"),
    ): "table-2",
    Claim(
        id="R-table2-order",
        claim="Flipout and Vadam together reach the lowest validation loss, then Flipout alone, "
        "then Vadam alone.",
        printed="Full network: 7.73, 8.19, 10.05",
        ours="At a mean of 30: {both:.2f}, {flipout:.2f}, {vadam:.2f}. Our Vadam is built from his "
        "text".format(**ends["our lowest"].xs("full", level="network")),
        rule=f"The full network's minima come in that order {EVERYWHERE}",
        **judged("Table 2's order"),
    ): "table-2",
    Claim(
        id="R-vadam-rises",
        claim="Under Vadam alone, the loss falls quickly and then rises.",
        printed="Figure 5, which we have not seen",
        ours=f"The training loss, on which we judge the headline, rises by {span('training rise')} "
        f"nats per observation. The validation loss rises by {span('validation rise')}",
        rule="The smoothed training loss ends more than 0.25 above its low point on all four data "
        "sets. Partly: either loss does on some.",
        **judged(
            "Vadam's training loss rises", held["Vadam's validation loss rises"].any()
        ),
    ): "vadam",
    Claim(
        id="R-vadam-removal",
        claim="Under Vadam alone, convergence suffers when BD is removed.",
        printed="Stated in words",
        ours=f"Without BD the training loss changes by {span('Vadam no BD', '+z.1f')} nats per observation",
        rule=f"In the median epoch it is higher by more than 0.25 {EVERYWHERE}",
        **judged("Vadam suffers without BD"),
    ): "measures",
    Claim(
        id="R-vadam-samples",
        claim="Vadam does badly for want of Monte Carlo samples.",
        printed="Conjectured; only one sample was tried",
        ours=f"Validation less training loss: {gap.iloc[0]:.1f} with one sample, {gap.iloc[1]:.1f} "
        f"with {samples}, and {gap.iloc[2]:z.1f} with one sample and every layer perturbed",
        data="Simulated surveys",
        rule="More samples halve the final gap between the two losses.",
        on_stand_in=outcome(gap.iloc[1] < gap.iloc[0] / 2),
        verdict=verdict(gap.iloc[1] < gap.iloc[0] / 2),
    ): "vadam",
    Claim(
        id="R-vadam-regularises",
        claim="Added to Flipout, Vadam acts as a regulariser.",
        printed="Full network: 7.73 against 8.19",
        ours="It changes the final validation loss by " + span("Both's end", "+z.1f"),
        rule=f"It lowers that loss by more than 0.2 nats per observation {EVERYWHERE}",
        **judged("Vadam regularises Flipout"),
    ): "measures",
}.items():
    page.claim(claim, evidence=evidence)

# %% [markdown]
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
minima = curves.loc[("vadam", "full"), "val_loss"].groupby("split").min().to_numpy()
rng = np.random.default_rng(page.seed)
shuffled = np.array([rng.permutation(minima) for _ in range(2000)])
running = {k: shuffled[:, :k].min(axis=1).mean() for k in (1, 2, len(minima))}
pd.Series(running, name="lowest loss").rename_axis("splits").round(2).to_frame()

# %% [markdown]
# **Exercise 2.** Suppose that the survey had 1,000 respondents. Will the first epoch's loss still drop as
# far when BD is removed? Predict the direction, and then run it.

# %% [markdown] tags=["solution"]
# The drop shrinks, for two reasons. The KL is divided by a larger $n$. And an epoch has more steps, so
# more of the KL is gone before it ends. BD's paths are the same as before, so the size of the drop cannot
# be a measure of them.

# %% tags=["solution"]
large = rc.data.simulate_survey(1000, seed=page.seed)
folds = cross_validation(*survey_blocks(large.data, large.blocks), seed=page.seed)
larger = typical(run(folds, pair, epochs=1).curves).loc[(1, "flipout"), "loss"]
large_drop = 1 - larger["no BD"] / larger["full"]
print(f"359 respondents: {drop.loc['no BD', 'loss']:.0%}; 1,000: {large_drop:.0%}")

# %% [markdown]
# **Exercise 3.** Skill in nats is hard to feel. Two Gaussian forecasts are both honest about their
# spread, and one has $g$ more skill than the other. Show that its intervals are narrower by the
# factor $e^{-g}$. On the real survey, how much narrower are the regression's than the constant's?

# %% [markdown] tags=["solution"]
# An honest Gaussian forecast with standard deviation $\sigma$ has an expected NLL of
# $\log \sigma + \tfrac12 \log(2 \pi e)$. So $g = \log \sigma_1 - \log \sigma_2$, and
# $\sigma_2 / \sigma_1 = e^{-g}$. The share of variance explained is then $1 - e^{-2g}$.

# %% tags=["solution"]
g = skill["regression"]
print(f"{1 - np.exp(-g):.0%} narrower; {1 - np.exp(-2 * g):.0%} of the variance explained")

# %% [markdown]
# **Exercise 4 (open-ended).** You have Rogers's survey and may add one table to the paper. Design it, so
# that a reader could tell whether pruning by SEM helps. Say in advance what result would count against it.

# %% [markdown] tags=["solution"]
# A good table reports held-out log-likelihood with no KL, as means with standard errors, beside a constant
# and a regression. It has a control with as many weights as the pruned network, such as BD held as one
# score. It refits the SEM inside each training fold, so that the choice of node never sees the held-out
# rows. If the pruned network is no better than that control, the credit belongs to size and not to the SEM.

# %% [markdown]
# ## Reading
#
# - [Rogers (2020)](https://arxiv.org/abs/2008.13038), "Node Permutation" and "Results".
# - Khan et al. (2018), in the [bibliography](../book/references.md), for Vadam as its authors define it.
