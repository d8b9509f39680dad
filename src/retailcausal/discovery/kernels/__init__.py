"""Inner loops, compiled by Numba because a search or a bootstrap runs them so often.

The methods can be read without them. In LiNGAM's, data have one *row* a variable.
"""

from collections.abc import Callable
from typing import Any

from numba import njit

# A variable with less of its variance left than this is a sum of the others.
EXHAUSTED = 1e-12


def compiled[Kernel: Callable[..., Any]](kernel: Kernel) -> Kernel:
    """Compile on first use, and keep the result on disk if any folder is writable."""
    options: dict[str, Any] = {
        "nogil": True,
        "error_model": "numpy",
        "fastmath": {"reassoc", "contract", "arcp", "nsz", "nnan"},
        "no_cfunc_wrapper": True,
    }
    try:
        return njit(cache=True, **options)(kernel)
    except RuntimeError:
        return njit(**options)(kernel)
