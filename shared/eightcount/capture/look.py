"""One look at one person in one frame, where they are expected and with the others out of the way."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from eightcount.arrays import BoolArray, FloatArray
from eightcount.capture.veil import hidden_joints, veiled
from eightcount.rig.cameras import Camera
from eightcount.rig.sighting import Sighting
from eightcount.vision.appearance import Appearance
from eightcount.vision.frame import Frame, inside
from eightcount.vision.landmarks import LandmarkNetwork
from eightcount.vision.pose import BODY_JOINTS, Region

_MAX_HIDDEN = 0.7  # of the body's joints
# The network is as sure of a joint behind someone else as of one in plain view. This makes it a glimpse.
_HIDDEN_TRUST = 0.45


@dataclass(frozen=True, slots=True, eq=False)
class Look:
    camera: Camera
    frame: Frame
    shown: Frame  # with the others painted out
    region: Region
    hidden: BoolArray  # (33,)

    @classmethod
    def plan(
        cls, camera: Camera, frame: Frame, region: Region | None, wanted_m: FloatArray, others_m: Sequence[FloatArray]
    ) -> Self | None:
        """None if the (33, 3) joints are out of the picture, or mostly behind the others."""
        if region is None or not inside(camera.project(wanted_m), frame.size_px).any():
            return None
        hidden = hidden_joints(camera, wanted_m, others_m)
        if hidden[BODY_JOINTS].mean() > _MAX_HIDDEN:
            return None
        return cls(camera, frame, veiled(frame, camera, region, wanted_m, others_m), region, hidden)

    def take(self, network: LandmarkNetwork) -> Sighting | None:
        pose = network.infer(self.shown, self.region)
        if pose is None:
            return None
        pose = replace(pose, confidence=np.where(self.hidden, _HIDDEN_TRUST, 1) * pose.confidence)
        return Sighting.of(self.camera, pose, Appearance.of(pose, self.frame))
