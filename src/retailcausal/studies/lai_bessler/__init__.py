"""Lai and Bessler (2015): their protocol, claims and printed tables."""
