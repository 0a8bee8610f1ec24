"""Sending a rig a command, and hearing how it is."""

from collections.abc import Awaitable, Callable
from contextlib import suppress

from cachetools import TTLCache
from nats.aio.msg import Msg

from eightcount_api.errors import InvalidError, NotFoundError, NotNowError, UnavailableError
from eightcount_api.link import Link
from eightcount_api.subjects import EVERY_RIG, RigSubjects
from eightcount_api.v1.bus_pb2 import RigCommand, RigHealth, RigReply
from eightcount_api.v1.rigs_pb2 import RigRequest
from eightcount_api.v1.rigs_pb2_grpc import RigServiceStub
from eightcount_api.validation import parse
from eightcount_service.identity import Caller
from eightcount_service.runtime import Runtime

_ANSWER_S = 3
_MAX_RIGS = 100_000


async def command_rig(link: Link, rig: RigSubjects, command: RigCommand) -> RigReply:
    """NotNowError if the rig refuses or does not answer. One that did not answer may still have obeyed."""
    try:
        reply = parse(RigReply, await link.ask(rig.command, command.SerializeToString(), timeout_s=_ANSWER_S))
    except (UnavailableError, InvalidError):
        raise NotNowError("The rig is offline. Check that its computer is on and connected.") from None
    if reply.refusal:
        raise NotNowError(reply.refusal)
    return reply


async def is_rid_of(runtime: Runtime, rig: RigSubjects, item_id: str) -> bool:
    """Tells the rig to forget a take or a walk. True if it has, or if it is revoked and so out of reach for good."""
    try:
        await runtime.peers.stub(RigServiceStub, Caller.service(rig.studio_id)).GetRig(RigRequest(rig_id=rig.rig_id))
        await command_rig(runtime.link, rig, RigCommand(forget=RigCommand.Forget(id=item_id)))
    except NotFoundError:
        return True
    except NotNowError:
        return False
    return True


async def check_health(
    runtime: Runtime, check: Callable[[Runtime, RigSubjects, RigHealth], Awaitable[None]], *, at_most_every_s: float
) -> None:
    """From now on, has rigs' reports checked, however many a rig sends. A check that is refused waits for the next."""
    lately: TTLCache[str, bool] = TTLCache(_MAX_RIGS, at_most_every_s)

    async def checked(message: Msg) -> None:
        with suppress(InvalidError, NotNowError, UnavailableError):
            await check(runtime, RigSubjects.of(message.subject), parse(RigHealth, message.data))

    async def hear(message: Msg) -> None:
        if message.subject not in lately:
            lately[message.subject] = True
            runtime.meanwhile(checked(message))

    await runtime.listen(EVERY_RIG.health, hear)
