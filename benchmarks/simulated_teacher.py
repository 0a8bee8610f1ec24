"""Synthetic students, and a simulated teacher who is stricter than the default and weighs the arms more.

The teacher rates the faults that were put in, never the scorer's measures, in whole points and with some whim.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.transform import Rotation

from eightcount.demo import faults
from eightcount.fitting.correction import DEFAULT_CORRECTION, Takes
from eightcount.fitting.studio import RatedTake
from eightcount.fitting.summary import TakeSummary, summarise
from eightcount.motion.skeleton import Joint
from eightcount.scoring.review import Criterion
from eightcount.scoring.take import assess
from eightcount.vectors import unit

BEST_MARK = 9
WHIM_POINTS = 0.5
NOISE_M = 0.005
# Each fault at its largest, and the criterion and points that it then costs.
LARGEST = {
    "even_pace": (0.8, Criterion.DYNAMICS, 5),
    "blur_s": (0.06, Criterion.SHARPNESS, 5),
    "arms_smaller": (0.35, Criterion.SCALABILITY, 6),
    "legs_smaller": (0.35, Criterion.SCALABILITY, 1.5),
    "late_s": (0.14, Criterion.TIMING, 6),
    "arms_off_deg": (30, Criterion.ACCURACY, 6),
    "legs_off_deg": (30, Criterion.ACCURACY, 1.5),
    "wobble_deg": (4, Criterion.STABILITY, 6),
}


@dataclass(frozen=True)
class StudentTake:
    dancer: str
    levels: dict[str, float]  # 0 to 1 of each fault's largest
    summary: TakeSummary


def danced(lesson, levels, seed=0):
    """The lesson's motion with these faults, each given as a share of its largest."""
    amounts = {name: levels.get(name, 0) * largest for name, (largest, *_) in LARGEST.items()}
    motion = lesson.teacher
    even_m = faults.weaker(motion, lesson.counts.count_s).joints_m
    motion = replace(motion, joints_m=motion.joints_m + amounts["even_pace"] * (even_m - motion.joints_m))
    for region, limbs in (("arms", (faults.LEFT_ARM, faults.RIGHT_ARM)), ("legs", (faults.LEFT_LEG, faults.RIGHT_LEG))):
        small_m, joints_m = faults.smaller(motion, 1 - amounts[f"{region}_smaller"]).joints_m, motion.joints_m.copy()
        for limb in limbs:
            joints_m[:, limb] = small_m[:, limb] + (joints_m - small_m)[:, limb[:1]]
        motion = replace(motion, joints_m=_spread(joints_m, limbs, amounts[f"{region}_off_deg"]))
    motion = faults.softened(motion, amounts["blur_s"] + 1e-6)
    motion = faults.wobbly(faults.late(motion, amounts["late_s"]), amounts["wobble_deg"], seed)
    return faults.noisy(motion, NOISE_M, seed)


def _spread(joints_m, limbs, degrees):
    """The left and right limb are turned outwards, about the direction in which the chest faces."""
    left_m, right_m = joints_m[:, Joint.L_SHOULDER], joints_m[:, Joint.R_SHOULDER]
    forward = unit(np.cross(left_m - right_m, left_m - joints_m[:, Joint.L_HIP]))
    for limb, sign in zip(limbs, (1, -1), strict=True):
        turns = Rotation.from_rotvec(np.nan_to_num(forward) * sign * np.radians(degrees)).as_matrix()
        root_m = joints_m[:, limb[:1]]
        joints_m[:, limb] = root_m + (joints_m[:, limb] - root_m) @ turns.transpose(0, 2, 1)
    return joints_m


def students_of(lessons, dancers, takes_each):
    """A list of scored takes for each student. A student's faults are habits, which vary a little between takes."""
    random = np.random.default_rng(0)
    students = []
    for dancer in range(dancers):
        habits, takes = random.random(len(LARGEST)) ** 1.5, []
        for _ in range(takes_each):
            levels = dict(zip(LARGEST, np.clip(habits + random.normal(0, 0.15, len(habits)), 0, 1), strict=True))
            lesson = lessons[random.integers(len(lessons))]
            if summary := summarise(assess(lesson, danced(lesson, levels, random.integers(2**31)), offset_s=0.0)):
                takes.append(StudentTake(f"student {dancer}", levels, summary))
        students.append(takes)
    return students


def rated(takes, random):
    def ratings(levels):
        marks = {criterion: random.normal(BEST_MARK, WHIM_POINTS) for criterion in Criterion}
        for name, (_, criterion, points) in LARGEST.items():
            marks[criterion] -= points * levels[name]
        return {criterion: float(np.clip(round(mark), 1, 10)) for criterion, mark in marks.items()}

    return [RatedTake(take.dancer, take.summary, ratings(take.levels)) for take in takes]


def random_ratings(takes, random, *, one_per_dancer=False):
    keys = [take.dancer if one_per_dancer else at for at, take in enumerate(takes)]
    marks = {key: dict(zip(Criterion, random.integers(1, 11, len(Criterion)), strict=True)) for key in keys}
    return [replace(take, ratings=marks[key]) for key, take in zip(keys, takes, strict=True)]


def error_of(takes, fit):
    """The mean absolute error of a studio's fit or, given None, of the default."""
    corrections = fit.corrections if fit else {}
    errors = [
        Takes.of([take.summary for take in takes], criterion).scores(corrections.get(criterion, DEFAULT_CORRECTION))
        - [take.ratings[criterion] for take in takes]
        for criterion in Criterion
    ]
    return float(np.nanmean(np.abs(errors)))
