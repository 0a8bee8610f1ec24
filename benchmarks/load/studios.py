"""Studios with a synthetic lesson each, made through the services' own calls."""

import asyncio
import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.demo import faults, routine
from eightcount.motion.files.npz import npz_bytes
from eightcount.motion.motion import Motion
from eightcount.music.grid import CountGrid
from eightcount.music.labels import labels_text
from eightcount_api.ids import new_id
from eightcount_api.link import make_seed, public_key
from eightcount_api.v1 import lessons_pb2, members_pb2, rigs_pb2, sign_ins_pb2, studios_pb2
from eightcount_api.v1.lessons_pb2_grpc import LessonServiceStub
from eightcount_api.v1.members_pb2_grpc import MemberServiceStub
from eightcount_api.v1.options_pb2 import Role
from eightcount_api.v1.rigs_pb2_grpc import RigServiceStub
from eightcount_api.v1.sign_ins_pb2_grpc import SignInServiceStub
from eightcount_api.v1.studios_pb2_grpc import StudioServiceStub
from eightcount_edge.hosted.pairing import Pairing
from eightcount_service.blobs import Blobs
from eightcount_service.identity import Caller
from eightcount_service.rpc import Peers

FPS = 30
_MARGIN_S = 0.5
_NOISE_M = 0.008


@dataclass(frozen=True, slots=True, eq=False)
class Routine:
    """The demo's routine, danced forwards and backwards for as long as it takes."""

    teacher: Motion
    grid: CountGrid
    duration_s: float

    @classmethod
    def of(cls, duration_s: float, bpm: float, first_count: int) -> "Routine":
        times_s, beat_s = np.arange(round(duration_s * FPS) + 1) / FPS, 60 / bpm
        counts = 4 * math.floor((duration_s - 2 * _MARGIN_S) / beat_s / 4)
        turn = routine.COUNTS - 1
        beats = turn - np.abs((first_count + (times_s - _MARGIN_S) / beat_s) % (2 * turn) - turn)
        shown_s, order = np.unique(routine.FIRST_COUNT_S + beats * routine.BEAT_S, return_inverse=True)
        teacher = Motion.from_joints(times_s, routine.routine_at(shown_s).joints_m[order])
        return cls(teacher, CountGrid(_MARGIN_S + beat_s * np.arange(counts + 1)), duration_s)

    @property
    def segment_ends_s(self) -> dict[tuple[int, int], float]:
        """By each one's first and last count."""
        firsts = range(1, len(self.grid.beats_s) + 1, 4)
        return {(first, after - 1): self.grid.time_s(after) for first, after in pairwise(firsts)}

    def student_m(self, random: np.random.Generator) -> FloatArray:
        """(frames, 33, 3), with small faults of their own and tracking noise."""
        motion = faults.smaller(faults.late(self.teacher, random.uniform(-0.03, 0.1)), random.uniform(0.8, 1))
        wrong_s = random.uniform(0, self.duration_s)
        motion = faults.wrong_arm(motion, faults.LEFT_ARM, wrong_s, wrong_s + 2, degrees=-35)
        motion = faults.placed(motion, body_scale=random.uniform(0.75, 1.1), turn_deg=random.uniform(-20, 20))
        return faults.noisy(motion, _NOISE_M, int(random.integers(2**31))).joints_m


@dataclass(frozen=True, slots=True)
class Studio:
    peers: Peers
    owner: Caller

    @classmethod
    async def create(cls, peers: Peers, number: int) -> "Studio":
        request = studios_pb2.CreateStudioRequest(
            name=f"Studio {number}", owner_name="Owner", owner_email=f"owner-{number}@example.org"
        )
        made = await peers.stub(StudioServiceStub, Caller(Role.ROLE_OPERATOR)).CreateStudio(request)
        return cls(peers, Caller(Role.ROLE_OWNER, made.studio.studio_id, made.owner_id))

    async def add_lesson(self, blobs: Blobs, dance: Routine) -> str:
        lessons = self.peers.stub(LessonServiceStub, self.owner)
        lesson_id = (await lessons.CreateLesson(lessons_pb2.CreateLessonRequest(title="Routine"))).lesson_id
        for kind, name, content in (
            (lessons_pb2.LESSON_FILE_MOTION, "routine.npz", npz_bytes(dance.teacher)),
            (lessons_pb2.LESSON_FILE_COUNTS, "counts.txt", labels_text(dance.grid).encode()),
        ):
            upload = lessons_pb2.LessonUpload(lesson_id=lesson_id, kind=kind, file_name=name)
            await blobs.put((await lessons.UploadLessonFile(upload)).key, content)
        lesson = await lessons.SubmitLesson(lessons_pb2.SubmitLessonRequest(lesson_id=lesson_id))
        while lesson.state == lessons_pb2.LESSON_STATE_PREPARING:
            await asyncio.sleep(0.1)
            lesson = await lessons.GetLesson(lessons_pb2.LessonRequest(lesson_id=lesson_id))
        assert lesson.state == lessons_pb2.LESSON_STATE_READY, lesson.failure
        return lesson_id

    async def add_rig(self, nats_url: str) -> Pairing:
        rigs, seed = self.peers.stub(RigServiceStub, self.owner), make_seed()
        code = (await rigs.AddRig(rigs_pb2.AddRigRequest(name="Rig"))).code
        rig = await rigs.PairRig(rigs_pb2.PairRigRequest(code=code, public_key=public_key(seed)))
        ids = {"studio_id": rig.studio_id, "rig_id": rig.rig_id}
        return Pairing(**ids, studio_name=rig.studio_name, nats_url=nats_url, jwt=rig.jwt, seed=seed)

    async def add_dancer(self) -> sign_ins_pb2.SignedIn:
        request = members_pb2.AddMemberRequest(name="Dancer", role=Role.ROLE_STUDENT, minor=False)
        member = await self.peers.stub(MemberServiceStub, self.owner).AddMember(request)
        service = self.peers.stub(SignInServiceStub, Caller.service(self.owner.studio_id))
        link = await service.CreateSignInLink(sign_ins_pb2.SignInLinkRequest(member_id=member.member_id))
        public = self.peers.stub(SignInServiceStub, Caller.public(new_id()))
        return await public.SignInWithLink(sign_ins_pb2.LinkSignIn(token=link.token))
