"""How our capture errs, measured on synthetic films, and put onto other motion.

Filming a take costs a hundred times what scoring it does, so a few dances are filmed and their errors are reused.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.demo import faults
from eightcount.demo.figure import LOOKS
from eightcount.motion.motion import Motion
from eightcount.motion.resample import resample_motion
from eightcount.motion.skeleton import Joint
from eightcount.scoring.counts import seen_mean
from eightcount_training.dances import Dance, excerpt
from eightcount_training.filming import captured
from eightcount_training.tree import links_of, motion_from

FILM_S = 8
# People film from about the front.
MAX_BEARING_DEG = 20
RIG_APART_DEG = (60, 90)
# Square metres a frame. A link that moves less than this shows too little of how its movement is bent.
RIDGE_M2 = 0.04**2


@dataclass(frozen=True, slots=True, eq=False)
class CaptureError:
    """What was captured of each link is `true + (true - its mean) @ bend + rest_m`."""

    bend: FloatArray  # (links, 3, 3): depth that is flattened, swings that are cut short
    rest_m: FloatArray  # (frames, links, 3): bias, jitter and glitches; NaN where the link was lost
    single_view: bool

    @classmethod
    def between(cls, truth: Motion, seen: Motion) -> "CaptureError":
        true_m, seen_m = links_of(truth), links_of(resample_motion(seen, truth.times_s))
        lengths = (np.nansum(np.linalg.norm(each + 0 * seen_m, axis=-1)) for each in (true_m, seen_m))
        error_m = seen_m * np.divide(*lengths) - true_m
        moved_m = true_m - true_m.mean(axis=0)
        known_m = np.nan_to_num(moved_m + 0 * error_m)
        spread = np.einsum("fli,flj->lij", known_m, known_m) + RIDGE_M2 * len(true_m) * np.eye(3)
        bend = np.linalg.solve(spread, np.einsum("fli,flj->lij", known_m, np.nan_to_num(error_m)))
        return cls(bend, error_m - np.einsum("fli,lij->flj", moved_m, bend), seen.single_view)

    def crossed(self, other: "CaptureError", random: np.random.Generator) -> "CaptureError":
        """A new error from two, so that a few films cannot be learnt by heart: this one's jitter, the other's bias."""
        own_m, other_m = (seen_mean(each.rest_m, axis=0) for each in (self, other))
        jitter_m = random.choice((-1, 1)) * random.uniform(0.7, 1.2) * (self.rest_m - own_m)
        share = random.random((len(own_m), 1, 1))
        bend = self.bend + share * (other.bend - self.bend)
        return CaptureError(bend, np.nan_to_num(other_m) + jitter_m, self.single_view)

    def put_on(self, motion: Motion, random: np.random.Generator, strength: float = 1.0) -> Motion:
        """The motion is at FPS and faces the front. The error runs to and fro from a random frame."""
        if self.single_view:
            motion = faults.placed(motion, turn_deg=random.uniform(-MAX_BEARING_DEG, MAX_BEARING_DEG))
        true_m = links_of(motion)
        to_and_fro_m = np.concatenate([self.rest_m, self.rest_m[-2:0:-1]])
        rest_m = to_and_fro_m[(random.integers(len(to_and_fro_m)) + np.arange(len(true_m))) % len(to_and_fro_m)]
        error_m = np.einsum("fli,lij->flj", true_m - true_m.mean(axis=0), self.bend) + rest_m
        return motion_from(motion.times_s, true_m + strength * error_m, single_view=self.single_view)


def film(motion: Motion, cameras: int, random: np.random.Generator) -> tuple[Motion, Motion]:
    """The motion as it was and as it was captured, in the same axes."""
    truth = faults.placed(motion, turn_deg=random.uniform(-MAX_BEARING_DEG, MAX_BEARING_DEG))
    half_deg = random.uniform(*RIG_APART_DEG) / 2
    return truth, captured(truth, [0] if cameras == 1 else [-half_deg, half_deg], LOOKS[random.integers(len(LOOKS))])


def measure_errors(dances: Sequence[Dance], films: int, random: np.random.Generator) -> list[CaptureError]:
    """Three films in five are by one camera, and the rest by two."""
    chosen = random.choice(len(dances), films, replace=films > len(dances))
    motions = (excerpt(dances[index].motion, 0, FILM_S) for index in chosen)
    takes = (film(motion, 1 + number % 5 % 2, random) for number, motion in enumerate(motions))
    return [CaptureError.between(truth, seen) for truth, seen in takes if seen.seen[:, Joint.L_HIP].mean() > 0.5]
