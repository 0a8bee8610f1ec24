"""Match: how far two bodies move together, from -1 to 1. It decides alignment, lateness and "another dance"."""

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.motion.filters import low_pass
from eightcount.scoring.body import FPS, Body
from eightcount.vectors import squared

POSTURE_HZ = 0.25
# Beyond these, more distance or speed adds little, so that a quiet limb still has a say beside a wild one.
SOFT_DISTANCE_M = 0.1
SOFT_SPEED = 0.5


def movement(body: Body) -> FloatArray:
    """(frames, 24, 3) each tip's offset from the slowly changing posture, then its velocity. NaN is unseen.

    Directions are kept: speed alone would match equally well on every beat.
    """
    tips_m, velocity = body.coarse.tips_m, body.coarse.velocity
    offsets_m = tips_m - low_pass(tips_m, FPS, POSTURE_HZ)
    return np.concatenate([_softened(offsets_m, SOFT_DISTANCE_M), _softened(velocity, SOFT_SPEED)], axis=1)


def match_of(product: FloatArray, teacher_energy: FloatArray, student_energy: FloatArray) -> FloatArray:
    """From sums over the frames and tips that both dancers show. Next to no movement matches nothing."""
    floor = 0.1 * np.maximum(teacher_energy, student_energy) + 1e-6
    return np.asarray(product / np.sqrt(np.maximum(teacher_energy, floor) * np.maximum(student_energy, floor)))


def _softened(vectors: FloatArray, knee: float) -> FloatArray:
    return np.asarray(vectors / np.sqrt(knee**2 + squared(vectors))[..., None], dtype=np.float32)
