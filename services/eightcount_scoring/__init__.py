"""Scores segments as they are danced, and takes once they are recorded."""
