import pytest

from eightcount_api.errors import InvalidError, NotFoundError
from eightcount_api.ids import new_id
from eightcount_api.v1 import progress_pb2 as pb
from tests.services.cast import new_studio


def ids(takes):
    return [take.take_id for take in takes]


async def test_trends_and_bests_compare_only_like_with_like(either_scene):
    scene, child_id = either_scene, either_scene.cast.child.member_id
    phone = [await scene.tracked() for _ in range(7)]
    rig, classmates = await scene.recorded(), await scene.recorded(scene.cast.classmate)
    await scene.review(phone[0], 6, timing=9, accuracy=4)
    await scene.review(phone[1], 8, timing=7, accuracy=8)
    await scene.review(phone[2], 8, timing=8)
    await scene.review(phone[3], 10, whole=False)
    await scene.review(phone[4], 10, speed=0.75)
    await scene.review(phone[5], None)
    await scene.review(phone[6], 9, scorer="two")
    await scene.review(rig, 5)
    await scene.review(classmates, 10)

    trends = (await scene.progress().GetTrends(pb.TrendsRequest(dancer_id=child_id))).trends
    assert [(it.series.source, it.series.scorer_version, ids(it.takes)) for it in trends] == [
        (pb.TAKE_SOURCE_RIG, "one", [rig.take_id]),
        (pb.TAKE_SOURCE_PHONE, "two", ids(phone[6:])),
        (pb.TAKE_SOURCE_PHONE, "one", ids(phone[:3])),
    ]
    assert [take.scores["timing"] for take in trends[2].takes] == [9, 7, 8]
    bests = (await scene.progress(scene.cast.guardian).GetBests(pb.BestsRequest(dancer_id=child_id))).bests
    assert [best.series for best in bests] == [trend.series for trend in trends]
    assert [(best.take.overall, best.take_count) for best in bests] == [(5, 1), (9, 1), (8, 3)]
    assert (bests[2].take.take_id, dict(bests[2].scores)) == (phone[1].take_id, {"timing": 9, "accuracy": 8})
    assert not (await scene.progress().GetBests(pb.BestsRequest(dancer_id=child_id, lesson_id=new_id()))).bests

    async def listed(caller, **fields):
        page = await scene.progress(caller).ListTakes(pb.ListTakesRequest(page_size=3, **fields))
        assert not any(take.review for take in page.takes)
        more = page.next_page_token and await listed(caller, **fields | {"page_token": page.next_page_token})
        return ids(page.takes) + list(more)

    assert await listed(scene.cast.teacher) == ids([*phone, rig, classmates])[::-1]
    assert await listed(scene.cast.guardian, lesson_id=scene.lesson.lesson_id) == ids([*phone, rig])[::-1]
    assert await listed(scene.cast.classmate) == [classmates.take_id]
    assert await listed((await new_studio(scene.stack)).owner, dancer_id=child_id) == []
    with pytest.raises(NotFoundError):
        await listed(scene.cast.classmate, dancer_id=child_id)
    with pytest.raises(InvalidError, match="page_token"):
        await listed(scene.cast.teacher, page_token="9" * 30)
