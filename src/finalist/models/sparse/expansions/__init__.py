"""Features made from the columns, in named terms: splines and products."""
