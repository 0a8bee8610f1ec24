"""The studio service's tables."""

from eightcount_studio.tables import lessons, people, privacy, rigs
from eightcount_studio.tables.base import metadata

__all__ = ["lessons", "metadata", "people", "privacy", "rigs"]
