"""Arms and legs. Joints say which way a bone points, but not how it is twisted: that is where a limb would flip."""

import math

from eightcount.avatar import algebra as al
from eightcount.avatar.algebra import DOWN, LEFT, UP, Number, Rotation, Vector

MAX_TWIST_RAD_S = math.radians(600)
_FOLLOW_S, _RELAX_S = 0.03, 0.4
# Sines of the bend. Under the first, a limb's plane is only noise.
_STRAIGHT, _BENT = math.sin(math.radians(8)), math.sin(math.radians(30))
_DOUBT_RAD = math.radians(25)
_FREE_WRIST = math.cos(math.radians(50))


class Twist:
    """A bone's turn about its own length, within a joint's range and at a body's speed. Unshown, it eases back to 0."""

    def __init__(self, range_deg: float) -> None:
        self._range_rad, self._turn_rad = math.radians(range_deg), math.nan

    def follow(self, sine: Number, cosine: Number, clarity: Number, elapsed_s: Number) -> Number:
        shown_rad = al.angle_rad(sine, cosine)
        trust = clarity * al.ramp(abs(shown_rad), self._range_rad + _DOUBT_RAD, self._range_rad)
        return al.in_turn(self._step, shown_rad, trust, elapsed_s)

    def _step(self, shown_rad: float, trust: float, elapsed_s: float) -> float:
        if trust != trust:
            shown_rad = trust = 0.0
        turn_rad = self._turn_rad
        if turn_rad != turn_rad:
            turn_rad = trust * shown_rad
        pull_rad = trust * (shown_rad - turn_rad) * elapsed_s / (elapsed_s + _FOLLOW_S)
        ease_rad = (1 - trust) * turn_rad * elapsed_s / (elapsed_s + _RELAX_S)
        most_rad = MAX_TWIST_RAD_S * elapsed_s
        self._turn_rad = turn_rad + max(-most_rad, min(pull_rad - ease_rad, most_rad))
        return self._turn_rad


class Limb:
    """Two bones and a hinge, which folds towards +z (`folds` 1) or -z (-1).

    Twist is counted from `neutral`, the middle of the limb's reach. The one direction from which it cannot be counted
    is the opposite of that, where no body goes.
    """

    def __init__(self, neutral: Rotation, folds: float, range_deg: float) -> None:
        self._neutral, self._folds, self._twist = neutral, folds, Twist(range_deg)

    def solve(self, parent: Rotation, upper: Vector, lower: Vector, elapsed_s: Number) -> tuple[Rotation, Rotation]:
        untwisted = al.aimed(al.product(parent, self._neutral), DOWN, upper)
        x, y, z = al.seen_from(untwisted, lower)
        clarity = al.ramp((x * x + z * z) ** 0.5, _STRAIGHT, _BENT)
        twist_rad = self._twist.follow(self._folds * x, self._folds * z, clarity, elapsed_s)
        top = al.product(untwisted, al.about(UP, twist_rad))
        # A tight fold is begun on the hinge, since the shortest way to the opposite direction is any way at all.
        begun = al.product(top, al.about(LEFT, -self._folds * math.pi / 2 * al.clip(y, 0.0, 1.0)))
        return top, al.aimed(begun, DOWN, lower)


class Arm:
    def __init__(self, outwards: float) -> None:
        out_and_forward = al.unit((outwards, 0.0, 1.0))
        self._limb = Limb(al.upright(al.scaled(out_and_forward, -1.0), (1.0, outwards * 1.2, -outwards)), 1.0, 140)
        self._palm = Twist(110)

    def solve(self, chest: Rotation, joints: list[Vector], elapsed_s: Number) -> tuple[Rotation, Rotation, Rotation]:
        shoulder, elbow, wrist, pinky, index = joints
        along = al.unit(al.minus(wrist, elbow))
        upper, lower = self._limb.solve(chest, al.unit(al.minus(elbow, shoulder)), along, elapsed_s)
        x, _, z = al.seen_from(lower, al.unit(al.minus(index, pinky)))
        clarity = al.ramp((x * x + z * z) ** 0.5, 0.3, 0.8)
        # The forearm takes half, or a model's wrist would be wrung thin.
        half_twist = al.about(UP, self._palm.follow(x, z, clarity, elapsed_s) / 2)
        forearm = al.product(lower, half_twist)
        pointing = al.either(al.unit(al.minus(al.either(al.middle(index, pinky), index), wrist)), along)
        return (
            upper,
            forearm,
            al.aimed(al.product(forearm, half_twist), DOWN, al.kept_near(pointing, along, _FREE_WRIST)),
        )
