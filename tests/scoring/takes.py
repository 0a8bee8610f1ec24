"""The demo's synthetic routine, as a teacher to score against."""

from dataclasses import replace

import numpy as np

from eightcount.demo.routine import count_grid, teacher_motion
from eightcount.motion.motion import Motion
from eightcount.scoring.take import score_take

TEACHER = teacher_motion()
GRID = count_grid()
COUNT_S = 60 / GRID.bpm


def review_of(student, teacher=TEACHER, offset_s=0.0):
    return score_take(teacher, student, grid=GRID, offset_s=offset_s)


def span_s(first_count, last_count):
    return GRID.time_s(first_count), GRID.time_s(last_count + 1)


def hidden(motion, joints, start_s=-np.inf, end_s=np.inf):
    joints_m = motion.joints_m.copy()
    joints_m[np.ix_((motion.times_s >= start_s) & (motion.times_s <= end_s), joints)] = np.nan
    return Motion.from_joints(motion.times_s, joints_m, single_view=motion.single_view)


def spliced(motion, other, start_s, end_s):
    during = (motion.times_s >= start_s) & (motion.times_s < end_s)
    return replace(motion, joints_m=np.where(during[:, None, None], other.joints_m, motion.joints_m))


def unrelated(seed=0):
    """Another dance on the same body: every joint wanders about the teacher's mean pose."""
    random = np.random.default_rng(seed)
    hz, phase = random.uniform(0.3, 1.6, (3, 33, 3)), random.uniform(0, 1, (3, 33, 3))
    waves = np.sin(2 * np.pi * (TEACHER.times_s[:, None, None, None] * hz + phase)).sum(axis=1)
    return replace(TEACHER, joints_m=TEACHER.joints_m.mean(axis=0) + waves * TEACHER.joints_m.std(axis=0) / 2)


def from_one_camera(motion):
    return replace(motion, single_view=True)
