"""The demo's synthetic routine: four eights of street dance after a four-beat count-in."""

from collections.abc import Sequence

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.demo.puppet import pose_puppet
from eightcount.motion.motion import Motion
from eightcount.music.grid import CountGrid
from eightcount.vectors import unit

BPM = 110
BEAT_S = 60 / BPM
COUNT_IN = 4
COUNTS = 32
FPS = 30
FIRST_COUNT_S = 0.5 + COUNT_IN * BEAT_S
DURATION_S = FIRST_COUNT_S + COUNTS * BEAT_S + 0.5

# Beats that a change takes. It always arrives on its count.
HIT, STEP, FLOW = 0.55, 0.75, 1.0

Setting = float | Sequence[float]


def _arm(upper: Sequence[float], fore: Sequence[float]) -> Setting:
    return list(unit(np.array([upper, fore], dtype=float)).ravel())


# Arm shapes, for either side: the upper arm and the forearm as (out, up, forwards).
HANG = _arm((2, -9, 0), (1, -9, 3))
GUARD = _arm((4, -8, 2), (-2, 6, 6))
PUNCH = _arm((9, 0, 2), (9, 1, 2))
SKY = _arm((5, 8, 1), (4, 9, 1))
SLASH = _arm((7, -6, 1), (7, -6, 2))
FLEX = _arm((9, 0, 1), (0, 9, 1))
HINGE = _arm((9, 0, 1), (1, -9, 2))
BAR = _arm((9, -2, 4), (-8, 1, 5))
HIP = _arm((6, -7, -2), (-6, -7, 3))
ROOF = _arm((7, 7, 1), (-6, 7, 1))
CROSS = _arm((1, -8, 5), (-7, 5, 4))
TRAY = _arm((5, -8, 1), (8, 4, 3))


def _on(count: float, beats: float, **changes: Setting) -> tuple[float, float, dict[str, Setting]]:
    """Names the controls of `pose_puppet` that change. The others hold."""
    return count, beats, changes


_STEPS = [
    _on(-9, FLOW, l_arm=HANG, r_arm=HANG, l_foot=(0.13, 0, 0), r_foot=(0.13, 0, 0), drop=0, weight=0, turn=0),
    _on(-9, FLOW, chest=(0, 2, 0), head=(0, 0, 0)),
    # First eight: step out and punch, to the left and then to the right.
    _on(1, HIT, l_foot=(0.42, 0, 0), l_arm=PUNCH, r_arm=GUARD, chest=(8, 3, -7), head=(22, 0, 4)),
    _on(2, HIT, r_foot=(-0.16, 0, 0), l_arm=GUARD, r_arm=SKY, chest=(0, 0, -5), head=(-12, -8, 0)),
    _on(3, HIT, r_foot=(0.14, 0, 0), l_arm=SLASH, r_arm=BAR, chest=(12, 10, 6), head=(8, 6, 0), drop=0.06),
    _on(4, HIT, l_foot=(0.12, 0, 0), l_arm=CROSS, r_arm=CROSS, chest=(0, 4, 0), head=(0, 0, 0), drop=0),
    _on(5, HIT, r_foot=(0.44, 0, 0), l_arm=HIP, r_arm=PUNCH, chest=(-10, 3, 8), head=(-22, 0, -4)),
    _on(6, HIT, r_arm=FLEX, l_arm=TRAY, weight=-0.35, chest=(0, 2, -6), head=(-10, 0, 0)),
    _on(7, HIT, r_arm=SLASH, l_arm=SKY, weight=0.3, chest=(0, 2, 9), head=(14, -8, 0)),
    _on(8, STEP, r_foot=(0.14, 0, 0), l_arm=GUARD, r_arm=HANG, weight=0, chest=(0, 4, 0), head=(0, 0, 0)),
    # Second eight: robot arms over a wide stance, then one slow sweep.
    _on(9, HIT, l_foot=(0.33, 0, 0), l_arm=FLEX, r_arm=HINGE, drop=0.05),
    _on(10, HIT, r_foot=(0.3, 0, 0), l_arm=HINGE, r_arm=FLEX, head=(0, 0, 10)),
    _on(11, HIT, l_arm=PUNCH, r_arm=BAR, weight=0.35, head=(24, 0, 0)),
    _on(12, HIT, l_arm=ROOF, r_arm=HIP, weight=-0.3, chest=(0, 2, 9), head=(0, 0, 0)),
    _on(13, FLOW, l_arm=SKY, r_arm=PUNCH, weight=0, chest=(0, -3, 0), drop=0),
    _on(14, FLOW, l_arm=TRAY, r_arm=ROOF, weight=0.35, chest=(10, 4, -12), drop=0.05),
    _on(15, HIT, l_arm=BAR, r_arm=SLASH, weight=0, chest=(-14, 10, 0), head=(-10, 5, 0), drop=0.1),
    _on(16, HIT, l_foot=(0.06, 0, 0), l_arm=FLEX, r_arm=GUARD, chest=(0, 2, 0), head=(0, 0, 0), drop=0),
    # Third eight: drop low, rock there, rise and balance on the right leg.
    _on(17, STEP, l_foot=(0.36, 0, 0), l_arm=SLASH, r_arm=SLASH, drop=0.24, chest=(0, 18, 0), head=(0, -14, 0)),
    _on(18, HIT, l_arm=PUNCH, r_arm=CROSS, weight=0.3, drop=0.2, chest=(12, 14, -5)),
    _on(19, HIT, l_arm=HIP, r_arm=SKY, weight=-0.3, drop=0.22, chest=(-10, 12, 0)),
    _on(20, FLOW, l_foot=(-0.02, 0, 0), l_arm=GUARD, r_arm=GUARD, drop=0, chest=(0, 2, 0), head=(0, 0, 0)),
    _on(20.6, STEP, weight=-0.8),
    _on(21, HIT, l_foot=(-0.02, 0.36, 0.14), l_arm=FLEX, r_arm=PUNCH),
    _on(22, HIT, l_arm=SKY, r_arm=HINGE, head=(12, -6, 0)),
    _on(23, HIT, l_foot=(0.26, 0, 0), l_arm=SLASH, r_arm=BAR, weight=0, drop=0.1, chest=(8, 10, 0)),
    _on(24, STEP, r_foot=(0.02, 0, 0), l_arm=CROSS, r_arm=TRAY, drop=0, chest=(0, 2, 0), head=(0, 0, 0)),
    # Fourth eight: a box step with swinging arms, a double punch and the last pose.
    _on(25, STEP, r_foot=(0.16, 0, 0.3), l_arm=FLEX, r_arm=HANG, turn=16, chest=(-8, 6, 0)),
    _on(26, STEP, l_foot=(0.3, 0, 0.3), l_arm=HANG, r_arm=FLEX, turn=-16, chest=(8, 6, 0)),
    _on(27, STEP, r_foot=(0.2, 0, 0), l_arm=ROOF, r_arm=SLASH, turn=-8, chest=(0, 0, 7)),
    _on(28, STEP, l_foot=(0.12, 0, 0), l_arm=GUARD, r_arm=GUARD, turn=0, chest=(0, 4, 0)),
    _on(29, HIT, r_foot=(0.38, 0, 0), l_arm=BAR, r_arm=PUNCH, drop=0.06, head=(-22, 0, 0)),
    _on(30, HIT, l_arm=PUNCH, r_arm=BAR, weight=0.3, head=(22, 0, 0)),
    _on(31, HIT, l_arm=CROSS, r_arm=CROSS, weight=0, drop=0.16, chest=(0, 16, 0), head=(0, 4, 0)),
    _on(32, HIT, l_arm=HIP, r_arm=SKY, weight=-0.25, drop=0, chest=(-6, -2, -7), head=(-12, -10, 0)),
]


def count_grid() -> CountGrid:
    """From the first beat of the count-in to the end of count 32."""
    return CountGrid(FIRST_COUNT_S + BEAT_S * np.arange(-COUNT_IN, COUNTS + 1), first_count=COUNT_IN)


def hit_counts() -> list[float]:
    """The counts on which the dancer stops dead in a new shape."""
    return [count for count, beats, _ in _STEPS if beats == HIT]


def teacher_motion() -> Motion:
    """On the music's clock, at 30 frames a second."""
    return routine_at(np.arange(round(DURATION_S * FPS)) / FPS)


def routine_at(times_s: FloatArray) -> Motion:
    """The routine at any times on the music's clock. Before it the dancer stands, and after it holds the last pose."""
    counts = 1 + (times_s[:, None] - FIRST_COUNT_S) / BEAT_S
    controls: dict[str, FloatArray] = {}
    held: dict[str, FloatArray] = {}
    for count, beats, changes in _STEPS:
        elapsed = np.clip((counts - count) / beats + 1, 0, 1)
        # A hit gathers speed until late and then stops dead.
        done = _ease(elapsed**1.3 if beats == HIT else elapsed)
        for name, setting in changes.items():
            target = np.atleast_1d(np.array(setting, dtype=float))
            before = held.get(name, target)
            held[name] = target
            controls[name] = controls.get(name, before) + done * (target - before)
            if name.endswith("foot") and before[1] == target[1] == 0:
                # A travelling foot leaves the floor.
                controls[name] += 0.2 * np.linalg.norm(target - before) * np.sin(np.pi * elapsed) * (0, 1, 0)
    controls["drop"] = controls["drop"] + _bounce_m(counts)
    return Motion.from_joints(times_s, pose_puppet(controls))


def _ease(share: FloatArray) -> FloatArray:
    return share * share * (3 - 2 * share)


def _bounce_m(counts: FloatArray) -> FloatArray:
    """The knees give on every beat: a little during the count-in, and hardly at all on one leg."""
    depth_m = np.interp(counts, (-3.5, -2.5, 0, 1, 20, 21, 22, 23, 31, 32), (0, 2, 2, 5, 5, 1, 1, 5, 5, 0)) / 100
    return np.asarray(depth_m * np.cos(np.pi * counts) ** 2)
