"""What a teacher marks: a stretch of a dance, and the move's name."""

from dataclasses import dataclass

import numpy as np

from eightcount.errors import BadInputError
from eightcount.motion.motion import Motion
from eightcount.moves.footage import Footage
from eightcount.scoring.body import FPS, body_of
from eightcount.scoring.counts import seen_mean
from eightcount.vectors import squared

UNKNOWN = "unknown"
MAX_MOVES, MAX_EXAMPLES = 100, 500
MIN_EXAMPLE_S, MAX_EXAMPLE_S = 0.8, 30.0
# The four bones of two arms or two legs, and one of the trunk.
MIN_BONES = 5
MIN_SEEN_SHARE = 0.8
_MIN_TRAVEL_M = 0.03
_SLACK_S = 0.25  # a mark at the very end may lie just past the last frame


@dataclass(frozen=True, slots=True, eq=False)
class Dance:
    """One dancer in one recording, on one clock."""

    motion: Motion
    footage: Footage | None = None


@dataclass(frozen=True, slots=True, eq=False)
class Example:
    """Examples from one recording share its `Dance`. What is left unmarked of it shows what the moves are not."""

    name: str
    dance: Dance
    start_s: float
    end_s: float


def check_example(example: Example, source: str = "The example") -> None:
    times_s = example.dance.motion.times_s
    if example.name.strip().casefold() in ("", UNKNOWN):
        raise BadInputError(source, f"a move cannot be nameless or called {UNKNOWN}", "Give it another name")
    if example.end_s < example.start_s:
        raise BadInputError(source, "it ends before it starts", "Correct its start and end")
    if not MIN_EXAMPLE_S - 1e-6 <= (duration_s := example.end_s - example.start_s) <= MAX_EXAMPLE_S:
        remedy = f"Mark from {MIN_EXAMPLE_S:g} to {MAX_EXAMPLE_S:g} seconds"
        raise BadInputError(source, f"it lasts {duration_s:.2f} s", remedy)
    if example.start_s < times_s[0] - _SLACK_S or example.end_s > times_s[-1] + _SLACK_S:
        cause = f"it lies outside the recording, which runs from {times_s[0]:.1f} to {times_s[-1]:.1f} s"
        raise BadInputError(source, cause, "Correct its start and end")
    marked = example.dance.motion.between(example.start_s, example.end_s)
    hidden = BadInputError(source, "too little of the dancer is in view", "Mark the move where they can be seen")
    if marked.duration_s < duration_s / 2:
        raise hidden
    body = body_of(marked, range(round(example.start_s * FPS), round(example.end_s * FPS)))
    tips_m = body.coarse.tips_m
    if (np.isfinite(tips_m[..., 0]).sum(axis=1) >= MIN_BONES).mean() < MIN_SEEN_SHARE:
        raise hidden
    if not (seen_mean(squared(tips_m - seen_mean(tips_m, axis=0)), axis=0) > _MIN_TRAVEL_M**2).any():
        raise BadInputError(source, "the dancer does not move in it", "Mark the movement into the pose as well")
