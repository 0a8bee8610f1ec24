"""The client shows one dancer, and cannot be told that a joint is unseen."""

import math
from collections.abc import Sequence

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.capture.live import DancerPose
from eightcount.motion.skeleton import JOINT_COUNT, Joint

_GONE_S = 1.0


class Avatar:
    """Shows the first claimed dancer in view, or else a person who is alone on the floor."""

    def __init__(self) -> None:
        self._in_view: dict[int, DancerPose] = {}
        self._shown_id: int | None = None
        self._about_hips_m = np.zeros((JOINT_COUNT, 3))

    def follow(self, poses: Sequence[DancerPose]) -> tuple[float, FloatArray] | None:
        """The time and joints to send, if any. NaN would break the avatar, so an unseen joint rides on the hips."""
        now_s = max((pose.time_s for pose in poses), default=-math.inf)
        self._in_view = {number: pose for number, pose in self._in_view.items() if now_s - pose.time_s < _GONE_S}
        self._in_view |= {pose.dancer_id: pose for pose in poses}
        claimed = [number for number, pose in self._in_view.items() if pose.claimed]
        if self._shown_id not in claimed:
            chosen = claimed or (list(self._in_view) if len(self._in_view) == 1 else [])
            self._shown_id = min(chosen, default=None)
        pose = next((pose for pose in poses if pose.dancer_id == self._shown_id), None)
        if pose is None:
            return None
        hips_m = pose.joints_m[[Joint.L_HIP, Joint.R_HIP]].mean(axis=0)
        if not np.isfinite(hips_m).all():
            return None
        self._about_hips_m = np.where(np.isfinite(pose.joints_m), pose.joints_m - hips_m, self._about_hips_m)
        return pose.time_s, hips_m + self._about_hips_m
