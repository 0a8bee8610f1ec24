"""The scoring service's tables. Reviews belong to progress."""

from eightcount_scoring.tables import couples, fits, groups, moves
from eightcount_scoring.tables.base import metadata

__all__ = ["couples", "fits", "groups", "metadata", "moves"]
