"""Makes a take of each track that the teacher has matched to a member, and deletes the rest."""

from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress

from eightcount.errors import BadInputError
from eightcount.motion.joining import joined_npz
from eightcount_api.conversions import timeline_of
from eightcount_api.errors import InvalidError, NotFoundError, NotNowError, RefusalError
from eightcount_api.tracks import MIN_DANCERS, check_dancing
from eightcount_api.v1 import progress_pb2
from eightcount_api.v1 import rehearsals_pb2 as pb
from eightcount_api.v1.lessons_pb2 import Lesson
from eightcount_api.v1.names_pb2 import Names
from eightcount_progress import files, store
from eightcount_progress.levels import level_for
from eightcount_progress.moves.descriptors import adopt_descriptors
from eightcount_progress.rehearsals import store as rehearsals
from eightcount_progress.rehearsals.files import files_of, plan_tidying, tidy
from eightcount_progress.studio import Studio
from eightcount_progress.tables.moves import DescribedRow
from eightcount_progress.tables.rehearsals import RehearsalRow
from eightcount_progress.tables.takes import TakeRow
from eightcount_progress.timelines import save_timeline
from eightcount_service.identity import Caller
from eightcount_service.tables import now
from eightcount_service.turns import off_the_loop

NO_SUCH_LEADER = "The leader must be one of the dancers."
_TAKE_SOURCES = {
    pb.REHEARSAL_SOURCE_VIDEO: progress_pb2.TAKE_SOURCE_PHONE,
    pb.REHEARSAL_SOURCE_RIG: progress_pb2.TAKE_SOURCE_RIG,
    pb.REHEARSAL_SOURCE_FILES: progress_pb2.TAKE_SOURCE_FILE,
}
_NO_TRACKS = "This rehearsal has no tracks that wait to be matched. Open it again to see how it stands."


class Matching(store.Servicer):
    async def match_rehearsal(self, request: pb.MatchRehearsalRequest, caller: Caller) -> pb.Rehearsal:
        row = await rehearsals.read(self.database, request.rehearsal_id, caller)
        if row.state == pb.REHEARSAL_STATE_MATCHING:
            return await rehearsals.shown(self.runtime, await self._match(row, request))
        rehearsal = await rehearsals.shown(self.runtime, row)
        # The same call again, whose first answer was lost.
        if {each.dancer_id for each in rehearsal.dancers} == {each.dancer_id for each in request.matches}:
            return rehearsal
        raise NotNowError(_NO_TRACKS)

    async def _match(self, row: RehearsalRow, request: pb.MatchRehearsalRequest) -> RehearsalRow:
        found = pb.RehearsalTracks.FromString(await self.blobs.get(files_of(row).tracks))
        numbers, studio = _tracks_by_dancer(request, len(found.tracks)), Studio(self.runtime, row.studio_id)
        check_dancing(len(numbers), max(found.tracks[match.track - 1].last_seen_s for match in request.matches))
        names = await studio.names(numbers, with_consent=True)
        _check_consents(numbers, names)
        lesson = await studio.lesson_as_danced(row.lesson_id, row.lesson_version)
        takes = [_new_take(row, found, dancer_id, lesson) for dancer_id in numbers]
        everyone_is_matched = len(request.matches) == len(found.tracks) and not found.bystanders
        keeps_video = request.keep_video and found.HasField("video") and everyone_is_matched
        keeps_video = keeps_video and all(names.members[dancer_id].may_keep_video for dancer_id in numbers)

        async with self.database.writing(row.studio_id, *numbers) as session:
            # Should this replica die before the takes are rows, their motions go then.
            for take in takes:
                tidying = await files.plan_tidying(session, take)
                tidying.due_at = tidying.last_at
        described = []
        try:
            for take in takes:
                async with self.runtime.turns.of(row.studio_id):
                    motion = await self._motion_of(row, numbers[take.dancer_id], names.members[take.dancer_id].name)
                    await self.blobs.put(files.motion_key(take, files.ONLY_MOTION), motion)
                keys = map(files_of(row).descriptors, numbers[take.dancer_id])
                described += await adopt_descriptors(self.runtime, take, keys)
            if keeps_video:
                await self._keep_film(row, found)
            return await self._commit(row, found, takes, described, request.leader_id, keeps_video=keeps_video)
        except (InvalidError, NotFoundError, NotNowError):
            for take in takes:
                await files.delete_orphan(self.runtime, take)
            raise

    async def _motion_of(self, row: RehearsalRow, numbers: Collection[int], name: str) -> bytes:
        first, *others = [await self.blobs.get(files_of(row).track(number)) for number in numbers]
        try:
            return await off_the_loop(joined_npz, [first, *others]) if others else first
        except BadInputError as error:
            raise InvalidError(f"The tracks of {name} cannot be one person: {error.cause}. Match only one.") from None

    async def _keep_film(self, row: RehearsalRow, found: pb.RehearsalTracks) -> None:
        waiting, kept = files_of(row).waiting_film, files_of(row).kept_film
        for source, target in [(waiting.video, kept.video), *[(waiting.sound, kept.sound)] * found.has_sound]:
            async with self.blobs.local_copy(source) as path:
                await self.blobs.put(target, path)

    async def _commit(
        self,
        seen: RehearsalRow,
        found: pb.RehearsalTracks,
        takes: list[TakeRow],
        described: list[DescribedRow],
        leader_id: str,
        *,
        keeps_video: bool,
    ) -> RehearsalRow:
        async with self.database.writing(seen.studio_id, *(take.dancer_id for take in takes)) as session:
            row = await rehearsals.find(session, seen.rehearsal_id, Caller.service(seen.studio_id))
            if row.state != pb.REHEARSAL_STATE_MATCHING:
                raise NotNowError(_NO_TRACKS)
            for take in takes:
                take.level = await level_for(session, take)
                session.add(take)
                if found.HasField("timeline"):
                    await save_timeline(session, take, timeline_of(found.timeline))
                await store.record(self.database, session, take, files.ONLY_MOTION)
            session.add_all(described)
            rehearsals.add_dancers(session, row, takes)
            row.leader_id, row.has_sound = leader_id or None, found.has_sound
            row.beats_s, row.first_count = list(found.counts.beats_s), found.counts.first_count
            if keeps_video:
                row.video = {field.name: value for field, value in found.video.ListFields()}
            tidying = await plan_tidying(session, row)
        # They are matched now, whatever becomes of this. The sweep will see to what it leaves.
        with suppress(RefusalError):
            await tidy(self.runtime, tidying)
        return row


def _tracks_by_dancer(request: pb.MatchRehearsalRequest, track_count: int) -> dict[str, list[int]]:
    numbers = defaultdict(list)
    for match in request.matches:
        if match.track > track_count:
            raise InvalidError(f"There is no track {match.track}. This rehearsal has {track_count}.")
        numbers[match.dancer_id].append(match.track)
    if len({match.track for match in request.matches}) < len(request.matches):
        raise InvalidError("A track is named twice. Match each to one dancer.")
    if len(numbers) < MIN_DANCERS:
        raise InvalidError("A rehearsal needs at least two dancers. Match another, or delete it.")
    if request.leader_id and request.leader_id not in numbers:
        raise InvalidError(NO_SUCH_LEADER)
    return numbers


def _check_consents(dancer_ids: Collection[str], names: Names) -> None:
    if not all(dancer_id in names.members for dancer_id in dancer_ids):
        raise NotFoundError(store.NO_SUCH_DANCER)
    for member in (names.members[dancer_id] for dancer_id in dancer_ids):
        if member.removed:
            raise NotNowError(f"{member.name} has been removed. Bring them back, or leave their track out.")
        if not member.may_be_recorded:
            raise NotNowError(f"There is no consent to recording {member.name}. Ask for it, or leave their track out.")


def _new_take(row: RehearsalRow, found: pb.RehearsalTracks, dancer_id: str, lesson: Lesson | None) -> TakeRow:
    take = store.new_take(row.studio_id, dancer_id, _TAKE_SOURCES[pb.RehearsalSource.ValueType(row.source)], lesson)
    take.started_at, take.ended_at, take.settled = row.danced_at, now(), True
    take.rig_id, take.calibration_version = found.rig_id, found.calibration_version
    take.music_offsets_s = list(found.music_offsets_s)
    return take
