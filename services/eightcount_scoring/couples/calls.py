"""CoupleService."""

import asyncio
import json
from collections import Counter
from collections.abc import Sequence

from google.protobuf.empty_pb2 import Empty

from eightcount.arrays import FloatArray
from eightcount.together.couples.features import FEATURES
from eightcount.together.couples.levels import LEVELS, MIN_COUPLES, SEQUENCES, judge_unseen, rows_of
from eightcount_api.errors import NotFoundError, NotNowError
from eightcount_api.v1 import couples_pb2 as pb
from eightcount_api.v1 import rehearsals_pb2
from eightcount_api.v1.rehearsals_pb2 import Rehearsal, RehearsalRequest, RehearsalWork
from eightcount_api.v1.rehearsals_pb2_grpc import RehearsalServiceStub
from eightcount_api.v1.scoring_pb2 import Replay
from eightcount_scoring.couples.analysis import replay_of, review_of
from eightcount_scoring.couples.store import LevelStore, people_of
from eightcount_scoring.rehearsals import Rehearsals
from eightcount_scoring.tables.couples import CoupleLabelRow
from eightcount_scoring.tunes import Tunes
from eightcount_service.identity import Caller
from eightcount_service.runtime import Runtime
from eightcount_service.tables import now
from eightcount_service.turns import off_the_loop

_NO_COUPLE = "There is no such couple."
_NOT_A_COUPLE = "A couple is two dancers who were recorded together. Open this rehearsal as a group."


class Couples:
    def __init__(self, runtime: Runtime, rehearsals: Rehearsals, store: LevelStore, tunes: Tunes) -> None:
        self._peers, self._rehearsals, self._store, self._tunes = runtime.peers, rehearsals, store, tunes

    async def list_couples(self, request: pb.ListCouplesRequest, caller: Caller) -> pb.CouplePage:
        dancer_id = request.dancer_id or ("" if caller.teaches else (*caller.child_ids, caller.member_id)[0])
        if not caller.may_see(caller.studio_id, dancer_id):
            raise NotFoundError("There is no such dancer.")
        wanted = rehearsals_pb2.ListRehearsalsRequest(couples=True, dancer_id=dancer_id)
        wanted.page_size, wanted.page_token = request.page_size, request.page_token
        page = await self._progress(caller).ListRehearsals(wanted)
        shown = [each for each in page.rehearsals if _is_couple(each) and _may_see(caller, each)]
        return pb.CouplePage(couples=await self._described(shown, caller), next_page_token=page.next_page_token)

    async def get_couple_review(self, request: RehearsalRequest, caller: Caller) -> pb.CoupleReview:
        work = await self._work(request.rehearsal_id, caller)
        review, roles = await self._rehearsals.analysed(caller.studio_id, work, review_of)
        (couple,) = await self._described([work.rehearsal], caller)
        if not couple.has_leader and roles[0]:
            couple.partners.reverse()
        sequence = SEQUENCES[couple.label.sequence - 1]
        result = review.to_json() | {"feature_labels": {name: label for name, (_, label) in FEATURES.items()}}
        if (trained := await self._store.trained(caller.studio_id, sequence)) and trained.report["used"]:
            people, examples = frozenset(each.dancer_id for each in couple.partners), list(trained.examples.values())
            result["level"] = await off_the_loop(judge_unseen, review, sequence, people, trained.report, examples)
        return pb.CoupleReview(couple=couple, result=json.dumps(result, allow_nan=False))

    async def get_couple_replay(self, request: RehearsalRequest, caller: Caller) -> Replay:
        work = await self._work(request.rehearsal_id, caller)
        replay, sound_key = await self._rehearsals.analysed(caller.studio_id, work, replay_of)
        # A video's own sound holds the room's voices, and is for staff alone, as its picture is.
        if caller.teaches or work.rehearsal.source != rehearsals_pb2.REHEARSAL_SOURCE_VIDEO:
            await self._tunes.add_to(replay, sound_key)
        return Replay(payload=await asyncio.to_thread(json.dumps, {"replay": replay}))

    async def label_couple(self, request: pb.LabelCoupleRequest, caller: Caller) -> pb.CoupleLabel:
        rehearsal = await self._find(request.rehearsal_id, caller)
        allowing = await self._store.check_consents(caller.studio_id)
        if request.level and (refusing := [each.name for each in rehearsal.dancers if each.dancer_id not in allowing]):
            raise NotNowError(f"There is no consent to training for {' and '.join(refusing)}. Ask for it first.")
        row = CoupleLabelRow(
            rehearsal_id=rehearsal.rehearsal_id,
            studio_id=caller.studio_id,
            dancer_id=rehearsal.dancers[0].dancer_id,
            partner_id=rehearsal.dancers[1].dancer_id,
            sequence=SEQUENCES[request.sequence - 1],
            level=LEVELS[request.level - 1] if request.level else None,
            teacher_id=caller.member_id,
            labelled_at=now(),
        )
        await self._store.label(row)
        return _label(row, caller)

    async def get_couple_levels(self, request: Empty, caller: Caller) -> pb.CoupleLevels:
        await self._store.check_consents(caller.studio_id)
        reply = pb.CoupleLevels(couples_needed=MIN_COUPLES)
        for number, sequence in enumerate(SEQUENCES, start=1):
            labels = await self._store.with_levels(caller.studio_id, sequence)
            couples = Counter(level for _, level in {(people_of(label), label.level) for label in labels})
            told = reply.sequences.add(sequence=number, labelled_couples=[couples[level] for level in LEVELS])
            if trained := await self._store.trained(caller.studio_id, sequence):
                told.report, told.two_levels = json.dumps(trained.report), trained.row.two_levels
                told.trained_at.FromDatetime(trained.row.trained_at)
                learned = {key: example.level for key, example in trained.examples.items()}
                told.outdated = learned != {label.rehearsal_id: label.level for label in labels}
        return reply

    async def train_couple_levels(self, request: pb.TrainCoupleLevelsRequest, caller: Caller) -> pb.CoupleLevels:
        studio_id, sequence = caller.studio_id, SEQUENCES[request.sequence - 1]
        await self._store.check_consents(studio_id)
        rows: dict[str, FloatArray] = {}
        for label in await self._store.with_levels(studio_id, sequence):
            try:
                work = await self._rehearsals.work(studio_id, label.rehearsal_id, patient=False)
                review, _ = await self._rehearsals.analysed(studio_id, work, review_of)
                rows[label.rehearsal_id] = rows_of(review)
            except NotFoundError:
                await self._store.forget(studio_id, label.rehearsal_id)
            except NotNowError:
                continue
        await self._store.train(studio_id, sequence, rows, two_levels=request.two_levels)
        return await self.get_couple_levels(Empty(), caller)

    async def delete_couple_levels(self, request: pb.DeleteCoupleLevelsRequest, caller: Caller) -> pb.CoupleLevels:
        await self._store.untrain(caller.studio_id, SEQUENCES[request.sequence - 1])
        return await self.get_couple_levels(Empty(), caller)

    async def _find(self, rehearsal_id: str, caller: Caller) -> Rehearsal:
        try:
            rehearsal: Rehearsal = await self._progress(caller).GetRehearsal(
                RehearsalRequest(rehearsal_id=rehearsal_id)
            )
        except NotFoundError:
            raise NotFoundError(_NO_COUPLE) from None
        if not _may_see(caller, rehearsal):
            raise NotFoundError(_NO_COUPLE)
        if not _is_couple(rehearsal):
            raise NotNowError(_NOT_A_COUPLE) if caller.teaches else NotFoundError(_NO_COUPLE)
        return rehearsal

    async def _work(self, rehearsal_id: str, caller: Caller) -> RehearsalWork:
        await self._find(rehearsal_id, caller)
        return await self._rehearsals.work(caller.studio_id, rehearsal_id)

    async def _described(self, rehearsals: Sequence[Rehearsal], caller: Caller) -> list[pb.Couple]:
        if not rehearsals:
            return []
        allowing = await self._store.check_consents(caller.studio_id)
        labels = await self._store.labels(caller.studio_id, [each.rehearsal_id for each in rehearsals])
        couples = []
        for each in rehearsals:
            couple = pb.Couple(rehearsal_id=each.rehearsal_id, title=each.title, danced_at=each.danced_at)
            for dancer in sorted(each.dancers, key=lambda dancer: dancer.dancer_id != each.leader_id):
                couple.partners.add(dancer_id=dancer.dancer_id, name=dancer.name)
            couple.has_leader = bool(each.leader_id)
            couple.trainable = caller.teaches and all(dancer.dancer_id in allowing for dancer in each.dancers)
            couple.label.CopyFrom(_label(labels.get(each.rehearsal_id), caller))
            couples.append(couple)
        return couples

    def _progress(self, caller: Caller) -> RehearsalServiceStub:
        return self._peers.stub(RehearsalServiceStub, Caller.service(caller.studio_id))


def _is_couple(rehearsal: Rehearsal) -> bool:
    return len(rehearsal.dancers) == 2 and rehearsal.source != rehearsals_pb2.REHEARSAL_SOURCE_TAKES


def _may_see(caller: Caller, rehearsal: Rehearsal) -> bool:
    """Two of a group are not partners until a teacher says who leads."""
    is_theirs = any(dancer.dancer_id in caller.family_ids for dancer in rehearsal.dancers)
    return caller.teaches or (is_theirs and bool(rehearsal.leader_id))


def _label(row: CoupleLabelRow | None, caller: Caller) -> pb.CoupleLabel:
    if row is None:
        return pb.CoupleLabel(sequence=pb.COUPLE_SEQUENCE_BASICS)
    label = pb.CoupleLabel(sequence=pb.CoupleSequence.ValueType(1 + SEQUENCES.index(row.sequence)))
    if row.level and caller.teaches:
        label.level = pb.CoupleLevel.ValueType(1 + LEVELS.index(row.level))
    return label
