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
# BD is unusual in two ways. It is the *weakest* node, and with 39 columns and most of the weights
# it is also the *widest*. One removal cannot say which of the two did the work. We must change one and hold the
# other. This is the book's own subject in small: an association, a confounder, and an experiment.
#
# > **Aims.** After this chapter you can predict a Bayesian network's first loss from its count
# > of weights, design an experiment that separates two explanations, tell a lower loss from
# > faster learning, and judge node dropout on held-out data.
# >
# > **Prerequisites.** [From SEM to Bayesian network](bayesian_network.ipynb) and
# > [Removing nodes](removing_nodes.ipynb).
# >
# > **Time.** About two hours. **Follows** Rogers (2020), the end of "Results", and "Future
# > Research".

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.patches import Patch
from matplotlib.ticker import PercentFormatter
from scipy import stats

import retailcausal as rc
from retailcausal.network import Published, sem_dropout
from retailcausal.plots import style
from retailcausal.publishing.claims import Claim, outcome, verdict
from retailcausal.publishing.page import Page
from retailcausal.studies.rogers.figures import network as plots
from retailcausal.studies.rogers.protocol import fit_all
from retailcausal.studies.rogers.splits import (
    cross_validation,
    reputation_survey,
    survey_blocks,
)

page = Page()
REPEATS = page.pick(seminar=5, paper=30)
seeds = np.random.default_rng(page.seed).integers(2**31, size=REPEATS).tolist()

# %% [markdown]
# ## Two stories, one set of facts
#
# We need two tools. The first simulates a few surveys of 323 respondents, the size of a training
# fold. Beside the three nodes it offers two more inputs: BD as one score, and noise in BD's shape.
# The second trains the published network on each survey for one epoch, before and after a change of
# inputs. The *saving* is the fall in the loss, in nats per observation. The *drop* is the saving as
# a share of the loss.


# %%
def surveys(**planted):
    made = []
    for seed in seeds:
        survey = rc.data.simulate_survey(323, seed=seed, **planted)
        blocks, total = survey_blocks(survey.data, survey.blocks)
        blocks["score"] = survey.data[["BD"]]
        blocks["noise"] = blocks["BD"].sample(frac=1, random_state=seed)
        made.append({"blocks": blocks, "target": total, "seed": seed})
    return made


def train(world, nodes, **options):
    design = {
        i: survey | {"blocks": {node: survey["blocks"][node] for node in nodes.split()}}
        for i, survey in enumerate(world)
    }
    fits = fit_all(design, ["survey"], **options)
    return fits.curves.join(fits.scores["weights"])


def removal(world, before, after, **options):
    old, new = (
        train(world, nodes, epochs=1, **options).mean() for nodes in (before, after)
    )
    fall = (old - new)[["weights", "kl", "loss"]].rename({"loss": "saving"})
    return pd.Series({**fall, "loss": old["loss"], "drop": fall["saving"] / old["loss"]})


# %% [markdown]
# We begin with the paper's three removals.

# %%
published, FULL = surveys(), "SM BD AS"
kept = {"BD": "SM AS", "SM": "BD AS", "AS": "SM BD"}
nodes = pd.DataFrame(
    {node: removal(published, FULL, rest) for node, rest in kept.items()}
).T
nodes["strength"] = [0.09, 0.49, 0.72]  # each node's largest planted path

# %% tags=["hide-input"]
fig, axes = plt.subplots(1, 2, figsize=(style.NARROW, 3.0), sharey=True)
stories = {
    "strength": ("The weaker the node...", "Its largest path"),
    "weights": ("...or the wider?", "Weights that go with it"),
}
for ax, (column, (title, label)) in zip(axes, stories.items(), strict=True):
    ax.plot(nodes[column], 100 * nodes["drop"], color=style.PALE)
    for node, row in nodes.iterrows():
        spot = row[column], 100 * row["drop"]
        ax.plot(*spot, "o", color=style.colour(node), markersize=10)
        ax.annotate(node, spot, xytext=(0, 9), textcoords="offset points", ha="center")
    ax.set(title=title, xlabel=label)
    ax.margins(0.12, 0.22)
axes[0].set_ylabel("Drop in the first\nepoch's loss (%)")
page.figure(
    fig,
    "two-stories",
    data="simulated survey",
    caption="The paper's three removals fit two explanations equally well. The weaker a node is, "
    "the more weights it happens to feed.",
    alt="Two plots of the same three points. The drop falls from BD to SM to AS as strength "
    "rises, and rises from AS to SM to BD with the number of weights.",
)

# %% [markdown]
# The left panel tells the analyst's story: the weaker the node, the more we save by removing it. But
# the right panel is just as tidy. A column of BD or SM feeds two layers, of 48 and 37 units, and so
# brings 85 weights. A column of AS joins late, at a layer of 3 units, and brings only 3. By a node's
# *width* we shall mean its count of weights.
#
# ## The saving, by hand
#
# If width is the cause, we should be able to predict the saving without any data. The loss is
# $\mathrm{NLL} + \mathrm{KL}/n$, where the KL measures how far the weights are from their standard
# normal prior. A weight with mean near zero and standard deviation $\sigma$ adds
#
# $$\frac{\sigma^2 - 1}{2} - \log \sigma$$
#
# to it. The layer stores $\rho$, with $\sigma = \log(1 + e^\rho)$, and starts it at $-3$. The prior
# pulls $\rho$ upward. When a gradient keeps its sign and size, Adam moves by about its learning rate
# at each step, here 0.01. An epoch in batches of 4 has $n/4$ steps, and the loss that is reported is
# their average.


# %%
def predicted_saving(weights, n=323, learning_rate=0.01):
    rho = -3 + learning_rate * np.arange(n / 4)
    sigma = np.log1p(np.exp(rho))
    return weights * np.mean((sigma**2 - 1) / 2 - np.log(sigma)) / n


print(
    f"predicted {predicted_saving(39 * 85):.1f}, measured {nodes.loc['BD', 'saving']:.1f}"
)

# %% [markdown]
# The prediction used no answer from any respondent, and no path.
#
# ## Pulling weakness and width apart
#
# A good match on one case may be luck. So we build cases in which the two stories disagree. If BD
# and SM exchange their paths, BD is wide but strong, and SM is narrow but weak. We can also make the
# weak BD narrow, by holding it as one score. And we can shed weights and lose no cause at all, by
# removing noise or by swapping BD's dummies for its score.

# %%
exchanged = {"bd_as": 0.49, "bd_fp": 0.17, "sm_as": 0.09, "sm_fp": 0.05}
swapped = surveys(**exchanged)
cases = {  # the surveys, the inputs before, and the inputs after
    "Weak BD (the paper's case)": (published, FULL, "SM AS"),
    "Strong BD": (swapped, FULL, "SM AS"),
    "Noise in BD's place": (published, "SM noise AS", "SM AS"),
    "All but one column of BD": (published, FULL, "SM score AS"),
    "Weak SM": (swapped, FULL, "BD AS"),
    "Strong SM": (published, FULL, "BD AS"),
    "Weak BD, as one column": (published, "SM score AS", "SM AS"),
}
results = pd.DataFrame({name: removal(*case) for name, case in cases.items()}).T
results["predicted"] = predicted_saving(results["weights"]) / results["loss"]
weak_bd, strong_bd, noise, rescored, weak_sm, strong_sm, narrow_bd = results["drop"]
miss = (results["drop"] - results["predicted"]).abs().max()


# %% tags=["hide-input"]
def draw_drops(cases):
    """Each case's ``drop`` as a bar, beside the drop ``predicted`` from its ``weights``.

    A case whose name begins with "Strong" or "Weak" takes that word's colour.
    """
    shades = {"Strong": style.BLUE, "Weak": style.SKY}
    cases = cases.sort_values("weights", ascending=False, kind="stable")
    figure, ax = plt.subplots(figsize=(style.NARROW, 4.9))
    names = [
        f"{name}\n{weights:,.0f} weights" for name, weights in cases["weights"].items()
    ]
    fills = [shades.get(name.split()[0], style.PALE) for name in cases.index]
    ax.barh(names, cases["drop"], color=fills)
    (diamonds,) = ax.plot(
        cases["predicted"], names, "D", color=style.VERMILION, markersize=6
    )
    ax.invert_yaxis()
    ax.axvline(0, color=style.GREY, linewidth=0.8)
    ax.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    ax.set(xlabel="Drop in the first epoch's loss", ylabel="What is removed")
    ax.legend(
        [*(Patch(color=shade) for shade in (style.BLUE, style.SKY, style.PALE)), diamonds],
        ["strong cause", "weak cause", "no cause is lost", "predicted from\nweights alone"],
        loc="lower right",
    )
    return figure


page.figure(
    draw_drops(results),
    "width-not-weakness",
    data="simulated survey",
    caption="Removing an input lowers the loss according to the number of weights that go with it, "
    "whether it is a strong cause, a weak one or noise. BD (buyer demographics) has many weights, "
    f"and SM (store management) has few. Bars are means of {REPEATS} surveys.",
    alt="Seven horizontal bars, each ending near a diamond that marks its prediction. The four "
    "cases that remove over three thousand weights have equally long bars, whatever their "
    "strength. The three that remove few weights have short bars.",
)

# %% [markdown]
# Width wins. The prediction is never more than {eval}`f"{100 * miss:.0f}"` percentage points out.
# Removing BD lowers the loss by {eval}`f"{weak_bd:.0%}"` when it is weak,
# {eval}`f"{strong_bd:.0%}"` when it is strong and {eval}`f"{noise:.0%}"` when it is noise. Removing
# SM lowers it by {eval}`f"{strong_sm:.0%}"` when SM is strong, and by {eval}`f"{weak_sm:.0%}"` when
# SM is the weakest node of all. And we need not remove a node to get the effect: *keeping* BD, as one
# score, lowers the loss by {eval}`f"{rescored:.0%}"`.
#
# ### On real answers
#
# We cannot exchange the paths of a real survey, but we can change its coding. Among
# [the mobile-network customers](removing_nodes.ipynb#the-same-experiment-on-a-real-survey), the
# quality of service is a strong node and the demographics a weak one. We make quality wide, with four
# dummies for each rating, and the demographics narrow.

# %%
customers = reputation_survey()
blocks = {
    "quality": list(customers.filter(regex=r"qual_\d")),
    "BD": ["age", "education", "occupation", "nphh"],
    "AS": list(customers.filter(regex="like_|comp_|cusa")),
    "FP": list(customers.filter(like="cusl_")),
}
inputs, loyalty = survey_blocks(customers, blocks)
inputs["score"] = rc.data.nominal_score(customers[blocks["BD"]]).to_frame()
inputs["bands"] = pd.get_dummies(inputs["quality"].clip(3, 6).astype("category"))
folds = cross_validation(inputs, loyalty + 13, seed=page.seed)[:REPEATS]

real_cases = {
    "Weak demographics, as dummies": ("quality BD AS", "quality AS"),
    "Strong quality, as dummies": ("bands score AS", "score AS"),
    "Strong quality, as ratings": ("quality score AS", "score AS"),
    "Weak demographics, as one score": ("quality score AS", "quality AS"),
}
real = pd.DataFrame({name: removal(folds, *case) for name, case in real_cases.items()}).T
real["predicted"] = predicted_saving(real["weights"], n=0.9 * len(customers))

# %% tags=["hide-input"]
page.table(
    real[["saving", "predicted"]]
    .map("{:z.1f}".format)
    .assign(weights=real["weights"].map("{:,.0f}".format))
    .rename_axis("What is removed"),
    "real-widths",
    data="reputation",
    caption="On a real survey, too, the saving follows the weights and not the strength of the "
    "node. Savings are in nats per observation.",
)

# %% [markdown]
# ### Try it
#
# Our strong BD acts mostly through AS, which stays in the network. Would a strong *direct* cause
# behave differently? Here BD's path to FP grows at the expense of AS's, until BD is FP's main cause.
# Its columns are noisy copies of its score.

# %%
rng = np.random.default_rng(page.seed)
strengths, widths, grid = [0.05, 0.35, 0.7], [0, 1, 9, 20, 39], {}
for strength in strengths:
    world = surveys(bd_fp=strength, as_fp=0.77 - strength)
    for width in widths:
        for survey in world:
            score = survey["blocks"]["score"].to_numpy()
            survey["blocks"]["copies"] = score + rng.normal(0, 0.5, (323, width))
        used = "SM copies AS" if width else "SM AS"
        grid[strength, width] = train(world, used, epochs=1).mean()
grid = pd.DataFrame(grid).T
strongest = 1 - grid.loc[(0.7, 0), "loss"] / grid.loc[(0.7, 39), "loss"]


# %% tags=["hide-input"]
def draw(strength):
    fig = plots.draw_parts(grid.loc[strength].rename(str))
    fig.axes[0].set(xlim=(0, 1.1 * grid["loss"].max()), ylabel="Columns of BD")
    return fig


page.slider(
    draw,
    "width-and-strength",
    controls={"Path from BD to FP": strengths},
    data="simulated survey",
    caption="Move the slider, which starts at the paper's path. Width sets the first epoch's loss. "
    "Strength barely moves it.",
    alt="Stacked bars of NLL and KL for nodes of 0 to 39 columns. The KL grows with the columns, and "
    "the NLL is about the same in every bar, at every strength.",
)

# %% [markdown]
# With a path of 0.7, removing BD's 39 columns still lowers the loss by {eval}`f"{strongest:.0%}"`.
#
# ## Would a larger or noisier network gain more?
#
# The paper ends its results with two forecasts that we can test. The saving should grow with the
# size of the network, and with the "amount of perturbation". That could mean the number of perturbed
# weights, or how far each is perturbed. Our sum says that the saving grows with their number. But a
# weight that is perturbed *more* is closer to its prior, and pays *less* KL. So we scale the two wide
# layers, and then change the $\sigma$ at which the weights start.

# %%
shapes = [(12, 3, 9, 10), (24, 3, 18, 10), (48, 3, 37, 10), (96, 3, 74, 10)]
room = Published(hidden=shapes[-1])  # all four share one compiled step
bd = published, FULL, "SM AS"
by_size = pd.Series(
    {
        Published(hidden=hidden).weight_count: removal(*bd, hidden=hidden, room=room)[
            "saving"
        ]
        for hidden in shapes
    }
)
by_sd = pd.Series(
    {sd: removal(*bd, start_sd=sd)["saving"] for sd in (0.01, 0.05, 0.15, 0.4)}
)

# %% tags=["hide-input"]
fig, axes = plt.subplots(1, 2, figsize=(style.NARROW, 3.1), sharey=True)
dials = {"Weights in the network": by_size, "Starting σ of a weight": by_sd}
for ax, (label, savings), own in zip(axes, dials.items(), (4667, 0.05), strict=True):
    shades = np.where(savings.index == own, style.BLUE, style.PALE)
    ax.bar([f"{setting:,g}" for setting in savings.index], savings, 0.6, color=shades)
    ax.set_xlabel(label)
axes[0].set_ylabel("Saving without BD\n(nats per observation)")
page.figure(
    fig,
    "size-and-perturbation",
    data="simulated survey",
    caption="The saving grows with the number of perturbed weights, and shrinks as each is perturbed "
    "further. Blue bars are the paper's settings.",
    alt="Left: bars that double as the network doubles. Right: bars that fall as sigma rises.",
)

# %% [markdown]
# The first forecast is right: double the units of the two layers, and the saving doubles. The
# second is true of the number of weights, which is the same result again. For their spread it has
# the wrong sign: the saving falls from {eval}`f"{by_sd.iloc[0]:.0f}"` nats to
# {eval}`f"{by_sd.iloc[-1]:.0f}"` as $\sigma$ goes from 0.01 to 0.4. So the size of the headline
# result rests on a library's default.
#
# ## Is a lower loss faster learning?
#
# One epoch is a thin measure of convergence. So we train for 20, and ask when a curve *settles*:
# when it first comes within 2 nats of its final level. We also look at the NLL alone, which is the
# part that measures fit to the data.


# %%
def settles(loss, within=2):
    """The epoch, interpolated, at which a falling curve comes this near to its end."""
    lowest_so_far = loss.cummin().to_numpy()
    level = loss.iloc[-5:].median() + within
    return np.interp(-level, -lowest_so_far, np.arange(1, len(loss) + 1))


curves = pd.concat(
    {
        (strength, network): train(world, used, epochs=20)
        for strength, world in {"Weak BD": published, "Strong BD": swapped}.items()
        for network, used in {"with BD": FULL, "without BD": "SM AS"}.items()
    },
    names=["strength", "network"],
)
settled = curves.groupby(["network", "strength", "survey"])["loss"].agg(settles)
sooner = (settled["with BD"] - settled["without BD"]).groupby("strength").mean()
middle = curves.groupby(["strength", "network", "epoch"]).median()
nll_apart = (
    middle["nll"]["Weak BD", "with BD"] - middle["nll"]["Weak BD", "without BD"]
).abs()

# %% tags=["hide-input"]
fig, axes = plt.subplots(1, 2, figsize=(style.NARROW, 3.6), sharey=True)
for ax, strength in zip(axes, ("Weak BD", "Strong BD"), strict=True):
    for network, shade in {"with BD": style.INK, "without BD": style.ORANGE}.items():
        shown = middle.loc[strength, network].loc[:15]
        ax.plot(shown["loss"], color=shade, label=f"{network}: whole loss")
        ax.plot(shown["nll"], "--", color=shade, label=f"{network}: NLL alone")
    ax.set(title=strength, xlabel="Epoch", xticks=[1, 5, 10, 15], ylim=0)
axes[0].set_ylabel("Training loss\n(nats per observation)")
fig.legend(*ax.get_legend_handles_labels(), loc="outside upper center", ncols=2)
page.figure(
    fig,
    "learning-curves",
    data="simulated survey",
    caption="The whole loss settles sooner without BD, whether BD is weak or strong. The fit to the "
    "data, dashed, is much the same with and without it.",
    alt="Two alike panels, for a weak and a strong BD. The loss with BD starts twice as high and "
    "joins the other by epoch ten. The two NLL curves lie almost on top of each other.",
)

# %% [markdown]
# In this sense Rogers is right. Without BD the loss settles {eval}`f"{sooner['Weak BD']:.1f}"` epochs
# sooner, and each step has fewer weights to update. But removing a *strong* BD saves about as much,
# {eval}`f"{sooner['Strong BD']:.1f}"` epochs. And the two NLL curves of the left panel are never more
# than {eval}`f"{nll_apart.max():.1f}"` nats apart. Most of the wide network's extra time goes on
# letting its spare weights relax to their prior.
#
# ## SEM-guided node dropout
#
# None of this makes the SEM useless. Width says what a removal will *save*. The paths should say
# what it will *cost*, and to see a cost we must look at predictions for new respondents.
#
# Under "Future Research", Rogers proposes a gentler use of the paths: *node dropout*, which hides
# whole nodes during training, guided by their coefficients. He gives no formula, so this one is
# ours. In each epoch, each parent $j$ is hidden from a random share $p_j$ of the rows, by setting its
# columns to their means. With standardised paths $\beta$ into the child,
#
# $$p_j = \tfrac12 \left(1 - \frac{|\beta_j|}{\max_k |\beta_k|}\right) .$$
#
# The strongest parent is never hidden, and a useless one is hidden half the time. As in ordinary
# dropout, the values that stay are divided by $1 - p_j$, and nothing is hidden when we predict.
#
# What should we expect? Try one input and a straight line. Hiding and rescaling leave the input's
# covariance with the output as it was, and divide its variance by $1 - p$. So the slope is
# multiplied by $1 - p$.

# %%
x, p = rng.normal(size=100_000), 0.3
y = x + rng.normal(size=x.size)
slope = np.polyfit(x * (rng.random(x.size) > p) / (1 - p), y, 1)[0]
print(f"true slope 1.00; with dropout at {p}: {slope:.2f}")

# %% [markdown]
# Node dropout is shrinkage, and the SEM aims it. That should help where the effect is near zero
# and mostly noise, and hurt where it is real. (It also biases the answer to any `do` question.)
#
# ### The trial
#
# We compare four treatments: nothing; guided dropout; *uniform* dropout at the mean of the guided
# rates, which differs only in its aim; and *hard removal* of the node that the SEM finds weakest.
# A test of predictions needs a network that predicts well, so we use `rc.fit_network`. The SEM sees
# only the training rows, and new respondents do the scoring.


# %%
def trial(survey, data, rows=323, **training):
    seen, new = data[:rows], data[rows:]
    sem = rc.fit_sem(survey.flat_model, seen)
    arrows = list(sem.graph.in_edges("FP"))
    rates = {arrow: sem_dropout(sem)[arrow] for arrow in arrows}
    treatments = {  # the arrows, and the dropout
        "nothing": (arrows, None),
        "uniform dropout": (arrows, np.mean(list(rates.values()))),
        "guided dropout": (arrows, rates),
        "hard removal": ([a for a in arrows if a[0] != sem.weakest_node("FP")], None),
    }
    scores = {}
    for name, (graph, dropout) in treatments.items():
        used = {node: survey.blocks[node] for arrow in graph for node in arrow}
        network = rc.fit_network(
            graph, seen, used, dropout=dropout, families={"FP": "real"}, **training
        )
        scores[name] = network.log_likelihood(new).mean()
    return pd.Series(scores)


# %% [markdown]
# We try them under the paper's paths, and in a world where all three causes matter alike. A seminar
# stops training early, which may cost dropout a little more than its rivals.

# %%
worlds = {
    "BD is weak": {},
    "No node is weak": {
        "sm_as": 0.3,
        "bd_as": 0.3,
        "as_fp": 0.35,
        "sm_fp": 0.35,
        "bd_fp": 0.35,
    },
}
epochs, scores = page.pick(seminar=200, paper=650), {}
for world, paths in worlds.items():
    for seed in seeds:
        survey = rc.data.simulate_survey(323 + 500, seed=seed, **paths)
        scores[world, seed] = trial(survey, survey.data, epochs=epochs, seed=seed)
scores = pd.DataFrame(scores).T
benefit = scores.drop(columns="nothing").sub(scores["nothing"], axis=0)
weak, even = (benefit.loc[world].mean() for world in worlds)

# %% tags=["hide-input"]
fig, axes = plt.subplots(2, 1, figsize=(style.NARROW, 4.4), sharex=True)
for ax, world in zip(axes, worlds, strict=True):
    plots.draw_dots(benefit.loc[world], "", ax)
    ax.set_title(world)
ax.set_xlabel("Held-out log-likelihood, less that of doing nothing\n(nats per observation)")
page.figure(
    fig,
    "node-dropout",
    data="simulated survey",
    caption="Guided dropout stays close to doing nothing. Hard removal helps a little under the "
    "paper's paths, and hurts when no node is weak. Small dots are surveys, and large ones are means.",
    alt="Two panels of dots. Guided dropout lies near zero in both. Hard removal lies just right of "
    "zero in the first panel and far to the left in the second.",
)

# %% [markdown]
# - **The aim matters.** Where a node is weak, uniform dropout changes the score by
#   {eval}`f"{weak['uniform dropout']:+z.3f}"`, since it shrinks the strong parent too. Guided dropout
#   changes it by {eval}`f"{weak['guided dropout']:+z.3f}"`.
# - **But it adds little to doing nothing.** A Bayesian network already shrinks what the data do not
#   support.
# - **Hard removal is the bolder bet.** Under the paper's paths it changes the score by
#   {eval}`f"{weak['hard removal']:+z.3f}"`, and by {eval}`f"{even['hard removal']:+z.3f}"` when the
#   weakest node is merely the least of three that matter. Every graph has a weakest node; not every
#   graph has a weak one.
#
# ## The author's best reply
#
# The words in bold are ours, and not quotations. They are the best answers that we can imagine
# Rogers giving.
#
# **"I never said that weakness lowers the KL. I said that the SEM tells you which node you can
# afford to lose."** That is the strongest reading of the paper, and our results support it. The
# saving comes from width, but only the paths say whether it is free. Removing a weak BD helped the
# forecast a little here, and cost nothing
# [on the real survey](removing_nodes.ipynb#the-same-experiment-on-a-real-survey). What does not follow is the analyst's inference, from the size of the drop back to the
# unimportance of the node.
#
# **"You chose one reading of my loss, and guessed my scale."** Both change the size of the drop.
# Neither makes it depend on strength.

# %%
changes = {  # to the survey, and to the training
    "One likelihood": ({}, {"reading": "one likelihood"}),
    "The script's loss": ({}, {"reading": "script"}),
    "FP's mean at 25": ({"fp_mean": 2.5}, {}),
    "FP's mean at 35": ({"fp_mean": 3.5}, {}),
}
robust = pd.DataFrame(
    {
        name: [
            removal(surveys(**scale, **paths), FULL, "SM AS", **options)["drop"]
            for paths in ({}, exchanged)
        ]
        for name, (scale, options) in changes.items()
    },
    ["Weak BD", "Strong BD"],
).T

# %% tags=["hide-input"]
page.table(
    robust.map("{:.0%}".format),
    "other-readings",
    data="simulated survey",
    caption="The drop from removing BD, under other readings of the loss and at other scales.",
)

# %% [markdown]
# **"That is not the perturbation that I meant."** Perhaps not. He draws the claim from
# [comparing Flipout alone with Flipout and Vadam together](removing_nodes.ipynb#figure-5-every-removal).
# That changes the optimiser as well as the noise, so we varied the noise alone. All our networks are
# also shallow, while his forecast is for deep ones.
#
# **"That is not the dropout that I meant."** It may not be. He suggests estimating the paths afresh
# from the weights as training goes on, and we estimate them once. Our network also learns its own
# prior, which leaves dropout less to do. The trial shows that the simplest form of the idea adds
# little here, and not that no form can work.
#
# ## Findings
#
# The manager can stop asking about buyers if the model predicts new stores as well without the
# answers. A lower first loss tells her next to nothing about that.
#
# - The first epoch's loss falls with the number of weights removed, by an amount that can be worked
#   out without data. Removing BD lowers it by {eval}`f"{weak_bd:.0%}"` if BD is weak, and by
#   {eval}`f"{strong_bd:.0%}"` if it is strong. A real survey behaves in the same way.
# - Rogers is right that the loss settles sooner, and that a larger network saves more.
# - Removing a truly weak node also predicts a little better. So use the SEM to ask what a removal
#   will cost, and check the answer on held-out rows.
# - Where a node is weak, guided dropout beats uniform dropout, but adds little to using none.
#
# These are the chapter's rows in the [claims ledger](../book/ledger.md).

# %% tags=["hide-input"]
halves = [strong_bd < weak_bd / 2, weak_sm > weak_bd / 2]
rises = [dial.is_monotonic_increasing for dial in (by_size, by_sd)]
in_paper = scores.loc["BD is weak"]
margins = in_paper.drop(columns="guided dropout").rsub(in_paper["guided dropout"], axis=0)
beaten = stats.ttest_1samp(margins, 0).confidence_interval().low > 0


def judged(*results):
    return {"on_stand_in": outcome(*results), "verdict": verdict(*results)}


page.claim(
    Claim(
        id="R-weakest-path",
        claim="Convergence improves because the node removed has the weakest SEM path.",
        printed="62.5% for BD, the weakest node. The cause is implied, and not stated",
        ours=f"BD: {weak_bd:.0%} if weak, {strong_bd:.0%} if strong. SM, made the weakest node: "
        f"{weak_sm:.0%}. The drop itself reproduces, as R-first-epoch-drop records; it follows the "
        "number of weights",
        data="Simulated surveys, with the paths of SM and BD as published and exchanged",
        rule="A strong BD gives less than half of a weak BD's drop, and a weak SM more than half. "
        "Partly: one of the two.",
        **judged(all(halves), any(halves)),
    ),
    evidence="width-not-weakness",
    related=["R-first-epoch-drop"],
)
page.claim(
    Claim(
        id="R-faster",
        claim="Without BD the network converges to a solution more quickly.",
        printed="Figures 1 and 5, as the text describes them",
        ours=f"The loss settles {sooner['Weak BD']:.1f} epochs sooner; {sooner['Strong BD']:.1f} "
        "if BD is strong",
        data="Simulated surveys",
        rule="On average the loss comes within 2 nats of its final level sooner.",
        **judged(sooner["Weak BD"] > 0),
    ),
    evidence="learning-curves",
)
page.claim(
    Claim(
        id="R-network-size",
        claim="The benefit of removal could grow in proportion to the size of the network.",
        printed="A forecast",
        ours="; ".join(
            f"{saved:.0f} nats at {n:,} weights" for n, saved in by_size.items()
        ),
        data="Simulated surveys; wider networks, not deeper ones",
        rule="The mean saving rises with each doubling of the two wide layers.",
        **judged(rises[0]),
    ),
    evidence="size-and-perturbation",
)
page.claim(
    Claim(
        id="R-perturbation",
        claim="The benefit is in proportion to the amount of perturbation, when the KL is used.",
        printed="Stated in words",
        ours="; ".join(f"{saved:.0f} nats at σ = {sd:g}" for sd, saved in by_sd.items()),
        data="Simulated surveys",
        rule="The mean saving rises at every step, both with the number of perturbed weights (the "
        "runs of R-network-size) and with their starting spread σ. Partly: with one of the two.",
        **judged(all(rises), any(rises)),
    ),
    evidence="size-and-perturbation",
    related=["R-network-size"],
)
page.claim(
    Claim(
        id="R-node-dropout",
        claim="SEM paths might usefully guide node-wise dropout during training.",
        printed="A proposal",
        ours="Its margin, in nats per observation, over "
        + "; ".join(f"{rival}: {m:+z.3f}" for rival, m in margins.mean().items()),
        data="Simulated surveys; our formula for the rates",
        rule="Guided dropout beats nothing, uniform dropout and hard removal on held-out "
        "likelihood, by paired 95% intervals. Partly: it beats one.",
        **judged(beaten.all(), beaten.any()),
    ),
    evidence="node-dropout",
)

# %% [markdown]
# ## Exercises
#
# **Exercise 1.** The dummies of one question sum to 1, so one of them is redundant. Leave out the
# first dummy of each of BD's 12 questions. No information is lost. Predict the saving, then measure
# it. Has convergence improved?

# %% [markdown] tags=["solution"]
# Twelve columns take $12 \times 85$ weights with them, and the first loss falls accordingly. The
# network knows exactly what it knew before. A measure that rewards a change of coding is not
# measuring what the inputs are worth.

# %% tags=["solution"]
for each in published:
    each["blocks"]["lean"] = each["blocks"]["BD"].filter(regex="[^a]$")
lean = removal(published, FULL, "SM lean AS")
print(f"predicted {predicted_saving(12 * 85):.1f}, measured {lean['saving']:.1f}")

# %% [markdown]
# **Exercise 2.** An analyst cuts the learning rate from 0.01 to 0.001, so that the network learns
# more slowly. Redo the sum by hand. Does removing BD now save more KL in the first epoch, or less?

# %% [markdown] tags=["solution"]
# More. The weights widen ten times more slowly, so they stay near their starting cost for the whole
# epoch. The slower the training, the more "convergence" there is to be had.

# %% tags=["solution"]
by_hand = predicted_saving(39 * 85, learning_rate=0.001)
slow = removal(*bd, learning_rate=0.001)["kl"]
print(f"by hand {by_hand:.1f}, measured {slow:.1f}; at 0.01, {nodes.loc['BD', 'kl']:.1f}")

# %% [markdown]
# **Exercise 3.** Our worlds are kind to the SEM: BD acts through the very score that it uses. Let
# buyers who give the *middle* answer to `bd12` score one point more on every FP item. What path from
# BD will the SEM find? Rank the four treatments before you run them.

# %% [markdown] tags=["solution"]
# The BD score runs from early answers to late ones, so it is blind to the middle. The SEM still
# calls BD the weakest node, and its advice is now wrong. Hard removal throws the effect away.
# Dropout shrinks it and keeps a part, so it is the safer way to take the SEM's advice, though here
# it is best to ignore that advice. A weak path means that *one score* has little *linear* effect,
# and a network is for the cases in which that is not the whole story.

# %% tags=["solution"]
whole = rc.data.simulate_survey(2000, seed=page.seed)
bumped, items = whole.data.copy(), whole.blocks["FP"]
bumped[items] = bumped[items].add(bumped["bd12"] == "c", axis=0)
misled = trial(whole, bumped, rows=1000, epochs=40)
misled.round(2).to_frame("held-out log-likelihood")

# %% [markdown]
# **Exercise 4 (open-ended).** You referee a paper which says that its pruning method "speeds
# convergence". Write down the measure and the controls that you would ask for. Is there any measure
# by which the SEM's advice could win?

# %% [markdown] tags=["solution"]
# A good answer measures something that means the same for both networks, such as the computing time
# to reach a fixed held-out likelihood, and counts the time to fit the SEM. Its controls remove as
# many weights without the SEM's advice: at random, or by compressing a node. It tunes each network
# apart, and repeats over data sets and not only over folds. The SEM can win by choosing, among
# removals that save alike, the one that costs least. That choice does not exist in the paper's
# graph, where one node holds most of the weights.

# %% [markdown]
# ## Reading
#
# - [Rogers (2020)](https://arxiv.org/abs/2008.13038), the last three paragraphs of "Results", and
#   "Future Research". Mark each sentence as a measurement, an explanation or a forecast.
# - Kingma and Ba (2014), in the [bibliography](../book/references.md), on Adam, whose steady steps
#   made our sum possible.
