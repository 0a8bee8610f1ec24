"""Vectors and quaternions as tuples, whose numbers are floats for one frame or arrays for many.

So one solver is quick at both: numpy would cost several times as much for a live pose, and a loop for a lesson.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

Number = Any  # a float, or (frames,) of them
Vector = tuple[Number, Number, Number]
Rotation = tuple[Number, Number, Number, Number]  # x, y, z, w

LEFT, UP, DOWN, FORWARD = (1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, -1.0, 0.0), (0.0, 0.0, 1.0)
_TINY = 1e-9


def clip(value: Number, low: float, high: float) -> Number:
    """NaN stays."""
    if isinstance(value, float):
        return low if value < low else high if value > high else value
    return np.clip(value, low, high)


def ramp(value: Number, zero: float, one: float) -> Number:
    return clip((value - zero) / (one - zero), 0.0, 1.0)


def lesser(first: Number, second: Number) -> Number:
    """Of those that are not NaN."""
    if isinstance(first, float):
        return second if second < first or first != first else first
    return np.fmin(first, second)


def angle_rad(sine: Number, cosine: Number) -> Number:
    return math.atan2(sine, cosine) if isinstance(sine, float) else np.arctan2(sine, cosine)


def either(first: Vector, second: Vector) -> Vector:
    """The second where the first is unseen."""
    unseen = first[0] != first[0]
    if isinstance(unseen, bool):
        return second if unseen else first
    return tuple(np.where(unseen, other, one) for one, other in zip(first, second, strict=True))


def in_turn(step: Callable[..., Any], *inputs: Number) -> Any:
    """For what depends on the frame before: calls `step` with each frame's floats."""
    if isinstance(inputs[0], float):
        return step(*inputs)
    return np.array(list(map(step, *(each.tolist() for each in inputs)))).T


def plus(a: Vector, b: Vector, times: Number = 1.0) -> Vector:
    return a[0] + b[0] * times, a[1] + b[1] * times, a[2] + b[2] * times


def minus(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


def scaled(a: Vector, times: Number) -> Vector:
    return a[0] * times, a[1] * times, a[2] * times


def middle(a: Vector, b: Vector) -> Vector:
    return (a[0] + b[0]) / 2, (a[1] + b[1]) / 2, (a[2] + b[2]) / 2


def dot(a: Vector, b: Vector) -> Number:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def length(a: Vector) -> Number:
    """Never quite 0."""
    return (a[0] * a[0] + a[1] * a[1] + a[2] * a[2]) ** 0.5 + _TINY


def unit(a: Vector) -> Vector:
    size = length(a)
    return a[0] / size, a[1] / size, a[2] / size


def kept_near(direction: Vector, axis: Vector, free_cosine: float) -> Vector:
    """A direction beyond this cone round the axis is drawn back towards it."""
    return unit(plus(direction, axis, 1.5 * clip(free_cosine - dot(direction, axis), 0.0, 2.0)))


def rotated(rotation: Rotation, vector: Vector) -> Vector:
    (x, y, z, w), (a, b, c) = rotation, vector
    i, j, k = 2 * (y * c - z * b), 2 * (z * a - x * c), 2 * (x * b - y * a)
    return a + w * i + y * k - z * j, b + w * j + z * i - x * k, c + w * k + x * j - y * i


def seen_from(rotation: Rotation, vector: Vector) -> Vector:
    """In the rotated axes."""
    return rotated((*rotation[:3], -rotation[3]), vector)


def product(outer: Rotation, inner: Rotation) -> Rotation:
    (x, y, z, w), (a, b, c, d) = outer, inner
    return (
        w * a + x * d + y * c - z * b,
        w * b + y * d + z * a - x * c,
        w * c + z * d + x * b - y * a,
        w * d - x * a - y * b - z * c,
    )


def swing(start: Vector, end: Vector) -> Rotation:
    """The shortest way from one direction to another. Straight up goes to straight down about x."""
    (a, b, c), (i, j, k) = start, end
    x, y, z, w = b * k - c * j + 1e-6, c * i - a * k, a * j - b * i, 1 + a * i + b * j + c * k
    size = (x * x + y * y + z * z + w * w) ** 0.5 + _TINY * _TINY
    return x / size, y / size, z / size, w / size


def about(axis: Vector, turn_rad: Number) -> Rotation:
    maths = math if isinstance(turn_rad, float) else np
    sine = maths.sin(turn_rad / 2)
    return axis[0] * sine, axis[1] * sine, axis[2] * sine, maths.cos(turn_rad / 2)


def aimed(rotation: Rotation, axis: Vector, direction: Vector) -> Rotation:
    """Swung the shortest way, until its own axis points in this direction."""
    return product(rotation, swing(axis, seen_from(rotation, direction)))


def upright(up: Vector, left: Vector) -> Rotation:
    """Takes y to `up`, and x as near to `left` as that allows."""
    leaning = swing(UP, up)
    x, _, z = seen_from(leaning, left)
    return product(leaning, about(UP, angle_rad(-z, x)))
