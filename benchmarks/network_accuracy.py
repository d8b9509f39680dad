"""Accuracy and calibration of ``fit_network``'s defaults, and of the two kinds of inference."""

import sys

import numpy as np
import pandas as pd
from harness import publish
from outcomes import KINDS, WORLDS
from scipy import stats

import retailcausal as rc
from retailcausal.studies.rogers.linear import LinearGaussian

QUICK = "--quick" in sys.argv
SAMPLES, TRAIN, TEST = 2 if QUICK else 10, 350, 1_000
EFFECTS = 2 if QUICK else 100
# Name: the number of inputs, and the mean and standard deviation of y given them.
TRUTHS = {
    "Linear, 2 inputs": (2, lambda x: (x[0] - 0.5 * x[1], 1)),
    "Linear, 40 inputs": (40, lambda x: (np.linspace(0, 0.3, 40) @ x, 1)),
    "Linear, little noise": (3, lambda x: (x.sum(axis=0), 0.002)),
    "Saturating": (2, lambda x: (2 * np.tanh(2 * x[0]) + x[1], 0.4)),
    "Wave": (2, lambda x: (np.cos(2 * x[0]) + 0.3 * x[1], 0.3)),
    "Product, 10 inputs": (10, lambda x: (x[0] * x[1] + 0.2 * x.sum(axis=0), 0.6)),
    "Unequal spread": (2, lambda x: (x[0], 0.3 + np.abs(x[1]))),
}


def held_out(width, truth, inference, seed):
    """The network's and the truth's gain on least squares, and the network's coverage."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(width, TRAIN + TEST))
    mean, sd = truth(x)
    y = rng.normal(mean, sd)
    design = np.column_stack([np.ones(len(y)), x.T])
    slopes, squares, *_ = np.linalg.lstsq(design[:TRAIN], y[:TRAIN])
    linear = stats.norm.logpdf(y, design @ slopes, np.sqrt(squares / (TRAIN - width - 1)))
    # Arbitrary units, which the defaults must not mind.
    data = pd.DataFrame(x.T * 10 ** rng.uniform(-3, 3, width) + 100).add_prefix("x")
    blocks, data["y"] = {"x": list(data)}, y
    network = rc.fit_network([("x", "y")], data[:TRAIN], blocks, inference, seed=seed)
    test, predicted = data[TRAIN:], network.predict(data[TRAIN:], "y")
    return (
        np.mean(network.log_likelihood(test) - linear[TRAIN:]),
        np.mean((stats.norm.logpdf(y, mean, sd) - linear)[TRAIN:]),
        test["y"].between(predicted["lower"], predicted["upper"]).mean(),
    )


def prediction_row(name, inference, samples):
    runs = [held_out(*TRUTHS[name], inference, seed) for seed in range(100, 100 + samples)]
    gain, best, coverage = np.transpose(runs)
    return {
        "Truth": name,
        "Inference": inference,
        "Over least squares (worst)": f"{gain.mean():+.3f} ({gain.min():+.3f})",
        "The true model's": f"{best.mean():+.3f}",
        "Coverage (range)": f"{coverage.mean():.0%} ({coverage.min():.0%}-{coverage.max():.0%})",
    }


def outcome_scores(kind, seed):
    """One sample's family, error of the mean, likelihood ratio, coverage and strays."""
    rng = np.random.default_rng(seed)
    x = pd.DataFrame({"price": rng.uniform(1, 3, TRAIN + TEST)})
    x["z"] = rng.normal(size=len(x))
    items = kind.draw(x["price"].to_numpy(), x["z"].to_numpy(), rng).reshape(len(x), -1)
    y, data = items.sum(axis=1), x.join(pd.DataFrame(items).add_prefix("y"))
    blocks = {"y": list(data.filter(like="y"))}
    network = rc.fit_network([("price", "y"), ("z", "y")], data[:TRAIN], blocks, seed=seed)
    predicted = network.predict(data[TRAIN:], "y")
    many = kind.draw(*np.tile(x[TRAIN:].to_numpy().T, 300), rng)
    truth = many.reshape(300 * TEST, -1).sum(axis=1).mean()
    glm = kind.glm(y, kind.design(x["price"], x["z"]), TRAIN)
    lower, upper = predicted["lower"], predicted["upper"]
    return {
        "family": network.families["y"],
        "error": predicted["mean"].mean() / truth - 1,
        "sample": y[:TRAIN].mean() / truth - 1,
        "ratio": np.mean(network.log_likelihood(data[TRAIN:]) - glm[TRAIN:]),
        "covered": np.mean((lower <= y[TRAIN:]) & (y[TRAIN:] <= upper)),
        "strays": np.sum((lower < kind.ends[0]) | (upper > kind.ends[1])),
    }


def outcome_row(name, seeds):
    runs = pd.DataFrame([outcome_scores(KINDS[name], seed) for seed in seeds])
    error, ratio = runs["error"], runs["ratio"]
    rms = np.sqrt((runs[["error", "sample"]] ** 2).mean())
    return {
        "Outcome": name,
        "Chosen": ", ".join(f"{f} {n}" for f, n in runs["family"].value_counts().items()),
        "Bias of the mean": f"{error.mean():+.1%}",
        "Its rms error (the sample mean's)": f"{rms['error']:.1%} ({rms['sample']:.1%})",
        "GLM": "true" if KINDS[name].true else "wrong",
        "Over the GLM (worst)": f"{ratio.mean():+.3f} ({ratio.min():+.3f})",
        "Coverage": f"{runs['covered'].mean():.0%}",
        "Intervals out of range": runs["strays"].sum(),
    }


def effect_row(name, seeds):
    """How often the 90% interval of ``effect`` holds the effect planted in a world."""
    runs = []
    for seed in seeds:
        graph, data, blocks, shift, truth = WORLDS[name](np.random.default_rng(seed), TRAIN)
        network = rc.fit_network(graph, data, blocks, seed=seed)
        runs.append(network.effect(data, "y", shift) - truth)
        runs[-1]["truth"] = truth
    runs = pd.DataFrame(runs)
    return {
        "World": name,
        "Effect": f"{runs['truth'].mean():.2f}",
        "Bias": f"{runs['estimate'].mean():+.3f}",
        "Sd of the estimate": f"{runs['estimate'].std():.3f}",
        "Its stated error": f"{(runs['upper'] - runs['estimate']).mean() / 1.645:.3f}",
        "Coverage": f"{((runs['lower'] < 0) & (runs['upper'] > 0)).mean():.0%}",
    }


def juice_scores(rows):
    """The network and a log-log regression on the last 30 weeks, fitted to the others."""
    inputs, late = ["Pr", "deal", "feature"], rows["week"] > rows["week"].max() - 30
    network = rc.fit_network([(name, "Q") for name in inputs], rows[~late])
    design = rows[inputs].assign(Pr=np.log(rows["Pr"]), one=1).astype(float)
    slopes, squares, *_ = np.linalg.lstsq(design[~late], np.log(rows["Q"][~late]))
    line = stats.lognorm(np.sqrt(squares / (~late).sum()), 0, np.exp(design[late] @ slopes))
    sales, predicted = rows["Q"][late], network.predict(rows[late], "Q")
    return {
        "ratio": np.mean(network.log_likelihood(rows[late]) - line.logpdf(sales)),
        "error": np.sqrt(
            np.mean((sales - predicted["mean"]) ** 2) / np.mean((sales - line.mean()) ** 2)
        ),
        "covered": sales.between(predicted["lower"], predicted["upper"]).mean(),
        "lowest": predicted["lower"].min(),
    }


def juice_sentence():
    juice = rc.data.load_juice()
    juice = juice[juice["store"].isin(juice["store"].unique()[:: 20 if QUICK else 8])]
    runs = pd.DataFrame([juice_scores(rows) for _, rows in juice.groupby("product")])
    wins, closer = (runs["ratio"] > 0).sum(), (runs["error"] < 1).sum()
    better = runs["ratio"].mean() > 2 * runs["ratio"].sem()
    return (
        f"On real juice ({juice['store'].nunique()} stores pooled; sales given price, deal and "
        "advertising; the last 30 weeks held out), the network's log-likelihood beats a "
        f"log-log regression's for {wins} of {len(runs)} products. The difference averages "
        f"{runs['ratio'].mean():+.3f} nats ({runs['ratio'].min():+.3f} to "
        f"{runs['ratio'].max():+.3f}). Its mean forecast has the smaller squared error for "
        f"{closer}, and the median ratio of root mean square errors is "
        f"{runs['error'].median():.2f}. Its 90% intervals cover {runs['covered'].mean():.0%}, "
        f"and their lowest end is {runs['lowest'].min():.1f} packs. On the whole it "
        f"predicts {'better' if better else 'no better'} than the regression."
    )


def intervention(seed):
    """The effect of x on y, which is -1, by ``do`` and by a regression that omits z."""
    z, a, b = np.random.default_rng(seed).normal(size=(3, TRAIN))
    data = pd.DataFrame({"z": z, "x": z + a, "y": 3 * z - (z + a) + b})
    network = rc.fit_network([("z", "x"), ("z", "y"), ("x", "y")], data, seed=seed)
    low, high = (network.predict(data, "y", {"x": v})["mean"].mean() for v in (-1, 1))
    return (high - low) / 2, np.polyfit(data["x"], data["y"], 1)[0]


def posterior_row(inference, batch_size):
    problem = LinearGaussian.simulate(rows=320)
    exact, fit = problem.exact(), problem.fit(inference, batch_size=batch_size)
    error, ratio = (fit["mean"] - exact["mean"]) / exact["sd"], fit["sd"] / exact["sd"]
    return {
        "Inference": inference,
        "Batch": batch_size,
        "Largest error of a mean, in posterior sds": f"{error.abs().max():.2f}",
        "Sd over the exact one": f"{ratio.min():.2f}-{ratio.max():.2f}",
    }


def main():
    few = max(2, SAMPLES // 2)
    rows = [prediction_row(name, "flipout", SAMPLES) for name in TRUTHS]
    for inference in ("vadam", "both"):
        rows += [
            prediction_row(name, inference, few) for name in ("Linear, 40 inputs", "Wave")
        ]
    effects, naive = np.transpose([intervention(seed) for seed in range(SAMPLES)])
    publish(
        "network_accuracy",
        f"`fit_network` with its defaults, on {TRAIN} training rows in arbitrary units and "
        f"{TEST:,} held-out rows. For Gaussian outcomes, its mean log-likelihood per "
        "observation is given over that of least squares, in nats. Coverage is that of "
        "the 90% interval. Each line sums up "
        f"{SAMPLES} simulated samples for Flipout and {few} for the others.",
        rows,
        f"Other outcomes, given a price from 1 to 3 and a normal input, over {few} samples. "
        "The mean is that of the held-out rows' predictions, against the truth; for a rare "
        "purchase its error is that of the sample's own mean. The GLM is "
        "fitted to the same rows, and is either the true model or the usual one for such data. "
        "The network's mean log-likelihood per observation is given over the GLM's, in nats.",
        [outcome_row(name, range(100, 100 + few)) for name in KINDS],
        juice_sentence(),
        f"The 90% interval of `effect`, over {EFFECTS} samples of {TRAIN} rows. "
        f"A coverage has a standard error of {30 / EFFECTS**0.5:.0f} points.",
        [effect_row(name, range(100, 100 + EFFECTS)) for name in WORLDS],
        f"With a confounded effect of -1, `do=` gave {effects.mean():.2f} (sd "
        f"{effects.std(ddof=1):.2f} over {SAMPLES} samples). A regression that omits the "
        f"confounder gave {naive.mean():+.2f}.",
        "On a linear-Gaussian model with three weights and 320 rows, against the exact "
        "mean-field posterior:",
        [posterior_row(kind, size) for kind in ("flipout", "vadam") for size in (1, 4, 32)],
        save=not QUICK,
    )


if __name__ == "__main__":
    main()
