"""Losses, the loss table, and the splits that make one."""
