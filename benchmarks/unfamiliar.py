"""Whether the head excuses plain faults of kinds that it was not trained on. They are synthetic, and are put into the
second of two AIST++ dancers who do one move, so that there is personal style to mistake them for."""

import csv
from dataclasses import replace

import numpy as np
from scipy.ndimage import uniform_filter1d
from scipy.signal import lfilter
from scipy.spatial.transform import Rotation

from benchmarks.scoring import AIST, read_clips
from eightcount.demo import faults
from eightcount.motion.skeleton import Joint
from eightcount.scoring.learned.scorer import DEFAULT_SCORER, MEASURES_ALONE
from eightcount.scoring.review import Criterion

PLAIN, EXCUSED = 7, 8.5


def sluggish(motion, lag_s=0.12):
    """Every joint trails after where it should be."""
    kept, first_m = np.exp(-1 / (lag_s * motion.fps)), motion.joints_m[0]
    return replace(motion, joints_m=first_m + lfilter([1 - kept], [1, -kept], motion.joints_m - first_m, axis=0))


def averaged(motion, over_s=0.3):
    return replace(motion, joints_m=uniform_filter1d(motion.joints_m, round(over_s * motion.fps), 0, mode="nearest"))


def capped(motion, share=0.35):
    """No joint goes faster than this share of its top speed."""
    joints_m = motion.joints_m.copy()
    longest_m = share * np.percentile(np.linalg.norm(np.diff(joints_m, axis=0), axis=-1), 95, axis=0)[:, None]
    for frame in range(1, len(joints_m)):
        step_m = joints_m[frame] - joints_m[frame - 1]
        length_m = np.linalg.norm(step_m, axis=-1, keepdims=True)
        joints_m[frame] = joints_m[frame - 1] + step_m * np.minimum(1, longest_m / (length_m + 1e-9))
    return replace(motion, joints_m=joints_m)


def tipped(motion, axis, degrees):
    """The whole body, about the feet."""
    feet_m = motion.joints_m[:, [Joint.L_ANKLE, Joint.R_ANKLE]].mean(axis=1, keepdims=True)
    turns = Rotation.from_euler(axis, degrees[:, None], degrees=True).as_matrix()
    return replace(motion, joints_m=feet_m + (motion.joints_m - feet_m) @ turns.transpose(0, 2, 1))


def swing(motion, hz):
    return np.sin(2 * np.pi * hz * motion.times_s)


FAULTS = {
    "Sluggish joints": (Criterion.SHARPNESS, sluggish),
    "Averaged over 0.3 s": (Criterion.SHARPNESS, averaged),
    "Speed capped": (Criterion.DYNAMICS, capped),
    "Rocking 9° sideways at 1.6 Hz": (Criterion.STABILITY, lambda it: tipped(it, "z", 9 * swing(it, 1.6))),
    "Rocking 9° forwards at 2.2 Hz": (Criterion.STABILITY, lambda it: tipped(it, "x", 9 * swing(it, 2.2))),
    "Lurching 20° at 0.5 Hz": (Criterion.STABILITY, lambda it: tipped(it, "x", 20 * swing(it, 0.5))),
    "25 cm off balance": (Criterion.STABILITY, lambda it: faults.off_balance(it, -np.inf, np.inf, 0.25)),
}


def scores(teacher, student, criterion):
    reviews = (replace(teacher, scorer=scorer).review(student) for scorer in (MEASURES_ALONE, DEFAULT_SCORER))
    return [review.scores[criterion] or np.nan for review in reviews]


def main():
    clips = {clip.name: clip for clip in read_clips()}
    with (AIST / "pairs.csv").open() as file:
        pairs = [(clips[row[0]], clips[row[1]].motion) for row in list(csv.reader(file))[1:]]
    print(f"Of those that the measures score under {PLAIN}: how many, their median, the head's, and over {EXCUSED}")
    for name, (criterion, fault) in FAULTS.items():
        both = np.array([scores(teacher, fault(student), criterion) for teacher, student in pairs])
        alone, shipped = both[both[:, 0] < PLAIN].T
        print(
            f"| {name} | {len(alone)} | {np.median(alone):.1f} | {np.median(shipped):.1f} | {sum(shipped > EXCUSED)} |"
        )


if __name__ == "__main__":
    main()
