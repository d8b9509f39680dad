# %% [markdown]
# # Architecture and tuning
#
# "Should we add questions to next year's survey?" asks the head of buying. Her analyst says no. He
# let a computer choose the size of each layer of his network, and it chose small ones. That, he
# says, shows that nothing important is missing from the data.
#
# It would be a remarkable thing to learn so cheaply, and it is one of the claims of Rogers (2020).
# To judge it we build his network, see how well it predicts, tune it as he did, and ask what a
# layer's width can and cannot respond to.
#
# > **Aims.** After this chapter you can build a Bayesian network in Keras and count its weights,
# > spot limits that are built into an output layer, judge a model against baselines, run a
# > hyperparameter search and discount its winner, and say why no search can reveal a missing cause.
# >
# > **Prerequisites.** [From SEM to Bayesian network](bayesian_network.ipynb).
# >
# > **Time.** About two hours. **Follows** Rogers (2020), "Neural network", Figure 4 and the first
# > paragraph of "Node Permutation".

# %%
from itertools import product

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.colors import to_rgba

from retailcausal.network import Published, tune_published, width_grid
from retailcausal.network.backend import tfd
from retailcausal.network.layers import DenseFlipout, keras
from retailcausal.plots import style
from retailcausal.publishing.claims import Claim, outcome, verdict
from retailcausal.publishing.page import Page
from retailcausal.studies.rogers.figures import network as plots
from retailcausal.studies.rogers.protocol import fit_all
from retailcausal.studies.rogers.splits import (
    baseline_nll,
    linear_nll,
    simulated_splits,
    without,
)

page = Page()

# %% [markdown]
# ## Figure 4, from the model itself
#
# A network's *architecture* is the list of its layers and how they are joined. We rebuild Rogers's
# from his repository, since our copy of the paper lacks its figures. We feed it the
# [simulated survey](survey_factors.ipynb#a-stand-in-for-the-survey),
# since his own is not public. Each rated
# item is one column. BD's twelve questions enter as dummies, one for each possible answer. The
# *target*, the number to be predicted, is the total of FP's ten items.
#
# A *split* is a survey divided in two. Ours have 323 firms to train on, as his do, and 300 more
# that are *held out*: the network never sees them, so they can test it.

# %%
SURVEYS = page.pick(seminar=6, paper=30)
splits = simulated_splits(SURVEYS, seed=page.seed)
split = splits[0]
inputs, total = split["blocks"], split["target"]


# %% tags=["hide-input"]
def draw_architecture(blocks):
    """The paper's Figure 4 from the top down, with the sizes that these inputs give it."""
    figure, ax = plt.subplots(figsize=(style.NARROW, 5.0))
    ax.set(xlim=(-1.25, 1.25), ylim=(5.4, -0.4))
    ax.axis("off")
    boxes = {}

    def box(name, xy, text, shade):
        look = {"boxstyle": "round,pad=0.4", "fc": to_rgba(shade, 0.16), "ec": shade}
        boxes[name] = ax.text(*xy, text, ha="center", va="center", size=10, bbox=look)

    def arrow(start, end):
        tail, head = boxes[start], boxes[end]
        ends = {"patchA": tail.get_bbox_patch(), "patchB": head.get_bbox_patch()}
        look = {"arrowstyle": "-|>", "color": style.INK, **ends}
        ax.annotate("", head.get_position(), tail.get_position(), arrowprops=look, zorder=4)

    inputs = [("SM", -1, 0), ("BD", 1, 0), ("AS", -1, 1), ("SM", -1, 3), ("BD", 1, 3)]
    for node, x, y in inputs:
        box(
            f"{node}{y}",
            (x, y),
            f"{node}\n{blocks[node].shape[1]} columns",
            style.colour(node),
        )
    for layer, y in zip(Published.for_blocks(blocks).layers, (0, 1, 3, 4), strict=True):
        text = "{} layer\n{} × {} = {:,}".format(layer.name, *layer.shape, layer.size)
        box(str(y), (0, y), text, style.BLUE)
    box("2", (0, 2), "early distribution\nof FP", style.INK)
    box("5", (0, 5), "final distribution\nof FP", style.INK)
    for node, _, y in inputs:
        arrow(f"{node}{y}", str(y))
    for y in range(5):
        arrow(str(y), str(y + 1))
    ax.text(0.06, 2.5, "one random draw", va="center", size=10, style="italic")
    return figure


page.figure(
    draw_architecture(inputs),
    "figure-4",
    data="diagram",
    caption="The network of the paper's Figure 4. Each layer shows inputs × units = weights. Most "
    "weights lie in the two layers that receive BD. AS reaches the final distribution only through "
    "one random number.",
    alt="SM and BD feed a first layer of 48 units. AS joins it at a second layer of 3 units, which "
    "gives an early distribution. A draw from that joins SM and BD in a third layer of 37 units, "
    "then a fourth of 10 units gives the final distribution.",
)

# %% [markdown]
# Follow one firm down the diagram. Its answers on SM and BD enter the first layer. That layer's
# outputs and the answers on AS enter the second, which gives an early forecast of FP in the form of
# a distribution. One number is drawn from it, and enters the third layer with SM and BD once more.
# The fourth layer gives the final forecast. Where arrows meet, their columns are *concatenated*,
# that is, laid side by side. The paper calls each half a V-structure, since it stands for several
# causes meeting at one effect: the upper for its equation (1), and the lower for (2).
#
# A layer has one weight for each pair of an input and a unit. (We do not count the biases, which
# have no prior and add nothing to the KL.) So we can count by hand how many weights each node
# brings. A column of SM or BD goes to every unit of the first layer and of the third. A column of
# AS goes to the second layer alone.

# %%
network = Published.for_blocks(inputs)
first, second, third, fourth = network.hidden
cost = pd.DataFrame({"columns": {node: table.shape[1] for node, table in inputs.items()}})
cost["weights a column"] = [first + third, first + third, second]
cost["weights"] = cost["columns"] * cost["weights a column"]
share = cost["weights"] / network.weight_count
cost.assign(share=share.map("{:.0%}".format))

# %% [markdown]
# BD, the weakest cause of FP, owns {eval}`f"{share['BD']:.0%}"` of the
# {eval}`f"{network.weight_count:,}"` weights. AS, by far the strongest, owns
# {eval}`f"{share['AS']:.0%}"`. That comes from how the answers are coded and where they enter, and
# has nothing to do with the strength of the causes. It will matter in
# [the next chapter](removing_nodes.ipynb).
#
# ### The text and the script
#
# The author has published his script, and it settles points that the text leaves open. In places
# the two differ, as a paper and its code often do, and we have had to choose.
#
# | | The text | The script | This book |
# |---|---|---|---|
# | The target | a sum of "five" FP items, though Table 1 has ten | a ready-made total | the total of ten items |
# | AS | the effect in equation (1) | an input, never predicted | an input |
# | The two likelihoods | one for each V-structure | both score the final distribution on FP | each distribution scores FP |
# | Optimisers | one for each V-structure | one does all the training | one |
# | The KL | added once, over $n$ | added two or three times | once |
# | A distribution's spread | one number | one for each spare unit of the layer | one number |
# | Validation rows | a held-out fold | the last 5% of the training fold | the held-out rows |
#
# The row on AS matters most. A network that never predicts AS lacks the term
# $P(\mathrm{AS} \mid \mathrm{SM}, \mathrm{BD})$ of equation (6), so it cannot say what better
# management would do *through* the assortment. It is a regression of FP on all three nodes, in an
# unusual shape. For interventions, use `rc.fit_network`, which has such a term for each child.
#
# ## The network in Keras
#
# We start at the output. Each distribution reads two units, $t_0$ and $t_1$, of the layer before it:
#
# $$\begin{aligned}
# \mathrm{FP} &\sim N(\mu, \sigma^2), \\
# \mu &= 25 + t_0, \\
# \sigma &= 2 + \mathrm{softplus}(0.01\, t_1) ,
# \end{aligned}$$
#
# where $\mathrm{softplus}(z) = \log(1 + e^z)$ is a smoothed ReLU. The layer's other units go unused.
# The paper gives the 25 as the middle of FP's scale, and the other constants come from the script.
# We need this distribution twice: to score a firm's FP, and to make the random draw.


# %%
def normal(t):
    return tfd.Normal(25 + t[:, :1], 2 + keras.ops.softplus(0.01 * t[:, 1:2]))


def nll(y, t):
    return -normal(t).log_prob(y)


class Draw(keras.layers.Layer):
    def __init__(self, seed):
        super().__init__()
        self.seeds = keras.random.SeedGenerator(seed)

    def call(self, t):
        return normal(t).sample(seed=self.seeds.next())

    def compute_output_shape(self, shape):
        return shape[0], 1


# %% [markdown]
# Now the diagram, a line for each V-structure. Every layer is a Flipout layer of ReLUs, and adds
# its own KL, divided by the number of training rows, to the loss. We train on 320 rows here, so
# that each batch of 4 is full and Keras compiles only one training step.

# %%
n = 320
keras.utils.set_random_seed(page.seed)  # for the order of the rows


def dense(units, *pieces):
    layer = DenseFlipout(units, "relu", kl_weight=1 / n, seed=page.seed)
    return layer(keras.ops.concatenate(pieces, axis=1))


SM, BD, AS = (keras.Input([table.shape[1]], name=node) for node, table in inputs.items())
early = dense(3, dense(48, SM, BD), AS)
final = dense(10, dense(37, Draw(page.seed)(early), SM, BD))

model = keras.Model([SM, BD, AS], [early, final])
model.compile(keras.optimizers.Adam(learning_rate=0.01), loss=[nll, nll])

# %% [markdown]
# As in the paper, each input is scaled to lie between 0 and 1. Both outputs are scored on FP.


# %%
def scaled(table):
    return ((table - table.min()) / (table.max() - table.min())).to_numpy()


x = [scaled(table[:n]) for table in inputs.values()]
y = total[:n].to_numpy()[:, None]
history = model.fit(x, [y, y], batch_size=4, epochs=20, verbose=0).history

# %% [markdown]
# That is the whole model, and the place to try changes of your own. The paper's experiment trains
# it 1,200 times, though, and Keras compiles each new model afresh. So the package has
# `fit_published`, which compiles once. `fit_all` calls it for each entry of a dictionary, on every
# core. Is it the same model? We give it the same rows, several times over, since every fit is random.

# %%
same_rows = split | {"held_out": np.arange(n, len(total))}
design = {run: same_rows | {"seed": page.seed + run} for run in range(3)}
fast = fit_all(design, ["run"], epochs=20).curves["loss"]

in_keras = pd.Series(history["loss"], range(1, 21))
apart = (in_keras / fast.groupby("epoch").mean() - 1).abs()

# %% tags=["hide-input"]
fig, ax = plt.subplots(figsize=(style.NARROW, 3.1))
plots.draw_losses(ax, fast, "fit_published, three runs", style.BLUE)
ax.plot(in_keras, "o", color=style.VERMILION, markersize=5, label="model.fit in Keras")
ax.set(ylabel="Training loss\n(nats per observation)", ylim=0, xticks=[1, 5, 10, 15, 20])
ax.legend()
page.figure(
    fig,
    "keras-agrees",
    data="simulated survey",
    caption="The Keras model and the package's fast trainer follow the same loss curve.",
    alt="A loss curve that falls from near 40 to near 7 in ten epochs. The dots from Keras lie on "
    "the line from the fast trainer.",
)

# %% [markdown]
# The two differ by {eval}`f"{apart.mean():.1%}"` in an average epoch, and by
# {eval}`f"{apart.max():.1%}"` at most. From here on we use the fast one.
#
# ## What the output can say
#
# Before trusting a fit, it pays to ask what its output layer is able to say. The two units are
# ReLUs, so neither can be negative. And we can solve for the $t_1$ that would give the spread of
# the data.

# %%
lowest_sd = 2 + np.log(2)
needed_t1 = np.log(np.exp(total.std() - 2) - 1) / 0.01
print(f"lowest mean 25, lowest sd {lowest_sd:.1f}")
print(
    f"FP: mean {total.mean():.1f}, sd {total.std():.1f}, which needs t1 = {needed_t1:.0f}"
)

# %% [markdown]
# Two limits are built in. The network can never expect a firm to score below 25: that is its
# *floor*. And to be as unsure as the data require, it must drive $t_1$ into the hundreds, from
# inputs between 0 and 1 and weights whose prior is $N(0, 1)$. Both limits are in points of FP, so
# how much they matter depends on FP's *scale*: its mean and its spread.
#
# Rogers's path diagram gives half of that scale. It prints each item's *standardised intercept*,
# the mean divided by the standard deviation. For FP's items these run from 3.5 to 4.2, and we plant
# 3.9. The mean itself is not printed. We assume the middle answer, 3 out of 5, which makes the total
# 30. A verdict that rested on this guess would be worthless, so we shall vary it.
#
# ## Does the network predict? Held-out NLL and skill
#
# A model's *held-out NLL* is minus the mean log density that it gives to the held-out firms. It
# includes no KL, so it can compare models of any kind. To read it we need *baselines*, simple
# models scored on the same firms. The humblest is a *constant*, which ignores every input and
# forecasts the mean and spread of the training rows. A model's *skill* is the constant's held-out
# NLL less its own. Zero means no skill, and more is better. Our second baseline is a regression on
# the totals of SM and AS, which is hard to beat because the simulated truth is linear.
#
# We train the published network as the paper does, for 50 epochs, on several surveys at each of
# four scales. The last scale is wider than his diagram allows, to show what the spread does.

# %%
scales = {
    "mean 25": {"fp_mean": 2.5},
    "mean 30": {},
    "mean 35": {"fp_mean": 3.5},
    "mean 30, wider": {"fp_intercept": 3.0},
}
design = {
    (scale, survey): each
    for scale, planted in scales.items()
    for survey, each in enumerate(simulated_splits(SURVEYS, seed=page.seed, **planted))
}
fits = fit_all(design, ["scale", "survey"]).scores
fits["stuck"] = fits["mean"] < 25.5
fits["regression"] = [
    baseline_nll(s) - baseline_nll(s, "SM", "AS") for s in design.values()
]

by_scale = fits.groupby("scale", sort=False)
skill, stuck = by_scale["skill"].mean(), by_scale["stuck"].sum()
regression = fits["regression"].mean()
free = fits.query("not stuck and scale != 'mean 30, wider'")

# %% tags=["hide-input"]
fig = plots.draw_dots(
    fits["skill"].unstack("scale")[list(scales)], "Skill (nats per observation)"
)
ax = fig.axes[0]
ax.axvline(regression, color=style.GREY, linestyle="--")
ax.secondary_xaxis("top").set_xticks([0, regression], ["constant", "regression"])
ax.set_ylabel("FP total")
ax.margins(x=0.12)
page.figure(
    fig,
    "skill-by-scale",
    data="simulated survey",
    caption="Whether the published network beats a constant depends on the scale of FP. It does so "
    "when FP has his intercepts and lies well above the floor of 25. It never reaches a "
    "regression. Small dots are surveys, and large ones are means.",
    alt="Four rows of dots. At a mean of 25 all lie at zero. At 35 they lie right of zero, about a "
    "third of the way to the regression. The two rows at 30 lie lower, and "
    "none is near the regression.",
)

# %% [markdown]
# Read the figure from the top.
#
# - **At a mean of 25** half the firms should be forecast below the floor. The network gives up and
#   says 25 for all, so its skill is {eval}`f"{skill['mean 25']:z.2f}"`.
# - **At a mean of 30**, our guess, the average skill is {eval}`f"{skill['mean 30']:z.2f}"`.
# - **At a mean of 35** the floor is out of the way, and the skill is
#   {eval}`f"{skill['mean 35']:.2f}"`.
# - **With a wider spread** it is {eval}`f"{skill['mean 30, wider']:z.2f}"`. Had we ignored his
#   intercepts, we could have blamed his network for our own choice.
#
# Near the floor a fit can also get *stuck* on it. The unit that should raise the forecast is a ReLU.
# Once its input is negative for every firm, a small change in its weights changes nothing, so the
# gradient gives no hint of how to improve. The unit is *dead*, and the network is worse than a
# constant. At a mean of 30, {eval}`int(stuck['mean 30'])` of {eval}`SURVEYS` fits ended so, and
# {eval}`int(stuck['mean 30, wider'])` with the wider spread.
#
# So the network can predict. At his intercepts, the fits that leave the floor have a mean skill of
# {eval}`f"{free['skill'].mean():.2f}"`, against the regression's {eval}`f"{regression:.2f}"`. They
# rank firms quite well: their forecasts have a correlation of
# {eval}`f"{free['correlation'].mean():.2f}"` with the truth. But they are timid, with a standard
# deviation of only {eval}`f"{free['sd'].mean():.1f}"` points from firm to firm. With many more
# weights than firms, the KL charges more for pinning the weights down than a bolder forecast would
# repay. Where Rogers's own survey falls in this figure we cannot know, since he reports no baseline.
#
# ### Weibull or Gaussian?
#
# Rogers says that FP roughly follows a *Weibull* distribution, a family for positive values that
# can lean either way, but that a Gaussian output did better in practice. There is no paradox in
# that. A histogram mixes all firms together, while the output describes FP *given the inputs*. The
# paper gives no formula for its Weibull; ours takes the same two numbers as its scale and shape.

# %%
weibull = fit_all(dict(enumerate(splits)), ["survey"], family="weibull").scores
families = pd.DataFrame(
    {"Gaussian": fits.loc["mean 30", "skill"], "Weibull": weibull["skill"]}
).agg(["mean", "median", "min", "max"])

# %% tags=["hide-input"]
page.table(
    families.T.map("{:z.2f}".format),
    "families",
    data="simulated survey",
    caption=f"The skill of each output over {SURVEYS} surveys, in nats per observation.",
)

# %% [markdown]
# The medians are {eval}`f"{families.loc['median', 'Gaussian']:z.2f}"` for the Gaussian and
# {eval}`f"{families.loc['median', 'Weibull']:z.2f}"` for the Weibull. Our FP is nearly Gaussian by
# construction, so this cannot settle his comparison. And the floor binds the two families
# differently: such a contest tests how easily each can be trained, as well as its shape.
#
# ## Tuning hyperparameters
#
# Weights are learnt by gradient descent. *Hyperparameters* are the settings that we fix beforehand,
# such as a layer's width and the learning rate. To *tune* them is to train once for each
# candidate and keep the one that scores best on held-out rows.
#
# Rogers tunes the layer that opens each V-structure. The candidates are the width of its input,
# two widths above and two below. He does not give their spacing. We use an eighth of the input,
# which puts both of Figure 4's widths on the grid.

# %%
tuned = pd.DataFrame(
    {layer.name: layer.shape for layer in network.layers[::2]}, ["inputs", "Figure 4"]
).T
tuned["grid"] = tuned["inputs"].map(width_grid)

# %% tags=["hide-input"]
page.table(
    tuned.astype(str),
    "tuned-layers",
    data="printed",
    caption="The two tuned layers: their inputs, their units in Figure 4, and our candidates.",
)

# %% [markdown]
# With seven learning rates from 0.01 to 0.1, that makes $5 \times 5 \times 7$ candidates. Like
# Rogers, we let the library Hyperopt choose which to try. (He calls it through a wrapper,
# Hyperas.) Each attempt is a *trial*. Hyperopt's method, the *tree-structured Parzen estimator*,
# starts with random trials. It then splits them into the best few and the rest, and favours
# values that are common among the best and rare among the rest. The score is the held-out NLL. To
# save time, a seminar's search is short, and so is each of its fits.

# %%
EPOCHS = page.pick(seminar=12, paper=50)
found = tune_published(**split, trials=page.pick(seminar=8, paper=40), epochs=EPOCHS)
found

# %% [markdown]
# Is the top row a discovery? Every fit is random: in its starting weights, in the order of its rows
# and in Flipout's noise. Before we explain why these widths won, we should see how much the score
# moves when we train the winner again and change nothing.

# %%
best = found.best
narrowest, widest = (
    (pick(found.grid["first"]), second, pick(found.grid["third"]), fourth)
    for pick in (min, max)
)
options = {"epochs": EPOCHS, "room": Published(hidden=widest)}  # the search's compiled step
winner = split | {
    "hidden": (best["first"], second, best["third"], fourth),
    "learning_rate": best["learning_rate"],
}
design = {run: winner | {"seed": run} for run in range(page.pick(seminar=5, paper=16))}
again = fit_all(design, ["run"], **options).scores["skill"]

searched = baseline_nll(split) - found.trials["score"]
slow = found.trials["learning_rate"] <= 0.015

# %% tags=["hide-input"]
rows = {
    "trials at rates\nup to 0.015": searched[slow],
    "trials at\nhigher rates": searched[~slow & np.isfinite(searched)],
    "the winner,\ntrained again": again,
}
page.figure(
    plots.draw_dots(pd.DataFrame(rows), "Skill (nats per observation)"),
    "search",
    data="simulated survey",
    caption="Even fits with the very same settings, in the bottom row, differ in their scores. Small "
    "dots are fits, and large ones are means.",
    alt="Three rows of dots: the trials at low and at high learning rates, and the reruns of the "
    "winner, which scatter.",
)

# %% [markdown]
# The learning rate matters a good deal. Trials at the higher rates do worse, which agrees with
# Rogers's choice of a rate near 0.01. The widths are another matter.
#
# The winner has {eval}`int(best['first'])` and {eval}`int(best['third'])` units and a learning rate
# of {eval}`f"{best['learning_rate']:g}"`, and its skill was {eval}`f"{searched.max():z.2f}"`. Trained
# again, it scores from {eval}`f"{again.min():z.2f}"` to {eval}`f"{again.max():z.2f}"`. Any margin of
# victory within that range says little, and a second search could well crown other widths. The best
# of many noisy scores also tends to be a lucky one. That is the *winner's curse*, and it is why a
# tuned model must be judged afresh.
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
# One small point first: in the table above, the third layer is narrower than its input, but the
# first is exactly as wide. The larger question is whether width could carry such news at all.
#
# ### What width is for
#
# A ReLU unit is a hinge: flat, and then a straight line. A layer of $k$ units can draw a line with
# $k$ pieces. So we can build a one-input network by hand. Fix the hinges at even steps, and fit the
# output weights by least squares.
#
# We simulate $y = f(x) + z + \text{noise}$, where $z$ is a second, strong cause. Then we vary two
# things: whether $f$ is straight or curved, and whether the model is shown $z$.


# %%
def held_out_by_width(f, sees_z, rng, widths=(1, 2, 3, 4, 6, 8, 12, 16, 24)):
    x, z = rng.uniform(0, 1, 700), rng.normal(0, 1, 700)
    y = f(x) + z + rng.normal(0, 0.1, 700)
    scores = {}
    for k in widths:
        units = np.maximum(x[:, None] - np.arange(k) / k, 0)  # k ReLUs
        columns = np.column_stack([units, z]) if sees_z else units
        scores[k] = linear_nll(columns, y, held_out=np.arange(200, 700))
    return scores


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
chosen = by_width.idxmin()

# %% tags=["hide-input"]
fig, axes = plt.subplots(1, 2, figsize=(style.NARROW, 3.2), sharey=True)
looks = {False: ("z hidden", style.VERMILION), True: ("z seen", style.BLUE)}
for ax, name in zip(axes, truths, strict=True):
    for sees_z, (label, shade) in looks.items():
        curve = by_width[name, sees_z]
        ax.plot(curve, "o-", color=shade, markersize=3.5, label=label)
        ax.plot(curve.idxmin(), curve.min(), "*", color=shade, markersize=15)
    ax.set(title=f"A {name} truth", xscale="log", xlabel="Width (ReLU units)")
    ax.set_xticks([1, 2, 4, 8, 16], [1, 2, 4, 8, 16])
    ax.minorticks_off()
axes[0].set_ylabel("Held-out NLL\n(nats per observation)")
axes[0].legend(loc="center right")
page.figure(
    fig,
    "width-and-curvature",
    data="simulation",
    caption="Stars mark the best width. Curvature calls for more units. A hidden cause raises the "
    "whole curve, and calls for no more units, or for fewer.",
    alt="Two panels of held-out NLL against width. With a straight truth, one unit is best whether z "
    "is seen or hidden. With a curved truth, many units are best when z is seen, and fewer when it "
    "is hidden. The hidden curves lie far above the others.",
)

# %% [markdown]
# Width buys bends. When the truth is straight, the narrowest layers do best, however much is
# hidden. When it is curved, hiding $z$ *lowers* the best width, from
# {eval}`int(chosen['curved', True])` units to {eval}`int(chosen['curved', False])`. The hidden cause
# acts as noise, and in more noise fewer bends can be learnt. This is the reverse of the paper's rule.
#
# No cleverer search would help. Imagine one world in which $z$ is a real cause that nobody thought
# to ask about, and another in which it is pure chance. They give the same data on $x$ and $y$, so no
# calculation on those data can tell them apart.
#
# ### The test on the paper's network
#
# In a simulation we can hide a cause on purpose. We take away AS, the strongest cause of FP. It
# joins after the first layer, so the tuned layers keep the same inputs. If the paper's rule works,
# the narrowest candidates should win while AS is seen, and the widest once it is hidden. We use the
# surveys with a mean of 35, on which the network learns best.

# %%
cases = {"AS seen": [], "AS hidden": ["AS"]}
widths = {"narrowest": narrowest, "widest": widest}
design = {
    (case, width, survey): without(each, *removed) | {"hidden": hidden}
    for survey, each in enumerate(simulated_splits(SURVEYS, seed=page.seed, fp_mean=3.5))
    for (case, removed), (width, hidden) in product(cases.items(), widths.items())
}
scores = fit_all(design, ["case", "width", "survey"], **options).scores["skill"]
for_wide = scores.xs("widest", level="width") - scores.xs("narrowest", level="width")
wide_wins = (for_wide > 0).groupby("case").sum()

worth_of_as = np.mean([baseline_nll(s, "SM") - baseline_nll(s, "SM", "AS") for s in splits])

# %% tags=["hide-input"]
page.figure(
    plots.draw_dots(
        for_wide.unstack("case")[list(cases)],
        "Skill of the widest layers less the\nnarrowest (nats per observation)",
    ),
    "width-and-hidden-cause",
    data="simulated survey",
    caption="The paper's rule needs the upper dots left of zero and the lower ones right of it. "
    "Width does not reliably sort the surveys in that way. Small dots are surveys, and large ones are means.",
    alt="Two overlapping rows of dots, one for surveys with AS and one for surveys without it.",
)

# %% [markdown]
# The widest layers win in {eval}`int(wide_wins['AS hidden'])` of {eval}`SURVEYS` surveys with AS
# hidden, and in {eval}`int(wide_wins['AS seen'])` with AS seen. An analyst gets one survey and one
# search, and could not tell which case she was in.
#
# Rogers might reply that he offers width as a hint, of "possible" missing variables, and not as a
# test. But a hint must at least lean the right way, and the argument above says that it need not.
# What does work is to collect the candidate variable, and see whether held-out rows are predicted
# better with it. Adding AS improves the regression by {eval}`f"{worth_of_as:.2f}"` nats per
# observation. The head of buying cannot learn the value of a question without asking it, though a
# small pilot may be enough.
#
# ## Findings
#
# - The published network is a regression of FP on SM, BD and AS. BD's dummies bring
#   {eval}`f"{share['BD']:.0%}"` of its weights, and AS brings {eval}`f"{share['AS']:.0%}"`.
# - At Rogers's intercepts it beats a constant when FP lies well above its floor of 25, and learns
#   nothing when FP is centred there. At no scale does it match a regression with two slopes.
# - A search's scores are noisy, so the widths that it chooses are partly luck.
# - Width responds to curvature. It does not reveal a missing cause, and narrow layers do not show
#   that a survey is complete.
#
# These are the chapter's rows in the [claims ledger](../book/ledger.md).

# %% tags=["hide-input"]
narrower = tuned["Figure 4"] < tuned["inputs"]
sorts = wide_wins["AS hidden"] >= 0.8 * SURVEYS and wide_wins["AS seen"] <= 0.2 * SURVEYS
widens = chosen["curved", False] > chosen["curved", True]
printed_scales = skill.drop("mean 30, wider")
median = families.loc["median"]
page.claim(
    Claim(
        id="R-predicts",
        claim="The network predicts firm performance from the survey.",
        printed="Implied; no baseline is reported",
        ours="Skill in nats per observation: "
        + "; ".join(f"{value:z.2f} at {name}" for name, value in printed_scales.items())
        + f". A regression has {regression:.2f}",
        data="Simulated surveys with the printed intercepts. The mean of FP is not printed",
        rule="The mean skill exceeds 0.02 at all three means. Partly: at one.",
        on_stand_in=outcome((printed_scales > 0.02).all(), (printed_scales > 0.02).any()),
    ),
    evidence="skill-by-scale",
)
page.claim(
    Claim(
        id="R-gaussian-output",
        claim="FP roughly follows a Weibull distribution, but a Gaussian output performs better.",
        printed="Stated in words",
        ours=f"Median skill: Gaussian {median['Gaussian']:z.2f}, Weibull {median['Weibull']:z.2f}",
        data="Simulated surveys, whose shape we chose; our own form of the Weibull output",
        rule="The Gaussian has the higher median skill. A simulation cannot test the shape of FP.",
        on_stand_in=outcome(median["Gaussian"] > median["Weibull"]),
    ),
    evidence="families",
)
page.claim(
    Claim(
        id="R-learning-rate",
        claim="Tuning chooses a learning rate at the bottom of its range.",
        printed="Just above 0.01, from 0.01 to 0.1",
        ours=f"{best['learning_rate']:g}, in one search of {len(found.trials)} trials",
        data="Simulated survey",
        rule="The winning rate is at most 0.015. Partly: at most 0.03.",
        on_stand_in=outcome(best["learning_rate"] <= 0.015, best["learning_rate"] <= 0.03),
    ),
    evidence="search",
)
page.claim(
    Claim(
        id="R-narrower",
        claim="Both tuned layers of Figure 4 are narrower than their inputs.",
        printed="Stated in words, of Figure 4",
        ours=" and ".join(
            f"{units} units on {fed} inputs" for fed, units, _ in tuned.values
        ),
        data="The sizes in Figure 4 and in the author's script",
        rule="Each has fewer units than inputs. Partly: one has.",
        verdict=verdict(narrower.all(), narrower.any()),
    ),
    evidence="tuned-layers",
)
page.claim(
    Claim(
        id="R-width-diagnostic",
        claim="A tuned layer wider than its input signals a missing variable; narrow ones show "
        "that no more features are needed.",
        printed="Argued, and applied to Figure 4",
        ours=f"Hiding a cause moves a small network's best width from {chosen['curved', True]} "
        f"units to {chosen['curved', False]}. In his network the widest layers win in "
        f"{wide_wins['AS hidden']} of {SURVEYS} surveys with AS hidden, and in "
        f"{wide_wins['AS seen']} with AS seen",
        data="Simulations, which can hide a cause on purpose",
        rule="Hiding a cause widens the small network, and in his the widest layers win in at "
        "least 80% of surveys with AS hidden and at most 20% with AS seen. Partly: one of the two.",
        on_stand_in=outcome(widens and sorts, widens or sorts),
        verdict=verdict(widens and sorts, widens or sorts),
    ),
    evidence="width-and-curvature",
)

# %% [markdown]
# ## Exercises
#
# **Exercise 1.** Replace BD's dummies with a single score. Work out by hand how many weights the
# network then has, and check with `Published.for_blocks`. Has the graph changed?

# %% [markdown] tags=["solution"]
# All but one of BD's columns go, and each takes one weight from every unit of the first and third
# layers. The graph is the same, so most of the network's size was a choice about coding.

# %% tags=["solution"]
by_hand = network.weight_count - (inputs["BD"].shape[1] - 1) * (first + third)
scored = Published.for_blocks(inputs | {"BD": inputs["BD"].iloc[:, :1]})
print(f"by hand: {by_hand:,}; from the model: {scored.weight_count:,}")

# %% [markdown]
# **Exercise 2.** Suppose that all candidates in a search are equally good, and that a score has a
# standard deviation of 0.05 from one fit to the next. By how much will the winner of 10 trials seem
# to beat its own true score? And the winner of 1,000?

# %% [markdown] tags=["solution"]
# The gap is the expected maximum of that many Gaussian errors. It grows with the number of trials,
# roughly in proportion to $\sqrt{\log m}$ for $m$ trials. A longer search reports a better score
# even when there is nothing to find.

# %% tags=["solution"]
luck = np.random.default_rng(page.seed).normal(0, 0.05, (2000, 1000))
curse = {m: luck[:, :m].max(axis=1).mean() for m in (1, 10, 100, 1000)}
pd.Series(curse, name="apparent improvement").rename_axis("trials").round(3).to_frame()

# %% [markdown]
# **Exercise 3.** What does the floor cost a network that is otherwise perfect? Take the fitted values
# of a regression on the totals of SM and AS, and raise those below 25 to 25. Repeat with every total
# 5 points lower. Does the floor alone explain the top row of the figure on skill?

# %% [markdown] tags=["solution"]
# At a mean of 30 the floor costs little, because few *expected* totals lie below it, even though
# many observed ones do. At 25 it costs about half of the regression's skill, and so explains only
# part of that row. The network loses the other half as well, by settling on the floor for every
# firm. A constant that is harmless on one data set can ruin a model on the next, which is why
# `rc.fit_network` learns its centre and scale.

# %% tags=["solution"]
columns = np.column_stack(
    [np.ones(len(total)), *(inputs[k].sum(axis=1) for k in ("SM", "AS"))]
)
fitted = columns @ np.linalg.lstsq(columns, total)[0]
floor_cost = {}
for lower in (0, 5):
    errors = total - lower - np.maximum(fitted - lower, 25)
    floor_cost[lower] = np.log(np.mean(errors**2) / np.var(total - fitted)) / 2
print(f"skill lost: {floor_cost[0]:.2f} at a mean of 30, {floor_cost[5]:.2f} at 25")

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
# - [Rogers (2020)](https://arxiv.org/abs/2008.13038), "Neural network" and the first paragraph of
#   "Node Permutation". His script and his path diagram are in
#   [his repository](https://github.com/tr7200/CBNN_SEM_loss_convergence).
# - Bergstra, Yamins and Cox (2013), in the [bibliography](../book/references.md), on Hyperopt.
