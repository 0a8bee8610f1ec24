"""Synthetic rigs, a synthetic walk, and the tracks that a pose network without bias would make of it."""

from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from eightcount.demo.routine import FIRST_COUNT_S, routine_at
from eightcount.motion.skeleton import Joint
from eightcount.rig.cameras import Camera, Lens, Rig
from eightcount.vision.frame import inside
from eightcount.vision.track import PoseTrack

WEBCAM = replace(Lens.ideal(1280, 720, 900), distortion=np.array([-0.1, 0.05, 0.001, -0.002, 0]))
HIPS = [Joint.L_HIP, Joint.R_HIP]


def ring(*bearings_deg, lens=WEBCAM, distance_m=4.0, lags_s=None):
    """cam0, cam1, ... at unequal heights, looking at the middle of the floor. Bearing 0 is +z."""
    cameras = []
    for number, bearing in enumerate(np.radians(bearings_deg)):
        centre_m = np.array([distance_m * np.sin(bearing), 1.1 + 0.4 * (number % 3), distance_m * np.cos(bearing)])
        camera = Camera.aimed(f"cam{number}", lens, centre_m, np.array([0, 0.9, 0]))
        cameras.append(replace(camera, lag_s=lags_s[number] if lags_s else 0.0))
    return Rig(tuple(cameras))


def walk(times_s, *, reach_m=1.0):
    """(frames, 33, 3): the demo's routine, back and forth for as long as asked, while turning and roaming."""
    routine_s, rows = np.unique(15 - np.abs((times_s + np.sin(times_s / 7)) % 30 - 15), return_inverse=True)
    joints_m = routine_at(FIRST_COUNT_S + routine_s).joints_m[rows]
    turns = Rotation.from_euler("y", (0.7 * times_s + np.sin(0.31 * times_s))[:, None]).as_matrix()
    places_m = reach_m * np.stack([np.sin(0.53 * times_s), 0 * times_s, 0.8 * np.sin(0.87 * times_s + 1)], axis=-1)
    return joints_m @ turns.mT + places_m[:, None]


def walking(path_m, times_s):
    """The demo's routine at half speed, for its arms, carried along the path."""
    along_m = np.r_[0, np.linalg.norm(np.diff(path_m, axis=0), axis=1).cumsum()]
    places_m, aheads = (
        np.stack([np.interp(0.6 * times_s % along_m[-1], along_m, axis) for axis in each.T], axis=-1)
        for each in (path_m, np.gradient(path_m, axis=0))
    )
    turns = Rotation.from_euler("y", np.arctan2(aheads[:, :1], aheads[:, 2:])).as_matrix()
    return routine_at(FIRST_COUNT_S + times_s / 2).joints_m @ turns.mT + places_m[:, None]


def film(rig, movement=walk, *, duration_s=12.0, fps=30, noise_px=1.5, seed=0):
    """Tracks by camera name. `movement` takes true times; each camera's clock is ahead of those by its lag."""
    rng, times_s = np.random.default_rng(seed), np.arange(0, duration_s, 1 / fps)
    tracks = {}
    for camera in rig.cameras:
        joints_m, size_px = movement(times_s - (camera.lag_s or 0)), (camera.lens.width_px, camera.lens.height_px)
        pixels = camera.project(joints_m) + rng.normal(0, noise_px, (*joints_m.shape[:2], 2))
        hips_m = joints_m[:, HIPS].mean(axis=1)
        # The network sees a crop, so its 3D guess faces along the ray through the hips. Its depths are poor.
        forward = hips_m - camera.centre_m
        right = np.cross(camera.rotation[1], forward)
        axes = np.stack([right, np.cross(forward, right), forward], axis=-1)
        world_m = (joints_m - hips_m[:, None]) @ (axes / np.linalg.norm(axes, axis=1, keepdims=True))
        world_m += rng.normal(0, (0.01, 0.01, 0.05), world_m.shape)
        tracks[camera.name] = PoseTrack(times_s, pixels, 0.99 * inside(pixels, size_px), world_m, *size_px)
    return tracks


def hidden(track, frames):
    """The track with nobody found in the given frames."""
    lost = np.zeros(len(track.times_s), dtype=bool)
    lost[frames] = True
    return replace(
        track,
        keypoints_px=np.where(lost[:, None, None], np.nan, track.keypoints_px),
        confidence=np.where(lost[:, None], 0, track.confidence),
        world_m=np.where(lost[:, None, None], np.nan, track.world_m),
    )


def lenses_of(rig):
    return {camera.name: camera.lens for camera in rig.cameras}
