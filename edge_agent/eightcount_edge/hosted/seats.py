"""Which body is which screen's dancer.

Neither being in view nor a raised hand is enough: the screen may be at home, and the child asking a question.
"""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from eightcount.capture.live import DancerPose
from eightcount.rig.claims import Likeness
from eightcount_edge.hosted.signs import Attempt, Sign, Signs


class Claimed(Protocol):
    """The part of LiveCapture that knows who has claimed their body."""

    @property
    def claimed(self) -> set[int]: ...

    @property
    def headsets(self) -> dict[str, int]: ...

    def release(self, dancer_id: int) -> None: ...

    def forget_headset(self, headset_id: str) -> None: ...

    def reclaim(self, likeness: Likeness) -> int | None: ...


@dataclass(eq=False, slots=True)
class Seat:
    """One visit of a screen. The same screen has a new one next time."""

    screen_id: str
    dancer_id: int | None = None
    sign: Sign = ()  # what it shows while it waits, if there is one to spare
    sought: Likeness | None = None  # its dancer before a restart
    sought_until_s: float = 0.0


class Seating:
    """For one capture, on its thread."""

    def __init__(self, capture: Claimed, signs: Signs[Seat]) -> None:
        self._capture, self._signs = capture, signs
        self._seats: Sequence[Seat] = ()
        self._attempts: dict[int, Attempt] = {}

    def update(self, seats: Sequence[Seat], poses: Sequence[DancerPose], time_s: float) -> None:
        capture = self._capture
        for gone in set(self._seats).difference(seats):
            capture.forget_headset(gone.screen_id)
            self._dismiss(gone)
        self._seats = seats
        for seat in seats:
            if seat.dancer_id not in capture.claimed:
                seat.dancer_id = None
        for seat in seats:
            if (worn_by := capture.headsets.get(seat.screen_id)) not in (None, seat.dancer_id):
                self._give(seat, worn_by)
            elif seat.sought and seat.dancer_id is None and time.monotonic() < seat.sought_until_s:
                seat.dancer_id = capture.reclaim(seat.sought)
        self._signs.deal([seat for seat in seats if seat.dancer_id is None], time_s)
        self._read_signs(poses, time_s)
        shown = self._signs.shown()
        for seat in seats:
            seat.sign = shown.get(seat, ())
            if seat.dancer_id is not None:
                seat.sought = None

    def _read_signs(self, poses: Sequence[DancerPose], time_s: float) -> None:
        """A raised hand only makes a candidate, whose claim ends as soon as it can lead to no waiting screen."""
        capture = self._capture
        candidates = capture.claimed - {seat.dancer_id for seat in self._seats}
        self._attempts = {each: self._attempts.get(each) or Attempt(time_s) for each in sorted(candidates)}
        for pose in poses:
            if attempt := self._attempts.get(pose.dancer_id):
                attempt.see(pose.time_s, pose.joints_m)
        for dancer_id, attempt in list(self._attempts.items()):
            honoured = self._signs.honoured(attempt.raised_s)
            seats = {sign: seat for sign, seat in honoured.items() if seat.dancer_id is None}
            if attempt.is_over(time_s) or not attempt.leads_to(seats) or dancer_id in capture.headsets.values():
                capture.release(dancer_id)
                del self._attempts[dancer_id]
            elif seat := seats.get(attempt.made):
                seat.dancer_id = dancer_id

    def _give(self, seat: Seat, dancer_id: int | None) -> None:
        """A headset's path says more than a sign, which may have been copied from a neighbour."""
        self._dismiss(seat)
        for other in self._seats:
            if other.dancer_id == dancer_id:
                other.dancer_id = None
        seat.dancer_id = dancer_id

    def _dismiss(self, seat: Seat) -> None:
        if seat.dancer_id is not None and seat.dancer_id not in self._capture.headsets.values():
            self._capture.release(seat.dancer_id)
