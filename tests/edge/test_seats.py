"""Which screen gets which body, on the real roster and claims, with ideal cameras."""

import json
import math

import numpy as np
import pytest

from eightcount.motion.skeleton import Joint
from eightcount.rig.claims import Claims, Likeness
from eightcount_edge.hosted.reel import CameraReel
from eightcount_edge.hosted.seats import Seat, Seating, in_line
from tests.rig.stage import Floor, bystander, dancer, make_rig, raising

LEFT, RIGHT = bystander(at_m=(-1, 0)), bystander(at_m=(1, 0))


class Room(Claims):
    def __init__(self):
        super().__init__()
        self.floor, self.seating, self.time_s = Floor(make_rig()), Seating(self), 0

    def reclaim(self, likeness):
        return super().reclaim(likeness, self.floor.roster.bodies)

    def play(self, seconds, people, seats, *, headsets=(), shades=(0, 60)):
        """Returns the side on which each seat's dancer stands."""
        roster, start_s, self.time_s = self.floor.roster, self.time_s, self.time_s + seconds
        for time_s in self.floor.play(people, start_s, self.time_s, shades=list(shades)):
            for seat, wearer in headsets:
                self.add_headset_sample(seat.screen_id, time_s, wearer(np.array([time_s]))[0, Joint.NOSE])
            self.update(roster.bodies + roster.lost, time_s)
            self.seating.update(seats)
        sides = {body.id: "right" if body.joints_at(self.time_s)[0, 0] > 0 else "left" for body in roster.bodies}
        return [seat.dancer_id and sides.get(seat.dancer_id, "away") for seat in seats]


def line_of(*names):
    return [Seat(name, waiting_since_s=place) for place, name in enumerate(names, -len(names))]


def test_being_in_view_binds_nobody_and_hands_go_to_screens_in_the_order_they_came():
    room, seats = Room(), line_of("first", "second")[::-1]
    assert room.play(3, [dancer()], seats) == [None, None]
    assert room.play(2.5, [LEFT, raising(RIGHT)], seats) == [None, "right"]
    assert room.play(2.5, [raising(LEFT), raising(RIGHT)], seats) == ["left", "right"]


def test_a_hand_that_was_raised_with_no_screen_waiting_counts_for_nothing():
    room = Room()
    room.play(2.5, [raising(RIGHT)], [])
    assert room.play(2, [RIGHT], line_of("late")) == [None]


def test_the_next_user_of_a_screen_inherits_nothing():
    room, wearer, [seat] = Room(), dancer(at_m=(1, 0), speed_m_s=(0.1, 0.1)), line_of("quest")
    assert room.play(4, [wearer], [seat], headsets=[(seat, wearer)]) == ["right"]
    assert room.play(2, [wearer], line_of("quest")) == [None]
    assert not room.claimed


def test_a_screen_whose_dancer_has_left_goes_to_the_back_and_gets_no_lookalike():
    room, (first, second) = Room(), line_of("first", "second")
    room.play(2.5, [raising(RIGHT)], [first, second])
    room.play(11, [], [first, second])
    assert room.play(2, [RIGHT], [first, second]) == [None, None]
    assert in_line([first, second]) == [second, first]


def test_a_headset_takes_its_wearer_from_a_screen_that_got_their_hand():
    room, (laptop, quest) = Room(), line_of("laptop", "quest")
    assert room.play(2.5, [raising(RIGHT)], [laptop, quest]) == ["right", None]
    wearer = dancer(start_s=-2.5, at_m=(0.75, -0.25), speed_m_s=(0.1, 0.1))
    assert room.play(5, [wearer], [laptop, quest], headsets=[(quest, wearer)]) == [None, "right"]


def test_a_headset_at_home_is_bound_to_nobody():
    room, [seat] = Room(), line_of("at home")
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
    before, [seat] = Room(), line_of("screen")
    before.play(2, [RIGHT], [])
    likeness, reel = Likeness.of(before.floor.roster.bodies[0]), CameraReel(make_rig(), seat, 0, print)
    likeness.colours["cam0"][4] = [math.nan] * 3  # shins out of view
    reel.note(likeness)
    noted_s, noted = json.loads(reel.likeness)
    reel.seek(json.dumps([noted_s - ago_s, noted]))
    assert Room().play(2.5, people, [seat], shades=shades) == [found]
