"""Searching one instant of a rig's cameras for people who are not being followed."""

import threading
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from eightcount.arrays import FloatArray
from eightcount.capture.look import Look
from eightcount.rig.body import framing
from eightcount.rig.cameras import Camera, Rig
from eightcount.rig.matching import match_people, standing_on_floor
from eightcount.rig.sighting import Sighting
from eightcount.vision.appearance import Appearance
from eightcount.vision.detector import PersonDetector
from eightcount.vision.frame import Frame
from eightcount.vision.landmarks import LandmarkNetwork
from eightcount.vision.pose import Pose
from eightcount.vision.search import Search

_CLOSELY_EVERY = 5  # searches
_MAX_HUNCHES = 2


@dataclass(frozen=True, slots=True, eq=False)
class Shot:
    camera: Camera
    frame: Frame
    known: list[Pose]  # the people in it who need no finding


class _OwnDetector(PersonDetector, threading.local):
    """Each thread that uses it loads its own."""


class Lookout:
    def __init__(self, rig: Rig, network: LandmarkNetwork, mapper: Callable[..., Iterable[Any]]) -> None:
        """`mapper` is `map`, or a pool's."""
        detector = _OwnDetector()
        self._searches = {name: Search(detector, network) for name in rig.names}
        self._network = network
        self._map = mapper
        self._count = 0

    def find(self, shots: Sequence[Shot], known_m: list[FloatArray]) -> list[Sighting]:
        """`known_m` holds the (33, 3) joints of the bodies that the cameras agree on."""
        self._count += 1
        found, rest = [], list(shots)
        if known_m:
            # A newcomer counts only in two cameras, so one at a time is searched. One that sees nobody goes more often.
            turn = self._count // 2 % len(shots)
            first = min(rest[turn:] + rest[:turn], key=lambda shot: bool(shot.known) and self._count % 2)
            found = self._find_in(first, closely=self._count % _CLOSELY_EVERY == 0)
            rest = [shot for shot in rest if shot is not first and found]
        found += [sighting for sightings in self._map(self._find_in, rest) for sighting in sightings]
        return found + self._follow_hunches(found, shots, known_m)

    def _find_in(self, shot: Shot, closely: bool = True) -> list[Sighting]:
        poses = self._searches[shot.camera.name].look(shot.frame, shot.known, closely=closely)
        return [Sighting.of(shot.camera, pose, Appearance.of(pose, shot.frame)) for pose in poses]

    def _follow_hunches(
        self, found: list[Sighting], shots: Sequence[Shot], known_m: list[FloatArray]
    ) -> list[Sighting]:
        """The detector misses someone half behind another. Their feet in one camera say where to look in the rest."""
        matches = match_people(found)
        matched = {sighting.pose for match in matches for sighting in match.sightings}
        others_m = known_m + [match.joints_m for match in matches]
        alone = sorted((each for each in found if each.pose not in matched), key=lambda each: -each.pose.region.side_px)
        looks = [
            Look.plan(shot.camera, shot.frame, framing(shot.camera, joints_m), joints_m, others_m)
            for sighting in alone[:_MAX_HUNCHES]
            if (joints_m := standing_on_floor(sighting)) is not None
            for shot in shots
            if shot.camera.name != sighting.camera.name
        ]
        return list(filter(None, self._map(lambda look: look.take(self._network), filter(None, looks))))
