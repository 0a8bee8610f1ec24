"""Both dancers segment by segment in the comparison's axes, and the ways in which they differ.

A fault and tracking noise differ in pattern more than in amount: a fault changes the teacher's own movement in step
with it, at some frequencies or in some body parts, while noise adds movement of its own. The head reads that from here.
"""

from dataclasses import dataclass

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.scoring.body import LIMBS, PARTS, Bone
from eightcount.scoring.counts import seen_mean
from eightcount.scoring.learned.segments import SEGMENT_FRAMES, TeacherSegments
from eightcount.scoring.pair import Pair
from eightcount.vectors import length, squared, unit

BAND_EDGES_HZ = (0, 0.9, 1.6, 2.6, 5)
SPEED_PERCENTILES = (10, 30, 50, 70, 85, 95)
# Squared m/s added to both dancers, so that the ratio of two tiny speeds stays near 1.
SPEED_FLOOR = 0.04**2
_UPPER_BODY = [Bone.SPINE, Bone.SHOULDERS, Bone.NECK]
_GROUPS = np.array([np.isin(list(Bone), bones) for bones in (range(4), range(4, 8), range(8, 12))], np.float32).T
_ORDERS = np.arange(SEGMENT_FRAMES // 2)
_COSINES = np.cos(np.pi * _ORDERS[:, None] * (np.arange(SEGMENT_FRAMES) + 0.5) / SEGMENT_FRAMES).astype(np.float32)

Both = tuple[FloatArray, FloatArray]


@dataclass(frozen=True, slots=True, eq=False)
class Overlay:
    """The teacher's and the student's, (segments, 60, 12, 3) each. NaN in both where either is unseen."""

    bones_m: Both
    tips_m: Both
    velocity: Both
    duration_s: FloatArray  # (segments,)

    @classmethod
    def of(cls, pair: Pair, segments: TeacherSegments) -> "Overlay":
        teacher, student, counts = pair.teacher, pair.student, pair.counts
        return cls(
            segments.sampled(pair, teacher.bones_m, student.bones_m),
            segments.sampled(pair, teacher.tips_m, student.tips_m),
            segments.sampled(pair, teacher.velocity, student.velocity),
            np.diff(counts.edges_s[counts.segment_edges]),
        )

    def patterns(self) -> FloatArray:
        """(segments, patterns), each of the order of 1. NaN where unseen."""
        parts = (*self._spectra(), *self._speeds(), *self._shapes(), *self._sway())
        return np.concatenate([each.reshape(len(self.duration_s), -1) for each in parts], axis=1)

    def _in_bands(self, first: FloatArray, second: FloatArray) -> FloatArray:
        """Two (segments, orders, points, 3) spectra to the mean of their product, (segments, bands, points)."""
        band = np.digitize(_ORDERS / (2 * self.duration_s[:, None]), BAND_EDGES_HZ[1:])
        in_band = (band[:, None] == np.arange(len(BAND_EDGES_HZ) - 1)[:, None]).astype(np.float32)
        return np.asarray(in_band @ np.einsum("sopk,sopk->sop", first, second))

    def _spectra(self) -> list[FloatArray]:
        """Per band: how fast the teacher moves, the student beside that, and how much of it is the same movement."""
        ours, theirs = (_spectrum(each) for each in self.velocity)
        per_tip = [self._in_bands(*two) for two in ((ours, ours), (theirs, theirs), (ours, theirs))]
        our, their, shared = (each @ _GROUPS + SPEED_FLOOR for each in per_tip)
        # One lost limb can outweigh all the others, so the tips also vote, each by how well the two agree on it.
        tip_our, tip_their, tip_shared = per_tip
        votes = np.maximum(tip_shared, 0) ** 2 / ((tip_our + SPEED_FLOOR) * (tip_their + SPEED_FLOOR))
        votes /= 1.1 - votes
        gains = np.log((tip_their + SPEED_FLOOR) / (tip_our + SPEED_FLOOR))
        voted = (votes * gains).sum(axis=2) / (votes.sum(axis=2) + 0.1)
        coherence = np.maximum(shared, 0) / np.sqrt(our * their)
        return [np.log(our) / 4 + 1, np.log(their / our), np.log(1.02 - coherence) / 2, voted, np.log1p(votes.sum(2))]

    def _speeds(self) -> list[FloatArray]:
        """How the whole body's speed is spread between its rests and its peaks."""
        ours, theirs = (np.sqrt(np.nansum(squared(each), axis=2) + 12 * SPEED_FLOOR) for each in self.velocity)
        order = np.argsort(ours, axis=1)
        at = np.array(SPEED_PERCENTILES) * SEGMENT_FRAMES // 100
        our_levels, their_levels = (np.sort(each, axis=1)[:, at] for each in (ours, theirs))
        # At the teacher's own slow and fast moments, where noise makes no peaks.
        our_fifths, their_fifths = (
            np.take_along_axis(each, order, axis=1).reshape(len(each), 5, -1).mean(axis=2) for each in (ours, theirs)
        )
        return [
            3 * np.log(their_levels / our_levels),
            3 * np.log(their_fifths / our_fifths),
            2 * np.log(our_fifths / ours.mean(axis=1, keepdims=True)),
        ]

    def _shapes(self) -> list[FloatArray]:
        """How far the limbs are off, least first: throughout, at their best and without depth."""
        apart = unit(self.bones_m[1]) - unit(self.bones_m[0])
        limbs = [PARTS[limb] for limb in LIMBS]
        per_bone = (
            seen_mean(length(apart), axis=1),
            seen_mean(length(apart[..., :2]), axis=1),
            np.fmin.reduce(length(apart[:, ::6]), axis=1),
            length(seen_mean(apart[..., :2], axis=1)),
        )
        per_limb = (np.nan_to_num(each[:, limbs].mean(axis=2)).reshape(-1, 2, 2) for each in per_bone)
        return [2 * np.sort(each, axis=2) for each in per_limb]

    def _sway(self) -> list[FloatArray]:
        """Per band and level axis: how the student's upper body turns as a whole where the teacher's does not."""
        ours, theirs = (each[:, :, _UPPER_BODY] for each in self.bones_m)
        turns = _spectrum(np.cross(unit(ours), unit(theirs)))
        leans = [_spectrum(unit(each[:, :, :1])) for each in (ours, theirs)]
        # About the line of sight, all three bones show one turn; their products hold no noise of their own.
        roll = turns[..., 2:]
        energies = (
            self._in_bands(roll, roll),
            self._in_bands(roll, np.roll(roll, 1, axis=2)),
            self._in_bands(turns[:, :, :1, :1], turns[:, :, :1, :1]),
            *(self._in_bands(each[..., :1], each[..., :1]) for each in leans),
        )
        return [np.degrees(np.sqrt(np.maximum(each[:, 1:], 0))) / 2 for each in energies]


def _spectrum(values: FloatArray) -> FloatArray:
    """(segments, 60, points, 3) about their mean, to cosine amplitudes whose squares add up to the mean square."""
    known = np.nan_to_num(values - seen_mean(values, axis=1)[:, None].astype(np.float32))
    amplitudes = _COSINES @ known.reshape(len(values), SEGMENT_FRAMES, -1) * np.float32(2**0.5 / SEGMENT_FRAMES)
    return np.asarray(amplitudes).reshape(len(values), len(_ORDERS), *values.shape[2:])
