"""ICA-LiNGAM, step by step as in Table 2 of Lai and Bessler (2015)."""

import warnings
from itertools import permutations

import numpy as np
import scipy

from retailcausal.discovery.kernels import EXHAUSTED

# Up to this many variables, step 5 tries every order.
MOST_ENUMERATED = 7


def unmixing(x: np.ndarray, seed: int = 0) -> np.ndarray:
    """Step 1: a matrix :math:`W` whose rows turn the centred data into independent sources.

    The rows come in no particular order or scale.

    >>> sources = np.random.default_rng(0).uniform(size=(2000, 2))
    >>> mixing = np.array([[1.0, 0.0], [0.8, 1.0]])
    >>> recovered = abs(unmixing(sources @ mixing.T) @ mixing)
    >>> bool((recovered.min(axis=1) < 0.1 * recovered.max(axis=1)).all())
    True
    """
    from sklearn import config_context
    from sklearn.decomposition import fastica
    from sklearn.exceptions import ConvergenceWarning

    spread = x.std(axis=0)
    z = (x - x.mean(axis=0)) / spread
    variances, axes = np.linalg.eigh(z.T @ z / len(z))
    if variances[0] < EXHAUSTED:
        raise np.linalg.LinAlgError("The variables are linearly dependent.")
    whitening = axes / np.sqrt(variances) @ axes.T
    # Where FastICA does not converge it magnifies the last digits of its input, and
    # those change with the units. Rounding removes them.
    white = np.round(z @ whitening * 4096) / 4096
    start = np.random.default_rng(seed).standard_normal(whitening.shape)
    with warnings.catch_warnings(), config_context(skip_parameter_validation=True):
        # Near-Gaussian sources leave FastICA nothing to converge on. That is no
        # fault, and the edge table reports it as weak evidence.
        warnings.simplefilter("ignore", ConvergenceWarning)
        rotation = fastica(white, whiten=False, w_init=start)[1]
    return rotation @ whitening / spread


def connections(w: np.ndarray) -> np.ndarray:
    """Steps 2 to 4: permute the rows of :math:`W`, scale them, and take :math:`B = I - W`.

    The permutation keeps zeros off the diagonal by minimising :math:`\\sum 1/|w_{ii}|`.

    >>> connections(np.array([[1.6, -2.0], [3.0, 0.0]]))
    array([[0. , 0. ],
           [0.8, 0. ]])
    """
    _, rows = scipy.optimize.linear_sum_assignment(1 / np.maximum(abs(w.T), 1e-100))
    return np.eye(len(w)) - w[rows] / w[rows].diagonal()[:, None]


def triangular_order(b: np.ndarray, after: np.ndarray | None = None) -> np.ndarray:
    """Step 5: the order that leaves the least sum of squares above :math:`B`'s diagonal.

    ``after[i, j]`` puts i after j. Among many variables the search is greedy: the
    next is the one that those still unplaced affect least.

    >>> triangular_order(np.array([[0.0, 0.8], [0.1, 0.0]])).tolist()
    [1, 0]
    """
    d = len(b)
    cost = b**2 if after is None else np.where(after, np.inf, b**2)
    if d <= MOST_ENUMERATED:
        orders = np.array(list(permutations(range(d))))
        rows, columns = np.triu_indices(d, 1)
        return orders[cost[orders[:, rows], orders[:, columns]].sum(axis=1).argmin()]
    order, left = [], list(range(d))
    while left:
        order.append(left.pop(cost[np.ix_(left, left)].sum(axis=1).argmin()))
    return np.array(order)
