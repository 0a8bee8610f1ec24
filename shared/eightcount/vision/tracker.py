"""Frames to the dancer's poses."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from typing import Protocol

from eightcount.vision.detector import PersonDetector
from eightcount.vision.follower import within_reach
from eightcount.vision.frame import Frame
from eightcount.vision.identity import pick_dancer
from eightcount.vision.landmarks import LandmarkNetwork
from eightcount.vision.pace import Pace
from eightcount.vision.pose import Pose, Region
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
        sightings = chain.from_iterable(map(room.see, frames)) if self._every_frame else self._paced(room, frames)
        return [sighting.pose for sighting in pick_dancer(sightings)]

    def follow(self, frames: Iterator[Frame], region: Region) -> list[Pose]:
        """The poses of whoever is in this region of the first frame."""
        first = next(frames, None)
        if first is None or (pose := self._network.infer(first, region)) is None:
            return []
        room = Room(self._detector, self._network)
        sightings = chain([room.start_with(first, pose)], self._paced(room, frames))
        return [sighting.pose for sighting in pick_dancer(sightings)]

    def _paced(self, room: Room, frames: Iterable[Frame]) -> Iterator[Sighting]:
        pace = Pace()
        earlier = None
        # Of the frames skipped since, only two are held: a 4K one takes up to 25 MB.
        middle = last = None
        for frame in frames:
            if not pace.wants(frame.time_s):
                last = frame
                if not (middle and pace.is_halfway(middle.time_s)):
                    middle = frame
                continue
            sightings = room.see(frame)
            later = max(sightings, key=lambda sighting: sighting.merit, default=None)
            if earlier and later and earlier.person == later.person and pace.moved(earlier.pose, later.pose) and middle:
                yield from self._between(earlier, middle, later)
            yield from sightings
            earlier, middle, last = later, None, None
        if last:
            yield from room.see(last)

    def _between(self, earlier: Sighting, frame: Frame, later: Sighting) -> Iterator[Sighting]:
        pose = self._network.infer(frame, Region.around((earlier.pose.axis_px + later.pose.axis_px) / 2))
        if pose and within_reach(earlier.pose, pose) and within_reach(pose, later.pose):
            yield replace(later, pose=pose, merit=0.0)
