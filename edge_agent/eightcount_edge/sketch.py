"""Small drawings for a terminal."""

from collections.abc import Sequence
from itertools import pairwise

import cv2
import numpy as np

from eightcount.arrays import FloatArray
from eightcount.motion.skeleton import Joint
from eightcount.rig.calibration.coverage import CELL_M, Coverage

_LIMBS = [
    [Joint[name] for name in chain.split()]
    for chain in (
        "L_WRIST L_ELBOW L_SHOULDER R_SHOULDER R_ELBOW R_WRIST",
        "L_TOE L_ANKLE L_KNEE L_HIP R_HIP R_KNEE R_ANKLE R_TOE",
        "L_SHOULDER L_HIP",
        "R_SHOULDER R_HIP",
    )
]
_ROWS, _COLUMNS = 12, 38
_DOTS_PER_M = 21
# What each of a Braille character's dots adds to its code.
_BRAILLE = np.array([[1, 8], [2, 16], [4, 32], [64, 128]])


def stick_figures(dancers_m: Sequence[FloatArray]) -> str:
    """(33, 3) joints as in a mirror where the cameras are, and beside that from the side. Unseen limbs are left out."""
    views = []
    for axis, sign in ((0, -1), (2, 1)):
        dots = np.zeros((4 * _ROWS, 2 * _COLUMNS), np.uint8)
        dots[-1, 2:-2] = 1
        for joints_m in dancers_m:
            points = joints_m[:, [axis, 1]] * (sign * _DOTS_PER_M, -_DOTS_PER_M) + (_COLUMNS, 4 * _ROWS - 2)
            seen, places = np.isfinite(points[:, 0] + points[:, 1]), np.nan_to_num(points).round().astype(int).tolist()
            for limb in _LIMBS:
                for start, end in pairwise(limb):
                    if seen[start] and seen[end]:
                        cv2.line(dots, places[start], places[end], (1,))
            if seen[Joint.NOSE]:
                cv2.circle(dots, places[Joint.NOSE], 2, (1,))
        views.append(dots)
    codes = 0x2800 + np.einsum("rycx,yx->rc", np.hstack(views).reshape(_ROWS, 4, -1, 2), _BRAILLE)
    return "\n".join("".join(map(chr, row)) for row in codes)


def floor_map(coverage: Coverage, walker_m: tuple[float, float] | None) -> str:
    """From above, with the cameras at the top, so that left on the map is the left of someone facing them."""

    def cell(place_m: Sequence[float] | FloatArray) -> tuple[int, int]:
        return -round(place_m[1] / CELL_M), -round(place_m[0] / CELL_M)

    marks = {
        cell(at_m): "███" if done else " · " for at_m, done in zip(coverage.cells_m, coverage.visited, strict=True)
    }
    if not marks:
        return ""
    (top, left), (bottom, right) = np.min(list(marks), axis=0) - 1, np.max(list(marks), axis=0) + 1
    marks |= {cell(at_m): mark for at_m, mark in ((coverage.next_m, " X "), (walker_m, "YOU")) if at_m}
    rows = (
        "".join(marks.get((row, column), "   ") for column in range(left, right + 1)) for row in range(top, bottom + 1)
    )
    return "\n".join(["cameras".center(3 * (right - left + 1)), *rows])
