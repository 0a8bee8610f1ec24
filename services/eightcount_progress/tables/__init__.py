"""The progress service's tables."""

from eightcount_progress.tables import classes, ratings, rollouts, takes
from eightcount_progress.tables.takes import metadata

__all__ = ["classes", "metadata", "ratings", "rollouts", "takes"]
