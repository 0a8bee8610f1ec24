"""The couples' classifiers on real people: UI-PRMD's exercises, done right or wrong, leaving out one person."""

import csv
import warnings
from collections import defaultdict

import numpy as np

from benchmarks import DATA
from eightcount.arrays import FloatArray
from eightcount.motion.files import read_motion
from eightcount.motion.motion import Motion
from eightcount.motion.skeleton import Joint
from eightcount.together.couples.classifier import METHODS, Examples, Trial
from eightcount.vectors import unit

FOLDER = DATA / "motion" / "ui_prmd"
_BONES = (("HIP", "KNEE"), ("KNEE", "ANKLE"), ("ANKLE", "TOE"), ("SHOULDER", "ELBOW"), ("ELBOW", "WRIST"))


def describe(motion: Motion) -> FloatArray:
    """How far each bone points outwards, up and forwards, how far each joint bends, and how both change."""
    sides = [{name: motion.joints_m[:, Joint[f"{side}_{name}"]] for bone in _BONES for name in bone} for side in "LR"]
    # The side that moves more comes first, since people chose their own.
    sides.sort(key=lambda side: -sum(np.nanstd(side[name], axis=0).sum() for name in ("KNEE", "ANKLE", "WRIST")))
    first, other = sides
    outwards = unit(np.nanmean(first["HIP"] - other["HIP"], axis=0) * (1, 0, 1))
    left = np.nanmean(motion.joints_m[:, Joint.L_HIP] - motion.joints_m[:, Joint.R_HIP], axis=0)
    axes = np.array([outwards, (0, 1, 0), unit(np.cross(left, (0, 1, 0)))])

    spine = unit(first["SHOULDER"] + other["SHOULDER"] - first["HIP"] - other["HIP"])
    head = unit(2 * motion.joints_m[:, Joint.NOSE] - first["SHOULDER"] - other["SHOULDER"])
    bones = [spine, head, *(unit(first[name] - other[name]) for name in ("HIP", "SHOULDER"))]
    bends = []
    for side in sides:
        thigh, shin, foot, arm, forearm = limbs = [unit(side[end] - side[start]) for start, end in _BONES]
        bones += limbs
        bends += [(spine, thigh), (thigh, shin), (shin, foot), (spine, arm), (arm, forearm)]
    cosines = np.column_stack([*(bone @ axes.T for bone in bones), *((one * two).sum(axis=1) for one, two in bends)])
    angles = np.arccos(cosines[np.isfinite(cosines).any(axis=1)].clip(-1, 1))
    angles = np.where(np.isnan(angles), np.ma.masked_invalid(angles).mean(axis=0).filled(np.nan), angles)
    change = angles - angles[[0, -1]].mean(axis=0)
    return np.concatenate([change.min(axis=0), change.max(axis=0), angles.mean(axis=0), angles.std(axis=0)])


def exercises() -> dict[str, Examples]:
    rows = defaultdict(list)
    with (FOLDER / "index.csv").open() as file:
        for row in csv.DictReader(file):
            rows[row["movement"]].append(row)
    found = {}
    for name, own in rows.items():
        people, groups = np.unique([row["subject"] for row in own], return_inverse=True)
        # A few repetitions never show the hips. Their features are NaN, which the classifiers fill in.
        with warnings.catch_warnings(action="ignore"):
            features = np.array([describe(read_motion(FOLDER / row["file"])) for row in own])
        classes = np.array([int(row["correct"]) for row in own])
        found[name] = Examples(features, classes, groups, [frozenset([person]) for person in people])
    return found


def main() -> None:
    every = exercises().values()
    classes = np.concatenate([each.classes for each in every])
    print(f"{len(classes)} repetitions; one classifier for each exercise")
    for method in METHODS:
        answers = np.concatenate([Trial.run(method, each, len(each.people)).answers for each in every])
        print(f"{method:<20}{np.mean(answers == classes):.1%}")


if __name__ == "__main__":
    main()
