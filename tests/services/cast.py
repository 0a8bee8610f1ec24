"""A studio with one member of each role, and a lesson, made through the services' own calls."""

from dataclasses import dataclass

from eightcount.demo.routine import count_grid, teacher_motion
from eightcount.motion.files.npz import npz_bytes
from eightcount_api.ids import new_id
from eightcount_api.link import Credential, make_seed, public_key
from eightcount_api.subjects import RigSubjects
from eightcount_api.v1 import lessons_pb2, members_pb2, rigs_pb2, studios_pb2
from eightcount_api.v1.lessons_pb2_grpc import LessonServiceStub
from eightcount_api.v1.members_pb2_grpc import MemberServiceStub
from eightcount_api.v1.options_pb2 import Role
from eightcount_api.v1.rigs_pb2_grpc import RigServiceStub
from eightcount_api.v1.sign_ins_pb2 import LinkSignIn, SignInLinkRequest
from eightcount_api.v1.sign_ins_pb2_grpc import SignInServiceStub
from eightcount_api.v1.studios_pb2_grpc import StudioServiceStub
from eightcount_service.identity import Caller
from tests.services.stack import eventually

OPERATOR = Caller(Role.ROLE_OPERATOR, sign_in_id=new_id())


@dataclass
class Cast:
    """`child` may be recorded, by the guardian's consent. `classmate` is an adult, and may be too."""

    studio_id: str
    owner: Caller
    teacher: Caller
    guardian: Caller
    child: Caller
    classmate: Caller

    @property
    def service(self):
        return Caller.service(self.studio_id)


async def new_studio(stack, *, demo=False):
    """Needs the studio service."""
    tag = new_id()[:8]
    request = studios_pb2.CreateStudioRequest(
        name=f"Studio {tag}", owner_name=f"Owner {tag}", owner_email=f"owner-{tag}@example.org", demo=demo
    )
    made = await stack.stub(StudioServiceStub, OPERATOR).CreateStudio(request)
    studio_id = made.studio.studio_id
    owner = Caller(Role.ROLE_OWNER, studio_id, made.owner_id, new_id())

    async def add(name, role, **fields):
        request = members_pb2.AddMemberRequest(name=f"{name} {tag}", role=role, **fields)
        return (await stack.stub(MemberServiceStub, owner).AddMember(request)).member_id

    teacher_id = await add("Teacher", Role.ROLE_TEACHER, email=f"teacher-{tag}@example.org")
    guardian_id = await add("Guardian", Role.ROLE_GUARDIAN, email=f"guardian-{tag}@example.org")
    child_id = await add("Child", Role.ROLE_STUDENT, guardian_ids=[guardian_id])
    classmate_id = await add("Classmate", Role.ROLE_STUDENT, minor=False)
    cast = Cast(
        studio_id,
        owner,
        Caller(Role.ROLE_TEACHER, studio_id, teacher_id, new_id()),
        Caller(Role.ROLE_GUARDIAN, studio_id, guardian_id, new_id(), (child_id,)),
        Caller(Role.ROLE_STUDENT, studio_id, child_id, new_id()),
        Caller(Role.ROLE_STUDENT, studio_id, classmate_id, new_id()),
    )
    await set_consent(stack, cast.guardian, cast.child, recording=True)
    return cast


async def set_consent(stack, giver, dancer, **consent):
    request = members_pb2.SetConsentRequest(member_id=dancer.member_id, consent=members_pb2.Consent(**consent))
    await stack.stub(MemberServiceStub, giver).SetConsent(request)


async def sign_in(stack, member):
    """A SignedIn, whose token the gateway takes."""
    request = SignInLinkRequest(member_id=member.member_id)
    link = await stack.stub(SignInServiceStub, Caller.service(member.studio_id)).CreateSignInLink(request)
    return await stack.stub(SignInServiceStub, Caller.public(new_id())).SignInWithLink(LinkSignIn(token=link.token))


async def new_lesson(stack, cast, motion=None):
    """The demo's synthetic routine, unless given another. Needs the video service too."""
    lessons = stack.stub(LessonServiceStub, cast.teacher)
    lesson_id = (await lessons.CreateLesson(lessons_pb2.CreateLessonRequest(title="Routine"))).lesson_id
    upload = lessons_pb2.LessonUpload(lesson_id=lesson_id, kind=lessons_pb2.LESSON_FILE_MOTION, file_name="a.npz")
    await stack.blobs.put((await lessons.UploadLessonFile(upload)).key, npz_bytes(motion or teacher_motion()))
    await lessons.SubmitLesson(lessons_pb2.SubmitLessonRequest(lesson_id=lesson_id, bpm=count_grid().bpm))

    async def ready():
        lesson = await lessons.GetLesson(lessons_pb2.LessonRequest(lesson_id=lesson_id))
        assert lesson.state != lessons_pb2.LESSON_STATE_FAILED, lesson.failure
        return lesson if lesson.state == lessons_pb2.LESSON_STATE_READY else None

    return await eventually(ready)


async def new_rig(stack, cast):
    """A paired rig's subjects, and a link that holds its credential."""
    code = (await stack.stub(RigServiceStub, cast.teacher).AddRig(rigs_pb2.AddRigRequest(name="Rig"))).code
    seed = make_seed()
    request = rigs_pb2.PairRigRequest(code=code, public_key=public_key(seed))
    paired = await stack.stub(RigServiceStub, Caller.public(new_id())).PairRig(request)
    rig = RigSubjects(paired.studio_id, paired.rig_id)
    return rig, await stack.connect(Credential(paired.jwt, seed), inbox=rig.inbox)
