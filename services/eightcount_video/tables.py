"""The video worker stores only its failures."""

from eightcount_service.tables import metadata_for

metadata = metadata_for("video")
