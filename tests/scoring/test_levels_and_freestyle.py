from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from eightcount.demo import faults
from eightcount.scoring.learned.scorer import DEFAULT_SCORER
from eightcount.scoring.levels import Level
from eightcount.scoring.refusal import ALL_FREESTYLE
from eightcount.scoring.review import Fault
from eightcount.scoring.take import Reference, score_against
from tests.scoring.takes import GRID, TEACHER, span_s, spliced, unrelated
from tests.timing.studio import danced, live_jobs, timeline_of

STILL = replace(TEACHER, joints_m=np.broadcast_to(TEACHER.joints_m[0], TEACHER.joints_m.shape))


@given(st.floats(1, 10), st.floats(1, 10))
def test_a_lower_level_never_scores_less_and_keeps_the_order_of_any_two_scores(one, other):
    scores = np.array([1, min(one, other), max(one, other), 10, np.nan])
    beginner, intermediate, advanced = judged = np.array([level.judged(scores) for level in Level])
    assert np.isnan(judged[:, -1]).all()
    assert judged[:, [0, 3]] == pytest.approx(np.array([[1, 10]] * 3))
    assert (np.diff(judged[:, :-1]) > -1e-9).all()
    assert (np.diff([advanced, intermediate, beginner], axis=0)[:, :-1] > -1e-9).all()


def test_a_level_changes_the_scores_and_no_amount():
    reference, student = Reference.of(TEACHER, GRID), faults.late(faults.smaller(TEACHER), 0.12)
    beginner, intermediate, advanced = (
        score_against(reference, student, offset_s=0.0, scorer=replace(DEFAULT_SCORER, level=level)) for level in Level
    )
    assert beginner.scores["timing"] > intermediate.scores["timing"] > advanced.scores["timing"]
    assert advanced.findings
    assert (beginner.findings, beginner.measures) == (advanced.findings, advanced.measures)
    assert (beginner.level, beginner.scorer_version) == ("beginner", advanced.scorer_version)


@pytest.mark.parametrize("counts", [(9, 16), (1, 8), (25, 32), (11, 18)])
@pytest.mark.parametrize("own_steps", [unrelated(), STILL, TEACHER.mirrored()], ids=["other", "still", "mirrored"])
def test_nothing_danced_in_freestyle_counts_costs_anything(counts, own_steps):
    student = spliced(TEACHER, own_steps, *span_s(*counts))
    review = score_against(Reference.of(TEACHER, GRID, (counts,)), student, offset_s=0.0)
    assert review.findings == ()
    assert min(review.scores.values()) > 9.5
    assert review.measures["danced_share"] == 1
    inside = [each for each in review.segments if counts[0] <= each.counts[0] and each.counts[1] <= counts[1]]
    assert {each.not_scored for each in inside} == {"These counts are freestyle."}


def test_faults_outside_freestyle_are_still_found():
    student = spliced(faults.late(TEACHER, 0.15), unrelated(), *span_s(9, 16))
    review = score_against(Reference.of(TEACHER, GRID, ((9, 16),)), student, offset_s=0.0)
    assert {each.fault for each in review.findings} == {Fault.LATE}
    assert review.lateness_ms == pytest.approx(150, abs=20)


def test_a_lesson_that_is_all_freestyle_says_so():
    review = score_against(Reference.of(TEACHER, GRID, ((1, 4000),)), TEACHER, offset_s=0.0)
    assert review.overall is None
    assert {each.reason for each in review.not_scored} == {ALL_FREESTYLE}


def test_live_scores_leave_freestyle_out_too():
    timeline, student = timeline_of((0, GRID.time_s(33), 1)), spliced(TEACHER, unrelated(), *span_s(9, 16))
    jobs = live_jobs(Reference.of(TEACHER, GRID, ((9, 16),)), danced(student, timeline), timeline)
    segments = [job.run().segment for _, job in jobs]
    assert [each.not_scored for each in segments] == [None] * 2 + ["These counts are freestyle."] * 2 + [None] * 4
    assert min(each.scores["accuracy"] for each in segments if not each.not_scored) > 9
