"""Data fit × penalty × design → a path of solutions, each with its duality gap."""
