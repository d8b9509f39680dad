"""PC's test row by row, compiled, for what a correlation matrix cannot tell."""

import numpy as np

from retailcausal.discovery.kernels import compiled


@compiled
def row_statistics(
    z: np.ndarray, seen: np.ndarray, tests: np.ndarray, robust: bool, spent: int
) -> np.ndarray:
    """Fisher's z for each row of ``tests``, from the cases that have all its variables.

    ``z`` is standardised, with one row a variable. A test that cannot be run separates
    nothing, so its statistic is huge.
    """
    size, found = tests.shape[1], np.full(len(tests), 1e9)
    block = np.empty((size + 1, z.shape[1]))
    a, b, usable = block[0], block[1], block[size]
    for t, test in enumerate(tests):
        usable[:] = 1.0
        for j in test:
            usable *= seen[j]
        for i, j in enumerate(test):
            np.multiply(z[j], usable, block[i])
        # Take out the constant, then each variable held fixed, from the rows above it.
        for k in range(size, 1, -1):
            length = block[k] @ block[k] + 1e-12
            for i in range(k):
                slope = block[i] @ block[k] / length
                for case in range(len(a)):
                    block[i, case] -= slope * block[k, case]
        n, aa, bb, joint = usable.sum(), a @ a, b @ b, 0.0
        if n > spent + size + 1 and min(aa, bb) > 1e-12 * n:
            for case in range(len(a)):
                joint += (a[case] * b[case]) ** 2
            r = min(abs(a @ b) / np.sqrt(aa * bb), 1 - 1e-15)
            tau = max(n * joint / (aa * bb), 1.0) if robust else 1.0
            found[t] = np.sqrt((n - spent - size - 1) / tau) * np.arctanh(r)
    return found
