"""Penalties that are sums over blocks: block descent and Newton steps on a shortlist."""
