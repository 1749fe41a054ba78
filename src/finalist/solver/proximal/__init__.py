"""Accelerated proximal gradient, for penalties that do not split into disjoint blocks."""
