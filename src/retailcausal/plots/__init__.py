"""Figures, in one style. Each is in the module that names its subject."""

from retailcausal.lazy import on_first_use

__getattr__ = on_first_use(__name__, "graphs", "paths", "responses", "style")
