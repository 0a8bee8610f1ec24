"""What a review left out and why, and what else limits the meaning of its scores."""

from collections.abc import Iterator

import numpy as np

from eightcount.scoring.alignment import Alignment
from eightcount.scoring.attendance import Attendance, State
from eightcount.scoring.body import PARTS, Body
from eightcount.scoring.counts import COUNTS_PER_SEGMENT, Counts
from eightcount.scoring.findings import own_side
from eightcount.scoring.review import BodyPart, Criterion, NotScored, Scores
from eightcount.scoring.stretches import stretches
from eightcount.scoring.tolerances import Tolerances
from eightcount.scoring.wording import counts_text, part_text

ALIGNED_BY_MOTION = (
    "With no music in common, the recordings were lined up by their movement. "
    "Timing shows only how you drifted around your own average."
)
MIRRORED = "You danced as the teacher's mirror image, which costs nothing. Left and right here are your own."
NO_BEAT = "No beat was found or given, so each count is half a second."
GAPS = {
    State.NOT_RECORDED: "your recording does not cover them",
    State.UNSEEN: "you were out of view",
    State.TEACHER_UNSEEN: "the teacher was out of view",
}


def criteria_not_scored(scores: Scores, alignment: Alignment, tolerances: Tolerances) -> Iterator[NotScored]:
    for criterion in Criterion:
        if scores[criterion] is not None:
            continue
        if criterion in tolerances.withheld:
            reason = _cameras_apart(alignment)
        elif criterion is Criterion.STABILITY:
            teacher_shows = all(_shows(alignment.teacher, leg) for leg in (BodyPart.LEFT_LEG, BodyPart.RIGHT_LEG))
            reason = ("Your" if teacher_shows else "The teacher's") + " legs and feet were out of view."
        else:
            reason = "Too little of the movement could be compared with the teacher's."
        yield NotScored(criterion, reason)


def notes_on(alignment: Alignment, tolerances: Tolerances, counts: Counts, attendance: Attendance) -> Iterator[str]:
    if tolerances.withheld:
        yield f"{_cameras_apart(alignment)} Film from the same side as the teacher did to get all six scores."
    if alignment.mirrored:
        yield MIRRORED
    unseen = [part for part in PARTS if not _shows(alignment.student, part)]
    if unseen:
        yield f"Not scored, as out of view: your {_listed([own_side(part, alignment.mirrored) for part in unseen])}."
    if unseen := [part for part in PARTS if part not in unseen and not _shows(alignment.teacher, part)]:
        yield f"Not scored, as out of view in the teacher's recording: the {_listed(unseen)}."
    for state, reason in GAPS.items():
        long = [rows for rows in stretches(attendance.where(state)) if len(rows) >= COUNTS_PER_SEGMENT // 2]
        if long:
            yield f"Not scored, as {reason}: {', '.join(counts_text(counts.numbers(rows)) for rows in long)}."


def _cameras_apart(alignment: Alignment) -> str:
    return f"The two cameras saw the dance from about {alignment.view_gap_deg:.0f}° apart, too far to compare fairly."


def _shows(body: Body, part: BodyPart) -> bool:
    return bool(np.isfinite(body.bones_m[:, PARTS[part]]).any())


def _listed(parts: list[BodyPart]) -> str:
    *others, last = (part_text(part) for part in parts)
    return f"{', '.join(others)} and {last}" if others else last
