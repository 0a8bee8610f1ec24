"""Every message that a screen can send, aimed at a take that is being danced by someone else."""

import asyncio
import itertools
import json
import time
from typing import get_args

import pytest
from websockets.exceptions import InvalidStatus

from eightcount_api import subjects
from eightcount_api.v1.bus_pb2 import LiveScore, Notice, Pose
from eightcount_gateway.live.messages import ScreenMessage
from tests.services.isolation.requests import running_take, usual_values
from tests.services.isolation.world import changes, new_world, shown
from tests.services.screen import open_socket
from tests.services.stack import eventually

MODELS = get_args(get_args(ScreenMessage)[0])
# In this order, each has what it needs: a watch, then a take that is still running.
FIRST, LAST = ("watch", "follow"), ("finish", "start", "unwatch")
SECRET = "for the child's screen alone"
POSE = "a pose"


def messages(studio, take_id):
    now_s = time.time()
    choices = {name: [value] for name, value in usual_values(studio).items()} | {
        "id": [1],
        "take_id": [take_id],
        "everyone": [True, False],
        "sent_s": [0.0],
        "end_s": [now_s + 1],
        "marks": [[{"clock_s": now_s, "music_s": 1.0, "speed": 1.0}]],
        "samples": [[{"time_s": now_s, "x_m": 0.0, "y_m": 1.6, "z_m": 0.0}]],
    }
    made = []
    for model in MODELS:
        choices["type"] = get_args(model.model_fields["type"].annotation)
        assert set(model.model_fields) <= set(choices), f"give {model.__name__}'s fields values in {__name__}"
        for values in itertools.product(*(choices[name] for name in model.model_fields)):
            made.append(dict(zip(model.model_fields, values, strict=True)))
    order = [*FIRST, None, *LAST]
    return sorted(made, key=lambda message: order.index(message["type"] if message["type"] in order else None))


class Socket:
    def __init__(self, actor, connection):
        self.actor, self.heard, self._connection = actor, [], connection

    async def send(self, message):
        """Whether it was accepted. One with no id is answered only if it is refused, so a ping follows it."""
        count = len(self.heard)
        await self._connection.send(json.dumps(message))
        if "id" in message:
            await self._hear_until(lambda it: it.get("id") == message["id"])
        await self.catch_up()
        return not any(it["type"] == "error" for it in self.heard[count:])

    async def catch_up(self):
        await self._connection.send(json.dumps({"type": "ping", "sent_s": 1.0}))
        await self._hear_until(lambda it: it.get("sent_s") == 1)
        return json.dumps(self.heard)

    async def _hear_until(self, is_last):
        while True:
            data = await asyncio.wait_for(self._connection.recv(), 60)
            self.heard.append(json.loads(data) if isinstance(data, str) else {"type": POSE})
            if is_last(self.heard[-1]):
                return


async def dance(world, take_id):
    home, screen_id = world.home, world.home.child.caller.sign_in_id
    await home.rig_link.tell(home.rig.pose(screen_id), Pose(time_s=1, joints=bytes(528)).SerializeToString())
    await home.rig_link.tell(home.rig.notice(screen_id), Notice(text=SECRET).SerializeToString())
    await world.stack.link.tell(subjects.live_score(home.id, take_id), LiveScore(segment="{}").SerializeToString())


async def test_no_message_lets_a_screen_see_or_change_anothers_take(tmp_path, monkeypatch):
    async with new_world(tmp_path, monkeypatch) as world:
        home, away = world.home, world.away

        async def socket_of(actor):
            return Socket(actor, await world.exits.enter_async_context(open_socket(world.url, actor.token)))

        with pytest.raises(InvalidStatus, match="401"):
            await socket_of(world.public)
        take_id = (await running_take(home))["take_id"]
        aimed = messages(home, take_id)
        half_aimed = [
            it | {name: usual_values(away)[name]}
            for it in aimed
            for name in ("rig_id", "lesson_id")
            if "lesson_id" in it
        ]
        intruders = []
        for actors, marks_in in ((world.strangers, home.marks), (home.neighbours, home.family_marks)):
            before = world.stored()
            marks, sockets = marks_in(before), [await socket_of(actor) for actor in actors if actor.token]
            # A neighbour may watch the rig too, and stays on it while the child dances.
            for message, socket in itertools.product([*aimed, *half_aimed, *aimed[:2]], sockets):
                accepted = await socket.send(message)
                assert not (accepted and shown(marks, json.dumps(message))), (socket.actor.name, message)
                assert not (accepted and message.get("everyone")), socket.actor.name
            assert not changes(marks, before, world.stored())
            intruders += [(socket, marks) for socket in sockets]

        child, teacher = await socket_of(home.child), await socket_of(home.teacher)

        async def sees_the_dance():
            await dance(world, take_id)
            return len(shown({SECRET, POSE, '"score"'}, await child.catch_up())) == 3

        for message in aimed:
            assert await (teacher if message.get("everyone") else child).send(message), message
            if message["type"] == FIRST[-1]:
                await eventually(sees_the_dance)
        for socket, marks in intruders:
            assert not shown({*marks, SECRET, POSE, '"score"'}, await socket.catch_up()), socket.actor.name
