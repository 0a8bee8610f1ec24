"""Teachers' ratings of how together each eight counts were."""

from collections import defaultdict
from statistics import fmean

from google.protobuf.empty_pb2 import Empty
from sqlalchemy import delete, select

from eightcount_api.errors import InvalidError, NotNowError
from eightcount_api.ids import new_id
from eightcount_api.v1 import rehearsals_pb2 as pb
from eightcount_progress import store
from eightcount_progress.rehearsals.store import find
from eightcount_progress.studio import Studio
from eightcount_progress.tables.rehearsals import DancerRow, RehearsalRatingRow, RehearsalRow
from eightcount_service.identity import Caller


class Ratings(store.Servicer):
    async def rate_rehearsal(self, request: pb.RehearsalRatings, caller: Caller) -> pb.RehearsalRatings:
        if len({each.first_count for each in request.ratings}) < len(request.ratings):
            raise InvalidError("Some counts are rated twice. Give each one rating.")
        own = {"rehearsal_id": request.rehearsal_id, "teacher_id": caller.member_id}
        async with self.database.writing(caller.studio_id, caller.member_id) as session:
            if (await find(session, request.rehearsal_id, caller)).state != pb.REHEARSAL_STATE_READY:
                raise NotNowError("This rehearsal has no dancers yet. Rate it once they are matched.")
            await session.execute(delete(RehearsalRatingRow).filter_by(**own))
            if ratings := [{"first_count": each.first_count, "rating": each.rating} for each in request.ratings]:
                session.add(RehearsalRatingRow(rating_id=new_id(), studio_id=caller.studio_id, ratings=ratings, **own))
        return request

    async def get_rehearsal_ratings(self, request: pb.RehearsalRequest, caller: Caller) -> pb.RehearsalRatings:
        own = {"rehearsal_id": request.rehearsal_id, "teacher_id": caller.member_id}
        async with self.database.reading() as session:
            await find(session, request.rehearsal_id, caller)
            ratings = await session.scalar(select(RehearsalRatingRow.ratings).filter_by(**own))
        given = (pb.CountsRating(**each) for each in ratings or ())
        return pb.RehearsalRatings(rehearsal_id=request.rehearsal_id, ratings=given)

    async def list_rated_rehearsals(self, request: Empty, caller: Caller) -> pb.RatedRehearsals:
        consents = await Studio(self.runtime, caller.studio_id).members.ListTrainingConsents(Empty())
        refused = select(DancerRow.rehearsal_id).filter_by(studio_id=caller.studio_id)
        refused = refused.where(DancerRow.dancer_id.not_in(consents.member_ids))
        query = select(RehearsalRatingRow).filter_by(studio_id=caller.studio_id)
        query = query.join(RehearsalRow, RehearsalRow.rehearsal_id == RehearsalRatingRow.rehearsal_id)
        query = query.where(RehearsalRow.rehearsal_id.not_in(refused)).order_by(RehearsalRow.danced_at.desc())
        given: defaultdict[str, defaultdict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
        async with self.database.reading() as session:
            for row in await session.scalars(query):
                for each in row.ratings:
                    given[row.rehearsal_id][each["first_count"]].append(each["rating"])
        rated = pb.RatedRehearsals()
        for rehearsal_id, by_count in given.items():
            means = (pb.CountsRating(first_count=count, rating=fmean(some)) for count, some in by_count.items())
            rated.rehearsals.add(rehearsal_id=rehearsal_id, ratings=means)
        return rated
