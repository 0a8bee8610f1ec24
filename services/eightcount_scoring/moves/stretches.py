"""What the recogniser found, with the teacher's own marks in their places."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from eightcount.moves.spans import Span
from eightcount.music.grid import CountGrid
from eightcount_api.v1 import moves_pb2 as pb
from eightcount_api.v1.lessons_pb2 import CountRange
from eightcount_scoring.tables.moves import ExampleRow

_SLIVER_S = 0.15


def with_marks(found: Sequence[Span], marks: Sequence[ExampleRow], grid: CountGrid | None) -> pb.FoundMoves:
    """Of two marks that overlap, the later holds. A move that is mostly under marks gives way to them altogether."""
    marked = [Span(each.move_id, each.start_s, each.end_s) for each in reversed(marks)]
    spans = [*marked, *(replace(each, name=None) if _is_mostly_under(each, marked) else each for each in found)]
    edges_s = sorted({edge_s for span in spans for edge_s in (span.start_s, span.end_s)})
    pieces = [piece for piece in pairwise(edges_s) if piece[1] - piece[0] >= _SLIVER_S]

    def holder(piece: tuple[float, float]) -> Span:
        """Unknown pieces that touch have the same one."""
        span = next((each for each in spans if each.start_s <= sum(piece) / 2 <= each.end_s), Span(None, 0, 0))
        return span if span.name else Span(None, 0, 0, seen=span.seen)

    reply = pb.FoundMoves()
    for span, held in groupby(pieces, holder):
        run = list(held)
        start_s, end_s = reply.stretches[-1].end_s if reply.stretches else run[0][0], run[-1][1]
        reply.stretches.add(
            move_id=span.name,
            start_s=round(start_s, 3),
            end_s=round(end_s, 3),
            counts=_counts(start_s, end_s, grid) if grid else None,
            mirrored=span.mirrored,
            marked=span in marked,
            unseen=not span.seen,
        )
    return reply


def _is_mostly_under(span: Span, marked: Sequence[Span]) -> bool:
    under_s = sum(max(0, min(span.end_s, each.end_s) - max(span.start_s, each.start_s)) for each in marked)
    return under_s >= (span.end_s - span.start_s) / 2


def _counts(start_s: float, end_s: float, grid: CountGrid) -> CountRange | None:
    """The lead-in has none."""
    first, last = max(1, round(grid.count_at(start_s))), round(grid.count_at(end_s)) - 1
    return CountRange(first_count=first, last_count=last) if last >= first else None
