"""Which screen gets which body, on the real roster and claims, with ideal cameras."""

import json
import math

import numpy as np
import pytest

from eightcount.capture.live import DancerPose
from eightcount.motion.skeleton import Joint
from eightcount.rig.claims import Claims, Likeness
from eightcount_edge.hosted import signs
from eightcount_edge.hosted.reel import SeatReel
from eightcount_edge.hosted.seats import Seat, Seating
from eightcount_edge.hosted.shapes import Shape
from eightcount_edge.hosted.signs import SIGNS, Signs
from tests.edge.known_signs import deal_first
from tests.edge.studio import CLASS_SIGN, SOLO_SIGN, joining, posing
from tests.rig.stage import Floor, bystander, dancer, make_rig

LEFT, RIGHT = bystander(at_m=(-1, 0)), bystander(at_m=(1, 0))
JOIN_S = 7


class Room(Claims):
    def __init__(self):
        super().__init__()
        self.floor, self.seating, self.time_s = Floor(make_rig()), Seating(self, Signs()), 0

    def reclaim(self, likeness):
        return super().reclaim(likeness, self.floor.roster.bodies)

    def open(self, count):
        """Screens that are showing their signs."""
        seats = [Seat(f"screen {number}") for number in range(count)]
        self.seating.update(seats, [], self.time_s)
        return seats

    def doing(self, steps, x_m=1, scale=1):
        """Someone who starts on these steps now."""
        start_s = self.time_s
        return lambda times_s: scale * posing(steps, times_s - start_s) + (x_m, 0, 0)

    def play(self, seconds, people, seats, *, headsets=(), shades=(0, 60)):
        """Returns the side on which each seat's dancer stands."""
        roster, start_s, self.time_s = self.floor.roster, self.time_s, self.time_s + seconds
        for time_s in self.floor.play(people, start_s, self.time_s, shades=list(shades)):
            for seat, wearer in headsets:
                self.add_headset_sample(seat.screen_id, time_s, wearer(np.array([time_s]))[0, Joint.NOSE])
            self.update(roster.bodies + roster.lost, time_s)
            seen = [body for body in roster.bodies if body.is_seen(time_s)]
            poses = [DancerPose(body.id, time_s, body.joints_at(time_s), np.ones(33), False) for body in seen]
            self.seating.update(seats, poses, time_s)
        sides = {body.id: "right" if body.joints_at(self.time_s)[0, 0] > 0 else "left" for body in roster.bodies}
        return [seat.dancer_id and sides.get(seat.dancer_id, "away") for seat in seats]


def test_a_child_who_asks_a_question_goes_to_no_screen_and_is_soon_forgotten():
    room = Room()
    seats = room.open(len(SIGNS))
    asker = room.doing([(Shape.HAND, 4), (None, 1)])
    assert not any(room.play(4, [asker], seats))
    assert room.claimed
    assert not any(room.play(6, [asker], seats))
    assert not room.claimed


def test_a_hand_that_stays_up_gives_way(monkeypatch):
    monkeypatch.setattr(signs, "LONGEST_ATTEMPT_S", 2)
    room = Room()
    seats, asker = room.open(1), room.doing([(Shape.HAND, 1)])
    assert [bool(room.play(seconds, [asker], seats) and room.claimed) for seconds in (3, 1.7)] == [True, False]


@pytest.mark.parametrize("scale", [1, 0.65], ids=["an adult", "a small child"])
def test_a_watcher_at_home_neither_gets_a_dancer_nor_holds_up_their_screen(scale):
    room = Room()
    at_home, in_the_room = seats = room.open(2)
    sign = at_home.sign
    people = [room.doing([(Shape.HAND, 1)], -1), room.doing(joining(in_the_room.sign), 1, scale)]
    assert room.play(JOIN_S, people, seats) == [None, "right"]
    assert (at_home.sign, in_the_room.sign) == (sign, ())


def test_two_children_join_their_own_screens_at_once():
    room = Room()
    seats = room.open(3)
    people = [room.doing(joining(seats[2].sign), -1), room.doing(joining(seats[0].sign), 1, 0.7)]
    assert room.play(JOIN_S, people, seats) == ["right", None, "left"]


@pytest.mark.parametrize(
    "steps",
    [
        joining(CLASS_SIGN)[1:],
        joining(CLASS_SIGN[:2]),
        joining(CLASS_SIGN[::-1]),
        joining((Shape.UP, *CLASS_SIGN)),
        joining(CLASS_SIGN, shape_s=0.55),
        [(Shape.HAND, 2.6), (None, 6), *joining(CLASS_SIGN)[1:]],
    ],
    ids=["no hand", "half of it", "backwards", "a wrong shape first", "nothing held", "too late"],
)
def test_anything_but_a_hand_and_then_the_sign_gets_no_screen(steps, monkeypatch):
    deal_first(monkeypatch.setattr, CLASS_SIGN)
    room, steps = Room(), [*steps, (None, 1)]
    assert room.play(sum(seconds for _, seconds in steps), [room.doing(steps)], room.open(1)) == [None]


@pytest.mark.parametrize("slip", [CLASS_SIGN[:2], SOLO_SIGN[:1]], ids=["lost their place", "a wrong shape"])
def test_a_child_who_slips_starts_again_from_the_hand(slip, monkeypatch):
    deal_first(monkeypatch.setattr, CLASS_SIGN)
    room = Room()
    assert room.play(2 * JOIN_S, [room.doing(joining(slip) + joining(CLASS_SIGN))], room.open(1)) == ["right"]


def test_the_demos_routine_after_a_raised_hand_is_no_screens_sign():
    room = Room()
    seats = room.open(len(SIGNS))
    room.play(2.6, [room.doing([(Shape.HAND, 1)], 0)], seats)
    assert room.claimed
    assert not any(room.play(19, [dancer(start_s=-3)], seats))


def test_a_hand_that_was_raised_with_no_screen_waiting_counts_for_nothing(monkeypatch):
    deal_first(monkeypatch.setattr, CLASS_SIGN)
    room = Room()
    child = room.doing(joining(CLASS_SIGN))
    room.play(2.6, [child], [])
    assert room.play(5, [child], room.open(1)) == [None]


def test_a_sign_that_was_begun_for_one_screen_is_not_finished_for_the_next(monkeypatch):
    deal_first(monkeypatch.setattr, CLASS_SIGN, (*CLASS_SIGN[:2], Shape.UP))
    room = Room()
    _, other = seats = room.open(2)
    child = room.doing(joining(CLASS_SIGN))
    room.play(4, [child], seats)
    room.play(0.2, [child], [other])
    assert room.play(3, [child], [other, heir := Seat("heir")]) == [None, None]
    assert heir.sign == CLASS_SIGN


def test_the_next_user_of_a_screen_inherits_nothing():
    room, wearer, seat = Room(), dancer(at_m=(1, 0), speed_m_s=(0.1, 0.1)), Seat("quest")
    assert room.play(4, [wearer], [seat], headsets=[(seat, wearer)]) == ["right"]
    assert room.play(2, [wearer], [Seat("quest")]) == [None]
    assert not room.claimed


def test_a_screen_whose_dancer_has_left_shows_a_sign_again_and_gets_no_lookalike():
    room = Room()
    [seat] = room.open(1)
    assert room.play(JOIN_S, [room.doing(joining(seat.sign))], [seat]) == ["right"]
    room.play(11, [], [seat])
    assert room.play(2, [RIGHT], [seat]) == [None]
    assert seat.sign


def test_a_headset_takes_its_wearer_from_a_screen_that_got_their_sign():
    room = Room()
    laptop, quest = seats = room.open(2)
    assert room.play(JOIN_S + 1, [room.doing([*joining(laptop.sign), (None, 1)])], seats) == ["right", None]
    wearer = dancer(start_s=-8, at_m=(0.2, -0.8), speed_m_s=(0.1, 0.1))
    assert room.play(5, [wearer], seats, headsets=[(quest, wearer)]) == [None, "right"]


def test_a_headset_at_home_is_bound_to_nobody():
    room, seat = Room(), Seat("at home")
    assert room.play(6, [dancer()], [seat], headsets=[(seat, dancer(start_s=7, speed_m_s=(0.1, 0)))]) == [None]


@pytest.mark.parametrize(
    ("people", "shades", "ago_s", "found"),
    [
        ([LEFT, RIGHT], (60, 0), 5, "right"),
        ([LEFT, RIGHT], (60, 0), 60, None),
        ([LEFT, RIGHT], (0, 0), 5, None),
        ([RIGHT], (60,), 5, None),
        ([LEFT], (0,), 5, None),
        ([bystander(at_m=(1, 0), body_scale=0.8)], (0,), 5, None),
    ],
    ids=["the same", "too late", "a class in uniform", "other clothes", "another place", "a smaller child"],
)
def test_after_a_restart_a_dancer_is_found_only_where_nobody_else_can_be_them(people, shades, ago_s, found):
    before, seat = Room(), Seat("screen")
    before.play(2, [RIGHT], [])
    likeness, reel = Likeness.of(before.floor.roster.bodies[0]), SeatReel(make_rig(), seat, 0, print)
    likeness.colours["cam0"][4] = [math.nan] * 3  # shins out of view
    reel.note(likeness)
    noted_s, noted = json.loads(reel.likeness)
    reel.seek(json.dumps([noted_s - ago_s, noted]))
    assert Room().play(2.5, people, [seat], shades=shades) == [found]
