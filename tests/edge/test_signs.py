"""The shapes, and the lending of signs."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from eightcount.demo.routine import teacher_motion
from eightcount.motion.files import read_motion
from eightcount.motion.skeleton import LEFT_RIGHT_SWAP, Joint
from eightcount_edge.hosted.floor import MAX_TEXT
from eightcount_edge.hosted.screens import MAX_SCREENS, how_to_join
from eightcount_edge.hosted.shapes import Holding, Shape, shape_of
from eightcount_edge.hosted.signs import REST_S, SIGNS, TURN_S, Attempt, Signs
from tests.edge.studio import joining, posing


def held(shape):
    return posing([(shape, 1)], np.zeros(1))[0]


def shapes_held_in(times_s, joints_m):
    holding, shapes = Holding(), []
    for shape in map(holding.see, times_s, joints_m):
        if shape and shape not in shapes[-1:]:
            shapes.append(shape)
    return shapes


@pytest.mark.parametrize("shape", [*Shape, None])
@given(scale=st.floats(0.6, 1.2), turn_deg=st.floats(-180, 180), swapped=st.booleans())
def test_a_shape_is_the_same_at_any_size_and_heading_and_on_either_side(shape, scale, turn_deg, swapped):
    joints_m = Rotation.from_euler("y", turn_deg, degrees=True).apply(scale * held(shape))
    assert shape_of(joints_m[LEFT_RIGHT_SWAP] if swapped else joints_m) is shape


@pytest.mark.parametrize("shape", Shape)
def test_a_shape_with_an_unseen_wrist_is_not_guessed(shape):
    joints_m = held(shape)
    joints_m[Joint.L_WRIST] = np.nan
    assert shape_of(joints_m) is None


@pytest.mark.parametrize(("change_s", "fps"), [(0.4, 30), (1.5, 30), (0.4, 4)], ids=["brisk", "slow", "a busy rig"])
def test_every_sign_is_read_as_itself_through_noise(change_s, fps):
    times_s = np.arange(0, 4 * (change_s + 1.2), 1 / fps)
    for sign in SIGNS:
        joints_m = posing(joining(sign, change_s + 1.2, change_s + 1.2), times_s, change_s)
        attempt = Attempt(0)
        for time_s, pose_m in zip(times_s, np.random.default_rng(0).normal(joints_m, 0.01), strict=True):
            attempt.see(time_s, pose_m)
        assert attempt.made == sign


def test_the_demos_routine_holds_no_shape_of_a_sign_even_at_half_speed():
    motion = teacher_motion()
    assert set(shapes_held_in(2 * motion.times_s, motion.joints_m)) <= {Shape.HAND}


def test_real_dance_makes_no_sign_even_if_a_hand_had_been_raised(data):
    danced = []
    for motion in map(read_motion, sorted((data / "motion/aistpp").glob("*.npz"))[::5]):
        joints_m = motion.joints_m.copy()
        # These clips have one point for the head.
        joints_m[:, [Joint.L_EAR, Joint.R_EAR]] = joints_m[:, [Joint.NOSE]]
        danced.append(shapes_held_in(motion.times_s[::2], joints_m[::2]))
    assert any(danced)
    assert not {tuple(shapes[at : at + 3]) for shapes in danced for at in range(len(shapes))} & set(SIGNS)


def test_each_sign_has_its_own_words_which_fit_a_notice():
    texts = {how_to_join(sign) for sign in (*SIGNS, ())}
    assert len(texts) == len(SIGNS) + 1
    assert max(map(len, texts)) <= MAX_TEXT


def test_a_sign_cannot_be_foretold_and_stays_while_there_are_enough():
    dealers = [Signs() for _ in range(30)]
    for dealer in dealers:
        dealer.deal(["only"], 0)
        first = dealer.shown()
        dealer.deal(["only"], 3600)
        assert dealer.shown() == first
    assert len({dealer.shown()["only"] for dealer in dealers}) > 3


@given(st.lists(st.tuples(st.sets(st.integers(1, 30), min_size=10), st.integers(1, 25)), max_size=20))
def test_no_two_screens_show_one_sign_at_once_or_soon_after_each_other(comings_and_goings):
    dealer, time_s, last_shown = Signs(), 0, {}
    for waiting, step_s in comings_and_goings:
        time_s += step_s
        last_shown |= {sign: (screen, time_s) for screen, sign in dealer.shown().items()}
        dealer.deal(sorted(waiting), time_s)
        assert dealer.shown().keys() <= waiting
        for screen, sign in dealer.shown().items():
            before, until_s = last_shown.get(sign, (screen, 0))
            assert before == screen or time_s - until_s >= REST_S


@pytest.mark.parametrize(("count", "rounds"), [(len(SIGNS) + 1, 1), (MAX_SCREENS, 3)])
def test_idle_screens_give_way_until_every_screen_has_had_a_sign(count, rounds):
    dealer, screens, served = Signs(), range(1, count + 1), set()
    for time_s in range(rounds * int(TURN_S + REST_S + 1) + 1):
        dealer.deal(screens, time_s)
        served |= dealer.shown().keys()
    assert served == set(screens)


def test_a_screen_that_gave_way_still_gets_whoever_had_read_its_sign():
    dealer, screens = Signs(), range(1, len(SIGNS) + 2)
    dealer.deal(screens, 0)
    sign = dealer.shown()[1]
    dealer.deal(screens, TURN_S + 1)
    assert set(screens) - dealer.shown().keys() == {1, screens[-1]}
    assert dealer.honoured(TURN_S + 1)[sign] == 1
