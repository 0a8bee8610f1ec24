"""Sending a rig a command."""

from eightcount_api.errors import InvalidError, NotNowError, UnavailableError
from eightcount_api.link import Link
from eightcount_api.subjects import RigSubjects
from eightcount_api.v1.bus_pb2 import RigCommand, RigReply
from eightcount_api.validation import parse

_ANSWER_S = 3


async def command_rig(link: Link, rig: RigSubjects, command: RigCommand) -> RigReply:
    """NotNowError if the rig refuses or does not answer. One that did not answer may still have obeyed."""
    try:
        reply = parse(RigReply, await link.ask(rig.command, command.SerializeToString(), timeout_s=_ANSWER_S))
    except (UnavailableError, InvalidError):
        raise NotNowError("The rig is offline. Check that its computer is on and connected.") from None
    if reply.refusal:
        raise NotNowError(reply.refusal)
    return reply
