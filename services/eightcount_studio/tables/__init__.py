"""The studio service's tables."""

from eightcount_studio.tables import avatars, lessons, people, privacy, rigs
from eightcount_studio.tables.base import metadata

__all__ = ["avatars", "lessons", "metadata", "people", "privacy", "rigs"]
