"""A body as twelve links from the pelvis outwards, so that changing one carries along all that hangs from it.

The links are in the order of scoring's `Bone`, at the dancer's own lengths.
"""

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.motion.motion import Motion
from eightcount.motion.skeleton import JOINT_COUNT, Joint
from eightcount.scoring.body import Bone

# The head, then the first joint of each limb, the second and the third.
JOINTS = [
    Joint.NOSE,
    *(Joint.L_SHOULDER, Joint.R_SHOULDER, Joint.L_HIP, Joint.R_HIP),
    *(Joint.L_ELBOW, Joint.R_ELBOW, Joint.L_KNEE, Joint.R_KNEE),
    *(Joint.L_WRIST, Joint.R_WRIST, Joint.L_ANKLE, Joint.R_ANKLE),
]


def joints_from(links_m: FloatArray) -> FloatArray:
    """(..., 12, 3) links to (..., 13, 3) `JOINTS`, from the pelvis."""
    chest_m = links_m[..., [Bone.SPINE], :]
    shoulders_m, hips_m = (links_m[..., [link], :] * [[0.5], [-0.5]] for link in (Bone.SHOULDERS, Bone.HIPS))
    first_m = np.concatenate([chest_m + shoulders_m, hips_m], axis=-2)
    second_m = first_m + links_m[..., 0:8:2, :]
    head_m = chest_m + links_m[..., [Bone.NECK], :]
    return np.concatenate([head_m, first_m, second_m, second_m + links_m[..., 1:8:2, :]], axis=-2)


def links_of(motion: Motion) -> FloatArray:
    """(frames, 12, 3)"""
    joints_m = motion.joints_m[:, JOINTS]
    first_m, second_m, third_m = np.split(joints_m[:, 1:], 3, axis=1)
    ears_m = motion.joints_m[:, [Joint.L_EAR, Joint.R_EAR]].mean(axis=1)
    head_m = ears_m if np.isfinite(ears_m).any() else joints_m[:, 0]
    chest_m, pelvis_m = first_m[:, :2].mean(axis=1), first_m[:, 2:].mean(axis=1)
    trunk_m = [chest_m - pelvis_m, first_m[:, 0] - first_m[:, 1], first_m[:, 2] - first_m[:, 3], head_m - chest_m]
    limbs_m = np.stack([second_m - first_m, third_m - second_m], axis=2).reshape(-1, 8, 3)
    return np.concatenate([limbs_m, np.stack(trunk_m, axis=1)], axis=1)


def motion_from(times_s: FloatArray, links_m: FloatArray, *, single_view: bool = False) -> Motion:
    joints_m = np.full((len(times_s), JOINT_COUNT, 3), np.nan)
    joints_m[:, JOINTS] = joints_from(links_m)
    return Motion.from_joints(times_s, joints_m, single_view=single_view)
