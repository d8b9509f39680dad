# %% [markdown]
# # What speeds convergence
#
# "Our analyst took the questions about buyers out of the model, and it learnt faster. She says
# that this shows how little they matter. Can we stop asking them?"
#
# The analyst has read Rogers (2020). He removed the node with the weakest paths, buyer
# demographics (BD), and the loss in the first epoch fell by 62.5%. He does not quite say that
# it fell *because* BD is weak. But his advice, to let the paths choose what to remove, rests on
# that reading, so it is the one that we test.
#
# BD is unusual in two ways. It is the *weakest* node, and with 39 columns it is also the
# *widest*. One survey cannot say which of the two did the work. A simulation can, because it
# lets us change one and hold the other. This is the book's own subject in small: an
# association, a confounder, and an experiment.
#
# > **Aims.** After this chapter you can predict a Bayesian network's first loss from its count
# > of weights, design an experiment that separates two explanations, tell a lower loss from
# > faster learning, and judge node dropout on held-out data.
# >
# > **Prerequisites.** [From SEM to Bayesian network](bayesian_network.ipynb) and
# > [Removing nodes](removing_nodes.ipynb).
# >
# > **Time.** About 60 minutes. **Follows** Rogers (2020), the end of "Results", and "Future
# > Research".

# %%
import numpy as np
import pandas as pd

import retailcausal as rc
from retailcausal.network import Published, fit_published
from retailcausal.publishing.claims import Claim, outcome
from retailcausal.publishing.page import Page
from retailcausal.studies.rogers import convergence as study
from retailcausal.studies.rogers import node_dropout
from retailcausal.studies.rogers.figures import convergence as plots
from retailcausal.studies.rogers.protocol import survey_blocks

page = Page()
runs = {"repeats": page.pick(seminar=10, paper=30), "seed": page.seed}

# %% [markdown]
# ## Two stories, one set of facts
#
# We begin with the paper's three removals. Each *repeat* simulates a new survey of 323
# respondents, the size of a training fold, and trains the published network on it for one
# epoch, with the node and without it. The *gain* is the fall in the loss, in nats a row. The
# *drop* is the gain as a share of the loss.

# %%
published = {"BD": "weak BD", "SM": "strong SM", "AS": "strong AS"}
trials = {c: study.removal(study.CASES[c], **runs) for c in published.values()}

nodes = pd.DataFrame({node: trials[c].mean() for node, c in published.items()}).T
nodes["strength"] = [0.09, 0.49, 0.72]  # each node's largest planted path
nodes = nodes.astype({"columns": int, "weights": int})
nodes[["strength", "columns", "weights", "loss", "gain", "drop"]].round(2)

# %% tags=["hide-input"]
page.figure(
    plots.draw_two_stories(nodes),
    "two-stories",
    data="simulated survey",
    caption="The paper's three removals fit two explanations equally well. The weaker a node is, "
    "the more weights it happens to feed.",
    alt="Two plots of the same three points. The drop falls from BD to SM to AS as strength "
    "rises, and rises from AS to SM to BD with the number of weights.",
)

# %% [markdown]
# The left panel is tempting: the weaker the node, the more we gain by removing it. But the right
# panel is just as tidy. A column of BD or SM feeds two wide layers, of 48 and 37 units, and so
# brings 85 weights. A column of AS joins late, at a layer of 3 units, and brings only 3. By
# *width* we shall mean this count of weights.
#
# Our drop for BD is {eval}`f"{nodes.loc['BD', 'drop']:.0%}"`, of the same order as the paper's on other respondents.
# Rogers himself notes that the removal "reduced the KL divergence", and we agree. The question
# is whether the weakness of the node had anything to do with it.
#
# ## The gain, by hand
#
# If width is the cause, we should be able to predict the gain without any data. The loss is
# $\mathrm{NLL} + \mathrm{KL}/n$. The NLL, or negative log-likelihood, measures misfit to the
# $n$ rows. The KL divergence measures how far the weights are from their standard normal prior.
# A weight with mean near zero and standard deviation $\sigma$ adds
#
# $$\frac{\sigma^2 - 1}{2} - \log \sigma$$
#
# to the KL. The layer stores $\rho$, with $\sigma = \log(1 + e^\rho)$, and starts it at $-3$.
# The prior pulls $\rho$ upward. When a gradient keeps its sign and size, Adam moves by about its
# learning rate at each step, here 0.01. An epoch of 323 rows in batches of 4 is 81 steps, and the
# loss that is reported is their average.

# %%
rho = -3 + 0.01 * np.arange(81)
sigma = np.log1p(np.exp(rho))
kl_a_weight = np.mean((sigma**2 - 1) / 2 - np.log(sigma))


def predicted_gain(weights):
    return weights * kl_a_weight / 323


print(f"{kl_a_weight:.2f} nats a weight; BD: {predicted_gain(39 * 85):.1f} nats a row")

# %% [markdown]
# We measured {eval}`f"{nodes.loc['BD', 'gain']:.1f}"`. The sum used no answer from any respondent, and no path.
#
# ## Pulling weakness and width apart
#
# A good match on one case may be luck. So we build five more. In four, the two stories disagree.
#
# | What is removed | How it is made | If weakness matters | If width matters |
# |---|---|---|---|
# | A strong BD | BD and SM exchange their paths | small gain | large gain |
# | A weak SM | The same exchange | large gain | small gain |
# | BD's dummies, but not its score | 39 columns become one, and the node stays | small gain | large gain |
# | A weak BD, held as one score | The weak node is narrow from the start | large gain | small gain |
# | Noise in BD's place | BD's rows are shuffled | large gain | large gain |
#
# The last is a yardstick: no node can be weaker.
#
# > **Rule.** Weakness explains the gain if a strong BD gains less than half of what the weak BD
# > does, and a weak SM gains more than half. Width explains it if the count of weights predicts
# > all eight mean gains to within 2 nats. Both could fail.

# %%
for name, case in study.CASES.items():
    if name not in trials:
        trials[name] = study.removal(case, **runs)

by_repeat = pd.DataFrame({name: trial["gain"] for name, trial in trials.items()})
gains = study.mean_interval(by_repeat)
gains["weights"] = [trial["weights"].mean() for trial in trials.values()]
gains["predicted"] = predicted_gain(gains["weights"])

# %% tags=["hide-input"]
information = {name: name.split()[0] for name in trials}
information |= {"noise in BD's place": "none", "BD's dummies, but not its score": "none"}
page.figure(
    plots.draw_gains(gains, information),
    "width-not-weakness",
    data="simulated survey",
    caption="The count of weights predicts the gain, whether the node is strong, weak or pure "
    f"noise. Bars are means of {runs['repeats']} surveys, and lines are 95% intervals.",
    alt="Eight horizontal bars, each ending at a diamond that marks its prediction. The four "
    "cases that remove over three thousand weights have equally long bars, whatever their "
    "strength. The four that remove few weights have short bars.",
)

# %% tags=["hide-input"]
mean_gain, drops = gains["mean"], {name: t["drop"].mean() for name, t in trials.items()}
miss = (mean_gain - gains["predicted"]).abs().max()
paired = by_repeat["weak BD"] - by_repeat["strong BD"]
for_strength = study.mean_interval(paired.to_frame()).iloc[0]

# %% [markdown]
# Width wins. The prediction is never more than {eval}`f"{miss:.1f}"` nats out. Removing BD lowers the loss by
# {eval}`f"{nodes.loc['BD', 'drop']:.0%}"` when it is weak, {eval}`f"{drops['strong BD']:.0%}"` when it is strong and {eval}`"{:.0%}".format(drops["noise in BD's place"])` when it
# is noise. Removing SM lowers it by {eval}`f"{drops['strong SM']:.0%}"` when SM is strong, and by
# {eval}`f"{drops['weak SM']:.0%}"` when SM is the weakest node of all. And we need not remove a node to get the
# effect: *keeping* BD, as one score, lowers the loss by {eval}`"{:.0%}".format(drops["BD's dummies, but not its score"])`.
#
# Strength can still have a small say, through the NLL. Each weak survey has a strong twin, made
# from the same random numbers, so we can compare them in pairs. The weak BD gains more than its
# twin by {eval}`'{mean:.1f} nats (95% interval {lower:.1f} to {upper:.1f})'.format(**for_strength)`, out of {eval}`f"{nodes.loc['BD', 'gain']:.1f}"`.
#
# ### Try it
#
# Here a node of any width and strength takes BD's place. Its columns are noisy copies of one
# score, made so that every width carries the same information. As its path to FP grows, that of AS
# shrinks to make room. The *drop* above the lit bar is what removing the node would give.

# %%
grid = study.width_and_strength(
    widths=[0, 1, 3, 9, 20, 39, 60],
    strengths=[0.05, 0.2, 0.35, 0.5, 0.7],
    repeats=page.pick(seminar=4, paper=10),
    seed=page.seed,
)

# %% tags=["hide-input"]
page.interactive(
    plots.width_strength_sliders(grid, width=39, strength=0.05),
    "width-and-strength",
    data="simulated survey",
    caption="Move the sliders, which start at the paper's BD. Width sets the first epoch's loss, "
    "and so the drop when the node is removed. Strength barely moves either.",
    alt="Stacked bars of NLL and KL for nodes of 0 to 60 columns, with one slider for width and "
    "one for strength. The KL grows with width, and the NLL is about the same in every bar.",
)

# %% tags=["hide-input"]
losses = grid["loss"].unstack("width")

# %% [markdown]
# ## Would a larger or noisier network gain more?
#
# The paper ends its results with two forecasts that we can test, and a third, about removing
# several nodes, that we leave. The gain should grow with the size of the network, and with the
# "amount of perturbation". That could mean the number of perturbed weights, or how far each is
# perturbed. Our sum says that the gain grows with their number. But a weight that is perturbed
# *more* is closer to its prior, and pays *less* KL. So we scale the two wide layers, and then
# change the $\sigma$ at which the weights start.
#
# > **Rule.** A forecast holds if the mean gain rises at every step of its setting. The second
# > holds partly if it does so under one of its two meanings.

# %%
bd, largest = study.CASES["weak BD"], Published(hidden=(96, 3, 74, 10))
by_size = {
    Published(hidden=h).weight_count: study.removal(bd, hidden=h, room=largest, **runs)
    for h in [(12, 3, 9, 10), (24, 3, 18, 10), (48, 3, 37, 10), largest.hidden]
}
by_noise = {sd: study.removal(bd, start_sd=sd, **runs) for sd in (0.01, 0.05, 0.15, 0.4, 1)}

# %% tags=["hide-input"]
sizes, noises = (
    study.mean_interval(pd.DataFrame({at: t["gain"] for at, t in dial.items()})).assign(
        kl_gain=[t["kl_gain"].mean() for t in dial.values()]
    )
    for dial in (by_size, by_noise)
)
page.figure(
    plots.draw_dials(
        {"Weights in the full network": sizes, "σ of each weight at the start": noises}
    ),
    "size-and-perturbation",
    data="simulated survey",
    caption="The gain grows with the network. It shrinks as the perturbation grows, until the "
    "noise swamps the likelihood. The paper's settings are 4,667 weights and a σ of 0.05.",
    alt="Left: bars that double as the network doubles. Right: bars that fall to nothing as "
    "sigma rises to 1, where the whole gain has a wide interval and no KL in it.",
)

# %% [markdown]
# The first forecast is right: double the layers and the gain doubles. The second is right of
# the number of weights, which is the same result again. For their spread it has the wrong sign,
# as long as the KL dominates the loss. The gain falls from {eval}`f"{noises.loc[0.01, 'mean']:.0f}"` nats to
# {eval}`f"{noises.loc[0.4, 'mean']:.0f}"` as $\sigma$ goes from 0.01 to 0.4. So the size of the headline result rests on
# a library's default.
#
# At $\sigma = 1$ the weights start at their prior and the KL's part vanishes, as it must. The
# gain there is all NLL, presumably since fewer columns let less noise into the prediction. It can be large,
# but it varies widely between surveys. And nobody would train this way, since the first loss is
# {eval}`f"{by_noise[1]['loss'].mean():.0f}"` where the default gives {eval}`f"{nodes.loc['BD', 'loss']:.0f}"`.
#
# ## Is a lower loss faster learning?
#
# One epoch is a thin measure of convergence. So we train for 30, and ask when a curve *settles*:
# when it first comes within 5, 2 or 1 nats of its final level. (Closer than that, the curves wander
# too much to be timed.) We ask it of the whole loss, and of the NLL, which is the part that
# measures fit to the data.
#
# > **Rule.** Removal speeds a curve if, on average, it settles sooner at all three distances. It
# > partly does if it settles sooner at one.

# %%
few = {"repeats": page.pick(seminar=8, paper=20), "seed": page.seed}
curves = {c: study.learning_curves(study.CASES[c], **few) for c in ("weak BD", "strong BD")}

saved = {
    (case, nats): study.epochs_saved(curve, within=nats).mean()
    for case, curve in curves.items()
    for nats in (5, 2, 1)
}
sooner = pd.DataFrame(saved).T.rename_axis(["removed", "within (nats)"])

# %% tags=["hide-input"]
page.figure(
    plots.draw_learning(curves),
    "learning-curves",
    data="simulated survey",
    caption="The gap between the solid curves is KL, and it is paid off within about ten epochs. "
    "The dashed curves show that the fit to the data comes no sooner without BD.",
    alt="Two alike panels, for a weak and a strong BD. The loss with BD starts twice as high and "
    "joins the other by epoch ten. The two NLL curves lie almost on top of each other.",
)

# %% tags=["hide-input"]
page.table(
    sooner.map("{:+z.1f}".format).set_axis(["whole loss", "NLL alone"], axis=1),
    data="simulated survey",
    caption=f"Epochs saved by removing BD, as means of {few['repeats']} surveys. A minus sign "
    "means that the curve settles later without BD.",
)

# %% [markdown]
# In this sense Rogers is right. Without BD the loss comes within 2 nats of its final level
# {eval}`f"{sooner.loc[('weak BD', 2), 'loss']:.1f}"` epochs sooner, and each step has fewer weights to update. The lead at 1 nat is
# less sure, and varies with the seed.
#
# But removing a *strong* BD saves about as much, {eval}`f"{sooner.loc[('strong BD', 2), 'loss']:.1f}"` epochs. And the NLL
# settles no sooner. (It starts within 5 nats of its final level, so only the two closer
# distances can tell.) The wide network does not take longer to fit the data, though [neither
# fits it well](removing_nodes.ipynb#does-the-network-predict). It takes longer to let its spare
# weights relax to their prior.
#
# ## SEM-guided node dropout
#
# None of this makes the SEM useless. Width says what a removal will *save*. The paths should say
# what it will *cost*, and to see a cost we must look at predictions for new respondents.
#
# Under "Future Research", Rogers proposes a gentler use of the paths: drop nodes during training,
# guided by their coefficients. He gives no formula, so this one is ours. In each epoch, each
# parent $j$ is hidden from a random share $p_j$ of the rows, by setting its columns to their
# means. With standardised paths $\beta$ into the child,
#
# $$p_j = \tfrac12 \left(1 - \frac{|\beta_j|}{\max_k |\beta_k|}\right) .$$
#
# The strongest parent is never hidden, and a useless one is hidden half the time. As in ordinary
# dropout, the values that stay are divided by $1 - p_j$, and nothing is hidden when we predict.

# %%
survey = rc.data.simulate_survey(323, seed=page.seed)
sem = rc.fit_sem(survey.flat_model, survey.data)

rates = rc.network.sem_dropout(sem)  # what fit_network(..., dropout=sem) uses
into_fp = sem.paths.query("effect == 'FP'").set_index("cause")[["std_all"]]
into_fp.assign(rate=[rates[cause, "FP"] for cause in into_fp.index]).round(2)

# %% [markdown]
# The model is the paper's, with no sub-factors, and it understates the path from AS. The rates
# depend on ratios of paths, so SM is hidden less often than the planted paths would have it. An
# analyst has only the estimates, and so we use them.
#
# What should we expect? Try one input and a straight line. Hiding and rescaling leave the input's
# covariance with the output as it was, and divide its variance by $1 - p$. So the slope is
# multiplied by $1 - p$.

# %%
rng = np.random.default_rng(page.seed)
x, p = rng.normal(size=100_000), 0.3
y = x + rng.normal(size=x.size)
hidden = x * (rng.random(x.size) > p) / (1 - p)
slope = np.polyfit(hidden, y, 1)[0]
print(f"true slope 1.00; with dropout at {p}: {slope:.2f}")

# %% [markdown]
# Node dropout is shrinkage, and the SEM aims it. That should help where the effect is near zero
# and mostly noise, and hurt where it is real. (It also biases the answer to any `do` question.)
#
# ### The trial
#
# We compare four treatments: nothing; guided dropout; *uniform* dropout at the mean of the guided
# rates, which differs only in its aim; and *hard removal* of the node that the SEM finds weakest.
# Each is tried in three worlds. In the first the weak node is wide, in the second it is narrow,
# and in the third all three causes matter alike.
#
# We use `fit_network` here, for a test of predictions needs a network that predicts well. The SEM
# sees only the 323 training rows, and 500 new respondents do the scoring. The first world, on which
# the rule turns, trains for the default length. The others stop at 100 epochs, to save time.
#
# > **Rule.** One treatment beats another if the 95% interval for their difference in held-out
# > log-likelihood, paired by survey, lies above zero. The proposal holds if, under the paper's
# > paths, guided dropout beats all three rivals. It partly holds if it beats one.

# %%
worlds = {
    "BD weak (the paper)": {"paths": {}},
    "SM weak": {"paths": study.SWAPPED, "epochs": 100},
    "None weak": {"paths": study.EVEN, "epochs": 100},
}
surveys = page.pick(seminar=7, paper=20)
results = {
    world: node_dropout.dropout_trial(repeats=surveys, seed=page.seed, **design)
    for world, design in worlds.items()
}
scores = {world: result["score"] for world, result in results.items()}

# %% tags=["hide-input"]
over_nothing = {
    world: score.drop(columns="nothing").sub(score["nothing"], axis=0)
    for world, score in scores.items()
}
page.figure(
    plots.draw_treatments(over_nothing),
    "node-dropout",
    data="simulated survey",
    caption="Guided dropout stays close to doing nothing. Hard removal helps a little under "
    "the paper's paths, and hurts when no node is weak. Small dots are surveys; large dots are "
    "means, with 95% intervals.",
    alt="Three panels of gains over doing nothing. Uniform dropout lies left of zero. Guided "
    "dropout lies near zero. Hard removal lies just right of zero in the first panel and far to "
    "the left in the third.",
)

# %% tags=["hide-input"]
GUIDED = "SEM-guided dropout"
margins = {
    world: study.mean_interval(score.drop(columns=GUIDED).rsub(score[GUIDED], axis=0))
    for world, score in scores.items()
}
written = "{mean:+z.3f} ({lower:+z.3f}, {upper:+z.3f})".format_map
page.table(
    pd.DataFrame(
        {world: m.apply(written, axis=1) for world, m in margins.items()}
    ).rename_axis("Guided dropout, less"),
    data="simulated survey",
    caption="Guided dropout's margin over each rival, in nats a row, with its 95% interval.",
)

# %% tags=["hide-input"]
paper, narrow, even = worlds
first_drops = pd.DataFrame(
    {
        w: 1 - r["first_loss"].mean() / r["first_loss", "nothing"].mean()
        for w, r in results.items()
    }
)

# %% [markdown]
# For scale, all the inputs together are worth {eval}`f"{scores[paper]['nothing'].mean():.2f}"` nats a row over a constant prediction,
# under the paper's paths. Each world has {eval}`surveys` surveys. (Surveys lost to a fit that
# failed: {eval}`int(sum(score["nothing"].isna().sum() for score in scores.values()))`.)
#
# - **The aim matters.** Where a node is weak, guided dropout does better than uniform dropout,
#   which shrinks the strong parent too.
# - **But it adds little to doing nothing.** The guided gain is {eval}`f"{over_nothing[paper][GUIDED].mean():+z.3f}"` under the paper's
#   paths. A Bayesian network already shrinks what the data do not support. Whether so small a
#   margin clears zero can vary with the seed.
# - **Hard removal is the bolder bet.** Under the paper's paths it gains {eval}`f"{over_nothing[paper]['hard removal'].mean():.3f}"`, so
#   Rogers's advice to remove BD is good advice there. It loses {eval}`f"{-over_nothing[even]['hard removal'].mean():.3f}"` when the weakest
#   node is merely the least of three that matter. Every graph has a weakest node; not every graph
#   has a weak one.
# - **Dropout does not lower the first loss.** A hidden node keeps its weights, and they pay their
#   KL.
#
# ## Objections and limits
#
# **"The paper's loss can be read in three ways, and you chose one."** Here is the drop for a weak
# and a strong BD under each of [the readings](removing_nodes.ipynb). Its size changes, so a near
# match to 62.5% under one reading proves little. Its indifference to strength does not change.

# %%
readings = {
    (reading, c): study.removal(study.CASES[c], reading=reading, **few)["drop"].mean()
    for reading in rc.network.READINGS
    for c in ("weak BD", "strong BD")
}
by_reading = pd.Series(readings).unstack(sort=False)
by_reading.round(2)

# %% [markdown]
# **"Your strong BD is not very strong."** It acts mostly through AS, which stays in the network, so
# its removal loses little. That is fair, and it is why the slider goes further. With a direct path
# of 0.7, BD is FP's main cause, and removing it still lowers the loss by {eval}`f"{1 - losses.loc[0.7, 0] / losses.loc[0.7, 39]:.0%}"`.
#
# **"Your simulation decided the answer."** The architecture did, and that is the paper's. The
# KL at the start depends on nothing else, and it is most of the first loss, so weakness had
# little room to win. Real data would change the NLL. But taking away information cannot improve
# the best possible fit, so weakness can make a removal *harmless*, and never worth
# {eval}`f"{nodes.loc['BD', 'gain']:.1f}"` nats. What we cannot exclude is that real answers make the early steps of
# training behave differently. The ledger therefore leaves the paper's own result open.
#
# **"The published network learns so little that strength could not show."** Then take
# `fit_network`, which does learn. In the dropout trial, removing the weakest node lowered its first
# loss by {eval}`f"{first_drops.loc['hard removal', paper]:.0%}"` when that node was wide, and by {eval}`f"{first_drops.loc['hard removal', narrow]:.0%}"` when it was narrow.
# Strength showed where it should, in the held-out scores.
#
# **"You measure convergence on training rows."** We do, in the first three studies. A validation
# loss holds the same KL term, so it carries a like gap. We have not tested how soon the held-out
# fit settles.
#
# **"You wrote the rules knowing the results."** We fixed them after pilot runs. The gap between
# width and weakness is far wider than any sensible threshold. But we made three changes after
# seeing results, all in Rogers's favour.
#
# - The rule on settling (`R-faster` in the ledger) first asked for a whole epoch saved at 1
#   nat. That varies with the seed. It now asks for any saving, at three distances.
# - The rule on perturbation (`R-perturbation`) was rewritten to accept either meaning. On the
#   spread alone, the forecast fails. Its "partly" comes from the same runs as the forecast on
#   size, and is not further evidence.
# - The dropout trial's first world ran for 100 epochs, until we saw that stopping early cost
#   dropout a little more than its rivals. The other two worlds may still understate it.
#
# **"That is not the perturbation that Rogers meant."** Perhaps not. He draws the claim from
# comparing Flipout alone with Flipout and Vadam together. That changes the optimiser as well as
# the noise, so we varied the noise alone. [Removing
# nodes](removing_nodes.ipynb#figure-5-every-removal) shows his comparison.
#
# **"That is not the dropout that Rogers meant."** It may not be. He suggests estimating the
# paths afresh from the weights as training goes on, and we estimate them once. We tried one
# formula and one sample size. Our rule also asks more than he does, since he never says that
# dropout would beat removal. Our network learns its own prior, which leaves dropout less to do
# than a network with a fixed prior would. The trial shows that the simplest form of the idea
# adds little here, and not that no form can work.
#
# **"Your worlds are kind to the SEM."** They are. Every effect is linear, and BD acts through the
# very score that the SEM uses. Exercise 3 takes that away. All our networks are also shallow, while
# the paper's forecast is for deep ones.
#
# ## Findings
#
# The manager can stop asking about buyers if the model predicts new stores as well without the
# answers. A lower first loss tells her next to nothing about that.
#
# - The first epoch's loss falls with the number of weights removed, by an amount that can be worked
#   out without data. Removing BD lowers it by {eval}`f"{nodes.loc['BD', 'drop']:.0%}"` if BD is weak, and by
#   {eval}`f"{drops['strong BD']:.0%}"` if it is strong.
# - Rogers is right that the gain is KL, that the loss settles sooner (by about {eval}`f"{sooner.loc[('weak BD', 2), 'loss']:.1f}"` epochs),
#   and that a larger network gains more. The fit to the data comes no sooner.
# - Removing a truly weak node also predicts a little better. So use the SEM to ask what a removal
#   will cost, and check the answer on held-out rows.
# - Where a node is weak, guided dropout beats uniform dropout. It is only a little better than
#   using none.

# %% tags=["hide-input"]
weak = trials["weak BD"].mean()
halves = [
    mean_gain["strong BD"] < weak["gain"] / 2,
    mean_gain["weak SM"] > weak["gain"] / 2,
]
rises = [dial["mean"].is_monotonic_increasing for dial in (sizes, noises)]
lead = sooner["loss"]["weak BD"]
beaten = margins[paper]["lower"] > 0
claims = [
    Claim(
        id="R-weakest-path",
        claim="Convergence improves because the node removed has the weakest SEM path.",
        printed="62.5% for BD, the weakest node",
        ours=f"BD: {drops['weak BD']:.0%} if weak, {drops['strong BD']:.0%} if strong. "
        f"SM, made the weakest node: {drops['weak SM']:.0%}",
        data="Simulated surveys, with the paths of SM and BD as published and exchanged",
        rule="A strong BD gains less than half of what a weak BD does, and a weak SM gains more "
        "than half. Partly: one of the two.",
        on_stand_in=outcome(all(halves), any(halves)),
    ),
    Claim(
        id="R-kl-mechanism",
        claim="Removing BD improves the loss by reducing the KL divergence.",
        printed="Stated in words",
        ours=f"The KL falls by {weak['kl_gain']:.1f} nats, and the loss by {weak['gain']:.1f}",
        data="Simulated surveys",
        rule="The KL is at least 90% of the first epoch's gain. Partly: at least half.",
        on_stand_in=outcome(*(weak["kl_gain"] >= s * weak["gain"] for s in (0.9, 0.5))),
    ),
    Claim(
        id="R-faster",
        claim="Without BD the network converges to a solution more quickly.",
        printed="Figures 1 and 5",
        ours="Epochs saved in coming within 5, 2 and 1 nats of the final loss: "
        + ", ".join(map("{:.1f}".format, lead))
        + f". For the NLL alone, within 1 nat: {sooner.loc[('weak BD', 1), 'nll']:z.1f}",
        data="Simulated surveys",
        rule="The loss settles sooner, on average, at all three distances. Partly: at one.",
        on_stand_in=outcome((lead > 0).all(), (lead > 0).any()),
    ),
    Claim(
        id="R-network-size",
        claim="The gain from removal could grow in proportion to the size of the network.",
        printed="A forecast",
        ours="; ".join(f"{g:.0f} nats at {n:,} weights" for n, g in sizes["mean"].items()),
        data="Simulated surveys; wider networks, not deeper ones",
        rule="The mean gain rises with each doubling of the two wide layers.",
        on_stand_in=outcome(rises[0]),
    ),
    Claim(
        id="R-perturbation",
        claim="The gain is in proportion to the amount of perturbation, when the KL is used.",
        printed="Stated in words",
        ours="; ".join(f"{g:.0f} nats at σ = {sd:g}" for sd, g in noises["mean"].items()),
        data="Simulated surveys",
        rule="The mean gain rises at every step, both with the number of perturbed weights and "
        "with their starting spread σ. Partly: with one of the two.",
        on_stand_in=outcome(all(rises), any(rises)),
    ),
    Claim(
        id="R-node-dropout",
        claim="SEM paths might usefully guide node-wise dropout during training.",
        printed="A proposal",
        ours="Margin in nats a row over "
        + "; ".join(f"{rival}: {m:+z.3f}" for rival, m in margins[paper]["mean"].items()),
        data="Simulated surveys; our formula for the rates",
        rule="Guided dropout beats nothing, uniform dropout and hard removal on held-out "
        "likelihood, by 95% intervals. Partly: it beats one.",
        on_stand_in=outcome(beaten.all(), beaten.any()),
    ),
]
for claim in claims:
    page.claim(claim)

# %% [markdown]
# ## Exercises
#
# **Exercise 1.** The dummies of one question sum to 1, so one of them is redundant. Leave out the
# first dummy of each of BD's 12 questions. No information is lost. Predict the gain, then measure
# it. Has convergence improved?

# %% [markdown] tags=["solution"]
# Twelve columns take $12 \times 85$ weights with them, and the first loss falls accordingly. The
# network knows exactly what it knew before. A measure that rewards a change of coding is not
# measuring what the inputs are worth.

# %% tags=["solution"]
inputs, total = survey_blocks(survey.data, survey.blocks)
lean = pd.get_dummies(survey.data[survey.blocks["BD"]], drop_first=True)
before, after = (
    fit_published(blocks, total, epochs=1, room=Published(), seed=page.seed).history.iloc[0]
    for blocks in (inputs, inputs | {"BD": lean})
)
print(f"predicted fall in the KL: {predicted_gain(12 * 85):.1f}")
print("measured: {kl:.1f}, and {loss:.1f} in the loss".format(**(before - after)))

# %% [markdown]
# **Exercise 2.** An analyst cuts the learning rate from 0.01 to 0.001, so that the network learns
# more slowly. Redo the sum by hand. Does removing BD now save more KL in the first epoch, or less?

# %% [markdown] tags=["solution"]
# More. The weights widen ten times more slowly, so they stay near their starting cost for the whole
# epoch. The slower the training, the more "convergence" there is to be gained.

# %% tags=["solution"]
slow_sigma = np.log1p(np.exp(-3 + 0.001 * np.arange(81)))
by_hand = 39 * 85 * np.mean((slow_sigma**2 - 1) / 2 - np.log(slow_sigma)) / 323
slow = study.removal(bd, learning_rate=0.001, **few)["kl_gain"].mean()
print(f"by hand {by_hand:.1f}, measured {slow:.1f}; at 0.01 it was {weak['kl_gain']:.1f}")

# %% [markdown]
# **Exercise 3.** Let buyers who give the *middle* answer to `bd12` score one point more on every FP
# item. What path from BD will the SEM find? Rank the four treatments before you run them.

# %% [markdown] tags=["solution"]
# The BD score runs from early answers to late ones, so it is blind to the middle. The SEM still
# calls BD the weakest node, and its advice is now wrong. Hard removal throws the effect away.
# Dropout shrinks it and keeps a part, so it is the safer way to take the SEM's advice. A weak
# path means that *one score* has little *linear* effect, and a network is for the cases in
# which that is not the whole story.

# %% tags=["solution"]
whole = rc.data.simulate_survey(2000, seed=page.seed)
data, items = whole.data.copy(), whole.blocks["FP"]
data[items] = data[items].add(data["bd12"] == "c", axis=0)
train, test = data[:1000], data[1000:]

misled = rc.fit_sem(whole.flat_model, train)
options = node_dropout.treatments(misled, "FP")
found = node_dropout.compare_treatments(options, train, test, whole.blocks, epochs=40)
print("weakest node:", misled.weakest_node("FP"))
found[["score"]].round(2)

# %% [markdown]
# **Exercise 4 (open-ended).** You referee a paper which says that its pruning method "speeds
# convergence". Write down the measure and the controls that you would ask for. Is there any measure
# by which the SEM's advice could win?

# %% [markdown] tags=["solution"]
# A good answer measures something that means the same for both networks, such as the computing time
# to reach a fixed held-out likelihood, and counts the time to fit the SEM. Its controls remove as
# many weights without the SEM's advice: at random, or by compressing a node. It tunes each network
# apart, and repeats over data sets and not only over folds. The SEM can win by choosing, among
# removals that save alike, the one that costs least. As the table shows, that choice does not
# exist in the paper's graph, where one node holds most of the weights.

# %% tags=["solution"]
nodes.assign(share=nodes["weights"] / Published().weight_count)[
    ["strength", "share"]
].round(2)

# %% [markdown]
# ## Reading
#
# - Rogers (2020), the last three paragraphs of "Results", and "Future Research". Mark each sentence
#   as a measurement, an explanation or a forecast.
# - Kingma, D. P. and Ba, J. (2014). Adam: a method for stochastic optimization. arXiv:1412.6980, as
#   cited by Rogers. The optimiser whose steady steps made our sum possible.
