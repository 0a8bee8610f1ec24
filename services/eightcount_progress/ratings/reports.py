"""RatingReportService: how teachers agree with each other and with the model, and what a fit still needs."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from itertools import chain

import numpy as np
from google.protobuf.empty_pb2 import Empty
from sqlalchemy import func, select

from eightcount.arrays import FloatArray, IntArray
from eightcount.fitting.agreement import agreement_of
from eightcount.fitting.needs import MIN_DANCERS, MIN_RATINGS, MIN_RATINGS_PER_CRITERION, without_fit
from eightcount_api.v1 import ratings_pb2 as pb
from eightcount_api.v1.scoring_pb2 import Agreement
from eightcount_api.v1.scoring_pb2_grpc import FitServiceStub
from eightcount_progress import store
from eightcount_progress.ratings.marks import WHOLE, Part, Points, points_of
from eightcount_progress.ratings.rated import RatedTake, add_segments, rated_takes
from eightcount_progress.studio import Studio
from eightcount_progress.tables.ratings import VideoRatingRow
from eightcount_service.identity import Caller

MOST_RATINGS = 1500
MOST_CRITERIA = 60
# Reviews are large, so only this many takes' segment ratings are set beside the model's segment scores.
MOST_REVIEWS = 100
# Figures from fewer are mostly luck, and would give a single take's score away.
FEWEST_TO_TELL = 10


class Reports(store.Servicer):
    async def get_rater_agreement(self, request: Empty, caller: Caller) -> pb.RaterAgreements:
        query = select(VideoRatingRow.video, VideoRatingRow.teacher_id, VideoRatingRow.marks)
        query = query.filter_by(studio_id=caller.studio_id).order_by(VideoRatingRow.rated_at.desc())
        videos: dict[str, list[tuple[str | None, Points]]] = defaultdict(list)
        async with self.database.reading() as session:
            takes = await rated_takes(session, caller.studio_id, MOST_RATINGS)
            await add_segments(session, takes, MOST_REVIEWS)
            for video, teacher_id, marks in await session.execute(query.limit(MOST_RATINGS)):
                videos[video].append((teacher_id, points_of(marks)))
        unscored = [RatedTake("", "", "", False, {}, ratings) for ratings in videos.values()]
        teachers = await asyncio.to_thread(_agreements, takes + unscored)
        names = await Studio(self.runtime, caller.studio_id).names(teacher.teacher_id for teacher in teachers)
        for teacher in teachers:
            teacher.name = names.members[teacher.teacher_id].name
        teachers.sort(key=lambda teacher: (teacher.teacher_id != caller.member_id, teacher.name))
        return pb.RaterAgreements(teachers=teachers, fewest_to_tell=FEWEST_TO_TELL)

    async def get_fit_readiness(self, request: Empty, caller: Caller) -> pb.FitReadiness:
        consents, scorer = await asyncio.gather(
            Studio(self.runtime, caller.studio_id).members.ListTrainingConsents(Empty()),
            self.runtime.peers.stub(FitServiceStub, caller).GetScorer(Empty()),
        )
        videos = select(func.count(VideoRatingRow.video.distinct())).filter_by(studio_id=caller.studio_id)
        async with self.database.reading() as session:
            # Older ratings are read only where they could change the answer.
            for most in (MOST_RATINGS, None):
                takes = await rated_takes(session, caller.studio_id, most)
                await add_segments(session, takes, MOST_REVIEWS)
                is_cut = sum(len(take.ratings) for take in takes) == most
                readiness = _readiness(
                    takes, set(consents.member_ids), without_fit(scorer.scorer_version), is_cut=is_cut
                )
                if not is_cut or (readiness.ready_criteria and not readiness.takes_needed):
                    break
            readiness.videos = await session.scalar(videos) or 0
        return readiness


def _readiness(
    takes: Sequence[RatedTake], consenting_ids: set[str], scorer_version: str, *, is_cut: bool
) -> pb.FitReadiness:
    counts: Counter[str] = Counter()
    dancers: dict[str, list[str]] = defaultdict(list)  # by criterion, once for each usable take
    for take in takes:
        rated, scored = set[str](), set[str]()
        for _, points in take.ratings:
            for part, given in points.items():
                rated.update(given)
                # Where its segments were not read, the whole take's score stands for them.
                scored |= given.keys() & take.model_points(part if take.segments else WHOLE).keys()
        reasons = {
            "without_consent": take.dancer_id not in consenting_ids,
            "own_criteria_only": rated.isdisjoint(store.CRITERIA),
            "not_scored": not scored,
            "outdated": without_fit(take.scorer_version) != scorer_version,
        }
        counts[reason := next((name for name, holds in reasons.items() if holds), "usable")] += 1
        for criterion in scored if reason == "usable" else ():
            dancers[criterion].append(take.dancer_id)
    people = len(set().union(*dancers.values()))
    ready = [
        each
        for each in store.CRITERIA
        if len(dancers[each]) >= MIN_RATINGS_PER_CRITERION and len(set(dancers[each])) >= MIN_DANCERS
    ]
    takes_needed = max(MIN_RATINGS - counts["usable"], MIN_DANCERS - people, 0)
    needs = {"dancers": people, "takes_needed": takes_needed, "dancers_needed": max(MIN_DANCERS - people, 0)}
    return pb.FitReadiness(**counts, **needs, ready_criteria=ready, newest_only=is_cut)


def _agreements(takes: Sequence[RatedTake]) -> list[pb.RaterAgreement]:
    # A row is what one teacher gave one part of a take.
    teachers: dict[str | None, int] = {}
    parts: dict[tuple[int, Part], int] = {}
    indices, givens = [], []
    for number, take in enumerate(takes):
        for teacher_id, points in take.ratings:
            for part, given in points.items():
                indices += [
                    teachers.setdefault(teacher_id, len(teachers)),
                    parts.setdefault((number, part), len(parts)),
                    number,
                ]
                givens.append(given)
    teacher_of, part_of, take_of = np.array(indices, dtype=int).reshape(-1, 3).T
    models = [takes[number].model_points(part) for number, part in parts]
    reports = {each: pb.RaterAgreement(teacher_id=each) for each in teachers if each}
    for key, _ in sorted(Counter(chain.from_iterable(givens)).most_common(MOST_CRITERIA)):
        own, model = (np.array([each.get(key, np.nan) for each in dicts]) for dicts in (givens, models))
        others = _others_mean(own, part_of)
        for teacher_id, report in reports.items():
            if (rows := (teacher_of == teachers[teacher_id]) & np.isfinite(own)).any():
                with_others, with_model = (
                    _compared(own[rows], it[rows], take_of[rows]) for it in (others, model[part_of])
                )
                report.criteria.add(
                    criterion=key, others=with_others, model=with_model if key in store.CRITERIA else None
                )
    return list(reports.values())


def _others_mean(points: FloatArray, part_of: IntArray) -> FloatArray:
    """For each row that has points, the mean of its part's other rows. NaN without any."""
    totals, counts = (np.bincount(part_of, each)[part_of] for each in (np.nan_to_num(points), np.isfinite(points)))
    return np.asarray((totals - points) / np.where(counts > 1, counts - 1, np.nan)).round(9)


def _compared(own: FloatArray, theirs: FloatArray, take_of: IntArray) -> pb.RaterComparison:
    both = np.isfinite(theirs)
    # A take's segments are alike, so they count as one in judging whether there are enough.
    if (rated := len(np.unique(take_of[both]))) < FEWEST_TO_TELL:
        return pb.RaterComparison(rated=rated)
    figures, lean = Agreement(**asdict(agreement_of(theirs, own))), round(float((own - theirs)[both].mean()), 2)
    return pb.RaterComparison(rated=rated, figures=figures, lean=lean)
