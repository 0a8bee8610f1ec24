"""What one camera saw badly is warned of, and is not held against the dancer."""

import json
from dataclasses import replace

import numpy as np
import pytest

from benchmarks import degraded
from benchmarks.fairness import turning_away
from benchmarks.unfamiliar import swing, tipped
from eightcount.capture.from_behind import flips, without_doubtful_turns
from eightcount.capture.single_view import motion_from_view
from eightcount.capture.video import track_dancer
from eightcount.coaching.coach import review_played
from eightcount.coaching.viewpoint import facing_like, facing_the_audience
from eightcount.demo import faults
from eightcount.demo.figure import LOOKS
from eightcount.demo.render import camera_facing_dancer, render
from eightcount.film import write_film
from eightcount.lessons.checks import _about_the_whole
from eightcount.motion.files import write_npz
from eightcount.motion.files.npz import motion_from_npz_bytes, npz_bytes
from eightcount.motion.filming import Filming
from eightcount.scoring.review import Criterion, Fault
from eightcount.scoring.take import Reference, score_take
from eightcount.timing.timeline import Mark, Timeline
from eightcount_cli.main import main
from tests.scoring.takes import GRID, TEACHER, from_one_camera, hidden, review_of, span_s, spliced

NEAR = replace(from_one_camera(TEACHER), filming=Filming(400))
BEHIND = faults.placed(NEAR, turn_deg=180)


def scored(review):
    return {criterion for criterion, score in review.scores.items() if score is not None}


@pytest.mark.parametrize(("distance_m", "light", "far", "dark"), [(3.6, 0.3, 0, 0), (8, 1, 1, 0), (3.6, 0.01, 0, 1)])
def test_a_video_tells_how_far_and_how_dark_it_was(tmp_path, distance_m, light, far, dark):
    camera = camera_facing_dancer(distance_m=distance_m, width_px=320, height_px=320)
    joints_m, dim = TEACHER.between(3, 3.4).joints_m, degraded.dimmed(light, noise_levels=1)
    write_film(tmp_path / "take.mp4", (dim(each, None) for each in render(camera, [(joints_m, LOOKS[0])])), 30)
    filming = motion_from_npz_bytes(npz_bytes(motion_from_view(track_dancer(tmp_path / "take.mp4")))).filming
    assert (filming.is_far, filming.is_dark) == (far, dark)
    assert filming.height_px == pytest.approx(camera.lens.focal_px * 1.7 / distance_m, rel=0.2)


@pytest.mark.parametrize(("filming", "remedy"), [(Filming(70), "from nearer"), (Filming(400, 0.1), "more light")])
def test_a_far_or_dark_dancer_is_warned_and_not_scored_down_for_the_tracking(filming, remedy):
    blurred = faults.wrong_arm(faults.wobbly(faults.softened(NEAR), 6), faults.LEFT_ARM, *span_s(1, 32), degrees=25)
    assert review_of(blurred, NEAR).overall < 9
    poor = replace(blurred, filming=filming)
    paused = Timeline([Mark(0, 0, 1), Mark(8, 8, 0), Mark(9, 9, 1)], 30)
    for review in (review_of(poor, NEAR), review_of(NEAR, poor), review_played(Reference.of(NEAR, GRID), poor, paused)):
        assert scored(review) == {Criterion.TIMING, Criterion.ACCURACY}
        assert review.overall > 9.8
        assert any(remedy in note for note in review.notes)
    assert any(remedy in concern for concern in _about_the_whole(Reference.of(poor, GRID)))
    assert review_of(replace(faults.late(NEAR, 0.2), filming=filming), NEAR).findings[0].fault is Fault.LATE


def test_legs_that_the_lesson_needs_get_a_framing_hint():
    legless = hidden(NEAR, faults.LEFT_LEG[1:] + faults.RIGHT_LEG[1:])
    assert "Move the camera back" in " ".join(review_of(legless, NEAR).notes)
    assert "Move the camera back" not in " ".join(review_of(legless, legless).notes)


@pytest.mark.parametrize("teacher", [NEAR, BEHIND, TEACHER], ids=["front", "behind", "3D"])
def test_a_dancer_filmed_from_behind_gets_all_six_scores_and_their_own_left_and_right(tmp_path, capsys, teacher):
    student = faults.wrong_arm(BEHIND, faults.LEFT_ARM, *span_s(9, 12))
    for name, motion in (("teacher", teacher), ("student", student)):
        write_npz(tmp_path / f"{name}.npz", motion)
    main(["score", str(tmp_path / "teacher.npz"), str(tmp_path / "student.npz"), "--offset", "0", "--json", "-"])
    review = json.loads(capsys.readouterr().out)
    assert None not in review["scores"].values()
    assert [finding["body_part"] for finding in review["findings"]] == ["left_arm"]


def test_a_back_that_is_often_taken_for_a_front_is_mended_and_warned_of():
    seen = BEHIND
    for start_s in range(1, 17, 4):
        seen = spliced(seen, NEAR.mirrored(), start_s, start_s + 2)
    assert review_of(seen, NEAR).scores[Criterion.ACCURACY] < 9
    review = review_of(facing_like(NEAR, seen), NEAR)
    assert (review.overall, review.findings) == (10, ())
    assert "filmed from behind" in review.notes[0]


def test_a_routine_that_faces_upstage_for_a_while_is_left_as_it_is():
    turning = tipped(NEAR, "y", np.interp(NEAR.times_s, [5, 5.5, 11, 11.5], [0, 180, 180, 360]))
    mirrored = turning.mirrored()
    assert facing_the_audience(turning, mirrored) == (turning, mirrored)


def misread(motion, *spans_s):
    """As the network gives a back that it takes for a front, or a front for a back."""
    for start_s, end_s in spans_s:
        motion = spliced(motion, faults.placed(motion.mirrored(), turn_deg=180), start_s, end_s)
    return motion


@pytest.mark.parametrize("who", [0, 1], ids=["teacher", "student"])
def test_a_back_that_is_taken_for_a_front_in_a_turn_is_not_scored(who):
    both = [turning_away(NEAR, 4, 9)] * 2
    both[who] = misread(both[who], (5, 6.5), (7, 8))
    assert review_of(both[1], both[0]).findings
    teacher, student = facing_the_audience(*both)
    review = review_of(student, teacher)
    assert (review.overall, review.findings) == (10, ())
    assert any("were not scored" in note for note in review.notes)
    assert (teacher, student)[who].seen.any(axis=1).mean() == pytest.approx(1 - 2.5 / NEAR.duration_s, abs=0.01)


def test_a_long_front_between_two_glimpses_of_a_back_is_kept():
    sideways = tipped(NEAR, "y", np.interp(NEAR.times_s, [2, 2.5, 3, 10, 10.5, 11], [0, 90, 0, 0, 90, 0]))
    for spans_s in ([(2.5, 2.9)], [(2.5, 2.9), (10.1, 10.5)]):
        seen = misread(sideways, *spans_s)
        assert flips(seen)
        assert without_doubtful_turns(seen).between(3, 10).seen.all()


def test_a_front_that_is_reached_through_profile_after_a_gap_is_kept():
    turning = tipped(NEAR, "y", np.interp(NEAR.times_s, [2, 3, 6, 7], [0, 180, 180, 0])).between(0, 8)
    seen = spliced(turning, hidden(turning, list(range(33))), 5, 6.5)
    assert flips(seen)
    assert without_doubtful_turns(seen).between(6.6, 8).seen.all()


def test_a_filmed_turn_away_is_no_fault(tmp_path):
    truth = turning_away(TEACHER.between(2, 10), 5, 7.4)
    write_film(tmp_path / "take.mp4", render(camera_facing_dancer(-10), [(truth.joints_m, LOOKS[1])]), round(truth.fps))
    seen = motion_from_view(track_dancer(tmp_path / "take.mp4"))
    assert len(flips(seen)) > 2
    assert score_take(*facing_the_audience(replace(truth, times_s=seen.times_s), seen), offset_s=0).findings == ()


def test_the_head_does_not_excuse_a_slow_lurch():
    styled = faults.wrong_arm(TEACHER, faults.LEFT_ARM, *span_s(1, 32), degrees=20)
    assert review_of(tipped(styled, "x", 20 * swing(styled, 0.5))).scores[Criterion.STABILITY] < 7.5


def test_clocks_that_are_years_apart_are_lined_up_by_motion():
    review = score_take(TEACHER, replace(TEACHER, times_s=TEACHER.times_s + 1.8e9), grid=GRID)
    assert (review.overall, review.offset_s) == (10, pytest.approx(1.8e9, abs=0.02))
