import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from eightcount.timing.clock import KEPT_ROUND_TRIPS, RoundTrip, SharedClock, offset_s, to_shared_times
from tests.timing.studio import DELAYS, START_S, round_trips

BURST_S = START_S + 0.2 * np.arange(30)


def steady(shared_s):
    return shared_s - START_S + 5000


def drifting(shared_s):
    return (shared_s - START_S) * (1 + 100e-6) + 5000


def fed(trips, clock=None):
    clock = clock or SharedClock()
    for trip in trips:
        clock.add(trip)
    return clock


@pytest.mark.parametrize("delay", DELAYS)
def test_thirty_round_trips_give_the_offset_to_a_few_milliseconds(delay):
    random = np.random.default_rng(1)
    errors_s = [offset_s(round_trips(BURST_S, steady, random, delay)) - (START_S - 5000) for _ in range(60)]
    assert np.sqrt(np.mean(np.square(errors_s))) < 0.004


@given(st.floats(-1e9, 1e9), st.lists(st.tuples(st.floats(0, 2), st.floats(0, 2)), min_size=1, max_size=20))
def test_the_error_is_never_more_than_half_the_longest_delay(true_s, delays_s):
    trips = [RoundTrip(at, at + out + true_s, at + out + back) for at, (out, back) in enumerate(delays_s)]
    assert abs(offset_s(trips) - true_s) <= np.max(delays_s) / 2 + 1e-5


@pytest.mark.parametrize("delay", DELAYS)
def test_a_drifting_recording_is_corrected_through_a_gap_of_three_minutes(delay):
    random, shared_s = np.random.default_rng(2), START_S + np.arange(0, 195, 1 / 30)
    worst_s = []
    for _ in range(20):
        trips = round_trips(np.r_[BURST_S + 190, BURST_S], drifting, random, delay)
        worst_s.append(np.abs(to_shared_times(drifting(shared_s), trips) - shared_s).max())
    assert np.median(worst_s) < 0.004
    assert max(worst_s) < 0.01


@pytest.mark.parametrize("step_s", [-3.0, 600.0])
def test_a_recording_follows_a_step_of_the_shared_clock_and_never_runs_backwards(step_s):
    random = np.random.default_rng(3)
    before = round_trips(BURST_S, steady, random)
    after = round_trips(BURST_S + 30 + step_s, lambda shared_s: steady(shared_s - step_s), random)
    since_s = np.arange(0, 36, 1 / 30)
    shared_s = to_shared_times(5000 + since_s, before + after) - START_S
    assert (np.diff(shared_s) > 0).all()
    assert shared_s[[0, -1]] == pytest.approx([0, since_s[-1] + step_s], abs=0.008)


def test_one_wild_stamp_does_not_move_a_recording():
    trips = round_trips(np.r_[BURST_S, BURST_S + 10], steady, np.random.default_rng(4))
    shared_s = to_shared_times(steady(BURST_S + 5), [*trips, RoundTrip(5008, 0, 5008.2)])
    assert shared_s - START_S == pytest.approx(BURST_S + 5 - START_S, abs=0.008)


def test_the_live_clock_follows_drift_without_a_jump_and_in_bounded_memory():
    random = np.random.default_rng(5)
    clock = fed(round_trips(BURST_S - 6, drifting, random))
    errors_s = []
    for trip in round_trips(START_S + 2.0 * np.arange(1, 600), drifting, random):
        before_s = clock.to_shared(trip.received_s)
        clock.add(trip)
        assert clock.to_shared(trip.received_s) == pytest.approx(before_s, abs=1e-6, rel=0)
        assert clock.to_shared(trip.received_s + 0.033) - before_s == pytest.approx(0.033, abs=0.0007)
        assert clock.to_local(clock.to_shared(trip.received_s + 1)) == pytest.approx(trip.received_s + 1, abs=1e-5)
        errors_s.append(clock.to_shared(drifting(trip.shared_s)) - trip.shared_s)
    assert np.abs(errors_s).max() < 0.008
    assert np.abs(errors_s[100:]).mean() < 0.002
    assert len(clock._trips) == KEPT_ROUND_TRIPS


def test_the_live_clock_starts_afresh_after_a_sleep():
    random = np.random.default_rng(6)
    clock = fed(round_trips(BURST_S, steady, random))
    awake = round_trips(BURST_S + 3610, lambda shared_s: steady(shared_s - 3600), random)
    assert not fed(awake[:1], clock).ready
    assert clock.to_shared(5010) - START_S == pytest.approx(3610, abs=0.15)
    assert fed(awake[1:], clock).ready
    assert clock.to_shared(5020) - START_S == pytest.approx(3620, abs=0.008)


def test_a_stalled_round_trip_is_no_step():
    clock = fed(round_trips(BURST_S, steady, np.random.default_rng(7)))
    clock.add(RoundTrip(5007, START_S + 7.05, 5030))
    assert clock.ready
    assert clock.to_shared(5040) - START_S == pytest.approx(40, abs=0.008)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: RoundTrip(1, np.nan, 2), "finite"),
        (lambda: RoundTrip(2, 5, 1), "before it was sent"),
        (lambda: offset_s([]), "at least one"),
        (lambda: to_shared_times(np.zeros(1), []), "at least one"),
        (lambda: SharedClock().to_shared(1), "no round trip"),
    ],
)
def test_what_cannot_give_a_time_says_why(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()
