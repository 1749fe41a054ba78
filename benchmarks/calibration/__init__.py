"""Simulations with known true risks. Each function draws one sample, and says what held."""
