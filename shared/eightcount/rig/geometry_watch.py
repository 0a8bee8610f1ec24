"""Noticing from the dancer alone that the cameras no longer stand as they were calibrated.

Rays that miss each other show a tilt. A pan leaves them meeting, at the wrong depth: that shows as a body that has
changed size and left the floor.
"""

from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations

import cv2
import numpy as np

from eightcount.arrays import FloatArray
from eightcount.motion.skeleton import JOINT_COUNT, Joint
from eightcount.rig.alerts import CameraAlert
from eightcount.rig.cameras import Camera, Rig
from eightcount.rig.matching import clothes_cost
from eightcount.rig.rays import nearest_point
from eightcount.rig.sighting import Sighting, gaps_m, misses_m
from eightcount.vectors import dot, length
from eightcount.vision.pose import BODY_JOINTS, SEEN

_WINDOW = 9  # samples
_JUDGE_EVERY = 3
_VERDICTS_TO_BE_SURE = 3
# Pairs of joints, so that no exchange of left and right matters.
_LEVELS = np.array([[Joint[f"{side}_{name}"] for side in "LR"] for name in ("SHOULDER", "HIP", "KNEE", "ANKLE")])
_SHOULDERS, _HIPS, _KNEES, _ANKLES = _LEVELS
# What an undisturbed rig shows, as a median over the window. Symptoms are in these units.
_USUAL_GAP_M = 0.02
_USUAL_FLOOR_M = 0.035
_USUAL_GROWTH = 0.025
_SCATTERED_M = 0.05
_SUSPICIOUS = 3.5  # for one gap
_DISPLACED = 2.0  # for floor and growth together
_MIN_KNOCK_RAD, _MAX_KNOCK_RAD = np.radians([1.5, 20.0])
_USUAL_KNOCK_RAD = np.radians(5)
_EXPLAINED = 0.35  # the share of the misfit that a true cause may leave
_TOO_CLOSE_TO_CALL = 0.75


@dataclass(frozen=True, slots=True, eq=False)
class _Sample:
    body_id: int | None
    pixels: FloatArray  # (cameras, 33, 2), NaN where unseen


class GeometryWatch:
    def __init__(self, rig: Rig) -> None:
        self.alert: CameraAlert | None = None
        self._cameras = {camera.name: camera for camera in rig.cameras}
        self._samples: deque[_Sample] = deque(maxlen=_WINDOW)
        self._count = 0
        self._verdicts: deque[CameraAlert | None] = deque(maxlen=_VERDICTS_TO_BE_SURE)
        self._floor_m: float | None = None
        self._size: tuple[int, float] | None = None  # a body, and its size while all was well

    def add(self, sightings: Mapping[str, Sighting], body_id: int | None) -> None:
        """Takes what is likely one person in two or more cameras, a few times a second."""
        if any(clothes_cost(a.appearance, b.appearance) >= 1 for a, b in combinations(sightings.values(), 2)):
            return
        pixels = np.full((len(self._cameras), JOINT_COUNT, 2), np.nan)
        for row, name in enumerate(self._cameras):
            if sighting := sightings.get(name):
                self._cameras[name] = sighting.camera
                seen = sighting.pose.confidence >= SEEN / 2
                pixels[row, seen] = sighting.pose.keypoints_px[seen]
        self._samples.append(_Sample(body_id, pixels))
        self._count += 1
        if len(self._samples) == _WINDOW and self._count % _JUDGE_EVERY == 0:
            self._judge()

    def _judge(self) -> None:
        cameras = list(self._cameras.values())
        pixels = np.stack([sample.pixels for sample in self._samples], axis=1)
        rig = Rig(tuple(cameras))
        rays = rig.rays(pixels)
        shape = _Shape.of(rig.centres_m, rays)
        floor, growth, *gaps = symptoms = self._symptoms(shape)
        # A dancer on a chair is off the floor, and one who crouches seems smaller, but neither is both.
        displaced = min(abs(floor), abs(growth)) > 0.75 * _DISPLACED and floor * growth < -(_DISPLACED**2)
        if shape.mirrored or shape.miss_m > _SCATTERED_M or displaced or np.abs(gaps).max() > _SUSPICIOUS:
            misfit = _misfit(symptoms)
            self._conclude(self._swap(cameras, pixels, shape, misfit) or self._knock(rig, rays, misfit) or self.alert)
        elif self.alert and np.abs(symptoms).max() > _DISPLACED:
            self._conclude(self.alert)
        else:
            self._conclude(None)
            self._learn(shape)

    def _conclude(self, verdict: CameraAlert | None) -> None:
        """Raises or clears the alert once the verdicts agree. It blames the cameras that all of them blame, if any."""
        self._verdicts.append(verdict)
        alerts = [each for each in self._verdicts if each]
        if not alerts:
            self.alert = None
        elif len(alerts) == _VERDICTS_TO_BE_SURE and not (self.alert and self.alert.kind == "swapped"):
            alerts = [each for each in alerts if each.kind == "swapped"] or alerts
            by_all, by_any = (
                [name for name in self._cameras if by(name in a.cameras for a in alerts)] for by in (all, any)
            )
            self.alert = alerts[-1] if alerts[-1].kind == "swapped" else CameraAlert("knocked", tuple(by_all or by_any))

    def _learn(self, shape: "_Shape") -> None:
        body_id, *others = {sample.body_id for sample in self._samples}
        if self._floor_m is None and np.isfinite(shape.floor_m):
            self._floor_m = shape.floor_m
        if body_id and not others and np.isfinite(shape.size_m) and (not self._size or self._size[0] != body_id):
            self._size = body_id, shape.size_m

    def _symptoms(self, shape: "_Shape") -> FloatArray:
        """Height off the floor, growth, then the gaps between rays; 0 where unknown."""
        ids = {sample.body_id for sample in self._samples} - {None}
        usual_m = self._size[1] if self._size and ids <= {self._size[0]} else np.nan
        floor = (shape.floor_m - (self._floor_m or 0.0)) / _USUAL_FLOOR_M
        growth = np.log(shape.size_m / usual_m) / _USUAL_GROWTH
        return np.asarray(np.nan_to_num([floor, growth, *(shape.gaps_m / _USUAL_GAP_M)]))

    def _swap(self, cameras: list[Camera], pixels: FloatArray, as_is: "_Shape", misfit: float) -> CameraAlert | None:
        for first, second in combinations(range(len(cameras)), 2):
            places = list(cameras)
            places[first], places[second] = cameras[second], cameras[first]
            rig = Rig(tuple(places))
            shape = _Shape.of(rig.centres_m, rig.rays(pixels))
            symptoms = self._symptoms(shape)
            better = (
                as_is.mirrored or shape.miss_m < _EXPLAINED * as_is.miss_m or _misfit(symptoms) < _EXPLAINED * misfit
            )
            if better and shape.handed and np.abs(symptoms[2:]).max() <= _SUSPICIOUS:
                return CameraAlert("swapped", (cameras[first].name, cameras[second].name))
        return None

    def _knock(self, rig: Rig, rays: FloatArray, misfit: float) -> CameraAlert | None:
        """The cameras that, turned a little, would put everything right."""
        left = {name: self._misfit_after_turning(row, rig.centres_m, rays) for row, name in enumerate(rig.names)}
        best = min(left.values())
        if best > _EXPLAINED * misfit:
            return None
        return CameraAlert("knocked", tuple(name for name in left if left[name] <= best + _TOO_CLOSE_TO_CALL))

    def _misfit_after_turning(self, row: int, centres_m: FloatArray, rays: FloatArray) -> float:
        def symptoms(turn_rad: FloatArray) -> FloatArray:
            turned = rays.copy()
            turned[row] = rays[row] @ cv2.Rodrigues(turn_rad)[0]
            return np.append(self._symptoms(_Shape.of(centres_m, turned)), turn_rad / _USUAL_KNOCK_RAD)

        turn_rad, nudge_rad = np.zeros(3), 0.01
        for _ in range(2):
            now = symptoms(turn_rad)
            slopes = np.array([symptoms(turn_rad + nudge_rad * axis) - now for axis in np.eye(3)]).T / nudge_rad
            turn_rad = turn_rad - np.linalg.lstsq(slopes, now)[0]
        return _misfit(symptoms(turn_rad)) if _MIN_KNOCK_RAD <= length(turn_rad) <= _MAX_KNOCK_RAD else np.inf


@dataclass(frozen=True, slots=True, eq=False)
class _Shape:
    """Medians over the samples; NaN where too few show it."""

    floor_m: float  # the height of the lowest joint
    size_m: float  # the mean length of a leg
    miss_m: float  # between a body joint and its rays, on average
    gaps_m: FloatArray  # for each pair of cameras and each of _LEVELS
    handed: bool  # left and right are a person's
    mirrored: bool  # they are a mirror image's, as from two cameras in each other's place

    @classmethod
    def of(cls, centres_m: FloatArray, rays: FloatArray) -> "_Shape":
        """From (cameras, samples, 33, 3) rays."""
        joints_m = nearest_point(centres_m, rays, np.ones(rays.shape[:-1]))
        levels = rays[:, :, _LEVELS].mean(axis=3)
        gaps = [gaps_m(centres_m[b] - centres_m[a], levels[a], levels[b]) for a, b in combinations(range(len(rays)), 2)]
        lowest_m = np.fmin.reduce(joints_m[..., 1], axis=1) + 0 * joints_m[:, _ANKLES, 1].sum(axis=1)
        legs_m = length(np.diff(joints_m[:, _LEVELS[1:]], axis=1)).sum(axis=1).mean(axis=1)
        left_m = joints_m[:, _LEVELS[:2, 0]].sum(axis=1) - joints_m[:, _LEVELS[:2, 1]].sum(axis=1)
        up_m = joints_m[:, _SHOULDERS].sum(axis=1) - joints_m[:, _HIPS].sum(axis=1)
        ahead_m = joints_m[:, Joint.NOSE] - joints_m[:, [Joint.L_EAR, Joint.R_EAR]].mean(axis=1)
        ahead_m += np.nansum(joints_m[:, Joint.L_TOE :] - joints_m[:, Joint.L_HEEL : Joint.L_TOE], axis=1)
        facing = dot(np.cross(left_m, up_m), ahead_m)
        missed_m = misses_m(centres_m[:, None, None], rays, joints_m)[..., BODY_JOINTS]
        mean_miss_m = np.nansum(missed_m, axis=(0, 2)) / np.maximum(np.isfinite(missed_m).sum(axis=(0, 2)), 1)
        floor_m, size_m, miss_m, *gap_m = _median(np.column_stack([lowest_m, legs_m, mean_miss_m, *gaps]))
        return cls(floor_m, size_m, miss_m, np.array(gap_m), (facing > 0).mean() > 0.7, (facing < 0).mean() > 0.85)


def _median(samples: FloatArray) -> FloatArray:
    """Down each column; NaN unless most of it is known."""
    known = np.isfinite(samples).sum(axis=0)
    middle = np.take_along_axis(np.sort(samples, axis=0), known[None] // 2, axis=0)[0]
    return np.where(2 * known > len(samples), middle, np.nan)


def _misfit(symptoms: FloatArray) -> float:
    return float(length(symptoms))
