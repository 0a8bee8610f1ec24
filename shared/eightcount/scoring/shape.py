"""How far each body part points from where the teacher's does."""

from dataclasses import dataclass

import numpy as np

from eightcount.arrays import BoolArray, FloatArray
from eightcount.motion.filters import noise_gain
from eightcount.motion.unseen import or_zero
from eightcount.scoring.body import CUTOFF_HZ, FPS, LENGTHS_M, LIMBS, LOWER, PARTS, UPPER, Bone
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

_IN_PART = np.array([[bone in bones for bone in Bone] for bones in PARTS.values()], float)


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
    our_ways, their_ways = unit(ours), unit(theirs)
    angles = _angles_deg(pair, our_ways, their_ways)
    excused = np.minimum(angles, _angles_deg(pair, unit(_at_students_size(pair, ours)), their_ways))
    angle_deg, fault_deg = seen_mean(np.array([angles, excused])[:, None], weights=_IN_PART[:, None] * LENGTHS_M)
    fault_deg[list(PARTS).index(BodyPart.HEAD)] *= HEAD_WEIGHT
    # In a take that is otherwise close, a smaller error already stands out.
    usual_deg = np.percentile(or_zero(fault_deg), 75)
    notable_deg = min(scale.notable, 2 * (scale.free + usual_deg))
    # However large, one count's error is not enough: that is what a tracking glitch looks like.
    wrong = [persistent(each, 0.5) for each in np.minimum(fault_deg / notable_deg - 1, 0.45)]
    rise_m = theirs[..., 1] - ours[..., 1]
    our_bend, their_bend = (_from_chord2(squared(each[:, UPPER] - each[:, LOWER])) for each in (our_ways, their_ways))
    higher_m, straighter_deg = (
        dict(zip(LIMBS, counts.count_means(each).T, strict=True))
        for each in (rise_m[:, UPPER] + rise_m[:, LOWER], our_bend - their_bend)
    )
    angle, fault, flags = (dict(zip(PARTS, each, strict=True)) for each in (angle_deg, fault_deg, wrong))
    return Shape(angle, fault, flags, higher_m, straighter_deg)


def between_deg(first: FloatArray, second: FloatArray) -> FloatArray:
    return _from_chord2(squared(unit(first) - unit(second)))


def _from_chord2(chord2: FloatArray) -> FloatArray:
    return np.asarray(np.degrees(2 * np.arcsin(np.sqrt(np.minimum(np.maximum(chord2, 0), 4)) / 2)))


def _angles_deg(pair: Pair, ours: FloatArray, theirs: FloatArray) -> FloatArray:
    """(counts, 12) between unit vectors, less what noise adds."""
    chord2 = pair.counts.count_means((ours - theirs) ** 2 @ pair.teacher.axis_weights**2)
    noise = (pair.teacher.bone_noise + pair.student.bone_noise) * noise_gain(FPS, CUTOFF_HZ)
    return _from_chord2(chord2 - 2 * noise / LENGTHS_M**2)


def _at_students_size(pair: Pair, bones_m: FloatArray) -> FloatArray:
    """The teacher's bones, with each part moving only as far as the student's does in that segment."""
    counts = pair.counts
    ours, theirs = (
        counts.segment_means(squared(counts.about_segment_mean(each))) for each in pair.both(lambda b: b.tips_m)
    )
    our_spread, their_spread = (or_zero(each) @ _IN_PART.T + 0.03**2 for each in (ours, theirs))
    size = np.clip(np.sqrt(their_spread / our_spread), *EXCUSED_SIZES) @ _IN_PART
    usual_m = seen_mean(bones_m, axis=0)
    return np.asarray(
        usual_m + counts.per_frame(size[counts.segment_of], len(bones_m))[..., None] * (bones_m - usual_m)
    )
