"""Found moves as the library takes them. It knows a move by its id, so a new name changes nothing."""

from eightcount.moves.spans import Span
from eightcount_api.v1.moves_pb2 import FoundMoves


def spans_of(found: FoundMoves) -> list[Span]:
    return [Span(each.move_id or None, each.start_s, each.end_s) for each in found.stretches]
