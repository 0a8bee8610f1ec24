"""A stretch of a dance, with its move."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Span:
    name: str | None  # None is unknown
    start_s: float
    end_s: float
    confidence: float | None = None  # 0 to 1, for a named move; a ranking and not a probability
    mirrored: bool = False  # beside the example that it is most like
    counts: tuple[int, int] | None = None  # first and last
    seen: bool = True
