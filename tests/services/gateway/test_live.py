import asyncio
import json
import time

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus

from eightcount_api.ids import new_id
from eightcount_api.v1.bus_pb2 import ClockReading, HeadSamples, Notice, Pose
from eightcount_gateway import rig_clock
from eightcount_gateway.door import COOKIE
from eightcount_gateway.live import outbox, session
from eightcount_gateway.live.messages import NoticeMessage
from eightcount_gateway.routes import MAX_JSON_BYTES
from tests.services.cast import set_consent
from tests.services.gateway.world import JOINTS, exchange, new_world, next_of
from tests.services.screen import HEADER, RefusedError
from tests.services.stack import eventually, flushed

pytestmark = pytest.mark.asyncio(loop_scope="module")


async def watching(world, who, rig, **options):
    screen = await world.screen(who)
    await screen.watch(rig.id, **options)
    assert (await next_of(screen.news, "rig"))["online"]
    return screen, (await screen.call("GET", "/api/me"))["identity"]["sign_in_id"]


async def closing_code(socket):
    await asyncio.wait_for(asyncio.gather(drain(socket), return_exceptions=True), 60)
    return socket.close_code


async def drain(socket):
    async for _ in socket:
        pass


async def test_a_pong_and_a_rigs_reading_are_stamped_between_question_and_answer(world):
    socket, rig, before_s = await world.socket("child"), await world.rig(), time.time()
    pong = await exchange(socket, {"type": "ping", "sent_s": 12.5})
    reading = ClockReading.FromString(await rig.link.ask(rig.subjects.clock))
    assert pong.sent_s == 12.5
    assert before_s <= pong.shared_s <= reading.shared_s <= time.time()
    screen = await world.screen("child", local_clock=lambda: time.monotonic() - 5000)
    assert screen.now_s() == pytest.approx(time.time(), abs=1)


async def test_a_rig_that_keeps_asking_the_time_is_limited_and_no_other(world):
    greedy, other, answers = await world.rig(), await world.rig(), asyncio.Queue()
    async with greedy.link.listening(inbox := f"{greedy.subjects.inbox}.clock", answers.put):
        for _ in range(5 * rig_clock.READINGS_AT_ONCE):
            await greedy.link.client.publish(greedy.subjects.clock, reply=inbox)
        await flushed(greedy.link)
        assert await other.link.ask(other.subjects.clock, timeout_s=30)
        await eventually(lambda: answers.qsize() >= rig_clock.READINGS_AT_ONCE - 1)
        await flushed(greedy.link)
    assert answers.qsize() < 3 * rig_clock.READINGS_AT_ONCE


async def test_two_screens_on_one_rig_each_get_their_own_poses_and_notices(world):
    rig = await world.rig()
    (first, first_id), (second, second_id) = [await watching(world, who, rig) for who in ("child", "classmate")]
    for junk in (b"\xff\xff", Pose(joints=b"short").SerializeToString()):
        await rig.link.tell(rig.subjects.pose(first_id), junk)
    await rig.show(first_id, 10.25, body=3)
    await rig.show(second_id, 20.5, body=4)
    await rig.link.tell(rig.subjects.notice(second_id), Notice(text="Raise a hand.").SerializeToString())
    mine, theirs = await next_of(first.poses), await next_of(second.poses)
    assert (mine.body, mine.time_s, mine.data, theirs.body, theirs.time_s) == (3, 10.25, JOINTS, 4, 20.5)
    assert (await next_of(second.news, "notice"))["detail"] == "Raise a hand."
    assert (first.poses.empty(), first.news.empty(), second.poses.empty()) == (True, True, True)
    await eventually(lambda: sum(watch.screen_id == first_id for watch in rig.watches) >= 3)


async def test_who_may_watch_what(world):
    rig = await world.rig()
    await watching(world, "teacher", rig, everyone=True)
    assert rig.watches[-1].everyone
    await set_consent(world.stack, world.cast.guardian, world.cast.child, recording=False)
    async with new_world(world.stack) as other:
        attempts = [
            (other, "owner", False),
            (world, "classmate", True),
            (world, "guardian", False),
            (world, "child", False),
        ]
        statuses = []
        for place, who, everyone in attempts:
            message = {"type": "watch", "id": 7, "rig_id": rig.id, "everyone": everyone}
            statuses.append((await exchange(await place.socket(who), message)).status)
    assert statuses == [404, 403, 403, 409]
    assert len({watch.screen_id for watch in rig.watches}) == 1


async def test_head_samples_reach_the_watched_rig_under_the_screens_id(world):
    rig, heard, sample = await world.rig(), asyncio.Queue(), {"time_s": 5.0, "x_m": 1.0, "y_m": 1.5, "z_m": -2.0}
    async with rig.link.listening(rig.subjects.head, heard.put):
        screen, screen_id = await watching(world, "child", rig)
        await screen.head([sample])
        assert HeadSamples.FromString((await next_of(heard)).data) == HeadSamples(screen_id=screen_id, samples=[sample])
    await screen.unwatch()
    await screen.head([sample])
    assert (await next_of(screen.news, "error"))["status"] == 409


async def test_a_screen_hears_when_its_rig_goes_comes_back_and_is_removed(world):
    rig = await world.rig()
    screen, _ = await watching(world, "teacher", rig)
    await rig.link.client.close()
    gone, back = await next_of(screen.news), await next_of(screen.news)
    assert (gone["online"], "offline" in gone["detail"], back["online"]) == (False, True, True)
    await screen.call("DELETE", f"/api/rigs/{rig.id}")
    assert (await next_of(screen.news, "ended"))["status"] == 404


async def test_withdrawn_consent_ends_the_watch_and_leaves_the_socket(world):
    rig = await world.rig()
    (child, child_id), (adult, adult_id) = [await watching(world, who, rig) for who in ("child", "classmate")]
    await set_consent(world.stack, world.cast.guardian, world.cast.child, recording=False)
    ended = await next_of(child.news, "ended")
    assert (ended["rig_id"], ended["status"]) == (rig.id, 409)
    for screen_id in (child_id, adult_id):
        await rig.show(screen_id, 1)
    await next_of(adult.poses)
    await child.unwatch()
    assert (child.poses.empty(), child.connections) == (True, 1)


async def test_signing_out_or_switching_dancer_closes_the_socket(world):
    token = await world.token("guardian")
    guardian, socket = await world.client(token), await world.socket(token)
    assert (await guardian.post("/api/me/switch", json={"member_id": world.cast.child.member_id})).is_success
    assert await closing_code(socket) == 4409
    socket = await world.socket(token)
    await guardian.post("/api/sign-out")
    assert (await exchange(socket, {"type": "unwatch", "id": 1})).status == 401
    assert await closing_code(socket) == 4401
    with pytest.raises(RefusedError, match="401"):
        await world.screen(token)


async def test_a_socket_opens_by_cookie_and_only_from_our_own_pages(world):
    cookie = {"cookie": f"{COOKIE}={await world.token('child')}"}
    socket = await world.socket("", additional_headers=cookie, origin=world.url)
    assert (await exchange(socket, {"type": "ping", "sent_s": 1})).type == "pong"
    assert "sec-websocket-extensions" not in socket.response.headers
    with pytest.raises(InvalidStatus, match="403"):
        await world.socket("", additional_headers=cookie, origin="https://elsewhere.example")
    with pytest.raises(InvalidStatus, match="401"):
        await world.socket("")


async def test_a_stalled_reader_slows_nobody_and_then_gets_each_bodys_newest_pose(world):
    rig, frames = await world.rig(), 150
    stalled = await world.socket("teacher")
    await exchange(stalled, {"type": "watch", "id": 1, "rig_id": rig.id, "everyone": True})
    await stalled.recv()
    stalled_id = rig.screen_id
    lively, lively_id = await watching(world, "child", rig)
    for frame in range(1, frames + 1):
        await asyncio.gather(*(rig.show(stalled_id, frame, body) for body in (1, 2)), asyncio.sleep(0.01))
        await rig.show(lively_id, frame)
        assert (await next_of(lively.poses)).time_s == frame
    seen = {1: [0], 2: [0]}
    while min(times[-1] for times in seen.values()) < frames:
        _, wants_ack, body, time_s = HEADER.unpack_from(await stalled.recv())
        seen[body].append(time_s)
        if wants_ack:
            await stalled.send('{"type": "ack"}')
    # What was under way when it stalled, and then nothing but the newest.
    assert all(times[-2] <= outbox.MAX_UNANSWERED * outbox.ASK_EVERY_S / 0.01 for times in seen.values())


async def test_what_waits_for_a_screen_that_never_reads_is_bounded():
    waiting, sent = outbox.Outbox(), []
    for body in range(10_000):
        waiting.show(Pose(body=body, joints=JOINTS))
        waiting.say(NoticeMessage(detail="x" * 500))
    assert waiting.overflowed.is_set()

    async def send(message):
        sent.append(message.get("bytes") or message["text"])

    delivering = asyncio.create_task(waiting.deliver(send))
    await eventually(lambda: sent)
    delivering.cancel()
    assert sum(isinstance(each, bytes) for each in sent) == outbox.MAX_BODIES
    assert sum(len(each) for each in sent if isinstance(each, str)) < outbox.MAX_WAITING_TEXT + 1000


async def test_a_bad_message_is_refused_and_the_socket_goes_on(world):
    socket = await world.socket("child")
    texts = ["{", b"\x01", "[" * 9999, '"\\ud800"', "null", '{"type": "ping", "sent_s": NaN}', '{"type": "dance"}']
    assert [(await exchange(socket, text)).status for text in texts] == [400, 400, 400, 400, 422, 422, 422]
    wrong = await exchange(socket, {"type": "watch", "id": 3, "rig_id": "*"})
    assert (wrong.type, wrong.id, wrong.status, "rig_id" in wrong.detail) == ("error", 3, 422, True)
    down = await exchange(socket, {"type": "follow", "id": 4, "take_id": new_id()})
    assert (down.id, down.status, down.retry_after_s) == (4, 503, 2)


async def test_messages_too_large_or_too_many_and_too_many_sockets_are_closed_with_a_reason(world):
    socket = await world.socket("child")
    await socket.send(" " * (MAX_JSON_BYTES + 1))
    assert await closing_code(socket) == 1009
    socket = await world.socket("child")
    with pytest.raises(ConnectionClosed, match="4429.*messages"):  # noqa: PT012, RUF043
        for _ in range(100):
            await exchange(socket, json.dumps({"type": "ping", "sent_s": 0}) + " " * 200_000)
    token = await world.token("child")
    first, *_, last = [await world.socket(token) for _ in range(session.SOCKETS_PER_SIGN_IN + 1)]
    assert "Close another tab" in json.loads(await last.recv())["detail"]
    assert await closing_code(last) == 4429
    assert (await exchange(first, {"type": "ping", "sent_s": 1})).type == "pong"
