"""A simulated channel in which the price leader and the true wholesale price are known.

Each firm has moves of its own: rare lasting steps and temporary cuts. Let
:math:`a_t` be the manufacturer's moves and :math:`b_t` the retailer's. The retailer
always catches up in time with :math:`m_t`, a moving average of earlier weeks'
:math:`a`. With :math:`w_t` the wholesale price and :math:`r_t` the shelf price, in
logarithms about their normal levels, and :math:`\\theta` the link within a week:

* ``"neither"`` leads: :math:`w = a` and :math:`r = m + b`.
* ``"manufacturer"`` leads: :math:`r` gains :math:`\\theta (a - m)`.
* ``"retailer"`` leads: :math:`w` gains :math:`\\theta b`.
* ``"calendar"``: neither leads, but the shelf price is cut in the weeks of a
  trade deal, by a depth that is drawn without looking at the deal's.

The retailer holds stock, buys ahead when it is cheap, and records its average cost.
"""

from dataclasses import dataclass, fields

import numpy as np
import pandas as pd

from retailcausal.checks import require_choice, require_count, require_within

LEADERS = ("manufacturer", "retailer", "neither", "calendar")
BOOKINGS = ("same week", "next week")

NORMAL_SHELF_PRICE = 2.5
NORMAL_SALES = 60.0
STEP_RATE = 0.2
STEP_MEMORY = 0.98
CATCH_UP = 0.2
FEATURED_SHARE = 0.5
LEAD_IN = 30
MOST_WEEKS = 10_000_000


@dataclass(frozen=True)
class Channel:
    """A design for :func:`simulate_channel`. Depths, steps and noise are in log points.

    >>> Channel(leader="retailer", cover=4).cover
    4
    """

    leader: str = "manufacturer"
    """One of ``"manufacturer"``, ``"retailer"``, ``"neither"`` and ``"calendar"``."""
    link: float = 1.0
    """The share of the leader's move that the follower passes on."""
    deal_rate: float = 0.1
    """The chance that a trade deal starts in a given week."""
    deal_depth: float = 0.12
    """The mean cut in the wholesale price during a trade deal."""
    deal_weeks: float = 2.0
    """The mean length of a trade deal."""
    list_step: float = 0.05
    """The standard deviation of a lasting change in the wholesale price."""
    promotion_rate: float = 0.25
    """The chance of a one-week promotion at the retailer's own expense."""
    promotion_depth: float = 0.2
    """The mean cut in the shelf price in such a promotion."""
    shelf_step: float = 0.03
    """The standard deviation of a lasting change in the retailer's mark-up."""
    tolerance: float = 0.0
    """How far the shelf price may be from its target before the retailer changes it."""
    margin: float = 0.3
    """The retailer's margin in a normal week, as a share of the shelf price."""
    elasticity: float = 3.0
    """The fall in log sales for a unit rise in the log shelf price."""
    feature_lift: float = 0.0
    """The rise in log sales when a promotion is advertised, as half of them are."""
    demand_noise: float = 0.4
    """The standard deviation of log sales at a given price."""
    cover: float = 2.0
    """The stock that the retailer aims to hold, in weeks of normal sales."""
    forward_buy: float = 1.0
    """The extra weeks of stock bought for each 0.1 off the wholesale price."""
    booking: str = "same week"
    """Whether purchases reach the accounts in the ``"same week"`` or the ``"next week"``."""

    def __post_init__(self) -> None:
        require_choice("leader", self.leader, LEADERS)
        require_choice("booking", self.booking, BOOKINGS)
        for name in (field.name for field in fields(self) if field.type is float):
            least = 1 if name == "deal_weeks" else 0
            most: float = 1 if name.endswith(("rate", "depth", "step")) else 52
            most = 0.9 if name == "margin" else most
            require_within(name, getattr(self, name), least, most)


def simulate_channel(
    design: Channel | None = None, *, weeks: int = 121, runs: int = 1, seed: int = 0
) -> pd.DataFrame:
    """Weekly records of independent runs of a channel.

    An analyst would see ``Pr``, ``Q``, ``feature`` and ``Pm``, the recorded cost. The
    table also holds what is hidden in real data: the true ``wholesale`` price, the
    packs ``bought`` and the closing ``stock``.

    >>> weeks = simulate_channel(Channel(cover=0, forward_buy=0), weeks=52)
    >>> bool(np.allclose(weeks["Pm"], weeks["wholesale"]))  # no stock, no gap
    True
    """
    paths = channel_paths(design or Channel(), weeks=weeks, runs=runs, seed=seed)
    index = pd.MultiIndex.from_product(
        [range(runs), range(1, weeks + 1)], names=["run", "week"]
    )
    columns = {name: path.T.ravel() for name, path in paths.items()}
    return pd.DataFrame(columns, index).reset_index()


def channel_paths(
    design: Channel, *, weeks: int, runs: int, seed: int = 0
) -> dict[str, np.ndarray]:
    """The columns of :func:`simulate_channel`, each as an array of weeks by runs.

    One seed gives every design the same random numbers, so that two designs
    differ only by what was changed.
    """
    require_count("weeks", weeks, most=MOST_WEEKS // 100)
    require_count("runs", runs, most=MOST_WEEKS // (weeks + LEAD_IN))
    require_count("seed", seed, least=0)
    rng = np.random.default_rng(seed)
    shape = (weeks + LEAD_IN, runs)
    shelf, wholesale, discount, promoted = _log_prices(design, rng, shape)
    feature = promoted & (rng.random(shape) < FEATURED_SHARE)
    noise = rng.laplace(scale=0.5**0.5, size=shape) * design.demand_noise
    sales = NORMAL_SALES * np.exp(
        -design.elasticity * shelf + design.feature_lift * feature + noise
    )
    paid = NORMAL_SHELF_PRICE * (1 - design.margin) * np.exp(wholesale)
    target = NORMAL_SALES * (design.cover + design.forward_buy * discount / 0.1)
    booked, bought, stock = keep_books(paid, sales, target)
    if design.booking == "next week":
        booked = np.roll(booked, 1, axis=0)  # the row that wraps round is warm-up
    paths = {
        "Pr": NORMAL_SHELF_PRICE * np.exp(shelf),
        "Pm": booked,
        "Q": sales,
        "feature": feature.astype(float),
        "wholesale": paid,
        "bought": bought,
        "stock": stock,
    }
    return {name: path[LEAD_IN:] for name, path in paths.items()}


def keep_books(
    paid: np.ndarray, sales: np.ndarray, target: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The recorded cost, purchases and closing stock that prices and sales lead to.

    The retailer buys :math:`X_t`, enough to meet sales and close at its target
    stock. With opening stock :math:`S_{t-1}` and price paid :math:`W_t`, the
    average acquisition cost is

    .. math:: A_t = \\frac{S_{t-1} A_{t-1} + X_t W_t}{S_{t-1} + X_t}.

    Rows are weeks. The accounts open with the first target, at the first price.

    >>> paid, sales = np.array([2.0, 1.0]), np.array([50.0, 100.0])
    >>> keep_books(paid, sales, np.array([100.0, 100.0]))[0]
    array([2. , 1.5])
    """
    booked, bought, stock = np.empty((3, *paid.shape))
    cost, held = paid[0], target[0]
    for week in range(len(paid)):
        order = np.maximum(target[week] + sales[week] - held, 0.0)
        cost = cost + order / (held + order) * (paid[week] - cost)
        held = held + order - sales[week]
        booked[week], bought[week], stock[week] = cost, order, held
    return booked, bought, stock


def _log_prices(
    design: Channel, rng: np.random.Generator, shape: tuple[int, int]
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The shelf and wholesale prices, the temporary discount, and the promoted weeks."""
    starts = rng.random(shape) < design.deal_rate
    goes_on = (rng.random(shape) > 1 / design.deal_weeks) & ~starts
    deal, echo = (
        _carry(starts * design.deal_depth * _depths(rng, shape), goes_on) for _ in range(2)
    )
    promoted = rng.random(shape) < design.promotion_rate
    promotion = promoted * design.promotion_depth * _depths(rng, shape)
    wholesale = design.list_step * _steps(rng, shape) - deal
    own = design.shelf_step * _steps(rng, shape) - promotion
    earlier = np.vstack([np.zeros_like(wholesale[:1]), wholesale[:-1]])
    average = _carry(CATCH_UP * earlier, np.full(shape, 1 - CATCH_UP))
    shelf, discount = average + own, deal
    if design.leader == "manufacturer":
        shelf = shelf + design.link * (wholesale - average)
    elif design.leader == "retailer":
        wholesale = wholesale + design.link * own
        discount = deal + design.link * promotion
    elif design.leader == "calendar":
        shelf = shelf - design.link * echo
    for week in range(1, len(shelf) if design.tolerance else 0):
        near = np.abs(shelf[week] - shelf[week - 1]) < design.tolerance
        shelf[week, near] = shelf[week - 1, near]
    return shelf, wholesale, discount, promoted


def _depths(rng: np.random.Generator, shape: tuple[int, int]) -> np.ndarray:
    """Depths of cuts with mean one: most are modest and a few are deep."""
    return rng.gamma(3, 1 / 3, shape)


def _steps(rng: np.random.Generator, shape: tuple[int, int]) -> np.ndarray:
    """A regular price, which jumps now and then and drifts slowly back."""
    jumps = (rng.random(shape) < STEP_RATE) * rng.standard_normal(shape)
    return _carry(jumps, np.full(shape, STEP_MEMORY))


def _carry(news: np.ndarray, kept: np.ndarray) -> np.ndarray:
    """The series x[t] = news[t] + kept[t] x[t - 1]."""
    series = news.copy()
    for week in range(1, len(series)):
        series[week] += kept[week] * series[week - 1]
    return series
