"""Tips, and each dancer's history with them."""
