"""Timing through the real gateway, NATS, edge agent, progress and scoring, on wrong clocks and a slow network.

The dancers are synthetic. They and the music follow the true time, which no part of the system is told.
"""

import asyncio
import time
from contextlib import AsyncExitStack
from dataclasses import replace

import numpy as np
import pytest

from eightcount.demo.routine import FIRST_COUNT_S, routine_at
from eightcount_edge.hosted.pairing import pair
from eightcount_edge.hosted.rig import ConnectedRig
from eightcount_edge.hosted.simulated import SimulatedFloor
from tests.services.cast import new_lesson, new_studio, sign_in
from tests.services.proxy import Proxy, jittery
from tests.services.screen import Screen
from tests.services.stack import eventually

RIG_AHEAD_S, SCREEN_AHEAD_S = 7.3, -4.6
# Seconds into the take, the place in the music, and the speed.
PLAYED = np.array(
    [
        (0.0, FIRST_COUNT_S - 0.5, 1),
        (5.0, FIRST_COUNT_S + 4.5, 0),
        (6.0, FIRST_COUNT_S + 4.5, 0.75),
        (9.0, FIRST_COUNT_S + 3.9, 0.75),  # back, to loop the second eight
    ]
)
END_S = 15.7


class Room:
    def __init__(self, late_s):
        self.late_s, self.start_s = late_s, np.inf
        self._table = routine_at(np.arange(0, FIRST_COUNT_S + 11, 1 / 240))

    def dancer(self, screen_id, rig_times_s):
        into_take_s = np.maximum(rig_times_s - RIG_AHEAD_S - self.start_s, 0)
        at_s, music_s, speed = PLAYED[PLAYED[:, 0].searchsorted(into_take_s, "right") - 1].T
        danced_s = music_s + speed * (into_take_s - at_s) - self.late_s[screen_id]
        rows = np.round(danced_s * 240).astype(int).clip(0, len(self._table.times_s) - 1)
        table = self._table
        return replace(table, times_s=rig_times_s, joints_m=table.joints_m[rows], confidence=table.confidence[rows])

    async def play(self, screen, take_id):
        """Like a browser, it knows when on its own clock the sound came out, however late it gets to say so."""

        async def reach(at_s):
            await asyncio.sleep(self.start_s + at_s - time.time())
            return screen.clock.to_shared(self.start_s + at_s + SCREEN_AHEAD_S)

        for at_s, music_s, speed in PLAYED.tolist():
            await screen.mark(take_id, music_s, speed, clock_s=await reach(at_s))
        end_s = await reach(END_S)
        await asyncio.sleep(0.5)
        await screen.finish(take_id, end_s)
        return (await screen.outcome(take_id))["review"]


async def test_lateness_is_right_within_20_ms_through_a_pause_a_loop_and_slow_practice(stack, tmp_path):
    await stack.start("gateway", "studio", "video", "progress", "scoring")
    cast, url = await new_studio(stack), stack.settings.public_url
    lesson = await new_lesson(stack, cast)
    teacher, *dancers = [await sign_in(stack, each) for each in (cast.teacher, cast.child, cast.classmate)]
    room = Room({dancers[0].identity.sign_in_id: 0, dancers[1].identity.sign_in_id: 0.1})
    async with AsyncExitStack() as exits:
        enter = exits.enter_async_context
        added = await (await enter(Screen(url, teacher.token))).call("POST", "/api/rigs", json={"name": "Rig"})
        pairing = await asyncio.to_thread(pair, tmp_path, url, added["code"])
        to_nats, to_gateway = await enter(Proxy(pairing.nats_url, jittery(1))), await enter(Proxy(url, jittery(2)))
        floor = SimulatedFloor(room.dancer, lambda: time.time() + RIG_AHEAD_S)
        rig = ConnectedRig(pairing.model_copy(update={"nats_url": to_nats.url}), tmp_path, floor)
        exits.push_async_callback(asyncio.wait, [asyncio.create_task(rig.run())])
        exits.callback(rig.stop)
        screens = [Screen(to_gateway.url, it.token, local_clock=lambda: time.time() + SCREEN_AHEAD_S) for it in dancers]
        await asyncio.gather(*map(enter, screens))
        await eventually(lambda: rig.clock.shared.ready)

        takes = [await screen.start(pairing.rig_id, lesson.lesson_id) for screen in screens]
        room.start_s = time.time() + 0.5
        reviews = await asyncio.gather(*map(room.play, screens, [take["take_id"] for take in takes]))

    for review, true_ms in zip(reviews, (0, 100), strict=True):
        segments_ms = [each["lateness_ms"] for each in review["segments"] if each["lateness_ms"] is not None]
        print(f"{true_ms} ms late: measured {review['lateness_ms']}, by segment {segments_ms}")
        assert review["lateness_ms"] == pytest.approx(true_ms, abs=20)
        # Two at full speed, and two from the loop.
        assert segments_ms == pytest.approx([true_ms] * 4, abs=20)
    assert reviews[0]["scores"]["timing"] > reviews[1]["scores"]["timing"] + 1
