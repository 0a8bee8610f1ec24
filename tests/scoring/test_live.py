import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from eightcount.coaching.coach import review_played
from eightcount.demo import faults
from eightcount.motion.filters import low_pass
from eightcount.motion.motion import Motion
from eightcount.scoring.live import LiveScorer
from eightcount.scoring.review import Criterion
from eightcount.scoring.smoothing import smooth
from eightcount.scoring.take import Reference
from eightcount.timing.timeline import Mark, Timeline
from tests.scoring.takes import COUNT_S, GRID, TEACHER, from_one_camera, hidden, span_s, spliced, unrelated
from tests.timing.studio import START_S, danced, live_jobs, timeline_of

REFERENCE = Reference.of(TEACHER, GRID)
WHOLE = timeline_of((0, GRID.time_s(33), 1))
STUDENTS = {
    "late": faults.late(TEACHER, 0.15),
    "early": faults.late(TEACHER, -0.15),
    "small": faults.smaller(TEACHER),
    "soft": faults.softened(TEACHER),
    "weak": faults.weaker(TEACHER, COUNT_S),
    "wrong arm": faults.wrong_arm(TEACHER, faults.LEFT_ARM, *span_s(9, 12)),
    "wobbly": faults.wobbly(TEACHER),
    "mirrored and turned": faults.placed(faults.smaller(TEACHER).mirrored(), turn_deg=70, body_scale=0.7),
    "one camera": from_one_camera(faults.smaller(TEACHER)),
    "no legs": hidden(TEACHER, range(25, 33)),
}


def live_segments(student, timeline=WHOLE):
    return [job.run().segment for _, job in live_jobs(REFERENCE, student, timeline)]


def table(segments):
    return np.array([list(each.scores.values()) for each in segments], float)


@pytest.mark.parametrize("name", STUDENTS)
def test_live_scores_agree_with_the_review(name):
    student = faults.noisy(danced(STUDENTS[name], WHOLE), 0.005)
    live, final = live_segments(student), review_played(REFERENCE, student, WHOLE).segments[:8]
    assert [(each.counts, each.start_s) for each in live] == [(each.counts, each.start_s) for each in final]
    assert table(live) == pytest.approx(table(final), abs=1, nan_ok=True)
    assert np.nanmean(np.abs(table(live) - table(final))) < 0.25


@pytest.mark.parametrize("speed", [0.5, 1, 1.5])
def test_a_segment_is_due_with_the_last_pose_it_needs(speed):
    timeline = timeline_of((0, GRID.time_s(13), speed))
    jobs = list(live_jobs(REFERENCE, danced(TEACHER, timeline), timeline))
    assert len(jobs) == 3
    for due_s, job in jobs:
        result = job.run()
        assert result.end_s - START_S == pytest.approx(result.segment.end_s / speed, abs=0.002)
        assert result.end_s < result.last_pose_s == due_s <= result.end_s + 0.4
        assert min(result.segment.scores.values()) > 9.5


def test_each_pass_of_a_loop_is_scored_and_a_stub_is_not():
    timeline = timeline_of((*span_s(5, 12), 0.5), (*span_s(5, 12), 1), (*span_s(5, 5), 1))
    segments = live_segments(danced(TEACHER, timeline, late_s=0.16), timeline)
    assert [each.counts for each in segments] == [(5, 8), (9, 12)] * 2
    assert [each.lateness_ms for each in segments] == pytest.approx([80, 80, 160, 160], abs=12)
    assert min(each.scores[Criterion.ACCURACY] for each in segments) > 9.5


def test_pauses_and_marks_sent_again_score_no_segment_twice():
    paused = timeline_of((0, GRID.time_s(6), 1), (GRID.time_s(6), 4, 0), (GRID.time_s(6), GRID.time_s(17), 1))
    resumed, drifts_s = paused.marks[-1], np.random.default_rng(0).normal(0, 0.005, 25)
    again = [Mark(resumed.clock_s + n / 5, resumed.music_s + n / 5 + drifts_s[n], 1) for n in range(1, 25)]
    segments = live_segments(danced(TEACHER, paused), replace(paused, marks=[*paused.marks, *again]))
    assert [each.counts[0] for each in segments] == [1, 5, 9, 13]
    assert table(segments).min() > 9


@pytest.mark.parametrize(
    ("routine", "reason"),
    [
        (hidden(TEACHER, range(33), *span_s(8, 17)), "You were out of view."),
        (faults.forgetful(TEACHER, *span_s(8, 17)), "You were standing still."),
    ],
)
def test_a_lapse_is_named_and_scoring_carries_on(routine, reason):
    assert [each.not_scored for each in live_segments(danced(routine, WHOLE))] == [None] * 2 + [reason] * 2 + [None] * 4


def test_other_steps_lose_accuracy_and_earn_nothing_else():
    segments = live_segments(danced(spliced(TEACHER, unrelated(), *span_s(9, 16)), WHOLE))
    for each in segments[2:4]:
        assert each.scores[Criterion.ACCURACY] < 3
        assert each.scores[Criterion.TIMING] is None
    assert table(segments[5:]).min() > 9.5


def test_a_dancer_may_change_sides_between_passes():
    timeline = timeline_of(*[(*span_s(1, 24), 1)] * 2)
    straight, mirrored = danced(TEACHER, timeline), danced(TEACHER.mirrored(), timeline)
    segments = live_segments(spliced(straight, mirrored, timeline.marks[1].clock_s, np.inf), timeline)
    assert table(segments[-3:]).min() > 9


SPANS = st.tuples(st.floats(-1, 22), st.floats(0.01, 5), st.sampled_from([0, 0.5, 1, 1.5]))


@pytest.mark.filterwarnings("error")
@settings(max_examples=40, deadline=None)
@given(st.lists(SPANS, min_size=1, max_size=4), st.sampled_from([2, 12, 30]), st.integers(0, 32), st.floats(0, 1))
def test_any_practice_through_any_dropouts_is_scored_or_says_why_not(spans, fps, joints, share):
    timeline = timeline_of(*((at, length + at * bool(speed), speed) for at, length, speed in spans))
    student = hidden(danced(TEACHER, timeline, fps=fps), range(joints, 33), START_S + 8 * share, START_S + 12 * share)
    results = [job.run() for _, job in live_jobs(REFERENCE, student, timeline)]
    assert (np.diff([each.end_s for each in results]) > 0).all()
    review = review_played(REFERENCE, student, timeline)
    assert review.overall or review.not_scored
    for segment in (*(each.segment for each in results), *review.segments):
        scores = [score for score in segment.scores.values() if score is not None]
        assert bool(scores) != bool(segment.not_scored)
        assert all(1 <= score <= 10 for score in scores)


def test_when_poses_stop_the_deadline_brings_the_segment():
    live = LiveScorer(REFERENCE)
    assert live.deadline_s == np.inf
    live.set_timeline(replace(WHOLE, end_s=None))
    deadline_s = live.deadline_s
    assert deadline_s - START_S == pytest.approx(GRID.time_s(5) + 0.4)
    assert live.due(deadline_s - 0.01) == []
    (job,) = live.due(deadline_s)
    assert job.run().segment.not_scored == "Your recording does not cover these counts."
    assert live.due(deadline_s) == []


def test_taking_over_in_mid_take_skips_what_is_long_past():
    live = LiveScorer(REFERENCE)
    live.set_timeline(WHOLE)
    assert [job.run().segment.counts[0] for job in live.due(START_S + GRID.time_s(30))] == [9, 13, 17, 21, 25]


def test_jobs_can_wait_and_run_on_other_threads_with_poses_repeated_and_out_of_order():
    student = faults.noisy(danced(STUDENTS["small"], WHOLE), 0.005)
    live, jobs = LiveScorer(REFERENCE), []
    live.set_timeline(WHOLE)
    for frame in range(1, len(student.times_s), 2):
        for each in (frame, frame - 1, frame):
            live.add(student.times_s[each], student.joints_m[each], student.confidence[each])
        jobs += live.due(student.times_s[frame])
    with ThreadPoolExecutor(1) as worker:
        segments = [result.segment for result in worker.map(lambda job: job.run(), jobs)]
    assert table(segments) == pytest.approx(table(live_segments(student)), abs=0.11)


def test_memory_does_not_grow_with_the_take():
    live, pass_s = LiveScorer(REFERENCE), 8 * COUNT_S
    live.set_timeline(Timeline([Mark(START_S + pass_s * n, GRID.time_s(1), 1) for n in range(100)], None))
    held = []
    tracemalloc.start()
    for times_s in START_S + np.arange(0, 240, 1 / 30).reshape(4, -1):
        for time_s in times_s:
            live.add(time_s, TEACHER.joints_m[0], TEACHER.confidence[0])
            live.due(time_s)
        held.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert held[-1] < 1.05 * held[0]


def test_a_lesson_without_a_teacher_has_no_segments():
    live = LiveScorer(Reference.of(Motion.from_joints(TEACHER.times_s, TEACHER.joints_m * np.nan), GRID))
    live.set_timeline(WHOLE)
    assert live.due(WHOLE.end_s) == []


def test_a_pose_of_the_wrong_shape_is_refused():
    with pytest.raises(ValueError, match="33 joints"):
        LiveScorer(REFERENCE).add(START_S, np.zeros((17, 3)), np.zeros(17))


def test_the_quick_filter_for_excerpts_is_the_usual_one():
    values = np.random.default_rng(0).normal(size=(192, 4, 3))
    values[40:70, 1] = values[:, 2] = np.nan
    assert smooth(values, 60, 2.75) == pytest.approx(low_pass(values, 60, 2.75), abs=1e-12, nan_ok=True)
