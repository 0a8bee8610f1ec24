"""Synthetic groups, made from the demo's routine."""

from dataclasses import replace
from functools import cache

import numpy as np

from eightcount.demo import faults
from eightcount.demo.routine import count_grid, teacher_motion
from eightcount.motion.motion import Motion
from eightcount.together.groups.inputs import Dancer, Options
from eightcount.together.groups.measure import measure_synchrony

GRID = count_grid()
NAMES = "ABCDEFGH"


@cache
def routine():
    """24 counts, after a count-in."""
    return teacher_motion().between(0, GRID.time_s(25))


def span_s(first, last):
    return GRID.time_s(first), GRID.time_s(last + 1)


def at(x_m, z_m=0.0, motion=None):
    return faults.placed(motion or routine(), at_m=(x_m, z_m))


def delayed(by_s, motion=None):
    motion = motion or routine()
    return replace(motion, times_s=motion.times_s + by_s)


def wrong(limb, first, last, motion=None, degrees=60):
    return faults.wrong_arm(motion or routine(), limb, *span_s(first, last), degrees)


def hidden(first, last, motion=None, joints=slice(None)):
    motion, (start_s, end_s) = motion or routine(), span_s(first, last)
    joints_m = motion.joints_m.copy()
    joints_m[slice(*motion.times_s.searchsorted([start_s, end_s])), joints] = np.nan
    return Motion.from_joints(motion.times_s, joints_m)


def another_dance():
    """The routine backwards and much faster, twice over."""
    frames = (-1.73 * np.arange(len(routine().times_s))).astype(int)
    return replace(routine(), joints_m=routine().joints_m.take(frames, axis=0, mode="wrap"))


def measure(*dancers, grid=GRID, **options):
    """Each is a motion, or a `Dancer`."""
    named = [each if isinstance(each, Dancer) else Dancer(NAMES[index], each) for index, each in enumerate(dancers)]
    return measure_synchrony(named, grid, Options(**options))
