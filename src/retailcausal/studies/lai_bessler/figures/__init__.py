"""Figures of the chapters on Lai and Bessler."""
