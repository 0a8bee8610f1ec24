"""Sway of the trunk, and how well the body's weight stays over the feet. Both count only beyond the teacher's."""

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.motion.filters import noise_gain
from eightcount.motion.unseen import or_zero
from eightcount.scoring.body import CUTOFF_HZ, FPS, LENGTHS_M, Body, Bone
from eightcount.scoring.pair import Pair
from eightcount.scoring.smoothing import smooth
from eightcount.vectors import length, squared, unit

# Slower than this, a lean is choreography.
SWAY_FROM_HZ = 1.2
# A foot this much higher than the other carries no weight. To one camera, the further foot looks higher too.
LIFTED_M, LIFTED_IN_ONE_VIEW_M = (0.08, 0.18), (0.25, 0.4)
# With the shoulders nearer to the feet's height than this, hands or back may be on the floor.
UPRIGHT_M = 0.7


def measure_sway_deg(pair: Pair) -> FloatArray:
    """(segments,) RMS."""
    ours, theirs = pair.both(_quick_lean)
    our_energy = squared(ours)
    # A student who leans with the teacher, only further, is not swaying; one who leans in their own way need not be.
    following = or_zero(ours * theirs).sum() / (or_zero(our_energy).sum() + 1e-9)
    own = pair.counts.segment_means(squared(theirs - following * ours))
    own -= max(0, 1 - following**2) * pair.counts.segment_means(our_energy)

    gain = noise_gain(FPS, CUTOFF_HZ) - noise_gain(FPS, SWAY_FROM_HZ)
    axes = 1 + pair.student.depth_weight**2
    our_noise, their_noise = (body.bone_noise[Bone.SPINE] for body in (pair.teacher, pair.student))
    noise = max(their_noise - our_noise, 0) * gain * axes / LENGTHS_M[Bone.SPINE] ** 2
    return np.asarray(np.degrees(np.sqrt(np.maximum(own - 1.3 * noise, 0))))


def measure_balance_m(pair: Pair) -> FloatArray:
    """(segments,) how much further than the teacher's the student's weight was from the feet. NaN without feet."""
    ours, theirs = pair.both(_overhang_m)
    return pair.counts.segment_means(theirs - ours)


def _quick_lean(body: Body) -> FloatArray:
    spine = unit(body.bones_m[:, Bone.SPINE]) * body.axis_weights
    return spine - smooth(spine, FPS, SWAY_FROM_HZ)


def _overhang_m(body: Body) -> FloatArray:
    """How far the centre of mass is, along the floor, from the line between the feet that stand on it."""
    bones_m = body.coarse.bones_m
    thighs_m, shins_m = bones_m[:, [Bone.L_THIGH, Bone.R_THIGH]], bones_m[:, [Bone.L_SHIN, Bone.R_SHIN]]
    feet_m = bones_m[:, [Bone.HIPS]] * np.array([[0.5], [-0.5]]) + thighs_m + shins_m
    # From the hips, by the usual shares of body mass, with the arms counted at the shoulders.
    centre_m = 0.42 * bones_m[:, Bone.SPINE] + 0.11 * thighs_m.sum(axis=1) + 0.04 * shins_m.sum(axis=1)

    floor = body.axis_weights * (1, 0, 1)
    left_m, stance_m = feet_m[:, 0] * floor, (feet_m[:, 1] - feet_m[:, 0]) * floor
    left_above_m = feet_m[:, 0, 1] - feet_m[:, 1, 1]
    lifted_m = LIFTED_M if body.depth_weight == 1 else LIFTED_IN_ONE_VIEW_M
    supported = np.interp(left_above_m, lifted_m, (0, 1)), np.interp(-left_above_m, lifted_m, (1, 0))
    along = np.sum((centre_m * floor - left_m) * stance_m, axis=-1) / (squared(stance_m) + 1e-9)
    overhang_m = length(left_m + np.clip(along, *supported)[:, None] * stance_m - centre_m * floor)
    upright = bones_m[:, Bone.SPINE, 1] - feet_m[..., 1].min(axis=1) > UPRIGHT_M
    return np.asarray(overhang_m * upright)
