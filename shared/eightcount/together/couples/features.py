"""The 27 features of each eight counts, in the order of the paper's table 2."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from eightcount.arrays import BoolArray, FloatArray
from eightcount.music.grid import CountGrid
from eightcount.together.couples.partner import RATE_HZ, ROLES, SIDES, Partner
from eightcount.together.couples.steps import SEEN_COUNTS, STEP_COUNTS, correlation, lateness_s, peak_beats_s

# Change it whenever the same motion would get other features: trained levels then no longer apply.
FEATURES_VERSION = 1

_RHYTHM, _LEAD, _STYLE = "Rhythm", "Lead and follow", "Style"
# Each feature's name, with its kind and what a teacher would call it.
FEATURES = {
    **{
        f"{role}_rhythm_error_{count}_ms": (_RHYTHM, f"The {role}'s timing on {count}")
        for count in STEP_COUNTS
        for role in ROLES
    },
    "foot_correlation_1_3": (_LEAD, "How alike the feet move on 1 and 3"),
    "foot_correlation_5_7": (_LEAD, "How alike the feet move on 5 and 7"),
    **{f"time_difference_{count}_ms": (_LEAD, f"Time between the two on {count}") for count in STEP_COUNTS},
    **{
        f"{role}_{side}_foot_{measure}": (_STYLE, f"How {extent} the {role}'s {side} foot {verb}")
        for role in ROLES
        for measure, extent, verb in (("travel_m", "far", "travels"), ("speed_change_m_s", "much", "changes speed"))
        for side in SIDES
    },
    **{
        f"{role}_{side}_hand_to_hips_m": (_STYLE, f"How far the {role}'s {side} hand is from the hips")
        for role in ROLES
        for side in reversed(SIDES)
    },
    "bpm": (_RHYTHM, "The tempo"),
}

# How much of an eight must be seen. An area with a part missing would be too small, whereas a mean would not.
_FOR_AREA, _FOR_CORRELATION, _FOR_MEAN = 0.9, 0.75, 0.4
# The paper's two sliding windows: from 7 to 5 for the first foot, and from 3 to 1 for the other.
_CORRELATED = {"foot_correlation_1_3": (-1, 5), "foot_correlation_5_7": (3, 9)}


@dataclass(frozen=True, slots=True, eq=False)
class Window:
    first_count: int
    start_s: float
    end_s: float
    features: dict[str, float]  # NaN where not scored
    reasons: dict[str, str]  # for each of those
    lateness_s: FloatArray  # (leader and follower, the steps on 1, 3, 5 and 7), signed
    correlations: list[float]  # signed, for each foot
    missed: BoolArray  # as `lateness_s`: the foot was seen, and made no step

    @property
    def place(self) -> dict[str, Any]:
        counts = [self.first_count, self.first_count + 7]
        return {"counts": counts, "start_s": round(self.start_s, 3), "end_s": round(self.end_s, 3)}

    @property
    def tracking(self) -> float:
        known = [each for each in self.correlations if np.isfinite(each)]
        return float(np.mean(known)) if known else np.nan

    def to_json(self) -> dict[str, Any]:
        reasons = dict.fromkeys(self.reasons.values())
        return self.place | {
            "features": {name: or_none(self.features[name], 1 if name.endswith("_ms") else 3) for name in FEATURES},
            "not_scored": [
                {"features": [name for name in FEATURES if self.reasons.get(name) == reason], "reason": reason}
                for reason in reasons
            ],
            "lateness_ms": dict(zip(ROLES, map(in_ms, self.lateness_s), strict=True)),
            "follower_lag_ms": in_ms(self.lateness_s[1] - self.lateness_s[0]),
            "tracking": or_none(self.tracking, 3),
        }


def or_none(value: float, digits: int | None = None) -> float | None:
    return round(float(value), digits) if np.isfinite(value) else None


def in_ms(values_s: FloatArray) -> list[float | None]:
    return [or_none(1000 * value_s) for value_s in values_s]


def measure_windows(leader: Partner, follower: Partner, grid: CountGrid, lag_s: float) -> list[Window]:
    """One for each eight of the grid that is in the recording. `lag_s` is the follower's usual lag."""
    first, last = (grid.count_at(time_s) - 1 for time_s in leader.times_s[[0, -1]])
    eights = range(int(np.ceil((first - 0.5) / 8)), int((last + 0.5) // 8))
    led_s = lateness_s(leader, grid, eights)
    # The follower's step is the one that answers the leader's, even where both are far off the count.
    followed_s = lateness_s(follower, grid, eights, np.nan_to_num(led_s) + lag_s)
    return [
        _Eight((leader, follower), grid, eight).measure(np.array(late_s))
        for eight, *late_s in zip(eights, led_s, followed_s, strict=True)
    ]


class _Eight:
    def __init__(self, partners: tuple[Partner, Partner], grid: CountGrid, eight: int) -> None:
        self._partners = partners
        self._grid = grid
        self._eight = eight
        self._features: dict[str, float] = {}
        self._reasons: dict[str, str] = {}

    def measure(self, late_s: FloatArray) -> Window:
        missed = self._timing(late_s)
        correlations = [self._correlation(half, name) for half, name in enumerate(_CORRELATED)]
        for role, partner in zip(ROLES, self._partners, strict=True):
            self._style(role, partner)
        start_s, end_s = self._time_s(1), self._time_s(9)
        self._features["bpm"] = 8 * 60 / (end_s - start_s)
        first_count = 8 * self._eight + 1
        return Window(first_count, start_s, end_s, self._features, self._reasons, late_s, correlations, missed)

    def _time_s(self, count: float) -> float:
        return self._grid.time_s(8 * self._eight + count)

    def _put(self, name: str, value: float, otherwise: str) -> None:
        self._features[name] = value
        if np.isnan(value):
            self._reasons[name] = otherwise

    def _timing(self, late_s: FloatArray) -> BoolArray:
        beats_s = peak_beats_s(self._grid, range(self._eight, self._eight + 1))[0]
        around_s = (1 + SEEN_COUNTS) * 60 / self._grid.bpm
        missed = np.zeros(late_s.shape, bool)
        for step, (count, beat_s) in enumerate(zip(STEP_COUNTS, beats_s, strict=True)):
            reasons = []
            for role, partner, own_s in zip(ROLES, self._partners, late_s[:, step], strict=True):
                foot = partner.feet[step // 2]
                if not partner.times_s[0] + around_s <= beat_s <= partner.times_s[-1] - around_s:
                    reason = f"The step on {count} is not all in the recording."
                elif partner.saw(foot, beat_s - around_s, beat_s + around_s):
                    reason = f"The {role}'s {SIDES[foot]} foot made no step near {count}."
                    missed[ROLES.index(role), step] = np.isnan(own_s)
                else:
                    reason = _unseen(role, foot, "foot")
                self._put(f"{role}_rhythm_error_{count}_ms", 1000 * abs(own_s), reason)
                reasons.append(reason)
            apart_ms = 1000 * abs(late_s[1, step] - late_s[0, step])
            self._put(f"time_difference_{count}_ms", apart_ms, reasons[int(np.isfinite(late_s[0, step]))])
        return missed

    def _correlation(self, half: int, name: str) -> float:
        frames = self._partners[0].frames(*map(self._time_s, _CORRELATED[name]))
        speeds_m_s = [partner.speeds_m_s[frames, partner.feet[half]] for partner in self._partners]
        unseen = [
            _unseen(role, partner.feet[half], "foot")
            for role, partner, own_m_s in zip(ROLES, self._partners, speeds_m_s, strict=True)
            if np.isnan(_seen_mean(own_m_s, _FOR_CORRELATION))
        ]
        value = np.nan if unseen else correlation(*speeds_m_s)
        # Feet that move at opposite times are not tracking at all; their size would say the reverse.
        self._put(name, float(np.maximum(value, 0)), unseen[0] if unseen else "One of the two feet stood still.")
        return value

    def _style(self, role: str, partner: Partner) -> None:
        start_s, end_s = self._time_s(1), self._time_s(9)
        frames, duration_s = partner.frames(start_s, end_s), end_s - start_s
        for index, side in enumerate(SIDES):
            speed_m_s, foot = partner.speeds_m_s[frames, index], _unseen(role, index, "foot")
            changes_m_s2 = np.abs(np.diff(speed_m_s)) * RATE_HZ
            self._put(f"{role}_{side}_foot_travel_m", _seen_mean(speed_m_s, _FOR_AREA) * duration_s, foot)
            self._put(f"{role}_{side}_foot_speed_change_m_s", _seen_mean(changes_m_s2, _FOR_AREA) * duration_s, foot)
            reach_m = _seen_mean(partner.reaches_m[frames, index], _FOR_MEAN)
            self._put(f"{role}_{side}_hand_to_hips_m", reach_m, _unseen(role, index, "hand or a hip"))


def _unseen(role: str, side: int, part: str) -> str:
    return f"The {role}'s {SIDES[side]} {part} was not seen."


def _seen_mean(values: FloatArray, enough: float) -> float:
    seen = np.isfinite(values)
    return float(values[seen].mean()) if seen.any() and seen.mean() >= enough else np.nan
