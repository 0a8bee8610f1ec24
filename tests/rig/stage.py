"""Synthetic scenes with a known answer: dancers on a floor, and what ideal cameras would report of them."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from eightcount.capture.trail import Trail
from eightcount.demo.faults import placed
from eightcount.demo.render import camera_facing_dancer
from eightcount.demo.routine import FIRST_COUNT_S, routine_at
from eightcount.motion.skeleton import LEFT_RIGHT_SWAP, Joint
from eightcount.rig.cameras import Rig
from eightcount.rig.matching import hips_m
from eightcount.rig.roster import Roster
from eightcount.rig.sighting import Sighting
from eightcount.rig.triangulation import View
from eightcount.vision.appearance import Appearance
from eightcount.vision.pose import BODY_JOINTS, Pose


def make_rig(*bearings_deg, lags_s=None, distance_m=4.2, width_px=854, height_px=480):
    bearings_deg = bearings_deg or (-35, 35)
    size = {"distance_m": distance_m, "width_px": width_px, "height_px": height_px}
    cameras = [camera_facing_dancer(bearing, name=f"cam{n}", **size) for n, bearing in enumerate(bearings_deg)]
    lags_s = lags_s or [0.0] * len(cameras)
    return Rig(tuple(replace(camera, lag_s=lag_s) for camera, lag_s in zip(cameras, lags_s, strict=True)))


def dancer(*, start_s=0.0, at_m=(0, 0), speed_m_s=(0, 0), **placing):
    """A function from (frames,) times to joints: the demo's routine from `start_s` into it, travelling steadily."""

    def joints_at(times_s):
        motion = placed(routine_at(times_s + FIRST_COUNT_S + start_s), at_m=at_m, **placing)
        return motion.joints_m + times_s[:, None, None] * (speed_m_s[0], 0, speed_m_s[1])

    return joints_at


def bystander(**placing):
    return dancer(start_s=-100, **placing)


def raising(person, *, side="L", until_s=np.inf):
    """With one arm straight up."""

    def joints_at(times_s):
        joints_m = person(times_s)
        heights_m = {"ELBOW": 0.28, "WRIST": 0.54, "THUMB": 0.6, "PINKY": 0.62, "INDEX": 0.64}
        up = times_s < until_s
        for name, height_m in heights_m.items():
            reach_m = height_m * np.array((0.2 if side == "L" else -0.2, 1, 0))
            joints_m[up, Joint[f"{side}_{name}"]] = joints_m[up, Joint[f"{side}_SHOULDER"]] + reach_m
        return joints_m

    return joints_at


def reflected(person, wall_z_m):
    """In a mirror on the back wall, labelled as the network would label it."""
    return lambda times_s: person(times_s)[:, LEFT_RIGHT_SWAP] * (1, 1, -1) + (0, 0, 2 * wall_z_m)


def view(camera, person, times_s, *, noise_px=0.0, lag_s=0.0, seed=0):
    pixels = camera.project(person(times_s - lag_s))
    pixels += np.random.default_rng(seed).normal(0, noise_px, pixels.shape)
    return View(camera.centre_m, times_s, camera.rays(pixels), np.ones(pixels.shape[:2]))


def sighting(camera, joints_m, time_s, *, shade=0.0, noise_px=1.0, filmed_by=None):
    """`shade` stands for the clothes. `filmed_by` is the camera as it really stands, if that is not as calibrated."""
    real = filmed_by or camera
    rng = np.random.default_rng([round(1000 * time_s) % 10**9, *camera.name.encode()])
    pixels = real.project(joints_m) + rng.normal(0, noise_px, (len(joints_m), 2))
    world_m = (joints_m - hips_m(joints_m)) @ real.rotation.T
    axis_px = real.project(hips_m(joints_m) + np.array([[0, 0, 0], [0, 0.9, 0]]))
    pose = Pose(time_s + (camera.lag_s or 0), pixels, np.ones(len(pixels)), world_m, axis_px, 1.0)
    return Sighting.of(camera, pose, Appearance(np.full((5, 3), shade)))


def error_mm(found_m, true_m):
    return 1000 * np.nanmean(np.linalg.norm(found_m - true_m, axis=-1)[..., BODY_JOINTS])


class Floor:
    """A roster that is told where everyone is, 15 times a second in each camera, and records what it makes of it."""

    def __init__(self, rig):
        self.rig = rig
        self.trails = defaultdict(lambda: Trail(rig))
        self.roster = Roster(rig, lambda body, news: self.trails[body].add(news))

    def play(self, people, start_s, end_s, *, shades=None, alter=lambda who, sighting: sighting):
        """Yields each instant. `alter` may change a sighting, or hide it by returning None."""
        times_s = np.arange(start_s, end_s, 1 / 15)
        paths_m, shades = [person(times_s) for person in people], shades or [0.0] * len(people)
        for step, time_s in enumerate(times_s):
            strays = []
            for camera in self.rig.cameras:
                seen = (
                    alter(who, sighting(camera, path_m[step], time_s, shade=shades[who]))
                    for who, path_m in enumerate(paths_m)
                )
                strays += self.roster.observe([each for each in seen if each])
            self.roster.review(time_s)
            if step % 5 == 0:
                self.roster.admit(strays)
            yield time_s

    def run(self, *args, **options):
        for _ in self.play(*args, **options):
            pass
        return self

    def motions(self, times_s):
        lags_s = [camera.lag_s for camera in self.rig.cameras]
        return [trail.motion(lags_s, times_s) for body, trail in self.trails.items() if body.proven]
