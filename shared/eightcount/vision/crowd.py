"""Following everyone in front of one camera. Who is who after a crossing is left to `roll_call`."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment

from eightcount.vision.appearance import Appearance
from eightcount.vision.detector import Box, PersonDetector
from eightcount.vision.follower import Follower
from eightcount.vision.frame import Frame
from eightcount.vision.landmarks import LandmarkNetwork
from eightcount.vision.overlap import as_visible, without
from eightcount.vision.pose import BODY_JOINTS, SEEN, Pose, Region
from eightcount.vision.room import Sighting
from eightcount.vision.search import is_box_of, is_cut, tiles_of

MAX_FOLLOWED = 16
_RETRY_S = 0.4  # for this long, someone lost is looked for in every frame
_HIDDEN_S = 2.5  # and for this long, now and then, beside whoever may hide them
_PEEK_S = 0.2
_PEEK_SIDES = 0.14
_COVERED_SIDES = 0.08
_HIDING_SIDES = 0.3
_TOUCHING_SIDES = 0.2
_SEARCH_S = 1.0
_MIN_CLARITY = 0.35
_NEWCOMER_CLARITY = 0.5
_UNFIT = 1e6


@dataclass(slots=True, eq=False)
class _Person:
    number: int
    follower: Follower
    peeked_s: float = -math.inf
    peek_side: int = 1


class Crowd:
    def __init__(self, detector: PersonDetector, network: LandmarkNetwork) -> None:
        self._detector, self._network = detector, network
        self._people: list[_Person] = []
        self._met = self._searches = 0
        self._previous_s = self._searched_s = -math.inf

    def see(self, frame: Frame) -> list[Sighting]:
        """Frames come in order of time, and need not be every one."""
        self._people = [each for each in self._people if self._missing_s(each) < _HIDDEN_S]
        poses: list[Pose] = []
        for person in sorted(self._people, key=self._missing_s):
            for region in self._where_to_look(person, poses, frame.time_s):
                self._add(
                    poses,
                    self._network.infer(self._alone(frame, person, region), region),
                    newcomer=self._missing_s(person) > 0,
                )
        if frame.time_s - self._searched_s >= _SEARCH_S:
            self._search(frame, poses)
        self._previous_s = frame.time_s
        return self._recognise(frame, poses)

    def _missing_s(self, person: _Person) -> float:
        return self._previous_s - person.follower.pose.time_s

    def _alone(self, frame: Frame, person: _Person, region: Region) -> Frame:
        """The network merges two bodies that touch, so a close neighbour is painted out."""
        seen = [each.follower.pose for each in self._people if each is not person and self._missing_s(each) == 0]
        near = [pose for pose in seen if region.sides_from(pose.region) < _TOUCHING_SIDES]
        return without(frame, near, person.follower.pose if self._missing_s(person) == 0 else None) if near else frame

    def _where_to_look(self, person: _Person, found: Sequence[Pose], time_s: float) -> list[Region]:
        region, missing_s = person.follower.region, self._missing_s(person)
        if missing_s == 0:
            return [region]
        upright = Region(region.x_px, region.y_px, region.side_px)
        nearest = min((pose.region for pose in found), key=region.sides_from, default=None)
        apart = region.sides_from(nearest) if nearest else math.inf
        regions = [upright] if missing_s <= _RETRY_S and apart > _COVERED_SIDES else []
        if time_s - person.peeked_s >= (_PEEK_S if missing_s > 1 else 0):
            person.peeked_s, person.peek_side = time_s, -person.peek_side
            if nearest and apart < _HIDING_SIDES:
                x_px = nearest.x_px + person.peek_side * _PEEK_SIDES * max(region.side_px, nearest.side_px)
                regions.append(Region(x_px, region.y_px, region.side_px))
            elif not regions:
                regions.append(upright)
        return regions

    def _add(self, poses: list[Pose], pose: Pose | None, *, newcomer: bool) -> None:
        """Of two poses on one body, the clearer stays."""
        if pose is None or pose.clarity < (_NEWCOMER_CLARITY if newcomer else _MIN_CLARITY):
            return
        twin = next((other for other in poses if pose.is_same_body(other)), None)
        if twin is None and len(poses) < MAX_FOLLOWED:
            poses.append(pose)
        elif twin and not newcomer and pose.clarity > twin.clarity:
            poses[poses.index(twin)] = pose

    def _search(self, frame: Frame, poses: list[Pose]) -> None:
        """The whole picture, and for people too small for that, its tiles: all of them at first, then one in turn."""
        whole = Box.whole(frame)
        tiles = tiles_of(whole)
        for area in [whole, *([tiles[self._searches % len(tiles)]] if self._searches else tiles)]:
            for box in self._detector.detect(frame, area)[:MAX_FOLLOWED]:
                if not is_cut(box, area, whole) and not any(is_box_of(box, pose) for pose in poses):
                    self._add(poses, self._network.settle(frame, box), newcomer=True)
        if not poses:
            # The detector tends to miss someone who fills the picture.
            self._add(poses, self._network.settle(frame, whole), newcomer=True)
        self._searched_s, self._searches = frame.time_s, self._searches + 1

    def _recognise(self, frame: Frame, poses: list[Pose]) -> list[Sighting]:
        visible = [as_visible(pose, poses) for pose in poses]
        found = [(pose, Appearance.of(pose, frame)) for pose in visible if pose.confidence[BODY_JOINTS].max() >= SEEN]
        mismatches = np.array([[person.follower.mismatch(*each) for person in self._people] for each in found])
        mismatches = np.minimum(mismatches.reshape(len(found), len(self._people)), _UNFIT)
        pairs = zip(*linear_sum_assignment(mismatches), strict=True)
        owners = {row: self._people[column] for row, column in pairs if mismatches[row, column] < _UNFIT}
        sightings = []
        for index, (pose, appearance) in enumerate(found):
            if person := owners.get(index):
                person.follower.update(pose, appearance)
            else:
                person = _Person(self._met, Follower(pose, appearance))
                self._people.append(person)
                self._met += 1
            sightings.append(Sighting(person.number, pose, appearance, person.follower.liveliness))
        return sightings
