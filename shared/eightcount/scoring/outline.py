"""Two further measures from 0 to 100: the areas that the limbs enclose, and the angles at the joints.

They follow "Automated Dance Scoring Algorithm Using Alignment and Least Square Approximation with Fractional Power of
Joint Features". Neither enters the six scores.
"""

from itertools import combinations

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.motion.skeleton import Joint
from eightcount.scoring.counts import seen_mean
from eightcount.scoring.shape import between_deg
from eightcount.vectors import squared

# A joint that hardly moves would otherwise be failed for a few degrees.
MIN_VARIATION_DEG = 10
# As a share of the squared length round a polygon, so that two straight limbs agree.
AREA_FLOOR = 0.01


def _both_sides(*names: str) -> list[list[Joint]]:
    """`~` marks a joint of the other side."""
    return [
        [Joint[f"{other}_{name[1:]}" if name[0] == "~" else f"{side}_{name}"] for name in names]
        for side, other in ("LR", "RL")
    ]


POLYGONS = [
    *_both_sides("~SHOULDER", "SHOULDER", "ELBOW", "WRIST"),
    *_both_sides("~HIP", "HIP", "KNEE", "ANKLE"),
    [Joint.L_SHOULDER, Joint.R_SHOULDER, Joint.R_HIP, Joint.L_HIP],
]
ANGLES = [
    *_both_sides("~SHOULDER", "SHOULDER", "ELBOW"),
    *_both_sides("SHOULDER", "ELBOW", "WRIST"),
    *_both_sides("HIP", "KNEE", "ANKLE"),
    *_both_sides("KNEE", "ANKLE", "TOE"),
]


def area_score(teacher_m: FloatArray, student_m: FloatArray) -> float:
    """From (frames, 33, 3) joints at matching moments. NaN if they share no polygon."""
    ours, theirs = _areas(teacher_m), _areas(student_m)
    return _total(100 * np.minimum(ours, theirs) / np.maximum(ours, theirs))


def angle_score(teacher_m: FloatArray, student_m: FloatArray) -> float:
    """From (frames, 33, 3) joints at matching moments. NaN if they share no angle."""
    ours, theirs = _angles_deg(teacher_m), _angles_deg(student_m)
    variance = np.maximum(seen_mean((ours - seen_mean(ours, axis=0)) ** 2, axis=0), MIN_VARIATION_DEG**2)
    # The paper leaves the curve's midpoint open. Two widths out, it is nearly flat at no difference.
    return _total(100 * (1 - np.tanh(np.sqrt(2 / variance) * np.abs(ours - theirs) - 2)) / (1 + np.tanh(2)))


def _areas(joints_m: FloatArray) -> FloatArray:
    """The convex hull of four points is half the sum of their four triangles."""
    corners = joints_m[:, POLYGONS].transpose(2, 0, 1, 3)
    area = sum(np.sqrt(squared(np.cross(b - a, c - a))) for a, b, c in combinations(corners, 3)) / 4
    length = np.sqrt(squared(np.diff(corners, axis=0))).sum(axis=0)
    return np.asarray(area / (length**2 + 1e-12) + AREA_FLOOR)


def _angles_deg(joints_m: FloatArray) -> FloatArray:
    first, middle, last = joints_m[:, ANGLES].transpose(2, 0, 1, 3)
    return between_deg(first - middle, last - middle)


def _total(scores: FloatArray) -> float:
    """(frames, parts) to one score, in which the worst parts weigh most."""
    return float(100 - np.sqrt(seen_mean((100 - seen_mean(scores, axis=0)) ** 2)))
