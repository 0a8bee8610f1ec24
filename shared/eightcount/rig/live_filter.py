"""The low-lag estimate of a body's joints: a Kalman filter for each joint, fed one camera's rays at a time.

Cameras need not agree on when they look, so they can take turns.
"""

import math
from bisect import bisect_right
from dataclasses import dataclass

import numpy as np

from eightcount.arrays import FloatArray, IntArray
from eightcount.motion.skeleton import JOINT_COUNT, Joint
from eightcount.rig.sighting import Sighting
from eightcount.vectors import dot

TORSO = [Joint.L_SHOULDER, Joint.R_SHOULDER, Joint.L_HIP, Joint.R_HIP]

# How freely each joint's velocity changes, in m²/s³.
_AGILITY = np.full(JOINT_COUNT, 2.5)
_AGILITY[[Joint.L_ELBOW, Joint.R_ELBOW, Joint.L_KNEE, Joint.R_KNEE]] = 10.0
_AGILITY[Joint.L_WRIST : Joint.R_THUMB + 1] = 30.0
_AGILITY[Joint.L_ANKLE :] = 20.0
# A dancer's limb does not keep its speed for long, so one that is out of sight coasts to a stop.
_COAST_S = 0.4
_ACROSS_RAY_M = 0.015
# One camera knows depth only by the network's guess. That holds the body together while the others cannot see it.
_ALONG_RAY_M = 0.8
_SURPRISING_M = 0.15
_MIN_WEIGHT = 0.02
# A slower camera's sighting is slotted in among those of the last moments.
_REWIND_S = 0.5
# Each camera pulls a joint its own way in turn. Wobbles up to about this size are halved, and larger moves pass.
_WOBBLE_M = 0.05
_EYE = np.eye(3)


@dataclass(frozen=True, slots=True, eq=False)
class _State:
    time_s: float
    mean: FloatArray  # (33, 6): position, velocity
    covariance: FloatArray  # (33, 6, 6)
    sighting: Sighting | None


class LiveFilter:
    def __init__(self, time_s: float, joints_m: FloatArray) -> None:
        """`joints_m` is (33, 3) with no NaN."""
        covariance = np.tile(np.diag([0.05**2] * 3 + [0.5**2] * 3), (JOINT_COUNT, 1, 1))
        self._states = [_State(time_s, np.hstack([joints_m, np.zeros_like(joints_m)]), covariance, None)]
        self._shown = time_s, joints_m, np.zeros_like(joints_m)

    def joints_at(self, time_s: float) -> FloatArray:
        """(33, 3), never NaN: whether a joint was seen is the caller's to know."""
        state = self._states[self._index_before(time_s)]
        return state.mean[:, :3] + state.mean[:, 3:] * _carry_s(max(time_s - state.time_s, 0))

    def show(self, time_s: float) -> FloatArray:
        """`joints_at`, steadied for the eye. Call it once for each pose, at increasing times."""
        shown_s, shown_m, shown_m_s = self._shown
        joints_m, velocity_m_s = self.joints_at(time_s), self._states[-1].mean[:, 3:]
        wobble_m = joints_m - shown_m - (velocity_m_s + shown_m_s) / 2 * (time_s - shown_s)
        joints_m = joints_m - wobble_m / (2 + 2 * dot(wobble_m, wobble_m) / _WOBBLE_M**2)[:, None]
        self._shown = time_s, joints_m, velocity_m_s
        return joints_m

    def add(self, sighting: Sighting) -> None:
        place = self._index_before(sighting.time_s) + 1
        later = [state.sighting for state in self._states[place:] if state.sighting]
        del self._states[place:]
        for each in (sighting, *later):
            self._states.append(_corrected(self._states[-1], each))
        del self._states[: self._index_before(self._states[-1].time_s - _REWIND_S)]

    def relabel(self, order: IntArray) -> None:
        last = self._states[-1]
        self._states = [_State(last.time_s, last.mean[order], last.covariance[order], None)]

    def _index_before(self, time_s: float) -> int:
        return max(bisect_right(self._states, time_s, key=lambda state: state.time_s) - 1, 0)


def _carry_s(elapsed_s: float) -> float:
    return _COAST_S * -math.expm1(-elapsed_s / _COAST_S)


def _advanced(state: _State, step_s: float) -> tuple[FloatArray, FloatArray]:
    transition = _for_three_axes(1, _carry_s(step_s), 0, math.exp(-step_s / _COAST_S))
    free_s = min(step_s, 2 * _COAST_S)
    wander = _for_three_axes(free_s**3 / 3, free_s**2 / 2, free_s**2 / 2, free_s)
    return state.mean @ transition.T, transition @ state.covariance @ transition.T + _AGILITY[:, None, None] * wander


def _for_three_axes(a: float, b: float, c: float, d: float) -> FloatArray:
    """The (6, 6) matrix that applies [[a, b], [c, d]] to each axis's position and velocity."""
    return np.reshape(np.array([[a, b], [c, d]])[:, None, :, None] * _EYE[:, None], (6, 6))


def _corrected(state: _State, sighting: Sighting) -> _State:
    step_s = max(sighting.time_s - state.time_s, 0)
    mean, covariance = _advanced(state, step_s)
    rays, offsets_m = sighting.rays, mean[:, :3] - sighting.camera.centre_m
    ranges_m = dot(offsets_m, rays)
    across_m = rays * ranges_m[:, None] - offsets_m
    along_m = sighting.depths_m - ranges_m
    along_m -= along_m[TORSO].mean()

    weights = np.maximum(sighting.confidence**2, _MIN_WEIGHT) / (1 + dot(across_m, across_m) / _SURPRISING_M**2)
    along_ray = rays[:, :, None] * rays[:, None, :]
    noise = (_ACROSS_RAY_M**2 / weights)[:, None, None] * (_EYE - along_ray) + _ALONG_RAY_M**2 * along_ray
    gain = np.linalg.solve(covariance[:, :3, :3] + noise, covariance[:, :3]).transpose(0, 2, 1)
    mean = mean + (gain @ (across_m + rays * along_m[:, None])[:, :, None])[:, :, 0]
    covariance = covariance - gain @ covariance[:, :3]
    return _State(state.time_s + step_s, mean, (covariance + covariance.transpose(0, 2, 1)) / 2, sighting)
