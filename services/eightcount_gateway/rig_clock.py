"""Tells rigs the time. The gateway's clock is the shared one."""

import time

from nats.aio.msg import Msg

from eightcount_api.link import Link
from eightcount_api.subjects import RigSubjects
from eightcount_api.v1.bus_pb2 import ClockReading
from eightcount_gateway.limits import Rate
from eightcount_gateway.refusals import HttpError

# A rig asks 30 times on connecting, then every second or two.
READINGS_PER_S, READINGS_AT_ONCE = 20, 200


class RigClock:
    def __init__(self, link: Link) -> None:
        self._link, self._rate = link, Rate(READINGS_PER_S, READINGS_AT_ONCE, "Too many clock requests.")

    async def answer(self, message: Msg) -> None:
        try:
            self._rate.spend(RigSubjects.of(message.subject).rig_id)
        except HttpError:
            # A reading has no room for a refusal, and an empty one would be taken for 1970.
            return
        if message.reply:
            await self._link.tell(message.reply, ClockReading(shared_s=time.time()).SerializeToString())
