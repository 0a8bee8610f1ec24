"""Group synchrony."""
