"""How often LiNGAM's order is wrong, beside the lingam package, and what it decides.

A full run takes about five minutes. ``--quick`` runs a tenth of the data sets.
"""

import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
from harness import PEERS, publish, run_worker
from scipy.special import expit

import retailcausal as rc
from retailcausal.data import SHOCKS, random_dag, simulate_linear
from retailcausal.graphs import DEPENDENT_SHOCKS

QUICK = "--quick" in sys.argv


def standardised(sampler):
    sample = sampler(np.random.default_rng(0), 1_000_000)
    mean, spread = sample.mean(), sample.std()
    return lambda rng, n: (sampler(rng, n) - mean) / spread


COMMON = {
    "exponential": SHOCKS["skewed"],
    "chi-square(8)": SHOCKS["mildly skewed"],
    "t(5)": SHOCKS["heavy-tailed"],
    "Laplace": SHOCKS["laplace"],
    "uniform": SHOCKS["bounded"],
    "triangular": lambda rng, n: rng.triangular(-1, 0, 1, n),
    "two-peaked": SHOCKS["bimodal"],
    "promotion": SHOCKS["promotion"],
    "Gumbel": lambda rng, n: rng.gumbel(size=n),
    "Weibull(1.5)": lambda rng, n: rng.weibull(1.5, n),
    "t(4)": lambda rng, n: rng.standard_t(4, n),
    "10% outliers": lambda rng, n: rng.normal(0, np.where(rng.random(n) < 0.1, 3, 1)),
    "beta(2, 5)": lambda rng, n: rng.beta(2, 5, n),
    "Pareto(6)": lambda rng, n: rng.pareto(6, n),
    "Poisson(3)": lambda rng, n: rng.poisson(3, n),
    "displays": lambda rng, n: (
        rng.normal(size=n) + (rng.random(n) < 0.2) * rng.gamma(3, size=n)
    ),
}
FURTHER = {
    "lognormal": lambda rng, n: rng.lognormal(0, 0.5, n),
    "gamma(6)": lambda rng, n: rng.gamma(6, size=n),
    "Rayleigh": lambda rng, n: rng.rayleigh(size=n),
    "t(3)": lambda rng, n: rng.standard_t(3, n),
    "beta(2, 2)": lambda rng, n: rng.beta(2, 2, n),
    "three-peaked": lambda rng, n: rng.integers(-1, 2, n) + rng.normal(0, 0.2, n),
    "binomial(4, 0.3)": lambda rng, n: rng.binomial(4, 0.3, n),
    "rare deals": lambda rng, n: (rng.random(n) < 0.15) * rng.exponential(size=n),
}
NEAR_GAUSSIAN = {
    "t(7)": lambda rng, n: rng.standard_t(7, n),
    "logistic": lambda rng, n: rng.logistic(size=n),
    "beta(4, 4)": lambda rng, n: rng.beta(4, 4, n),
}
GROUPS = {"common": COMMON, "further": FURTHER, "near Gaussian": NEAR_GAUSSIAN}
FAMILIES = {
    name: standardised(sampler)
    for group in GROUPS.values()
    for name, sampler in group.items()
}
# These repeat values, and the rule leaves an arrow undecided if either end has ties.
TIED = ["Poisson(3)", "binomial(4, 0.3)", "rare deals"]
CONTINUOUS = [name for name in FAMILIES if name not in TIED]
# Effects of a cause x, with Gaussian noise e, that lie outside the model.
EFFECTS = {
    "0/1, logistic": lambda x, e, rng: rng.random(len(x)) < expit(x),
    "Poisson, mean exp(x/2)": lambda x, e, rng: rng.poisson(np.exp(x / 2)),
    "negative binomial, mean 50 exp(x/3)": lambda x, e, rng: rng.poisson(
        50 * np.exp(x / 3) * rng.gamma(8, 1 / 8, len(x))
    ),
    "rating, 1 to 7": lambda x, e, rng: np.round(5.5 + x + e).clip(1, 7),
    "rating, 0 to 100": lambda x, e, rng: np.round(70 + 15 * (x + e)).clip(0, 100),
    "max(x + e, -1)": lambda x, e, rng: np.maximum(x + e, -1),
    "exp(x/2) + e/2": lambda x, e, rng: np.exp(x / 2) + e / 2,
    "exp(x/2) + e": lambda x, e, rng: np.exp(x / 2) + e,
    "x + 0.2 x³ + e": lambda x, e, rng: x + 0.2 * x**3 + e,
    "sin(x) + 0.4 e": lambda x, e, rng: np.sin(x) + 0.4 * e,
    "exp((x + e)/4)": lambda x, e, rng: np.exp((x + e) / 4),
    "x + exp(x/4) e": lambda x, e, rng: x + np.exp(x / 4) * e,
}
# Variables, rows, range of weights, density, range of shock sizes, data sets a family.
DESIGNS = {
    "3 variables, 250 rows": (3, 250, (0.3, 1.2), 1.0, (1, 1), 200),
    "weights 0.2-0.9": (3, 250, (0.2, 0.9), 1.0, (1, 1), 50),
    "112 rows": (3, 112, (0.3, 1.2), 1.0, (1, 1), 50),
    "sparse, unequal shocks": (3, 250, (0.3, 1.2), 0.7, (0.5, 1.5), 50),
    "10 variables": (10, 250, (0.3, 1.2), 0.4, (1, 1), 10),
}


def runs(full):
    return full // 10 if QUICK else full


def simulate(design, family):
    d, rows, weights, density, sizes, count = DESIGNS[design]
    rng = np.random.default_rng([list(DESIGNS).index(design), list(FAMILIES).index(family)])
    for _ in range(runs(count)):
        graph, scales = random_dag(d, density, weights, rng), rng.uniform(*sizes, d)
        yield simulate_linear(graph, rows, FAMILIES[family], scales=scales, seed=rng)


def peer_orders(method, truths):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "data.npy"
        np.save(path, [truth.data.to_numpy() for truth in truths])
        return run_worker(PEERS, "peers/lingam_fits.py", "orders", method, path)


def tally(design):
    """For each family, counts of data sets, order errors and arrows; and the peer's version."""
    cases = [(family, truth) for family in FAMILIES for truth in simulate(design, family)]
    counts = {family: Counter() for family in FAMILIES}
    for family, truth in cases:
        fit, b = rc.lingam(truth.data), truth.instantaneous
        arrows = [arrow[:2] for arrow in fit.arrows if arrow.decided]
        counts[family].update(
            sets=1,
            ours=int(not truth.agrees(fit.order)),
            arrows=np.count_nonzero(b),
            decided=len(arrows),
            right=sum(b.at[effect, cause] != 0 for cause, effect in arrows),
            reversed=sum(b.at[cause, effect] != 0 for cause, effect in arrows),
        )
    for method in ("direct", "ica"):
        answer = peer_orders(method, [truth for _, truth in cases])
        for (family, truth), order in zip(cases, answer["orders"], strict=True):
            counts[family][method] += not truth.agrees(truth.data.columns[order])
    return counts, answer["version"]


def summary(counts, families):
    total = sum((counts[family] for family in families), Counter())
    best = min(total["direct"], total["ica"])
    return {
        "Ours": f"{total['ours'] / total['sets']:.1%}",
        "DirectLiNGAM": f"{total['direct'] / total['sets']:.1%}",
        "ICALiNGAM": f"{total['ica'] / total['sets']:.1%}",
        "Ratio": f"{total['ours'] / best:.2f}" if best >= 10 else "–",
        "Decided": f"{total['right'] / total['arrows']:.0%}",
        "Reversed": f"{total['reversed'] / max(total['decided'], 1):.2%}",
    }


def gaussian_row(d, rows, density):
    rng, count, row = np.random.default_rng([d, rows]), runs(200), {}
    graphs = (random_dag(d, density, seed=rng) for _ in range(count))
    sets = [simulate_linear(graph, rows, "gaussian", seed=rng).data for graph in graphs]
    for method in ("likelihood", "direct", "ica"):
        found = [any(a.decided for a in rc.lingam(data, method).arrows) for data in sets]
        row[method] = f"{np.mean(found):.1%}"
    return {"Variables": d, "Rows": f"{rows:,}", "Pairs joined": f"{density:.0%}", **row}


def hidden_cause(family, rows):
    """The shares of data sets with a decided arrow, and with dependent shocks found."""
    rng, found = np.random.default_rng([rows, list(FAMILIES).index(family)]), []
    for _ in range(runs(100)):
        a, b = rng.uniform(0.3, 1.2, 2) * rng.choice([-1, 1], 2)
        truth = simulate_linear(
            {("h", "x"): a, ("h", "y"): b}, rows, FAMILIES[family], seed=rng
        )
        edges = rc.lingam(truth.data[["x", "y"]]).edges
        found.append([edges["decided"].any(), DEPENDENT_SHOCKS in set(edges["reason"])])
    return np.mean(found, axis=0)


def hidden_table():
    shares = {
        f: np.array([hidden_cause(f, n) for n in (250, 1000)]).T.ravel() for f in FAMILIES
    }
    shares["**all**"] = np.mean(list(shares.values()), axis=0)
    titles = [
        f"{what}, {n} rows" for what in ("Decided", "Dependent") for n in ("250", "1,000")
    ]
    return [
        {"Shocks": name, **{t: f"{s:.0%}" for t, s in zip(titles, row, strict=True)}}
        for name, row in shares.items()
    ]


def outside_row(name):
    """The shares of data sets in which the reverse arrow is decided, by kind of cause."""
    rng, row = np.random.default_rng(list(EFFECTS).index(name)), {"Effect": name}
    for cause in ("gaussian", "mildly skewed", "bounded", "laplace"):
        wrong = []
        for _ in range(runs(200)):
            x = SHOCKS[cause](rng, 300)
            fit = rc.lingam(np.c_[x, EFFECTS[name](x, rng.normal(size=300), rng)])
            wrong.append(("x1", "x0", True) in [arrow[:3] for arrow in fit.arrows])
        row[cause.capitalize()] = f"{np.mean(wrong):.1%}"
    return row


def main():
    pooled, by_family = [], []
    for design in DESIGNS:
        counts, version = tally(design)
        for group, families in GROUPS.items():
            pooled.append({"Design": design, "Shocks": group, **summary(counts, families)})
        for group, families in {"continuous": CONTINUOUS, "**all**": FAMILIES}.items():
            pooled.append({"Design": design, "Shocks": group, **summary(counts, families)})
        if not by_family:
            by_family = [
                {"Shocks": f, "Group": group, **summary(counts, [f])}
                for group, families in GROUPS.items()
                for f in families
            ]
    gaussian = [(2, 250, 1), (3, 112, 1), (3, 250, 1), (3, 1000, 0.7), (10, 250, 0.4)]
    publish(
        "lingam_accuracy",
        "The share of data sets in which the order puts some effect before its cause, for the "
        f"default method and for the lingam package {version}. *Ratio* is our errors over those "
        "of the better peer, where that made at least ten. *Decided* is the share of true arrows "
        "that we decide, and *Reversed* the share of decided arrows that point the wrong way.",
        "The first design joins every pair, with weights of size 0.3-1.2 and shocks of equal "
        f"variance, in {runs(200)} data sets a family. The others change what they name, in "
        f"{runs(50)} data sets a family. The sparse design joins 70% of pairs and draws shock "
        f"sizes from 0.5-1.5. With 10 variables, 40% of pairs are joined, in {runs(10)} data sets "
        "a family. The densities and the decision rule were chosen on other draws from these "
        "families. The near-Gaussian ones are hard for every method. *Continuous* is all but "
        "the three families with ties, whose arrows the rule leaves undecided.",
        pooled,
        "The first design, family by family:",
        by_family,
        "With Gaussian shocks no direction can be told from the shocks' shape. The share of "
        f"{runs(200)} data sets in which a method nevertheless decides any arrow:",
        [gaussian_row(*design) for design in gaussian],
        "Two variables share a hidden cause, with weights of size 0.3-1.2, and have no arrow. "
        f"The share of {runs(100)} data sets in which the default method decides one, and in "
        "which it reports dependent shocks:",
        hidden_table(),
        "The effect lies outside the model; e is standard normal. The share of "
        f"{runs(200)} data sets of 300 rows in which the default method decides the reverse "
        "arrow, by the shape of the cause x. Such forms were in view when the rule was chosen:",
        [outside_row(name) for name in EFFECTS],
        save=not QUICK,
    )


if __name__ == "__main__":
    main()
