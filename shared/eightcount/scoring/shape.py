"""How far each body part points from where the teacher's does."""

from dataclasses import dataclass

import numpy as np

from eightcount.arrays import BoolArray, FloatArray
from eightcount.motion.filters import noise_gain
from eightcount.scoring.body import CUTOFF_HZ, FPS, LENGTHS_M, LIMBS, PARTS
from eightcount.scoring.counts import seen_mean
from eightcount.scoring.pair import Pair
from eightcount.scoring.review import BodyPart
from eightcount.scoring.stretches import persistent, widened
from eightcount.scoring.tolerances import Scale
from eightcount.vectors import squared, unit

# The neck is short, and skeletons disagree about where the head is.
HEAD_WEIGHT = 0.6
# Moving less or more bends every angle too. Between these sizes, that is left to scalability.
EXCUSED_SIZES = (0.5, 1.5)


@dataclass(frozen=True, slots=True, eq=False)
class Shape:
    """(counts,) per body part, named from the teacher's side. NaN where unseen."""

    angle_deg: dict[BodyPart, FloatArray]
    fault_deg: dict[BodyPart, FloatArray]  # the share of the angle that counts against accuracy
    wrong: dict[BodyPart, BoolArray]
    higher_m: dict[BodyPart, FloatArray]  # these two for the limbs only
    straighter_deg: dict[BodyPart, FloatArray]

    @property
    def wrong_bones(self) -> BoolArray:
        """(counts, 12), with a count to spare on either side for getting there and back."""
        wrong = np.zeros((len(self.wrong[BodyPart.HEAD]), len(LENGTHS_M)), bool)
        for part, bones in PARTS.items():
            wrong[:, bones] = widened(self.wrong[part])[:, None]
        return wrong


def measure_shape(pair: Pair, scale: Scale) -> Shape:
    counts = pair.counts
    ours, theirs = pair.both(lambda body: body.bones_m)
    angles = _angles_deg(pair, ours, theirs)
    excused = np.minimum(angles, _angles_deg(pair, _at_students_size(pair, ours), theirs))

    def per_part(per_bone: FloatArray) -> dict[BodyPart, FloatArray]:
        return {part: seen_mean(per_bone[:, bones], weights=LENGTHS_M[bones]) for part, bones in PARTS.items()}

    fault_deg = per_part(excused)
    fault_deg[BodyPart.HEAD] *= HEAD_WEIGHT
    # In a take that is otherwise close, a smaller error already stands out.
    usual_deg = np.percentile(np.nan_to_num(list(fault_deg.values())), 75)
    notable_deg = min(scale.notable, 2 * (scale.free + usual_deg))
    # However large, one count's error is not enough: that is what a tracking glitch looks like.
    evidence = {part: np.minimum(each / notable_deg - 1, 0.45) for part, each in fault_deg.items()}
    higher_m, straighter_deg = {}, {}
    for limb in LIMBS:
        upper, lower = PARTS[limb]
        higher_m[limb] = counts.count_means((theirs - ours)[:, [upper, lower], 1].sum(axis=1))
        our_bend, their_bend = (between_deg(each[:, upper], each[:, lower]) for each in (ours, theirs))
        straighter_deg[limb] = counts.count_means(our_bend - their_bend)
    wrong = {part: persistent(each, 0.5) for part, each in evidence.items()}
    return Shape(per_part(angles), fault_deg, wrong, higher_m, straighter_deg)


def between_deg(first: FloatArray, second: FloatArray) -> FloatArray:
    return _from_chord2(squared(unit(first) - unit(second)))


def _from_chord2(chord2: FloatArray) -> FloatArray:
    return np.asarray(np.degrees(2 * np.arcsin(np.sqrt(np.clip(chord2, 0, 4)) / 2)))


def _angles_deg(pair: Pair, ours: FloatArray, theirs: FloatArray) -> FloatArray:
    """(counts, 12), less what noise adds."""
    chord2 = pair.counts.count_means(squared((unit(ours) - unit(theirs)) * pair.teacher.axis_weights))
    noise = (pair.teacher.bone_noise + pair.student.bone_noise) * noise_gain(FPS, CUTOFF_HZ)
    return _from_chord2(chord2 - 2 * noise / LENGTHS_M**2)


def _at_students_size(pair: Pair, bones_m: FloatArray) -> FloatArray:
    """The teacher's bones, with each part moving only as far as the student's does in that segment."""
    counts = pair.counts
    ours, theirs = (
        counts.segment_means(squared(counts.about_segment_mean(each))) for each in pair.both(lambda b: b.tips_m)
    )
    size = np.ones_like(ours)
    for bones in PARTS.values():
        our_spread, their_spread = (
            np.nansum(each[:, bones], axis=1, keepdims=True) + 0.03**2 for each in (ours, theirs)
        )
        size[:, bones] = np.clip(np.sqrt(their_spread / our_spread), *EXCUSED_SIZES)
    usual_m = seen_mean(bones_m, axis=0)
    return np.asarray(
        usual_m + counts.per_frame(size[counts.segment_of], len(bones_m))[..., None] * (bones_m - usual_m)
    )
