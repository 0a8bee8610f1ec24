"""Tips, and choosing one for a review."""
