"""Brings the student to the teacher once per take: the shift in time, mirrored or not, and the camera's angle."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from eightcount.arrays import FloatArray, IntArray
from eightcount.motion.filters import fft_size
from eightcount.motion.unseen import or_zero
from eightcount.scoring.body import FPS, LENGTHS_M, Body
from eightcount.scoring.match import match_of
from eightcount.vectors import nearest_rotation, squared, unit

STEP = 3  # frames between the shifts that are tried; lateness is refined afterwards
SINGLE_VIEW_DEPTH_WEIGHT = 0.25
FACING_BIAS_DEG = 12
MIN_OVERLAP_SHARE = 0.5
# Dances repeat and are often symmetric, so a stranger explanation must match better by this much.
MIRROR_COST = 0.04
ON_TIME_S = 0.3
OFF_TIME_COST = 0.05
COST_PER_COUNT = 0.02
MAX_COUNTS_OFF = 4.4
OFFSET_RANK_COST = 0.01
RULED_OUT = 10
# One camera can make a mirrored body on the next count look more alike than the same body from another side.
SINGLE_VIEW_CAUTION = 2.0


@dataclass(frozen=True, slots=True, eq=False)
class Alignment:
    teacher: Body  # both in one set of axes
    student: Body
    offset_s: float  # the student's clock minus the teacher's
    shift: int  # the student's frame minus the teacher's at which they match best, lateness included
    merit: float  # how well, over how much of the take
    mirrored: bool
    turn_deg: float
    view_gap_deg: float  # between the two cameras, when each dancer was seen by only one

    @classmethod
    def of(
        cls,
        teacher: Body,
        student: Body,
        rotation: FloatArray,
        offset_s: float,
        shift: int,
        merit: float,
        *,
        mirrored: bool,
    ) -> "Alignment":
        """The student is mirrored already, and not yet turned by `rotation`."""
        turn_deg = float(np.degrees(np.arctan2(rotation[0, 2] - rotation[2, 0], rotation[0, 0] + rotation[2, 2])))
        gap_deg = _view_gap_deg(turn_deg) if teacher.single_view and student.single_view else 0.0
        return cls(*_in_one_view(teacher, student, rotation), offset_s, shift, merit, mirrored, turn_deg, gap_deg)

    @property
    def on_time_shift(self) -> float:
        return self.offset_s * FPS + self.teacher.first_frame - self.student.first_frame


def align(teacher: Body, student: Body, offsets_s: Sequence[float], count_s: float) -> Alignment:
    """`offsets_s` are the clock offsets that the music allows, likeliest first. With none, motion alone decides."""
    origin = student.first_frame - teacher.first_frame
    shifts = _shifts(teacher, student)
    costs = shift_costs((shifts + origin) / FPS, offsets_s, count_s)
    cost = costs.min(axis=0)
    merits = side_merits(teacher, student, shifts, cost, free=not offsets_s)
    side, best = np.unravel_index(merits.argmax(), merits.shape)
    student = student.mirrored() if side else student

    # Where the recordings do not meet at the stated offset, no shift is in reach, and the offset stands.
    shift = int(shifts[best]) if cost[best] < RULED_OUT else round(offsets_s[0] * FPS) - origin
    offset_s = offsets_s[int(costs[:, best].argmin())] if offsets_s else (shift + origin) / FPS
    rotation = best_rotation(teacher, student, shift)
    return Alignment.of(teacher, student, rotation, offset_s, shift, float(merits.max()), mirrored=bool(side))


def side_merits(teacher: Body, student: Body, shifts: IntArray, cost: FloatArray, *, free: bool) -> FloatArray:
    """(2, shifts) for the student as they are and mirrored, less each shift's `cost`. Shifts are multiples of STEP."""
    reference = _Spectra(teacher, len(teacher) + len(student))
    caution = SINGLE_VIEW_CAUTION if teacher.single_view or student.single_view else 1
    straight = reference.merit(student, shifts, free=free) - caution * cost
    mirrored = reference.merit(student.mirrored(), shifts, free=free) - caution * (2 * cost + MIRROR_COST)
    return np.array([straight, mirrored])


def free_merits(teacher: Body, students: Sequence[Body]) -> list[float]:
    """How well each student matches at their best shift, mirrored or not."""
    reference = _Spectra(teacher, len(teacher) + max(map(len, students), default=0))
    return [
        max(float(reference.merit(body, _shifts(teacher, body), free=True).max()) for body in (each, each.mirrored()))
        for each in students
    ]


def _shifts(teacher: Body, student: Body) -> IntArray:
    return np.arange(-(len(teacher) // STEP), len(student) // STEP + 1) * STEP


def _view_gap_deg(turn_deg: float) -> float:
    """The pose network turns every body a little towards its camera, which hides part of the angle between two."""
    return float(abs(turn_deg) + FACING_BIAS_DEG * np.sin(np.radians(2 * abs(turn_deg))))


def shift_costs(shifts_s: FloatArray, offsets_s: Sequence[float], count_s: float) -> FloatArray:
    """(offsets, shifts)"""
    if not offsets_s:
        # From the least, since the two clocks may be days apart.
        return np.asarray(1e-4 * (np.abs(shifts_s) - np.abs(shifts_s).min()))[None]
    lateness_s = np.abs(shifts_s - np.array(offsets_s)[:, None])
    counts = lateness_s / count_s
    off_time = np.where(counts > MAX_COUNTS_OFF, RULED_OUT, OFF_TIME_COST + COST_PER_COUNT * counts)
    on_time = lateness_s <= min(ON_TIME_S, 0.6 * count_s)
    less_likely = OFFSET_RANK_COST * np.arange(len(offsets_s))[:, None]
    return np.asarray(np.where(on_time, COST_PER_COUNT * counts, off_time) + less_likely)


class _Spectra:
    """A body ready to be correlated with another at every shift at once.

    The floor is the complex plane, so a turn about the vertical is one multiplication.
    """

    def __init__(self, body: Body, total_frames: int) -> None:
        self.total_frames = total_frames
        self.size = fft_size(total_frames // STEP + 3)
        moves = body.movement[::STEP]
        bones_m = body.bones_m[::STEP]
        self.floor = self._of(moves[..., 0] + 1j * moves[..., 2])
        self.height = self._of(moves[..., 1])
        self.energy = self._of(squared(moves))
        self.seen = self._of(np.isfinite(moves[..., 0]))
        self.posture = self._of(bones_m[..., 0] + 1j * bones_m[..., 2])

    def _of(self, channels: np.ndarray) -> np.ndarray:
        return np.fft.fft(or_zero(channels).T.astype(np.complex64, order="C"), self.size)

    def merit(self, student: Body, shifts: IntArray, *, free: bool) -> FloatArray:
        """Per shift: the match, less where little overlaps. A `free` search must not settle for a small overlap."""
        match, overlap = self._match(_Spectra(student, self.total_frames), shifts // STEP)
        share = overlap / max(overlap.max(), 1e-9)
        if free:
            return np.where(share < MIN_OVERLAP_SHARE, -RULED_OUT, match * np.sqrt(share))
        return np.asarray(match * np.minimum(1, 0.8 + share))

    def _match(self, student: "_Spectra", steps: np.ndarray) -> tuple[FloatArray, FloatArray]:
        """Per shift: the match with the student turned to face the same way, and how much both show."""

        def sums(ours: np.ndarray, theirs: np.ndarray) -> np.ndarray:
            return np.asarray(np.fft.ifft((ours.conj() * theirs).sum(axis=0, dtype=complex))[steps])

        floor = sums(self.floor, student.floor)
        unturn = np.exp(-1j * np.angle(sums(self.posture, student.posture)))
        product = (floor * unturn + sums(self.height, student.height)).real
        match = match_of(product, sums(self.energy, student.seen).real + 1, sums(self.seen, student.energy).real + 1)
        return match, np.maximum(sums(self.seen, student.seen).real, 0)


def best_rotation(teacher: Body, student: Body, shift: int, near: FloatArray | None = None) -> FloatArray:
    """The one rotation that best takes the student's bones to the teacher's. A wrong limb is outvoted."""
    frames = np.arange(max(0, -shift), min(len(teacher), len(student) - shift), STEP)
    ours, theirs = (
        or_zero(unit(each)).reshape(-1, 3) for each in (teacher.bones_m[frames], student.bones_m[frames + shift])
    )
    lengths_m = np.tile(LENGTHS_M, len(frames))

    def fitted(weights: FloatArray) -> FloatArray:
        # The added identity settles what the bones leave open, such as when there are none.
        return nearest_rotation((ours.T * weights) @ theirs + 1e-6 * np.eye(3))

    rotation = fitted(lengths_m) if near is None else near
    for _ in range(3 if near is None else 1):
        rotation = fitted(lengths_m / (1 + squared(ours - theirs @ rotation.T) / 0.5**2))
    return rotation


def _in_one_view(teacher: Body, student: Body, rotation: FloatArray) -> tuple[Body, Body]:
    """One camera guesses depth, so both are turned to where the cameras saw most, and depth is played down."""
    if not (teacher.single_view or student.single_view):
        return teacher, student.turned(rotation, 1.0)
    if teacher.single_view and student.single_view:
        # The nearest rotation to the mean of two is the one half-way between them.
        student_turn = nearest_rotation(np.eye(3) + rotation)
    else:
        student_turn = rotation if teacher.single_view else np.eye(3)
    weight = SINGLE_VIEW_DEPTH_WEIGHT
    return teacher.turned(student_turn @ rotation.T, weight), student.turned(student_turn, weight)
