"""Made-up reviews of the synthetic routine, so that the page is tested apart from the scorer."""

from dataclasses import replace

import numpy as np

from eightcount.coaching.tips import advise
from eightcount.demo.routine import COUNTS, count_grid
from eightcount.motion.motion import Motion
from eightcount.scoring.review import (
    BodyPart,
    Criterion,
    Fault,
    Finding,
    NotScored,
    Outcome,
    Review,
    Segment,
    Strength,
)

SCORES = dict(zip(Criterion, (7.1, 6.4, 5.9, 9.2, 7.7, None), strict=True))


def span_s(first, last):
    return count_grid().time_s(first), count_grid().time_s(last + 1)


def finding(criterion, fault, part, counts, text):
    return Finding(criterion, fault, part, counts, *span_s(*counts), 30, "%", text)


FINDINGS = (
    finding(Criterion.SCALABILITY, Fault.SMALLER, BodyPart.LEFT_ARM, (13, 16), "Your left arm moved 30% less."),
    finding(Criterion.ACCURACY, Fault.WRONG_SHAPE, BodyPart.RIGHT_LEG, (21, 24), "Your right leg was 30° off."),
    finding(Criterion.SHARPNESS, Fault.SOFTER, BodyPart.WHOLE_BODY, (9, 20), "Your stops were 30% softer."),
)


def scored_review(**changes):
    segments = tuple(
        Segment((first, first + 3), *span_s(first, first + 3), SCORES | {Criterion.DYNAMICS: 4 + first / 5}, 3 * first)
        for first in range(1, COUNTS, 4)
    )
    review = Review(
        Outcome.SCORED,
        SCORES,
        7.3,
        offset_s=0.0,
        aligned_by="music",
        lateness_ms=45,
        strength=Strength(Criterion.TIMING, "You stayed within 50 ms of the teacher."),
        findings=FINDINGS,
        not_scored=(NotScored(Criterion.STABILITY, "Your feet were out of view."),),
        notes=("The cameras were far apart.",),
        segments=segments,
        measures={"area_score": 81.4, "angle_score": 66.6},
    )
    review = replace(review, **changes)
    return replace(review, advice=advise(review))


def unscored_review(outcome, reason):
    not_scored = tuple(NotScored(criterion, reason) for criterion in Criterion)
    return Review(outcome, dict.fromkeys(Criterion), None, not_scored=not_scored)


def without(motion, joints):
    joints_m = motion.joints_m.copy()
    joints_m[:, joints] = np.nan
    return Motion.from_joints(motion.times_s, joints_m, single_view=motion.single_view)
