"""Ten evenly spaced sizes of one fault per criterion. Step 0 is no fault and is labelled 10; step 9 is labelled 1.

A size is what the fault does to the dance, so that a quiet dance and a wild one get the same label for the same loss.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.fft import dct
from scipy.ndimage import gaussian_filter1d

from eightcount.arrays import FloatArray
from eightcount.demo import faults
from eightcount.motion.filters import low_pass
from eightcount.motion.motion import Motion
from eightcount.motion.resample import resample
from eightcount.scoring.body import CUTOFF_HZ, LENGTHS_M, PARTS
from eightcount.scoring.review import BodyPart, Criterion
from eightcount.scoring.shape import between_deg
from eightcount_training.dances import FPS
from eightcount_training.tree import joints_from, links_of

STEPS = 10
EVENING_S = 0.6
MAX_BLUR_S = 0.16


@dataclass(frozen=True, slots=True)
class Ladder:
    step: float
    unit: str
    # None where the dance has no room for a fault so large: one with no peaks cannot lose them.
    put_on: Callable[[Motion, float, np.random.Generator], Motion | None]


def _weaker(motion: Motion, percent: float, _: np.random.Generator) -> Motion | None:
    """The same path, with its speed evened out until the fastest moments are this much slower."""
    speed = np.linalg.norm(np.diff(_visible_m(motion), axis=0), axis=1) + 1e-6
    shares = np.linspace(0, 1, 11)
    evened = speed + shares[:, None] * (gaussian_filter1d(speed, EVENING_S * FPS) - speed)
    peaks = np.sqrt(np.mean(np.sort(evened, axis=1)[:, int(0.85 * len(speed)) :] ** 2, axis=1))
    if (share := _reaching(100 * (1 - peaks / peaks[0]), shares, percent)) is None:
        return None
    path, even_path = (np.r_[0, np.cumsum(each)] for each in (speed, speed + share * (evened[-1] - speed)))
    shown_s = np.interp(even_path, path, motion.times_s)
    return Motion.from_joints(motion.times_s, resample(motion.times_s, motion.joints_m, shown_s, max_gap_s=0.2))


def _softer(motion: Motion, percent: float, _: np.random.Generator) -> Motion | None:
    """Blurred in time until it has this much less acceleration for its speed."""
    speeds2 = np.sum(dct(np.diff(_visible_m(motion), axis=0), axis=0, norm="ortho") ** 2, axis=1)
    radians_per_s = np.pi * FPS * np.arange(len(speeds2)) / len(speeds2)
    blurs_s = np.linspace(0, MAX_BLUR_S, 33)
    left = speeds2 * np.exp(-((blurs_s[:, None] * radians_per_s) ** 2))
    snap = np.sqrt(left @ radians_per_s**2 / left.sum(axis=1))
    blur_s = _reaching(100 * (1 - snap / snap[0]), blurs_s, percent)
    return None if blur_s is None else faults.softened(motion, blur_s)


def _smaller(motion: Motion, log_ratio: float, _: np.random.Generator) -> Motion:
    return faults.smaller(motion, float(np.exp(-log_ratio)))


def _off_time(motion: Motion, milliseconds: float, random: np.random.Generator) -> Motion:
    return faults.late(motion, random.choice((-1, 1)) * milliseconds / 1000)


def _wrong_arm(motion: Motion, degrees: float, random: np.random.Generator) -> Motion | None:
    """One arm is raised or lowered at the shoulder until it points this far from where it should, on average."""
    part, arm = ((BodyPart.LEFT_ARM, faults.LEFT_ARM), (BodyPart.RIGHT_ARM, faults.RIGHT_ARM))[random.integers(2)]
    bones, sign = PARTS[part], random.choice((-1, 1))

    def turned(turn_deg: float) -> Motion:
        return faults.wrong_arm(motion, arm, -np.inf, np.inf, sign * turn_deg)

    # A half turn shows how far each bone is from the axis, which gives its angle for any other turn.
    off_axis = np.sin(np.radians(between_deg(links_of(motion)[:, bones], links_of(turned(180))[:, bones])) / 2)
    turns_deg = np.linspace(0, 150, 16)
    angles_deg = np.degrees(2 * np.arcsin(np.sin(np.radians(turns_deg) / 2)[:, None, None] * off_axis))
    turn_deg = _reaching(np.average(angles_deg.mean(axis=1), axis=1, weights=LENGTHS_M[bones]), turns_deg, degrees)
    return None if turn_deg is None else turned(turn_deg)


def _wobbly(motion: Motion, degrees: float, random: np.random.Generator) -> Motion:
    return faults.wobbly(motion, degrees, seed=int(random.integers(2**31)))


LADDERS = {
    Criterion.DYNAMICS: Ladder(3, "% less peak speed", _weaker),
    Criterion.SHARPNESS: Ladder(4, "% less acceleration for the speed", _softer),
    Criterion.SCALABILITY: Ladder(0.07, "less swing, as a log ratio", _smaller),
    Criterion.TIMING: Ladder(30, "ms late or early", _off_time),
    Criterion.ACCURACY: Ladder(10, "degrees off, in one arm", _wrong_arm),
    Criterion.STABILITY: Ladder(0.9, "degrees of wobble", _wobbly),
}


def with_fault(motion: Motion, criterion: Criterion, step: int, random: np.random.Generator) -> Motion | None:
    ladder = LADDERS[criterion]
    return ladder.put_on(motion, step * ladder.step, random) if step else motion


def _visible_m(motion: Motion) -> FloatArray:
    """(frames, coordinates) from the pelvis, without the tremor that no watcher sees."""
    return low_pass(joints_from(links_of(motion)), FPS, CUTOFF_HZ).reshape(len(motion.times_s), -1)


def _reaching(outcomes: FloatArray, settings: FloatArray, wanted: float) -> float | None:
    best = np.maximum.accumulate(outcomes)
    return float(np.interp(wanted, best, settings)) if best[-1] >= wanted else None
