"""Noticing from the room in its picture that a camera has been knocked, or swapped for another."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from eightcount.arrays import ByteArray, FloatArray
from eightcount.rig.alerts import CameraAlert
from eightcount.rig.cameras import Camera
from eightcount.vectors import length
from eightcount.vision.frame import Frame

_LONG_SIDE_PX = 400
_FEATURES = 500
_LOOK_EVERY_S = 1.0
_LOOKS_TO_BE_SURE = 2
_MIN_MATCHES = 12
_SAME_PLACE_PX = 2.0
_KNOCK_RAD = math.radians(1)
# Whatever has moved must span this much of the picture both ways. A passer-by or a door does not.
_MIN_SPAN = 0.35
_MAX_UNMOVED_SHARE = 0.25


@dataclass(frozen=True, slots=True, eq=False)
class _Room:
    """Corners in a small copy of the picture, away from the people. No picture can be rebuilt from them."""

    points_px: FloatArray
    descriptors: ByteArray
    size_px: tuple[int, int]
    focal_px: float

    def turn_from(self, before: "_Room") -> float | None:
        """About how many radians the camera has turned. None if this does not look like the same view."""
        if min(len(self.points_px), len(before.points_px)) < _MIN_MATCHES:
            return None
        matches = cv2.BFMatcher(cv2.NORM_HAMMING, crossCheck=True).match(before.descriptors, self.descriptors)
        if len(matches) < _MIN_MATCHES:
            return None
        old_px = before.points_px[[match.queryIdx for match in matches]]
        new_px = self.points_px[[match.trainIdx for match in matches]]
        unmoved = np.count_nonzero(length(new_px - old_px) < _SAME_PLACE_PX)
        if unmoved >= max(_MIN_MATCHES, _MAX_UNMOVED_SHARE * len(matches)):
            return 0.0
        _, fitting = cv2.estimateAffinePartial2D(old_px, new_px, ransacReprojThreshold=3.0, maxIters=300)
        moved = np.flatnonzero(fitting)
        if len(moved) < 2 * _MIN_MATCHES or (np.ptp(new_px[moved], axis=0) / self.size_px).min() < _MIN_SPAN:
            return 0.0 if unmoved >= _MIN_MATCHES else None
        if unmoved > _MAX_UNMOVED_SHARE * len(moved):
            return 0.0
        return float(np.median(length(new_px - old_px)[moved])) / self.focal_px


class PictureWatch:
    """Compares each camera with what it first saw. A bare or dark room tells it nothing."""

    def __init__(self) -> None:
        self._first: dict[str, _Room] = {}
        self._findings: dict[str, tuple[CameraAlert, int]] = {}
        self._looked_s: dict[str, float] = {}
        self._features = cv2.ORB.create(_FEATURES, nlevels=2, edgeThreshold=16, patchSize=15, fastThreshold=5)

    @property
    def alerts(self) -> list[CameraAlert]:
        return list(dict.fromkeys(alert for alert, looks in self._findings.values() if looks >= _LOOKS_TO_BE_SURE))

    def is_due(self, name: str, frame: Frame) -> bool:
        return frame.time_s - self._looked_s.get(name, -math.inf) >= _LOOK_EVERY_S

    def look(self, camera: Camera, frame: Frame, people_m: list[FloatArray]) -> None:
        """`people_m` holds the (33, 3) joints of each body to be ignored."""
        name = camera.name
        self._looked_s[name] = frame.time_s
        room = self._room(camera, frame, people_m)
        first = self._first.get(name)
        if first is None or len(first.points_px) < 2 * _MIN_MATCHES:
            self._first[name] = room
            return
        turn_rad = room.turn_from(first)
        if turn_rad is not None and turn_rad < _KNOCK_RAD:
            self._findings.pop(name, None)
        elif alert := CameraAlert("knocked", (name,)) if turn_rad else self._swap(name, room):
            before, looks = self._findings.get(name, (alert, 0))
            self._findings[name] = alert, 1 + looks * (before == alert)

    def _swap(self, name: str, room: _Room) -> CameraAlert | None:
        for other, first in self._first.items():
            if other != name and room.turn_from(first) == 0:
                return CameraAlert("swapped", tuple(sorted((name, other))))
        return None

    def _room(self, camera: Camera, frame: Frame, people_m: list[FloatArray]) -> _Room:
        shrink = max(frame.size_px) / _LONG_SIDE_PX
        width, height = (max(round(side / shrink), 1) for side in frame.size_px)
        grey = cv2.cvtColor(frame.warp(np.diag([shrink, shrink, 1]), (width, height)), cv2.COLOR_RGB2GRAY)
        mask = np.full_like(grey, 255)
        for joints_m in people_m:
            joints_px = np.clip(np.nan_to_num(camera.project(joints_m) / shrink), 0, _LONG_SIDE_PX)
            margin_px = 0.12 * np.ptp(joints_px, axis=0).max()
            (left, top), (right, bottom) = joints_px.min(axis=0) - margin_px, joints_px.max(axis=0) + margin_px
            cv2.rectangle(mask, (int(left), int(top)), (int(right), int(bottom)), (0,), cv2.FILLED)
        corners, descriptors = self._features.detectAndCompute(cv2.blur(grey, (3, 3)), mask)
        points_px = np.array([corner.pt for corner in corners], np.float32)
        return _Room(points_px, np.asarray(descriptors), (width, height), camera.lens.focal_px / shrink)
