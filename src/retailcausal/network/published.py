"""The network of Rogers (2020), Figure 4, for blocks of any width."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy

from retailcausal.checks import InputError, require_choice, require_count
from retailcausal.network.backend import tfd
from retailcausal.network.weights import Apply, Dense, softplus

# The constants of the author's output layer: added to the mean, and to the spread.
CENTRE = 25.0
FLOOR = 2.0
WIDEST = 2_000


@dataclass(frozen=True)
class Published:
    r"""Two V-structures of ReLU layers, each ending in a distribution for FP.

    ``context`` counts the columns of SM and BD together, and ``assortment`` those of AS.
    The context passes through the first layer, is joined by AS, and passes through the
    second. A draw from the first distribution then joins the context, and passes through
    the third and fourth. Each distribution reads two units :math:`t_0, t_1` of the layer
    before it:

    .. math:: N(25 + t_0,\ 2 + \mathrm{softplus}(\mathrm{gain} \cdot t_1))

    With ``family="weibull"`` the same two numbers are a Weibull's scale and shape.

    >>> Published().weight_count, Published(context=9).weight_count
    (4667, 1352)
    """

    context: int = 48
    assortment: int = 12
    hidden: tuple[int, ...] = (48, 3, 37, 10)
    family: str = "normal"
    gain: float = 0.01

    def __post_init__(self) -> None:
        object.__setattr__(self, "hidden", tuple(self.hidden))
        require_choice("family", self.family, ("normal", "weibull"))
        require_count("The number of columns beside AS", self.context, most=WIDEST)
        require_count("The number of AS columns", self.assortment, 0, WIDEST)
        if len(self.hidden) != 4:
            raise InputError(f"hidden must give four widths, not {self.hidden!r}.")
        for width, least in zip(self.hidden, (1, 2, 1, 2), strict=True):
            require_count("A layer's width", width, least, WIDEST)

    @classmethod
    def for_blocks(cls, blocks: Mapping[str, Any], **options: Any) -> Published:
        """The network for these tables of inputs. All but ``"AS"`` are context."""
        widths = {name: int(np.prod(np.shape(block)[1:])) for name, block in blocks.items()}
        assortment = widths.pop("AS", 0)
        return cls(sum(widths.values()), assortment, **options)

    @property
    def inputs(self) -> tuple[int, ...]:
        """The widths of the context and of AS."""
        return self.context, self.assortment

    @property
    def layers(self) -> tuple[Dense, ...]:
        """The four dense layers, in order."""
        first, second, third, fourth = self.hidden
        return (
            Dense("first", (self.context,), first),
            Dense("second", (first, self.assortment), second),
            Dense("third", (1, self.context), third),
            Dense("fourth", (third,), fourth),
        )

    @property
    def weight_count(self) -> int:
        """The number of kernel weights, each of which adds to the KL divergence."""
        return sum(layer.size for layer in self.layers)

    def heads(self, apply: Apply, x: Any, noise: Any) -> list[tuple[Any, Any]]:
        """The two parameters of each distribution, in NumPy or JAX."""
        xp = x.__array_namespace__()

        def layer(name: str, *pieces: Any) -> Any:
            z = apply(name, xp.concatenate(pieces, axis=-1))
            return xp.where(z > 0, z, 0)

        def head(t: Any) -> tuple[Any, Any]:
            return CENTRE + t[..., 0], FLOOR + softplus(self.gain * t[..., 1])

        context, assortment = x[..., : self.context], x[..., self.context :]
        early = head(layer("second", layer("first", context), assortment))
        draw = self._draw(*early, noise)[..., None]
        return [early, head(layer("fourth", layer("third", draw, context)))]

    def distribution(self, centre: Any, spread: Any) -> Any:
        """A head's two parameters as a TensorFlow Probability distribution."""
        if self.family == "normal":
            return tfd.Normal(centre, spread)
        return tfd.Weibull(concentration=spread, scale=centre)

    def distributions(self, apply: Apply, x: Any, noise: Any) -> list[Any]:
        """The two distributions that score FP."""
        return [self.distribution(*head) for head in self.heads(apply, x, noise)]

    def log_densities(self, heads: Any, y: Any) -> np.ndarray:
        """Each head's log density at ``y``, in NumPy, which needs no compiling."""
        centre, spread = np.swapaxes(heads, 0, 1).astype(float)
        if self.family == "normal":
            return scipy.stats.norm.logpdf(y, centre, spread)
        return scipy.stats.weibull_min.logpdf(y, spread, scale=centre)

    def _draw(self, centre: Any, spread: Any, noise: Any) -> Any:
        """A draw written as a function of normal noise, so that gradients pass through."""
        if self.family == "normal":
            return centre + spread * noise[..., 0]
        # Half the sum of two squared normals is exponential, and its power is Weibull.
        exponential = (noise[..., 0] ** 2 + noise[..., 1] ** 2) / 2
        return centre * exponential ** (1 / spread)
