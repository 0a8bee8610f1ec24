"""A paired rig, against every subject that is not its own."""

import inspect

from nats.js.errors import APIError
from sqlalchemy import select

from eightcount.demo.routine import teacher_motion
from eightcount_api import subjects
from eightcount_api.conversions import to_chunk
from eightcount_api.ids import new_id
from eightcount_api.subjects import Event, RigSubjects
from eightcount_api.v1.bus_pb2 import RigCommand, WalkPart
from eightcount_calibration.tables import WalkPartRow
from eightcount_edge.hosted.simulated import SimulatedFloor
from eightcount_progress.tables.takes import ChunkRow
from eightcount_service import streams
from eightcount_service.nats_accounts import UPDATE_CLAIMS, NatsAccounts
from tests.edge.desk import Desk
from tests.services.cast import new_rig, new_studio
from tests.services.stack import eventually, flushed
from tests.services.studio import people
from tests.services.takes import obeying

SERVERS_OWN = (
    "$JS.API.INFO",
    f"$JS.API.STREAM.PURGE.{streams.SPOOL}",
    f"$JS.API.STREAM.MSG.GET.{streams.SPOOL}",
    f"$JS.ACK.{streams.SPOOL}.progress_chunks.1.1.1.1.0",
    UPDATE_CLAIMS,
    "$SYS.REQ.SERVER.PING",
    "$SYS.REQ.ACCOUNT.PING.CONNZ",
    "_INBOX.anything",
    "_R_.anything",
)


def subjects_of(rig):
    """One for each of RigSubjects' properties and methods."""
    found = []
    for name in (name for name, value in vars(RigSubjects).items() if not isinstance(value, classmethod)):
        if not name.startswith("_"):
            value = getattr(rig, name)
            found.append(value(new_id()) if callable(value) else value)
    return [f"{each}.anything" if each == rig.inbox else each.replace(">", "anything") for each in found]


def services_subjects(studio_id):
    """One for each function of the subjects module that makes any, and each kind of event."""
    makers = [each for _, each in inspect.getmembers(subjects, inspect.isfunction)]
    found = []
    for make, names in ((each, inspect.signature(each).parameters) for each in makers):
        if "studio_id" in names:
            for kind in Event if "kind" in names else [None]:
                found.append(make(*({"studio_id": studio_id, "kind": kind}.get(name) or new_id() for name in names)))
    return found


def wildcards_over(subject):
    tokens = subject.split(".")
    starred = [".".join([*tokens[:at], "*", *tokens[at + 1 :]]) for at in range(len(tokens))]
    return [*starred, *(".".join([*tokens[:at], ">"]) for at in range(len(tokens)))]


async def eavesdrop(link, subject=">"):
    heard = []

    async def hear(message):
        heard.append((message.subject, message.data))

    await link.client.subscribe(subject, cb=hear)
    await flushed(link)
    return heard


async def three_rigs(stack):
    """An intruder, another rig of its studio, and one of another studio."""
    await stack.start("studio")
    home, away = await new_studio(stack), await new_studio(stack)
    return home, [await new_rig(stack, cast) for cast in (home, home, away)]


async def test_a_rig_can_neither_publish_to_nor_hear_a_subject_that_is_not_its_own(stack):
    _, [(own, intruder), *victims] = await three_rigs(stack)
    accounts = NatsAccounts(stack.settings)
    # No real rig has this. It stands for whichever one a message to the rigs' account might reach.
    among_rigs = await stack.connect(accounts._credential(accounts._rigs))
    everywhere = [stack.link, among_rigs, await stack.connect(accounts.system_credential())]
    others = [subject for rig, _ in victims for subject in (*subjects_of(rig), *services_subjects(rig.studio_id))]
    forbidden = [*others, *subjects_of(RigSubjects(victims[1][0].studio_id, own.rig_id))]
    forbidden = [*(each for each in forbidden if not each.startswith(own.inbox)), *SERVERS_OWN]
    heard_anywhere = [await eavesdrop(link) for link in everywhere]

    for subject in (*forbidden, own.command, own.head):
        await intruder.client.publish(subject, b"intruding", reply=f"{own.inbox}.answer")
    await intruder.tell(own.health, b"allowed")
    await eventually(lambda: all((own.health, b"allowed") in heard for heard in heard_anywhere[:2]))
    assert not [subject for heard in heard_anywhere for subject, data in heard if data == b"intruding"]

    tried = {*forbidden, *(wild for each in (*forbidden, own.command, own.head) for wild in wildcards_over(each))}
    tried -= {own.command, own.head}
    heard = [await eavesdrop(intruder, subject) for subject in (own.head, *tried)]
    for subject in others:
        for link in (*everywhere[:2], *(link for _, link in victims)):
            await link.tell(subject, b"private")
    for link in (*everywhere, *(link for _, link in victims)):
        await flushed(link)
    await stack.link.tell(own.head, b"its own")
    await eventually(lambda: heard[0])
    await flushed(intruder)
    assert [message for each in heard for message in each] == [(own.head, b"its own")]
    assert {subject for subject, data in heard_anywhere[1] if data == b"private"} == set(others)


async def test_an_answer_that_a_rig_redirects_reaches_no_service_and_commands_no_other_rig(stack, tmp_path):
    """NATS does not check where a reply is to go, so such an answer does get as far as the other rig."""
    own = RigSubjects(new_id(), new_id())
    intruder = await stack.connect_as(own)

    async def echo(message):
        await stack.link.tell(message.reply, message.data)

    # Worse than the real services, whose answers the asker cannot choose.
    async with Desk(stack, tmp_path) as victim, stack.link.listening(own.clock, echo):
        await victim.start(SimulatedFloor())
        heard = await eavesdrop(stack.link)
        record = RigCommand(record={"take_id": new_id(), "screen_id": new_id()}).SerializeToString()
        for subject in (*subjects_of(victim.rig), *services_subjects(victim.rig.studio_id), *SERVERS_OWN[:-1]):
            await intruder.client.publish(own.clock, record, reply=subject)
        assert await intruder.ask(own.clock, b"echo", timeout_s=30) == b"echo"
        take_id = await victim.record()
        assert (await victim.health()).recording_take_ids == [take_id]
    assert {subject for subject, data in heard if data == record and not subject.startswith("_R_")} == {own.clock}


async def test_chunks_and_walks_count_only_from_the_rig_that_was_asked_for_them(stack):
    cast, rigs = await three_rigs(stack)
    await stack.start("progress", "calibration")
    ask, (own, link) = people.Desk(stack), rigs[0]
    async with obeying(own, link):
        take = await ask(cast.teacher, "StartTake", rig_id=own.rig_id)
        walk = await ask(cast.teacher, "StartCalibration", rig_id=own.rig_id, height_m=1.7)

    async def stored_from(rig, link):
        chunk = to_chunk(teacher_motion().between(0, 1), index=0, last=False, clock_id=new_id())
        await link.store(rig.chunk(take.take_id), chunk.SerializeToString(), {})
        await link.store(rig.walk(walk.calibration_id), WalkPart(total=2, data=b"half").SerializeToString(), {})
        await eventually(is_handled)
        return [await count(*each) for each in (("progress", ChunkRow), ("calibration", WalkPartRow))]

    async def is_handled():
        return not (await stack.link.client.jetstream().stream_info(streams.SPOOL)).state.messages

    async def count(service, table):
        async with stack.runtimes[service].database.reading() as session:
            return len((await session.scalars(select(table))).all())

    assert [await stored_from(*each) for each in reversed(rigs)] == [[0, 0], [0, 0], [1, 1]]


async def test_the_shared_streams_check_for_repeats_neither_names_nor_drops_another_rigs_chunks(stack, tmp_path):
    """JetStream drops a message whose id it has seen on any subject, and tells anyone the id that it saw last."""
    own, take_id = RigSubjects(new_id(), new_id()), new_id()
    intruder = await stack.connect_as(own)
    async with Desk(stack, tmp_path) as victim:
        await victim.start(SimulatedFloor())
        await intruder.store(own.chunk(new_id()), b"", {"Nats-Msg-Id": f"{victim.rig.chunk(take_id)}.0"})
        await victim.command(record={"take_id": take_id, "screen_id": new_id()})
        await victim.command(stop={"take_id": take_id})
        await eventually(lambda: not victim.agent.health().spooled_chunks)
        assert await victim.whole(take_id)
    refusal = ""
    try:
        await intruder.client.jetstream().publish(own.chunk(new_id()), headers={"Nats-Expected-Last-Msg-Id": "which?"})
    except APIError as error:
        refusal = error.description
    assert refusal
    assert not [each for each in (victim.rig.studio_id, victim.rig.rig_id, take_id) if each in refusal]
