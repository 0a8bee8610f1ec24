"""A synthetic routine, its music and its students."""
