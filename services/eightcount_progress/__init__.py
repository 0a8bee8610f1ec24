"""Takes from their start, their reviews and ratings, and trends."""
