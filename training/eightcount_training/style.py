"""Personal style: how two skilled dancers differ when they dance one move to one tune."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import permutations

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.motion.filters import low_pass
from eightcount.motion.motion import Motion
from eightcount.music.grid import CountGrid
from eightcount.scoring import body
from eightcount.scoring.comparison import compare
from eightcount.scoring.take import Reference
from eightcount.vectors import squared, unit
from eightcount_training.dances import FPS, Dance
from eightcount_training.tree import links_of, motion_from

# Up to this far (RMS over the bones) towards another real dancer is style, and is labelled as no fault.
MAX_STYLE_DEG = 10
# Takes out the steps where lateness changes from one segment to the next.
SMOOTHING_HZ = 3


@dataclass(frozen=True, slots=True, eq=False)
class Style:
    dance: Dance
    partner: Dance
    apart: FloatArray  # (frames, 12, 3): the partner's bone directions less the dancer's, with lateness taken out

    def put_on(self, motion: Motion, degrees: float) -> Motion:
        apart = self.apart[np.pad(np.arange(len(self.apart)), (0, len(motion.times_s)), "reflect")]
        share = min(1, np.radians(degrees) / np.sqrt(squared(apart).mean()))
        links_m = links_of(motion)
        directions = unit(unit(links_m) + share * apart[: len(links_m)])
        return motion_from(motion.times_s, directions * np.linalg.norm(links_m, axis=-1, keepdims=True))


def find_styles(dances: Sequence[Dance]) -> list[Style]:
    styles = []
    for dance, partner in permutations(dances, 2):
        if dance.routine == partner.routine:
            reference = Reference.of(dance.motion, CountGrid.steady(dance.bpm, 0, dance.motion.duration_s))
            pair = compare(reference.body, FPS, partner.motion, reference.counts, [0.0]).pair
            ours, theirs = pair.both(lambda each: each.directions)
            apart = low_pass(np.nan_to_num(theirs - ours), body.FPS, SMOOTHING_HZ)
            styles.append(Style(dance, partner, apart[:: body.FPS // FPS]))
    return styles
