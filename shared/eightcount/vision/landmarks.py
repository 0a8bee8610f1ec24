"""BlazePose's landmark network: a region of a frame to a pose."""

import math

import cv2
import numpy as np

from eightcount.arrays import FloatArray
from eightcount.motion.skeleton import JOINT_COUNT
from eightcount.vision.detector import Box
from eightcount.vision.frame import Frame, inside
from eightcount.vision.network import Network, sigmoid
from eightcount.vision.pose import BODY_JOINTS, Pose, Region

CROP_PX = 256
_HEATMAP_PX = 64
# The 7x7 window of heatmap cells round a point, flattened, and for each column or row which of them exist.
_WINDOW_Y, _WINDOW_X = np.mgrid[-3:4, -3:4].reshape(2, -1)
_WINDOW_CELLS = _WINDOW_Y * _HEATMAP_PX + _WINDOW_X
_MOMENTS = np.column_stack([_WINDOW_X, _WINDOW_Y, np.ones(len(_WINDOW_X))]).astype(np.float32)
_ON_MAP_X, _ON_MAP_Y = (
    np.isin(np.arange(_HEATMAP_PX)[:, None] + steps, range(_HEATMAP_PX)) for steps in (_WINDOW_X, _WINDOW_Y)
)
# The joints, then the two points of the body's axis.
_POINT_COUNT = JOINT_COUNT + 2
_POINTS = np.arange(_POINT_COUNT)[:, None]
_MIN_PRESENCE = 0.5
_MIN_SIDE_PX = 16
# The network will fit a body to a bag or a coat and call it present, but its heatmaps stay dull.
_MIN_CLARITY = 0.5
_MAX_SETTLING_RUNS = 4
# OpenCV's number for it. With AVX2 or AVX-VNNI alone, LiteRT multiplies bytes no faster than floats.
_AVX512_VNNI = 23


class LandmarkNetwork:
    """Keeps nothing between calls, so one serves any number of people and cameras. Each thread needs its own."""

    def __init__(self) -> None:
        name = "pose_landmarks_vnni" if cv2.checkHardwareSupport(_AVX512_VNNI) else "pose_landmarks"
        self._network = Network(name, ["Identity", "Identity_1", "Identity_3", "Identity_4"], black=0)

    def infer(self, frame: Frame, region: Region) -> Pose | None:
        """The person in the middle of the region, if there is one."""
        frame_from_crop = region.frame_from_crop(CROP_PX)
        landmarks, presence, heatmaps, world = self._network.run(frame.warp(frame_from_crop, (CROP_PX, CROP_PX)))
        if presence[0] < _MIN_PRESENCE:
            return None
        landmarks = landmarks.reshape(-1, 5)[:_POINT_COUNT]
        points, peaks = _refine(landmarks[:, :2], heatmaps)
        points_px = points @ frame_from_crop[:2, :2].T + frame_from_crop[:2, 2]
        keypoints_px = points_px[:JOINT_COUNT]
        confidence = sigmoid(landmarks[:JOINT_COUNT, 3]) * inside(keypoints_px, frame.size_px)
        cos, sin = math.cos(region.turn_rad), math.sin(region.turn_rad)
        world_m = world.reshape(-1, 3)[:JOINT_COUNT] @ np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]])
        weights = confidence[BODY_JOINTS]
        clarity = float(peaks[BODY_JOINTS] @ weights / (weights.sum() + 1e-9))
        pose = Pose(frame.time_s, keypoints_px, confidence, world_m, points_px[JOINT_COUNT:], clarity)
        return pose if pose.region.side_px >= _MIN_SIDE_PX and weights.any() else None

    def settle(self, frame: Frame, box: Box) -> Pose | None:
        """The person in a detector's box. A box only roughly frames them, so the network reframes until it agrees."""
        for region in _first_guesses(box):
            for run in range(_MAX_SETTLING_RUNS):
                pose = self.infer(frame, region)
                if pose is None:
                    break
                found = pose.region
                if run and found.sides_from(region) < 0.05 and abs(found.growth_from(region)) < 0.12:
                    if pose.clarity >= _MIN_CLARITY:
                        return pose
                    break
                region = found
        return None


def _first_guesses(box: Box) -> list[Region]:
    x, y = box.centre_px
    whole = Region(x, y, 1.3 * max(box.width_px, box.height_px))
    waist_up = Region(x, box.bottom, 2.4 * box.height_px)
    lying = [Region(x, y, whole.side_px, turn) for turn in (math.pi / 2, -math.pi / 2)]
    return [whole, *(lying if box.width_px > box.height_px else []), waist_up]


def _refine(points: FloatArray, heatmaps: FloatArray) -> tuple[FloatArray, FloatArray]:
    """As MediaPipe does, moves each (x, y) to the centre of its heatmap nearby, if that peaks. Gives the peaks too."""
    cells = (points * (_HEATMAP_PX / CROP_PX)).astype(int)
    on_map = np.minimum(np.maximum(cells, 0), _HEATMAP_PX - 1)
    centres = on_map @ (1, _HEATMAP_PX)
    logits = heatmaps.take((centres[:, None] + _WINDOW_CELLS) * heatmaps.shape[2] + _POINTS, mode="clip")
    heat = sigmoid(logits) * (_ON_MAP_X[on_map[:, 0]] & _ON_MAP_Y[on_map[:, 1]])
    peaks = heat.max(axis=1)
    moments = heat @ _MOMENTS
    refined = (on_map + moments[:, :2] / (moments[:, 2:] + 1e-9)) * (CROP_PX / _HEATMAP_PX)
    return np.where(((peaks >= 0.5) & (cells == on_map).all(axis=1))[:, None], refined, points), peaks
