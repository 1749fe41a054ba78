"""The rule, and what can be promised about its pick."""
