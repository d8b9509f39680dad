r"""The direction between two variables, from their moments of orders 2 to 4.

If :math:`y = \beta x + e` with :math:`e` independent of :math:`x`, seven parameters
fix all twelve moments :math:`m_{ij} = E[x^i y^j]`. Five degrees of freedom are left
to test the model (Lai and Bessler 2015, section III.C).
"""

from dataclasses import dataclass
from math import comb
from typing import Any

import numpy as np
import pandas as pd
import scipy

from retailcausal import checks, graphs
from retailcausal.discovery.result import GraphResult

POWERS = np.array([(order - j, j) for order in (2, 3, 4) for j in range(order + 1)])
EXPANSION = np.array([(i, j, k, comb(j, k)) for i, j in POWERS for k in range(j + 1)])
FIRST_TERMS = np.flatnonzero(EXPANSION[:, 2] == 0)
DEGREES_OF_FREEDOM = 5
FEWEST_PAIRS = 30


@dataclass(frozen=True, repr=False, eq=False)
class MomentTest(GraphResult):
    """Both directions' fit. ``table`` has the slope, F, T1, T2, df and T2's p-value."""

    table: pd.DataFrame
    alpha: float
    nobs: int

    @property
    def preferred(self) -> str | None:
        """The direction with the smaller T2, unless it is rejected."""
        best = self.table["T2"].idxmin()
        return best if self.table.loc[best, "pvalue"] > self.alpha else None

    @property
    def reason(self) -> str:
        """Why the direction is undecided; empty if exactly one direction is rejected."""
        fitting = int((self.table["pvalue"] > self.alpha).sum())
        return (graphs.DEPENDENT_SHOCKS, "", graphs.WEAK_EVIDENCE)[fitting]

    @property
    def edges(self) -> pd.DataFrame:
        """The better direction as an edge table. Whether the slope is zero is not tested."""
        best = self.table["T2"].argmin()
        row = (self.variables[best], self.variables[1 - best], not self.reason, self.reason)
        return pd.DataFrame([row], columns=list(graphs.EDGE_COLUMNS))

    def _summary(self) -> tuple[str, dict[str, pd.DataFrame | str]]:
        finding = {
            "": f"{self.preferred} fits and its reverse is rejected",
            graphs.WEAK_EVIDENCE: "undecided (weak evidence), as both directions fit",
            graphs.DEPENDENT_SHOCKS: "undecided (dependent shocks), as neither direction fits",
        }[self.reason]
        return f"Higher-moment test on {self.nobs:,} rows", {
            "Fit of each direction": self.table,
            f"At level {self.alpha:g}": finding,
        }


def moment_test(data: Any, alpha: float = 0.05, weights: str = "model") -> MomentTest:
    r"""Test both directions between the two columns of ``data``.

    Each direction minimises :math:`F = (m - \sigma(\tau))' V^{-1} (m - \sigma(\tau))`,
    where :math:`V / n` estimates the covariance of the sample moments :math:`m`. If the
    direction is right, :math:`T_1 = nF` and :math:`T_2 = T_1 / (1 + F)` tend to
    chi-square with five degrees of freedom. Rows with a missing value are left out.

    :math:`V` rests on moments up to order 8. ``weights="model"`` builds them from the
    cause's and the shock's own moments, as independence allows. ``"sample"`` takes the
    joint sample moments, the textbook choice. With long tails it rejects a true model too
    often and a false one too seldom. The benchmarks give the size and power of both.

    >>> from retailcausal.data import simulate_linear
    >>> prices = simulate_linear({("Pm", "Pr"): 0.8}, 500, "bounded").data
    >>> moment_test(prices).preferred
    'Pm → Pr'
    """
    checks.require_fraction("alpha", alpha)
    checks.require_choice("weights", weights, ("model", "sample"))
    frame = checks.as_frame(data)
    values = checks.numeric_values(frame, max_columns=2)
    first, second = frame.columns
    values = checks.complete_rows(values, [first, second], min_rows=FEWEST_PAIRS)
    x, y = (values - values.mean(axis=0)).T
    slopes, misfits = np.transpose(
        [_fit_direction(x, y, weights), _fit_direction(y, x, weights)]
    )
    t1 = len(x) * misfits
    t2 = t1 / (1 + misfits)
    columns = {"coefficient": slopes, "F": misfits, "T1": t1, "T2": t2}
    table = pd.DataFrame(
        columns
        | {
            "df": DEGREES_OF_FREEDOM,
            "pvalue": scipy.special.chdtrc(DEGREES_OF_FREEDOM, t2),
        },
        index=[f"{first} → {second}", f"{second} → {first}"],
    )
    return MomentTest((first, second), table, alpha, len(x))


def implied_moments(tau: np.ndarray) -> np.ndarray:
    r"""The twelve moments :math:`\sigma(\tau)` of equations 7 and 8 and their sequel.

    ``tau`` holds the slope, then the moments of orders 2, 3 and 4 of :math:`x`, then
    those of :math:`e`, along its last axis. Expanding :math:`(\beta x + e)^j` gives
    :math:`m_{ij} = \sum_k \binom{j}{k} \beta^k E[x^{i+k}] E[e^{j-k}]`.

    >>> implied_moments(np.array([2.0, 1, 0, 3, 1, 0, 3]))[:3].tolist()
    [1.0, 2.0, 5.0]
    """
    tau = np.asarray(tau).T
    low = np.zeros_like(tau[:2])  # the moments of orders 0 and 1
    low[0] = 1
    of_x, of_e = np.concatenate([low, tau[1:4]]), np.concatenate([low, tau[4:]])
    powers = np.concatenate([low[:1], tau[[0, 0, 0, 0]]]).cumprod(axis=0)
    i, j, k, ways = EXPANSION.T
    terms = ways * (powers[k] * of_x[i + k] * of_e[j - k]).T
    return np.add.reduceat(terms, FIRST_TERMS, axis=-1)


def _fit_direction(x: np.ndarray, y: np.ndarray, weights: str) -> tuple[float, float]:
    """The slope and the least F of the model x → y, for centred columns."""
    # F is the same for y and for y's least-squares residual, and the residual keeps
    # V well conditioned however strong the correlation.
    ordinary = x @ y / (x @ x)
    residual = y - ordinary * x
    m, whitener = _sample_moments(x / x.std(), residual / residual.std(), weights)
    # A wrong model can have several minima, so descend from a range of slopes at once.
    tau = np.tile([0.0, *m[[0, 3, 7, 2, 6, 11]]], (9, 1))
    tau[:, 0] = np.linspace(-1.2, 1.2, len(tau))
    tau, misfit = _descend(tau, m, whitener)
    best = misfit.argmin()
    return ordinary + tau[best, 0] * residual.std() / x.std(), misfit[best]


def _sample_moments(
    x: np.ndarray, y: np.ndarray, weights: str
) -> tuple[np.ndarray, np.ndarray]:
    """The moments m, and a matrix whose product with its transpose is V's inverse."""
    i, j = POWERS.T
    m = np.vander(x, 9, increasing=True).T @ np.vander(y, 9, increasing=True) / len(x)
    basis = np.outer(m[:, 0], m[0]) if weights == "model" else m
    # A row's influence on m_ij is a polynomial in x and y. Its terms in x and in y
    # allow for the means having been estimated.
    a, b = np.vstack([POWERS, [(0, 0), (1, 0), (0, 1)]]).T
    lower = [basis[i, j], i * basis[i - 1, j], j * basis[i, j - 1]]
    influence = np.vstack([np.eye(12), -np.array(lower)])
    products = basis[a[:, None] + a, b[:, None] + b]
    variances, axes = np.linalg.eigh(influence.T @ products @ influence)
    if variances[0] < 1e-14 * variances[-1]:
        raise checks.InputError(
            "The twelve moments are linearly dependent, as when a column takes very few "
            "values or one row is far from all others. Use rc.lingam, or more varied data."
        )
    return m[i, j], axes / np.sqrt(variances)


def _descend(
    tau: np.ndarray, m: np.ndarray, whitener: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Gauss-Newton descent of F from each row of ``tau``, with the best of a few strides."""
    strides, starts = 0.5 ** np.arange(-1, 9)[:, None, None], np.arange(len(tau))
    misfit, nudge = np.full(len(tau), np.inf), 1e-20j * np.eye(7)
    ridge = 1 + 1e-12 * np.eye(7)  # keeps the normal equations solvable
    for _ in range(200):
        # The moments are polynomials, so a tiny imaginary step gives exact derivatives.
        nudged = implied_moments(tau[:, None] + nudge)
        slopes, gap = nudged.imag * 1e20 @ whitener, (m - nudged[:, 0].real) @ whitener
        step = np.linalg.solve(slopes @ slopes.mT * ridge, slopes @ gap[..., None])[..., 0]
        trials = tau + strides * step
        misfits = np.sum(((m - implied_moments(trials)) @ whitener) ** 2, axis=-1)
        stride, before = misfits.argmin(axis=0), misfit
        tau, misfit = trials[stride, starts], misfits[stride, starts]
        # Stop once no start is moving fast enough to beat the best.
        if np.all(misfit - 20 * (before - misfit) > misfit.min() * (1 - 1e-7) - 1e-14):
            break
    return tau, misfit
