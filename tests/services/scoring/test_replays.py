import json

from eightcount.demo import faults
from eightcount.demo.routine import teacher_motion
from eightcount_api.v1.progress_pb2 import TakeRequest
from eightcount_api.v1.scoring_pb2_grpc import ScoringServiceStub
from tests.services.cast import new_lesson, new_studio
from tests.services.takes import import_take, reviewed


async def test_a_replay_is_set_against_earlier_whole_takes_and_a_blind_one_tells_nothing(stack):
    await stack.start("studio", "progress", "video", "scoring", "advice")
    cast = await new_studio(stack, demo=True)
    lesson, takes = await new_lesson(stack, cast), []
    for late_s, speed in ((0.06, 1), (0.15, 1), (0, 0.75), (0, 1)):
        take = await import_take(stack, cast, lesson, faults.late(teacher_motion(), late_s), speed=speed)
        takes.append(await reviewed(stack, cast, take))
    best, last, slow, newest = takes
    scoring = stack.stub(ScoringServiceStub, cast.teacher)

    async def payload(take, call=scoring.GetReplay):
        return json.loads((await call(TakeRequest(take_id=take.take_id))).payload)

    shown = await payload(newest)
    assert [shown["history"][each]["overall"] for each in ("last", "best")] == [last.overall, best.overall]
    assert shown["praise"]["plain"] == "Your timing was better than last time."
    assert [(await payload(take))["history"]["last"] for take in (best, slow)] == [None, None]

    blind = await payload(last, scoring.GetBlindReplay)
    assert set(blind) == {"replay", "segments", "mirrored", "offset_s", "speed"}
    assert set(blind["segments"][0]) == {"counts", "start_s", "end_s"}
    assert blind["replay"]["student_poses"]
