"""Causal discovery: PC, LiNGAM, their forms for time series, and checks on them.

``pc`` and ``lingam`` are modules here. Their functions are ``retailcausal.pc`` and
``retailcausal.lingam``.
"""

from retailcausal.discovery.assumptions import assumptions_held as assumptions_held
from retailcausal.discovery.assumptions import check_assumptions as check_assumptions
from retailcausal.discovery.bootstrap import Bootstrap as Bootstrap
from retailcausal.discovery.bootstrap import bootstrap as bootstrap
from retailcausal.discovery.diagnostics import adf as adf
from retailcausal.discovery.diagnostics import jarque_bera as jarque_bera
from retailcausal.discovery.diagnostics import kolmogorov_smirnov as kolmogorov_smirnov
from retailcausal.discovery.feedback import lingd as lingd
from retailcausal.discovery.knowledge import Knowledge as Knowledge
from retailcausal.discovery.lingam import LingamResult as LingamResult
from retailcausal.discovery.moments import moment_test as moment_test
from retailcausal.discovery.pc import pc_oracle as pc_oracle
from retailcausal.discovery.separation import d_separated as d_separated
from retailcausal.discovery.separation import fisher_z as fisher_z
from retailcausal.discovery.structural import var_lingam as var_lingam
from retailcausal.discovery.structural import var_pc as var_pc
from retailcausal.discovery.var import fit_var as fit_var

# The function has its module's name, so it must stand in for the module too.
bootstrap.Bootstrap = Bootstrap  # type: ignore[attr-defined]
