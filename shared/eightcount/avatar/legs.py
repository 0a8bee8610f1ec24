"""A leg that ends where the dancer's does, on a foot that stays put while it bears on the floor."""

import math

from eightcount.avatar import algebra as al
from eightcount.avatar.algebra import DOWN, FORWARD, LEFT, UP, Number, Rotation, Vector
from eightcount.avatar.limbs import Limb
from eightcount.avatar.skeleton import BALL_M, HEEL_M, LEG_M

# How far a joint is above the floor when that part of the body rests on it.
ANKLE_CLEARANCE_M, CLEARANCE_M = 0.075, 0.035
# A foot under the first height is on the floor, and over the second it is where it was seen.
CONTACT_M, _CLEAR_M = 0.025, 0.08
# A planted foot is dragged along once the dancer's has slid this far, and let go when that moves this fast.
_LEASH_M, _GLIDE_M_S = 0.06, 0.9
_CATCH_UP_S = 0.06
# A straight leg gives this share of its length. Bending it instead would make the knee pop.
MAX_STRETCH = 0.1
_TOE_BELOW_ANKLE = al.about(LEFT, math.radians(-22))
# Sines of the foot's pitch.
_FLAT, _POINTED = math.sin(math.radians(12)), math.sin(math.radians(35))


class Leg:
    def __init__(self) -> None:
        self._limb = Limb(al.about(LEFT, math.radians(-25)), -1.0, 75)
        self._foothold = _Foothold()

    def solve(
        self, hips: Rotation, socket_m: Vector, joints: list[Vector], size: float, elapsed_s: Number
    ) -> tuple[Vector, Rotation, Rotation, Rotation]:
        """The ankle's place, and the thigh, shin and foot. `socket_m` is the figure's own hip joint."""
        hip, knee, ankle, heel, toe = joints
        upper, lower = al.unit(al.minus(knee, hip)), al.unit(al.minus(ankle, knee))
        thigh, shin = self._limb.solve(hips, upper, lower, elapsed_s)
        lowest_m = al.lesser(ankle[1] - ANKLE_CLEARANCE_M * size, al.lesser(heel[1], toe[1]) - CLEARANCE_M * size)
        lift = al.ramp(lowest_m, CONTACT_M * size, _CLEAR_M * size)
        foot = _foot(shin, ankle, heel, toe, 1 - lift)
        goal_m = self._planted(ankle, foot, lowest_m * lift, size, elapsed_s)
        reached_m, new_upper, new_lower = _reach(al.minus(goal_m, socket_m), upper, lower, LEG_M * size)
        thigh = al.aimed(thigh, DOWN, al.either(new_upper, upper))
        return al.plus(socket_m, reached_m), thigh, al.aimed(shin, DOWN, new_lower), foot

    def _planted(self, ankle: Vector, foot: Rotation, height_m: Number, size: float, elapsed_s: Number) -> Vector:
        heel, ball = (al.rotated(foot, al.scaled(point_m, size)) for point_m in (HEEL_M, BALL_M))
        on_heel = ball[1] - heel[1] > 0.005
        soles = ankle[0] + heel[0], ankle[2] + heel[2], ankle[0] + ball[0], ankle[2] + ball[2]
        x, z = al.in_turn(self._foothold.step, *soles, on_heel, height_m, elapsed_s)
        # With the sole to the ceiling, the ankle itself is lowest.
        below_m = al.lesser(al.lesser(heel[1], ball[1]), -CLEARANCE_M * size)
        return ankle[0] + x, height_m - below_m, ankle[2] + z


class _Foothold:
    """How far to move a foot, so that the end of it that bears on the floor keeps still."""

    def __init__(self) -> None:
        self._shift_m = 0j
        self._ends_m: tuple[complex, complex] | None = None  # ball and heel, if the foot was down

    def step(
        self, heel_x: float, heel_z: float, ball_x: float, ball_z: float, on_heel: bool, up_m: float, elapsed_s: float
    ) -> tuple[float, float]:
        before_m, is_down = self._ends_m, up_m == 0 and ball_x == ball_x
        ends_m = complex(ball_x, ball_z), complex(heel_x, heel_z)
        self._ends_m = ends_m if is_down else None
        if is_down and before_m and abs(slid_m := ends_m[on_heel] - before_m[on_heel]) <= _GLIDE_M_S * elapsed_s:
            self._shift_m -= slid_m
            self._shift_m /= max(abs(self._shift_m) / _LEASH_M, 1)
        else:
            self._shift_m *= _CATCH_UP_S / (_CATCH_UP_S + elapsed_s)
        return self._shift_m.real, self._shift_m.imag


def _foot(shin: Rotation, ankle: Vector, heel: Vector, toe: Vector, grounded: Number) -> Rotation:
    """Near the floor it does not roll, and a slight pitch is flat. Without a toe it is square to the shin, or flat."""
    square = al.rotated(shin, FORWARD)
    from_ankle = al.rotated(
        al.product(al.aimed(shin, FORWARD, al.unit(al.minus(toe, ankle))), _TOE_BELOW_ANKLE), FORWARD
    )
    toeless = square[0], square[1] * (1 - 0.8 * grounded), square[2]
    x, y, z = al.kept_near(al.unit(al.either(al.either(al.minus(toe, heel), from_ankle), toeless)), square, 0.0)
    foot = al.aimed(shin, FORWARD, al.unit((x, y * (1 - grounded * al.ramp(abs(y), _POINTED, _FLAT)), z)))
    across, up, _ = al.seen_from(foot, UP)
    return al.product(foot, al.about(FORWARD, al.angle_rad(-across, up) * grounded * al.ramp(up, 0.2, 0.6)))


def _reach(wanted_m: Vector, upper: Vector, lower: Vector, leg_m: float) -> tuple[Vector, Vector, Vector]:
    """From the hip: as far towards `wanted_m` as the leg goes, and the directions of the thigh and shin."""
    axis, distance_m = al.unit(wanted_m), al.length(wanted_m)
    line, outwards = al.middle(upper, lower), al.minus(upper, lower)
    seen_cosine = al.length(line)  # of half the bend
    cosine = seen_cosine + (distance_m / leg_m - seen_cosine) * al.ramp(seen_cosine, 0.985, 0.87)
    cosine = al.clip(cosine, 0.05, 1.0)
    knee = al.rotated(al.swing(al.unit(line), axis), al.unit(outwards))
    along, sine = al.scaled(axis, cosine), (1 - cosine * cosine) ** 0.5
    stretch = al.clip(distance_m / (leg_m * cosine), 1 - MAX_STRETCH, 1 + MAX_STRETCH)
    return al.scaled(along, leg_m * stretch), al.plus(along, knee, sine), al.plus(along, knee, -sine)
