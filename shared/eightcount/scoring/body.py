"""A motion as scoring sees it: twelve smoothed bones of standard length, free of the dancer's size and place."""

from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.motion.filters import low_pass, noise_density, noise_gain
from eightcount.motion.motion import Motion
from eightcount.motion.resample import MAX_GAP_S, resample
from eightcount.motion.skeleton import Joint, other_side
from eightcount.scoring.review import BodyPart
from eightcount.vectors import unit

FPS = 60
MIN_DURATION_S = 1.0
CUTOFF_HZ = 4.5
COARSE_CUTOFF_HZ = 2.75
# A limb seen less often than this is the network's guess at the edge of the picture.
MIN_SEEN_SHARE = 0.2
# Smoothing is unreliable this close to a gap or to the end.
EDGE_FRAMES = 5


class Bone(IntEnum):
    L_UPPER_ARM = 0
    L_FOREARM = 1
    R_UPPER_ARM = 2
    R_FOREARM = 3
    L_THIGH = 4
    L_SHIN = 5
    R_THIGH = 6
    R_SHIN = 7
    SPINE = 8
    SHOULDERS = 9
    HIPS = 10
    NECK = 11


PARTS = {
    BodyPart.LEFT_ARM: [Bone.L_UPPER_ARM, Bone.L_FOREARM],
    BodyPart.RIGHT_ARM: [Bone.R_UPPER_ARM, Bone.R_FOREARM],
    BodyPart.LEFT_LEG: [Bone.L_THIGH, Bone.L_SHIN],
    BodyPart.RIGHT_LEG: [Bone.R_THIGH, Bone.R_SHIN],
    BodyPart.TORSO: [Bone.SPINE, Bone.SHOULDERS, Bone.HIPS],
    BodyPart.HEAD: [Bone.NECK],
}
LIMBS = (BodyPart.LEFT_ARM, BodyPart.RIGHT_ARM, BodyPart.LEFT_LEG, BodyPart.RIGHT_LEG)
LENGTHS_M = np.array([0.28, 0.25, 0.28, 0.25, 0.42, 0.41, 0.42, 0.41, 0.5, 0.34, 0.2, 0.18])

_UPPER, _LOWER = slice(0, 8, 2), slice(1, 8, 2)
_ANKLES = [Joint.L_ANKLE, Joint.R_ANKLE]
_ACROSS = [Bone.SHOULDERS, Bone.HIPS]
_OTHER_SIDE = [Bone[other_side(bone.name.lower()).upper()] for bone in Bone]


@dataclass(frozen=True, eq=False)
class Body:
    """Frame `k` is at `(first_frame + k) / FPS` seconds on the dancer's own clock. NaN is unseen."""

    first_frame: int
    bones_m: FloatArray  # (frames, 12, 3); shoulders and hips point to the dancer's left
    bone_noise: FloatArray  # (12,) noise densities
    tip_noise: FloatArray
    single_view: bool
    depth_weight: float = 1.0  # how far z is trusted
    cutoffs_hz: tuple[float, ...] = (CUTOFF_HZ,)  # every smoothing so far

    def __len__(self) -> int:
        return len(self.bones_m)

    @property
    def axis_weights(self) -> FloatArray:
        return np.array([1, 1, self.depth_weight])

    @cached_property
    def directions(self) -> FloatArray:
        return unit(self.bones_m)

    @cached_property
    def tips_m(self) -> FloatArray:
        """Each bone's far end, from the root of its body part, so that no part shows another's fault."""
        return _tips(self.bones_m) * self.axis_weights

    @cached_property
    def velocity(self) -> FloatArray:
        velocity: FloatArray = np.gradient(self.tips_m, axis=0) * FPS
        unseen = np.pad(np.isnan(self.tips_m[..., 0]), ((EDGE_FRAMES, EDGE_FRAMES), (0, 0)), constant_values=True)
        velocity[np.lib.stride_tricks.sliding_window_view(unseen, 2 * EDGE_FRAMES + 1, axis=0).any(axis=-1)] = np.nan
        return velocity

    @cached_property
    def coarse(self) -> "Body":
        """The steps without their fine detail, which is where noise and personal style live."""
        return self.smoothed(COARSE_CUTOFF_HZ)

    def smoothed(self, cutoff_hz: float) -> "Body":
        return replace(self, bones_m=low_pass(self.bones_m, FPS, cutoff_hz), cutoffs_hz=(*self.cutoffs_hz, cutoff_hz))

    @cached_property
    def acceleration(self) -> FloatArray:
        return np.asarray(np.gradient(self.velocity, axis=0) * FPS)

    def tip_noise_energy(self, derivative: int) -> FloatArray:
        """(12,) what noise adds to the squared position, speed or acceleration of each tip."""
        return (
            self.tip_noise
            * noise_gain(FPS, *self.cutoffs_hz, derivative=derivative)
            * float(np.sum(self.axis_weights**2))
        )

    def mirrored(self) -> "Body":
        bones_m = self.bones_m[:, _OTHER_SIDE] * (-1, 1, 1)
        bones_m[:, _ACROSS] *= -1
        return replace(
            self, bones_m=bones_m, bone_noise=self.bone_noise[_OTHER_SIDE], tip_noise=self.tip_noise[_OTHER_SIDE]
        )

    def turned(self, rotation: FloatArray, depth_weight: float) -> "Body":
        return replace(self, bones_m=self.bones_m @ rotation.T, depth_weight=depth_weight)


def body_of(motion: Motion) -> Body:
    """The motion must last at least MIN_DURATION_S."""
    bones_m = _bones(motion.joints_m)
    lengths_m = np.linalg.norm(bones_m, axis=-1)
    seen = lengths_m > 0
    # Half a leg says nothing about a step, and is mostly a guess.
    for leg in (BodyPart.LEFT_LEG, BodyPart.RIGHT_LEG):
        seen[:, PARTS[leg]] = seen[:, PARTS[leg]].all(axis=1, keepdims=True)
    seen[:, seen.sum(axis=0) < MIN_SEEN_SHARE * seen.sum(axis=0).max()] = False
    bones_m[~seen] = np.nan
    # A fast camera's extra frames are not averaged, so they do not thin its noise.
    rate = min(motion.fps, FPS)
    usual_m = np.array(
        [np.median(each[at]) if at.any() else np.nan for each, at in zip(lengths_m.T, seen.T, strict=True)]
    )
    # Noise across a bone makes it look longer.
    usual_m = np.sqrt(np.maximum(usual_m**2 - 2 * rate * noise_density(bones_m, rate), usual_m**2 / 2))
    # Both sides are equally long, and a camera can only make one look shorter.
    bones_m *= (LENGTHS_M / np.fmax(usual_m, usual_m[_OTHER_SIDE]))[:, None]

    frames = np.arange(np.ceil(motion.times_s[0] * FPS - 1e-6), np.floor(motion.times_s[-1] * FPS + 1e-6) + 1)
    even_m = resample(motion.times_s, bones_m, frames / FPS, max_gap_s=MAX_GAP_S)
    bone_noise, tip_noise = noise_density(bones_m, rate), noise_density(_tips(bones_m), rate)
    return Body(int(frames[0]), low_pass(even_m, FPS, CUTOFF_HZ), bone_noise, tip_noise, motion.single_view)


def _bones(joints_m: FloatArray) -> FloatArray:
    if np.isnan(joints_m[:, _ANKLES]).all():
        # Some marker sets have heels and no ankles.
        joints_m = joints_m.copy()
        joints_m[:, _ANKLES] = joints_m[:, [Joint.L_HEEL, Joint.R_HEEL]]

    def middle(left: Joint, right: Joint) -> FloatArray:
        return np.asarray((joints_m[:, left] + joints_m[:, right]) / 2, dtype=float)

    limbs = [
        [Joint[f"{side}_{name}"] for name in names]
        for names in (("SHOULDER", "ELBOW", "WRIST"), ("HIP", "KNEE", "ANKLE"))
        for side in "LR"
    ]
    ears_m = middle(Joint.L_EAR, Joint.R_EAR)
    head_m = ears_m if np.isfinite(ears_m).any() else joints_m[:, Joint.NOSE]
    neck_m = middle(Joint.L_SHOULDER, Joint.R_SHOULDER)
    trunk_m = [
        neck_m - middle(Joint.L_HIP, Joint.R_HIP),
        joints_m[:, Joint.L_SHOULDER] - joints_m[:, Joint.R_SHOULDER],
        joints_m[:, Joint.L_HIP] - joints_m[:, Joint.R_HIP],
        head_m - neck_m,
    ]
    return np.concatenate([np.diff(joints_m[:, limbs], axis=2).reshape(-1, 8, 3), np.stack(trunk_m, axis=1)], axis=1)


def _tips(bones_m: FloatArray) -> FloatArray:
    tips_m = bones_m.copy()
    tips_m[:, _LOWER] += bones_m[:, _UPPER]
    tips_m[:, _ACROSS] /= 2
    return tips_m
