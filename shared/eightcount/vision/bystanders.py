"""Who, of everyone in one video, is dancing in it."""

import statistics
from collections.abc import Sequence

import numpy as np

from eightcount.motion.skeleton import LEFT_RIGHT_SWAP
from eightcount.vectors import nearest_rotation
from eightcount.vision.appearance import ALIKE
from eightcount.vision.identity import is_a_thing
from eightcount.vision.pose import BODY_JOINTS
from eightcount.vision.trails import Trail, look_of, time_s

_MIN_SIGHTINGS = 5
# Shares of the most that anyone has.
_MIN_STAY = 0.2
_MIN_LIVELINESS = 0.35
_MIN_SIZE = 0.3
# A reflection is further away than its dancer, and moves as their other-handed double far more than as their copy.
_REFLECTION_SIZE = 0.87
_REFLECTION_MISFIT = 0.4
_UNLIKE_A_COPY = 0.7
_MIN_SHARED = 15


def dancers_among(trails: Sequence[Trail], most: int) -> tuple[list[Trail], int]:
    """The dancers, the longest seen first, and how many other people there were."""
    people = [trail for trail in trails if len(trail) >= _MIN_SIGHTINGS and not is_a_thing(trail)]
    if not people:
        return [], 0
    stayed = [trail for trail in people if len(trail) >= _MIN_STAY * max(map(len, people))]
    lively = [trail for trail in stayed if _liveliness(trail) >= _MIN_LIVELINESS * max(map(_liveliness, stayed))]
    near = [trail for trail in lively if _side_px(trail) >= _MIN_SIZE * max(map(_side_px, lively))]
    real = [trail for trail in near if not any(_reflects(trail, other) for other in near)]
    return real[:most], len(people) - len(real[:most]) - (len(near) - len(real))


def _liveliness(trail: Trail) -> float:
    """A crowd gives each sighting that for its merit."""
    return statistics.fmean(each.merit for each in trail)


def _side_px(trail: Trail) -> float:
    return statistics.median(each.pose.region.side_px for each in trail)


def _reflects(image: Trail, dancer: Trail) -> bool:
    if _side_px(image) > _REFLECTION_SIZE * _side_px(dancer) or look_of(image).difference(look_of(dancer)) > ALIKE:
        return False
    poses = {time_s(each): each.pose for each in dancer}
    pairs = [(each.pose.world_m, poses[time_s(each)].world_m) for each in image if time_s(each) in poses]
    if len(pairs) < _MIN_SHARED:
        return False
    image_m, dancer_m = np.array(pairs).swapaxes(0, 1)

    def misfit(double_m: np.ndarray) -> float:
        """What is left of the movement once the double is turned onto the image."""
        ours, theirs = image_m[:, BODY_JOINTS], double_m[:, BODY_JOINTS]
        theirs = theirs @ nearest_rotation(ours.reshape(-1, 3).T @ theirs.reshape(-1, 3)).T
        return float((ours - theirs)[..., :2].var(axis=0).sum() / (ours[..., :2].var(axis=0).sum() + 1e-9))

    as_reflection = misfit(dancer_m[:, LEFT_RIGHT_SWAP] * (-1, 1, 1))
    return as_reflection < min(_REFLECTION_MISFIT, _UNLIKE_A_COPY * misfit(dancer_m))
