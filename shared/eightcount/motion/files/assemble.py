"""The last step of every reader: joints in a file's own terms become a Motion."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from eightcount.arrays import BoolArray, FloatArray
from eightcount.errors import BadInputError
from eightcount.limits import MAX_DURATION_S, check_duration
from eightcount.motion.files.checks import EXPORT_AGAIN, check_frames
from eightcount.motion.files.markers import is_skeleton
from eightcount.motion.files.space import body_height, metres_per_unit, room_from_file
from eightcount.motion.motion import Motion
from eightcount.motion.skeleton import JOINT_COUNT, JOINT_NAMES

# Body size and axes are judged on at most about this many frames.
_SAMPLE_FRAMES = 2000
# Some systems write a huge number for a hidden marker.
_MAX_DISTANCE_M = 500


def assemble(
    path: Path, times_s: FloatArray, joints: dict[str, FloatArray], *, unit: str, usual_up_axis: int
) -> Motion:
    """`joints` holds (frames, (x, y, z, confidence)) by joint name, NaN where unseen."""
    return assemble_each(path, times_s, [joints], unit=unit, usual_up_axis=usual_up_axis)[0]


def assemble_each(
    path: Path, times_s: FloatArray, people: Sequence[dict[str, FloatArray]], *, unit: str, usual_up_axis: int
) -> list[Motion]:
    """One scale and one turn serve everyone, so that they stay on one floor."""
    kept = _frames_in_order(path, times_s)
    times_s = times_s[kept]
    bodies = [_as_arrays(joints, kept) for joints in people]
    sample = np.concatenate([_sample(*body) for body in bodies])
    height = body_height(sample)
    if not height or not any(map(is_skeleton, people)):
        raise BadInputError(path, "it has no usable skeleton: its joints have no positions", EXPORT_AGAIN)
    scale = metres_per_unit(height, unit)
    turn = room_from_file(sample * scale, usual_up_axis) * scale
    for positions, confidence in bodies:
        for joint in range(JOINT_COUNT):
            joint_m = positions[:, joint] @ turn.T
            unseen = ~(np.abs(joint_m) < _MAX_DISTANCE_M).all(axis=1)
            joint_m[unseen], confidence[unseen, joint] = np.nan, 0
            positions[:, joint] = joint_m
    if not any(confidence.any() for _, confidence in bodies):
        raise BadInputError(path, f"its joints are over {_MAX_DISTANCE_M} m from the origin", EXPORT_AGAIN)

    # Times of day say nothing about the place in the music.
    start_s = times_s[0] if abs(times_s[0]) > MAX_DURATION_S else 0
    return [Motion(times_s - start_s, positions, np.minimum(confidence, 1)) for positions, confidence in bodies]


def _as_arrays(joints: dict[str, FloatArray], kept: BoolArray) -> tuple[FloatArray, FloatArray]:
    positions = np.full((kept.sum(), JOINT_COUNT, 3), np.nan)
    confidence = np.zeros(positions.shape[:2])
    for joint, name in enumerate(JOINT_NAMES):
        if name in joints:
            positions[:, joint], confidence[:, joint] = joints[name][kept, :3], joints[name][kept, 3]
    return positions, confidence


def _sample(positions: FloatArray, confidence: FloatArray) -> FloatArray:
    occupied = np.flatnonzero((confidence > 0).any(axis=1))
    return positions[occupied[:: len(occupied) // _SAMPLE_FRAMES + 1]]


def _frames_in_order(path: Path, times_s: FloatArray) -> BoolArray:
    """Leaves out frames that have no time or repeat one."""
    kept: BoolArray = np.isfinite(times_s)
    steps_s = np.diff(times_s[kept], prepend=-np.inf)
    if (steps_s < 0).any():
        frame = np.flatnonzero(kept)[(steps_s < 0).argmax()] + 1
        raise BadInputError(path, f"its times run backwards at frame {frame}", "Put its frames in order")
    kept[kept] = steps_s > 0
    if kept.sum() < min(2, len(times_s)):
        raise BadInputError(path, "its times do not advance", "Correct its frame rate or times")
    if kept.sum() > 1:
        check_frames(path, int(kept.sum()), 1 / float(np.median(np.diff(times_s[kept]))))
        check_duration(path, float(np.ptp(times_s[kept])))
    return kept
