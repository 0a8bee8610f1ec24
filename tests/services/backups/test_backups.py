"""Backups of a running system, restored into empty ones by the operator's commands."""

import asyncio
import itertools
import json
from datetime import timedelta

import pytest
from prometheus_client import REGISTRY
from sqlalchemy import select

from eightcount.demo import faults
from eightcount.demo.routine import teacher_motion
from eightcount.errors import BadInputError
from eightcount_api.errors import NotFoundError, NotNowError
from eightcount_api.v1 import members_pb2, privacy_pb2, rigs_pb2
from eightcount_api.v1 import progress_pb2 as pb
from eightcount_api.v1.members_pb2_grpc import MemberServiceStub
from eightcount_api.v1.privacy_pb2_grpc import PrivacyServiceStub
from eightcount_api.v1.progress_pb2_grpc import TakeServiceStub, TakeWorkServiceStub
from eightcount_api.v1.rigs_pb2_grpc import RigServiceStub
from eightcount_cli.backups import layout, making
from eightcount_cli.backups.restoring import list_backups, restore
from eightcount_progress import service as progress
from eightcount_progress.tables import takes
from eightcount_service import backups
from eightcount_studio.tables import privacy, rigs
from tests.services.cast import set_consent
from tests.services.progress.scene import Scene, chunks_of, dance, named, played
from tests.services.stack import Stack, eventually, files_holding
from tests.services.takes import get_take, import_take, reviewed


@pytest.fixture(autouse=True)
def _quick_sweeps(monkeypatch):
    monkeypatch.setattr(progress, "SWEEP_S", 0.1)


def successor(old, folder, **storage):
    """An empty system, with a NATS of its own."""
    return Stack(folder, hash_secret=old.settings.secret, backup_url=old.settings.backup_url, **storage)


async def rows_of(stack, service, query):
    async with stack.runtimes[service].database.reading() as session:
        return (await session.scalars(query)).all()


async def journalled(stack):
    async def sent():
        tables = {"studio": privacy.JournalRow, "progress": takes.JournalRow}
        return not any([await rows_of(stack, name, select(it).filter_by(sent=False)) for name, it in tables.items()])

    await eventually(sent)


async def motion_of(stack, cast, take):
    work = await stack.stub(TakeWorkServiceStub, cast.service).GetTakeWork(named(take))
    return await stack.blobs.get(work.motion_key)


async def test_a_backup_under_load_restores_every_take_and_review_and_then_replays_what_came_later(
    tmp_path, postgres, s3
):
    def hosted():
        return {"database_url": postgres.new_database(), "blob_url": s3.new_url()}

    async with Stack(tmp_path / "old", backup_url=s3.new_url(), **hosted()) as old:
        scene = await Scene.made(old, demo=True)
        cast, made, loaded = scene.cast, [], asyncio.Event()
        await old.start("scoring", "advice", "calibration", "video")
        assert REGISTRY.get_sample_value("eightcount_last_backup_timestamp_seconds") == 0

        async def load():
            for number, dancer in enumerate(itertools.cycle((cast.child, cast.classmate))):
                if loaded.is_set():
                    return
                motion = faults.late(teacher_motion(), 0.02 * number)
                made.append(await import_take(old, cast, scene.lesson, motion, dancer=dancer))
                # One is always waiting for its review.
                await reviewed(old, cast, made[max(number - 1, 0)])

        loading = asyncio.create_task(load())
        await eventually(lambda: len(made) >= 4 or loading.done())
        before = len(made)
        await making.make_backup(old.settings, 30)
        await eventually(lambda: len(made) > before or loading.done())
        loaded.set()
        await loading
        originals = {take.take_id: await reviewed(old, cast, take) for take in made}

        async with successor(old, tmp_path / "equal", **hosted()) as new:
            # Its services are running already, as they are on Kubernetes.
            await new.start("studio", "progress", "scoring")
            await restore(new.settings, None)
            take_ids = await rows_of(new, "progress", select(takes.TakeRow.take_id))
            assert len(take_ids) >= before
            assert set(take_ids) == set(list(originals)[: len(take_ids)])
            for take in map(originals.get, take_ids):
                assert await reviewed(new, cast, take) == take
                assert await motion_of(new, cast, take) == await motion_of(old, cast, take)
            with pytest.raises(BadInputError, match="not empty"):
                await restore(new.settings, None)

        erase = privacy_pb2.EraseMemberRequest(member_id=cast.child.member_id)
        await old.stub(PrivacyServiceStub, cast.guardian).EraseMember(erase)
        await set_consent(old, cast.classmate, cast.classmate, recording=False)
        await scene.takes(cast.classmate).DeleteTake(named(made[1]))
        await old.stub(RigServiceStub, cast.owner).RevokeRig(rigs_pb2.RigRequest(rig_id=scene.rig.subjects.rig_id))
        guardian = members_pb2.MemberRequest(member_id=cast.guardian.member_id)
        await old.stub(MemberServiceStub, cast.owner).RemoveMember(guardian)
        await journalled(old)
        revoked = await rows_of(old, "studio", select(rigs.RevokedKeyRow.public_key))

    storage = hosted()
    async with successor(old, tmp_path / "later", **storage) as new:
        await restore(new.settings, None)
        # Before any service has run, only the erasure that they are to finish names the child.
        assert postgres.dump(storage["database_url"]).count(cast.child.member_id.encode()) == 1
        await new.start("studio", "progress")
        journal = await backups.open_store(new.settings, tmp_path).sizes("journal")
        stored = " ".join([*await new.blobs.sizes("studios"), *journal])
        assert cast.child.member_id not in stored
        assert made[1].take_id not in stored
        assert made[3].take_id in stored
        with pytest.raises(NotFoundError):
            await get_take(new, cast, made[1])
        request = pb.StartHomeworkRequest(lesson_id=scene.lesson.lesson_id)
        with pytest.raises(NotNowError, match="turned recording off"):
            await new.stub(TakeServiceStub, cast.classmate).StartHomework(request)
        assert (await new.stub(MemberServiceStub, cast.owner).GetMember(guardian)).removed
        assert revoked
        assert await rows_of(new, "studio", select(rigs.RevokedKeyRow.public_key)) == revoked


async def test_takes_whose_blobs_change_after_the_snapshot_keep_a_motion_and_old_backups_are_pruned(
    tmp_path, monkeypatch
):
    folder = tmp_path / "the backups"
    async with Stack(tmp_path / "old", backup_url=folder.as_uri()) as old:
        scene = await Scene.made(old)
        cast = scene.cast
        await old.start("scoring", "advice", "calibration")
        await old.stop("scoring")
        # A no that the backup has seen overturned must not be replayed.
        await set_consent(old, cast.guardian, cast.child, recording=False)
        await set_consent(old, cast.guardian, cast.child, recording=True)
        waiting = await scene.recorded()
        homework = await scene.takes().HandIn(named(await scene.uploaded()))
        partial, timeline = await scene.start(), played()
        *early, last = chunks_of(dance(timeline))
        await scene.report(partial, timeline)
        await scene.rig.send(partial, *early)
        await scene.consumed()
        await scene.bring_deadline(partial)
        await scene.reaches(partial, pb.TAKE_STATE_RECORDED)
        copy_blobs, late = making._copy_blobs, []

        async def after_changes(*arguments):
            await scene.track(homework)
            await scene.rig.send(partial, last)
            await scene.holds_only(partial, (await scene.reaches(partial, pb.TAKE_STATE_RECORDED, 2)).motion_key)
            late.append(await scene.recorded())
            return await copy_blobs(*arguments)

        with monkeypatch.context() as patch:
            patch.setattr(making, "_copy_blobs", after_changes)
            await making.make_backup(old.settings, 30)
        await journalled(old)

        async with successor(old, tmp_path / "new") as new:
            with pytest.raises(BadInputError, match="another secret"):
                await restore(new.settings.model_copy(update={"hash_secret": None}), None)
            [table] = folder.glob("parts/*/progress_takes.*")
            whole = table.read_bytes()
            table.write_bytes(whole[:-20])
            with pytest.raises(BadInputError, match="damaged"):
                await restore(new.settings, None)
            with pytest.raises(BadInputError, match="this system is empty"):
                await making.make_backup(new.settings, 30)
            table.write_bytes(whole)
            assert "Takes: 3. Takes with no motion: 0." in await restore(new.settings, None)
            assert not files_holding(new.settings.folder, late[0].take_id)
            await new.start("studio", "progress", "scoring")
            for take in (waiting, homework, partial):
                assert json.loads((await reviewed(new, cast, take)).review)["scorer_version"]
                assert await motion_of(new, cast, take)

        assert "of which new: 0. Old backups pruned: 0" in await making.make_backup(old.settings, 30)
        copies = len(list(folder.glob("blobs/*/*")))
        await scene.takes().DeleteTake(named(waiting))
        monkeypatch.setattr(layout, "LONGEST_BACKUP", timedelta(0))
        await making.make_backup(old.settings, 0)
        assert [path.name for path in folder.glob("parts/*")] == await list_backups(old.settings)
        assert (len(list(folder.glob("parts/*"))), len(list(folder.glob("blobs/*/*")))) == (1, copies - 1)
