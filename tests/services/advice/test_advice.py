import pytest
from google.protobuf.empty_pb2 import Empty

from eightcount.demo import faults
from eightcount.demo.routine import teacher_motion
from eightcount_api.errors import NotFoundError
from eightcount_api.v1 import advice_pb2
from eightcount_api.v1.advice_pb2_grpc import AdviceServiceStub
from eightcount_api.v1.progress_pb2 import TakeRequest
from eightcount_api.v1.progress_pb2_grpc import TakeServiceStub
from tests.services.cast import new_lesson, new_studio
from tests.services.stack import eventually
from tests.services.takes import import_take, reviewed


async def test_a_tips_effect_is_measured_between_whole_takes_and_what_helped_comes_again(either_stack):
    stack = either_stack
    await stack.start("studio", "progress", "video", "scoring", "advice")
    cast = await new_studio(stack, demo=True)
    lesson, library = await new_lesson(stack, cast), stack.stub(AdviceServiceStub, cast.teacher)
    own = await library.AddTip(advice_pb2.AddTipRequest(criterion="timing", text="Clap through {counts}."))

    async def dance(late_s, **how):
        motion = faults.late(teacher_motion(), late_s)
        return await reviewed(stack, cast, await import_take(stack, cast, lesson, motion, **how))

    async def advice_on(take):
        return await stack.stub(AdviceServiceStub, cast.child).GetAdvice(TakeRequest(take_id=take.take_id))

    async def uses_of_own():
        [tip] = [tip for tip in (await library.ListTips(Empty())).tips if tip.tip == own.tip]
        return tip.times_given, tip.mean_change

    first = await dance(0.2, days_ago=3)
    assert (await advice_on(first)).text.startswith("Clap through counts 5 to ")
    slowed = await dance(0.02, days_ago=2, speed=0.5)
    await advice_on(slowed)
    assert not (await advice_on(first)).HasField("change")

    second = await dance(0.13, days_ago=1)
    assert (await advice_on(second)).tip == own.tip
    change = second.scores["timing"] - first.scores["timing"]
    assert change > 1
    assert (await advice_on(first)).change == pytest.approx(change)
    assert await uses_of_own() == (2, pytest.approx(change))

    await stack.stub(TakeServiceStub, cast.guardian).DeleteTake(TakeRequest(take_id=first.take_id))

    async def forgotten():
        return await uses_of_own() == (1, 0)

    await eventually(forgotten)
    await library.RemoveTip(advice_pb2.TipRequest(tip=own.tip))
    assert (await advice_on(second)).tip == own.tip
    with pytest.raises(NotFoundError):
        await library.RemoveTip(advice_pb2.TipRequest(tip="late-go-on-and"))
