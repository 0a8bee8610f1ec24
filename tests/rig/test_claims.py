import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from eightcount.motion.skeleton import Joint
from eightcount.rig.claims import Claims
from tests.rig.stage import Floor, bystander, dancer, make_rig, raising, reflected


def play(people, end_s, *, headset_on=None, delay_s=0.0, floor=None, claims=None, start_s=0):
    """Returns the claims, and each body's id by which side of the room it stands on."""
    floor, claims = floor or Floor(make_rig()), claims or Claims()
    heading = Rotation.from_euler("y", 130, degrees=True)
    for time_s in floor.play(people, start_s, end_s):
        if headset_on:
            head_m = headset_on(np.array([time_s]))[0, Joint.NOSE]
            claims.add_headset_sample("quest", time_s - delay_s, heading.apply(head_m) + np.array((3, -1.5, 2)))
        claims.update(floor.roster.bodies + floor.roster.lost, time_s)
    return claims, {"right" if body.joints_at(end_s)[0, 0] > 0 else "left": body.id for body in floor.roster.bodies}


def test_a_hand_held_up_claims_that_body_only():
    claims, ids = play([raising(bystander(at_m=(1, 0))), bystander(at_m=(-1, 0))], 2.5)
    assert claims.claimed == {ids["right"]}


@pytest.mark.parametrize(
    "person",
    [dancer(), raising(bystander(), until_s=1.2), raising(raising(bystander()), side="R")],
    ids=["a whole routine", "a brief wave", "both arms up"],
)
def test_other_movements_claim_nothing(person):
    assert play([person], 16)[0].claimed == set()


def test_a_reflection_raising_its_hand_is_not_claimed():
    real = raising(bystander(at_m=(0.5, 0.3)))
    claims, _ = play([real, reflected(real, -0.8)], 3)
    assert len(claims.claimed) == 1


def test_a_claim_survives_a_moment_out_of_view_and_lapses_after_a_long_absence():
    state = {"floor": Floor(make_rig()), "claims": Claims()}
    play([raising(bystander())], 2.5, **state)
    assert play([], 5, start_s=2.5, **state)[0].claimed == {1}
    assert play([], 14, start_s=5, **state)[0].claimed == set()


@pytest.mark.parametrize("delay_s", [0.0, 0.15])
def test_a_headset_is_bound_to_the_head_that_moves_with_it(delay_s):
    wearer = dancer(at_m=(0.7, 0), speed_m_s=(0.1, 0.1))
    claims, ids = play([dancer(start_s=6, at_m=(-1, 0)), wearer], 4, headset_on=wearer, delay_s=delay_s)
    assert claims.headsets == {"quest": ids["right"]}
    assert claims.claimed == {ids["right"]}


@pytest.mark.parametrize(
    ("people", "wearer"),
    [
        ([bystander()], bystander()),
        ([dancer(start_s=6)], dancer(speed_m_s=(0.3, 0))),
        ([dancer(at_m=(x_m, 0), speed_m_s=(0, 0.2)) for x_m in (-1, 1)], dancer(speed_m_s=(0, 0.2))),
    ],
    ids=["nobody moves", "the wearer is elsewhere", "two move alike"],
)
def test_a_headset_waits_when_it_cannot_tell(people, wearer):
    claims, _ = play(people, 4, headset_on=wearer)
    assert (claims.headsets, claims.claimed) == ({}, set())
