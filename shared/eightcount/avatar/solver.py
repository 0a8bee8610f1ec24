"""Joints to poses of the figure, as `skeleton` lays them out. It looks only backwards, so it also works live."""

import math

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.avatar import algebra as al
from eightcount.avatar.algebra import FORWARD, LEFT, UP, Number, Rotation, Vector
from eightcount.avatar.legs import Leg
from eightcount.avatar.limbs import Arm
from eightcount.avatar.skeleton import REST_M, TRUNK_M, rise_m
from eightcount.motion.skeleton import Joint

_NOSE_BELOW_EARS = al.about(LEFT, math.radians(-9))
_FREE_NECK, _FREE_GAZE = math.cos(math.radians(45)), math.cos(math.radians(70))
_PELVIS_M, _CHEST_M = rise_m("hips", "spine"), rise_m("chest", "l_upper_arm")


class Solver:
    """One dancer's. The floor is at y = 0."""

    def __init__(self) -> None:
        self._sides = [(Arm(outwards), Leg(), outwards) for outwards in (1.0, -1.0)]

    def solve(self, joints: list[Vector], size: float, elapsed_s: Number) -> list[Number]:
        place_m, hips, chest, trunk = _trunk(joints, size)
        places_m, bones = [*place_m], [*trunk, *_neck_and_head(joints, chest)]
        for side, (arm, leg, outwards) in enumerate(self._sides):
            bones += arm.solve(chest, joints[Joint.L_SHOULDER + side : Joint.L_THUMB : 2], elapsed_s)
            socket_m = al.plus(place_m, al.rotated(hips, LEFT), outwards * REST_M["l_thigh"][0] * size)
            ankle_m, *leg_bones = leg.solve(hips, socket_m, joints[Joint.L_HIP + side :: 2], size, elapsed_s)
            places_m += ankle_m
            bones += leg_bones
        return [size + 0 * place_m[0], *places_m, *(number for bone in bones for number in bone)]


def solve_track(joints_m: FloatArray, fps: float) -> FloatArray:
    """(frames, 33, 3) joints of a dancer of the figure's size, to (frames, CHANNELS)."""
    joints = [(x, y, z) for x, y, z in np.ascontiguousarray(joints_m.transpose(1, 2, 0), dtype=float)]
    return np.stack(Solver().solve(joints, 1.0, np.full(len(joints_m), 1 / fps)), axis=1)


def _trunk(joints: list[Vector], size: float) -> tuple[Vector, Rotation, Rotation, list[Rotation]]:
    """Where the hips are, the hips and the chest, and the three bones of the trunk. Half a trunk stands upright."""
    shoulders, hips = (joints[left : left + 2] for left in (Joint.L_SHOULDER, Joint.L_HIP))
    top_m, base_m = al.middle(*shoulders), al.middle(*hips)
    up = al.either(al.unit(al.minus(top_m, base_m)), UP)
    hip_line, shoulder_line = al.unit(al.minus(*hips)), al.unit(al.minus(*shoulders))
    pelvis, chest = (al.upright(_square(up, line), line) for line in (hip_line, shoulder_line))
    back = al.plus(al.scaled(up, TRUNK_M), al.rotated(pelvis, UP), -_PELVIS_M)
    back = al.unit(al.plus(back, al.rotated(chest, UP), -_CHEST_M))
    spine = al.upright(back, al.middle(hip_line, shoulder_line))
    return al.either(base_m, al.plus(top_m, UP, -TRUNK_M * size)), pelvis, chest, [pelvis, spine, chest]


def _square(up: Vector, line: Vector) -> Vector:
    return al.unit(al.plus(up, line, -0.999 * al.dot(up, line)))


def _neck_and_head(joints: list[Vector], chest: Rotation) -> tuple[Rotation, Rotation]:
    """Without ears, the head faces as the chest does."""
    nose, ears = joints[Joint.NOSE], (joints[Joint.L_EAR], joints[Joint.R_EAR])
    top_m, skull_m = al.middle(joints[Joint.L_SHOULDER], joints[Joint.R_SHOULDER]), al.middle(*ears)
    chest_up = al.rotated(chest, UP)
    # A lone point may be a head joint or a nose, which is well in front of the neck, so it counts for half.
    reach = al.either(al.unit(al.minus(skull_m, top_m)), al.middle(al.unit(al.minus(nose, top_m)), chest_up))
    neck = al.aimed(chest, UP, al.kept_near(al.unit(reach), chest_up, _FREE_NECK))
    ahead, up = al.rotated(neck, FORWARD), al.rotated(neck, UP)
    gaze, ear_line = al.unit(al.minus(nose, skull_m)), al.unit(al.minus(*ears))
    seen = al.product(al.aimed(al.upright(_square(up, ear_line), ear_line), FORWARD, gaze), _NOSE_BELOW_EARS)
    crown = al.kept_near(al.either(al.rotated(seen, UP), up), up, _FREE_NECK)
    face = al.kept_near(al.either(al.rotated(seen, FORWARD), ahead), ahead, _FREE_GAZE)
    return neck, al.aimed(al.aimed(neck, UP, crown), FORWARD, face)
