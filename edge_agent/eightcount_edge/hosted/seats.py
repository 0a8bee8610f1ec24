"""Which body is which screen's dancer. Being in view is never enough: a child without consent may be."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from eightcount.rig.claims import Likeness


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
    waiting_since_s: float = field(default_factory=time.monotonic)
    sought: Likeness | None = None  # its dancer before a restart
    sought_until_s: float = 0.0

    def vacate(self) -> None:
        if self.dancer_id is not None:
            self.dancer_id, self.waiting_since_s = None, time.monotonic()


def in_line(seats: Iterable[Seat]) -> list[Seat]:
    return sorted((seat for seat in seats if seat.dancer_id is None), key=lambda seat: seat.waiting_since_s)


class Seating:
    """For one capture, on its thread."""

    def __init__(self, capture: Claimed) -> None:
        self._capture = capture
        self._seats: Sequence[Seat] = ()

    def update(self, seats: Sequence[Seat]) -> None:
        capture = self._capture
        for gone in set(self._seats).difference(seats):
            capture.forget_headset(gone.screen_id)
            self._dismiss(gone)
        self._seats = seats
        for seat in seats:
            if seat.dancer_id not in capture.claimed:
                seat.vacate()
        for seat in seats:
            if (worn_by := capture.headsets.get(seat.screen_id)) not in (None, seat.dancer_id):
                self._give(seat, worn_by)
            elif seat.sought and seat.dancer_id is None and time.monotonic() < seat.sought_until_s:
                seat.dancer_id = capture.reclaim(seat.sought)
        for dancer_id in sorted(capture.claimed - {seat.dancer_id for seat in seats}):
            if (line := in_line(seats)) and dancer_id not in capture.headsets.values():
                line[0].dancer_id = dancer_id
            else:
                # A claim is never kept for a screen that comes later.
                capture.release(dancer_id)
        for seat in seats:
            if seat.dancer_id is not None:
                seat.sought = None

    def _give(self, seat: Seat, dancer_id: int | None) -> None:
        """A headset's path says more than a hand, which may have gone to the wrong screen."""
        self._dismiss(seat)
        for other in self._seats:
            if other.dancer_id == dancer_id:
                other.vacate()
        seat.dancer_id = dancer_id

    def _dismiss(self, seat: Seat) -> None:
        if seat.dancer_id is not None and seat.dancer_id not in self._capture.headsets.values():
            self._capture.release(seat.dancer_id)
