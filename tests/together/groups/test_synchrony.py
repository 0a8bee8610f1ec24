import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from eightcount.demo import faults
from eightcount.motion.motion import Motion
from eightcount.motion.resample import resample_motion
from eightcount.motion.skeleton import Joint
from eightcount.report.group import group_payload
from eightcount.together.groups import notes
from eightcount.together.groups.floor import formations
from eightcount.together.groups.inputs import Dancer
from eightcount.together.groups.likeness import Directions
from eightcount.together.groups.limbs import LIMBS
from tests.together.groups.dancers import another_dance, at, delayed, hidden, measure, routine, span_s, wrong


def test_a_limbs_spread_is_the_mean_distance_from_the_mean_direction():
    ways = np.tile(np.array([1.0, 0, 0]), (3, 1, len(LIMBS), 1))
    ways[2, 0, :2] = 0, 1, 0
    ways[0, 0, 1:3] = ways[1, 0, 2] = np.nan
    spread = Directions(ways, np.zeros((3, len(LIMBS)))).spread()[0]
    # The mean of three is (2/3, 1/3): two are √2/3 from it, and one twice that. The mean of two is (1/2, 1/2).
    np.testing.assert_allclose(spread[:4], [4 * 2**0.5 / 9, 2**0.5 / 2, np.nan, 0], atol=1e-6)


@pytest.mark.parametrize("sensitivity", [0.4, 0.885, 3])
def test_two_of_13_limbs_opposed_cost_two_thirteenths_and_at_right_angles_less(sensitivity):
    joints_m = routine().joints_m.copy()
    joints_m[:, faults.LEFT_ARM] = 2 * joints_m[:, [Joint.L_SHOULDER]] - joints_m[:, faults.LEFT_ARM]
    # Two limbs of 13 move the best rotation a little.
    opposed = measure(routine(), replace(routine(), joints_m=joints_m), sensitivity=sensitivity)
    assert opposed.similarity_summed == pytest.approx(11 / 13, abs=0.06 if sensitivity < 0.5 else 0.01)
    segment = measure(routine(), wrong(faults.LEFT_ARM, 9, 16), sensitivity=sensitivity).segments[1]
    arm = LIMBS.index("l_upper_arm")
    assert 0.35 < segment.limb_distances[arm] <= np.sin(np.radians(30))
    assert segment.limb_differences[arm] == pytest.approx(segment.limb_distances[arm] ** sensitivity, abs=0.02)


@settings(max_examples=6)
@given(st.floats(-0.25, 0.25), st.floats(0.6, 1.2), st.floats(-180, 180), st.sampled_from([15, 24, 60]))
def test_lag_is_measured_and_taken_out_whatever_the_size_direction_and_frame_rate(lag_s, scale, turn_deg, fps):
    moved = faults.placed(routine(), body_scale=scale, turn_deg=turn_deg, at_m=(3, -2))
    follower = delayed(lag_s, resample_motion(moved, np.arange(0, moved.duration_s, 1 / fps)))
    found = measure(routine(), follower, leader=0)
    assert [each.lateness_ms for each in found.dancers] == [0, pytest.approx(1000 * lag_s, abs=5)]
    assert [each.counts for each in found.segments] == [(1, 8), (9, 16), (17, 24)]
    assert found.similarity > 0.99
    assert found.similarity_as_danced < 1 - abs(lag_s) / 3 + 0.005
    assert all(each.kind in ("late", "early") for each in found.findings)


def test_noise_and_a_mirror_image_cost_nothing():
    found = measure(faults.noisy(routine(), 0.01, 1), faults.noisy(routine().mirrored(), 0.01, 2), leader=0)
    assert found.similarity > 0.98
    assert found.dancers[1].mirrored
    assert not found.findings


@pytest.mark.parametrize("leader", [None, 0])
@pytest.mark.parametrize(
    ("odd", "limb", "part"), [(0, faults.RIGHT_ARM, "right_arm"), (2, faults.LEFT_LEG, "left_leg")]
)
def test_the_odd_dancer_and_limb_are_named_even_if_they_lead(leader, odd, limb, part):
    motions = [delayed(0.02 * index, wrong(limb, 9, 16) if index == odd else None) for index in range(3)]
    found = measure(*motions, leader=leader)
    (finding,) = found.findings
    assert (found.odd_one.dancers, found.odd_one.body_part, finding.counts) == ((odd,), part, (9, 16))
    assert f"{'ABC'[odd]}'s {part.replace('_', ' ')} was {finding.amount}°" in finding.text
    assert found.spotlights.worst == (1,)
    assert np.argmin([each.similarity for each in found.dancers]) == odd
    glow = [np.nanmean(each.heat[slice(*each.motion.times_s.searchsorted(span_s(10, 15)))]) for each in found.figures]
    assert glow[odd] > 0.05 > 2 * np.delete(glow, odd).max()


def test_a_mirrored_dancers_limb_is_named_and_heated_on_their_own_side():
    found = measure(routine(), wrong(faults.LEFT_ARM, 9, 16, routine().mirrored()), leader=0)
    assert "B's left arm" in found.odd_one.text
    assert "A's right arm" in found.odd_one.text
    assert LIMBS[np.nanmean(found.figures[1].heat, axis=0).argmax()] in ("l_upper_arm", "l_forearm")
    assert np.nanmax(found.figures[0].heat) == 0


def test_of_two_equals_neither_is_blamed():
    found = measure(routine(), delayed(0.1, wrong(faults.LEFT_ARM, 9, 16)))
    assert [each.lateness_ms for each in found.dancers] == pytest.approx([-50, 50], abs=4)
    assert {(each.kind, each.dancers) for each in found.findings} == {("shape", (0, 1)), ("late", (0, 1))}
    assert next(each.amount for each in found.findings if each.kind == "late") == pytest.approx(100, abs=5)


def test_counts_that_are_meant_to_differ_are_not_scored():
    found = measure(routine(), wrong(faults.LEFT_ARM, 9.4, 15.6), meant_to_differ=((9, 16),))
    assert (found.segments[1].similarity, found.segments[1].meant_to_differ) == (None, True)
    assert found.similarity > 0.99
    assert not found.findings


def test_a_hidden_dancer_is_unseen_and_the_others_are_still_timed():
    found = measure(hidden(9, 16), delayed(0.1), routine(), delayed(0.01))
    assert found.similarity > 0.99
    assert [each.similarity is None for each in found.segments[1].dancers] == [True, False, False, False]
    assert found.segments[1].spread_ms == pytest.approx(100, abs=6)
    assert measure(hidden(9, 16), routine()).segments[1].not_scored == notes.NOT_TOGETHER


def test_a_hidden_leader_leaves_no_lateness_but_lag_is_still_taken_out():
    segment = measure(hidden(9, 16), delayed(0.15), routine(), leader=0).segments[1]
    assert [each.lateness_ms for each in segment.dancers] == [None] * 3
    assert segment.similarity > 0.99


def test_unseen_legs_are_left_out():
    found = measure(routine(), hidden(-8, 30, joints=slice(Joint.L_KNEE, None)))
    assert found.segments[0].limb_distances[LIMBS.index("l_shin")] is None
    assert found.similarity > 0.99


def test_a_dancer_who_stops_is_named_but_a_latecomer_costs_nothing():
    stopped = faults.forgetful(routine(), *span_s(9, 16))
    assert "B stood still" in measure(routine(), stopped, routine()).odd_one.text
    waiting = hidden(-8, 4, faults.forgetful(routine(), *span_s(1, 12)))
    assert measure(routine(), waiting, routine()).similarity > 0.98


def test_a_different_dance_is_called_that_and_a_bystander_is_left_out():
    found = measure(routine(), routine(), another_dance())
    assert found.dancers[2].lateness_ms is None
    assert found.similarity < found.similarity_summed < 0.9
    assert found.odd_one.dancers == (2,)
    assert any("different dance" in each for each in found.notes)
    passing = Dancer("Passing", another_dance(), may_be_bystander=True)
    found = measure(passing, routine(), wrong(faults.LEFT_ARM, 9, 16), routine())
    assert found.dancers[0].not_scored == notes.BYSTANDER
    assert found.odd_one.dancers == (2,)


def test_without_an_offset_the_movement_lines_up_a_slowed_take():
    slowed = replace(routine(), times_s=routine().times_s / 0.75 + 4)
    found = measure(routine(), Dancer("B", slowed, offsets_s=()), leader=0)
    follower = found.dancers[1]
    assert (follower.aligned_by, follower.speed, follower.offset_s) == ("motion", 0.75, pytest.approx(3, abs=0.01))
    assert found.similarity > 0.99


def still():
    return replace(routine(), joints_m=np.repeat(routine().joints_m[:1], len(routine().times_s), axis=0))


@pytest.mark.parametrize(
    ("motions", "options", "reason"),
    [
        (list, {}, notes.TOO_FEW),
        (lambda: [routine(), hidden(-8, 30)], {"leader": 1}, notes.TOO_FEW),
        (lambda: [routine(), delayed(1e9)], {}, notes.TOO_SHORT),
        (lambda: [routine(), delayed(900)], {"leader": 0}, notes.NOT_TOGETHER),
        (lambda: [still(), still()], {}, notes.NOT_DANCING),
        (lambda: [routine(), routine()], {"meant_to_differ": ((1, 99),)}, notes.MEANT_TO_DIFFER),
    ],
)
def test_nothing_to_compare_is_not_scored_with_the_reason(motions, options, reason):
    found = measure(*motions(), **options)
    assert (found.similarity, found.not_scored) == (None, reason)
    json.dumps(group_payload(found), allow_nan=False)


def test_someone_never_seen_spoils_neither_the_floor_nor_the_replay():
    nobody = Motion.from_joints(np.array([0.0, 1.0]), np.full((2, 33, 3), np.nan))
    found = measure(at(0), nobody, at(2))
    assert found.segments[0].formation.places_m[1] is None
    assert len(json.loads(json.dumps(group_payload(found), allow_nan=False))["replay"]["dancers"]) == 3


CIRCLE = [(2 * np.cos(angle), 2 * np.sin(angle)) for angle in np.arange(6) * np.pi / 3]
SHAPES = {
    "line": [(0, 0), (1, 0.05), (2, 0)],
    "column": [(0, 0), (0, 1)],
    "diagonal": [(0, 0), (1, 1), (2, 2)],
    "triangle": [(0, 0), (1, 1), (2, 0)],
    "v": [(-2, -2), (-1, -1), (0, 0), (1, -1), (2, -2)],
    "circle": CIRCLE,
    "rows": [(x, z) for x in (0, 1.5, 3) for z in (0, 1.5)],
    "scattered": [(0, 0), (3, 1), (1, 2.2), (2, -1.3)],
}


@pytest.mark.parametrize("shape", SHAPES)
def test_formations_are_named(shape):
    (formation,) = formations([at(*place) for place in SHAPES[shape]], [span_s(1, 8)])
    assert formation.shape == shape


def test_spacing_is_from_the_audiences_side_and_only_on_a_common_floor():
    line = [faults.placed(at(x_m, 0.5 * (x_m == 1.5)), turn_deg=70) for x_m in (0, 1.5, 3, 4.5)]
    found = measure(*line)
    places_m = np.array(found.segments[0].formation.places_m)
    np.testing.assert_allclose(places_m - places_m[0], [(0, 0), (1.5, 0.5), (3, 0), (4.5, 0)], atol=0.2)
    assert {(each.dancers, each.amount) for each in found.findings} == {((1,), 50)}
    assert measure(*line[:2], same_room=False).segments[0].formation is None
    assert measure(routine(), routine()).segments[0].formation is None
