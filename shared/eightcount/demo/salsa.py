"""A synthetic couple who dance salsa's basic step, with faults of known size."""

from dataclasses import dataclass

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.demo.puppet import pose_puppet
from eightcount.motion.motion import Motion
from eightcount.music.grid import CountGrid

FIRST_COUNT_S = 1.5
_APART_M = 0.75
_HOLD = np.array([0.3, -0.85, 0.43, -0.1, 0.3, 0.95])
# In each eight: the foot, and how far forwards it goes on 1, 3, 5 and 7.
_LEADER = (("l", 1), ("l", -1), ("r", -1), ("r", 1))
_FOLLOWER = (("r", -1), ("r", 1), ("l", 1), ("l", -1))


@dataclass(frozen=True, slots=True)
class Style:
    late_s: tuple[float, float, float, float] = (0, 0, 0, 0)  # on 1, 3, 5 and 7
    uneven_s: float = 0  # the standard deviation of each step's time
    step_m: float = 0.3
    swing_counts: float = 1.6  # how long a foot moves. Its speed rises and falls as a squared sine
    arms_out: float = 0


def salsa_couple(
    leader: Style = Style(),
    follower: Style = Style(),
    *,
    bpm: float = 160,
    eights: int = 4,
    fps: float = 30,
    seed: int = 0,
) -> tuple[Motion, Motion, CountGrid]:
    """Face to face on one floor. Each foot is fastest one count before its step, unless it is late."""
    end_s = FIRST_COUNT_S + 8 * eights * 60 / bpm + 0.5
    times_s, grid = np.arange(0, end_s, 1 / fps), CountGrid.steady(bpm, FIRST_COUNT_S, end_s)
    random = np.random.default_rng(seed)
    leading_m = _dance(leader, _LEADER, times_s, grid, eights, random) - (0, 0, _APART_M / 2)
    following_m = _dance(follower, _FOLLOWER, times_s, grid, eights, random) * (-1, 1, -1) + (0, 0, _APART_M / 2)
    return Motion.from_joints(times_s, leading_m), Motion.from_joints(times_s, following_m), grid


def _dance(
    style: Style,
    steps: tuple[tuple[str, int], ...],
    times_s: FloatArray,
    grid: CountGrid,
    eights: int,
    random: np.random.Generator,
) -> FloatArray:
    arm = _HOLD + style.arms_out * np.array([0.5, 0.5, 0, 0.7, 0, -0.3])
    arm = (arm.reshape(2, 3) / np.linalg.norm(arm.reshape(2, 3), axis=1, keepdims=True)).ravel()
    still = {"drop": [0.02], "weight": [0], "turn": [0], "chest": [0, 2, 0], "head": [0, 0, 0]}
    limbs = {"l_arm": arm, "r_arm": arm, "l_foot": [0.1, 0, 0], "r_foot": [0.1, 0, 0]}
    controls = {name: np.tile(np.array(at, dtype=float), (len(times_s), 1)) for name, at in (still | limbs).items()}
    for step in range(4 * eights):
        side, forwards = steps[step % 4]
        peak_s = grid.time_s(2 * step) + style.late_s[step % 4] + random.normal(0, style.uneven_s)
        done = np.clip((times_s - peak_s) * grid.bpm / 60 / style.swing_counts + 0.5, 0, 1)
        controls[f"{side}_foot"][:, 2] += forwards * style.step_m * (done - np.sin(2 * np.pi * done) / (2 * np.pi))
    return pose_puppet(controls)
