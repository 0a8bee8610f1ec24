"""How well the figure follows real dancing, and what it costs: `python -m benchmarks.avatar MOTION_FILE...`"""

import sys
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from eightcount.arrays import FloatArray
from eightcount.avatar.legs import CLEARANCE_M
from eightcount.avatar.live import LiveFigures
from eightcount.avatar.skeleton import BALL_M, BONES, FIRST_ROTATION, HEEL_M
from eightcount.avatar.solver import solve_track
from eightcount.motion.files import read_motion
from eightcount.motion.motion import Motion
from eightcount.motion.resample import resample_motion
from eightcount.motion.skeleton import Joint
from eightcount.report.posing import filled, posed
from eightcount.report.staging import FPS
from eightcount.vectors import unit

ARMS = {"upper_arm": ("SHOULDER", "ELBOW"), "forearm": ("ELBOW", "WRIST")}
LEGS = {"thigh": ("HIP", "KNEE"), "shin": ("KNEE", "ANKLE")}
_DOWN, _ON_FLOOR_M, _SLOW_M_S = (0, -1, 0), 0.002, 0.3


def turned(poses: FloatArray, bone: str, vector: tuple[float, float, float]) -> FloatArray:
    """(frames, 3), by scipy's arithmetic rather than the solver's."""
    quaternions = poses[:, FIRST_ROTATION + 4 * BONES.index(bone) :][:, :4]
    seen, vectors = np.isfinite(quaternions).all(axis=1), np.full((len(poses), 3), np.nan)
    if seen.any():
        vectors[seen] = Rotation.from_quat(quaternions[seen]).apply(np.array(vector, float))
    return vectors


def _angle_deg(first: FloatArray, second: FloatArray) -> FloatArray:
    return np.asarray(np.degrees(np.arccos(np.clip((unit(first) * unit(second)).sum(axis=-1), -1, 1))))


def aim_errors_deg(poses: FloatArray, joints_m: FloatArray, bones: dict[str, tuple[str, str]]) -> FloatArray:
    errors = []
    for side in "LR":
        for bone, (top, end) in bones.items():
            seen_m = joints_m[:, Joint[f"{side}_{end}"]] - joints_m[:, Joint[f"{side}_{top}"]]
            errors.append(_angle_deg(turned(poses, f"{side.lower()}_{bone}", _DOWN), seen_m))
    return np.array(errors)


def twists_deg(poses: FloatArray) -> FloatArray:
    """Of each limb's bones about their own length, from frame to frame. It includes the turning of the whole body."""
    twists = []
    for bone in (f"{side}_{bone}" for side in "lr" for bone in ARMS | LEGS):
        left, down, front = (turned(poses, bone, axis) for axis in ((1, 0, 0), _DOWN, (0, 0, 1)))
        sine = (left[1:] * front[:-1] - front[1:] * left[:-1]).sum(axis=1)
        cosine = (left[1:] * left[:-1] + front[1:] * front[:-1]).sum(axis=1)
        twists.append(np.degrees(np.abs(np.arctan2(sine, cosine))) + 0 * down[1:, 0])
    return np.array(twists)


def soles_m(poses: FloatArray) -> FloatArray:
    """(left and right, heel and ball, frames, 3)"""
    feet = (("l_foot", poses[:, 4:7]), ("r_foot", poses[:, 7:10]))
    return np.array([[at + poses[:, :1] * turned(poses, foot, end) for end in (HEEL_M, BALL_M)] for foot, at in feet])


def slides_mm(poses: FloatArray) -> FloatArray:
    """(feet, frames - 1): how far the stiller end of a foot on the floor moves. NaN where it is off the floor."""
    ends_m = soles_m(poses)
    down = ends_m[..., 1] < _ON_FLOOR_M
    steps_m = np.where(down[..., 1:] & down[..., :-1], np.linalg.norm(np.diff(ends_m, axis=2), axis=-1), np.nan)
    return np.asarray(1000 * np.fmin.reduce(steps_m, axis=1))


@dataclass(frozen=True)
class Measured:
    arms_deg: FloatArray
    legs_deg: FloatArray
    twist_deg: FloatArray
    slide_mm: FloatArray  # in each frame that the dancer's own toes are slow
    dancers_slide_mm: FloatArray  # of those toes
    sunk_mm: FloatArray


def measure(motion: Motion) -> Measured:
    """Before the stage follows a dancer who travels."""
    times_s = motion.times_s[0] + np.arange(int(motion.duration_s * FPS)) / FPS
    joints_m = resample_motion(motion, times_s).joints_m
    lowest_m = np.fmin.reduce(joints_m[:, Joint.L_HEEL :, 1], axis=1) - CLEARANCE_M
    joints_m[..., 1] -= filled(lowest_m[:, None]) if motion.single_view else np.nanpercentile(lowest_m, 20)
    poses = posed(joints_m, FPS, motion.single_view)
    toes_mm = 1000 * np.linalg.norm(np.diff(joints_m[:, Joint.L_TOE :, ::2], axis=0), axis=-1).T
    slid_mm = np.where(toes_mm < 1000 * _SLOW_M_S / FPS, slides_mm(poses), np.nan)
    aims = (aim_errors_deg(poses, joints_m, bones) for bones in (ARMS, LEGS))
    sunk_mm = np.maximum(-1000 * soles_m(poses)[..., 1].min(axis=1), 0)
    values = (*aims, twists_deg(poses), slid_mm, toes_mm + 0 * slid_mm, sunk_mm)
    return Measured(*(each[np.isfinite(each)] for each in values))


def main(paths: list[str]) -> None:
    motions = [read_motion(Path(path)) for path in paths]
    measured = [measure(motion) for motion in motions]
    print(f"{len(motions)} files, {sum(each.duration_s for each in motions):.0f} s. Median, 90%, 99%, 99.9%, most:")
    for name in Measured.__annotations__:
        values = np.concatenate([getattr(each, name) for each in measured])
        print(f"  {name:17}", *(f"{each:7.1f}" for each in np.percentile(values, [50, 90, 99, 99.9, 100])))
    times_s = motions[0].times_s[0] + np.arange(int(motions[0].duration_s * FPS)) / FPS
    joints_m, figures = resample_motion(motions[0], times_s).joints_m, LiveFigures()
    started_s = time.process_time()
    for time_s, pose_m in zip(times_s, joints_m, strict=True):
        figures.pose(1, time_s, pose_m)
    print(f"Live: {1000 * (time.process_time() - started_s) / len(times_s):.3f} ms of CPU a pose")
    for minutes in (3, 30):
        long_m, started_s = joints_m[np.arange(minutes * 60 * FPS) % len(joints_m)], time.process_time()
        solve_track(long_m, FPS)
        print(f"A track of {minutes} minutes: {time.process_time() - started_s:.2f} s of CPU")


if __name__ == "__main__":
    main(sys.argv[1:])
