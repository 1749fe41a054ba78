"""Plots of results. Each draws on the `ax` it is given, or on a figure of its own."""
