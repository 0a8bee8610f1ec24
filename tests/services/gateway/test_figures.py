import asyncio

import numpy as np
import pytest

from eightcount.demo.routine import teacher_motion
from eightcount_api.conversions import pack_joints
from eightcount_api.v1.bus_pb2 import Pose
from eightcount_gateway.live.outbox import POSE_HEADER, Outbox

JOINTS_M = teacher_motion().joints_m[100].astype("<f4").astype(float)
JOINTS, RELAYED = pack_joints(JOINTS_M, np.ones(33)), bytes(312)


@pytest.mark.parametrize(
    ("with_figures", "from_rig", "sent"),
    [(False, RELAYED, b""), (True, RELAYED, RELAYED), (True, RELAYED[:5], b"")],
    ids=["not asked for", "relayed", "malformed"],
)
async def test_the_figure_follows_the_joints_for_a_screen_that_asks(with_figures, from_rig, sent):
    outbox, messages = Outbox(with_figures=with_figures), asyncio.Queue()
    outbox.show(Pose(joints=JOINTS, figure=from_rig))
    delivering = asyncio.create_task(outbox.deliver(messages.put))
    message = await asyncio.wait_for(messages.get(), 30)
    delivering.cancel()
    assert message["bytes"][POSE_HEADER.size :] == JOINTS + sent
