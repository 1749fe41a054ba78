"""Best subsets: for each size, the groups of features that fit best."""
