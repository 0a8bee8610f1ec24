import re
from dataclasses import replace

import pytest

from eightcount.report.coaching import NO_HISTORY, History, PastTake, plain_finding, praise, weakest_counts
from eightcount.scoring.review import BodyPart, Criterion, Fault, Outcome
from eightcount.scoring.wording import PHRASES, finding_text
from tests.report.reviews import SCORES, finding, scored_review, unscored_review


def marked(*marks, **changes):
    segments = zip(scored_review().segments, marks, strict=False)
    return scored_review(
        segments=[replace(each, scores=dict.fromkeys(Criterion, mark)) for each, mark in segments], **changes
    )


@pytest.mark.parametrize(
    ("marks", "counts"),
    [((9, 9, 5, 9), (9, 12)), ((9, 5.5, 5, 5.8), (5, 12)), ((4, 4.5, 9), (1, 8)), ((9, None, 6), (9, 12))],
)
def test_the_weakest_counts_are_the_lowest_segment_and_a_neighbour_nearly_as_low(marks, counts):
    assert weakest_counts(marked(*marks)) == counts


def test_forgotten_steps_are_weakest_and_a_take_without_scores_has_none():
    forgot = finding(Criterion.ACCURACY, Fault.FORGOT, BodyPart.WHOLE_BODY, (5, 8), "")
    assert weakest_counts(marked(9, None, 6, findings=(forgot,))) == (5, 8)
    assert weakest_counts(unscored_review(Outcome.NO_DANCER, "Why.")) is None


def test_what_rose_most_is_praised_and_otherwise_the_strength():
    review = scored_review()
    rose = PastTake(6, SCORES | {Criterion.SHARPNESS: 5.0, Criterion.TIMING: 8.5, Criterion.STABILITY: 1.0})
    assert praise(review, History(rose, rose)).text == "Your stops were crisper than last time: up from 5.0 to 6.4."
    level = PastTake(7, SCORES | {Criterion.TIMING: 9.0})
    for history in (NO_HISTORY, History(level, level), History(rose, rose, now=rose)):
        assert (praise(review, history).text, praise(review, history).is_improvement) == (review.strength.text, False)
        assert not re.search(r"\d", praise(review, history).plain)


@pytest.mark.parametrize("fault", [fault for fault in Fault if PHRASES[fault].unit != "counts"])
def test_every_measured_finding_can_be_told_with_no_number_but_its_counts(fault):
    text = finding_text(fault, BodyPart.LEFT_ARM, (5, 8), 30, "")
    assert re.findall(r"\d+", plain_finding(finding(Criterion.ACCURACY, fault, BodyPart.LEFT_ARM, (5, 8), text))) == [
        "5",
        "8",
    ]
