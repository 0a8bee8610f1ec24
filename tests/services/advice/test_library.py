import numpy as np
import pytest

from eightcount.demo import faults
from eightcount.demo.routine import count_grid, teacher_motion
from eightcount_advice.effects import Uses, effect_of
from eightcount_api.errors import InvalidError, NotFoundError
from eightcount_api.v1 import advice_pb2 as pb
from tests.services.cast import new_lesson, new_studio
from tests.services.ratings.school import School
from tests.services.takes import import_take, reviewed


async def test_dancers_get_a_studios_words_never_a_tip_that_is_off_and_keep_what_they_were_given(either_stack):
    school = await School.open(stack := either_stack, "video", "scoring", "advice")
    cast, teacher = school.cast, teacher_motion().between(0, count_grid().time_s(13))
    lesson = await new_lesson(stack, cast, teacher)

    async def dance(days_ago):
        take = await import_take(stack, cast, lesson, faults.late(teacher, 0.15), days_ago=days_ago)
        return await reviewed(stack, cast, take)

    async def advice_on(take):
        return await school.ask("GetAdvice", cast.child, take_id=take.take_id)

    async def tips(who=None):
        return {tip.tip: tip for tip in (await school.ask("ListTips", who)).tips}

    first = await advice_on(first_take := await dance(4))
    original = (await tips())[first.tip]
    for tip in (await tips()).values():
        if tip.tip != first.tip:
            await school.ask("EditTip", tip=tip.tip, off=True)
    edited = await school.ask("EditTip", tip=first.tip, text=" Clap <b>{counts}. ")
    assert (edited.original_text, original.times_given, edited.times_given) == (original.text, 1, 0)
    assert (await advice_on(await dance(3))).text.startswith("Clap <b>counts ")
    assert (await advice_on(first_take)).text == first.text
    assert not any(tip.off or tip.original_text for tip in (await tips((await new_studio(stack)).owner)).values())

    restored = await school.ask("EditTip", tip=first.tip, text=original.text, off=True)
    assert (restored.original_text, restored.times_given, restored.times_measured, restored.dancers) == ("", 1, 1, 1)
    assert restored.effect == pb.TIP_EFFECT_TOO_FEW
    with pytest.raises(NotFoundError, match="turned off"):
        await advice_on(last := await dance(2))
    own = await school.ask("AddTip", criterion="timing", text="Count.")
    await school.ask("EditTip", tip=own.tip, text="Count aloud.")
    assert (await advice_on(last)).text == "Count aloud."
    with pytest.raises(InvalidError):
        await school.ask("EditTip", tip=own.tip, text=" ")


def test_a_tip_stands_out_only_by_a_real_gain_over_enough_dancers():
    """Simulated: every tip is followed by a rise of half a point."""
    random = np.random.default_rng(0)

    def effect(dancers, gain):
        sides = (random.normal(0.5 + more, 0.8, count) for more, count in ((gain, dancers), (0, 40)))
        own, others = (Uses(dancers=len(it), total=it.sum(), squares=it @ it) for it in sides)
        return effect_of(own, [others])

    assert sum(effect(20, 0) != pb.TIP_EFFECT_LIKE_OTHERS for _ in range(500)) <= 5
    assert [effect(30, 1.5), effect(30, -1.5)] == [pb.TIP_EFFECT_BETTER, pb.TIP_EFFECT_WORSE]
    assert effect(7, 5) == effect_of(Uses(dancers=50), []) == pb.TIP_EFFECT_TOO_FEW
