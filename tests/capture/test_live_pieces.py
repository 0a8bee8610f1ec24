"""A take that is triangulated piece by piece, against the same take triangulated whole."""

import gc
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from eightcount.capture.trail import MARGIN_S, Cuts, RollingTrail, Trail, even_times
from eightcount.motion.skeleton import LEFT_RIGHT_SWAP
from eightcount.rig.sides import Exchange
from tests.rig.stage import dancer, error_mm, make_rig, sighting

RIG = make_rig(lags_s=[0.03, 0.11])


def looks(start_s, end_s, noise_px=1.0):
    """The cameras take turns."""
    times_s = np.arange(start_s, end_s, 1 / 30) + 0.007
    for number, (time_s, joints_m) in enumerate(zip(times_s, dancer()(times_s), strict=True)):
        yield sighting(RIG.cameras[number % 2], joints_m, time_s, noise_px=noise_px)


def in_pieces_and_whole(news, end_s):
    rolling, trail, pieces, cut_s = RollingTrail(RIG, 0), Trail(RIG), [], 3.0
    for each in news:
        rolling.add(each)
        trail.add(each)
        if rolling.seen_until_s > cut_s + MARGIN_S:
            pieces.append(rolling.cut(cut_s))
            cut_s += 3
    pieces.append(rolling.cut(end_s))
    times_s, joints_m = (np.concatenate([getattr(piece, name) for piece in pieces]) for name in ("times_s", "joints_m"))
    whole = trail.motion([camera.lag_s for camera in RIG.cameras], even_times(times_s[0], each.time_s, 30))
    return times_s, joints_m, whole.joints_m[: len(times_s)]


@pytest.mark.parametrize(("noise_px", "within_mm"), [(0, 1), (1, 3)])
def test_joined_pieces_are_the_whole_take_in_true_time(noise_px, within_mm):
    times_s, pieces_m, whole_m = in_pieces_and_whole(looks(0, 17, noise_px), 16.9)
    assert times_s == pytest.approx(even_times(0.007, 16.9, 30))
    assert (np.isnan(pieces_m) == np.isnan(whole_m)).all()
    assert 1000 * np.nanmax(np.abs(pieces_m - whole_m)) < within_mm
    assert error_mm(pieces_m, dancer()(times_s)) < 10


def test_frames_start_with_the_first_sighting_and_a_gap_stays_unseen():
    times_s, pieces_m, whole_m = in_pieces_and_whole([*looks(4, 8.5), *looks(9.5, 14)], 13.9)
    assert times_s[0] == pytest.approx(4.03, abs=0.01)
    assert np.isnan(pieces_m[(times_s > 8.6) & (times_s < 9.4)]).all()
    assert pieces_m == pytest.approx(whole_m, abs=0.004, nan_ok=True)


def test_a_change_of_mind_about_left_and_right_reaches_back_over_a_cut():
    wrong = [each.relabelled() for each in looks(2.9, 3.7)]
    news = [*looks(0, 2.89), *wrong, Exchange(2.9, LEFT_RIGHT_SWAP), *looks(3.73, 7)]
    times_s, pieces_m, _ = in_pieces_and_whole(news, 6.9)
    assert np.nanmax(np.abs(pieces_m - dancer()(times_s))) < 0.08


def test_memory_stays_flat_over_ten_times_as_long():
    rolling, news, held = RollingTrail(RIG, 0), list(looks(0, 120)), []
    tracemalloc.start()
    for start in range(0, len(news), 360):
        for each in news[start : start + 360]:
            rolling.add(each)
        rolling.cut(rolling.seen_until_s - MARGIN_S)
        gc.collect()
        held.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert held[-1] < 1.5 * held[0]


@given(st.floats(0, 1e7), st.lists(st.floats(0, 4), min_size=1))
def test_cuts_give_each_frame_once(start_s, steps_s):
    cuts, ends_s = Cuts(start_s), start_s + np.cumsum(steps_s)
    times_s = np.concatenate([cuts.next_times(end_s) for end_s in ends_s])
    assert np.array_equal(times_s, even_times(start_s, ends_s[-1], 30))
