"""What music was playing when, as the screen that played it reports."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from eightcount.limits import MAX_DURATION_S
from eightcount.motion.motion import Motion
from eightcount.timing.passes import SLACK_S, Piece, Play, pieces_that_count

MAX_MARKS = 2000
MIN_SPEED, MAX_SPEED = 0.5, 1.5
# A mark this close to where the music already was only corrects the player's drift.
MAX_DRIFT_S = 0.05


@dataclass(frozen=True, slots=True)
class Mark:
    """From `clock_s` on the shared clock until the next mark, the music plays from `music_s`. Speed 0 is a pause."""

    clock_s: float
    music_s: float
    speed: float

    def __post_init__(self) -> None:
        if not all(map(math.isfinite, (self.clock_s, self.music_s, self.speed))):
            raise ValueError("a mark's times and speed must be finite")
        if self.speed and not MIN_SPEED <= self.speed <= MAX_SPEED:
            raise ValueError(f"a mark's speed must be 0, or from {MIN_SPEED} to {MAX_SPEED}, not {self.speed:g}")
        if abs(self.music_s) > MAX_DURATION_S + 1:
            raise ValueError(f"a mark's music time is beyond the limit of {MAX_DURATION_S // 60} minutes")

    def music_at(self, clock_s: float) -> float:
        return self.music_s + self.speed * (clock_s - self.clock_s)


@dataclass(frozen=True)
class Timeline:
    marks: Sequence[Mark]  # in order; of two at one time, the second holds
    end_s: float | None = None  # on the shared clock; None while the take runs

    def __post_init__(self) -> None:
        object.__setattr__(self, "marks", tuple(self.marks))
        if len(self.marks) > MAX_MARKS:
            raise ValueError(f"a timeline holds at most {MAX_MARKS:,} marks, not {len(self.marks):,}")
        if any(later.clock_s < earlier.clock_s for earlier, later in pairwise(self.marks)):
            raise ValueError("a timeline's marks must be in order of time")
        if self.end_s is not None and not math.isfinite(self.end_s):
            raise ValueError("a timeline's end must be finite")
        if self.end_s is not None and self.marks and self.end_s < self.marks[-1].clock_s:
            raise ValueError("a timeline cannot end before its last mark")

    @cached_property
    def plays(self) -> tuple[Play, ...]:
        """Each stretch of music without a pause or a jump, in order. A running one lasts as long as music can."""
        plays: list[list[tuple[float, float, float]]] = []
        ends_s = [*(mark.clock_s for mark in self.marks[1:]), math.inf if self.end_s is None else self.end_s]
        for mark, end_s in zip(self.marks, ends_s, strict=False):
            if not mark.speed:
                continue
            end_s = min(end_s, mark.clock_s + (MAX_DURATION_S + 1 - mark.music_s) / mark.speed)
            if end_s <= mark.clock_s:
                continue
            if plays and _carries_on(mark, *plays[-1][-1][:2]):
                plays[-1].pop()
            else:
                plays.append([])
            plays[-1] += [(mark.clock_s, mark.music_s, mark.speed), (end_s, mark.music_at(end_s), mark.speed)]
        return tuple(Play(*np.array(knots).T) for knots in plays)

    @cached_property
    def pieces(self) -> tuple[Piece, ...]:
        """Which play counts for each stretch of the music, in the music's order."""
        return pieces_that_count(self.plays)

    @property
    def played_s(self) -> tuple[float, float]:
        """The earliest and the latest music time played. (0, 0) if nothing was."""
        starts_s, ends_s = [play.start_s for play in self.plays], [play.end_s for play in self.plays]
        return min(starts_s, default=0.0), max(ends_s, default=0.0)

    @property
    def speed(self) -> float:
        """The speed of most of the music that counts. 1 if nothing was played."""
        music_s: dict[float, float] = defaultdict(float)
        for piece in self.pieces:
            for speed, length_s in piece.play.music_by_speed_s(piece.start_s, piece.end_s).items():
                music_s[speed] += length_s
        return max(music_s, key=music_s.__getitem__, default=1.0)

    def is_whole_at_full_speed(self, start_s: float, end_s: float) -> bool:
        """Whether this stretch of music was played once through at 1x, with no pause or jump."""
        inner_s = start_s + SLACK_S, end_s - SLACK_S
        plays = [play for play in self.plays if play.end_s > inner_s[0] and play.start_s < inner_s[1]]
        if len(plays) != 1 or plays[0].start_s > inner_s[0] or plays[0].end_s < inner_s[1]:
            return False
        # Many small corrections in one direction would add up to another speed.
        lasted_s = plays[0].clock_at(inner_s[1]) - plays[0].clock_at(inner_s[0])
        steady = math.isclose(lasted_s, inner_s[1] - inner_s[0], rel_tol=0.005, abs_tol=2 * MAX_DRIFT_S)
        return steady and set(plays[0].music_by_speed_s(*inner_s)) == {1}

    def in_music_time(self, motion: Motion) -> Motion:
        """From the shared clock. Music that was skipped is unseen, and so is a moment at each seam."""
        parts = [piece.of(motion) for piece in self.ended_with(motion).pieces]
        return _joined([part for part in parts if len(part.times_s)], motion)

    def ended_with(self, motion: Motion) -> "Timeline":
        """A take that was never stopped ends with its last pose."""
        if self.end_s is not None or not self.marks:
            return self
        return replace(self, end_s=float(motion.times_s.max(initial=self.marks[-1].clock_s)))


def _carries_on(mark: Mark, clock_s: float, music_s: float) -> bool:
    return mark.clock_s - clock_s <= MAX_DRIFT_S and abs(mark.music_s - music_s) <= MAX_DRIFT_S


def _joined(parts: list[Motion], source: Motion) -> Motion:
    """Empty frames fill the gaps, so that the whole has the frame rate of its parts."""
    if not parts:
        return source.between(math.inf, math.inf)
    frames = sum(len(part.times_s) - 1 for part in parts)
    step_s = max(sum(part.duration_s for part in parts) / max(frames, 1), 1 / 240)
    filled = parts[:1]
    for before, after in pairwise(parts):
        start_s, end_s = before.times_s[-1], after.times_s[0]
        times_s = np.linspace(start_s, end_s, round((end_s - start_s) / step_s) + 1)[1:-1]
        unseen_m = np.full((len(times_s), *source.joints_m.shape[1:]), np.nan, source.joints_m.dtype)
        filled += [Motion.from_joints(times_s, unseen_m), after]
    return Motion(
        np.concatenate([part.times_s for part in filled]),
        np.concatenate([part.joints_m for part in filled]),
        np.concatenate([part.confidence for part in filled]),
        source.single_view,
        source.filming,
    )
