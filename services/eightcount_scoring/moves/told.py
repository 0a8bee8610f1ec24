"""A stored review, told by the moves that its lesson holds today. No score changes."""

from contextlib import suppress
from typing import Any

from eightcount.moves.per_move import move_during, review_by_move
from eightcount.scoring.review import Review
from eightcount_api.errors import UnavailableError
from eightcount_api.moves import spans_of
from eightcount_api.v1 import moves_pb2 as pb
from eightcount_api.v1.progress_pb2 import Take

# Only the first review of a lesson after its studio's examples have changed has to wait.
_WAIT_S = 2


async def moves_in_lesson_of(take: Take, moves: Any) -> pb.FoundMoves:
    """A review is shown without its moves rather than not at all."""
    lessons = [pb.LessonVersion(lesson_id=take.lesson_id, version=take.lesson_version)]
    with suppress(UnavailableError):
        reply: pb.LessonsMoves = await moves.FindLessonsMoves(pb.LessonVersions(lessons=lessons, wait_s=_WAIT_S))
        return reply.found[0]
    return pb.FoundMoves()


def told_by_move(payload: dict[str, Any], review: Review, found: pb.FoundMoves) -> dict[str, Any]:
    """Each finding gains its `move`, and the payload its `moves`."""
    spans, names = spans_of(found), {each.move_id: each.name for each in found.stretches if each.move_id}
    for finding in payload["review"]["findings"]:
        finding["move"] = names.get(move_during(finding["start_s"], finding["end_s"], spans) or "")
    moves = [
        {
            "move_id": move.name,
            "name": names[move.name],
            "overall": move.overall,
            "scores": move.scores,
            "counts": [
                [each.counts.first_count, each.counts.last_count]
                for each in found.stretches
                if each.move_id == move.name and each.HasField("counts")
            ],
        }
        for move in review_by_move(review, spans)
    ]
    return payload | {"moves": moves}
