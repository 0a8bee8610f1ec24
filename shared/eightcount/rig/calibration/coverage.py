"""Where the dancer has been, and where to walk next."""

from dataclasses import dataclass

import numpy as np

from eightcount.arrays import BoolArray, FloatArray
from eightcount.rig.cameras import MIN_CAMERAS, Rig
from eightcount.vision.frame import inside

CELL_M = 0.5
# Two paces either way teach the adjustment all it needs, and we cannot see where the walls are.
_REACH_M = 1.5
_ENOUGH_SHARE = 0.6
# A wide lens's polynomial folds back beyond its picture, which would put far corners inside it.
_MAX_OFF_AXIS_RAD = 1.1


@dataclass(frozen=True, slots=True, eq=False)
class Coverage:
    """Squares of floor round the walk in which two cameras see a whole dancer."""

    cells_m: FloatArray  # (cells, 2): x and z of each square's centre
    visited: BoolArray  # (cells,)
    next_m: tuple[float, float] | None  # x and z of where to walk; None once enough is covered

    @property
    def share(self) -> float:
        return float(self.visited.mean()) if len(self.visited) else 0.0


def floor_coverage(rig: Rig, path_m: FloatArray, height_m: float) -> Coverage:
    """`path_m` is (samples, 2): x and z of the dancer."""
    steps = np.arange(-_REACH_M, _REACH_M + CELL_M / 2, CELL_M)
    offsets_m = np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2)
    centre_m = np.round(np.median(path_m, axis=0) / CELL_M) * CELL_M
    cells_m = centre_m + offsets_m[np.linalg.norm(offsets_m, axis=1) <= _REACH_M]
    ends_m = np.stack([np.insert(cells_m, 1, y_m, axis=1) for y_m in (0, height_m)])
    whole = [
        inside(camera.project(ends_m), (camera.lens.width_px, camera.lens.height_px))
        & (_off_axis_rad(ends_m - camera.centre_m, camera.rotation[2]) < _MAX_OFF_AXIS_RAD)
        for camera in rig.cameras
    ]
    cells_m = cells_m[np.all(whole, axis=1).sum(axis=0) >= MIN_CAMERAS]
    gaps_m = np.linalg.norm(cells_m[:, None] - path_m, axis=-1).min(axis=1)
    visited = gaps_m <= CELL_M
    if visited.sum() >= _ENOUGH_SHARE * len(visited):
        return Coverage(cells_m, visited, None)
    x_m, z_m = cells_m[gaps_m.argmax()]
    return Coverage(cells_m, visited, (float(x_m), float(z_m)))


def _off_axis_rad(vectors: FloatArray, axis: FloatArray) -> FloatArray:
    return np.asarray(np.arctan2(np.linalg.norm(np.cross(vectors, axis), axis=-1), vectors @ axis))
