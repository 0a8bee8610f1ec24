import json

import pytest
from google.protobuf.empty_pb2 import Empty
from prometheus_client import REGISTRY

from eightcount.motion.files.npz import npz_bytes
from eightcount_api.conversions import to_timeline
from eightcount_api.errors import ForbiddenError, InvalidError, NotFoundError
from eightcount_api.subjects import Event
from eightcount_api.v1 import progress_pb2 as pb
from eightcount_progress import reviews
from eightcount_progress.tables.takes import RescoringRow
from tests.services.cast import new_studio, set_consent
from tests.services.progress.scene import Scene, dance, named, played


def counted():
    timed = REGISTRY.get_sample_value("eightcount_first_review_seconds_count", {"source": "rig"}) or 0
    return REGISTRY.get_sample_value("eightcount_reviews_stored_total"), timed


async def test_a_review_is_stored_once_for_each_scorer_and_outlives_a_failure(scene):
    take, (stored, timed) = await scene.recorded(), counted()
    await scene.review(take, 7, timing=6)
    await scene.review(take, 9, timing=9)
    await scene.review(take, 9, revision=2, scorer="two")
    assert dict((await scene.takes().GetTake(named(take))).scores) == {"timing": 6}
    await scene.review(take, 5, scorer="two", accuracy=5)
    await scene.work.FailTake(pb.FailTakeRequest(take_id=take.take_id, failure="It broke."))
    shown = (await scene.work_of(take)).take
    assert (shown.state, shown.failure, dict(shown.scores)) == (pb.TAKE_STATE_REVIEWED, "", {"accuracy": 5})
    assert json.loads(shown.review)["overall"] == shown.overall == 5
    assert (await scene.events(Event.TAKE_REVIEWED), counted()) == (2, (stored + 2, timed + 1))
    for review in ("[]", "{", '{"scores": {}, "overall": "high", "scorer_version": "one"}'):
        with pytest.raises(InvalidError):
            await scene.work.SaveReview(pb.SaveReviewRequest(take_id=take.take_id, revision=1, review=review))


async def test_rescoring_queues_each_outdated_take_once_in_batches(scene, monkeypatch):
    monkeypatch.setattr(reviews, "RESCORING_BATCH", 2)
    takes = [await scene.tracked() for _ in range(7)]
    for index, take in enumerate(takes[:6]):
        await scene.review(take, scorer="two" if index == 3 else "one")
    await scene.work.RescoreTakes(pb.RescoreRequest(scorer_version="two"))
    await scene.emptied(RescoringRow)
    assert [await scene.events(Event.TAKE_OUTDATED, take) for take in takes] == [1, 1, 1, 0, 1, 1, 0]


async def test_rated_takes_are_the_teachers_mean_and_need_training_consent(either_scene):
    scene, cast = either_scene, either_scene.cast
    take, unconsenting = await scene.tracked(), await scene.recorded(cast.classmate)
    for each in (take, unconsenting):
        await scene.review(each, 8)
        for teacher, scores in ((cast.teacher, {"timing": 1}), (cast.teacher, {"timing": 4, "accuracy": 3})):
            await scene.takes(teacher).RateTake(pb.Rating(take_id=each.take_id, scores=scores))
    await scene.takes(cast.owner).RateTake(pb.Rating(take_id=take.take_id, scores={"timing": 7}))
    await set_consent(scene.stack, cast.guardian, cast.child, recording=True, training=True)
    [rated] = (await scene.work.ListRatedTakes(Empty())).takes
    assert (rated.dancer_id, dict(rated.scores)) == (cast.child.member_id, {"timing": 5.5, "accuracy": 3})
    assert json.loads(rated.summary) == {"overall": 8}
    with pytest.raises(NotFoundError):
        await scene.takes((await new_studio(scene.stack)).owner).RateTake(
            pb.Rating(take_id=take.take_id, scores={"timing": 1})
        )


@pytest.mark.parametrize("demo", [True, False])
async def test_only_a_demo_studio_imports_a_take_and_only_once(stack, demo):
    scene, timeline = await Scene.made(stack, demo=demo), played(ago_s=10**6)
    request = pb.ImportTakeRequest(dancer_id=scene.cast.child.member_id, lesson_id=scene.lesson.lesson_id)
    request.MergeFrom(pb.ImportTakeRequest(timeline=to_timeline(timeline), motion=npz_bytes(dance(timeline))))
    if not demo:
        with pytest.raises(ForbiddenError, match="demo"):
            await scene.work.ImportTake(request)
        return
    take = await scene.work.ImportTake(request)
    assert await scene.work.ImportTake(request) == take
    assert (take.started_at.seconds, await scene.events(Event.TAKE_RECORDED)) == (int(timeline.marks[0].clock_s), 1)
    assert (await scene.motion(await scene.work_of(take))).duration_s > 6
