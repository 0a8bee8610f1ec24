"""Turns two motions into figures for the replay: one size, on the floor, in the middle, facing the same way."""

from dataclasses import dataclass

import numpy as np

from eightcount.arrays import BoolArray, FloatArray
from eightcount.avatar.legs import ANKLE_CLEARANCE_M, CLEARANCE_M
from eightcount.avatar.skeleton import FIRST_ROTATION
from eightcount.motion.motion import Motion
from eightcount.motion.resample import resample_motion
from eightcount.motion.skeleton import JOINT_NAMES, Joint
from eightcount.report.posing import centred, filled, moving_mean, posed
from eightcount.scoring.review import Review

FPS = 30
_LIMB_JOINTS = ("shoulder", "elbow", "wrist", "index", "hip", "knee", "ankle", "heel", "toe")
# "head" is the middle of the skull. "face" is the nose, and is there only when the ears show which way it points.
POINTS = ("head", "face", *(f"{side}_{joint}" for side in "lr" for joint in _LIMB_JOINTS))

_BONES_M = {
    ("shoulder", "hip"): 0.52,
    ("shoulder", "elbow"): 0.28,
    ("elbow", "wrist"): 0.25,
    ("hip", "knee"): 0.42,
    ("knee", "ankle"): 0.41,
}
_STANDING_SHOULDER_M = 1.42
_CLEARANCE_M = np.array([ANKLE_CLEARANCE_M if name.endswith("ankle") else CLEARANCE_M for name in POINTS])
_MIN_FEET_SHARE = 0.1
_MAX_TRAVEL_M = 0.35
_TRAVEL_WINDOW_S = 3.0


@dataclass(frozen=True, slots=True, eq=False)
class Staging:
    """One dancer at FPS on the teacher's clock: floor at y = 0, audience at +z, NaN where unseen."""

    points_m: FloatArray  # (frames, POINTS, 3)
    poses: FloatArray  # (frames, CHANNELS), of the figure


@dataclass(frozen=True, slots=True, eq=False)
class Staged:
    teacher: Staging
    student: Staging  # of a mirrored take, the mirror image: its left arm is the student's right

    @property
    def first_frame_together(self) -> int:
        """The first frame that shows as much of both dancers as is usual for the take; 0 if none shows both."""
        shown = np.isfinite([self.teacher.points_m[..., 0], self.student.points_m[..., 0]]).sum(axis=2).min(axis=0)
        return int(np.argmax(shown >= np.median(shown[shown > 0]))) if shown.any() else 0

    @property
    def upper_body_only(self) -> bool:
        return upper_body_only(self.teacher, self.student)


def stage(review: Review, teacher: Motion, student: Motion, start_s: float, end_s: float) -> Staged:
    times_s = frames_s(start_s, end_s)
    teacher_m = _joints_m(teacher, times_s)
    student_m = _joints_m(
        student.mirrored() if review.mirrored else student, (times_s + (review.offset_s or 0.0)) / review.speed
    )
    to_audience_rad = _to_audience_rad(teacher_m, teacher.single_view)
    if review.overall is None:  # the two were never matched, so there is no turn between them
        student_turn_rad = _to_audience_rad(student_m, student.single_view)
    else:
        student_turn_rad = to_audience_rad + np.radians(review.turn_deg)
    return Staged(
        _placed(_turned(teacher_m, to_audience_rad), teacher.single_view),
        _placed(_turned(student_m, student_turn_rad), student.single_view),
    )


def stage_alone(dancer: Motion, start_s: float, end_s: float) -> Staging:
    joints_m = _joints_m(dancer, frames_s(start_s, end_s))
    return _placed(_turned(joints_m, _to_audience_rad(joints_m, dancer.single_view)), dancer.single_view)


def points_alone(dancer: Motion, start_s: float, end_s: float) -> FloatArray:
    """The `points_m` of `stage_alone`, without the work of posing a figure."""
    joints_m = _joints_m(dancer, frames_s(start_s, end_s))
    joints_m, origin_m = _sized(_turned(joints_m, _to_audience_rad(joints_m, dancer.single_view)), dancer.single_view)
    return _points_m(joints_m) - origin_m[:, None]


def stage_in_place(dancer: Motion, start_s: float, end_s: float) -> Staging:
    """One of several: the poses keep the dancer's own place and direction. The points are centred."""
    joints_m = _joints_m(dancer, frames_s(start_s, end_s))
    staging = _placed(joints_m, dancer.single_view)
    # Where only the upper body is in view, that gives the place.
    hips_m, shoulders_m = (_pair(_points_m(joints_m), joint).mean(axis=1) for joint in ("hip", "shoulder"))
    away_m = filled(np.where(np.isnan(hips_m), shoulders_m, hips_m) - staging.poses[:, 1:4]) * (1, 0, 1)
    staging.poses[:, 1:FIRST_ROTATION] += np.tile(moving_mean(away_m, FPS // 2) if dancer.single_view else away_m, 3)
    return staging


def upper_body_only(*dancers: Staging) -> bool:
    return not any(_feet_seen(each.points_m).any() for each in dancers)


def frames_s(start_s: float, end_s: float) -> FloatArray:
    return start_s + np.arange(int(np.ceil((end_s - start_s) * FPS)) + 1) / FPS


def _to_audience_rad(joints_m: FloatArray, single_view: bool) -> float:
    """One camera's depth is only an estimate, so its own point of view is the most faithful."""
    return 0.0 if single_view else -_facing_rad(_points_m(joints_m))


def _joints_m(motion: Motion, times_s: FloatArray) -> FloatArray:
    return resample_motion(motion, times_s).joints_m


def _points_m(joints_m: FloatArray) -> FloatArray:
    nose_m, between_ears_m = joints_m[:, Joint.NOSE], joints_m[:, [Joint.L_EAR, Joint.R_EAR]].mean(axis=1)
    no_ears = np.isnan(between_ears_m)
    head_m, face_m = np.where(no_ears, nose_m, between_ears_m), np.where(no_ears, np.nan, nose_m)
    limbs_m = joints_m[:, [JOINT_NAMES.index(name) for name in POINTS[2:]]]
    return np.concatenate([head_m[:, None], face_m[:, None], limbs_m], axis=1, dtype=float)


def _pair(points_m: FloatArray, joint: str) -> FloatArray:
    """(frames, left and right, 3)"""
    return points_m[:, [POINTS.index(f"l_{joint}"), POINTS.index(f"r_{joint}")]]


def _facing_rad(points_m: FloatArray) -> float:
    """The mean turn about +y away from facing +z, where the dancer's left is +x."""
    girdles_m = np.concatenate([_pair(points_m, "shoulder"), _pair(points_m, "hip")])
    x, _, z = np.nansum(girdles_m[:, 0] - girdles_m[:, 1], axis=0)
    return float(np.arctan2(-z, x))


def _turned(points_m: FloatArray, turn_rad: float) -> FloatArray:
    cos, sin = np.cos(turn_rad), np.sin(turn_rad)
    return np.asarray(points_m @ np.array([[cos, 0, -sin], [0, 1, 0], [sin, 0, cos]]))


def _placed(joints_m: FloatArray, single_view: bool) -> Staging:
    joints_m, origin_m = _sized(joints_m, single_view)
    poses = posed(joints_m - origin_m[:, None] * (0, 1, 0), FPS, single_view)
    return Staging(_points_m(joints_m) - origin_m[:, None], centred(poses, FPS))


def _sized(joints_m: FloatArray, single_view: bool) -> tuple[FloatArray, FloatArray]:
    """The joints at the figure's size, and the point of the floor under them in each frame."""
    joints_m = joints_m * _scale(_points_m(joints_m))
    points_m = _points_m(joints_m)
    centre_m = filled(_pair(points_m, "shoulder").mean(axis=1))
    # Steps and sways stay, but a walk across the room must not leave the picture.
    travel_m = centre_m - moving_mean(centre_m, round(_TRAVEL_WINDOW_S * FPS))
    origin_m = centre_m - _MAX_TRAVEL_M * np.tanh(travel_m / _MAX_TRAVEL_M)
    origin_m[:, 1] = _floor_m(points_m, centre_m[:, 1], single_view)
    return joints_m, origin_m


def _scale(points_m: FloatArray) -> float:
    """Body size changes no score, so it should not look like a difference."""
    lengths_m = np.stack([np.linalg.norm(_pair(points_m, a) - _pair(points_m, b), axis=-1) for a, b in _BONES_M], -1)
    seen = lengths_m > 0
    if not seen.any():
        return 1.0
    return float(np.broadcast_to(list(_BONES_M.values()), seen.shape)[seen].sum() / lengths_m[seen].sum())


def _feet_seen(points_m: FloatArray) -> BoolArray:
    """(frames,). A few glimpses, as of someone walking up to the camera, do not tell where the floor is."""
    seen = np.isfinite(_pair(points_m, "ankle")).all(axis=(1, 2))
    return np.asarray(seen & (seen.mean() >= _MIN_FEET_SHARE))


def _floor_m(points_m: FloatArray, shoulder_height_m: FloatArray, single_view: bool) -> FloatArray | float:
    feet_seen = _feet_seen(points_m)
    if not feet_seen.any():
        return float(np.median(shoulder_height_m)) - _STANDING_SHOULDER_M
    lowest_m = np.where(feet_seen, np.fmin.reduce(points_m[..., 1] - _CLEARANCE_M, axis=1), np.nan)
    if single_view:
        # One camera gives joints about the pelvis: left alone, a squat would lift the feet.
        return moving_mean(filled(lowest_m[:, None]), 5)[:, 0]
    return float(np.nanpercentile(lowest_m, 20))
