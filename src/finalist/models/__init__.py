"""The families: each builds an ordered list of models and its loss table."""
