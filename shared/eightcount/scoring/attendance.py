"""What the student was doing on each count: dancing the routine, standing, other steps, or out of view."""

from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np

from eightcount.arrays import BoolArray, FloatArray, IntArray
from eightcount.motion.motion import Motion
from eightcount.motion.unseen import or_zero
from eightcount.music.grid import CountGrid
from eightcount.scoring.body import FPS, MIN_DURATION_S, Body, Bone, body_of
from eightcount.scoring.counts import COUNTS_PER_SEGMENT, Counts, seen_mean
from eightcount.scoring.match import match_of, products
from eightcount.scoring.pair import Pair
from eightcount.scoring.stretches import persistent, stretches
from eightcount.scoring.tolerances import IN_3D, ONE_CAMERA, Tolerances
from eightcount.vectors import squared, unit

MIN_BONES = 3
# Shares of the teacher's usual speed, and of the teacher's speed on that count.
RESTING_SHARE = 0.2
STILL_SHARE = 0.3
MAX_STILL_SPEED = 0.15
MIN_STILL_COUNTS = 3
# Other steps match under this share of what the student's better counts do.
OTHER_STEPS_SHARE = 0.35
MIN_OTHER_STEPS_COUNTS = 4
MIN_EXCERPT_COUNTS = 3
EXCERPT_OTHER_SHARE = 0.25
OTHER_SIDE_SHARE = 0.6
# Unrelated dances match by up to CHANCE_MATCH + spread / √seconds. Picking out a stretch is luckier than taking the
# whole, and so is a free choice of offset, or having only arms to compare.
CHANCE_MATCH = 0.1
WHOLE_TAKE_SPREAD = 0.17
STRETCH_SPREAD = 0.75
FREE_OFFSET_LUCK = 0.87  # times the root of the log of the number of counts to choose from
MIN_STRETCH_S = 1.7


class State(IntEnum):
    DANCED = 0
    HELD = 1  # the teacher holds a pose, so only its shape is compared
    NO_DANCE = 2  # before the teacher starts, or after the end
    TEACHER_UNSEEN = 3
    NOT_RECORDED = 4
    UNSEEN = 5
    STILL = 6
    OTHER_STEPS = 7
    NOT_PLAYED = 8  # the music was skipped, paused or stopped
    FREESTYLE = 9  # the teacher has marked it as not scored


@dataclass(frozen=True, slots=True, eq=False)
class Attendance:
    states: IntArray  # (counts,)
    match: FloatArray  # (counts,), less what noise takes from it; NaN unless both dancers move
    same_dance: bool
    certainty: float  # the whole take's match, from 0 at chance to 1 where luck ends
    other_side: BoolArray  # (counts,) other steps that are the teacher's, with left and right exchanged
    dances_elsewhere: bool  # the student moves in a recording that could have been lined up in other ways

    def where(self, *states: State) -> BoolArray:
        return np.asarray((sum(1 << state for state in states) >> self.states) & 1 == 1)

    @property
    def joined(self) -> BoolArray:
        """The counts on which the student was seen taking part, with the right steps or not."""
        return self.where(State.DANCED, State.HELD, State.OTHER_STEPS)

    @property
    def due(self) -> BoolArray:
        """The counts on which there is something to dance."""
        return ~self.where(State.NO_DANCE, State.TEACHER_UNSEEN, State.NOT_PLAYED, State.FREESTYLE)

    @property
    def danced_share(self) -> float:
        return float(self.joined.sum() / self.due.sum())


@dataclass(frozen=True, slots=True, eq=False)
class Activity:
    """(counts,) each: whether the teacher is seen, is moving, and is between their first move and their last."""

    seen: BoolArray
    moving: BoolArray
    in_dance: BoolArray

    @classmethod
    def of(cls, teacher: Body, counts: Counts, tolerances: Tolerances) -> "Activity":
        energy = counts.count_means(squared(teacher.coarse.velocity)) - teacher.coarse.tip_noise_energy(1)
        seen = np.isfinite(energy).sum(axis=1) >= MIN_BONES
        speed = np.sqrt(np.maximum(or_zero(seen_mean(energy)), 0))
        usual_speed = np.percentile(speed[seen], 75) if seen.any() else 0
        moving = seen & (speed > max(tolerances.resting_speed, RESTING_SHARE * usual_speed))
        return cls(seen, moving, np.maximum.accumulate(moving) & np.maximum.accumulate(moving[::-1])[::-1])

    def during(self, rows: range) -> "Activity":
        return Activity(self.seen[rows], self.moving[rows], self.in_dance[rows])


def take_attendance(
    pair: Pair,
    tolerances: Tolerances,
    *,
    free_offset: bool,
    activity: Activity | None = None,
    usual_match: float | None = None,
) -> Attendance:
    """An excerpt is too short to show `activity` and `usual_match`, and is told those of its whole take."""
    counts = pair.counts
    teacher, student = pair.teacher.coarse, pair.student.coarse
    activity = activity or Activity.of(pair.teacher, counts, tolerances)
    moving = activity.moving

    ours, theirs = pair.both(lambda body: body.coarse.velocity)
    per_tip = counts.count_means(products(ours, theirs)).swapaxes(0, 1)
    seen = np.isfinite(per_tip[0]).sum(axis=1) >= MIN_BONES
    our_energy, their_energy, product = seen_mean(per_tip)
    our_noise, their_noise = (float(body.tip_noise_energy(1).mean()) for body in (teacher, student))
    our_energy = np.maximum(our_energy - our_noise, 1e-6)
    # Half as much again is taken off for the noise's own ups and downs.
    slow = their_energy - 1.5 * their_noise < np.minimum(STILL_SHARE**2 * our_energy, MAX_STILL_SPEED**2)
    quiet = slow & (product < 0.2 * our_energy)
    still = persistent(np.where(moving & seen, np.where(quiet, 1, -1), np.nan), MIN_STILL_COUNTS - 0.5)
    # Someone who has stopped is still stopped on the counts where the teacher happens to rest too.
    for rows in stretches(still | (seen & ~moving & (their_energy - 1.5 * their_noise < MAX_STILL_SPEED**2))):
        still[rows] = still[rows].any()

    best_match = our_energy / np.sqrt((our_energy + our_noise) * (our_energy + their_noise))
    match = np.where(moving & seen & ~still, _count_match(pair) / np.maximum(best_match, 0.4), np.nan)

    recorded = (pair.student_frames >= 0) & (pair.student_frames < len(student))
    rules = {
        State.FREESTYLE: counts.is_freestyle,
        State.TEACHER_UNSEEN: ~activity.seen,
        State.NO_DANCE: ~activity.in_dance,
        State.NOT_PLAYED: ~seen & (pair.played_share < 1),
        State.NOT_RECORDED: ~seen & (counts.count_means(recorded.astype(float)) < 0.9),
        State.UNSEEN: ~seen,
        State.STILL: still,
        State.OTHER_STEPS: (other_steps := _other_steps(match, usual_match)),
        State.HELD: ~moving,
    }
    states = np.select(list(rules.values()), list(rules), State.DANCED)
    compared = np.isfinite(match)
    bones_share = np.isfinite(per_tip[0][compared]).mean() if compared.any() else 1
    luck = tolerances.luck / bones_share**1.2
    if free_offset:
        luck *= FREE_OFFSET_LUCK * np.sqrt(np.log(max(16, max(len(teacher), len(student)) / FPS / counts.count_s)))
    dances_elsewhere = free_offset and _is_lively(student)
    certainty = float(np.nansum(match - CHANCE_MATCH) * np.sqrt(counts.count_s / max(compared.sum(), 1)))
    certainty /= luck * WHOLE_TAKE_SPREAD
    same_dance = certainty > 1 or _has_matching_stretch(match[compared], counts.count_s, luck)
    return Attendance(states, match, same_dance, certainty, _other_side(pair, other_steps, match), dances_elsewhere)


def from_first_danced_bar(grid: CountGrid, teacher: Motion) -> CountGrid:
    """Moves count 1 past the bars of an intro that the teacher waits through."""
    if teacher.duration_s < MIN_DURATION_S:
        return grid
    body = body_of(teacher)
    counts = Counts.over(body, grid)
    moving = Activity.of(body, counts, ONE_CAMERA if teacher.single_view else IN_3D).moving
    if not moving.any():
        return grid
    # Dancers wind up on the last count of the bar before.
    bars = (counts.first + int(moving.argmax())) // COUNTS_PER_SEGMENT
    return replace(grid, first_count=grid.first_count + bars * COUNTS_PER_SEGMENT)


def _is_lively(student: Body) -> bool:
    lively = seen_mean(squared(student.velocity) - student.tip_noise_energy(1)) > (2 * MAX_STILL_SPEED) ** 2
    return bool(lively.sum() > 2 * FPS)


def _count_match(pair: Pair) -> FloatArray:
    per_frame = or_zero(products(*pair.both(lambda body: body.movement))).sum(axis=-1, dtype=float)
    our_energy, their_energy, product = pair.counts.count_sums(per_frame).T
    return match_of(product, our_energy, their_energy)


def _other_steps(match: FloatArray, usual_match: float | None) -> BoolArray:
    if not np.isfinite(match).any():
        return np.zeros(len(match), bool)
    if usual_match is not None:
        # One segment is too short for a lapse to add up, so it is judged as a whole, and more warily.
        lapsed = np.isfinite(match).sum() >= MIN_EXCERPT_COUNTS and seen_mean(match) < EXCERPT_OTHER_SHARE * usual_match
        return np.full(len(match), lapsed)
    level = float(np.nanpercentile(match, 80))
    # A loose match throughout has its own lulls, which are no lapse.
    needed = MIN_OTHER_STEPS_COUNTS * OTHER_STEPS_SHARE * max(level, 0.75) * 0.75
    return persistent(OTHER_STEPS_SHARE * level - match, needed)


def _other_side(pair: Pair, other_steps: BoolArray, match: FloatArray) -> BoolArray:
    other_side = np.zeros_like(other_steps)
    if other_steps.any():
        across = unit(np.nansum(pair.teacher.bones_m[:, Bone.SHOULDERS], axis=0) * (1, 0, 1))
        # `mirrored` reflects x. This turn makes it a reflection between the teacher's left and right.
        turn = (np.eye(3) - 2 * np.outer(across, across)) * (-1, 1, 1)
        flipped = _count_match(replace(pair, student=pair.student.mirrored().turned(turn, pair.student.depth_weight)))
        for rows in stretches(other_steps):
            # Changing sides and back takes counts that match neither way.
            better_half = np.sort(flipped[rows])[len(rows) // 2 :]
            other_side[rows] = better_half.mean() > max(OTHER_SIDE_SHARE * np.nanmedian(match), 3 * CHANCE_MATCH)
    return other_side


def _has_matching_stretch(match: FloatArray, count_s: float, luck: float) -> bool:
    """Whether any stretch of the take matches better than one of an unrelated dance would."""
    totals = np.r_[0, np.cumsum(match)]
    for length in range(int(np.ceil(MIN_STRETCH_S / count_s)), len(match)):
        margin = max(STRETCH_SPREAD, 1.3 * luck * WHOLE_TAKE_SPREAD) * np.sqrt(
            max(1, np.log(len(match) / length) / 2) / (length * count_s)
        )
        if (totals[length:] - totals[:-length]).max() / length > CHANCE_MATCH + margin:
            return True
    return False
