import json
from dataclasses import replace

import numpy as np
import pytest

from eightcount.capture.sources import Recording
from eightcount.coaching.coach import counted_s, counts_of, music_offsets_s, review_played
from eightcount.demo import faults
from eightcount.motion.files import read_motion, write_npz
from eightcount.music.grid import CountGrid
from eightcount.music.labels import read_labels, write_labels
from eightcount.scoring.review import Criterion, Fault, Outcome
from eightcount.scoring.take import Reference
from eightcount.timing.clock import SharedClock, to_shared_times
from eightcount.timing.timeline import Timeline
from eightcount_cli.main import main
from tests.scoring.takes import GRID, TEACHER, span_s
from tests.timing.studio import DELAYS, START_S, danced, round_trips, timeline_of

REFERENCE = Reference.of(TEACHER, GRID)
END_S = TEACHER.duration_s
at = GRID.time_s
PRACTICES = {
    "part": [(*span_s(9, 16), 1)],
    "pause": [(0, at(6.5), 1), (at(6.5), 3, 0), (at(6.5), END_S, 1)],
    "loop": [(*span_s(5, 12), 1)] * 3 + [(*span_s(5, 6), 1)],
    "short loop": [(*span_s(5, 8), 0.75)] * 3,
    "rewind": [(0, END_S, 1), (*span_s(9, 16), 0.5)],
    "skip": [(0, at(9), 1), (at(21), END_S, 1)],
}


def review_of(spans, routine=TEACHER, *, late_s=0.0, noise_m=0.0):
    timeline = timeline_of(*spans)
    return review_played(REFERENCE, faults.noisy(danced(routine, timeline, late_s=late_s), noise_m), timeline)


@pytest.mark.parametrize("noise_m", [0, 0.01])
@pytest.mark.parametrize("speed", [0.5, 0.75])
def test_a_perfect_dancer_scores_the_same_slowed(speed, noise_m):
    slowed, usual = (review_of([(0, END_S, each)], noise_m=noise_m) for each in (speed, 1))
    assert (slowed.speed, slowed.findings) == (speed, ())
    assert slowed.scores == pytest.approx(usual.scores, abs=0.2)


@pytest.mark.parametrize("practice", PRACTICES)
def test_what_the_player_did_is_not_the_dancers_fault(practice):
    review = review_of(PRACTICES[practice], noise_m=0.005)
    assert review.findings == ()
    assert min(score for each in review.segments for score in each.scores.values() if score) > 9.5
    assert abs(review.lateness_ms) <= 5


def test_counts_that_were_not_played_say_so():
    review = review_of(PRACTICES["part"])
    assert [each.counts for each in review.segments if not each.not_scored] == [(9, 12), (13, 16)]
    assert {each.not_scored for each in review.segments[4:8]} == {"The music was not played through these counts."}
    assert review.notes == (
        "Counts 1 to 8 and counts 17 to 32 were not scored: the music was not played through them.",
    )


def test_a_dancer_who_stops_while_the_music_plays_is_still_told():
    review = review_of([(*span_s(5, 20), 1)], faults.forgetful(TEACHER, at(13), END_S))
    assert [(each.fault, each.counts) for each in review.findings] == [(Fault.STOPPED_EARLY, (13, 20))]


def test_a_late_dancer_is_only_late_to_the_end_of_a_loop():
    review = review_of(PRACTICES["loop"], late_s=0.2)
    assert [(each.fault, each.counts) for each in review.findings] == [(Fault.LATE, (5, 12))]
    assert review.lateness_ms == pytest.approx(200, abs=10)
    assert min(score for criterion, score in review.scores.items() if criterion is not Criterion.TIMING) > 9.5


def test_the_last_full_pass_is_the_one_reviewed():
    timeline = timeline_of(*PRACTICES["loop"])
    good, small = danced(TEACHER, timeline), danced(faults.smaller(TEACHER, 0.6), timeline)
    third = (good.times_s >= timeline.marks[2].clock_s) & (good.times_s < timeline.marks[3].clock_s)
    for last, others, sized in ((good, small, True), (small, good, False)):
        student = replace(good, joints_m=np.where(third[:, None, None], last.joints_m, others.joints_m))
        assert (review_played(REFERENCE, student, timeline).scores[Criterion.SCALABILITY] > 9) is sized


def test_a_take_with_too_little_music_says_so():
    student = danced(TEACHER, timeline_of((0, END_S, 1)))
    for span in ((0, 5, 0), (0, at(2), 1)):
        review = review_played(REFERENCE, student, timeline_of(span))
        assert review.outcome is Outcome.TOO_SHORT
        assert review.not_scored[0].reason.startswith("Too little of the music was played")


def test_a_last_count_that_the_music_cuts_short_leaves_a_take_whole():
    teacher = TEACHER.between(0, 8.6)
    reference = Reference.of(teacher, CountGrid.steady(60, 0, 9))
    assert timeline_of((0, teacher.duration_s, 1)).is_whole_at_full_speed(*counted_s(reference))


def test_a_whole_take_gets_the_command_lines_review(tmp_path):
    timeline = timeline_of((0, END_S, 1))
    student = faults.noisy(danced(faults.smaller(TEACHER).mirrored(), timeline, late_s=0.09), 0.01)
    teacher, take, counts, output = (tmp_path / name for name in ("a.npz", "b.npz", "counts.txt", "review.json"))
    write_npz(teacher, TEACHER)
    write_npz(take, timeline.in_music_time(student))
    write_labels(GRID, counts)
    main(["score", *map(str, (teacher, take, "--offset", 0, "--counts", counts, "--json", output))])
    review = review_played(Reference.of(read_motion(teacher), read_labels(counts)), student, timeline)
    assert review.findings
    assert json.loads(json.dumps(review.to_json())) == json.loads(output.read_text()) | {"advice": None}


@pytest.mark.parametrize("delay", DELAYS)
def test_an_on_time_dancer_measures_on_time_across_clocks_that_are_seconds_apart(delay):
    random = np.random.default_rng(0)
    loop = (*span_s(13, 24), 0.75)
    truth = timeline_of((0, at(7), 1), (at(7), 2.5, 0), (at(7), at(13), 1), loop, loop, (at(25), END_S, 0.75))
    pings_s = START_S + np.r_[np.arange(-6, 0, 0.2), np.arange(0, truth.end_s - START_S + 2, 2)]

    def screen_at(shared_s):
        return (shared_s - START_S) * (1 - 100e-6) + START_S + 3.7

    def rig_at(shared_s):
        return (shared_s - START_S) * (1 + 100e-6) + START_S - 8.2

    screen, trips = SharedClock(), round_trips(pings_s, screen_at, random, delay)

    def reported_s(shared_s):
        while trips and trips[0].received_s < screen_at(shared_s):
            screen.add(trips.pop(0))
        return screen.to_shared(screen_at(shared_s))

    timeline = Timeline(
        [replace(mark, clock_s=reported_s(mark.clock_s)) for mark in truth.marks], reported_s(truth.end_s)
    )
    student = faults.noisy(danced(TEACHER, truth), 0.01)
    times_s = to_shared_times(rig_at(student.times_s), round_trips(pings_s, rig_at, random, delay))
    review = review_played(REFERENCE, replace(student, times_s=times_s), timeline)
    assert review.findings == ()
    assert max(abs(each.lateness_ms) for each in (review, *review.segments[:8])) <= 20


def test_slow_real_dance_is_on_time_in_a_loop(data):
    teacher = read_motion(data / "motion" / "aistpp" / "gJS_sBM_cAll_d01_mJS3_ch05.npz")
    grid = CountGrid.steady(110, 0, teacher.duration_s)
    timeline = timeline_of(*[(grid.time_s(5), grid.time_s(13), 1)] * 2)
    review = review_played(Reference.of(teacher, grid), faults.noisy(danced(teacher, timeline), 0.01), timeline)
    assert abs(review.lateness_ms) <= 20
    assert review.findings == ()


def test_recordings_without_sound_have_only_the_counts_they_are_given():
    teacher = Recording(TEACHER, None)
    assert counts_of(teacher, None) is None
    assert counts_of(teacher, 100).time_s(3) == pytest.approx(1.2)
    assert music_offsets_s(teacher, teacher) == []
