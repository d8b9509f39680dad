"""Both studies on a reader's own data, each with a self-contained HTML report."""

from retailcausal.lazy import on_first_use

# Neither command should wait for the other's methods.
_HOMES = dict.fromkeys(["scanner", "ScannerResult"], "scanner_study")
_HOMES |= dict.fromkeys(["survey", "SurveyResult"], "survey_study")
__all__ = list(_HOMES)
__getattr__ = on_first_use(__name__, **_HOMES)
