"""A motion as scoring sees it: twelve smoothed bones of standard length, free of the dancer's size and place."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import cached_property

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.motion.filming import Filming
from eightcount.motion.filters import noise_density, noise_gain
from eightcount.motion.motion import Motion
from eightcount.motion.resample import MAX_GAP_S, resample
from eightcount.motion.skeleton import Joint, other_side
from eightcount.motion.unseen import or_zero, seen_median
from eightcount.scoring.review import BodyPart
from eightcount.scoring.smoothing import smooth
from eightcount.vectors import squared, unit

FPS = 60
MIN_DURATION_S = 1.0
CUTOFF_HZ = 4.5
COARSE_CUTOFF_HZ = 2.75
# A limb seen less often than this is the network's guess at the edge of the picture.
MIN_SEEN_SHARE = 0.2
# Smoothing is unreliable this close to a gap or to the end.
EDGE_FRAMES = 5
POSTURE_HZ = 0.25
# Beyond these, more distance or speed adds little, so that a quiet limb still has a say beside a wild one.
SOFT_DISTANCE_M = 0.1
SOFT_SPEED = 0.5

Spans = Sequence[tuple[float, float]]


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

UPPER, LOWER = slice(0, 8, 2), slice(1, 8, 2)
_ANKLES = [Joint.L_ANKLE, Joint.R_ANKLE]
_ACROSS = [Bone.SHOULDERS, Bone.HIPS]
_OTHER_SIDE = [Bone[other_side(bone.name.lower()).upper()] for bone in Bone]
# Exchanging the sides also turns round the bones that run across.
_MIRROR_SIGNS = np.array([(1, -1, -1) if bone in _ACROSS else (-1, 1, 1) for bone in Bone], np.float32)
_LIMB_JOINTS = np.array(
    [
        [Joint[f"{side}_{name}"] for name in names]
        for names in (("SHOULDER", "ELBOW", "WRIST"), ("HIP", "KNEE", "ANKLE"))
        for side in "LR"
    ]
)


@dataclass(frozen=True, eq=False)
class Body:
    """Frame `k` is at `(first_frame + k) / FPS` seconds on the dancer's own clock. NaN is unseen."""

    first_frame: int
    bones_m: FloatArray  # (frames, 12, 3); shoulders and hips point to the dancer's left
    bone_noise: FloatArray  # (12,) noise densities
    tip_noise: FloatArray
    single_view: bool
    filming: Filming | None = None
    depth_weight: float = 1.0  # how far z is trusted
    cutoffs_hz: tuple[float, ...] = (CUTOFF_HZ,)  # every smoothing so far
    played_s: Spans | None = None  # the stretches of music that a take had, if not all of it
    _smoothed: dict[float, "Body"] = field(default_factory=dict, init=False, repr=False)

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
        tips_m = _tips(self.bones_m)
        tips_m[..., 2] *= self.depth_weight
        return tips_m

    @cached_property
    def velocity(self) -> FloatArray:
        velocity = _rate(self.tips_m)
        unseen = np.isnan(self.tips_m[..., 0])
        if unseen.any():
            unseen_so_far = np.pad(unseen, ((EDGE_FRAMES + 1, EDGE_FRAMES), (0, 0))).cumsum(axis=0)
            velocity[unseen_so_far[2 * EDGE_FRAMES + 1 :] > unseen_so_far[: len(self)]] = np.nan
        velocity[:EDGE_FRAMES] = velocity[-EDGE_FRAMES:] = np.nan
        return velocity

    @cached_property
    def acceleration(self) -> FloatArray:
        return _rate(self.velocity)

    @cached_property
    def movement(self) -> FloatArray:
        """(frames, 24, 3) each tip's offset from the slowly changing posture, then its velocity. NaN is unseen.

        Directions are kept: speed alone would match equally well on every beat.
        """
        tips_m, velocity = self.coarse.tips_m, self.coarse.velocity
        movement = np.full((len(self), 2 * len(Bone), 3), np.nan, np.float32)
        # Posture is an average over seconds. Taken from other music for one dancer, it would read as lateness.
        for frames in self.played_frames:
            offsets_m = tips_m[frames] - smooth(tips_m[frames], FPS, POSTURE_HZ)
            movement[frames, : len(Bone)] = _softened(offsets_m, SOFT_DISTANCE_M)
            movement[frames, len(Bone) :] = _softened(velocity[frames], SOFT_SPEED)
        return movement

    @property
    def played_frames(self) -> list[slice]:
        if self.played_s is None:
            return [slice(0, len(self))]
        spans = [
            [min(max(round(at_s * FPS) - self.first_frame, 0), len(self)) for at_s in span] for span in self.played_s
        ]
        return [slice(start, stop) for start, stop in spans if stop > start + 1]

    @property
    def coarse(self) -> "Body":
        """The steps without their fine detail, which is where noise and personal style live."""
        return self.smoothed(COARSE_CUTOFF_HZ)

    def smoothed(self, cutoff_hz: float) -> "Body":
        if cutoff_hz not in self._smoothed:
            bones_m = smooth(self.bones_m, FPS, cutoff_hz)
            self._smoothed[cutoff_hz] = replace(self, bones_m=bones_m, cutoffs_hz=(*self.cutoffs_hz, cutoff_hz))
        return self._smoothed[cutoff_hz]

    def tip_noise_energy(self, derivative: int) -> FloatArray:
        """(12,) what noise adds to the squared position, speed or acceleration of each tip."""
        gain = noise_gain(FPS, *self.cutoffs_hz, derivative=derivative)
        return self.tip_noise * (gain * (2 + self.depth_weight**2))

    def during(self, frames: range) -> "Body":
        """Frames are counted from time 0, and must exist."""
        start = frames.start - self.first_frame
        return replace(self, first_frame=frames.start, bones_m=self.bones_m[start : start + len(frames)])

    def mirrored(self) -> "Body":
        def mirror(vectors: FloatArray) -> FloatArray:
            by_bone = vectors.reshape(len(vectors), -1, len(Bone), 3)
            return np.asarray(by_bone.take(_OTHER_SIDE, axis=2) * _MIRROR_SIGNS).reshape(vectors.shape)

        return self._mapped(mirror, _OTHER_SIDE, self.depth_weight, keeps_movement=True)

    def turned(self, rotation: FloatArray, depth_weight: float) -> "Body":
        def turn(vectors: FloatArray) -> FloatArray:
            return (vectors.reshape(-1, 3) @ rotation.T.astype(vectors.dtype)).reshape(vectors.shape)

        return self._mapped(turn, list(Bone), depth_weight, keeps_movement=depth_weight == self.depth_weight == 1)

    def _mapped(
        self, change: Callable[[FloatArray], FloatArray], bones: list[Bone], depth_weight: float, keeps_movement: bool
    ) -> "Body":
        """Smoothing is linear, so what has been smoothed already is changed likewise, which is far cheaper."""
        bone_noise, tip_noise = self.bone_noise[bones], self.tip_noise[bones]
        body = replace(
            self, bones_m=change(self.bones_m), depth_weight=depth_weight, bone_noise=bone_noise, tip_noise=tip_noise
        )
        if coarse := self._smoothed.get(COARSE_CUTOFF_HZ):
            body._smoothed[COARSE_CUTOFF_HZ] = coarse._mapped(change, bones, depth_weight, keeps_movement)
        if keeps_movement and "movement" in vars(self):
            vars(body)["movement"] = change(self.movement)
        return body


def frames_of(motion: Motion) -> range:
    """The frames that lie within a motion, counted from time 0."""
    return range(math.ceil(motion.times_s[0] * FPS - 1e-6), math.floor(motion.times_s[-1] * FPS + 1e-6) + 1)


def body_of(motion: Motion, frames: range | None = None) -> Body:
    """The motion must last at least MIN_DURATION_S."""
    bones_m = _bones(motion.joints_m)
    lengths_m = np.sqrt(squared(bones_m))
    seen = lengths_m > 0
    # Half a leg says nothing about a step, and is mostly a guess.
    for leg in (BodyPart.LEFT_LEG, BodyPart.RIGHT_LEG):
        seen[:, PARTS[leg]] = seen[:, PARTS[leg]].all(axis=1, keepdims=True)
    seen[:, seen.sum(axis=0) < MIN_SEEN_SHARE * seen.sum(axis=0).max()] = False
    bones_m[~seen] = np.nan
    # A fast camera's extra frames are not averaged, so they do not thin its noise.
    rate = min(motion.fps, FPS)
    usual_m, noise = seen_median(np.where(seen, lengths_m, np.nan)), noise_density(bones_m, rate)
    # Noise across a bone makes it look longer.
    usual_m = np.sqrt(np.maximum(usual_m**2 - 2 * rate * noise, usual_m**2 / 2))
    # Both sides are equally long, and a camera can only make one look shorter.
    scales = LENGTHS_M / np.fmax(usual_m, usual_m[_OTHER_SIDE])
    bones_m *= scales[:, None]
    bone_noise = or_zero(noise * scales**2)
    tip_noise = bone_noise.copy()
    tip_noise[LOWER] = noise_density(bones_m[:, UPPER] + bones_m[:, LOWER], rate)
    tip_noise[_ACROSS] /= 4

    frames = frames or frames_of(motion)
    even_m = resample(motion.times_s, bones_m, np.arange(frames.start, frames.stop) / FPS, max_gap_s=MAX_GAP_S)
    return Body(frames.start, smooth(even_m, FPS, CUTOFF_HZ), bone_noise, tip_noise, motion.single_view, motion.filming)


def _bones(joints_m: FloatArray) -> FloatArray:
    if np.isnan(joints_m[:, _ANKLES]).all():
        # Some marker sets have heels and no ankles.
        joints_m = joints_m.copy()
        joints_m[:, _ANKLES] = joints_m[:, [Joint.L_HEEL, Joint.R_HEEL]]

    def middle(left: Joint, right: Joint) -> FloatArray:
        return np.asarray((joints_m[:, left] + joints_m[:, right]) / 2, dtype=float)

    ears_m = middle(Joint.L_EAR, Joint.R_EAR)
    head_m = ears_m if np.isfinite(ears_m).any() else joints_m[:, Joint.NOSE]
    neck_m = middle(Joint.L_SHOULDER, Joint.R_SHOULDER)
    trunk_m = [
        neck_m - middle(Joint.L_HIP, Joint.R_HIP),
        joints_m[:, Joint.L_SHOULDER] - joints_m[:, Joint.R_SHOULDER],
        joints_m[:, Joint.L_HIP] - joints_m[:, Joint.R_HIP],
        head_m - neck_m,
    ]
    return np.concatenate(
        [np.diff(joints_m[:, _LIMB_JOINTS], axis=2).reshape(-1, 8, 3), np.stack(trunk_m, axis=1)], axis=1
    )


def _tips(bones_m: FloatArray) -> FloatArray:
    tips_m = bones_m.copy()
    tips_m[:, LOWER] += bones_m[:, UPPER]
    tips_m[:, Bone.SHOULDERS : Bone.HIPS + 1] /= 2
    return tips_m


def _rate(values: FloatArray) -> FloatArray:
    """Per second. The first and last frames have none."""
    rate = np.full_like(values, np.nan)
    np.subtract(values[2:], values[:-2], out=rate[1:-1])
    rate *= FPS / 2
    return rate


def _softened(vectors: FloatArray, knee: float) -> FloatArray:
    return np.asarray(vectors / np.sqrt(knee**2 + squared(vectors))[..., None])
