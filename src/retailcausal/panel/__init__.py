"""One product in many stores: elasticity, pass-through, and which price moves first.

Each function takes a long table with a row for each store and period.
"""

from retailcausal.panel.demand import Elasticity, elasticity
from retailcausal.panel.effects import chain_series, remove_effects
from retailcausal.panel.prices import (
    Interval,
    PassThrough,
    Timing,
    moves_first,
    pass_through,
)
