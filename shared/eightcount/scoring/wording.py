"""The words of a review."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from eightcount.scoring.attendance import State
from eightcount.scoring.review import BodyPart, Criterion, Fault


def percent(log_ratio: float) -> int:
    return round(100 * math.expm1(log_ratio))


def milliseconds(seconds: float) -> int:
    return round(1000 * seconds)


def centimetres(metres: float) -> int:
    return round(100 * metres)


@dataclass(frozen=True, slots=True)
class Phrase:
    criterion: Criterion
    unit: str
    shown: Callable[[float], int]  # from the measure to `unit`
    text: str


PHRASES = {
    Fault.WEAKER: Phrase(Criterion.DYNAMICS, "%", percent, "your biggest moves had {n}% less punch than the teacher's"),
    Fault.SOFTER: Phrase(
        Criterion.SHARPNESS, "%", percent, "your starts and stops were {n}% softer than the teacher's"
    ),
    Fault.SMALLER: Phrase(Criterion.SCALABILITY, "%", percent, "{who} moved {n}% less than {theirs}"),
    Fault.BIGGER: Phrase(Criterion.SCALABILITY, "%", percent, "{who} moved {n}% more than {theirs}"),
    Fault.LATE: Phrase(Criterion.TIMING, "ms", milliseconds, "you were {n} ms late"),
    Fault.EARLY: Phrase(Criterion.TIMING, "ms", milliseconds, "you were {n} ms early"),
    Fault.COUNTS_BEHIND: Phrase(Criterion.TIMING, "counts", round, "you were {n_counts} behind the teacher"),
    Fault.COUNTS_AHEAD: Phrase(Criterion.TIMING, "counts", round, "you were {n_counts} ahead of the teacher"),
    Fault.WRONG_SHAPE: Phrase(Criterion.ACCURACY, "°", round, "{who} was {n}° away from {theirs}{hint}"),
    Fault.FORGOT: Phrase(Criterion.ACCURACY, "counts", round, "{hint}"),
    Fault.OTHER_SIDE: Phrase(Criterion.ACCURACY, "counts", round, "you had the steps, but went to the other side"),
    Fault.STARTED_LATE: Phrase(Criterion.ACCURACY, "counts", round, "you had not started dancing yet"),
    Fault.STOPPED_EARLY: Phrase(
        Criterion.ACCURACY, "counts", round, "the teacher danced on, but your take stopped early"
    ),
    Fault.SWAY: Phrase(Criterion.STABILITY, "°", round, "your upper body wobbled {n}° more than the teacher's"),
    Fault.OFF_BALANCE: Phrase(
        Criterion.STABILITY, "cm", centimetres, "your weight was {n} cm further from your feet than the teacher's"
    ),
}
STOOD_STILL = "you stopped while the teacher danced on, as if you forgot the steps"
OTHER_STEPS = "your steps did not match the teacher's, so you may have forgotten them"

SEGMENT_NOT_SCORED = {
    State.DANCED: "Too few counts to score.",
    State.HELD: "Too few counts to score.",
    State.FREESTYLE: "These counts are freestyle.",
    State.NO_DANCE: "The teacher is not dancing here.",
    State.TEACHER_UNSEEN: "The teacher was out of view.",
    State.NOT_RECORDED: "Your recording does not cover these counts.",
    State.NOT_PLAYED: "The music was not played through these counts.",
    State.UNSEEN: "You were out of view.",
    State.STILL: "You were standing still.",
    State.OTHER_STEPS: "Your steps were not the teacher's.",
}


def counts_text(counts: tuple[int, int]) -> str:
    return f"count {counts[0]}" if counts[0] == counts[1] else f"counts {counts[0]} to {counts[1]}"


def part_text(part: BodyPart) -> str:
    return "upper body" if part is BodyPart.TORSO else part.replace("_", " ")


def finding_text(fault: Fault, part: BodyPart, counts: tuple[int, int], amount: int, hint: str) -> str:
    whole = part is BodyPart.WHOLE_BODY
    clause = PHRASES[fault].text.format(
        n=abs(amount),
        n_counts="a whole count" if abs(amount) == 1 else f"{abs(amount)} counts",
        who="you" if whole else f"your {part_text(part)}",
        theirs="the teacher" if whole else "the teacher's",
        hint=hint,
    )
    return f"On {counts_text(counts)}, {clause}."


def shape_hint(higher_m: float, straighter_deg: float) -> str:
    """Which way a limb was off, where that is clear."""
    ways = []
    if abs(higher_m) > 0.1:
        ways.append("too high" if higher_m > 0 else "too low")
    if abs(straighter_deg) > 25:
        ways.append("too straight" if straighter_deg > 0 else "too bent")
    return f": {' and '.join(ways)}" if ways else ""
