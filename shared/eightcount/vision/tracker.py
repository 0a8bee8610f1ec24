"""Frames to the dancer's poses."""

from collections.abc import Iterable
from typing import Protocol

from eightcount.vision.detector import PersonDetector
from eightcount.vision.frame import Frame
from eightcount.vision.identity import pick_dancer
from eightcount.vision.landmarks import LandmarkNetwork
from eightcount.vision.pose import Pose
from eightcount.vision.room import Room, Sighting


class Tracker(Protocol):
    def track(self, frames: Iterable[Frame]) -> list[Pose]:
        """One person's poses in order of time. A frame that was skipped, or in which they were not seen, has none."""


class LiteRtTracker:
    def __init__(self, *, every_frame: bool) -> None:
        self._every_frame = every_frame
        self._detector = PersonDetector()
        self._network = LandmarkNetwork()

    def track(self, frames: Iterable[Frame]) -> list[Pose]:
        room = Room(self._detector, self._network)
        sightings: list[Sighting] = []
        seen_s = previous_s = -1e9
        skipped = None
        for frame in frames:
            skipped = frame
            if self._every_frame or 2 * frame.time_s - previous_s - seen_s > 0.07:
                sightings += room.see(frame)
                seen_s, skipped = frame.time_s, None
            previous_s = frame.time_s
        if skipped:
            sightings += room.see(skipped)
        return [sighting.pose for sighting in pick_dancer(sightings)]
