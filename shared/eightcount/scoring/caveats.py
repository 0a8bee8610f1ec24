"""What a review left out and why, and what else limits the meaning of its scores."""

from collections.abc import Iterator

import numpy as np

from eightcount.scoring.alignment import Alignment
from eightcount.scoring.attendance import State
from eightcount.scoring.body import PARTS, Body
from eightcount.scoring.comparison import Comparison
from eightcount.scoring.counts import COUNTS_PER_SEGMENT
from eightcount.scoring.findings import own_side
from eightcount.scoring.review import BodyPart, Criterion, NotScored, Scores
from eightcount.scoring.stretches import stretches
from eightcount.scoring.tolerances import Tolerances
from eightcount.scoring.wording import counts_text, part_text

MOST_OF_THE_ROUTINE = 0.8
ALIGNED_BY_MOTION = (
    "With no music in common, the recordings were lined up by their movement. "
    "Timing shows only how you drifted around your own average."
)
POOR_VIEW = "Only timing and large differences in shape were judged."
WHOLE_BODY = "Move the camera back until it sees all of you."
MIRRORED = "You danced as the teacher's mirror image, which costs nothing. Left and right here are your own."
AT_LEVEL = "The scores are for the {} level. The amounts are as measured."
NO_BEAT = "No beat was found or given, so each count is half a second."
GAPS = {
    State.NOT_RECORDED: "your recording does not cover them",
    State.NOT_PLAYED: "the music was not played through them",
    State.UNSEEN: "you were out of view",
    State.TEACHER_UNSEEN: "the teacher was out of view",
    State.FREESTYLE: "they are freestyle",
}


def criteria_not_scored(scores: Scores, alignment: Alignment, tolerances: Tolerances) -> Iterator[NotScored]:
    for criterion in Criterion:
        if scores[criterion] is not None:
            continue
        if criterion in tolerances.withheld:
            reason = tolerances.withheld[criterion]
        elif criterion is Criterion.STABILITY:
            teacher_shows = all(_shows(alignment.teacher, leg) for leg in (BodyPart.LEFT_LEG, BodyPart.RIGHT_LEG))
            reason = ("Your" if teacher_shows else "The teacher's") + " legs and feet were out of view."
        else:
            reason = "Too little of the movement could be compared with the teacher's."
        yield NotScored(criterion, reason)


def notes_on(comparison: Comparison) -> Iterator[str]:
    alignment, attendance, counts = comparison.alignment, comparison.attendance, comparison.pair.counts
    if attendance.danced_share < MOST_OF_THE_ROUTINE:
        yield f"The scores cover the {attendance.danced_share:.0%} of the routine that you were seen dancing."
    if comparison.speed != 1:
        yield f"You practised at {comparison.speed:g} times the teacher's speed, and were compared at that speed."
    if reason := comparison.tolerances.poor_view:
        yield f"{POOR_VIEW} {reason}"
    if alignment.mirrored:
        yield MIRRORED
    unseen = [part for part in PARTS if not _shows(alignment.student, part)]
    if unseen:
        own = _parts([own_side(part, alignment.mirrored) for part in unseen])
        missed = any(_shows(alignment.teacher, part) for part in unseen)
        yield f"Your {own} out of view, and not scored." + missed * f" {WHOLE_BODY}"
    if unseen := [part for part in PARTS if part not in unseen and not _shows(alignment.teacher, part)]:
        yield f"The teacher's {_parts(unseen)} out of view, and not scored."
    for state, reason in GAPS.items():
        long = [rows for rows in stretches(attendance.where(state)) if len(rows) >= COUNTS_PER_SEGMENT // 2]
        if long:
            spans = _listed([counts_text(counts.numbers(rows)) for rows in long])
            yield f"{spans.capitalize()} were not scored: {reason}."


def _shows(body: Body, part: BodyPart) -> bool:
    return bool(np.isfinite(body.bones_m[:, PARTS[part]]).any())


def _parts(parts: list[BodyPart]) -> str:
    return f"{_listed([part_text(part) for part in parts])} {'was' if len(parts) == 1 else 'were'}"


def _listed(items: list[str]) -> str:
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last
