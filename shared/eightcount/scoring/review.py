"""What scoring says about a take. Times are on the teacher's clock, and body parts are the student's own."""

from dataclasses import asdict, dataclass, field
from enum import StrEnum
from typing import Any, Literal

from eightcount.scoring.levels import Level

MEASURES_VERSION = "measures-2"
REVIEW_FORMAT = 1


class Criterion(StrEnum):
    DYNAMICS = "dynamics"
    SHARPNESS = "sharpness"
    SCALABILITY = "scalability"
    TIMING = "timing"
    ACCURACY = "accuracy"
    STABILITY = "stability"


class BodyPart(StrEnum):
    LEFT_ARM = "left_arm"
    RIGHT_ARM = "right_arm"
    LEFT_LEG = "left_leg"
    RIGHT_LEG = "right_leg"
    TORSO = "torso"
    HEAD = "head"
    WHOLE_BODY = "whole_body"


class Fault(StrEnum):
    WEAKER = "weaker"
    SOFTER = "softer"
    SMALLER = "smaller"
    BIGGER = "bigger"
    LATE = "late"
    EARLY = "early"
    COUNTS_BEHIND = "counts_behind"
    COUNTS_AHEAD = "counts_ahead"
    WRONG_SHAPE = "wrong_shape"
    FORGOT = "forgot"
    OTHER_SIDE = "other_side"
    STARTED_LATE = "started_late"
    STOPPED_EARLY = "stopped_early"
    SWAY = "sway"
    OFF_BALANCE = "off_balance"


class Outcome(StrEnum):
    SCORED = "scored"
    NO_TEACHER = "no_teacher"
    NO_DANCER = "no_dancer"
    STANDING_STILL = "standing_still"
    DIFFERENT_DANCE = "different_dance"
    TOO_SHORT = "too_short"


AlignedBy = Literal["given", "music", "motion"]
# 1 to 10, or None where not scored. All six criteria are always present.
Scores = dict[Criterion, float | None]


@dataclass(frozen=True, slots=True)
class Finding:
    criterion: Criterion
    fault: Fault
    body_part: BodyPart
    counts: tuple[int, int]  # first and last
    start_s: float
    end_s: float
    amount: float
    unit: str
    text: str


@dataclass(frozen=True, slots=True)
class Segment:
    counts: tuple[int, int]
    start_s: float
    end_s: float
    scores: Scores
    lateness_ms: int | None
    not_scored: str | None = None  # why, when every score is None


@dataclass(frozen=True, slots=True)
class NotScored:
    criterion: Criterion
    reason: str


@dataclass(frozen=True, slots=True)
class Strength:
    criterion: Criterion
    text: str


@dataclass(frozen=True, slots=True)
class Advice:
    criterion: Criterion
    text: str
    tip_id: str


@dataclass(frozen=True, slots=True)
class Review:
    outcome: Outcome
    scores: Scores
    overall: float | None
    speed: float = 1.0  # the share of the teacher's tempo at which the student practised
    offset_s: float | None = None  # the student's clock, times `speed`, minus the teacher's
    aligned_by: AlignedBy | None = None
    mirrored: bool = False
    turn_deg: float = 0.0  # turning the student (unmirrored first) this far about +y faces them like the teacher
    lateness_ms: int | None = None
    bpm: float | None = None
    strength: Strength | None = None
    findings: tuple[Finding, ...] = ()  # worst first
    advice: Advice | None = None
    not_scored: tuple[NotScored, ...] = ()
    notes: tuple[str, ...] = ()  # what was left out, and whatever else limits what the scores mean
    segments: tuple[Segment, ...] = ()
    measures: dict[str, float | None] = field(default_factory=dict)
    scorer_version: str = MEASURES_VERSION
    level: Level = Level.ADVANCED
    format: int = REVIEW_FORMAT

    def to_json(self) -> dict[str, Any]:
        return asdict(self)
