import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from eightcount.demo.salsa import FIRST_COUNT_S, Style, salsa_couple
from eightcount.motion.files import read_motion
from eightcount.motion.motion import Motion
from eightcount.motion.skeleton import Joint
from eightcount.music.grid import CountGrid
from eightcount.together.couples.review import review_couple
from eightcount.together.couples.roles import choose_couple, guess_leader


def review(leader, follower, **counts):
    return json.loads(json.dumps(review_couple(leader, follower, **counts).to_json(), allow_nan=False))


def delayed(motion, by_s):
    return replace(motion, times_s=motion.times_s + by_s)


def texts(result):
    return [finding["text"] for finding in result["findings"]]


def differences_ms(result):
    return [each for window in result["windows"] for name, each in window["features"].items() if "difference" in name]


def test_a_couple_in_time_has_no_fault():
    leader, follower, grid = salsa_couple()
    result = review(leader, follower, grid=grid)
    assert result["summary"] == "The follower tracks the leader very closely, and they step at the same moment."
    assert (result["findings"], result["notes"], len(result["windows"])) == ([], [], 4)
    assert {step["verdict"] for steps in result["steps"].values() for step in steps} == {"on_time"}


@given(bpm=st.integers(100, 280), fps=st.sampled_from([15, 24, 30, 60, 120]), seed=st.integers(0, 9))
def test_a_follower_80_ms_behind_reads_as_that_through_noise(bpm, fps, seed):
    leader, follower, _ = salsa_couple(bpm=bpm, fps=fps)
    for motion in (leader, follower):
        motion.joints_m[:] += np.random.default_rng([seed, motion is leader]).normal(0, 0.002, motion.joints_m.shape)
    result = review(leader, delayed(follower, 0.08), bpm=bpm)
    assert result["follower_lag_ms"] == pytest.approx(80, abs=8)
    assert np.median([each for each in differences_ms(result) if each]) == pytest.approx(80, abs=12)
    assert result["findings"][0]["kind"] == "behind"


@pytest.mark.parametrize("bpm", [120, 162.5, 200])
def test_real_steps_delayed_by_80_ms_read_as_that_whatever_tempo_is_stated(data, bpm):
    leader, follower = (read_motion(data / f"motion/cmu_salsa/{who}_01.npz") for who in (60, 61))
    as_danced, later = (review(leader, delayed(follower, by_s), bpm=bpm)["follower_lag_ms"] for by_s in (0, 0.08))
    assert later - as_danced == pytest.approx(80, abs=3)
    for copy in (leader.mirrored(), leader):
        found_ms = [each for each in differences_ms(review(leader, delayed(copy, 0.08), bpm=bpm)) if each is not None]
        assert len(found_ms) > 20
        assert found_ms == pytest.approx([80] * len(found_ms), abs=5)


def test_it_names_who_is_early_or_late_on_which_count():
    leader, follower, grid = salsa_couple(Style(late_s=(0, 0, -0.12, 0)), Style(late_s=(0.15, 0, 0, 0.15)))
    assert texts(review(leader, follower, grid=grid))[-2:] == [
        "The follower steps late on 1 and 7, by about 150 ms.",
        "The leader steps early on 5, by about 120 ms.",
    ]


def test_a_follower_who_stands_still_is_not_faultless():
    leader, follower, _ = salsa_couple(follower=Style(step_m=0))
    assert texts(review(leader, follower, bpm=160)) == ["The follower usually leaves out the step on 1, 3, 5 and 7."]


def test_using_the_pause_is_no_fault_but_stepping_anywhere_is():
    leader, follower, grid = salsa_couple(Style(late_s=(-0.1, 0.1, -0.1, 0.1)), Style(uneven_s=0.25), eights=16)
    steps = review(leader, follower, grid=grid)["steps"]
    assert {step["verdict"] for step in steps["leader"]} == {"on_time"}
    assert sum(step["verdict"] == "uneven" for step in steps["follower"]) >= 3


def test_without_music_a_couple_late_together_is_not_called_on_the_music():
    late = Style(late_s=(0.12,) * 4)
    leader, follower, grid = salsa_couple(late, late)
    assert [finding["kind"] for finding in review(leader, follower, grid=grid)["findings"]] == ["late", "late"]
    unheard = review(leader, follower, bpm=160)
    assert unheard["findings"] == []
    assert "whether the couple is on the music cannot be told" in unheard["notes"][0]


@given(bpm=st.integers(90, 280), cut_counts=st.floats(0, 8))
def test_the_tempo_and_the_one_are_found_from_the_steps(bpm, cut_counts):
    leader, follower, grid = salsa_couple(bpm=bpm, eights=6)
    result = review(*(each.between(grid.time_s(cut_counts), 99) for each in (leader, follower)))
    assert (result["counts_from"], result["bpm"]) == ("steps", pytest.approx(bpm, rel=0.004))
    eights = (grid.count_at(result["windows"][2]["start_s"]) - 1) / 8
    assert 8 * (eights - round(eights)) == pytest.approx(0, abs=0.06)
    assert result["windows"][0]["counts"] == [1, 8]


@pytest.mark.parametrize("heard_bpm", [160, 80])
def test_with_only_the_music_s_beats_the_one_is_from_the_steps(heard_bpm):
    leader, follower, _ = salsa_couple()
    heard = CountGrid.steady(heard_bpm, FIRST_COUNT_S - 3 * 60 / 160, 14)
    result = review(leader, follower, grid=heard, one_is_known=False)
    assert (result["bpm"], result["windows"][0]["start_s"], result["counts_from"]) == (160, FIRST_COUNT_S, "music")


def test_a_wrong_tempo_is_pointed_out_and_nobody_is_blamed():
    result = review(*salsa_couple(eights=8)[:2], bpm=180)
    assert "The couple dances at 160" in result["notes"][1]
    assert {step["verdict"] for steps in result["steps"].values() for step in steps} == {None}
    assert {window["features"]["bpm"] for window in result["windows"]} == {180}


def test_swapped_roles_another_count_and_the_same_foot_are_named():
    leader, follower, grid = salsa_couple()
    assert "Check who leads" in texts(review(follower, leader, grid=grid))[0]
    assert "starts the basic step on 2, not on 1" in texts(review(leader, follower, grid=grid.shifted(-60 / 160)))[0]
    assert review(leader, follower.mirrored(), grid=grid)["findings"][0]["kind"] == "same_foot"


def test_nothing_to_measure_is_called_that():
    leader, follower, _ = salsa_couple()
    standing = salsa_couple(Style(step_m=0), Style(step_m=0))[:2]
    nobody = Motion.from_joints(leader.times_s, leader.joints_m * np.nan)
    for pair, bpm, reason in (
        ((leader.between(0, 0), follower), 160, "no whole eight"),
        ((leader.between(0, 2.5), follower), 160, "no whole eight"),
        ((leader, delayed(follower, 60)), 160, "not recorded at the same time"),
        (standing, 160, "Neither dancer took a step"),
        (standing, None, "tempo could not be found"),
        ((nobody, nobody), 160, "The leader's and the follower's feet were hardly seen"),
    ):
        assert reason in review(*pair, bpm=bpm)["not_scored"]
    alone = review(nobody, follower, bpm=160)
    assert (alone["follower_lag_ms"], alone["tracking"]) == (None, None)
    assert "The leader's feet were hardly seen" in alone["notes"][0]


def test_the_couple_is_the_two_who_dance_and_the_one_who_turns_follows():
    leader, follower, _ = salsa_couple()
    angle = follower.times_s
    follower.joints_m[:, Joint.L_HIP] += 0.3 * np.c_[np.cos(angle), 0 * angle, np.sin(angle)]
    onlooker = salsa_couple(Style(step_m=0.02))[0]
    assert choose_couple([follower, onlooker, leader], (), None)[:2] == (leader, follower)
    assert choose_couple([follower, leader], (), 1) == (follower, leader, [])
    for names in (("Man", "Woman"), ("Leader", ""), ("Ada", "follower")):
        assert guess_leader([follower, leader], names)[0] == 0
