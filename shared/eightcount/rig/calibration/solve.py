"""From pose tracks to a rig in a room."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.rig.calibration.adjust import LAG, SHIFT, ZOOM
from eightcount.rig.calibration.body import ANKLES, EARS, HEELS, HIPS, KNEES, SHOULDERS, TOES, middle
from eightcount.rig.calibration.coverage import Coverage, floor_coverage, towards_cameras
from eightcount.rig.calibration.fit import LOOSE, TIGHT, Fit
from eightcount.rig.calibration.headset import HeadsetHeight, HeadsetPath, with_headset
from eightcount.rig.calibration.pairs import link_cameras
from eightcount.rig.calibration.polish import polish
from eightcount.rig.calibration.refusals import BodyCutOffError, CamerasTooCloseError, FeetUnseenError
from eightcount.rig.calibration.room import EYES_SHARE, Floor, find_floor, room_axes, stature
from eightcount.rig.calibration.screening import check_cameras, check_height, check_tracks
from eightcount.rig.calibration.verdict import MIN_ANGLE_RAD, Verdict, crossing_angle_rad, judge
from eightcount.rig.calibration.views import make_view
from eightcount.rig.cameras import Camera, Lens, Rig
from eightcount.vision.track import PoseTrack

_ROUGH_FRAMES, _MAX_FRAMES = 60, 240
# Each camera adds evidence to a frame and unknowns to the solve, so larger rigs use fewer frames.
_MAX_PICTURES = 640
_MIN_WHOLE_FRAMES = 5
_FIRST_POSE_S = 0.5


@dataclass(frozen=True, slots=True, eq=False)
class Calibration:
    rig: Rig
    verdict: Verdict
    coverage: Coverage
    height_m: float  # the dancer's: as given, or as measured with a headset


def calibrate(
    tracks: Mapping[str, PoseTrack],
    height_m: float | None,
    lenses: Mapping[str, Lens] | None = None,
    headset: HeadsetHeight | HeadsetPath | None = None,
) -> Calibration:
    """Calibrates from one person's track in each camera, or raises a CalibrationRefusedError that says why not.

    A camera that is not in `lenses` has its focal length estimated. The floor is at y = 0. Otherwise the room is:

    - with no headset, centred on the walk, with +z towards the cameras;
    - with a HeadsetHeight, centred where the dancer first stood, facing -z;
    - with a HeadsetPath, the headset's own.

    A headset gives the scale, and `height_m` may then be None. Lags are from the headset's clock where there is a
    path, and otherwise from the first camera's.
    """
    check_cameras(list(tracks))
    if isinstance(headset, HeadsetHeight):
        height_m = headset.eyes_m / EYES_SHARE
    if height_m is not None:
        check_height(height_m)
    elif headset is None:
        raise ValueError("the scale needs a height or a headset")
    check_tracks(tracks)

    views = [make_view(name, track, (lenses or {}).get(name)) for name, track in tracks.items()]
    fit = Fit.start(views, link_cameras(views), frames=_ROUGH_FRAMES)
    fit = fit.adjusted(LOOSE, rounds=4).adjusted(TIGHT, rounds=8)
    _check_angle(fit)
    fit = Fit.start(views, fit.estimate.cameras, frames=min(_MAX_FRAMES, _MAX_PICTURES // len(views)))
    if fit.seen[:, np.r_[ANKLES, HEELS, TOES]].all(axis=1).sum() < _MIN_WHOLE_FRAMES:
        raise FeetUnseenError(list(tracks))
    if fit.seen[:, np.r_[EARS, SHOULDERS, HIPS, KNEES, ANKLES]].all(axis=1).sum() < _MIN_WHOLE_FRAMES:
        raise BodyCutOffError(list(tracks))
    fit = fit.adjusted(TIGHT, rounds=2).with_biases().adjusted(TIGHT, rounds=3).reweighted().adjusted(TIGHT, rounds=3)
    if isinstance(headset, HeadsetPath):
        fit = with_headset(fit, headset)
    return _in_room(polish(fit), height_m, headset)


def _check_angle(fit: Fit) -> None:
    rig = _rig(fit)
    if crossing_angle_rad(rig.centres_m, np.median(fit.estimate.points_m, axis=(0, 1)))[0] < MIN_ANGLE_RAD:
        raise CamerasTooCloseError(rig.names)


def _in_room(fit: Fit, height_m: float | None, headset: HeadsetHeight | HeadsetPath | None) -> Calibration:
    rig, joints, points = _rig(fit), fit.joints_m, fit.estimate.points_m
    path = middle(points, HIPS)
    axes: FloatArray
    if isinstance(headset, HeadsetPath) or height_m is None:
        height_m, scale, axes, origin = stature(joints), 1.0, np.eye(3), np.zeros(3)
        floor = Floor.under(joints, axes[1])
    else:
        floor, scale = find_floor(joints, fit.estimate.rotations, fit.duration_s), height_m / stature(joints)
        origin, towards_z = np.median(path, axis=0), towards_cameras(rig, floor.up)
        if headset is not None:
            first = points[fit.times_s < fit.times_s[0] + _FIRST_POSE_S]
            left, right = first[:, np.array([SHOULDERS, HIPS])].mean(axis=(0, 1))
            origin, towards_z = middle(first, EARS).mean(axis=0), np.cross(right - left, floor.up)
        axes = room_axes(floor.up, towards_z)
    shift_m = -scale * axes @ (origin + (floor.level - origin @ floor.up) * floor.up)
    rig, path_m = rig.in_frame(axes, shift_m, scale), scale * path @ axes.T + shift_m
    return Calibration(rig, judge(fit, rig.centres_m, path_m), floor_coverage(rig, path_m[:, ::2], height_m), height_m)


def _rig(fit: Fit) -> Rig:
    cameras = []
    for view, camera, rotation in zip(fit.views, fit.estimate.cameras, fit.estimate.rotations, strict=True):
        zoom = np.exp(camera[ZOOM])
        lens = replace(view.lens, matrix=view.lens.matrix * (zoom, zoom, 1))
        cameras.append(Camera(view.name, lens, rotation, camera[SHIFT], float(camera[LAG])))
    return Rig(tuple(cameras))
