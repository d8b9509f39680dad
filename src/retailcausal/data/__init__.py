"""Bundled data sets, file readers and simulators."""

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
from retailcausal.lazy import on_first_use

# The readers load DuckDB, so they are imported on first use.
__getattr__ = on_first_use(__name__, "download", "official", "scanner_files")
