"""A motion as a file for other programs: .npz, BVH or TRC."""

from pathlib import Path

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.avatar import algebra as al
from eightcount.avatar.skeleton import BONES, FIRST_ROTATION
from eightcount.avatar.solver import solve_track
from eightcount.errors import BadInputError
from eightcount.motion.files.bvh_writer import bvh_bytes, evenly_timed
from eightcount.motion.files.npz import npz_bytes
from eightcount.motion.files.trc_writer import trc_bytes
from eightcount.motion.motion import Motion
from eightcount.motion.skeleton import JOINT_NAMES

# The solver bends a leg so that its foot stands on the floor. A file keeps the leg as it was seen.
_CLEAR_OF_FLOOR_M = (0, 100, 0)
_LEGS = {"thigh": ("hip", "knee"), "shin": ("knee", "ankle")}


def motion_bytes(
    path: Path, motion: Motion, keypoints2d: FloatArray | None = None, *, max_bvh_frames: float = np.inf
) -> bytes:
    """In the format that the name ends in. Only an .npz keeps `keypoints2d`."""
    if (suffix := path.suffix.lower()) == ".npz":
        return npz_bytes(motion, keypoints2d)
    if motion.seen.any(axis=1).sum() < 2:
        raise BadInputError(path.name, "no dancer was seen, so there is nothing to put in it", "Use another take")
    if suffix == ".trc":
        return trc_bytes(motion)
    motion = evenly_timed(motion)
    if len(motion.times_s) > max_bvh_frames:
        cause = f"it would have over {max_bvh_frames:,} frames"
        raise BadInputError(path.name, cause, "Download its .npz, which `eightcount pose` converts")
    return bvh_bytes(motion, _room_from_bones(motion))


def _room_from_bones(motion: Motion) -> dict[str, FloatArray]:
    """(frames, 3, 3) for each of the figure's bones."""
    poses = solve_track(motion.joints_m + _CLEAR_OF_FLOOR_M, motion.fps)
    turns = dict(zip(BONES, poses[:, FIRST_ROTATION:].T.reshape(len(BONES), 4, -1), strict=True))
    for side in ("l_", "r_"):
        for bone, ends in _LEGS.items():
            top_m, end_m = (motion.joints_m[:, JOINT_NAMES.index(side + joint)].T for joint in ends)
            turns[side + bone] = np.array(al.aimed(tuple(turns[side + bone]), al.DOWN, al.unit(tuple(end_m - top_m))))
    return {
        bone: np.array([al.rotated(tuple(turn), axis) for axis in (al.LEFT, al.UP, al.FORWARD)]).T
        for bone, turn in turns.items()
    }
