"""Whether a run of scores is rising."""

from collections.abc import Sequence
from statistics import fmean

from eightcount_api.v1 import reports_pb2 as pb

_AT_EACH_END = 3
_STEADY_WITHIN = 0.5


def change_in(scores: Sequence[float]) -> pb.Change | None:
    """Oldest first. None for a single score."""
    if not (count := min(_AT_EACH_END, len(scores) // 2)):
        return None
    before, after = round(fmean(scores[:count]), 1), round(fmean(scores[-count:]), 1)
    if abs(rise := round(after - before, 1)) < _STEADY_WITHIN:
        return pb.Change(before=before, after=after, direction=pb.DIRECTION_STEADY)
    return pb.Change(before=before, after=after, direction=pb.DIRECTION_UP if rise > 0 else pb.DIRECTION_DOWN)
