"""Two motions on one clock to their features and a review."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from eightcount.motion.motion import Motion
from eightcount.music.grid import CountGrid
from eightcount.together.couples import wording
from eightcount.together.couples.counting import Counting, Source, count_couple
from eightcount.together.couples.features import FEATURES_VERSION, Window, measure_windows, or_none
from eightcount.together.couples.findings import Finding, Habit, find_faults, find_habits, usual_tracking
from eightcount.together.couples.partner import RATE_HZ, ROLES, Partner
from eightcount.together.couples.steps import Tracking, follow

_SHORTEST_S = 1.5
_LEFT, _RIGHT = 0, 1
_MISSED_WHILE_STANDING = 4


@dataclass(frozen=True, slots=True)
class CoupleReview:
    not_scored: str | None = None
    counting: Counting | None = None
    tracking: Tracking | None = None
    windows: Sequence[Window] = ()
    habits: Sequence[Habit] = ()
    findings: Sequence[Finding] = ()
    notes: list[str] = field(default_factory=list)

    def to_json(self) -> dict[str, Any]:
        closeness = usual_tracking(self.windows)
        lag_ms = round(1000 * self.tracking.lag_s) if self.tracking else None
        return {
            "version": FEATURES_VERSION,
            "not_scored": self.not_scored,
            "summary": self.not_scored or wording.summary(closeness, lag_ms),
            "bpm": round(self.counting.grid.bpm, 2) if self.counting else None,
            "counts_from": self.counting.source.value if self.counting else None,
            "follower_lag_ms": lag_ms,
            "tracking": or_none(closeness, 3),
            "steps": {role: [habit.to_json() for habit in self.habits if habit.role == role] for role in ROLES},
            "findings": [finding.to_json() for finding in self.findings],
            "notes": self.notes,
            "windows": [window.to_json() for window in self.windows],
        }


def review_couple(
    leader: Motion,
    follower: Motion,
    *,
    grid: CountGrid | None = None,
    one_is_known: bool = True,
    bpm: float | None = None,
) -> CoupleReview:
    """The steps supply whatever is missing of the tempo, the beats and the 1. Poor data is `not_scored`."""
    if min(leader.duration_s, follower.duration_s) < _SHORTEST_S:
        return CoupleReview(wording.TOO_SHORT)
    start_s, end_s = max(leader.times_s[0], follower.times_s[0]), min(leader.times_s[-1], follower.times_s[-1])
    if end_s - start_s < _SHORTEST_S:
        return CoupleReview(wording.NOT_TOGETHER)
    times_s = np.arange(start_s, end_s, 1 / RATE_HZ)
    leading = Partner.of(leader, times_s, _LEFT)
    following, tracking = follow(leading, Partner.of(follower, times_s, _RIGHT))
    counting = count_couple(leading, following, grid, bpm, one_is_known=one_is_known)
    if counting is None:
        return CoupleReview(_without_feet(leading, following) or wording.NO_TEMPO)

    windows = _danced(measure_windows(leading, following, counting.grid, tracking.lag_s if tracking else 0))
    if not windows:
        return CoupleReview(wording.TOO_SHORT)
    if counting.source is not Source.GIVEN:
        counting = replace(counting, grid=counting.grid.counted_from(windows[0].start_s))
        windows = [replace(window, first_count=8 * eight + 1) for eight, window in enumerate(windows)]
    if not any(len(each.peaks_s(foot, 60 / counting.grid.bpm)) for each in (leading, following) for foot in each.feet):
        return CoupleReview(_without_feet(leading, following) or wording.NO_STEPS, counting, windows=windows)

    habits = find_habits(windows, counting)
    findings = find_faults(windows, habits, counting, tracking, same_foot=following.first_foot == _LEFT)
    notes = wording.counting_notes(counting)
    if counting.can_judge_timing and not any(habit.verdict for habit in habits):
        notes.append(wording.TOO_FEW_STEPS)
    if unseen := _without_feet(leading, following):
        notes.insert(0, unseen)
    if any(each.filming and (each.filming.is_far or each.filming.is_dark) for each in (leader, follower)):
        notes.append(wording.POOR_PICTURE)
    if leader.single_view or follower.single_view:
        notes.append(wording.ONE_CAMERA)
    return CoupleReview(None, counting, tracking, windows, habits, findings, notes)


def _danced(windows: list[Window]) -> list[Window]:
    """Without the eights in which the couple waits to start, or has finished."""
    danced = [at for at, window in enumerate(windows) if window.missed.sum() < _MISSED_WHILE_STANDING]
    return windows[danced[0] : danced[-1] + 1] if danced else windows


def _without_feet(*partners: Partner) -> str | None:
    roles = [role for role, each in zip(ROLES, partners, strict=True) if np.isfinite(each.speeds_m_s).mean() < 0.25]
    return wording.feet_unseen(roles) if roles else None
