"""Takes with nothing to score, each called what it is."""

import numpy as np

from eightcount.scoring.attendance import Attendance, State
from eightcount.scoring.counts import COUNTS_PER_SEGMENT, Counts
from eightcount.scoring.measures import MIN_COUNTS_PER_SEGMENT
from eightcount.scoring.review import Criterion, NotScored, Outcome, Review

MIN_DANCED_COUNTS = 3
REASONS = {
    Outcome.NO_TEACHER: "No dancer was seen in the teacher's recording. Check that it shows the teacher clearly.",
    Outcome.NO_DANCER: "No dancer was seen: nobody is in view. Stand where the camera can see you, and record again.",
    Outcome.STANDING_STILL: "You were standing still, or the picture was frozen. Dance along, and record again.",
    Outcome.DIFFERENT_DANCE: "This looks like a different dance from the teacher's. Check that it is the right lesson.",
    Outcome.TOO_SHORT: "Too little of the dance was seen to score it. Record four counts or more, upright and in view.",
}
TEACHER_STILL = "The teacher is standing still, or the picture is frozen, so there is no dance to compare with."
TOO_LITTLE_PLAYED = "Too little of the music was played to score it. Dance to eight counts or more."
ALL_FREESTYLE = "These counts are all freestyle, so there is nothing to score."
CHECK_OFFSET = "Check the offset too: it is the student's clock minus the teacher's."


def unscored(outcome: Outcome, reason: str | None = None) -> Review:
    not_scored = tuple(NotScored(criterion, reason or REASONS[outcome]) for criterion in Criterion)
    return Review(outcome, dict.fromkeys(Criterion), None, not_scored=not_scored)


def refusal(counts: Counts, attendance: Attendance, *, offset_given: bool) -> Review | None:
    """None if the take can be scored."""
    danced = counts.segment_sums(attendance.where(State.DANCED))
    if attendance.same_dance and danced.sum() >= MIN_DANCED_COUNTS and danced.max() >= MIN_COUNTS_PER_SEGMENT:
        return None
    if attendance.where(State.FREESTYLE).any() and not attendance.due.any():
        return unscored(Outcome.TOO_SHORT, ALL_FREESTYLE)
    if attendance.where(State.TEACHER_UNSEEN).all():
        return unscored(Outcome.NO_TEACHER)
    if attendance.where(State.TEACHER_UNSEEN, State.NO_DANCE).all():
        return unscored(Outcome.STANDING_STILL, TEACHER_STILL)

    moved = np.isfinite(attendance.match).sum()
    mostly_still = attendance.where(State.STILL).sum() > 2 * moved
    dances = attendance.dances_elsewhere or (moved >= COUNTS_PER_SEGMENT and not mostly_still)
    if dances and not attendance.same_dance:
        outcome = Outcome.DIFFERENT_DANCE
    elif mostly_still:
        return unscored(Outcome.STANDING_STILL)
    elif attendance.where(State.UNSEEN).any() and not moved:
        return unscored(Outcome.NO_DANCER)
    else:
        outcome = Outcome.TOO_SHORT
    return unscored(outcome, f"{REASONS[outcome]} {CHECK_OFFSET}" if offset_given else None)
