"""Take control over the socket, with the real progress and scoring services."""

import asyncio
import time

import pytest
import pytest_asyncio

from eightcount_api import subjects
from eightcount_api.v1.bus_pb2 import LiveScore
from eightcount_api.v1.progress_pb2 import TAKE_STATE_OPEN, TakeRequest
from eightcount_api.v1.progress_pb2_grpc import TakeServiceStub
from eightcount_gateway.live import feed
from tests.services.cast import new_lesson
from tests.services.gateway.world import COUNT_S, exchange, new_world, next_of
from tests.services.screen import RefusedError
from tests.services.stack import eventually

pytestmark = pytest.mark.asyncio(loop_scope="module")
DANCE_S = 12 * COUNT_S


@pytest_asyncio.fixture(loop_scope="module")
async def lesson_id(world):
    if "progress" not in world.stack.runtimes:
        await world.stack.start("progress", "video", "scoring")
    return (await new_lesson(world.stack, world.cast)).lesson_id


async def score_reaches(world, screen, take_id):
    """Sent until it does: subscribing takes a moment, and the live path stores nothing."""
    score = LiveScore(segment='{"counts": [1, 4]}', overall=7.5, end_s=2, last_pose_s=2.25).SerializeToString()
    while screen.scores.empty():
        await world.stack.link.tell(subjects.live_score(world.cast.studio_id, take_id), score)
        await asyncio.sleep(0.05)
    return await next_of(screen.scores)


async def test_a_take_goes_from_start_to_review_across_a_restart_of_the_gateway(world, lesson_id, monkeypatch):
    # Only an event can then bring the review.
    monkeypatch.setattr(feed, "RECHECK_S", 1000)
    rig, screen, start_s = await world.rig(), await world.screen("child"), time.time()
    take_id = (await screen.start(rig.id, lesson_id))["take_id"]
    score = await score_reaches(world, screen, take_id)
    assert (score["take_id"], score["segment"], score["last_pose_s"]) == (take_id, {"counts": [1, 4]}, 2.25)
    assert score["overall"] == 7.5
    await world.stack.stop("gateway")
    marking = asyncio.create_task(screen.mark(take_id, 0, clock_s=start_s))
    await world.stack.start("gateway")
    assert ((await marking)["state"], screen.connections) == ("open", 2)
    await asyncio.sleep(start_s + DANCE_S - time.time())
    assert (await screen.finish(take_id, start_s + DANCE_S))["state"] == "capturing"
    await rig.hand_over(take_id, start_s, DANCE_S)
    take = await screen.outcome(take_id)
    assert (take["state"], take["review"]["outcome"]) == ("reviewed", "scored"), take
    assert take == await screen.call("GET", f"/api/takes/{take_id}")
    assert (await screen.call("GET", f"/api/takes/{take_id}/motion", headers={"range": "bytes=0-1"})) == b"PK"


async def test_only_those_who_may_see_a_take_follow_it_and_they_hear_when_it_is_deleted(world, lesson_id):
    rig, child = await world.rig(), await world.screen("child")
    take_id = (await child.start(rig.id, lesson_id))["take_id"]
    async with new_world(world.stack) as other:
        for socket in (await other.socket("owner"), await world.socket("classmate")):
            assert (await exchange(socket, {"type": "follow", "id": 1, "take_id": take_id})).status == 404
    guardian = await world.screen("guardian")
    assert (await guardian.follow(take_id))["state"] == "open"
    await score_reaches(world, guardian, take_id)
    await child.call("DELETE", f"/api/takes/{take_id}")
    ended = await next_of(guardian.news, "ended")
    assert (ended["take_id"], ended["status"]) == (take_id, 404)


async def test_the_socket_refuses_a_start_as_rest_does(world, lesson_id):
    rig, screen = await world.rig(), await world.screen("child")
    rig.refusal = "This rig is not calibrated. Ask your teacher."
    with pytest.raises(RefusedError) as by_socket:
        await screen.start(rig.id, lesson_id)
    with pytest.raises(RefusedError) as by_rest:
        await screen.call("POST", "/api/takes", json={"rig_id": rig.id, "lesson_id": lesson_id})
    assert str(by_socket.value) == str(by_rest.value) == f"409: {rig.refusal}"


async def test_a_finish_sent_as_the_tab_closes_still_counts(world, lesson_id):
    rig, socket = await world.rig(), await world.socket("child")
    take_id = (await exchange(socket, {"type": "start", "id": 1, "rig_id": rig.id, "lesson_id": lesson_id})).take[
        "take_id"
    ]
    marks = f'[{{"clock_s": {time.time()}, "speed": 1}}]'
    await socket.send(
        f'{{"type": "finish", "id": 2, "take_id": "{take_id}", "marks": {marks}, "end_s": {time.time()}}}'
    )
    await socket.close()

    async def has_ended():
        take = await world.stack.stub(TakeServiceStub, world.cast.child).GetTake(TakeRequest(take_id=take_id))
        return take.state != TAKE_STATE_OPEN

    await eventually(has_ended, within_s=20)
