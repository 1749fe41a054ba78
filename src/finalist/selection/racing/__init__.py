"""Evaluate costly candidates only for as long as they could still be picked."""
