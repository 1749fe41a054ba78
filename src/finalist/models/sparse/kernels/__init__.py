"""Multiple kernel learning: a group lasso in which each kernel is a group of features."""
