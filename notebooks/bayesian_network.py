# %% [markdown]
# # From SEM to Bayesian network
#
# "Suppose that we improve the range in this store. What will its results be, and how sure are
# you?" The SEM answers with a straight line. The manager suspects that the world bends, and a
# neural network can bend. But a network with thousands of weights and a few hundred rows can fit
# anything, and will say so with complete confidence.
#
# Rogers's remedy has two parts, and both are called *Bayesian*. A **Bayesian network** is a graph
# with a probability distribution at each node. A **Bayesian neural network** is a neural network
# with a probability distribution on each weight. We take them in turn, then put them together.
#
# > **Aims.** After this chapter you can tell seeing from doing in a Bayesian network, derive the
# > loss of a Bayesian neural network, explain what Flipout and Vadam each contribute, choose a
# > distribution for an outcome, and estimate the effect of an intervention with its interval.
# >
# > **Prerequisites.** [The structural equation model](sem.ipynb), Bayes' rule and derivatives.
# > You need not have met a neural network.
# >
# > **Time.** About two hours. **Follows** Rogers (2020), equations 5 and 6 and the opening of
# > "Neural network".

# %%
from functools import partial

import jax
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy.optimize import minimize

import retailcausal as rc
from retailcausal.network import Published
from retailcausal.network.flipout import START_SPREAD, flipout
from retailcausal.network.published_fit import scaled_rows
from retailcausal.network.steps import ROW_DRAWS
from retailcausal.plots import style
from retailcausal.plots.graphs import draw_graphs
from retailcausal.publishing.page import Page
from retailcausal.studies.rogers.linear import LinearGaussian
from retailcausal.studies.rogers.splits import survey_blocks

page = Page()

# %% [markdown]
# ## A distribution at each node
#
# Take a toy version of the paper's graph. Management, assortment and performance are each poor
# (0) or good (1), and we leave the buyer out.

# %% tags=["hide-input"]
arrows = [("SM", "AS"), ("AS", "FP"), ("SM", "FP")]
fig = draw_graphs(
    {"Seeing AS": arrows, "Doing: we set AS ourselves": arrows[1:]},
    positions={"SM": (0.65, 0.9), "AS": (0, 0), "FP": (1.3, 0)},
)
page.figure(
    fig,
    "seeing-and-doing",
    data="diagram",
    caption="An intervention on AS cuts the arrow into it, and leaves the rest alone.",
    alt="Two graphs. In the first, SM points to AS and FP, and AS points to FP. In the second, "
    "the arrow from SM to AS is gone.",
)

# %% [markdown]
# A node's *parents*, written $\mathrm{pa}(x_i)$, are the nodes with arrows into it, and it is
# their *child*. A Bayesian network gives each node a distribution for every setting of its
# parents. The paper's **equation 5** says only that each is a proper distribution:
#
# $$\sum_{x_i} P(x_i \mid \mathrm{pa}(x_i)) = 1 . \tag{5}$$
#
# **Equation 6** says that their product is the joint distribution of all $d$ nodes:
#
# $$\begin{aligned} &P(x_1, \dots, x_d) \\ &\quad = \prod_{i=1}^{d} P(x_i \mid \mathrm{pa}(x_i)) . \end{aligned} \tag{6}$$
#
# (The paper's text calls this a product of the *sums* in equation 5. Those are all 1; it is the
# terms that are multiplied.) Here are three such distributions, and the eight kinds of store
# that they make.

# %%
stores = pd.MultiIndex.from_product([[0, 1]] * 3, names=["SM", "AS", "FP"]).to_frame(False)
chance_of_good = {
    "SM": 0.5,
    "AS": 0.2 + 0.6 * stores.SM,
    "FP": 0.2 + 0.3 * stores.SM + 0.2 * stores.AS,
}
for node, chance in chance_of_good.items():
    stores[f"P({node} | parents)"] = np.where(stores[node] == 1, chance, 1 - chance)

stores["joint"] = stores.filter(like="parents").prod(axis=1)  # equation 6
stores

# %% [markdown]
# How much does a good assortment help? We could compare the stores that have one
# with those that do not. That is *seeing*.
#
# The manager asked about *doing*. If head office imposes the assortment, it no longer depends on
# the store's management. So we strike that one term out of equation 6 and keep the others.
# This is written $\mathrm{do}(\mathrm{AS} = 1)$, and it is what makes the network *causal*.


# %%
def lift_from_assortment(weights):
    doing_well = (weights * stores.FP).groupby(stores.AS).sum()
    chance = doing_well / weights.groupby(stores.AS).sum()
    return chance[1] - chance[0]


seeing = lift_from_assortment(stores["joint"])
doing = lift_from_assortment(stores["P(SM | parents)"] * stores["P(FP | parents)"])
print(f"seeing: {seeing:+.2f}   doing: {doing:+.2f}")

# %% [markdown]
# Stores with a good assortment are {eval}`f"{100 * seeing:.0f}"` percentage points likelier to do well. Giving a
# store one raises its chance by only {eval}`f"{100 * doing:.0f}"` points, the number that we planted. The rest
# belongs to the good managers who tend to have good assortments. SM is a *confounder*: a common
# cause of AS and FP.
#
# An SEM with independent Gaussian errors is already a Bayesian network. Each of its equations
# says that a child is Gaussian, with a mean that is linear in the parents. Rogers's step is to
# let a neural network supply the mean and the spread instead.
#
# ## A distribution on each weight
#
# A *neural network* is built from small regressions, called *units*. A unit multiplies each of
# its inputs by a *weight*, which is a slope, and adds a *bias*, which is an intercept. Then it
# replaces a negative result by zero:
#
# $$\max(0,\ b + w_1 x_1 + w_2 x_2 + \dots) .$$
#
# This is a *rectified linear unit*, or *ReLU*. Its graph is a hinge, and sums of hinges can
# follow any smooth curve. A *layer* is a set of units that read the same inputs, and its *width*
# is the number of them. The outputs of one layer are the inputs of the next, and the last layer
# gives the forecast.
#
# No formula gives the best weights, so we *train* the network by *gradient descent*. Choose a
# measure of misfit, the *loss*, and start from random weights. Take a few rows of the data, a
# *batch*, and find the *gradient*: the derivative of their loss with respect to each weight. Move
# every weight a small step downhill, and go on to the next batch. One pass through all the rows
# is an *epoch*. The rule that turns gradients into steps is the *optimiser*, and its *learning
# rate* sets how long the steps are.
#
# Ordinary training ends with one value for each weight. Bayesian training ends with a
# distribution, which says how sure we are of that value.
#
# To see how, start with the smallest network there is, with one weight and no hinge:
# $y = w x + e$, with noise of variance 1. Before we see any data, our *prior* belief is
# $w \sim N(0, 1)$. Bayes' rule turns it into the *posterior*, our belief afterwards.

# %%
line = LinearGaussian.simulate(rows=20, weights=[0.8], seed=page.seed)
x, y, n = line.x[:, 0], line.y, len(line.y)
exact = line.exact().loc["w1"]

# %% tags=["hide-input"]
fig, axes = plt.subplots(1, 3, figsize=(style.WIDTH, 2.7), sharey=True)
draws, ends = np.random.default_rng(page.seed).normal(size=40), np.array([-3, 3])
for ax, rows in zip(axes, (0, 6, n), strict=True):
    belief = LinearGaussian(line.x[:rows], y[:rows]).exact().loc["w1"]
    ax.plot(
        ends,
        np.outer(ends, belief["mean"] + belief["sd"] * draws),
        color=style.BLUE,
        alpha=0.25,
        linewidth=1,
    )
    ax.plot(x[:rows], y[:rows], "o", color=style.INK, markersize=4)
    ax.set(
        title=f"{rows} rows: sd of w is {belief['sd']:.2f}",
        xlabel="Input x",
        ylim=(-4.5, 4.5),
    )
axes[0].set_ylabel("Output y")
page.figure(
    fig,
    "posterior-lines",
    data="simulation",
    caption="Each line is one draw of the weight. Data narrow the fan, but never close it.",
    alt="Three fans of lines through the origin: wide with no data, narrower with six points, and narrow with twenty.",
)

# %% [markdown]
# To predict, we average over the fan. Its width is our doubt about the model, which more data
# would reduce (*epistemic* uncertainty). The scatter of points round any one line is noise,
# which more data would not (*aleatoric* uncertainty).
#
# ### The ELBO
#
# For a line the posterior has a formula. For a real network it has none. *Variational inference*
# picks a simple approximation $q$, an independent Gaussian $N(\mu, \sigma^2)$ for each weight,
# and moves it as close to the posterior as it can. The closest such $q$ is called the
# *mean-field* posterior. Closeness is measured by the *Kullback-Leibler divergence*,
# $\mathrm{KL}(q \,\|\, p) = E_q[\log q(w) - \log p(w)]$, where $E_q$ is the mean over weights
# drawn from $q$. It is zero if the two distributions agree, and positive otherwise. Quantities
# made of natural logarithms of probabilities, like this one, are measured in *nats*.
#
# Write Bayes' rule for data $D$ in logarithms:
#
# $$\begin{aligned} \log p(D) = {}& \log p(D \mid w) + \log p(w) \\
#   & - \log p(w \mid D) . \end{aligned}$$
#
# Add and subtract $\log q(w)$, and average over $q$. The terms gather into two:
#
# $$\begin{aligned} \log p(D) = {}& \text{ELBO} \\
#   & + \mathrm{KL}(q \,\|\, \text{posterior}) , \\[1ex]
#   \text{ELBO} = {}& E_q[\log p(D \mid w)] \\
#   & - \mathrm{KL}(q \,\|\, \text{prior}) . \end{aligned}$$
#
# The log *evidence*, $\log p(D)$, does not depend on $q$. The KL from the posterior is what we
# want to make small, but we cannot compute it, since it needs the posterior. The two terms have a fixed sum,
# though, so we can make the other one large instead. It can never exceed the log evidence, and so
# is called the *evidence lower bound*, or ELBO. Change its sign and divide by the $n$ rows, and
# we have the paper's loss:
#
# $$\text{loss} = \text{NLL} + \frac{\mathrm{KL}(q \,\|\, \text{prior})}{n} ,$$
#
# where NLL is the mean *negative log-likelihood* of a row, averaged over $q$. The NLL measures
# misfit: with Gaussian noise of variance 1, it is half the squared error plus a constant. The KL
# is a charge for moving away from the prior. From here on, "the KL" means this one, and a loss is
# a mean per observation, in nats. For one weight both parts can be written
# down, with bars for means over the rows:
#
# $$\begin{aligned} \text{NLL} = {}& \tfrac12 \log 2\pi + \tfrac12 \overline{(y - \mu x)^2} \\
#   & + \tfrac12 \sigma^2\, \overline{x^2} , \\[1ex]
#   \mathrm{KL} = {}& \tfrac12 (\sigma^2 + \mu^2 - 1) - \log \sigma . \end{aligned}$$


# %%
def nll(mu, sigma):
    return (np.log(2 * np.pi) + np.mean((y - mu * x) ** 2) + sigma**2 * np.mean(x**2)) / 2


def kl(mu, sigma):
    return (sigma**2 + mu**2 - 1) / 2 - np.log(sigma)


# %% tags=["hide-input"]
sigmas, mu = np.geomspace(0.025, 1, 200), exact["mean"]
misfit, price = nll(mu, sigmas) - nll(mu, 0), kl(mu, sigmas) / n
fig, ax = plt.subplots(figsize=(4.6, 3.4))
ax.plot(sigmas, misfit, color=style.BLUE, label="NLL, above its least value")
ax.plot(sigmas, price, color=style.VERMILION, label="KL / n")
ax.plot(sigmas, misfit + price, color=style.INK, linewidth=3.4, label="their sum", zorder=1)
ax.axvline(exact["sd"], color=style.GREY, linestyle="--", label="sd of the exact posterior")
ax.set(
    xscale="log",
    xlabel="σ, the weight's standard deviation (log scale)",
    ylabel="Loss per observation (nats)",
    ylim=(0, 0.32),
)
ax.set_xticks([0.03, 0.1, 0.3, 1], ["0.03", "0.1", "0.3", "1"])
fig.legend(loc="outside upper center", ncols=2)
page.figure(
    fig,
    "elbo",
    data="simulation",
    caption="The data want a narrow weight and the prior wants a wide one. The loss is least exactly at the posterior.",
    alt="As sigma grows, the NLL curve rises and the KL curve falls. Their sum is lowest at a dashed line that marks the exact posterior.",
)

# %% [markdown]
# The $1/n$ is easy to get wrong. Libraries report the NLL as a mean over rows and the KL as a
# total, and a careless program just adds them. Let us minimise the loss with three multiples of the KL.


# %%
def best(multiple):
    found = minimize(
        lambda q: nll(*q) + multiple * kl(*q), [0, 1], bounds=[(-9, 9), (1e-4, 9)]
    )
    return found.x


fitted = {"KL left out": best(0), "KL not divided by n": best(1), "KL / n": best(1 / n)}
fitted["exact posterior"] = exact[["mean", "sd"]].to_numpy()
elbo = -n * nll(*fitted["KL / n"]) - kl(*fitted["KL / n"])
pd.DataFrame(fitted, index=["mean", "sd"]).T.round(3)

# %% [markdown]
# Without the KL, the doubt collapses and we have an ordinary network. With the whole KL, we act as
# if we had seen one row: the weight is shrunk and far too vague. With $\mathrm{KL}/n$, as Rogers has it, we
# recover the posterior. The bound is then tight: the ELBO is {eval}`f"{elbo:.2f}"` and the log evidence is
# {eval}`f"{line.log_evidence():.2f}"`.
#
# ### Every weight pays
#
# The KL is a sum over weights, and a weight pays whether or not it is useful. Rogers takes his
# layers from the library TensorFlow Probability, which starts each weight with $\mu$ near 0 and
# $\sigma$ near 0.05. The prior has $\sigma = 1$, so this start is far narrower than the prior,
# and the term $-\log \sigma$ charges for it.

# %%
rng, weights = np.random.default_rng(page.seed), Published().weight_count
start_mu = rng.normal(0, 0.1, weights)
start_sigma = np.log1p(np.exp(rng.normal(-3, 0.1, weights)))
per_weight = kl(start_mu, start_sigma).mean()
print(f"KL of an untrained weight: {per_weight:.1f} nats")

# %% [markdown]
# The paper's network, as we rebuild it, has {eval}`f"{weights:,}"` weights and about 323 training rows. So
# its loss starts with {eval}`f"{per_weight * weights / 323:.0f}"` nats of KL per observation, *before it has seen any data*. Keep that
# in mind for [Removing nodes](removing_nodes.ipynb).
#
# ## The reparameterisation trick
#
# In a real network the NLL has no formula either, so we estimate it from weights drawn at random.
# But training needs its gradient with respect to $\mu$ and $\sigma$, and how does one differentiate
# a draw? The *reparameterisation trick* (Kingma and Welling 2014) moves the randomness into a
# number that depends on neither:
#
# $$w = \mu + \sigma \varepsilon , \qquad \varepsilon \sim N(0, 1) .$$
#
# Let $\ell(w)$ be the NLL at the weight $w$, and $\ell'$ its derivative. A mean over $q$ is now a
# mean over $\varepsilon$, so the derivative can pass inside it, and the chain rule gives
#
# $$\begin{aligned} \frac{\partial}{\partial \mu} E_q[\ell(w)] &= E[\ell'(\mu + \sigma \varepsilon)] , \\
#   \frac{\partial}{\partial \sigma} E_q[\ell(w)] &= E[\varepsilon\, \ell'(\mu + \sigma \varepsilon)] .
#   \end{aligned}$$
#
# One draw of $\varepsilon$ and one ordinary gradient thus estimate both without bias. For our line,
# $\ell'(w) = w\, \overline{x^2} - \overline{xy}$, and we can check the trick against the
# derivatives of the NLL's formula, at $\mu = 0$ and $\sigma = 0.5$.

# %%
epsilon = rng.normal(size=100_000)
derivative = (0 + 0.5 * epsilon) * np.mean(x**2) - np.mean(x * y)
by_draw = pd.DataFrame({"for μ": derivative, "for σ": epsilon * derivative})
gradients = pd.DataFrame(
    {
        "from the formula": [-np.mean(x * y), 0.5 * np.mean(x**2)],
        "mean of the draws": by_draw.mean(),
        "sd of one draw": by_draw.std(),
    }
)
gradients.round(2)

# %% [markdown]
# The draws are right on average, but a single one is noisy, and a noisy gradient makes training
# slow.
#
# ## Flipout
#
# For a whole layer, the trick draws the matrix of weights as $W = \mu + \Delta W$, where each
# entry of $\Delta W$ is that weight's $\sigma$ times its own $\varepsilon$.
#
# The cheap way draws one *perturbation* $\Delta W$ for the whole batch. But then an unlucky draw
# misleads every row alike, and a larger batch cannot average it out. A fresh matrix for each row
# would cure that, at great cost.
#
# *Flipout* (Wen et al. 2018) gets most of the cure cheaply. A Gaussian
# perturbation is as likely to be negative as positive, so flipping its signs gives another valid
# draw. Each row $i$, with inputs $x_i$, gets two vectors of random signs: $s_i$ has one for each
# input, and $r_i$ one for each unit. A sign that is $+1$ or $-1$ with equal chance is what the
# paper calls a "random Rademacher". The row's own weights are then
#
# $$\begin{aligned} W_i &= \mu + \Delta W \circ s_i r_i^\top , \\
#   x_i W_i &= x_i \mu + \big((x_i \circ s_i)\, \Delta W\big) \circ r_i , \end{aligned}$$
#
# where $\circ$ multiplies entry by entry. The second line never builds $W_i$. It is two matrix
# products for the whole batch. We check that on three identical rows.

# %%
rows, means, shift = np.ones((3, 4)), np.ones((4, 2)), rng.normal(0, 0.3, (4, 2))
s, r = rng.choice([-1, 1], (3, 4)), rng.choice([-1, 1], (3, 2))

one_by_one = [rows[i] @ (means + shift * np.outer(s[i], r[i])) for i in range(3)]
outputs = {
    "shared": rows @ (means + shift),
    "row by row": one_by_one,
    "Flipout": flipout(rows, means, shift, s, r),
}
pd.concat(
    {name: pd.DataFrame(z, columns=["unit 1", "unit 2"]) for name, z in outputs.items()},
    axis=1,
).round(2)

# %% [markdown]
# With a shared draw the three rows get the same perturbation, and so the same output. Flipout
# gives each row its own signs, exactly as if we had built three matrices. In a layer this small two
# rows can happen to get the same perturbation; in a real one they hardly ever do.
#
# ### The variance of the gradient
#
# Let $a$ be the variance of one row's gradient, and $c$ the covariance between the gradients
# of two rows. The mean over a batch of $M$ rows has variance
#
# $$\frac{a}{M} + \frac{M - 1}{M}\, c .$$
#
# A shared draw makes $c$ large, and that sets a floor which no batch can get below. Flipout should
# leave $a$ alone and remove most of $c$. We test this on the paper's network at the start of
# training, by drawing many batches and measuring how much the gradient varies.
#
# The next cell is long, and a first reading can skip to its last lines. It uses JAX, a library that
# differentiates Python functions: `grad` gives the gradient of one row's loss, `vmap` repeats that
# for every row, and `jit` compiles the whole.


# %%
@partial(jax.jit, static_argnums=0)
def row_gradients(network, means, shifts, signs, batch):
    """The gradient of each row's loss, flattened."""

    def loss(means, signs, x, y, noise):
        def apply(name, inputs):
            return flipout(inputs, means[name], shifts[name], *signs[name])

        return -sum(head.log_prob(y) for head in network.distributions(apply, x, noise))

    by_layer = jax.vmap(partial(jax.grad(loss), means))(signs, *batch).values()
    return jax.numpy.hstack([layer.reshape(len(layer), -1) for layer in by_layer])


def total_variance(moments):
    """Mean squared lengths, less an unbiased estimate of the mean's squared length."""
    means, squares = (np.array(part, float) for part in zip(*moments, strict=True))
    bias = means.var(axis=0, ddof=1).sum() / len(means)
    return squares.mean(axis=0) - (np.sum(means.mean(axis=0) ** 2) - bias)


def gradient_variance(
    blocks, target, sd, batch_sizes=(1, 4, 16, 64, 256), draws=300, seed=0
):
    """The variance of a batch's gradient, summed over the weights' means, by batch size.

    The means are those of an untrained network and every weight has spread ``sd``. Each
    draw takes new rows and new weights. ``shared`` gives a batch one perturbation and
    ``flipout`` flips its signs row by row. ``independent`` is the ideal, a fresh
    perturbation for each row, whose variance is exactly one row's over the batch size.
    """
    network, rng = Published.for_blocks(blocks), np.random.default_rng(seed)
    x, y, _ = scaled_rows(blocks, target, None)
    shapes = {layer.name: layer.shape for layer in network.layers}
    means = {name: rng.normal(0, START_SPREAD, shape) for name, shape in shapes.items()}
    # Each draw is cut into batches of every size, so small batches are measured many times.
    sizes = (1, *batch_sizes)
    longest = int(np.lcm.reduce(sizes))
    moments = {"shared": [], "flipout": []}
    for _ in range(draws):
        rows = rng.integers(len(y), size=longest)
        batch = x[rows], y[rows], rng.standard_normal((longest, ROW_DRAWS))
        shifts = {name: rng.normal(0, sd, shape) for name, shape in shapes.items()}
        for scheme, found in moments.items():
            choices = [1.0, -1.0] if scheme == "flipout" else [1.0]
            signs = {
                name: [rng.choice(choices, (longest, width)) for width in shape]
                for name, shape in shapes.items()
            }
            gradients = np.asarray(row_gradients(network, means, shifts, signs, batch))
            batches = [gradients.reshape(-1, m, gradients.shape[1]).mean(1) for m in sizes]
            found.append((gradients.mean(0), [np.vdot(g, g) / len(g) for g in batches]))
    table = pd.DataFrame(
        {scheme: total_variance(found) for scheme, found in moments.items()}
    )
    table["independent"] = table.iloc[0].mean() / np.array(sizes)
    return table[1:].set_axis(pd.Index(batch_sizes, name="batch size"))


survey = rc.data.simulate_survey(seed=page.seed)
inputs, total = survey_blocks(survey.data, survey.blocks)
variance = gradient_variance(
    inputs, total, sd=0.05, draws=page.pick(seminar=120, paper=600), seed=page.seed
)
reduction = variance["shared"] / variance["flipout"]

# %% tags=["hide-input"]
fig, ax = plt.subplots(figsize=(4.6, 3.4))
relative = variance / variance.loc[1, "independent"]
ax.plot(
    relative["shared"], "o-", color=style.VERMILION, label="one draw shared by the batch"
)
ax.plot(relative["flipout"], "o-", color=style.BLUE, label="Flipout")
ax.plot(
    relative["independent"],
    "--",
    color=style.GREY,
    label="a fresh draw for each row (1 / M)",
)
ax.set(
    xscale="log",
    yscale="log",
    xlabel="Rows in a batch, M",
    ylabel="Variance of the gradient\n(one row = 1)",
)
ax.set_xticks(
    variance.index, [f"{m}\n(the paper)" if m == 4 else m for m in variance.index]
)
ax.yaxis.set_major_formatter("{x:g}")
ax.minorticks_off()
ax.legend(loc="lower left")
page.figure(
    fig,
    "flipout-variance",
    data="simulated survey",
    caption="With a shared draw, the gradient's noise meets a floor. With Flipout it keeps falling, close to the ideal.",
    alt="Variance against batch size on log axes. The shared line flattens after 16 rows. The Flipout line follows the falling dashed line.",
)

# %% [markdown]
# At 256 rows Flipout divides the variance by {eval}`f"{reduction[256]:.0f}"`. At the paper's batch of 4, the
# ratio is only {eval}`f"{reduction[4]:.1f}"`: with so few rows, much of the noise is in the term $a / M$,
# which Flipout does not touch.
#
# Notice what Flipout is not. It is not a different model or a different loss, and it perturbs a
# weight no more than a shared draw does. It is a less noisy way to estimate the same gradient.
# The KL comes from the ELBO, and would be there with a shared draw too.
#
# ## Vadam
#
# Flipout's layers learn two numbers for each weight, $\mu$ and $\sigma$. *Vadam*, or variational
# Adam (Khan et al. 2018), learns only $\mu$, and gets $\sigma$ as a
# by-product.
#
# *Adam* (Kingma and Ba 2014) is the optimiser that the paper uses with
# Flipout. For each weight it keeps $v$, a running mean of the squared gradient, and divides that
# weight's step by $\sqrt{v}$, so that all weights move at a similar pace. Now, near a good fit,
# the mean squared gradient of one row's NLL is about equal to its *curvature*, or second
# derivative. And curvature sets a posterior's spread: if the loss rises steeply on both sides of
# a weight's best value, that weight is well known. It is the same fact that gives maximum
# likelihood its standard errors. So $v$ can supply $\sigma$, and Vadam is Adam with three
# changes.
#
# 1. Before each gradient, perturb the weights with standard deviation
#    $\sigma = 1 / \sqrt{n v + \lambda}$, where $\lambda$ is the prior's *precision*, one over its
#    variance.
# 2. Add the prior's pull, $\lambda \mu / n$, to the gradient.
# 3. Divide the step by $\sqrt{v} + \lambda / n$, in place of $\sqrt{v}$.
#
# The prior acts inside the update, so **the loss that Vadam reports has no KL in it**. Its level
# cannot be compared with Flipout's.
#
# Do the two find the right answer? We try a linear regression with three weights and correlated
# inputs, for which the mean-field posterior has a formula.

# %%
problem = LinearGaussian.simulate(rows=300, seed=page.seed)
target, batches = problem.exact(), (1, 4, 32)
found = {
    (inference, batch): problem.fit(
        inference, batch_size=batch, steps=40_000, seed=page.seed
    )
    for inference in ("flipout", "vadam")
    for batch in batches
}

# %% tags=["hide-input"]
widths = pd.Series({key: (fit["sd"] / target["sd"]).mean() for key, fit in found.items()})
fig, (left, right) = plt.subplots(1, 2, figsize=(style.WIDTH, 3.1))
looks = {"flipout": ("Flipout", style.BLUE, 0.92), "vadam": ("Vadam", style.GREEN, 1.08)}
for (inference, batch), fit in found.items():
    label, colour, nudge = looks[inference]
    at = np.full(3, batch * nudge)
    left.plot(at, fit["mean"], "o", color=colour, alpha=0.8)
    right.plot(
        at, fit["sd"], "o", color=colour, alpha=0.8, label=label if batch == 1 else None
    )
for value in target["mean"]:
    left.axhline(value, color=style.GREY, linestyle="--", linewidth=1)
right.axhline(
    target["sd"].mean(),
    color=style.GREY,
    linestyle="--",
    linewidth=1,
    label="exact mean-field",
)
for inference, (_, colour, nudge) in looks.items():
    spreads = widths[inference] * target["sd"].mean()
    right.plot(spreads.index * nudge, spreads, color=colour, linewidth=1)
for ax, part in {left: "Mean", right: "Standard deviation"}.items():
    ax.set(xscale="log", xlabel="Rows in a batch, M", ylabel=part)
    ax.set_title(f"{part}s of the three weights")
    ax.set_xticks(batches, batches)
    ax.minorticks_off()
right.set_ylim(0)
right.legend(loc="upper left")
page.figure(
    fig,
    "vadam-width",
    data="simulation",
    caption="Both methods find the means. Vadam's spread is right only at one row a batch.",
    alt="Left: all estimated means lie on the exact values. Right: Flipout's standard deviations stay on the exact line, while Vadam's rise with the batch size.",
)

# %% [markdown]
# Vadam's standard deviations are {eval}`f"{widths['vadam', 4]:.1f}"` times too large at batch 4, and {eval}`f"{widths['vadam', 32]:.1f}"`
# times at batch 32. Adam squares the batch's *mean* gradient, in which the rows partly cancel. So
# $v$ understates the curvature, and $\sigma$ comes out too large.
#
# Rogers's Vadam differs from this one: he describes it as perturbing the output layer alone. He
# takes $\lambda = 0.1$ and one draw of the weights at each step. He also runs Vadam on top of
# Flipout, which applies a prior twice, once in the loss and once in the update. We follow him in
# [Removing nodes](removing_nodes.ipynb), and use Flipout alone here.
#
# ## A network in the shape of the graph
#
# Now we join the two halves. `fit_network` gives each child in the graph a small Bayesian neural
# network, which turns the parents' columns into the location and spread of a distribution. A
# child's value is the sum of its items. The logarithm of equation 6 is a sum over nodes, so the children's
# losses simply add, as Rogers's two do.
#
# This is the paper's idea in general form, and not his exact design, which is
# [the next chapter's](architecture.ipynb) subject. Ours starts from a linear fit and learns the
# spread of its prior from the data.

# %%
network = rc.fit_network(survey.graph, survey.data, survey.blocks, seed=page.seed)
network

# %% [markdown]
# AS and FP each have their own network. Both are totals of answers from 1 to 5, and are modelled
# as ratings; we come to that choice below. SM and BD have no parents, so they are inputs. An honest
# 90% interval should hold about 90% of respondents whom the network has never seen, and a simulation
# can supply as many of those as we like.

# %%
new = rc.data.simulate_survey(1000, seed=page.seed + 1000).data
forecast = network.predict(new, "FP", level=0.9)
forecast["observed"] = network.observed(new, "FP")
covered = forecast["observed"].between(forecast["lower"], forecast["upper"])
forecast.head(4).round(1)

# %% [markdown]
# The intervals hold {eval}`f"{covered.mean():.0%}"` of them. They are wide: knowing a firm's answers cuts the
# standard deviation of its FP total only from {eval}`f"{forecast['observed'].std():.1f}"` to {eval}`f"{forecast['sd'].mean():.1f}"` points. (An
# interval for whole numbers includes both its ends, and so tends to hold a little more than it
# promises.)
#
# ### Where the world bends
#
# Our survey is linear, so a network can at best tie with a regression there. Here is a case that
# needs one. Sales rise with the number of lines on a shelf until the customers have what they
# want, and then level off.

# %%
shelves = pd.DataFrame({"lines": rng.uniform(5, 60, 300)})
shelves["sales"] = 100 * np.tanh(shelves["lines"] / 20) + rng.normal(0, 6, 300)

bent = rc.fit_network([("lines", "sales")], shelves, seed=page.seed)
lines = np.arange(5, 61)
curve = bent.predict(pd.DataFrame({"lines": lines}), "sales")

# %% tags=["hide-input"]
straight = np.polyval(np.polyfit(shelves["lines"], shelves["sales"], 1), lines)
fig, ax = plt.subplots(figsize=(4.6, 3.4))
ax.plot(shelves["lines"], shelves["sales"], ".", color=style.GREY, markersize=3)
ax.fill_between(lines, curve["lower"], curve["upper"], alpha=0.18, linewidth=0)
ax.plot(lines, curve["mean"], color=style.BLUE, label="network, with its 90% interval")
ax.plot(lines, straight, "--", color=style.VERMILION, label="straight line")
ax.set(xlabel="Lines on the shelf", ylabel="Sales (units a week)")
ax.legend(loc="lower right")
page.figure(
    fig,
    "bend",
    data="simulation",
    caption="The network finds the bend without being told its shape. The straight line promises "
    "sales from a longer range that never come.",
    alt="Points that rise and then level off. The network's curve and band follow them, while a "
    "dashed straight line overshoots at both ends.",
)

# %% [markdown]
# The curve is a few straight pieces, joined where a ReLU switches on. Each join needs weights
# that depart from the prior, and the KL charges for them. That keeps the curve from chasing the
# noise.
#
# ## Choosing the outcome's distribution
#
# A normal distribution is symmetric and has no bounds. Retail outcomes are rarely like that. Sales
# are positive and skewed, a purchase is made or not, and a rating stops at the top of its scale. As
# in a generalised linear model, the network's first output $m$ can set the location of some other
# *family* of distributions, and its second output the spread. The loss is still NLL + KL/n, with
# that family's likelihood.
#
# | Family | Suits | $m$ is |
# |---|---|---|
# | `real` | Symmetric values | The mean of a normal |
# | `lognormal` | Skewed sales | The mean logarithm |
# | `gamma` | Sales, less skewed | The log of the mean |
# | `count` | Units sold | The log of a negative binomial's mean |
# | `binary` | Bought or not | The log odds |
# | `rating` | An item, or a total of items | The mean of a hidden normal that is cut into levels (ordered probit) |
#
# `fit_network` first asks which families the child's values allow. Among those it takes the one
# under which a small regression has the highest likelihood, after a charge for extra parameters.
# Sales with many zeros get a third output, the log odds of a zero. `families=` overrides the
# choice. Sales and counts may also read a price as its logarithm, where that fits about as well,
# since a constant elasticity is then a straight line. Here is demand with an elasticity of $-3$ and skewed noise, fitted both ways.


# %%
def demand(rows):
    price = rng.uniform(1, 3, rows)
    return pd.DataFrame(
        {"price": price, "sales": 400 * price**-3 * rng.lognormal(0, 0.8, rows)}
    )


past, future, arrow = demand(350), demand(1000), [("price", "sales")]
models = {
    "chosen from the data": rc.fit_network(arrow, past, seed=page.seed),
    "forced to be normal": rc.fit_network(
        arrow, past, families={"sales": "real"}, seed=page.seed
    ),
}
bands = {name: model.predict(future, "sales") for name, model in models.items()}
scores = pd.DataFrame(
    {
        "family": model.families["sales"],
        "held-out log-likelihood": model.log_likelihood(future).mean(),
        "intervals below zero": (bands[name]["lower"] < 0).mean(),
    }
    for name, model in models.items()
).set_axis(list(models))
scores.round(2)

# %% tags=["hide-input"]
fig, axes = plt.subplots(2, figsize=(4.6, 5), sharex=True, sharey=True)
order = future["price"].sort_values()
for ax, (name, band) in zip(axes, bands.items(), strict=True):
    band = band.loc[order.index]
    ax.plot(past["price"], past["sales"], ".", color=style.GREY, markersize=3)
    ax.fill_between(order, band["lower"], band["upper"], alpha=0.18, linewidth=0)
    ax.plot(order, band["mean"], color=style.BLUE, label="network, with its 90% interval")
    ax.plot(
        order,
        400 * order**-3 * np.exp(0.32),
        "--",
        color=style.VERMILION,
        label="true mean",
    )
    ax.axhline(0, color=style.INK, linewidth=0.8)
    ax.set(title=name.capitalize(), ylabel="Sales (units a week)")
axes[1].set_xlabel("Price (dollars)")
fig.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
page.figure(
    fig,
    "families",
    data="simulation",
    caption="Given a skewed distribution, the network's intervals stay positive. Forced to be "
    "normal, it allows for negative sales, and falls further short of the mean at low prices.",
    alt="Two panels of sales falling with price. In the upper, the band lies above zero and reaches "
    "far above the mean. In the lower, it is symmetric and reaches well below zero.",
)

# %% [markdown]
# The normal network's interval reaches below zero for
# {eval}`f"{scores['intervals below zero'].iloc[1]:.0%}"` of new rows, and its mean log-likelihood
# per observation is lower by {eval}`f"{np.ptp(scores['held-out log-likelihood']):.2f}"` nats. No
# number of hidden units would mend that: they can move a distribution and stretch it, but cannot
# change its shape.
#
# ## The effect of an intervention
#
# We return to the manager's question. To test `do`, we want a world where seeing and doing differ plainly and the answer is known. So we
# strengthen SM's paths, plant an effect of 0.3 from AS to FP, and let the network see the true
# nodes, free of measurement error.

# %%
world = rc.data.simulate_survey(1000, sm_as=0.7, sm_fp=0.55, as_fp=0.3, seed=page.seed)
causal = rc.fit_network(world.graph, world.latent, seed=page.seed)

levels = np.linspace(-1.5, 1.5, 7)
seen = causal.predict(pd.DataFrame({"AS": levels}), "FP")["mean"]
firms = world.latent[["SM", "BD"]].head(100)
done = [causal.predict(firms, "FP", do={"AS": level})["mean"].mean() for level in levels]
seen_slope, done_slope = (np.polyfit(levels, fp, 1)[0] for fp in (seen, done))

# %% tags=["hide-input"]
fig, ax = plt.subplots(figsize=(4.6, 4.2))
ax.plot(world.latent["AS"], world.latent["FP"], ".", color=style.PALE, markersize=4)
ax.plot(levels, seen, "o-", color=style.VERMILION, label="seeing: firms that have this AS")
ax.plot(levels, done, "o-", color=style.BLUE, label="doing: give every firm this AS")
ax.axline(
    (0, np.mean(done)),
    slope=0.3,
    color=style.INK,
    linestyle="--",
    linewidth=1,
    label="the planted slope",
)
ax.set(
    xlim=(-2.2, 2.2),
    ylim=(-2.2, 2.2),
    xlabel="AS (standard deviations)",
    ylabel="FP (standard deviations)",
)
fig.legend(loc="outside upper center")
page.figure(
    fig,
    "do-assortment",
    data="simulated survey",
    caption="One network answers both questions. Seeing follows the cloud of firms; doing recovers the planted effect.",
    alt="A cloud of points with a steep line for seeing, and a shallower line for doing that lies along the dashed planted slope.",
)

# %% [markdown]
# Told only a firm's AS, the network infers that good management probably goes with a good
# assortment, and the slope is {eval}`f"{seen_slope:.2f}"`. Under `do`, each firm keeps its own management,
# and the slope is {eval}`f"{done_slope:.2f}"`.
#
# ### An interval for the effect
#
# `do` gives every firm the same value. Managers more often ask about a *shift*: what if each firm
# rose by $\delta$ from where it stands? With $z_i$ for firm $i$'s other causes, the mean effect is
#
# $$\begin{aligned} \frac1n \sum_i \big( & E[y \mid \mathrm{do}(x_i + \delta), z_i] \\
#   & - E[y \mid \mathrm{do}(x_i), z_i] \big) . \end{aligned}$$
#
# `effect` finds it by passing each row through the graph twice, with the same noise, so that
# whatever lies between cause and outcome responds. For a node with items, $\delta$ is in points on
# each item. Here we raise AS by one, and then SM, which acts both directly and through AS.

# %%
planted = {"AS": 0.3, "SM": 0.55 + 0.7 * 0.3}
effects = pd.DataFrame(
    {x: causal.effect(world.latent, "FP", shift={x: 1}) for x in planted}
).T
one_firm = causal.predict(firms.head(1), "FP", do={"AS": 0}).iloc[0]
effects.assign(planted=planted).round(2)

# %% [markdown]
# The 90% interval for the effect of AS is
# {eval}`f"{effects.loc['AS', 'upper'] - effects.loc['AS', 'lower']:.2f}"` wide, while that of
# `predict` for one firm is {eval}`f"{one_firm['upper'] - one_firm['lower']:.2f}"` wide. They answer
# different questions. A firm's own luck is the same with and without the shift, and cancels. What
# remains is our doubt about the weights, which more rows would reduce.
#
# The mean-field posterior understates that doubt when parents move together, as SM and AS do
# (exercise 2). So `effect` draws the last layer's weights jointly, from a normal distribution whose
# precision is the curvature of the loss. This is *Laplace's approximation*, and for a straight line
# it gives nearly a regression's standard error. The [benchmarks](../book/benchmarks.md#networks)
# count how often the interval holds a planted effect.
#
# > **The graph does the causal work.** The network was right because we gave it the right graph,
# > with the confounder measured exactly. Nothing in training checks either, and the intervals do
# > not allow for a mistake in them. Exercise 3 shows what noisy items cost.
#
# ## Findings
#
# - A Bayesian network is a product of one distribution for each node. To intervene is to replace
#   one of them.
# - The loss of a Bayesian neural network is $\mathrm{NLL} + \mathrm{KL}/n$. Each untrained weight adds
#   {eval}`f"{per_weight:.1f}"` nats to the KL, whatever its input means.
# - The reparameterisation trick turns a draw of the weights into an unbiased gradient.
# - Flipout lowers the noise of the gradient: by a factor of {eval}`f"{reduction[256]:.0f}"` at batch 256 here,
#   but only {eval}`f"{reduction[4]:.1f}"` at the paper's batch of 4.
# - Vadam finds the posterior's mean. It overstates the spread unless a batch is one row, and its
#   loss omits the KL.
# - A network can follow a bend, but the shape of its noise must be chosen. A normal distribution
#   predicts negative sales.
# - Given the true graph, a network recovers a planted effect. The interval for that effect is far
#   narrower than the interval for one firm.
#
# ## Exercises
#
# **Exercise 1.** Suppose that an input is zero in every row. What are the best $\mu$ and $\sigma$
# for its weight, and what does the weight then add to the loss? What did it add at the start?

# %% [markdown] tags=["solution"]
# The NLL does not depend on the weight, so only the KL matters. It is least, and zero, when the
# weight equals its prior. A useless weight therefore costs nothing once trained, but as much as
# any other at the start. Dropping such weights should lower the early loss and leave the final
# loss nearly alone. Compare that with what Rogers reports.

# %% tags=["solution"]
print(f"at the start: {kl(0.1, 0.05):.2f} nats; at the prior: {kl(0.0, 1.0):.2f} nats")

# %% [markdown]
# **Exercise 2.** Independent Gaussians cannot express that two weights trade off against each
# other. Raise the correlation between the inputs of `LinearGaussian`, and compare the mean-field
# `sd` with `marginal_sd`, the weight's standard deviation in the true posterior. Which way does
# the error run, and why does it matter more for causes than for forecasts?

# %% [markdown] tags=["solution"]
# Mean-field is overconfident. Its `sd` is the doubt about one weight if the others were known.
# When inputs move together, the data fix the sum of their weights and not each part. A forecast
# for ordinary rows needs only the sum. An intervention moves one input alone, and needs the part.

# %% tags=["solution"]
exacts = {
    c: LinearGaussian.simulate(correlation=c, seed=page.seed).exact().loc["w1"]
    for c in (0, 0.5, 0.9, 0.99)
}
spreads = pd.DataFrame(exacts).T[["sd", "marginal_sd"]].rename_axis("correlation")
spreads.round(3)

# %% [markdown]
# **Exercise 3.** A real analyst sees items, not nodes. Simulate a world in which AS has *no*
# effect on FP, fit the network to the items, and ask what one more point on each AS item would do. Explain
# the answer.

# %% [markdown] tags=["solution"]
# The network finds an effect that is not there. Nine noisy items do not pin SM down, so holding
# them fixed does not hold SM fixed. The AS total carries news of the part that they miss. More
# rows would not help. The SEM models the measurement error, and so its path is near zero. Here is
# something that the SEM can do and the network cannot.

# %% tags=["solution"]
null = rc.data.simulate_survey(4000, sm_as=0.75, sm_fp=0.8, as_fp=0, seed=page.seed)
on_items = rc.fit_network(null.graph, null.data, null.blocks, seed=page.seed)
spurious = on_items.effect(null.data, "FP", shift={"AS": 1})
path = rc.fit_sem(null.model, null.data).graph.edges["AS", "FP"]["std_all"]
print("network: {:+.1f} points of FP ({:+.1f} to {:+.1f})".format(*spurious))
print(f"the SEM's standardised path: {path:+.2f}")

# %% [markdown]
# **Exercise 4 (open-ended).** Rogers trains with batches of 4. Would you? Design an experiment
# that would choose a batch size for Flipout, and say what you would hold fixed. Would your answer
# change later in training, when the weights' $\sigma$ has grown?

# %% [markdown] tags=["solution"]
# A good answer compares the likelihood of unseen rows at equal computing time, over several
# seeds, and tunes the learning rate for each batch size. Equal epochs would favour small batches,
# which take more steps. It notes that Flipout's advantage needs large batches while Vadam needs
# small ones, so no one size is fair to both. A larger $\sigma$ makes every gradient noisier, as
# the run below shows, so the case for a large batch grows.

# %% tags=["solution"]
wider = gradient_variance(inputs, total, sd=0.3, draws=50, seed=page.seed)
pd.concat({"sd 0.05": variance, "sd 0.3": wider}, axis=1).astype(float).round(2)

# %% [markdown]
# ## Reading
#
# Rogers (2020), from equation 5 to the second paragraph of "Neural network". For the originals:
#
# - Pearl, J. (2000). *Causality: Models, Reasoning and Inference*, chapter 1.
# - Wen, Y., Vicol, P., Ba, J., Tran, D. and Grosse, R. (2018). Flipout: efficient
#   pseudo-independent weight perturbations on mini-batches. arXiv:1803.04386.
# - Khan, M., Nielsen, D., Tangkaratt, V., Lin, W., Gal, Y. and Srivastava, A. (2018). Fast and
#   scalable Bayesian deep learning by weight-perturbation in Adam. *International Conference on
#   Machine Learning*, 2611-2620.
# - Kingma, D. P. and Welling, M. (2014). Auto-encoding variational Bayes. arXiv:1312.6114.
# - Kingma, D. P. and Ba, J. (2014). Adam: a method for stochastic optimization. arXiv:1412.6980.
