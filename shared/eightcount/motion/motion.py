"""One dancer's joints over time."""

from dataclasses import dataclass, replace

import numpy as np

from eightcount.arrays import BoolArray, FloatArray
from eightcount.motion.filming import Filming
from eightcount.motion.skeleton import JOINT_COUNT, LEFT_RIGHT_SWAP

# Of what a rig records.
TAKE_FPS = 30


@dataclass(frozen=True, slots=True, eq=False)
class Motion:
    """Metres, right-handed, y up. A joint that was not seen is NaN, with confidence 0.

    A source with one point for the head puts it at the nose.
    With `single_view`, x runs to the right of the picture and z towards the camera, and z is only an estimate.
    """

    times_s: FloatArray  # (frames,), strictly increasing, not always evenly spaced
    joints_m: FloatArray  # (frames, 33, 3)
    confidence: FloatArray  # (frames, 33), 0 to 1
    single_view: bool = False
    filming: Filming | None = None  # known when it was tracked from one video

    def __post_init__(self) -> None:
        frames = len(self.times_s)
        if self.joints_m.shape != (frames, JOINT_COUNT, 3) or self.confidence.shape != (frames, JOINT_COUNT):
            raise ValueError(f"{frames} times, joints {self.joints_m.shape}, confidence {self.confidence.shape}")
        if not (np.diff(self.times_s) > 0).all():
            raise ValueError("times must increase")

    @classmethod
    def from_joints(cls, times_s: FloatArray, joints_m: FloatArray, *, single_view: bool = False) -> "Motion":
        """For a source without confidences: whatever is not NaN is certain."""
        return cls(times_s, joints_m, np.isfinite(joints_m).all(axis=-1).astype(float), single_view)

    @property
    def seen(self) -> BoolArray:
        """(frames, 33)"""
        return np.asarray(np.isfinite(self.joints_m).all(axis=-1))

    @property
    def duration_s(self) -> float:
        return float(self.times_s[-1] - self.times_s[0]) if len(self.times_s) else 0.0

    @property
    def fps(self) -> float:
        """The mean frame rate; 0 with fewer than two frames."""
        return (len(self.times_s) - 1) / self.duration_s if self.duration_s else 0.0

    def between(self, start_s: float, end_s: float) -> "Motion":
        kept = (self.times_s >= start_s) & (self.times_s <= end_s)
        return replace(self, times_s=self.times_s[kept], joints_m=self.joints_m[kept], confidence=self.confidence[kept])

    def mirrored(self) -> "Motion":
        # Negating x alone would label the left arm as the right one.
        joints_m = self.joints_m[:, LEFT_RIGHT_SWAP] * (-1, 1, 1)
        return replace(self, joints_m=joints_m, confidence=self.confidence[:, LEFT_RIGHT_SWAP])
