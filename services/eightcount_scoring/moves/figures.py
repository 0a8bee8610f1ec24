"""A pose as a flat drawing, which a page shows without WebGL."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.motion.motion import Motion
from eightcount.report.staging import FPS, POINTS, points_alone
from eightcount_api.v1.moves_pb2 import Figure

_TRUNK = ("l_shoulder", "r_shoulder", "r_hip", "l_hip", "l_shoulder")
_LIMBS = (("shoulder", "elbow", "wrist", "index"), ("hip", "knee", "ankle", "toe"))


def figures_at(motion: Motion, times_s: Sequence[float]) -> list[Figure]:
    """Staged over the whole motion, so that the floor and the front are the same in each."""
    if not times_s:
        return []
    start_s = float(motion.times_s[0])
    points_m = points_alone(motion, start_s, float(motion.times_s[-1]))
    frames = np.clip(np.rint((np.array(times_s) - start_s) * FPS).astype(int), 0, len(points_m) - 1)
    return [_figure(dict(zip(POINTS, each[:, :2] * (100, -100), strict=True))) for each in points_m[frames]]


def _figure(points_cm: dict[str, FloatArray]) -> Figure:
    def line(names: Sequence[str]) -> str:
        runs = groupby((points_cm[name] for name in names), lambda point: bool(np.isfinite(point).all()))
        return "".join("M" + " ".join(f"{round(x)} {round(y)}" for x, y in run) for is_seen, run in runs if is_seen)

    left, right = ("".join(line([f"{side}_{joint}" for joint in limb]) for limb in _LIMBS) for side in "lr")
    return Figure(head=line(["head", "head"]), trunk=line(_TRUNK), left=left, right=right)
