"""Makes the demo studio through the services' own calls: members, two lessons, a class's term, rehearsals and a rig."""

from pydantic import BaseModel

from eightcount.demo.render import camera_facing_dancer
from eightcount.demo.routine import COUNTS
from eightcount.rig.camera_files import rig_json
from eightcount.rig.cameras import Rig
from eightcount_api.link import make_seed, public_key
from eightcount_api.v1 import calibration_pb2, members_pb2, rigs_pb2, studios_pb2
from eightcount_api.v1.calibration_pb2_grpc import CalibrationServiceStub
from eightcount_api.v1.members_pb2_grpc import MemberServiceStub
from eightcount_api.v1.options_pb2 import Role
from eightcount_api.v1.rigs_pb2_grpc import RigServiceStub
from eightcount_api.v1.studios_pb2_grpc import StudioServiceStub
from eightcount_cli.local.demo.lessons import add_lesson
from eightcount_cli.local.demo.rehearsals import add_rehearsals
from eightcount_cli.local.demo.term import add_term
from eightcount_service.blobs import Blobs
from eightcount_service.identity import Caller
from eightcount_service.rpc import Peers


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
    dancer_id = await _add_dancer(peers, owner, "Demo dancer")
    whole = await add_lesson(peers, blobs, owner, "Demo: the whole routine", COUNTS)
    short = await add_lesson(peers, blobs, owner, "Demo: the first two eights", 16)
    classmate_ids = [await _add_dancer(peers, owner, f"Demo classmate {letter}") for letter in "ABCD"]
    await add_term(peers, owner, dancer_id, classmate_ids, whole=whole, short=short)
    await add_rehearsals(peers, blobs, owner, [owner.member_id, *classmate_ids[:-1]], whole)

    rigs, seed = peers.stub(RigServiceStub, owner), make_seed()
    code = (await rigs.AddRig(rigs_pb2.AddRigRequest(name="Demo rig (simulated)"))).code
    rig = await rigs.PairRig(rigs_pb2.PairRigRequest(code=code, public_key=public_key(seed)))
    cameras = Rig((camera_facing_dancer(35, name="left"), camera_facing_dancer(-35, name="right")))
    placed = calibration_pb2.SetCamerasRequest(rig_id=rig.rig_id, cameras=rig_json(cameras))
    await peers.stub(CalibrationServiceStub, owner).SetCameras(placed)
    ids = {"studio_id": owner.studio_id, "owner_id": owner.member_id, "dancer_id": dancer_id, "rig_id": rig.rig_id}
    return DemoStudio(**ids, rig_jwt=rig.jwt, rig_seed=seed)


async def _add_dancer(peers: Peers, owner: Caller, name: str) -> str:
    """A child, with a guardian who has consented."""
    add = peers.stub(MemberServiceStub, owner).AddMember
    parent = members_pb2.AddMemberRequest(name=f"{name}'s guardian", role=Role.ROLE_GUARDIAN)
    guardian_id = (await add(parent)).member_id
    child = members_pb2.AddMemberRequest(name=name, role=Role.ROLE_STUDENT, guardian_ids=[guardian_id])
    dancer_id = (await add(child)).member_id
    guardian = Caller(Role.ROLE_GUARDIAN, owner.studio_id, guardian_id, child_ids=(dancer_id,))
    consent = members_pb2.SetConsentRequest(member_id=dancer_id, consent=members_pb2.Consent(recording=True))
    await peers.stub(MemberServiceStub, guardian).SetConsent(consent)
    return dancer_id
