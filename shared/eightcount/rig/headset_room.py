"""Where a headset's own space lies in a rig's room, from what both know of one head.

Both agree on up, so a turn and a shift are all that differ. The floor is taken as the complex plane, z + ix, where a
turn about y is a product.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from eightcount.arrays import FloatArray

_EARS_BEHIND_EYES_M = 0.09
# Cameras judge a head's heading poorly, so it counts for no more than this much travel.
_HEADING_LEVER_M = 0.08
# A rig that was calibrated without a headset does not know how late its cameras are.
_DELAYS_S = np.arange(-0.1, 0.31, 0.025)
_MAX_GAP_S = 0.25
_MIN_SAMPLES = 5
_KEPT_SHARE = 0.8
_MAX_MISFIT_M = 0.08
# Past either, the headset's origin has moved since the last alignment.
_JUMP_M, _JUMP_RAD = 0.2, np.radians(30)
_MEMORY = 0.95


@dataclass(frozen=True, slots=True)
class Alignment:
    """A point of the headset's space, turned by `yaw_rad` about y and then moved by `shift_m`, is in the room."""

    yaw_rad: float
    shift_m: tuple[float, float, float]
    lever_m: float  # how much movement stands behind the yaw

    def to_room(self, points_m: FloatArray) -> FloatArray:
        turned = _on_floor(points_m) * np.exp(1j * self.yaw_rad)
        return np.asarray(np.stack([turned.imag, points_m[..., 1], turned.real], axis=-1) + self.shift_m)


def align(worn: FloatArray, seen: FloatArray, last: Alignment | None = None) -> Alignment | None:
    """None unless the two are of one head. Where `last` still fits, it steadies the yaw.

    `worn` is (samples, 7) from the headset: the time, its position, and the direction in which it looks.
    `seen` is (samples, 7) from the rig: the time, the left ear and the right ear.
    """
    seen = seen[np.unique(seen[:, 0], return_index=True)[1]]
    fits = [fit for delay_s in _DELAYS_S if (fit := _fit(worn, seen, delay_s))]
    if not fits:
        return None
    misfit_m, evidence, own_m, room_m = min(fits, key=lambda fit: fit[0])
    if misfit_m > _MAX_MISFIT_M:
        return None
    if last and _still_fits(last, evidence, own_m, room_m):
        evidence += _MEMORY * last.lever_m**2 * np.exp(1j * last.yaw_rad)
    yaw_rad = float(np.angle(evidence))
    x_m, y_m, z_m = (room_m - Alignment(yaw_rad, (0, 0, 0), 0).to_room(own_m)).tolist()
    return Alignment(yaw_rad, (x_m, y_m, z_m), abs(evidence) ** 0.5)


def _fit(worn: FloatArray, seen: FloatArray, delay_s: float) -> tuple[float, complex, FloatArray, FloatArray] | None:
    """The RMS misfit, a number whose angle is the yaw, and the head's mean place in each space."""
    if len(seen) < 2:
        return None
    times_s = worn[:, 0] + delay_s
    after = np.clip(seen[:, 0].searchsorted(times_s), 1, len(seen) - 1)
    before_s, after_s = seen[after - 1, 0], seen[after, 0]
    both = (before_s <= times_s) & (times_s <= after_s) & (after_s - before_s <= _MAX_GAP_S)
    if both.sum() < _MIN_SAMPLES:
        return None
    ears_m = np.stack([np.interp(times_s[both], seen[:, 0], column) for column in seen[:, 1:].T], axis=-1)
    left_m, right_m, ahead = ears_m[:, :3], ears_m[:, 3:], worn[both, 4:]
    own_m, room_m = worn[both, 1:4] - _EARS_BEHIND_EYES_M * ahead, (left_m + right_m) / 2
    facing = np.exp(1j * np.angle(-1j * _on_floor(left_m - right_m)))
    headings = _HEADING_LEVER_M**2 * _on_floor(ahead).conj() * facing

    kept = np.arange(len(own_m))
    # The second round leaves out the moments at which the cameras mistook the head.
    for _ in range(2):
        own_middle_m, room_middle_m = own_m[kept].mean(axis=0), room_m[kept].mean(axis=0)
        own, room = own_m - own_middle_m, room_m - room_middle_m
        evidence = complex((_on_floor(own).conj() * _on_floor(room) + headings)[kept].mean())
        errors_m = np.linalg.norm(Alignment(float(np.angle(evidence)), (0, 0, 0), 0).to_room(own) - room, axis=1)
        kept = errors_m.argsort()[: round(_KEPT_SHARE * len(errors_m))]
    return float(np.sqrt((errors_m[kept] ** 2).mean())), evidence, own_middle_m, room_middle_m


def _still_fits(last: Alignment, evidence: complex, own_m: FloatArray, room_m: FloatArray) -> bool:
    turn_rad = abs(np.angle(evidence * np.exp(-1j * last.yaw_rad)))
    return bool(turn_rad < _JUMP_RAD and np.linalg.norm(last.to_room(own_m) - room_m) < _JUMP_M)


def _on_floor(vectors: FloatArray) -> NDArray[np.complex128]:
    return np.asarray(vectors[..., 2] + 1j * vectors[..., 0])
