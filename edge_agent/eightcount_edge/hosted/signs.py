"""Signs: a few shapes in a row, by which someone shows that they can see one screen."""

import math
import secrets
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import permutations
from typing import Generic, TypeVar

from eightcount.arrays import FloatArray
from eightcount_edge.hosted.shapes import Holding, Shape

Sign = tuple[Shape, ...]
Screen = TypeVar("Screen")

# Arms alone will not do: a yawn goes from the head to up to wide, and ballet from one arm up to both to wide.
SIGNS: tuple[Sign, ...] = tuple(
    sign for sign in permutations((Shape.KNEES, Shape.UP, Shape.WIDE, Shape.HEAD), 3) if Shape.KNEES in sign
)
NEXT_SHAPE_S = 5.0
# A candidate counts among the few dancers that a rig follows, so a hand that stays up must give way.
LONGEST_ATTEMPT_S = 30.0
# A screen shows its sign at least this long before it gives way to one that has none.
TURN_S = 20.0
# Whoever read a sign may still be making it, so it does not pass straight to another screen.
REST_S = 20.0

draw = secrets.choice


class Attempt:
    """What one body has held since it raised a hand."""

    def __init__(self, time_s: float) -> None:
        self.made: Sign = ()
        self.raised_s = time_s  # when the hand was last up
        self._holding = Holding()
        self._began_s = self._held_s = time_s

    def see(self, time_s: float, joints_m: FloatArray) -> None:
        if shape := self._holding.see(time_s, joints_m):
            self._held_s = time_s
            if shape is Shape.HAND:
                self.made, self.raised_s = (), time_s
            elif shape not in self.made[-1:]:
                self.made += (shape,)

    def leads_to(self, signs: Iterable[Sign]) -> bool:
        return any(sign[: len(self.made)] == self.made for sign in signs)

    def is_over(self, time_s: float) -> bool:
        return time_s - self._held_s > NEXT_SHAPE_S or time_s - self._began_s > LONGEST_ATTEMPT_S


@dataclass(slots=True)
class _Loan(Generic[Screen]):
    screen: Screen | None  # None once it has stopped waiting
    since_s: float
    free_at_s: float = math.inf

    @property
    def is_resting(self) -> bool:
        return self.free_at_s < math.inf


class Signs(Generic[Screen]):
    """Lends each sign to one screen at a time."""

    def __init__(self) -> None:
        self._loans: dict[Sign, _Loan[Screen]] = {}  # the oldest first
        self._line: list[Screen] = []

    def shown(self) -> dict[Screen, Sign]:
        return {loan.screen: sign for sign, loan in self._loans.items() if loan.screen and not loan.is_resting}

    def honoured(self, raised_s: float) -> dict[Sign, Screen]:
        """Those that someone whose hand was up then can have read, even if the screen has since had to give way."""
        return {sign: loan.screen for sign, loan in self._loans.items() if loan.screen and loan.since_s <= raised_s}

    def deal(self, waiting: Sequence[Screen], time_s: float) -> None:
        """Any other screen loses its sign."""
        self._loans = {sign: loan for sign, loan in self._loans.items() if time_s < loan.free_at_s}
        for loan in self._loans.values():
            if loan.screen and loan.screen not in waiting:
                loan.screen, loan.free_at_s = None, min(loan.free_at_s, time_s + REST_S)
        lacking = set(waiting).difference(loan.screen for loan in self._loans.values())
        self._line = [screen for screen in dict.fromkeys([*self._line, *waiting]) if screen in lacking]
        while self._line and (free := [sign for sign in SIGNS if sign not in self._loans]):
            self._loans[draw(free)] = _Loan(self._line.pop(0), time_s)
        coming = sum(loan.is_resting for loan in self._loans.values())
        idle = [loan for loan in self._loans.values() if not loan.is_resting and time_s - loan.since_s > TURN_S]
        for loan in idle[: max(len(self._line) - coming, 0)]:
            loan.free_at_s = time_s + REST_S
