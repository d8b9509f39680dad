"""Factor analysis and structural equation models."""

from retailcausal.sem.adequacy import parallel_analysis
from retailcausal.sem.comparison import compare_models
from retailcausal.sem.factors import FactorAnalysis, factor_analysis
from retailcausal.sem.fit import InadmissibleWarning, fit_sem
from retailcausal.sem.resampling import SemBootstrap
from retailcausal.sem.results import SemResult
from retailcausal.sem.scales import reliability
from retailcausal.sem.search import ConvergenceError
from retailcausal.sem.syntax import parse_model
from retailcausal.sem.validity import Validity
