"""The floor that the cameras cover, where the dancer has been on it, and where to walk next."""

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
# Cameras may share floor without end, where a dancer would be too small to score.
_SEARCH_M, _MAX_REACH_M, _BEST_AREA_M2 = 8.0, 3.5, 7.0
_TALL_DANCER_M = 1.85
_SEARCH_STEP_M, _EDGE_STEP_M, _EDGE_POINTS = 0.25, 0.05, 72


@dataclass(frozen=True, slots=True, eq=False)
class Coverage:
    """Squares of floor round the walk in which two cameras see a whole dancer."""

    cells_m: FloatArray  # (cells, 2): x and z of each square's centre
    visited: BoolArray  # (cells,)
    next_m: tuple[float, float] | None  # x and z of where to walk; None once enough is covered

    @property
    def share(self) -> float:
        return float(self.visited.mean()) if len(self.visited) else 0.0


@dataclass(frozen=True, slots=True, eq=False)
class DanceArea:
    """Where two cameras see a tall dancer from head to toe. Places are x and z."""

    middle_m: FloatArray  # (2,)
    reach_m: FloatArray  # (bearings,): from the middle to the edge, evenly round from +z towards +x
    front_rad: float  # the bearing of the cameras


def dance_area(rig: Rig) -> DanceArea | None:
    """None where the cameras share no floor."""
    steps_m = np.arange(-_SEARCH_M, _SEARCH_M, _SEARCH_STEP_M)
    places_m = rig.centres_m[:, ::2].mean(axis=0) + np.stack(np.meshgrid(steps_m, steps_m), axis=-1).reshape(-1, 2)
    places_m = places_m[_shows_whole_dancer(rig, places_m, _TALL_DANCER_M)]
    if not len(places_m):
        return None
    farthest_m = np.linalg.norm(places_m[:, None] - rig.centres_m[:, ::2], axis=-1).max(axis=1)
    places_m = places_m[farthest_m.argsort()[: round(_BEST_AREA_M2 / _SEARCH_STEP_M**2)]]
    middle_m = places_m[np.linalg.norm(places_m - places_m.mean(axis=0), axis=1).argmin()]
    bearings = np.linspace(0, 2 * np.pi, _EDGE_POINTS, endpoint=False)
    outwards = np.stack([np.sin(bearings), np.cos(bearings)], axis=-1)
    spokes_m = middle_m + np.arange(_EDGE_STEP_M, _MAX_REACH_M, _EDGE_STEP_M)[:, None, None] * outwards
    reach_m = _EDGE_STEP_M * _shows_whole_dancer(rig, spokes_m, _TALL_DANCER_M).cumprod(axis=0).sum(axis=0)
    x, _, z = towards_cameras(rig, np.array([0.0, 1, 0]))
    return DanceArea(middle_m, reach_m, float(np.arctan2(x, z)))


def towards_cameras(rig: Rig, up: FloatArray) -> FloatArray:
    """Cameras all round the floor have no side of their own, and the first then names the front."""
    backwards = -np.mean([camera.rotation[2] for camera in rig.cameras], axis=0)
    return np.asarray(backwards if np.linalg.norm(np.cross(backwards, up)) > 0.3 else -rig.cameras[0].rotation[2])


def floor_coverage(rig: Rig, path_m: FloatArray, height_m: float) -> Coverage:
    """`path_m` is (samples, 2): x and z of the dancer."""
    steps = np.arange(-_REACH_M, _REACH_M + CELL_M / 2, CELL_M)
    offsets_m = np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2)
    centre_m = np.round(np.median(path_m, axis=0) / CELL_M) * CELL_M
    cells_m = centre_m + offsets_m[np.linalg.norm(offsets_m, axis=1) <= _REACH_M]
    cells_m = cells_m[_shows_whole_dancer(rig, cells_m, height_m)]
    gaps_m = np.linalg.norm(cells_m[:, None] - path_m, axis=-1).min(axis=1)
    visited = gaps_m <= CELL_M
    if visited.sum() >= _ENOUGH_SHARE * len(visited):
        return Coverage(cells_m, visited, None)
    x_m, z_m = cells_m[gaps_m.argmax()]
    return Coverage(cells_m, visited, (float(x_m), float(z_m)))


def _shows_whole_dancer(rig: Rig, places_m: FloatArray, height_m: float) -> BoolArray:
    """At each of these (..., 2) places, in two cameras or more."""
    ends_m = np.stack([np.insert(places_m, 1, y_m, axis=-1) for y_m in (0, height_m)])
    whole = [
        inside(camera.project(ends_m), (camera.lens.width_px, camera.lens.height_px))
        & (_off_axis_rad(ends_m - camera.centre_m, camera.rotation[2]) < _MAX_OFF_AXIS_RAD)
        for camera in rig.cameras
    ]
    return np.asarray(np.all(whole, axis=1).sum(axis=0) >= MIN_CAMERAS)


def _off_axis_rad(vectors: FloatArray, axis: FloatArray) -> FloatArray:
    return np.asarray(np.arctan2(np.linalg.norm(np.cross(vectors, axis), axis=-1), vectors @ axis))
