"""What consent, deletion, retention, erasure, export and a restore do to rehearsals. The dancers are synthetic."""

import io
from datetime import timedelta
from zipfile import ZipFile

import pytest

from eightcount_api.errors import NotFoundError
from eightcount_api.ids import new_id
from eightcount_api.v1 import rehearsals_pb2 as pb
from eightcount_api.v1.upkeep_pb2 import ExpireRequest
from eightcount_api.v1.upkeep_pb2_grpc import UpkeepServiceStub
from eightcount_cli.backups import making
from eightcount_cli.backups.restoring import restore
from eightcount_service.rehearsal_files import RehearsalFiles
from eightcount_service.tables import now
from eightcount_studio.people import plans
from tests.services.backups.test_backups import journalled, successor
from tests.services.cast import set_consent
from tests.services.rehearsals.troupe import EVERYTHING, SOUND, VIDEO, Troupe, danced, trace_of
from tests.services.stack import Stack, eventually, files_holding

RATINGS = [{"first_count": 1, "rating": 7}]


async def exported(troupe, asker, member_id):
    export = await troupe.ask("StartExport", asker, member_id=member_id)

    async def ready():
        return (await troupe.ask("GetExport", asker, export_id=export.export_id)).ready

    await eventually(ready)
    download = await troupe.ask("DownloadExport", asker, export_id=export.export_id)
    with ZipFile(io.BytesIO(await troupe.stack.blobs.get(download.key))) as archive:
        return b"".join(map(archive.read, archive.namelist()))


async def test_a_groups_video_goes_with_any_dancers_consent_take_or_erasure_and_is_in_no_familys_export(stack):
    await stack.start("studio", "calibration", "progress", "scoring", "advice")
    troupe, folder = await Troupe.of(stack), stack.settings.folder
    cast, third = troupe.cast, await troupe.new_adult("Third")

    async def expire(takes_days, videos_days):
        before = {"takes_before": now() - timedelta(takes_days), "videos_before": now() - timedelta(videos_days)}
        await stack.stub(UpkeepServiceStub, cast.service, "progress").Expire(ExpireRequest(**before))

    rehearsal = await troupe.with_video()
    assert await stack.blobs.get((await troupe.about(rehearsal, "DownloadRehearsalVideo")).key) == VIDEO
    await set_consent(stack, cast.guardian, cast.child, recording=True)
    with pytest.raises(NotFoundError):
        await troupe.about(rehearsal, "DownloadRehearsalVideo")
    assert not files_holding(folder, VIDEO, SOUND)

    # Nobody looks at these, so the hourly round has to.
    for withdrawn, videos_days in ((True, 30), (False, 0)):
        await set_consent(stack, cast.guardian, cast.child, **EVERYTHING)
        await troupe.with_video()
        await expire(700, 30)
        assert files_holding(folder, VIDEO)
        await set_consent(stack, cast.guardian, cast.child, recording=True, keeping_video=not withdrawn)
        await expire(700, videos_days)
        assert not files_holding(folder, VIDEO, SOUND)
    await stack.blobs.put(RehearsalFiles(cast.studio_id, new_id()).track(1), b"left by a worker that died")
    await expire(0, 0)
    assert not files_holding(folder, b"left by a worker that died")
    assert not (await troupe.ask("ListRehearsals")).rehearsals

    trio = await troupe.with_video([*troupe.pair, third])
    await troupe.about(trio, "ChangeRehearsal", leader_id=third.member_id)
    await troupe.about(trio, "RateRehearsal", ratings=RATINGS)
    await troupe.ask("DeleteTake", third, take_id=trio.dancers[2].take_id)
    assert not files_holding(folder, VIDEO, SOUND, trace_of(danced(2)))
    [left] = (await troupe.ask("ListRehearsals", couples=True)).rehearsals
    assert (left.dancers, left.leader_id) == (trio.dancers[:2], "")
    assert not (await troupe.about(trio, "GetRehearsalRatings")).ratings
    await troupe.about(trio, "DeleteRehearsal", with_takes=True)
    assert not files_holding(folder, trace_of(danced(0)), trace_of(danced(1)))

    await troupe.with_video()
    unmatched = await troupe.filmed([danced(3), danced(4)])
    await plans._measure(stack.runtimes["studio"], cast.studio_id)
    stored_bytes = sum((await stack.blobs.sizes("studios")).values())
    assert (await troupe.ask("GetUsage", cast.owner)).storage_mb == pytest.approx(stored_bytes / 1e6)
    await stack.start("video")
    family, whole = await exported(troupe, cast.guardian, cast.child.member_id), await exported(troupe, cast.owner, "")
    shown = [trace_of(danced(0)), trace_of(danced(1)), cast.classmate.member_id.encode(), VIDEO, trace_of(danced(3))]
    assert [each in family for each in shown] == [True, False, False, False, False]
    assert [each in whole for each in shown] == [True, True, True, True, False]

    await troupe.about(unmatched, "DeleteRehearsal")
    erasure = await troupe.ask("EraseMember", cast.guardian, member_id=cast.child.member_id)

    async def erased():
        return (await troupe.ask("GetErasure", erasure_id=erasure.erasure_id)).complete

    await eventually(erased)
    assert not files_holding(folder, VIDEO, SOUND, cast.child.member_id, trace_of(danced(0)))
    assert files_holding(folder, trace_of(danced(1)))


async def test_a_backup_holds_no_unmatched_track_and_a_restore_brings_back_no_video_that_had_to_go(tmp_path):
    async with Stack(tmp_path / "old", backup_url=(tmp_path / "backups").as_uri()) as old:
        await old.start("studio", "calibration", "progress", "scoring", "advice")
        troupe = await Troupe.of(old)
        erased, withdrawing = await troupe.new_adult("Erased"), await troupe.new_adult("Withdrawing")
        partners = [troupe.cast.classmate, erased, withdrawing, troupe.cast.classmate, troupe.cast.classmate]
        kept, *lost, deleted = [await troupe.with_video([troupe.cast.child, partner]) for partner in partners]
        unmatched = await troupe.filmed([danced(3), danced(4)])
        await old.start("video")
        await making.make_backup(old.settings, 30)
        assert files_holding(tmp_path / "backups", trace_of(danced(0)))
        assert not files_holding(tmp_path / "backups", trace_of(danced(3)))

        await troupe.ask("EraseMember", erased, member_id=erased.member_id)
        await set_consent(old, withdrawing, withdrawing, recording=True)
        await troupe.ask("DeleteTake", take_id=lost[2].dancers[1].take_id)
        await troupe.about(deleted, "DeleteRehearsal")
        await journalled(old)

    async with successor(old, tmp_path / "new") as new:
        await restore(new.settings, None)
        assert [path.parent.name for path in files_holding(tmp_path / "new", VIDEO)] == [kept.rehearsal_id]
        await new.start("studio", "progress")
        troupe.stack = new
        assert await troupe.about(kept) == kept
        assert [len((await troupe.about(each)).dancers) for each in lost] == [1, 2, 1]
        assert (await troupe.about(unmatched)).state == pb.REHEARSAL_STATE_FAILED
        with pytest.raises(NotFoundError):
            await troupe.about(deleted)
