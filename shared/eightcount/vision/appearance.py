"""Telling people apart by the colours they wear."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.motion.skeleton import JOINT_COUNT, Joint
from eightcount.vision.frame import Frame
from eightcount.vision.pose import SEEN, Pose

ALIKE = 25.0  # sightings of one person seldom have a larger `Appearance.difference`

_SHOULDERS = (Joint.L_SHOULDER, Joint.R_SHOULDER)
_ELBOWS = (Joint.L_ELBOW, Joint.R_ELBOW)
_HIPS = (Joint.L_HIP, Joint.R_HIP)
_KNEES = (Joint.L_KNEE, Joint.R_KNEE)
_ANKLES = (Joint.L_ANKLE, Joint.R_ANKLE)
# Each part is sampled on both sides of the body, so that turning round changes nothing. It runs from one pair of
# joints towards another, over a share of the way, and lies a share of the way in towards the other side.
_PARTS = (
    (_SHOULDERS, _HIPS, (0.1, 0.45), 0.25),
    (_SHOULDERS, _HIPS, (0.5, 0.85), 0.25),
    (_SHOULDERS, _ELBOWS, (0.2, 0.8), 0.0),
    (_HIPS, _KNEES, (0.15, 0.8), 0.0),
    (_KNEES, _ANKLES, (0.2, 0.8), 0.0),
)
_SAMPLES_A_SIDE = 7
# Shadows change brightness far more than hue.
_YUV_WEIGHTS = np.array([0.5, 1.5, 1.5])


def _sample_weights() -> FloatArray:
    """(parts, samples, 33): each sample's position as a mix of joints."""
    weights = np.zeros((len(_PARTS), 2, _SAMPLES_A_SIDE, JOINT_COUNT))
    for part, (starts, ends, span, inwards) in enumerate(_PARTS):
        along = np.linspace(*span, _SAMPLES_A_SIDE)
        for side in (0, 1):
            for joints, share in ((starts, 1 - along), (ends, along)):
                weights[part, side, :, joints[side]] = share * (1 - inwards)
                weights[part, side, :, joints[1 - side]] = share * inwards
    return weights.reshape(len(_PARTS), -1, JOINT_COUNT)


_SAMPLE_WEIGHTS = _sample_weights().reshape(-1, JOINT_COUNT)
_PART_WEIGHTS = _sample_weights().mean(axis=1)


@dataclass(frozen=True, slots=True, eq=False)
class Appearance:
    colours: FloatArray  # (parts, 3): chest, belly, upper arms, thighs, shins; NaN where not seen

    @classmethod
    def of(cls, pose: Pose, frame: Frame) -> Self:
        samples = frame.yuv_at(_SAMPLE_WEIGHTS @ pose.keypoints_px).reshape(len(_PARTS), -1, 3)
        # The middle half of the samples, so that a hand in front or a miss onto the wall counts for nothing.
        middle = np.sort(samples, axis=1)[:, 3:-3]
        colours = middle.sum(axis=1) * (_YUV_WEIGHTS / middle.shape[1])
        colours[_PART_WEIGHTS @ pose.confidence < SEEN] = np.nan
        return cls(colours)

    @classmethod
    def mean(cls, appearances: Iterable["Appearance"]) -> Self:
        colours = np.reshape([each.colours for each in appearances], (-1, len(_PARTS), 3))
        counts = np.isfinite(colours).sum(axis=0)
        return cls(np.nansum(colours, axis=0) / np.where(counts, counts, np.nan))

    def difference(self, other: "Appearance") -> float:
        """The mean colour distance over the parts seen in both, roughly in 8-bit levels; 0 if there are none."""
        distances = map(math.dist, self.colours.tolist(), other.colours.tolist())
        known = [distance for distance in distances if not math.isnan(distance)]
        return sum(known) / len(known) if known else 0.0

    def towards(self, other: "Appearance", share: float) -> "Appearance":
        mixed = self.colours + share * (other.colours - self.colours)
        return Appearance(np.where(np.isnan(mixed), np.fmax(self.colours, other.colours), mixed))


def odd_difference(usual: float) -> float:
    """The difference from their mean look that stands out for someone. Plain clothes vary less than bold ones."""
    return max(ALIKE / 3, 2.5 * usual)
