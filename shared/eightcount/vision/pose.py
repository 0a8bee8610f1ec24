"""One person in one frame."""

import math
import statistics
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Self

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.motion.skeleton import Joint

PoseRuntime = Literal["litert", "mediapipe"]

# Shoulders, elbows, wrists, hips, knees and ankles.
BODY_JOINTS = np.r_[Joint.L_SHOULDER : Joint.R_WRIST + 1, Joint.L_HIP : Joint.R_ANKLE + 1]
SEEN = 0.5  # the confidence from which a joint counts as seen


@dataclass(frozen=True, slots=True)
class Region:
    """The square that the landmark network looks at. For a standing person its side is about 1.3 body heights."""

    x_px: float
    y_px: float
    side_px: float
    turn_rad: float = 0.0  # clockwise from upright

    @classmethod
    def around(cls, axis_px: FloatArray) -> Self:
        """The region that the network was trained on, for a pose's `axis_px`."""
        (x, y), (top_x, top_y) = axis_px.tolist()
        return cls(x, y, 2.5 * math.hypot(top_x - x, top_y - y), math.atan2(top_x - x, y - top_y))

    def frame_from_crop(self, crop_px: int) -> FloatArray:
        """(3, 3), for a crop with this many pixels a side."""
        cos, sin = (self.side_px / crop_px * f(self.turn_rad) for f in (math.cos, math.sin))
        half = crop_px / 2
        return np.array(
            [[cos, -sin, self.x_px - half * (cos - sin)], [sin, cos, self.y_px - half * (sin + cos)], [0, 0, 1]]
        )

    def sides_from(self, other: "Region") -> float:
        """The distance between the centres, in units of the mean side."""
        return 2 * math.hypot(self.x_px - other.x_px, self.y_px - other.y_px) / (self.side_px + other.side_px)

    def growth_from(self, other: "Region") -> float:
        """The logarithm of the ratio of the sides."""
        return math.log(self.side_px / other.side_px)


@dataclass(frozen=True, eq=False)
class Pose:
    """Axes and units are those of `PoseTrack`."""

    time_s: float
    keypoints_px: FloatArray  # (33, 2)
    confidence: FloatArray  # (33,), 0 outside the picture
    world_m: FloatArray  # (33, 3)
    axis_px: FloatArray  # (2, 2): the hips' centre, and a point over the head on a circle that holds the body
    clarity: float  # 0 to 1: how sharply the network located the body joints in view

    @cached_property
    def region(self) -> Region:
        return Region.around(self.axis_px)

    def distance(self, other: "Pose") -> float:
        """The median distance between the two poses' body joints, in region sides."""
        apart_px = np.hypot(*(self.keypoints_px - other.keypoints_px)[BODY_JOINTS].T)
        return float(statistics.median(apart_px.tolist())) / min(self.region.side_px, other.region.side_px)

    def is_same_body(self, other: "Pose") -> bool:
        """For two poses of one frame. In a close-up the network can fit bodies of different sizes to one head."""
        heads_apart_px = math.dist(self.keypoints_px[Joint.NOSE], other.keypoints_px[Joint.NOSE])
        return heads_apart_px < 0.03 * min(self.region.side_px, other.region.side_px) or self.distance(other) < 0.05
