"""Google's MediaPipe runtime in the place of our own, for comparison. Needs the `mediapipe` extra."""

import threading

import numpy as np

from eightcount.vision.frame import Frame
from eightcount.vision.landmarks import LandmarkNetwork
from eightcount.vision.pose import Pose, Region
from eightcount.vision.stock import MediaPipeTracker, _pose, _task_bundle

_CROP_PX = 320
_WIDER = 1.25


class StockNetwork(LandmarkNetwork, threading.local):
    """MediaPipe takes no region, so it is shown a crop and finds the person there again: about twice the work.

    Each thread that uses it loads its own.
    """

    def __init__(self) -> None:
        MediaPipeTracker()  # refuses any other release of the package
        import mediapipe as mp

        options = mp.tasks.vision.PoseLandmarkerOptions(mp.tasks.BaseOptions(model_asset_buffer=_task_bundle()))
        self._landmarker = mp.tasks.vision.PoseLandmarker.create_from_options(options)

    def infer(self, frame: Frame, region: Region) -> Pose | None:
        import mediapipe as mp

        frame_from_crop = Region(region.x_px, region.y_px, _WIDER * region.side_px).frame_from_crop(_CROP_PX)
        result = self._landmarker.detect(mp.Image(mp.ImageFormat.SRGB, frame.warp(frame_from_crop, (_CROP_PX,) * 2)))
        if not result.pose_landmarks:
            return None
        marks = np.array([(mark.x * _CROP_PX, mark.y * _CROP_PX, 1) for mark in result.pose_landmarks[0]])
        shares = marks @ frame_from_crop[:2].T / frame.size_px
        picture = [(x, y, mark.visibility) for (x, y), mark in zip(shares, result.pose_landmarks[0], strict=True)]
        return _pose(frame, picture, [(mark.x, mark.y, mark.z) for mark in result.pose_world_landmarks[0]])
