from datetime import UTC, datetime, timedelta

import pytest

from eightcount_api.catalog import calls
from eightcount_api.errors import ForbiddenError, InvalidError, NotFoundError, NotNowError
from eightcount_api.v1 import classes_pb2 as pb
from eightcount_api.v1.common_pb2 import LEVEL_ADVANCED, LEVEL_BEGINNER, LEVEL_INTERMEDIATE

CALLS = {call.name: call for call in calls().values()}
DAY_S = 86_400


def asker(scene):
    async def ask(method, caller=None, /, **fields):
        call = CALLS[method]
        return await scene.stack.peers.call(call, call.request(**fields), caller or scene.cast.teacher)

    return ask


def day(from_today):
    return str(datetime.now(UTC).date() + timedelta(days=from_today))


async def assign(scene, class_id, due=7, **fields):
    fields = {"lesson_id": scene.lesson.lesson_id, "due_on": day(due), "time_zone": "UTC"} | fields
    return await asker(scene)("AssignLesson", class_id=class_id, **fields)


async def test_a_take_gets_its_dancers_level_and_series_keep_levels_apart(either_scene):
    scene, ask, child_id = either_scene, asker(either_scene), either_scene.cast.child.member_id

    async def level_of_a_take():
        await scene.review(take := await scene.tracked())
        return take.level

    assert await level_of_a_take() == 0
    seniors = await ask("CreateClass", name="Seniors", level=LEVEL_ADVANCED, dancer_ids=[child_id])
    assert await level_of_a_take() == LEVEL_ADVANCED
    tap = await ask("EnrolDancers", class_name="Tap  Étoiles", dancer_ids=[child_id])
    assert await ask("EnrolDancers", class_name=" tap e\u0301toiles", dancer_ids=[child_id]) == tap
    await ask("ChangeClass", class_id=tap.class_id, level=LEVEL_BEGINNER)
    assert await level_of_a_take() == LEVEL_BEGINNER
    await assign(scene, seniors.class_id)
    assert await level_of_a_take() == LEVEL_ADVANCED
    await ask("SetDancerLevel", dancer_id=child_id, level=LEVEL_INTERMEDIATE)
    assert await level_of_a_take() == LEVEL_INTERMEDIATE
    await ask("SetDancerLevel", dancer_id=child_id)
    assert not (await ask("GetDancerLevel", dancer_id=child_id)).level
    bests = (await ask("GetBests", dancer_id=child_id)).bests
    levels = [(LEVEL_INTERMEDIATE, 1), (LEVEL_ADVANCED, 3), (LEVEL_BEGINNER, 1)]
    assert [(best.series.level, best.take_count) for best in bests] == levels

    with pytest.raises(NotNowError, match="that name"):
        await ask("ChangeClass", class_id=tap.class_id, name="SENIORS")
    with pytest.raises(InvalidError, match="guardian"):
        await ask("ChangeClass", class_id=tap.class_id, joining_ids=[scene.cast.guardian.member_id])
    await ask("ChangeClass", class_id=tap.class_id, leaving_ids=[child_id])
    assert list((await ask("ListClasses", dancer_id=child_id)).classes) == [seniors]
    await ask("RemoveMember", member_id=child_id)
    assert not any(each.dancer_ids for each in (await ask("ListClasses")).classes)


async def test_homework_is_due_at_the_end_of_the_teachers_day_and_done_by_a_whole_take(either_scene):
    scene, ask, cast = either_scene, asker(either_scene), either_scene.cast
    child_id = cast.child.member_id
    class_id = (await ask("CreateClass", name="Juniors", dancer_ids=[child_id])).class_id

    async def states(caller=cast.guardian, dancer_id=child_id):
        return [each.state for each in (await ask("GetAgenda", caller, dancer_id=dancer_id)).homework]

    await scene.review(await scene.tracked(), 9)
    # New York's clocks go forward on that day.
    given = await assign(scene, class_id, due_on="2190-03-14", time_zone="America/New_York")
    assert (given.due_on, given.due_at.ToJsonString()) == ("2190-03-14", "2190-03-15T04:00:00Z")
    assert await states() == [pb.HOMEWORK_STATE_TO_DO]
    await scene.review(await scene.tracked(), 9, speed=0.5)
    assert await states() == [pb.HOMEWORK_STATE_STARTED]
    take = await scene.tracked()
    assert await states() == [pb.HOMEWORK_STATE_DONE]
    await scene.review(take, None)
    assert await states() == [pb.HOMEWORK_STATE_STARTED]
    await ask("ScoreAsTeacher", take_id=take.take_id, overall=6)
    [done] = (await ask("GetAgenda", cast.child, dancer_id=child_id)).homework
    assert (done.state, done.take_id, done.overall, done.by_teacher) == (pb.HOMEWORK_STATE_DONE, take.take_id, 6, True)
    await ask("DeleteAssignment", assignment_id=given.assignment_id)

    await assign(scene, class_id, -2, from_day=day(-9))
    assert await states() == [pb.HOMEWORK_STATE_DONE_LATE]
    await scene.backdate(take, 3 * DAY_S)
    assert await states() == [pb.HOMEWORK_STATE_DONE]
    await ask("ChangeClass", class_id=class_id, joining_ids=[cast.classmate.member_id])
    assert await states(cast.classmate, cast.classmate.member_id) == []
    await assign(scene, class_id, -1, from_day=day(-9))
    assert await states(cast.classmate, cast.classmate.member_id) == [pb.HOMEWORK_STATE_OVERDUE]
    with pytest.raises(NotFoundError):
        await states(cast.classmate)
    for wrong in ({"due_on": "3/4/2030"}, {"due_on": "9999-12-31"}, {"time_zone": "../x"}, {"due_on": day(-5)}):
        with pytest.raises(InvalidError):
            await assign(scene, class_id, **wrong)


async def test_a_teachers_score_stands_in_for_the_models_until_it_is_withdrawn(either_scene):
    scene, ask, cast = either_scene, asker(either_scene), either_scene.cast
    child_id = cast.child.member_id
    first, second = await scene.tracked(), await scene.tracked()
    await scene.review(first, 5, timing=4, accuracy=6)
    await scene.review(second, 7, timing=7, accuracy=5)
    await ask("ScoreAsTeacher", take_id=first.take_id, overall=8.5, scores={"timing": 9})
    for take in (first, second):
        await scene.review(take, 6, scorer="two", timing=6, accuracy=7)
    shown = await ask("GetTake", cast.child, take_id=first.take_id)
    assert (shown.overall, dict(shown.scores)) == (8.5, {"timing": 9, "accuracy": 7})
    assert shown.teacher_score.teacher_id == cast.teacher.member_id
    assert (await ask("GetNotes", cast.child, take_id=first.take_id)).scorer_name.startswith("Teacher")
    assert [take.overall for take in (await ask("ListTakes", cast.child)).takes] == [6, 8.5]
    [trend] = (await ask("GetTrends", dancer_id=child_id)).trends
    assert [(take.overall, take.by_teacher) for take in trend.takes] == [(8.5, True), (6, False)]
    [best] = (await ask("GetBests", dancer_id=child_id)).bests
    assert (best.take.take_id, best.scores["timing"]) == (first.take_id, 9)
    withdrawn = await ask("WithdrawTeacherScore", take_id=first.take_id)
    assert (withdrawn.overall, withdrawn.scores["timing"], withdrawn.HasField("teacher_score")) == (6, 6, False)


async def test_a_comment_is_new_to_the_dancer_and_the_guardian_until_each_has_read_it(scene):
    ask, cast, take_id = asker(scene), scene.cast, (await scene.tracked()).take_id

    async def unread(caller):
        return [each.comment.text for each in (await ask("GetAgenda", caller, dancer_id=cast.child.member_id)).unread]

    comment = await ask("AddComment", take_id=take_id, count=5, text="Reach")
    await ask("MarkNotesRead", take_id=take_id)
    assert (await ask("GetNotes", cast.child, take_id=take_id)).unread
    await ask("MarkNotesRead", cast.child, take_id=take_id)
    assert [await unread(each) for each in (cast.child, cast.guardian, cast.teacher)] == [[], ["Reach"], []]
    await ask("ChangeComment", comment_id=comment.comment_id, count=6, text="Reach up")
    assert await unread(cast.child) == ["Reach up"]
    with pytest.raises(ForbiddenError, match="another teacher's"):
        await ask("ChangeComment", cast.owner, comment_id=comment.comment_id, text="Mine now")
    with pytest.raises(NotFoundError):
        await ask("GetNotes", cast.classmate, take_id=take_id)
    await ask("DeleteComment", cast.owner, comment_id=comment.comment_id)
    assert not (await ask("GetNotes", cast.guardian, take_id=take_id)).comments
