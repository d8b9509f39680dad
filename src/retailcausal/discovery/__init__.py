"""Causal discovery: PC, LiNGAM, their forms for time series, and checks on them.

``pc`` and ``lingam`` are modules here. Their functions are ``retailcausal.pc`` and
``retailcausal.lingam``.
"""

from retailcausal.discovery.assumptions import assumptions_held, check_assumptions
from retailcausal.discovery.bootstrap import Bootstrap, bootstrap
from retailcausal.discovery.diagnostics import adf, jarque_bera, kolmogorov_smirnov
from retailcausal.discovery.feedback import lingd
from retailcausal.discovery.knowledge import Knowledge
from retailcausal.discovery.lingam import LingamResult
from retailcausal.discovery.moments import moment_test
from retailcausal.discovery.pc import pc_oracle
from retailcausal.discovery.separation import d_separated, fisher_z
from retailcausal.discovery.structural import var_lingam, var_pc
from retailcausal.discovery.var import fit_var

# The function has its module's name, so it must stand in for the module too.
bootstrap.Bootstrap = Bootstrap  # type: ignore[attr-defined]
