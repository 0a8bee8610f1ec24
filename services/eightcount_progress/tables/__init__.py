"""The progress service's tables."""

from eightcount_progress.tables import classes, moves, ratings, rehearsals, rollouts, takes
from eightcount_progress.tables.takes import metadata

__all__ = ["classes", "metadata", "moves", "ratings", "rehearsals", "rollouts", "takes"]
