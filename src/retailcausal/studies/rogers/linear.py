"""A linear model with known noise: the one case where the posterior is known exactly."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil
from typing import Any

import numpy as np
import pandas as pd

from retailcausal.checks import require_count
from retailcausal.network.backend import tfd
from retailcausal.network.training import Trainer, TrainingPlan
from retailcausal.network.weights import Apply, Dense, Posterior

LINE_START_SD = 0.1


@dataclass(frozen=True)
class _Line:
    """One layer, with no bias and unit noise."""

    inputs: tuple[int, ...]

    @property
    def layers(self) -> tuple[Dense, ...]:
        return (Dense("line", self.inputs, 1),)

    def distributions(self, apply: Apply, x: Any, noise: Any) -> list[Any]:
        # Every layer has a bias and this model has none, so subtract the value at zero.
        return [tfd.Normal((apply("line", x) - apply("line", 0 * x))[:, 0], 1.0)]


@dataclass(frozen=True, eq=False)
class LinearGaussian:
    r"""Data from :math:`y = Xw + \varepsilon`, with known noise and the prior N(0, 1).

    The posterior has precision :math:`\Lambda = X^\top X / \sigma^2 + I` and mean
    :math:`\Lambda^{-1} X^\top y / \sigma^2`. The closest product of independent
    Gaussians (the mean-field posterior) has that mean and variances
    :math:`1 / \Lambda_{jj}`.

    >>> LinearGaussian(np.ones((3, 1)), np.full(3, 4.0)).exact().loc["w1"].tolist()
    [3.0, 0.5, 0.5]
    """

    x: np.ndarray
    y: np.ndarray
    noise: float = 1.0

    @classmethod
    def simulate(
        cls,
        rows: int = 300,
        weights: Sequence[float] = (1.0, -0.5, 0.25),
        correlation: float = 0.5,
        noise: float = 1.0,
        seed: int = 0,
    ) -> LinearGaussian:
        """Standard normal inputs, every pair of them with the same ``correlation``."""
        require_count("rows", rows)
        rng, width = np.random.default_rng(seed), len(weights)
        covariance = correlation + (1 - correlation) * np.eye(width)
        x = rng.multivariate_normal(np.zeros(width), covariance, rows, method="cholesky")
        return cls(x, x @ weights + rng.normal(0, noise, rows), noise)

    @property
    def precision(self) -> np.ndarray:
        """The exact posterior's precision matrix."""
        return self.x.T @ self.x / self.noise**2 + np.eye(self.x.shape[1])

    def exact(self) -> pd.DataFrame:
        """Each weight's ``mean``, mean-field ``sd`` and true ``marginal_sd``."""
        covariance = np.linalg.inv(self.precision)
        return self._table(
            mean=covariance @ self.x.T @ self.y / self.noise**2,
            sd=np.diag(self.precision) ** -0.5,
            marginal_sd=np.diag(covariance) ** 0.5,
        )

    def log_evidence(self) -> float:
        """The log probability of ``y`` with the weights integrated out: the ELBO's cap."""
        mean, variance = self.exact()["mean"].to_numpy(), self.noise**2
        misfit = self.y @ self.y / variance - mean @ self.precision @ mean
        volume = len(self.y) * np.log(2 * np.pi * variance)
        return float(-(misfit + volume + np.linalg.slogdet(self.precision)[1]) / 2)

    def fit(
        self,
        inference: str = "flipout",
        *,
        batch_size: int = 1,
        samples: int = 1,
        steps: int = 60_000,
        learning_rate: float = 0.005,
        seed: int = 0,
    ) -> pd.DataFrame:
        """Each weight's ``mean`` and ``sd``, found by the networks' own training loop."""
        require_count("batch_size", batch_size)
        require_count("steps", steps)
        rows, width = self.x.shape
        epochs = ceil(steps / ceil(rows / batch_size))
        settings = TrainingPlan(
            inference, epochs, batch_size, learning_rate, samples, anneal=True
        )
        start = Posterior(np.zeros(width + 1), np.full(width + 1, LINE_START_SD))
        x, y, rng = self.x / self.noise, self.y / self.noise, np.random.default_rng(seed)
        trainer = Trainer(_Line((width,)), x, y, start, settings, rng)
        for _ in trainer.epochs():
            pass
        mean, sd = trainer.posterior()
        return self._table(mean=mean[:width], sd=sd[:width])

    def _table(self, **columns: np.ndarray) -> pd.DataFrame:
        names = pd.Index([f"w{j + 1}" for j in range(self.x.shape[1])], name="weight")
        return pd.DataFrame(columns, index=names, dtype=float)
