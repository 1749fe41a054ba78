"""Bounds as pure functions of counts and means."""

from finalist.bounds.binomial import binomial_lower, binomial_upper

__all__ = ["binomial_lower", "binomial_upper"]
