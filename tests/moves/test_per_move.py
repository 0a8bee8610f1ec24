from eightcount.moves.per_move import move_during, review_by_move
from eightcount.moves.spans import Span
from eightcount.scoring.review import BodyPart, Criterion, Fault, Finding, Outcome, Review, Segment

SPANS = [Span("kick", 0, 3), Span(None, 3, 5.9), Span("turn", 5.9, 8), Span("slide", 8, 10), Span("kick", 10, 12)]


def segment(start_s, timing):
    return Segment((1, 4), start_s, start_s + 2, dict.fromkeys(Criterion) | {Criterion.TIMING: timing}, None)


def finding(start_s, end_s):
    return Finding(Criterion.TIMING, Fault.LATE, BodyPart.WHOLE_BODY, (1, 4), start_s, end_s, 90, "ms", "Late.")


def test_a_move_is_scored_on_its_own_time_and_gets_the_findings_that_fall_in_it():
    segments = tuple(segment(2 * index, timing) for index, timing in enumerate((9, 4, 1, 7, None, 9)))
    everywhere, brushing = finding(0, 12), finding(4, 6)
    review = Review(Outcome.SCORED, {}, 6, segments=segments, findings=(everywhere, brushing))
    kick, turn, slide = review_by_move(review, SPANS)
    assert (kick.name, len(kick.spans), kick.scores[Criterion.TIMING]) == ("kick", 2, (2 * 9 + 4 + 2 * 9) / 5)
    assert (turn.overall, turn.scores[Criterion.ACCURACY], turn.findings) == (7, None, (everywhere,))
    assert slide.overall is None


def test_a_time_is_named_after_the_move_that_fills_half_of_it():
    assert [move_during(*times_s, SPANS) for times_s in ((1, 4), (2, 6), (0, 12), (1, 1))] == ["kick", None, None, None]
