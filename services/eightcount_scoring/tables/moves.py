"""Named moves."""
