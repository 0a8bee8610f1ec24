"""Four counts of dance as the encoders see them: a fixed number of frames, with the teacher facing the front."""

from dataclasses import dataclass

import numpy as np

from eightcount.arrays import BoolArray, FloatArray, IntArray
from eightcount.scoring.body import LENGTHS_M, Body, Bone
from eightcount.scoring.counts import Counts
from eightcount.scoring.lateness import frames_at
from eightcount.scoring.pair import Pair
from eightcount.vectors import nearest_rotation

SEGMENT_FRAMES = 32
SEGMENT_SHAPE = (SEGMENT_FRAMES, len(Bone), 3)
_DOWN, _UP, _LEFT = (0, -1, 0), (0, 1, 0), (1, 0, 0)
STANDING_M = np.array([*[_DOWN] * 8, _UP, _LEFT, _LEFT, _UP]) * LENGTHS_M[:, None]


@dataclass(frozen=True, slots=True, eq=False)
class TeacherSegments:
    frames: IntArray  # (segments, 32) of the teacher's body
    to_front: FloatArray  # (segments, 3, 3), to multiply bones by from the right
    seen: BoolArray  # (segments, 32, 12)
    bones_m: FloatArray  # (segments, 32, 12, 3); a standing body's where unseen

    @classmethod
    def of(cls, teacher: Body, counts: Counts) -> "TeacherSegments":
        frames = segment_frames(counts)
        bones_m = frames_at(teacher.bones_m, frames)
        x, _, z = np.nansum(bones_m[:, :, [Bone.SHOULDERS, Bone.HIPS]], axis=(1, 2)).T
        cos, sin, zero = np.cos(np.arctan2(z, x)), np.sin(np.arctan2(z, x)), np.zeros(len(frames))
        to_front = np.array([[cos, zero, -sin], [zero, zero + 1, zero], [sin, zero, cos]]).transpose(2, 0, 1)
        seen = np.isfinite(bones_m[..., 0])
        facing_m = np.where(seen[..., None], bones_m @ to_front[:, None], STANDING_M)
        return cls(frames, to_front, seen, facing_m.astype(np.float32))

    def of_student(self, pair: Pair) -> FloatArray:
        """The student at the same moments. Where either is unseen the teacher stands in, so it makes no difference."""
        # Aligning may have turned the teacher too, and that turn is taken back.
        turned_m = np.nan_to_num(frames_at(pair.teacher.bones_m, self.frames)).reshape(len(self.frames), -1, 3)
        own_m = self.bones_m.reshape(turned_m.shape) @ self.to_front.transpose(0, 2, 1)
        back = nearest_rotation(turned_m.reshape(-1, 3).T @ own_m.reshape(-1, 3) + 1e-6 * np.eye(3))
        bones_m = frames_at(pair.student.bones_m, pair.student_frames[self.frames]) @ (back @ self.to_front)[:, None]
        return np.where(np.isfinite(bones_m) & self.seen[..., None], bones_m, self.bones_m).astype(np.float32)


def segment_frames(counts: Counts) -> IntArray:
    """(segments, 32) evenly spread frames of the teacher's."""
    edges = counts.edges[counts.segment_edges]
    frames = edges[:-1, None] + np.diff(edges)[:, None] * (np.arange(SEGMENT_FRAMES) + 0.5) / SEGMENT_FRAMES
    return np.asarray(np.minimum(frames.astype(int), edges[-1] - 1))
