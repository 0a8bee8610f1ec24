"""A rehearsal until its tracks are matched. Each wait has a deadline, after which nothing of it is left."""

import asyncio
from collections.abc import Sequence
from datetime import timedelta

from eightcount.motion.files.npz import npz_bytes
from eightcount.motion.motion import Motion
from eightcount_api.errors import NotFoundError, NotNowError
from eightcount_api.tracks import MIN_DANCERS, describe_tracks
from eightcount_api.v1 import rehearsals_pb2 as pb
from eightcount_progress.rehearsals import store
from eightcount_progress.rehearsals.files import plan_tidying, tidy
from eightcount_progress.tables.rehearsals import RehearsalRow
from eightcount_service.identity import Caller
from eightcount_service.orphans import delete_if_erased
from eightcount_service.rehearsal_files import RehearsalFiles
from eightcount_service.runtime import Runtime
from eightcount_service.tables import now

WAIT = timedelta(days=1)
_TOO_FEW = "Fewer than two dancers were found. Record it again with everyone in full view."
_EXPIRED = {
    pb.REHEARSAL_STATE_TRACKING: "The recording waited a day to be looked at, and has been deleted. Send it again.",
    pb.REHEARSAL_STATE_MATCHING: "Its dancers were not matched within a day, so they were deleted. Start it again.",
}


def start_tracking(row: RehearsalRow, source: pb.RehearsalSource.ValueType) -> None:
    """A rig may try again after a failure. Uploads are gone by then."""
    tries_again = row.state == pb.REHEARSAL_STATE_FAILED and source == pb.REHEARSAL_SOURCE_RIG
    if row.source != source:
        raise NotNowError("This rehearsal was started for another kind of recording. Start a new one.")
    if row.state != pb.REHEARSAL_STATE_OPEN and not tries_again:
        raise NotNowError("This rehearsal has had its recording. Start a new one.")
    row.state, row.failure, row.danced_at, row.due_at = pb.REHEARSAL_STATE_TRACKING, "", now(), now() + WAIT


async def offer_tracks(
    runtime: Runtime, studio_id: str, rehearsal_id: str, motions: Sequence[Motion], found: pb.RehearsalTracks
) -> None:
    """A rig's, on the shared clock. NotFoundError unless the rehearsal is waiting for them."""
    _require_tracking(await store.read(runtime.database, rehearsal_id, Caller.service(studio_id)))
    if len(motions) < MIN_DANCERS:
        await finish_tracking(runtime, studio_id, rehearsal_id, _TOO_FEW)
        return
    files, described = RehearsalFiles(studio_id, rehearsal_id), pb.RehearsalTracks(tracks=describe_tracks(motions))
    described.MergeFrom(found)
    for track, motion in zip(described.tracks, motions, strict=True):
        await runtime.blobs.put(files.track(track.number), await asyncio.to_thread(npz_bytes, motion))
    await runtime.blobs.put(files.tracks, described.SerializeToString())
    await finish_tracking(runtime, studio_id, rehearsal_id)


async def finish_tracking(runtime: Runtime, studio_id: str, rehearsal_id: str, failure: str = "") -> None:
    """NotFoundError unless it was waiting for this. Whatever was written for it in vain is deleted."""
    caller, files = Caller.service(studio_id), RehearsalFiles(studio_id, rehearsal_id)
    try:
        async with runtime.database.writing(studio_id) as session:
            row = await store.find(session, rehearsal_id, caller)
            if was_tracking := row.state == pb.REHEARSAL_STATE_TRACKING:
                row.state = pb.REHEARSAL_STATE_FAILED if failure else pb.REHEARSAL_STATE_MATCHING
                row.failure, row.due_at = failure, now() + WAIT
            tidying = await plan_tidying(session, row)
    except NotFoundError:
        await runtime.blobs.delete_folder(files.waiting)
        await delete_if_erased(runtime, studio_id)
        raise
    await tidy(runtime, tidying)
    if not was_tracking:
        _require_tracking(row)


async def attend(runtime: Runtime, seen: RehearsalRow) -> None:
    """Its deadline has come. One that held something says for a day why it is gone."""
    async with runtime.database.writing(seen.studio_id) as session:
        row = await store.find(session, seen.rehearsal_id, Caller.service(seen.studio_id))
        if row.state != seen.state:
            return
        if failure := _EXPIRED.get(pb.RehearsalState.ValueType(row.state)):
            row.state, row.failure, row.due_at = pb.REHEARSAL_STATE_FAILED, failure, now() + WAIT
            await plan_tidying(session, row)
        else:
            await store.remove(runtime.database, session, row, with_takes=False)


def _require_tracking(row: RehearsalRow) -> None:
    if row.state != pb.REHEARSAL_STATE_TRACKING:
        raise NotFoundError("This rehearsal is not waiting for tracks.")
