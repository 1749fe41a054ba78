"""Timings beside peers, and coverage simulations. See docs/benchmarks.md."""
