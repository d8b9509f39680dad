"""Figures of the chapters on Rogers."""
