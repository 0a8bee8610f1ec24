"""Draws a dance, films it with synthetic cameras and runs our own capture on the films."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.capture.sources import read_sources
from eightcount.demo.figure import Look
from eightcount.demo.render import camera_facing_dancer, render
from eightcount.film import write_film
from eightcount.motion.motion import Motion
from eightcount.motion.skeleton import Joint, other_side
from eightcount.rig.camera_files import write_rig
from eightcount.rig.cameras import Rig
from eightcount.vectors import unit
from eightcount_training.dances import FPS

# Motion capture lacks the points that a drawn figure needs. Metres to the left, up and forwards from the head's point.
_FACE_M = {
    Joint.L_EYE_INNER: (0.018, 0.06, 0.09),
    Joint.L_EYE: (0.033, 0.06, 0.09),
    Joint.L_EYE_OUTER: (0.047, 0.06, 0.08),
    Joint.L_EAR: (0.078, 0.04, 0),
    Joint.L_MOUTH: (0.025, -0.01, 0.09),
}
# Along the forearm, and forwards.
_HAND_M = {Joint.L_PINKY: (0.08, -0.03), Joint.L_INDEX: (0.09, 0.02), Joint.L_THUMB: (0.05, 0.045)}


def captured(motion: Motion, bearings_deg: Sequence[float], look: Look) -> Motion:
    """From one camera in its own axes, or from several in the room's. The motion is at FPS."""
    joints_m = _drawable(motion.joints_m)
    cameras = [
        replace(camera_facing_dancer(bearing_deg, name=f"cam{number}"), lag_s=0.0)
        for number, bearing_deg in enumerate(bearings_deg)
    ]
    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        films = [folder / f"{camera.name}.mp4" for camera in cameras]
        for camera, film in zip(cameras, films, strict=True):
            write_film(film, render(camera, [(joints_m, look)]), FPS)
        if len(films) == 1:
            return read_sources(films)[0].motion
        write_rig(Rig(tuple(cameras)), folder / "cameras.json")
        return read_sources([folder])[0].motion


def _drawable(joints_m: FloatArray) -> FloatArray:
    """All 33 joints, in the middle of the floor."""
    hips_m = joints_m[:, [Joint.L_HIP, Joint.R_HIP]].mean(axis=1, keepdims=True)
    floor_m = np.percentile(joints_m[:, [Joint.L_TOE, Joint.R_TOE], 1].min(axis=1), 20)
    joints_m = joints_m - hips_m * (1, 0, 1) - (0, floor_m - 0.02, 0)
    if np.isfinite(joints_m).all():
        return np.asarray(joints_m)

    left = unit(joints_m[:, Joint.L_SHOULDER] - joints_m[:, Joint.R_SHOULDER])
    head_m = joints_m[:, Joint.NOSE].copy()
    forward = unit(np.cross(left, head_m - joints_m[:, [Joint.L_HIP, Joint.R_HIP]].mean(axis=1)))
    axes = np.stack([left, np.cross(forward, left), forward], axis=1)
    joints_m[:, Joint.NOSE] += np.array((0, 0.025, 0.12)) @ axes
    for side in (1, -1):
        own = {joint: joint if side == 1 else Joint[other_side(joint.name.lower()).upper()] for joint in Joint}
        for joint, at_m in _FACE_M.items():
            joints_m[:, own[joint]] = head_m + np.multiply(at_m, (side, 1, 1)) @ axes
        elbow_m, wrist_m, knee_m, ankle_m, toe_m = (
            joints_m[:, own[joint]]
            for joint in (Joint.L_ELBOW, Joint.L_WRIST, Joint.L_KNEE, Joint.L_ANKLE, Joint.L_TOE)
        )
        for joint, (along_m, across_m) in _HAND_M.items():
            joints_m[:, own[joint]] = wrist_m + along_m * unit(wrist_m - elbow_m) + across_m * forward
        joints_m[:, own[Joint.L_HEEL]] = ankle_m + 0.06 * unit(ankle_m - knee_m) - 0.04 * unit(toe_m - ankle_m)
    return np.asarray(joints_m)
