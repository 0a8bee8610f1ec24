"""The people in front of one camera, and which of them are worth following."""

import math
from dataclasses import dataclass, replace

from eightcount.vision.appearance import Appearance
from eightcount.vision.detector import PersonDetector
from eightcount.vision.follower import Follower
from eightcount.vision.frame import Frame
from eightcount.vision.landmarks import LandmarkNetwork
from eightcount.vision.pose import Pose
from eightcount.vision.search import Search

_MAX_FOLLOWED = 3
_MAX_REMEMBERED = 16
_AUDITION_S = 2.0
_RETRY_S = 0.5  # how long the place where someone was lost is tried again
_NEAR_SIDES = 0.5
_COVERED_SIDES = 0.12
_DANCING = 0.25  # a `Follower.liveliness`
_MISSING_S = 0.1
_HIDDEN_S = 3.0
# Seconds between searches while the dancer is lost (at first, and at most), keeping still, and dancing.
_SEARCH_LOST_S = (0.2, 0.5)
_SEARCH_STILL_S = 2.0
_SEARCH_DANCING_S = 6.0
_SEARCH_CLOSELY_S = 0.9
_SEARCH_COVERED_S = 1.0  # a body in the dancer's place is most often the dancer, turned round
# A track that travels this far may have been carried off by a passer-by, leaving the dancer behind.
_SEARCH_TRAVEL_SIDES = 0.3
_CHOSEN_MERIT = 1e6  # more than anyone can earn by dancing
_CLEAR_S = 0.5  # someone who obscured the dancer this long ago can now be seen apart from them


@dataclass(frozen=True, slots=True, eq=False)
class Sighting:
    person: int
    pose: Pose
    appearance: Appearance
    merit: float  # what this sighting adds to the case that the person is the dancer


@dataclass(slots=True, eq=False)
class _Person:
    number: int
    follower: Follower
    promise: float = 0.0  # merit a second, lately
    merit: float = 0.0
    wanted_until_s: float = -math.inf


class Room:
    """Follows whoever has danced most, with anyone who might outdo them or be mistaken for them."""

    def __init__(self, detector: PersonDetector, network: LandmarkNetwork) -> None:
        self._network = network
        self._search = Search(detector, network)
        self._people: list[_Person] = []  # most merit first
        self._met = 0
        self._previous_s = -math.inf
        self._searched_s = self._searched_closely_s = -math.inf
        self._dancer_at_search: Pose | None = None

    def start_with(self, frame: Frame, pose: Pose) -> Sighting:
        """In place of the first `see`: this person is the dancer, whatever the others do."""
        sighting = self._sight(None, frame, pose, Appearance.of(pose, frame))
        self._people[0].merit, self._previous_s = _CHOSEN_MERIT, frame.time_s
        return replace(sighting, merit=_CHOSEN_MERIT)

    def see(self, frame: Frame) -> list[Sighting]:
        """Frames come in order of time, and need not be every one."""
        poses = self._follow(frame)
        if self._search_is_due(frame.time_s, poses):
            dancing = any(person.follower.liveliness > _DANCING for person in self._followed(frame.time_s))
            closely = not (dancing and poses) and frame.time_s - self._searched_closely_s >= _SEARCH_CLOSELY_S
            poses += self._search.look(frame, poses, closely=closely)
            if closely:
                self._searched_closely_s = frame.time_s
            self._searched_s = frame.time_s
            self._dancer_at_search = None
        sightings = self._recognise(frame, poses)
        self._people = sorted(self._people, key=lambda person: -person.merit)
        if len(self._people) > _MAX_REMEMBERED:
            self._people.remove(min(self._people[1:], key=lambda person: person.follower.pose.time_s))
        if self._people:
            self._dancer_at_search = self._dancer_at_search or self._people[0].follower.pose
        self._previous_s = frame.time_s
        return sightings

    def _follow(self, frame: Frame) -> list[Pose]:
        poses: list[Pose] = []
        # Those seen last go first, so that nobody lost is looked for on a body that has been found already.
        for person in sorted(self._followed(frame.time_s), key=lambda person: -person.follower.pose.time_s):
            if not any(self._is_covered(person, other) for other in poses):
                pose = self._network.infer(frame, person.follower.region)
                if pose and not any(pose.is_same_body(other) for other in poses):
                    poses.append(pose)
        return poses

    def _is_covered(self, person: _Person, pose: Pose) -> bool:
        """Whether looking for the person would only find this pose again."""
        last = person.follower.pose
        if self._missing_s(person) > 0:
            return last.region.sides_from(pose.region) < _COVERED_SIDES
        return last.is_same_body(pose)

    def _followed(self, time_s: float) -> list[_Person]:
        present = [person for person in self._people if self._missing_s(person) <= _RETRY_S]
        if not present:
            return []
        lead, *others = present
        for person in others:
            near = person.follower.region.sides_from(lead.follower.region) < _NEAR_SIDES
            if (
                near
                or person.promise > 1.1 * lead.promise
                or lead.follower.liveliness < _DANCING < person.follower.liveliness
            ):
                person.wanted_until_s = time_s + _AUDITION_S
        rivals = [each for each in others if each.wanted_until_s >= time_s or each.follower.followed_s < _AUDITION_S]
        return [lead, *sorted(rivals, key=lambda person: -person.promise)][:_MAX_FOLLOWED]

    def _missing_s(self, person: _Person) -> float:
        """Counts up to the previous frame, so that nobody goes missing because a camera is slow."""
        return self._previous_s - person.follower.pose.time_s

    def _search_is_due(self, time_s: float, poses: list[Pose]) -> bool:
        waited_s = time_s - self._searched_s
        if not self._people:
            return waited_s >= _SEARCH_LOST_S[1]
        dancer = self._people[0].follower
        missing_s = self._missing_s(self._people[0])
        if missing_s > _MISSING_S:
            if any(self._is_covered(self._people[0], pose) for pose in poses):
                return min(waited_s, missing_s) >= _SEARCH_COVERED_S
            return waited_s >= min(max(missing_s / 4, _SEARCH_LOST_S[0]), _SEARCH_LOST_S[1])
        if waited_s >= _SEARCH_LOST_S[1] and any(self._is_hidden_by(dancer, person) for person in self._people[1:]):
            return True
        if self._dancer_at_search and dancer.region.sides_from(self._dancer_at_search.region) > _SEARCH_TRAVEL_SIDES:
            return True
        if self._searched_s - _CLEAR_S < dancer.obscured_s <= time_s - _CLEAR_S and waited_s >= _SEARCH_STILL_S:
            return True
        return waited_s >= (_SEARCH_DANCING_S if dancer.liveliness > _DANCING else _SEARCH_STILL_S)

    def _is_hidden_by(self, dancer: Follower, person: _Person) -> bool:
        """Whether they vanished into the dancer just now. Only finding them again shows whose body the track is on."""
        vanished = _MISSING_S < self._missing_s(person) < _HIDDEN_S
        return vanished and person.follower.region.sides_from(dancer.region) < _NEAR_SIDES

    def _recognise(self, frame: Frame, poses: list[Pose]) -> list[Sighting]:
        """Gives each pose to the person it fits best, or to a new one."""
        found = [(pose, Appearance.of(pose, frame)) for pose in poses]
        fits = [
            (person.follower.mismatch(*each), index, person)
            for person in self._people
            for index, each in enumerate(found)
        ]
        owners: dict[int, _Person] = {}
        for mismatch, index, person in sorted(fits, key=lambda fit: fit[0]):
            if mismatch < math.inf and index not in owners and person not in owners.values():
                owners[index] = person
        return [self._sight(owners.get(index), frame, *each) for index, each in enumerate(found)]

    def _sight(self, person: _Person | None, frame: Frame, pose: Pose, appearance: Appearance) -> Sighting:
        if person is None:
            person = _Person(self._met, Follower(pose, appearance))
            self._people.append(person)
            self._met += 1
            step_s = 0.01
        else:
            followed_s = person.follower.followed_s
            person.follower.update(pose, appearance)
            step_s = person.follower.followed_s - followed_s
        person.promise = _prominence(pose, frame) * (0.1 + person.follower.liveliness)
        person.merit += person.promise * step_s
        return Sighting(person.number, pose, appearance, person.promise * step_s)


def _prominence(pose: Pose, frame: Frame) -> float:
    """Whoever is filmed is large, near the middle and wholly in view."""
    width_px, height_px = frame.size_px
    size = math.sqrt(min(pose.region.side_px / height_px, 1.3))
    off_centre = min(abs(2 * pose.region.x_px / width_px - 1), 1)
    return size * (1 - 0.6 * off_centre) * pose.clarity * (0.5 + 0.5 * float(pose.confidence.mean()))
