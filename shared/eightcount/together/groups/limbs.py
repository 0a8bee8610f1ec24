"""The 13 limbs between 14 points of the body."""

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.motion.skeleton import Joint, other_side
from eightcount.scoring.body import LENGTHS_M, Body, Bone
from eightcount.scoring.review import BodyPart

_PAIRED = ("shoulder", "elbow", "wrist", "hip", "knee", "ankle")
POINTS = ("head", "neck", *(f"{side}_{joint}" for joint in _PAIRED for side in "lr"))

# Each limb's two points, its body part, and the mix of scoring's bones that points along it.
_LIMBS: dict[str, tuple[str, str, BodyPart, dict[Bone, float]]] = {
    "head": ("neck", "head", BodyPart.HEAD, {Bone.NECK: 1}),
    "l_shoulder": ("neck", "l_shoulder", BodyPart.TORSO, {Bone.SHOULDERS: 0.5}),
    "r_shoulder": ("neck", "r_shoulder", BodyPart.TORSO, {Bone.SHOULDERS: -0.5}),
    "l_upper_arm": ("l_shoulder", "l_elbow", BodyPart.LEFT_ARM, {Bone.L_UPPER_ARM: 1}),
    "l_forearm": ("l_elbow", "l_wrist", BodyPart.LEFT_ARM, {Bone.L_FOREARM: 1}),
    "r_upper_arm": ("r_shoulder", "r_elbow", BodyPart.RIGHT_ARM, {Bone.R_UPPER_ARM: 1}),
    "r_forearm": ("r_elbow", "r_wrist", BodyPart.RIGHT_ARM, {Bone.R_FOREARM: 1}),
    "l_side": ("neck", "l_hip", BodyPart.TORSO, {Bone.SPINE: -1, Bone.HIPS: 0.5}),
    "r_side": ("neck", "r_hip", BodyPart.TORSO, {Bone.SPINE: -1, Bone.HIPS: -0.5}),
    "l_thigh": ("l_hip", "l_knee", BodyPart.LEFT_LEG, {Bone.L_THIGH: 1}),
    "l_shin": ("l_knee", "l_ankle", BodyPart.LEFT_LEG, {Bone.L_SHIN: 1}),
    "r_thigh": ("r_hip", "r_knee", BodyPart.RIGHT_LEG, {Bone.R_THIGH: 1}),
    "r_shin": ("r_knee", "r_ankle", BodyPart.RIGHT_LEG, {Bone.R_SHIN: 1}),
}
LIMBS = tuple(_LIMBS)
ENDS = np.array([(POINTS.index(start), POINTS.index(end)) for start, end, _, _ in _LIMBS.values()])
PARTS = tuple(dict.fromkeys(part for _, _, part, _ in _LIMBS.values()))
PART_OF = np.array([PARTS.index(part) for _, _, part, _ in _LIMBS.values()])
OTHER_SIDE = np.array([LIMBS.index(other_side(limb)) for limb in LIMBS])
_MIXES = [(list(mix), np.array(list(mix.values()), np.float32)) for *_, mix in _LIMBS.values()]


def limbs_m(body: Body) -> FloatArray:
    """(frames, 13, 3). NaN is unseen."""
    return np.stack([shares @ body.bones_m[:, bones].astype(np.float32) for bones, shares in _MIXES], axis=1)


def direction_noise(body: Body) -> FloatArray:
    """(13,) the noise density of each limb's direction, per axis."""
    return np.array(
        [shares**2 @ body.bone_noise[bones] / (shares**2 @ LENGTHS_M[bones] ** 2) for bones, shares in _MIXES]
    )


def points_of(joints: FloatArray) -> FloatArray:
    """(frames, 33, axes) to (frames, 14, axes)."""
    ears = joints[:, [Joint.L_EAR, Joint.R_EAR]].mean(axis=1)
    head = np.where(np.isnan(ears), joints[:, Joint.NOSE], ears)
    neck = joints[:, [Joint.L_SHOULDER, Joint.R_SHOULDER]].mean(axis=1)
    return np.stack([head, neck, *(joints[:, Joint[name.upper()]] for name in POINTS[2:])], axis=1)
