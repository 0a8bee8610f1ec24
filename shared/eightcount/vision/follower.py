"""Following one person from frame to frame."""

import math

import numpy as np

from eightcount.vision.appearance import ALIKE, Appearance, odd_difference
from eightcount.vision.pose import BODY_JOINTS, SEEN, Pose, Region

# MediaPipe's One Euro filter on the body's axis. The network's output depends on its framing, so this matters.
_MIN_CUTOFF_HZ = 0.01
_CUTOFF_PER_BODY_SIZE = 10.0
_VELOCITY_CUTOFF_HZ = 1.0
# After a gap this long the filter's memory says nothing about where the person is.
_STALE_S = 0.3

_APPEARANCE_MEMORY_S = 1.5

# Limb speed about the hips, in region sides a second: jitter stays under the first, and dancing passes the second.
_JITTER_SPEED = 0.02
_DANCING_SPEED = 0.08
_SPEED_SPAN_S = 0.25
_LIVELINESS_MEMORY_S = 1.0


class Follower:
    """Where to look for one person next, and whether what was found there is them. Its memory does not grow."""

    def __init__(self, pose: Pose, appearance: Appearance) -> None:
        self.pose = pose
        self.appearance = appearance
        self.followed_s = 0.0
        self.liveliness = 0.5  # from 0, keeping still lately, to 1, dancing
        self.obscured_s = -math.inf  # when they last looked unlike themselves, as if someone were in front
        self._usual_difference = ALIKE / 5
        self._axis_px = pose.axis_px
        self._axis_velocity = np.zeros((2, 2))
        self._speed_origin = pose

    @property
    def region(self) -> Region:
        return Region.around(self._axis_px)

    def mismatch(self, pose: Pose, appearance: Appearance) -> float:
        """Lower is likelier to be this person. Infinite for other clothes, or a place they cannot have reached."""
        clothes = self.appearance.difference(appearance) / ALIKE
        if clothes > 1 or not within_reach(self.pose, pose):
            return math.inf
        return clothes + 5 * self.pose.distance(pose) + min(pose.time_s - self.pose.time_s, 0.5)

    def update(self, pose: Pose, appearance: Appearance) -> None:
        """Takes a later sighting of the person."""
        elapsed_s = pose.time_s - self.pose.time_s
        step_s = min(elapsed_s, _STALE_S)
        self._filter_axis(pose, elapsed_s)
        self._measure_liveliness(pose)
        difference = self.appearance.difference(appearance)
        if difference > odd_difference(self._usual_difference):
            self.obscured_s = pose.time_s
        share = step_s / min(self.followed_s + 2 * step_s, _APPEARANCE_MEMORY_S)
        self._usual_difference += share * (difference - self._usual_difference)
        self.appearance = self.appearance.towards(appearance, share)
        self.followed_s += step_s
        self.pose = pose

    def _filter_axis(self, pose: Pose, elapsed_s: float) -> None:
        if elapsed_s > _STALE_S:
            self._axis_px, self._axis_velocity = pose.axis_px, np.zeros((2, 2))
            return
        body_size_px = 2 * math.dist(*pose.axis_px.tolist())
        velocity = (pose.axis_px - self.pose.axis_px) / (elapsed_s * body_size_px)
        self._axis_velocity += (velocity - self._axis_velocity) / (1 + 1 / (math.tau * _VELOCITY_CUTOFF_HZ * elapsed_s))
        cutoff_hz = _MIN_CUTOFF_HZ + _CUTOFF_PER_BODY_SIZE * np.abs(self._axis_velocity)
        self._axis_px = self._axis_px + (pose.axis_px - self._axis_px) / (1 + 1 / (math.tau * cutoff_hz * elapsed_s))

    def _measure_liveliness(self, pose: Pose) -> None:
        origin = self._speed_origin
        elapsed_s = pose.time_s - origin.time_s
        if elapsed_s < _SPEED_SPAN_S:
            return
        self._speed_origin = pose
        seen = BODY_JOINTS[np.minimum(pose.confidence, origin.confidence)[BODY_JOINTS] >= SEEN]
        if elapsed_s > 2 * _SPEED_SPAN_S or not len(seen):
            return
        moved_px = (pose.keypoints_px - origin.keypoints_px)[seen]
        speed = np.hypot(*(moved_px - moved_px.mean(axis=0)).T).mean() / (pose.region.side_px * elapsed_s)
        lively = min(max((speed - _JITTER_SPEED) / (_DANCING_SPEED - _JITTER_SPEED), 0.0), 1.0)
        self.liveliness += (lively - self.liveliness) * elapsed_s / _LIVELINESS_MEMORY_S


def within_reach(earlier: Pose, later: Pose) -> bool:
    """Whether one body can have been in both places: a leap at first, then walking pace."""
    elapsed_s = later.time_s - earlier.time_s
    reach = 0.08 + min(2 * elapsed_s, 0.2 + 0.5 * elapsed_s)
    growth = abs(later.region.growth_from(earlier.region))
    return later.region.sides_from(earlier.region) <= reach and growth <= 0.2 + 0.5 * elapsed_s
