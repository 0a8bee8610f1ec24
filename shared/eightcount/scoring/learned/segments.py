"""Four counts of dance as the encoders see them: a fixed number of frames, with the teacher facing the front."""

from dataclasses import dataclass

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.scoring.body import LENGTHS_M, Body, Bone
from eightcount.scoring.counts import Counts
from eightcount.scoring.pair import Pair
from eightcount.vectors import nearest_rotation

# What a 30 fps camera gives at 120 bpm.
SEGMENT_FRAMES = 60
SEGMENT_SHAPE = (SEGMENT_FRAMES, len(Bone), 3)
_DOWN, _UP, _LEFT = (0, -1, 0), (0, 1, 0), (1, 0, 0)
STANDING_M = (np.array([*[_DOWN] * 8, _UP, _LEFT, _LEFT, _UP]) * LENGTHS_M[:, None]).astype(np.float32)


@dataclass(frozen=True, slots=True, eq=False)
class TeacherSegments:
    frames: FloatArray  # (segments, 60) of the teacher's body
    to_front: FloatArray  # (segments, 3, 3), to multiply bones by from the right
    bones_m: FloatArray  # (segments, 60, 12, 3); a standing body's where unseen

    @classmethod
    def of(cls, teacher: Body, counts: Counts) -> "TeacherSegments":
        edges = counts.edges[counts.segment_edges]
        frames = np.linspace(edges[:-1], np.maximum(edges[1:] - 1.001, edges[:-1]), SEGMENT_FRAMES, axis=1)
        bones_m = _between_frames(teacher.bones_m, frames)
        x, _, z = np.nansum(bones_m[:, :, [Bone.SHOULDERS, Bone.HIPS]], axis=(1, 2)).T
        cos, sin, zero = np.cos(np.arctan2(z, x)), np.sin(np.arctan2(z, x)), 0 * x
        to_front = np.array([[cos, zero, -sin], [zero, zero + 1, zero], [sin, zero, cos]]).transpose(2, 0, 1)
        return cls(frames, to_front, np.where(np.isfinite(bones_m), _turned(bones_m, to_front), STANDING_M))

    def sampled(self, pair: Pair, teacher: FloatArray, student: FloatArray) -> tuple[FloatArray, FloatArray]:
        """Values on each dancer's own frames to (segments, 60, ...), NaN in both where either is unseen."""
        whole = np.minimum(self.frames.astype(int), len(pair.student_frames) - 1)
        ours = _between_frames(teacher, self.frames)
        theirs = _between_frames(student, pair.student_frames[whole] + self.frames - whole)
        return ours + 0 * theirs, theirs + 0 * ours

    def of_student(self, ours_m: FloatArray, theirs_m: FloatArray) -> FloatArray:
        """From both dancers' `sampled` bones. Where either is unseen the teacher stands in, making no difference."""
        # Aligning may have turned the teacher too, and that turn is taken back.
        unturned_m = _turned(self.bones_m, self.to_front.transpose(0, 2, 1))
        back = nearest_rotation(np.nan_to_num(ours_m).reshape(-1, 3).T @ unturned_m.reshape(-1, 3) + 1e-6 * np.eye(3))
        return np.where(np.isfinite(theirs_m), _turned(theirs_m, back @ self.to_front), self.bones_m)


def _turned(bones_m: FloatArray, turns: FloatArray) -> FloatArray:
    return np.asarray(bones_m.reshape(len(turns), -1, 3) @ turns.astype(np.float32)).reshape(bones_m.shape)


def _between_frames(values: FloatArray, frames: FloatArray) -> FloatArray:
    """(frames, 12, 3) values at fractional frames. NaN for frames that do not exist."""
    before = np.clip(frames.astype(int), 0, len(values) - 2)
    share = np.where((frames < 0) | (frames > len(values) - 1), np.nan, frames - before).astype(np.float32)
    first, second = (values[at].astype(np.float32) for at in (before, before + 1))
    return np.asarray(first + share[..., None, None] * (second - first))
