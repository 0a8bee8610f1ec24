"""From a file's own units and axes to metres, right-handed, y up, judged by the body where the file does not say."""

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.motion.skeleton import LEFT_RIGHT_SWAP, Joint

Y_UP, Z_UP = 1, 2
METRES_PER_UNIT = {"m": 1.0, "cm": 0.01, "mm": 0.001, "in": 0.0254}

_SHARE_OF_HEIGHT = {
    (Joint.L_SHOULDER, Joint.L_ELBOW): 0.17,
    (Joint.L_ELBOW, Joint.L_WRIST): 0.15,
    (Joint.L_SHOULDER, Joint.L_HIP): 0.29,
    (Joint.L_HIP, Joint.L_KNEE): 0.245,
    (Joint.L_KNEE, Joint.L_ANKLE): 0.245,
    (Joint.L_SHOULDER, Joint.R_SHOULDER): 0.21,
}
_POSSIBLE_HEIGHT_M = (0.5, 3.0)
_LIKELY_HEIGHT_M = (1.0, 2.2)
_USUAL_HEIGHT_M = 1.7
# Where the lowest joint stays, when the floor is at zero.
_ON_FLOOR_M = (-0.05, 0.2)

_HIPS, _KNEES = [Joint.L_HIP, Joint.R_HIP], [Joint.L_KNEE, Joint.R_KNEE]
_ANKLES, _TOES = [Joint.L_ANKLE, Joint.R_ANKLE], [Joint.L_TOE, Joint.R_TOE]
_SHOULDERS = [Joint.L_SHOULDER, Joint.R_SHOULDER]


def body_height(joints: FloatArray) -> float:
    """An estimate from the bones of (frames, 33, 3) joints, in their units. 0 where no bone has any length."""
    length = share = 0.0
    for bone, bone_share in _SHARE_OF_HEIGHT.items():
        for start, end in (bone, LEFT_RIGHT_SWAP[list(bone)]):
            lengths = np.linalg.norm(joints[:, start] - joints[:, end], axis=1)
            if (seen := np.isfinite(lengths)).any():
                length += float(np.median(lengths[seen]))
                share += bone_share
    return length / share if share else 0.0


def metres_per_unit(height: float, stated_unit: str) -> float:
    stated = METRES_PER_UNIT.get(stated_unit.strip().lower(), 0.0)
    if _POSSIBLE_HEIGHT_M[0] <= height * stated <= _POSSIBLE_HEIGHT_M[1]:
        return stated
    likely = [
        scale for scale in METRES_PER_UNIT.values() if _LIKELY_HEIGHT_M[0] <= height * scale <= _LIKELY_HEIGHT_M[1]
    ]
    # Animation files may be in no real unit at all.
    return likely[0] if likely else _USUAL_HEIGHT_M / height


def room_from_file(joints_m: FloatArray, usual_up_axis: int) -> FloatArray:
    """The 3x3 matrix to y up and right-handed. It turns by quarters only, so a tilted sensor stays tilted."""
    up = _up(joints_m, np.eye(3)[usual_up_axis])
    x = np.array([0.0, -up[0], 0.0] if up[0] else [1.0, 0.0, 0.0])
    return np.array([x, up, np.cross(x, up) * (-1 if _is_left_handed(joints_m) else 1)])


def _up(joints_m: FloatArray, usual_up: FloatArray) -> FloatArray:
    body = np.zeros(3)
    for lower, upper in ((_HIPS, _SHOULDERS), (_KNEES, _HIPS), (_ANKLES, _KNEES)):
        body += np.nansum(joints_m[:, upper] - joints_m[:, lower], axis=(0, 1))
    if not body.any():
        # Raised arms point either way, so only a head can say which way up shoulders and arms are.
        body = np.nansum(joints_m[:, [Joint.NOSE]] - joints_m[:, _SHOULDERS], axis=(0, 1))
    # A tilted sensor and a leaning dancer can add up to more than 45 degrees, so the usual axis has the benefit of 60.
    if body @ usual_up >= 0.5 * np.linalg.norm(body):
        return usual_up
    axis = np.abs(body).argmax()
    headward: FloatArray = np.eye(3)[axis] * np.sign(body[axis])
    # Floor work and handstands point the body elsewhere, but still rest on the floor.
    return usual_up if _rests_on_floor(joints_m, usual_up) and not _rests_on_floor(joints_m, headward) else headward


def _rests_on_floor(joints_m: FloatArray, up: FloatArray) -> bool:
    lowest_m = np.fmin.reduce(joints_m @ up, axis=1)
    on_floor = (lowest_m > _ON_FLOOR_M[0]) & (lowest_m < _ON_FLOOR_M[1])
    return bool(on_floor.sum() > 0.8 * np.isfinite(lowest_m).sum())


def _is_left_handed(joints_m: FloatArray) -> bool:
    """Knees bend backwards and feet point forwards. In left-handed axes, both seem to do the opposite."""
    leftward = _direction(joints_m, [Joint.R_HIP], [Joint.L_HIP])
    thighs, shins = _direction(joints_m, _HIPS, _KNEES), _direction(joints_m, _KNEES, _ANKLES)
    feet = _direction(joints_m, _ANKLES, _TOES)
    bends = (np.concatenate([np.cross(thighs, shins), np.cross(feet, shins)], axis=1) * leftward).sum(axis=-1)
    natural, backwards = (bends > 0.25).sum(), (bends < -0.25).sum()
    return bool(backwards > max(4 * natural, 0.2 * np.isfinite(bends).sum()))


def _direction(joints_m: FloatArray, starts: list[Joint], ends: list[Joint]) -> FloatArray:
    bones = joints_m[:, ends] - joints_m[:, starts]
    return np.asarray(bones / np.linalg.norm(bones, axis=-1, keepdims=True))
