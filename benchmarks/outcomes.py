"""Simulated outcomes and planted effects for ``network_accuracy.py``, with rival GLMs."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
import statsmodels.api as sm
from scipy import stats
from scipy.special import expit
from statsmodels.miscmodels.ordinal_model import OrderedModel

# Each GLM is fitted to the first n rows, and gives every row's log-likelihood.


def normal(y, x, n):
    fit = sm.OLS(y[:n], x[:n]).fit()
    return stats.norm.logpdf(y, fit.predict(x), np.sqrt(fit.scale))


def lognormal(y, x, n):
    return normal(np.log(y), x, n) - np.log(y)


def gamma(y, x, n):
    fit = sm.GLM(y[:n], x[:n], sm.families.Gamma(sm.families.links.Log())).fit()
    return stats.gamma.logpdf(y, 1 / fit.scale, scale=fit.predict(x) * fit.scale)


def poisson(y, x, n):
    return stats.poisson.logpmf(y, sm.Poisson(y[:n], x[:n]).fit(disp=0).predict(x))


def negative_binomial(y, x, n):
    fit = sm.NegativeBinomial(y[:n], x[:n]).fit(disp=0, maxiter=200)
    alpha = fit.params[-1]
    return stats.nbinom.logpmf(y, 1 / alpha, 1 / (1 + alpha * fit.predict(x)))


def logistic(y, x, n):
    return stats.bernoulli.logpmf(y, sm.Logit(y[:n], x[:n]).fit(disp=0).predict(x))


def hurdle(y, x, n):
    sold, score = y > 0, logistic(1 * (y > 0), x, n)
    score[sold] += lognormal(y[sold], x[sold], sold[:n].sum())
    return score


def ordered(link):
    def glm(y, x, n):
        fit = OrderedModel(y[:n], x[:n, 1:], distr=link).fit(method="bfgs", disp=0)
        level = np.searchsorted(np.unique(y[:n]), y).clip(max=len(np.unique(y[:n])) - 1)
        return np.log(fit.predict(x[:, 1:])[np.arange(len(y)), level])

    return glm


def levels(price, z):
    return np.column_stack([np.ones(len(z)), price, z])


def logs(price, z):
    return levels(np.log(price), z)


class Kind(NamedTuple):
    """How to draw an outcome from a price, a normal input and a generator, and its rival."""

    draw: Callable
    glm: Callable
    design: Callable = levels
    ends: tuple = (0, np.inf)
    true: bool = True


def overdispersed(mean, shape, r):
    return r.poisson(r.gamma(shape, mean / shape))


def answers(latent, items, noise, low, high, r):
    return r.normal(latent[:, None], noise, (len(latent), items)).round().clip(low, high)


KINDS = {
    "Lognormal, power law": Kind(
        lambda p, z, r: 400 * p**-3 * r.lognormal(0.2 * z, 0.8), lognormal, logs
    ),
    "Lognormal, exponential in price": Kind(
        lambda p, z, r: r.lognormal(5 - p + 0.3 * z, 0.5), lognormal
    ),
    "Gamma": Kind(lambda p, z, r: r.gamma(2, 50 * p**-2 * np.exp(0.3 * z)), gamma, logs),
    "Sales with zeros": Kind(
        lambda p, z, r: r.binomial(1, expit(3 - p)) * r.lognormal(4 - p + 0.3 * z, 0.6),
        hurdle,
    ),
    "Poisson, mean 1": Kind(
        lambda p, z, r: r.poisson(np.exp(1.5 - 0.8 * p + 0.4 * z)), poisson
    ),
    "Poisson, mean 2,000": Kind(
        lambda p, z, r: r.poisson(6000 * p**-2 * np.exp(0.2 * z)), poisson, logs
    ),
    "Over-dispersed count": Kind(
        lambda p, z, r: overdispersed(60 * p**-2.5 * np.exp(0.3 * z), 2, r),
        negative_binomial,
        logs,
    ),
    "Purchase": Kind(
        lambda p, z, r: r.binomial(1, expit(2 - p + z)), logistic, ends=(0, 1)
    ),
    "Rare purchase (6%)": Kind(
        lambda p, z, r: r.binomial(1, expit(-1.2 - p + 0.8 * z)), logistic, ends=(0, 1)
    ),
    "Rating 1-5": Kind(
        lambda p, z, r: 1 + np.digitize(r.logistic(2 - p + 1.2 * z), [-3, -2, -0.8, 1]),
        ordered("logit"),
        ends=(1, 5),
    ),
    "Rating 0-10, with a ceiling": Kind(
        lambda p, z, r: answers(10 - p + 1.5 * z, 1, 2, 0, 10, r),
        ordered("probit"),
        ends=(0, 10),
    ),
    "Normal, positive": Kind(lambda p, z, r: r.normal(100 - 15 * p + 5 * z, 10), normal),
    "Normal, rounded": Kind(
        lambda p, z, r: r.normal(50 - 5 * p + 3 * z, 4).round(), normal
    ),
    "Total of four 1-5 items": Kind(
        lambda p, z, r: answers(r.normal(5 - 0.5 * p + 0.6 * z, 0.5), 4, 0.7, 1, 5, r),
        normal,
        ends=(4, 20),
        true=False,
    ),
    "Count with extra zeros": Kind(
        lambda p, z, r: (
            r.binomial(1, 0.7, len(p)) * r.poisson(40 * p**-2 * np.exp(0.2 * z))
        ),
        negative_binomial,
        logs,
        true=False,
    ),
    "Sales that saturate": Kind(
        lambda p, z, r: p**-2 * r.lognormal(4 + np.tanh(3 * z), 0.3),
        lognormal,
        logs,
        true=False,
    ),
    "Purchase, best at a middling input": Kind(
        lambda p, z, r: r.binomial(1, expit(3 - p - 1.2 * z**2)),
        logistic,
        ends=(0, 1),
        true=False,
    ),
}

# Each world gives a graph, data, blocks, a shift and the shift's true effect on y.
CONFOUNDED = [("z", "x"), ("z", "y"), ("x", "y")]


def confounded(r, n):
    z = r.normal(size=n)
    x = r.normal(z, 0.6)
    data = pd.DataFrame({"z": z, "x": x, "y": r.normal(z + 0.5 * x)})
    return CONFOUNDED, data, {}, {"x": 1}, 0.5


def curved(r, n):
    x, z = r.normal(size=(2, n))
    data = pd.DataFrame({"z": z, "x": x, "y": r.normal(2 * np.tanh(x) + z, 0.7)})
    return CONFOUNDED[1:], data, {}, {"x": 0.5}, 2 * np.mean(np.tanh(x + 0.5) - np.tanh(x))


def demand(r, n):
    price = r.uniform(1, 3, n)
    data = pd.DataFrame({"x": price, "y": 400 * price**-3 * r.lognormal(0, 0.5, n)})
    truth = 400 * np.exp(0.125) * np.mean((price + 0.2) ** -3 - price**-3)
    return CONFOUNDED[2:], data, {}, {"x": 0.2}, truth


def mediated(r, n):
    """Three items of x move a mediator, which moves a total of three 1-5 ratings."""

    def ratings(x):
        m = r.normal(0.2 * x.sum(axis=1), 0.6)
        return m, answers(r.normal(2 + 0.7 * m, 0.4), 3, 0.6, 1, 5, r)

    x = answers(r.normal(3, 0.8, n), 3, 0.6, 1, 5, r)
    (m, y), many = ratings(x), np.tile(x, (500, 1))
    truth = 3 * (ratings(many + 1)[1].mean() - ratings(many)[1].mean())
    blocks = {name: [f"{name}{i}" for i in range(3)] for name in "xy"}
    data = pd.DataFrame(np.c_[x, y, m], columns=[*blocks["x"], *blocks["y"], "m"])
    return [("x", "m"), ("m", "y")], data, blocks, {"x": 1}, truth


WORLDS = {
    "Linear, with a close confounder": confounded,
    "Saturating": curved,
    "Power-law demand": demand,
    "Ratings, through a mediator": mediated,
}
