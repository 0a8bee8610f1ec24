"""A dancer with something in every place that stores anything, and what export, erasure and retention do with it."""

import asyncio
import io
import json
import time
from contextlib import asynccontextmanager
from dataclasses import replace
from datetime import timedelta
from zipfile import ZipFile

import pytest
from google.protobuf.empty_pb2 import Empty

from eightcount.demo import faults
from eightcount.demo.routine import teacher_motion
from eightcount.motion.files.npz import motion_from_npz_bytes
from eightcount_api.conversions import pack_joints
from eightcount_api.errors import ForbiddenError, InvalidError, NotFoundError, NotNowError, NotSignedInError
from eightcount_api.link import make_seed, public_key
from eightcount_api.v1 import members_pb2, progress_pb2, rigs_pb2, sign_ins_pb2
from eightcount_api.v1 import privacy_pb2 as pb
from eightcount_api.v1.advice_pb2_grpc import AdviceServiceStub
from eightcount_api.v1.members_pb2_grpc import MemberServiceStub
from eightcount_api.v1.privacy_pb2_grpc import PrivacyServiceStub
from eightcount_api.v1.progress_pb2_grpc import TakeServiceStub
from eightcount_api.v1.rigs_pb2_grpc import RigServiceStub
from eightcount_api.v1.sign_ins_pb2_grpc import SignInServiceStub
from eightcount_api.v1.studios_pb2_grpc import StudioServiceStub
from eightcount_edge.hosted.pairing import Pairing
from eightcount_edge.hosted.rig import ConnectedRig
from eightcount_edge.hosted.simulated import SimulatedFloor
from eightcount_service.identity import Caller
from eightcount_studio.privacy import erasures, retention
from tests.services.cast import new_lesson, new_studio, sign_in
from tests.services.stack import eventually, files_holding
from tests.services.takes import get_take, import_take, reviewed

# The child holds this pose on the rig, so its bytes give away any copy of their chunks.
POSE = faults.placed(teacher_motion().between(5, 5.01), body_scale=0.77)
POSE_BYTES = pack_joints(POSE.joints_m, POSE.confidence)[:32]
VIDEO = b"a child's video " * 100


@pytest.fixture(autouse=True)
def _quick_retries(monkeypatch):
    monkeypatch.setattr(erasures, "_AGAIN_AFTER", timedelta(seconds=0.5))


class Scene:
    async def build(self, stack):
        await stack.start()
        self.stack, self.cast = stack, await new_studio(stack, demo=True)
        cast = self.cast
        self.lesson = await new_lesson(stack, cast)
        self.token = (await sign_in(stack, cast.child)).token
        self.name = (await self.member(cast.child)).name
        self.take, self.classmates_take = [await self.reviewed_take(each) for each in (cast.child, cast.classmate)]
        takes = stack.stub(TakeServiceStub, cast.child)
        homework = await takes.StartHomework(progress_pb2.StartHomeworkRequest(lesson_id=self.lesson.lesson_id))
        await stack.blobs.put((await takes.UploadVideo(progress_pb2.TakeRequest(take_id=homework.take_id))).key, VIDEO)
        return self

    async def member(self, caller):
        request = members_pb2.MemberRequest(member_id=caller.member_id)
        return await self.stack.stub(MemberServiceStub, self.cast.service).GetMember(request)

    async def reviewed_take(self, dancer, **how):
        stack, cast = self.stack, self.cast
        motion = faults.late(teacher_motion(), 0.1)
        take = await reviewed(stack, cast, await import_take(stack, cast, self.lesson, motion, dancer=dancer, **how))
        await stack.stub(AdviceServiceStub, dancer).GetAdvice(progress_pb2.TakeRequest(take_id=take.take_id))
        rating = progress_pb2.Rating(take_id=take.take_id, scores={"timing": 5})
        await stack.stub(TakeServiceStub, cast.teacher).RateTake(rating)
        return take

    async def strand_a_take(self):
        """Its chunks end up in progress's rows, in NATS's stream and in the spool of a rig that is now off."""
        stack, seed = self.stack, make_seed()
        rigs = stack.stub(RigServiceStub, self.cast.teacher)
        code = (await rigs.AddRig(rigs_pb2.AddRigRequest(name="Rig"))).code
        paired = await rigs.PairRig(rigs_pb2.PairRigRequest(code=code, public_key=public_key(seed)))
        self.pairing = Pairing(**{field.name: value for field, value in paired.ListFields()}, seed=seed)
        self.rig_folder = stack.settings.folder / "rig"
        self.rig_folder.mkdir()
        async with self.rig_on() as rig:
            await eventually(lambda: rig.clock.shared.ready)
            request = progress_pb2.StartTakeRequest(rig_id=paired.rig_id, lesson_id=self.lesson.lesson_id)
            await stack.stub(TakeServiceStub, self.cast.child).StartTake(request)
            await eventually(lambda: self.holders(POSE_BYTES, within="databases"))
            await stack.stop("progress")
            await eventually(lambda: files_holding(stack.nats.store, POSE_BYTES))
            stack.nats.kill()
            await eventually(lambda: files_holding(self.rig_folder, POSE_BYTES))
        stack.nats.start()
        await stack.start("progress")

    @asynccontextmanager
    async def rig_on(self):
        def dancer(screen_id, times_s):
            joints_m, confidence = (each.repeat(len(times_s), 0) for each in (POSE.joints_m, POSE.confidence))
            return replace(POSE, times_s=times_s, joints_m=joints_m, confidence=confidence)

        rig = ConnectedRig(self.pairing, self.rig_folder, SimulatedFloor(dancer))
        running = asyncio.create_task(rig.run())
        try:
            yield rig
        finally:
            rig.stop()
            await running

    async def export(self, asker, member_id=""):
        privacy = self.stack.stub(PrivacyServiceStub, asker)
        export = await privacy.StartExport(pb.StartExportRequest(member_id=member_id))
        return pb.ExportLookup(export_id=export.export_id)

    async def download(self, asker, export):
        privacy = self.stack.stub(PrivacyServiceStub, asker)

        async def ready():
            return (await privacy.GetExport(export)).ready

        await eventually(ready)
        return ZipFile(io.BytesIO(await self.stack.blobs.get((await privacy.DownloadExport(export)).key)))

    async def erasure_reaches(self, erasure, **state):
        async def reached():
            lookup = pb.ErasureLookup(erasure_id=erasure.erasure_id)
            found = await self.stack.stub(PrivacyServiceStub, Caller.public()).GetErasure(lookup)
            return all(getattr(found, name) == value for name, value in state.items())

        await eventually(reached)

    async def holders(self, *needles, within=""):
        """Every file, blob and Postgres dump with one of these in it. Zip files are opened."""
        needles = [each.encode() if isinstance(each, str) else each for each in needles]
        stored = (
            {} if within else {key: await self.stack.blobs.get(key) for key in await self.stack.blobs.sizes("studios")}
        )
        for key in [key for key in stored if key.endswith(".zip")]:
            stored[key] = contents_of(ZipFile(io.BytesIO(stored[key])))
        if url := self.stack.settings.database_url:
            stored["postgres"] = await asyncio.to_thread(self.postgres.dump, url.get_secret_value())
        spellings = [*needles, *(each.hex().encode() for each in needles)]
        found = [key for key, content in stored.items() if any(each in key.encode() + content for each in spellings)]
        return [*found, *files_holding(self.stack.settings.folder / within, *needles)]


def contents_of(archive):
    return b"".join(name.encode() + archive.read(name) for name in archive.namelist())


def rows_of(archive, table):
    return [json.loads(line) for line in archive.read(f"tables/{table}.jsonl").splitlines()]


@pytest.fixture
async def scene(stack):
    return await Scene().build(stack)


@pytest.fixture
async def either_scene(either_stack, request):
    scene = await Scene().build(either_stack)
    scene.postgres = either_stack.settings.database_url and request.getfixturevalue("postgres")
    return scene


async def test_after_erasure_no_storage_holds_anything_of_the_member(either_scene):
    scene, stack, cast = either_scene, either_scene.stack, either_scene.cast
    await scene.strand_a_take()
    studios_export = await scene.export(cast.owner)
    await scene.download(cast.owner, studios_export)
    await scene.download(cast.guardian, await scene.export(cast.guardian, cast.child.member_id))
    traces = (cast.child.member_id, scene.name, POSE_BYTES, VIDEO)
    assert all([await scene.holders(trace) for trace in traces])

    request = pb.EraseMemberRequest(member_id=cast.child.member_id)
    erasure = await stack.stub(PrivacyServiceStub, cast.guardian).EraseMember(request)
    with pytest.raises(NotSignedInError):
        await stack.stub(SignInServiceStub, Caller.public()).Authenticate(
            sign_ins_pb2.AuthenticateRequest(token=scene.token)
        )
    await scene.erasure_reaches(erasure, complete=False, waiting_rigs=1)
    async with scene.rig_on():
        await scene.erasure_reaches(erasure, complete=True)
    remade = await scene.download(cast.owner, studios_export)
    assert await scene.holders(*traces) == []
    assert [row["take_id"] for row in rows_of(remade, "progress_takes")] == [scene.classmates_take.take_id]
    assert await get_take(stack, cast, scene.classmates_take) == scene.classmates_take


async def test_after_a_studios_erasure_nothing_of_it_is_stored_and_its_rig_is_out(either_scene):
    scene, stack, cast = either_scene, either_scene.stack, either_scene.cast
    other = await new_studio(stack)
    await scene.strand_a_take()
    privacy = stack.stub(PrivacyServiceStub, cast.owner)
    with pytest.raises(InvalidError, match="name"):
        await privacy.EraseStudio(pb.EraseStudioRequest(name="Another"))
    name = (await stack.stub(StudioServiceStub, cast.owner).GetStudio(Empty())).name
    erasure = await privacy.EraseStudio(pb.EraseStudioRequest(name=f" {name.upper()}"))
    await scene.erasure_reaches(erasure, complete=False, waiting_rigs=1)
    async with scene.rig_on() as rig:
        await scene.erasure_reaches(erasure, complete=True)
        await eventually(lambda: "authoriz" in rig.link.last_error.lower())
    members = [each.member_id for each in (cast.owner, cast.teacher, cast.guardian, cast.child, cast.classmate)]
    assert await scene.holders(*members, name, scene.name, POSE_BYTES, VIDEO) == []
    assert await scene.holders(cast.studio_id, within="databases") == []
    assert await stack.stub(StudioServiceStub, other.owner).GetStudio(Empty())


async def test_an_export_holds_all_of_the_member_and_nothing_of_a_classmate_even_when_suspended(scene):
    cast = scene.cast
    guardian = replace(cast.guardian, suspended=True)
    archive = await scene.download(guardian, await scene.export(guardian, cast.child.member_id))
    assert [row["name"] for row in rows_of(archive, "studio_members")] == [scene.name]
    assert [row["review"] for row in rows_of(archive, "progress_reviews")] == [scene.take.review]
    assert all(len(rows_of(archive, table)) == 1 for table in ("advice_given", "progress_ratings", "studio_consents"))
    [motion] = [name for name in archive.namelist() if name.endswith(".npz")]
    assert motion_from_npz_bytes(archive.read(motion)).duration_s == pytest.approx(teacher_motion().duration_s)
    everything = contents_of(archive)
    assert VIDEO in everything
    assert cast.classmate.member_id.encode() not in everything
    assert b"_hash" not in everything


async def test_only_those_who_speak_for_a_member_can_export_or_erase_them(stack):
    await stack.start("studio", "video")
    cast = await new_studio(stack)
    await new_lesson(stack, cast)
    for asker, member, refusal in (
        (cast.child, cast.child, ForbiddenError),
        (cast.teacher, cast.child, ForbiddenError),
        (cast.classmate, cast.child, NotFoundError),
        (cast.guardian, cast.classmate, NotFoundError),
    ):
        privacy = stack.stub(PrivacyServiceStub, asker)
        with pytest.raises(refusal):
            await privacy.StartExport(pb.StartExportRequest(member_id=member.member_id))
        with pytest.raises(refusal):
            await privacy.EraseMember(pb.EraseMemberRequest(member_id=member.member_id))
        with pytest.raises(ForbiddenError):
            await privacy.StartExport(pb.StartExportRequest())
    for member, cause in ((cast.owner, "needs an owner"), (cast.teacher, "lessons")):
        with pytest.raises(NotNowError, match=cause):
            await stack.stub(PrivacyServiceStub, cast.owner).EraseMember(
                pb.EraseMemberRequest(member_id=member.member_id)
            )


async def test_takes_older_than_the_studio_keeps_go_from_every_service(scene):
    stack, cast = scene.stack, scene.cast
    studio = await stack.stub(StudioServiceStub, cast.owner).GetStudio(Empty())
    old = await scene.reviewed_take(cast.child, days_ago=studio.retention_days + 1)
    assert old.started_at.ToSeconds() < time.time() - 86_400 * studio.retention_days
    await retention.expire(stack.runtimes["studio"], studio)
    everything = contents_of(await scene.download(cast.owner, await scene.export(cast.owner)))
    assert old.take_id.encode() not in everything
    assert scene.take.take_id.encode() in everything
