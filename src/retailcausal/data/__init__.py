"""Bundled data sets, file readers and simulators."""

from importlib import import_module
from typing import Any

from retailcausal.data.bundled import (
    JUICE_PRODUCTS,
    OWN_LABEL,
    SATISFACTION_ITEMS,
    TUNA_PRODUCTS,
    by_week,
    juice_series,
    light_tunnel_edges,
    load_juice,
    load_light_tunnel,
    load_meat,
    load_reputation,
    load_satisfaction,
    load_stores,
    load_tuna,
    tuna_series,
)
from retailcausal.data.channel import Channel, simulate_channel
from retailcausal.data.margins import mend_lost_signs, restore_losses, sign_evidence
from retailcausal.data.shocks import SHOCKS, draw_shocks
from retailcausal.data.simulate import (
    Simulation,
    random_dag,
    simulate_cola,
    simulate_linear,
    simulate_svar,
)
from retailcausal.data.survey import SURVEY_SOURCES, Survey, nominal_score, simulate_survey

__all__ = [
    "JUICE_PRODUCTS",
    "OWN_LABEL",
    "SATISFACTION_ITEMS",
    "SHOCKS",
    "SURVEY_SOURCES",
    "TUNA_PRODUCTS",
    "Channel",
    "Simulation",
    "Survey",
    "by_week",
    "draw_shocks",
    "juice_series",
    "light_tunnel_edges",
    "load_juice",
    "load_light_tunnel",
    "load_meat",
    "load_reputation",
    "load_satisfaction",
    "load_stores",
    "load_tuna",
    "mend_lost_signs",
    "nominal_score",
    "random_dag",
    "restore_losses",
    "sign_evidence",
    "simulate_channel",
    "simulate_cola",
    "simulate_linear",
    "simulate_survey",
    "simulate_svar",
    "tuna_series",
]


def __getattr__(name: str) -> Any:
    # The readers load DuckDB, so they are imported on first use.
    if name in ("download", "official", "scanner_files"):
        return import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
