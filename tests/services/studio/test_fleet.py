from datetime import timedelta

import pytest
from prometheus_client import REGISTRY
from pydantic import SecretStr

from eightcount_api.faults import DARK
from eightcount_api.ids import new_id
from eightcount_api.v1.bus_pb2 import CameraHealth, RigHealth
from eightcount_api.v1.fleet_pb2 import ListFleetRequest
from eightcount_api.v1.fleet_pb2_grpc import FleetServiceStub
from eightcount_api.v1.rigs_pb2 import RigRequest
from eightcount_api.v1.rigs_pb2_grpc import RigServiceStub
from eightcount_service.tables import now
from eightcount_studio import rigs
from eightcount_studio.rigs import faults
from eightcount_studio.tables.rigs import RigRow
from tests.services.cast import OPERATOR, new_rig, new_studio
from tests.services.stack import eventually
from tests.services.studio.test_people_mail import MailServer

UNPLUGGED, UNLIT = "door: it has stopped answering. Plug it in again", f"window: {DARK}. Uncover it"


def with_faults(*texts, **fields):
    return RigHealth(cameras=[CameraHealth(fault=text) for text in texts], **fields)


@pytest.mark.parametrize(
    ("reported", "shown"),
    [(["", UNLIT], [UNLIT]), ([UNLIT, UNLIT], []), ([UNPLUGGED, UNLIT], [UNPLUGGED]), (["", ""], [])],
)
def test_a_dark_camera_is_a_fault_unless_the_lights_are_off(reported, shown):
    assert faults.faults_of(with_faults(*reported)) == shown


@pytest.mark.parametrize(
    ("minutes", "mails"),
    [
        ("xx.xx.xx.", 0),
        ("xxx", 1),
        ("xxxx..xxxx..xxxx", 1),
        ("x" * 10_000, 1),
        ("x" + " " * 600 + "x.", 0),
        ("xxx" + " " * 600 + "xxx", 1),
        ("xxx" + "." * 5000 + "xxx", 2),
    ],
    ids=["brief", "lasting", "flapping", "for a week", "at each start", "overnight", "mended and broken again"],
)
def test_a_fault_is_news_once(minutes, mails):
    """Each minute is faulty (x), sound (.) or switched off."""
    rig, start, told = RigRow(), now(), 0
    for minute, state in enumerate(minutes):
        if state != " ":
            told += faults.is_news(rig, state == "x", seen_at := start + timedelta(minutes=minute))
            rig.last_seen_at = seen_at
    assert told == mails


def counted():
    return [REGISTRY.get_sample_value("eightcount_rigs", {"state": each}) for each in ("working", "faulty", "offline")]


async def test_a_camera_fault_goes_to_its_studio_and_the_operator_sees_only_numbers(either_stack, monkeypatch):
    stack, post, take_id = either_stack, MailServer(), new_id()
    monkeypatch.setattr(rigs, "SAVE_EVERY_S", 0.1)
    monkeypatch.setattr(faults, "_LASTING", timedelta(seconds=1))
    await post.start()
    await stack.start("studio", smtp_url=SecretStr(post.url))
    cast = await new_studio(stack)
    (rig, link), _ = await new_rig(stack, cast), await new_rig(stack, await new_studio(stack))
    health = with_faults("", UNPLUGGED, agent_version="1.2.3", recording_take_ids=[take_id])

    async def mailed():
        await link.tell(rig.health, health.SerializeToString())
        return post.letters("needs a look")

    [letter] = await eventually(mailed)
    assert letter["To"].startswith("owner-")
    assert UNPLUGGED in letter.get_content()
    teacher, request = stack.stub(RigServiceStub, cast.teacher), RigRequest(rig_id=rig.rig_id)
    assert (await teacher.GetRig(request)).faults == [UNPLUGGED]
    fleet = await stack.stub(FleetServiceStub, OPERATOR).ListFleet(ListFleetRequest())
    shown = [(each.online, each.agent_version, each.cameras, each.faulty_cameras) for each in fleet.rigs]
    assert shown == [(True, "1.2.3", 2, 1), (False, "", 0, 0)]
    assert take_id not in str(fleet)
    assert counted() == [0, 1, 1]

    await teacher.RevokeRig(request)
    await eventually(lambda: counted() == [0, 0, 1])
    post.servers[0].close()
