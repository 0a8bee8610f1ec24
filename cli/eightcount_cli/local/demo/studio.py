"""Makes the demo studio through the services' own calls: members, two lessons, six weeks of takes and a rig."""

import asyncio
import time
from dataclasses import replace

from pydantic import BaseModel

from eightcount.demo import faults
from eightcount.demo.routine import DURATION_S, count_grid, teacher_motion
from eightcount.demo.tune import recorded_music
from eightcount.motion.files.npz import npz_bytes
from eightcount.motion.motion import Motion
from eightcount.music.audio import wav_bytes
from eightcount.music.labels import labels_text
from eightcount.timing.timeline import Mark, Timeline
from eightcount_api.conversions import to_timeline
from eightcount_api.link import make_seed, public_key
from eightcount_api.v1 import lessons_pb2, members_pb2, progress_pb2, rigs_pb2, studios_pb2
from eightcount_api.v1.lessons_pb2_grpc import LessonServiceStub
from eightcount_api.v1.members_pb2_grpc import MemberServiceStub
from eightcount_api.v1.options_pb2 import Role
from eightcount_api.v1.progress_pb2_grpc import TakeWorkServiceStub
from eightcount_api.v1.rigs_pb2_grpc import RigServiceStub
from eightcount_api.v1.studios_pb2_grpc import StudioServiceStub
from eightcount_service.blobs import Blobs
from eightcount_service.identity import Caller
from eightcount_service.rpc import Peers

_PAST_TAKES = 9
_DAYS_BETWEEN_TAKES = 5


class DemoStudio(BaseModel):
    studio_id: str
    owner_id: str
    dancer_id: str
    rig_id: str
    rig_jwt: str
    rig_seed: str


async def make_studio(peers: Peers, blobs: Blobs) -> DemoStudio:
    request = studios_pb2.CreateStudioRequest(
        name="Demo studio (synthetic data)", owner_name="Demo teacher", owner_email="teacher@demo.invalid", demo=True
    )
    made = await peers.stub(StudioServiceStub, Caller(Role.ROLE_OPERATOR)).CreateStudio(request)
    owner = Caller(Role.ROLE_OWNER, made.studio.studio_id, made.owner_id)
    dancer_id = await _add_dancer(peers, owner)
    lessons = {"Demo: the whole routine": DURATION_S, "Demo: the first two eights": count_grid().time_s(17) + 0.2}
    for title, end_s in lessons.items():
        await _add_history(peers, owner, dancer_id, await _add_lesson(peers, blobs, owner, title, end_s))

    rigs, seed = peers.stub(RigServiceStub, owner), make_seed()
    code = (await rigs.AddRig(rigs_pb2.AddRigRequest(name="Demo rig (simulated)"))).code
    rig = await rigs.PairRig(rigs_pb2.PairRigRequest(code=code, public_key=public_key(seed)))
    ids = {"studio_id": owner.studio_id, "owner_id": owner.member_id, "dancer_id": dancer_id, "rig_id": rig.rig_id}
    return DemoStudio(**ids, rig_jwt=rig.jwt, rig_seed=seed)


async def _add_dancer(peers: Peers, owner: Caller) -> str:
    """A child, with a guardian who has consented."""
    add = peers.stub(MemberServiceStub, owner).AddMember
    guardian_id = (await add(members_pb2.AddMemberRequest(name="Demo guardian", role=Role.ROLE_GUARDIAN))).member_id
    child = members_pb2.AddMemberRequest(name="Demo dancer", role=Role.ROLE_STUDENT, guardian_ids=[guardian_id])
    dancer_id = (await add(child)).member_id
    guardian = Caller(Role.ROLE_GUARDIAN, owner.studio_id, guardian_id, child_ids=(dancer_id,))
    consent = members_pb2.SetConsentRequest(member_id=dancer_id, consent=members_pb2.Consent(recording=True))
    await peers.stub(MemberServiceStub, guardian).SetConsent(consent)
    return dancer_id


async def _add_lesson(peers: Peers, blobs: Blobs, owner: Caller, title: str, end_s: float) -> lessons_pb2.Lesson:
    lessons = peers.stub(LessonServiceStub, owner)
    lesson_id = (await lessons.CreateLesson(lessons_pb2.CreateLessonRequest(title=title))).lesson_id
    for kind, name, content in (
        (lessons_pb2.LESSON_FILE_MOTION, "routine.npz", npz_bytes(teacher_motion().between(0, end_s))),
        (lessons_pb2.LESSON_FILE_MUSIC, "music.wav", wav_bytes(recorded_music(0, end_s))),
        (lessons_pb2.LESSON_FILE_COUNTS, "counts.txt", labels_text(count_grid()).encode()),
    ):
        slot = await lessons.UploadLessonFile(lessons_pb2.LessonUpload(lesson_id=lesson_id, kind=kind, file_name=name))
        await blobs.put(slot.key, content)
    lesson = await lessons.SubmitLesson(lessons_pb2.SubmitLessonRequest(lesson_id=lesson_id))
    while lesson.state == lessons_pb2.LESSON_STATE_PREPARING:
        await asyncio.sleep(0.1)
        lesson = await lessons.GetLesson(lessons_pb2.LessonRequest(lesson_id=lesson_id))
    return lesson


async def _add_history(peers: Peers, owner: Caller, dancer_id: str, lesson: lessons_pb2.Lesson) -> None:
    for number in range(_PAST_TAKES):
        start_s = time.time() - (_PAST_TAKES - number) * _DAYS_BETWEEN_TAKES * 86_400
        motion = _improving(number).between(0, lesson.end_s)
        request = progress_pb2.ImportTakeRequest(
            dancer_id=dancer_id,
            lesson_id=lesson.lesson_id,
            timeline=to_timeline(Timeline([Mark(start_s, 0, 1)], start_s + lesson.end_s)),
            motion=npz_bytes(replace(motion, times_s=start_s + motion.times_s)),
        )
        await peers.stub(TakeWorkServiceStub, Caller.service(owner.studio_id)).ImportTake(request)


def _improving(number: int) -> Motion:
    """The faults shrink from take to take, with a setback now and then."""
    left, grid = 1 - 0.07 * number + 0.12 * (number % 3 == 2), count_grid()
    motion = faults.smaller(faults.late(teacher_motion(), 0.14 * left), 1 - 0.3 * left)
    motion = faults.wrong_arm(motion, faults.LEFT_ARM, grid.time_s(9), grid.time_s(12.6), degrees=-65 * left)
    return faults.wobbly(motion, 4 * left, seed=number)
