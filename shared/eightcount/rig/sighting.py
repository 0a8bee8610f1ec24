"""What one camera saw of one person, as rays in the room."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from eightcount.arrays import FloatArray, IntArray
from eightcount.motion.skeleton import LEFT_RIGHT_SWAP
from eightcount.rig.cameras import Camera
from eightcount.vectors import dot
from eightcount.vision.appearance import Appearance
from eightcount.vision.pose import Pose


@dataclass(frozen=True, slots=True, eq=False)
class Sighting:
    camera: Camera
    pose: Pose
    appearance: Appearance
    rays: FloatArray  # (33, 3), unit directions from the camera's centre
    confidence: FloatArray  # (33,)
    depths_m: FloatArray  # (33,), the network's guess at how far each joint is behind the hips

    @classmethod
    def of(cls, camera: Camera, pose: Pose, appearance: Appearance) -> Self:
        return cls(camera, pose, appearance, camera.rays(pose.keypoints_px), pose.confidence, pose.world_m[:, 2])

    @property
    def time_s(self) -> float:
        """True time: the frame's, less the camera's lag."""
        return self.pose.time_s - (self.camera.lag_s or 0.0)

    def relabelled(self, order: IntArray = LEFT_RIGHT_SWAP) -> "Sighting":
        return replace(self, rays=self.rays[order], confidence=self.confidence[order], depths_m=self.depths_m[order])


def misses_m(origins_m: FloatArray, rays: FloatArray, points_m: FloatArray) -> FloatArray:
    """How far (..., 3) rays pass from (..., 3) points. A point behind the origin is missed by its whole distance."""
    offsets_m = points_m - origins_m
    along_m = np.maximum(dot(offsets_m, rays), 0)
    return np.asarray(np.sqrt(np.maximum(dot(offsets_m, offsets_m) - along_m**2, 0)))


def gaps_m(baseline_m: FloatArray, rays: FloatArray, other_rays: FloatArray) -> FloatArray:
    """The signed distance at which (..., 3) rays pass each other, from two cameras `baseline_m` apart."""
    normals = np.cross(rays, other_rays)
    # Rays along the baseline are nearly parallel, and where they pass says little.
    return np.asarray(normals @ baseline_m / np.sqrt(np.maximum(dot(normals, normals), 0.01)))
