"""A synthetic body of fixed bone lengths, posed by a few controls. It faces +z, so its left is +x."""

from collections.abc import Mapping

import numpy as np
from scipy.spatial.transform import Rotation

from eightcount.arrays import FloatArray
from eightcount.motion.skeleton import JOINT_COUNT, Joint, other_side
from eightcount.vectors import unit

# From the floor to the top of the head, standing straight.
HEIGHT_M = 1.72
TORSO_M = 0.50
_UPPER_ARM_M, _FOREARM_M = 0.28, 0.25
_THIGH_M = _SHIN_M = 0.42
_ANKLE_HEIGHT_M = 0.08
_STANDING_HIPS_M = 0.905

# The left side, from the base of the skull. The right side is its mirror image.
_FACE_M = {
    Joint.NOSE: (0, 0.055, 0.125),
    Joint.L_EYE_INNER: (0.018, 0.092, 0.098),
    Joint.L_EYE: (0.033, 0.092, 0.096),
    Joint.L_EYE_OUTER: (0.047, 0.092, 0.088),
    Joint.L_EAR: (0.078, 0.075, 0.005),
    Joint.L_MOUTH: (0.025, 0.018, 0.098),
}
# From the wrist: along the forearm, and towards the thumb.
_HAND_M = {Joint.L_PINKY: (0.08, -0.03), Joint.L_INDEX: (0.09, 0.02), Joint.L_THUMB: (0.05, 0.045)}
_FOOT_M = {Joint.L_HEEL: (0, -0.055, -0.05), Joint.L_TOE: (0, -0.06, 0.16)}


def pose_puppet(controls: Mapping[str, FloatArray]) -> FloatArray:
    """(frames, 33, 3) joints from controls of shape (frames, values).

    drop            metres by which the hips sink
    weight          1 over the left foot, -1 over the right
    turn            degrees of the hips to the left
    chest, head     degrees to the left, forwards and leaning right, each from the part below it
    l_arm, r_arm    directions of the upper arm and the forearm from the chest: (out, up, forwards) twice
    l_foot, r_foot  metres out from the middle of the floor, up and forwards
    """
    joints_m = np.empty((len(controls["drop"]), JOINT_COUNT, 3))
    pelvis = Rotation.from_euler("y", controls["turn"], degrees=True)
    chest = pelvis * Rotation.from_euler("YXZ", controls["chest"], degrees=True)
    head = chest * Rotation.from_euler("YXZ", controls["head"], degrees=True)
    ankles_m = {
        side: controls[name] * (side, 1, 1) + (0, _ANKLE_HEIGHT_M, 0) for side, name in ((1, "l_foot"), (-1, "r_foot"))
    }
    to_left_hip_m = pelvis.apply((0.1, 0, 0))
    hips_m = _hips_m(ankles_m, to_left_hip_m, controls["weight"], controls["drop"])
    skull_m = hips_m + chest.apply((0, TORSO_M + 0.105, 0.01))

    for side, arm in ((1, controls["l_arm"]), (-1, controls["r_arm"])):
        flip = np.array((side, 1, 1))
        points_m = {joint: skull_m + head.apply(flip * at_m) for joint, at_m in _FACE_M.items()}
        points_m |= _arm(hips_m + chest.apply(flip * (0.18, TORSO_M, 0)), chest, flip, arm)
        points_m |= _leg(hips_m + side * to_left_hip_m, ankles_m[side], side)
        for joint, point_m in points_m.items():
            joints_m[:, joint if side == 1 else Joint[other_side(joint.name.lower()).upper()]] = point_m
    return joints_m


def _hips_m(
    ankles_m: Mapping[int, FloatArray], to_left_hip_m: FloatArray, weight: FloatArray, drop_m: FloatArray
) -> FloatArray:
    hips_m: FloatArray = (ankles_m[1] * (1 + weight) + ankles_m[-1] * (1 - weight)) / 2 + (0, 0, 0.02)
    hips_m[:, 1] = _STANDING_HIPS_M
    # A wide stance lowers the hips, since both legs must still reach the floor.
    for side, ankle_m in ankles_m.items():
        apart_m = np.linalg.norm((hips_m + side * to_left_hip_m - ankle_m)[:, ::2], axis=1)
        reach_m = np.sqrt((0.985 * (_THIGH_M + _SHIN_M)) ** 2 - apart_m**2)
        hips_m[:, 1] = np.minimum(hips_m[:, 1], ankle_m[:, 1] + reach_m)
    hips_m[:, 1] -= drop_m[:, 0]
    return hips_m


def _arm(shoulder_m: FloatArray, chest: Rotation, flip: FloatArray, control: FloatArray) -> dict[Joint, FloatArray]:
    directions = control.reshape(-1, 2, 3)
    # Half-way between opposite directions the blend is short: there the limb swings round by the front.
    directions = unit(directions + (1 - np.linalg.norm(directions, axis=-1, keepdims=True)) * (0, 0, 1.5)) * flip
    upper, fore = chest.apply(directions[:, 0]), chest.apply(directions[:, 1])
    # The hand turns with the forearm by the shortest way from pointing forwards, thumb up.
    x, y, z = directions[:, 1].T
    thumb = chest.apply(np.stack([-x * y / (1 + z), 1 - y * y / (1 + z), -y], axis=1))
    elbow_m = shoulder_m + _UPPER_ARM_M * upper
    wrist_m = elbow_m + _FOREARM_M * fore
    hand_m = {joint: wrist_m + along_m * fore + across_m * thumb for joint, (along_m, across_m) in _HAND_M.items()}
    return {Joint.L_SHOULDER: shoulder_m, Joint.L_ELBOW: elbow_m, Joint.L_WRIST: wrist_m, **hand_m}


def _leg(hip_m: FloatArray, ankle_m: FloatArray, side: int) -> dict[Joint, FloatArray]:
    turnout = Rotation.from_euler("y", 18 * side, degrees=True)
    half_m = (ankle_m - hip_m) / 2
    bend = unit(np.cross(half_m, turnout.apply((1, 0, 0))))
    knee_m = hip_m + half_m + bend * np.sqrt(_THIGH_M**2 - (half_m**2).sum(axis=1, keepdims=True))
    foot_m = {joint: ankle_m + turnout.apply(at_m) for joint, at_m in _FOOT_M.items()}
    return {Joint.L_HIP: hip_m, Joint.L_KNEE: knee_m, Joint.L_ANKLE: ankle_m, **foot_m}
