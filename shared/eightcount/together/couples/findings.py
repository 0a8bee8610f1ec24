"""What a couple does eight after eight, and which of it is worth saying."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from eightcount.motion.unseen import seen_median
from eightcount.together.couples import wording
from eightcount.together.couples.counting import Counting
from eightcount.together.couples.features import Window, or_none
from eightcount.together.couples.partner import ROLES
from eightcount.together.couples.steps import STEP_COUNTS, Tracking

_ON_TIME_COUNTS = 0.2
_TOGETHER_S = 0.05
_MIN_STEPS = 3
_STRETCH = np.array([-1, 1, -1, 1])
_MOST_STRETCH_COUNTS = 0.25
_HABIT_SHARE = 0.75
_UNEVEN_COUNTS = 0.3
_LOST_TRACK, _FAR_BELOW_USUAL = 0.3, 0.3
_MOMENTS = 2


@dataclass(frozen=True, slots=True)
class Habit:
    """One dancer's step on one count, over the take."""

    role: str
    count: int
    verdict: str | None  # early, late, uneven, missed or on_time; None where it cannot be judged
    lateness_s: float  # the median, or NaN
    spread_s: float  # the median distance from that
    steps: int

    def to_json(self) -> dict[str, Any]:
        amounts = {"lateness_ms": or_none(1000 * self.lateness_s), "spread_ms": or_none(1000 * self.spread_s)}
        return {"count": self.count, "verdict": self.verdict, **amounts, "steps": self.steps}


@dataclass(frozen=True, slots=True)
class Finding:
    kind: str
    dancer: str  # a role, or "both"
    text: str
    example: Window

    def to_json(self) -> dict[str, Any]:
        return {"kind": self.kind, "dancer": self.dancer, "text": self.text} | self.example.place


def usual_tracking(windows: Sequence[Window]) -> float:
    known = [window.tracking for window in windows if np.isfinite(window.tracking)]
    return float(np.median(known)) if known else np.nan


def find_habits(windows: Sequence[Window], counting: Counting) -> list[Habit]:
    beat_s = 60 / counting.grid.bpm
    all_s = np.array([window.lateness_s for window in windows])
    usual_s = seen_median(all_s)
    spread_s = seen_median(np.abs(all_s - usual_s))
    steps = np.isfinite(all_s).sum(axis=0)
    missed = np.sum([window.missed for window in windows], axis=0)
    same_side = (all_s * usual_s > 0).sum(axis=0) >= _HABIT_SHARE * steps
    # Skilled dancers use the pause: the foot leaves early for 1 and 5, and late for 3 and 7.
    stretch_s = np.clip(np.nansum(usual_s * _STRETCH, axis=1, keepdims=True) / 4, 0, _MOST_STRETCH_COUNTS * beat_s)
    allowed_s = _ON_TIME_COUNTS * beat_s + stretch_s * (usual_s * _STRETCH > 0)
    is_off = np.abs(usual_s) > allowed_s

    habits = []
    for at in np.ndindex(usual_s.shape):
        if counting.can_judge_timing and missed[at] >= max(_MIN_STEPS, steps[at]):
            verdict = "missed"
        elif steps[at] < _MIN_STEPS or not counting.can_judge_timing:
            verdict = None
        elif is_off[at] and same_side[at]:
            verdict = "late" if usual_s[at] > 0 else "early"
        else:
            verdict = "uneven" if spread_s[at] > _UNEVEN_COUNTS * beat_s else "on_time"
        amounts = float(usual_s[at]), float(spread_s[at]), int(steps[at])
        habits.append(Habit(ROLES[at[0]], STEP_COUNTS[at[1]], verdict, *amounts))
    return habits


def find_faults(
    windows: Sequence[Window],
    habits: Sequence[Habit],
    counting: Counting,
    tracking: Tracking | None,
    *,
    same_foot: bool,
) -> list[Finding]:
    """Those that explain others come first: the counts, the feet, the lag. Then steps, worst first, and moments."""
    findings = []
    if counting.danced_bpm and counting.knows_the_beat:
        findings.append(Finding("tempo", "both", wording.off_tempo(counting), windows[0]))
    if counting.danced_one:
        findings.append(Finding("other_count", "both", wording.other_count(counting.danced_one), windows[0]))
    if same_foot:
        findings.append(Finding("same_foot", "follower", wording.SAME_FOOT, windows[0]))
    if tracking and abs(tracking.lag_s) > _TOGETHER_S:
        lags_s = [np.nansum(np.diff(window.lateness_s, axis=0)) * np.sign(tracking.lag_s) for window in windows]
        kind = "behind" if tracking.lag_s > 0 else "ahead"
        findings.append(Finding(kind, "follower", wording.lag(tracking.lag_s), windows[int(np.argmax(lags_s))]))
    findings += [finding for _, finding in sorted(_steps(windows, habits), key=lambda each: -each[0])]
    below = min(_LOST_TRACK, usual_tracking(windows) - _FAR_BELOW_USUAL)
    lost = sorted((window for window in windows if window.tracking < below), key=lambda window: window.tracking)
    return findings + [Finding("apart", "both", wording.apart(each.first_count), each) for each in lost[:_MOMENTS]]


def _steps(windows: Sequence[Window], habits: Sequence[Habit]) -> Iterator[tuple[float, Finding]]:
    """One finding for each dancer and verdict, with its size."""
    for dancer, role in enumerate(ROLES):
        if counts := [habit.count for habit in habits if habit.role == role and habit.verdict == "missed"]:
            most = max(windows, key=lambda window: window.missed[dancer].sum())
            yield np.inf, Finding("missed", role, wording.missed(role, counts), most)
        for verdict, sign in (("early", -1), ("late", 1), ("uneven", 0)):
            if own := [habit for habit in habits if habit.role == role and habit.verdict == verdict]:
                counts = [habit.count for habit in own]
                amounts_s = [abs(habit.lateness_s) if sign else habit.spread_s for habit in own]
                late_s = np.array([window.lateness_s[dancer, np.isin(STEP_COUNTS, counts)] for window in windows])
                worst = int(np.nansum(late_s * sign if sign else np.abs(late_s), axis=1).argmax())
                text = wording.steps(role, verdict, counts, float(np.mean(amounts_s)))
                yield sum(amounts_s), Finding(verdict, role, text, windows[worst])
