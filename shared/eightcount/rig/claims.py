"""Which bodies are dancers: those who hold up a hand, and those whose head moves with a headset."""

import math
import threading
from collections import defaultdict, deque
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.motion.resample import MAX_GAP_S, resample
from eightcount.motion.skeleton import Joint
from eightcount.rig.body import Body
from eightcount.rig.matching import hips_m
from eightcount.rig.roster import MAX_DANCERS
from eightcount.vectors import length
from eightcount.vision.appearance import ALIKE, Appearance

HOLD_S = 1.5
# Someone in the same clothes may be taken for a dancer who has left, so a claim does not wait long.
CLAIM_LAPSES_S = 10.0
_ABOVE_HEAD_TRUNKS = 0.2
_HELD_WITHIN_M = 0.2
_HEAD = [Joint.NOSE, Joint.L_EAR, Joint.R_EAR]
_WRISTS = [Joint.L_WRIST, Joint.R_WRIST]

_SAMPLE_S = 0.1
_PATH_SAMPLES = 40
_MIN_PATH_SAMPLES = 20
_HEADSET_SAMPLES = 1024
_MAX_HEADSETS = 16
_BIND_EVERY_S = 0.5
# A rig that was calibrated without a headset does not know how late all its cameras are.
_DELAYS_S = np.arange(-0.05, 0.3, 0.05)
_MIN_TRAVEL_M = 0.08
_MAX_MISFIT_M = 0.09
_MAX_MISFIT_SHARE = 0.45  # of the travel
# Dancers in unison all fit, and the headset waits until one fits this much better than the next.
_CLEARLY_BETTER = 1.8

_SAME_SIZE = 0.12
_SAME_PLACE_M = 1.5
# By then everyone else on the floor has been found too.
_SETTLED_S = 1.5


@dataclass(frozen=True, slots=True)
class Likeness:
    """Enough to know a dancer again a few seconds later, in plain numbers."""

    hips_m: list[float]
    trunk_m: float
    colours: dict[str, list[list[float]]]  # an Appearance in each camera

    @classmethod
    def of(cls, body: Body) -> Self:
        match = body.as_match()
        colours = {each.camera.name: each.appearance.colours.tolist() for each in match.sightings}
        return cls(hips_m(match.joints_m).tolist(), body.trunk_m, colours)

    def is_dressed_like(self, other: "Likeness") -> bool:
        both = [[Appearance(np.array(each.colours[name])) for each in (self, other)] for name in self._shared(other)]
        return all(own.difference(theirs) <= ALIKE for own, theirs in both)

    def could_be(self, other: "Likeness") -> bool:
        alike = abs(math.log(self.trunk_m / other.trunk_m)) <= _SAME_SIZE and len(self._shared(other)) > 1
        return alike and self.is_dressed_like(other) and math.dist(self.hips_m, other.hips_m) <= _SAME_PLACE_M

    def find_among(self, bodies: Sequence[Body]) -> Body | None:
        """The body with this size, place and clothes, unless anyone else is dressed the same."""
        people = {body: Likeness.of(body) for body in bodies if body.is_person}
        match [body for body, its in people.items() if self.is_dressed_like(its)]:
            case [body] if body.seen_s >= _SETTLED_S and self.could_be(people[body]):
                return body
        return None

    def _shared(self, other: "Likeness") -> set[str]:
        return self.colours.keys() & other.colours.keys()


class Claims:
    """All times are true times. Its memory does not grow."""

    def __init__(self) -> None:
        self.claimed: set[int] = set()
        self.headsets: dict[str, int] = {}  # each bound headset's body
        self._raised: dict[int, tuple[float, FloatArray]] = {}
        self._heads: dict[int, deque[tuple[float, FloatArray]]] = {}
        self._paths: dict[str, deque[tuple[float, ...]]] = defaultdict(lambda: deque(maxlen=_HEADSET_SAMPLES))
        self._paths_lock = threading.Lock()
        self._sampled_s = self._bound_s = -np.inf

    def add_headset_sample(self, headset_id: str, time_s: float, position_m: Sequence[float] | FloatArray) -> None:
        x_m, y_m, z_m = position_m
        with self._paths_lock:
            if headset_id in self._paths or len(self._paths) < _MAX_HEADSETS:
                self._paths[headset_id].append((time_s, x_m, y_m, z_m))

    def forget_headset(self, headset_id: str) -> None:
        with self._paths_lock:
            self._paths.pop(headset_id, None)
        self.headsets.pop(headset_id, None)

    def reclaim(self, likeness: Likeness, bodies: Sequence[Body]) -> int | None:
        body = likeness.find_among(bodies)
        return body.id if body and body.id not in self.claimed and self._claim(body.id) else None

    def release(self, body_id: int) -> None:
        self.claimed.discard(body_id)
        self.headsets = {headset: bound for headset, bound in self.headsets.items() if bound != body_id}
        self._raised.pop(body_id, None)

    def update(self, bodies: Sequence[Body], time_s: float) -> None:
        """`bodies` includes the lost ones."""
        if time_s - self._sampled_s < 0.9 * _SAMPLE_S:
            return
        self._sampled_s = time_s
        people = [body for body in bodies if body.is_person]
        for body_id in self.claimed - {body.id for body in people if time_s - body.last_seen_s < CLAIM_LAPSES_S}:
            self.release(body_id)
        seen = [body for body in people if body.is_seen(time_s)]
        self._raised = {body.id: raised for body in seen if (raised := self._raised_hand(body, time_s))}
        for body_id, (since_s, _) in self._raised.items():
            if time_s - since_s >= HOLD_S:
                self._claim(body_id)

        self._heads = {body.id: self._heads.get(body.id, deque(maxlen=_PATH_SAMPLES)) for body in people}
        for body in seen:
            self._heads[body.id].append((time_s, body.joints_at(time_s)[_HEAD].mean(axis=0)))
        if time_s - self._bound_s >= _BIND_EVERY_S:
            self._bound_s = time_s
            for headset_id, path in self._recent_paths(time_s).items():
                self._bind(headset_id, path)

    def _claim(self, body_id: int) -> bool:
        if len(self.claimed) < MAX_DANCERS:
            self.claimed.add(body_id)
        return body_id in self.claimed

    def _raised_hand(self, body: Body, time_s: float) -> tuple[float, FloatArray] | None:
        """Since when and where one hand has been held still over the head, with the other down."""
        joints_m = body.joints_at(time_s)
        high = max(_WRISTS, key=lambda wrist: joints_m[wrist, 1])
        if not (has_one_hand_up(joints_m, body.trunk_m) and body.confidence_at(time_s)[high]):
            return None
        raised = self._raised.get(body.id)
        return raised if raised and length(raised[1] - joints_m[high]) < _HELD_WITHIN_M else (time_s, joints_m[high])

    def _recent_paths(self, time_s: float) -> dict[str, FloatArray]:
        """(samples, (time, x, y, z)) in order of time. Forgets the headsets that have fallen silent."""
        with self._paths_lock:
            for headset_id, path in list(self._paths.items()):
                if not abs(time_s - path[-1][0]) < CLAIM_LAPSES_S:
                    del self._paths[headset_id]
                    self.headsets.pop(headset_id, None)
            paths = {headset_id: np.array(path) for headset_id, path in self._paths.items()}
        return {headset_id: path[np.unique(path[:, 0], return_index=True)[1]] for headset_id, path in paths.items()}

    def _bind(self, headset_id: str, path: FloatArray) -> None:
        fits = sorted((*_fit(path, head), body_id) for body_id, head in self._heads.items())
        if not fits:
            return
        (misfit_m, travel_m, body_id), *others = fits
        fitting = travel_m >= _MIN_TRAVEL_M and misfit_m <= min(_MAX_MISFIT_M, _MAX_MISFIT_SHARE * travel_m)
        if not fitting or (others and others[0][0] < _CLEARLY_BETTER * misfit_m):
            return
        before = self.headsets.get(headset_id)
        if before is not None and before != body_id:
            self.release(before)
        if body_id not in self.headsets.values() and self._claim(body_id):
            self.headsets[headset_id] = body_id


def has_one_hand_up(joints_m: FloatArray, trunk_m: float) -> bool:
    """Whether these (33, 3) joints are upright, with one hand over the head and the other below it."""
    low_m, high_m = np.sort(joints_m[_WRISTS, 1])
    head_m = joints_m[_HEAD, 1].mean()
    upright = head_m - hips_m(joints_m)[1] > 0.8 * trunk_m
    return bool(upright and low_m < head_m < high_m - _ABOVE_HEAD_TRUNKS * trunk_m)


def _fit(path: FloatArray, head: Sequence[tuple[float, FloatArray]]) -> tuple[float, float]:
    """The RMS distance left between a headset's path and a head's, and how far the headset moved about its middle.

    A headset has its own origin and heading, but agrees on up.
    """
    best = np.inf, 0.0
    if len(head) < _MIN_PATH_SAMPLES:
        return best
    times_s, head_m = (np.array(each) for each in zip(*head, strict=True))
    delayed_m = resample(path[:, 0], path[:, 1:], (times_s - _DELAYS_S[:, None]).ravel(), max_gap_s=MAX_GAP_S)
    for headset_m in delayed_m.reshape(len(_DELAYS_S), -1, 3):
        both = np.isfinite(headset_m).all(axis=1)
        if both.sum() >= _MIN_PATH_SAMPLES:
            own_m, seen_m = (each[both] - each[both].mean(axis=0) for each in (headset_m, head_m))
            # With the floor as the complex plane, the best turn leaves the modulus of the product.
            agreement = abs(np.vdot(own_m @ (1, 0, 1j), seen_m @ (1, 0, 1j))) + own_m[:, 1] @ seen_m[:, 1]
            misfit = max((own_m**2).sum() + (seen_m**2).sum() - 2 * agreement, 0)
            best = min(best, (float(np.sqrt(misfit / both.sum())), float(np.sqrt((own_m**2).sum() / both.sum()))))
    return best
