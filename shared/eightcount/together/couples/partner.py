"""What is measured of one dancer: the speed of each foot, and how far each hand is from the hips."""

from dataclasses import dataclass, replace

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.motion.filters import low_pass
from eightcount.motion.motion import Motion
from eightcount.motion.resample import resample
from eightcount.motion.skeleton import Joint
from eightcount.together.couples.peaks import between_samples, blurred, clear_peaks

ROLES = ("leader", "follower")
SIDES = ("left", "right")
RATE_HZ = 100

_JOINTS = [Joint.L_ANKLE, Joint.R_ANKLE, Joint.L_WRIST, Joint.R_WRIST, Joint.L_HIP, Joint.R_HIP]
# A step has little above this. A rig's errors, where partners hide each other's feet, have much.
_CUTOFF_HZ = 4
# A longer gap can hide the peak of a step.
_MAX_GAP_S = 0.15
# A joint that goes this far and this fast from one frame to the next was mistaken for another.
_JUMP_M, _JUMP_M_S = 0.15, 10
_BLUR_COUNTS = 0.2
_STEPS_APART_COUNTS = 1.2
_SLOWEST_STEP_M_S = 0.12
_SLOWEST_STEP_SHARE = 0.12  # of the dancer's quick steps, since a planted foot shakes with them


@dataclass(frozen=True, slots=True, eq=False)
class Partner:
    """At RATE_HZ, and NaN where unseen."""

    times_s: FloatArray
    speeds_m_s: FloatArray  # (frames, (left, right))
    reaches_m: FloatArray  # (frames, (left, right))
    first_foot: int  # the one that steps on 1 and 3

    @classmethod
    def of(cls, motion: Motion, times_s: FloatArray, first_foot: int) -> "Partner":
        joints_m = _without_jumps(motion.times_s, motion.joints_m[:, _JOINTS])
        joints_m = low_pass(resample(motion.times_s, joints_m, times_s, max_gap_s=_MAX_GAP_S), RATE_HZ, _CUTOFF_HZ)
        speeds_m_s = np.linalg.norm(np.gradient(joints_m[:, :2], 1 / RATE_HZ, axis=0), axis=-1)
        reaches_m = np.linalg.norm(joints_m[:, 2:4] - joints_m[:, 4:].mean(axis=1, keepdims=True), axis=-1)
        return cls(times_s, speeds_m_s, reaches_m, first_foot)

    @property
    def feet(self) -> tuple[int, int]:
        """The foot for 1 and 3, then the foot for 5 and 7."""
        return self.first_foot, 1 - self.first_foot

    @property
    def balance_m_s(self) -> FloatArray:
        """How much faster the first foot is than the other; 0 where unseen."""
        return np.nan_to_num(self.speeds_m_s[:, self.feet[0]] - self.speeds_m_s[:, self.feet[1]])

    def on_other_foot(self) -> "Partner":
        return replace(self, first_foot=1 - self.first_foot)

    def frames(self, start_s: float, end_s: float) -> slice:
        return slice(*np.searchsorted(self.times_s, (start_s, end_s)))

    def saw(self, foot: int, start_s: float, end_s: float) -> bool:
        inside = self.times_s[0] <= start_s and end_s <= self.times_s[-1]
        return bool(inside and np.isfinite(self.speeds_m_s[self.frames(start_s, end_s), foot]).all())

    def peaks_s(self, foot: int, beat_s: float) -> FloatArray:
        """When the foot is fastest in each of its steps."""
        both_m_s = np.nan_to_num(self.speeds_m_s)
        slowest_m_s = max(_SLOWEST_STEP_M_S, _SLOWEST_STEP_SHARE * float(np.percentile(both_m_s, 95)))
        speeds_m_s = blurred(both_m_s[:, foot], _BLUR_COUNTS * beat_s * RATE_HZ)
        peaks = clear_peaks(speeds_m_s, round(_STEPS_APART_COUNTS * beat_s * RATE_HZ), slowest_m_s)
        return np.asarray(self.times_s[0] + between_samples(speeds_m_s, peaks) / RATE_HZ)


def _without_jumps(times_s: FloatArray, joints_m: FloatArray) -> FloatArray:
    moves_m = np.linalg.norm(np.diff(joints_m, axis=0), axis=-1)
    jumps = np.pad(moves_m > np.maximum(_JUMP_M, _JUMP_M_S * np.diff(times_s))[:, None], ((1, 1), (0, 0)))
    return np.where((jumps[:-1] | jumps[1:])[..., None], np.nan, joints_m)
