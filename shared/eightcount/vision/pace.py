"""Which frames need the network, and which can be interpolated."""

import math

import numpy as np

from eightcount.vision.pose import BODY_JOINTS, SEEN, Pose

# The longest step between inferred frames, for fast and for slow movement. At 30 fps these are two and three frames;
# at 25 fps, one and two; at 15 fps, one.
_STEP_S = (0.075, 0.105)
# Movements of the fastest joint in one step, in region sides: what to aim for, and what interpolates too poorly.
_USUAL_MOVE = 0.05
_HIT_MOVE = 0.13
# Going back for a hit is paid for by the steps saved elsewhere, which bounds the cost of the wildest dance.
_INFERENCES_PER_S = 15.3
_MAX_CREDIT = 8.0


class Pace:
    """Goes by time, so a faster camera costs no more inference."""

    def __init__(self) -> None:
        self._previous_s = self._inferred_s = -math.inf
        self._step_s = _STEP_S[0]
        self._credit = 2.0

    def wants(self, time_s: float) -> bool:
        """Ask for every frame in turn. True if the next, expected one interval on, would be too late."""
        next_s = 2 * time_s - self._previous_s
        self._previous_s = time_s
        if next_s - self._inferred_s <= self._step_s:
            return False
        earned = _INFERENCES_PER_S * min(time_s - self._inferred_s, _STEP_S[1])
        self._credit = min(max(self._credit + earned - 1, 0), _MAX_CREDIT)
        self._inferred_s, self._step_s = time_s, _STEP_S[0]
        return True

    def is_halfway(self, time_s: float) -> bool:
        """Whether this time is about halfway through the present step, or later."""
        return time_s - self._inferred_s >= 0.4 * self._step_s

    def moved(self, earlier: Pose, later: Pose) -> bool:
        """Sets the next step from the last. True if the last held a hit, so a frame inside it is needed after all."""
        seen = later.confidence[BODY_JOINTS] >= SEEN
        moves_px = np.hypot(*(later.keypoints_px - earlier.keypoints_px)[BODY_JOINTS].T)
        move = float(moves_px.max(initial=1e-6, where=seen)) / later.region.side_px
        self._step_s = min(max((later.time_s - earlier.time_s) * _USUAL_MOVE / move, _STEP_S[0]), _STEP_S[1])
        if move < _HIT_MOVE or self._credit < 1:
            return False
        self._credit -= 1
        return True
